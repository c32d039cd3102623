"""The gold's columns in another order."""

from sqljury.core.compare.reading import Use
from sqljury.core.compare.rule import Court, Match, Rule


class ColumnOrder(Rule):
    name = "column_order"

    def review(self, match: Match, court: Court) -> Use | None:
        positions = match.positions
        objections = (court.links.objection(gold, answer) for gold, answer in enumerate(positions))
        objection = next(filter(None, objections), "")
        if objection or positions != sorted(positions):
            return Use(self.name, "the columns", "are in another order", objection)
        return None


RULE = ColumnOrder()
