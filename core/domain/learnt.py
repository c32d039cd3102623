"""How a context records the questions that its lessons were learnt from."""

import re
from functools import lru_cache

from sqljury.core.domain.context import Context
from sqljury.core.domain.record import digest_of
from sqljury.core.domain.suite import Case

_DIGITS = 8
_MARK = re.compile(rf".*@([0-9a-f]{{{_DIGITS}}})([0-9a-f]{{{_DIGITS}}})", re.DOTALL)


def mark_of(case: Case) -> str:
    """The case's id, with digests of its question and its gold. In another suite, its id is another question."""
    return f"{case.id}@{_digest(case.question)}{_digest(case.queries[0] if case.queries else case.question)}"


def is_learnt_from(context: Context, case: Case) -> bool:
    """Whether the context records the case: by its question in any language, by a gold, or by an id with no digests."""
    if not context.learnt_from:
        return False
    ids, digests = _recorded(context.learnt_from)
    return case.id in ids or not digests.isdisjoint(map(_digest, (case.question, *case.translations, *case.queries)))


@lru_cache(maxsize=8)
def _recorded(marks: tuple[str, ...]) -> tuple[frozenset[str], frozenset[str]]:
    found = {mark: _MARK.fullmatch(mark) for mark in marks}
    ids = frozenset(mark for mark, match in found.items() if not match)
    return ids, frozenset(digest for match in found.values() if match for digest in match.groups())


@lru_cache(maxsize=65536)
def _digest(text: str) -> str:
    return digest_of(" ".join(text.split()))[:_DIGITS]
