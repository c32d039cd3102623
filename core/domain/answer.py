"""What a model gave for one case."""

from sqljury.core.domain.agent import Conversation
from sqljury.core.domain.model import Fault, Usage
from sqljury.core.domain.record import Record
from sqljury.core.domain.smoke import Attempt


class Answer(Record, frozen=True):
    sql: str | None = None
    truncated: bool = False
    fault: Fault | None = None
    usage: Usage = Usage()
    transcript: str | None = None  # digest of the stored requests and raw replies
    attempt: Attempt | None = None  # at a smoke task
    conversation: Conversation | None = None  # of an agent
