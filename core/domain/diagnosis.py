"""What running more SQL has shown about an answer."""

from sqljury.core.domain.record import Record


class Repair(Record, frozen=True):
    edits: tuple[str, ...]  # each in words: "LEFT JOIN instead of JOIN"
    sql: str  # the answer with the edits made; it was run, and passed


class Witness(Record, frozen=True):
    """A small database on which a passing answer fails."""

    sql: str  # CREATE TABLE and INSERT statements
    sentence: str
    gold_columns: tuple[str, ...] = ()
    gold_rows: tuple[tuple[str, ...], ...] = ()  # cells as they are shown
    answer_columns: tuple[str, ...] = ()
    answer_rows: tuple[tuple[str, ...], ...] = ()


class Diagnosis(Record, frozen=True):
    sentence: str = ""  # empty when the search found nothing to say
    causes: tuple[str, ...] = ()
    repair: Repair | None = None
    witness: Witness | None = None
    failed: bool = False  # the search broke off, so it shows nothing about the answer; `sentence` says why
