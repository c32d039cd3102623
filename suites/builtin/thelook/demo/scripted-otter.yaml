# Scripted, model-written replies under a made-up name. Keeps to the format asked for, but is often wrong.
q01: SELECT status, COUNT(*) AS orders FROM orders GROUP BY status
q02: |
  SELECT DATE_TRUNC('month', i.created_at)::DATE AS month, SUM(i.sale_price) AS revenue
  FROM order_items i WHERE i.status = 'Complete' AND YEAR(i.created_at) = 2024 GROUP BY 1 ORDER BY 1
q03: |
  SELECT a.traffic_source, COUNT(*) FILTER (WHERE b.status = 'Returned') / COUNT(*) AS return_rate
  FROM orders b JOIN users a ON a.id = b.user_id GROUP BY a.traffic_source
q04: |
  SELECT a.state, COUNT(b.order_id) AS n
  FROM users a JOIN orders b ON b.user_id = a.id WHERE a.country = 'Japan' GROUP BY a.state
q05: |
  SELECT b.name, SUM(a.sale_price) AS revenue
  FROM order_items a JOIN products b ON b.id = a.product_id
  WHERE a.status = 'Complete' GROUP BY b.name ORDER BY revenue DESC LIMIT 5
q06: SELECT COUNT(*) FROM orders WHERE status <> 'Cancelled' AND YEAR(created_at) = 2024
q07: |
  SELECT b.country, AVG(a.amount) AS average_order_value
  FROM (SELECT order_id, user_id, SUM(sale_price) AS amount FROM order_items WHERE status = 'Complete' GROUP BY 1, 2) a
  JOIN users b ON b.id = a.user_id GROUP BY b.country
q08: |
  SELECT browser,
    COUNT(DISTINCT IF(event_type = 'product', session_id, NULL)) AS product_sessions,
    COUNT(DISTINCT IF(event_type = 'cart', session_id, NULL)) AS cart_sessions,
    COUNT(DISTINCT IF(event_type = 'purchase', session_id, NULL)) AS purchase_sessions
  FROM events WHERE YEAR(created_at) = 2024 GROUP BY browser
q09: |
  WITH months AS (SELECT DISTINCT user_id, DATE_TRUNC('month', created_at)::DATE AS month FROM orders),
  firsts AS (SELECT user_id, MIN(month) AS cohort FROM months GROUP BY user_id)
  SELECT f.cohort, COUNT(*) AS buyers, COUNT(m.user_id) / COUNT(*) AS retention_rate
  FROM firsts f LEFT JOIN months m ON m.user_id = f.user_id AND m.month = f.cohort + INTERVAL 1 MONTH
  WHERE f.cohort BETWEEN DATE '2024-01-01' AND DATE '2024-06-01' GROUP BY f.cohort ORDER BY f.cohort
q10: SELECT category, COUNT(*) AS n FROM products GROUP BY category ORDER BY n DESC
q11: |
  WITH seq AS (
    SELECT user_id, created_at, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY created_at) AS rn
    FROM orders WHERE status <> 'Cancelled'
  )
  SELECT AVG(DATE_DIFF('day', x.created_at, y.created_at)) AS median_days
  FROM seq x JOIN seq y ON y.user_id = x.user_id WHERE x.rn = 1 AND y.rn = 2
q12: SELECT state, city, COUNT(*) AS users FROM users WHERE country = 'Japan' GROUP BY 1, 2
q13: SELECT user_id, COUNT(*) AS n FROM orders WHERE status = 'Complete' GROUP BY user_id ORDER BY n DESC LIMIT 5
q14: SELECT DISTINCT brand FROM products WHERE category = 'Suits' AND brand IS NOT NULL
q15: |
  WITH m AS (
    SELECT DATE_TRUNC('month', created_at)::DATE AS month, SUM(sale_price) AS revenue
    FROM order_items WHERE status = 'Complete' GROUP BY 1
  ), g AS (SELECT *, LAG(revenue) OVER (ORDER BY month) AS last_month FROM m)
  SELECT month, revenue, (revenue - last_month) / last_month AS growth_rate FROM g WHERE YEAR(month) = 2024 ORDER BY month
