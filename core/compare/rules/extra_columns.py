"""Further columns beside the gold's."""

from sqljury.core.compare.column_pair import RuleUse, named
from sqljury.core.compare.rule import Match, MatchContext, Rule
from sqljury.core.messages import SEMICOLON, Words, joined, listed, msg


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
        return RuleUse(self.name, joined(SEMICOLON, [listed(renamed) if renamed else "", added]))

    def flag(self, match: Match, context: MatchContext) -> Words:
        for gold, pair in enumerate(match.column_pairs):
            if context.asked.rests_on_one_value(gold, pair.answer.position, match.spare):
                return msg(
                    "{column} is one of several numbers, and only its value ties it to the gold's",
                    column=named(pair.answer),
                )
        return ""


RULE = ExtraColumns()
