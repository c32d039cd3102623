-- Each question of thelook answered a second way, to check its gold. Model-written.

-- q01
SELECT DISTINCT status, COUNT(*) OVER (PARTITION BY status) AS order_count FROM orders;
-- q02
SELECT MAKE_DATE(2024, MONTH(o.created_at), 1) AS order_month, SUM(i.sale_price) AS sales
FROM orders o JOIN order_items i USING (order_id)
WHERE o.status = 'Complete' AND o.created_at >= '2024-01-01' AND o.created_at < '2025-01-01' GROUP BY 1 ORDER BY 1;
-- q03
SELECT traffic_source, COUNT(returned_at) / SUM(IF(status = 'Cancelled', 0, 1)) AS return_rate
FROM users JOIN orders ON user_id = id GROUP BY 1;
-- q04
SELECT state, SUM((SELECT COUNT(*) FROM orders WHERE user_id = users.id)) AS order_count
FROM users WHERE country = 'Japan' GROUP BY 1;
-- q05
SELECT ANY_VALUE(s.product_name) AS product, SUM(i.sale_price) AS sales
FROM order_items i JOIN inventory_items s ON s.id = i.inventory_item_id
WHERE i.status = 'Complete' GROUP BY s.product_sku ORDER BY 2 DESC LIMIT 5;
-- q06
SELECT COUNT(DISTINCT order_id) AS order_count FROM order_items
WHERE status IN ('Complete', 'Shipped', 'Processing', 'Returned') AND STRFTIME(created_at, '%Y') = '2024';
-- q07
SELECT u.country, SUM(i.sale_price) / COUNT(DISTINCT o.order_id) AS aov
FROM users u JOIN orders o ON o.user_id = u.id JOIN order_items i ON i.order_id = o.order_id
WHERE o.status = 'Complete' GROUP BY 1;
-- q08
SELECT browser, COUNT_IF(event_type = 'product'), COUNT_IF(event_type = 'cart'), COUNT_IF(event_type = 'purchase')
FROM (SELECT DISTINCT session_id, browser, event_type FROM events WHERE created_at >= '2024-01-01') GROUP BY 1;
-- q09
WITH firsts AS (SELECT user_id, MIN(created_at) AS first_at FROM orders WHERE status != 'Cancelled' GROUP BY 1)
SELECT DATE_TRUNC('month', first_at)::DATE AS cohort, COUNT(*) AS customers, AVG(EXISTS (
  SELECT 1 FROM orders o
  WHERE o.user_id = f.user_id AND o.status != 'Cancelled' AND DATE_DIFF('month', first_at, o.created_at) = 1)::INT)
FROM firsts f WHERE YEAR(first_at) = 2024 AND MONTH(first_at) <= 6 GROUP BY 1 ORDER BY 1;
-- q10
SELECT DISTINCT category, COUNT(id) OVER (PARTITION BY category) AS n FROM products ORDER BY -n, category;
-- q11
SELECT QUANTILE_CONT(days[2] - days[1], 0.5)
FROM (SELECT LIST_SORT(LIST(created_at::DATE)) AS days FROM orders WHERE status != 'Cancelled' GROUP BY user_id);
-- q12
SELECT state, city, COUNT(id) FROM users WHERE country = 'Japan' AND city IS NOT NULL GROUP BY ALL
UNION ALL SELECT state, NULL, COUNT(id) FROM users WHERE country = 'Japan' AND city IS NULL GROUP BY state;
-- q13
SELECT user_id, COUNT(DISTINCT order_id) AS n FROM order_items WHERE status = 'Complete' GROUP BY 1
QUALIFY ROW_NUMBER() OVER (ORDER BY n DESC, user_id) <= 10 ORDER BY n DESC, user_id;
-- q14
SELECT brand FROM products GROUP BY brand HAVING COUNT(brand) FILTER (WHERE category = 'Suits') > 0;
-- q15
WITH m AS (SELECT DATE_TRUNC('month', created_at)::DATE AS month, SUM(sale_price) AS sales
  FROM order_items WHERE status = 'Complete' GROUP BY 1)
SELECT cur.month, cur.sales, cur.sales / prev.sales - 1
FROM m cur JOIN m prev ON prev.month = cur.month - INTERVAL 1 MONTH WHERE cur.month >= '2024-01-01' ORDER BY 1;
-- q16
SELECT EXTRACT(YEAR FROM MIN(created_at)) AS signup_year, COUNT(id) AS user_count
FROM users GROUP BY DATE_TRUNC('year', created_at) ORDER BY 1;
-- q17
SELECT s.product_category, SUM(i.sale_price) AS sales, SUM(i.sale_price) - SUM(s.cost) AS profit
FROM order_items i JOIN inventory_items s ON s.id = i.inventory_item_id
WHERE i.status = 'Complete' AND i.created_at >= '2024-01-01' AND i.created_at < '2025-01-01' GROUP BY 1;
-- q18
WITH b AS (SELECT p.department, p.brand, SUM(i.sale_price) AS sales FROM products p JOIN order_items i ON i.product_id = p.id
  WHERE i.status = 'Complete' AND p.brand IS NOT NULL GROUP BY 1, 2)
SELECT department, brand, sales FROM b
WHERE (SELECT COUNT(*) FROM b other WHERE other.department = b.department AND other.sales > b.sales) < 3 ORDER BY 1, 3 DESC;
-- q19
SELECT event_type, COUNT(*) AS session_count FROM (SELECT event_type, session_id FROM events GROUP BY 1, 2) GROUP BY 1;
-- q20
SELECT traffic_source, COUNT(id) AS user_count FROM users WHERE id NOT IN (SELECT user_id FROM orders) GROUP BY 1;
-- q21
WITH firsts AS (SELECT user_id, MIN(created_at) AS first_at FROM orders WHERE status = 'Complete' GROUP BY 1)
SELECT DATE_TRUNC('quarter', i.created_at)::DATE AS quarter_start,
  SUM(CASE WHEN i.created_at = f.first_at THEN i.sale_price ELSE 0 END) AS first_sales,
  SUM(CASE WHEN i.created_at > f.first_at THEN i.sale_price ELSE 0 END) AS later_sales
FROM order_items i JOIN firsts f ON f.user_id = i.user_id
WHERE i.status = 'Complete' AND EXTRACT(YEAR FROM i.created_at) = 2024 GROUP BY 1 ORDER BY 1;
-- q22
SELECT gender, ROUND(SUM(age) / COUNT(*), 1) AS avg_age FROM users WHERE age IS NOT NULL GROUP BY 1;
-- q23
WITH s AS (SELECT session_id, traffic_source, MAX(CASE WHEN event_type = 'purchase' THEN 1 ELSE 0 END) AS bought
  FROM events WHERE EXTRACT(YEAR FROM created_at) = 2024 GROUP BY 1, 2)
SELECT traffic_source, COUNT(*) AS visits, AVG(bought) AS cvr FROM s GROUP BY 1;
-- q24
SELECT DATE '2024-02-01' + n::INT AS dt, COUNT(o.order_id) / 7 AS avg_7d
FROM RANGE(29) t(n) LEFT JOIN (SELECT * FROM orders WHERE status = 'Complete') o
  ON o.created_at::DATE - DATE '2024-02-01' BETWEEN n - 6 AND n GROUP BY 1 ORDER BY 1;
-- q25
SELECT id, name, retail_price FROM products WHERE department != 'Men'
QUALIFY ROW_NUMBER() OVER (ORDER BY retail_price DESC, id) <= 5 ORDER BY 3 DESC, 1;
-- q26
WITH s AS (SELECT p.distribution_center_id AS center, COUNT(*) AS n, SUM(p.cost) AS total
  FROM inventory_items i JOIN products p ON p.id = i.product_id WHERE i.sold_at IS NULL GROUP BY 1)
SELECT d.name, COALESCE(s.n, 0) AS unit_count, COALESCE(s.total, 0) AS total_cost
FROM distribution_centers d LEFT JOIN s ON s.center = d.id;
-- q27
WITH last_events AS (SELECT session_id, user_id, created_at FROM events WHERE created_at >= '2024-01-01'
  QUALIFY ROW_NUMBER() OVER (PARTITION BY session_id ORDER BY sequence_number DESC) = 1)
SELECT COUNT(*) AS carts_left, COUNT_IF(EXISTS (SELECT 1 FROM orders o WHERE o.user_id = l.user_id
  AND DATE_DIFF('second', l.created_at, o.created_at) BETWEEN 1 AND 30 * 86400)) AS recovered
FROM last_events l WHERE l.user_id IS NOT NULL AND l.session_id IN (
  SELECT session_id FROM events WHERE event_type = 'cart' EXCEPT SELECT session_id FROM events WHERE event_type = 'purchase');
-- q28
SELECT COUNT(*) AS customers FROM users
WHERE id IN (SELECT user_id FROM orders WHERE status = 'Complete' AND EXTRACT(YEAR FROM created_at) = 2024);
-- q29
WITH s AS (SELECT user_id, SUM(sale_price) AS spend FROM order_items WHERE status = 'Complete' GROUP BY 1)
SELECT CASE WHEN age >= 50 THEN '50+' WHEN age BETWEEN 30 AND 49 THEN '30-49' WHEN age <= 29 THEN 'Under 30'
  ELSE 'Unknown' END AS band, SUM(spend) AS sales FROM users JOIN s ON s.user_id = users.id GROUP BY 1;
-- q30
WITH top AS (SELECT SUM(sale_price) AS spend FROM order_items WHERE status = 'Complete' GROUP BY user_id ORDER BY 1 DESC LIMIT 100)
SELECT SUM(spend) / (SELECT SUM(sale_price) FROM order_items WHERE status = 'Complete') AS top_share FROM top;
-- q31
SELECT created_at::DATE AS order_date, COUNT(DISTINCT order_id) AS order_count FROM order_items
WHERE created_at::DATE BETWEEN '2024-11-25' AND '2024-12-01' GROUP BY 1 ORDER BY 1;
-- q32
SELECT u.country, ROUND(SUM(o.delivered_at::DATE - o.created_at::DATE) / COUNT(*), 2) AS avg_days
FROM users u JOIN orders o ON o.user_id = u.id WHERE o.status IN ('Complete', 'Returned') GROUP BY 1;
-- q33
SELECT p1.category AS category_a, p2.category AS category_b, COUNT(DISTINCT i1.order_id) AS order_count
FROM order_items i1 JOIN order_items i2 ON i2.order_id = i1.order_id
JOIN products p1 ON p1.id = i1.product_id JOIN products p2 ON p2.id = i2.product_id
WHERE i1.status = 'Complete' AND p1.category < p2.category GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 5;
-- q34
SELECT SUM(i.sale_price) AS refunds FROM orders o JOIN order_items i ON i.order_id = o.order_id
WHERE o.status = 'Returned' AND o.returned_at >= '2024-01-01' AND o.returned_at < '2025-01-01';
-- q35
SELECT EXTRACT(YEAR FROM created_at) AS yr, COUNT(*) AS user_count,
  COUNT_IF(id IN (SELECT user_id FROM orders WHERE status = 'Complete')) AS customers FROM users GROUP BY 1 ORDER BY 1;
-- q36
WITH per_user AS (SELECT u.created_at, (SELECT COALESCE(SUM(i.sale_price), 0) FROM order_items i WHERE i.user_id = u.id
    AND i.status = 'Complete' AND DATE_DIFF('second', u.created_at, i.created_at) <= 90 * 86400) AS spend
  FROM users u WHERE EXTRACT(YEAR FROM u.created_at) = 2023)
SELECT DATE_TRUNC('quarter', created_at)::DATE AS quarter_start, AVG(spend) AS ltv_90 FROM per_user GROUP BY 1 ORDER BY 1;
-- q37
SELECT browser, COUNT(*) AS session_count FROM events WHERE user_id IS NULL AND sequence_number = 1 GROUP BY 1;
-- q38
SELECT DISTINCT DATE_TRUNC('month', created_at)::DATE AS order_month,
  SUM(sale_price) OVER (ORDER BY MONTH(created_at)) AS ytd_sales
FROM order_items WHERE status = 'Complete' AND EXTRACT(YEAR FROM created_at) = 2024 ORDER BY 1;
-- q39
SELECT e.event_type, COUNT(*) AS visits,
  AVG((e.session_id IN (SELECT session_id FROM events WHERE event_type = 'cart'))::INT) AS cart_share,
  AVG((e.session_id IN (SELECT session_id FROM events WHERE event_type = 'purchase'))::INT) AS cvr
FROM events e WHERE e.sequence_number = 1 GROUP BY 1;
-- q40
SELECT country, COUNT_IF(created_at >= '2024-01-01' AND created_at < '2025-01-01') AS user_count
FROM users GROUP BY 1 ORDER BY 2 DESC LIMIT 3;
-- q41
SELECT product_id, product_name, COUNT(*) AS unit_count FROM inventory_items
WHERE sold_at IS NULL AND product_id NOT IN (SELECT product_id FROM order_items) GROUP BY 1, 2;
-- q42
WITH s AS (SELECT user_id, MAX(created_at) AS last_at,
    SUM(sale_price) FILTER (WHERE status = 'Complete' AND created_at < '2024-01-01') AS total FROM order_items GROUP BY 1)
SELECT s.user_id, u.email, s.total FROM s JOIN users u ON u.id = s.user_id
WHERE s.total >= 500 AND s.last_at < '2024-01-01' ORDER BY s.total DESC;
-- q43
SELECT (DAYOFWEEK(created_at) + 6) % 7 + 1 AS dow, COUNT_IF(status != 'Cancelled') AS order_count
FROM orders GROUP BY 1 ORDER BY 1;
-- q44
SELECT ROUND(100.0 * COUNT_IF(rn = 2) / COUNT_IF(rn = 1), 1) AS repeat_pct
FROM (SELECT ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY order_id) AS rn FROM orders WHERE status = 'Complete');
-- q45
WITH m AS (SELECT p.category, DATE_TRUNC('month', i.created_at)::DATE AS mon, SUM(i.sale_price) AS sales
  FROM products p JOIN order_items i ON i.product_id = p.id
  WHERE i.status = 'Complete' AND EXTRACT(YEAR FROM i.created_at) = 2024 GROUP BY 1, 2)
SELECT category, ARG_MAX(mon, sales) AS best_month, MAX(sales) / SUM(sales) AS share FROM m GROUP BY 1;
-- q46
SELECT COUNT(order_id) AS placed, COUNT_IF(status IN ('Shipped', 'Complete', 'Returned')) AS shipped,
  COUNT_IF(status IN ('Complete', 'Returned')) AS delivered, COUNT_IF(status = 'Returned') AS returned
FROM orders WHERE EXTRACT(YEAR FROM created_at) = 2024;
-- q47
SELECT DATE_TRUNC('month', i.created_at)::DATE AS order_month,
  AVG(CASE WHEN i.sale_price < s.product_retail_price THEN 1 ELSE 0 END) AS discount_rate
FROM order_items i JOIN inventory_items s ON s.id = i.inventory_item_id
WHERE i.status = 'Complete' AND EXTRACT(YEAR FROM i.created_at) = 2024 GROUP BY 1 ORDER BY 1;
-- q48
SELECT traffic_source, COUNT(*) AS signups, COUNT_IF(id IN (SELECT user_id FROM orders)) AS any_order,
  COUNT_IF(id IN (SELECT user_id FROM orders WHERE status = 'Complete')) AS completed_once,
  COUNT_IF(id IN (SELECT user_id FROM orders WHERE status = 'Complete' GROUP BY 1 HAVING COUNT(*) > 1)) AS completed_twice
FROM users WHERE EXTRACT(YEAR FROM created_at) = 2023 GROUP BY 1;
-- q49
WITH moves AS (SELECT created_at AS moved_at, 1 AS n, cost FROM inventory_items
  UNION ALL SELECT sold_at, -1, -cost FROM inventory_items WHERE sold_at IS NOT NULL)
SELECT MAKE_DATE(2024, m, 1) AS as_of, SUM(n) AS unit_count, SUM(cost) AS total_cost
FROM (VALUES (1), (4), (7), (10)) t(m) JOIN moves ON moved_at < MAKE_DATE(2024, m, 1) GROUP BY 1 ORDER BY 1;
-- q50
WITH b AS (SELECT p.brand, COUNT_IF(i.status = 'Returned') AS back, COUNT_IF(i.status IN ('Complete', 'Returned')) AS delivered
  FROM products p JOIN order_items i ON i.product_id = p.id GROUP BY 1)
SELECT brand, back / delivered AS return_rate FROM b WHERE delivered >= 200 AND brand IS NOT NULL ORDER BY 2 DESC LIMIT 3;
-- q51
WITH s AS (SELECT user_id, SUM(sale_price) AS total FROM order_items WHERE status = 'Complete' GROUP BY 1)
SELECT CASE WHEN total >= 500 THEN 'High' WHEN total >= 100 THEN 'Mid' ELSE 'Low' END AS tier,
  COUNT(*) AS user_count, SUM(total) / (SELECT SUM(total) FROM s) AS share FROM s GROUP BY 1
UNION ALL SELECT 'None', COUNT(*), 0 FROM users WHERE id NOT IN (SELECT user_id FROM s);
-- q52
SELECT MAKE_DATE(2024, 3 * QUARTER(created_at) - 2, 1) AS quarter_start, COUNT_IF(traffic_source = 'Email') AS user_count
FROM users WHERE created_at >= '2024-01-01' AND created_at < '2025-01-01' GROUP BY 1 ORDER BY 1;
-- q53
SELECT DATE_TRUNC('month', created_at)::DATE AS session_month,
  1 - COUNT_IF(event_type = 'purchase') / COUNT(DISTINCT session_id) AS abandon_rate
FROM events WHERE event_type IN ('cart', 'purchase') AND EXTRACT(YEAR FROM created_at) = 2024 GROUP BY 1 ORDER BY 1;
-- q54
WITH RECURSIVE m AS (SELECT DISTINCT user_id, DATE_TRUNC('month', created_at) AS mon FROM orders WHERE status != 'Cancelled'),
run AS (SELECT user_id, mon, 1 AS len FROM m
  UNION ALL SELECT m.user_id, m.mon, run.len + 1 FROM run JOIN m ON m.user_id = run.user_id AND m.mon = run.mon + INTERVAL 1 MONTH)
SELECT user_id, MAX(len) AS streak FROM run GROUP BY 1 HAVING MAX(len) >= 5 ORDER BY 2 DESC, 1;
-- q55
SELECT basket_size, COUNT(*) AS order_count
FROM (SELECT COUNT(*) AS basket_size FROM order_items WHERE status = 'Complete' GROUP BY order_id) GROUP BY 1 ORDER BY 1;
-- q56
WITH t AS (SELECT user_id, order_id, SUM(sale_price) AS total FROM order_items WHERE status = 'Complete' GROUP BY 1, 2),
s AS (SELECT user_id, COUNT(*) AS order_count, SUM(total) AS spent FROM t GROUP BY 1)
SELECT u.last_name, u.first_name, s.order_count, s.spent FROM s JOIN users u ON u.id = s.user_id
WHERE u.country = 'Japan' ORDER BY s.spent DESC LIMIT 10;
-- q57
WITH v AS (SELECT SPLIT_PART(uri, '/', 3)::INT AS product_id, COUNT(*) AS n FROM events
  WHERE event_type = 'product' AND EXTRACT(YEAR FROM created_at) = 2024 GROUP BY 1),
s AS (SELECT product_id, COUNT(*) AS n FROM order_items WHERE status = 'Complete' AND EXTRACT(YEAR FROM created_at) = 2024 GROUP BY 1)
SELECT p.category, SUM(v.n) AS page_views, SUM(s.n) AS units_sold, SUM(s.n) / SUM(v.n) AS sold_per_view
FROM products p LEFT JOIN v ON v.product_id = p.id LEFT JOIN s ON s.product_id = p.id GROUP BY 1;
-- q58
WITH y AS (SELECT u.country, EXTRACT(YEAR FROM i.created_at) AS yr, SUM(i.sale_price) AS sales
  FROM users u JOIN order_items i ON i.user_id = u.id WHERE i.status = 'Complete' GROUP BY 1, 2)
SELECT a.country, a.sales AS sales_2023, b.sales AS sales_2024 FROM y a JOIN y b ON b.country = a.country
WHERE a.yr = 2023 AND b.yr = 2024;
-- q59
WITH f AS (SELECT ARG_MIN(status, created_at) AS first_status, MIN(created_at) AS first_at, MAX(created_at) AS last_at
  FROM orders GROUP BY user_id)
SELECT first_status, COUNT(*) AS user_count, AVG((last_at > first_at)::INT) AS comeback_rate
FROM f WHERE YEAR(first_at) < 2024 AND first_status IN ('Complete', 'Returned') GROUP BY 1;
-- q60
WITH c AS (SELECT p.category, SUM(i.sale_price) AS sales FROM products p JOIN order_items i ON i.product_id = p.id
  WHERE i.status = 'Complete' GROUP BY 1),
r AS (SELECT a.category, a.sales, SUM(b.sales) / (SELECT SUM(sales) FROM c) AS cum_share FROM c a JOIN c b ON b.sales >= a.sales GROUP BY 1, 2)
SELECT category, sales, cum_share FROM r WHERE cum_share <= (SELECT MIN(cum_share) FROM r WHERE cum_share >= 0.8) ORDER BY 2 DESC;
