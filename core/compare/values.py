"""When two values are equal for EX, and how far apart two numbers may be for the rules."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any, NamedTuple

from sqljury.core.domain import bulk
from sqljury.core.domain.values import RowValue


class Sentinel:
    """Stands for a value that Python compares in its own way: True == 1, and NaN != NaN."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text


TRUE, FALSE, NAN = Sentinel("true"), Sentinel("false"), Sentinel("NaN")
NUMBER_TYPES = frozenset({int, float, Decimal})
# PostgreSQL's NUMERIC goes far beyond a double. As an int, such a value raises OverflowError wherever it meets a float.
_MOST_DIGITS = 300
_SURE_DIGITS = 15
_AS_THEY_ARE = frozenset({type(None), int, float, str, bytes, date, datetime, time, timedelta})


def comparable_column(values: Sequence[Any], types: set[type]) -> Sequence[Any]:
    has_nan = float in types and bulk.has_nan(values)
    has_zone = datetime in types and _is_zoned(next(value for value in values if type(value) is datetime))
    if types <= _AS_THEY_ARE and not has_nan and not has_zone:
        return values
    if types <= {bool, type(None)}:
        return bulk.mapped({True: TRUE, False: FALSE}.get, values)
    return bulk.mapped(comparable, values)


def comparable(value: Any) -> Any:
    # The usual decimal has so few digits that a double holds it, which spares the slow tests below.
    if type(value) is Decimal and len(text := str(value)) <= _SURE_DIGITS and value.is_finite() and "E" not in text:
        return int(number) if (number := float(text)).is_integer() else number
    if isinstance(value, bool):
        return TRUE if value else FALSE
    if isinstance(value, float | Decimal) and value != value:
        return NAN
    if isinstance(value, Decimal):
        if value.is_finite() and value.adjusted() < _MOST_DIGITS and value == value.to_integral_value():
            return int(value)
        # DECIMAL 6.90 equals DOUBLE 6.9, but a decimal with more digits than a double holds does not.
        return float(value) if Decimal(repr(float(value))) == value else value
    if _is_zoned(value):
        # Within one zone Python compares clock times, which repeat when the clocks go back.
        return value.replace(tzinfo=timezone(value.utcoffset()), fold=0)
    if isinstance(value, list | tuple):
        return (RowValue if isinstance(value, RowValue) else tuple)(map(comparable, value))
    if isinstance(value, dict):
        return frozenset((comparable(key), comparable(item)) for key, item in value.items())
    if isinstance(value, bytearray | memoryview):
        return bytes(value)
    return value


def _is_zoned(value: Any) -> bool:
    return isinstance(value, datetime) and value.tzinfo is not None


_RELATIVE = 1e-10
_ABSOLUTE = 1e-12
# A long sum of four-byte floats strays this far. It is too wide to trust, so such a match is checked in doubles.
_FOUR_BYTE_RELATIVE = 1e-4
# Half a unit, and the decimals either side of it, are not exact in binary.
_REPRESENTATION = 1e-15
_LARGEST_EXACT_FLOAT = 2**53


class Tolerance(NamedTuple):
    half_unit: float = 0.0
    noise: bool = False
    four_byte: bool = False

    def allows(self, one: float, other: float) -> bool:
        gap = abs(one - other)
        if gap <= self.half_unit:
            return True
        return gap <= self.reach(max(abs(one), abs(other))) and (self.four_byte or not _both_integers(one, other))

    def reach(self, size: float) -> float:
        if self.four_byte:
            return self.half_unit + max(_ABSOLUTE, _FOUR_BYTE_RELATIVE * size)
        if self.noise:
            return self.half_unit + max(_ABSOLUTE, _RELATIVE * size)
        return self.half_unit + _REPRESENTATION * size

    def refused(self, ones: Sequence[float], others: Sequence[float]) -> Iterator[int]:
        """The positions at which the two are too far apart."""
        surely = self.half_unit + (_ABSOLUTE if self.noise else 0)
        return (n for n, one, other in bulk.further_apart(ones, others, surely) if not self.allows(one, other))

    def allows_all(self, ones: Sequence[float], others: Sequence[float]) -> bool:
        return len(ones) == len(others) and next(self.refused(ones, others), None) is None


NOISE = Tolerance(noise=True)


def _both_integers(one: float, other: float) -> bool:
    """Whether both are exact integers, which may be ids. Huge doubles are whole too, but may differ by noise."""
    if not all(isinstance(n, int) or n.is_integer() for n in (one, other)):
        return False
    return isinstance(one, int) or isinstance(other, int) or max(abs(one), abs(other)) < _LARGEST_EXACT_FLOAT
