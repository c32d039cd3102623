"""Why a smoke task failed, and where to look first."""

import re
from enum import Enum
from typing import NamedTuple

from sqljury.core.domain.model import Fault, FaultKind
from sqljury.core.messages import plain_text


class Suspect(Enum):
    REACHABILITY = (
        "reachability",
        "Check that the server is up, that the URL is its API's (often ending in /v1), and the model's name.",
    )
    CREDENTIALS = "the credentials", "Check the key, the variable that --key-env names, and the account's quota."
    TOOL_CHOICE = (
        "the server's tool parser and automatic tool choice",
        "Start vLLM with --enable-auto-tool-choice and --tool-call-parser, or llama.cpp with --jinja.",
    )
    TOOL_PARSER = (
        "the server's tool parser",
        "Choose the parser made for this model's family (--tool-call-parser in vLLM).",
    )
    TEMPLATE = (
        "the server's chat template and tool parser",
        "Serve the model with a chat template that takes tools, and with a tool parser.",
    )
    PROVIDER = "the model's name", "Name a provider that takes tools, as in hosted_vllm/NAME or ollama_chat/NAME."
    REASONING_PARSER = (
        "the server's reasoning parser",
        "Have the server set reasoning apart (--reasoning-parser in vLLM), or switch thinking off.",
    )
    SAMPLING = "the sampling settings", "Check --temperature, --max-tokens and the profile's sampling."
    LENGTH = "the output length", "Raise --max-tokens or the server's context size, or have the model reason less."
    MODEL = "the model", "The server did its part. Try a lower temperature, or another model."

    def __init__(self, place: str, advice: str) -> None:
        self.place = place
        self.advice = advice


class Finding(NamedTuple):
    what: str
    suspect: Suspect = Suspect.MODEL

    @property
    def sentence(self) -> str:
        return f"{self.what.rstrip('. ')}; look first at {self.suspect.place}"


_ABOUT_TOOLS = re.compile(r"tool|function[ _]?call|jinja", re.I)
_SUSPECTS = {
    FaultKind.CREDENTIALS: Suspect.CREDENTIALS,
    FaultKind.QUOTA: Suspect.CREDENTIALS,
    FaultKind.REJECTED: Suspect.SAMPLING,
}


def of_fault(fault: Fault) -> Finding:
    return Finding(str(fault.message), _SUSPECTS.get(fault.kind, Suspect.REACHABILITY))


def refuses_tools(fault: Fault) -> bool:
    """Such a server was reached, and has shown that it cannot do the task. OpenRouter says so with a 404."""
    refusal = fault.kind is FaultKind.REJECTED or (fault.status == 404 and "tool use" in plain_text(fault.message))
    return refusal and bool(_ABOUT_TOOLS.search(plain_text(fault.message)))
