"""What a model gave for one case."""

from sqljury.core.domain.model import Fault, Usage
from sqljury.core.domain.record import Record


class Answer(Record, frozen=True):
    sql: str | None = None
    truncated: bool = False
    fault: Fault | None = None
    usage: Usage = Usage()
    transcript: str | None = None  # digest of the stored requests and raw replies
