"""Lines up two results that need not be equal: columns with columns, and rows on their natural key."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sqljury.core.compare.asked_columns import AskedColumns
from sqljury.core.compare.column_pair import ColumnPair
from sqljury.core.compare.matcher import rewritings, with_presumed
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.rows.matching import PairedValues, disagreeing, match_rows
from sqljury.core.compare.settings import Settings
from sqljury.core.domain import bulk
from sqljury.core.domain.bulk import Partners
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
    paired_by_key: Sequence[int] = ()  # the answer's rows that have a partner without being equal to it
    differing: dict[int, Sequence[int]] = field(default_factory=dict)  # those that differ, by the gold's column

    @cached_property
    def changed(self) -> dict[int, list[ColumnPair]]:
        """For each of the answer's rows that is paired by its key, the columns that differ."""
        changed: dict[int, list[ColumnPair]] = {row: [] for row in self.paired_by_key}
        for pair in self.column_pairs:
            for row in self.differing.get(pair.gold.position, ()):
                changed[row].append(pair)
        return changed

    @cached_property
    def extra(self) -> Sequence[int]:
        return bulk.without_partner(self.partners)

    @cached_property
    def missing(self) -> Sequence[int]:
        return bulk.without_partner(bulk.inverse(self.partners, len(self.gold)))


def align(gold: Result, answer: Result, settings: Settings, pairings: Sequence[Pairing] = ()) -> Alignment:
    pairings = list(pairings) or pair_columns(gold, answer, settings)
    column_pairs = [
        answer.columns[pairing.answer].derived(_closest_pair, gold.columns[pairing.gold], settings)[0]
        for pairing in pairings
    ]
    if not column_pairs or not gold or not answer:
        return Alignment(gold, answer, pairings, column_pairs, [], [None] * len(answer))
    partners = match_rows([pair.paired for pair in column_pairs])
    alignment = Alignment(gold, answer, pairings, column_pairs, _natural_key(column_pairs), partners)
    if answer_rows := bulk.without_partner(partners):
        gold_rows = bulk.without_partner(bulk.inverse(partners, len(gold)))
        found = _pair_leftovers(alignment, answer_rows, gold_rows)
        paired = bulk.with_partner(found)
        _add_changed(alignment, bulk.taken(answer_rows, paired), bulk.taken(gold_rows, bulk.taken(found, paired)))
    return alignment


def _add_changed(alignment: Alignment, answer_rows: Sequence[int], gold_rows: Sequence[int]) -> None:
    """Makes these rows partners, and notes the columns in which they differ."""
    for row, partner in zip(answer_rows, gold_rows, strict=True):
        alignment.partners[row] = partner
    alignment.paired_by_key = answer_rows
    for pair in alignment.column_pairs:
        ones, others = bulk.taken(pair.answer.values, answer_rows), bulk.taken(pair.gold.values, gold_rows)
        found = disagreeing(PairedValues(ones, others, pair.tolerance))
        alignment.differing[pair.gold.position] = bulk.taken(answer_rows, found)


def agrees(pair: ColumnPair, answer_row: int, gold_row: int) -> bool:
    return not disagreeing(PairedValues([pair.answer.values[answer_row]], [pair.gold.values[gold_row]], pair.tolerance))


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
    return bulk.in_common(gold.values, answer.values, once=True)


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
        if bulk.is_long(gold.values, answer.values):
            return bulk.in_common(gold.values, answer.values)
        return bulk.paired_count(gold.bag, answer.bag)
    count = bulk.paired_count(gold.non_numbers, answer.non_numbers)
    if tolerance.allows_all(gold.numbers, answer.numbers):
        return count + len(gold.numbers)
    ones, others = reversed(gold.numbers), reversed(answer.numbers)
    one, other = next(ones, None), next(others, None)
    reach = tolerance.reach(max(gold.largest, answer.largest))
    while one is not None and other is not None:
        gap = one - other
        if not gap or (-reach <= gap <= reach and tolerance.allows(one, other)):
            count += 1
            one, other = next(ones, None), next(others, None)
        elif gap > 0:
            one = next(ones, None)
        else:
            other = next(others, None)
    return count


def _natural_key(column_pairs: list[ColumnPair]) -> list[ColumnPair]:
    """The fewest leading columns that tell the gold's rows apart, an id or labels before other whole numbers."""
    labels = [pair for pair in column_pairs if not pair.gold.numbers]
    # A number identifies a row when it stands first, as an id or a year does; further right it is a measure.
    leading = [pair for pair in column_pairs[:-1] if _may_identify(pair)]
    columns = labels + leading
    if leading and leading[0].gold.name.lower().endswith("id"):
        columns.insert(0, columns.pop(len(labels)))
    candidates = [[pair] for pair in columns] + [columns[:size] for size in range(2, _LONGEST_KEY + 1)]
    for key in candidates:
        if 0 < len(key) < len(column_pairs) and bulk.are_distinct(*(pair.gold.values for pair in key)):
            return key
    return labels if len(labels) < len(column_pairs) else []


def _may_identify(pair: ColumnPair) -> bool:
    is_computed = pair.gold.name.endswith(")")
    return (
        pair.tolerance is None and bool(pair.gold.numbers) and pair.gold.types <= {int, type(None)} and not is_computed
    )


def _pair_leftovers(alignment: Alignment, answer_rows: Sequence[int], gold_rows: Sequence[int]) -> Partners:
    column_pairs, key = alignment.column_pairs, alignment.key or alignment.column_pairs
    if not gold_rows:
        return [None] * len(answer_rows)
    nothing_matched = len(answer_rows) == len(alignment.answer) == len(alignment.gold)
    if nothing_matched and (len(answer_rows) == 1 or (not alignment.key and all(r.gold.numbers for r in column_pairs))):
        return list(range(len(answer_rows)))
    left = [_loose(pair.answer, answer_rows) for pair in key]
    right = [_loose(pair.gold, gold_rows) for pair in key]
    return bulk.pair_equal(*bulk.row_keys(left, right))


def _loose(column: Column, rows: Sequence[int]) -> Sequence[Any]:
    values = bulk.taken(column.values, rows)
    return bulk.mapped(loosely, values) if str in column.types else values
