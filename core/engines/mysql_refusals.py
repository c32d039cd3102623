"""Finds what a query must not send to MySQL or MariaDB, though a read-only transaction would let it through."""

import re
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from sqlglot import exp

from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure
from sqljury.core.engines import base
from sqljury.core.messages import Message, msg
from sqljury.core.sql.lexer import Word, WordKind, code_only, pieces, read_words
from sqljury.core.sql.parse import parse

_BEGINS_A_QUERY = re.compile(r"[\s(]*(select|with|values)\b", re.IGNORECASE)
# A variable outlives its query. Our parser would miss what TABLE names, and takes {# for a comment.
_FORBIDDEN_CODE = re.compile(
    r"\b(?:into|for\s+(?:update|share)|lock\s+in\s+share\s+mode|(?:next|previous)\s+value\s+for)\b"
    r"|(?<=\()\s*table\b|\b(?:union|except|intersect|all|distinct)\s+table\b|(?<=\))\s*table\b|@+\w*|\{",
    re.IGNORECASE | re.ASCII,
)
# The server reads 1e0INTO, 1.FROM and \NFROM as a value and a keyword, where we would see one name.
_VALUE_RUNS_INTO_WORD = re.compile(
    r"(?<![\w$\x80-\U0010ffff])(?:(?:\d++\.\d*+|\.\d++)(?:e[+-]?\d++)?+|\d++e[+-]?\d++)[a-z]+|\\N[a-z]+",
    re.IGNORECASE | re.ASCII,
)
# These read files, take locks, change sequences, or tell of the query before.
_FORBIDDEN_FUNCTIONS = (
    *("load_file", "get_lock", "release_lock", "release_all_locks", "nextval", "setval", "lastval", "uuid_short"),
    *("last_insert_id", "found_rows", "row_count"),
)
# The server and our parser disagree on whether a comment begins at these, and on whether a lone CR ends one.
_UNCLEAR_DASHES = re.compile(r"--(?:[^\S\t-\r ]|[\x01-\x08\x0e-\x1f\x7f])")
_CHANGED_BY_MODE = {"ANSI_QUOTES": '"..."', "NO_BACKSLASH_ESCAPES": "\\", "PIPES_AS_CONCAT": "||"}
_OFFSET = re.compile(r"[+-]\d+:\d+|SYSTEM", re.IGNORECASE)


class ServerFacts(NamedTuple):
    other_databases: Collection[str]
    loaded_functions: Collection[str]  # from plugins and libraries, which may do anything
    sql_modes: Collection[str]
    knows_zone_names: bool


def refusal(sql: str, server: ServerFacts) -> QueryFailure | None:
    """Returns why the query is not sent, if there is a reason."""
    if quoting := _unclear_quoting(sql, server):
        return QueryFailure(Outcome.SQL_ERROR, quoting)
    code = code_only(sql, "mysql")
    if not _BEGINS_A_QUERY.match(code):
        return base.NOT_A_QUERY
    if ";" in code.rstrip("; \t\r\n"):
        return base.SEVERAL_STATEMENTS
    if found := _FORBIDDEN_CODE.search(code) or _VALUE_RUNS_INTO_WORD.search(code):
        message = msg("{text} is not allowed in a query.", text=" ".join(found[0].split()))
        return QueryFailure(Outcome.SQL_ERROR, message, found.start())
    words = [word for word in read_words(sql, "mysql") if word.kind is not WordKind.COMMENT]
    functions = (*_FORBIDDEN_FUNCTIONS, *server.loaded_functions)
    for word, following in pairwise(words):
        if following.text == "(" and (function := _named(word, functions)):
            return base.forbidden(function)
        is_qualifier = following.text.startswith(".")
        if is_qualifier and (name := _named(word, server.other_databases)) and not _qualifies_a_column(word, sql):
            message = msg("{name} is another database. Only the one in the URL can be read.", name=name)
            return QueryFailure(Outcome.SQL_ERROR, message, word.start)
    if not server.knows_zone_names and (zone := _zone_by_name(sql)):
        message = msg("The server has no time zone tables, so CONVERT_TZ would give NULL for {name}.", name=zone)
        return QueryFailure(Outcome.SQL_ERROR, message)
    return None


def _unclear_quoting(sql: str, server: ServerFacts) -> Message | None:
    for kind, text in pieces(sql, "mysql"):
        if kind is WordKind.COMMENT and text.startswith(("/*!", "/*M!")):
            return msg("A comment that the server would run, /*! ... */, is not allowed.")
        if mode := _mode_that_changes(kind, text, server.sql_modes):
            return msg(
                "{text} is not allowed, because this server's sql_mode {mode} changes what it means.",
                text=_CHANGED_BY_MODE[mode],
                mode=mode,
            )
        is_line_comment = kind is WordKind.COMMENT and not text.startswith("/*")
        begins_unclearly = _UNCLEAR_DASHES.search(text) if kind is None else _UNCLEAR_DASHES.match(text)
        if begins_unclearly or (is_line_comment and "\r" in text.rstrip()):
            return msg("A comment must begin with -- and a plain space, and end with a line feed.")
    return None


def _mode_that_changes(kind: WordKind | None, text: str, modes: Collection[str]) -> str | None:
    """Returns a mode under which the server would read this piece of a query otherwise than our parser does."""
    is_changed = {
        "ANSI_QUOTES": kind is WordKind.STRING and text.lstrip("ebxnrEBXNR").startswith('"'),
        "NO_BACKSLASH_ESCAPES": kind is WordKind.STRING and "\\" in text,
        "PIPES_AS_CONCAT": kind is None and "||" in text,
    }
    return next((mode for mode in is_changed if is_changed[mode] and mode in modes), None)


def _named(word: Word, names: Collection[str]) -> str | None:
    """Returns the name that the word may mean to the server, which ignores case, accents and trailing spaces."""
    written = word.text.strip('`" ').lower()
    for name in names:
        if len(name) == len(written) and all(map(_may_be_same_letter, written, name.lower())):
            return name
    return None


def _may_be_same_letter(written: str, letter: str) -> bool:
    return written == letter or "\x80" <= written < "\u3000"


def _qualifies_a_column(word: Word, sql: str) -> bool:
    """Whether the word is a table or an alias that only shares its name with a database."""
    tree = parse(sql, "mysql")
    columns = [column for column in tree.find_all(exp.Column) if column.table] if tree else []
    return any(column.args["table"].meta.get("start") == word.start for column in columns)


def _zone_by_name(sql: str) -> str | None:
    tree = parse(sql, "mysql") if "convert_tz" in sql.lower() else None
    calls = tree.find_all(exp.ConvertTimezone) if tree else ()
    zones = (call.args.get(part) for call in calls for part in ("source_tz", "target_tz"))
    return next((zone.name for zone in zones if zone and zone.is_string and not _OFFSET.fullmatch(zone.name)), None)
