"""Runs one step of a query in the sandbox, to count its rows or to show the first of them."""

from sqljury.core.compare.result import Result
from sqljury.core.compare.result_layout import alone
from sqljury.core.domain.database import Database
from sqljury.core.domain.inspection import MOST_STEP_ROWS, Layout
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.tasks.sql.results import QueryRunner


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
