"""A diff of two queries, ready to be painted."""

from enum import StrEnum

from sqljury.core.domain.record import Record


class Kind(StrEnum):
    KEYWORD = "keyword"
    FUNCTION = "function"
    TABLE = "table"
    NAME = "name"
    ALIAS = "alias"
    STRING = "string"
    NUMBER = "number"
    OPERATOR = "operator"
    PUNCTUATION = "punctuation"
    COMMENT = "comment"
    SPACE = "space"


class Mark(StrEnum):
    SAME = "same"
    CHANGED = "changed"
    HARMLESS = "harmless"  # differs, but the repair leaves it alone
    CULPRIT = "culprit"  # what the repair changes
    ERROR = "error"  # where the engine pointed


class Token(Record, frozen=True):
    text: str
    kind: Kind
    mark: Mark = Mark.SAME


Line = tuple[Token, ...]  # spaces are tokens too, so the texts join into the line


class DiffLine(Record, frozen=True):
    left: Line | None
    right: Line | None


class SqlDiff(Record, frozen=True):
    rows: tuple[DiffLine, ...] = ()
    changes: tuple[str, ...] = ()  # what the right query does differently, clause by clause

    @property
    def same(self) -> bool:
        return not self.changes
