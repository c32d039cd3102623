"""How a value is written for a person."""

import re
import unicodedata
from decimal import Decimal
from typing import Any

from sqljury.core.domain.values import RowValue, WrittenTime

_LONGEST_QUOTE = 40
_ENGLISH_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def shown(value: Any) -> str:
    """The whole value, as in a table."""
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, RowValue):
        return f"({', '.join(map(shown, value))})"
    if isinstance(value, frozenset):  # a struct or a map, in the form that is compared
        return shown(dict(sorted(value, key=lambda pair: shown(pair[0]))))
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(shown, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{shown(key)}: {shown(item)}" for key, item in value.items()) + "}"
    return str(value)


def quoted(value: Any) -> str:
    """The value as in a sentence: text in quotes, and nothing very long."""
    text = shown(round(value, 6) if isinstance(value, float) and abs(value) > 1e-3 else value)
    text = text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"
    return f"'{text}'" if isinstance(value, str) else text


def contrasted(one: Any, other: Any) -> tuple[str, str]:
    """Two values for a sentence, with enough of each to tell them apart."""
    if _is_amount(one) and _is_amount(other) and f"{one:.2f}" != f"{other:.2f}":
        return f"{one:,.2f}", f"{other:,.2f}"
    if quoted(one) != quoted(other):
        return quoted(one), quoted(other)
    if shown(one) == shown(other):
        return f"{quoted(one)} ({_type(one)})", f"{quoted(other)} ({_type(other)})"
    if isinstance(one, str) and isinstance(other, str):
        start = first_difference(one, other) - 10
        return quoted("…" + one[start:]), quoted("…" + other[start:])
    return shown(one)[:200], shown(other)[:200]


def _is_amount(value: Any) -> bool:
    """Whether it is a large number with a fraction. A whole one could be a year or an id, which takes no separator."""
    return isinstance(value, float | Decimal) and 1000 <= abs(float(value)) < 1e15 and value % 1 != 0


def _type(value: Any) -> str:
    return value.kind if isinstance(value, WrittenTime) else type(value).__name__


def first_difference(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def normal(text: str) -> str:
    """The text without differences of letter case or width."""
    return unicodedata.normalize("NFKC", text).casefold()


def english_words(name: str) -> list[str]:
    """The English words of a name in lower case, whether it is written as order_id or as OrderID."""
    return [word.lower() for word in _ENGLISH_WORD.findall(name)]
