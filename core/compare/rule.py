"""What a rule of custom EX is. A rule overrides the hooks that it needs."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from sqljury.core.compare.asked_columns import AskedColumns
from sqljury.core.compare.column_pair import ColumnPair, RuleUse
from sqljury.core.compare.expected_rows import ExpectedRows, RowPairs
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.settings import Settings
from sqljury.core.messages import Words


class Match(NamedTuple):
    """One way in which the answer's result equals the gold's."""

    expected: ExpectedRows
    column_pairs: list[ColumnPair]  # one for each gold column
    rows: RowPairs
    uses: list[RuleUse]

    @property
    def positions(self) -> list[int]:
        return [pair.answer.position for pair in self.column_pairs]

    @property
    def spare(self) -> list[int]:
        """The answer's columns that stand for none of the gold's."""
        return sorted(set(range(len(self.expected.answer.columns))).difference(self.positions))

    @property
    def rules(self) -> frozenset[str]:
        return frozenset(use.rule for use in self.uses)

    @property
    def refused(self) -> list[RuleUse]:
        return [use for use in self.uses if use.refusal]

    @property
    def needs_review(self) -> bool:
        """Whether all that stands against it are doubts."""
        return bool(self.refused) and all(use.needs_review for use in self.refused)


class MatchContext(Protocol):
    """What a rule may ask about the comparison that it is part of."""

    gold: Result
    answer: Result
    settings: Settings
    asked: AskedColumns

    def agreeing_pair(
        self, gold: Column, answer: Column, expected: ExpectedRows, rules: frozenset[str]
    ) -> ColumnPair | None: ...


class Rule:
    name: str
    # Rules that rewrite values apply in the order of their stage: NULLs, types, scale, then tolerance.
    stage = 0

    def rewrite(self, pair: ColumnPair, settings: Settings) -> Iterator[ColumnPair]:
        """The pair as this rule would rewrite it, in each way that it can. A refused way carries its refusal."""
        return iter(())

    def is_presumed(self, pair: ColumnPair) -> bool:
        """Whether whole rows may need this rule although the column, on its own, does not."""
        return False

    def widen(self, expected: ExpectedRows, context: MatchContext) -> ExpectedRows | None:
        """A looser expectation, which accepts more arrangements of rows."""
        return None

    def review(self, match: Match, context: MatchContext) -> RuleUse | None:
        """A use, or a refusal, that shows only once every column is paired."""
        return None

    def flag(self, match: Match, context: MatchContext) -> Words:
        """Why a pass that needed this rule proves little, though the rule accepts it."""
        return ""
