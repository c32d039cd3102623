"""Asks a provider to cache the part of the prompt that questions share, where it caches only on request.

OpenAI, Gemini, DeepSeek and most others cache a repeated start by themselves. Gemini must not get the mark, since
litellm would then store the prompt there, which is billed by the hour.
"""

from typing import Any

from sqljury.core.domain.model import Request
from sqljury.core.domain.record import digest_of

_SERVE_CLAUDE = ("anthropic", "vertex_ai", "azure_ai", "openrouter")
_LEAST_BYTES = 1500  # under the fewest tokens that any model caches; a mark on a prompt that is too short is ignored


def needs_mark(name: str, provider: str, listed: dict[str, Any]) -> bool:
    """Whether the model caches only what is marked. `listed` is its entry in litellm's table."""
    if provider == "bedrock":  # which refuses a mark for a model that does not cache
        return bool(listed.get("supports_prompt_caching"))
    return provider in _SERVE_CLAUDE and "claude" in name.lower()


class CacheMarks:
    """Marks a long system message from its second use on, since storing one that is never used again costs extra."""

    def __init__(self) -> None:
        self._seen: set[str] = set()

    def messages(self, request: Request) -> tuple[dict[str, Any], ...] | None:
        """The messages with the mark, and with the same text. None if there is nothing to mark."""
        first, *rest = request.messages
        shared = [request.tools, first["content"]]  # a provider puts the tools first
        if first["role"] != "system" or len(str(shared).encode()) < _LEAST_BYTES:
            return None
        if (name := digest_of(shared)) not in self._seen:
            self._seen.add(name)
            return None
        return first | {"cache_control": {"type": "ephemeral"}}, *rest


def billed_tokens(tokens: int, read: int, written: int, listed: dict[str, Any]) -> float | None:
    """How many plain input tokens would cost what these do. None where the cache changes nothing that is known."""
    if not (read or written) or not (plain := listed.get("input_cost_per_token")):
        return None
    read_rate: float = (listed.get("cache_read_input_token_cost") or plain) / plain
    write_rate: float = (listed.get("cache_creation_input_token_cost") or plain) / plain
    return tokens - read - written + read * read_rate + written * write_rate
