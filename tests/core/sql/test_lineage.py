import pytest
from sqlglot import exp

from sqljury.core.domain.database import ColumnInfo, Schema, TableInfo
from sqljury.core.sql.lineage import Lineage
from sqljury.core.sql.parse import parse

TABLES = (
    TableInfo("loans", (ColumnInfo("id", ""), ColumnInfo("fee", "")), namespace="old"),
    TableInfo("loans", (ColumnInfo("id", ""), ColumnInfo("fee", ""))),
    TableInfo("会員", (ColumnInfo("id", ""), ColumnInfo("名前", ""))),
)


def lineage_of(sql, dialect="duckdb"):
    return Lineage(parse(sql, dialect), Schema(dialect, TABLES))


def base_of(lineage, node):
    found = lineage.base_column(node)
    return found and ".".join(filter(None, (found[0].namespace, found[0].name, found[1].name)))


@pytest.mark.parametrize(
    ("sql", "base"),
    [
        ("SELECT fee FROM loans", "loans.fee"),
        ("SELECT l.fee FROM old.loans l JOIN loans USING (id)", "old.loans.fee"),
        ("WITH A AS (SELECT * FROM 会員), b(x, y) AS (SELECT * FROM a) SELECT y FROM B", "会員.名前"),
        ("SELECT n FROM (SELECT (fee) AS n FROM loans)", "loans.fee"),
        ("WITH loans AS (SELECT id AS fee FROM loans) SELECT fee FROM loans", "loans.id"),
        ("SELECT n FROM loans, (SELECT fee AS n)", "loans.fee"),
        ("SELECT fee + 1 FROM loans", None),
        ("SELECT x FROM (SELECT id AS x FROM loans UNION SELECT id FROM 会員)", None),
        ("SELECT x FROM (SELECT x FROM unknown)", None),
        ("WITH c AS (SELECT fee FROM unknown) SELECT c.fee FROM c, loans", None),
    ],
)
def test_a_column_is_followed_to_its_table(sql, base):
    lineage = lineage_of(sql)
    assert base_of(lineage, lineage.tree.selects[0]) == base


def test_a_cte_that_is_defined_by_itself_has_no_base_column():
    lineage = lineage_of("WITH RECURSIVE c AS (SELECT x FROM c UNION SELECT 1) SELECT x FROM c")
    assert {base_of(lineage, column) for column in lineage.tree.find_all(exp.Column)} == {None}


def test_a_sort_key_prefers_an_alias_and_a_filter_prefers_a_column():
    lineage = lineage_of("SELECT id AS fee FROM loans WHERE fee > 0 ORDER BY fee")
    in_filter, in_order = (lineage.tree.args[clause].find(exp.Column) for clause in ("where", "order"))
    assert (base_of(lineage, in_filter), base_of(lineage, in_order)) == ("loans.fee", "loans.id")


@pytest.mark.parametrize(("dialect", "strings"), [("sqlite", ["late"]), ("duckdb", [])])
def test_a_quoted_name_that_no_column_has_is_a_string_in_sqlite(dialect, strings):
    lineage = lineage_of('SELECT "id" FROM loans WHERE "fee" = "late"', dialect)
    assert [column.name for column in lineage.tree.find_all(exp.Column) if lineage.is_string(column)] == strings


@pytest.mark.parametrize(
    ("sql", "tables"),
    [
        ("WITH unused AS (SELECT * FROM 会員) SELECT * FROM loans", {"loans"}),
        ("WITH loans AS (SELECT * FROM loans UNION SELECT * FROM 会員) SELECT * FROM LOANS", {"loans", "会員"}),
        ("WITH n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n WHERE x < 5) SELECT * FROM n", set()),
        ("WITH RECURSIVE loans(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM loans) SELECT * FROM loans", set()),
    ],
)
def test_tables_read(sql, tables):
    assert lineage_of(sql, "sqlite").tables_read() == tables
