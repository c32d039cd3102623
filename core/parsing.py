"""The one place where SQL text becomes a sqlglot tree."""

import logging
from functools import lru_cache

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

# sqlglot warns about syntax it does not know, which would be printed over the screen.
logging.getLogger("sqlglot").setLevel(logging.CRITICAL)


@lru_cache(maxsize=1024)
def parse(sql: str, dialect: str) -> exp.Query | None:
    """The tree of a single query, or None. The tree is shared: copy it before changing it."""
    try:
        statements = sqlglot.parse(sql, dialect=dialect)
    except (SqlglotError, RecursionError):
        return None
    found = [tree for tree in statements if tree and not isinstance(tree, exp.Semicolon)]
    return found[0] if len(found) == 1 and isinstance(found[0], exp.Query) else None
