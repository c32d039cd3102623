# What the shop's tables mean, in the format of Snowflake's semantic models.
name: thelook
description: A synthetic online clothing shop, from 2022 to 2024.

tables:
  - name: users
    description: Registered users, whether or not they have ordered.
    synonyms: [members, ユーザー, 会員, 顧客]
    base_table: {database: thelook, schema: main, table: users}
    primary_key: {columns: [id]}
    dimensions:
      - {name: id, expr: id, data_type: NUMBER}
      - {name: first_name, expr: first_name, data_type: TEXT, synonyms: [given_name, 名]}
      - {name: last_name, expr: last_name, data_type: TEXT, synonyms: [surname, 姓]}
      - {name: email, expr: email, data_type: TEXT, synonyms: [email_address, メールアドレス]}
      - {name: age, expr: age, data_type: NUMBER, synonyms: [年齢]}
      - {name: gender, expr: gender, data_type: TEXT, synonyms: [sex, 性別], sample_values: [F, M]}
      - {name: country, expr: country, data_type: TEXT, synonyms: [国]}
      - {name: state, expr: state, data_type: TEXT, synonyms: [prefecture, 都道府県, 州]}
      - name: city
        expr: city
        data_type: TEXT
        description: Two states may each have a city of the same name.
        synonyms: [town, 市区, 都市]
      - name: traffic_source
        expr: traffic_source
        data_type: TEXT
        description: How the user was acquired.
        synonyms: [channel, 流入元]
        sample_values: [Search, Organic, Facebook, Email, Display]
    time_dimensions:
      - {name: signed_up_at, expr: created_at, data_type: TIMESTAMP, synonyms: [signup_date, 登録日]}

  - name: orders
    description: One row for each order. Its amount is the sum of its items.
    synonyms: [注文]
    base_table: {database: thelook, schema: main, table: orders}
    primary_key: {columns: [order_id]}
    dimensions:
      - {name: order_id, expr: order_id, data_type: NUMBER, synonyms: [注文ID]}
      - {name: user_id, expr: user_id, data_type: NUMBER, synonyms: [customer_id, ユーザーID]}
      - name: status
        expr: status
        data_type: TEXT
        description: The present state. A returned order was shipped and delivered first.
        synonyms: [order_status, ステータス]
        sample_values: [Complete, Shipped, Processing, Cancelled, Returned]
    time_dimensions:
      - {name: ordered_at, expr: created_at, data_type: TIMESTAMP, synonyms: [order_date, 注文日]}
      - {name: shipped_at, expr: shipped_at, data_type: TIMESTAMP, synonyms: [ship_date, 発送日]}
      - {name: delivered_at, expr: delivered_at, data_type: TIMESTAMP, synonyms: [delivery_date, 配達日]}
      - {name: returned_at, expr: returned_at, data_type: TIMESTAMP, synonyms: [return_date, 返品日]}
    facts:
      - {name: num_of_item, expr: num_of_item, data_type: NUMBER, synonyms: [basket_size, 注文点数]}
    filters:
      - {name: completed, expr: "status = 'Complete'", synonyms: [complete, 完了]}

  - name: order_items
    description: One row for each unit ordered.
    synonyms: [line_items, 明細]
    base_table: {database: thelook, schema: main, table: order_items}
    primary_key: {columns: [id]}
    dimensions:
      - {name: id, expr: id, data_type: NUMBER}
      - {name: order_id, expr: order_id, data_type: NUMBER}
      - {name: user_id, expr: user_id, data_type: NUMBER}
      - {name: product_id, expr: product_id, data_type: NUMBER, synonyms: [商品ID]}
      - {name: inventory_item_id, expr: inventory_item_id, data_type: NUMBER}
      - {name: status, expr: status, data_type: TEXT, description: That of its order.}
    time_dimensions:
      - {name: ordered_at, expr: created_at, data_type: TIMESTAMP}
    facts:
      - {name: sale_price, expr: sale_price, data_type: NUMBER, synonyms: [price_paid, 販売価格]}
    metrics:
      - {name: revenue, expr: SUM(sale_price), synonyms: [sales, 売上]}

  - name: products
    description: The catalogue. Different products may share a name.
    synonyms: [商品]
    base_table: {database: thelook, schema: main, table: products}
    primary_key: {columns: [id]}
    dimensions:
      - {name: id, expr: id, data_type: NUMBER}
      - {name: name, expr: name, data_type: TEXT, synonyms: [product_name, 商品名]}
      - {name: category, expr: category, data_type: TEXT, synonyms: [product_category, カテゴリ]}
      - {name: brand, expr: brand, data_type: TEXT, synonyms: [brand_name, ブランド]}
      - name: department
        expr: department
        data_type: TEXT
        description: Men is メンズ and Women is レディース.
        synonyms: [部門]
        sample_values: [Men, Women]
      - {name: distribution_center_id, expr: distribution_center_id, data_type: NUMBER}
    facts:
      - {name: retail_price, expr: retail_price, data_type: NUMBER, synonyms: [list_price, 定価]}
      - {name: cost, expr: cost, data_type: NUMBER, synonyms: [unit_cost, 原価]}

  - name: inventory_items
    description: One row for each unit ever stocked.
    synonyms: [stock, 在庫]
    base_table: {database: thelook, schema: main, table: inventory_items}
    primary_key: {columns: [id]}
    dimensions:
      - {name: id, expr: id, data_type: NUMBER}
      - {name: product_id, expr: product_id, data_type: NUMBER}
      - {name: product_distribution_center_id, expr: product_distribution_center_id, data_type: NUMBER}
    time_dimensions:
      - {name: arrived_at, expr: created_at, data_type: TIMESTAMP, synonyms: [arrival_date, 入荷日]}
      - {name: sold_at, expr: sold_at, data_type: TIMESTAMP, synonyms: [sale_date, 販売日]}
    facts:
      - {name: cost, expr: cost, data_type: NUMBER}
    filters:
      - {name: in_stock, expr: sold_at IS NULL, synonyms: [unsold, 未販売]}

  - name: distribution_centers
    description: Warehouses.
    synonyms: [warehouses, 物流センター]
    base_table: {database: thelook, schema: main, table: distribution_centers}
    primary_key: {columns: [id]}
    dimensions:
      - {name: id, expr: id, data_type: NUMBER}
      - {name: center_name, expr: name, data_type: TEXT, synonyms: [warehouse, センター名]}

  - name: events
    description: Website events. A session may repeat an event type, but holds at most one purchase.
    synonyms: [clickstream, イベント]
    base_table: {database: thelook, schema: main, table: events}
    primary_key: {columns: [id]}
    dimensions:
      - {name: id, expr: id, data_type: NUMBER}
      - {name: user_id, expr: user_id, data_type: NUMBER}
      - {name: session_id, expr: session_id, data_type: TEXT, synonyms: [visit_id, セッションID]}
      - {name: sequence_number, expr: sequence_number, data_type: NUMBER}
      - {name: browser, expr: browser, data_type: TEXT, synonyms: [ブラウザ]}
      - {name: uri, expr: uri, data_type: TEXT, synonyms: [page, ページ]}
      - name: traffic_source
        expr: traffic_source
        data_type: TEXT
        description: What brought the session, which is not how its user was acquired.
        sample_values: [Email, Adwords, Organic, Facebook, YouTube]
      - name: event_type
        expr: event_type
        data_type: TEXT
        synonyms: [step, イベント種別]
        sample_values: [home, department, product, cart, purchase, cancel]
    time_dimensions:
      - {name: happened_at, expr: created_at, data_type: TIMESTAMP}
    filters:
      - {name: signed_in, expr: user_id IS NOT NULL, synonyms: [logged_in, ログイン済み]}

relationships:
  - name: orders_to_users
    left_table: orders
    right_table: users
    relationship_columns: [{left_column: user_id, right_column: id}]
    join_type: inner
    relationship_type: many_to_one
  - name: order_items_to_orders
    left_table: order_items
    right_table: orders
    relationship_columns: [{left_column: order_id, right_column: order_id}]
    join_type: inner
    relationship_type: many_to_one
  - name: order_items_to_users
    left_table: order_items
    right_table: users
    relationship_columns: [{left_column: user_id, right_column: id}]
    join_type: inner
    relationship_type: many_to_one
  - name: order_items_to_products
    left_table: order_items
    right_table: products
    relationship_columns: [{left_column: product_id, right_column: id}]
    join_type: inner
    relationship_type: many_to_one
  - name: order_items_to_inventory_items
    left_table: order_items
    right_table: inventory_items
    relationship_columns: [{left_column: inventory_item_id, right_column: id}]
    join_type: inner
    relationship_type: one_to_one
  - name: inventory_items_to_products
    left_table: inventory_items
    right_table: products
    relationship_columns: [{left_column: product_id, right_column: id}]
    join_type: inner
    relationship_type: many_to_one
  - name: inventory_items_to_distribution_centers
    left_table: inventory_items
    right_table: distribution_centers
    relationship_columns: [{left_column: product_distribution_center_id, right_column: id}]
    join_type: inner
    relationship_type: many_to_one
  - name: products_to_distribution_centers
    left_table: products
    right_table: distribution_centers
    relationship_columns: [{left_column: distribution_center_id, right_column: id}]
    join_type: inner
    relationship_type: many_to_one
  - name: events_to_users
    left_table: events
    right_table: users
    relationship_columns: [{left_column: user_id, right_column: id}]
    join_type: left_outer
    relationship_type: many_to_one
