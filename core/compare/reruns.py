"""Runs a query again in a more exact form, to see whether a match that needed a tolerance still holds."""

from dataclasses import replace

from sqljury.core.compare.column_pair import ColumnPair
from sqljury.core.compare.result import Result, Run
from sqljury.core.compare.rows.matching import agree_in_place
from sqljury.core.compare.rule import Match, MatchContext
from sqljury.core.domain.bulk import taken
from sqljury.core.sql.precision import four_byte_nodes, with_doubles


def in_doubles(result: Result, positions: tuple[int, ...], run: Run | None) -> Result | None:
    """The result with these columns computed in doubles: itself if they are already, and None if that fails."""
    lineage = result.lineage
    definitions = (definition for position in positions for definition in result.definitions[position])
    if not lineage or not (nodes := four_byte_nodes(lineage, definitions)):
        return result
    return result.again(with_doubles(lineage.tree, nodes, result.schema.dialect), run)


def differing_in_doubles(
    match: Match, answer: Result, doubted: list[ColumnPair], context: MatchContext
) -> ColumnPair | None:
    """As `differing`, with the doubted columns computed in doubles on both sides."""
    gold = match.expected.gold
    golds = gold.derived(in_doubles, tuple(one.gold.position for one in doubted), gold.run)
    answers = answer.derived(in_doubles, tuple(one.answer.position for one in doubted), context.answer.run)
    if golds is None or answers is None or (golds is gold and answers is answer):
        return doubted[0]
    return differing(match, golds, answers, doubted, context)


def differing(
    match: Match, gold: Result, answer: Result, doubted: list[ColumnPair], context: MatchContext
) -> ColumnPair | None:
    """A column that no longer matches in these results. The doubted ones are read again even if they are unchanged."""
    expected = replace(match.expected, gold=gold, answer=answer, places=None)
    if not expected.possible:
        return match.column_pairs[0]
    columns, changed = [], []
    for pair in match.column_pairs:
        at = pair.gold.position, pair.answer.position
        old, new = (
            (match.expected.gold.columns[at[0]], context.answer.columns[at[1]]),
            (gold.columns[at[0]], answer.columns[at[1]]),
        )
        if pair not in doubted and all(one.values == other.values for one, other in zip(old, new, strict=True)):
            columns.append(pair.paired)
        elif again := context.agreeing_pair(*new, expected, pair.rules | {"float_noise"}):
            columns.append(again.paired)
            changed.append(again.paired)
        else:
            return pair
    # The rows usually come back in the same order, which spares matching them again.
    if len(match.rows) == len(gold) == len(context.answer) == len(answer):
        partners = match.rows.columns[1]
        if agree_in_place([one._replace(right=taken(one.right, partners)) for one in changed]):
            return None
    return match.column_pairs[0] if expected.match(columns) is None else None
