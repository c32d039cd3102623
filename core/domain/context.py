"""What a model is told beside the question."""

from sqljury.core.domain.record import Record


class Example(Record, frozen=True):
    question: str
    sql: str


class Context(Record, frozen=True):
    notes: str = ""
    examples: tuple[Example, ...] = ()


class Prompt(Record, frozen=True):
    """Templates that only fill in text."""

    system: str
    user: str
