"""Reads a profile's key, and keeps keys out of everything that leaves the worker."""

import html
import json
import os
import re
from urllib.parse import quote

from msgspec.structs import replace

from sqljury.core.domain.model import Fault, FaultKind, Profile, Reply
from sqljury.core.models.kinds import CallError

_SECRET_NAME = re.compile(r"(API_?KEY|(ACCESS|SECRET|MASTER)_KEY|TOKEN|SECRET|PASSWORD)(_[A-Z0-9]+)?$", re.I)
_MESSAGE_LIMIT = 600
_BODY_LIMIT = 2000

# Credentials seen in outgoing headers, which a provider's library may have taken from a file.
sent_credentials: set[str] = set()


def key_of(profile: Profile) -> str | None:
    if not profile.key_env:
        return None
    key = os.environ.get(profile.key_env, "").strip()
    if key and key.isascii() and key.isprintable():
        return key
    problem = "holds characters that no key has" if key else "is not set"
    raise CallError(Fault(FaultKind.CREDENTIALS, f"The environment variable {profile.key_env} {problem}."))


class Redactor:
    def __init__(self, profile: Profile) -> None:
        self._own = os.environ.get(profile.key_env or "", "").strip()

    def reply(self, reply: Reply) -> Reply:
        if reply.fault:
            reply = replace(reply, fault=self.fault(reply.fault))
        # A stand-in such as "EMPTY" or "password" is no secret, and hiding it would change the model's SQL.
        keys = {key for key in (self._own, *sent_credentials) if len(key) >= 16 or _looks_random(key)}
        calls = tuple(
            replace(
                call,
                id=_hide(call.id, keys),
                name=_hide(call.name, keys),
                arguments=_hide(call.arguments, keys),
            )
            for call in reply.tool_calls
        )
        return replace(
            reply, text=_hide(reply.text, keys), reasoning=_hide(reply.reasoning, keys), tool_calls=calls
        )

    def fault(self, fault: Fault) -> Fault:
        keys = {key for key in (self._own, *sent_credentials) if len(key) >= 4}
        # Cut after hiding, or half of a key could remain.
        message, body = _hide(fault.message, keys), _hide(fault.body, keys)
        return replace(fault, message=message[:_MESSAGE_LIMIT], body=body[:_BODY_LIMIT])


def _looks_random(value: str) -> bool:
    return (
        len(value) >= 6 and re.search(r"\d", value) is not None and re.search("[A-Za-z]", value) is not None
    )


_AMBIENT = {
    value.strip()
    for name, value in os.environ.items()
    if _SECRET_NAME.search(name) and len(value.strip()) >= 12 and (len(value) >= 20 or _looks_random(value))
}


def _hide(text: str, keys: set[str]) -> str:
    if text:
        for key in sorted(keys | _AMBIENT, key=len, reverse=True):
            escaped = json.dumps(key)[1:-1].replace("/", r"\/")
            for form in (key, escaped, quote(key, safe="", errors="replace"), html.escape(key)):
                text = text.replace(form, "[key]")
    # A lone surrogate, which JSON allows, could not be stored.
    return text.encode(errors="replace").decode()
