"""What a result's column holds and is made of: its operations, its stored columns and its filters."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import islice

from sqlglot import exp

from sqljury.core.compare.result import Column, Result
from sqljury.core.sql.meanings import meaning_of
from sqljury.core.sql.origin import ValueKind

_SAMPLE = 20  # values that tell whether a text column holds figures
_FIGURE = re.compile(r"[-+−]?[$¥￥€£]?\s?[-+]?\d[\d,.]*\s?[^\d\s年月]{0,3}")
_OPERATIONS: dict[str, tuple[type[exp.Expr], ...]] = {
    "avg": (exp.Avg,),
    "median": (exp.Median, exp.Quantile, exp.PercentileCont, exp.PercentileDisc),
    "min": (exp.Min, exp.Least),
    "max": (exp.Max, exp.Greatest),
    "ratio": (exp.Div, exp.SafeDivide),
    "count": (exp.Count, exp.CountIf),
    "change": (exp.Sub, exp.DateDiff, exp.TimestampDiff),
    "previous": (exp.Lag,),
    "rank": (exp.Rank, exp.DenseRank, exp.RowNumber),
}


class Holds(Enum):
    FIGURES = "figures"
    LABELS = "labels"  # text and dates


def holds(column: Column) -> Holds:
    if column.numbers:
        return Holds.FIGURES
    sample = islice((value for value in column.values if value is not None), _SAMPLE)
    are_figures = (isinstance(one, int) or (isinstance(one, str) and _FIGURE.fullmatch(one)) for one in sample)
    return Holds.FIGURES if all(are_figures) else Holds.LABELS


def look_alike(one: Column, other: Column) -> bool:
    """Whether the two seem to hold the same values, perhaps rounded or as percentages."""
    if one.checksum == other.checksum:
        return True
    if not one.largest or not (one.floating or other.floating) or len(one.numbers) != len(other.numbers):
        return False
    return any(
        all(abs(a * scale - b) <= 0.005 * other.largest for a, b in zip(one.numbers, other.numbers, strict=True))
        for scale in (1, 100, 0.01)
    )


def operations(column: Column) -> frozenset[str]:
    return frozenset(meaning_of(name) for node in column.nodes for name in _operations_at(node))


def _operations_at(node: exp.Expr) -> Iterator[str]:
    yield from (name for name, kinds in _OPERATIONS.items() if isinstance(node, kinds))
    if isinstance(node, exp.Window) and node.args.get("order") and isinstance(node.this, exp.Sum | exp.Avg | exp.Count):
        frame = node.args.get("spec")
        yield "moving" if frame and isinstance(frame.args.get("start"), exp.Expr) else "cumulative"


def ingredients(column: Column) -> frozenset[str]:
    """Its stored columns, its aggregates and the values that it filters on."""
    nodes = [node for node in column.nodes if isinstance(node, exp.AggFunc | exp.Distinct | exp.Window)]
    values = (value.name for value in values_tested(column.nodes + filters(column)))
    stored = (one.name for one in column.stored if one.table)
    return frozenset((*(node.key for node in nodes), *values, *stored))


def filters(column: Column) -> list[exp.Expr]:
    """Every part of the WHERE clauses that a figure may have passed through."""
    return column.result.derived(where_nodes) if holds(column) is Holds.FIGURES else []


def where_nodes(result: Result) -> list[exp.Expr]:
    clauses = result.lineage.tree.find_all(exp.Where) if result.lineage else ()
    return [node for where in clauses if not isinstance(where.parent, exp.Filter) for node in where.walk()]


def values_tested(nodes: list[exp.Expr]) -> Iterator[exp.Expr]:
    return (node for node in nodes if node.is_string and isinstance(node.parent, exp.EQ | exp.NEQ | exp.In))


def is_left_out(value: exp.Expr) -> bool:
    return isinstance(value.parent, exp.NEQ) != isinstance(value.parent and value.parent.parent, exp.Not)


def tested(column: Column) -> set[str]:
    """The stored columns that decide which rows its aggregates take."""
    conditions = [node.this for node in column.nodes if isinstance(node, exp.Where | exp.If | exp.CountIf)]
    lineage = column.result.lineage
    return {one.name for one in lineage.stored_in(conditions) if one.table} if lineage else set()


def filtered_on(column: Column) -> set[str]:
    return tested(column) | names_in(filters(column))


def column_names(result: Result) -> set[str]:
    return names_in(result.lineage.tree.walk() if result.lineage else ())


def names_in(nodes: Iterable[exp.Expr]) -> set[str]:
    return {node.name.lower() for node in nodes if isinstance(node, exp.Column)}


def counts(column: Column) -> bool | None:
    """Whether it counts rows or adds up a stored figure. None where it may do either, or neither."""
    if column.origin.kind is not ValueKind.TOTAL:
        return None
    if meaning_of("count") in column.derived(operations):
        return True
    return None if any(isinstance(node, exp.If | exp.Cast) for node in column.nodes) else False


def sums_ones(column: Column) -> bool:
    """Whether it counts by adding up a condition, as `sum(CASE WHEN late THEN 1 END)` does."""
    return column.origin.kind is ValueKind.TOTAL and {one.name for one in column.stored} <= tested(column)


def is_aggregated(column: Column) -> bool:
    return any(isinstance(node, exp.AggFunc) for node in column.nodes)


def is_typed_in(column: Column) -> bool:
    """Whether the query states its value and reads no data for it."""
    lineage = column.result.lineage
    return bool(lineage and column.definitions and all(map(lineage.is_constant, column.definitions)))


def are_one_kind(one: Column, other: Column) -> bool:
    """Whether both are counts, both sums, both ratios or the like, so that only their names tell them apart."""
    kinds = {kind_of(one), kind_of(other)}
    if kinds == {ValueKind.TOTAL, ValueKind.OTHER}:  # one total less another is a total too
        return is_aggregated(one) and is_aggregated(other)
    return len(kinds) == 1 and ValueKind.STORED not in kinds and {counts(one), counts(other)} != {True, False}


def kind_of(column: Column) -> ValueKind:
    """The kind of figure, with an average as the ratio that it may also be written as."""
    return ValueKind.RATIO if column.origin.kind is ValueKind.AVERAGE else column.origin.kind
