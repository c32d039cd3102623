# Every later release must open this file as it stands.
format: 1
id: library
version: 3
description: A made-up lending library.
database: ../data/library.sql
clock: 2024-04-01
timezone: Asia/Tokyo
limits: {seconds: 5, rows: 100}
synonyms:
  fee: [charge, 料金]
rules_off: [rounding]
prompt:
  user: "Q: {question}"
context:
  notes: Fees are in dollars.
  samples:
    members.card: [0042, 1187]
cases:
  - id: no
    question: {en: "How many members are there?", ja: 会員は何人ですか}
    gold:
      - SELECT count(*) FROM members
      - SELECT count(id) FROM members
    evidence: Staff count too.
    difficulty: 1
    type: aggregation
    tags: [members, 2024]
    ordered: no
    rules_off: percent
    rules_on: [duplicate_rows]
    drafted_by: some-model
  - id: 1.10
    question: Total fees
    gold: |
      SELECT sum(fee)
      FROM loans
  - {id: 007, question: Names, gold: SELECT name FROM members}
