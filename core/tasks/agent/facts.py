"""Whether an answer states a fact. Wording is matched, not meaning."""

import re
import unicodedata

_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d|,\d)")
_ZERO_CENTS = re.compile(r"(?<=\d)\.0+(?!\d)")
_SPACE_IN_JAPANESE = re.compile(r" (?=[\u3000-\u9fff])|(?<=[\u3000-\u9fff]) ")
_LIST_NUMBER = re.compile(r"^[ \t]*\d{1,2}[.)] ", re.M)


def normalised(text: str) -> str:
    """Without the differences of width, case, emphasis, spacing and how a number is grouped."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("*", "").replace("’", "'")
    text = " ".join(_LIST_NUMBER.sub("", text).split())
    text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), text)
    return _SPACE_IN_JAPANESE.sub("", _ZERO_CENTS.sub("", text))


def states(answer: str, fact: str) -> bool:
    """`answer` is normalised. A fact is never part of a longer number or Latin word: 3 is not in 30 or 3.5."""
    fact = normalised(fact)
    before = r"(?<![0-9a-z])(?<!\d[-.:/])" if fact[:1].isdigit() else "(?<![a-z])" if _is_latin(fact[:1]) else ""
    after = r"(?![-.:/]?\d)" if fact[-1:].isdigit() else "s?(?![a-z])" if _is_latin(fact[-1:]) else ""
    return bool(fact and re.search(before + re.escape(fact) + after, answer))


def _is_latin(character: str) -> bool:
    return character.isascii() and character.isalpha()
