"""Lays a query out in lines. Only the space between words and the case of reserved words change."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import Dialect

from sqljury.core.sql.dialects import dialect_named
from sqljury.core.sql.layout import CLAUSE_ORDER, SET_OPERATORS
from sqljury.core.sql.lexer import Word, WordKind, read_words
from sqljury.core.sql.parse import SQLGLOT_FAULTS

_COMPARISONS = {"=", "!=", "<", ">", "<=", ">="}
_INDENT = "  "


@dataclass
class _Level:
    """A query, a bracket or a CASE that is open."""

    opener: str  # "query", "(" or "CASE"
    depth: int  # of the line that it began on, or of a query's clauses
    clause: str = ""
    in_between: bool = False


def formatted(sql: str, dialect: str) -> str | None:
    """Returns the query with a line for each clause, column and condition, or None if it would then read otherwise."""
    words, reserved = read_words(sql, dialect), dialect_named(dialect).reserved | {"between"}
    parts: list[str] = []
    for at, (word, depth) in enumerate(zip(words, _line_depths(sql, words), strict=True)):
        text = sql[word.start : word.end]
        if at:
            parts.append(_gap(words[at - 1], word) if depth is None else "\n" + _INDENT * depth)
        is_name = at > 0 and words[at - 1].key in (".", ":", "AS") and word.key != "SELECT"
        if word.kind is WordKind.KEYWORD and not is_name and reserved.intersection(text.lower().split()):
            text = " ".join(text.upper().split())
        parts.append(text)
    laid_out = "".join(parts)
    try:
        return laid_out if _as_read(laid_out, dialect) == _as_read(sql, dialect) else None
    except SQLGLOT_FAULTS:
        return None


def _line_depths(sql: str, words: list[Word]) -> Iterator[int | None]:
    """Yields for each word the indent of the line that it begins, or None if it follows on the same line."""
    levels, line = [_Level("query", 0)], 0
    due: int | None = None  # the indent of a line break that the word before has asked for
    for at, word in enumerate(words):
        before = words[at - 1] if at else None
        if word.kind is WordKind.COMMENT:
            is_alone = before is not None and "\n" in sql[before.end : word.start]
            yield (levels[-1].depth if due is None else due) if is_alone else None
            continue
        key = "" if before and before.key == "." else word.key
        depth = _break_before(key, levels[-1])
        depth = due if depth is None else depth
        if depth is None and before and before.kind is WordKind.COMMENT and "\n" in sql[before.end : word.start]:
            depth = levels[-1].depth + 1
        yield depth
        line = line if depth is None else depth
        due = _advance(key, levels, line, words, at)


def _begins_clause(key: str) -> bool:
    return key in CLAUSE_ORDER or key.endswith(" JOIN") or key == "JOIN" or key.partition(" ")[0] in SET_OPERATORS


def _break_before(key: str, level: _Level) -> int | None:
    if level.opener == "CASE":
        return {"WHEN": level.depth + 1, "ELSE": level.depth + 1, "END": level.depth}.get(key)
    if level.opener != "query":
        return None
    if key in ("AND", "OR") and not level.in_between and level.clause != "SELECT":
        return level.depth + 1
    if key == ")":
        return max(0, level.depth - 1)
    return level.depth if _begins_clause(key) else None


def _advance(key: str, levels: list[_Level], line: int, words: list[Word], at: int) -> int | None:
    """Opens or closes a level at this word, and returns the indent of a line break after it if one is due."""
    level = levels[-1]
    following = next((words[n].key for n in range(at + 1, len(words)) if words[n].kind is not WordKind.COMMENT), "")
    if key == "(" and following in ("SELECT", "WITH"):
        levels.append(_Level("query", line + 1))
        return line + 1
    if key in ("(", "[", "{", "CASE"):
        levels.append(_Level(key, line))
    elif (key in (")", "]", "}") and len(levels) > 1) or (key == "END" and level.opener == "CASE"):
        levels.pop()
    elif key.endswith("BETWEEN") or key == "AND":
        level.in_between = key != "AND"
    elif level.opener == "query":
        if _begins_clause(key) or (key == "WITH" and not level.clause):
            level.clause = key
        if level.clause == "SELECT" and key in ("SELECT", "DISTINCT", ",") and following not in ("DISTINCT", "*", "ON"):
            return level.depth + 1
        if level.clause == "WITH" and key == ",":
            return level.depth
    return None


def _gap(before: Word, word: Word) -> str:
    """Words that touch may be one to the engine, as in U&'…' or my-project, so few of them are parted."""
    if before.key == "(" or word.key in (")", ",", ";"):
        return " " if WordKind.COMMENT in (before.kind, word.kind) else ""
    is_compared = _COMPARISONS & {before.key, word.key} and not before.kind is word.kind is WordKind.OPERATOR
    return " " if before.end < word.start or before.key == "," or is_compared else ""


def _as_read(sql: str, dialect: str) -> tuple[list[tuple[object, str]], list[str]]:
    """Returns the tokens and the comments, as sqlglot reads them, which knows quotes that the lexer does not."""
    tokens = Dialect.get_or_raise(dialect).tokenize(sql)
    texts = [token.text if "STRING" in token.token_type.name else token.text.upper() for token in tokens]
    comments = sorted(comment.strip() for token in tokens for comment in token.comments)
    return [(token.token_type, text) for token, text in zip(tokens, texts, strict=True)], comments
