"""Reads what a witness is made from: each table's definition, keys, and a sample of its rows."""

import math
import operator
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property, lru_cache
from typing import Any

from sqljury.core.domain.cells import shown
from sqljury.core.domain.database import Schema, Source, TableInfo
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Row, Table
from sqljury.core.domain.values import INFINITIES, WrittenTime
from sqljury.core.engines.base import Engine, identifier, literal
from sqljury.core.messages import Words

MOST_ROWS = 3000  # of a larger table, only about so many are read
ENOUGH_ROWS = 50  # fewer follow many a rule by chance
EXPECTED_BY_CHANCE = 5  # what chance would give to so many rows, and none has, is ruled out

_DATABASES_KEPT = 8
_LONGEST_CELL = 2000
_ID = re.compile(r"(?:^|_)(?i:id)$|[a-z0-9]I[Dd]$|[^\x00-\x7f]ID$")
_NUMERIC = re.compile(r"U?(?:TINY|SMALL|BIG|HUGE)?INT(?:EGER)?|DOUBLE|FLOAT|DECIMAL\(.*\)")
_NATIVE = re.compile(rf"{_NUMERIC.pattern}|VARCHAR|BOOLEAN|DATE|TIMESTAMP(?:_\w+| WITH TIME ZONE)?")
_STAND_INS: dict[str, Sequence[Any]] = {
    "STAMP": [datetime(2024, month, 1) for month in (1, 2, 3)],
    "DATE": [date(2024, month, 1) for month in (1, 2, 3)],
    "BOOL": (True, False, True),
    "CHAR": "abc",
    "TEXT": "abc",
}


class NoSearch(Exception):
    """No witness can be looked for."""

    def __init__(self, why: Words) -> None:
        super().__init__(why)
        self.why = why


class TooSlow(Exception):
    """A query passed its limits. To go on without it would let the machine's speed decide what is found."""

    def __init__(self, failure: QueryFailure) -> None:
        super().__init__(failure)
        self.failure = failure


def within_limits(found: Table | QueryFailure) -> Table | QueryFailure:
    if isinstance(found, QueryFailure) and found.outcome in (Outcome.TIMEOUT, Outcome.OUT_OF_MEMORY):
        raise TooSlow(found)
    return found


@dataclass(eq=False)
class TableSample:
    """A table or view. Its columns are known by position."""

    info: TableInfo
    definition: list[str]  # the statements that create it
    rows: list[Row]
    generated: list[str]  # columns that the engine fills in
    opaque: list[bool]  # columns read as text, such as lists and enums, for which no value can be made up
    size: int  # the rows in the user's table

    @property
    def is_whole(self) -> bool:
        return self.size <= MOST_ROWS

    @property
    def is_large(self) -> bool:
        return self.size >= ENOUGH_ROWS

    @property
    def is_made_up(self) -> bool:
        return not self.size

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

    def is_never_null(self, column: int) -> bool:
        """Whether the column has no NULL. False when the sample is only a part of the table."""
        return self.is_whole and not self.has_null[column]

    def never_equal(self, one: int, other: int) -> bool:
        """Whether two columns differ in every row, as a flight's origin and destination do."""
        return not self.is_made_up and not any(map(operator.eq, self._columns[one], self._columns[other]))

    def never_repeats(self, column: int) -> bool:
        return len(self.values[column]) == len(self.rows) and not self.is_made_up

    def decides(self, one: int, other: int) -> bool:
        """Whether rows often share one column's value and then share the other's, as a visit's events do a browser."""
        ours, theirs = self._columns[one], self._columns[other]
        count = len(self.values[one]) + self.has_null[one]
        is_telling = self.is_large and 2 * count < len(ours) and len(self.values[other]) + self.has_null[other] > 1
        return is_telling and len(set(zip(ours, theirs, strict=True))) == count

    def never_repeat_together(self, one: int, other: int) -> bool:
        """Whether no two rows share both values, although chance would have made several do so."""
        ours, theirs, count = self._columns[one], self._columns[other], len(self.rows)
        if not self.is_large or len(set(zip(ours, theirs, strict=True))) < count:
            return False
        pairs = [sum(math.comb(n, 2) for n in Counter(column).values()) for column in (ours, theirs)]
        return pairs[0] * pairs[1] >= EXPECTED_BY_CHANCE * math.comb(count, 2)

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

    def rows_with(self, sample: TableSample, column: int, values: Iterable[Any], most: int) -> list[Row]:
        """The table's rows that have one of the values in the column."""
        listed = ", ".join(sql_value(value) for value in dict.fromkeys(values) if value is not None) or "NULL"
        test = f"{identifier(sample.info.columns[column].name)} IN ({listed})"
        return self._rows(sample.info, sample.opaque, f"{sample.sql_name} WHERE {test} LIMIT {most}")

    def _run(self, sql: str) -> list[Row]:
        table = within_limits(self.engine.run(sql))
        if not isinstance(table, Table):
            raise NoSearch(table.first_line)
        return list(table.rows)

    def _sample(self, info: TableInfo) -> TableSample:
        is_sqlite = self.schema.dialect == "sqlite"
        definition, generated = self._from_sqlite(info) if is_sqlite else self._from_duckdb(info)
        opaque = [not is_sqlite and not _NATIVE.fullmatch(column.type) for column in info.columns]
        if info.is_view:
            return TableSample(info, definition, [], generated, opaque, 0)
        source = _sql_name(info)
        size = self._run(f"SELECT COUNT(*) FROM {source}")[0][0]
        if size > MOST_ROWS:
            # From all over the table, whose first rows are often its oldest. The factor scatters the rows' numbers.
            source = (
                f"(SELECT *, ROW_NUMBER() OVER () AS sqljury_row FROM {source}) AS numbered"
                f" WHERE sqljury_row * 2654435761 % 4294967296 < {2**32 * MOST_ROWS // size}"
            )
        rows = self._rows(info, opaque, source) or [
            tuple(_stand_in(one.type, n) for one in info.columns) for n in range(3)
        ]
        return TableSample(info, definition, rows, generated, opaque, size)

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

    def _rows(self, info: TableInfo, opaque: list[bool], source: str) -> list[Row]:
        columns = [
            f"CAST({identifier(column.name)} AS VARCHAR)" if as_text else identifier(column.name)
            for column, as_text in zip(info.columns, opaque, strict=True)
        ]
        return [tuple(map(_shortened, row)) for row in self._run(f"SELECT {', '.join(columns)} FROM {source}")]


@lru_cache(maxsize=_DATABASES_KEPT)
def _kept(source: Source, schema: Schema) -> Catalog:
    return Catalog(schema)


def catalog_of(engine: Engine, source: Source) -> Catalog:
    catalog = _kept(source, engine.schema())
    catalog.engine = engine
    return catalog


def sql_value(value: Any) -> str:
    return literal(str(value)) if isinstance(value, str | date) else shown(value)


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


def _stand_in(declared: str, number: int) -> Any:
    """A value of the declared type, for a table that has no rows yet."""
    return next((values for word, values in _STAND_INS.items() if word in declared.upper()), (1, 2, 3))[number]
