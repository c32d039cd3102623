# What the demo changes in thelook, so that there are flaws to find. The suite itself has none of them.

# A wrong gold: it also leaves out returned orders, which the question does not ask for.
q06:
  gold: |
    SELECT COUNT(*) AS orders
    FROM orders
    WHERE status NOT IN ('Cancelled', 'Returned')
      AND YEAR(created_at) = 2024

# Sort keys that tie.
q10:
  question:
    en: Products per category. Show the category and its number of products, largest first.
    ja: カテゴリ別の商品数を、多い順に教えてください。カテゴリと商品数を出してください。
  gold: |
    SELECT category, COUNT(*) AS products
    FROM products
    GROUP BY category
    ORDER BY products DESC

# A hard question labelled easy.
q11:
  difficulty: easy

# A LIMIT that cuts through a tie.
q13:
  question:
    en: Our 5 most frequent buyers, by completed orders. Show the user id and the number of orders, most first.
    ja: 注文回数の多いユーザー上位5人を、完了した注文の数で教えてください。ユーザーIDと注文数を多い順にお願いします。
  gold: |
    SELECT user_id, COUNT(*) AS orders
    FROM orders
    WHERE status = 'Complete'
    GROUP BY user_id
    ORDER BY orders DESC
    LIMIT 5

# A case that turns on the rule that is off by default.
q14:
  question:
    en: Which brands sell suits? List the brands in the Suits category, leaving out unbranded products.
    ja: スーツを扱うブランドはどれですか。Suitsカテゴリに商品があるブランドを挙げてください。ノーブランドは除きます。
  rules_on: [duplicate_rows]

# An ORDER BY that the question does not ask for.
q37:
  gold: |
    SELECT browser, COUNT(DISTINCT session_id) AS sessions
    FROM events
    WHERE user_id IS NULL
    GROUP BY browser
    ORDER BY sessions DESC

# A question that does not say how a user is to be shown, where the gold has the id.
q54:
  question:
    en: Longest buying streaks. Which users placed orders in at least 5 calendar months in a row, ignoring cancelled orders? Show each user and their longest streak in months, longest first.
    ja: 連続購入の長いユーザーを教えてください。キャンセルを除いて5か月以上連続で注文したユーザーについて、誰が最長で何か月続いたかを、長い順に出してください。
