"""Whether an answer states a fact. Wording is matched, not meaning, so what stands beside it may leave doubt."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from enum import IntEnum

from sqljury.core.sql.vocabulary import POWERS


class Mention(IntEnum):
    ABSENT = 0
    DENIED = 1  # plainly negated, or part of another word
    UNSURE = 2
    STATED = 3

    @property
    def holds(self) -> bool:
        return self >= Mention.UNSURE


_KANJI, _KATAKANA = "[々\u3400-\u9fff]", "[ァ-ヺー]"
_GAP_IN_JAPANESE = re.compile(r" ?(?=[\u3000-\u9fff])|(?<=[\u3000-\u9fff]) ?")
_NEAR = 60  # characters read on each side
_QUOTES = "[ \"'“”「」『』]*"
_IN_CLAUSE = r"(?:(?! and | but )[^,;:!?()、。.\n])*"

_NEGATED_BEFORE = re.compile(
    r"(?:(?:(?:^|[^\w ] ?|\n|\b(?:is|are|was|were|has|have|but|and|'s) )not|\b(?:is|are|was|were|has|have)n't"
    r"|\b(?:no longer|neither|nor|rather than|instead of|other than))"
    rf"(?: (?:a|an|the|in|at|been|yet|currently))* |\bnon-|(?<!{_KANJI})[非不未無]){_QUOTES}\Z"
)
_NEGATED_AFTER = re.compile(
    rf"(?:{_KANJI}{{0,2}}|{_KATAKANA}{{0,4}}){_QUOTES}"
    r"(?:(?:では|でも|じゃ|で|[はも]?されて[はも]?い?)(?:な[いくか]|(?:あり|ござい|おり)?ません)|以外)"
)
_NEGATION = r"(?:\b(?:not|no|never|cannot|unable|without|except)\b(?!\.? ?\d)|n't)"
_DOUBT_BEFORE = re.compile(rf"{_NEGATION}{_IN_CLAUSE}\Z")
_DOUBT_AFTER = re.compile(rf"{_IN_CLAUSE}(?:{_NEGATION}|ません|な[いく]|なかっ|不明)|\?")
# Kanji that end the word before, and those that leave a word's sense as it is.
_ENDS_A_WORD = tuple("都道府県市区町村様約")
_HARMLESS_ENDINGS = (*"都府県市区町村様氏間後済", "以内", "在住", "会員")


def mention_of(answer: str, wordings: Iterable[str]) -> Mention:
    """How a normalised answer mentions a fact, in any of that fact's wordings."""
    facts = filter(None, map(normalised, wordings))
    found = {_in_place(match, fact) for fact in facts for match in re.finditer(_pattern(fact), answer)}
    return Mention.UNSURE if {Mention.STATED, Mention.DENIED} <= found else max(found, default=Mention.ABSENT)


def _pattern(fact: str) -> str:
    """A regex for the fact that never matches within a longer number or Latin word: 3 is not in 30, -3 or 3.5."""
    before = after = ""
    if re.match(r"-?\d|[$¥€£]\d", fact):
        before = r"(?<![0-9a-z])(?<!\d[-.:/])(?<!(?<![0-9a-z])-)(?<!-[$¥€£])(?<!(?<![^ $-])\.)"
    elif re.match("[a-z]", fact):
        before = "(?<![a-z])"
    if fact[-1].isdigit():
        after = r"(?![-.:/]?\d)"
    elif re.match("[a-z]", fact[-1]):
        after = "s?(?![a-z])"
    return before + " ?".join(map(re.escape, filter(None, _GAP_IN_JAPANESE.split(fact)))) + after


def _in_place(match: re.Match[str], fact: str) -> Mention:
    start, end = match.span()
    before, after = match.string[max(0, start - _NEAR) : start], match.string[end : end + _NEAR]
    # "They are not pairing" still speaks of pairing.
    if (_NEGATED_BEFORE.search(before) and not fact.endswith("ing")) or _NEGATED_AFTER.match(after):
        return Mention.DENIED
    joined_before = _one_script(before[-1:] + fact[0]) and not before.endswith(_ENDS_A_WORD)
    # One kanji in front makes another word, as 東 does of 京都. Several may be a word of their own.
    if joined_before and re.fullmatch(f"{_KANJI}+", fact) and not _one_script(before[-2:]):
        return Mention.DENIED
    joined_after = _one_script(fact[-1] + after[:1]) and not after.startswith(_HARMLESS_ENDINGS)
    # 30m may be metres or millions, and 30,5 a list or a decimal.
    has_suffix = fact[-1].isdigit() and re.match(r"[mb]\b| [km]\b|,\d", after)
    other_number = has_suffix or re.search(r"\d,\d\Z", before + fact[0])
    unsure = joined_before or joined_after or other_number or _DOUBT_BEFORE.search(before) or _DOUBT_AFTER.match(after)
    return Mention.UNSURE if unsure else Mention.STATED


def _one_script(pair: str) -> bool:
    return bool(re.fullmatch(f"{_KANJI}{{2}}|{_KATAKANA}{{2}}", pair))


_LIST_NUMBER = re.compile(r"^[ \t]*\d{1,2}[.)] ", re.M)
_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d|,\d)")
_TRAILING_ZEROS = re.compile(r"(?<=\d)(?:\.0+|(\.\d*[1-9])0+)(?!\d)")
_MINUS = re.compile(r"(?:[−▲△]|(?<!\d)–|マイナス ?|\b(?:minus|negative) )(?=[$¥€£]?\d)")
_NUMBER = r"\d{1,18}(?:\.\d{1,9})?"
_UNIT = r"[百千万億兆](?![葉一]|代田|年筆)"
_WORD = r"(?:[kKM]|bn| ?(?i:hundred|thousand|[mb]illion|trillion))(?![A-Za-z\d])"
_SCALED = re.compile(rf"(?<![\dA-Za-z])(?:(?:{_NUMBER} ?(?:{_UNIT}){{1,3}}){{1,8}}(?:{_NUMBER})?|{_NUMBER}{_WORD})")


def normalised(text: str) -> str:
    """The text without differences of width, case, emphasis, spacing and how a number is written."""
    text = unicodedata.normalize("NFKC", text).replace("*", "").replace("’", "'")
    text = " ".join(_LIST_NUMBER.sub("", text).split())
    text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), text)
    text = _SCALED.sub(_in_digits, text).casefold()  # in this order, since 3M is not 3m
    return _MINUS.sub("-", _TRAILING_ZEROS.sub(r"\1", text))


def _in_digits(scaled: re.Match[str]) -> str:
    """Writes out a number with units: 1億2千万 and 120M are both 120000000."""
    total = group = number = Decimal(0)
    for part in re.findall(r"[\d.]+|[a-z]+|\S", scaled[0].lower()):
        if part not in POWERS:
            number = Decimal(part)
        elif part in ("百", "千"):
            group, number = group + number.scaleb(POWERS[part]), Decimal(0)
        else:
            total, group, number = total + (group + number).scaleb(POWERS[part]), Decimal(0), Decimal(0)
    return f"{total + group + number:f}"
