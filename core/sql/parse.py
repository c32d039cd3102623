"""Turns SQL text into a sqlglot tree, within limits on its size."""

import logging
from functools import cache, lru_cache

from sqlglot import Dialect, exp
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from sqljury.core.sql.dialects import dialect_named

# sqlglot warns about syntax it does not know, which would be printed over the screen.
logging.getLogger("sqlglot").setLevel(logging.CRITICAL)

# sqlglot's functions trust their arguments, and a model may give them anything.
_BAD_ARGUMENTS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, AssertionError)
SQLGLOT_FAULTS = (SqlglotError, RecursionError, *_BAD_ARGUMENTS)

MAX_CHARACTERS = 200_000
# Compiled sqlglot overflows the C stack on what is nested thousands deep.
MAX_BRACKETS = 50
MAX_JOINS = 200
MAX_CHAINABLE = 1500
# A chain of ANDs or UNIONs is as deep as it is long, and callers walk trees by recursion.
MAX_DEPTH = 250
# Backtracking doubles with each nested DATE(...) or JOIN without ON. Discarded nodes count too.
_NODES_PER_TOKEN = 4
_SPARE_NODES = 20_000

_OPENING = {TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE}
_CLOSING = {TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE}
# These nest with no bracket left open, as ARRAY<ARRAY<... and a[1][1]... do.
_CHAINABLE = {"CASE", "IF", "FROM", "<", "["}
# SQLite casts to each of these as it does to NUMERIC.
_NUMERIC_IN_SQLITE = ("date", "datetime", "timestamp", "time", "boolean", "decimal", "json")


@lru_cache(maxsize=1024)
def parse(sql: str, dialect: str) -> exp.Query | None:
    """Returns the tree of a single query within the limits above, or None. It is shared: copy it to change it."""
    if len(sql) > MAX_CHARACTERS:
        return None
    reader = _reader(dialect)
    try:
        tokens = reader.tokenize(sql)
        if len(tokens) > MAX_BRACKETS and _nests_too_deeply(tokens):
            return None
        if dialect_named(dialect).real_is_double:
            _read_real_as_double(tokens)
        parser = reader.parser(max_nodes=_SPARE_NODES + _NODES_PER_TOKEN * len(tokens))
        statements = parser.parse(tokens, sql)
    except SQLGLOT_FAULTS:
        return None
    found = [tree for tree in statements if tree and not isinstance(tree, exp.Semicolon)]
    if len(found) != 1 or not isinstance(found[0], exp.Query):
        return None
    if len(tokens) > MAX_DEPTH and _is_too_deep(found[0]):
        return None
    if dialect_named(dialect).loose_types and "cast" in sql.lower():
        _keep_casts_as_written(found[0])
    return found[0]


@cache
def _reader(dialect: str) -> Dialect:
    return Dialect.get_or_raise(dialect)


def _read_real_as_double(tokens: list[Token]) -> None:
    """Stops sqlglot from writing REAL back as FLOAT, which has half the digits in MySQL."""
    for token in tokens:
        if token.token_type is TokenType.FLOAT and token.text.upper() == "REAL":
            token.token_type = TokenType.DOUBLE


def _keep_casts_as_written(tree: exp.Query) -> None:
    """Stops sqlglot from writing CAST(x AS DATE) back as DATE(x), which is another value in SQLite."""
    for cast in tree.find_all(exp.Cast):
        if cast.is_type(*_NUMERIC_IN_SQLITE):
            cast.set("to", exp.DataType(this=exp.DType.USERDEFINED, kind=cast.to.sql()))


def _nests_too_deeply(tokens: list[Token]) -> bool:
    depth = joins = chainable = 0
    for token in tokens:
        kind = token.token_type
        if kind in _OPENING:
            depth += 1
        elif kind in _CLOSING:
            depth = max(depth - 1, 0)
        elif kind in (TokenType.JOIN, TokenType.STRAIGHT_JOIN):
            joins += 1
        chainable += token.text.upper() in _CHAINABLE
        if depth > MAX_BRACKETS or joins > MAX_JOINS or chainable > MAX_CHAINABLE:
            return True
    return False


def _is_too_deep(tree: exp.Expr) -> bool:
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in node.iter_expressions()]
    return bool(level)
