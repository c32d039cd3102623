"""The machine's judgement of one answer, with its grounds."""

from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.record import Record
from sqljury.core.domain.table import QueryFailure, ResultRef


class Pairing(Record, frozen=True):
    """A gold column and the answer's column that stands for it, by position."""

    gold: int
    answer: int
    by: str  # name, synonym, source, values or position


class Step(Record, frozen=True):
    """One use of a rule."""

    rule: str
    text: str  # the columns and how they were paired, or else what the rule forgave
    pairing: Pairing | None = None
    before: str = ""  # an example value, and what the rule reads it as
    after: str = ""
    cells: int = 0


class Verdict(Record, frozen=True):
    outcome: Outcome
    reason: str
    ex: bool = False
    rules: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    pairings: tuple[Pairing, ...] = ()
    refusals: tuple[str, ...] = ()  # the guards that stopped a near miss
    flags: tuple[str, ...] = ()  # why a pass proves little
    gold: int = 0  # which of the case's golds it was held against
    result: ResultRef | None = None
    failure: QueryFailure | None = None
    metrics: dict[str, float | None] = {}
    metric_notes: tuple[str, ...] = ()  # why a metric disagrees with EX or custom EX
    beyond_rules: bool = False  # a wrong result that no choice of rules would pass

    @property
    def custom_ex(self) -> bool:
        return self.outcome is Outcome.PASS
