"""Keeps Ollama from cutting a prompt, which it does by default and without a word."""

from typing import Any

import msgspec

from sqljury.core.domain.model import Fault, FaultKind, Reply, Request
from sqljury.core.messages import msg

_ROOM_TO_ANSWER = 4096
_ROOM_TO_REASON = 16384


class ContextWindow:
    """One model's context. It only grows, and by doubling, because Ollama loads the model again at each change."""

    def __init__(self, settings: dict[str, Any], reasons: bool) -> None:
        limit = settings.get("max_tokens") or settings.get("max_completion_tokens") or settings.get("num_predict")
        usual = _ROOM_TO_REASON if reasons else _ROOM_TO_ANSWER
        self._room = limit if isinstance(limit, int) and limit > 0 else usual
        self._size = 8192

    def fitted(self, request: Request, settings: dict[str, Any]) -> dict[str, Any]:
        """The settings with a context that holds the prompt and a reply. The user's own `num_ctx` stands."""
        # Two bytes for a token is generous, for English and Japanese alike.
        while self._size < _prompt_bytes(request) // 2 + self._room:
            self._size *= 2
        # With these, a prompt that still does not fit is refused.
        whole = {"truncate": False, "shift": False} | settings.get("extra_body", {})
        return {"num_ctx": self._size} | settings | {"extra_body": whole}

    def ran_out(self, reply: Reply) -> Fault | None:
        """A fault if the context was full before the reply had had its room."""
        written = reply.usage.output_tokens
        if not reply.truncated or written is None or written >= self._room:
            return None
        message = msg("Ollama's context was full after {n} tokens of the reply. Raise num_ctx in sampling.", n=written)
        return Fault(FaultKind.REJECTED, message, body=reply.text)


def cut_prompt(request: Request, reply: Reply) -> Fault | None:
    """A fault if Ollama cut the prompt all the same, as its /v1 address and its older versions do."""
    read = reply.usage.input_tokens or 0
    # It cuts to the context's size or to half of that, give or take a few tokens.
    is_round = read > 1000 and (read + 4) % 1024 <= 8
    if not is_round or _prompt_bytes(request) < 5 * read:
        return None
    message = msg(
        "Ollama cut the prompt to {n} tokens to fit its context."
        " Call the model as ollama_chat/NAME, with a num_ctx that holds the prompt, or raise OLLAMA_CONTEXT_LENGTH.",
        n=read,
    )
    return Fault(FaultKind.REJECTED, message, body=reply.text)


def _prompt_bytes(request: Request) -> int:
    return len(msgspec.json.encode((request.messages, request.tools)))
