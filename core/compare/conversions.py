"""Reads text as the number that it spells, and days and instants as clock times in the suite's zone."""

import re
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from sqljury.core.compare.result import Column
from sqljury.core.compare.values import comparable
from sqljury.core.domain.values import INFINITIES, WrittenTime

_PLAIN = re.compile(r"-?(0|[1-9][0-9]{0,60}|[1-9][0-9]{0,2}(,[0-9]{3}){1,20})(\.[0-9]+)?(e[+-][0-9]{1,2})?")
_DECORATED = re.compile(r"[$¥￥€£]?\s?(-?[0-9][0-9,]{0,60}(?:\.[0-9]+)?)\s?[^\W\d]{0,6}")


def plain_number(text: str) -> Any:
    """The number that `text` spells plainly, or else the text."""
    return comparable(Decimal(text.replace(",", ""))) if _PLAIN.fullmatch(text) else text


def decorated_number(text: str) -> Any:
    """The number in a text that may have leading zeros, a unit or a currency sign."""
    found = _DECORATED.fullmatch(text)
    return comparable(Decimal(found[1].replace(",", ""))) if found else text


def percent_number(text: str) -> Any:
    number = plain_number(text[:-1].removesuffix(" ").removeprefix("+")) if text.endswith(("%", "％")) else text
    return text if isinstance(number, str) else number


def parsed(column: Column, parse: Callable[[str], Any]) -> Column | None:
    """The column with `parse` applied to its texts, or None if that changes nothing."""
    if str not in column.types:
        return None
    read = {value: parse(value) for value in column.bag if isinstance(value, str)}
    changed = {text: value for text, value in read.items() if value is not text}
    return column.translated(changed) if changed else None


_YEAR_FIRST = re.compile(
    r"([0-9]{4})(?:-([0-9]{1,2})-([0-9]{1,2})|/([0-9]{1,2})/([0-9]{1,2})|年([0-9]{1,2})月([0-9]{1,2})日)"
    r"(?:[T ]([0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?) ?(Z|[+-][0-9]{2}(?::?[0-9]{2})?)?)?"
)
_PAST_MICROSECONDS = re.compile(r"\.[0-9]{6}([0-9]*[1-9])")


def as_datetimes(column: Column, timezone: str) -> Column | None:
    """The column with each date read as a datetime, or None if it has no dates."""
    if not column.types & {str, date, datetime, WrittenTime}:
        return None
    values = (one for one in column.bag if type(one) is not str or one[:4].isdigit() or one in INFINITIES)
    read = {value: moment for value in values if (moment := _exact_datetime(value, timezone))}
    return column.translated(read) if read else None


def datetimes_in(column: Column) -> list[datetime]:
    return [value for value in column.bag if isinstance(value, datetime)]


def _exact_datetime(value: Any, timezone: str) -> datetime | WrittenTime | None:
    """The value as a datetime, or as a written time if it is infinite or finer than a microsecond."""
    if isinstance(value, WrittenTime) and value.kind != "interval":
        value = value.text
    if value in INFINITIES:
        return WrittenTime("timestamp", value)
    moment = _datetime(value, timezone)
    if moment and isinstance(value, str) and "." in value and (finer := _PAST_MICROSECONDS.search(value)):
        return WrittenTime("timestamp", f"{moment:%Y-%m-%d %H:%M:%S.%f}{finer[1]}{moment:%z}")
    return moment


def _datetime(value: Any, timezone: str) -> datetime | None:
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
