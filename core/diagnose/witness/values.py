"""Values that a column could well hold, at and beside a constant that a query compares it with."""

import re
from collections.abc import Container
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal, InvalidOperation
from itertools import count
from typing import Any

from sqljury.core.diagnose.witness.foreign_keys import Field

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d.*)?")
_PERIOD = re.compile(r"([12]\d{3})(?:-(0[1-9]|1[0-2]))?-?")
_NUMERAL = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d+)?")
_NUMBERS = (int, float, Decimal)
_DAY = timedelta(days=1)
_NOON = timedelta(hours=12)


def around(field: Field, constant: Any, trusted: bool) -> list[Any]:
    """Values beside the constant, and itself twice to be chosen more often. New text must be `trusted`: a gold's."""
    real = field.sample.values[field.column]
    if not real or field.sample.opaque[field.column] or isinstance(real[0], bool):
        return [value for value in real if value == constant]
    if _moment(real[0]) is not None:
        return [_as_date_of(real[0], moment) for moment in _moments_around(constant)]
    number, sample = _number(constant), [_number(value) for value in real[:200]]
    numbers = [value for value in sample if value is not None]
    if number is not None and 2 * len(numbers) > len(sample):
        like = real[sample.index(numbers[0])]
        return [_as_number_of(like, value) for value in _numbers_around(number, numbers)]
    if not isinstance(constant, str) or not isinstance(real[0], str):
        return []
    found = [value for value in real if isinstance(value, str) and value.lower() == constant.lower()]
    return 2 * (found or ([constant] if trusted else []))


def matching(field: Field, pattern: str, trusted: bool) -> list[Any]:
    """Real values that a LIKE pattern matches and, for free text, its words at either end of a longer value."""
    words = pattern.strip("%")
    real = [value for value in field.sample.values[field.column] if isinstance(value, str)]
    if not real or _moment(real[0]) is not None:
        return around(field, words, trusted)
    found = [value for value in real if words.lower() in value.lower()][:4]
    is_free_text = 2 * len(real) > len(field.sample.rows) and not field.sample.opaque[field.column]
    if not is_free_text or not (found or trusted) or not words or "%" in words:
        return found
    other = next((value for value in real if value not in found), "")
    if len(words) == 1 or not other.strip():
        return found or [words]
    return [*found, words, f"{words} {other.split()[-1]}", f"{other.split()[0]} {words}"]


def unused(field: Field, taken: Container[Any]) -> Any:
    """A value that is not among `taken`, a real one if there is any. None when there is none to be had."""
    real = field.sample.values[field.column]
    for value in real:
        if value not in taken:
            return value
    if not real or field.sample.opaque[field.column] or isinstance(real[-1], bool | bytes):
        return None
    return next(value for step in count(1) if (value := _stepped(real[-1], step)) not in taken)


def magnitude(value: Any) -> Any:
    """A number as a float and a date as a datetime, so that columns of different types compare. Otherwise None."""
    if isinstance(value, datetime):
        return value.replace(tzinfo=None) if value.tzinfo else value
    if isinstance(value, _NUMBERS):
        return None if isinstance(value, bool) else float(value)
    return _moment(value)


def moved(value: Any, by: timedelta) -> Any:
    """A date or time that much later, written the same way."""
    with suppress(OverflowError):
        return _as_date_of(value, magnitude(value) + by)
    return value


def _stepped(value: Any, step: int) -> Any:
    if (moment := _moment(value)) is not None:
        return _as_date_of(value, moment + step * _DAY if moment.year < 9000 else moment - step * _DAY)
    if (number := _number(value)) is not None and abs(number) < 2**53:
        return _as_number_of(value, number + step)
    return value - step if isinstance(value, int) else f"{value} {step + 1}"


def _numbers_around(number: Decimal, real: list[Decimal]) -> list[Decimal]:
    if set(real) <= {0, 1}:  # a flag
        return [Decimal(0), Decimal(1)]
    step = Decimal("0.1")
    if all(value == int(value) for value in real):
        number, step = Decimal(int(number)), Decimal(1)
    near = [number, number, number - step, number + step]
    lowest = min(real)  # what counts from 1 is never 0, and what is never negative stays so
    return [value for value in near if lowest < 0 or value >= (1 if lowest == 1 and number else 0)]


def _number(value: Any) -> Decimal | None:
    if isinstance(value, bool) or (isinstance(value, str) and not _NUMERAL.fullmatch(value)):
        return None
    with suppress(InvalidOperation):
        number = Decimal(str(value))
        return number if number.is_finite() and abs(number) < 2**63 else None
    return None


def _as_number_of(like: Any, number: Decimal) -> Any:
    if isinstance(like, int) and number != int(number):
        return float(number)
    return type(like)(number)


def _moments_around(constant: Any) -> list[datetime]:
    """Moments at and beside a date, or at both ends of a year or a month and within it."""
    if period := _PERIOD.fullmatch(str(constant)):
        year, month = int(period[1]), int(period[2] or 12)
        start, end = datetime(year, int(period[2] or 1), 1), datetime(year + month // 12, month % 12 + 1, 1)
        length = (end - start).days
        inside = [start + length * part // 12 * _DAY + _NOON for part in (1, 2, 5, 8)]
        return [start, start - _NOON, *inside, end - _NOON, end]
    moment = _moment(constant)
    if moment is None or not 1 < moment.year < 9999:
        return []
    return [moment, moment, moment - _NOON, moment + _NOON, moment + _DAY, moment - 20 * _DAY, moment + 20 * _DAY]


def _moment(value: Any) -> datetime | None:
    if type(value) is date:
        return datetime(value.year, value.month, value.day)
    if isinstance(value, date) or (isinstance(value, str) and _ISO.fullmatch(value)):
        with suppress(ValueError):
            return datetime.fromisoformat(str(value)).replace(tzinfo=None)
    return None


def _as_date_of(like: Any, moment: datetime) -> Any:
    if isinstance(like, datetime):
        return moment.replace(tzinfo=like.tzinfo)
    if isinstance(like, date):
        return moment.date()
    text = moment.isoformat(like[10:11] or " ", "seconds")
    return text[: len(like)] + like[len(text) :]
