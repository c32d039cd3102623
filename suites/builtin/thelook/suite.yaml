# Questions about a synthetic clothing shop. The questions and their golds are model-written.
id: thelook
version: 1
database: thelook.sql
clock: 2025-01-01T00:00:00
timezone: UTC

context:
  semantic_model: semantic_model.yaml
  notes: |
    Sign-ups, orders and events run from 2022-01-01 to 2024-12-31. Times are UTC and amounts are US dollars.
    Revenue is the sum of order_items.sale_price. Gross profit is revenue less the cost of those items.
    "Completed" means the status Complete. Where a question names no status, every status counts.
    An order or an item belongs to the day on which it was placed (created_at).
    Return the columns that the question names, in that order. Give a month, a quarter or a week
    as a DATE, its first day, and a year as a number. Give rates and shares as fractions, and round
    nothing, unless the question says otherwise.

synonyms:
  revenue: [sales, total_sales, total_revenue, 売上, 売上高]
  gross_profit: [profit, 粗利]
  orders: [order_count, num_orders, total_orders, 注文数]
  users: [user_count, num_users, ユーザー数]
  buyers: [customers, purchasers, 購入者数]
  items: [item_count, units_sold, 点数]
  sessions: [session_count, visits, セッション数]
  return_rate: [returned_share, 返品率]
  conversion_rate: [cvr, 購入率, コンバージョン率]
  average_order_value: [aov, avg_order_value, 平均注文額]
  traffic_source: [source, channel, 流入元]
  category: [product_category, カテゴリ]
  month: [order_month, 月, 年月]

cases:
  - id: q01
    question:
      en: Orders by status. Show each status and how many orders have it.
      ja: ステータス別の注文数を教えてください。ステータスと注文数を出してください。
    difficulty: easy
    type: aggregation
    gold: |
      SELECT status, COUNT(*) AS orders
      FROM orders
      GROUP BY status

  - id: q02
    question:
      en: Monthly revenue in 2024, from completed items. Show the month and its revenue, oldest first.
      ja: 2024年の月別売上を、完了した明細だけで集計してください。月と売上を、古い順にお願いします。
    difficulty: easy
    type: time_series
    gold: |
      SELECT CAST(DATE_TRUNC('month', created_at) AS DATE) AS month, SUM(sale_price) AS revenue
      FROM order_items
      WHERE status = 'Complete'
        AND YEAR(created_at) = 2024
      GROUP BY month
      ORDER BY month

  - id: q03
    question:
      en: Return rate by traffic source. For each source that users were acquired from, what share of their orders were returned? Leave cancelled orders out altogether.
      ja: 流入元別の返品率を知りたいです。ユーザーの流入元と、キャンセルを除いた注文のうち返品になった割合を出してください。
    difficulty: medium
    type: segmentation
    gold: |
      SELECT
        u.traffic_source,
        COUNT(*) FILTER (WHERE o.status = 'Returned') / COUNT(*) AS return_rate
      FROM orders AS o
      JOIN users AS u ON u.id = o.user_id
      WHERE o.status <> 'Cancelled'
      GROUP BY u.traffic_source

  - id: q04
    question:
      en: Orders by prefecture in Japan. Show every prefecture where we have users and how many orders they placed, even if none.
      ja: 都道府県別の注文数を教えてください。日本のユーザーがいる都道府県はすべて、注文が0件でも含めてください。
    difficulty: medium
    type: segmentation
    gold: |
      SELECT u.state, COUNT(o.order_id) AS orders
      FROM users AS u
      LEFT JOIN orders AS o ON o.user_id = u.id
      WHERE u.country = 'Japan'
      GROUP BY u.state

  - id: q05
    question:
      en: Top 5 products by revenue from completed items. Show each product's name and revenue, highest first.
      ja: 売上トップ5の商品はどれですか。完了した明細の売上で比べて、商品名と売上を高い順に出してください。
    difficulty: medium
    type: ranking
    gold: |
      SELECT p.name, SUM(oi.sale_price) AS revenue
      FROM order_items AS oi
      JOIN products AS p ON p.id = oi.product_id
      WHERE oi.status = 'Complete'
      GROUP BY p.id, p.name
      ORDER BY revenue DESC
      LIMIT 5

  - id: q06
    question:
      en: "Orders that were not cancelled: how many were placed in 2024?"
      ja: キャンセル以外の注文は、2024年に何件ありましたか。
    difficulty: easy
    type: aggregation
    gold: |
      SELECT COUNT(*) AS orders
      FROM orders
      WHERE status <> 'Cancelled'
        AND YEAR(created_at) = 2024

  - id: q07
    question:
      en: Average order value by country, for completed orders. Show the country and the average of its order totals.
      ja: 国別の平均注文額を教えてください。完了した注文を対象に、国と、1注文あたりの合計金額の平均を出してください。
    difficulty: medium
    type: aggregation
    gold: |
      WITH order_totals AS (
        SELECT order_id, user_id, SUM(sale_price) AS total
        FROM order_items
        WHERE status = 'Complete'
        GROUP BY order_id, user_id
      )
      SELECT u.country, AVG(t.total) AS average_order_value
      FROM order_totals AS t
      JOIN users AS u ON u.id = t.user_id
      GROUP BY u.country

  - id: q08
    question:
      en: Purchase funnel by browser in 2024. Show the browser and how many sessions viewed a product, reached the cart, and purchased.
      ja: ブラウザ別の購入ファネルを2024年について見たいです。ブラウザと、商品を閲覧した・カートに進んだ・購入したセッションの数をそれぞれ出してください。
    difficulty: medium
    type: funnel
    gold: |
      SELECT
        browser,
        COUNT(DISTINCT session_id) FILTER (WHERE event_type = 'product') AS viewed,
        COUNT(DISTINCT session_id) FILTER (WHERE event_type = 'cart') AS carted,
        COUNT(DISTINCT session_id) FILTER (WHERE event_type = 'purchase') AS purchased
      FROM events
      WHERE YEAR(created_at) = 2024
      GROUP BY browser

  - id: q09
    question:
      en: Next-month retention by cohort. Group buyers by the month of their first order, for January to June 2024, and show the month, the number of buyers, and the share who ordered again in the next calendar month, oldest first. Ignore cancelled orders throughout.
      ja: コホート別の翌月継続率を出してください。初回注文が2024年1〜6月の購入者を初回注文の月で分け、月、購入者数、翌月にも注文した人の割合を古い順に。キャンセルされた注文は一切数えません。
    difficulty: hard
    type: cohort
    gold: |
      WITH active AS (
        SELECT DISTINCT user_id, CAST(DATE_TRUNC('month', created_at) AS DATE) AS month
        FROM orders
        WHERE status <> 'Cancelled'
      ),
      cohorts AS (
        SELECT user_id, MIN(month) AS cohort
        FROM active
        GROUP BY user_id
      )
      SELECT c.cohort, COUNT(*) AS buyers, COUNT(a.user_id) / COUNT(*) AS retention_rate
      FROM cohorts AS c
      LEFT JOIN active AS a ON a.user_id = c.user_id AND a.month = c.cohort + INTERVAL 1 MONTH
      WHERE c.cohort BETWEEN DATE '2024-01-01' AND DATE '2024-06-01'
      GROUP BY c.cohort
      ORDER BY c.cohort

  - id: q10
    question:
      en: Products per category. Show the category and its number of products, largest first, with ties in alphabetical order.
      ja: カテゴリ別の商品数を、多い順に教えてください。カテゴリと商品数を出し、同数ならカテゴリ名のアルファベット順にしてください。
    difficulty: easy
    type: ranking
    gold: |
      SELECT category, COUNT(*) AS products
      FROM products
      GROUP BY category
      ORDER BY products DESC, category

  - id: q11
    question:
      en: "Time to a second order: what is the median number of calendar days between a user's first and second orders? Ignore cancelled orders, and users with fewer than two."
      ja: 2回目の注文までの日数の中央値はどれくらいですか。初回と2回目の注文の日付の差で数え、キャンセルされた注文と、注文が2件に満たないユーザーは除いてください。
    difficulty: hard
    type: cohort
    gold: |
      WITH numbered AS (
        SELECT
          user_id,
          created_at,
          ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY created_at) AS nth
        FROM orders
        WHERE status <> 'Cancelled'
      )
      SELECT MEDIAN(DATE_DIFF('day', a.created_at, b.created_at)) AS median_days
      FROM numbered AS a
      JOIN numbered AS b ON b.user_id = a.user_id
      WHERE a.nth = 1
        AND b.nth = 2

  - id: q12
    question:
      en: Users by city in Japan. Show the prefecture, the city and the number of users, keeping those with no city as a row of their own in each prefecture.
      ja: 日本の市区別ユーザー数を教えてください。都道府県、市区、ユーザー数を出し、市区が未登録の人も都道府県ごとに1行として残してください。
    difficulty: easy
    type: segmentation
    gold: |
      SELECT state, city, COUNT(*) AS users
      FROM users
      WHERE country = 'Japan'
      GROUP BY state, city

  - id: q13
    question:
      en: Our 10 most frequent buyers, by completed orders. Show the user id and the number of orders, most first, with ties going to the lower id.
      ja: 注文回数の多いユーザー上位10人を、完了した注文の数で教えてください。ユーザーIDと注文数を多い順に、同数ならIDの小さい順でお願いします。
    difficulty: easy
    type: ranking
    gold: |
      SELECT user_id, COUNT(*) AS orders
      FROM orders
      WHERE status = 'Complete'
      GROUP BY user_id
      ORDER BY orders DESC, user_id
      LIMIT 10

  - id: q14
    question:
      en: Which brands sell suits? List each brand in the Suits category once, leaving out unbranded products.
      ja: スーツを扱うブランドはどれですか。Suitsカテゴリに商品があるブランドを、重複なしで挙げてください。ノーブランドは除きます。
    difficulty: easy
    type: segmentation
    gold: |
      SELECT DISTINCT brand
      FROM products
      WHERE category = 'Suits'
        AND brand IS NOT NULL

  - id: q15
    question:
      en: Month-on-month revenue growth in 2024, from completed items. Show the month, its revenue and the rate of growth over the month before (December 2023 for January), oldest first.
      ja: 売上の前月比成長率を2024年の各月について出してください。完了した明細を対象に、月、売上、前月からの増減率を古い順に。1月は2023年12月と比べます。
    difficulty: hard
    type: time_series
    gold: |
      WITH monthly AS (
        SELECT CAST(DATE_TRUNC('month', created_at) AS DATE) AS month, SUM(sale_price) AS revenue
        FROM order_items
        WHERE status = 'Complete'
        GROUP BY month
      ),
      compared AS (
        SELECT month, revenue, LAG(revenue) OVER (ORDER BY month) AS previous
        FROM monthly
      )
      SELECT month, revenue, (revenue - previous) / previous AS growth_rate
      FROM compared
      WHERE YEAR(month) = 2024
      ORDER BY month

  - id: q16
    question:
      en: Sign-ups per year. Show the year and how many users signed up, oldest first.
      ja: 年別の新規登録者数を教えてください。年と登録ユーザー数を、古い順にお願いします。
    difficulty: easy
    type: time_series
    gold: |
      SELECT YEAR(created_at) AS year, COUNT(*) AS users
      FROM users
      GROUP BY year
      ORDER BY year

  - id: q17
    question:
      en: Gross profit by category in 2024, from completed items. Show the category, its revenue and its gross profit.
      ja: カテゴリ別の粗利を2024年について知りたいです。完了した明細を対象に、カテゴリ、売上、粗利を出してください。
    difficulty: medium
    type: aggregation
    gold: |
      SELECT
        p.category,
        SUM(oi.sale_price) AS revenue,
        SUM(oi.sale_price - p.cost) AS gross_profit
      FROM order_items AS oi
      JOIN products AS p ON p.id = oi.product_id
      WHERE oi.status = 'Complete'
        AND YEAR(oi.created_at) = 2024
      GROUP BY p.category

  - id: q18
    question:
      en: Top 3 brands in each department, by revenue from completed items, leaving out unbranded products. Show the department, brand and revenue, by department and then highest revenue first.
      ja: 部門ごとの売上上位3ブランドを教えてください。完了した明細を対象とし、ノーブランドは除きます。部門、ブランド、売上を、部門名順、その中では売上の高い順に。
    difficulty: hard
    type: ranking
    gold: |
      WITH ranked AS (
        SELECT
          p.department,
          p.brand,
          SUM(oi.sale_price) AS revenue,
          RANK() OVER (PARTITION BY p.department ORDER BY SUM(oi.sale_price) DESC) AS place
        FROM order_items AS oi
        JOIN products AS p ON p.id = oi.product_id
        WHERE oi.status = 'Complete'
          AND p.brand IS NOT NULL
        GROUP BY p.department, p.brand
      )
      SELECT department, brand, revenue
      FROM ranked
      WHERE place <= 3
      ORDER BY department, revenue DESC

  - id: q19
    question:
      en: Sessions at each step of the site. Show each event type and how many sessions had such an event.
      ja: 各ステップのセッション数を教えてください。イベント種別と、そのイベントがあったセッションの数を出してください。
    difficulty: easy
    type: funnel
    gold: |
      SELECT event_type, COUNT(DISTINCT session_id) AS sessions
      FROM events
      GROUP BY event_type

  - id: q20
    question:
      en: Users who never ordered, by traffic source. Show the source and how many of its users have no order of any status.
      ja: 未購入ユーザーの数を流入元別に教えてください。流入元と、ステータスを問わず注文が1件もないユーザーの数を出してください。
    difficulty: medium
    type: segmentation
    gold: |
      SELECT u.traffic_source, COUNT(*) AS users
      FROM users AS u
      LEFT JOIN orders AS o ON o.user_id = u.id
      WHERE o.order_id IS NULL
      GROUP BY u.traffic_source

  - id: q21
    question:
      en: New and repeat revenue by quarter in 2024. Counting completed orders only, show the quarter, the revenue from each user's first ever completed order, and the revenue from their later ones, oldest first.
      ja: 新規とリピートの売上を2024年の四半期別に見たいです。完了した注文だけを対象に、四半期、各ユーザーの全期間で最初の完了注文の売上、2回目以降の売上を、古い順に出してください。
    difficulty: hard
    type: cohort
    gold: |
      WITH numbered AS (
        SELECT
          order_id,
          created_at,
          ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY created_at) AS nth
        FROM orders
        WHERE status = 'Complete'
      )
      SELECT
        CAST(DATE_TRUNC('quarter', n.created_at) AS DATE) AS quarter,
        SUM(oi.sale_price) FILTER (WHERE n.nth = 1) AS new_revenue,
        SUM(oi.sale_price) FILTER (WHERE n.nth > 1) AS repeat_revenue
      FROM numbered AS n
      JOIN order_items AS oi ON oi.order_id = n.order_id
      WHERE YEAR(n.created_at) = 2024
      GROUP BY quarter
      ORDER BY quarter

  - id: q22
    question:
      en: Average user age by gender, among those who gave their age. Show the gender and the average, rounded to one decimal.
      ja: 男女別の平均年齢を、年齢を登録しているユーザーについて教えてください。性別と平均を、小数第1位までに四捨五入して出してください。
    difficulty: easy
    type: segmentation
    gold: |
      SELECT gender, ROUND(AVG(age), 1) AS average_age
      FROM users
      GROUP BY gender

  - id: q23
    question:
      en: Conversion rate by session source in 2024. Show the session's traffic source, the number of sessions, and the share of them with a purchase.
      ja: セッションの流入元別の購入率を2024年について教えてください。流入元、セッション数、購入に至ったセッションの割合を出してください。
    difficulty: medium
    type: funnel
    gold: |
      SELECT
        traffic_source,
        COUNT(DISTINCT session_id) AS sessions,
        COUNT(*) FILTER (WHERE event_type = 'purchase') / COUNT(DISTINCT session_id) AS conversion_rate
      FROM events
      WHERE YEAR(created_at) = 2024
      GROUP BY traffic_source

  - id: q24
    question:
      en: Seven-day moving average of orders, for each day of February 2024. Show the date and the average number of completed orders per day over that day and the six before, counting a day with none as zero, oldest first.
      ja: 注文数の7日移動平均を、2024年2月の毎日について出してください。日付と、その日までの7日間の1日あたり完了注文数を古い順に。注文のない日は0件として数えます。
    difficulty: hard
    type: time_series
    gold: |
      WITH days AS (
        SELECT CAST(d AS DATE) AS day
        FROM GENERATE_SERIES(DATE '2024-01-26', DATE '2024-02-29', INTERVAL 1 DAY) AS t(d)
      ),
      daily AS (
        SELECT d.day, COUNT(o.order_id) AS orders
        FROM days AS d
        LEFT JOIN orders AS o ON CAST(o.created_at AS DATE) = d.day AND o.status = 'Complete'
        GROUP BY d.day
      ),
      smoothed AS (
        SELECT day, AVG(orders) OVER (ORDER BY day ROWS BETWEEN 6 PRECEDING AND CURRENT ROW) AS moving_average
        FROM daily
      )
      SELECT day, moving_average
      FROM smoothed
      WHERE day >= DATE '2024-02-01'
      ORDER BY day

  - id: q25
    question:
      en: The 5 most expensive women's products, by list price. Show the id, name and price, highest first.
      ja: レディースの高額商品トップ5を、定価で教えてください。商品ID、商品名、定価を高い順にお願いします。
    difficulty: easy
    type: ranking
    gold: |
      SELECT id, name, retail_price
      FROM products
      WHERE department = 'Women'
      ORDER BY retail_price DESC
      LIMIT 5

  - id: q26
    question:
      en: Stock on hand by distribution center. Show every center's name, its number of unsold units and their total cost, with zeros where there are none.
      ja: 物流センター別の在庫を教えてください。すべてのセンターについて、名前、未販売の在庫数、その原価の合計を出し、在庫がなければ0としてください。
    difficulty: medium
    type: aggregation
    gold: |
      SELECT dc.name, COUNT(i.id) AS units, COALESCE(SUM(i.cost), 0) AS stock_cost
      FROM distribution_centers AS dc
      LEFT JOIN inventory_items AS i ON i.product_distribution_center_id = dc.id AND i.sold_at IS NULL
      GROUP BY dc.id, dc.name

  - id: q27
    question:
      en: Abandoned carts won back. How many signed-in sessions in 2024 reached the cart with no purchase, and how many of those were followed by an order from that user (of any status) within 30 × 24 hours of the session's last event?
      ja: カゴ落ちからの復帰を調べたいです。2024年にカートまで進んで購入しなかったログイン済みセッションの数と、そのうち最後のイベントから30×24時間以内に同じユーザーが注文（ステータス不問）したセッションの数を教えてください。
    difficulty: hard
    type: funnel
    gold: |
      WITH abandoned AS (
        SELECT session_id, user_id, MAX(created_at) AS ended_at
        FROM events
        WHERE user_id IS NOT NULL
          AND YEAR(created_at) = 2024
        GROUP BY session_id, user_id
        HAVING BOOL_OR(event_type = 'cart')
          AND NOT BOOL_OR(event_type = 'purchase')
      )
      SELECT
        COUNT(DISTINCT a.session_id) AS abandoned,
        COUNT(DISTINCT a.session_id) FILTER (WHERE o.order_id IS NOT NULL) AS won_back
      FROM abandoned AS a
      LEFT JOIN orders AS o
        ON o.user_id = a.user_id
        AND o.created_at > a.ended_at
        AND o.created_at <= a.ended_at + INTERVAL 30 DAY

  - id: q28
    question:
      en: How many buyers did we have in 2024? Count the users with a completed order placed that year.
      ja: 2024年の購入者数は何人ですか。その年の注文に、完了したものがあるユーザーを数えてください。
    difficulty: easy
    type: aggregation
    gold: |
      SELECT COUNT(DISTINCT user_id) AS buyers
      FROM orders
      WHERE status = 'Complete'
        AND YEAR(created_at) = 2024

  - id: q29
    question:
      en: Revenue by age band, from completed items. Show the band (labelled 'Under 30', '30-49', '50+', or 'Unknown' when no age was given) and its revenue.
      ja: 年齢層別の売上を、完了した明細で集計してください。年齢層（ラベルは 'Under 30'、'30-49'、'50+'、年齢未登録は 'Unknown'）と売上を出してください。
    difficulty: medium
    type: segmentation
    gold: |
      SELECT
        CASE
          WHEN u.age IS NULL THEN 'Unknown'
          WHEN u.age < 30 THEN 'Under 30'
          WHEN u.age < 50 THEN '30-49'
          ELSE '50+'
        END AS age_band,
        SUM(oi.sale_price) AS revenue
      FROM order_items AS oi
      JOIN users AS u ON u.id = oi.user_id
      WHERE oi.status = 'Complete'
      GROUP BY age_band

  - id: q30
    question:
      en: What share of revenue comes from our top 100 customers? Use completed items, both to rank users by their spend and for the total.
      ja: 上位100人の顧客が売上に占める割合はどれくらいですか。購入額の順位も売上全体も、完了した明細で計算してください。
    difficulty: hard
    type: ranking
    gold: |
      WITH spend AS (
        SELECT
          SUM(sale_price) AS revenue,
          ROW_NUMBER() OVER (ORDER BY SUM(sale_price) DESC) AS place
        FROM order_items
        WHERE status = 'Complete'
        GROUP BY user_id
      )
      SELECT SUM(revenue) FILTER (WHERE place <= 100) / SUM(revenue) AS revenue_share
      FROM spend

  - id: q31
    question:
      en: Daily orders in Black Friday week, 25 November to 1 December 2024. Show the date and the number of orders of any status, oldest first.
      ja: ブラックフライデー週の日別注文数を教えてください。2024年11月25日から12月1日まで、日付と注文数（ステータス不問）を古い順にお願いします。
    difficulty: easy
    type: time_series
    gold: |
      SELECT CAST(created_at AS DATE) AS day, COUNT(*) AS orders
      FROM orders
      WHERE created_at >= DATE '2024-11-25'
        AND created_at < DATE '2024-12-02'
      GROUP BY day
      ORDER BY day

  - id: q32
    question:
      en: Delivery time by country. For every delivered order, even if later returned, take the calendar days from order to delivery. Show the country and the average, rounded to two decimals.
      ja: 国別の配送日数を知りたいです。配達済みの注文（後で返品されたものも含む）について注文日と配達日の日付の差をとり、国と平均日数（小数第2位までに四捨五入）を出してください。
    difficulty: medium
    type: aggregation
    gold: |
      SELECT u.country, ROUND(AVG(DATE_DIFF('day', o.created_at, o.delivered_at)), 2) AS average_days
      FROM orders AS o
      JOIN users AS u ON u.id = o.user_id
      GROUP BY u.country

  - id: q33
    question:
      en: Categories most often bought together. Show the top 5 pairs of different categories by the number of completed orders holding both, as the alphabetically first category, the other, and that number, most first.
      ja: よく一緒に買われるカテゴリの組を5つ教えてください。異なる2カテゴリを両方含む完了注文の数で比べ、アルファベット順で先のカテゴリ、もう一方、注文数を多い順に出してください。
    difficulty: hard
    type: ranking
    gold: |
      WITH baskets AS (
        SELECT DISTINCT oi.order_id, p.category
        FROM order_items AS oi
        JOIN products AS p ON p.id = oi.product_id
        WHERE oi.status = 'Complete'
      )
      SELECT a.category AS first_category, b.category AS second_category, COUNT(*) AS orders
      FROM baskets AS a
      JOIN baskets AS b ON b.order_id = a.order_id AND a.category < b.category
      GROUP BY a.category, b.category
      ORDER BY orders DESC
      LIMIT 5

  - id: q34
    question:
      en: What were returned items worth in 2024? Total the sale price of the items that came back that year, whenever they were ordered.
      ja: 2024年の返品額はいくらですか。注文日にかかわらず、その年に返品された明細の販売価格を合計してください。
    difficulty: easy
    type: aggregation
    gold: |
      SELECT SUM(sale_price) AS returned_value
      FROM order_items
      WHERE YEAR(returned_at) = 2024

  - id: q35
    question:
      en: Buyers by sign-up year. Show the year, how many users signed up, and how many of them have ever had a completed order, oldest first.
      ja: 登録年別の購入者数を教えてください。登録年、登録ユーザー数、そのうち完了した注文が1件でもある人数を、古い順に出してください。
    difficulty: medium
    type: cohort
    gold: |
      SELECT
        YEAR(u.created_at) AS signup_year,
        COUNT(DISTINCT u.id) AS users,
        COUNT(DISTINCT o.user_id) AS buyers
      FROM users AS u
      LEFT JOIN orders AS o ON o.user_id = u.id AND o.status = 'Complete'
      GROUP BY signup_year
      ORDER BY signup_year

  - id: q36
    question:
      en: 90-day revenue per sign-up, for each quarter's sign-ups in 2023. Show the quarter and the revenue from completed items ordered within 90 × 24 hours of signing up, divided by all who signed up in it, oldest first.
      ja: 登録後90日間の1人あたり売上を、2023年の登録四半期別に出してください。登録から90×24時間以内に注文され完了した明細の売上を、その四半期の登録者全員の数で割り、四半期とともに古い順に。
    difficulty: hard
    type: cohort
    gold: |
      SELECT
        CAST(DATE_TRUNC('quarter', u.created_at) AS DATE) AS quarter,
        SUM(oi.sale_price) / COUNT(DISTINCT u.id) AS revenue_per_user
      FROM users AS u
      LEFT JOIN order_items AS oi
        ON oi.user_id = u.id
        AND oi.status = 'Complete'
        AND oi.created_at <= u.created_at + INTERVAL 90 DAY
      WHERE YEAR(u.created_at) = 2023
      GROUP BY quarter
      ORDER BY quarter

  - id: q37
    question:
      en: Anonymous sessions by browser. Show the browser and how many sessions had no signed-in user.
      ja: 未ログインのセッション数をブラウザ別に教えてください。ブラウザとセッション数を出してください。
    difficulty: easy
    type: segmentation
    gold: |
      SELECT browser, COUNT(DISTINCT session_id) AS sessions
      FROM events
      WHERE user_id IS NULL
      GROUP BY browser

  - id: q38
    question:
      en: Running total of revenue through 2024, from completed items. Show each month and the revenue for the year to its end, oldest first.
      ja: 2024年の累計売上を月ごとに見たいです。完了した明細を対象に、月と、年初からその月末までの売上を古い順に出してください。
    difficulty: medium
    type: time_series
    gold: |
      WITH monthly AS (
        SELECT CAST(DATE_TRUNC('month', created_at) AS DATE) AS month, SUM(sale_price) AS revenue
        FROM order_items
        WHERE status = 'Complete'
          AND YEAR(created_at) = 2024
        GROUP BY month
      )
      SELECT month, SUM(revenue) OVER (ORDER BY month) AS running_revenue
      FROM monthly
      ORDER BY month

  - id: q39
    question:
      en: Conversion by landing page. Group sessions by the type of their first event, and show that type, the number of sessions, the share that reached the cart, and the share that purchased.
      ja: 入口ページ別の購入率を知りたいです。セッションを最初のイベントの種別で分け、種別、セッション数、カートに進んだ割合、購入した割合を出してください。
    difficulty: hard
    type: funnel
    gold: |
      WITH visits AS (
        SELECT
          ARG_MIN(event_type, sequence_number) AS landing,
          BOOL_OR(event_type = 'cart') AS carted,
          BOOL_OR(event_type = 'purchase') AS purchased
        FROM events
        GROUP BY session_id
      )
      SELECT
        landing,
        COUNT(*) AS sessions,
        COUNT(*) FILTER (WHERE carted) / COUNT(*) AS cart_rate,
        COUNT(*) FILTER (WHERE purchased) / COUNT(*) AS conversion_rate
      FROM visits
      GROUP BY landing

  - id: q40
    question:
      en: Top 3 countries by sign-ups in 2024. Show the country and its number of new users, most first.
      ja: 新規登録の多い国トップ3を、2024年について教えてください。国と登録ユーザー数を多い順にお願いします。
    difficulty: easy
    type: ranking
    gold: |
      SELECT country, COUNT(*) AS users
      FROM users
      WHERE YEAR(created_at) = 2024
      GROUP BY country
      ORDER BY users DESC
      LIMIT 3

  - id: q41
    question:
      en: Products in stock that nobody has ordered. Show the id, the name and the number of units in stock, for those with stock and no order of any status.
      ja: 在庫はあるのに注文のない商品を挙げてください。ステータスを問わず一度も注文されていないものについて、商品ID、商品名、在庫数を出してください。
    difficulty: medium
    type: aggregation
    gold: |
      SELECT p.id, p.name, COUNT(*) AS units
      FROM products AS p
      JOIN inventory_items AS i ON i.product_id = p.id
      WHERE NOT EXISTS (SELECT 1 FROM order_items AS oi WHERE oi.product_id = p.id)
      GROUP BY p.id, p.name

  - id: q42
    question:
      en: Lapsed big spenders. Which users spent at least $500 on completed items before 2024, and placed no order of any status in 2024? Show the user id, email and that spend, highest first.
      ja: 休眠中の優良顧客を探しています。2023年までに完了した明細で500ドル以上購入し、2024年はステータスを問わず注文がないユーザーについて、ID、メールアドレス、その購入額を高い順に出してください。
    difficulty: hard
    type: segmentation
    gold: |
      SELECT u.id, u.email, SUM(oi.sale_price) AS spend
      FROM users AS u
      JOIN order_items AS oi ON oi.user_id = u.id
      WHERE oi.status = 'Complete'
        AND NOT EXISTS (
          SELECT 1
          FROM orders AS o
          WHERE o.user_id = u.id
            AND YEAR(o.created_at) = 2024
        )
      GROUP BY u.id, u.email
      HAVING SUM(oi.sale_price) >= 500
      ORDER BY spend DESC

  - id: q43
    question:
      en: Orders by day of the week, leaving out cancelled ones. Show the day as a number (Monday 1 to Sunday 7) and its orders, Monday first.
      ja: 曜日別の注文数を、キャンセルを除いて教えてください。曜日の番号（月曜が1、日曜が7）と注文数を、月曜から順にお願いします。
    difficulty: easy
    type: time_series
    gold: |
      SELECT ISODOW(created_at) AS weekday, COUNT(*) AS orders
      FROM orders
      WHERE status <> 'Cancelled'
      GROUP BY weekday
      ORDER BY weekday

  - id: q44
    question:
      en: "Repeat purchase rate: of users with a completed order, what percentage have two or more? Round to one decimal."
      ja: リピート率は何パーセントですか。完了した注文があるユーザーのうち、2件以上ある人の割合を、小数第1位までに四捨五入してください。
    difficulty: medium
    type: cohort
    gold: |
      WITH buyers AS (
        SELECT user_id, COUNT(*) AS orders
        FROM orders
        WHERE status = 'Complete'
        GROUP BY user_id
      )
      SELECT ROUND(100.0 * COUNT(*) FILTER (WHERE orders >= 2) / COUNT(*), 1) AS repeat_pct
      FROM buyers

  - id: q45
    question:
      en: The best month for each category in 2024, by revenue from completed items. Show the category, that month, and its share of the category's revenue for the year.
      ja: カテゴリごとの最も売れた月を、2024年の完了した明細の売上で調べてください。カテゴリ、その月、カテゴリの年間売上に占めるその月の割合を出してください。
    difficulty: hard
    type: time_series
    gold: |
      WITH monthly AS (
        SELECT
          p.category,
          CAST(DATE_TRUNC('month', oi.created_at) AS DATE) AS month,
          SUM(oi.sale_price) AS revenue
        FROM order_items AS oi
        JOIN products AS p ON p.id = oi.product_id
        WHERE oi.status = 'Complete'
          AND YEAR(oi.created_at) = 2024
        GROUP BY p.category, month
      )
      SELECT category, month, revenue / SUM(revenue) OVER (PARTITION BY category) AS revenue_share
      FROM monthly
      QUALIFY RANK() OVER (PARTITION BY category ORDER BY revenue DESC) = 1

  - id: q46
    question:
      en: Fulfilment funnel for 2024. Of the orders placed that year, how many were there, and how many have been shipped, delivered and returned? Give one row, counting an order at every stage it reached.
      ja: 2024年の注文の進み具合を1行で教えてください。その年の注文数と、そのうち発送・配達・返品まで進んだ件数を、通過した段階すべてで数えてください。
    difficulty: easy
    type: funnel
    gold: |
      SELECT
        COUNT(*) AS placed,
        COUNT(shipped_at) AS shipped,
        COUNT(delivered_at) AS delivered,
        COUNT(returned_at) AS returned
      FROM orders
      WHERE YEAR(created_at) = 2024

  - id: q47
    question:
      en: Discounted items by month in 2024. Show the month and the share of completed items sold below their list price, oldest first.
      ja: 値引き販売の割合を2024年の月別に教えてください。月と、完了した明細のうち定価より安く売れたものの割合を、古い順に出してください。
    difficulty: medium
    type: time_series
    gold: |
      SELECT
        CAST(DATE_TRUNC('month', oi.created_at) AS DATE) AS month,
        COUNT(*) FILTER (WHERE oi.sale_price < p.retail_price) / COUNT(*) AS discounted_share
      FROM order_items AS oi
      JOIN products AS p ON p.id = oi.product_id
      WHERE oi.status = 'Complete'
        AND YEAR(oi.created_at) = 2024
      GROUP BY month
      ORDER BY month

  - id: q48
    question:
      en: Sign-up to repeat buyer, by traffic source, for users who signed up in 2023. Show the source, the number of users, how many have placed any order, how many have a completed order, and how many have two or more completed.
      ja: 登録からリピートまでのファネルを、2023年に登録したユーザーの流入元別に見たいです。流入元、ユーザー数、注文したことがある人数（ステータス不問）、完了した注文がある人数、それが2件以上ある人数を出してください。
    difficulty: hard
    type: funnel
    gold: |
      WITH progress AS (
        SELECT
          u.traffic_source,
          COUNT(o.order_id) AS placed,
          COUNT(*) FILTER (WHERE o.status = 'Complete') AS completed
        FROM users AS u
        LEFT JOIN orders AS o ON o.user_id = u.id
        WHERE YEAR(u.created_at) = 2023
        GROUP BY u.id, u.traffic_source
      )
      SELECT
        traffic_source,
        COUNT(*) AS users,
        COUNT(*) FILTER (WHERE placed >= 1) AS ordered,
        COUNT(*) FILTER (WHERE completed >= 1) AS buyers,
        COUNT(*) FILTER (WHERE completed >= 2) AS repeat_buyers
      FROM progress
      GROUP BY traffic_source

  - id: q49
    question:
      en: Stock at the start of each quarter of 2024. Show the date, the number of units that had arrived before that day and were not sold before it, and their total cost, oldest first.
      ja: 四半期初めの在庫を2024年について教えてください。各四半期の初日の日付と、前日までに入荷し前日までには売れていなかった在庫の数、その原価の合計を、古い順に出してください。
    difficulty: hard
    type: time_series
    gold: |
      WITH quarters AS (
        SELECT CAST(d AS DATE) AS day
        FROM GENERATE_SERIES(DATE '2024-01-01', DATE '2024-10-01', INTERVAL 3 MONTH) AS t(d)
      )
      SELECT q.day, COUNT(*) AS units, SUM(i.cost) AS stock_cost
      FROM quarters AS q
      JOIN inventory_items AS i ON i.created_at < q.day
      WHERE i.sold_at IS NULL
        OR i.sold_at >= q.day
      GROUP BY q.day
      ORDER BY q.day

  - id: q50
    question:
      en: The 3 most returned brands, by the share of their delivered items that came back. Count only brands with at least 200 delivered items, and leave out unbranded products. Show the brand and its rate, highest first.
      ja: 返品率の高いブランド上位3つを教えてください。配達された明細のうち返品された割合で比べ、配達が200点以上のブランドに限り、ノーブランドは除きます。ブランドと返品率を高い順に。
    difficulty: medium
    type: ranking
    gold: |
      SELECT p.brand, COUNT(oi.returned_at) / COUNT(*) AS return_rate
      FROM order_items AS oi
      JOIN products AS p ON p.id = oi.product_id
      WHERE oi.delivered_at IS NOT NULL
        AND p.brand IS NOT NULL
      GROUP BY p.brand
      HAVING COUNT(*) >= 200
      ORDER BY return_rate DESC
      LIMIT 3

  - id: q51
    question:
      en: Customers by spending tier. Put every user in 'None' (spent nothing), 'Low' (under $100), 'Mid' (under $500) or 'High' by their total spend on completed items. Show the tier, its number of users and its share of that revenue, which is 0 for 'None'.
      ja: 購入額の層別に顧客を分けてください。完了した明細の合計額で全ユーザーを 'None'（購入なし）、'Low'（100ドル未満）、'Mid'（500ドル未満）、'High' に分け、層、ユーザー数、売上構成比を出してください。'None' の構成比は0とします。
    difficulty: hard
    type: segmentation
    gold: |
      WITH spending AS (
        SELECT u.id, COALESCE(SUM(oi.sale_price), 0) AS spend
        FROM users AS u
        LEFT JOIN order_items AS oi ON oi.user_id = u.id AND oi.status = 'Complete'
        GROUP BY u.id
      )
      SELECT
        CASE
          WHEN spend = 0 THEN 'None'
          WHEN spend < 100 THEN 'Low'
          WHEN spend < 500 THEN 'Mid'
          ELSE 'High'
        END AS tier,
        COUNT(*) AS users,
        SUM(spend) / SUM(SUM(spend)) OVER () AS revenue_share
      FROM spending
      GROUP BY tier

  - id: q52
    question:
      en: Email sign-ups by quarter in 2024. Show the quarter and how many users acquired through Email signed up in it, oldest first.
      ja: メール経由の登録者数を2024年の四半期別に教えてください。四半期と、流入元がEmailの登録ユーザー数を古い順にお願いします。
    difficulty: easy
    type: cohort
    gold: |
      SELECT CAST(DATE_TRUNC('quarter', created_at) AS DATE) AS quarter, COUNT(*) AS users
      FROM users
      WHERE traffic_source = 'Email'
        AND YEAR(created_at) = 2024
      GROUP BY quarter
      ORDER BY quarter

  - id: q53
    question:
      en: Cart abandonment by month in 2024. Show the month and, of its sessions that reached the cart, the share with no purchase, oldest first.
      ja: カゴ落ち率を2024年の月別に教えてください。月と、カートに進んだセッションのうち購入しなかったものの割合を、古い順に出してください。
    difficulty: medium
    type: funnel
    gold: |
      WITH carts AS (
        SELECT MIN(created_at) AS started_at, BOOL_OR(event_type = 'purchase') AS purchased
        FROM events
        WHERE YEAR(created_at) = 2024
        GROUP BY session_id
        HAVING BOOL_OR(event_type = 'cart')
      )
      SELECT
        CAST(DATE_TRUNC('month', started_at) AS DATE) AS month,
        COUNT(*) FILTER (WHERE NOT purchased) / COUNT(*) AS abandonment_rate
      FROM carts
      GROUP BY month
      ORDER BY month

  - id: q54
    question:
      en: Longest buying streaks. Which users placed orders in at least 5 calendar months in a row, ignoring cancelled orders? Show the user id and their longest streak in months, longest first, then by id.
      ja: 連続購入の長いユーザーを教えてください。キャンセルを除いて5か月以上連続で注文したユーザーについて、IDと最長の連続月数を、長い順、同じならIDの小さい順に出してください。
    difficulty: hard
    type: time_series
    gold: |
      WITH active AS (
        SELECT DISTINCT user_id, YEAR(created_at) * 12 + MONTH(created_at) AS month_number
        FROM orders
        WHERE status <> 'Cancelled'
      ),
      marked AS (
        SELECT user_id, month_number - ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY month_number) AS streak
        FROM active
      ),
      streaks AS (
        SELECT user_id, COUNT(*) AS months
        FROM marked
        GROUP BY user_id, streak
      )
      SELECT user_id, MAX(months) AS longest_streak
      FROM streaks
      WHERE months >= 5
      GROUP BY user_id
      ORDER BY longest_streak DESC, user_id

  - id: q55
    question:
      en: Basket sizes of completed orders. Show each number of items and how many orders had that many, smallest basket first.
      ja: 1注文あたりの点数の分布を、完了した注文について教えてください。点数とその注文数を、点数の少ない順にお願いします。
    difficulty: easy
    type: segmentation
    gold: |
      SELECT num_of_item, COUNT(*) AS orders
      FROM orders
      WHERE status = 'Complete'
      GROUP BY num_of_item
      ORDER BY num_of_item

  - id: q56
    question:
      en: Top 10 customers in Japan, by spend on completed items. Show the last name, first name, number of completed orders and spend, highest spend first.
      ja: 日本の優良顧客トップ10を、完了した明細の購入額で教えてください。姓、名、完了した注文の数、購入額を、購入額の高い順に出してください。
    difficulty: medium
    type: ranking
    gold: |
      SELECT u.last_name, u.first_name, COUNT(DISTINCT oi.order_id) AS orders, SUM(oi.sale_price) AS spend
      FROM users AS u
      JOIN order_items AS oi ON oi.user_id = u.id
      WHERE u.country = 'Japan'
        AND oi.status = 'Complete'
      GROUP BY u.id, u.last_name, u.first_name
      ORDER BY spend DESC
      LIMIT 10

  - id: q57
    question:
      en: Views against sales, by category, in 2024. Show the category, its product page views (the uri is /product/ and the product's id), its completed items, and those items per view.
      ja: カテゴリ別の閲覧数と販売数を2024年について比べたいです。カテゴリ、商品ページの閲覧数（uriは /product/ に商品IDが続く形）、完了した明細の数、1閲覧あたりのその明細数を出してください。
    difficulty: hard
    type: funnel
    gold: |
      WITH activity AS (
        SELECT p.category, 1 AS viewed, 0 AS sold
        FROM events AS e
        JOIN products AS p ON e.uri = '/product/' || p.id
        WHERE YEAR(e.created_at) = 2024
        UNION ALL
        SELECT p.category, 0, 1
        FROM order_items AS oi
        JOIN products AS p ON p.id = oi.product_id
        WHERE oi.status = 'Complete'
          AND YEAR(oi.created_at) = 2024
      )
      SELECT category, SUM(viewed) AS views, SUM(sold) AS items, SUM(sold) / SUM(viewed) AS items_per_view
      FROM activity
      GROUP BY category

  - id: q58
    question:
      en: Revenue by country, 2023 against 2024, from completed items. Show the country and its revenue in each of the two years, side by side.
      ja: 国別の売上を2023年と2024年で比べたいです。完了した明細を対象に、国、2023年の売上、2024年の売上を横に並べてください。
    difficulty: medium
    type: time_series
    gold: |
      SELECT
        u.country,
        SUM(oi.sale_price) FILTER (WHERE YEAR(oi.created_at) = 2023) AS revenue_2023,
        SUM(oi.sale_price) FILTER (WHERE YEAR(oi.created_at) = 2024) AS revenue_2024
      FROM order_items AS oi
      JOIN users AS u ON u.id = oi.user_id
      WHERE oi.status = 'Complete'
      GROUP BY u.country

  - id: q59
    question:
      en: Do buyers come back after a return? For users whose very first order was placed before 2024 and is Complete or Returned, show that status, the number of users, and the share who have placed another order of any status.
      ja: 初回に返品した人は戻ってきますか。最初の注文が2023年以前で、そのステータスがCompleteかReturnedのユーザーについて、ステータス、ユーザー数、その後も注文（ステータス不問）した人の割合を出してください。
    difficulty: hard
    type: cohort
    gold: |
      WITH numbered AS (
        SELECT
          status,
          created_at,
          ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY created_at) AS nth,
          COUNT(*) OVER (PARTITION BY user_id) AS orders
        FROM orders
      )
      SELECT status, COUNT(*) AS users, COUNT(*) FILTER (WHERE orders > 1) / COUNT(*) AS repeat_rate
      FROM numbered
      WHERE nth = 1
        AND created_at < DATE '2024-01-01'
        AND status IN ('Complete', 'Returned')
      GROUP BY status

  - id: q60
    question:
      en: Categories that make 80% of revenue, from completed items. Going from the largest down, show each category, its revenue and the cumulative share, up to and including the one that reaches 80%.
      ja: 売上の8割を占めるカテゴリを、完了した明細で調べてください。売上の大きい順に、カテゴリ、売上、累積構成比を、80%に達するカテゴリまで出してください。
    difficulty: hard
    type: aggregation
    gold: |
      WITH categories AS (
        SELECT p.category, SUM(oi.sale_price) AS revenue
        FROM order_items AS oi
        JOIN products AS p ON p.id = oi.product_id
        WHERE oi.status = 'Complete'
        GROUP BY p.category
      ),
      running AS (
        SELECT
          category,
          revenue,
          SUM(revenue) OVER (ORDER BY revenue DESC) AS so_far,
          SUM(revenue) OVER () AS total
        FROM categories
      )
      SELECT category, revenue, so_far / total AS cumulative_share
      FROM running
      WHERE so_far - revenue < 0.8 * total
      ORDER BY revenue DESC
