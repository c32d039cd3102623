"""Values in a form whose == is the equality of EX."""

import operator
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any

from sqljury.core.domain.values import RowValue


class Token:
    """Stands for a value that Python compares in its own way: True == 1, and NaN != NaN."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text


TRUE, FALSE, NAN = Token("true"), Token("false"), Token("NaN")
NUMBER_TYPES = frozenset({int, float, Decimal})
# PostgreSQL's NUMERIC goes far beyond a double. As an int, such a value raises OverflowError wherever it meets a float.
_MOST_DIGITS = 300
_AS_THEY_ARE = frozenset({type(None), int, float, str, bytes, date, datetime, time, timedelta})


def comparable_column(values: Sequence[Any], types: set[type]) -> Sequence[Any]:
    has_nan = float in types and any(map(operator.ne, values, values))
    has_zone = datetime in types and _is_zoned(next(value for value in values if type(value) is datetime))
    if types <= _AS_THEY_ARE and not has_nan and not has_zone:
        return values
    if types <= {bool, type(None)}:
        return tuple(map({True: TRUE, False: FALSE}.get, values))
    return tuple(map(comparable, values))


def comparable(value: Any) -> Any:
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
