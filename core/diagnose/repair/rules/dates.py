"""Edits of how time is read: where a period ends, in what unit it is counted, and in which zone."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from sqlglot import exp

from sqljury.core.diagnose import FaultKind
from sqljury.core.diagnose.repair.edit import Edit
from sqljury.core.diagnose.repair.query import Query
from sqljury.core.diagnose.repair.rules.making import reword, suspicion, swap, with_change
from sqljury.core.domain.verdict import Change
from sqljury.core.sql.layout import Span

_COMPARISONS = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.EQ, exp.Between)
_WITH_A_UNIT = (exp.DateTrunc, exp.TimestampTrunc, exp.DateDiff, exp.Extract, exp.TimeToStr, exp.Anonymous)
_OTHER_UNITS = {
    "year": ("month", "isoyear"),
    "quarter": ("month",),
    "month": ("quarter", "week", "day", "year"),
    "week": ("month", "day"),
    "day": ("month", "week", "hour"),
    "hour": ("minute", "day"),
    "minute": ("hour", "second"),
    "dow": ("isodow",),
    "isodow": ("dow",),
    "%m": ("%Y-%m",),
    "%Y": ("%Y-%m",),
    "%Y-%m": ("%m", "%Y", "%Y-%m-%d"),
    "%Y-%m-%d": ("%Y-%m",),
}
_SECONDS = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}


def include_last_day(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Beside a timestamp, a date means the midnight at which that day begins."""
    if not isinstance(node, exp.LTE | exp.GT | exp.Between | exp.EQ) or query.type_of(node.this) == "date":
        return
    bound = node.args["high"] if isinstance(node, exp.Between) else node.expression
    if not (literal := _date_literal(bound)):
        return
    following = f"'{date.fromisoformat(literal.name) + timedelta(days=1)}'"
    tested, end = query.text(node.this), with_change(query, query.span(bound), Change(*query.span(literal), following))
    if isinstance(node, exp.Between | exp.EQ):
        new = f"{tested} >= {query.text(node.args.get('low') or bound)} AND {tested} < {end}"
    else:
        new = f"{tested} {'<' if isinstance(node, exp.LTE) else '>='} {end}"
    yield swap(query, node, new, FaultKind.DATE_BOUNDARY, 0.85 * suspicion(query, node))


def move_date_by_a_day(query: Query, node: exp.Expr) -> Iterator[Edit]:
    if _date_literal(node) is node:
        for days in (1, -1):
            new = f"'{date.fromisoformat(node.name) + timedelta(days=days)}'"
            yield swap(query, node, new, FaultKind.DATE_BOUNDARY, 0.08 * suspicion(query, node))


def drop_time_of_day(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Makes a date of a timestamp that is compared with a date, grouped by or counted."""
    if not isinstance(node, exp.Column) or query.type_of(node) != "timestamp":
        return
    beside = [one for one in node.parent.iter_expressions() if one is not node] if node.parent else []
    if isinstance(node.parent, _COMPARISONS):
        likelihood = 0.8 if any(query.type_of(one) == "date" and not _date_literal(one) for one in beside) else 0.04
    else:
        likelihood = 0.2 if isinstance(node.parent, exp.Distinct | exp.Group | exp.Select | exp.Alias) else 0
    if likelihood:
        new = f"DATE({query.text(node)})" if query.dialect == "sqlite" else f"CAST({query.text(node)} AS DATE)"
        yield swap(query, node, new, FaultKind.DATE_GRAIN, likelihood)


def change_unit(query: Query, node: exp.Expr) -> Iterator[Edit]:
    for word in query.words_in(node)[1:] if isinstance(node, _WITH_A_UNIT) else ():
        unit = word.text.strip("'")
        for new in _OTHER_UNITS.get(unit if "%" in unit else unit.lower(), ()):
            text = word.text.replace(unit, new.upper() if unit.isupper() and "%" not in unit else new)
            is_theirs = query.other and any(one.text.strip("'").lower() == new.lower() for one in query.other.words)
            likelihood = (0.5 if is_theirs else 0.1) * suspicion(query, node)
            yield reword(query, node, Span(word.start, word.end), text, FaultKind.DATE_GRAIN, likelihood)


def count_weekdays_from_monday(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Engines number the days of the week from Sunday as 0, or from Monday as 1."""
    if not isinstance(node, (*_WITH_A_UNIT, exp.DayOfWeek, exp.DayOfWeekIso)):
        return
    if {word.text.strip("'").lower() for word in query.words_in(node)} & {"dow", "isodow", "dayofweek", "%w"}:
        day = query.text(node)
        for new in (f"({day} + 6) % 7", f"({day} + 6) % 7 + 1", f"{day} + 1", f"{day} % 7"):
            yield swap(query, node, new, FaultKind.DATE_GRAIN, 0.4)


def measure_elapsed_time(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """A difference in days or hours counts the boundaries that were crossed, not the time that passed."""
    for word in query.words_in(node) if isinstance(node, exp.DateDiff) else ():
        unit = word.text.strip("'")
        if (seconds := _SECONDS.get(unit.lower(), 1)) > 1 and query.type_of(node.this) != "date":
            finer = with_change(
                query, query.span(node), Change(word.start, word.end, word.text.replace(unit, "second"))
            )
            yield swap(query, node, f"{finer} / {seconds}.0", FaultKind.DATE_GRAIN, 0.45 * suspicion(query, node))


def shifts_zone(query: Query, node: exp.Expr) -> bool:
    """Whether an expression moves a time to another zone, by name or by some hours."""
    if isinstance(node, exp.AtTimeZone | exp.ConvertTimezone):
        return True
    parts = [str(part).strip("'").lower() for part in query.meaning(node)]
    return not isinstance(node, exp.DateDiff | exp.Extract) and any(
        part.endswith((" hours", " hour"))
        or part in ("localtime", "attimezone")
        or ("interval" in parts and part in ("hour", "hours"))
        for part in parts
    )


def _date_literal(node: exp.Expr) -> exp.Literal | None:
    literal = node.this if isinstance(node, exp.Cast) else node
    if isinstance(literal, exp.Literal) and literal.is_string:
        with suppress(ValueError):
            day = date.fromisoformat(literal.name)
            return literal if str(day) == literal.name and date.min < day < date.max else None
    return None
