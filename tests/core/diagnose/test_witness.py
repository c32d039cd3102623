"""Witnesses against lucky passes, on both engines."""

import re
import sqlite3
from contextlib import closing

import duckdb
import pytest

from sqljury.core.compare.judge import passes
from sqljury.core.compare.result import Result
from sqljury.core.compare.settings import Settings
from sqljury.core.diagnose.witness.search import find_witness
from sqljury.core.domain.database import Source
from sqljury.core.engines.connect import connect

SHOP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, email TEXT NOT NULL UNIQUE, age INTEGER NOT NULL);
INSERT INTO customers VALUES (1, 'Aoi', 'a@x', 31), (2, 'Ren', 'r@x', 24), (3, 'Mia', 'm@x', 47);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers (id),
  total INTEGER NOT NULL, placed TIMESTAMP NOT NULL, note TEXT
);
INSERT INTO orders VALUES
  (1, 1, 10, '2024-01-08 10:15:00', 'gift'), (2, 2, 25, '2024-02-19 16:40:00', 'rush'),
  (3, 3, 70, '2024-03-27 11:05:00', 'call');
CREATE VIEW grown AS SELECT * FROM customers WHERE age >= 30;
CREATE VIEW grown_names AS SELECT name FROM grown;
"""
JOINED = "FROM customers c JOIN orders o ON o.customer_id = c.id"


class Lab:
    def __init__(self, folder, dialect):
        self.folder, self.dialect, self.sources = folder, dialect, []

    def build(self, script):
        path = self.folder / f"db{len(self.sources)}.{self.dialect}"
        if self.dialect == "sqlite":
            with closing(sqlite3.connect(path)) as connection:
                connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = OFF;" + script)
        else:
            with duckdb.connect(path) as connection:
                connection.execute(script)
        self.sources.append(Source(str(path)))
        return self.sources[-1]

    def passes(self, source, golds, answer):
        engine = connect(source)
        *results, own = (Result(sql, engine.run(sql), engine.schema(), engine.run) for sql in (*golds, answer))
        return passes(results, own, Settings())

    def search(self, gold, answer, script=SHOP):
        """Any witness has to hold in a database of its own."""
        golds, source = [gold] if isinstance(gold, str) else gold, self.build(script)
        assert self.passes(source, golds, answer)
        found = find_witness(golds, answer, connect(source), source, Settings())
        if found.witness:
            assert not self.passes(self.build(found.witness.sql), golds, answer)
        return found

    def finds_nothing(self, *arguments):
        found = self.search(*arguments)
        return not (found.witness or found.failed or found.impossible)


@pytest.fixture
def lab(request, tmp_path):
    lab = Lab(tmp_path, getattr(request, "param", "sqlite"))
    yield lab
    for source in lab.sources:
        connect(source).close()


on_both = pytest.mark.parametrize("lab", ["sqlite", "duckdb"], indirect=True)


@on_both
def test_repeated_names(lab):
    found = lab.search(
        f"SELECT name, SUM(total) {JOINED} GROUP BY c.id, name", f"SELECT name, SUM(total) {JOINED} GROUP BY name"
    )
    (name, _), (twin, _) = found.witness.gold_rows
    assert name == twin
    assert str(found.sentence) == f"With two customers named '{name}', the gold gives 2 rows and this answer 1."
    assert len(found.witness.answer_rows) == 1
    real, witness = (connect(source) for source in lab.sources)
    assert set(witness.schema().tables) == {table for table in real.schema().tables if not table.is_view}
    assert len(witness.run("SELECT id FROM customers UNION ALL SELECT id FROM orders").rows) == 4


@pytest.mark.parametrize(
    ("gold", "answer", "sentence"),
    [
        (
            "SELECT name FROM customers WHERE age >= 30",
            "SELECT name FROM customers WHERE age > 30",
            "With a row in customers whose age is 30, the gold gives 1 row and this answer none",
        ),
        (
            "SELECT name FROM customers",
            "SELECT name FROM customers WHERE id IN (SELECT customer_id FROM orders)",
            "With a row in customers that no row in orders refers to, the gold gives 2 rows and this answer 1",
        ),
        (
            "SELECT COUNT(DISTINCT customer_id) FROM orders",
            "SELECT COUNT(*) FROM orders",
            "With two orders with the same customer_id, the gold gives 1 and this answer 2",
        ),
        (
            "SELECT id FROM orders WHERE note = 'gift'",
            "SELECT id FROM orders WHERE note LIKE '%gift%'",
            "With a row in orders whose note is '",
        ),
        (
            "SELECT COUNT(*) FROM orders",
            "SELECT COUNT(note) FROM orders",
            "With a row in orders whose note is NULL (none is today), the gold gives 1 and this answer 0",
        ),
        (
            "SELECT id FROM orders WHERE placed < '2024-03-01'",
            "SELECT id FROM orders WHERE placed <= '2024-02-29'",
            "With a row in orders whose placed is '2024-02-29 ",
        ),
        (
            f"SELECT total {JOINED} WHERE name = 'Aoi'",
            "SELECT total FROM customers c JOIN orders o ON o.id = c.id WHERE name = 'Aoi'",
            "On a database of ",
        ),
    ],
)
def test_the_sentence_names_the_cause(lab, gold, answer, sentence):
    assert str(lab.search(gold, answer).sentence).startswith(sentence)


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        ("SELECT name FROM customers", "select C.NAME from customers as c"),
        ("SELECT name FROM customers WHERE age > 30", "SELECT name FROM customers WHERE age >= 31"),
        ("SELECT COUNT(*) FROM customers", "SELECT COUNT(name) FROM customers"),
        ("SELECT COUNT(*) FROM customers", "SELECT COUNT(DISTINCT email) FROM customers"),
        ("SELECT total FROM orders", f"SELECT total {JOINED}"),
        (
            "SELECT MAX(age) FROM customers WHERE age > 30",
            "SELECT age FROM customers WHERE age > 30 ORDER BY 1 DESC LIMIT 1",
        ),
        ("SELECT name FROM customers WHERE age > 30", "SELECT name, age FROM customers WHERE age > 30"),
        ("SELECT SUM(total) FROM orders", "SELECT COUNT(*), SUM(total + 0) FROM orders"),
        (
            ["SELECT name FROM customers", "SELECT DISTINCT name FROM customers"],
            "SELECT name FROM customers GROUP BY 1",
        ),
    ],
)
def test_no_witness_when_the_schema_or_a_rule_makes_them_agree(lab, gold, answer):
    assert lab.finds_nothing(gold, answer)


FIRST = "SELECT name FROM (SELECT *, {}() OVER (ORDER BY age DESC{}) n FROM customers) WHERE n = 1"
OLDEST = "SELECT name FROM customers WHERE age = (SELECT MAX(age) FROM customers)"


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        (OLDEST, "SELECT name FROM customers ORDER BY age DESC LIMIT 1"),
        (OLDEST, "SELECT name FROM customers WHERE id = (SELECT id FROM customers ORDER BY age DESC LIMIT 1)"),
        (FIRST.format("ROW_NUMBER", ", id"), FIRST.format("ROW_NUMBER", "")),
        (FIRST.format("ROW_NUMBER", ""), OLDEST),
        ("SELECT name FROM customers ORDER BY age DESC, id DESC LIMIT 1", "SELECT name, MAX(age) FROM customers"),
        ("SELECT age, MAX(name) FROM customers GROUP BY age", "SELECT age, name FROM customers GROUP BY age"),
        ("SELECT name FROM customers ORDER BY age, id DESC", "SELECT name FROM customers ORDER BY age"),
    ],
)
def test_a_choice_among_tied_rows_is_no_witness(lab, gold, answer):
    assert lab.finds_nothing(gold, answer)


@on_both
def test_views_are_rebuilt_on_their_tables(lab):
    found = lab.search("SELECT name FROM grown_names", "SELECT name FROM customers WHERE age > 30")
    assert "age is 30" in str(found.sentence)


@on_both
def test_checks_and_collations_hold(lab):
    script = """CREATE TABLE t (n INTEGER NOT NULL CHECK (n <> 5), s TEXT COLLATE NOCASE NOT NULL);
        INSERT INTO t VALUES (1, 'a'), (9, 'B');"""
    assert not lab.search("SELECT n FROM t WHERE n > 5", "SELECT n FROM t WHERE n >= 5", script).witness
    assert not lab.search("SELECT n FROM t WHERE s = 'b'", "SELECT n FROM t WHERE s = 'B'", script).witness


@on_both
def test_awkward_names_and_values_are_quoted(lab):
    script = '''CREATE TABLE "顧客 ""表""" ("select" INTEGER PRIMARY KEY, "名前" TEXT NOT NULL,
          boss INTEGER REFERENCES "顧客 ""表""" ("select"), twice INTEGER GENERATED ALWAYS AS ("select" * 2));
        INSERT INTO "顧客 ""表""" VALUES (1, '葵''); --', NULL);
        INSERT INTO "顧客 ""表""" VALUES (2, '蓮''); --', 1);'''
    found = lab.search('SELECT "名前" FROM "顧客 ""表"""', 'SELECT DISTINCT "名前" FROM "顧客 ""表"""', script)
    assert found.witness.answer_rows[0][0].endswith("'); --")


@pytest.mark.parametrize("lab", ["duckdb"], indirect=True)
def test_duckdb_schemas_sequences_and_nested_types(lab):
    script = """CREATE SCHEMA s; CREATE SEQUENCE n; CREATE TYPE mood AS ENUM ('up', 'down');
        CREATE TABLE s.t (id INT PRIMARY KEY DEFAULT nextval('n'), m mood, tags TEXT[], p STRUCT(a INT), b BLOB,
          seen TIMESTAMPTZ, price DECIMAL(4, 2), u UUID, span INTERVAL);
        INSERT INTO s.t VALUES (1, 'up', ['it''s', 'a, b'], {a: 1}, '\\x00', '2024-01-01', 1.25, uuid(), '1 day');"""
    found = lab.search("SELECT * FROM s.t WHERE price < 9.5", "SELECT * FROM s.t WHERE price <= 9.5", script)
    assert "price is 9.5" in str(found.sentence)
    assert found.witness.answer_rows[0][2] == "[it's, a, b]"


def test_rules_that_the_real_rows_follow_are_kept(lab):
    script = """CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT NOT NULL, returned TEXT);
        CREATE TABLE items (id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL, status TEXT NOT NULL);
        INSERT INTO orders WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 120)
          SELECT i, IIF(i % 3, 'Kept', 'Returned'), IIF(i % 3, NULL, date('2024-01-01', i || ' days')) FROM n;
        INSERT INTO items SELECT id + 500, id, status FROM orders;"""
    for gold, answer in [
        ("SELECT COUNT(returned) FROM orders", "SELECT COUNT(*) FROM orders WHERE status = 'Returned'"),
        ("SELECT o.status FROM items JOIN orders o ON o.id = order_id", "SELECT status FROM items"),
    ]:
        assert lab.finds_nothing(gold, answer, script)


def test_a_value_that_no_query_names_is_set_beside_one_that_would_do(lab):
    script = "CREATE TABLE t (kind TEXT NOT NULL, step INTEGER NOT NULL); INSERT INTO t VALUES ('a', 1), ('b', 7);"
    found = lab.search("SELECT 1 FROM t WHERE kind = 'a'", "SELECT 1 FROM t WHERE kind = 'a' AND step = 1", script)
    assert re.fullmatch(r"With a row in t whose step is \d rather than 1, the gold .* none\.", str(found.sentence))


def test_an_empty_table_gets_rows(lab):
    found = lab.search(
        "SELECT n FROM t WHERE n > 5", "SELECT n FROM t WHERE n > 6", "CREATE TABLE t (n INTEGER, s TEXT)"
    )
    assert "whose n is 6" in str(found.sentence)


def test_the_search_is_repeatable_and_reads_only(lab):
    source = lab.build(SHOP)
    before = (lab.folder / "db0.sqlite").read_bytes()
    arguments = (
        ["SELECT name FROM customers"],
        "SELECT DISTINCT name FROM customers",
        connect(source),
        source,
        Settings(),
    )
    assert find_witness(*arguments).witness
    assert find_witness(*arguments) == find_witness(*arguments)
    assert (lab.folder / "db0.sqlite").read_bytes() == before


@pytest.mark.parametrize("gold", [OLDEST, FIRST.format("RANK", "")])
def test_row_number_drops_a_tie_that_the_gold_keeps(lab, gold):
    witness = lab.search(gold, FIRST.format("ROW_NUMBER", "")).witness
    assert (len(witness.gold_rows), len(witness.answer_rows)) == (2, 1)


# No key is declared. Every sale has a line, only a sent one has a day of sending, and flag A ended with 2023.
SALES = """
CREATE TABLE 店 (店ID INTEGER, 名前 TEXT); INSERT INTO 店 VALUES (1, '渋谷'), (2, '梅田'), (3, '博多');
CREATE TABLE sales (sale_id INTEGER, 店ID INTEGER, buyer INTEGER, day TEXT, state TEXT, sent TEXT);
INSERT INTO sales WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 240)
  SELECT i, 1 + i % 3, i % 20, date('2023-01-01', (3 * i) || ' days'), IIF(i % 7 < 5, 'sent', 'void'),
    IIF(i % 7 < 5, date('2023-01-02', (3 * i + i % 5) || ' days'), NULL) FROM n;
CREATE TABLE lines (line_id INTEGER, sale_id INTEGER, price INTEGER, flag TEXT);
INSERT INTO lines SELECT 2 * sale_id + k, sale_id, 10 * (1 + (sale_id * 37 + k * 11) % 499),
  CASE WHEN (sale_id + k) % 5 = 0 THEN 'R' WHEN day < '2024' AND k THEN 'A' ELSE 'N' END
  FROM sales, (SELECT 0 AS k UNION SELECT 1) WHERE k = 0 OR sale_id % 2;
CREATE VIEW charges (id, 金額) AS SELECT line_id, price FROM lines;
"""
LONG = """SELECT SUM(price) FROM lines JOIN sales USING (sale_id) JOIN 店 USING (店ID)
  WHERE 名前 = '梅田' AND state = 'sent' AND day >= '2024-03-01' AND day < '2024-09-01' AND price > 500 AND """
MONTHS = "WITH m AS (SELECT date(day, 'start of month') AS month, COUNT(*) AS n FROM sales GROUP BY 1) "


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        ("SELECT COUNT(*) FROM lines", "SELECT COUNT(*) FROM lines WHERE price > 0"),
        ("SELECT COUNT(*) FROM sales", "SELECT COUNT(*) FROM sales WHERE day >= '2023-01-01'"),
        ("SELECT sale_id FROM sales WHERE state = 'sent'", "SELECT sale_id FROM sales WHERE sent >= day"),
        ("SELECT sale_id FROM sales", "SELECT DISTINCT sale_id FROM sales JOIN lines USING (sale_id)"),
        ("SELECT 名前 FROM 店", "SELECT DISTINCT 名前 FROM 店 JOIN sales USING (店ID)"),
        (
            MONTHS + "SELECT a.month, a.n + b.n FROM m a JOIN m b ON date(b.month, '1 month') = a.month",
            MONTHS + "SELECT * FROM (SELECT month, n + LAG(n) OVER (ORDER BY month) AS two FROM m) WHERE two",
        ),
    ],
    ids=["range", "first day", "null and order", "children", "short list", "empty month"],
)
def test_rows_that_the_business_never_has_are_no_witness(lab, gold, answer):
    found = lab.search(gold, answer, SALES)
    assert found.tries and not found.witness


@pytest.mark.parametrize(
    ("gold", "answer", "cell"),
    [
        (LONG + "flag <> 'R'", LONG + "flag = 'N'", "A"),
        ("SELECT id FROM charges WHERE 金額 >= 1234", "SELECT id FROM charges WHERE 金額 > 1234", "1234"),
        (
            "SELECT sale_id FROM lines GROUP BY 1 HAVING SUM(price) >= 4005",
            "SELECT sale_id FROM lines GROUP BY 1 HAVING SUM(price) > 4005",
            "4005",
        ),
    ],
    ids=["filters", "view", "sum"],
)
def test_luck_is_found_among_many_real_rows(lab, gold, answer, cell):
    shown = {one.name: one.rows for one in lab.search(gold, answer, SALES).witness.tables}
    assert sum(cell in row for row in shown["lines"]) == 1 and len(shown["lines"]) <= 2


def test_a_group_is_grown_to_the_threshold_of_a_count(lab):
    having = "SELECT buyer FROM sales GROUP BY 1 HAVING COUNT(*) {} 25"
    (sales,) = lab.search(having.format(">="), having.format(">"), SALES).witness.tables
    assert len(sales.rows) == 25


@pytest.mark.parametrize("lab", ["duckdb"], indirect=True)
@pytest.mark.parametrize(("table", "dialect"), [("db0.main.customers", None), ("`acme.shop.customers`", "bigquery")])
def test_a_table_is_found_under_its_full_name(lab, table, dialect):
    source = Source(lab.build(SHOP).location, transpile_from=dialect)
    lab.sources.append(source)
    older = f"SELECT name FROM {table} WHERE age "
    found = find_witness([older + ">= 30"], older + "> 30", connect(source), source, Settings())
    assert "30" in found.witness.tables[0].rows[0]


@pytest.mark.parametrize("lab", ["duckdb"], indirect=True)
def test_nan_for_null_is_no_witness(lab):
    share = "SELECT name, COUNT(*) FILTER (total > 30) / {} " + JOINED + " GROUP BY 1"
    large = "COUNT(*) FILTER (total > 5)"
    assert lab.finds_nothing(share.format(large), share.format(f"NULLIF({large}, 0)"))


@pytest.mark.parametrize(
    "golds",
    [[], ["SELECT 3"], [f"SELECT {'(' * 60}COUNT(*){')' * 60} FROM orders"]],
    ids=["table", "constant", "unparsed"],
)
def test_it_says_when_there_can_be_no_search(lab, golds):
    source = lab.build(SHOP)
    found = find_witness(golds, "SELECT COUNT(*) FROM customers", connect(source), source, Settings())
    assert found.impossible and found.sentence and not found.tries


def test_a_witness_need_not_give_a_parent_as_many_children_as_the_real_ones_have(lab):
    script = SALES + "CREATE TABLE scans AS SELECT sale_id, 10 * 店.店ID AS step FROM sales, 店, 店 b;"
    late = "SELECT sale_id FROM sales JOIN scans USING (sale_id) WHERE step {} 25"
    sales, scans = lab.search(late.format(">="), late.format(">"), script).witness.tables
    assert len(sales.rows) == len(scans.rows) == 1


def test_the_times_of_a_row_stay_in_order(lab):
    days = [f"2024-{month:02}-{day:02}" for month in range(1, 12) for day in range(1, 21, 2)]
    rows = ", ".join(f"({n}, '{day} 08:00:00', '{day} 12:00:00', '{day} 20:00:00')" for n, day in enumerate(days))
    script = "CREATE TABLE parcels (id INTEGER PRIMARY KEY, made TIMESTAMP, sent TIMESTAMP, came TIMESTAMP);"
    answer = "SELECT id FROM parcels WHERE made >= '2024-01-01'"
    found = lab.search(f"{answer} AND made < '2025-01-01'", answer, f"{script} INSERT INTO parcels VALUES {rows};")
    in_order = connect(lab.build(found.witness.sql)).run("SELECT made < sent AND sent < came FROM parcels")
    assert set(in_order.rows) == {(1,)}


def test_the_sentence_shows_the_cell_that_differs_in_a_wide_row(lab):
    gold = "SELECT 'a', 'b', 'c', 'd', 'e', COUNT(*) FROM orders"
    witness = lab.search(gold, gold.replace("*", "note")).witness
    assert all(f"…, {rows[0][-1]})" in str(witness.sentence) for rows in (witness.gold_rows, witness.answer_rows))
