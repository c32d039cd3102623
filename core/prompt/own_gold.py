"""Keeps a case's own gold out of what is sent for it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from sqljury.core.domain.cells import normal
from sqljury.core.domain.context import Example
from sqljury.core.domain.database import Schema
from sqljury.core.domain.suite import Case
from sqljury.core.sql.lexer import without_comments

LEFT_OUT = "(left out)"
_NOISE = r"""[\s;"`]"""
# Anything shorter could be a run of ordinary words.
_SHORTEST_QUERY = len("select*fromt")


def examples_for(case: Case, examples: Sequence[Example], schema: Schema) -> list[Example]:
    """Those that neither ask the case's question, in any of its languages, nor hold one of its golds."""
    if not examples:
        return []
    from sqljury.core.sqldiff.normal_form import same_query

    questions = {_bare_question(question) for question in (case.question, *case.translations)}
    # An imported gold was rewritten for the physical tables, so its original counts as a gold as well.
    originals = [e.sql for e in examples if e.name == case.id or _bare_question(e.question) in questions]
    golds = (*case.queries, *originals)

    def holds(sql: str, gold: str) -> bool:
        return _bare_sql(gold, schema.dialect) in _bare_sql(sql, schema.dialect) or same_query(gold, sql, schema)

    return [example for example in examples if not any(holds(example.sql, gold) for gold in golds)]


def without_golds(text: str, case: Case) -> str:
    """Removes the case's golds from the text, unless the question itself spells them out."""
    for gold in (form(gold) for gold in case.queries for form in (_squeezed, _bare_sql)):
        if len(gold) >= _SHORTEST_QUERY and gold in _squeezed(text) and gold not in _squeezed(case.question):
            text = re.sub(f"{_NOISE}*".join(map(re.escape, gold)), LEFT_OUT, text, flags=re.IGNORECASE)
    return text


@lru_cache(maxsize=4096)
def _bare_question(question: str) -> str:
    return re.sub(r"[\s?!.,。、]", "", normal(question))


@lru_cache(maxsize=4096)
def _bare_sql(sql: str, dialect: str = "") -> str:
    return re.sub(_NOISE, "", without_comments(sql, dialect).lower())


@lru_cache(maxsize=32)
def _squeezed(text: str) -> str:
    return re.sub(_NOISE, "", text.lower())
