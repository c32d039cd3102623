import pytest

from sqljury.core.domain.database import ColumnInfo, Schema, TableInfo
from sqljury.core.sql.completion import Completer


def table(name, *columns, namespace=""):
    return TableInfo(name, tuple(ColumnInfo(column, "TEXT") for column in columns), namespace)


TABLES = (table("orders", "id", "金額", "order"), table("顧客", "顧客ID", "氏 名"), table("log", "at", namespace="raw"))
COMPLETER = Completer(Schema("duckdb", TABLES))


@pytest.mark.parametrize(
    ("sql", "names"),
    [
        ("SELECT o.| FROM orders o WHERE (", ["id", "金額", '"order"']),
        ("SELECT * FROM orders JOIN 顧|", ["顧客"]),
        ("SELECT * FROM lo|", ["raw.log"]),
        ("SELECT * FROM raw.|", ["log"]),
        ('SELECT c."氏| FROM 顧客 AS c', ['"氏 名"']),
        ("SELECT ｉｄ| FROM 顧客", ["顧客ID"]),
        ("WITH t AS (SELECT SUM(金額) AS total, id FROM orders) SELECT t.| FROM t", ["total", "id"]),
        ("SELECT s.| FROM (SELECT * FROM 顧客) s", ["顧客ID", '"氏 名"']),
        ("SELECT 1 FROM orders x UNION SELECT x.| FROM 顧客 x", ["顧客ID", '"氏 名"']),
        ("SELECT 1 FROM orders o WHERE EXISTS (SELECT 1 FROM 顧客 WHERE o.金|", ["金額"]),
        ("SELECT EXTRACT(year FROM 金|) FROM orders", ["金額"]),
        ("SELECT '金|", []),
        ("SELECT 1 -- 金|", []),
        ("SELECT id| FROM orders", []),
    ],
)
def test_the_names_that_fit_unfinished_sql(sql, names):
    found = COMPLETER.at(sql.replace("|", ""), sql.index("|"))
    assert [COMPLETER.text_of(choice) for choice in (found.choices if found else ())] == names
