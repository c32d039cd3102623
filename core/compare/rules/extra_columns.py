"""Further columns beside the gold's."""

import re

from sqlglot import exp

from sqljury.core.compare.column_makeup import is_left_out, values_tested, where_nodes
from sqljury.core.compare.column_pair import RuleUse, named
from sqljury.core.compare.label_words import likeness
from sqljury.core.compare.result import Column
from sqljury.core.compare.rule import Match, MatchContext, Rule
from sqljury.core.domain.cells import quoted
from sqljury.core.messages import SEMICOLON, Words, joined, listed, msg

_YEAR_NAME = re.compile("year|yr|年", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


class ExtraColumns(Rule):
    name = "extra_columns"

    def review(self, match: Match, context: MatchContext) -> RuleUse | None:
        extra = [named(context.answer.columns[position]) for position in match.spare]
        if not extra:
            return None
        added = msg("the answer adds {columns}", columns=listed(extra))
        renamed = [
            msg("{column} stands for {gold}", column=named(pair.answer), gold=named(pair.gold))
            for gold, pair in enumerate(match.column_pairs)
            if pair.answer.position not in context.asked.namesakes[gold] and "percent" not in pair.rules
        ]
        return RuleUse(
            self.name,
            joined(SEMICOLON, [listed(renamed) if renamed else "", added]),
            refusal=_false_label(match, context),
        )

    def flag(self, match: Match, context: MatchContext) -> Words:
        for gold, pair in enumerate(match.column_pairs):
            if context.asked.rests_on_one_value(gold, pair.answer.position, match.spare):
                return msg(
                    "{column} is one of several numbers, and only its value ties it to the gold's",
                    column=named(pair.answer),
                )
        return ""


def _false_label(match: Match, context: MatchContext) -> Words:
    """The refusal for an added constant that says the rows are of one kind, where the gold keeps only another."""
    for column in (context.answer.columns[position] for position in match.spare):
        if len(column.bag) > 1 or not column.types <= {str, int} or any(one.table for one in column.stored):
            continue
        if _YEAR_NAME.fullmatch(column.name) and _YEAR.fullmatch(year := str(column.values[0])):
            years = _YEAR.findall(f"{context.settings.question} {context.gold.sql}")
            if years and year not in years:
                return _says(column, years[0])
        if column.types != {str}:
            continue
        tested = values_tested(context.gold.derived(where_nodes))
        kept = [one.name for one in tested if not is_left_out(one) and _compared_with(one) == column.name.lower()]
        if (
            len(kept) == 1
            and kept[0].isascii() == column.values[0].isascii()
            and not likeness(kept[0], column.values[0])
        ):
            return _says(column, quoted(kept[0]))
    return ""


def _says(column: Column, kept: str) -> Words:
    words = {"column": named(column), "value": quoted(column.values[0]), "kept": kept}
    return msg("the answer's {column} says {value}, but these are the figures for {kept}", **words)


def _compared_with(value: exp.Expr) -> str:
    return str(value.parent.this.name).lower() if value.parent else ""


RULE = ExtraColumns()
