"""The search for one mapping of gold columns to answer columns under which whole rows agree."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from sqljury.core.compare.column_pair import ColumnPair
from sqljury.core.compare.expected_rows import ExpectedRows
from sqljury.core.compare.result import Column
from sqljury.core.compare.rows.matching import PairedValues

# Telling look-alike columns apart is as hard as graph isomorphism. Past this many rows tested, it fails.
_MOST_ROWS = 60_000_000

Options = Callable[[int], Iterator[ColumnPair]]


def pairings(expected: ExpectedRows, options: Options, *, in_order: bool) -> Iterator[list[ColumnPair]]:
    """Mappings that may match, the likeliest first. `options` gives a gold column's pairs, best first."""
    search = _Search(expected, options, in_order)
    if any(next(options(column), None) is None for column in range(search.width)):
        return
    if first := search.first_choices():
        yield first
    # Looking for second choices reads every pair of columns, which pays only when rows cost more.
    if len(expected.gold) < len(expected.answer.columns) ** 2 or not search.is_forced():
        yield from (found for found in search.all() if found != first)


class _Search:
    def __init__(self, expected: ExpectedRows, options: Options, in_order: bool) -> None:
        self._expected = expected
        self._options = options
        self._in_order = in_order
        self.width = len(expected.gold.columns)
        self._steps_left = 3 * len(expected.answer.columns) ** 2 + _MOST_ROWS // (len(expected.gold) + 100)

    def first_choices(self) -> list[ColumnPair] | None:
        """Each column's best free pair: nearly always right, and cheaper than testing rows after each column."""
        chosen: list[ColumnPair] = []
        for column in range(self.width):
            free = self._is_free(chosen)
            if (pair := next(filter(free, self._options(column)), None)) is None:
                return None
            chosen.append(pair)
        return chosen

    def all(self) -> Iterator[list[ColumnPair]]:
        """Every mapping, depth first. Rows that agree so far share a class, and each column splits the classes."""
        chosen: list[ColumnPair] = []
        classes = [self._first_classes()]
        stack = [self._choices(chosen, classes[0])]
        while self._steps_left > 0:
            pair = next(stack[-1], None)
            if pair is None:
                depth = self._depth_to_retry(chosen, classes)
                if depth < 0:
                    return
                del chosen[depth:], classes[depth + 1 :], stack[depth + 1 :]
            elif len(chosen) + 1 == self.width:
                yield [*chosen, pair]
            else:
                chosen.append(pair)
                classes.append(_split(classes[-1], pair))
                stack.append(self._choices(list(chosen), classes[-1]))

    def is_forced(self) -> bool:
        return all(len(list(islice(self._options(column), 2))) == 1 for column in range(self.width))

    def _first_classes(self) -> PairedValues:
        """Rows classed by their values in look-alike columns, which are the same however those are paired."""
        expected, alike = self._expected, defaultdict(list)
        for column in expected.gold.columns:
            alike[column.checksum].append(column)
        golds = max(alike.values(), key=len)
        options = list(self._options(golds[0].position)) if len(golds) > 2 else []
        plain = not any(pair.use for pair in options) and all(one.bag == golds[0].bag for one in golds)
        if len(options) != len(golds) or not plain:
            return PairedValues([0] * len(expected.answer), [0] * len(expected.gold))
        return PairedValues(_contents([pair.answer for pair in options]), _contents(golds))

    def _admits(self, classes: PairedValues, pair: ColumnPair) -> bool:
        self._steps_left -= 1
        return self._expected.admits([classes, pair.paired])

    def _choices(self, chosen: list[ColumnPair], classes: PairedValues) -> Iterator[ColumnPair]:
        tried: list[Sequence[Any]] = []
        for pair in filter(self._is_free(chosen), self._options(len(chosen))):
            # A column with the same values would only repeat the search, unless a guard reads its name.
            twin = pair.answer.values in tried and not self._in_order and len(self._expected.gold) > 1
            if not twin and self._admits(classes, pair):
                tried.append(pair.answer.values)
                yield pair

    def _depth_to_retry(self, chosen: list[ColumnPair], classes: list[PairedValues]) -> int:
        """The choice to change next: where no column fits the classes, the last one that shaped them."""
        depth = len(chosen) - 1
        if not any(self._admits(classes[-1], pair) for pair in self._options(len(chosen))):
            while depth >= 0 and classes[depth] is classes[depth + 1]:
                depth -= 1
        return depth

    def _is_free(self, chosen: list[ColumnPair]) -> Callable[[ColumnPair], bool]:
        taken = {pair.answer.position for pair in chosen}
        lowest = max(taken, default=-1) + 1 if self._in_order else 0
        return lambda pair: pair.answer.position >= lowest and pair.answer.position not in taken


def _contents(columns: list[Column]) -> list[int]:
    """For each row, a number that depends on its values but not on their order."""
    return [hash(tuple(sorted(map(hash, row)))) for row in zip(*(column.values for column in columns), strict=True)]


def _split(classes: PairedValues, pair: ColumnPair) -> PairedValues:
    if pair.tolerance is not None:
        return classes
    numbers: dict[tuple[int, Any], int] = {}
    gold = [numbers.setdefault(key, len(numbers)) for key in zip(classes.right, pair.gold.values, strict=True)]
    if len(numbers) == len(set(classes.right)):
        return classes
    return PairedValues([numbers.get(key, -1) for key in zip(classes.left, pair.answer.values, strict=True)], gold)
