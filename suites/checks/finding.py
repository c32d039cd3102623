"""Something wrong with a gold, a case or a suite."""

from sqljury.core.domain.record import Record


class Finding(Record, frozen=True):
    kind: str
    cause: str
    fix: str
    case: str = ""  # empty when it is about the suite, or about a draft
    line: int = 1
