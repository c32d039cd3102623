import re

import pytest

from sqljury.core.domain.database import Schema
from sqljury.core.sql.lexer import code_only, replace_in_code, without_comments
from sqljury.core.sql.ties import has_outer_order
from sqljury.core.sqldiff.normal_form import same_query


@pytest.mark.parametrize(
    ("dialect", "hidden"),
    [
        ("", "'x''x' \"x\" `x` /* x */ -- x"),
        ("bigquery", "# x's"),
        ("bigquery", r"""'x\'x' "x\"x" '''x'x'''"""),
        ("snowflake", "$$x$$ // x"),
        ("postgres", r"E'x\'x' 'x\'"),
        ("sqlite", "[x] 'x -- x'"),
    ],
)
def test_each_dialect_hides_its_own_strings_names_and_comments(dialect, hidden):
    sql = f"x {hidden}\nx"
    assert code_only(sql, dialect) == f"x {' ' * len(hidden)}\nx"
    assert replace_in_code(re.compile("x"), "y", sql, dialect) == f"y {hidden}\ny"


@pytest.mark.parametrize(("dialect", "sql"), [("postgres", "a #> b # c"), ("duckdb", "a // b[1]"), ("", "it's")])
def test_what_is_code_in_a_dialect_stays(dialect, sql):
    assert code_only(sql, dialect) == without_comments(sql, dialect) == sql


def test_a_hash_comment_does_not_count_in_exact_match_on_bigquery():
    schema = Schema("bigquery")
    assert same_query("SELECT a FROM t", "# the user's total\nSELECT a FROM t # done", schema)
    assert not same_query("SELECT a FROM t", "# the user's total\nSELECT b FROM t", schema)
    assert not same_query("SELECT '#a' FROM t", "SELECT '#b' FROM t", schema)


def test_a_quote_in_a_hash_comment_hides_no_order_by_in_a_query_that_does_not_parse():
    assert has_outer_order("SELECT a FROM t WHERE ((( # it's\nORDER BY a, 'b'", "bigquery")
