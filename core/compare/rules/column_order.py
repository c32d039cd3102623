"""The gold's columns in another order."""

from collections import Counter

from sqlglot import exp

from sqljury.core.compare.column_pair import RuleUse, named
from sqljury.core.compare.result import Column
from sqljury.core.compare.rule import Match, MatchContext, Rule
from sqljury.core.messages import Words, listed, msg
from sqljury.core.sql.column_names import Synonyms, aggregates_named, parts_of


class ColumnOrder(Rule):
    name = "column_order"

    def review(self, match: Match, context: MatchContext) -> RuleUse | None:
        positions = match.positions
        objections = (context.hints.objection(gold, answer) for gold, answer in enumerate(positions))
        objection = next(filter(None, objections), "") or _swap(match, context.settings.synonyms)
        if objection or positions != sorted(positions):
            return RuleUse(self.name, msg("the columns are in another order"), refusal=objection)
        return None

    def flag(self, match: Match, context: MatchContext) -> Words:
        named_for = _named_for(match, context.settings.synonyms)
        for n, golds in enumerate(named_for):
            for other in sorted(golds):
                if n not in golds and other not in named_for[other]:
                    gold, answer = match.column_pairs[n][:2]
                    title = named(match.column_pairs[other].gold)
                    return msg(
                        "{column} holds the gold's {gold}, but its name suggests {other}",
                        column=named(answer),
                        gold=named(gold),
                        other=title,
                    )
        return ""


def _swap(match: Match, synonyms: Synonyms) -> Words:
    """The refusal for columns that are each named for another of them, in words of the answer's own."""
    strays = _in_a_circle(_named_for(match, synonyms)) or _in_a_circle(_made_for(match, synonyms))
    names = listed([named(match.column_pairs[n].answer) for n in strays])
    return msg("{columns} hold each other's values", columns=names) if strays else ""


def _in_a_circle(named_for: list[set[int]]) -> list[int]:
    strays = {n: golds for n, golds in enumerate(named_for) if n not in golds}
    # One stray name may be chance. What is left after this goes round in a circle.
    while loose := {n for n, golds in strays.items() if golds.isdisjoint(strays)}:
        strays = {n: strays[n] for n in strays if n not in loose}
    return list(strays)


def _named_for(match: Match, synonyms: Synonyms) -> list[set[int]]:
    """For each paired column of the answer, the gold's columns that alone have some part of its name."""
    golds = [parts_of(pair.gold.name) for pair in match.column_pairs]
    return _owners(golds, [synonyms.parts_of(pair.answer.name) for pair in match.column_pairs])


def _made_for(match: Match, synonyms: Synonyms) -> list[set[int]]:
    """As `_named_for`, but a gold's column also goes by its aggregates and the stored columns that it is made of."""
    if sum(pair.gold.name != pair.answer.name for pair in match.column_pairs) < 2:
        return []
    names = [pair.answer.given_name for pair in match.column_pairs]
    answers = [synonyms.parts_of(name) | aggregates_named(name) for name in names]
    return _owners([_description(pair.gold) for pair in match.column_pairs], answers)


def _description(column: Column) -> frozenset[str]:
    aggregates = {node.key for node in column.nodes if isinstance(node, exp.AggFunc)}
    sources = (parts_of(stored.name) for stored in column.stored)
    return parts_of(column.given_name).union(aggregates, aggregates_named(column.given_name), *sources)


def _owners(golds: list[frozenset[str]], answers: list[frozenset[str]]) -> list[set[int]]:
    times = Counter(part for parts in golds for part in parts)
    owners = {part: n for n, parts in enumerate(golds) for part in parts if times[part] == 1}
    return [{owners[part] for part in parts if part in owners} for parts in answers]


RULE = ColumnOrder()
