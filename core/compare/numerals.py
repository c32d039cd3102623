"""Numbers that are written as text."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from sqljury.core.compare.result import Column
from sqljury.core.compare.values import comparable

_PLAIN = re.compile(r"-?(0|[1-9][0-9]{0,60}|[1-9][0-9]{0,2}(,[0-9]{3}){1,20})(\.[0-9]+)?(e[+-][0-9]{1,2})?")
_DECORATED = re.compile(r"[$¥￥€£]?\s?(-?[0-9][0-9,]{0,60}(?:\.[0-9]+)?)\s?[^\W\d]{0,6}")


def plain_number(text: str) -> Any:
    """The number that `text` spells plainly, or else the text."""
    return comparable(Decimal(text.replace(",", ""))) if _PLAIN.fullmatch(text) else text


def decorated_number(text: str) -> Any:
    """Also reads leading zeros, a unit or a currency sign, which no rule forgives."""
    found = _DECORATED.fullmatch(text)
    return comparable(Decimal(found[1].replace(",", ""))) if found else text


def percent_number(text: str) -> Any:
    number = plain_number(text[:-1].removesuffix(" ").removeprefix("+")) if text.endswith(("%", "％")) else text
    return text if isinstance(number, str) else number


def parsed(column: Column, parse: Callable[[str], Any]) -> Column | None:
    """The column with `parse` applied to its texts, or None if that changes nothing."""
    if str not in column.types:
        return None
    read = {value: parse(value) for value in column.bag if isinstance(value, str)}
    changed = {text: value for text, value in read.items() if value is not text}
    return column.translated(changed) if changed else None
