"""A gold column and an answer's column, as the rules have rewritten them so far."""

from collections.abc import Iterator
from typing import NamedTuple

from sqljury.core.compare.result import Column
from sqljury.core.compare.rows.matching import PairedValues
from sqljury.core.compare.values import Tolerance
from sqljury.core.messages import Words, msg


class RuleUse(NamedTuple):
    """One difference that a rule forgives, or would forgive but for its guard."""

    rule: str
    effect: Words = ""  # what is said of `column`, such as "is rounded to 1 place"; without one, a whole sentence
    column: Column | None = None
    refusal: Words = ""  # what the rule's guard has against this use; the answer then is only a near miss
    brief: Words = ""  # a shorter `effect`, for when it follows another of the same column
    needs_review: bool = False  # the refusal is only a doubt, which a person can settle


class ColumnPair(NamedTuple):
    gold: Column
    answer: Column
    tolerance: Tolerance | None = None
    use: RuleUse | None = None
    earlier: "ColumnPair | None" = None  # the pair that `use` was applied to
    parts: tuple["ColumnPair", ...] = ()  # for nested values, the pairs of what they hold that needed a rule

    def then(self, use: RuleUse, *columns: Column, tolerance: Tolerance | None = None) -> "ColumnPair":
        """This pair with one more rule, which replaces the given columns."""
        gold, answer = self.gold, self.answer
        for column in columns:
            gold, answer = (column, answer) if self.is_gold(column) else (gold, column)
        return ColumnPair(gold, answer, tolerance or self.tolerance, use, self)

    def history(self) -> Iterator["ColumnPair"]:
        """The pair after each rule, in the order applied."""
        for part in self.parts:
            yield from part.history()
        if self.earlier:
            yield from self.earlier.history()
            yield self

    @property
    def plain_parts(self) -> tuple["ColumnPair", ...]:
        return self.parts or (self,)

    @property
    def uses(self) -> list[RuleUse]:
        return [pair.use for pair in self.history() if pair.use]

    @property
    def rules(self) -> frozenset[str]:
        return frozenset(use.rule for use in self.uses)

    @property
    def is_refused(self) -> bool:
        return any(use.refusal for use in self.uses)

    @property
    def paired(self) -> PairedValues:
        return PairedValues(self.answer.values, self.gold.values, self.tolerance)

    def both_ways(self) -> tuple[tuple[Column, Column], ...]:
        return (self.answer, self.gold), (self.gold, self.answer)

    def is_gold(self, column: Column) -> bool:
        return column.result is self.gold.result

    def label(self, column: Column) -> Words:
        return labelled(column, of_gold=self.is_gold(column))


def labelled(column: Column, *, of_gold: bool) -> Words:
    return msg("the gold's {column}", column=named(column)) if of_gold else named(column)


def named(column: Column) -> Words:
    """The column's name for a sentence, or its number where a long expression would drown the rest."""
    name = short(column.name)
    return msg("column {number}", number=column.position + 1) if len(name) > 28 and "(" in name else name


def short(name: str) -> str:
    """The name cut to 40 characters, since an unnamed column is named after its whole expression."""
    name = name.replace("count_star()", "count(*)")
    return name if len(name) <= 40 else name[:39] + "…"
