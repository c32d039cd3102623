"""A diff of two queries, by text and by meaning, and the steps of each, ready to be painted."""

from enum import StrEnum

from sqljury.core.domain.record import Record
from sqljury.core.messages import Words, msg
from sqljury.core.sql.lexer import WordKind


class Mark(StrEnum):
    SAME = "same"
    CHANGED = "changed"
    CULPRIT = "culprit"  # in the answer, the fault; in the gold, what belongs in its place
    ERROR = "error"  # where the engine pointed


class DiffToken(Record, frozen=True):
    text: str
    kind: WordKind
    mark: Mark = Mark.SAME


Line = tuple[DiffToken, ...]  # spaces are tokens too, so the texts join into the line


class DiffLine(Record, frozen=True):
    left: Line | None
    right: Line | None


class Aspect(StrEnum):
    READS = "reads"
    JOINS = "joins"
    KEEPS = "keeps"
    GROUPS = "groups"
    MEASURES = "measures"
    SORTS = "sorts"

    @property
    def heading(self) -> Words:
        return {
            Aspect.READS: msg("Reads"),
            Aspect.JOINS: msg("Joins"),
            Aspect.KEEPS: msg("Keeps"),
            Aspect.GROUPS: msg("Groups by"),
            Aspect.MEASURES: msg("Measures"),
            Aspect.SORTS: msg("Sorts"),
        }[self]


class Likeness(StrEnum):
    SAME = "same"
    FORM = "form"  # the same but for rounding, ×100, a date's format or a filler for NULL
    DIFFERS = "differs"
    FAULT = "fault"  # differs, and the diagnosis points at it


class MeaningRow(Record, frozen=True):
    """One thing that either query does, or both. A side that does not do it is empty."""

    aspect: Aspect
    left: Words
    right: Words
    likeness: Likeness

    @property
    def change(self) -> Words:
        """What the right query does differently."""
        if self.left and self.right:
            return msg("{aspect}: {new} instead of {old}", aspect=self.aspect.heading, new=self.right, old=self.left)
        if self.left:
            return msg("{aspect}: lacks {fact}", aspect=self.aspect.heading, fact=self.left)
        return msg("{aspect}: adds {fact}", aspect=self.aspect.heading, fact=self.right)


class ShownStep(Record, frozen=True):
    name: Words
    depth: int
    line: int
    # The queries that count its rows and fetch the first. The last step has none, since it is the query's result.
    count_sql: str = ""
    rows_sql: str = ""
    counts_to: int | None = None  # of a recursive step, which may have no end
    is_at_fault: bool = False
    reason: Words = ""


class SqlDiff(Record, frozen=True):
    rows: tuple[DiffLine, ...] = ()
    same: bool = False  # the queries differ at most in spelling
    apart: bool = False  # they have little in common, so their lines are not paired and only a fault is marked
    meaning: tuple[MeaningRow, ...] = ()
    note: Words = ""  # why a query, or its meaning, is not there
    steps: tuple[tuple[ShownStep, ...], tuple[ShownStep, ...]] = ((), ())

    @property
    def has_both(self) -> bool:
        return any(row.left for row in self.rows) and any(row.right for row in self.rows)

    @property
    def differences(self) -> list[MeaningRow]:
        """The rows of the meaning that differ, faults first."""
        found = [row for row in self.meaning if row.likeness is not Likeness.SAME]
        return sorted(found, key=lambda row: (row.likeness is not Likeness.FAULT, row.likeness is Likeness.FORM))

    @property
    def summary(self) -> Words:
        """What to say in place of differences, if anything."""
        if self.note or not self.has_both or self.differences:
            return self.note
        if self.same:
            return msg("the same query")
        return msg("no difference found in what they read, join, keep, group by, measure and sort by")
