"""Explains a pass that needed rules: one sentence, and a step for each use of a rule."""

from collections.abc import Iterator, Sequence
from itertools import compress, count, groupby
from operator import itemgetter, ne
from typing import Any

from sqljury.core.compare.column_hints import ColumnHints
from sqljury.core.compare.column_pair import ColumnPair, RuleUse, named
from sqljury.core.compare.result import Column
from sqljury.core.compare.rows.expected import RowPairs
from sqljury.core.compare.rows.matching import match_rows
from sqljury.core.compare.rule import Match
from sqljury.core.domain.cells import contrasted
from sqljury.core.domain.verdict import Pairing, Step
from sqljury.core.messages import listed

_MOST_CLAUSES = 4


def sentence(uses: list[RuleUse]) -> str:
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


def pairings_of(match: Match, hints: ColumnHints) -> tuple[Pairing, ...]:
    return tuple(Pairing(gold, answer, hints.by(gold, answer)) for gold, answer in enumerate(match.positions))


def steps(match: Match, pairings: tuple[Pairing, ...]) -> tuple[Step, ...]:
    found = [
        step
        for pair, pairing in zip(match.column_pairs, pairings, strict=True)
        for step in _column_steps(pair, pairing, match.rows)
    ]
    of_columns = {use for pair in match.column_pairs for use in pair.uses}
    paired = listed(list(map(_pair, match.column_pairs, pairings)), 6)
    for use in match.uses:
        if use not in of_columns:
            is_about_columns = use.rule in ("column_order", "extra_columns")
            found.append(Step(use.rule, f"pairs {paired}" if is_about_columns else f"{use.subject} {use.predicate}"))
    return tuple(found)


def _pair(pair: ColumnPair, pairing: Pairing) -> str:
    gold, answer = named(pair.gold), named(pair.answer)
    return f"{answer} by name" if pairing.by == "name" else f"{answer} = {gold} by {pairing.by}"


def _column_steps(final: ColumnPair, pairing: Pairing, rows: RowPairs) -> Iterator[Step]:
    for part in final.parts:
        pairs = [(row, partner) for row, partner in enumerate(match_rows([part.paired])) if partner is not None]
        yield from _column_steps(part, pairing, pairs if part.gold.path else rows)
    for pair in () if final.parts else final.history():
        before, after = _before_and_after(pair, rows)
        touched = list(compress(count(), map(ne, before, after)))
        if pair.use and touched:
            example = contrasted(before[touched[0]], after[touched[0]])
            yield Step(pair.use.rule, _pair(pair, pairing), pairing, *example, len(touched))


def _before_and_after(pair: ColumnPair, rows: RowPairs) -> tuple[Sequence[Any], Sequence[Any]]:
    """The cells that the pair's last rule worked on, and what it read them as."""
    earlier = pair.earlier
    assert earlier and pair.use
    rewritten = [(old, new) for old, new in zip(earlier[:2], pair[:2], strict=True) if old is not new]
    if len(rewritten) == 1:
        before, after = rewritten[0]
        if len(before.values) == len(rows):
            return before.values, after.values
    elif not rewritten and pair.use.subject == pair.label(pair.answer):
        before, after = earlier.gold, earlier.answer  # a tolerance, where the answer has the rounded value
    else:
        before, after = earlier.answer, earlier.gold
    return _cells(before, pair.is_gold(before), rows), _cells(after, pair.is_gold(after), rows)


def _cells(column: Column, of_gold: bool, rows: RowPairs) -> list[Any]:
    return list(map(column.values.__getitem__, map(itemgetter(of_gold), rows)))
