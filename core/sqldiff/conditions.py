"""Gives each way of writing a condition one form, so that `year(x) = 2024` and its range of dates are equal."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import reduce

from sqlglot import exp

# Whether an expression is a DATE, an integer, or anything else.
TypeOf = Callable[[exp.Expr], type[date] | type[int] | None]

MIRRORED: dict[type[exp.Expr], type[exp.Expr]] = {
    exp.LT: exp.GT,
    exp.GT: exp.LT,
    exp.LTE: exp.GTE,
    exp.GTE: exp.LTE,
    exp.EQ: exp.EQ,
    exp.NEQ: exp.NEQ,
}
_NEGATED: dict[type[exp.Expr], type[exp.Expr]] = {
    exp.LT: exp.GTE,
    exp.GTE: exp.LT,
    exp.GT: exp.LTE,
    exp.LTE: exp.GT,
    exp.EQ: exp.NEQ,
    exp.NEQ: exp.EQ,
}
_MONTHS = {"MONTH": 1, "QUARTER": 3, "YEAR": 12}
_PARTS: dict[type[exp.Expr], str] = {exp.Year: "YEAR", exp.Month: "MONTH", exp.Quarter: "QUARTER", exp.Day: "DAY"}
# For each format that sorts as time does: its unit, and what completes it to a date.
_FORMATS = {"%Y": ("YEAR", "-01-01"), "%Y-%m": ("MONTH", "-01"), "%Y-%m-%d": ("DAY", "")}
_IMPLICIT = (exp.TsOrDsToDate, exp.TsOrDsToTimestamp)  # sqlglot's own, around the argument of a date function


def simplified(node: exp.Expr, *, dates_are_text: bool) -> exp.Expr:
    """Returns one form for a node whose children already have theirs."""
    if isinstance(node, exp.Paren):
        return node.unnest()
    if isinstance(node, exp.Cast | exp.Date | exp.TsOrDsToDate) and _is_to_date(node):
        if (cut := _cut(node.this)) and cut[0] in (*_MONTHS, "WEEK", "DAY"):
            return node.this  # type: ignore[no-any-return]
        if isinstance(node.this, exp.Literal):
            return _moment_literal(moment) if (moment := _moment(node.this)) and moment.time() == time() else node
        return exp.cast(node.this, "DATE", copy=False) if isinstance(node, exp.Date) else node
    if isinstance(node, exp.Cast) and node.is_type(*exp.DataType.TEMPORAL_TYPES) and (moment := _moment(node.this)):
        return _moment_literal(moment)
    if isinstance(node, exp.Literal) and not dates_are_text and (moment := _moment(node)):
        return _moment_literal(moment)
    if isinstance(node, exp.DateTrunc | exp.TimestampTrunc):
        inner, unit = node.this, node.text("unit").upper()
        return exp.Anonymous(this="DATE_TRUNC", expressions=[exp.Literal.string(unit.lower()), inner])
    if part := _PARTS.get(type(node)):
        return exp.Anonymous(this=part, expressions=[_bare(node.this)])
    if isinstance(node, exp.Extract) and node.name.upper() in _PARTS.values():
        return exp.Anonymous(this=node.name.upper(), expressions=[node.expression])
    if isinstance(node, exp.If) and not isinstance(node.parent, exp.Case) and node.args.get("false"):
        return exp.Case(ifs=[exp.If(this=node.this, true=node.args["true"])], default=node.args["false"])
    if isinstance(node, exp.Case) and node.this:
        ifs = [
            exp.If(this=exp.EQ(this=node.this.copy(), expression=i.this), true=i.args["true"]) for i in node.args["ifs"]
        ]
        return exp.Case(ifs=ifs, default=node.args.get("default"))
    return node


def conjuncts(node: exp.Expr, type_of: TypeOf, *, negated: bool = False) -> list[exp.Expr]:
    """Returns the simple conditions that must all hold for this one to hold."""
    node = node.unnest() if isinstance(node, exp.Paren) else node
    if node.args.get("negate"):
        node, negated = node.copy(), not negated
        node.set("negate", None)
    if isinstance(node, exp.Not):
        return conjuncts(node.this, type_of, negated=not negated)
    if isinstance(node, exp.And | exp.Or):
        sides = [conjuncts(side, type_of, negated=negated) for side in (node.this, node.expression)]
        return sides[0] + sides[1] if isinstance(node, exp.And) != negated else [_any_of(sides)]
    if isinstance(node, exp.Between):
        low = exp.GTE(this=node.this.copy(), expression=node.args["low"].copy())
        high = exp.LTE(this=node.this.copy(), expression=node.args["high"].copy())
        return conjuncts(exp.And(this=low, expression=high), type_of, negated=negated)
    if isinstance(node, exp.In) and (values := node.expressions):
        if negated or len(values) == 1:
            equals = [exp.EQ(this=node.this.copy(), expression=value.copy()) for value in values]
            return [one for equal in equals for one in conjuncts(equal, type_of, negated=negated)]
        return [exp.In(this=node.this.copy(), expressions=sorted({v.copy() for v in values}, key=str))]
    if isinstance(node, exp.EQ | exp.NEQ) and isinstance(node.expression, exp.Boolean):
        return conjuncts(node.this, type_of, negated=negated ^ (node.expression.this != isinstance(node, exp.EQ)))
    if isinstance(node, exp.Is) and isinstance(node.expression, exp.Boolean) and not negated:
        return conjuncts(node.this, type_of, negated=not node.expression.this)
    if isinstance(node, exp.Binary) and type(node) in _NEGATED:
        kind = _NEGATED[type(node)] if negated else type(node)
        return _comparison(kind, node.this, node.expression, type_of)
    if isinstance(node, exp.Boolean) and node.this != negated:
        return []
    return [exp.Not(this=node.copy()) if negated else node]


def all_of(conditions: list[exp.Expr]) -> exp.Expr:
    return reduce(lambda a, b: exp.And(this=a, expression=b), [c.copy() for c in conditions] or [exp.true()])


def _any_of(sides: list[list[exp.Expr]]) -> exp.Expr:
    options = [all_of(side) for side in sides]
    if all(isinstance(one, exp.EQ | exp.In) and one.this == options[0].this for one in options):
        values = {value.copy() for one in options for value in (one.expressions or [one.expression])}
        if all(isinstance(value, exp.Literal) for value in values):
            return exp.In(this=options[0].this.copy(), expressions=sorted(values, key=str))
    return exp.Or(this=options[0], expression=options[1])


def _comparison(kind: type[exp.Expr], left: exp.Expr, right: exp.Expr, type_of: TypeOf) -> list[exp.Expr]:
    if left.is_string or left.is_number:
        kind, left, right = MIRRORED[kind], right, left
    if left == right and isinstance(left, exp.Literal) and kind is exp.EQ:
        return []
    with suppress(OverflowError, ValueError):  # the end of the calendar
        if bounds := list(_bounds(kind, left, right, type_of)):
            return bounds
    filler = left.expressions[0] if isinstance(left, exp.Coalesce) and len(left.expressions) == 1 else None
    if filler and _holds(kind, filler, right):
        is_null = exp.Is(this=left.this.copy(), expression=exp.null())
        return [_any_of([[is_null], _comparison(kind, left.this, right, type_of)])]
    if filler and _holds(_NEGATED[kind], filler, right):
        return _comparison(kind, left.this, right, type_of)
    if type_of(left) is int and right.is_int and kind in (exp.LT, exp.GT):
        step, kind = (-1, exp.LTE) if kind is exp.LT else (1, exp.GTE)
        right = exp.Literal.number(int(right.to_py()) + step)
    return [kind(this=left.copy(), expression=right.copy())]


def _holds(kind: type[exp.Expr], left: exp.Expr, right: exp.Expr) -> bool:
    """Whether both are numbers, or both are dates, and the comparison is true of them."""
    a, b = (float(one.to_py()) if one.is_number else _moment(one) for one in (left, right))
    if a is None or type(a) is not type(b):
        return False
    true_of = (exp.EQ, exp.LTE, exp.GTE) if a == b else (exp.NEQ, exp.LT, exp.LTE)
    return kind in ((exp.NEQ, exp.GT, exp.GTE) if a > b else true_of)  # type: ignore[operator]


def _bounds(kind: type[exp.Expr], left: exp.Expr, right: exp.Expr, type_of: TypeOf) -> Iterator[exp.Expr]:
    """Yields `x >= start` and `x < end` for a comparison of the day, month, quarter or year of x with a constant."""
    unit, inner, moment = "DAY", left, _moment(right)
    if isinstance(left, exp.Anonymous) and left.name == "YEAR" and right.is_int:
        unit, inner, moment = "YEAR", left.expressions[0], datetime(int(right.to_py()), 1, 1)
    elif isinstance(left, exp.TimeToStr) and right.is_string and left.text("format") in _FORMATS:
        unit, rest = _FORMATS[left.text("format")]
        inner, moment = _bare(left.this), _moment(exp.Literal.string(right.name + rest))
    elif cut := _cut(left):
        unit, inner = cut
    elif type_of(left) is not date or kind is exp.EQ:
        return
    if moment is None or unit not in (*_MONTHS, "DAY") or kind is exp.NEQ:
        return
    start, end = _period(moment, unit)
    if kind is exp.EQ and start != moment:
        return
    first = start if start == moment else end  # of the periods that start no earlier than the constant
    bounds: dict[type[exp.Expr], tuple[datetime | None, datetime | None]]
    bounds = {exp.EQ: (start, end), exp.GTE: (first, None), exp.GT: (end, None), exp.LT: (None, first)}
    for bound, at in zip((exp.GTE, exp.LT), bounds.get(kind, (None, end)), strict=True):
        if at and inner is left:
            yield bound(this=inner.copy(), expression=_moment_literal(at))
        elif at:
            yield from _comparison(bound, inner, _moment_literal(at), type_of)


def _period(moment: datetime, unit: str) -> tuple[datetime, datetime]:
    if unit == "DAY":
        day = datetime.combine(moment.date(), time())
        return day, day + timedelta(days=1)
    first = (moment.year * 12 + moment.month - 1) // _MONTHS[unit] * _MONTHS[unit]
    start, end = (datetime(month // 12, month % 12 + 1, 1) for month in (first, first + _MONTHS[unit]))
    return start, end


def _cut(node: exp.Expr) -> tuple[str, exp.Expr] | None:
    """Returns the unit and the value, if the node cuts a time down to the start of a period."""
    if isinstance(node, exp.Anonymous) and node.name == "DATE_TRUNC" and len(node.expressions) == 2:
        return node.expressions[0].name.upper(), node.expressions[1]
    return ("DAY", node.this) if isinstance(node, exp.Cast) and node.is_type("date") else None


def _is_to_date(node: exp.Expr) -> bool:
    return node.is_type("date") if isinstance(node, exp.Cast) else len(list(node.iter_expressions())) == 1


def _bare(node: exp.Expr) -> exp.Expr:
    return node.this if isinstance(node, _IMPLICIT) else node


def _moment(node: exp.Expr) -> datetime | None:
    if node.is_string and node.name[4:5] == "-" == node.name[7:8]:
        with suppress(ValueError):
            moment = datetime.fromisoformat(node.name)
            return None if moment.tzinfo else moment
    return None


def _moment_literal(moment: datetime) -> exp.Expr:
    return exp.Literal.string(moment.date().isoformat() if moment.time() == time() else moment.isoformat(" "))
