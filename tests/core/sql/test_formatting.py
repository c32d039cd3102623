import pytest

from sqljury.core.sql.formatting import formatted
from sqljury.core.sql.parse import parse


def test_clauses_columns_and_conditions_get_lines_and_comments_stay():
    sql = "with t as (select a,b from x -- 元\n) select * from t where a between 1 and 2 and b='a  b'"
    assert formatted(sql, "duckdb").split("\n") == [
        *("WITH t AS (", "  SELECT", "    a,", "    b", "  FROM x -- 元", ")"),
        *("SELECT *", "FROM t", "WHERE a BETWEEN 1 AND 2", "  AND b = 'a  b'"),
    ]


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("bigquery", "select a # why\n, r'\\d' from my-project.ds.t where x<=-1"),
        ("snowflake", "select v:from::string, $$a,b$$ from t qualify row_number() over (order by a)=1"),
        ("mysql", "select a--1, `x y` from t left outer join u on t.a<=>u.a"),
        ("duckdb", "select case when a then 1 else 2 end, [1,2][1] /* a */ from t union all select 1,2"),
    ],
)
def test_the_meaning_is_kept_and_a_second_pass_changes_nothing(dialect, sql):
    once = formatted(sql, dialect)
    assert parse(once, dialect) == parse(sql, dialect) is not None
    assert formatted(once, dialect) == once


@pytest.mark.parametrize("sql", ["select $tag$a,b$tag$", 'select "a,b from t'])
def test_what_would_read_otherwise_is_refused(sql):
    assert formatted(sql, "postgres") is None
