import sqlite3

import duckdb
import pytest

from sqljury.core.sql.steps import step_at, steps_of

SETUP = "CREATE TABLE t AS SELECT 1 AS x UNION ALL SELECT 2 UNION ALL SELECT 3"


def counts(sql, dialect):
    connection = duckdb.connect() if dialect == "duckdb" else sqlite3.connect(":memory:")
    connection.execute(SETUP)
    found = []
    for step in steps_of(sql, dialect):
        try:
            rows = len(connection.execute(step.sql).fetchall())
            assert connection.execute(step.select("COUNT(*)")).fetchall() == [(rows,)]
        except (duckdb.Error, sqlite3.Error):
            rows = None
        found.append((step.name, rows))
    connection.close()
    return found


@pytest.mark.parametrize("dialect", ["duckdb", "sqlite"])
@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT x FROM t; -- all", [("", 3)]),
        (
            'WITH a AS (SELECT * FROM t WHERE x > 1), -- )\n"売 上"(y) AS (SELECT 1 LIMIT 1) SELECT y FROM "売 上", t',
            [("a", 2), ("売 上", 1), ("", 3)],
        ),
        (
            "WITH a AS (SELECT 2 AS x), b AS (WITH c AS (SELECT * FROM t JOIN a USING (x)) SELECT * FROM c, t) "
            "SELECT * FROM (SELECT 1 FROM b) d JOIN (SELECT * FROM a) ON x IN (SELECT 2)",
            [("a", 1), ("c", 1), ("b", 3), ("d", 3), ("", 1), ("", 3)],
        ),
        (
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT max(i) FROM n",
            [("n", 5), ("", 1)],
        ),
        ("WITH a AS (SELECT nope FROM t), b AS (SELECT 1) SELECT * FROM a, b", [("a", None), ("b", 1), ("", None)]),
        ("SELECT (SELECT 1), (SELECT 2) FROM t ORDER BY 1, (SELECT 3)", [("", 3)]),
    ],
)
def test_each_step_runs_alone(sql, expected, dialect):
    assert counts(sql, dialect) == expected


def test_a_later_cte_does_not_hide_a_table_from_an_earlier_one():
    sql = "WITH a AS (SELECT * FROM t), t AS (SELECT 1) SELECT * FROM t"
    assert counts(sql, "duckdb") == [("a", 3), ("t", 1), ("", 1)]


def test_a_place_belongs_to_the_innermost_step():
    sql = "WITH a AS (SELECT one FROM (SELECT two) b) SELECT three FROM a"
    steps = steps_of(sql, "duckdb")
    assert [step_at(steps, sql.index(word)).name for word in ("one", "two", "three")] == ["a", "b", ""]


def test_every_beginning_of_a_query_has_steps():
    sql = "WITH RECURSIVE a(x) AS NOT MATERIALIZED (SELECT 1), b AS (FROM ((SELECT 1) UNION (SELECT 2)) c(d)) FROM b"
    assert all(steps_of(sql[:end], "duckdb") for end in range(1, len(sql) + 1))
