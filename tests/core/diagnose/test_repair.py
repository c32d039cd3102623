import re
import sqlite3
from contextlib import closing

import pytest

from sqljury.core.compare.judge import passes
from sqljury.core.compare.settings import Settings
from sqljury.core.diagnose.repair.query import read_query
from sqljury.core.diagnose.repair.report import diagnosis_of
from sqljury.core.diagnose.repair.rules import propose
from sqljury.core.diagnose.repair.search import find_repairs
from sqljury.core.diagnose.repair.wording import LONGEST_DIAGNOSIS
from sqljury.core.domain.database import Database, Source
from sqljury.core.domain.verdict import Mistake
from sqljury.core.engines.connect import connect
from sqljury.core.tasks.sql.diagnosing import repair_of
from sqljury.core.tasks.sql.results import QueryRunner

SHOP = """
CREATE TABLE 顧客 (顧客番号 INTEGER PRIMARY KEY, 氏名 TEXT NOT NULL, 地域 TEXT NOT NULL, 退会日 DATE);
CREATE TABLE orders (id INTEGER PRIMARY KEY, buyer INTEGER REFERENCES 顧客 (顧客番号), state TEXT NOT NULL,
  amount INTEGER NOT NULL, tip INTEGER, placed TIMESTAMP NOT NULL, shipped TIMESTAMP);
CREATE TABLE refunds (id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders (id), amount INTEGER NOT NULL);
INSERT INTO 顧客 VALUES (1, '青木', '東', NULL), (2, '井上', '東', '2024-02-01'), (3, '上田', '西', NULL),
  (4, '江口', '西', NULL), (5, '岡田', '東', NULL);
INSERT INTO orders VALUES
  (11, 1, '発送済', 100, 7, '2024-01-05 09:00:00', '2024-01-07 09:00:00'),
  (12, 1, '発送済', 250, NULL, '2024-01-31 18:00:00', '2024-02-02 09:00:00'),
  (13, 2, '取消', 70, 1, '2024-01-20 10:00:00', NULL),
  (14, 3, '発送済', 410, 9, '2024-02-10 11:00:00', '2024-02-11 09:00:00'),
  (15, 3, '受付', 30, NULL, '2024-03-01 12:00:00', NULL),
  (16, NULL, '発送済', 55, 2, '2024-03-03 12:00:00', '2024-03-09 09:00:00'),
  (17, 2, '発送済', 190, 4, '2023-12-30 12:00:00', '2024-01-02 09:00:00'),
  (18, 1, '受付', 820, 30, '2024-03-20 12:00:00', NULL);
INSERT INTO refunds VALUES (1, 12, 20), (2, 12, 35), (3, 14, 60);
"""
JOINED = "FROM 顧客 c JOIN orders o ON o.buyer = c.顧客番号"
SHIPPED = "SELECT id FROM orders WHERE state = '発送済'"


@pytest.fixture(scope="module", params=["sqlite", "duckdb"])
def shop(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("repair") / f"shop.{request.param}"
    if request.param == "sqlite":
        with closing(sqlite3.connect(path)) as database:
            database.executescript(SHOP)
    else:
        import duckdb

        with duckdb.connect(path) as database:
            database.execute(SHOP)
    with closing(connect(Source(str(path)))) as engine:
        yield QueryRunner(Database(Source(str(path)), engine.schema(), ""))


def diagnose(shop, gold, answer, *, with_sql=True, **options):
    wanted = shop.afresh(gold)
    if not with_sql:
        wanted.sql = ""
    repair = next(find_repairs([wanted], shop.get(answer), Settings(), shop.run, **options), None)
    if not repair:
        return None
    diagnosis = diagnosis_of(repair)
    assert passes([wanted], shop.get(diagnosis.repair.sql), Settings())
    assert len(str(diagnosis.sentence)) <= LONGEST_DIAGNOSIS
    return diagnosis


# Each is a query with {wrong|right} at its mistake.
BY_ITSELF = [
    ("join drops rows", "SELECT 氏名, amount FROM 顧客 c {JOIN|LEFT JOIN} orders o ON o.buyer = c.顧客番号"),
    ("missing distinct", "WITH t AS (SELECT buyer b FROM orders) SELECT count({|DISTINCT }b) FROM t"),
    ("wrong column", "WITH t AS (SELECT id, {placed|shipped} AS 日 FROM orders) SELECT id, 日 FROM t"),
    ("window frame", "SELECT id, SUM(amount) OVER (ORDER BY id ROWS {3|2} PRECEDING) FROM orders"),
    ("window partition", "SELECT id, SUM(amount) OVER ({|PARTITION BY state}) FROM orders"),
    ("ties", "SELECT id, {RANK|DENSE_RANK}() OVER (ORDER BY state) FROM orders"),
    ("direction", "SELECT id FROM orders -- the largest\nORDER BY amount{| DESC} LIMIT 2"),
    ("wrong aggregate", "SELECT state, {min|max}(amount) FROM orders GROUP BY 1"),
    ("boundary", "SELECT id FROM orders WHERE amount {>|>=} 100"),
    ("date boundary", "SELECT SUM(amount) FROM orders WHERE placed {<= '2024-01-31'|< '2024-02-01'}"),
    ("extra filter", "SELECT id FROM orders\nWHERE amount > 60{\n  AND tip IS NOT NULL|}\nORDER BY id"),
    ("missing filter", "SELECT SUM(amount) FROM orders{| WHERE state <> '取消'}"),
    (
        "grain",
        "WITH t AS (SELECT state, amount{|, buyer} FROM orders) SELECT SUM(amount) FROM t GROUP BY state{|, buyer}",
    ),
    ("value that no row holds", "SELECT id FROM orders WHERE state = {'発送済み'|'発送済'}"),
    ("nulls", "SELECT 氏名 FROM 顧客 WHERE 顧客番号 NOT IN (SELECT buyer FROM orders{| WHERE buyer IS NOT NULL})"),
    ("nulls", "SELECT SUM(amount + {tip|COALESCE(tip, 0)}) FROM orders"),
    ("wrong condition", "SELECT id FROM orders WHERE amount > 90 AND {|(}state = '受付' OR state = '取消'{|)}"),
    (
        "misplaced filter",
        "SELECT 氏名, o.id FROM 顧客 c LEFT JOIN orders o ON o.buyer = c.顧客番号 {WHERE|AND} o.state = '受付'",
    ),
    (
        "average of averages",
        "WITH t AS (SELECT state, AVG(amount) a, COUNT(*) n FROM orders GROUP BY 1) "
        "SELECT {AVG(a)|SUM(a * n) / SUM(n)} FROM t",
    ),
    (
        "join multiplies rows",
        "SELECT SUM(o.amount) - SUM(r.amount) FROM orders o LEFT JOIN "
        "{refunds|(SELECT order_id, SUM(amount) AS amount FROM refunds GROUP BY order_id)} r ON r.order_id = o.id",
    ),
]


def versions(marked):
    return [re.sub(r"\{(.*?)\|(.*?)\}", rf"\{side}", marked, flags=re.DOTALL) for side in (1, 2)]


@pytest.mark.parametrize(("kind", "marked"), BY_ITSELF)
def test_an_answer_is_repaired_in_its_own_text_without_the_golds_sql(shop, kind, marked):
    wrong, right = versions(marked)
    diagnosis = diagnose(shop, right, wrong, with_sql=False)
    assert (diagnosis.repair.sql, [fault.kind for fault in diagnosis.faults]) == (right, [kind])


@pytest.mark.parametrize(
    ("gold", "marked", "fault"),
    [
        (
            f"SELECT SUM(o.amount) {JOINED} WHERE c.退会日 IS NULL",
            "WITH 会員 AS (SELECT k.顧客番号 AS no FROM 顧客 k{| WHERE k.退会日 IS NULL})\n"
            "SELECT SUM(amount) FROM orders WHERE buyer IN (SELECT no FROM 会員)",
            Mistake("missing filter", "顧客", "退会日", right="退会日 IS NULL"),
        ),
        (
            f"SELECT SUM(o.amount) {JOINED} WHERE c.地域 = '西'",
            "SELECT SUM(amount) FROM orders{| WHERE buyer IN (SELECT 顧客番号 FROM 顧客 WHERE 地域 = '西')}",
            Mistake("missing filter", "顧客", "地域", right="地域 = '西'"),
        ),
        (
            SHIPPED,
            "SELECT x.id FROM orders x WHERE x.state = {'受付'|'発送済'}",
            Mistake("wrong value", "orders", "state", "'受付'", "'発送済'"),
        ),
        (
            "WITH t AS (SELECT id, amount * tip AS product FROM orders) SELECT id, product FROM t",
            "SELECT x.id, {x.amount + x.tip|x.amount * x.tip} AS product FROM orders x",
            Mistake("calculation", "orders", "amount", "amount + tip", "amount * tip"),
        ),
    ],
)
def test_what_the_gold_has_is_written_in_the_answers_aliases(shop, gold, marked, fault):
    wrong, right = versions(marked)
    diagnosis = diagnose(shop, gold, wrong)
    assert (diagnosis.repair.sql, diagnosis.faults) == (right, (fault,))


def test_a_product_is_summed_whole_before_a_join(shop):
    gold = "SELECT SUM(amount), (SELECT SUM(id * amount) FROM refunds) FROM orders"
    answer = "SELECT SUM(o.amount), SUM(r.id * r.amount) FROM orders o LEFT JOIN refunds r ON r.order_id = o.id"
    assert diagnose(shop, gold, answer).faults == (Mistake("join multiplies rows", "refunds"),)


def test_a_join_at_fault_is_measured(shop):
    wrong, right = versions(BY_ITSELF[-1][1])
    assert str(diagnose(shop, right, wrong).sentence) == (
        "Rows are counted more than once: the join to refunds turns 8 rows into 9. "
        "Fails, but would pass with refunds summed for each order_id before the join."
    )


def test_three_edits_are_combined_and_each_is_placed(shop):
    answer = "SELECT id, amount FROM orders WHERE state = '済' ORDER BY amount LIMIT 3"
    diagnosis = diagnose(shop, "SELECT id, amount FROM orders WHERE state = '発送済' ORDER BY 2 DESC LIMIT 2", answer)
    assert diagnosis.causes == ("filter value", "order", "limit")
    placed = [(answer[change.start : change.end], change.text) for (change,) in diagnosis.repair.changes]
    assert placed == [("'済'", "'発送済'"), ("", " DESC"), ("3", "2")]


def test_a_mistake_made_twice_is_one_edit(shop):
    query = "SELECT SUM(CASE WHEN amount {0} 100 THEN 1 END), SUM(CASE WHEN amount {0} 100 THEN tip END) FROM orders"
    repair = diagnose(shop, query.format(">="), query.format(">")).repair
    assert (repair.sql, len(repair.edits)) == (query.format(">="), 1)


def test_the_asked_column_is_mended_and_its_neighbour_left_alone(shop):
    gold = "SELECT state, MAX(amount) AS top FROM orders GROUP BY 1"
    query = "SELECT state, MIN(amount) AS least, {}(amount) AS top FROM orders GROUP BY 1"
    assert diagnose(shop, gold, query.format("AVG")).repair.sql == query.format("MAX")


def test_a_value_from_the_rows_is_marked_as_one(shop):
    answer = SHIPPED.replace("発送済", "発送")
    assert diagnose(shop, SHIPPED, answer, with_sql=False).repair.quotes_rows
    assert not diagnose(shop, SHIPPED, answer).repair.quotes_rows


def test_the_search_ends_after_its_tries(shop):
    ran = []
    answer = shop.get(f"SELECT 氏名, COUNT(*) {JOINED} WHERE amount > 50 GROUP BY 1 ORDER BY 2 LIMIT 2")
    gold = shop.get("SELECT SUM(amount) * 7 FROM refunds")
    assert not any(find_repairs([gold], answer, Settings(), lambda sql: ran.append(sql) or shop.run(sql), tries=20))
    assert len(ran) == 20


def test_long_sql_is_cut_in_the_sentence_and_whole_in_the_edit(shop):
    condition = f"state IN ('発送済', '{'x' * 300}')"
    diagnosis = diagnose(shop, f"SELECT id FROM orders WHERE {condition}", "SELECT id FROM orders o WHERE o.id > 0")
    assert "x" * 300 in str(diagnosis.repair.edits[0])


def test_the_nearest_gold_is_used(shop):
    golds = ("SELECT amount FROM refunds", SHIPPED)
    diagnosis = repair_of(golds, f"{SHIPPED} AND amount > 60", shop, Settings())
    assert (diagnosis.repair.sql, diagnosis.causes) == (SHIPPED, ("extra filter",))


@pytest.mark.parametrize(
    ("gold", "answer", "doubt"),
    [
        (SHIPPED.replace("発送済", "紛失"), SHIPPED, "proves little"),
        (f"{SHIPPED} AND amount < 9000", SHIPPED.replace("発送済", "受付"), "other rows"),
    ],
)
def test_a_repair_that_may_be_a_coincidence_says_so(shop, gold, answer, doubt):
    assert doubt in str(repair_of((gold,), answer, shop, Settings()).sentence)


def test_a_lesser_repair_is_run_only_when_it_is_asked_for(shop):
    ran = []
    answer = shop.get(SHIPPED.replace("= '発送済'", "<> '発送済'"))
    repairs = find_repairs([shop.get(SHIPPED)], answer, Settings(), lambda sql: ran.append(sql) or shop.run(sql))
    assert next(repairs).sql == SHIPPED
    needed = len(ran)
    list(repairs)
    assert len(ran) > needed


@pytest.mark.parametrize(
    ("figure", "rows", "is_tested"), [("SUM(n)", 500, False), ("SUM(n) % 97", 500, True), ("SUM(n * 777)", 60, True)]
)
def test_on_duckdb_only_a_match_that_may_be_chance_is_tried_on_other_rows(tmp_path, figure, rows, is_tested):
    import duckdb

    source = Source(str(tmp_path / "numbers.duckdb"))
    with duckdb.connect(source.location) as database:
        database.execute(f"CREATE TABLE t AS SELECT n, IF(n % 9 < 4, 'low', 'high') AS kind FROM range({rows}) r(n)")
    answer = f"SELECT {figure} FROM t WHERE kind = 'high'"
    gold = f"SELECT {figure} FROM t WHERE kind = 'low' AND n < 9000"
    with closing(connect(source)) as engine:
        diagnosis = repair_of((gold,), answer, QueryRunner(Database(source, engine.schema(), "")), Settings())
    assert diagnosis.repair.sql == answer.replace("high", "low")
    assert ("other rows" in str(diagnosis.sentence)) == is_tested


def test_becoming_the_gold_is_no_repair(shop):
    assert diagnose(shop, "SELECT SUM(amount) FROM refunds", "SELECT 氏名 FROM 顧客") is None


@pytest.mark.parametrize(
    "sql",
    [
        "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT * FROM n",
        "SELECT NULL, COUNT(), MAX(1, 2) FROM orders NATURAL JOIN refunds, (VALUES (1)) v GROUP BY 9 ORDER BY 0",
        "SELECT SUM(tip) OVER w, o.* FROM (orders o JOIN refunds r USING (id)) WINDOW w AS (ORDER BY 1) LIMIT 1",
        "(SELECT 1) UNION (SELECT a FROM nowhere WHERE a NOT IN (SELECT) AND b <= '9999-12-31') ORDER BY 1",
    ],
)
def test_rules_take_any_query_that_parses(shop, sql):
    schema = shop.database.schema
    for edit in propose(read_query(sql, schema, read_query(sql.replace("1", "2"), schema))):
        assert all(0 <= change.start <= change.end <= len(sql) for change in edit.changes)


@pytest.mark.parametrize("link", ["r.order_id = o.id", "r.amount = o.amount"])
def test_no_edit_joins_two_ids_or_leaves_a_declared_key(shop, link):
    query = read_query(f"SELECT o.state FROM orders o JOIN refunds r ON {link}", shop.database.schema)
    keys = [str(edit.wording) for edit in propose(query) if edit.fault.kind == "join key"]
    assert keys and not any("r.id = o.id" in key or "instead of r.order_id = o.id" in key for key in keys)


def test_a_unit_after_a_number_is_no_time_zone(shop):
    gold = read_query("SELECT avg(amount) FROM orders", shop.database.schema)
    answer = read_query("SELECT avg(amount) || ' hours' FROM orders", shop.database.schema, gold)
    kinds = {edit.fault.kind for edit in propose(answer)}
    assert "calculation" in kinds and "time zone" not in kinds


def test_the_rows_that_a_join_drops_are_counted_after_the_filters(shop):
    answer = f"SELECT 氏名, amount {JOINED} WHERE 地域 = '西'"  # one of the two customers with no order
    assert "drops 1 row " in str(diagnose(shop, answer.replace("JOIN", "LEFT JOIN"), answer).sentence)


def test_the_rows_that_a_join_repeats_are_counted_after_the_filters(shop):
    gold = "SELECT SUM(o.amount) FROM orders o WHERE o.buyer = 1"
    answer = gold.replace("WHERE", "LEFT JOIN refunds r ON r.order_id = o.id WHERE")
    assert "3 rows into 4" in str(diagnose(shop, gold, answer).sentence)


def test_a_running_total_is_called_one(shop):
    gold = "SELECT state, SUM(amount) AS total FROM orders GROUP BY 1"
    found = diagnose(shop, gold, f"WITH t AS ({gold}) SELECT state, SUM(total) OVER (ORDER BY state) AS total FROM t")
    assert [fault.kind for fault in found.faults] == ["running total"]


def test_a_total_is_mended_rather_than_deleted(shop):
    gold = "SELECT state, SUM(amount) AS n FROM orders WHERE amount > 60 GROUP BY 1"
    found = diagnose(shop, gold, f"{gold} UNION ALL SELECT 'Total', SUM(amount) FROM orders", with_sql=False)
    assert found.repair.sql.endswith("'Total', SUM(amount) FROM orders WHERE amount > 60")


def test_a_wrong_label_is_mended(shop):
    gold = "SELECT 2024 AS year, state, COUNT(*) AS n FROM orders WHERE placed >= '2024-01-01' GROUP BY state"
    found = diagnose(shop, gold, gold.replace("2024 AS", "2023 AS"), with_sql=False)
    assert (found.faults[0].kind, found.repair.sql) == ("wrong label", gold)


def test_a_wrong_year_beside_a_month_is_the_fault(shop):
    if shop.database.schema.dialect != "duckdb":
        pytest.skip("SQLite has no date_trunc")
    rest = "AS month, SUM(amount) AS total FROM orders WHERE year(placed) = 2024 GROUP BY ALL"
    gold, answer = f"SELECT date_trunc('month', placed) {rest}", f"SELECT 2023 AS year, strftime(placed, '%b') {rest}"
    assert diagnose(shop, gold, answer).repair.sql == answer.replace("2023", "2024")


def test_a_weight_that_a_repair_brings_in_is_explained(shop):
    answer = "WITH t AS (SELECT state, AVG(amount) AS a FROM orders GROUP BY 1) SELECT AVG(a) FROM t"
    wordings = [str(edit.wording) for edit in propose(read_query(answer, shop.database.schema))]
    assert ["COUNT(amount)" in one for one in wordings if "weight" in one] == [True]
