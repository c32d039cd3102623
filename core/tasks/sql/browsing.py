"""In a worker: the small queries that a screen asks for, about a table, a column or one step of a query."""

import math
from decimal import Decimal

from sqlglot import exp

from sqljury.core.compare.result import Result
from sqljury.core.compare.result_layout import alone
from sqljury.core.domain.cells import shown
from sqljury.core.domain.database import Database, TableInfo
from sqljury.core.domain.inspection import MOST_STEP_ROWS, MOST_VALUES, ROWS_SAMPLED, CommonValue, Layout
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.sql.dialects import written
from sqljury.core.tasks.sql.results import QueryRunner

_SECONDS = 3  # for a table or a column, which is only glanced at
_LONGEST_VALUE = 200


def count_rows(database: Database, table: TableInfo) -> int | QueryFailure:
    found = _glance(database, f"SELECT COUNT(*) FROM {written(database.schema, table.namespace, table.name)}")
    return int(found.table.rows[0][0]) if isinstance(found, Result) else found


def common_values(database: Database, table: TableInfo, column: str) -> list[CommonValue] | QueryFailure:
    """Returns the commonest values among the table's first rows. One more than MOST_VALUES means that others follow."""
    schema = database.schema
    rows = f"SELECT {written(schema, column)} AS v FROM {written(schema, table.namespace, table.name)}"
    counts = f"SELECT v, COUNT(*) AS n FROM ({rows} LIMIT {ROWS_SAMPLED}) AS first_rows GROUP BY v"
    found = _glance(database, f"{counts} ORDER BY n DESC, v LIMIT {MOST_VALUES + 1}")
    if not isinstance(found, Result):
        return found
    return [_value(value, int(count), schema.dialect) for value, count in found.table.rows]


def _value(value: object, count: int, dialect: str) -> CommonValue:
    text = shown(value)
    is_bare = value is None or (isinstance(value, int | float | Decimal) and math.isfinite(value))
    if len(text) > _LONGEST_VALUE:
        return CommonValue(text[:_LONGEST_VALUE], "", count)
    literal = text if is_bare or isinstance(value, bytes) else exp.Literal.string(text).sql(dialect)
    return CommonValue(literal, literal, count)


def _glance(database: Database, sql: str) -> Result | QueryFailure:
    return QueryRunner(database).within(_SECONDS, MOST_VALUES + 1).afresh(sql)


def count_step(database: Database, sql: str) -> int | QueryFailure:
    found = QueryRunner(database).afresh(sql)
    return int(found.table.rows[0][0]) if isinstance(found, Result) else found


def rows_of_step(database: Database, sql: str) -> tuple[Layout, bool] | QueryFailure:
    """Returns the first rows, and whether there are more."""
    found = QueryRunner(database).afresh(sql)
    if not isinstance(found, Result):
        return found
    first = Table(found.table.columns, found.table.rows[:MOST_STEP_ROWS])
    return Layout(None, alone(Result(sql, first, database.schema))), len(found) > MOST_STEP_ROWS
