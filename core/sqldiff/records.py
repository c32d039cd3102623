"""A diff of two queries, ready to be painted."""

from enum import StrEnum

from sqljury.core.domain.record import Record
from sqljury.core.messages import Words
from sqljury.core.sql.lexer import WordKind


class Mark(StrEnum):
    SAME = "same"
    CHANGED = "changed"
    HARMLESS = "harmless"  # differs, but the repair leaves it alone
    CULPRIT = "culprit"  # what the repair changes
    ERROR = "error"  # where the engine pointed


class Aspect(StrEnum):
    READS = "reads"
    JOINS = "joins"
    KEEPS = "keeps"
    GROUPS = "groups"
    MEASURES = "measures"
    SORTS = "sorts"


class DiffToken(Record, frozen=True):
    text: str
    kind: WordKind
    mark: Mark = Mark.SAME


Line = tuple[DiffToken, ...]  # spaces are tokens too, so the texts join into the line


class DiffLine(Record, frozen=True):
    left: Line | None
    right: Line | None


class SqlDiff(Record, frozen=True):
    rows: tuple[DiffLine, ...] = ()
    changes: tuple[Words, ...] = ()  # what the right query does differently, clause by clause
    note: Words = ""  # why there is no left query

    @property
    def same(self) -> bool:
        return not self.changes
