import sqlite3
from contextlib import closing

import pytest

from sqljury.core.compare.judge import passes
from sqljury.core.compare.result import Result
from sqljury.core.compare.settings import Settings
from sqljury.core.diagnose import Cause
from sqljury.core.diagnose.repair.search import MOST_RUNS, find_repair
from sqljury.core.domain.database import Database, Source
from sqljury.core.domain.table import Table
from sqljury.core.engines.connect import connect
from sqljury.core.tasks.sql.diagnosing import repair_of
from sqljury.core.tasks.sql.results import QueryRunner

JOINED = "FROM members m JOIN loans l ON l.member_id = m.id"
LATE = "SELECT id FROM loans WHERE state = 'Late'"


@pytest.fixture(scope="module", params=["sqlite", "duckdb"])
def source(request, library, tmp_path_factory):
    path = tmp_path_factory.mktemp("repair") / f"library.{request.param}"
    if request.param == "sqlite":
        with closing(sqlite3.connect(path)) as database:
            database.executescript(library.read_text(encoding="utf-8"))
    else:
        import duckdb

        with duckdb.connect(path) as database:
            database.execute(library.read_text(encoding="utf-8"))
    return Source(str(path))


@pytest.fixture(scope="module")
def engine(source):
    with closing(connect(source)) as opened:
        yield opened


def diagnose(engine, golds, answer, **options):
    schema, verdicts = engine.schema(), {}
    results = [Result(gold, engine.run(gold), schema, engine.run) for gold in golds]

    def judge(sql):
        table = engine.run(sql)
        verdicts[sql] = isinstance(table, Table) and passes(results, Result(sql, table, schema), Settings())
        return verdicts[sql]

    assert isinstance(engine.run(answer), Table)
    assert not judge(answer)
    diagnosis = find_repair(golds, answer, schema, judge, **{"seconds": 60} | options)
    assert diagnosis.repair is None or verdicts[diagnosis.repair.sql]
    assert set(diagnosis.causes) <= {cause.value for cause in Cause}
    assert len(verdicts) <= MOST_RUNS * len(golds) + 1
    return diagnosis


@pytest.mark.parametrize(
    ("gold", "answer", "edit", "cause"),
    [
        (
            LATE,
            "SELECT x.id FROM loans x WHERE x.state = 'late' AND fee > 0",
            "state = 'Late' instead of 'late'",
            "filter value",
        ),
        (
            "SELECT id FROM members WHERE age >= 24",
            "SELECT id FROM members WHERE age > 24",
            "age >= 24 instead of age > 24",
            "filter condition",
        ),
        (f"{LATE} AND fee > 20", LATE, "the filter fee > 20 added", "missing filter"),
        (LATE, f"{LATE} AND fee > 20", "the filter fee > 20 removed", "extra filter"),
        (f"{LATE} OR fee > 90", f"{LATE} AND fee > 90", "OR instead of AND before fee > 90", "filter condition"),
        (
            f"SELECT name, fee {JOINED.replace('JOIN', 'LEFT JOIN')}",
            f"SELECT name, fee {JOINED}",
            "LEFT JOIN instead of JOIN",
            "join",
        ),
        (
            f"SELECT name {JOINED}",
            "SELECT name FROM loans JOIN members ON loans.id = members.id",
            "ON loans.member_id = members.id instead of ON loans.id = members.id",
            "join",
        ),
        (
            f"SELECT city, COUNT(*) {JOINED} GROUP BY 1",
            "SELECT city, COUNT(*) AS n FROM members GROUP BY city ORDER BY n",
            "JOIN loans ON loans.member_id = members.id added",
            "join",
        ),
        (
            "SELECT state, SUM(fee) s FROM loans GROUP BY 1 ORDER BY s",
            "SELECT state, AVG(fee) a FROM loans GROUP BY 1 ORDER BY a",
            "SUM(fee) instead of AVG(fee)",
            "aggregation",
        ),
        ("SELECT DISTINCT state FROM loans", "SELECT state FROM loans", "DISTINCT added", "distinct"),
        (
            "SELECT COUNT(*) FROM loans GROUP BY state",
            "SELECT COUNT(*) FROM loans GROUP BY member_id",
            "GROUP BY state instead of GROUP BY member_id",
            "grouping",
        ),
        (
            "SELECT id FROM loans ORDER BY fee DESC LIMIT 2",
            "SELECT id FROM loans ORDER BY fee LIMIT 2",
            "ORDER BY fee descending instead of ascending",
            "order",
        ),
        (
            "SELECT id FROM loans ORDER BY fee LIMIT 2",
            "SELECT id FROM loans ORDER BY fee LIMIT 3",
            "LIMIT 2 instead of 3",
            "limit",
        ),
        (
            "SELECT name FROM members WHERE age > 30",
            "SELECT city FROM members WHERE age > 30",
            "name instead of city",
            "columns",
        ),
        (
            "WITH t AS (SELECT state, SUM(fee) s FROM loans GROUP BY 1) SELECT state FROM t WHERE s > 50",
            "WITH u AS (SELECT state k, SUM(fee) total FROM loans GROUP BY 1) SELECT k FROM u WHERE total < 50",
            "total > 50 instead of total < 50",
            "filter condition",
        ),
        (
            LATE,
            "WITH t AS (SELECT id FROM loans WHERE state = 'late') SELECT * FROM t",
            "state = 'Late' instead of 'late' in the CTE t",
            "filter value",
        ),
        (
            "SELECT name FROM members WHERE id IN (SELECT member_id FROM loans WHERE fee > 40)",
            "SELECT name FROM members WHERE id IN (SELECT member_id FROM loans)",
            "WHERE fee > 40 added in the subquery",
            "missing filter",
        ),
        (
            "SELECT id FROM members EXCEPT SELECT member_id FROM loans",
            "SELECT id FROM members INTERSECT SELECT member_id FROM loans",
            "EXCEPT instead of INTERSECT",
            "set operation",
        ),
        (
            f"SELECT id FROM members UNION {LATE}",
            f"SELECT id FROM members UNION {LATE.replace('Late', 'Lost')}",
            "state = 'Late' instead of 'Lost' after UNION",
            "filter value",
        ),
        (
            "SELECT member_id, COUNT(*) FROM loans GROUP BY member_id",
            f"SELECT m.id, COUNT(l.id) {JOINED.replace('JOIN', 'LEFT JOIN')} GROUP BY m.id",
            "JOIN instead of LEFT JOIN",
            "join",
        ),
        (
            "SELECT id, fee * 22 FROM loans",
            "SELECT id, fee * 220 FROM loans",
            "fee * 22 instead of fee * 220",
            "calculation",
        ),
        (
            "SELECT id, fee AS paid FROM loans",
            "SELECT id, CASE WHEN id = 12 THEN 0 ELSE ABS(fee) END FROM loans",
            "fee instead of CASE WHEN id = 12 THEN 0 ELSE ABS(fee) END",
            "calculation",
        ),
        (
            "SELECT state, COUNT(*) FILTER (WHERE id IS NOT NULL) / 70.0 FROM loans GROUP BY 1",
            "SELECT state, ROUND(COUNT(id) / 70.0, 0) FROM loans GROUP BY 1",
            "no ROUND around COUNT(id) / 70.0",
            "calculation",
        ),
    ],
)
def test_one_edit(engine, gold, answer, edit, cause):
    diagnosis = diagnose(engine, [gold], answer)
    assert tuple(map(str, diagnosis.repair.edits)) == (edit,)
    assert (str(diagnosis.sentence), diagnosis.causes) == (f"Passes with {edit}.", (cause,))


def test_each_clause_counts_as_an_edit(engine):
    gold = "SELECT id, fee FROM loans WHERE state = 'Late' ORDER BY fee DESC LIMIT 2"
    answer = "SELECT id, fee FROM loans WHERE state = 'late' ORDER BY fee LIMIT 1"
    diagnosis = diagnose(engine, [gold], answer)
    assert diagnosis.causes == ("filter value", "order", "limit")
    assert len(diagnosis.repair.edits) == 3
    assert diagnose(engine, [gold], answer) == diagnosis


def test_added_clauses_are_listed_as_sql_has_them(engine):
    diagnosis = diagnose(engine, ["SELECT id FROM loans ORDER BY fee DESC LIMIT 1"], "SELECT id + 0 FROM loans")
    assert tuple(map(str, diagnosis.repair.edits)) == ("ORDER BY fee DESC added", "LIMIT 1 added")


def test_a_repair_never_says_a_condition_twice(engine):
    gold = "SELECT id FROM members WHERE age > 900 OR age < 24"
    diagnosis = diagnose(engine, [gold], "SELECT id FROM members WHERE age <= 24 AND age >= 900")
    assert " OR " in diagnosis.repair.sql


def test_long_sql_is_named_in_the_sentence_and_whole_in_the_edits(engine):
    condition = f"id NOT IN (SELECT member_id FROM loans WHERE state IN ('Late', 'Lost', '{'x' * 60}'))"
    diagnosis = diagnose(engine, [f"SELECT name FROM members WHERE {condition}"], "SELECT name, age FROM members")
    assert tuple(map(str, diagnosis.repair.edits)) == (f"WHERE {condition} added",)
    assert str(diagnosis.sentence) == "Passes with the gold's WHERE clause added."


@pytest.mark.parametrize(
    ("gold", "answer", "doubt"),
    [
        (LATE, LATE.replace("Late", "late"), ""),
        (LATE.replace("Late", "late"), LATE, " That proves little: the gold's result is empty."),
        (
            f"{LATE} AND fee < 9000",
            LATE.replace("Late", "late"),
            " On other rows it would still differ from the gold.",
        ),
    ],
)
def test_a_repair_that_may_be_a_coincidence_says_so(engine, source, gold, answer, doubt):
    diagnosis = repair_of((gold,), answer, QueryRunner(Database(source, engine.schema(), "")), Settings())
    assert str(diagnosis.sentence) == f"Passes with {diagnosis.repair.edits[0]}.{doubt}"


def test_the_repaired_query_keeps_the_answers_qualifiers(engine):
    diagnosis = diagnose(engine, ["SELECT MAX(fee), MIN(id) FROM loans"], "SELECT MAX(loans.fee), MAX(id) FROM loans")
    assert diagnosis.repair.sql == "SELECT MAX(loans.fee), MIN(id) FROM loans"


def test_the_nearest_gold_is_used(engine):
    golds = ["SELECT id FROM loans WHERE id IN (12, 16, 19)", LATE]
    assert diagnose(engine, golds, LATE.replace("Late", "late")).causes == ("filter value",)


def test_becoming_the_gold_is_no_repair(engine):
    diagnosis = diagnose(engine, ["SELECT SUM(fee) FROM loans"], "SELECT name FROM members")
    assert (diagnosis.repair, diagnosis.causes) == (None, ("another approach",))


def test_an_expression_that_is_most_of_the_query_is_named_but_is_no_repair(engine):
    diagnosis = diagnose(engine, ["SELECT fee FROM loans"], "SELECT CASE WHEN id = 12 THEN 0 ELSE fee END FROM loans")
    assert (diagnosis.repair, diagnosis.causes) == (None, ("calculation",))
    assert str(diagnosis.sentence).startswith("One expression is wrong")


def test_running_out_of_time_blames_nothing(engine):
    diagnosis = diagnose(engine, [LATE], LATE.replace("Late", "late"), seconds=0)
    assert (str(diagnosis.sentence), diagnosis.causes) == ("No small repair was found in 0 s.", ())


def test_an_answer_that_passes_unedited_gets_no_repair(engine):
    assert find_repair([LATE], f"{LATE} AND fee > 0", engine.schema(), lambda sql: True).repair is None
