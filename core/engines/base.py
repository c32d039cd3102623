"""What every engine offers, and the failures that they all report in the same words."""

import time
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Protocol
from zoneinfo import ZoneInfo

from sqljury.core.domain.database import Limits, Schema, Source
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Row, Table
from sqljury.core.errors import SqlJuryError

_BATCH_ROWS = 10_000

NOT_A_QUERY = QueryFailure(Outcome.SQL_ERROR, "Only a query that reads data can be run.")
SEVERAL_STATEMENTS = QueryFailure(Outcome.SQL_ERROR, "Only one statement can be run, and this is several.")


class Engine(Protocol):
    dialect: str  # sqlglot's name for the dialect that queries are written in

    def run(self, sql: str) -> Table | QueryFailure:
        """Run one read-only query. A bad query is a QueryFailure, never an exception."""

    def schema(self) -> Schema: ...

    def close(self) -> None:
        """Let go of the database. The next query opens it again."""


def timed_out(limits: Limits) -> QueryFailure:
    return QueryFailure(Outcome.TIMEOUT, f"Stopped at the time limit of {limits.seconds:g} s.")


def out_of_memory(limits: Limits) -> QueryFailure:
    return QueryFailure(Outcome.OUT_OF_MEMORY, f"Stopped at the memory limit of {limits.memory_mb:,} MB.")


def forbidden(function: str) -> QueryFailure:
    return QueryFailure(Outcome.SQL_ERROR, f"{function}() is not allowed: it can do more than read data.")


def unreadable(source: Source, cause: str) -> SqlJuryError:
    return SqlJuryError(
        f"{source.location} cannot be read: {cause}", "If it is damaged, restore it or export it again."
    )


def unsendable(sql: str) -> QueryFailure | None:
    """Drivers raise on these characters, or silently drop what follows them."""
    position = sql.find("\0")
    if position < 0:
        try:
            sql.encode()
        except UnicodeEncodeError as error:
            position = error.start
        else:
            return None
    message = f"The SQL holds U+{ord(sql[position]):04X}, which is not a character of text."
    return QueryFailure(Outcome.SQL_ERROR, message, position)


def fetch(
    columns: tuple[str, ...], fetchmany: Callable[[int], Sequence[Row]], limits: Limits, deadline: float
) -> Table | QueryFailure:
    """Read a result, up to one row past the limit."""
    rows: list[Row] = []
    while batch := fetchmany(min(_BATCH_ROWS, limits.rows + 1 - len(rows))):
        rows += batch
        if len(rows) > limits.rows:
            return QueryFailure(Outcome.TOO_MANY_ROWS, f"The result has more than {limits.rows:,} rows.")
        if time.monotonic() > deadline:
            return timed_out(limits)
    return Table(columns, rows)


def time_zone(source: Source) -> ZoneInfo:
    try:
        return ZoneInfo(source.timezone)
    except (KeyError, ValueError, OSError):
        raise SqlJuryError(
            f"There is no time zone named {source.timezone!r}.", "Write it like Asia/Tokyo or UTC."
        ) from None


def pinned_clock(source: Source) -> datetime | None:
    zone = time_zone(source)
    if not (clock := source.clock or source.started):
        return None
    try:
        moment = datetime.fromisoformat(clock)
    except ValueError:
        raise SqlJuryError(
            f"The clock {clock!r} is not a date or a time.", "Write it like 2025-01-31T09:00:00."
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
