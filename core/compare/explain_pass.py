"""Explains a pass that needed rules: one sentence, and a step for each use of a rule."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from sqljury.core.compare.asked_columns import AskedColumns
from sqljury.core.compare.column_pair import ColumnPair, RuleUse, labelled, named
from sqljury.core.compare.expected_rows import RowPairs
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.rows.matching import match_rows
from sqljury.core.compare.rule import Match
from sqljury.core.domain import bulk
from sqljury.core.domain.cells import contrasted
from sqljury.core.domain.verdict import Pairing, Step
from sqljury.core.messages import COMMA, SEMICOLON, Words, joined, listed, msg

_MOST_CLAUSES = 4
_PAIRED_BY = {
    "meaning": msg("by meaning"),
    "synonym": msg("by synonym"),
    "source": msg("by source"),
    "values": msg("by values"),
}


def sentence(uses: list[RuleUse], answer: Result) -> Words:
    """All the differences in one sentence. Columns that differ in the same way share a clause."""
    columns_with: dict[Words, list[Words]] = {}
    for label, group in groupby(
        uses, lambda use: use.column and labelled(use.column, of_gold=use.column.result is not answer)
    ):
        if label is None:
            columns_with |= {use.effect: [] for use in group}
        else:
            columns_with.setdefault(_effects(*group), []).append(label)
    clauses = [_clause(effect, columns) for effect, columns in columns_with.items()]
    if len(clauses) > _MOST_CLAUSES:
        clauses[_MOST_CLAUSES - 1 :] = [msg("and {rest} more such differences", rest=len(clauses) - _MOST_CLAUSES + 1)]
    return joined(SEMICOLON, clauses)


def _effects(first: RuleUse, *others: RuleUse) -> Words:
    return joined(COMMA, [first.effect, *(use.brief or msg("and {effect}", effect=use.effect) for use in others)])


def _clause(effect: Words, columns: list[Words]) -> Words:
    if not columns:
        return effect
    # Translators: {effect} is a clause without its subject, such as "is rounded to 1 place".
    clause = msg("{column} {effect}", column=columns[0], effect=effect)
    return msg("{clause} (likewise {columns})", clause=clause, columns=listed(columns[1:])) if columns[1:] else clause


def pairings_of(match: Match, asked: AskedColumns) -> tuple[Pairing, ...]:
    return tuple(Pairing(gold, answer, asked.by(gold, answer)) for gold, answer in enumerate(match.positions))


def steps(match: Match, pairings: tuple[Pairing, ...]) -> tuple[Step, ...]:
    found = [
        step
        for pair, pairing in zip(match.column_pairs, pairings, strict=True)
        for step in _column_steps(pair, pairing, match.rows)
    ]

    paired = listed(list(map(_how_paired, match.column_pairs, pairings)), 6)
    for use in match.uses:
        if use.column is None:
            is_about_columns = use.rule in ("column_order", "extra_columns")
            found.append(Step(use.rule, msg("pairs {columns}", columns=paired) if is_about_columns else use.effect))
    return tuple(found)


def _how_paired(pair: ColumnPair, pairing: Pairing) -> Words:
    if pairing.by == "name":
        return msg("{column} by name", column=named(pair.answer))
    return msg("{column} = {gold} {how}", column=named(pair.answer), gold=named(pair.gold), how=_PAIRED_BY[pairing.by])


def _column_steps(final: ColumnPair, pairing: Pairing, rows: RowPairs) -> Iterator[Step]:
    for part in final.parts:
        partners = match_rows([part.paired])
        paired = bulk.with_partner(partners)
        pairs = RowPairs(paired, bulk.taken(partners, paired))
        yield from _column_steps(part, pairing, pairs if part.gold.path else rows)
    for pair in () if final.parts else final.history():
        before, after = _before_and_after(pair, rows)
        touched = bulk.unequal(before, after)
        if pair.use and touched:
            example = contrasted(before[touched[0]], after[touched[0]])
            yield Step(pair.use.rule, _how_paired(pair, pairing), pairing, *example, len(touched))


def _before_and_after(pair: ColumnPair, rows: RowPairs) -> tuple[Sequence[Any], Sequence[Any]]:
    """The cells that the pair's last rule worked on, and what it read them as."""
    earlier = pair.earlier
    assert earlier and pair.use
    rewritten = [(old, new) for old, new in zip(earlier[:2], pair[:2], strict=True) if old is not new]
    if len(rewritten) == 1:
        before, after = rewritten[0]
        if len(before.values) == len(rows):
            return before.values, after.values
    elif not rewritten and pair.use.column is pair.answer:
        before, after = earlier.gold, earlier.answer  # a tolerance, where the answer has the rounded value
    else:
        before, after = earlier.answer, earlier.gold
    return _cells(before, pair.is_gold(before), rows), _cells(after, pair.is_gold(after), rows)


def _cells(column: Column, of_gold: bool, rows: RowPairs) -> Sequence[Any]:
    return bulk.taken(column.values, rows.columns[of_gold])
