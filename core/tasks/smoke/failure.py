"""Why a smoke task failed, and where to look first."""

import re
from enum import Enum
from typing import NamedTuple

from sqljury.core.domain.model import Fault, FaultKind
from sqljury.core.messages import Message, Words, msg, plain_text


class Suspect(Enum):
    REACHABILITY = (
        msg("reachability"),
        msg("Check that the server is up, that the URL is its API's (often ending in /v1), and the model's name."),
    )
    CREDENTIALS = (
        msg("the credentials"),
        msg("Check the key, the variable that --key-env names, and the account's quota."),
    )
    TOOL_CHOICE = (
        msg("the server's tool parser and automatic tool choice"),
        msg("Start vLLM with --enable-auto-tool-choice and --tool-call-parser, or llama.cpp with --jinja."),
    )
    TOOL_PARSER = (
        msg("the server's tool parser"),
        msg("Choose the parser made for this model's family (--tool-call-parser in vLLM)."),
    )
    TEMPLATE = (
        msg("the server's chat template and tool parser"),
        msg("Serve the model with a chat template that takes tools, and with a tool parser."),
    )
    PROVIDER = (
        msg("the model's name"),
        msg("Name a provider that takes tools, as in hosted_vllm/NAME or ollama_chat/NAME."),
    )
    REASONING_PARSER = (
        msg("the server's reasoning parser"),
        msg("Have the server set reasoning apart (--reasoning-parser in vLLM), or switch thinking off."),
    )
    SAMPLING = msg("the sampling settings"), msg("Check --temperature, --max-tokens and the profile's sampling.")
    LENGTH = (
        msg("the output length"),
        msg("Raise --max-tokens or the server's context size, or have the model reason less."),
    )
    MODEL = msg("the model"), msg("The server did its part. Try a lower temperature, or another model.")

    def __init__(self, place: Message, advice: Message) -> None:
        self.place = place
        self.advice = advice


class Failure(NamedTuple):
    what: Words
    suspect: Suspect = Suspect.MODEL
    quotes_a_fault: bool = False  # so `what` may end in a full stop

    @property
    def sentence(self) -> Message:
        if self.quotes_a_fault:
            return msg("{what} (look first at {place})", what=self.what, place=self.suspect.place)
        return msg("{what}; look first at {place}", what=self.what, place=self.suspect.place)


_ABOUT_TOOLS = re.compile(r"tool|function[ _]?call|jinja", re.I)
_SUSPECTS = {
    FaultKind.CREDENTIALS: Suspect.CREDENTIALS,
    FaultKind.QUOTA: Suspect.CREDENTIALS,
    FaultKind.REJECTED: Suspect.SAMPLING,
    FaultKind.TOO_LONG: Suspect.SAMPLING,  # the tasks are short, so the limit on output is too high
}


def of_fault(fault: Fault) -> Failure:
    return Failure(fault.message, _SUSPECTS.get(fault.kind, Suspect.REACHABILITY), quotes_a_fault=True)


def refuses_tools(fault: Fault) -> bool:
    """Whether the server was reached and said that it takes no tools. OpenRouter says so with a 404."""
    said = plain_text(fault.message)
    refusal = fault.kind is FaultKind.REJECTED or (fault.status == 404 and "tool use" in said)
    return refusal and bool(_ABOUT_TOOLS.search(said))
