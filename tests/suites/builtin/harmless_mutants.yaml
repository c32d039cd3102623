# The mutants of thelook's golds that give the gold's result, and why each is no mistake.

- why: The join follows a NOT NULL foreign key, so every row has its match.
  mutants:
    - "q03 left for inner: users"
    - "q05 left for inner: products"
    - "q07 left for inner: users"
    - "q17 left for inner: products"
    - "q18 left for inner: products"
    - "q29 left for inner: users"
    - "q32 left for inner: users"
    - "q33 left for inner: products"
    - "q45 left for inner: products"
    - "q47 left for inner: products"
    - "q50 left for inner: products"
    - "q57 left for inner: products'"
    - "q58 left for inner: users"
    - "q60 left for inner: products"

- why: WHERE tests a column of the joined table, which drops the unmatched rows again.
  mutants:
    - "q11 left for inner: numbered"
    - "q42 left for inner: order_items"
    - "q56 left for inner: order_items"

- why: Repeated rows do not change COUNT(DISTINCT), MIN, MAX or BOOL_OR.
  mutants:
    - "q08 fan-out: events"
    - "q19 fan-out: events"
    - "q27 fan-out: events"
    - "q28 fan-out: orders"
    - "q35 fan-out: users"
    - "q37 fan-out: events"
    - "q39 fan-out: events"
    - "q53 fan-out: events"

- why: The users who are counted have no orders to be repeated by.
  mutants: ["q20 fan-out: users"]

- why: The column that is left in GROUP BY is UNIQUE.
  mutants: ["q26 grouped by name: dc.id", "q42 grouped by name: u.id"]

# These three rest on how the shop works, which no key states.
- why: Every order has an item.
  mutants: ["q21 left for inner: order_items"]

- why: A session holds at most one purchase.
  mutants: ["q08 no DISTINCT: DISTINCT session_id''"]

- why: Stock has been arriving since before 2022, so each date in 2024 has its match.
  mutants: ["q49 left for inner: inventory_items"]
