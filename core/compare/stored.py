"""A gold table as a result. Its cells have no types, and their digits say how far they are rounded."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from typing import Any

from sqljury.core.compare.result import Result
from sqljury.core.compare.values import comparable
from sqljury.core.domain.database import Schema
from sqljury.core.domain.gold import CellType, GoldColumn, GoldTable
from sqljury.core.domain.table import Table
from sqljury.core.sql.column_names import names_a_count, names_a_month
from sqljury.core.sql.origin import Origin, ValueKind

# Warehouses divide to six places, and then write an average of such quotients with twelve.
_SURE_PLACES = 6
# A spreadsheet cuts a long number at about ten digits, so its larger numbers have fewer places.
_DIGITS_OF_A_CUT_NUMBER, _PLACES_OF_A_CUT_NUMBER = 9, 3
_SMALLEST_ROUNDED_AMOUNT = 1000
_MOST_LOST_ZEROS = 3

_VALUE: dict[CellType, Callable[[str], Any]] = {
    CellType.TEXT: str,
    CellType.NUMBER: Decimal,
    CellType.MONEY: Decimal,
    CellType.PERCENT: "{}%".format,  # the percent rule decides between 12.3 and 0.123
    CellType.BOOLEAN: "true".__eq__,
    CellType.DATE: date.fromisoformat,
    CellType.TIMESTAMP: datetime.fromisoformat,
}


class StoredResult(Result):
    def __init__(self, gold: GoldTable, schema: Schema, values: Sequence[Sequence[Any]] = ()) -> None:
        rows = list(zip(*(values or map(_typed, gold.columns)), strict=True))
        super().__init__("", Table(gold.names, rows), schema)
        self._gold = gold

    def read_beside(self, answer: Result) -> Result:
        """The table with each column as text, if that is how the answer has it: '2024' for 2024, or '' for NULL."""
        held = [column.bag.keys() for column in answer.columns]
        chosen = tuple(
            next((n for n, (_, distinct) in enumerate(readings) if distinct in held), 0) for readings in self._readings
        )
        return self.derived(StoredResult._read_as, chosen) if any(chosen) else self

    def stated_origin(self, position: int) -> Origin:
        column = self._gold.columns[position]
        if column.type is CellType.PERCENT:
            return Origin(ValueKind.RATIO, ratio=True, exponent=2, places=_places(column))
        if column.type in (CellType.NUMBER, CellType.MONEY):
            return Origin(places=_places(column))
        is_dated = column.type in (CellType.DATE, CellType.TIMESTAMP)
        return Origin(period="month" if is_dated and names_a_month(column.name) else None)

    @cached_property
    def _readings(self) -> list[list[tuple[Sequence[Any], set[Any]]]]:
        """For each column, the values that it may stand for, the likeliest first, each with its distinct ones."""
        return [
            [
                (values, set(map(comparable, values)))
                for values in (_typed(column), *_as_text(column.cells), *_with_other_zeros(column.cells))
            ]
            for column in self._gold.columns
        ]

    def _read_as(self, chosen: tuple[int, ...]) -> Result:
        values = [readings[n][0] for readings, n in zip(self._readings, chosen, strict=True)]
        return StoredResult(self._gold, self.schema, values)


def _typed(column: GoldColumn) -> list[Any]:
    value = _VALUE[column.type]
    return [value(cell) if cell else None for cell in column.plain or column.cells]


def _as_text(cells: tuple[str, ...]) -> list[Sequence[str | None]]:
    nulls = [missing for missing in ({""}, {"NULL"}, {"", "NULL"}) if missing.issubset(cells)]
    return [cells, *([None if cell in missing else cell for cell in cells] for missing in nulls)]


def _with_other_zeros(cells: tuple[str, ...]) -> list[Sequence[Any]]:
    """The readings of digits alone. A spreadsheet saves '007' as 7, and a month is 07 or 7. But 007 is never 7."""
    if not all(cell.isascii() and cell.isdigit() for cell in cells):
        return []
    if any(cell.startswith("0") and cell != "0" for cell in cells):
        return [list(map(int, cells))] if all(len(cell) == 2 for cell in cells) else []
    longest = max(map(len, cells))
    return [[cell.zfill(width) for cell in cells] for width in range(max(2, longest), longest + _MOST_LOST_ZEROS + 1)]


def _places(column: GoldColumn) -> int | None:
    """The place that the column is rounded to, or None if it is exact.

    It is that of the cell with the most places, since a spreadsheet drops the zero of 12.30.
    """
    numbers = [Decimal(cell) for cell in column.plain or column.cells if cell]
    places = max(0, *(-int(number.as_tuple().exponent) for number in numbers))
    largest = max(map(abs, numbers))
    if not places:
        is_amount = largest >= _SMALLEST_ROUNDED_AMOUNT and not names_a_count(column.name)
        return 0 if is_amount or column.type is not CellType.NUMBER else None
    needed = max(-int(number.normalize().as_tuple().exponent) for number in numbers)
    if 2 <= needed <= places - 2 and len(set(numbers)) > 2:
        places = needed  # 0.193000, 0.103800 and -0.467800 were rounded first and padded later
    digits = max(len(number.as_tuple().digits) for number in numbers)
    if digits >= _DIGITS_OF_A_CUT_NUMBER:
        places = min(places, max(_PLACES_OF_A_CUT_NUMBER, digits - largest.adjusted() - 1))
    return min(places, max(_SURE_PLACES, _SURE_PLACES - largest.adjusted() - 1))
