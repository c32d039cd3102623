"""What a model's own queries can and cannot read. The queries are model-written."""

import asyncio

import pytest
from msgspec.structs import replace

from made_databases import on_both_engines
from sqljury.core.domain.database import ColumnInfo, Database, Schema, Source, TableInfo
from sqljury.core.domain.table import QueryFailure
from sqljury.core.sql.parse import parse
from sqljury.core.tasks.sandbox import LONGEST_RESULT, Sandbox
from sqljury.core.tasks.sql.confine import forbidden_reads
from sqljury.core.tasks.sql.results import QueryRunner
from sqljury.core.tasks.sql.tried_queries import run_exploring

SCRIPT = """CREATE TABLE orders (id INT, region TEXT, amount INT, day DATE);
INSERT INTO orders VALUES (1, '東', 10, '2024-01-05'), (2, '西', 25, '2024-02-06'), (3, '東', 30, '2024-02-07');
CREATE TABLE tables (table_name TEXT);
CREATE TABLE payroll (who TEXT); INSERT INTO payroll VALUES ('secret');
CREATE VIEW payroll_view AS SELECT * FROM payroll;
CREATE VIEW headcount AS SELECT count(*) AS n FROM payroll;"""
HIDDEN = ("payroll", "payroll_view", "z")


@pytest.fixture(scope="module")
def databases(tmp_path_factory):
    return on_both_engines(tmp_path_factory.mktemp("firm"), SCRIPT)


def shown(database):
    return tuple(table for table in database.schema.tables if table.name not in HIDDEN)


def explore(database, sql):
    return run_exploring(database, shown(database), sql, 50, 1000)[0]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM payroll",
        "SELECT * FROM main.PAYROLL_view",
        "SELECT * FROM 'payroll'",
        "SELECT * FROM query_table('pay' || 'roll')",
        "WITH payroll AS (SELECT * FROM payroll) SELECT * FROM payroll",
        "WITH a AS (SELECT * FROM payroll), payroll AS (SELECT 1) SELECT * FROM a",
        "WITH RECURSIVE payroll AS (SELECT * FROM payroll UNION SELECT 'x') SELECT * FROM payroll",
        "WITH payroll AS (SELECT 'x' UNION ALL SELECT * FROM payroll LIMIT 5) SELECT * FROM payroll",
        "WITH payroll AS (SELECT 1) SELECT * FROM main.payroll",
        "SELECT * FROM payroll, (WITH payroll AS (SELECT 1) SELECT * FROM payroll) AS t",
        "(WITH payroll AS (SELECT 'x') SELECT * FROM payroll) UNION SELECT * FROM payroll",
        "SELECT name FROM sqlite_master",
        "SELECT table_name FROM information_schema.tables",
        "SELECT table_name FROM duckdb_tables()",
        "SELECT name FROM pragma_table_list",
        "SHOW TABLES",
        "SELECT * FROM (SHOW TABLES)",
        "PRAGMA table_list",
    ],
)
def test_a_hidden_table_is_neither_read_nor_listed(databases, sql):
    def leaks(found):
        return not isinstance(found, QueryFailure) and any(word in str(found) for word in ("secret", "payroll"))

    assert any(leaks(QueryRunner(database).run(sql)) for database in databases)
    for database in databases:
        found = explore(database, sql)
        assert isinstance(found, QueryFailure) or not leaks(found[0].rows)


def test_a_hidden_table_reads_as_a_missing_one_and_is_never_suggested(databases):
    for database in databases:
        without = replace(database, schema=replace(database.schema, tables=(*shown(database), TableInfo("z", ()))))
        assert explore(database, "SELECT * FROM payroll") == explore(without, "SELECT * FROM payroll")
        assert "payroll" not in str(explore(database, "SELECT * FROM payrol").message)


def test_an_engines_error_does_not_name_a_hidden_table(databases):
    sql = "SELECT error('no ' || 'pay' || 'roll' || ' in orders')"
    assert "no payroll in orders" in str(QueryRunner(databases[0]).run(sql).message)
    assert "no … in orders" in str(explore(databases[0], sql).message)


@pytest.mark.parametrize(
    "sql",
    [
        """-- Monthly share by region; payroll is only a name here
        WITH Payroll AS (SELECT o.region, substr(CAST(o.day AS TEXT), 1, 7) AS month, SUM(o.amount) AS total
          FROM main."orders" AS o WHERE o.amount IS NOT NULL AND o.region <> 'FROM payroll' GROUP BY 1, 2),
        ranked AS (SELECT *, ROW_NUMBER() OVER (PARTITION BY month ORDER BY total DESC) AS rn,
          ROUND(100.0 * total / NULLIF(SUM(total) OVER (PARTITION BY month), 0), 1) AS share FROM payroll)
        SELECT r.region, r.share, CASE WHEN EXISTS (SELECT 1 FROM payroll p WHERE p.total > r.total) THEN 'n' END
        FROM ranked r LEFT JOIN (SELECT n FROM headcount) h ON TRUE WHERE rn = 1 ORDER BY month; -- done""",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT * FROM n",
        "WITH 集計 AS (SELECT region FROM orders) SELECT * FROM 集計 UNION SELECT 'x' FROM 集計 ORDER BY 1",
        "SELECT (WITH a AS (SELECT 1 AS b) SELECT b FROM a), value FROM json_each('[1]') LIMIT 1 OFFSET 0",
        "SELECT count(*) FROM tables",
    ],
)
def test_ordinary_queries_run_as_they_were_written(databases, sql):
    for database in databases:
        expected, (table, count, ran) = QueryRunner(database).run(sql), explore(database, sql)
        assert (table.columns, count, ran) == (expected.columns, len(expected.rows), sql)


@pytest.mark.parametrize(
    ("dialect", "sql", "is_allowed"),
    [
        ("postgres", "SELECT * FROM shop.public.users u, LATERAL jsonb_array_elements(u.id) e", True),
        ("postgres", "SELECT d::date, regexp_split_to_table('a', ',') FROM generate_series(1, 2) d", True),
        ("postgres", "SELECT * FROM auth.users", False),
        ("postgres", "SELECT n::regclass FROM generate_series(16000, 17000) n", False),
        ("postgres", "SELECT pg_get_viewdef('users')", False),
        ("postgres", "SELECT (NULL::payroll).*", False),
        ("postgres", 'WITH "Payroll" AS (SELECT 1) SELECT * FROM payroll', False),
        ("postgres", "SELECT * FROM (TABLE payroll) t", False),
        ("mysql", "SELECT 1 FROM dual UNION SELECT id FROM shop.users", True),
        ("mysql", "SELECT * FROM JSON_TABLE('[1]', '$[*]' COLUMNS (a INT PATH '$')) t", True),
        ("mysql", "SELECT * FROM other.users", False),
        ("mysql", "SELECT 1 /*! FROM payroll */", False),
        ("snowflake", "SELECT f.value FROM users, LATERAL FLATTEN(input => id) f, TABLE(FLATTEN(id))", True),
        ("snowflake", "SELECT * FROM TABLE('payroll')", False),
        ("snowflake", "SELECT * FROM IDENTIFIER('payroll')", False),
        ("snowflake", "SELECT * FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))", False),
        ("snowflake", "SELECT GET_DDL('table', 'payroll')", False),
        ("bigquery", "SELECT x FROM `shop.users` u, UNNEST(u.id) x", True),
        ("bigquery", "SELECT x FROM users u, u.id x", True),
        ("bigquery", "SELECT * FROM `elsewhere.shop.users`", False),
    ],
)
def test_a_server_is_read_only_where_its_visible_tables_are(dialect, sql, is_allowed):
    tables = tuple(TableInfo(name, (ColumnInfo("id", "INT"),)) for name in ("users", "payroll"))
    database = Database(Source(f"{dialect}://me@127.0.0.1/shop"), Schema(dialect, tables), "")
    tree = parse(sql, dialect)
    assert (tree is not None and not list(forbidden_reads(tree, sql, tables[:1], database))) is is_allowed


def test_rows_cells_and_the_whole_result_are_bounded(databases, pool):
    sandbox = Sandbox(databases[0], databases[0].schema.tables, pool)
    endless = asyncio.run(sandbox.run("SELECT * FROM range(10000000000)")).call
    assert (len(endless.rows), endless.row_count, endless.has_more) == (50, 1000, True)
    long = asyncio.run(sandbox.run("SELECT repeat('あ', 100000) FROM range(50)"))
    assert {len(cell) for (cell,) in long.call.rows} == {500}
    assert len(long.result) <= LONGEST_RESULT
    assert long.result.endswith(f"({len(long.call.rows)} of 50 rows)")
