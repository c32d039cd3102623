"""The rows as sets. Off by default, because it also forgives a join that multiplies rows."""

from dataclasses import replace

from sqljury.core.compare.column_pair import RuleUse
from sqljury.core.compare.rows.expected import ExpectedRows
from sqljury.core.compare.rule import MatchContext, Rule


class DuplicateRows(Rule):
    name = "duplicate_rows"

    def widen(self, expected: ExpectedRows, context: MatchContext) -> ExpectedRows | None:
        gold = context.gold
        if expected.gold is not gold or len(context.answer) <= len(gold) == len(gold.bag):
            return None
        use = RuleUse(
            self.name,
            "the rows",
            f"are the same but for repeats ({len(context.answer):,} where the gold has {len(gold):,})",
        )
        return replace(expected, as_sets=True, uses=(*expected.uses, use))


RULE = DuplicateRows()
