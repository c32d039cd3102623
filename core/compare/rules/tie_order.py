"""Another order among rows that tie on all the gold's sort keys."""

from dataclasses import replace

from sqljury.core.compare.column_pair import RuleUse
from sqljury.core.compare.expected_rows import ExpectedRows
from sqljury.core.compare.rows.ties import ties_of
from sqljury.core.compare.rule import MatchContext, Rule
from sqljury.core.messages import msg


class TieOrder(Rule):
    name = "tie_order"

    def widen(self, expected: ExpectedRows, context: MatchContext) -> ExpectedRows | None:
        if expected.places is None or not (ties := context.gold.derived(ties_of)):
            return None
        places = ties.groups[: len(context.gold)]
        if places[-1] == len(places) - 1:
            return None  # no two rows tie
        use = RuleUse(self.name, msg("rows that tie on the gold's sort keys are in another order"))
        return replace(expected, places=places, uses=(*expected.uses, use))


RULE = TieOrder()
