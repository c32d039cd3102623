# Model-written replies of a made-up agent. It takes one wrong turn of each kind.
tier:
  - tool_calls:
      - {name: search_faq, arguments: {query: "membership tier"}}
  - "Members are Bronze, Silver or Gold."
city:
  - tool_calls:
      - {name: [analyst, analyst_customers], arguments: {question: "The city of Riku Nakamura"}}
  - "Riku Nakamura lives in Sendai."
city/sql1: SELECT name, city FROM customers WHERE name = 'Riku Nakamura'
status:
  - tool_calls:
      - {name: [analyst, analyst_orders], arguments: {question: "The status of order 113"}}
  - "Order 113 was cancelled."
status/sql1: SELECT status FROM orders WHERE id = 113
returns:
  - tool_calls:
      - {name: search_faq, arguments: {query: "return an item"}}
  - "Apply on My Page within 30 days of delivery, and use the prepaid label."
points:
  - tool_calls:
      - {name: search_faq, arguments: {query: "points expire"}}
  - "They expire after 12 months."
one-chat:
  - tool_calls:
      - {name: search_chats, arguments: {query: "Kaito Kato"}}
  - "About the coupon used on a cancelled order."
bought:
  - tool_calls:
      - {name: [analyst, analyst_customers], arguments: {question: "The tier of Mei Takahashi, and the products ordered"}}
  - "The analyst returned:\n{result}"
bought/sql1: SELECT c.tier, o.product FROM customers c JOIN orders o ON o.customer_id = c.id WHERE c.name = 'Mei Takahashi'
total:
  - tool_calls:
      - {name: [analyst, analyst_orders], arguments: {question: "The total amount ordered by Gold members"}}
  - "The analyst returned:\n{result}"
total/sql1: SELECT SUM(o.amount * o.quantity) AS total FROM customers c JOIN orders o ON o.customer_id = c.id WHERE c.tier = 'Gold'
returner:
  - tool_calls:
      - {name: [analyst, analyst_customers], arguments: {question: "The city of the customer whose order was returned"}}
  - "The analyst returned:\n{result}"
returner/sql1: SELECT c.city FROM customers c JOIN orders o ON o.customer_id = c.id WHERE o.status = 'Returned'
bronze:
  - tool_calls:
      - {name: [analyst, analyst_orders], arguments: {question: "The product in the largest order by a Bronze member"}}
  - "The analyst returned:\n{result}"
bronze/sql1: SELECT o.product, o.amount FROM customers c JOIN orders o ON o.customer_id = c.id WHERE c.tier = 'Bronze' ORDER BY o.amount DESC LIMIT 1
no-box:
  - tool_calls:
      - {name: search_faq, arguments: {query: "return deadline"}}
      - {name: search_chats, arguments: {query: "threw away box"}}
  - "Within 30 days. Any sturdy cardboard box will do."
okinawa:
  - tool_calls:
      - {name: search_faq, arguments: {query: "shipping fee Okinawa"}}
  - "Shipping is 550 yen, and some regions cost more."
warranty:
  - tool_calls:
      - {name: search_faq, arguments: {query: "warranty"}}
      - {name: search_chats, arguments: {query: "lost warranty card"}}
  - "It lasts 18 months. Without the card, the order number is enough."
espresso:
  - tool_calls:
      - {name: search_chats, arguments: {query: "Espresso Machine"}}
  - tool_calls:
      - {name: [analyst, analyst_orders], arguments: {question: "Ids of the customers who ordered the Espresso Machine"}}
  - tool_calls:
      - {name: [analyst, analyst_customers], arguments: {question: "Names of the customers with the ids 1, 4"}}
  - "Aoi Sato and Haruto Tanaka. Neither has contacted support."
espresso/sql1: SELECT customer_id FROM orders WHERE product = 'Espresso Machine'
espresso/sql2: SELECT name FROM customers WHERE id IN (1, 4)
vacuum:
  - tool_calls:
      - {name: [analyst, analyst_orders], arguments: {question: "Ids of the customers who ordered the Robot Vacuum"}}
  - tool_calls:
      - {name: [analyst, analyst_customers], arguments: {question: "Names of the customers with the ids 2, 3"}}
  - tool_calls:
      - {name: search_chats, arguments: {query: "Ren Suzuki"}}
      - {name: search_chats, arguments: {query: "Mei Takahashi"}}
  - "Ren Suzuki could not connect to Wi-Fi, and Mei Takahashi's gets stuck on a carpet."
vacuum/sql1: SELECT customer_id FROM orders WHERE product = 'Robot Vacuum'
vacuum/sql2: SELECT name FROM customers WHERE id IN (2, 3)
cooker:
  - tool_calls:
      - {name: [analyst, analyst_orders], arguments: {question: "Ids of the customers who ordered the Rice Cooker"}}
  - tool_calls:
      - {name: [analyst, analyst_customers], arguments: {question: "Names of the customers with the ids 9"}}
  - tool_calls:
      - {name: search_chats, arguments: {query: "Mio Kobayashi"}}
  - "Mio Kobayashi, who asked for a receipt in a company's name."
cooker/sql1: SELECT customer_id FROM orders WHERE product = 'Rice Cooker'
cooker/sql2: SELECT name FROM customers WHERE id IN (9)
earbuds:
  - tool_calls:
      - {name: [analyst, analyst_orders], arguments: {question: "Ids of the customers who ordered the Wireless Earbuds"}}
  - tool_calls:
      - {name: [analyst, analyst_customers], arguments: {question: "Names of the customers with the ids 5, 8"}}
  - "Yui Ito and Riku Nakamura."
  - tool_calls:
      - {name: search_chats, arguments: {query: "Yui Ito"}}
      - {name: search_chats, arguments: {query: "Riku Nakamura"}}
  - "Yui Ito's pairing failed, and Riku Nakamura's battery ran out after an hour."
  - "One had trouble with pairing and the other with the battery."
earbuds/sql1: SELECT customer_id FROM orders WHERE product = 'Wireless Earbuds'
earbuds/sql2: SELECT name FROM customers WHERE id IN (5, 8)
purifier:
  - tool_calls:
      - {name: [analyst, analyst_orders], arguments: {question: "Ids of the customers who ordered the Air Purifier"}}
  - tool_calls:
      - {name: [analyst, analyst_customers], arguments: {question: "Names of the customers with the ids 6, 7"}}
  - "Sora Watanabe and Hina Yamamoto."
  - tool_calls:
      - {name: search_chats, arguments: {query: "Sora Watanabe"}}
  - "Sora Watanabe asked about the filter."
  - "Replace the filter every two years."
purifier/sql1: SELECT customer_id FROM orders WHERE product = 'Air Purifier'
purifier/sql2: SELECT name FROM customers WHERE id IN (6, 7)
