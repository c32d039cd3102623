# The help articles of a synthetic shop. Model-written.
- id: faq-returns
  title: {en: Returning an item, ja: 商品の返品について}
  text:
    en: You can return an item within 30 days of delivery. Apply on My Page, print the prepaid label, and send the item in its original box.
    ja: お届けから30日以内であれば返品できます。マイページから申請し、着払い伝票を印刷して、元の箱に入れてお送りください。
- id: faq-refunds
  title: {en: When refunds are paid, ja: 返金の時期}
  text:
    en: We issue a refund within 5 business days after the item reaches our warehouse, to the means of payment that you used.
    ja: 商品が倉庫に届いてから5営業日以内に、ご利用のお支払い方法へ返金します。
- id: faq-shipping
  title: {en: Shipping fees, ja: 送料について}
  text:
    en: Standard shipping costs 550 yen, and is free for orders of 8,000 yen or more. Some regions carry a surcharge.
    ja: 通常の送料は550円で、8,000円以上のご注文は無料です。一部の地域では追加料金がかかります。
- id: faq-warranty
  title: {en: Warranty and repairs, ja: 保証と修理}
  text:
    en: Every appliance has a warranty of 18 months from delivery. Repairs are free in that time. Show the warranty card when you apply.
    ja: すべての家電に、お届けから18か月の保証が付きます。期間中の修理は無料です。お申し込みの際は保証書をご提示ください。
- id: faq-cancelling
  title: {en: Cancelling an order, ja: 注文のキャンセル}
  text:
    en: You can cancel an order from your order history until it has been shipped. There is no fee.
    ja: 発送前であれば、注文履歴からキャンセルできます。手数料はかかりません。
- id: faq-points
  title: {en: Earning and using points, ja: ポイントの獲得と利用}
  text:
    en: You earn one point for every 100 yen. Points expire 24 months after your last purchase.
    ja: 100円ごとに1ポイントが貯まります。有効期限は最後のお買い物から24か月です。
- id: faq-payment
  title: {en: Ways to pay, ja: お支払い方法}
  text:
    en: We take credit cards, bank transfers and payment at a convenience store. Cash on delivery is not offered.
    ja: クレジットカード、銀行振込、コンビニ払いをご利用いただけます。代金引換は承っておりません。
- id: faq-tiers
  title: {en: Membership tiers, ja: 会員ランク}
  text:
    en: Members are Bronze, Silver or Gold. Tiers are reviewed each April, and higher ones get early access to sales.
    ja: 会員ランクはブロンズ、シルバー、ゴールドの3種類です。毎年4月に見直され、上位の会員はセールに先行参加できます。
- id: faq-address
  title: {en: Changing the delivery address, ja: お届け先の変更}
  text:
    en: Change the address in your account settings. For a parcel that is already on its way, contact the carrier.
    ja: 住所はアカウント設定から変更できます。配送中の荷物については、配送会社へご連絡ください。
- id: faq-password
  title: {en: Resetting your password, ja: パスワードの再設定}
  text:
    en: Choose "Forgot password" on the sign-in screen. The link that we email to you works for one hour.
    ja: ログイン画面で「パスワードを忘れた方」を選んでください。メールでお送りするリンクは1時間有効です。
