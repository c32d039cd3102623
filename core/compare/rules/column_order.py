"""The gold's columns in another order."""

from sqljury.core.compare.column_pair import RuleUse
from sqljury.core.compare.rule import Match, MatchContext, Rule
from sqljury.core.messages import msg


class ColumnOrder(Rule):
    name = "column_order"

    def review(self, match: Match, context: MatchContext) -> RuleUse | None:
        if match.positions == sorted(match.positions):
            return None
        return RuleUse(self.name, msg("the columns are in another order"))


RULE = ColumnOrder()
