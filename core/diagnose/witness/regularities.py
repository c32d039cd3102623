"""Finds rules that a table's real rows all follow, though nothing declares them, so that a witness keeps them too."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property
from itertools import permutations
from typing import Any

from sqljury.core.domain.table import Row

_ENOUGH_ROWS = 100  # fewer follow many a rule by chance
_MOST_CATEGORIES = 12


class Regularities:
    def __init__(self, columns: Sequence[Row]) -> None:
        self._columns = columns if len(columns[0]) >= _ENOUGH_ROWS else []
        self._counts = [len(set(column)) for column in self._columns]
        self._decides: dict[tuple[int, int], bool] = {}

    def is_category(self, column: int) -> bool:
        return bool(self._columns) and self._counts[column] <= _MOST_CATEGORIES

    def decides(self, one: int, other: int) -> bool:
        """Whether rows often share one column's value and then share the other's, as a visit's events do a browser."""
        if not self._columns or one == other:
            return False
        if (one, other) not in self._decides:
            ours, theirs = self._columns[one], self._columns[other]
            self._decides[one, other] = (
                self._counts[other] > 1
                and 2 * self._counts[one] < len(ours)
                and len(set(zip(ours, theirs, strict=True))) == self._counts[one]
            )
        return self._decides[one, other]

    def followed(self, row: Row, real: Row) -> Row:
        """The row, with the cells that a change to `real` calls for."""
        values = list(row)
        for category, column, examples in self._presences:
            example = examples.get(values[category], values[column])
            if (example is None) != (values[column] is None):
                values[column] = example
        for earlier, later in self._sequences:
            # A cell that was taken from another table may be of another kind.
            is_comparable = len(_kinds((values[earlier], values[later], real[earlier], real[later]))) == 1
            if is_comparable and values[earlier] and values[later] and values[earlier] > values[later]:
                gap = real[later] - real[earlier] if real[earlier] and real[later] else timedelta()
                if values[earlier] == real[earlier] and real[later] and values[later] != real[later]:
                    values[earlier] = _moved(values[later], -gap)
                else:
                    values[later] = _moved(values[earlier], gap)
        return tuple(values)

    @cached_property
    def _presences(self) -> list[tuple[int, int, dict[Any, Any]]]:
        """Columns that are NULL in some categories and never in others: only a returned order has a return date."""
        found = []
        optional = [n for n, column in enumerate(self._columns) if None in column and self._counts[n] > 1]
        for category, labels in enumerate(self._columns):
            for column in optional if self.is_category(category) else ():
                pairs = list(zip(labels, self._columns[column], strict=True))
                cases = {(label, value is None) for label, value in pairs}
                if category != column and len(cases) == self._counts[category]:
                    found.append((category, column, dict(pairs)))
        return found

    @cached_property
    def _sequences(self) -> list[tuple[int, int]]:
        """Pairs of dates that are always in this order, the earliest first."""
        kinds = [_kinds(column) for column in self._columns]
        dates = [n for n, kind in enumerate(kinds) if len(kind) == 1 and issubclass(next(iter(kind))[0], date)]
        pairs = [
            (a, b)
            for a, b in permutations(dates, 2)
            if kinds[a] == kinds[b]
            and all(x <= y for x, y in zip(self._columns[a], self._columns[b], strict=True) if x and y)
        ]
        return sorted(pairs, key=lambda pair: sum(later == pair[0] for _, later in pairs))


def _kinds(values: Row) -> set[tuple[type, bool]]:
    """Each value's type, and whether it has a time zone. Python orders dates only within one kind."""
    return {(type(value), getattr(value, "tzinfo", None) is not None) for value in values if value is not None}


def _moved(moment: date, gap: timedelta) -> date:
    with suppress(OverflowError):  # 9999-12-31 often stands for "no end"
        return moment + gap
    return moment
