"""Looks at a database for what a new suite should settle: its time zone, joins, deleted rows and status columns."""

import re
import time
from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp

from sqljury.core.domain.database import Database, TableInfo
from sqljury.core.domain.table import Table
from sqljury.core.engines.loaders.build import skipped_titles
from sqljury.core.messages import Words, msg, plural
from sqljury.core.sql.column_names import snake_case
from sqljury.core.sql.dialects import billing_server
from sqljury.core.sql.lineage import table_node
from sqljury.core.tasks.sql.results import QueryRunner
from sqljury.suites.building.joins import Join, is_key, propose_joins
from sqljury.suites.checks.deleted_rows import Deletion, deletions_in
from sqljury.suites.checks.first_rows import FIRST_ROWS, FirstRows, first_rows
from sqljury.suites.checks.time_zone import DataZone, data_zone

MOST_VALUES = 20
_SECONDS_FOR_A_QUERY = 2
_SECONDS_FOR_A_STEP = 5  # for reading first rows, for trying joins and for counting; the rest goes by names alone
_STATUS = re.compile(r"(^|_)(status|state|stage|kbn)($|_)|ステータス|状態|状況|区分")


class LoadedTable(NamedTuple):
    info: TableInfo
    size: Words
    skipped: list[str]  # the lines above the header of its file

    @property
    def notes(self) -> list[Words]:
        return [msg("Skipped above the header: {title}", title=title) for title in self.skipped]


class Listable(NamedTuple):
    """A column with few values, which a model would filter better for knowing."""

    name: str  # as table.column
    seen: tuple[str, ...]  # in the first rows
    is_status: bool


class Survey(NamedTuple):
    tables: list[LoadedTable]
    zone: DataZone | None
    joins: list[Join]
    deletions: list[Deletion]
    listable: list[Listable]
    billed_by: str  # the server, if no row was read because it bills each query


def survey(database: Database) -> Survey:
    """In a worker. It reads only the first rows of each table, and none on a server that bills for them."""
    billed_by, tables = billing_server(database), database.schema.tables
    results = QueryRunner(database).within(_SECONDS_FOR_A_QUERY, FIRST_ROWS)
    timed = _TimedRunner(results, 0 if billed_by else _SECONDS_FOR_A_STEP)
    rows = {table: first_rows(table, results) for table in tables if timed.has_time}
    joins = propose_joins(database.schema, rows, _TimedRunner(results, timed.seconds).run)
    # Counting on a server may be slow.
    counting = _TimedRunner(results, 0 if database.source.is_url else timed.seconds)
    titles = skipped_titles(database.source)
    loaded = [LoadedTable(table, _size(table, counting), titles.get(table.name, [])) for table in tables]
    deletions = [one for table in tables for one in deletions_in(table, rows.get(table, {}), database)]
    listable = [one for table in tables for one in _listable(table, rows.get(table, {}))]
    listable.sort(key=lambda column: not column.is_status)
    return Survey(loaded, data_zone(database, rows), joins, deletions, listable, billed_by)


class _TimedRunner:
    """Runs queries until its time is up."""

    def __init__(self, results: QueryRunner, seconds: float) -> None:
        self._results, self.seconds, self._end = results, seconds, time.monotonic() + seconds

    @property
    def has_time(self) -> bool:
        return time.monotonic() < self._end

    def run(self, query: exp.Select) -> Table | None:
        found = self._results.run(query.sql(self._results.database.schema.dialect)) if self.has_time else None
        return found if isinstance(found, Table) else None


def _size(table: TableInfo, timed: _TimedRunner) -> Words:
    if table.is_view:
        return msg("a view")
    found = timed.run(exp.select("COUNT(*)").from_(table_node(table)))
    return plural(int(str(found.rows[0][0])), "{count} row", "{count} rows") if found else msg("rows not counted")


def _listable(table: TableInfo, rows: FirstRows) -> Iterator[Listable]:
    for column in table.columns:
        values = [value for value in rows.get(column.name, ()) if value is not None]
        distinct, is_status = set(map(str, values)), bool(_STATUS.search(snake_case(column.name)))
        repeats = bool(values) and isinstance(values[0], str) and 2 * len(distinct) <= len(values)
        if len(distinct) <= MOST_VALUES and (is_status or (repeats and not is_key(column.name))):
            yield Listable(f"{table.full_name}.{column.name}", tuple(sorted(distinct)), is_status)
