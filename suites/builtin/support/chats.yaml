# Support chats of a synthetic shop. Model-written. None names a product, so only the orders tell who bought what.
- id: chat-01
  title: {en: "Aoi Sato, 2024-10-14", ja: 佐藤葵 2024-10-14}
  text:
    en: "Customer: White limescale is building up inside. How do I remove it? Support: Descale it with citric acid every two months."
    ja: お客様：内側に白い水垢がたまってきました。どう落とせばよいですか。担当：2か月ごとにクエン酸で洗浄してください。
- id: chat-02
  title: {en: "Haruto Tanaka, 2024-10-02", ja: 田中陽翔 2024-10-02}
  text:
    en: "Customer: Water leaks from the bottom of the tank. Support: The gasket may be faulty. We will post you a new one."
    ja: お客様：タンクの底から水漏れします。担当：パッキンの不良かもしれません。新しいものをお送りします。
- id: chat-03
  title: {en: "Ren Suzuki, 2024-09-27", ja: 鈴木蓮 2024-09-27}
  text:
    en: "Customer: It will not connect to my Wi-Fi. Support: It works only on the 2.4 GHz band. Please switch your router to that."
    ja: お客様：Wi-Fiにつながりません。担当：2.4GHz帯のみに対応しています。ルーターの設定を切り替えてください。
- id: chat-04
  title: {en: "Mei Takahashi, 2024-10-10", ja: 高橋芽衣 2024-10-10}
  text:
    en: "Customer: It keeps getting stuck on my carpet. Support: You can mark that area as a no-go zone in the app."
    ja: お客様：カーペットの上で何度も止まってしまいます。担当：アプリでその場所を進入禁止エリアに設定できます。
- id: chat-05
  title: {en: "Yui Ito, 2024-10-09", ja: 伊藤結衣 2024-10-09}
  text:
    en: "Customer: Bluetooth pairing with my phone fails. Support: Hold the button on the case for ten seconds to reset it."
    ja: お客様：スマートフォンとのペアリングに失敗します。担当：ケースのボタンを10秒間押してリセットしてください。
- id: chat-06
  title: {en: "Riku Nakamura, 2024-10-16", ja: 中村陸 2024-10-16}
  text:
    en: "Customer: The battery runs out after an hour. Support: That is a defect, and we are sorry. We will take it back."
    ja: お客様：バッテリーが1時間で切れてしまいます。担当：申し訳ありません。初期不良ですので、お引き取りします。
- id: chat-07
  title: {en: "Sora Watanabe, 2024-11-30", ja: 渡辺空 2024-11-30}
  text:
    en: "Customer: How often should I replace the filter? Support: Every two years, or when the red light comes on."
    ja: お客様：フィルターはどのくらいで交換すればよいですか。担当：2年ごと、または赤いランプが点いたときです。
- id: chat-08
  title: {en: "Hina Yamamoto, 2024-11-03", ja: 山本陽菜 2024-11-03}
  text:
    en: "Customer: The noise keeps me awake at night. Support: Sleep mode slows the fan and makes it much quieter."
    ja: お客様：夜、運転音がうるさくて眠れません。担当：おやすみモードにすると、ファンが遅くなり静かになります。
- id: chat-09
  title: {en: "Mio Kobayashi, 2024-11-10", ja: 小林美緒 2024-11-10}
  text:
    en: "Customer: I need a receipt in my company's name. Support: Enter the name in your order history, and download the PDF."
    ja: お客様：会社名義の領収書が必要です。担当：注文履歴で宛名を入力すると、PDFをダウンロードできます。
- id: chat-10
  title: {en: "A visitor, 2024-11-18", ja: ゲスト 2024-11-18}
  text:
    en: "Customer: I threw away the original box. Can I still return the item? Support: Yes. Any sturdy cardboard box will do."
    ja: お客様：元の箱を捨ててしまいました。それでも返品できますか。担当：はい。丈夫な段ボール箱であれば構いません。
- id: chat-11
  title: {en: "A visitor, 2024-11-25", ja: ゲスト 2024-11-25}
  text:
    en: "Customer: Does shipping to Okinawa cost more? Support: Yes, there is a surcharge of 1,320 yen."
    ja: お客様：沖縄への配送は送料が高くなりますか。担当：はい、1,320円の追加料金がかかります。
- id: chat-12
  title: {en: "A visitor, 2024-12-04", ja: ゲスト 2024-12-04}
  text:
    en: "Customer: I lost my warranty card. Can I still get a repair? Support: Yes. Your order number is enough."
    ja: お客様：保証書をなくしました。修理は受けられますか。担当：はい。注文番号をお知らせいただければ大丈夫です。
- id: chat-13
  title: {en: "Kaito Kato, 2024-11-21", ja: 加藤海斗 2024-11-21}
  text:
    en: "Customer: I cancelled an order. What happens to the coupon that I used? Support: It comes back to your account tomorrow."
    ja: お客様：注文をキャンセルしました。使ったクーポンはどうなりますか。担当：明日アカウントに戻ります。
