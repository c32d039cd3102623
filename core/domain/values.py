"""Values of SQL that no type of Python's holds without loss."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

INFINITIES = ("infinity", "-infinity")
_INTERVAL = re.compile(
    r"(?:([+-]?\d+) years? ?)?(?:([+-]?\d+) mon(?:th)?s? ?)?(?:([+-]?\d+) days? ?)?"
    r"(?:([+-]?)(\d+):(\d\d):(\d\d)(?:\.(\d{1,6}))?)?"
)


@dataclass(frozen=True, slots=True)
class Interval:
    """An interval with months, which are no fixed number of days. One without them is a timedelta."""

    months: int
    rest: timedelta

    def __str__(self) -> str:
        years = int(self.months / 12)
        units = (("year", years), ("month", self.months - 12 * years))
        parts = [f"{count} {unit}{'s' * (abs(count) != 1)}" for unit, count in units if count]
        return " ".join([*parts, str(self.rest)] if self.rest else parts)


@dataclass(frozen=True, slots=True)
class WrittenTime:
    """A date or time as its engine writes it, because it is infinite, out of range or finer than a microsecond."""

    kind: str  # date, time, timestamp, timestamptz or interval
    text: str

    def __str__(self) -> str:
        return self.text


class RowValue(tuple[Any, ...]):
    """A row of unnamed fields inside a cell. It never equals a list, which is a plain tuple or list."""

    __slots__ = ()
    __hash__ = tuple.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RowValue) and tuple.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def interval(text: str) -> timedelta | Interval | WrittenTime:
    """Reads an interval as DuckDB and PostgreSQL write it: `1 year 2 mons -3 days +04:00:00`."""
    if not (found := _INTERVAL.fullmatch(text)):
        return WrittenTime("interval", text)
    years, months, days, hours, minutes, seconds = (int(part or 0) for part in found.group(1, 2, 3, 5, 6, 7))
    clock = timedelta(hours=hours, minutes=minutes, seconds=seconds, microseconds=int((found[8] or "").ljust(6, "0")))
    rest = timedelta(days) + (-clock if found[4] == "-" else clock)
    return Interval(12 * years + months, rest) if 12 * years + months else rest
