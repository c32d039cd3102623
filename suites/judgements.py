"""Which answers and golds a stored judgement is about: those that differ from its own in layout alone."""

import re
from collections.abc import Iterable
from functools import lru_cache

from sqljury.core.domain.record import digest_of
from sqljury.core.domain.suite import Case, Judgement
from sqljury.core.sql.lexer import Word, WordKind, read_words

# What some engine reads as a quote or a comment and another does not. Beside it, a space may be data.
_UNSURE_ANYWHERE = re.compile(r"""\\['"`]|'{3}|"{3}|\r""")
_UNSURE_IN_CODE = re.compile(r"""[$#\['"`]|//""")
_UNSURE_COMMENT = re.compile(r"--[^\s-]|/\*(?:M?!|.*/\*)", re.DOTALL)
_QUOTES = ("'", '"', "`")


@lru_cache(maxsize=4096)
def without_layout(sql: str) -> str:
    """Returns the SQL without comments, spacing, a last semicolon or the case of keywords and functions.

    Suites hold fingerprints of this text, so a change to it makes their judgements lapse.
    """
    sql = sql.replace("\r\n", "\n").strip()
    words = read_words(sql, "")
    if _UNSURE_ANYWHERE.search(sql) or any(map(_is_unsure, words)):
        return sql
    parts, last = [], None
    for word in (word for word in words if word.kind is not WordKind.COMMENT):
        if last and last.end < word.start and _could_join(last, word):
            parts.append(" ")
        is_field = last is not None and last.text in (".", ":")
        folds = word.kind in (WordKind.KEYWORD, WordKind.FUNCTION) and not is_field
        parts.append(word.text if folds else sql[word.start : word.end])
        last = word
    return "".join(parts).rstrip(";")


def _is_unsure(word: Word) -> bool:
    if word.kind is WordKind.COMMENT:
        return bool(_UNSURE_COMMENT.match(word.text))
    is_quoted = len(word.text) > 1 and word.text.startswith(_QUOTES)
    return not is_quoted and bool(_UNSURE_IN_CODE.search(word.text))


def _could_join(left: Word, right: Word) -> bool:
    """Whether the two could be read as one word if the space between them were gone."""
    if left.text in "(),;" or right.text in "(),;":
        return False
    return (left.kind is WordKind.OPERATOR) == (right.kind is WordKind.OPERATOR)


def fingerprint(case: Case) -> str:
    """Names the golds, whatever their order and layout. With `ordered: true` they ask for more, so that counts."""
    if case.then:
        return digest_of(list(map(fingerprint, case.each_turn)))[:12]
    golds = case.golds
    each = (without_layout(g) if isinstance(g, str) else [(c.name, c.cells) for c in g.columns] for g in golds)
    return digest_of(sorted(set(map(digest_of, each))) + (["ordered"] if case.ordered else []))[:12]


def subject(judgement: Judgement) -> tuple[str, str]:
    """Returns what it is about. A case needs only one judgement on each subject."""
    return without_layout(judgement.sql), judgement.for_gold


def by_subject(judgements: Iterable[Judgement]) -> dict[tuple[str, str], Judgement]:
    """Returns one judgement for each subject. Of several, a fail outweighs a pass, and a pass a bare note."""
    found: dict[tuple[str, str], Judgement] = {}
    weight = (None, True, False).index
    for one in judgements:
        other = found.setdefault(subject(one), one)
        if weight(one.passed) > weight(other.passed):
            found[subject(one)] = one
    return found


def is_confirmed(case: Case) -> bool:
    """Whether a person said that the golds are right, as they are now."""
    return bool(case.gold_confirmed) and case.gold_confirmed == fingerprint(case)
