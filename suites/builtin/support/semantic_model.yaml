name: support
description: The customers and orders of a synthetic shop for home appliances. Amounts are in yen.

tables:
  - name: customers
    description: One profile for each customer.
    synonyms: [members, 顧客, 会員]
    primary_key: {columns: [id]}
    dimensions:
      - {name: id, data_type: NUMBER}
      - {name: name, data_type: TEXT, description: The full name. A Japanese one has no space., synonyms: [氏名]}
      - {name: city, data_type: TEXT, description: A Japanese one is written without 市 or 都., synonyms: [居住地]}
      - {name: tier, data_type: TEXT, synonyms: [rank, 会員ランク], sample_values: [Gold, Silver, Bronze]}
    time_dimensions:
      - {name: joined_on, data_type: DATE, synonyms: [入会日]}

  - name: orders
    description: One row for each order, which holds one product. It knows its customer only by id.
    synonyms: [purchases, 注文, 購入履歴]
    primary_key: {columns: [id]}
    dimensions:
      - {name: id, data_type: NUMBER, synonyms: [order_number, 注文番号]}
      - {name: customer_id, data_type: NUMBER}
      - {name: product_code, data_type: TEXT}
      - {name: product, data_type: TEXT, description: An English one has capital initials., synonyms: [商品名]}
      - {name: status, data_type: TEXT, sample_values: [Delivered, Shipped, Returned, Cancelled]}
    time_dimensions:
      - {name: ordered_on, data_type: DATE, synonyms: [注文日]}
    facts:
      - {name: quantity, data_type: NUMBER, synonyms: [数量]}
      - {name: amount, data_type: NUMBER, description: The whole order's price., synonyms: [金額]}

relationships:
  - left_table: orders
    right_table: customers
    relationship_columns: [{left_column: customer_id, right_column: id}]
    relationship_type: many_to_one

custom_instructions: Count orders of every status, unless the question names one.
