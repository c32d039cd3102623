"""The base of all records, and the digest that names stored content."""

import hashlib

import msgspec


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    """Immutable, and stored as JSON without its default values."""


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def digest_of(value: object) -> str:
    return digest(msgspec.json.encode(value, order="deterministic"))
