"""A model under test, what it is sent, and what it returns."""

from enum import StrEnum
from typing import Any, NamedTuple

from msgspec.structs import replace

from sqljury.core.domain.agent import Call
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.record import Record
from sqljury.core.messages import Words

OWN = "suite"  # what the suite's own prompt or context is called, among others
EXPLORE, NO_TOOLS = "explore", "no tools"  # the variants of --explore-both


class ModelKind(StrEnum):
    LITELLM = "litellm"
    PYTHON = "python"  # the user's function
    HTTP = "http"  # the user's endpoint
    CORTEX = "cortex"  # a Snowflake Cortex agent
    SCRIPTED = "scripted"  # replies read from a file, for the demo
    PREDICTIONS = "predictions"  # answers made elsewhere; never called


TAKE_OUR_TOOLS = (ModelKind.LITELLM, ModelKind.SCRIPTED)  # other kinds bring their own tools


class Profile(Record, frozen=True):
    """A model's settings. It names the key's variable and never holds the key."""

    name: str
    model: str  # a litellm model, `module:function`, a URL or a file, by kind
    kind: ModelKind = ModelKind.LITELLM
    api_base: str | None = None
    key_env: str | None = None
    sampling: dict[str, Any] = {}
    concurrency: int = 4
    timeout: float = 120.0
    input_price: float | None = None  # US dollars for a million tokens
    output_price: float | None = None
    context_window: int | None = None  # in tokens, in place of the one in litellm's table

    @property
    def prices(self) -> tuple[float, float] | None:
        if self.input_price is None or self.output_price is None:
            return None
        return self.input_price, self.output_price

    def priced(self, usage: "Usage") -> "Usage":
        """The usage at this profile's own prices, if it has any."""
        if not self.prices or usage.input_tokens is None or usage.output_tokens is None:
            return usage
        tokens_in = usage.billed_input_tokens or usage.input_tokens
        return replace(usage, cost=(tokens_in * self.prices[0] + usage.output_tokens * self.prices[1]) / 1e6)


class Variant(NamedTuple):
    """How a model is asked. Columns with the same variant are sent the same requests."""

    prompt: str
    context: str
    split: bool
    explores: bool

    @property
    def tools(self) -> str:
        """Names what an exploring column is compared on."""
        return EXPLORE if self.explores else NO_TOOLS


class Column(Record, frozen=True):
    """One column of the grid: a model, and how it is asked. Answers and verdicts are stored under its name."""

    name: str
    profile: Profile
    prompt: str = ""  # a key of Plan.prompts; empty for the suite's own
    context: str = ""  # a key of Plan.contexts; empty for the suite's own
    split: bool = False  # whether an agent gets a semantic model for each table
    repeat: int = 1
    explores: bool = False  # whether the model is given tools in place of the schema, and so is sent rows

    @property
    def variant(self) -> Variant:
        return Variant(self.prompt, self.context, self.split, self.explores)


class Request(Record, frozen=True):
    messages: tuple[dict[str, Any], ...]  # in OpenAI's chat format
    tools: tuple[dict[str, Any], ...] = ()
    tool_choice: str | None = None
    # For functions, endpoints and scripts, which may want the question rather than the prompt.
    case: str = ""
    question: str = ""
    database: str = ""
    dialect: str = ""


class FaultKind(StrEnum):
    CONNECTION = "connection"
    TIMEOUT = "timeout"
    CREDENTIALS = "credentials"
    NO_SUCH_MODEL = "no_such_model"
    RATE_LIMIT = "rate_limit"
    QUOTA = "quota"
    REJECTED = "rejected"  # the server refused this request (HTTP 400 and the like)
    TOO_LONG = "too_long"  # the request does not fit the model's context window
    SERVER = "server"
    MALFORMED = "malformed"  # the answer was not the protocol's


class Fault(Record, frozen=True):
    """Why no reply came. The message is free of keys."""

    kind: FaultKind
    message: Words
    status: int | None = None
    body: str = ""  # the start of what the server sent, or a function's traceback
    held_back: bool = False  # the model was reached, and the smoke gate stopped it
    over_budget: bool = False  # --max-cost stopped the conversation, which `resume` goes on with
    window: int | None = None  # in tokens, if a server that found the request too long stated it

    @property
    def is_refusal(self) -> bool:
        """Whether the server turned down this request, and may well take another."""
        return self.kind in (FaultKind.REJECTED, FaultKind.TOO_LONG)

    @property
    def outcome(self) -> Outcome:
        is_too_long = self.kind is FaultKind.TOO_LONG and not self.held_back
        return Outcome.PROMPT_TOO_LONG if is_too_long else Outcome.UNREACHABLE


class ToolCall(Record, frozen=True):
    id: str
    name: str
    arguments: str  # JSON text as the model wrote it, which may not parse
    signed: dict[str, Any] = {}  # like a reply's, for a provider that signs each call


class Usage(Record, frozen=True):
    """None means unknown, which is not zero."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    seconds: float | None = None
    cached_tokens: int | None = None  # those of the input that the provider read from its cache
    billed_input_tokens: float | None = None  # the input, weighted by the cache's prices; None if they change nothing


class Reply(Record, frozen=True):
    text: str = ""
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    truncated: bool = False
    fault: Fault | None = None
    usage: Usage = Usage()
    sent: dict[str, Any] = {}  # the model name and sampling settings that really went out
    tries: int = 1  # 0 when the model was given up before this call's turn came
    reasoned_inline: bool = False  # the server left the reasoning in the text, and litellm moved it
    signed: dict[str, Any] = {}  # the message's signed reasoning, which must go back with its tools' results
    # From the user's own function or endpoint. If it reports SQL, that is the text, and its words are the prose.
    prose: str = ""
    samples: tuple[str, ...] = ()  # further answers to the same request, after the text
    steps: tuple[Call, ...] | None = None  # None if it does not say what it did


class Exchange(Record, frozen=True):
    request: Request
    reply: Reply
