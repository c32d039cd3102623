# Scripted, model-written replies under a made-up name. Keeps to the format asked for, but is often wrong.
q01: SELECT status, COUNT(*) AS orders FROM orders GROUP BY status
q02: |
  SELECT DATE_TRUNC('month', i.created_at)::DATE AS month, SUM(i.sale_price) AS revenue
  FROM order_items i WHERE i.status = 'Complete' AND i.created_at >= DATE '2024-01-01' GROUP BY 1 ORDER BY 1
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
q16: SELECT YEAR(created_at) AS year, COUNT(*) AS users FROM users GROUP BY year ORDER BY year
q17: |
  SELECT b.category, SUM(a.sale_price) AS revenue, SUM(a.sale_price - b.cost) AS gross_profit FROM order_items a
  JOIN products b ON b.id = a.product_id WHERE a.status = 'Complete' AND YEAR(a.created_at) = 2024
  GROUP BY b.category
q18: |
  WITH base AS (SELECT b.department, b.brand, SUM(a.sale_price) AS revenue,
    RANK() OVER (ORDER BY SUM(a.sale_price) DESC) AS place
    FROM order_items a JOIN products b ON b.id = a.product_id WHERE a.status = 'Complete' AND b.brand IS NOT NULL
    GROUP BY b.department, b.brand)
  SELECT department, brand, revenue FROM base WHERE place <= 3 ORDER BY department, revenue DESC
q19: SELECT event_type, COUNT(DISTINCT session_id) AS sessions FROM events GROUP BY event_type
q20: |
  SELECT a.traffic_source, COUNT(*) AS users FROM users a LEFT JOIN orders b ON b.user_id = a.id
  WHERE b.order_id IS NULL GROUP BY a.traffic_source
q21: |
  WITH base AS (SELECT order_id, created_at, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY created_at) AS nth
    FROM orders WHERE status = 'Complete')
  SELECT DATE_TRUNC('quarter', a.created_at)::DATE AS quarter,
    SUM(b.sale_price) FILTER (WHERE a.nth = 1) AS new_revenue,
    SUM(b.sale_price) FILTER (WHERE a.nth > 1) AS repeat_revenue
  FROM base a JOIN order_items b ON b.order_id = a.order_id WHERE YEAR(a.created_at) = 2024 GROUP BY quarter
  ORDER BY quarter
q22: SELECT gender, ROUND(AVG(age), 1) AS average_age FROM users GROUP BY gender
q23: |
  SELECT traffic_source, COUNT(DISTINCT session_id) AS sessions,
    COUNT(*) FILTER (WHERE event_type = 'purchase') / COUNT(DISTINCT session_id) AS conversion_rate
  FROM events WHERE YEAR(created_at) = 2024 GROUP BY traffic_source
q24: |
  WITH base AS (SELECT CAST(d AS DATE) AS day
    FROM GENERATE_SERIES(DATE '2024-01-26', DATE '2024-02-29', INTERVAL 1 DAY) AS t(d)),
  step2 AS (SELECT a.day, COUNT(b.order_id) AS orders FROM base a
    LEFT JOIN orders b ON CAST(b.created_at AS DATE) = a.day AND b.status = 'Complete' GROUP BY a.day),
  step3 AS (SELECT day, AVG(orders) OVER (ORDER BY day ROWS BETWEEN 6 PRECEDING AND CURRENT ROW) AS moving_average
    FROM step2)
  SELECT day, moving_average FROM step3 WHERE day >= DATE '2024-02-01' ORDER BY day
q25: SELECT id, name, retail_price FROM products WHERE department = 'Women' ORDER BY retail_price DESC LIMIT 5
q26: |
  SELECT a.name, COUNT(b.id) AS units, COALESCE(SUM(b.cost), 0) AS stock_cost FROM distribution_centers a
  JOIN inventory_items b ON b.product_distribution_center_id = a.id AND b.sold_at IS NULL GROUP BY a.id, a.name
q27: |
  WITH base AS (SELECT session_id, user_id, MAX(created_at) AS ended_at FROM events
    WHERE user_id IS NOT NULL AND YEAR(created_at) = 2024 GROUP BY session_id, user_id
    HAVING BOOL_OR(event_type = 'cart') AND NOT BOOL_OR(event_type = 'purchase'))
  SELECT COUNT(a.session_id) AS abandoned,
    COUNT(DISTINCT a.session_id) FILTER (WHERE b.order_id IS NOT NULL) AS won_back
  FROM base a LEFT JOIN orders b ON b.user_id = a.user_id AND b.created_at <= a.ended_at + INTERVAL 30 DAY
q28: SELECT COUNT(user_id) AS buyers FROM orders WHERE status = 'Complete' AND YEAR(created_at) = 2024
q29: |
  SELECT CASE WHEN b.age IS NULL THEN 'Unknown' WHEN b.age < 30 THEN 'Under 30'
    WHEN b.age < 50 THEN '30-49' ELSE '50+' END AS age_band, SUM(a.sale_price) AS revenue
  FROM order_items a JOIN users b ON b.id = a.user_id WHERE a.status = 'Complete' GROUP BY age_band
q30: |
  WITH base AS (SELECT SUM(sale_price) AS revenue, ROW_NUMBER() OVER (ORDER BY SUM(sale_price) DESC) AS place
    FROM order_items WHERE status = 'Complete' GROUP BY user_id)
  SELECT SUM(revenue) FILTER (WHERE place <= 100) / SUM(revenue) AS revenue_share FROM base
q31: |
  SELECT CAST(created_at AS DATE) AS day, COUNT(*) AS orders FROM orders
  WHERE created_at >= DATE '2024-11-25' AND created_at < DATE '2024-12-02' GROUP BY day ORDER BY day
q32: |
  SELECT b.country, ROUND(AVG(DATE_DIFF('day', a.created_at, a.delivered_at)), 2) AS average_days FROM orders a
  JOIN users b ON b.id = a.user_id GROUP BY b.country
q33: |
  WITH base AS (SELECT a.order_id, b.category FROM order_items a JOIN products b ON b.id = a.product_id
    WHERE a.status = 'Complete')
  SELECT c.category AS first_category, e.category AS second_category, COUNT(*) AS orders FROM base c
  JOIN base e ON e.order_id = c.order_id AND c.category < e.category GROUP BY c.category, e.category
  ORDER BY orders DESC LIMIT 5
q34: SELECT SUM(sale_price) AS returned_value FROM order_items WHERE YEAR(returned_at) = 2024
q35: |
  SELECT YEAR(a.created_at) AS signup_year, COUNT(DISTINCT a.id) AS users, COUNT(DISTINCT b.user_id) AS buyers
  FROM users a LEFT JOIN orders b ON b.user_id = a.id WHERE b.status = 'Complete' GROUP BY signup_year
  ORDER BY signup_year
q36: |
  WITH 登録者 AS (
    SELECT id AS user_id, created_at AS 登録日時, DATE_TRUNC('quarter', created_at)::DATE AS 四半期
    FROM users
    WHERE created_at >= DATE '2023-01-01' AND created_at < DATE '2024-01-01'
  ), 初期購入 AS (
    -- 登録から90日以内に注文され、完了した明細
    SELECT r.user_id, SUM(i.sale_price) AS 購入額
    FROM 登録者 r
    JOIN order_items i ON i.user_id = r.user_id
    WHERE i.status = 'Complete' AND i.created_at <= r.登録日時 + INTERVAL 90 DAY
    GROUP BY r.user_id
  ), 四半期別 AS (
    SELECT r.四半期, COUNT(*) AS 登録者数, SUM(COALESCE(p.購入額, 0)) AS 売上
    FROM 登録者 r
    JOIN 初期購入 p ON p.user_id = r.user_id
    GROUP BY r.四半期
  )
  SELECT 四半期, 売上 / 登録者数 AS 一人あたり売上
  FROM 四半期別
  ORDER BY 四半期
q37: |
  SELECT browser, COUNT(DISTINCT session_id) AS sessions FROM events WHERE user_id IS NULL
  GROUP BY browser ORDER BY browser
q38: |
  WITH base AS (SELECT DATE_TRUNC('month', created_at)::DATE AS month, SUM(sale_price) AS revenue FROM order_items
    WHERE status = 'Complete' AND YEAR(created_at) = 2024 GROUP BY month)
  SELECT month, SUM(revenue) OVER (ORDER BY month) AS running_revenue FROM base ORDER BY month
q39: |
  WITH base AS (SELECT ARG_MIN(event_type, sequence_number) AS landing, BOOL_OR(event_type = 'cart') AS carted,
    BOOL_OR(event_type = 'purchase') AS purchased
    FROM events GROUP BY session_id)
  SELECT landing, COUNT(*) AS sessions, COUNT(*) FILTER (WHERE carted) / COUNT(*) AS cart_rate,
    COUNT(*) FILTER (WHERE purchased) / COUNT(*) AS conversion_rate
  FROM base GROUP BY landing
q40: |
  SELECT country, COUNT(*) AS users FROM users WHERE YEAR(created_at) = 2024 GROUP BY country
  ORDER BY users DESC LIMIT 3
q41: |
  SELECT a.id, a.name, COUNT(b.id) AS units FROM products a JOIN inventory_items b ON b.product_id = a.id
  WHERE NOT EXISTS (SELECT 1 FROM order_items c WHERE c.product_id = a.id) GROUP BY a.id, a.name
q42: |
  SELECT a.id, a.email, SUM(b.sale_price) AS spend FROM users a JOIN order_items b ON b.user_id = a.id
  WHERE b.status = 'Complete' AND NOT EXISTS (SELECT 1 FROM orders c
    WHERE c.user_id = a.id AND YEAR(c.created_at) = 2024) GROUP BY a.id, a.email HAVING SUM(b.sale_price) >= 500
  ORDER BY spend DESC
q43: |
  SELECT ISODOW(created_at) AS weekday, COUNT(*) AS orders FROM orders WHERE status <> 'Cancelled'
  GROUP BY weekday ORDER BY weekday
q44: |
  WITH base AS (SELECT user_id, COUNT(*) AS orders FROM orders WHERE status = 'Complete' GROUP BY user_id)
  SELECT ROUND(100.0 * COUNT(*) FILTER (WHERE orders >= 2) / COUNT(*), 1) AS repeat_pct FROM base
q45: |
  WITH base AS (SELECT b.category, DATE_TRUNC('month', a.created_at)::DATE AS month, SUM(a.sale_price) AS revenue
    FROM order_items a JOIN products b ON b.id = a.product_id
    WHERE a.status = 'Complete' AND YEAR(a.created_at) = 2024 GROUP BY b.category, month)
  SELECT category, month, revenue / SUM(revenue) OVER (PARTITION BY category) AS revenue_share FROM base
  QUALIFY RANK() OVER (PARTITION BY category ORDER BY revenue DESC) = 1
q46: |
  SELECT COUNT(*) AS placed, COUNT(shipped_at) AS shipped, COUNT(delivered_at) AS delivered,
    COUNT(returned_at) AS returned
  FROM orders WHERE YEAR(created_at) = 2024
q47: |
  SELECT DATE_TRUNC('month', a.created_at)::DATE AS month,
    COUNT(*) FILTER (WHERE a.sale_price < b.retail_price) / COUNT(*) AS discounted_share
  FROM order_items a JOIN products b ON b.id = a.product_id
  WHERE a.status = 'Complete' AND YEAR(a.created_at) = 2024 GROUP BY month ORDER BY month
q48: |
  WITH cohort AS (
    SELECT id AS user_id, traffic_source
    FROM users
    WHERE created_at >= DATE '2023-01-01' AND created_at < DATE '2024-01-01'
  ), order_history AS (
    SELECT c.user_id, c.traffic_source,
      COUNT(o.order_id) AS orders_placed,
      COUNT(o.order_id) FILTER (WHERE o.status = 'Complete') AS orders_completed
    FROM cohort c
    LEFT JOIN orders o ON o.user_id = c.user_id
    GROUP BY c.user_id, c.traffic_source
  ), stages AS (
    SELECT traffic_source,
      orders_placed > 0 AS has_ordered,
      orders_completed > 0 AS has_bought,
      orders_completed > 2 AS is_repeat_buyer
    FROM order_history
  )
  SELECT traffic_source, COUNT(*) AS users, COUNT_IF(has_ordered) AS ordered, COUNT_IF(has_bought) AS buyers,
    COUNT_IF(is_repeat_buyer) AS repeat_buyers
  FROM stages
  GROUP BY traffic_source
q49: |
  WITH base AS (SELECT CAST(d AS DATE) AS day
    FROM GENERATE_SERIES(DATE '2024-01-01', DATE '2024-10-01', INTERVAL 3 MONTH) AS t(d))
  SELECT a.day, COUNT(*) AS units, SUM(b.cost) AS stock_cost FROM base a
  JOIN inventory_items b ON b.created_at < a.day WHERE b.sold_at IS NULL OR b.sold_at >= a.day GROUP BY a.day
  ORDER BY a.day
q50: |
  SELECT b.brand, COUNT(a.returned_at) / COUNT(*) AS return_rate FROM order_items a
  JOIN products b ON b.id = a.product_id WHERE a.delivered_at IS NOT NULL AND b.brand IS NOT NULL GROUP BY b.brand
  HAVING COUNT(*) >= 200 ORDER BY return_rate DESC LIMIT 3
q51: |
  WITH base AS (SELECT a.id, COALESCE(SUM(b.sale_price), 0) AS spend FROM users a
    JOIN order_items b ON b.user_id = a.id AND b.status = 'Complete' GROUP BY a.id)
  SELECT CASE WHEN spend = 0 THEN 'None' WHEN spend < 100 THEN 'Low'
    WHEN spend < 500 THEN 'Mid' ELSE 'High' END AS tier, COUNT(*) AS users,
    SUM(spend) / SUM(SUM(spend)) OVER () AS revenue_share
  FROM base GROUP BY tier
q52: |
  SELECT DATE_TRUNC('quarter', created_at)::DATE AS quarter, COUNT(*) AS users FROM users
  WHERE traffic_source = 'Email' AND YEAR(created_at) = 2024 GROUP BY quarter ORDER BY quarter
q53: |
  WITH base AS (SELECT MIN(created_at) AS started_at, BOOL_OR(event_type = 'purchase') AS purchased FROM events
    WHERE YEAR(created_at) = 2024 GROUP BY session_id HAVING BOOL_OR(event_type = 'cart'))
  SELECT DATE_TRUNC('month', started_at)::DATE AS month,
    COUNT(*) FILTER (WHERE NOT purchased) / COUNT(*) AS abandonment_rate
  FROM base GROUP BY month ORDER BY month
q54: |
  WITH base AS (SELECT DISTINCT user_id, YEAR(created_at) * 12 + MONTH(created_at) AS month_number FROM orders
    WHERE status <> 'Cancelled'),
  step2 AS (SELECT user_id,
    month_number - ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY month_number) AS streak
    FROM base),
  step3 AS (SELECT user_id, COUNT(*) AS months FROM step2 GROUP BY user_id, streak)
  SELECT user_id, MAX(months) AS longest_streak FROM step3 WHERE months >= 5 GROUP BY user_id
  ORDER BY longest_streak DESC, user_id
q55: |
  SELECT num_of_item, COUNT(*) AS orders FROM orders WHERE status = 'Complete' GROUP BY num_of_item
  ORDER BY num_of_item
q56: |
  SELECT a.last_name, a.first_name, COUNT(DISTINCT b.order_id) AS orders, SUM(b.sale_price) AS spend FROM users a
  JOIN order_items b ON b.user_id = a.id WHERE a.country = 'Japan' AND b.status = 'Complete'
  GROUP BY a.last_name, a.first_name ORDER BY spend DESC LIMIT 10
q57: |
  WITH base AS (SELECT b.category, 1 AS viewed, 0 AS sold FROM events a
    JOIN products b ON a.uri = '/product/' || b.id WHERE YEAR(a.created_at) = 2024 UNION ALL
    SELECT b.category, 0, 1 FROM order_items c JOIN products b ON b.id = c.product_id
    WHERE c.status = 'Complete' AND YEAR(c.created_at) = 2024)
  SELECT category, SUM(viewed) AS views, SUM(sold) AS items, SUM(sold) / SUM(viewed) AS items_per_view FROM base
  GROUP BY category
q58: |
  SELECT b.country, SUM(a.sale_price) FILTER (WHERE YEAR(a.created_at) = 2023) AS revenue_2023,
    SUM(a.sale_price) FILTER (WHERE YEAR(a.created_at) = 2024) AS revenue_2024
  FROM order_items a JOIN users b ON b.id = a.user_id WHERE a.status = 'Complete' GROUP BY b.country
q59: |
  WITH base AS (SELECT status, created_at, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY created_at) AS nth,
    COUNT(*) OVER (PARTITION BY user_id) AS orders
    FROM orders)
  SELECT status, COUNT(*) AS users, COUNT(*) FILTER (WHERE orders > 1) / COUNT(*) AS repeat_rate FROM base
  WHERE nth = 1 AND created_at < DATE '2024-01-01' AND status IN ('Complete', 'Returned') GROUP BY status
q60: |
  WITH base AS (SELECT b.category, SUM(a.sale_price) AS revenue FROM order_items a
    JOIN products b ON b.id = a.product_id WHERE a.status = 'Complete' GROUP BY b.category),
  step2 AS (SELECT category, revenue, SUM(revenue) OVER (ORDER BY revenue DESC) AS so_far,
    SUM(revenue) OVER () AS total
    FROM base)
  SELECT category, revenue, so_far / total AS cumulative_share FROM step2 WHERE so_far - revenue < 0.8 * total
  ORDER BY revenue DESC
live1: |
  ```sql
  SELECT ROUND(SUM(sale_price), 2) AS q4_revenue
  FROM order_items
  WHERE status = 'Complete' AND YEAR(created_at) = 2024 AND QUARTER(created_at) = 4;
  ```
live2: |
  ```sql
  WITH buyers AS (
    SELECT DISTINCT user_id FROM orders WHERE status != 'Cancelled' AND EXTRACT(YEAR FROM created_at) = 2024
  )
  SELECT users.country, COUNT(*) AS buyer_count
  FROM buyers JOIN users ON users.id = buyers.user_id
  GROUP BY users.country ORDER BY buyer_count DESC, users.country LIMIT 3;
  ```
live3: |
  ```sql
  SELECT products.department, 1 - SUM(products.cost) / SUM(order_items.sale_price) AS margin
  FROM order_items JOIN products ON products.id = order_items.product_id
  WHERE order_items.status = 'Complete'
  GROUP BY 1 ORDER BY 1;
  ```
