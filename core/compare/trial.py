"""Holds one answer against one gold under a given set of rules."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from sqljury.core.compare.links import Links
from sqljury.core.compare.pairing import pairings
from sqljury.core.compare.reading import Reading
from sqljury.core.compare.readings import readings, with_presumed
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.rows.frame import Frame, RowPairs
from sqljury.core.compare.rule import Match
from sqljury.core.compare.rules import RULES
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.rule_names import RULE_NAMES

_MOST_REVIEWS = 200


class Trial:
    def __init__(self, gold: Result, answer: Result, settings: Settings) -> None:
        self.gold = gold
        self.answer = answer
        self.settings = settings
        self.links = Links(gold, answer, settings.synonyms)
        self._readings: dict[tuple[object, ...], Reading | None] = {}
        self._rows: dict[tuple[object, ...], RowPairs | None] = {}
        self._ranked: dict[tuple[Result, int], list[Column]] = {}

    def match(self, rules: frozenset[str], *, unguarded: bool = False) -> Match | None:
        """With `unguarded`, a match that a guard refuses is returned too, to explain a near miss."""
        spare = len(self.answer.columns) - len(self.gold.columns)
        if not self.gold or not self.answer or spare < 0 or (spare and "extra_columns" not in rules):
            return None
        for frame in self._frames(rules):
            options = partial(self._options, frame, rules, unguarded)
            found = pairings(frame, options, in_order="column_order" not in rules)
            for chosen in islice(found, _MOST_REVIEWS):
                match = self._reviewed(frame, chosen)
                if match and (unguarded or not match.refused):
                    return match
        return None

    def smallest(self, match: Match) -> Match:
        """Drops rules, the last in the table first, until each one left is needed."""
        rules = self.settings.rules
        for name in reversed(RULE_NAMES):
            if name not in match.rules:
                rules -= {name}
            elif smaller := self.match(rules - {name}):
                match, rules = smaller, rules - {name}
        return match

    def doubts(self, match: Match) -> list[str]:
        return [doubt for rule in RULES if rule.name in match.rules and (doubt := rule.doubt(match, self))]

    def read(
        self, gold: Column, answer: Column, frame: Frame, rules: frozenset[str], unguarded: bool = False
    ) -> Reading | None:
        """The reading with the fewest rules under which the two columns can agree."""
        key = (gold, answer, frame.as_sets, rules, unguarded)
        if key not in self._readings:
            found = None
            for reading in readings(Reading(gold, answer), rules, self.settings):
                if not reading.is_refused:
                    if frame.holds_column(reading):
                        found = with_presumed(reading, rules, self.settings)
                        break
                elif unguarded and found is None and frame.holds_column(reading):
                    found = reading
            self._readings[key] = found
        return self._readings[key]

    def _frames(self, rules: frozenset[str]) -> Iterator[Frame]:
        """The strictest first, so that the gold is run again for its ties only when they may matter."""
        places = range(len(self.gold)) if self.settings.order_counts(self.gold) else None
        frames = [Frame(self.gold, self.answer, places, required=len(self.gold))]
        if frames[0].possible:
            yield frames[0]
        for rule in RULES:
            for frame in list(frames) if rule.name in rules else ():
                if wider := rule.widen(frame, self):
                    frames.append(wider)
                    if wider.possible:
                        yield wider

    def _options(self, frame: Frame, rules: frozenset[str], unguarded: bool, position: int) -> Iterator[Reading]:
        gold = frame.gold.columns[position]
        spare = len(self.answer.columns) - len(self.gold.columns)
        for answer in self._likeliest_first(gold):
            if "column_order" not in rules and not position <= answer.position <= position + spare:
                continue
            reading = self.read(gold, answer, frame, rules, unguarded)
            if reading and (unguarded or not self.links.objection(position, answer.position)):
                yield reading

    def _likeliest_first(self, gold: Column) -> Iterator[Column]:
        columns, namesakes = self.answer.columns, self.links.namesakes[gold.position]
        yield from (columns[position] for position in namesakes)
        key = (gold.result, gold.position)
        if key not in self._ranked:
            others = [column for column in columns if column.position not in namesakes]
            self._ranked[key] = self.links.likeliest_first(gold, others)
        yield from self._ranked[key]

    def _reviewed(self, frame: Frame, chosen: list[Reading]) -> Match | None:
        key = (tuple(use.rule for use in frame.uses), *(reading[:3] for reading in chosen))
        if key not in self._rows:
            self._rows[key] = frame.match([reading.paired for reading in chosen])
        if (rows := self._rows[key]) is None:
            return None
        match = Match(frame, chosen, rows, [use for reading in chosen for use in reading.uses] + [*frame.uses])
        for rule in RULES:
            if use := rule.review(match, self):
                match.uses.append(use)
        return match
