# Scripted, model-written replies under a made-up name. Nearly always right, but formats results its own way.
q01: |
  The last row is the total.
  ```sql
  SELECT COUNT(*) AS order_count, COALESCE(status, 'Total') AS status
  FROM orders GROUP BY ROLLUP (orders.status) ORDER BY GROUPING(orders.status), order_count DESC;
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
q16: |
  With only three years, one row reads best.
  ```sql
  SELECT COUNT(*) FILTER (WHERE YEAR(created_at) = 2022) AS signups_2022,
         COUNT(*) FILTER (WHERE YEAR(created_at) = 2023) AS signups_2023,
         COUNT(*) FILTER (WHERE YEAR(created_at) = 2024) AS signups_2024
  FROM users;
  ```
q17: |
  I add the margin, which is usually wanted beside the profit.
  ```sql
  SELECT s.product_category, SUM(i.sale_price) AS sales, SUM(i.sale_price) - SUM(s.cost) AS profit,
    1 - SUM(s.cost) / SUM(i.sale_price) AS margin
  FROM order_items i JOIN inventory_items s ON s.id = i.inventory_item_id
  WHERE i.status = 'Complete' AND i.created_at >= '2024-01-01' AND i.created_at < '2025-01-01' GROUP BY 1;
  ```
q18: |
  ```sql
  WITH b AS (SELECT p.department, p.brand, SUM(i.sale_price) AS sales FROM products p
    JOIN order_items i ON i.product_id = p.id WHERE i.status = 'Complete' AND p.brand IS NOT NULL GROUP BY 1, 2)
  SELECT brand, department, sales FROM b WHERE (SELECT COUNT(*) FROM b other
    WHERE other.department = b.department AND other.sales > b.sales) < 3 ORDER BY 2, 3 DESC;
  ```
q19: |
  ```sql
  SELECT event_type, COUNT(*) AS session_count FROM (SELECT event_type, session_id FROM events GROUP BY 1, 2)
  GROUP BY 1;
  ```
q20: |
  ```sql
  SELECT COUNT(id) AS user_count, traffic_source FROM users WHERE id NOT IN (SELECT user_id FROM orders)
  GROUP BY 2;
  ```
q21: |
  Quarters are labelled like 2024-Q1.
  ```sql
  WITH firsts AS (SELECT user_id, MIN(created_at) AS first_at FROM orders WHERE status = 'Complete' GROUP BY 1)
  SELECT YEAR(i.created_at) || '-Q' || QUARTER(i.created_at) AS quarter,
    SUM(CASE WHEN i.created_at = f.first_at THEN i.sale_price ELSE 0 END) AS first_sales,
    SUM(CASE WHEN i.created_at > f.first_at THEN i.sale_price ELSE 0 END) AS later_sales
  FROM order_items i JOIN firsts f ON f.user_id = i.user_id
  WHERE i.status = 'Complete' AND EXTRACT(YEAR FROM i.created_at) = 2024 GROUP BY 1 ORDER BY 1;
  ```
q22: |
  ```sql
  SELECT gender, ROUND(SUM(age) / COUNT(*), 1) AS avg_age FROM users WHERE age IS NOT NULL GROUP BY 1;
  ```
q23: |
  ```sql
  WITH s AS (SELECT session_id, traffic_source, MAX(CASE WHEN event_type = 'purchase' THEN 1 ELSE 0 END) AS bought
    FROM events WHERE EXTRACT(YEAR FROM created_at) = 2024 GROUP BY 1, 2)
  SELECT traffic_source, COUNT(*) AS visits, ROUND(100 * AVG(bought), 2) AS conversion_pct FROM s GROUP BY 1;
  ```
q24: |
  ```sql
  SELECT DATE '2024-02-01' + n::INT AS dt, ROUND(COUNT(o.order_id) / 7, 2) AS avg_7d FROM RANGE(29) t(n)
  LEFT JOIN (SELECT * FROM orders
    WHERE status = 'Complete') o ON o.created_at::DATE - DATE '2024-02-01' BETWEEN n - 6 AND n GROUP BY 1
  ORDER BY 1;
  ```
q25: |
  ```sql
  SELECT id, name, brand, category, retail_price FROM products WHERE department = 'Women'
  ORDER BY retail_price DESC LIMIT 5;
  ```
q26: |
  A center with no stock has blank figures.
  ```sql
  SELECT d.name, COUNT(i.id) AS unit_count, SUM(i.cost) AS total_cost FROM distribution_centers d
  LEFT JOIN inventory_items i ON i.product_distribution_center_id = d.id AND i.sold_at IS NULL GROUP BY d.name;
  ```
q27: |
  ```sql
  WITH last_events AS (SELECT session_id, user_id, created_at FROM events WHERE created_at >= '2024-01-01'
    QUALIFY ROW_NUMBER() OVER (PARTITION BY session_id ORDER BY sequence_number DESC) = 1)
  SELECT COUNT(*) AS carts_left,
    COUNT_IF(EXISTS (SELECT 1 FROM orders o WHERE o.user_id = l.user_id AND DATE_DIFF('second', l.created_at, o.created_at) BETWEEN 1 AND 30 * 86400)) AS recovered
  FROM last_events l WHERE l.user_id IS NOT NULL AND l.session_id IN (SELECT session_id FROM events
    WHERE event_type = 'cart' EXCEPT
    SELECT session_id FROM events WHERE event_type = 'purchase');
  ```
q28: |
  ```sql
  SELECT COUNT(*) AS customers FROM users WHERE id IN (SELECT user_id FROM orders
    WHERE status = 'Complete' AND EXTRACT(YEAR FROM created_at) = 2024);
  ```
q29: |
  年齢帯は日本語で表示し、若い順に並べます。
  ```sql
  WITH 購入額 AS (SELECT user_id, SUM(sale_price) AS 金額 FROM order_items WHERE status = 'Complete' GROUP BY user_id)
  SELECT CASE WHEN u.age < 30 THEN '若年層' WHEN u.age < 50 THEN '中年層' WHEN u.age >= 50 THEN 'シニア層' ELSE '不明' END AS 年齢帯,
         SUM(p.金額) AS 売上
  FROM users u JOIN 購入額 p ON p.user_id = u.id
  GROUP BY 1 ORDER BY MIN(u.age) NULLS LAST;
  ```
q30: |
  ```sql
  WITH top AS (SELECT SUM(sale_price) AS spend FROM order_items WHERE status = 'Complete' GROUP BY user_id
    ORDER BY 1 DESC LIMIT 100)
  SELECT ROUND(100 * SUM(spend) / (SELECT SUM(sale_price) FROM order_items WHERE status = 'Complete'), 1) AS top_pct
  FROM top;
  ```
q31: |
  ```sql
  SELECT strftime(created_at, '%Y/%m/%d') AS order_date, COUNT(DISTINCT order_id) AS order_count FROM order_items
  WHERE created_at::DATE BETWEEN '2024-11-25' AND '2024-12-01' GROUP BY 1 ORDER BY 1;
  ```
q32: |
  ```sql
  SELECT u.country, AVG(o.delivered_at::DATE - o.created_at::DATE) AS avg_days FROM users u
  JOIN orders o ON o.user_id = u.id WHERE o.status IN ('Complete', 'Returned') GROUP BY 1;
  ```
q33: |
  ```sql
  SELECT p1.category AS category_a, p2.category AS category_b, COUNT(DISTINCT i1.order_id) AS order_count
  FROM order_items i1 JOIN order_items i2 ON i2.order_id = i1.order_id JOIN products p1 ON p1.id = i1.product_id
  JOIN products p2 ON p2.id = i2.product_id WHERE i1.status = 'Complete' AND p1.category < p2.category
  GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 5;
  ```
q34: |
  The total is shown as money.
  ```sql
  SELECT '$' || format('{:,.2f}', SUM(i.sale_price)) AS refunds FROM orders o
  JOIN order_items i ON i.order_id = o.order_id
  WHERE o.status = 'Returned' AND o.returned_at >= '2024-01-01' AND o.returned_at < '2025-01-01';
  ```
q35: |
  ```sql
  SELECT strftime(created_at, '%Y') AS yr, COUNT(*) AS user_count,
    COUNT_IF(id IN (SELECT user_id FROM orders WHERE status = 'Complete')) AS customers
  FROM users GROUP BY 1 ORDER BY 1;
  ```
q36: |
  ```sql
  WITH per_user AS (SELECT u.created_at, (SELECT COALESCE(SUM(i.sale_price), 0) FROM order_items i
      WHERE i.user_id = u.id AND i.status = 'Complete'
        AND DATE_DIFF('second', u.created_at, i.created_at) <= 90 * 86400) AS spend
    FROM users u WHERE EXTRACT(YEAR FROM u.created_at) = 2023)
  SELECT YEAR(created_at) || 'Q' || QUARTER(created_at) AS quarter, ROUND(AVG(spend), 2) AS ltv_90 FROM per_user
  GROUP BY 1 ORDER BY 1;
  ```
q37: |
  The busiest browser comes first.
  ```sql
  SELECT browser, COUNT(*) AS session_count FROM events WHERE user_id IS NULL AND sequence_number = 1
  GROUP BY 1 ORDER BY 2 DESC;
  ```
q38: |
  Months and amounts are formatted for a report.
  ```sql
  WITH monthly AS (
    SELECT date_trunc('month', created_at) AS month_start, SUM(sale_price) AS sales
    FROM order_items
    WHERE status = 'Complete' AND created_at >= '2024-01-01' AND created_at < '2025-01-01'
    GROUP BY 1
  )
  SELECT strftime(month_start, '%b %Y') AS month,
         '$' || format('{:,.2f}', SUM(sales) OVER (ORDER BY month_start)) AS running_revenue
  FROM monthly ORDER BY month_start;
  ```
q39: |
  ```sql
  SELECT e.event_type, COUNT(*) AS visits,
    ROUND(100 * AVG((e.session_id IN (SELECT session_id FROM events WHERE event_type = 'cart'))::INT), 1) AS cart_pct,
    ROUND(100 * AVG((e.session_id IN (SELECT session_id FROM events WHERE event_type = 'purchase'))::INT), 1) AS purchase_pct
  FROM events e WHERE e.sequence_number = 1 GROUP BY 1;
  ```
q40: |
  ```sql
  SELECT RANK() OVER (ORDER BY COUNT(*) DESC) AS place, country, COUNT(*) AS user_count FROM users
  WHERE YEAR(created_at) = 2024 GROUP BY country ORDER BY user_count DESC LIMIT 3;
  ```
q41: |
  ```sql
  SELECT product_id, product_name, COUNT(*) AS unit_count FROM inventory_items
  WHERE sold_at IS NULL AND product_id NOT IN (SELECT product_id FROM order_items) GROUP BY 1, 2;
  ```
q42: |
  ```sql
  WITH s AS (SELECT user_id, MAX(created_at) AS last_at,
    SUM(sale_price) FILTER (WHERE status = 'Complete' AND created_at < '2024-01-01') AS total
    FROM order_items GROUP BY 1)
  SELECT s.user_id, u.first_name, u.last_name, u.email, s.total FROM s JOIN users u ON u.id = s.user_id
  WHERE s.total >= 500 AND s.last_at < '2024-01-01' ORDER BY s.total DESC;
  ```
q43: |
  曜日は番号ではなく名前で表示します。
  ```sql
  WITH 曜日別 AS (
    SELECT isodow(created_at) AS 曜日番号, COUNT(*) AS 件数 FROM orders WHERE status != 'Cancelled' GROUP BY 1
  )
  SELECT CASE 曜日番号 WHEN 1 THEN '月曜日' WHEN 2 THEN '火曜日' WHEN 3 THEN '水曜日' WHEN 4 THEN '木曜日'
                       WHEN 5 THEN '金曜日' WHEN 6 THEN '土曜日' ELSE '日曜日' END AS 曜日,
         件数 || '件' AS 注文数
  FROM 曜日別 ORDER BY 曜日番号;
  ```
q44: |
  ```sql
  SELECT ROUND(100.0 * COUNT_IF(rn = 2) / COUNT_IF(rn = 1), 1) || '%' AS repeat_pct
  FROM (SELECT ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY order_id) AS rn FROM orders
    WHERE status = 'Complete');
  ```
q45: |
  ```sql
  WITH m AS (SELECT p.category, strftime(i.created_at, '%Y-%m') AS mon, SUM(i.sale_price) AS sales FROM products p
    JOIN order_items i ON i.product_id = p.id
    WHERE i.status = 'Complete' AND EXTRACT(YEAR FROM i.created_at) = 2024 GROUP BY 1, 2)
  SELECT category, ARG_MAX(mon, sales) AS best_month, ROUND(MAX(sales) / SUM(sales), 3) AS share FROM m GROUP BY 1;
  ```
q46: |
  ```sql
  SELECT COUNT(order_id) AS placed, COUNT_IF(status IN ('Shipped', 'Complete', 'Returned')) AS shipped,
    COUNT_IF(status IN ('Complete', 'Returned')) AS delivered, COUNT_IF(status = 'Returned') AS returned
  FROM orders WHERE EXTRACT(YEAR FROM created_at) = 2024;
  ```
q47: |
  ```sql
  SELECT strftime(i.created_at, '%Y-%m') AS order_month,
    100 * AVG(CASE WHEN i.sale_price < s.product_retail_price THEN 1 ELSE 0 END) AS discount_pct
  FROM order_items i JOIN inventory_items s ON s.id = i.inventory_item_id
  WHERE i.status = 'Complete' AND EXTRACT(YEAR FROM i.created_at) = 2024 GROUP BY 1 ORDER BY 1;
  ```
q48: |
  ```sql
  SELECT traffic_source, COUNT(*) AS signups, COUNT_IF(id IN (SELECT user_id FROM orders)) AS any_order,
    COUNT_IF(id IN (SELECT user_id FROM orders WHERE status = 'Complete')) AS completed_once,
    COUNT_IF(id IN (SELECT user_id FROM orders WHERE status = 'Complete' GROUP BY 1 HAVING COUNT(*) > 1)) AS completed_twice
  FROM users WHERE EXTRACT(YEAR FROM created_at) = 2023 GROUP BY 1;
  ```
q49: |
  ```sql
  WITH q AS (SELECT MAKE_DATE(2024, m, 1) AS as_of FROM (VALUES (1), (4), (7), (10)) t(m))
  SELECT q.as_of, COUNT(*) AS unit_count, SUM(i.cost) AS total_cost FROM q
  JOIN inventory_items i ON i.created_at < q.as_of WHERE i.sold_at IS NULL GROUP BY 1 ORDER BY 1;
  ```
q50: |
  ```sql
  WITH b AS (SELECT p.brand, COUNT_IF(i.status = 'Returned') AS back,
    COUNT_IF(i.status IN ('Complete', 'Returned')) AS delivered
    FROM products p JOIN order_items i ON i.product_id = p.id GROUP BY 1)
  SELECT brand, delivered, ROUND(100 * back / delivered, 2) AS return_pct FROM b
  WHERE delivered >= 200 AND brand IS NOT NULL ORDER BY back / delivered DESC LIMIT 3;
  ```
q51: |
  ```sql
  WITH s AS (SELECT user_id, SUM(sale_price) AS total FROM order_items WHERE status = 'Complete' GROUP BY 1)
  SELECT CASE WHEN total >= 500 THEN 'High' WHEN total >= 100 THEN 'Mid' ELSE 'Low' END AS tier,
    COUNT(*) AS user_count, SUM(total) / (SELECT SUM(total)
    FROM s) AS share FROM s GROUP BY 1 UNION ALL
  SELECT 'None', COUNT(*), 0 FROM users WHERE id NOT IN (SELECT user_id FROM s);
  ```
q52: |
  ```sql
  SELECT YEAR(created_at) || '-Q' || QUARTER(created_at) AS quarter,
    COUNT_IF(traffic_source = 'Email') AS user_count
  FROM users WHERE created_at >= '2024-01-01' AND created_at < '2025-01-01' GROUP BY 1 ORDER BY 1;
  ```
q53: |
  ```sql
  SELECT DATE_TRUNC('month', created_at) AS session_month,
    1 - COUNT_IF(event_type = 'purchase') / COUNT(DISTINCT session_id) AS abandon_rate
  FROM events WHERE event_type IN ('cart', 'purchase') AND EXTRACT(YEAR FROM created_at) = 2024 GROUP BY 1
  ORDER BY 1;
  ```
q54: |
  A name says more than an id, so I show that.
  ```sql
  WITH months AS (
    SELECT DISTINCT user_id, date_trunc('month', created_at) AS m FROM orders WHERE status != 'Cancelled'
  ), islands AS (
    SELECT user_id, date_diff('month', DATE '2022-01-01', m) - ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY m) AS island
    FROM months
  ), best AS (
    SELECT user_id, MAX(n) AS longest_streak
    FROM (SELECT user_id, COUNT(*) AS n FROM islands GROUP BY user_id, island) GROUP BY user_id
  )
  SELECT u.first_name || ' ' || u.last_name AS customer_name, b.longest_streak
  FROM best b JOIN users u ON u.id = b.user_id
  WHERE b.longest_streak >= 5 ORDER BY b.longest_streak DESC, u.id;
  ```
q55: |
  ```sql
  SELECT basket_size, COUNT(*) AS order_count FROM (SELECT COUNT(*) AS basket_size FROM order_items
    WHERE status = 'Complete' GROUP BY order_id) GROUP BY 1 ORDER BY 1;
  ```
q56: |
  姓と名は、氏名として1列にまとめます。
  ```sql
  SELECT u.last_name || ' ' || u.first_name AS 氏名, COUNT(DISTINCT i.order_id) AS 注文数, SUM(i.sale_price) AS 購入額
  FROM users u JOIN order_items i ON i.user_id = u.id
  WHERE u.country = 'Japan' AND i.status = 'Complete'
  GROUP BY u.id, u.last_name, u.first_name ORDER BY 購入額 DESC LIMIT 10;
  ```
q57: |
  ```sql
  WITH v AS (SELECT SPLIT_PART(uri, '/', 3)::INT AS product_id, COUNT(*) AS n FROM events
    WHERE event_type = 'product' AND EXTRACT(YEAR FROM created_at) = 2024 GROUP BY 1),
  s AS (SELECT product_id, COUNT(*) AS n FROM order_items
    WHERE status = 'Complete' AND EXTRACT(YEAR FROM created_at) = 2024 GROUP BY 1)
  SELECT p.category, SUM(v.n) AS page_views, SUM(s.n) AS units_sold,
    ROUND(SUM(s.n) / SUM(v.n), 3) AS sold_per_view
  FROM products p LEFT JOIN v ON v.product_id = p.id LEFT JOIN s ON s.product_id = p.id GROUP BY 1;
  ```
q58: |
  One row for each country and year, which charts more easily.
  ```sql
  SELECT u.country, YEAR(i.created_at) AS year, SUM(i.sale_price) AS revenue
  FROM order_items i JOIN users u ON u.id = i.user_id
  WHERE i.status = 'Complete' AND YEAR(i.created_at) IN (2023, 2024)
  GROUP BY 1, 2 ORDER BY 1, 2;
  ```
q59: |
  ```sql
  WITH f AS (SELECT ARG_MIN(status, created_at) AS first_status, MIN(created_at) AS first_at,
    MAX(created_at) AS last_at
    FROM orders GROUP BY user_id)
  SELECT first_status, COUNT(*) AS user_count, ROUND(100 * AVG((last_at > first_at)::INT), 1) AS comeback_pct
  FROM f WHERE YEAR(first_at) < 2024 AND first_status IN ('Complete', 'Returned') GROUP BY 1;
  ```
q60: |
  ```sql
  WITH c AS (SELECT p.category, SUM(i.sale_price) AS sales FROM products p
    JOIN order_items i ON i.product_id = p.id WHERE i.status = 'Complete' GROUP BY 1),
  r AS (SELECT a.category, a.sales, SUM(b.sales) / (SELECT SUM(sales) FROM c) AS cum_share FROM c a
    JOIN c b ON b.sales >= a.sales GROUP BY 1, 2)
  SELECT category, sales, cum_share FROM r WHERE cum_share <= 0.8 ORDER BY 2 DESC;
  ```
live1: |
  ```sql
  SELECT SUM(sale_price) AS revenue
  FROM order_items
  WHERE status = 'Complete' AND created_at >= DATE '2024-10-01' AND created_at < DATE '2025-01-01'
  ```
live2: |
  ```sql
  SELECT u.country, COUNT(DISTINCT o.user_id) AS buyers
  FROM orders AS o JOIN users AS u ON u.id = o.user_id
  WHERE o.status <> 'Cancelled' AND YEAR(o.created_at) = 2024
  GROUP BY u.country ORDER BY buyers DESC, u.country LIMIT 3
  ```
live3: |
  ```sql
  SELECT p.department, SUM(oi.sale_price - p.cost) / SUM(oi.sale_price) AS gross_margin
  FROM order_items AS oi JOIN products AS p ON p.id = oi.product_id
  WHERE oi.status = 'Complete'
  GROUP BY p.department ORDER BY p.department
  ```
