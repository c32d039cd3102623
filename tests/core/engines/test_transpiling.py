from decimal import Decimal

import pytest

from sqljury.core.domain.database import Source
from sqljury.core.engines.connect import connect, describe
from sqljury.core.errors import SqlJuryError


@pytest.mark.parametrize(
    ("dialect", "sql", "value"),
    [
        ("bigquery", "EXTRACT(DAYOFWEEK FROM DATE '2024-01-07') * 2", 2),
        ("bigquery", "EXTRACT(WEEK FROM DATE '2024-01-06')", 0),
        ("bigquery", "EXTRACT(ISOWEEK FROM DATE '2024-01-06')", 1),
        ("bigquery", "CAST('1.23456' AS NUMERIC)", Decimal("1.23456")),
        ("bigquery", "COUNTIF(fee > 1) FROM loans WHERE id < 0", 0),
        ("bigquery", "COUNTIF(fee > 40) OVER () FROM loans LIMIT 1", 2),
        ("snowflake", "DAYOFWEEK('2024-01-07'::DATE)", 0),
        ("snowflake", "TO_CHAR(MIN(lent_at), 'YYYY-MM') FROM loans", "2024-01"),
    ],
)
def test_values_are_the_warehouses(library, dialect, sql, value):
    assert connect(Source(str(library), transpile_from=dialect)).run(f"SELECT {sql}").rows == [(value,)]


@pytest.mark.parametrize("sql", ["APPROX_QUANTILES(fee, 4)", "APPROX_COUNT_DISTINCT(fee)", "CAST(fee AS BIGNUMERIC)"])
def test_what_has_no_equal_is_not_judged(library, sql):
    failure = connect(Source(str(library), transpile_from="bigquery")).run(f"SELECT {sql} FROM loans")
    assert failure.outcome == "untranslatable"


@pytest.mark.parametrize(
    ("dialect", "sql", "outcome"),
    [
        ("snowflake", "OBJECT_CONSTRUCT(fee)", "sql_error"),
        ("bigquery", "WEEK()", "sql_error"),
        ("bigquery", "FORMAT_DATE(lent_at)", "untranslatable"),
        ("bigquery", "DATE()", "untranslatable"),
    ],
)
def test_a_call_with_too_few_arguments_fails_without_raising(library, dialect, sql, outcome):
    assert connect(Source(str(library), transpile_from=dialect)).run(f"SELECT {sql} FROM loans").outcome == outcome


@pytest.mark.parametrize("dialect", ["mysql", "tsql", "postgres", "sqlite", "oracle", "MySQL", "nope"])
def test_a_dialect_that_means_something_else_on_duckdb_is_refused(library, dialect):
    with pytest.raises(SqlJuryError, match="bigquery or snowflake"):
        describe(Source(str(library), transpile_from=dialect))
