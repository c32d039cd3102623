# Scripted, model-written replies under a made-up name. Answers in JSON, and is middling at both content and form.
q01: |
  {"sql": "SELECT status, COUNT(*) AS num_orders, COUNT(*) / SUM(COUNT(*)) OVER () AS share FROM orders GROUP BY status"}
q02: |
  {"sql": "SELECT DATE_TRUNC('month', created_at) AS month, SUM(sale_price) AS sales FROM order_items WHERE status = 'Complete' AND YEAR(created_at) = 2024 GROUP BY 1 ORDER BY 1"}
q03: |
  {"sql": "SELECT u.traffic_source, ROUND(COUNT(o.returned_at) / COUNT(*), 1) AS return_rate FROM orders o JOIN users u ON u.id = o.user_id WHERE o.status <> 'Cancelled' GROUP BY 1", "note": "Rounded to one decimal."}
q04: |
  {"sql": "SELECT u.state, COUNT(o.order_id) AS num_orders FROM orders o RIGHT JOIN users u ON u.id = o.user_id WHERE u.country = 'Japan' GROUP BY 1"}
q05: |
  {"sql": "SELECT p.name, s.sales FROM (SELECT product_id, SUM(sale_price) AS sales FROM order_items WHERE status = 'Complete' GROUP BY 1) s JOIN products p ON p.id = s.product_id ORDER BY s.sales DESC LIMIT 5"}
q06: |
  {"sql": "SELECT COUNT(order_id) AS num_orders FROM orders WHERE status IN ('Complete', 'Shipped', 'Processing', 'Returned') AND created_at >= DATE '2024-01-01' AND created_at < DATE '2025-01-01'"}
q07: |
  {"sql": "WITH totals AS (SELECT order_id, user_id, SUM(sale_price) AS total FROM order_items WHERE status = 'Complete' GROUP BY order_id, user_id) SELECT u.country, AVG(t.total) AS aov FROM totals t JOIN users u ON u.id = t.user_id JOIN orders o ON o.user_id = u.id GROUP BY u.country"}
q08: |
  {"sql": "SELECT browser, COUNT(session_id) FILTER (WHERE event_type = 'product') AS viewed, COUNT(DISTINCT session_id) FILTER (WHERE event_type = 'cart') AS carted, COUNT(DISTINCT session_id) FILTER (WHERE event_type = 'purchase') AS purchased FROM events WHERE YEAR(created_at) = 2024 GROUP BY browser"}
q09: |
  {"sql": "WITH m AS (SELECT DISTINCT user_id, DATE_TRUNC('month', created_at)::DATE AS month FROM orders WHERE status <> 'Cancelled'), s AS (SELECT month, LAG(month) OVER w AS prev, LEAD(month) OVER w AS nxt FROM m WINDOW w AS (PARTITION BY user_id ORDER BY month)) SELECT month AS cohort, COUNT(*) AS buyers, COUNT(*) FILTER (WHERE nxt = month + INTERVAL 1 MONTH) / COUNT(*) AS retention FROM s WHERE prev IS NULL AND month BETWEEN '2024-01-01' AND '2024-06-30' GROUP BY 1 ORDER BY 1"}
q10: |
  {"sql": "SELECT category, COUNT(*) AS n FROM products GROUP BY 1 ORDER BY 2 DESC, 1"}
q11: |
  {"sql": "SELECT MEDIAN(days) FROM (SELECT DATE_DIFF('day', MIN(created_at), MAX(created_at)) AS days FROM orders WHERE status <> 'Cancelled' GROUP BY user_id HAVING COUNT(*) >= 2)"}
q12: |
  {"sql": "SELECT state, city, COUNT(city) AS num_users FROM users WHERE country = 'Japan' GROUP BY state, city"}
q13: |
  {"sql": "SELECT user_id, COUNT(*) AS num_orders FROM orders WHERE status = 'Complete' GROUP BY 1 ORDER BY 2 DESC, MAX(created_at) DESC LIMIT 5", "note": "A tie goes to the more recent buyer."}
q14: |
  {"sql": "SELECT DISTINCT p.brand FROM products p WHERE p.category = 'Suits' AND p.brand IS NOT NULL ORDER BY 1"}
q15: |
  {"sql": "WITH m AS (SELECT DATE_TRUNC('month', created_at)::DATE AS month, SUM(sale_price) AS sales FROM order_items WHERE status = 'Complete' GROUP BY 1), g AS (SELECT month, sales, ROUND(sales / LAG(sales) OVER (ORDER BY month) - 1, 4) AS growth_rate FROM m) SELECT * FROM g WHERE YEAR(month) = 2024 ORDER BY month"}
