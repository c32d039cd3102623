"""Explains a pass that needed rules: one sentence, and a step for each use of a rule."""

from collections.abc import Iterator
from itertools import groupby

from sqljury.core.compare.links import Links
from sqljury.core.compare.reading import Reading, Use, short
from sqljury.core.compare.rows.frame import RowPairs
from sqljury.core.compare.rule import Match
from sqljury.core.domain.cells import contrasted, listed
from sqljury.core.domain.verdict import Pairing, Step

_MOST_CLAUSES = 4


def sentence(uses: list[Use]) -> str:
    clauses = []
    for subject, group in groupby(uses, key=lambda use: use.subject):
        first, *rest = (use.predicate for use in group)
        more = [text.removeprefix("is ") if first.startswith("is ") else f"and {text}" for text in rest]
        clauses.append(", ".join([f"{subject} {first}", *more]))
    if len(clauses) > _MOST_CLAUSES:
        clauses[_MOST_CLAUSES - 1 :] = [f"and {len(clauses) - _MOST_CLAUSES + 1} more such differences"]
    return "; ".join(clauses)


def steps(match: Match, links: Links) -> tuple[tuple[Pairing, ...], tuple[Step, ...]]:
    pairings = tuple(Pairing(gold, answer, links.by(gold, answer)) for gold, answer in enumerate(match.positions))
    found = [
        step
        for reading, pairing in zip(match.readings, pairings, strict=True)
        for step in _column_steps(reading, pairing, match.rows)
    ]
    of_columns = {use for reading in match.readings for use in reading.uses}
    for use in match.uses:
        if use not in of_columns:
            text = f"{use.subject} {use.predicate}"
            if use.rule in ("column_order", "extra_columns"):
                text += f" ({_paired(match, pairings)})"
            found.append(Step(use.rule, text))
    return pairings, tuple(found)


def _paired(match: Match, pairings: tuple[Pairing, ...]) -> str:
    pairs = []
    for reading, pairing in zip(match.readings, pairings, strict=True):
        gold, answer = short(reading.gold.name), short(reading.answer.name)
        pairs.append(f"{answer} by name" if pairing.by == "name" else f"{answer} = {gold} by {pairing.by}")
    return "paired: " + listed(pairs, 6)


def _column_steps(final: Reading, pairing: Pairing, rows: RowPairs) -> Iterator[Step]:
    for reading in final.history():
        if reading.use and (touched := _touched(reading, rows)):
            use = reading.use
            yield Step(use.rule, f"{use.subject} {use.predicate}", pairing, *contrasted(*touched[0]), len(touched))


def _touched(reading: Reading, rows: RowPairs) -> list[tuple[object, object]]:
    """Each cell that the reading's last rule changed or forgave, before and after."""
    assert reading.earlier
    gold, answer = reading.earlier.gold.values, reading.earlier.answer.values
    pairs = [(answer[one], gold[other]) for one, other in rows if answer[one] != gold[other]]
    changed = [(old, new) for old, new in zip(reading.earlier[:2], reading[:2], strict=True) if old is not new]
    if len(changed) != 1:
        return pairs
    side = 1 if reading.is_gold(changed[0][1]) else 0
    old, new = changed[0][0].values, changed[0][1].values
    return [(old[row[side]], new[row[side]]) for row in rows if old[row[side]] != new[row[side]]]
