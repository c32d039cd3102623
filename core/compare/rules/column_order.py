"""The gold's columns in another order."""

from collections import Counter

from sqljury.core.compare.names import Synonyms, parts_of
from sqljury.core.compare.reading import Use, named
from sqljury.core.compare.rule import Court, Match, Rule
from sqljury.core.domain.cells import listed


class ColumnOrder(Rule):
    name = "column_order"

    def review(self, match: Match, court: Court) -> Use | None:
        positions = match.positions
        objections = (court.links.objection(gold, answer) for gold, answer in enumerate(positions))
        objection = next(filter(None, objections), "") or _swap(match, court.settings.synonyms)
        if objection or positions != sorted(positions):
            return Use(self.name, "the columns", "are in another order", objection)
        return None


def _swap(match: Match, synonyms: Synonyms) -> str:
    """Columns that are each named for another of them, in words of the answer's own."""
    golds = [parts_of(reading.gold.name) for reading in match.readings]
    times = Counter(part for parts in golds for part in parts)
    owners = {part: n for n, parts in enumerate(golds) for part in parts if times[part] == 1}
    strays = {}
    for n, reading in enumerate(match.readings):
        parts = parts_of(reading.answer.name)
        named_for = {owners[part] for part in parts.union(*map(synonyms.of, parts)) if part in owners}
        if named_for and n not in named_for:
            strays[n] = named_for
    # One stray name may be chance. What is left after this goes round in a circle.
    while loose := [n for n, named_for in strays.items() if named_for.isdisjoint(strays)]:
        strays = {n: strays[n] for n in strays if n not in loose}
    return f"{listed([named(match.readings[n].answer) for n in strays])} hold each other's values" if strays else ""


RULE = ColumnOrder()
