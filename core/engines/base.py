"""What every engine offers, and the failures that they all report in the same words."""

import gc
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from typing import TYPE_CHECKING, Protocol
from zoneinfo import ZoneInfo

from sqljury.core.domain.bulk import is_long
from sqljury.core.domain.database import Limits, Schema, Source
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import ByColumn, QueryFailure, Row, Table
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg
from sqljury.core.pause_gc import gc_paused
from sqljury.core.workers.guard import GRACE_SECONDS, Fatal, guarded, timed_out

if TYPE_CHECKING:
    from sqljury.core.domain.vector import Builder

_BATCH_ROWS = 4096
is_fetching_whole = ContextVar("is_fetching_whole", default=False)

NOT_A_QUERY = QueryFailure(Outcome.SQL_ERROR, msg("Only a query that reads data can be run."))
SEVERAL_STATEMENTS = QueryFailure(Outcome.SQL_ERROR, msg("Only one statement can be run, and this is several."))


class Engine(Protocol):
    dialect: str  # sqlglot's name for the dialect that queries are written in

    def run(self, sql: str) -> Table | QueryFailure:
        """Run one read-only query. A bad query is a QueryFailure, never an exception."""

    def schema(self) -> Schema: ...

    def close(self) -> None:
        """Let go of the database. The next query opens it again."""


def forbidden(function: str) -> QueryFailure:
    message = msg("{function}() is not allowed: it can do more than read data.", function=function)
    return QueryFailure(Outcome.SQL_ERROR, message)


def unreadable(source: Source, cause: str) -> SqlJuryError:
    message = msg("{file} cannot be read: {cause}", file=source.location, cause=cause)
    return SqlJuryError(message, msg("If it is damaged, restore it or export it again."))


def unsendable(sql: str) -> QueryFailure | None:
    """Refuses the characters that drivers raise on, or silently cut the SQL at."""
    position = sql.find("\0")
    if position < 0:
        try:
            sql.encode()
        except UnicodeEncodeError as error:
            position = error.start
        else:
            return None
    message = msg("The SQL holds U+{code}, which is not a character of text.", code=f"{ord(sql[position]):04X}")
    return QueryFailure(Outcome.SQL_ERROR, message, position)


@contextmanager
def fetching_whole() -> Iterator[None]:
    """Lets an engine fetch results at once, which is only for long ones that are known to be within the limits."""
    token = is_fetching_whole.set(True)
    try:
        yield
    finally:
        is_fetching_whole.reset(token)


@gc_paused()
def fetch(
    columns: tuple[str, ...], fetchmany: Callable[[int], Sequence[Row]], limits: Limits, deadline: float
) -> Table | QueryFailure:
    """Read a result, up to one row past the limit."""
    rows: list[Row] = []
    builders: list[Builder] = []
    fetched = 0
    while batch := fetchmany(min(_BATCH_ROWS, limits.rows + 1 - fetched)):
        rows += batch
        fetched += len(batch)
        if fetched > limits.rows:
            message = msg("The result has more than {rows} rows.", rows=f"{limits.rows:,}")
            return QueryFailure(Outcome.TOO_MANY_ROWS, message)
        if time.monotonic() > deadline:
            return timed_out(limits)
        if not builders and is_long(rows):
            from sqljury.core.domain import vector

            builders = [vector.Builder() for _ in rows[0]]
            gc.collect()  # an earlier long result is a few objects in a cycle, too few to set the collector off
        if builders:
            for builder, values in zip(builders, zip(*rows, strict=True), strict=True):
                builder.add(values)
            rows = []
    return Table(columns, ByColumn(*(builder.finish() for builder in builders)) if builders else rows)


def time_zone(source: Source) -> ZoneInfo:
    try:
        return ZoneInfo(source.timezone)
    except (KeyError, ValueError, OSError):
        message = msg("There is no time zone named {name}.", name=repr(source.timezone))
        raise SqlJuryError(message, msg("Write it like Asia/Tokyo or UTC.")) from None


def pinned_clock(source: Source) -> datetime | None:
    zone = time_zone(source)
    if not (clock := source.clock or source.started):
        return None
    try:
        moment = datetime.fromisoformat(clock)
    except ValueError:
        message = msg("The clock {clock} is not a date or a time.", clock=repr(clock))
        raise SqlJuryError(message, msg("Write it like 2025-01-31T09:00:00.")) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class GuardedEngine:
    """Holds an engine's queries to their limits inside a worker. Safe to share between threads."""

    def __init__(self, engine: Engine, limits: Limits, key: str) -> None:
        self.dialect = engine.dialect
        self._engine = engine
        self._limits = limits
        self._key = key
        self._lock = threading.RLock()

    def run(self, sql: str) -> Table | QueryFailure:
        try:
            with self._lock, guarded(self._key + sql, self._limits, GRACE_SECONDS):
                return self._engine.run(sql)
        except Fatal as fatal:
            return fatal.failure

    def schema(self) -> Schema:
        with self._lock:
            return self._engine.schema()

    def close(self) -> None:
        with self._lock:
            self._engine.close()
