"""What a rule of custom EX is. A rule overrides the hooks that it needs."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from sqljury.core.compare.links import Links
from sqljury.core.compare.reading import Reading, Use
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.rows.frame import Frame, RowPairs
from sqljury.core.compare.settings import Settings


class Match(NamedTuple):
    """One way in which the answer's result equals the gold's."""

    frame: Frame
    readings: list[Reading]  # one for each gold column
    rows: RowPairs
    uses: list[Use]

    @property
    def positions(self) -> list[int]:
        return [reading.answer.position for reading in self.readings]

    @property
    def rules(self) -> frozenset[str]:
        return frozenset(use.rule for use in self.uses)

    @property
    def refused(self) -> list[Use]:
        return [use for use in self.uses if use.refusal]


class MatchContext(Protocol):
    """What a rule may ask about the comparison that it is part of."""

    gold: Result
    answer: Result
    settings: Settings
    links: Links

    def read(self, gold: Column, answer: Column, frame: Frame, rules: frozenset[str]) -> Reading | None: ...


class Rule:
    name: str
    # Rules that read values apply in the order of their stage: NULLs, types, scale, then tolerance.
    stage = 0

    def read(self, reading: Reading, settings: Settings) -> Iterator[Reading]:
        """Ways to rewrite a pair of columns. One that the guard refuses carries its refusal."""
        return iter(())

    def is_presumed(self, reading: Reading) -> bool:
        """Whether whole rows may need this rule although the column, on its own, does not."""
        return False

    def widen(self, frame: Frame, context: MatchContext) -> Frame | None:
        """A frame that accepts more arrangements of rows."""
        return None

    def review(self, match: Match, context: MatchContext) -> Use | None:
        """A use, or a refusal, that shows only once every column is paired."""
        return None

    def doubt(self, match: Match, context: MatchContext) -> str:
        """Why a pass that needed this rule proves little, though the rule accepts it."""
        return ""
