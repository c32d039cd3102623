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
    subjects_of: dict[str, list[str]] = {}
    for subject, group in groupby(uses, key=lambda use: use.subject):
        first, *rest = (use.predicate for use in group)
        more = [text[3:] if first.startswith("is ") and text.startswith("is ") else f"and {text}" for text in rest]
        subjects_of.setdefault(", ".join([first, *more]), []).append(subject)
    clauses = [
        f"{first} {predicate}" + (f" (likewise {listed(others)})" if others else "")
        for predicate, (first, *others) in subjects_of.items()
    ]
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
    paired = listed(list(map(_pair, match.readings, pairings)), 6)
    for use in match.uses:
        if use not in of_columns:
            is_about_columns = use.rule in ("column_order", "extra_columns")
            found.append(Step(use.rule, f"pairs {paired}" if is_about_columns else f"{use.subject} {use.predicate}"))
    return pairings, tuple(found)


def _pair(reading: Reading, pairing: Pairing) -> str:
    gold, answer = short(reading.gold.name), short(reading.answer.name)
    return f"{answer} by name" if pairing.by == "name" else f"{answer} = {gold} by {pairing.by}"


def _column_steps(final: Reading, pairing: Pairing, rows: RowPairs) -> Iterator[Step]:
    for reading in final.history():
        if reading.use and (touched := _touched(reading, rows)):
            yield Step(reading.use.rule, _pair(reading, pairing), pairing, *contrasted(*touched[0]), len(touched))


def _touched(reading: Reading, rows: RowPairs) -> list[tuple[object, object]]:
    """Each cell that the reading's last rule changed or forgave, before and after."""
    assert reading.earlier
    gold, answer = reading.earlier.gold.values, reading.earlier.answer.values
    changed = [(old, new) for old, new in zip(reading.earlier[:2], reading[:2], strict=True) if old is not new]
    if len(changed) == 1:
        side = 1 if reading.is_gold(changed[0][1]) else 0
        old, new = changed[0][0].values, changed[0][1].values
        return [(old[row[side]], new[row[side]]) for row in rows if old[row[side]] != new[row[side]]]
    pairs = [(answer[one], gold[other]) for one, other in rows if answer[one] != gold[other]]
    if pairs and not changed and len(str(pairs[0][0])) < len(str(pairs[0][1])):
        pairs[0] = pairs[0][::-1]  # a tolerance takes the longer number to the shorter
    return pairs
