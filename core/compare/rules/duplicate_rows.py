"""The rows as sets. Off by default, because it also forgives a join that multiplies rows."""

from dataclasses import replace

from sqljury.core.compare.column_pair import RuleUse
from sqljury.core.compare.expected_rows import ExpectedRows
from sqljury.core.compare.rule import MatchContext, Rule
from sqljury.core.messages import msg


class DuplicateRows(Rule):
    name = "duplicate_rows"

    def widen(self, expected: ExpectedRows, context: MatchContext) -> ExpectedRows | None:
        gold = context.gold
        if expected.gold is not gold or (len(context.answer) <= len(gold) and gold.has_distinct_rows):
            return None
        effect = msg(
            "the rows are the same but for repeats ({rows} where the gold has {gold})",
            rows=f"{len(context.answer):,}",
            gold=f"{len(gold):,}",
        )
        return replace(expected, as_sets=True, uses=(*expected.uses, RuleUse(self.name, effect)))


RULE = DuplicateRows()
