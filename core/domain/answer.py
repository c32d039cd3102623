"""What a model gave for one case."""

from collections.abc import Sequence

from msgspec.structs import replace

from sqljury.core.domain.agent import Conversation, Response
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
    conversation: Conversation | None = None  # of an agent, or this turn's of a model that explores
    reused: str = ""  # the name of the session that the replies were taken from; `usage` is what they took there
    text: str = ""  # the reply without its reasoning, kept only where the model may decline
    then: "tuple[Answer, ...]" = ()  # to the follow-ups; fewer, if the conversation broke off
    samples: "tuple[Answer, ...]" = ()  # further answers in the same reply, for pass@k and the vote

    @classmethod
    def of_turns(cls, turns: "Sequence[Answer]") -> "Answer":
        """The first turn's answer with the later ones. A fault in the last is the whole answer's, to be retried."""
        return replace(turns[0], then=tuple(turns[1:]), fault=turns[-1].fault)

    def at(self, turn: int) -> "Answer":
        """The answer to one turn, counted from 0. It is empty if that turn was not answered."""
        if turn > len(self.then):
            return Answer(fault=self.fault)
        if not self.then:
            return self
        own = self.then[turn - 1] if turn else replace(self, then=(), fault=None)
        return replace(own, usage=self.usage, transcript=self.transcript, reused=self.reused)

    @property
    def responses(self) -> tuple[Response, ...]:
        return self.conversation.responses if self.conversation else ()

    @property
    def has_steps(self) -> bool:
        """Whether a tool was used in any turn."""
        return any(response.calls for turn in (self, *self.then) for response in turn.responses)

    @property
    def as_written(self) -> str:
        """The SQL of every turn, or its words where it has none. A person's judgement is kept under this text."""
        turns = [(one.sql or one.text).strip() for one in (self, *self.then)]
        return "\n;\n".join(text.rstrip(";") for text in turns) if self.then else turns[0]
