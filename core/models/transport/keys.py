"""Reads a profile's key, and keeps keys out of everything that leaves the worker."""

import html
import json
import os
import re
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from sqljury.core.domain.agent import Call
from sqljury.core.domain.model import Fault, FaultKind, Profile, Reply, ToolCall
from sqljury.core.messages import map_plain_text, msg
from sqljury.core.models.kinds import CallError

_SECRET_NAME = re.compile(r"(API_?KEY|(ACCESS|SECRET|MASTER)_KEY|TOKEN|SECRET|PASSWORD)(_[A-Z0-9]+)?$", re.I)
_MASK = "[key]"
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
    if key:
        message = msg("The environment variable {name} holds characters that no key has.", name=profile.key_env)
    else:
        message = msg("The environment variable {name} is not set.", name=profile.key_env)
    raise CallError(Fault(FaultKind.CREDENTIALS, message))


def reply_without_keys(reply: Reply, profile: Profile) -> Reply:
    # A stand-in such as "EMPTY" or "password" is no secret, and hiding it would change the model's SQL.
    hide = partial(_hide, _forms(frozenset(key for key in _keys(profile) if _looks_secret(key))))

    def hide_within(fields: dict[str, Any]) -> dict[str, Any]:
        return json.loads(hide(json.dumps(fields, ensure_ascii=False))) if fields else {}

    return replace(
        reply,
        text=hide(reply.text),
        reasoning=hide(reply.reasoning),
        prose=hide(reply.prose),
        samples=tuple(map(hide, reply.samples)),
        steps=reply.steps and msgspec.convert(_each_text(msgspec.to_builtins(reply.steps), hide), tuple[Call, ...]),
        tool_calls=tuple(
            ToolCall(hide(call.id), hide(call.name), hide(call.arguments), hide_within(call.signed))
            for call in reply.tool_calls
        ),
        signed=hide_within(reply.signed),
        fault=reply.fault and fault_without_keys(reply.fault, profile),
        sent={name: value if hide(str(value)) == str(value) else _MASK for name, value in reply.sent.items()},
    )


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {name: _each_text(item, change) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def fault_without_keys(fault: Fault, profile: Profile) -> Fault:
    hide = partial(_hide, _forms(frozenset(key for key in _keys(profile) if len(key) >= 4)))
    # Cut after hiding, or half of a key could remain.
    message = map_plain_text(fault.message, lambda text: hide(text)[:_MESSAGE_LIMIT])
    return replace(fault, message=message, body=hide(fault.body)[:_BODY_LIMIT])


def _keys(profile: Profile) -> set[str]:
    # Read afresh each time, since a user's function may load keys of its own.
    ambient = (os.environ[name].strip() for name in os.environ if _is_secret_name(name))
    own = os.environ.get(profile.key_env or "", "").strip()
    return {own, *sent_credentials, *(key for key in ambient if len(key) >= 12 and _looks_secret(key))}


@cache
def _is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def _looks_secret(value: str) -> bool:
    return len(value) >= 16 or bool(len(value) >= 6 and re.search(r"\d", value) and re.search("[A-Za-z]", value))


@lru_cache(maxsize=16)
def _forms(keys: frozenset[str]) -> list[str]:
    """Each key as a server might echo it, longest first."""
    forms = set(keys)
    for key in keys:
        forms |= {json.dumps(key)[1:-1].replace("/", r"\/"), quote(key, "", errors="replace"), html.escape(key)}
    return sorted(forms, key=len, reverse=True)


def _hide(forms: list[str], text: str) -> str:
    for form in forms:
        text = text.replace(form, _MASK)
    # A lone surrogate, which JSON allows, could not be stored.
    return text.encode(errors="replace").decode()
