"""Weighs how well an answer's column fits a gold column: by its name, and by how it is made and what it holds."""

import math
import re
from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from itertools import islice

from sqlglot import exp

from sqljury.core.compare.result import Column
from sqljury.core.compare.settings import Settings
from sqljury.core.sql import vocabulary
from sqljury.core.sql.meanings import Word, are_opposed, meaning_of, meanings, meanings_in, opposite, words
from sqljury.core.sql.origin import ValueKind

# What one word of the answer's name earns. The first three add up.
_IN_GOLD_NAME = 2.0
_IN_QUESTION = 1.5  # where it says what it wants, and less with each word further from there
_IN_GOLD_SQL = 0.5
_OPERATION = 1.5  # it names the last thing that the gold does, such as an average
_VAGUE = 0.5
_UNASKED = -0.4
_OPPOSED = -1.5  # it names another figure, or the opposite one

_FADING, _LEAST_IN_QUESTION = 0.15, 0.6
_SAMPLE = 20  # values that tell whether a text column holds figures
_FIGURE = re.compile(r"[-+−]?[$¥￥€£]?\s?[-+]?\d[\d,.]*\s?[^\d\s年月]{0,3}")
_SUMMARIES = ("avg", "median", "min", "max")
_STEPS = ("change", "cumulative", "moving")
_OPERATIONS: dict[str, tuple[type[exp.Expr], ...]] = {
    "avg": (exp.Avg,),
    "median": (exp.Median, exp.Quantile, exp.PercentileCont, exp.PercentileDisc),
    "min": (exp.Min, exp.Least),
    "max": (exp.Max, exp.Greatest),
    "ratio": (exp.Div, exp.SafeDivide),
    "count": (exp.Count, exp.CountIf),
    "change": (exp.Sub, exp.DateDiff, exp.TimestampDiff),
    "previous": (exp.Lag,),
    "rank": (exp.Rank, exp.DenseRank, exp.RowNumber),
}


class Holds(Enum):
    FIGURES = "figures"
    LABELS = "labels"  # text and dates


def holds(column: Column) -> Holds:
    if column.numbers:
        return Holds.FIGURES
    sample = islice((value for value in column.values if value is not None), _SAMPLE)
    are_figures = (isinstance(one, int) or (isinstance(one, str) and _FIGURE.fullmatch(one)) for one in sample)
    return Holds.FIGURES if all(are_figures) else Holds.LABELS


class Wanted:
    """All that the gold and the question say about one of the gold's columns."""

    def __init__(self, gold: Column, settings: Settings) -> None:
        self._gold, self._settings = gold, settings

    def name_fit(self, answer: Column) -> float:
        """How strongly the answer's name says that it is this column. Below 0, it says that it is another."""
        name = answer.derived(_name, self._settings)
        points = [self._points(word) for word in dict.fromkeys(name)]
        # `cumulative_sales` and `unpaid_sales` are not the sales, however well the rest of the name fits.
        is_opposed = are_opposed(self._named, frozenset(part for word in name for part in word))
        share = 0.25 if is_opposed or any(map(self._is_other_figure, name)) else 1
        return sum(point * share if point > 0 else point for point in points)

    def share_of_name(self, answer: Column) -> float:
        """How much of the gold's name the answer's name has."""
        said = {part for word in answer.derived(_name, self._settings) for part in word}
        return len(said & self._named) / len(self._named) if self._named and self._gold.given_name else 0

    def says_only_what_is_asked(self, answer: Column) -> bool:
        return all(self._points(word) >= 0 for word in answer.derived(_name, self._settings))

    def distance(self, answer: Column) -> float:
        """How unlike the gold's the column is, in its aggregate, its sources and filters, and its size."""
        gold = self._gold
        found = _size_gap(gold, answer) + 2 * (holds(gold) is not holds(answer))
        if self._has_sql and answer.definitions:
            kinds = {_kind(gold), _kind(answer)}
            if len(kinds) > 1:
                found += 0.5 if ValueKind.OTHER in kinds else 1.5 if ValueKind.RATIO in kinds else 1
            own = answer.derived(_ingredients)
            found += 0.5 * len(own ^ gold.derived(_ingredients)) / (len(own | gold.derived(_ingredients)) or 1)
            lacking = (self._operations - answer.derived(_operations)) & set(map(meaning_of, _STEPS))
            found += bool(lacking) + 0.25 * (gold.source != answer.source)
        return found

    def _points(self, word: Word) -> float:
        points = [self._points_for(part) for part in word]
        # A run of Japanese that the vocabulary lacks may be several words, of which some are asked for.
        return min(sum(point for point in points if point > 0), 1.5 * max(points)) if max(points) > 0 else min(points)

    def _points_for(self, meaning: str) -> float:
        named, asked = meaning in self._named, meaning in self._asked
        if meaning in meanings_in(vocabulary.VAGUE):
            return _VAGUE if named or meaning in self._operations else 0
        if meaning in _derived() and self._has_sql:
            if named or meaning in self._operations:
                return max(_IN_GOLD_NAME * named, _OPERATION) + _IN_GOLD_SQL * asked
            return _OPPOSED if self._is_other_figure((meaning,)) else 0
        in_sql = meaning in self._in_sql
        if not named and (opposite(meaning) in self._named or self._is_other_figure((meaning,))):
            return _OPPOSED
        if not (named or asked or in_sql):
            return _OPPOSED if opposite(meaning) in self._asked.keys() | self._in_sql else _UNASKED
        return _IN_GOLD_NAME * named + self._asked.get(meaning, 0) + _IN_GOLD_SQL * in_sql * (1 + (not named))

    def _is_other_figure(self, word: Word) -> bool:
        return word[0] in _derived() and word[0] not in self._may_be

    @cached_property
    def _has_sql(self) -> bool:
        return bool(self._gold.derived(_ingredients))

    @cached_property
    def _named(self) -> frozenset[str]:
        return frozenset(part for word in self._gold.derived(_name, self._settings) for part in word)

    @cached_property
    def _asked(self) -> dict[str, float]:
        """What each meaning in the question earns, leaving out those that name the gold's other columns."""
        question, gold = self._settings.question, self._gold
        others = {one for column in gold.result.columns if column is not gold for one in meanings(column.given_name)}
        others -= self._named
        found: dict[str, float] = {}
        rank = 0
        for word in _most_telling_first(question):
            if fresh := [one for one in word if one not in found and one not in others]:
                found |= dict.fromkeys(fresh, max(_LEAST_IN_QUESTION, _IN_QUESTION - _FADING * rank))
                rank += word[0] not in meanings_in(vocabulary.VAGUE)
        return found

    @cached_property
    def _in_sql(self) -> frozenset[str]:
        """The meanings of its stored columns, and of the values that the gold keeps or leaves out."""
        found = {one for stored in self._gold.stored for one in meanings(stored.name)}
        lineage = self._gold.result.lineage
        nodes = list(self._gold.nodes)
        if lineage and holds(self._gold) is Holds.FIGURES:
            filters = (one for one in lineage.tree.find_all(exp.Where) if not isinstance(one.parent, exp.Filter))
            nodes += (node for where in filters for node in where.walk())
        for node in nodes:
            if node.is_string and isinstance(test := node.parent, exp.EQ | exp.NEQ | exp.In):
                is_left_out = isinstance(test, exp.NEQ) != isinstance(test.parent, exp.Not)
                found |= set(map(opposite, meanings(node.name))) if is_left_out else meanings(node.name)
        return frozenset(found)

    @cached_property
    def _operations(self) -> frozenset[str]:
        """The last things that the gold's SQL does to the column."""
        done, kind = self._gold.derived(_operations), self._gold.origin.kind
        if kind is ValueKind.RATIO:
            done -= {*map(meaning_of, ("count", "min", "max", "median"))}
        elif self._is_fraction and kind is ValueKind.AVERAGE:
            done |= {meaning_of("ratio")}
        if meaning_of("change") in done:
            done -= {meaning_of("previous")}
            done -= {meaning_of("change")} if kind in (ValueKind.AVERAGE, ValueKind.EXTREME) else set()
        return done

    @cached_property
    def _is_fraction(self) -> bool:
        return self._gold.floating and self._gold.largest <= 1

    @cached_property
    def _may_be(self) -> frozenset[str]:
        """The derived figures that the column could be called without naming another."""
        found = {*self._named, *self._gold.derived(_operations), opposite(meaning_of("previous"))}
        summaries, ratio, average = set(map(meaning_of, _SUMMARIES)), meaning_of("ratio"), meaning_of("avg")
        if found.isdisjoint(summaries):
            found |= {meaning_of("min"), meaning_of("max")}  # as in the `highest_fee` of ORDER BY and LIMIT
        if self._is_fraction or not found.isdisjoint({ratio, average}) or self._gold.origin.ratio:
            found |= {ratio, average} if found.isdisjoint({meaning_of("median")}) else {ratio}
        if meaning_of("minute") in self._named | self._asked.keys() | self._in_sql:
            found.add(meaning_of("min"))
        if meaning_of("previous") in self._asked.keys() | self._named:
            found.discard(opposite(meaning_of("previous")) if meaning_of("previous") in self._named else "")
        # The question may speak of an average that is only a step on the way, so there the gold's SQL decides.
        stated = self._asked.keys() - ({ratio, *summaries} if self._has_sql else set())
        return frozenset(found | stated | self._in_sql)


def _most_telling_first(question: str) -> tuple[Word, ...]:
    """The question's words. English says what it wants after "how" or "what", and Japanese as a sentence ends."""
    if re.search("[ぁ-ん]", question):
        return tuple(word for sentence in re.split("[。？?]", question) for word in reversed(words(sentence)))
    asking = re.search(r"\b(?:how|what|which)\b", question.partition(". ")[0], re.IGNORECASE)
    start = asking.start() if asking else 0
    return words(question[start:]) + words(question[:start])


def _derived() -> frozenset[str]:
    return meanings_in(vocabulary.DERIVED)


def _name(column: Column, settings: Settings) -> tuple[Word, ...]:
    """The words of its name and of its synonyms. Without a name, it goes by its aggregate and its sources."""
    if name := column.given_name:
        return tuple(word for one in settings.synonyms.spellings(name) for word in words(one))
    sources = (word for stored in sorted(column.stored) for word in words(stored.name))
    return (*((one,) for one in sorted(column.derived(_operations))), *sources)


def _operations(column: Column) -> frozenset[str]:
    return frozenset(meaning_of(name) for node in column.nodes for name in _operations_at(node))


def _operations_at(node: exp.Expr) -> Iterator[str]:
    yield from (name for name, kinds in _OPERATIONS.items() if isinstance(node, kinds))
    if isinstance(node, exp.Window) and node.args.get("order") and isinstance(node.this, exp.Sum | exp.Avg | exp.Count):
        frame = node.args.get("spec")
        yield "moving" if frame and isinstance(frame.args.get("start"), exp.Expr) else "cumulative"


def _ingredients(column: Column) -> frozenset[str]:
    """Its stored columns, its aggregates and the values that it filters on."""
    nodes = [node for node in column.nodes if isinstance(node, exp.AggFunc | exp.Distinct | exp.Window)]
    tested = (node.name for node in column.nodes if node.is_string and isinstance(node.parent, exp.Predicate))
    stored = (one.name for one in column.stored if one.table)
    return frozenset((*(node.key for node in nodes), *tested, *stored))


def _kind(column: Column) -> ValueKind:
    """The kind of figure, with an average as the ratio that it may also be written as."""
    return ValueKind.RATIO if column.origin.kind is ValueKind.AVERAGE else column.origin.kind


def _size_gap(gold: Column, answer: Column) -> float:
    """From 0 for figures within a factor of 3 of the gold's at ×1 or ×100, up to 1."""
    if not gold.largest or not answer.largest:
        return 0
    gap = abs(math.log10(gold.largest) - math.log10(answer.largest))
    if min(gold.largest, answer.largest) <= 1:
        gap = min(gap, abs(gap - 2))
    return min(1, max(0, gap - 0.5))
