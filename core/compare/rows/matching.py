"""Pairs each row of one table with a different row of another that equals it, or is close enough.

Being close is not transitive, so sorting and zipping is not enough: this is a bipartite matching.
Hashing on grid cells settles nearly every row, and augmenting paths settle the rest.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import product, repeat
from typing import Any, NamedTuple

from sqljury.core.compare.result import as_number
from sqljury.core.compare.rows.tolerance import Tolerance

# Looking around a row costs up to three cells for each column in the index.
_INDEXED_COLUMNS = 3

Partners = list[int | None]


class Paired(NamedTuple):
    """One column on both sides."""

    left: Sequence[Any]
    right: Sequence[Any]
    tolerance: Tolerance | None = None


def match_rows(columns: Sequence[Paired], *, all_or_nothing: bool = True) -> Partners:
    """Each left row's partner. With `all_or_nothing`, it gives up at the first row that can have none."""
    exact = [column for column in columns if column.tolerance is None]
    loose: list[_Loose] = []
    for column in columns:
        if column.tolerance is not None:
            left, right = _split(column.left), _split(column.right)
            loose.append(_Loose(left[0], right[0], column.tolerance))
            exact.append(Paired(left[1], right[1]))
    left_keys = list(zip(*(column.left for column in exact), strict=True))
    right_keys = list(zip(*(column.right for column in exact), strict=True))
    if not loose:
        return pair_equal(left_keys, right_keys)
    if len(set(right_keys)) == len(right_keys) and all_or_nothing:
        return _verified(pair_equal(left_keys, right_keys), loose)
    left_cells = zip(left_keys, *(map(column.cell, column.left) for column in loose), strict=True)
    right_cells = zip(right_keys, *(map(column.cell, column.right) for column in loose), strict=True)
    partners = _verified(pair_equal(left_cells, list(right_cells)), loose)
    if None in partners:
        _Augmenter(left_keys, right_keys, loose, partners).complete(all_or_nothing)
    return partners


def pair_equal(left: Iterable[Any], right: Sequence[Any]) -> Partners:
    """Pairs equal keys, first with first."""
    only: dict[Any, int] = dict(zip(right, range(len(right)), strict=True))
    if len(only) == len(right):
        return list(map(only.pop, left, repeat(None)))
    waiting = defaultdict(list)
    for row in reversed(range(len(right))):
        waiting[right[row]].append(row)
    return [rows.pop() if (rows := waiting.get(key)) else None for key in left]


class _Loose:
    def __init__(self, left: Sequence[float], right: Sequence[float], tolerance: Tolerance) -> None:
        self.left, self.right, self.tolerance = left, right, tolerance
        self.cell = tolerance.grid(max(map(abs, right), default=0))

    def cells_around(self, value: float) -> range:
        reach = self.tolerance.reach(2 * abs(value) + self.tolerance.half_unit)
        return range(self.cell(value - reach), self.cell(value + reach) + 1)


def _split(values: Sequence[Any]) -> tuple[Sequence[float], Sequence[Any]]:
    """A column's numbers, and its NULLs and other values, which must be equal."""
    if set(map(type, values)) <= {int, float} and as_number(sum(map(abs, values))) is not None:
        return values, [0] * len(values)
    numbers = list(map(as_number, values))
    others = [value if number is None else 0 for value, number in zip(values, numbers, strict=True)]
    return [number or 0 for number in numbers], others


def _verified(partners: Partners, loose: list[_Loose]) -> Partners:
    for column in loose:
        allows, right = column.tolerance.allows, column.right
        partners = [
            row if row is not None and allows(value, right[row]) else None
            for value, row in zip(column.left, partners, strict=True)
        ]
    return partners


class _Augmenter:
    """Finds partners for the rows left over, moving other rows where that makes room."""

    def __init__(
        self, left_keys: Sequence[Any], right_keys: Sequence[Any], loose: list[_Loose], partners: Partners
    ) -> None:
        self._loose = sorted(loose, key=lambda column: -len(set(map(column.cell, column.right[:1000]))))
        self._partners = partners
        self._left = list(zip(left_keys, *(column.left for column in self._loose), strict=True))
        self._right = list(zip(right_keys, *(column.right for column in self._loose), strict=True))
        self._holder = {row: left for left, row in enumerate(partners) if row is not None}
        # Equal rows are interchangeable, so the search runs over distinct ones.
        self._rows: dict[Any, list[int]] = defaultdict(list)
        self._free: dict[Any, list[int]] = defaultdict(list)
        for row, values in enumerate(self._right):
            self._rows[values].append(row)
            if row not in self._holder:
                self._free[values].append(row)
        self._by_cell = self._index(self._rows)
        self._free_by_cell = self._index(self._free)
        self._hopeless: set[Any] = set()

    def complete(self, all_or_nothing: bool) -> None:
        for row in [row for row, partner in enumerate(self._partners) if partner is None]:
            if not self._place(row) and all_or_nothing:
                return

    def _place(self, start: int) -> bool:
        displaced_by: dict[int, int] = {}
        tried: set[Any] = set()
        reached: set[Any] = set()
        queue = deque([start])
        while queue:
            row = queue.popleft()
            values = self._left[row]
            if values in tried or values in self._hopeless:
                continue
            tried.add(values)
            for near in self._near(values, self._free_by_cell, ()):
                self._shift(row, self._take(near), displaced_by)
                return True
            for near in self._near(values, self._by_cell, reached):
                reached.add(near)
                holders = [self._holder[taken] for taken in self._rows[near]]
                displaced_by.update(dict.fromkeys(holders, row))
                queue += holders
        # No later search can get through these rows either.
        self._hopeless |= tried
        return False

    def _take(self, values: Any) -> int:
        if len(self._free[values]) == 1:
            del self._free_by_cell[self._cell_of(values)][values]
        return self._free[values].pop()

    def _shift(self, row: int, target: int, displaced_by: dict[int, int]) -> None:
        while True:
            vacated, self._partners[row], self._holder[target] = self._partners[row], target, row
            if vacated is None:
                return
            row, target = displaced_by[row], vacated

    def _index(self, distinct: Iterable[Any]) -> dict[Any, dict[Any, None]]:
        cells: dict[Any, dict[Any, None]] = defaultdict(dict)
        for values in distinct:
            cells[self._cell_of(values)][values] = None
        return cells

    def _cell_of(self, values: Any) -> tuple[Any, ...]:
        indexed = zip(self._loose[:_INDEXED_COLUMNS], values[1:], strict=False)
        return (values[0], *[column.cell(value) for column, value in indexed])

    def _near(self, values: Any, index: dict[Any, dict[Any, None]], skip: Any) -> Iterator[Any]:
        indexed = zip(self._loose[:_INDEXED_COLUMNS], values[1:], strict=False)
        for cell in product([values[0]], *[column.cells_around(value) for column, value in indexed]):
            for other in index.get(cell, ()):
                if other not in skip and all(
                    column.tolerance.allows(values[n], other[n]) for n, column in enumerate(self._loose, 1)
                ):
                    yield other
