"""What is said of a wrong result when no repair is looked for, on real engines."""

import sqlite3
from contextlib import closing

import duckdb
import pytest

from sqljury.core.compare.result import Result
from sqljury.core.compare.settings import Settings
from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.evidence.edits import may_match_by_chance
from sqljury.core.diagnose.evidence.search import find_evidence
from sqljury.core.domain.database import Source
from sqljury.core.domain.table import Table
from sqljury.core.engines.connect import connect, describe
from sqljury.core.tasks.sql.diagnosing import repair_of
from sqljury.core.tasks.sql.results import QueryRunner

SHOP = """
CREATE TABLE 顧客 (id INTEGER PRIMARY KEY, 名前 TEXT, 地域 TEXT, 退会日 TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, month INTEGER, amount INTEGER, fee INTEGER, state TEXT);
CREATE TABLE parcels (order_id INTEGER, weight INTEGER);
CREATE TABLE numbers AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60) SELECT i FROM n;
INSERT INTO 顧客 SELECT i, '客' || i, CASE WHEN i % 2 = 0 THEN '東京都' ELSE '大阪府' END,
    CASE WHEN i IN (3, 8, 13) THEN '2024-01-' || (i + 10) END FROM numbers WHERE i <= 20;
INSERT INTO orders SELECT i, 1 + i % 17, 1 + i % 6, 1000 + i * i * 7, i % 11,
    CASE WHEN i % 7 = 0 THEN 'void' ELSE 'paid' END FROM numbers;
INSERT INTO parcels SELECT i, i FROM numbers UNION ALL SELECT i, 1 FROM numbers WHERE i <= 12;
"""
TOTALS = "SELECT month, SUM(amount) AS total FROM orders GROUP BY month ORDER BY month"
PAID = "SELECT month, SUM(amount) AS total FROM orders WHERE state <> 'void' GROUP BY month ORDER BY month"
NAMES = "SELECT 名前 FROM 顧客"


@pytest.fixture(scope="module", params=["sqlite", "duckdb"])
def source(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("evidence") / f"shop.{request.param}"
    with closing((sqlite3 if request.param == "sqlite" else duckdb).connect(path)) as database:
        (database.executescript if request.param == "sqlite" else database.execute)(SHOP)
    yield Source(str(path))
    connect(Source(str(path))).close()


@pytest.fixture(scope="module")
def diagnose(source):
    engine = connect(source)
    schema = engine.schema()

    def diagnosed(gold, answer, *, gold_sql=True, answer_sql=True):
        """Without its SQL, a side is only rows, as a gold table or an agent's result is."""
        tables = engine.run(gold), engine.run(answer)
        assert all(isinstance(table, Table) for table in tables), tables
        wanted, given = Result(gold * gold_sql, tables[0], schema), Result(answer * answer_sql, tables[1], schema)
        found = find_evidence([wanted], given, Settings(), engine.run)
        assert 0 < len(str(found.sentence)) <= 240
        assert found.causes
        return found

    return diagnosed


def fault_of(diagnosis):
    (fault,) = diagnosis.faults
    return fault.kind, fault.table, fault.column


def test_the_gold_without_a_filter_explains_rows_that_have_no_sql(diagnose):
    found = diagnose(PAID, TOTALS, answer_sql=False)
    assert fault_of(found) == (MistakeKind.MISSING_FILTER, "orders", "state")
    assert found.faults[0].right == "state <> 'void'"
    assert found.span is None


def test_a_small_number_that_an_edited_gold_happens_to_give_explains_nothing(diagnose):
    gold = "SELECT COUNT(*) FROM orders WHERE month = 1 AND state = 'paid'"
    found = diagnose(gold, "SELECT 10", answer_sql=False)
    assert (found.faults, found.causes) == ((), ("another approach",))


def test_the_same_number_is_explained_when_the_answer_really_lacks_the_filter(diagnose):
    answer = "SELECT COUNT(*) FROM orders WHERE month = 1"
    assert fault_of(diagnose(f"{answer} AND state = 'paid'", answer)) == (MistakeKind.MISSING_FILTER, "orders", "state")


def test_a_join_that_repeats_summed_rows_is_found_in_an_earlier_step(diagnose):
    answer = """WITH base AS (SELECT o.month, o.amount, p.weight FROM orders o JOIN 顧客 c ON c.id = o.customer
        JOIN parcels p ON p.order_id = o.id) SELECT month, SUM(amount) AS total FROM base GROUP BY month"""
    found = diagnose(TOTALS, answer, gold_sql=False)
    assert fault_of(found) == (MistakeKind.JOIN_MULTIPLIES_ROWS, "parcels", "")
    assert (found.step, answer[slice(*found.span)]) == ("base", "JOIN parcels p ON p.order_id = o.id")
    assert "60 rows of orders into 72" in str(found.sentence)


def test_repeats_that_the_gold_has_too_are_not_blamed(diagnose):
    joined = "SELECT month, SUM(amount){} AS total FROM orders o JOIN parcels p ON p.order_id = o.id GROUP BY month"
    found = diagnose(joined.format(""), joined.format(" * 3"))
    assert MistakeKind.JOIN_MULTIPLIES_ROWS not in [fault.kind for fault in found.faults]


def test_a_value_that_no_row_holds_comes_with_the_nearest_first(diagnose):
    answer = f"{NAMES} WHERE 地域 = '東京'"
    found = diagnose(f"{NAMES} WHERE 地域 = '東京都'", answer, gold_sql=False)
    assert fault_of(found) == (MistakeKind.UNKNOWN_VALUE, "顧客", "地域")
    assert answer[slice(*found.span)] == "地域 = '東京'"
    assert "'東京都' and '大阪府'" in str(found.sentence)


def test_a_guard_against_a_value_that_no_row_holds_is_not_blamed(diagnose):
    found = diagnose(PAID, TOTALS.replace("GROUP", "WHERE state <> 'test' GROUP"), gold_sql=False)
    assert MistakeKind.UNKNOWN_VALUE not in [fault.kind for fault in found.faults]


def test_the_first_empty_step_is_named_with_the_condition_that_empties_it(diagnose):
    answer = """WITH paid AS (SELECT * FROM orders WHERE state = 'paid'),
        large AS (SELECT * FROM paid WHERE month > 1 AND amount > 999999) SELECT id FROM large"""
    found = diagnose("SELECT id FROM orders WHERE amount > 9999", answer, gold_sql=False)
    assert (found.step, answer[slice(*found.span)]) == ("large", "amount > 999999")


def test_not_in_over_a_null_is_told_from_any_other_empty_result(diagnose):
    answer = f"{NAMES} WHERE 名前 NOT IN (SELECT 退会日 FROM 顧客)"
    assert fault_of(diagnose(NAMES, answer, gold_sql=False)) == (MistakeKind.NULLS, "顧客", "退会日")


def test_the_first_of_two_conditions_that_each_drop_the_golds_row_is_named(diagnose):
    answer = """WITH kept AS (SELECT * FROM 顧客 WHERE id < 50 AND id > 5)
        SELECT 名前 FROM kept WHERE 地域 = '東京都' ORDER BY id LIMIT 1"""
    found = diagnose(f"{NAMES} ORDER BY id LIMIT 1", answer, gold_sql=False)
    assert (found.step, answer[slice(*found.span)]) == ("kept", "id > 5")


def test_an_inner_join_that_drops_the_missing_rows_is_named(diagnose):
    answer = "SELECT 名前, COUNT(o.id) AS n FROM 顧客 c JOIN orders o ON o.customer = c.id GROUP BY 名前"
    found = diagnose(answer.replace("JOIN", "LEFT JOIN"), answer, gold_sql=False)
    assert fault_of(found) == (MistakeKind.JOIN_DROPS_ROWS, "orders", "")


def test_extra_rows_are_told_by_what_they_share_in_their_table(diagnose):
    found = diagnose(f"{NAMES} WHERE 退会日 IS NULL", NAMES, gold_sql=False)
    assert fault_of(found) == (MistakeKind.MISSING_FILTER, "顧客", "退会日")


def test_an_edit_that_mends_one_of_two_columns_is_reported(diagnose):
    gold = "SELECT month, MAX(amount) AS top, SUM(fee) * 7 + 3 AS fees FROM orders GROUP BY month"
    answer = "SELECT month, MIN(amount) AS top, SUM(fee) AS fees FROM orders GROUP BY month"
    found = diagnose(gold, answer, gold_sql=False)
    assert fault_of(found) == (MistakeKind.AGGREGATE, "orders", "amount")
    assert found.repair is None


@pytest.mark.parametrize(
    ("answer", "kind", "said"),
    [
        ("SELECT month, state, SUM(amount) AS total FROM orders GROUP BY 1, 2", MistakeKind.GRAIN, "month and state"),
        ("SELECT SUM(amount) AS total FROM orders", MistakeKind.GRAIN, "each month"),
        (f"SELECT month, total * 1.1 AS total FROM ({TOTALS}) t", MistakeKind.CALCULATION, "1.1 times"),
        (
            f"SELECT month, LAG(total, 1, 0) OVER (ORDER BY month) AS total FROM ({TOTALS}) t",
            MistakeKind.FRAME,
            "before",
        ),
        (f"SELECT month, SUM(total) OVER (ORDER BY month) AS total FROM ({TOTALS}) t", MistakeKind.FRAME, "running"),
        ("SELECT DISTINCT month FROM orders", MistakeKind.MISSING_COLUMN, "total"),
    ],
)
def test_two_tables_with_no_sql_still_show_a_pattern(diagnose, answer, kind, said):
    found = diagnose(TOTALS, answer, gold_sql=False, answer_sql=False)
    assert fault_of(found)[0] == kind
    assert said in str(found.sentence)


def test_a_step_that_still_has_the_golds_figure_is_pointed_at(diagnose):
    answer = "WITH whole AS (SELECT SUM(amount) AS total FROM orders) SELECT total * total + 9 AS total FROM whole"
    found = diagnose("SELECT SUM(amount) AS total FROM orders", answer, gold_sql=False)
    assert (found.step, found.faults) == ("whole", ())


def test_labels_from_the_wrong_table_are_traced_to_the_right_one(diagnose):
    found = diagnose("SELECT DISTINCT 地域 FROM 顧客", "SELECT DISTINCT state FROM orders", gold_sql=False)
    assert fault_of(found) == (MistakeKind.WRONG_TABLE, "orders", "state")
    assert found.faults[0].right == "顧客.地域"


@pytest.mark.parametrize(("wanted", "is_doubted"), [("42", True), ("4217.5", False)])
def test_only_a_short_figure_may_be_matched_by_chance(source, wanted, is_doubted):
    results = QueryRunner(describe(source))
    assert may_match_by_chance(results.get(f"SELECT {wanted}"), results.get("SELECT 1")) is is_doubted


def test_a_column_that_only_the_gold_reads_is_named(diagnose):
    answer = TOTALS.replace("GROUP", "WHERE id > 1 AND state <> 'void' GROUP")
    found = diagnose(TOTALS.replace("SUM(amount)", "SUM(amount + fee * fee)"), answer)
    assert fault_of(found) == (MistakeKind.CALCULATION, "orders", "fee")


def test_a_wrong_result_that_nothing_repairs_is_still_described(source):
    results = QueryRunner(describe(source))
    found = repair_of((NAMES,), "SELECT 'nobody' AS 名前", results, Settings())
    assert (found.repair, found.failed, bool(found.sentence)) == (None, False, True)
