"""In a worker: the values of columns that hold a few labels, read from the start of each table."""

import re
import time
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace
from sqlglot import exp

from sqljury.core.domain.database import Database, TableInfo
from sqljury.core.domain.table import Table
from sqljury.core.engines.connect import connect
from sqljury.suites.building.personal import are_personal_values, is_personal_column, names_a_category

_ROWS_READ = 2000
_MOST_VALUES = 20
_LONGEST_VALUE = 40
_SECONDS_FOR_A_TABLE = 3.0
_SECONDS_IN_ALL = 20.0
_TEXT_TYPE = re.compile(r"(n?(var)?char|text|string|$)[^\[]*$", re.IGNORECASE)


def sample_values(database: Database) -> tuple[dict[str, tuple[str, ...]], int]:
    """The values by `table.column`, and the number of tables that could not be read in time."""
    source, schema = database.source, database.schema
    engine = connect(replace(source, limits=replace(source.limits, seconds=_SECONDS_FOR_A_TABLE)))
    samples: dict[str, tuple[str, ...]] = {}
    unread, until = 0, time.monotonic() + _SECONDS_IN_ALL
    for table in schema.tables:
        # LIMIT does not bound the work behind a view, or what BigQuery bills.
        if table.is_view or engine.dialect == "bigquery" or not (names := _eligible(table)):
            continue
        rows = exp.select(*(exp.column(name, quoted=True) for name in names)).limit(_ROWS_READ)
        query = rows.from_(exp.table_(table.name, table.namespace or None, quoted=True))
        found = engine.run(query.sql(schema.dialect)) if time.monotonic() < until else None
        if not isinstance(found, Table):
            unread += 1
            continue
        for name, cells in zip(names, zip(*found.rows, strict=True), strict=False):
            if values := _labels(name, cells):
                samples[".".join(filter(None, (table.namespace, table.name, name)))] = values
    return samples, unread


def _eligible(table: TableInfo) -> list[str]:
    return [c.name for c in table.columns if _TEXT_TYPE.match(c.type) and not is_personal_column(c.name)]


def _labels(column: str, cells: Sequence[object]) -> tuple[str, ...]:
    counts = Counter(cell for cell in cells if isinstance(cell, str) and cell.strip())
    values = tuple(sorted(counts))
    if len(values) > _MOST_VALUES or any(len(value) > _LONGEST_VALUE or not value.isprintable() for value in values):
        return ()
    # In a small table every column has few values. Labels are those that repeat, or that are named as such.
    repeats = counts.total() >= 3 * len(values)
    return values if (repeats or names_a_category(column)) and not are_personal_values(column, values) else ()
