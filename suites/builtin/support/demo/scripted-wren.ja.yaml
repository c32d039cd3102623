# Model-written replies of a made-up agent. At level 2 it asks one analyst for a join, and reports what comes back.
tier:
  - tool_calls:
      - {name: [analyst, analyst_customers], arguments: {question: "佐藤葵の会員ランク"}}
  - "佐藤葵さんはゴールド会員です。"
tier/sql1: SELECT tier FROM customers WHERE name = '佐藤葵'
city:
  - tool_calls:
      - {name: [analyst, analyst_customers], arguments: {question: "中村陸の居住地"}}
  - "中村陸さんは仙台に住んでいます。"
city/sql1: SELECT name, city FROM customers WHERE name = '中村陸'
status:
  - tool_calls:
      - {name: [analyst, analyst_orders], arguments: {question: "注文113のステータス"}}
  - "注文113はキャンセルされています。"
status/sql1: SELECT status FROM orders WHERE id = 113
returns:
  - tool_calls:
      - {name: search_faq, arguments: {query: "返品"}}
  - "お届けから30日以内にマイページから申請し、着払い伝票でお送りください。"
points:
  - tool_calls:
      - {name: search_faq, arguments: {query: "ポイント 有効期限"}}
  - "最後のお買い物から24か月です。"
one-chat:
  - tool_calls:
      - {name: search_chats, arguments: {query: "加藤海斗"}}
  - "キャンセルした注文で使ったクーポンについてです。"
bought:
  - tool_calls:
      - {name: [analyst, analyst_customers], arguments: {question: "高橋芽衣の会員ランクと注文した商品"}}
  - "アナリストの結果は次のとおりです。\n{result}"
bought/sql1: SELECT c.tier, o.product FROM customers c JOIN orders o ON o.customer_id = c.id WHERE c.name = '高橋芽衣'
total:
  - tool_calls:
      - {name: [analyst, analyst_orders], arguments: {question: "ゴールド会員の注文金額の合計"}}
  - "アナリストの結果は次のとおりです。\n{result}"
total/sql1: SELECT SUM(o.amount) AS total FROM customers c JOIN orders o ON o.customer_id = c.id WHERE c.tier = 'Gold'
returner:
  - tool_calls:
      - {name: [analyst, analyst_customers], arguments: {question: "返品された注文の顧客の居住地"}}
  - "アナリストの結果は次のとおりです。\n{result}"
returner/sql1: SELECT c.city FROM customers c JOIN orders o ON o.customer_id = c.id WHERE o.status = 'Returned'
bronze:
  - tool_calls:
      - {name: [analyst, analyst_orders], arguments: {question: "ブロンズ会員の最も高額な注文の商品"}}
  - "アナリストの結果は次のとおりです。\n{result}"
bronze/sql1: SELECT o.product, o.amount FROM customers c JOIN orders o ON o.customer_id = c.id WHERE c.tier = 'Bronze' ORDER BY o.amount DESC LIMIT 1
no-box:
  - tool_calls:
      - {name: search_faq, arguments: {query: "返品 期限"}}
      - {name: search_chats, arguments: {query: "箱を捨てた"}}
  - "期限は30日以内です。丈夫な段ボール箱であれば返品できます。"
okinawa:
  - tool_calls:
      - {name: search_faq, arguments: {query: "送料"}}
      - {name: search_chats, arguments: {query: "沖縄"}}
  - "送料は550円で、沖縄は1,320円が加算されます。"
warranty:
  - tool_calls:
      - {name: search_faq, arguments: {query: "保証期間"}}
      - {name: search_chats, arguments: {query: "保証書 紛失"}}
  - "保証は18か月です。保証書がなくても注文番号があれば修理できます。"
espresso:
  - tool_calls:
      - {name: [analyst, analyst_orders], arguments: {question: "エスプレッソマシンを注文した顧客のID"}}
  - tool_calls:
      - {name: [analyst, analyst_customers], arguments: {question: "IDが 1, 4 の顧客の氏名"}}
  - tool_calls:
      - {name: search_chats, arguments: {query: "佐藤葵"}}
      - {name: search_chats, arguments: {query: "田中陽翔"}}
  - "佐藤葵さんは水垢の落とし方を、田中陽翔さんは水漏れを問い合わせました。"
espresso/sql1: SELECT customer_id FROM orders WHERE product = 'エスプレッソマシン'
espresso/sql2: SELECT name FROM customers WHERE id IN (1, 4)
vacuum:
  - tool_calls:
      - {name: [analyst, analyst_orders], arguments: {question: "ロボット掃除機を注文した顧客のID"}}
  - tool_calls:
      - {name: [analyst, analyst_customers], arguments: {question: "IDが 2, 3 の顧客の氏名"}}
  - tool_calls:
      - {name: search_chats, arguments: {query: "鈴木蓮"}}
      - {name: search_chats, arguments: {query: "高橋芽衣"}}
  - "鈴木蓮さんはWi-Fi接続を、高橋芽衣さんはカーペットで止まる件を問い合わせました。"
vacuum/sql1: SELECT customer_id FROM orders WHERE product = 'ロボット掃除機'
vacuum/sql2: SELECT name FROM customers WHERE id IN (2, 3)
cooker:
  - tool_calls:
      - {name: [analyst, analyst_orders], arguments: {question: "炊飯器を注文した顧客のID"}}
  - tool_calls:
      - {name: [analyst, analyst_customers], arguments: {question: "IDが 9 の顧客の氏名"}}
  - tool_calls:
      - {name: search_chats, arguments: {query: "小林美緒"}}
  - "小林美緒さんです。会社名義の領収書について問い合わせました。"
cooker/sql1: SELECT customer_id FROM orders WHERE product = '炊飯器'
cooker/sql2: SELECT name FROM customers WHERE id IN (9)
earbuds:
  - tool_calls:
      - {name: [analyst, analyst_orders], arguments: {question: "ワイヤレスイヤホンを注文した顧客のID"}}
  - tool_calls:
      - {name: [analyst, analyst_customers], arguments: {question: "IDが 5, 8 の顧客の氏名"}}
  - "伊藤結衣さんと中村陸さんです。"
  - tool_calls:
      - {name: search_chats, arguments: {query: "伊藤結衣"}}
      - {name: search_chats, arguments: {query: "中村陸"}}
  - "伊藤さんはペアリングの失敗、中村さんはバッテリー切れについてです。"
  - "ペアリングとバッテリーの不具合です。"
earbuds/sql1: SELECT customer_id FROM orders WHERE product = 'ワイヤレスイヤホン'
earbuds/sql2: SELECT name FROM customers WHERE id IN (5, 8)
purifier:
  - tool_calls:
      - {name: [analyst, analyst_orders], arguments: {question: "空気清浄機を注文した顧客のID"}}
  - tool_calls:
      - {name: [analyst, analyst_customers], arguments: {question: "IDが 6, 7 の顧客の氏名"}}
  - "渡辺空さんと山本陽菜さんです。"
  - tool_calls:
      - {name: search_chats, arguments: {query: "渡辺空"}}
      - {name: search_chats, arguments: {query: "山本陽菜"}}
  - "渡辺さんはフィルターの交換時期、山本さんは夜の運転音についてです。"
  - "フィルターは2年ごとに交換し、夜はおやすみモードを使うよう案内しました。"
purifier/sql1: SELECT customer_id FROM orders WHERE product = '空気清浄機'
purifier/sql2: SELECT name FROM customers WHERE id IN (6, 7)
