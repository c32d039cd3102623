import pytest

from sqljury.core.domain.database import Schema
from sqljury.core.sql.parse import parse
from sqljury.core.sqldiff.diff import diff_sql

SHAPES = {
    "brackets": lambda n: "SELECT " + "(" * n + "1" + ")" * n,
    "case": lambda n: "SELECT " + "CASE WHEN a THEN 1 ELSE " * n + "1" + " END" * n,
    "not": lambda n: "SELECT " + "NOT " * n + "a",
    "minus": lambda n: "SELECT " + "- " * n + "a",
    "and": lambda n: "SELECT 1 WHERE " + "a AND " * n + "b",
    "union": lambda n: "SELECT 1 UNION " * n + "SELECT 1",
    "subquery": lambda n: "SELECT * FROM (" * n + "SELECT 1" + ")" * n,
    "join": lambda n: "SELECT 1 FROM a " + "JOIN b " * n,
    "date": lambda n: "SELECT " + "date(" * n + "a" + ")" * n,
    "limit": lambda n: "SELECT 1 " + "LIMIT (SELECT 1 " * n + ")" * n,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_ordinary_nesting_parses_and_absurd_nesting_does_not(shape):
    assert parse(SHAPES[shape](6), "duckdb").copy().sql()
    assert parse(SHAPES[shape](5000), "duckdb") is None


@pytest.mark.parametrize("loop", ["CASE ", "IF ", "FROM ", "ARRAY<", "a[1]."])
def test_a_reply_that_repeats_itself_does_not_overflow_the_stack(loop):
    for start in ("SELECT ", "SELECT 1::", ""):
        assert parse(start + loop * 30_000, "duckdb") is None


@pytest.mark.parametrize("shape", ["join", "date", "limit"])
def test_backtracking_is_cut_short(shape):
    assert parse(SHAPES[shape](40), "duckdb") is None


@pytest.mark.parametrize("shape", ["brackets", "case", "subquery", "union"])
def test_what_is_too_deep_to_parse_still_gets_a_diff(shape):
    assert not diff_sql("SELECT 2", SHAPES[shape](600), Schema("duckdb")).same
