"""The machine's judgement of one answer with its grounds, and what running more SQL has shown about it."""

from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.record import Record
from sqljury.core.domain.table import QueryFailure, ResultRef
from sqljury.core.domain.view import View
from sqljury.core.messages import Words


class Pairing(Record, frozen=True):
    """A gold column and the answer's column that stands for it, by position."""

    gold: int
    answer: int
    by: str  # name, synonym, source, meaning, values or position


class Step(Record, frozen=True):
    """One use of a rule."""

    rule: str
    text: Words  # the columns and how they were paired, or else what the rule forgave
    pairing: Pairing | None = None
    before: str = ""  # an example value, and what the rule reads it as
    after: str = ""
    cells: int = 0


class Place(Record, frozen=True):
    """A point in an agent's conversation, counted from 0."""

    turn: int
    step: int | None = None  # None for what follows the turn's last call


class Verdict(Record, frozen=True):
    outcome: Outcome
    reason: Words
    ex: bool = False
    rules: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    pairings: tuple[Pairing, ...] = ()
    refusals: tuple[Words, ...] = ()  # the guards that stopped a near miss
    refused_by: tuple[str, ...] = ()  # the rule of each
    flags: tuple[Words, ...] = ()  # why a pass proves little
    gold: int = 0  # which of the case's golds it was held against
    result: ResultRef | None = None
    failure: QueryFailure | None = None
    metrics: dict[str, float | None] = {}
    metric_notes: tuple[Words, ...] = ()  # why a metric disagrees with EX or custom EX
    beyond_rules: bool = False  # a wrong result that no choice of rules would pass
    held_back: bool = False  # unreachable only because the smoke gate stopped the model
    wrong_at: Place | None = None  # an agent's first wrong turn
    order_only: bool = False  # only the order of the rows keeps it from passing
    view: View | None = None  # how the answer was laid out, if it has another form than the gold
    # With follow-ups: each turn's own verdict, and which of them decided, counted from 0. The result, the gold and
    # the pairings above are that turn's.
    turns: "tuple[Verdict, ...]" = ()
    turn: int = 0
    # Where a question gets several answers: what this one votes for, if anything, and the verdicts on its samples.
    ballot: tuple[str, ...] = ()
    samples: "tuple[Verdict, ...]" = ()

    @property
    def custom_ex(self) -> bool:
        return self.outcome is Outcome.PASS


class Mistake(Record, frozen=True):
    """One proven mistake, in terms of base tables, so that equal mistakes in different answers are equal records."""

    kind: str  # a value of core.diagnose.MistakeKind
    table: str = ""  # as the schema spells it; empty when no one table is at fault
    column: str = ""
    wrong: str = ""  # the predicate, literal, column or keyword that the answer has, as SQL without aliases
    right: str = ""  # what belongs there instead, or what is missing


class Change(Record, frozen=True):
    """New text for a span of a query, counted in characters. An insertion has `start` equal to `end`."""

    start: int
    end: int
    text: str = ""


class Repair(Record, frozen=True):
    edits: tuple[Words, ...]  # each in words: "LEFT JOIN instead of JOIN"
    sql: str  # the answer with the edits made; it was run, and passed
    changes: tuple[tuple[Change, ...], ...] = ()  # for each edit, where it is in the answer's text
    quotes_rows: bool = False  # it holds a value that was read from the database, and is in neither query


class WitnessTable(Record, frozen=True):
    name: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]  # cells as they are shown


class Witness(Record, frozen=True):
    """A small database on which a passing answer fails."""

    sql: str  # CREATE TABLE and INSERT statements
    sentence: Words
    gold_columns: tuple[str, ...] = ()
    gold_rows: tuple[tuple[str, ...], ...] = ()  # cells as they are shown
    answer_columns: tuple[str, ...] = ()
    answer_rows: tuple[tuple[str, ...], ...] = ()
    tables: tuple[WitnessTable, ...] = ()  # those that the queries read, with the columns that matter


class Diagnosis(Record, frozen=True):
    sentence: Words = ""  # empty when the search found nothing to say
    causes: tuple[str, ...] = ()
    repair: Repair | None = None
    witness: Witness | None = None
    failed: bool = False  # the search broke off, so it shows nothing about the answer; `sentence` says why
    faults: tuple[Mistake, ...] = ()  # `causes` in detail; with a repair, one for each edit
    impossible: bool = False  # no witness can be looked for; `sentence` says why
    tries: int = 0  # the small databases on which a pass was tested
    # Without a repair, what the sentence points at: characters of the answer's SQL, and the CTE that holds them.
    span: tuple[int, int] | None = None
    step: str = ""
