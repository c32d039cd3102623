"""Requests and raw replies as blobs. Each message is stored once, since most prompts share their schema."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from sqljury.core.domain.model import Exchange
from sqljury.core.domain.record import Record, digest


class _Stored(Record, frozen=True):
    messages: tuple[str, ...]  # digests
    exchange: Exchange  # without its messages


def pack_transcript(exchanges: Sequence[Exchange]) -> tuple[str, dict[str, bytes]]:
    """The transcript's digest, and the blobs that it takes."""
    blobs: dict[str, bytes] = {}

    def keep(value: object) -> str:
        content = msgspec.json.encode(value)
        blobs[name := digest(content)] = content
        return name

    stored = [
        _Stored(
            tuple(map(keep, exchange.request.messages)),
            Exchange(replace(exchange.request, messages=()), exchange.reply),
        )
        for exchange in exchanges
    ]
    return keep(stored), blobs


def unpack_transcript(name: str, blob: Callable[[str], bytes | None]) -> list[Exchange]:
    exchanges = []
    for stored in msgspec.json.decode(blob(name) or b"[]", type=list[_Stored]):
        messages = tuple(msgspec.json.decode(blob(part) or b"{}", type=dict[str, Any]) for part in stored.messages)
        exchanges.append(Exchange(replace(stored.exchange.request, messages=messages), stored.exchange.reply))
    return exchanges
