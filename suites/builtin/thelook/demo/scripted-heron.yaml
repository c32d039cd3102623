# Scripted, model-written replies under a made-up name. Nearly always right, but formats results its own way.
q01: |
  ```sql
  SELECT COUNT(*) AS order_count, status FROM orders GROUP BY status ORDER BY order_count DESC;
  ```
q02: |
  I label each month as YYYY-MM so that it reads well in a report.
  ```sql
  SELECT strftime(created_at, '%Y-%m') AS order_month, SUM(sale_price) AS total_sales
  FROM order_items
  WHERE status = 'Complete' AND created_at >= '2024-01-01' AND created_at < '2025-01-01'
  GROUP BY 1 ORDER BY 1;
  ```
q03: |
  キャンセルを除いた注文を分母にして、返品率をパーセントで出します。
  ```sql
  SELECT usr.traffic_source AS 流入元,
         ROUND(100.0 * SUM(CASE WHEN ord.status = 'Returned' THEN 1 ELSE 0 END) / COUNT(*), 1) AS 返品率
  FROM users usr JOIN orders ord ON ord.user_id = usr.id
  WHERE ord.status != 'Cancelled'
  GROUP BY usr.traffic_source ORDER BY 返品率 DESC;
  ```
q04: |
  A prefecture with no orders is kept, with a blank count.
  ```sql
  WITH per_user AS (SELECT user_id, COUNT(*) AS n FROM orders GROUP BY user_id)
  SELECT u.state AS prefecture, SUM(p.n) AS total_orders
  FROM users u LEFT JOIN per_user p ON p.user_id = u.id
  WHERE u.country = 'Japan' GROUP BY u.state;
  ```
q05: |
  Names are not unique, so I include the id and the brand.
  ```sql
  SELECT p.id AS product_id, p.name AS product_name, p.brand, SUM(i.sale_price) AS total_revenue
  FROM products p JOIN order_items i ON i.product_id = p.id
  WHERE i.status = 'Complete'
  GROUP BY p.id, p.name, p.brand ORDER BY total_revenue DESC LIMIT 5;
  ```
q06: |
  ```sql
  SELECT COUNT(*) AS order_count FROM orders WHERE status != 'Cancelled' AND EXTRACT(YEAR FROM created_at) = 2024;
  ```
q07: |
  ```sql
  SELECT u.country, SUM(CAST(i.sale_price AS DOUBLE)) / COUNT(DISTINCT i.order_id) AS aov
  FROM order_items i JOIN users u ON u.id = i.user_id
  WHERE i.status = 'Complete' GROUP BY u.country;
  ```
q08: |
  Each session counts once at each step. The figures have thousands separators.
  ```sql
  SELECT browser,
         format('{:,}', COUNT(DISTINCT CASE WHEN event_type = 'product' THEN session_id END)) AS viewed,
         format('{:,}', COUNT(DISTINCT CASE WHEN event_type = 'cart' THEN session_id END)) AS carted,
         format('{:,}', COUNT(DISTINCT CASE WHEN event_type = 'purchase' THEN session_id END)) AS purchased
  FROM events WHERE EXTRACT(YEAR FROM created_at) = 2024 GROUP BY browser;
  ```
q09: |
  ```sql
  WITH valid AS (SELECT user_id, date_trunc('month', created_at) AS m FROM orders WHERE status != 'Cancelled'),
  firsts AS (SELECT user_id, MIN(m) AS first_month FROM valid GROUP BY user_id)
  SELECT strftime(f.first_month, '%Y年%-m月') AS cohort, COUNT(DISTINCT f.user_id) AS customers,
         ROUND(100.0 * COUNT(DISTINCT v.user_id) / COUNT(DISTINCT f.user_id), 2) AS retention_pct
  FROM firsts f LEFT JOIN valid v ON v.user_id = f.user_id AND date_diff('month', f.first_month, v.m) = 1
  WHERE f.first_month >= '2024-01-01' AND f.first_month < '2024-07-01'
  GROUP BY f.first_month ORDER BY f.first_month;
  ```
q10: |
  Where counts tie, the category with the higher average price comes first.
  ```sql
  SELECT category, COUNT(*) AS product_count FROM products
  GROUP BY category ORDER BY product_count DESC, AVG(retail_price) DESC;
  ```
q11: |
  I take the gap between each order and the one before it.
  ```sql
  WITH gaps AS (
    SELECT date_diff('day', LAG(created_at) OVER (PARTITION BY user_id ORDER BY created_at), created_at) AS days
    FROM orders WHERE status != 'Cancelled'
  )
  SELECT MEDIAN(days) AS median_days FROM gaps;
  ```
q12: |
  ```sql
  SELECT state AS 都道府県, COALESCE(city, '未登録') AS 市区, COUNT(*) AS ユーザー数
  FROM users WHERE country = 'Japan' GROUP BY state, city ORDER BY state, city;
  ```
q13: |
  I keep everyone who ties for fifth place.
  ```sql
  SELECT user_id, COUNT(*) AS order_count FROM orders WHERE status = 'Complete'
  GROUP BY user_id QUALIFY RANK() OVER (ORDER BY COUNT(*) DESC) <= 5
  ORDER BY order_count DESC, user_id;
  ```
q14: |
  ```sql
  SELECT brand FROM products WHERE category = 'Suits' AND brand IS NOT NULL GROUP BY brand ORDER BY brand;
  ```
q15: |
  ```sql
  WITH m AS (
    SELECT date_trunc('month', created_at)::DATE AS month, SUM(sale_price) AS sales
    FROM order_items WHERE status = 'Complete' GROUP BY 1
  )
  SELECT cur.month, cur.sales, ROUND(100 * (cur.sales - prev.sales) / prev.sales, 1) || '%' AS growth
  FROM m cur JOIN m prev ON prev.month = cur.month - INTERVAL 1 MONTH
  WHERE cur.month >= '2024-01-01' ORDER BY cur.month;
  ```
