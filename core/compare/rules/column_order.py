"""The gold's columns in another order."""

from itertools import combinations

from sqljury.core.compare.names import mentions
from sqljury.core.compare.reading import Use, named
from sqljury.core.compare.rule import Court, Match, Rule


class ColumnOrder(Rule):
    name = "column_order"

    def review(self, match: Match, court: Court) -> Use | None:
        positions = match.positions
        objections = (court.links.objection(gold, answer) for gold, answer in enumerate(positions))
        objection = next(filter(None, objections), "") or _swap(match)
        if objection or positions != sorted(positions):
            return Use(self.name, "the columns", "are in another order", objection)
        return None


def _swap(match: Match) -> str:
    """Two columns that are each named for the other, in words of the answer's own."""
    strays = [reading for reading in match.readings if not mentions(reading.answer.name, reading.gold.name)]
    for one, other in combinations(strays, 2):
        if mentions(one.answer.name, other.gold.name) and mentions(other.answer.name, one.gold.name):
            return f"{named(one.answer)} and {named(other.answer)} hold each other's values"
    return ""


RULE = ColumnOrder()
