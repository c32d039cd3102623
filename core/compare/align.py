"""Lines up two results that need not be equal: columns with columns, and rows on their natural key."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, repeat
from operator import ne
from typing import Any

from sqljury.core.compare.asked_columns import AskedColumns
from sqljury.core.compare.column_pair import ColumnPair
from sqljury.core.compare.matcher import rewritings, with_presumed
from sqljury.core.compare.result import Column, Result, as_number
from sqljury.core.compare.rows.matching import Partners, match_rows, pair_equal
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.verdict import Pairing

_LONGEST_KEY = 3


@dataclass
class Alignment:
    gold: Result
    answer: Result
    pairings: list[Pairing]
    column_pairs: list[ColumnPair]  # one for each pairing
    key: list[ColumnPair]
    partners: Partners  # for each of the answer's rows, the gold's row that it stands for
    changed: dict[int, list[ColumnPair]]  # for an answer's row that has a partner, the columns that differ

    @cached_property
    def extra(self) -> list[int]:
        return [row for row, partner in enumerate(self.partners) if partner is None]

    @cached_property
    def missing(self) -> list[int]:
        return sorted(set(range(len(self.gold))).difference(self.partners))


def align(gold: Result, answer: Result, settings: Settings, pairings: Sequence[Pairing] = ()) -> Alignment:
    pairings = list(pairings) or pair_columns(gold, answer, settings)
    column_pairs = [
        answer.columns[pairing.answer].derived(_closest_pair, gold.columns[pairing.gold], settings)[0]
        for pairing in pairings
    ]
    if not column_pairs or not gold or not answer:
        return Alignment(gold, answer, pairings, column_pairs, [], [None] * len(answer), {})
    partners = match_rows([pair.paired for pair in column_pairs])
    alignment = Alignment(gold, answer, pairings, column_pairs, _natural_key(column_pairs), partners, {})
    answer_rows = [row for row, partner in enumerate(partners) if partner is None]
    gold_rows = sorted(set(range(len(gold))).difference(partners)) if answer_rows else []
    leftovers = zip(answer_rows, _pair_leftovers(alignment, answer_rows, gold_rows), strict=True)
    gold_row_of = {row: gold_rows[found] for row, found in leftovers if found is not None}
    for row, partner in gold_row_of.items():
        partners[row], alignment.changed[row] = partner, []
    for pair in column_pairs:
        ones = map(pair.answer.values.__getitem__, gold_row_of)
        others = map(pair.gold.values.__getitem__, gold_row_of.values())
        for row in compress(gold_row_of, map(ne, ones, others)):
            if not agrees(pair, row, gold_row_of[row]):
                alignment.changed[row].append(pair)
    return alignment


def agrees(pair: ColumnPair, answer_row: int, gold_row: int) -> bool:
    one, other = pair.answer.values[answer_row], pair.gold.values[gold_row]
    if one == other or pair.tolerance is None:
        return bool(one == other)
    one, other = as_number(one), as_number(other)
    return one is not None and other is not None and pair.tolerance.allows(one, other)


def loosely(value: Any) -> Any:
    return "".join(value.casefold().split()) if isinstance(value, str) else value


def pair_columns(gold: Result, answer: Result, settings: Settings) -> list[Pairing]:
    """The asked columns, whether or not they agree."""
    asked = AskedColumns(gold, answer, settings)
    if gold and gold.has_rows_of(answer):
        return [Pairing(n, n, "name" if n in asked.namesakes[n] else "position") for n in range(len(gold.columns))]
    rows = max(1, min(len(gold), len(answer)))
    return asked.choose(lambda one, other: other.derived(_closest_pair, one, settings)[1] / rows)


def shared_values(gold: Column, answer: Column) -> int:
    return len(gold.bag.keys() & answer.bag.keys())


def _closest_pair(answer: Column, gold: Column, settings: Settings) -> tuple[ColumnPair, int]:
    """The rewriting under which most values agree, and how many do, so that only real differences show."""
    best = ColumnPair(gold, answer)
    most = _overlap(best)
    for pair in rewritings(best, settings.rules, settings):
        if most == min(len(gold.values), len(answer.values)):
            break
        if pair.use and all(use.needs_review for use in pair.uses if use.refusal):
            overlap = _overlap(pair)
            if overlap > most or (overlap == most and not best.use and _puts_on_one_scale(pair)):
                best, most = pair, overlap
    return with_presumed(best, settings.rules, settings), most


def _puts_on_one_scale(pair: ColumnPair) -> bool:
    """Whether it brings a ratio to the size of a percentage, so that a wrong 27.5 is held against 25.1, not 0.251."""
    for ratio, percentage in pair.both_ways():
        if ratio.scale and percentage.origin.hundredfold:
            return ratio.largest / 10 < percentage.largest < ratio.largest * 10
    return False


def _overlap(pair: ColumnPair) -> int:
    """How many of the column's cells can be paired."""
    gold, answer, tolerance = pair.gold, pair.answer, pair.tolerance
    if tolerance is None:
        return _in_common(gold.bag, answer.bag)
    count = _in_common(gold.non_numbers, answer.non_numbers)
    if tolerance.allows_all(gold.numbers, answer.numbers):
        return count + len(gold.numbers)
    ones, others = list(gold.numbers), list(answer.numbers)
    reach = tolerance.reach(max(gold.largest, answer.largest))
    while ones and others:
        gap = ones[-1] - others[-1]
        if -reach <= gap <= reach and tolerance.allows(ones[-1], others[-1]):
            count += 1
            del ones[-1], others[-1]
        else:
            (ones if gap > 0 else others).pop()
    return count


def _in_common(one: dict[Any, int], other: dict[Any, int]) -> int:
    return sum(map(min, one.values(), map(other.get, one, repeat(0))))


def _natural_key(column_pairs: list[ColumnPair]) -> list[ColumnPair]:
    """The fewest leading columns that tell the gold's rows apart, an id or labels before other whole numbers."""
    labels = [pair for pair in column_pairs if not pair.gold.numbers]
    # A number identifies a row when it stands first, as an id or a year does; further right it is a measure.
    leading = [pair for pair in column_pairs[:-1] if _may_identify(pair)]
    columns = labels + leading
    if leading and leading[0].gold.name.lower().endswith("id"):
        columns.insert(0, columns.pop(len(labels)))
    count = len(column_pairs[0].gold.values)
    candidates = [[pair] for pair in columns] + [columns[:size] for size in range(2, _LONGEST_KEY + 1)]
    for key in candidates:
        if 0 < len(key) < len(column_pairs) and len(set(zip(*(r.gold.values for r in key), strict=True))) == count:
            return key
    return labels if len(labels) < len(column_pairs) else []


def _may_identify(pair: ColumnPair) -> bool:
    is_computed = pair.gold.name.endswith(")")
    return (
        pair.tolerance is None and bool(pair.gold.numbers) and pair.gold.types <= {int, type(None)} and not is_computed
    )


def _pair_leftovers(alignment: Alignment, answer_rows: list[int], gold_rows: list[int]) -> Partners:
    column_pairs, key = alignment.column_pairs, alignment.key or alignment.column_pairs
    if not gold_rows:
        return [None] * len(answer_rows)
    nothing_matched = len(answer_rows) == len(alignment.answer) == len(alignment.gold)
    if nothing_matched and (len(answer_rows) == 1 or (not alignment.key and all(r.gold.numbers for r in column_pairs))):
        return list(range(len(answer_rows)))
    left = zip(*([loosely(pair.answer.values[row]) for row in answer_rows] for pair in key), strict=True)
    right = zip(*([loosely(pair.gold.values[row]) for row in gold_rows] for pair in key), strict=True)
    return pair_equal(left, list(right))
