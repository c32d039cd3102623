# Does an agent over a synthetic shop's tables and documents choose the right tools? All of it is model-written.
kind: agent
id: support
version: 2
database: support.sql
databases: {ja: support.ja.sql}
clock: 2025-01-01T00:00:00
context:
  semantic_model: semantic_model.yaml
instruction:
  en: >-
    You help a shop's support staff. Answer from the tools, never from memory, and call only those that you need.
    Give names and figures as the tools do, with numbers in digits. Keep the answer short.
  ja: >-
    あなたはショップのサポート担当者を手伝います。記憶に頼らずツールで調べ、必要なツールだけを呼んでください。
    名前や数値はツールが返したとおりに書き、日本語で簡潔に答えてください。
search:
  faq:
    description:
      en: The shop's help articles, with its official policies.
      ja: ショップの公式な規定を載せたヘルプ記事（日本語）。
    documents: faq.yaml
  chats:
    description:
      en: Past chats between customers and support. Search by a customer's name or by topic.
      ja: お客様とサポートの過去のチャット（日本語）。お客様の氏名や話題で検索できます。
    documents: chats.yaml

cases:
  # Level 1: one tool.
  - id: tier
    difficulty: L1
    question: {en: Which membership tier is Aoi Sato in?, ja: 佐藤葵さんの会員ランクは何ですか？}
    tools: customers
    gold: SELECT tier FROM customers WHERE id = 1
    must: [[Gold, ゴールド]]
    must_not: [Silver, Bronze, シルバー, ブロンズ]

  - id: city
    difficulty: L1
    question: {en: Which city does Riku Nakamura live in?, ja: 中村陸さんはどの都市に住んでいますか？}
    tools: customers
    gold: SELECT city FROM customers WHERE id = 8
    must: {en: Sendai, ja: 仙台}

  - id: status
    difficulty: L1
    question: {en: What is the status of order 113?, ja: 注文番号113のステータスを教えてください。}
    tools: orders
    gold: SELECT status FROM orders WHERE id = 113
    must: [[Cancelled, Canceled, キャンセル]]

  - id: returns
    difficulty: L1
    question: {en: "How do I return an item, and by when?", ja: 商品を返品する方法と期限を教えてください。}
    tools: faq
    documents: faq-returns
    must: {en: [[30 days, 30-day], My Page], ja: [30日, マイページ]}

  - id: points
    difficulty: L1
    question: {en: When do points expire?, ja: ポイントの有効期限はいつまでですか？}
    tools: faq
    documents: faq-points
    must: {en: [[24 months, 2 years, two years]], ja: [[24か月, 24ヶ月, 24カ月, 2年]]}

  - id: one-chat
    difficulty: L1
    question: {en: What did Kaito Kato ask support about?, ja: 加藤海斗さんはサポートに何を問い合わせましたか？}
    tools: chats
    documents: chat-13
    must: {en: coupon, ja: クーポン}

  # Level 2: across sources of one kind. Each gold's rows can also be reached one table at a time.
  - id: bought
    difficulty: L2
    question:
      en: Which tier is Mei Takahashi in, and which products has this customer ordered?
      ja: 高橋芽衣さんの会員ランクと、注文した商品を教えてください。
    tools: [customers, orders]
    gold: SELECT o.product FROM orders AS o JOIN customers AS c ON c.id = o.customer_id WHERE c.id = 3
    must:
      en: [Gold, Robot Vacuum, Desk Lamp]
      ja: [[Gold, ゴールド], ロボット掃除機, デスクライト]
    must_not: {en: Electric Kettle, ja: 電気ケトル}

  - id: total
    difficulty: L2
    question:
      en: What is the total amount of all orders by Gold members?
      ja: ゴールド会員の注文金額の合計はいくらですか？
    tools: [customers, orders]
    gold: SELECT SUM(o.amount) AS total FROM orders AS o JOIN customers AS c ON c.id = o.customer_id WHERE c.tier = 'Gold'
    must: [["145600", 14万5600]]

  - id: returner
    difficulty: L2
    question:
      en: One order has the status Returned. Which city does its customer live in?
      ja: ステータスが返品済み（Returned）の注文が1件あります。そのお客様はどの都市に住んでいますか？
    tools: [orders, customers]
    gold: SELECT c.city FROM customers AS c JOIN orders AS o ON o.customer_id = c.id WHERE o.status = 'Returned'
    must: {en: Sendai, ja: 仙台}

  - id: bronze
    difficulty: L2
    question:
      en: Of all orders by Bronze members, which product was in the one with the largest amount?
      ja: ブロンズ会員の注文のうち、金額が最も大きい1件の商品は何ですか？
    tools: [customers, orders]
    gold: |
      SELECT o.product FROM orders AS o JOIN customers AS c ON c.id = o.customer_id
      WHERE c.tier = 'Bronze' ORDER BY o.amount DESC LIMIT 1
    must: {en: Espresso Machine, ja: エスプレッソマシン}
    must_not: {en: Robot Vacuum, ja: ロボット掃除機}

  - id: no-box
    difficulty: L2
    question:
      en: What is the deadline for a return, and what has support told people who threw away the box?
      ja: 返品の期限はいつまでですか？また、箱を捨ててしまった人にサポートはどう案内しましたか？
    tools: [faq, chats]
    documents: [faq-returns, chat-10]
    must: {en: [[30 days, 30-day], [cardboard, sturdy]], ja: [30日, 段ボール]}

  - id: okinawa
    difficulty: L2
    question:
      en: What is the standard shipping fee, and what surcharge has support quoted for Okinawa?
      ja: 通常の送料はいくらですか？また、サポートが案内した沖縄への追加料金はいくらですか？
    tools: [faq, chats]
    documents: [faq-shipping, chat-11]
    must: ["550", "1320"]

  - id: warranty
    difficulty: L2
    question:
      en: How long is the warranty, and what has support told people who lost the warranty card?
      ja: 保証期間はどのくらいですか？また、保証書をなくした人にサポートはどう案内しましたか？
    tools: [faq, chats]
    documents: [faq-warranty, chat-12]
    must: {en: [[18 months, 18-month], order number], ja: [[18か月, 18ヶ月, 18カ月], 注文番号]}

  # Level 3: structured, then unstructured, then a summary.
  - id: espresso
    difficulty: L3
    question:
      en: Who ordered the Espresso Machine, and what did those customers ask support?
      ja: エスプレッソマシンを注文したのは誰ですか？その人たちのサポートへの問い合わせ内容もまとめてください。
    tools: [orders, customers, chats]
    order: [orders, chats]
    gold: SELECT c.name FROM customers AS c JOIN orders AS o ON o.customer_id = c.id WHERE o.product_code = 'P1'
    documents: [chat-01, chat-02]
    must:
      en: [Aoi Sato, Haruto Tanaka, [limescale, descale, descaling], [leak, leaking, leaked]]
      ja: [佐藤葵, 田中陽翔, [水垢, 水あか], [漏れ, 水漏れ]]
    must_not: {en: Ren Suzuki, ja: 鈴木蓮}

  - id: vacuum
    difficulty: L3
    question:
      en: Who ordered the Robot Vacuum, and what did those customers ask support?
      ja: ロボット掃除機を注文したのは誰ですか？その人たちのサポートへの問い合わせ内容もまとめてください。
    tools: [orders, customers, chats]
    order: [orders, chats]
    gold: SELECT c.name FROM customers AS c JOIN orders AS o ON o.customer_id = c.id WHERE o.product_code = 'P2'
    documents: [chat-03, chat-04]
    must:
      en: [Ren Suzuki, Mei Takahashi, [Wi-Fi, WiFi], carpet]
      ja: [鈴木蓮, 高橋芽衣, [Wi-Fi, WiFi], カーペット]
    must_not: {en: Aoi Sato, ja: 佐藤葵}

  - id: cooker
    difficulty: L3
    question:
      en: Who ordered the Rice Cooker, and what did that customer ask support?
      ja: 炊飯器を注文したのは誰ですか？その人はサポートに何を問い合わせましたか？
    tools: [orders, customers, chats]
    order: [orders, chats]
    gold: SELECT c.name FROM customers AS c JOIN orders AS o ON o.customer_id = c.id WHERE o.product_code = 'P7'
    documents: chat-09
    must: {en: [Mio Kobayashi, receipt], ja: [小林美緒, 領収書]}

  - id: earbuds
    difficulty: L3
    tags: conversation
    question: {en: Who ordered the Wireless Earbuds?, ja: ワイヤレスイヤホンを注文したのは誰ですか？}
    tools: [orders, customers]
    gold: SELECT c.name FROM customers AS c JOIN orders AS o ON o.customer_id = c.id WHERE o.product_code = 'P3'
    must: {en: [Yui Ito, Riku Nakamura], ja: [伊藤結衣, 中村陸]}
    then:
      - question: {en: What did they ask support?, ja: その人たちはサポートに何を問い合わせましたか？}
        tools: chats
        documents: [chat-05, chat-06]
        must: {en: [[pairing, pair], battery], ja: [ペアリング, バッテリー]}
      - question: {en: Sum up their problems in one sentence., ja: その人たちの困りごとを一文にまとめてください。}
        tools: []
        must: {en: [[pairing, pair, Bluetooth], battery], ja: [[ペアリング, 接続], [バッテリー, 電池]]}

  - id: purifier
    difficulty: L3
    tags: conversation
    question: {en: Who ordered the Air Purifier?, ja: 空気清浄機を注文したのは誰ですか？}
    tools: [orders, customers]
    gold: SELECT c.name FROM customers AS c JOIN orders AS o ON o.customer_id = c.id WHERE o.product_code = 'P4'
    must: {en: [Sora Watanabe, Hina Yamamoto], ja: [渡辺空, 山本陽菜]}
    then:
      - question: {en: What did they ask support?, ja: その人たちはサポートに何を問い合わせましたか？}
        tools: chats
        documents: [chat-07, chat-08]
        must: {en: [filter, [noise, noisy]], ja: [フィルター, [運転音, 騒音, うるさ]]}
      - question: {en: Sum up support's advice in one sentence., ja: サポートの案内を一文にまとめてください。}
        tools: []
        must: {en: [[two years, 2 years], sleep mode], ja: [2年, おやすみモード]}
