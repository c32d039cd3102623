"""Fetches a DuckDB result without loss.

The driver turns a month into 30 days, infinity into 9999-12-31 and a BIGNUM into text, and drops nanoseconds.
A result that may hold such a value is fetched with the engine's own text beside it.
"""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import duckdb
from duckdb.sqltypes import DuckDBPyType

from sqljury.core.domain.bulk import compact
from sqljury.core.domain.database import Limits
from sqljury.core.domain.table import QueryFailure, Table, column_of, rows_of
from sqljury.core.domain.values import INFINITIES, RowValue, WrittenTime, interval
from sqljury.core.engines import base

_TIMESTAMPS = ("timestamp", "timestamp_s", "timestamp_ms", "timestamp with time zone")
# What the driver gives for the infinities of each type.
_ENDS: dict[str, tuple[date, date]] = dict.fromkeys(_TIMESTAMPS, (datetime.min, datetime.max))
_ENDS["date"] = date.min, date.max
_LOSSY = {*_ENDS, "interval", "bignum", "time_ns", "timestamp_ns", "timestamptz_ns", "union", "variant"}
_NESTED = {"list", "array", "struct", "tuple", "map"}
_NANOSECONDS = re.compile(r"\.\d{6}0*[1-9]")


def fetch(cursor: duckdb.DuckDBPyConnection, sql: str, limits: Limits, deadline: float) -> Table | QueryFailure:
    """Reads the result of `sql`, which the cursor has just executed."""
    names = tuple(column[0] for column in cursor.description)
    if base.is_fetching_whole.get():
        from sqljury.core.engines import duckdb_columns  # it imports NumPy

        if duckdb_columns.can_fetch(cursor):
            if rows := duckdb_columns.fetch(cursor):
                return Table(names, rows)
            cursor.execute(sql)
    lossy = {n: column[1] for n, column in enumerate(cursor.description) if _is_lossy(column[1])}
    if all(kind.id in _ENDS for kind in lossy.values()):
        table = base.fetch(names, cursor.fetchmany, limits, deadline)
        if not isinstance(table, Table) or not any(_has_an_end(table, n, kind) for n, kind in lossy.items()):
            return table
    shown = [f"#{n + 1}" for n in range(len(names))] + [f"#{n + 1}::{_as_text(kind)}" for n, kind in lossy.items()]
    cursor.execute(f"SELECT {', '.join(shown)} FROM ({_without_semicolons(sql)}\n)")
    table = base.fetch(names, cursor.fetchmany, limits, deadline)
    if not isinstance(table, Table) or not table.rows:
        return table
    columns = [column_of(table.rows, n) for n in range(len(shown))]
    for (n, kind), texts in zip(lossy.items(), columns[len(names) :], strict=True):
        columns[n] = compact(_each(columns[n], texts, kind))
    return Table(names, rows_of(columns[: len(names)]))


def _has_an_end(table: Table, position: int, kind: DuckDBPyType) -> bool:
    values = column_of(table.rows, position)
    return any(end in values for end in _ENDS[kind.id])


def _without_semicolons(sql: str) -> str:
    """The query as it can stand inside another."""
    raw = sql.encode()
    starts = [start for start, kind in duckdb.tokenize(sql) if kind != duckdb.token_type.comment]
    end = len(raw)
    while starts and raw[starts[-1] :].startswith(b";"):
        end = starts.pop()
    return raw[:end].decode()


def _children(kind: DuckDBPyType) -> list[tuple[str, DuckDBPyType]]:
    found = kind.children if kind.id in _NESTED else ()
    return [(name, child) for name, child in found if isinstance(child, DuckDBPyType)]


def _is_lossy(kind: DuckDBPyType) -> bool:
    return kind.id in _LOSSY or kind.id == "tuple" or any(_is_lossy(child) for _, child in _children(kind))


def _as_text(kind: DuckDBPyType) -> str:
    """The type of the same shape that has text for each plain value."""
    inner = [_as_text(child) for _, child in _children(kind)]
    if kind.id == "struct":
        inner = [f"{base.identifier(name)} {text}" for (name, _), text in zip(_children(kind), inner, strict=True)]
    if kind.id in ("list", "array"):
        return f"{inner[0]}[]"
    return f"{kind.id}({', '.join(inner)})" if inner else "VARCHAR"


def _exact(value: Any, text: Any, kind: DuckDBPyType) -> Any:
    if value is None:
        return None
    if kind.id not in _NESTED:
        return _plain(value, text, kind.id)
    kinds = [child for _, child in _children(kind)]
    if kind.id == "tuple":
        return RowValue(map(_exact, value, text, kinds))
    if kind.id == "struct":
        return dict(zip(value, map(_exact, value.values(), text.values(), kinds), strict=True))
    if kind.id != "map":
        return _each(value, text, kinds[0])
    if kinds[0].id in _NESTED:  # no dict can have such keys, so the driver gives a list of each
        return {part: _each(value[part], text[part], child) for part, child in zip(value, kinds, strict=True)}
    return dict(zip(_each(value, text, kinds[0]), _each(value.values(), text.values(), kinds[1]), strict=True))


def _each(values: Any, texts: Any, kind: DuckDBPyType) -> list[Any]:
    pairs, name = zip(values, texts, strict=True), kind.id
    if name in _NESTED:
        return [_exact(value, text, kind) for value, text in pairs]
    return [None if value is None else _plain(value, text, name) for value, text in pairs]


def _plain(value: Any, text: str, kind: str) -> Any:
    if kind == "bignum":
        return Decimal(text)
    if isinstance(value, timedelta):
        return interval(text) if "year" in text or "month" in text else value
    if not isinstance(value, date | time) or not (text in INFINITIES or _NANOSECONDS.search(text)):
        return value
    if isinstance(value, datetime):
        is_zoned = kind in ("timestamp with time zone", "timestamptz_ns")
        return WrittenTime("timestamptz" if is_zoned else "timestamp", text)
    return WrittenTime("date" if isinstance(value, date) else "time", text)
