"""Finds what a query does to one of its columns: rounds, divides, sums, truncates a date or fills in NULL."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum

from sqlglot import exp

from sqljury.core.sql.column_names import names_a_ratio
from sqljury.core.sql.lineage import BaseColumn, Definition, Lineage
from sqljury.core.sql.literals import Choice, branches, fills, is_literal, power_of_ten
from sqljury.core.sql.precision import rounding_at

_PERIODS = ("year", "quarter", "month")
_YEAR_UNITS = ("year", "years", "yr", "y", "isoyear")
_BUCKET_WIDTHS = {"1 year": "year", "1 quarter": "quarter", "3 month": "quarter", "1 month": "month"}
_FIRST_DAY_FORMATS = {"%Y-%m-01": "month", "%Y-01-01": "year"}


def takes_a_year(node: exp.Expr) -> bool:
    """Whether it takes the year out of a date, alone or into a label."""
    if isinstance(node, exp.Extract):
        return node.name.lower() in _YEAR_UNITS
    if isinstance(node, exp.TimeToStr | exp.ToChar):
        return any(sign in node.text("format") for sign in ("%Y", "%G", "YYYY"))
    if isinstance(node, exp.Substring | exp.Left):
        return node.text("start") in ("", "1") and "4" in (node.text("length"), node.text("expression"))
    if isinstance(node, exp.Anonymous) and node.name.lower() in ("date_part", "datepart") and node.expressions:
        return node.expressions[0].name.lower() in _YEAR_UNITS
    return isinstance(node, exp.Year) or (isinstance(node, exp.Anonymous) and node.name.lower() == "isoyear")


def period_at(node: exp.Expr) -> str | None:
    if isinstance(node, exp.DateTrunc | exp.TimestampTrunc | exp.DatetimeTrunc):
        unit = node.text("unit").lower().removesuffix("s")
        return unit if unit in _PERIODS else None
    # With an origin or an offset, a bucket need not start where its period does.
    if isinstance(node, exp.DateBin) and len(list(node.iter_expressions())) == 2:
        return _BUCKET_WIDTHS.get(f"{node.this.name} {node.this.text('unit')}".strip().lower().removesuffix("s"))
    if isinstance(node, exp.TimeToStr):
        return _FIRST_DAY_FORMATS.get(node.text("format"))
    if isinstance(node, exp.DPipe) and isinstance(node.this, exp.TimeToStr):
        return _FIRST_DAY_FORMATS.get(node.this.text("format") + node.text("expression"))
    if isinstance(node, exp.DateFromParts) and node.text("day") == "1":
        return "year" if node.text("month") == "1" else "month"
    if isinstance(node, exp.Anonymous) and node.name.lower() in ("date", "datetime") and node.expressions:
        found = re.fullmatch("start of (month|year)", node.expressions[-1].name.lower())
        return found and found[1]
    return None


class ValueKind(Enum):
    TOTAL = "total"  # a SUM or a COUNT
    AVERAGE = "average"
    RATIO = "ratio"
    EXTREME = "minimum or maximum"
    STORED = "stored value"
    OTHER = "value"


@dataclass(frozen=True)
class Origin:
    kind: ValueKind = ValueKind.OTHER
    ratio: bool = False
    exponent: int = 0  # the power of ten that the query has multiplied it by
    places: int | None = None  # the decimal place that the column's values are rounded to
    roundings: tuple[exp.Expr, ...] = ()  # the nodes that do so
    cut: bool = False  # digits are cut off, not rounded
    period: str | None = None  # year, quarter or month, if dates are truncated to it
    fills: frozenset[str] = frozenset()  # texts that stand in for NULL

    @property
    def hundredfold(self) -> bool:
        return self.exponent == 2


_SEE_THROUGH = (
    exp.Alias,
    exp.Paren,
    exp.Window,
    exp.Filter,
    exp.WithinGroup,
    exp.IgnoreNulls,
    exp.Nullif,
    exp.Neg,
    exp.Abs,
)
_DATE_WRAPPERS = (exp.Date, exp.TsOrDsToDate, exp.TsOrDsToTimestamp, exp.AtTimeZone)
_PICKS_A_ROW = (exp.AnyValue, exp.First, exp.Last, exp.FirstValue, exp.LastValue, exp.Lag, exp.Lead)
_EXTREMES = (exp.Min, exp.Max, exp.ArgMin, exp.ArgMax)
_UNKNOWN_TO_SQLGLOT = {
    "mean": ValueKind.AVERAGE,
    "favg": ValueKind.AVERAGE,
    "total": ValueKind.TOTAL,
    "fsum": ValueKind.TOTAL,
}


class Origins:
    def __init__(self, lineage: Lineage) -> None:
        self._lineage = lineage
        # Each level of a chain of CTEs may use a column twice, which doubles the paths to it.
        self._origins: dict[int, Origin] = {}
        self._sources: dict[int, int] = {}

    def of(self, definitions: Iterable[Definition]) -> Origin:
        return _merged([self._origin(definition) for definition in definitions if not is_literal(definition)])

    def source(self, node: Definition) -> int:
        """Returns a number that two equal expressions share, whatever the aliases and CTEs on the way."""
        if isinstance(node, BaseColumn):
            return hash(node)
        if id(node) not in self._sources:
            self._sources[id(node)] = 0
            self._sources[id(node)] = self._find_source(node)
        return self._sources[id(node)]

    def _find_source(self, node: exp.Expr) -> int:
        if isinstance(node, exp.Alias | exp.Paren):
            return self.source(node.this)
        if isinstance(node, exp.Column) and not node.is_star:
            return self._source_of_branches(self._lineage.resolve(node))
        if isinstance(node, exp.Subquery) and len(outputs := self._lineage.outputs(node)) == 1:
            return self._source_of_branches(outputs[0].definitions)
        if isinstance(node, exp.Count) and (node.this is None or node.this.is_int or node.this.is_star):
            return hash("count(*)")
        text = node.name if node.is_string else node.name.lower()
        return hash((node.key, text if isinstance(node.this, str) else "", *map(self.source, node.iter_expressions())))

    def _source_of_branches(self, definitions: Iterable[Definition]) -> int:
        sources = tuple(map(self.source, definitions))
        return sources[0] if len(sources) == 1 else hash(sources)

    def _origin(self, node: Definition) -> Origin:
        if isinstance(node, BaseColumn):
            return Origin(ValueKind.STORED, ratio=names_a_ratio(node.name))
        if id(node) not in self._origins:
            self._origins[id(node)] = Origin()
            self._origins[id(node)] = self._find_origin(node)
        return self._origins[id(node)]

    def _find_origin(self, node: exp.Expr) -> Origin:
        if rounding := rounding_at(node, self._lineage.schema.dialect):
            inner = self._origin(rounding.operand)
            places = rounding.places if inner.places is None else min(inner.places, rounding.places)
            return replace(inner, places=places, roundings=(node, *inner.roundings))
        if period := period_at(node):
            return Origin(period=period)
        match node:
            case exp.Column():
                inner = self.of(self._lineage.resolve(node))
                return replace(inner, ratio=True) if names_a_ratio(node.name) else inner
            case exp.Query():
                return self.of(found for output in self._lineage.outputs(node)[:1] for found in output.definitions)
            case exp.Cast():
                inner = self._origin(node.this)
                # CAST(ROUND(x) AS INTEGER) would round again by itself, and so would a four-byte FLOAT.
                repeats = inner.roundings and node.is_type("float", *exp.DataType.INTEGER_TYPES)
                return replace(inner, roundings=(node, *inner.roundings)) if repeats else inner
            case exp.Coalesce() | exp.Case() | exp.If():
                return self._chosen(node)
            case exp.Greatest() | exp.Least():
                return replace(self.of(node.iter_expressions()), kind=ValueKind.EXTREME)
            case exp.DPipe() | exp.Concat():
                parts = [part for part in node.iter_expressions() if not _is_a_sign(part)]
                return replace(self._origin(parts[0]), period=None) if len(parts) == 1 else Origin()
            case exp.Format() if len(node.expressions) == 1:
                return replace(self._origin(node.expressions[0]), period=None)
            case exp.Anonymous() if node.name.lower() == "printf" and len(node.expressions) == 2:
                return replace(self._origin(node.expressions[1]), period=None)
            case exp.Mul() | exp.Div() | exp.SafeDivide():
                return self._product(node)
            case exp.Add() | exp.Sub():
                return self._sum(node)
            case exp.Avg():
                return Origin(ValueKind.AVERAGE, True, self._origin(node.this).exponent)
            case exp.Median() | exp.Quantile() | exp.PercentileCont() | exp.PercentileDisc():
                return Origin(ValueKind.AVERAGE, self._origin(node.this).ratio, self._origin(node.this).exponent)
            case exp.Trunc() | exp.Floor() | exp.Ceil():
                inner = self._origin(node.this)
                return Origin(inner.kind, inner.ratio, inner.exponent, cut=True)
            case exp.Sum():
                return Origin(ValueKind.TOTAL, self._origin(node.this).ratio, self._origin(node.this).exponent)
            case exp.Count() | exp.CountIf():
                return Origin(ValueKind.TOTAL)
            case exp.Anonymous():
                kind = _UNKNOWN_TO_SQLGLOT.get(node.name.lower(), ValueKind.OTHER)
                return Origin(kind, ratio=kind is ValueKind.AVERAGE)
            case exp.TimeToStr():
                return Origin(period=self._origin(node.this).period)
        if isinstance(node, _SEE_THROUGH + _DATE_WRAPPERS) and node.this is not None:
            return self._origin(node.this)
        if isinstance(node, _EXTREMES + _PICKS_A_ROW):
            return replace(
                self._origin(node.this), kind=ValueKind.EXTREME if isinstance(node, _EXTREMES) else ValueKind.STORED
            )
        return Origin()

    def _chosen(self, node: Choice) -> Origin:
        values = branches(node)
        inner = self.of(values)
        if all(map(is_literal, values)) and 2 in map(power_of_ten, values):
            inner = replace(inner, exponent=2)  # THEN 100 ELSE 0, to be averaged
        return replace(inner, fills=inner.fills | {fill.name for fill in fills(node)})

    def _sum(self, node: exp.Expr) -> Origin:
        terms = [self._origin(term) for term in node.iter_expressions() if not is_literal(term)]
        if len(terms) == 1 and any(term.is_int for term in node.iter_expressions()):
            return replace(terms[0], period=None)  # 100 - ROUND(x, 1) is still rounded
        merged = _merged(terms)
        # This month's sum less last month's is a change, and a missing change is not 0.
        is_change = isinstance(node, exp.Sub) and self.source(node.this) == self.source(node.expression)
        return Origin(ValueKind.OTHER if is_change else merged.kind, any(term.ratio for term in terms), merged.exponent)

    def _product(self, node: exp.Expr) -> Origin:
        left, right = node.this, node.expression
        divides = not isinstance(node, exp.Mul)
        if not divides and self._lineage.is_constant(left):
            left, right = right, left
        inner, shift, sign = self._origin(left), self._power_of_ten(right), -1 if divides else 1
        if not self._lineage.is_constant(right):
            exponent = (power_of_ten(left) or inner.exponent) + sign * self._origin(right).exponent
            divides = divides or self._is_reciprocal(left) or self._is_reciprocal(right)
            return Origin(ValueKind.RATIO, True, exponent) if divides else Origin(exponent=exponent)
        exponent = inner.exponent + sign * (shift or 0)
        if inner.places is None or shift is None:
            return Origin(inner.kind, inner.ratio, exponent, cut=inner.cut)
        return replace(inner, exponent=exponent, places=inner.places - sign * shift)

    def _power_of_ten(self, node: exp.Expr) -> int | None:
        """Returns the exponent of a power of ten, even one that the query names elsewhere."""
        while self._lineage.is_constant(node) and isinstance(same := self._lineage.same_as(node), exp.Expr):
            node = same
        return power_of_ten(node)

    def _is_reciprocal(self, node: exp.Expr) -> bool:
        inner = node.unnest()
        return isinstance(inner, exp.Div) and power_of_ten(inner.this) == 0 and self._origin(inner).ratio


def _is_a_sign(node: exp.Expr) -> bool:
    """Whether it is a text with no digit, such as a % or a unit that is joined to a number."""
    return node.is_string and not any(map(str.isdigit, node.name))


def _merged(origins: list[Origin]) -> Origin:
    """Returns what holds for every branch."""
    if len(origins) <= 1:
        return origins[0] if origins else Origin()
    kinds, periods = {origin.kind for origin in origins}, {origin.period for origin in origins}
    places = [origin.places for origin in origins]
    return Origin(
        kind=kinds.pop() if len(kinds) == 1 else ValueKind.OTHER,
        ratio=all(origin.ratio for origin in origins),
        exponent=min(origin.exponent for origin in origins),
        places=None if None in places else max(place for place in places if place is not None),
        roundings=tuple({id(node): node for origin in origins for node in origin.roundings}.values()),
        cut=any(origin.cut for origin in origins),
        period=periods.pop() if len(periods) == 1 else None,
        fills=frozenset().union(*(origin.fills for origin in origins)),
    )
