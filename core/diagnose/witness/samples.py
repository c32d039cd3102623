"""Reads what a witness is made from: each table's definition, keys, a sample of its rows and the rules they follow."""

import math
import operator
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property, lru_cache
from itertools import permutations
from typing import Any

from sqljury.core.domain.database import Schema, Source, TableInfo
from sqljury.core.domain.table import Row, Table
from sqljury.core.domain.values import INFINITIES, WrittenTime
from sqljury.core.engines.base import Engine, identifier, literal

_DATABASES_KEPT = 8
_SAMPLE_ROWS = 2000
_LONGEST_CELL = 2000
_ID = re.compile(r"(?:^|_)(?i:id)$|[a-z0-9]I[Dd]$|[^\x00-\x7f]ID$")
_NUMERIC = re.compile(r"U?(?:TINY|SMALL|BIG|HUGE)?INT(?:EGER)?|DOUBLE|FLOAT|DECIMAL\(.*\)")
_NATIVE = re.compile(rf"{_NUMERIC.pattern}|VARCHAR|BOOLEAN|DATE|TIMESTAMP(?:_\w+| WITH TIME ZONE)?")
_STAND_INS = {"STAMP": datetime(2024, 1, 1), "DATE": date(2024, 1, 1), "BOOL": True, "CHAR": "a", "TEXT": "a"}


class Unreadable(Exception):
    """Something that the queries read cannot be copied to a scratch database."""


@dataclass(eq=False)
class TableSample:
    """A table or view. Its columns are known by position."""

    info: TableInfo
    definition: list[str]  # the statements that create it
    rows: list[Row]
    generated: list[str]  # columns that the engine fills in
    opaque: list[bool]  # columns read as text, such as lists and enums, for which no value can be made up

    @cached_property
    def sql_name(self) -> str:
        return _sql_name(self.info)

    @cached_property
    def names(self) -> list[str]:
        return [column.name.lower() for column in self.info.columns]

    def position(self, name: str) -> int | None:
        return self.names.index(name.lower()) if name.lower() in self.names else None

    @cached_property
    def values(self) -> list[list[Any]]:
        """Each column's different values, without NULL."""
        return [[value for value in dict.fromkeys(column) if value is not None] for column in self._columns]

    @cached_property
    def has_null(self) -> list[bool]:
        return [None in column for column in self._columns]

    @cached_property
    def required(self) -> list[bool]:
        return [column.not_null or column.name in self.info.primary_key for column in self.info.columns]

    @cached_property
    def keys(self) -> list[tuple[int, ...]]:
        """The declared keys. A table with no primary key gets its first id that never repeats."""
        declared = filter(None, (self.info.primary_key, *self.info.unique))
        keys = [tuple(self.names.index(name.lower()) for name in key) for key in declared]
        if not self.info.primary_key and _ID.search(self.info.columns[0].name) and self.never_repeats(0):
            keys.append((0,))
        return keys

    @cached_property
    def regularities(self) -> "Regularities":
        return Regularities(self._columns)

    def is_never_null(self, column: int) -> bool:
        """Whether the column has no NULL. False when the sample is only a part of the table."""
        return len(self.rows) < _SAMPLE_ROWS and not self.has_null[column]

    def never_equal(self, one: int, other: int) -> bool:
        """Whether two columns differ in every row, as a flight's origin and destination do."""
        return not any(map(operator.eq, self._columns[one], self._columns[other]))

    def never_repeats(self, column: int) -> bool:
        return len(self.values[column]) == len(self.rows)

    @cached_property
    def _columns(self) -> list[Row]:
        return list(zip(*self.rows, strict=True))


class Catalog:
    """Reads each table of one database once."""

    engine: Engine  # set for each search, since an idle one is closed

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._samples: dict[TableInfo, TableSample] = {}
        self._results: dict[str, list[Row]] = {}

    def find(self, name: str, namespace: str = "") -> TableSample | None:
        named = [info for info in self.schema.tables if info.name.lower() == name.lower()]
        if not named:
            return None
        info = min(named, key=lambda info: (info.namespace.lower() != namespace.lower(), info.namespace != ""))
        if info not in self._samples:
            self._samples[info] = self._sample(info)
        return self._samples[info]

    def read(self, sql: str) -> list[Row]:
        if sql not in self._results:
            self._results[sql] = self._run(sql)
        return self._results[sql]

    def _run(self, sql: str) -> list[Row]:
        table = self.engine.run(sql)
        if not isinstance(table, Table):
            raise Unreadable(table.message)
        return table.rows

    def _sample(self, info: TableInfo) -> TableSample:
        is_sqlite = self.schema.dialect == "sqlite"
        definition, generated = self._from_sqlite(info) if is_sqlite else self._from_duckdb(info)
        opaque = [not is_sqlite and not _NATIVE.fullmatch(column.type) for column in info.columns]
        return TableSample(info, definition, [] if info.is_view else self._rows(info, opaque), generated, opaque)

    def _from_sqlite(self, info: TableInfo) -> tuple[list[str], list[str]]:
        name = literal(info.name)
        definition = self._texts(
            f"SELECT sql FROM sqlite_master WHERE tbl_name = {name} COLLATE NOCASE"
            " AND (type IN ('table', 'view') OR sql LIKE 'CREATE UNIQUE INDEX%') ORDER BY type = 'index'"
        )
        return definition, self._texts(f"SELECT name FROM pragma_table_xinfo({name}) WHERE hidden > 1")

    def _from_duckdb(self, info: TableInfo) -> tuple[list[str], list[str]]:
        here = f"database_name = current_database() AND schema_name = {literal(info.namespace or 'main')}"
        name = literal(info.name)
        if info.is_view:
            return self._texts(f"SELECT sql FROM duckdb_views() WHERE {here} AND view_name = {name}"), []
        own = f"WHERE {here} AND table_name = {name}"
        definition = self._texts(f"SELECT sql FROM duckdb_tables() {own}")
        if "nextval(" in "".join(definition):
            definition[:0] = self._texts("SELECT sql FROM duckdb_sequences() WHERE database_name = current_database()")
        definition += self._texts(f"SELECT sql FROM duckdb_indexes() {own} AND is_unique")
        return definition, self._texts(f"SELECT column_name FROM duckdb_columns() {own} AND is_generated")

    def _texts(self, sql: str) -> list[str]:
        return [text for (text,) in self.read(sql)]

    def _rows(self, info: TableInfo, opaque: list[bool]) -> list[Row]:
        columns = [
            f"CAST({identifier(column.name)} AS VARCHAR)" if as_text else identifier(column.name)
            for column, as_text in zip(info.columns, opaque, strict=True)
        ]
        found = self._run(f"SELECT {', '.join(columns)} FROM {_sql_name(info)} LIMIT {_SAMPLE_ROWS}")
        rows = [tuple(map(_shortened, row)) for row in found]
        return rows or [tuple(_stand_in(column.type) for column in info.columns)]


@lru_cache(maxsize=_DATABASES_KEPT)
def _kept(source: Source, schema: Schema) -> Catalog:
    return Catalog(schema)


def catalog_of(engine: Engine, source: Source) -> Catalog:
    catalog = _kept(source, engine.schema())
    catalog.engine = engine
    return catalog


def _sql_name(info: TableInfo) -> str:
    return ".".join(map(identifier, filter(None, (info.namespace, info.name))))


def _shortened(value: Any) -> Any:
    """A value that a short script can hold."""
    if isinstance(value, str):
        return value[:_LONGEST_CELL].replace("\0", "")
    if isinstance(value, bytes):
        return value[:32]
    if isinstance(value, WrittenTime):
        kind = date if value.kind == "date" else datetime
        ends = dict(zip(INFINITIES, (kind.max, kind.min), strict=True))
        return ends.get(value.text) or kind.fromisoformat(value.text)
    return 0.0 if isinstance(value, float) and not math.isfinite(value) else value


def _stand_in(declared: str) -> Any:
    """A value of the declared type, for a table that has no rows yet."""
    return next((value for word, value in _STAND_INS.items() if word in declared.upper()), 10)


_ENOUGH_ROWS = 100  # fewer follow many a rule by chance
_MOST_CATEGORIES = 12


class Regularities:
    """Rules that a table's real rows all follow, though nothing declares them, so that a witness keeps them too."""

    def __init__(self, columns: Sequence[Row]) -> None:
        self._columns = columns if len(columns[0]) >= _ENOUGH_ROWS else []
        self._counts = [len(set(column)) for column in self._columns]
        self._decides: dict[tuple[int, int], bool] = {}

    def is_category(self, column: int) -> bool:
        return bool(self._columns) and self._counts[column] <= _MOST_CATEGORIES

    def decides(self, one: int, other: int) -> bool:
        """Whether rows often share one column's value and then share the other's, as a visit's events do a browser."""
        if not self._columns or one == other:
            return False
        if (one, other) not in self._decides:
            ours, theirs = self._columns[one], self._columns[other]
            self._decides[one, other] = (
                self._counts[other] > 1
                and 2 * self._counts[one] < len(ours)
                and len(set(zip(ours, theirs, strict=True))) == self._counts[one]
            )
        return self._decides[one, other]

    def followed(self, row: Row, real: Row) -> Row:
        """The row, with the cells that a change to `real` calls for."""
        values = list(row)
        for category, column, examples in self._presences:
            example = examples.get(values[category], values[column])
            if (example is None) != (values[column] is None):
                values[column] = example
        for earlier, later in self._sequences:
            # A cell that was taken from another table may be of another kind.
            is_comparable = len(_kinds((values[earlier], values[later], real[earlier], real[later]))) == 1
            if is_comparable and values[earlier] and values[later] and values[earlier] > values[later]:
                gap = real[later] - real[earlier] if real[earlier] and real[later] else timedelta()
                if values[earlier] == real[earlier] and real[later] and values[later] != real[later]:
                    values[earlier] = _moved(values[later], -gap)
                else:
                    values[later] = _moved(values[earlier], gap)
        return tuple(values)

    @cached_property
    def _presences(self) -> list[tuple[int, int, dict[Any, Any]]]:
        """Columns that are NULL in some categories and never in others: only a returned order has a return date."""
        found = []
        optional = [n for n, column in enumerate(self._columns) if None in column and self._counts[n] > 1]
        for category, labels in enumerate(self._columns):
            for column in optional if self.is_category(category) else ():
                pairs = list(zip(labels, self._columns[column], strict=True))
                cases = {(label, value is None) for label, value in pairs}
                if category != column and len(cases) == self._counts[category]:
                    found.append((category, column, dict(pairs)))
        return found

    @cached_property
    def _sequences(self) -> list[tuple[int, int]]:
        """Pairs of dates that are always in this order, the earliest first."""
        kinds = [_kinds(column) for column in self._columns]
        dates = [n for n, kind in enumerate(kinds) if len(kind) == 1 and issubclass(next(iter(kind))[0], date)]
        pairs = [
            (a, b)
            for a, b in permutations(dates, 2)
            if kinds[a] == kinds[b]
            and all(x <= y for x, y in zip(self._columns[a], self._columns[b], strict=True) if x and y)
        ]
        return sorted(pairs, key=lambda pair: sum(later == pair[0] for _, later in pairs))


def _kinds(values: Row) -> set[tuple[type, bool]]:
    """Each value's type, and whether it has a time zone. Python orders dates only within one kind."""
    return {(type(value), getattr(value, "tzinfo", None) is not None) for value in values if value is not None}


def _moved(moment: date, gap: timedelta) -> date:
    with suppress(OverflowError):  # 9999-12-31 often stands for "no end"
        return moment + gap
    return moment
