"""What a model gave for one case."""

from sqljury.core.domain.agent import Conversation
from sqljury.core.domain.model import Fault, Reply, Usage
from sqljury.core.domain.record import Record


class Attempt(Record, frozen=True):
    """What a model made of a smoke task."""

    reply: Reply
    # Whether offering tools made the prompt longer. Measured only when none was called.
    saw_tools: bool | None = None


class Answer(Record, frozen=True):
    sql: str | None = None
    truncated: bool = False
    fault: Fault | None = None
    usage: Usage = Usage()
    transcript: str | None = None  # digest of the stored requests and raw replies
    attempt: Attempt | None = None  # at a smoke task
    conversation: Conversation | None = None  # of an agent
    reused: str = ""  # the name of the session that the replies were taken from; `usage` is what they took there
