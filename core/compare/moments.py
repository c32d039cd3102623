"""Days and instants, however they are typed or written, as clock times in the suite's zone."""

import re
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqljury.core.compare.result import Column
from sqljury.core.domain.values import INFINITIES, WrittenTime

_YEAR_FIRST = re.compile(
    r"([0-9]{4})(?:-([0-9]{1,2})-([0-9]{1,2})|/([0-9]{1,2})/([0-9]{1,2})|年([0-9]{1,2})月([0-9]{1,2})日)"
    r"(?:[T ]([0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?) ?(Z|[+-][0-9]{2}(?::?[0-9]{2})?)?)?"
)
_PAST_MICROSECONDS = re.compile(r"\.[0-9]{6}([0-9]*[1-9])")


def as_moments(column: Column, timezone: str) -> Column | None:
    """The column with each date read as a datetime, or None if it has no dates."""
    if not column.types & {str, date, datetime, WrittenTime}:
        return None
    read = {value: moment for value in column.bag if (moment := _exact_moment(value, timezone))}
    return column.translated(read) if read else None


def moments_in(column: Column) -> list[datetime]:
    return [value for value in column.bag if isinstance(value, datetime)]


def _exact_moment(value: Any, timezone: str) -> datetime | WrittenTime | None:
    """Also reads the infinities, and keeps the digits that a datetime has no room for."""
    if isinstance(value, WrittenTime) and value.kind != "interval":
        value = value.text
    if value in INFINITIES:
        return WrittenTime("timestamp", value)
    moment = _moment(value, timezone)
    if moment and isinstance(value, str) and "." in value and (finer := _PAST_MICROSECONDS.search(value)):
        return WrittenTime("timestamp", f"{moment:%Y-%m-%d %H:%M:%S.%f}{finer[1]}{moment:%z}")
    return moment


def _moment(value: Any, timezone: str) -> datetime | None:
    try:
        if isinstance(value, str):
            value = _from_text(value)
        if not isinstance(value, datetime):
            return datetime(value.year, value.month, value.day) if isinstance(value, date) else None
        if value.tzinfo is None:
            return value
        local = value.astimezone(ZoneInfo(timezone))
        # When the clocks go back, one clock time names two instants.
        return value.astimezone(ZoneInfo("UTC")) if local.fold else local.replace(tzinfo=None)
    except (ValueError, OverflowError):
        return None


def _from_text(text: str) -> datetime | None:
    found = _YEAR_FIRST.fullmatch(text)
    if not found:
        return None
    year, month, day = (int(part) for part in found.groups()[:7] if part)
    return datetime.fromisoformat(f"{year:04}-{month:02}-{day:02}T{found[8] or '00:00'}{found[9] or ''}")
