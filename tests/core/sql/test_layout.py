import pytest
from sqlglot import exp

from sqljury.core.sql.layout import Layout, NotInTextError
from sqljury.core.sql.parse import parse


def test_a_subquery_that_begins_with_from_is_not_taken_for_the_query_around_it():
    sql = "SELECT a, count(*) FROM t WHERE NOT EXISTS (FROM u WHERE u.a = t.a) GROUP BY 1"
    layout, (outer, inner) = Layout(sql, "duckdb"), parse(sql, "duckdb").find_all(exp.Select)
    assert layout.text(layout.clause(outer, "GROUP BY").span) == "GROUP BY 1"
    with pytest.raises(NotInTextError):
        layout.clauses(inner)
