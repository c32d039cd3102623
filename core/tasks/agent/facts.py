"""Whether an answer states a fact. Wording is matched, not meaning, so what stands beside it may leave doubt."""

import re
from collections.abc import Iterable
from enum import IntEnum

from sqljury.core.tasks.agent.wording import normalised


class Reading(IntEnum):
    ABSENT = 0
    DENIED = 1  # plainly negated, or part of another word
    UNSURE = 2
    STATED = 3

    @property
    def holds(self) -> bool:
        return self >= Reading.UNSURE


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


def reading(answer: str, wordings: Iterable[str]) -> Reading:
    """`answer` is normalised. The wordings are those of one fact."""
    facts = filter(None, map(normalised, wordings))
    found = {_in_place(match, fact) for fact in facts for match in re.finditer(_pattern(fact), answer)}
    return Reading.UNSURE if {Reading.STATED, Reading.DENIED} <= found else max(found, default=Reading.ABSENT)


def _pattern(fact: str) -> str:
    """A fact is never part of a longer number or Latin word: 3 is not in 30, -3 or 3.5."""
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


def _in_place(match: re.Match[str], fact: str) -> Reading:
    start, end = match.span()
    before, after = match.string[max(0, start - _NEAR) : start], match.string[end : end + _NEAR]
    # "They are not pairing" still speaks of pairing.
    if (_NEGATED_BEFORE.search(before) and not fact.endswith("ing")) or _NEGATED_AFTER.match(after):
        return Reading.DENIED
    joined_before = _one_script(before[-1:] + fact[0]) and not before.endswith(_ENDS_A_WORD)
    # One kanji in front makes another word, as 東 does of 京都. Several may be a word of their own.
    if joined_before and re.fullmatch(f"{_KANJI}+", fact) and not _one_script(before[-2:]):
        return Reading.DENIED
    joined_after = _one_script(fact[-1] + after[:1]) and not after.startswith(_HARMLESS_ENDINGS)
    # 30m may be metres or millions, and 30,5 a list or a decimal.
    other_number = (fact[-1].isdigit() and re.match(r"[mb]\b| [km]\b|,\d", after)) or re.search(
        r"\d,\d\Z", before + fact[0]
    )
    unsure = joined_before or joined_after or other_number or _DOUBT_BEFORE.search(before) or _DOUBT_AFTER.match(after)
    return Reading.UNSURE if unsure else Reading.STATED


def _one_script(pair: str) -> bool:
    return bool(re.fullmatch(f"{_KANJI}{{2}}|{_KATAKANA}{{2}}", pair))
