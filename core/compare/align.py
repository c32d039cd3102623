"""Lines up two results that need not be equal: columns with columns, and rows on their natural key."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, product, repeat
from operator import ne
from typing import Any

from sqljury.core.compare.links import Links
from sqljury.core.compare.matcher import readings, with_presumed
from sqljury.core.compare.reading import Reading
from sqljury.core.compare.result import Column, Result, as_number
from sqljury.core.compare.rows.matching import Partners, match_rows, pair_equal
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.verdict import Pairing

_LONGEST_KEY = 3
_MOST_TRIED = 8  # columns, when pairing one by its values


@dataclass
class Alignment:
    gold: Result
    answer: Result
    pairings: list[Pairing]
    readings: list[Reading]  # one for each pairing
    key: list[Reading]
    partners: Partners  # for each of the answer's rows, the gold's row that it stands for
    changed: dict[int, list[Reading]]  # for an answer's row that has a partner, the columns that differ

    @cached_property
    def extra(self) -> list[int]:
        return [row for row, partner in enumerate(self.partners) if partner is None]

    @cached_property
    def missing(self) -> list[int]:
        return sorted(set(range(len(self.gold))).difference(self.partners))


def align(gold: Result, answer: Result, settings: Settings, pairings: Sequence[Pairing] = ()) -> Alignment:
    pairings = list(pairings) or pair_columns(gold, answer, settings)
    read = [
        answer.columns[pair.answer].derived(_best_reading, gold.columns[pair.gold], settings)[0] for pair in pairings
    ]
    if not read or not gold or not answer:
        return Alignment(gold, answer, pairings, read, [], [None] * len(answer), {})
    partners = match_rows([reading.paired for reading in read])
    alignment = Alignment(gold, answer, pairings, read, _natural_key(read), partners, {})
    answer_rows = [row for row, partner in enumerate(partners) if partner is None]
    gold_rows = sorted(set(range(len(gold))).difference(partners)) if answer_rows else []
    leftovers = zip(answer_rows, _pair_leftovers(alignment, answer_rows, gold_rows), strict=True)
    pairs = {row: gold_rows[found] for row, found in leftovers if found is not None}
    for row, partner in pairs.items():
        partners[row], alignment.changed[row] = partner, []
    for reading in read:
        ones, others = (
            map(reading.answer.values.__getitem__, pairs),
            map(reading.gold.values.__getitem__, pairs.values()),
        )
        for row in compress(pairs, map(ne, ones, others)):
            if not agrees(reading, row, pairs[row]):
                alignment.changed[row].append(reading)
    return alignment


def agrees(reading: Reading, answer_row: int, gold_row: int) -> bool:
    one, other = reading.answer.values[answer_row], reading.gold.values[gold_row]
    if one == other or reading.tolerance is None:
        return bool(one == other)
    one, other = as_number(one), as_number(other)
    return one is not None and other is not None and reading.tolerance.allows(one, other)


def loosely(value: Any) -> Any:
    return "".join(value.casefold().split()) if isinstance(value, str) else value


def pair_columns(gold: Result, answer: Result, settings: Settings) -> list[Pairing]:
    """The columns that were probably meant for each other, whether or not they agree."""
    links = Links(gold, answer, settings.synonyms)
    if gold and gold.has_rows_of(answer):
        return [Pairing(n, n, "name" if n in links.namesakes[n] else "position") for n in range(len(gold.columns))]
    wanted, free = list(range(len(gold.columns))), list(range(len(answer.columns)))
    found: list[Pairing] = []

    def pair(one: int, other: int, by: str) -> None:
        wanted.remove(one)
        free.remove(other)
        found.append(Pairing(one, other, by))

    for one in list(wanted):
        if namesakes := [other for other in links.namesakes[one] if other in free]:
            other = (
                max(namesakes, key=lambda n: shared_values(gold.columns[one], answer.columns[n]))
                if namesakes[1:]
                else namesakes[0]
            )
            pair(one, other, links.by(one, other))
    for one in list(wanted) if len(wanted) + len(free) > 2 else ():
        if (same := next((other for other in free if links.same_source(one, other)), None)) is not None:
            pair(one, same, "source")
    # Columns that agree throughout go first, so that a wrong one cannot take their partners.
    for one in list(wanted) if gold else ():
        values = gold.columns[one].values
        if (same := next((other for other in free if answer.columns[other].values == values), None)) is not None:
            pair(one, same, "values")
    for least, one in product((max(1, min(len(gold), len(answer))), 1), list(wanted)):
        if one not in wanted or len(wanted) + len(free) <= 2:
            continue
        column = gold.columns[one]
        overlaps = {}
        for candidate in links.likeliest_first(column, [answer.columns[n] for n in free])[:_MOST_TRIED]:
            overlaps[candidate.position] = candidate.derived(_best_reading, column, settings)[1]
            if overlaps[candidate.position] == len(gold):
                break
        if max(overlaps.values(), default=0) >= least:
            pair(one, max(overlaps, key=overlaps.__getitem__), "values")
    as_many = len(wanted) == len(free)
    for one in list(wanted):
        numeric = bool(gold.columns[one].numbers)
        alike = [other for other in free if bool(answer.columns[other].numbers) == numeric]
        if alike or (as_many and len(wanted) == 1):
            pair(one, (alike or free)[0], "position")
    return sorted(found, key=lambda pairing: pairing.gold)


def shared_values(gold: Column, answer: Column) -> int:
    return len(gold.bag.keys() & answer.bag.keys())


def _best_reading(answer: Column, gold: Column, settings: Settings) -> tuple[Reading, int]:
    """The reading under which most values agree, and how many do. Harmless differences must not hide the real one."""
    best = Reading(gold, answer)
    most = _overlap(best)
    for reading in readings(best, settings.rules, settings):
        if most == min(len(gold.values), len(answer.values)):
            break
        if reading.use and not reading.is_refused and (overlap := _overlap(reading)) > most:
            best, most = reading, overlap
    return with_presumed(best, settings.rules, settings), most


def _overlap(reading: Reading) -> int:
    """How many of the column's cells can be paired."""
    gold, answer, tolerance = reading.gold, reading.answer, reading.tolerance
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


def _natural_key(read: list[Reading]) -> list[Reading]:
    """The fewest leading columns that tell the gold's rows apart, an id or labels before other whole numbers."""
    labels = [reading for reading in read if not reading.gold.numbers]
    # A number identifies a row when it stands first, as an id or a year does; further right it is a measure.
    leading = [reading for reading in read[:-1] if _may_identify(reading)]
    columns = labels + leading
    if leading and leading[0].gold.name.lower().endswith("id"):
        columns.insert(0, columns.pop(len(labels)))
    count = len(read[0].gold.values)
    candidates = [[reading] for reading in columns] + [columns[:size] for size in range(2, _LONGEST_KEY + 1)]
    for key in candidates:
        if 0 < len(key) < len(read) and len(set(zip(*(r.gold.values for r in key), strict=True))) == count:
            return key
    return labels if len(labels) < len(read) else []


def _may_identify(reading: Reading) -> bool:
    is_computed = reading.gold.name.endswith(")")
    return (
        reading.tolerance is None
        and bool(reading.gold.numbers)
        and reading.gold.types <= {int, type(None)}
        and not is_computed
    )


def _pair_leftovers(alignment: Alignment, answer_rows: list[int], gold_rows: list[int]) -> Partners:
    read, key = alignment.readings, alignment.key or alignment.readings
    if not gold_rows:
        return [None] * len(answer_rows)
    nothing_matched = len(answer_rows) == len(alignment.answer) == len(alignment.gold)
    if nothing_matched and (len(answer_rows) == 1 or (not alignment.key and all(r.gold.numbers for r in read))):
        return list(range(len(answer_rows)))
    left = zip(*([loosely(reading.answer.values[row]) for row in answer_rows] for reading in key), strict=True)
    right = zip(*([loosely(reading.gold.values[row]) for row in gold_rows] for reading in key), strict=True)
    return pair_equal(left, list(right))
