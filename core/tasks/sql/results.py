"""Runs each distinct query once, in a worker, and keeps the recent results."""

import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from msgspec.structs import replace

from sqljury.core.compare.result import Result
from sqljury.core.compare.stored import StoredResult
from sqljury.core.domain.database import Database, Source
from sqljury.core.domain.gold import Gold, GoldTable
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.packing import to_store
from sqljury.core.domain.table import QueryFailure, ResultRef, Table
from sqljury.core.engines.connect import connect, snapshot
from sqljury.core.engines.local_files import FileState, file_state

_MOST_CELLS = 2_000_000
_CELLS_FOR_A_QUERY = 2_000  # what its tree and caches weigh, so that small results are bounded too
_ALWAYS_KEPT = 2  # a gold and an answer, however large


class _Run(NamedTuple):
    found: Result | QueryFailure
    seconds: float


_recent: OrderedDict[tuple[object, ...], _Run] = OrderedDict()
_cells = 0
_file_states: dict[Source, FileState] = {}  # of the files that the recent results came from


class QueryRunner:
    """Runs queries on one database. Recent results are shared only within one `scope`."""

    def __init__(self, database: Database, scope: object = None) -> None:
        self.database = database
        self._scope = scope
        source, now = database.source, file_state(database.source)
        if _file_states.setdefault(source, now) != now:
            forget(source)
            connect(source).close()  # it may hold a file that has been replaced
            _file_states[source] = now
        self._engine = connect(source)

    def get(self, query: Gold) -> Result | QueryFailure:
        """The query's result. A gold table is its own."""
        return StoredResult(query, self.database.schema) if isinstance(query, GoldTable) else self._once(query).found

    def seconds(self, query: Gold) -> float:
        """How long the query took."""
        return 0 if isinstance(query, GoldTable) else self._once(query).seconds

    def _once(self, sql: str) -> _Run:
        global _cells
        key = (sql, self.database.source, self.database.fingerprint, self._scope)
        if key in _recent:
            _recent.move_to_end(key)
            return _recent[key]
        while _cells > _MOST_CELLS and len(_recent) >= _ALWAYS_KEPT:
            _cells -= _weight(_recent.popitem(last=False)[1].found)
        began = time.monotonic()
        found = self.afresh(sql)
        run = _Run(found, time.monotonic() - began)
        if isinstance(found, Result) or found.outcome is not Outcome.DATABASE_ERROR:
            _recent[key] = run
            _cells += _weight(found)
        return run

    def run(self, sql: str) -> Table | QueryFailure:
        found = self.get(sql)
        return found.table if isinstance(found, Result) else found

    def afresh(self, sql: str) -> Result | QueryFailure:
        table = self._engine.run(sql)
        return Result(sql, table, self.database.schema, self._probe) if isinstance(table, Table) else table

    def within(self, seconds: float, rows: int) -> "QueryRunner":
        source = self.database.source
        # Each distinct limit is a connection of its own, so the rows go up in few steps.
        rows = min(source.limits.rows, 10 ** len(str(rows)))
        limits = replace(source.limits, seconds=min(seconds, source.limits.seconds), rows=rows)
        return QueryRunner(replace(self.database, source=replace(source, limits=limits)), self._scope)

    def _probe(self, sql: str) -> Table | QueryFailure:
        table = self._engine.run(sql)
        if isinstance(table, QueryFailure) and table.outcome is Outcome.DATABASE_ERROR:
            raise DatabaseLostError(table)
        return table


@contextmanager
def at_one_moment(database: Database, scope: object = None) -> Iterator[QueryRunner]:
    """A runner whose results can be compared, though a server's rows may change at any time.

    On PostgreSQL and MySQL they come from one snapshot. A warehouse has none, and shares earlier results only
    within `scope`.
    """
    if not database.source.is_url:
        yield QueryRunner(database)
        return
    with snapshot(database.source) as is_held:
        yield QueryRunner(database, object() if is_held or scope is None else scope)


class DatabaseLostError(Exception):
    """A rule's further query met a dropped connection, which must not count against the answer."""

    def __init__(self, failure: QueryFailure) -> None:
        super().__init__(failure)
        self.failure = failure


def forget(source: Source) -> None:
    global _cells
    for key in [key for key in _recent if key[1] == source]:
        _cells -= _weight(_recent.pop(key).found)


def reference(result: Result, blobs: dict[str, bytes]) -> ResultRef:
    """Adds the result's rows to `blobs`, unless they are too large to store."""
    ref, packed = result.derived(_packed)
    if packed is not None:
        blobs[ref.digest] = packed
    return ref


def _packed(result: Result) -> tuple[ResultRef, bytes | None]:
    rows = result.table.rows
    name, packed = to_store(rows)
    is_all_zero = bool(rows) and all(value is None or value == 0 for row in rows for value in row)
    return ResultRef(name, result.table.columns, len(rows), is_all_zero), packed


def _weight(found: Result | QueryFailure) -> int:
    return _CELLS_FOR_A_QUERY + (len(found) * len(found.table.columns) if isinstance(found, Result) else 0)
