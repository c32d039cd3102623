"""Weighs how well an answer's column fits a gold column: by its name, and by how it is made and what it holds."""

import math
import re
from functools import cached_property

from sqlglot import exp

from sqljury.core.compare import column_conditions as conditions
from sqljury.core.compare import column_makeup as makeup
from sqljury.core.compare.label_words import negates
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.settings import Settings
from sqljury.core.sql import vocabulary
from sqljury.core.sql.meanings import (
    Word,
    are_opposed,
    initials,
    is_known,
    is_negated,
    meaning_of,
    meanings,
    meanings_in,
    opposite,
    words,
)
from sqljury.core.sql.origin import ValueKind

# What one word of the answer's name earns. The first three add up.
_IN_GOLD_NAME = 2.0
_IN_QUESTION = 1.5  # where it says what it wants, and less with each word further from there
_IN_GOLD_SQL = 0.5
_OPERATION = 1.5  # it names the last thing that the gold does, such as an average
_ABSENCE = 2.5  # it says what the rows lack, and the gold takes the rows that lack something
_VAGUE = 0.5
_UNASKED = -0.4
_OPPOSED = -1.5  # it names another figure, or the opposite one

_FADING, _LEAST_IN_QUESTION = 0.15, 0.6
_SUMMARIES = ("avg", "median", "min", "max")
_NO_SUMS = (ValueKind.AVERAGE, ValueKind.RATIO)
_STEPS = ("change", "cumulative", "moving")


class Wanted:
    """All that the gold and the question say about one of the gold's columns."""

    def __init__(self, gold: Column, settings: Settings) -> None:
        self._gold, self._settings = gold, settings

    def name_fit(self, answer: Column) -> float:
        """How strongly the answer's name says that it is this column. Below 0, it says that it is another."""
        name = self._words(answer)
        if len(short := self._gold.given_name.lower()) > 2 and short in initials(answer.given_name):
            return 2 * _IN_GOLD_NAME
        # `fare_per_ride` is an average, but `rides_per_month` may be a plain count.
        is_per = self._gold.origin.kind in _NO_SUMS or meaning_of("avg") in self._named
        if meaning_of("per") not in self._named:
            per, average = (meaning_of("per"),), (meaning_of("avg"),)
            name = tuple(average if word == per else word for word in name if is_per or word != per)
        absent = self._absent(answer)
        points = [_ABSENCE if word in absent else self._points(word) for word in dict.fromkeys(name)]
        # `cumulative_sales` and `unpaid_sales` are not the sales, however well the rest of the name fits.
        is_opposed = are_opposed(self._named, frozenset(part for word in name for part in word))
        share = 0.25 if is_opposed or any(map(self._is_other_figure, name)) else 1
        fit = sum(point * share if point > 0 else point for point in points)
        return fit + _OPPOSED / 2 if (meaning_of("total"),) in name and self._is_a_part_in(answer.result) else fit

    def may_fit(self, answer: Column) -> bool:
        """Whether `name_fit` can be above 0. It is far quicker, for results with hundreds of columns."""
        name, own = answer.given_name, self._gold.given_name
        if negates(name) or (own and (name.endswith(own) or own.lower() in initials(name))):
            return True
        return not self._grounds.isdisjoint(answer.derived(_parts_of_name, self._settings))

    def share_of_name(self, answer: Column) -> float:
        """How much of the gold's name the answer's name has."""
        said = {part for word in self._words(answer) for part in word}
        return len(said & self._named) / len(self._named) if self._named and self._gold.given_name else 0

    def says_only_what_is_asked(self, answer: Column) -> bool:
        """Whether each word of its name has some ground in the gold or the question."""
        return not any(self._is_unasked(word) for word in self._words(answer) if word not in self._absent(answer))

    def says_nothing(self, answer: Column) -> bool:
        """Whether its name has only vague words and words that we do not know, which may be synonyms."""
        name = answer.derived(_name, self._settings)
        return not any(is_known(word[0]) or self._points(word) > _VAGUE for word in name)

    def is_contradicted_by(self, answer: Column) -> bool:
        """Whether its name speaks of the rows that the gold, or the column's own condition, leaves out."""
        said, kept = meanings(answer.given_name) - self._named, self._states | answer.derived(conditions.own_states)
        return are_opposed(said, kept)

    def names_another(self, answer: Column) -> bool:
        """Whether a word of its name stands for another figure or the opposite one."""
        said = (word for word in self._words(answer) if word not in self._absent(answer))
        return any(self._points(word) <= _OPPOSED for word in said) or self.is_contradicted_by(answer)

    def has_asked_word(self, answer: Column, rival: Column) -> bool:
        """Whether its name has a word of the gold or the question that the rival's lacks."""
        return any(self._points(word) > _VAGUE for word in self._words(answer) if word not in self._words(rival))

    def distance(self, answer: Column) -> float:
        """How unlike the gold's the column is, in its aggregate, its sources and filters, and its size."""
        gold = self._gold
        found = _size_gap(gold, answer) + 2 * (makeup.holds(gold) is not makeup.holds(answer))
        if not self.says_only_what_is_asked(answer):
            # Its name speaks of something else, and it does filter on something else or is made of it.
            found += 2 * (not answer.derived(makeup.tested) <= gold.result.derived(makeup.column_names))
            found += bool(gold.stored and answer.stored) and gold.stored.isdisjoint(answer.stored)
        if not self._has_sql or not answer.definitions:
            return found
        # A column that is called an average or a running total, and is none, is wrong rather than another.
        claimed = self._operations & meanings(answer.given_name) & _derived()
        if not claimed and len(kinds := {makeup.kind_of(gold), makeup.kind_of(answer)}) > 1:
            found += 0.5 if ValueKind.OTHER in kinds else 1.5 if ValueKind.RATIO in kinds else 1
        elif not claimed and {makeup.counts(gold), makeup.counts(answer)} == {True, False}:
            found += 0.75
        found += bool((self._operations - answer.derived(makeup.operations) - claimed) & set(map(meaning_of, _STEPS)))
        found += 0.4 * bool(gold.derived(makeup.filtered_on) - answer.derived(makeup.filtered_on))
        ones, others = gold.derived(makeup.ingredients), answer.derived(makeup.ingredients)
        return found + 0.5 * len(ones ^ others) / len(ones | others) + 0.25 * (gold.source != answer.source)

    def _words(self, answer: Column) -> tuple[Word, ...]:
        own, name = self._gold.given_name, answer.given_name
        if own and not own.isascii() and name.endswith(own) and not negates(name):
            return words(f"{name.removesuffix(own)} {own}")  # Japanese has no space to set the gold's name apart
        return answer.derived(_name, self._settings)

    def _absent(self, answer: Column) -> list[Word]:
        """The negated words of its name, which need not be known to tell that rows lack something."""
        if not negates(answer.given_name) or not conditions.is_about_absence(self._gold):
            return []
        negated = (word for word in self._words(answer) if is_negated(word[0]))
        return [word for word in negated if self._states.isdisjoint({*word, *map(opposite, word)})]

    def _points(self, word: Word) -> float:
        points = [self._points_for(part) for part in word]
        # A run of Japanese that the vocabulary lacks may be several words, of which some are asked for.
        if max(points) <= 0:
            return min(points)
        return min(sum(point for point in points if point > 0), 1.5 * max(points)) + _UNASKED * self._is_unasked(word)

    def _is_unasked(self, word: Word) -> bool:
        """Whether it has no ground. In a run of Japanese, one stray pair of characters only joins two words."""
        return sum(self._points_for(part) < 0 for part in word) >= min(2, len(word))

    def _points_for(self, meaning: str) -> float:
        named, asked = meaning in self._named, meaning in self._asked
        if not named and meaning == self._unfit_unit:
            return _OPPOSED
        if meaning in meanings_in(vocabulary.VAGUE):
            return _VAGUE if named or meaning in self._operations else 0
        if meaning in _derived() and self._has_sql:
            if named or meaning in self._operations:
                return max(_IN_GOLD_NAME * named, _OPERATION) + _IN_GOLD_SQL * asked
            return _OPPOSED if self._is_other_figure((meaning,)) else 0
        if named:
            return _IN_GOLD_NAME + self._asked.get(meaning, 0) + _IN_GOLD_SQL * (meaning in self._in_sql)
        if self._is_other_figure((meaning,)) or opposite(meaning) in self._named | self._states:
            return _OPPOSED
        if not asked and opposite(meaning) in self._asked and meaning not in self._states:
            return _OPPOSED
        if asked or meaning in self._in_sql:
            return self._asked.get(meaning, 0) + 2 * _IN_GOLD_SQL * (meaning in self._in_sql)
        return _OPPOSED if opposite(meaning) in self._in_sql - self._sources else _UNASKED

    def _is_a_part_in(self, answer: Result) -> bool:
        """Whether the gold counts some rows where the answer keeps all, so that the answer's total is not it."""
        ours, theirs = (makeup.names_in(result.derived(makeup.where_nodes)) for result in (self._gold.result, answer))
        return bool(ours - theirs) and bool(makeup.counts(self._gold)) and meaning_of("total") not in self._named

    def _is_other_figure(self, word: Word) -> bool:
        return word[0] in _derived() and word[0] not in self._may_be

    @cached_property
    def _grounds(self) -> frozenset[str]:
        """Every meaning that can earn points."""
        return self._named.union(self._asked, self._in_sql, self._operations, [meaning_of("per")])

    @cached_property
    def _unfit_unit(self) -> str:
        """The vague word that cannot be said of it: an average is no sum, and a count no amount."""
        if self._gold.origin.kind in _NO_SUMS:
            return meaning_of("sum")
        return meaning_of("amount") if makeup.counts(self._gold) else ""

    @cached_property
    def _has_sql(self) -> bool:
        return bool(self._gold.derived(makeup.ingredients))

    @cached_property
    def _named(self) -> frozenset[str]:
        return self._gold.derived(_parts_of_name, self._settings)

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
    def _sources(self) -> frozenset[str]:
        """The meanings of its stored columns. They rule nothing out, since `resolved_at` may be tested for NULL."""
        return frozenset(one for stored in self._gold.stored for one in meanings(stored.name))

    @cached_property
    def _in_sql(self) -> frozenset[str]:
        """The meanings of its stored columns, and of the values that the gold keeps or leaves out."""
        gold = self._gold
        found = set(self._sources | self._states)
        if any(isinstance(node, exp.Distinct) for node in gold.nodes):
            found.add(meaning_of("distinct"))
        for value in makeup.values_tested(gold.nodes + makeup.filters(gold)):
            said = set(map(opposite, meanings(value.name))) if makeup.is_left_out(value) else meanings(value.name)
            found |= said - set(map(opposite, self._states))
        if gold.origin.kind is ValueKind.TOTAL and meaning_of("change") in gold.derived(makeup.operations):
            found.add(meaning_of("net"))
        return frozenset(found)

    @cached_property
    def _states(self) -> frozenset[str]:
        return self._gold.derived(conditions.states)

    @cached_property
    def _operations(self) -> frozenset[str]:
        """The last things that the gold's SQL does to the column."""
        done, kind = self._gold.derived(makeup.operations), self._gold.origin.kind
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
    def _only_rises(self) -> bool:
        return len(self._gold.numbers) > 3 and self._gold.numbers == list(self._gold.values)

    @cached_property
    def _may_be(self) -> frozenset[str]:
        """The derived figures that the column could be called without naming another."""
        found = {*self._named, *self._gold.derived(makeup.operations), opposite(meaning_of("previous"))}
        summaries, ratio, average = set(map(meaning_of, _SUMMARIES)), meaning_of("ratio"), meaning_of("avg")
        if found.isdisjoint(summaries):
            found |= {meaning_of("min"), meaning_of("max")}  # as in the `highest_fee` of ORDER BY and LIMIT
        if self._is_fraction or not found.isdisjoint({ratio, average}) or self._gold.origin.ratio:
            found |= {ratio, average} if found.isdisjoint({meaning_of("median")}) else {ratio}
        if self._only_rises:
            found.add(meaning_of("cumulative"))
        if not self._has_sql and any(number != int(number) for number in self._gold.numbers):
            found |= {ratio} if self._named & summaries else {ratio, *summaries}
        if meaning_of("minute") in self._named | self._asked.keys() | self._in_sql:
            found.add(meaning_of("min"))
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
    return (*((one,) for one in sorted(column.derived(makeup.operations))), *sources)


def _parts_of_name(column: Column, settings: Settings) -> frozenset[str]:
    return frozenset(part for word in column.derived(_name, settings) for part in word)


def _size_gap(gold: Column, answer: Column) -> float:
    """From 0 for figures within a factor of 3 of the gold's at ×1 or ×100, up to 1."""
    if not gold.largest or not answer.largest:
        return 0
    gap = abs(math.log10(gold.largest) - math.log10(answer.largest))
    if min(gold.largest, answer.largest) <= 1:
        gap = min(gap, abs(gap - 2))
    return min(1, max(0, gap - 0.5))
