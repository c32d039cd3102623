"""Words that mean the same or the opposite in a column's name or a question, in English and Japanese.

In the long lists, each line is one meaning, named by its first word. Words after `|` mean the opposite, and
`_` joins a phrase.
"""

# Figures that are worked out from another figure, so that `cumulative_sales` is not the sales.
DERIVED = """
cumulative cum cumul running ytd mtd to_date so_far accumulated 累計 累積 通算
moving rolling trailing 移動
previous prev prior preceding lag last_year last_month last_week last_quarter year_before month_before
 前月 前年 前期 前日 前週 前回 先月 昨年 先週 前四半期 | current this_year this_month 当月 当年 当期 今月 今年 今期
change diff difference delta growth mom yoy qoq wow variance gap vs increase decrease decline
 増減 差 変化 成長 伸び 増加 減少 前月比 前年比 前期比 前年同月比
rank ranking rnk row_number rn 順位 ランキング
ratio rate share pct percent percentage proportion fraction 率 割合 比 比率 構成比 シェア パーセント
avg average mean 平均
median p50 中央値
min minimum lowest smallest cheapest shortest least fewest low 最小 最低 最安 最短 最少
 | max maximum highest largest biggest longest most peak high 最大 最高 最長 最多
"""

# States that a question may ask to leave out: "without returns" and 返品を除く both turn the word round.
STATES = """
late overdue delay tardy past_due 遅延 遅れ 遅刻 延滞 遅配 超過
 | on_time ontime punctual timely 定時 定刻 期限内 期日内 納期内 時間内 オンタイム 遵守
churn cancel cancellation attrition inactive 解約 退会 離脱 キャンセル 取消 取り消 休眠 離職 退職
 | retain retention active renew renewal 継続 維持 定着 有効 アクティブ 在籍
resolve resolution solve close 解決 クローズ 対応済 | pending backlog 未対応 保留
complete completion finish done 完了 修了 | incomplete
success succeed successful pass 成功 合格 | fail failure error 失敗 エラー
approve approval accept 承認 受理 | reject rejection deny 却下 否認
paid 支払済 支払い済 入金済 | outstanding 未払 未入金 未収 未納
attend attendance present 出席 | absent absence no_show noshow 欠席 欠勤
win won 勝 受注 | lose lost 負け 敗 失注
new 新規 | existing repeat repeater returning back reactivate winback 既存 リピート リピーター 再来 再診 復帰
domestic 国内 | international overseas foreign 海外 国外
weekday 平日 | weekend 週末 土日 休日
occupy occupancy 稼働 入居 | vacant vacancy 空室 空席 空き
void 無効
test テスト
delete 削除
refund 返金 払戻 払い戻
return 返品 返却
discount 割引 値引
tax 税
defect defective 不良
member membership 会員
"""

OTHERS = """
first earliest initial 最初 初回 最古 | last latest final recent 最後 最終 最新 直近
youngest 最年少 | oldest 最年長
start begin beginning 開始 期首 月初 | end 終了 期末 月末
before 以前 前 | after 以後 以降 後
net 純 正味 差引 差し引 差引後 控除後 | gross 差引前 控除前
male men 男性 | female women 女性
inbound inflow incoming deposit 入庫 入荷 流入 | outbound outflow outgoing withdrawal 出庫 出金 流出
origin departure 出発 | destination arrival 到着
revenue sale turnover earn 売上 売り上げ 収益 収入
profit margin gross_profit gross_margin 利益 粗利
cost cogs expense 原価 費用 コスト 経費
price 価格 単価
fee charge fare 料金 手数料 運賃
salary wage 給与 給料 賃金
budget 予算
balance 残高
quantity qty unit 数量 個数
stock inventory 在庫
customer client buyer 顧客 客
user ユーザー ユーザ 利用者
employee staff headcount 従業員 社員 スタッフ
student 学生 生徒 受講者
patient 患者
doctor physician 医師
order purchase 注文 購入
product item 商品 製品
store shop branch 店舗 支店
invoice bill 請求
payment 支払 決済
collect 回収 入金
subscription contract 契約
signup sign_up signed_up register registration enroll enrollment 登録 入会
booking book reservation appointment 予約
visit 来店 来院 訪問 受診
shipment ship 出荷 発送
delivery deliver 配送 配達
loan lend 貸出 貸し出
ticket inquiry チケット 問い合わせ 問合せ
response respond reply 応答 返信
review レビュー
score 点数 得点 スコア
session セッション
click クリック
view 閲覧
conversion convert コンバージョン 成約
wait 待ち 待機
stay night 宿泊 滞在
distance 距離
weight 重量
age 年齢
category カテゴリー カテゴリ 分類
region area 地域 エリア
city 都市
department dept 部署 部門
plan プラン
status ステータス 状態
distinct unique different ユニーク 実人数 | 延べ
per あたり 当たり
year yr annual yearly 年度 年
quarter 四半期
month monthly 月
week weekly 週
day daily 日
hour hr 時間
minute mins 分
"""

# Words that fit almost any figure, and so say little.
VAGUE = """
total overall all 総 全体 全
sum 合計 計
count cnt num number n many 件数 回数 人数 数 件
amount amt much 金額 額
value
name 名
"""

FILLERS = """
a an the of in on at to for from by with and or as is are was were be been has have had do does did we our us it its
that which who whose what how each every their them they there than then this these those also only still any give show
list me please incl including include 済 別 円
"""
# These turn round the state that follows, or that came before.
NEGATING_NEXT = """
not no non never neither nor without excl exclude excluding except leave_out leaving_out apart_from other_than
ignore ignoring 未 非 不 無
"""
NEGATING_LAST = "excluded left_out 除 以外 抜 なし ない なかった ず"
NEGATING_LAST_PHRASE = "を除 は除 を含めな は含めな を含まな"

# The power of ten that a word after a number stands for. Each reader's own pattern says which of them it takes.
POWERS = {"百": 2, "千": 3, "万": 4, "百万": 6, "千万": 7, "億": 8, "兆": 12}
POWERS |= {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
POWERS |= {"k": 3, "m": 6, "mm": 6, "mn": 6, "b": 9, "bn": 9}
CURRENCY_SIGN = r"[¥￥\\$€£円]"  # Shift-JIS keeps the yen sign where ASCII has the backslash
