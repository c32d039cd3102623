"""Reads a column's name or a question as meanings, so that `late_pct`, 遅延率 and "share delayed" can be compared."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice, takewhile

from sqljury.core.sql import vocabulary

# A word that the vocabulary lacks is its stem, or in Japanese its pairs of characters.
Word = tuple[str, ...]

_NOT = "!"
_REACH = 3  # words between "without" and the state that it turns round
_FILLER = "<filler>"
_NEGATIONS = _NEXT, _LAST, _LAST_PHRASE = "<not next>", "<not last>", "<not last phrase>"
# A word with any short number on it (q1), a number, or a run of Japanese.
_TOKEN = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+(?![a-z]))(?:\d{1,2}(?!\d))?|\d+|[^\W\x00-\x7f]+|[%,.;、。]")
_ONE_SCRIPT = re.compile(r"[ァ-ー]+|[^ぁ-ゟァ-ー]+")
_ENDING = re.compile(
    r"(?<=\w{4})(?:at(?:ions?|ing|e[ds]?)|ions?|ments?)$|(?<=\w{3})(?:ies|ied|ing|i?als?|ed|es|(?<!s)s|e|y)$"
)


def opposite(meaning: str) -> str:
    return meaning[1:] if meaning.startswith(_NOT) else _NOT + meaning


def is_negated(meaning: str) -> bool:
    return meaning.startswith(_NOT)


def are_opposed(ones: frozenset[str], others: frozenset[str]) -> bool:
    """Whether one side says something of which the other says only the opposite."""
    return not (ones - others).isdisjoint(map(opposite, others - ones))


def is_known(meaning: str) -> bool:
    """Whether the vocabulary has it, and so would know its synonyms."""
    return meaning in meanings_in(vocabulary.OTHERS + vocabulary.STATES + vocabulary.DERIVED)


@lru_cache(maxsize=4096)
def initials(name: str) -> str:
    """The first letter of each English word: `nrr` for `net_revenue_retention`."""
    return "".join(token[0] for token in _TOKEN.findall(name) if token.isascii()).lower()


@lru_cache(maxsize=4096)
def meaning_of(word: str) -> str:
    """The meaning of one English word."""
    return _known().get(word) or _known().get(_stem(word), _stem(word))


@lru_cache(maxsize=4096)
def meanings(text: str) -> frozenset[str]:
    return frozenset(part for word in words(text) for part in word)


@cache
def meanings_in(lines: str) -> frozenset[str]:
    """Every meaning in one of the vocabulary's lists."""
    return frozenset(_read(lines).values())


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[Word, ...]:
    """The words that carry meaning, in order. "not resolved", `unresolved` and 未解決 come out the same."""
    text = re.sub("一(?=[人件回日個台])", "1", unicodedata.normalize("NFKC", text))
    found = [word for word in _split(text) if word != (_FILLER,)]
    for at, word in enumerate(found):
        if word and word[0] in _NEGATIONS and (turned := _negated(found, at)) is not None:
            found[turned] = tuple(map(opposite, found[turned]))
    return tuple(word for word in found if word and word[0] not in _NEGATIONS)


def _negated(found: list[Word], at: int) -> int | None:
    """The place of the word that the negation turns round: a state nearby, or else the nearest word."""
    kind = found[at][0]
    places = range(at + 1, len(found)) if kind == _NEXT else range(at - 1, -1, -1)
    clause = takewhile(lambda n: found[n] and found[n][0] not in _NEGATIONS, places)
    # Looking back, a lone character is the stem of a verb, as in 付いていない.
    near = [n for n in islice(clause, _REACH) if kind == _NEXT or len(found[n][0]) > 1]
    states = [n for n in near if found[n][0] in meanings_in(vocabulary.STATES)]
    # In 中断された走行を除く, it is the word before the noun that tells what is left out.
    return next(iter(states or near[kind == _LAST_PHRASE :] or near), None)


def _split(text: str) -> Iterator[Word]:
    """Each word, with an empty one where a clause ends."""
    known, tokens = _known(), [token.lower() for token in _TOKEN.findall(text)]
    if all(len(token) == 1 or token.isdigit() for token in tokens if token.isascii()) and text.isascii():
        tokens = [token for token in tokens if len(token) == 4 or token == "%"]  # `c_12` only counts columns off
    while tokens:
        token = tokens.pop(0)
        if token in ",.;、。":
            yield ()
        elif not token.isascii():
            yield from _japanese(token)
        elif tokens and (phrase := known.get(_stem(f"{token}_{tokens[0]}"))):
            del tokens[0]
            yield (phrase,)
        elif meaning := known.get(token) or known.get(_stem("pct" if token == "%" else token)):
            yield (meaning,)
        elif token.startswith(("un", "non")) and len(rest := re.sub("^(un|non)", "", token)) > 3:
            yield (opposite(meaning_of(rest)),)
        elif len(token) > 1 or token.isdigit():
            yield (_stem(token),)


def _japanese(run: str) -> Iterator[Word]:
    for n, piece in enumerate(_japanese_words().split(run)):
        if n % 2:
            yield (_known()[piece],)
        else:
            for rest in _ONE_SCRIPT.findall(piece):  # hiragana, which is mostly grammar, is dropped
                yield tuple(rest[at : at + 2] for at in range(max(1, len(rest) - 1)))


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w\w)([a-z])\1$", r"\1", _ENDING.sub("", word))


def _read(lines: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for line in lines.replace("\n ", " ").replace("\n\n", "\n").strip().splitlines():
        same, _, opposed = line.partition("|")
        meaning = _stem(same.split()[0])
        for side, its_meaning in ((same, meaning), (opposed, opposite(meaning))):
            # The word as written comes first in a search, since `returning` is not `returns`.
            found |= {spelling: its_meaning for word in side.split() for spelling in (word, _stem(word))}
    return found


@cache
def _known() -> dict[str, str]:
    known = dict.fromkeys(vocabulary.FILLERS.split(), _FILLER)
    known |= dict.fromkeys(vocabulary.NEGATING_NEXT.split(), _NEXT)
    known |= dict.fromkeys(vocabulary.NEGATING_LAST.split(), _LAST)
    known |= dict.fromkeys(vocabulary.NEGATING_LAST_PHRASE.split(), _LAST_PHRASE)
    for lines in (vocabulary.VAGUE, vocabulary.OTHERS, vocabulary.STATES, vocabulary.DERIVED):
        known |= _read(lines)
    return known


@cache
def _japanese_words() -> re.Pattern[str]:
    longest_first = sorted((word for word in _known() if not word.isascii()), key=len, reverse=True)
    return re.compile(f"({'|'.join(longest_first)})")
