"""The search for one mapping of gold columns to answer columns under which whole rows agree."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sqljury.core.compare.reading import Reading
from sqljury.core.compare.rows.frame import Frame
from sqljury.core.compare.rows.matching import Paired

# Telling look-alike columns apart is as hard as graph isomorphism. Past this, the answer fails.
_MOST_STEPS = 50_000

Options = Callable[[int], Iterator[Reading]]


def pairings(frame: Frame, options: Options, *, in_order: bool) -> Iterator[list[Reading]]:
    """Mappings that may match, the likeliest first. `options` gives a gold column's readings, best first."""
    search = _Search(frame, options, in_order)
    if any(next(options(column), None) is None for column in range(search.width)):
        return
    if first := search.first_choices():
        yield first
    if search.width > 1 or len(frame.answer.columns) > 1:
        yield from (found for found in search.all() if found != first)


class _Search:
    def __init__(self, frame: Frame, options: Options, in_order: bool) -> None:
        self._frame = frame
        self._options = options
        self._in_order = in_order
        self.width = len(frame.gold.columns)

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
        classes = [Paired([0] * len(self._frame.answer), [0] * len(self._frame.gold))]
        stack = [self._choices(chosen, classes[0])]
        for _ in range(_MOST_STEPS):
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

    def _choices(self, chosen: list[Reading], classes: Paired) -> Iterator[Reading]:
        tried: list[Sequence[Any]] = []
        for reading in filter(self._is_free(chosen), self._options(len(chosen))):
            # A column with the same values would only repeat the search, unless a guard reads its name.
            twin = reading.answer.values in tried and not self._in_order and len(self._frame.gold) > 1
            if not twin and self._frame.admits([classes, reading.paired]):
                tried.append(reading.answer.values)
                yield reading

    def _depth_to_retry(self, chosen: list[Reading], classes: list[Paired]) -> int:
        """Where no column at all fits the classes, only a choice that shaped them is worth changing."""
        depth = len(chosen) - 1
        if not any(self._frame.admits([classes[-1], reading.paired]) for reading in self._options(len(chosen))):
            while depth >= 0 and classes[depth] is classes[depth + 1]:
                depth -= 1
        return depth

    def _is_free(self, chosen: list[Reading]) -> Callable[[Reading], bool]:
        taken = {reading.answer.position for reading in chosen}
        lowest = max(taken, default=-1) + 1 if self._in_order else 0
        return lambda reading: reading.answer.position >= lowest and reading.answer.position not in taken


def _split(classes: Paired, reading: Reading) -> Paired:
    if reading.tolerance is not None:
        return classes
    numbers: dict[tuple[int, Any], int] = {}
    gold = [numbers.setdefault(key, len(numbers)) for key in zip(classes.right, reading.gold.values, strict=True)]
    if len(numbers) == len(set(classes.right)):
        return classes
    return Paired([numbers.get(key, -1) for key in zip(classes.left, reading.answer.values, strict=True)], gold)
