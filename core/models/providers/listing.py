"""Asks an OpenAI-compatible server which models it serves."""

import asyncio
from fnmatch import fnmatchcase

import httpx
import msgspec

from sqljury.core.domain.model import Fault, FaultKind
from sqljury.core.messages import msg
from sqljury.core.models.kinds import CallError
from sqljury.core.models.transport.http_faults import failure_of, shown_url
from sqljury.core.models.transport.http_guard import send_with_key

_SECONDS = 15


class _Listed(msgspec.Struct):
    id: str
    aliases: list[str] | None = None


class _Listing(msgspec.Struct):
    data: list[_Listed]


async def check_listing(api_base: str, model: str, key: str | None) -> None:
    """Raises CallError if the server is down, refuses the key, or lists its models without this one."""
    base = httpx.URL(api_base)
    url = base.copy_with(path=base.path.rstrip("/") + "/models")
    try:
        async with asyncio.timeout(_SECONDS):
            response = await send_with_key("GET", str(url), key)
    except TimeoutError:
        message = msg("{url} did not answer within {seconds} s.", url=shown_url(url), seconds=_SECONDS)
        raise CallError(Fault(FaultKind.TIMEOUT, message)) from None
    # Any other status may only mean that the server has no listing, or that this key may not see it.
    if response.status_code in (401, 502, 503, 504):
        raise failure_of(response)
    try:
        listed = msgspec.json.decode(response.content, type=_Listing).data
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return
    names = [name for entry in listed for name in (entry.id, *(entry.aliases or ()))]
    # Ollama adds a tag, Gemini a folder, and a gateway may list patterns.
    spellings = {model, f"{model}:latest", f"models/{model}"}
    if names and not any(name in spellings or ("*" in name and fnmatchcase(model, name)) for name in names):
        message = msg(
            "{url} does not list {model}, so check the name. It serves: {names}.",
            url=shown_url(base),
            model=model,
            names=", ".join(dict.fromkeys(names)),
        )
        raise CallError(Fault(FaultKind.NO_SUCH_MODEL, message))
