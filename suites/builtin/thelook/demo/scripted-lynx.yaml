# Scripted, model-written replies under a made-up name. Answers in JSON, and is middling at both content and form.
q01: |
  {"sql": "SELECT CASE status WHEN 'Complete' THEN '完了' WHEN 'Shipped' THEN '発送済み' WHEN 'Processing' THEN '処理中' WHEN 'Returned' THEN '返品' WHEN 'Cancelled' THEN 'キャンセル' END AS ステータス, COUNT(*) AS 注文数 FROM orders GROUP BY status ORDER BY 注文数 DESC", "note": "ステータスは日本語で表示します。"}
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
  {"sql": "SELECT user_id, COUNT(*) AS num_orders FROM orders WHERE status = 'Complete' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5", "note": "A tie goes to the lower id."}
q14: |
  {"sql": "SELECT DISTINCT p.brand FROM products p WHERE p.name LIKE '%Suit' AND p.brand IS NOT NULL ORDER BY 1"}
q15: |
  {"sql": "WITH m AS (SELECT DATE_TRUNC('month', created_at)::DATE AS month, SUM(sale_price) AS sales FROM order_items WHERE status = 'Complete' GROUP BY 1), g AS (SELECT month, sales, ROUND(sales / LAG(sales) OVER (ORDER BY month) - 1, 4) AS growth_rate FROM m) SELECT * FROM g WHERE YEAR(month) = 2024 ORDER BY month"}
q16: |
  {"sql": "SELECT EXTRACT(YEAR FROM MIN(created_at)) AS signup_year, COUNT(id) AS user_count FROM users GROUP BY DATE_TRUNC('year', created_at) ORDER BY 1"}
q17: |
  {"sql": "SELECT s.product_category, SUM(i.sale_price) AS sales, SUM(i.sale_price) - SUM(s.product_retail_price) AS profit FROM order_items i JOIN inventory_items s ON s.id = i.inventory_item_id WHERE i.status = 'Complete' AND i.created_at >= '2024-01-01' AND i.created_at < '2025-01-01' GROUP BY 1"}
q18: |
  {"sql": "WITH b AS (SELECT p.department, p.brand, SUM(i.sale_price) AS sales FROM products p JOIN order_items i ON i.product_id = p.id WHERE i.status = 'Complete' GROUP BY 1, 2) SELECT department, brand, sales FROM b WHERE (SELECT COUNT(*) FROM b other WHERE other.department = b.department AND other.sales > b.sales) < 3 ORDER BY 1, 3 DESC"}
q19: |
  {"sql": "SELECT event_type, COUNT(*) AS session_count FROM (SELECT event_type, session_id FROM events GROUP BY 1, 2) GROUP BY 1"}
q20: |
  {"sql": "SELECT traffic_source, COUNT(id) AS user_count FROM users WHERE id NOT IN (SELECT user_id FROM orders) GROUP BY 1"}
q21: |
  {"sql": "WITH firsts AS (SELECT user_id, MIN(created_at) AS first_at FROM orders GROUP BY 1) SELECT DATE_TRUNC('quarter', i.created_at)::DATE AS quarter_start, SUM(CASE WHEN i.created_at = f.first_at THEN i.sale_price ELSE 0 END) AS first_sales, SUM(CASE WHEN i.created_at > f.first_at THEN i.sale_price ELSE 0 END) AS later_sales FROM order_items i JOIN firsts f ON f.user_id = i.user_id WHERE i.status = 'Complete' AND EXTRACT(YEAR FROM i.created_at) = 2024 GROUP BY 1 ORDER BY 1"}
q22: |
  {"sql": "SELECT gender, ROUND(SUM(age) / COUNT(*), 1) AS avg_age FROM users WHERE age IS NOT NULL GROUP BY 1"}
q23: |
  {"sql": "WITH sessions AS (SELECT session_id, traffic_source, BOOL_OR(event_type = 'cart') AS carted, BOOL_OR(event_type = 'purchase') AS bought FROM events WHERE EXTRACT(YEAR FROM created_at) = 2024 GROUP BY 1, 2) SELECT traffic_source, COUNT(*) AS sessions, COUNT_IF(bought) / COUNT_IF(carted) AS conversion_rate, COUNT_IF(bought) / COUNT(*) AS orders_per_visit FROM sessions GROUP BY 1", "note": "Conversion is measured from the cart."}
q24: |
  {"sql": "SELECT dt, AVG(n) OVER (ORDER BY dt ROWS 6 PRECEDING) AS avg_7d FROM (SELECT created_at::DATE AS dt, COUNT(*) AS n FROM orders WHERE status = 'Complete' AND created_at >= '2024-02-01' AND created_at < '2024-03-01' GROUP BY 1) ORDER BY dt"}
q25: |
  {"sql": "SELECT id, name, retail_price FROM products WHERE department != 'Men' QUALIFY ROW_NUMBER() OVER (ORDER BY retail_price DESC, id) <= 5 ORDER BY 3 DESC, 1"}
q26: |
  {"sql": "WITH s AS (SELECT p.distribution_center_id AS center, COUNT(*) AS n, SUM(p.cost) AS total FROM inventory_items i JOIN products p ON p.id = i.product_id WHERE i.sold_at IS NULL GROUP BY 1) SELECT d.name, COALESCE(s.n, 0) AS unit_count, COALESCE(s.total, 0) AS total_cost FROM distribution_centers d LEFT JOIN s ON s.center = d.id"}
q27: |
  {"sql": "WITH last_events AS (SELECT session_id, user_id, created_at FROM events WHERE created_at >= '2024-01-01' QUALIFY ROW_NUMBER() OVER (PARTITION BY session_id ORDER BY sequence_number DESC) = 1) SELECT COUNT(*) AS carts_left, COUNT_IF(EXISTS (SELECT 1 FROM orders o WHERE o.user_id = l.user_id AND DATE_DIFF('second', l.created_at, o.created_at) BETWEEN 1 AND 30 * 86400)) AS recovered FROM last_events l WHERE l.user_id IS NOT NULL AND l.session_id IN (SELECT session_id FROM events WHERE event_type = 'cart' EXCEPT SELECT session_id FROM events WHERE event_type = 'purchase')"}
q28: |
  {"sql": "SELECT COUNT(*) AS customers FROM users WHERE id IN (SELECT user_id FROM orders WHERE status = 'Complete' AND EXTRACT(YEAR FROM created_at) = 2024)"}
q29: |
  {"sql": "WITH s AS (SELECT user_id, SUM(sale_price) AS spend FROM order_items WHERE status = 'Complete' GROUP BY 1) SELECT CASE WHEN age >= 50 THEN '50+' WHEN age BETWEEN 30 AND 49 THEN '30-49' ELSE 'Under 30' END AS band, SUM(spend) AS sales FROM users JOIN s ON s.user_id = users.id GROUP BY 1"}
q30: |
  {"sql": "WITH top AS (SELECT SUM(sale_price) AS spend FROM order_items WHERE status = 'Complete' GROUP BY user_id ORDER BY 1 DESC LIMIT 100) SELECT SUM(spend) / (SELECT SUM(sale_price) FROM order_items) AS top_share FROM top"}
q31: |
  {"sql": "SELECT DATE_TRUNC('day', created_at) AS order_date, COUNT(DISTINCT order_id) AS order_count FROM order_items WHERE created_at::DATE BETWEEN '2024-11-25' AND '2024-12-01' GROUP BY 1 ORDER BY 1"}
q32: |
  {"sql": "SELECT u.country, ROUND(SUM(o.delivered_at::DATE - o.created_at::DATE) / COUNT(*), 2) AS avg_days FROM users u JOIN orders o ON o.user_id = u.id WHERE o.status IN ('Complete', 'Returned') GROUP BY 1"}
q33: |
  {"sql": "SELECT p1.category AS category_a, p2.category AS category_b, COUNT(DISTINCT i1.order_id) AS order_count FROM order_items i1 JOIN order_items i2 ON i2.order_id = i1.order_id JOIN products p1 ON p1.id = i1.product_id JOIN products p2 ON p2.id = i2.product_id WHERE i1.status = 'Complete' AND p1.category < p2.category GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 5"}
q34: |
  {"sql": "SELECT SUM(i.sale_price) AS refunds FROM orders o JOIN order_items i ON i.order_id = o.order_id WHERE o.status = 'Returned' AND o.returned_at >= '2024-01-01' AND o.returned_at < '2025-01-01'"}
q35: |
  {"sql": "SELECT EXTRACT(YEAR FROM created_at) AS yr, COUNT(*) AS user_count, COUNT_IF(id IN (SELECT user_id FROM orders WHERE status = 'Complete')) AS customers FROM users GROUP BY 1 ORDER BY 1"}
q36: |
  {"sql": "WITH per_user AS (SELECT u.created_at, (SELECT COALESCE(SUM(i.sale_price), 0) FROM order_items i WHERE i.user_id = u.id AND i.status = 'Complete' AND DATE_DIFF('second', u.created_at, i.created_at) <= 90 * 86400) AS spend FROM users u WHERE EXTRACT(YEAR FROM u.created_at) = 2023) SELECT DATE_TRUNC('quarter', created_at)::DATE AS quarter_start, AVG(spend) AS ltv_90 FROM per_user GROUP BY 1 ORDER BY 1"}
q37: |
  {"sql": "SELECT browser, COUNT(*) AS session_count FROM events WHERE user_id IS NULL AND sequence_number = 1 GROUP BY 1 ORDER BY 1"}
q38: |
  {"sql": "SELECT DISTINCT DATE_TRUNC('month', created_at) AS order_month, SUM(sale_price) OVER (ORDER BY MONTH(created_at)) AS ytd_sales FROM order_items WHERE status = 'Complete' AND EXTRACT(YEAR FROM created_at) = 2024 ORDER BY 1"}
q39: |
  {"sql": "SELECT e.event_type, COUNT(*) AS visits, AVG((e.session_id IN (SELECT session_id FROM events WHERE event_type = 'cart'))::INT) AS cart_share, AVG((e.session_id IN (SELECT session_id FROM events WHERE event_type = 'purchase'))::INT) AS cvr FROM events e WHERE e.sequence_number = 0 GROUP BY 1"}
q40: |
  {"sql": "SELECT country, COUNT_IF(created_at >= '2024-01-01' AND created_at < '2025-01-01') AS user_count FROM users GROUP BY 1 ORDER BY 2 DESC LIMIT 3"}
q41: |
  {"sql": "SELECT product_id, product_name, COUNT(*) AS unit_count FROM inventory_items WHERE sold_at IS NULL AND product_id NOT IN (SELECT product_id FROM order_items) GROUP BY 1, 2"}
q42: |
  {"sql": "WITH s AS (SELECT user_id, MAX(created_at) AS last_at, SUM(sale_price) FILTER (WHERE status = 'Complete' AND created_at < '2024-01-01') AS total FROM order_items GROUP BY 1) SELECT s.user_id, u.email, s.total FROM s JOIN users u ON u.id = s.user_id WHERE s.total >= 500 ORDER BY s.total DESC"}
q43: |
  {"sql": "SELECT (DAYOFWEEK(created_at) + 6) % 7 + 1 AS dow, COUNT_IF(status != 'Cancelled') AS order_count FROM orders GROUP BY 1 ORDER BY 1"}
q44: |
  {"sql": "SELECT ROUND(100.0 * COUNT_IF(rn = 2) / COUNT_IF(rn = 1), 1) AS repeat_pct FROM (SELECT ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY order_id) AS rn FROM orders WHERE status = 'Complete')"}
q45: |
  {"sql": "WITH m AS (SELECT p.category, DATE_TRUNC('month', i.created_at)::DATE AS mon, SUM(i.sale_price) AS sales FROM products p JOIN order_items i ON i.product_id = p.id WHERE i.status = 'Complete' AND EXTRACT(YEAR FROM i.created_at) = 2024 GROUP BY 1, 2) SELECT category, MAX(mon) AS best_month, MAX(sales) / SUM(sales) AS share FROM m GROUP BY 1"}
q46: |
  {"sql": "SELECT COUNT(order_id) AS placed, COUNT_IF(status IN ('Shipped', 'Complete', 'Returned')) AS shipped, COUNT_IF(status IN ('Complete', 'Returned')) AS delivered, COUNT_IF(status = 'Returned') AS returned FROM orders WHERE EXTRACT(YEAR FROM created_at) = 2024"}
q47: |
  {"sql": "SELECT MONTH(i.created_at) AS order_month, AVG(CASE WHEN i.sale_price < s.product_retail_price THEN 1 ELSE 0 END) AS discount_rate FROM order_items i JOIN inventory_items s ON s.id = i.inventory_item_id WHERE i.status = 'Complete' AND EXTRACT(YEAR FROM i.created_at) = 2024 GROUP BY 1 ORDER BY 1"}
q48: |
  {"sql": "SELECT traffic_source, COUNT(*) AS signups, COUNT_IF(id IN (SELECT user_id FROM orders)) AS any_order, COUNT_IF(id IN (SELECT user_id FROM orders WHERE status = 'Complete')) AS completed_once, COUNT_IF(id IN (SELECT user_id FROM orders WHERE status = 'Complete' GROUP BY 1 HAVING COUNT(*) > 1)) AS completed_twice FROM users WHERE EXTRACT(YEAR FROM created_at) = 2023 GROUP BY 1"}
q49: |
  {"sql": "WITH moves AS (SELECT created_at AS moved_at, 1 AS n, cost FROM inventory_items UNION ALL SELECT sold_at, -1, -cost FROM inventory_items WHERE sold_at IS NOT NULL) SELECT MAKE_DATE(2024, m, 1) AS as_of, SUM(n) AS unit_count, SUM(cost) AS total_cost FROM (VALUES (1), (4), (7), (10)) t(m) JOIN moves ON moved_at < MAKE_DATE(2024, m, 1) GROUP BY 1 ORDER BY 1"}
q50: |
  {"sql": "WITH b AS (SELECT p.brand, COUNT_IF(i.status = 'Returned') AS back, COUNT_IF(i.status IN ('Complete', 'Returned')) AS delivered FROM products p JOIN order_items i ON i.product_id = p.id GROUP BY 1) SELECT brand, back / delivered AS return_rate FROM b WHERE delivered >= 200 AND brand IS NOT NULL ORDER BY 2 DESC LIMIT 3"}
q51: |
  {"sql": "WITH s AS (SELECT user_id, SUM(sale_price) AS total FROM order_items WHERE status = 'Complete' GROUP BY 1) SELECT CASE WHEN total >= 500 THEN 'High' WHEN total >= 100 THEN 'Mid' ELSE 'Low' END AS tier, COUNT(*) AS user_count, SUM(total) / (SELECT SUM(total) FROM s) AS share FROM s GROUP BY 1 UNION ALL SELECT 'None', COUNT(*), 0 FROM users WHERE id NOT IN (SELECT user_id FROM s)"}
q52: |
  {"sql": "SELECT DATE_TRUNC('quarter', created_at) AS quarter_start, COUNT_IF(traffic_source = 'Email') AS user_count FROM users WHERE created_at >= '2024-01-01' AND created_at < '2025-01-01' GROUP BY 1 ORDER BY 1"}
q53: |
  {"sql": "SELECT DATE_TRUNC('month', created_at)::DATE AS session_month, 1 - COUNT_IF(event_type = 'purchase') / COUNT(DISTINCT session_id) AS abandon_rate FROM events WHERE event_type IN ('cart', 'purchase') AND EXTRACT(YEAR FROM created_at) = 2024 GROUP BY 1 ORDER BY 1"}
q54: |
  {"sql": "SELECT user_id, COUNT(DISTINCT DATE_TRUNC('month', created_at)) AS streak FROM orders WHERE status != 'Cancelled' GROUP BY 1 HAVING streak >= 5 ORDER BY 2 DESC, 1"}
q55: |
  {"sql": "SELECT basket_size, COUNT(*) AS order_count FROM (SELECT COUNT(*) AS basket_size FROM order_items WHERE status = 'Complete' GROUP BY order_id) GROUP BY 1 ORDER BY 1"}
q56: |
  {"sql": "WITH t AS (SELECT user_id, order_id, SUM(sale_price) AS total FROM order_items WHERE status = 'Complete' GROUP BY 1, 2), s AS (SELECT user_id, COUNT(*) AS order_count, SUM(total) AS spent FROM t GROUP BY 1) SELECT u.last_name, u.first_name, s.order_count, s.spent FROM s JOIN users u ON u.id = s.user_id WHERE u.country = 'Japan' ORDER BY s.spent DESC LIMIT 10"}
q57: |
  {"sql": "WITH product_views AS (\n  SELECT p.id AS product_id, p.category, e.id AS event_id\n  FROM events e\n  JOIN products p ON e.uri = '/product/' || p.id\n  WHERE e.created_at >= '2024-01-01' AND e.created_at < '2025-01-01'\n), completed_items AS (\n  SELECT product_id, COUNT(*) AS units\n  FROM order_items\n  WHERE status = 'Complete' AND created_at >= '2024-01-01' AND created_at < '2025-01-01'\n  GROUP BY product_id\n), by_category AS (\n  SELECT v.category, COUNT(v.event_id) AS page_views, COALESCE(SUM(c.units), 0) AS units_sold\n  FROM product_views v\n  LEFT JOIN completed_items c ON c.product_id = v.product_id\n  GROUP BY v.category\n)\nSELECT category, page_views, units_sold, ROUND(units_sold / NULLIF(page_views, 0), 4) AS items_per_view\nFROM by_category\nORDER BY items_per_view DESC"}
q58: |
  {"sql": "WITH y AS (SELECT u.country, EXTRACT(YEAR FROM i.created_at) AS yr, SUM(i.sale_price) AS sales FROM users u JOIN order_items i ON i.user_id = u.id WHERE i.status = 'Complete' GROUP BY 1, 2) SELECT a.country, a.sales AS sales_2023, b.sales AS sales_2024 FROM y a JOIN y b ON b.country = a.country WHERE a.yr = 2023 AND b.yr = 2024"}
q59: |
  {"sql": "WITH f AS (SELECT MIN(status) AS first_status, MIN(created_at) AS first_at, MAX(created_at) AS last_at FROM orders GROUP BY user_id) SELECT first_status, COUNT(*) AS user_count, AVG((last_at > first_at)::INT) AS comeback_rate FROM f WHERE YEAR(first_at) < 2024 AND first_status IN ('Complete', 'Returned') GROUP BY 1"}
q60: |
  {"sql": "WITH c AS (SELECT p.category, SUM(i.sale_price) AS sales FROM products p JOIN order_items i ON i.product_id = p.id WHERE i.status = 'Complete' GROUP BY 1), r AS (SELECT a.category, a.sales, SUM(b.sales) / (SELECT SUM(sales) FROM c) AS cum_share FROM c a JOIN c b ON b.sales >= a.sales GROUP BY 1, 2) SELECT category, sales, cum_share FROM r WHERE cum_share <= (SELECT MIN(cum_share) FROM r WHERE cum_share >= 0.8) ORDER BY 2 DESC"}
live1: |
  {"sql": "SELECT SUM(sale_price) AS sales FROM order_items WHERE created_at >= '2024-10-01' AND created_at < '2025-01-01'"}
live2: |
  {"sql": "SELECT u.country, COUNT(DISTINCT u.id) AS n FROM users u JOIN orders o ON o.user_id = u.id WHERE o.status <> 'Cancelled' AND YEAR(o.created_at) = 2024 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3"}
live3: |
  {"sql": "SELECT p.department, AVG((i.sale_price - p.cost) / i.sale_price) AS margin FROM order_items i JOIN products p ON p.id = i.product_id WHERE i.status = 'Complete' GROUP BY 1 ORDER BY 1"}
