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

    def doubt(self, match: Match, court: Court) -> str:
        named_for = _named_for(match, court.settings.synonyms)
        for n, golds in enumerate(named_for):
            for other in sorted(golds) if n not in golds else ():
                if other not in named_for[other]:
                    gold, answer = match.readings[n][:2]
                    title = named(match.readings[other].gold)
                    return f"{named(answer)} holds the gold's {named(gold)}, but its name suggests {title}"
        return ""


def _swap(match: Match, synonyms: Synonyms) -> str:
    """Columns that are each named for another of them, in words of the answer's own."""
    strays = {n: golds for n, golds in enumerate(_named_for(match, synonyms)) if n not in golds}
    # One stray name may be chance. What is left after this goes round in a circle.
    while loose := {n for n, golds in strays.items() if golds.isdisjoint(strays)}:
        strays = {n: strays[n] for n in strays if n not in loose}
    return f"{listed([named(match.readings[n].answer) for n in strays])} hold each other's values" if strays else ""


def _named_for(match: Match, synonyms: Synonyms) -> list[set[int]]:
    """For each paired column of the answer, the gold's columns that alone have some part of its name."""
    golds = [parts_of(reading.gold.name) for reading in match.readings]
    times = Counter(part for parts in golds for part in parts)
    owners = {part: n for n, parts in enumerate(golds) for part in parts if times[part] == 1}
    answers = (synonyms.parts_of(reading.answer.name) for reading in match.readings)
    return [{owners[part] for part in parts if part in owners} for parts in answers]


RULE = ColumnOrder()
