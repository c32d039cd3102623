"""Edits of how time is read: where a period ends, in what unit it is counted, and in which zone."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlglot import exp

from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.repair.edit import Edit
from sqljury.core.diagnose.repair.query import Query
from sqljury.core.diagnose.repair.rules.making import fault, reword, suspicion, swap, with_change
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
_HOURS_AHEAD_IN_JAPAN = 9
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
    yield swap(query, node, new, MistakeKind.DATE_BOUNDARY, 0.85 * suspicion(query, node))


def move_date_by_a_day(query: Query, node: exp.Expr) -> Iterator[Edit]:
    if _date_literal(node) is node:
        for days in (1, -1):
            new = f"'{date.fromisoformat(node.name) + timedelta(days=days)}'"
            yield swap(query, node, new, MistakeKind.DATE_BOUNDARY, 0.08 * suspicion(query, node))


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
        yield swap(query, node, new, MistakeKind.DATE_GRAIN, likelihood)


def change_unit(query: Query, node: exp.Expr) -> Iterator[Edit]:
    for word in query.words_in(node)[1:] if isinstance(node, _WITH_A_UNIT) else ():
        unit = word.text.strip("'")
        for new in _OTHER_UNITS.get(unit if "%" in unit else unit.lower(), ()):
            text = word.text.replace(unit, new.upper() if unit.isupper() and "%" not in unit else new)
            is_theirs = query.other and any(one.text.strip("'").lower() == new.lower() for one in query.other.words)
            likelihood = (0.5 if is_theirs else 0.1) * suspicion(query, node)
            yield reword(query, node, Span(word.start, word.end), text, MistakeKind.DATE_GRAIN, likelihood)


def count_weekdays_from_monday(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Engines number the days of the week from Sunday as 0, or from Monday as 1."""
    if not isinstance(node, (*_WITH_A_UNIT, exp.DayOfWeek, exp.DayOfWeekIso)):
        return
    if {word.text.strip("'").lower() for word in query.words_in(node)} & {"dow", "isodow", "dayofweek", "%w"}:
        day = query.text(node)
        for new in (f"({day} + 6) % 7", f"({day} + 6) % 7 + 1", f"{day} + 1", f"{day} % 7"):
            yield swap(query, node, new, MistakeKind.DATE_GRAIN, 0.4)


def measure_elapsed_time(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """A difference in days or hours counts the boundaries that were crossed, not the time that passed."""
    for word in query.words_in(node) if isinstance(node, exp.DateDiff) else ():
        unit = word.text.strip("'")
        if (seconds := _SECONDS.get(unit.lower(), 1)) > 1 and query.type_of(node.this) != "date":
            finer = with_change(
                query, query.span(node), Change(word.start, word.end, word.text.replace(unit, "second"))
            )
            yield swap(query, node, f"{finer} / {seconds}.0", MistakeKind.DATE_GRAIN, 0.45 * suspicion(query, node))


def count_whole_periods(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """DuckDB's DATE_DIFF counts the new years or months between two dates, and DATE_SUB those that are complete."""
    if isinstance(node, exp.DateDiff) and query.dialect == "duckdb":
        name, is_age = query.words_in(node)[0], node.text("unit").lower().rstrip("s") in ("year", "month")
        likelihood = (0.6 if is_age else 0.2) * suspicion(query, node)
        yield reword(query, node, Span(name.start, name.end), "DATE_SUB", MistakeKind.DATE_GRAIN, likelihood)


def shift_zone(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Reads a stored time in the other query's zone, or else in Japan's, where the day often changes with it."""
    source = query.source_of(node) if isinstance(node, exp.Column) else None
    if not source or not source.table or query.type_of(node) != "timestamp" or shifts_zone(query, node.parent or node):
        return
    theirs = query.other.derived(_offsets) if query.other else []
    for hours in theirs or [_HOURS_AHEAD_IN_JAPAN]:
        if query.dialect == "sqlite":
            new = f"DATETIME({query.text(node)}, '{hours:+} hours')"
        else:
            amount = abs(hours) if query.dialect in ("duckdb", "bigquery") else f"'{abs(hours)}'"
            new = f"{query.text(node)} {'+' if hours > 0 else '-'} INTERVAL {amount} HOUR"
        likelihood = 0.8 if theirs and not query.derived(_offsets) else 0.03 if query.other else 0.2
        yield swap(
            query, node, new, fault(query, MistakeKind.TIME_ZONE, query.subject(node), right=f"{hours:+}"), likelihood
        )


def _offsets(query: Query) -> list[int]:
    """The hours from UTC that a query shows: by a shift, a zone's name, or days that begin at another hour."""
    found = []
    for node in query.nodes:
        if isinstance(node, exp.Interval) and shifts_zone(query, node) and node.this and node.this.name.isdecimal():
            found.append(int(node.this.name) * (-1 if isinstance(node.parent, exp.Sub) else 1))
        elif node.is_string and "/" in node.name:
            with suppress(KeyError, ValueError, OSError):
                offset = ZoneInfo(node.name).utcoffset(datetime(2020, 1, 1)) or timedelta()
                found.append(offset // timedelta(hours=1))
        elif node.is_string and node.name.endswith(":00:00"):
            with suppress(ValueError):
                found.append((12 - datetime.fromisoformat(node.name).hour) % 24 - 12)
    return [hours for hours in dict.fromkeys(found) if 0 < abs(hours) <= 14]


def shifts_zone(query: Query, node: exp.Expr) -> bool:
    """Whether an expression moves a time to another zone, by name or by some hours."""
    if isinstance(node, exp.AtTimeZone | exp.ConvertTimezone):
        return True
    parts = [str(part).strip("'").lower() for part in query.meaning(node)]
    return not isinstance(node, exp.DateDiff | exp.Extract) and any(
        (part.endswith((" hours", " hour")) and part.rpartition(" ")[0][-1:].isdecimal())  # not a unit after a number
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
