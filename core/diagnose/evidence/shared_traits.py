"""Finds what the missing or extra rows have in common in the table that they come from."""

import math
from collections.abc import Iterator
from typing import Any

from sqlglot import exp

from sqljury.core.compare.align import loosely
from sqljury.core.compare.values import comparable
from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.evidence.failure import Failure, Finding, naming_columns, span_of, uses
from sqljury.core.domain.cells import quoted
from sqljury.core.domain.database import ColumnInfo, TableInfo
from sqljury.core.domain.table import Row
from sqljury.core.domain.verdict import Mistake
from sqljury.core.messages import Words, msg
from sqljury.core.sql.dialects import written

_MOST_ROWS = 1000
_ODDS = 20  # against any column setting these rows apart by chance
_NOT_NULL = object()


def shared_traits(failure: Failure) -> Iterator[Finding]:
    alignment, lineage = failure.alignment, failure.answer.lineage
    if bool(alignment.missing) == bool(alignment.extra) or max(len(failure.gold), len(failure.answer)) > _MOST_ROWS:
        return
    for pair in naming_columns(alignment):
        definitions = pair.answer.definitions
        if not lineage or len(definitions) != 1 or not (found := lineage.base_column(definitions[0])):
            continue
        theirs, ours = (set(map(loosely, column.values)) - {None} for column in (pair.gold, pair.answer))
        odd, usual = theirs ^ ours, theirs & ours
        rows = _rows(failure, *found, [*pair.gold.bag, *pair.answer.bag])
        odd_rows, usual_rows = (
            [row[1:] for row in rows if loosely(comparable(row[0])) in names] for names in (odd, usual)
        )
        columns = found[0].columns
        if (
            len(odd_rows) != len(odd)
            or math.comb(len(odd) + len(usual), len(odd)) < _ODDS * len(columns)
            or len(odd) < 2
        ):
            continue
        for n, column in enumerate(columns):
            for trait in _traits([row[n] for row in odd_rows], [row[n] for row in usual_rows]):
                yield _finding(failure, found[0], column, trait)


def _rows(failure: Failure, table: TableInfo, key: ColumnInfo, values: list[Any]) -> list[Row]:
    """The table's rows with these values in a column, each with that value first."""
    schema = failure.answer.schema
    literals = dict.fromkeys(exp.convert(one).sql(schema.dialect) for one in values if isinstance(one, str | int))
    name, columns = written(schema, key.name), ", ".join(written(schema, one.name) for one in table.columns)
    source = f"{written(schema, table.namespace, table.name)} WHERE {name} IN ({', '.join(literals)})"
    found = failure.table(f"SELECT {name}, {columns} FROM {source}") if literals else None
    return list(found.rows) if found else []


def _traits(odd: list[Any], usual: list[Any]) -> Iterator[object]:
    if all(value == odd[0] for value in odd) and odd[0] not in usual:
        yield odd[0]
    elif None not in odd and all(value is None for value in usual):
        yield _NOT_NULL


def _finding(failure: Failure, table: TableInfo, column: ColumnInfo, trait: object) -> Finding:
    name, query = f"{table.name}.{column.name}", failure.answer_query
    test: Words = (
        f"{name} IS NOT NULL"
        if trait is _NOT_NULL
        else f"{name} IS NULL"
        if trait is None
        else f"{name} = {quoted(trait)}"
    )
    span = next((span_of(query, node) for node in uses(query, table.name, column.name)), None) if query else None
    if failure.alignment.extra:
        evidence = msg("All the extra rows have {test}, and none of the gold's does.", test=test)
        return Finding(Mistake(MistakeKind.MISSING_FILTER.value, table.name, column.name), evidence, span=span)
    evidence = msg("All the missing rows have {test}, and none of the answer's does.", test=test)
    return Finding(Mistake(MistakeKind.EXTRA_FILTER.value, table.name, column.name), evidence, span=span)
