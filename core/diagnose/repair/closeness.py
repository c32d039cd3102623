"""How near a wrong result is to the gold's, so that the search can tell which edits help."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from sqljury.core.compare.column_makeup import holds
from sqljury.core.compare.result import Column, Result
from sqljury.core.domain.bulk import is_long

_SCALES = (1, 100, 0.01)  # a share may be given as a percentage
_ROUNDING = 0.002
_MOST_VALUES = 200  # of a column that are looked up


def closeness(gold: Result, answer: Result) -> float:
    """From 0 to 1: whether it has the rows and columns, and how well each gold column is matched by some column."""
    rows = (min(len(gold), len(answer)) + 1) / (max(len(gold), len(answer)) + 1)
    columns = [max((agreement(one, other) for other in answer.columns), default=0) for one in gold.columns]
    width = min(len(answer.columns) / max(len(columns), 1), 1)
    return (rows + width + 3 * sum(columns) / max(len(columns), 1)) / 5


def agreement(gold: Column, answer: Column) -> float:
    """From 0 to 1: how many values two columns share, in any order. Numbers that are near count for a little."""
    if not gold.values or not answer.values:
        return 0
    if gold.numbers and answer.numbers:
        return max(_numbers_agree(gold, answer, scale) for scale in _SCALES)
    if is_long(gold.values, answer.values):
        if holds(gold) is not holds(answer):
            return 0  # to write out every number would take longer than running the query
        if gold.has_values_of(answer):
            return 1
    shared = (gold.derived(_texts) & answer.derived(_texts)).total()
    return 2 * shared / (len(gold.values) + len(answer.values))


def _texts(column: Column) -> Counter[str]:
    texts: Counter[str] = Counter()
    for value, times in column.bag.items():
        texts[str(value).casefold()] += times
    return texts


def _size(column: Column) -> float:
    return sum(map(abs, column.numbers))


def _numbers_agree(gold: Column, answer: Column, scale: float) -> float:
    wanted, found = gold.numbers, answer.numbers
    sample = wanted[:: len(wanted) // _MOST_VALUES + 1]
    matched = sum(_holds(found, number * scale) for number in sample) / len(sample)
    sizes = sorted((gold.derived(_size) * scale, answer.derived(_size)))
    counts = sorted((len(wanted), len(found)))
    return 0.7 * matched * counts[0] / counts[1] + 0.3 * (sizes[0] / sizes[1] if sizes[1] else 1)


def _holds(numbers: Sequence[float], number: float) -> bool:
    margin = 0 if number == int(number) else abs(number) * _ROUNDING
    at = bisect_left(numbers, number - margin)
    return at < len(numbers) and numbers[at] <= number + margin
