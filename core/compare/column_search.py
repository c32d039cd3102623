"""The search for one mapping of gold columns to answer columns under which whole rows agree."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from sqljury.core.compare.reading import Reading
from sqljury.core.compare.result import Column
from sqljury.core.compare.rows.frame import Frame
from sqljury.core.compare.rows.matching import Paired

# Telling look-alike columns apart is as hard as graph isomorphism. Past this many rows tested, it fails.
_MOST_ROWS = 60_000_000

Options = Callable[[int], Iterator[Reading]]


def pairings(frame: Frame, options: Options, *, in_order: bool) -> Iterator[list[Reading]]:
    """Mappings that may match, the likeliest first. `options` gives a gold column's readings, best first."""
    search = _Search(frame, options, in_order)
    if any(next(options(column), None) is None for column in range(search.width)):
        return
    if first := search.first_choices():
        yield first
    # Looking for second choices reads every pair of columns, which pays only when rows cost more.
    if len(frame.gold) < len(frame.answer.columns) ** 2 or not search.is_forced():
        yield from (found for found in search.all() if found != first)


class _Search:
    def __init__(self, frame: Frame, options: Options, in_order: bool) -> None:
        self._frame = frame
        self._options = options
        self._in_order = in_order
        self.width = len(frame.gold.columns)
        self._steps_left = 3 * len(frame.answer.columns) ** 2 + _MOST_ROWS // (len(frame.gold) + 100)

    def first_choices(self) -> list[Reading] | None:
        """Nearly always right, and cheaper than testing the rows after each column."""
        chosen: list[Reading] = []
        for column in range(self.width):
            free = self._is_free(chosen)
            if (reading := next(filter(free, self._options(column)), None)) is None:
                return None
            chosen.append(reading)
        return chosen

    def all(self) -> Iterator[list[Reading]]:
        """Depth first. Rows that agree on the columns so far share a class, and each column splits the classes."""
        chosen: list[Reading] = []
        classes = [self._first_classes()]
        stack = [self._choices(chosen, classes[0])]
        while self._steps_left > 0:
            reading = next(stack[-1], None)
            if reading is None:
                depth = self._depth_to_retry(chosen, classes)
                if depth < 0:
                    return
                del chosen[depth:], classes[depth + 1 :], stack[depth + 1 :]
            elif len(chosen) + 1 == self.width:
                yield [*chosen, reading]
            else:
                chosen.append(reading)
                classes.append(_split(classes[-1], reading))
                stack.append(self._choices(list(chosen), classes[-1]))

    def is_forced(self) -> bool:
        return all(len(list(islice(self._options(column), 2))) == 1 for column in range(self.width))

    def _first_classes(self) -> Paired:
        """Where look-alike columns can only pair with each other, a row has the same values in them either way."""
        frame, alike = self._frame, defaultdict(list)
        for column in frame.gold.columns:
            alike[column.checksum].append(column)
        golds = max(alike.values(), key=len)
        options = list(self._options(golds[0].position)) if len(golds) > 2 else []
        plain = not any(reading.use for reading in options) and all(one.bag == golds[0].bag for one in golds)
        if len(options) != len(golds) or not plain:
            return Paired([0] * len(frame.answer), [0] * len(frame.gold))
        return Paired(_contents([reading.answer for reading in options]), _contents(golds))

    def _admits(self, classes: Paired, reading: Reading) -> bool:
        self._steps_left -= 1
        return self._frame.admits([classes, reading.paired])

    def _choices(self, chosen: list[Reading], classes: Paired) -> Iterator[Reading]:
        tried: list[Sequence[Any]] = []
        for reading in filter(self._is_free(chosen), self._options(len(chosen))):
            # A column with the same values would only repeat the search, unless a guard reads its name.
            twin = reading.answer.values in tried and not self._in_order and len(self._frame.gold) > 1
            if not twin and self._admits(classes, reading):
                tried.append(reading.answer.values)
                yield reading

    def _depth_to_retry(self, chosen: list[Reading], classes: list[Paired]) -> int:
        """Where no column at all fits the classes, only a choice that shaped them is worth changing."""
        depth = len(chosen) - 1
        if not any(self._admits(classes[-1], reading) for reading in self._options(len(chosen))):
            while depth >= 0 and classes[depth] is classes[depth + 1]:
                depth -= 1
        return depth

    def _is_free(self, chosen: list[Reading]) -> Callable[[Reading], bool]:
        taken = {reading.answer.position for reading in chosen}
        lowest = max(taken, default=-1) + 1 if self._in_order else 0
        return lambda reading: reading.answer.position >= lowest and reading.answer.position not in taken


def _contents(columns: list[Column]) -> list[int]:
    """For each row, a number that depends on its values but not on their order."""
    return [hash(tuple(sorted(map(hash, row)))) for row in zip(*(column.values for column in columns), strict=True)]


def _split(classes: Paired, reading: Reading) -> Paired:
    if reading.tolerance is not None:
        return classes
    numbers: dict[tuple[int, Any], int] = {}
    gold = [numbers.setdefault(key, len(numbers)) for key in zip(classes.right, reading.gold.values, strict=True)]
    if len(numbers) == len(set(classes.right)):
        return classes
    return Paired([numbers.get(key, -1) for key in zip(classes.left, reading.answer.values, strict=True)], gold)
