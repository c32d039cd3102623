"""How near a wrong result is to the gold's, so that the search can tell which edits help."""

from bisect import bisect_left
from collections import Counter

from sqljury.core.compare.result import Column, Result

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
        return max(_numbers_agree(gold.numbers, answer.numbers, scale) for scale in _SCALES)
    shared = (gold.derived(_texts) & answer.derived(_texts)).total()
    return 2 * shared / (len(gold.values) + len(answer.values))


def _texts(column: Column) -> Counter[str]:
    return Counter(str(value).casefold() for value in column.values)


def _numbers_agree(wanted: list[float], found: list[float], scale: float) -> float:
    sample = wanted[:: len(wanted) // _MOST_VALUES + 1]
    matched = sum(_holds(found, number * scale) for number in sample) / len(sample)
    sizes = sorted(sum(map(abs, numbers)) * factor for numbers, factor in ((wanted, scale), (found, 1)))
    counts = sorted((len(wanted), len(found)))
    return 0.7 * matched * counts[0] / counts[1] + 0.3 * (sizes[0] / sizes[1] if sizes[1] else 1)


def _holds(numbers: list[float], number: float) -> bool:
    margin = 0 if number == int(number) else abs(number) * _ROUNDING
    at = bisect_left(numbers, number - margin)
    return at < len(numbers) and numbers[at] <= number + margin
