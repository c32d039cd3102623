"""How many tokens a model can read, and whether a request fits. Only counting them needs the model's process."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from sqljury.core.domain.model import ModelKind, Profile, Request

_ROOM_TO_ANSWER = 256
_REPLY_LIMITS = ("max_tokens", "max_completion_tokens", "num_predict")
# Where the model's own tokenizer is not at hand, another's count may be this much too high.
_DOUBT = 1.1


class Window(NamedTuple):
    tokens: int
    for_reply: int  # of those, the ones that a prompt must leave free


class TokenCounts(NamedTuple):
    each: list[int]
    exact: bool  # counted with the model's own tokenizer


def window_of(profile: Profile) -> Window | None:
    """Returns the profile's own window, or else the one in litellm's table, or None if neither is known."""
    if profile.kind is not ModelKind.LITELLM:
        return None
    if own := profile.context_window or _setting(profile, "num_ctx"):
        return Window(own, _setting(profile, *_REPLY_LIMITS) or _ROOM_TO_ANSWER)
    # The table does not say whether a long reply shares the window, so only a short one is allowed for.
    listed = _listed_window(profile.model)
    return Window(listed, _ROOM_TO_ANSWER) if listed else None


def texts_of(request: Request) -> list[str]:
    """Returns what takes room in the window: each message's text and calls, and the tools."""
    calls = (message.get("tool_calls") for message in request.messages)
    parts = [*(message.get("content") for message in request.messages), *calls, request.tools]
    return [part if isinstance(part, str) else msgspec.json.encode(part).decode() for part in parts if part]


def byte_size(request: Request) -> int:
    """Returns the request's size in UTF-8. No tokenizer makes more tokens than that."""
    return sum(len(text) if text.isascii() else len(text.encode(errors="replace")) for text in texts_of(request))


def rough_tokens(request: Request) -> int:
    """Returns a guess that needs no tokenizer: a token for 4 ASCII characters, or for 1 other."""
    text = "".join(texts_of(request))
    narrow = len(text.encode("ascii", "ignore"))
    return narrow // 4 + len(text) - narrow


def exceeds(tokens: int, limit: int, *, exact: bool) -> bool:
    return tokens > (limit if exact else limit * _DOUBT)


def _setting(profile: Profile, *names: str) -> int:
    return next((value for name in names if isinstance(value := profile.sampling.get(name), int) and value > 0), 0)


class _Entry(msgspec.Struct):
    litellm_provider: str = ""
    max_input_tokens: Any = None  # text in the table's sample entry


def _listed_window(model: str) -> int:
    provider, _, name = model.partition("/")
    # Ollama's window is set by each call, and its entries in the table hold an old default.
    if provider in ("ollama", "ollama_chat"):
        return 0
    entry = _table().get(model)
    if entry is None and name in _table() and _table()[name].litellm_provider.startswith(provider):
        entry = _table()[name]
    return int(entry.max_input_tokens) if entry and isinstance(entry.max_input_tokens, int | float) else 0


@cache
def _table() -> dict[str, _Entry]:
    """Reads litellm's table from its file, since importing litellm takes seconds."""
    spec = find_spec("litellm")
    assert spec and spec.origin
    path = Path(spec.origin).with_name("model_prices_and_context_window_backup.json")
    return msgspec.json.decode(path.read_bytes(), type=dict[str, _Entry])
