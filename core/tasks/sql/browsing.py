"""Counts a table's rows and lists a column's commonest values, within limits that suit a glance."""

import math
from decimal import Decimal

from sqlglot import exp

from sqljury.core.compare.result import Result
from sqljury.core.domain.cells import shown
from sqljury.core.domain.database import Database, TableInfo
from sqljury.core.domain.inspection import MOST_VALUES, ROWS_SAMPLED, CommonValue
from sqljury.core.domain.table import QueryFailure
from sqljury.core.sql.dialects import written
from sqljury.core.tasks.sql.results import QueryRunner

_SECONDS = 3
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
