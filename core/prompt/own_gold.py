"""Keeps a case's own gold out of what is sent for it."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from sqljury.core.domain.context import Example
from sqljury.core.domain.suite import Case

_NOISE = r"""[\s;"`]"""
_COMMENT = re.compile(r"('[^']*')|--[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
# Anything shorter could be a run of ordinary words.
_SHORTEST_QUERY = len("select*fromt")


def examples_for(case: Case, examples: Sequence[Example]) -> list[Example]:
    """Those that neither ask the case's question, in any of its languages, nor hold one of its golds."""
    questions = {_bare_question(question) for question in (case.question, *case.translations)}
    # An imported gold was rewritten for the physical tables, so its original counts as a gold as well.
    originals = [e.sql for e in examples if e.name == case.id or _bare_question(e.question) in questions]
    golds = [_bare_sql(gold) for gold in (*case.golds, *originals)]
    return [example for example in examples if not any(gold in _bare_sql(example.sql) for gold in golds)]


def without_golds(text: str, case: Case) -> str:
    """Notes and templates can quote a query too."""
    for gold in map(_bare_sql, case.golds):
        if len(gold) >= _SHORTEST_QUERY and gold in _squeezed(text):
            text = re.sub(f"{_NOISE}*".join(map(re.escape, gold)), "(left out)", text, flags=re.IGNORECASE)
    return text


@lru_cache(maxsize=4096)
def _bare_question(question: str) -> str:
    return re.sub(r"[\s?!.,。、]", "", unicodedata.normalize("NFKC", question).casefold())


@lru_cache(maxsize=4096)
def _bare_sql(sql: str) -> str:
    return re.sub(_NOISE, "", _COMMENT.sub(lambda match: match[1] or "", sql).lower())


@lru_cache(maxsize=256)
def _squeezed(text: str) -> str:
    return re.sub(_NOISE, "", text.lower())
