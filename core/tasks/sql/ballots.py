"""What an answer votes for when several are compared by result. The gold has no part in it."""

import math
from decimal import Decimal

from sqljury.core.compare.result import Result
from sqljury.core.domain.cells import shown
from sqljury.core.domain.record import digest

DECLINED = ("declined", "")


def ballot_of(result: Result) -> tuple[str, str]:
    """Digests of the rows in any order and in their own. Neither depends on the names or order of the columns."""
    columns = [list(map(_spelt, column)) for column in zip(*result.table.rows, strict=True)]
    rows = list(map(repr, zip(*sorted(columns, key=sorted), strict=True)))
    return digest("".join(sorted(rows)).encode()), digest("".join(rows).encode())


def _spelt(value: object) -> str:
    """Numbers agree whatever their type, and to nine digits, since sums taken in another order differ past them."""
    if not isinstance(value, int | float | Decimal):
        return "" if value is None else f"'{shown(value)}"
    if not isinstance(value, int) and not (math.isfinite(value) and value == int(value)):
        value = float(f"{float(value):.9g}")
        if not value.is_integer():
            return repr(value)
    return str(int(value))
