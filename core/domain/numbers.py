"""How the numbers of a result are written for a person: the digits that matter, and how far off a wrong one is.

Each function takes values, or the text that `cells.shown` gives them. What is not a number is left as it is.
"""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal, InvalidOperation
from itertools import islice
from typing import Any, NamedTuple

from sqljury.core.domain.cells import english_words, shown

_SAMPLE = 200  # values of a column that decide how it is written
_SIGNIFICANT, _FEWEST_PLACES = 4, 2
_MOST_SHARED_PLACES = 6  # one tiny value must not lengthen its whole column
_MOST_DIGITS = 40  # on either side of the point; a number with more keeps its exponent
_EXACT = Context(prec=4 * _MOST_DIGITS, rounding=ROUND_HALF_UP)

_CODE_WORDS = {"id", "code", "cd", "key", "sk", "no", "number", "zip", "zipcode", "postcode", "phone", "sku", "isbn"}
_CODE_ENDINGS = ("番号", "コード", "ＩＤ")
_PERIOD_NAME = re.compile(r"year|yr|fy|yy|ym|month|week|quarter|date|day|period|[年月週日期]", re.IGNORECASE)
_PERIOD = re.compile(r"(19|20)\d\d([1-4]|[0-5]\d|[01]\d[0-3]\d)?")  # 2024, 20241, 202401 or 20240131


class NumberFormat(NamedTuple):
    """How one column's numbers are written. Get it from `number_format`."""

    places: int = 0  # that its numbers share, so that their points line up
    is_quantity: bool = True  # not a year, an id or a code

    def written(self, value: Any, differs_from: Any = None) -> str:
        """Returns the value with the digits that matter, and as many more as tell it from `differs_from`."""
        number, other = _number(value), _number(differs_from)
        if number is None or not self.is_quantity:
            return shown(value)
        places = max(self.places, _places(number))
        if other is not None and other != number:
            places = max(places, _places(other))
            while _rounded(number, places) == _rounded(other, places):
                places += 1
        return f"{_rounded(number, places):,f}"

    def difference(self, gold: Any, answer: Any) -> str:
        """Returns how far the answer is from the gold, as "+9.3%", "×100" or "-0.02". Empty if that has no meaning."""
        right, wrong = _number(gold), _number(answer)
        if right is None or wrong is None or right == wrong or not self.is_quantity:
            return ""
        gap = _EXACT.subtract(wrong, right)
        if right > 0 and wrong >= 10 * right:
            return f"×{_rounded(wrong / right, 1).normalize(_EXACT):,f}"
        if right > 0 and wrong > 0 and Decimal("0.001") <= abs(gap / right) < Decimal("0.999"):
            return f"{gap / right:+.1%}"
        if right > 0 and wrong >= 2 * right:
            return f"×{_rounded(wrong / right, 2).normalize():f}"
        return f"{_rounded(gap, _places(gap)):+,f}"


def number_format(name: str, values: Iterable[Any]) -> NumberFormat:
    """Returns the format for a column, from its name and its first values."""
    numbers = [number for value in islice(values, _SAMPLE) if (number := _number(value)) is not None]
    if numbers and all(number == number.to_integral_value() for number in numbers):
        return NumberFormat(is_quantity=not (_names_a_code(name) or _are_periods(name, numbers)))
    return NumberFormat(min(_MOST_SHARED_PLACES, max(map(_places, numbers), default=0)))


def written(name: str, value: Any) -> str:
    """Returns one value of the column with this name, where no other value stands beside it."""
    return number_format(name, [value]).written(value)


def _names_a_code(name: str) -> bool:
    words = english_words(name)
    ends_in_word = name[-1:].isascii() and not name.endswith(")")  # count(id) and ID数 are quantities
    return name.endswith(_CODE_ENDINGS) or (ends_in_word and bool(words) and words[-1] in _CODE_WORDS)


def _are_periods(name: str, numbers: list[Decimal]) -> bool:
    if _PERIOD_NAME.search(name):
        return all(_PERIOD.fullmatch(str(int(number))) for number in numbers)
    # A column may be called anything, such as y. Several values that all look like years are taken for years.
    return (len(set(numbers)) > 2 or len(name) == 1) and all(1900 <= number < 2100 for number in numbers)


def _number(value: Any) -> Decimal | None:
    if value is None or isinstance(value, bool) or not isinstance(value, int | float | Decimal | str):
        return None
    try:
        number = Decimal(str(value))
    except InvalidOperation:
        return None
    if not number.is_finite() or abs(number.adjusted()) > _MOST_DIGITS:
        return None
    return number if len(number.as_tuple().digits) <= 2 * _MOST_DIGITS else None


def _places(number: Decimal) -> int:
    """The places that matter, without zeros at the end."""
    rounded = _rounded(number, max(_FEWEST_PLACES, _SIGNIFICANT - 1 - number.adjusted()))
    return max(0, -int(rounded.normalize(_EXACT).as_tuple().exponent))


def _rounded(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-places), context=_EXACT)
