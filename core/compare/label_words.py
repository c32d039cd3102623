"""Compares short texts: labels, headings and the names of columns."""

import re
from collections.abc import Sequence
from functools import lru_cache

from sqljury.core.domain.cells import normal

_SEPARATORS = re.compile(r"[\s_・]+|(?<=[^\W\d])[-/](?=[^\W\d])")
_TOKEN = re.compile(r"[a-z]+|\d+|[^\W\x00-\x7f]+")
_NEGATION = re.compile(
    r"(?<![a-z])(not?|non|un|never|without|except|excl\w*|other)(?![a-z])|以外|[非未不無]|な[しい]|除"
)
_TOTAL_IN_ENGLISH = "(sub|grand)?totals?|overall|all|sum|combined"
_TOTAL_IN_JAPANESE = "[合小総]計|すべて|総合|通[年期]|年間"
_TOTAL = re.compile(rf"(?<![a-z])({_TOTAL_IN_ENGLISH})(?![a-z])|{_TOTAL_IN_JAPANESE}|計[)】\]]?$|^[(【\[]?全")
_PARTIAL = re.compile("other|excl|except|without|以外|その他|除")
_BARE_TOTAL = re.compile(r"\W*((grand)?total|overall|all|[合総]?計|全体|すべて)\W*")
_TOTAL_WORDS = re.compile(
    rf"(?<![a-z])({_TOTAL_IN_ENGLISH}|row(totals?)?|grand|of)(?![a-z])|{_TOTAL_IN_JAPANESE}|計|全[体国社店]?|総"
)
_NUMBER = r"(\d[\d,]*(?:\.\d+)?)"
_ABOVE = re.compile(
    rf"(?:\b(?:over|above|more than|at least)|>=?|≥) ?[$¥€£]?{_NUMBER}(?![\d,.]*[k万千])"
    rf"|{_NUMBER} ?[^\W\d万千]{{0,7}}? ?(?:\+|(?:or|and) (?:more|over|above|up)|以上|超)"
)
_BELOW = re.compile(
    rf"(?:\b(?:under|below|less than|fewer than|at most|up to)|<=?|≤) ?[$¥€£]?{_NUMBER}(?![\d,.]*[k万千])"
    rf"|{_NUMBER} ?[^\W\d万千]{{0,7}}? ?(?:(?:or|and) (?:less|fewer|under|below)|以下|未満)"
)
# Words for one step of a scale, so that a label can be seen to be another row's even across languages.
_ALIKE = (
    "large big high 大 高 大口 高額 大型 大規模",
    "medium mid middle 中 中口 中型 中規模",
    "small low 小 低 小口 低額 少額 小型 小規模",
    "male men m 男 男性",
    "female women f 女 女性",
    "weekday 平日",
    "weekend 週末 土日 休日",
    "true yes はい あり",
    "false no いいえ なし",
    "min minimum lowest 最小 最低",
    "max maximum highest 最大 最高",
    "new 新規",
    "existing returning repeat 既存 リピート",
)
_MEANINGS = {word: line.split()[0] for line in _ALIKE for word in line.split()}


@lru_cache(maxsize=4096)
def unspelt(text: str) -> str:
    """The text without what respelling changes: letter case, width, and what stands between words."""
    plain = _SEPARATORS.sub(lambda gap: " " if _between_digits(gap) else "", normal(text).strip())
    return "total" if _BARE_TOTAL.fullmatch(plain) else plain


def _between_digits(gap: re.Match[str]) -> bool:
    return gap.string[gap.start() - 1 : gap.start()].isdigit() and gap.string[gap.end() : gap.end() + 1].isdigit()


@lru_cache(maxsize=4096)
def negates(text: str) -> bool:
    return bool(_NEGATION.search(normal(text)))


def names_a_total(text: str) -> bool:
    return bool(_TOTAL.search(normal(text))) and not _PARTIAL.search(normal(text))


def beside_total(text: str) -> frozenset[str]:
    """The words of a total's name that say what it is the total of."""
    return tokens(_TOTAL_WORDS.sub(" ", normal(text)))


def bounds(text: str) -> set[tuple[float, bool]]:
    """The numbers that bound a label such as "under 500" or 500円以上, each with whether it lies above that."""
    words = "" if negates(text.replace("未満", "")) else normal(text).replace("_", " ")
    return {
        (float((found[1] or found[2]).replace(",", "")), side is _ABOVE)
        for side in (_ABOVE, _BELOW)
        for found in side.finditer(words)
    }


def crosses(own: set[tuple[float, bool]], theirs: set[tuple[float, bool]]) -> bool:
    """Whether two sets of bounds lie on opposite sides of one number."""
    return any((number, not is_above) in theirs for number, is_above in own - theirs)


@lru_cache(maxsize=4096)
def tokens(text: str) -> frozenset[str]:
    """Its words and numbers. Japanese has no spaces, so each pair of characters is a word."""
    found: set[str] = set()
    for token in _TOKEN.findall(normal(text)):
        found |= {token} if token.isascii() else {token[n : n + 2] for n in range(max(1, len(token) - 1))}
    return frozenset(found)


def likeness(one: str, other: str) -> float:
    """How much of their wording two texts share, from 0 to 1."""
    ones, others = ({_MEANINGS.get(token, token) for token in tokens(text)} for text in (one, other))
    return len(ones & others) / (len(ones | others) or 1)


def contains(text: str, part: str) -> bool:
    """Whether the text says all that the part does, and does not negate it."""
    return bool(tokens(part)) and tokens(part) <= tokens(text) and negates(text) == negates(part)


def likest(text: str, others: Sequence[str]) -> int | None:
    """The position of the one text that is more like this one than all the rest."""
    scores = [likeness(text, other) for other in others]
    best = max(scores, default=0)
    return scores.index(best) if best and scores.count(best) == 1 else None
