"""Runs a SQL script on DuckDB or SQLite, and names the line at which it fails."""

import os
import re
import sqlite3
from contextlib import closing
from functools import partial
from itertools import pairwise
from pathlib import Path

import duckdb

from sqljury.core.domain.database import Source
from sqljury.core.engines import base, sqlite_clock
from sqljury.core.engines import duckdb_sandbox as sandbox
from sqljury.core.engines.duckdb_sandbox import Connection
from sqljury.core.engines.local_files import named_files, read_script
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, msg
from sqljury.core.sql.lexer import WordKind, pieces

_ALLOWED = {
    *("SELECT", "CREATE", "CREATE_FUNC", "ALTER", "DROP", "INSERT", "UPDATE", "DELETE", "MERGE_INTO", "COPY"),
    *("MULTI", "TRANSACTION", "ANALYZE", "VACUUM", "SET", "VARIABLE_SET"),
}
_RULE = msg("A script may create and fill tables. It may read files in its own folder, named in quotes.")
# What each server's dump program writes, with the command that restores it.
_DUMPS = {
    "PostgreSQL": (
        r"-- PostgreSQL database|COPY .* FROM stdin;|SELECT pg_catalog\.set_config",
        msg("Restore it with `psql -d NAME -f FILE`, and name the server: postgresql://user@host/NAME."),
    ),
    "MySQL": (
        r"-- (MySQL|MariaDB|phpMyAdmin SQL) dump|/\*M?!\d{5}|LOCK TABLES `|.*\) ?ENGINE ?=",
        msg("Restore it with `mysql NAME < FILE`, and name the server: mysql://user@host/NAME."),
    ),
}


class ScriptError(SqlJuryError):
    """A statement that failed. It is `bad_data` if the engine understood it, and refused its values."""

    def __init__(
        self, name: Words, script: str, position: int, cause: Words, hint: Words, bad_data: bool = False
    ) -> None:
        self.line, self.cause, self.bad_data = script.count("\n", 0, position) + 1, cause, bad_data
        super().__init__(msg("{name}, line {line}: {cause}", name=name, line=self.line, cause=cause), hint)

    def __reduce__(self) -> tuple[type[SqlJuryError], tuple[Words, Words]]:
        return SqlJuryError, (self.words, self.hint_words)


def refuse_dump(script: str, name: Words) -> None:
    for server, (mark, hint) in _DUMPS.items():
        if re.search(f"^({mark})", script, re.MULTILINE | re.IGNORECASE):
            raise SqlJuryError(
                msg("{name} is a {server} dump, which only {server} can load.", name=name, server=server), hint
            )


def load_script(connection: Connection, source: Source) -> None:
    path, script = Path(source.location), read_script(source)
    named = named_files(script, path.parent)
    os.chdir(path.parent)  # this process does nothing else
    readable = {str(path.parent / text) for text in named} | {str(f) for fs in named.values() for f in fs}
    connection.execute(sandbox.pinning(source))
    sandbox.lock(connection, source.limits.seconds, readable)
    run_script(connection, script, str(path))
    # Queries cannot read files, so a view of one has to become a table.
    views = connection.execute("SELECT schema_name, view_name, sql FROM duckdb_views WHERE NOT temporary")
    for namespace, name, sql in views.fetchall():
        if any(base.literal(text) in sql or base.identifier(text) in sql for text in named):
            view = f"{base.identifier(namespace)}.{base.identifier(name)}"
            connection.execute(f"CREATE OR REPLACE TEMP TABLE sqljury_view AS FROM {view}; DROP VIEW {view}")
            connection.execute(f"CREATE TABLE {view} AS FROM sqljury_view")


def run_script(connection: Connection, script: str, name: Words) -> None:
    fault = partial(ScriptError, name, script)
    mend = msg("Correct the statement. A script is written in DuckDB's SQL or in SQLite's.")
    if failure := base.unsendable(script):
        raise fault(failure.position or 0, failure.message, mend)
    try:
        statements = connection.extract_statements(script)
    except duckdb.Error as error:
        message, position = sandbox.explain(error, script)
        raise fault(position or _first_unparsed(connection, script), message, mend) from None
    end = 0
    for statement in statements:
        sql = statement.query
        start = max(script.find(sql, end), end)
        end = start + len(sql)
        if statement.type.name not in _ALLOWED or _writes_a_file(sql) or sandbox.administrative_call(sql):
            raise fault(start + first_word(sql), msg("this statement is not allowed in a script."), _RULE)
        try:
            connection.execute(sql)
        except duckdb.Error as error:
            message, position = sandbox.explain(error, sql)
            hint = _RULE if isinstance(error, duckdb.PermissionException) or "locked" in message else mend
            bad_data = isinstance(error, duckdb.ConversionException) or "Violates foreign key" in message
            raise fault(start + max(position or 0, first_word(sql)), message, hint, bad_data) from None


def _first_unparsed(connection: Connection, script: str) -> int:
    """Where the first statement that does not parse begins, for an error that gives no place."""
    raw = script.encode()
    operators = (at for at, kind in duckdb.tokenize(script) if kind == duckdb.token_type.operator)
    ends = [at + 1 for at in operators if raw[at] == ord(";")]
    for start, end in pairwise([0, *ends, len(raw)]):
        try:
            connection.extract_statements(sql := raw[start:end].decode())
        except duckdb.Error:
            return len(raw[:start].decode()) + first_word(sql)
    return 0


def first_word(sql: str) -> int:
    """Returns where the statement begins, after any comments."""
    at = 0
    for kind, text in pieces(sql):
        if kind is not WordKind.COMMENT and text.strip():
            return at + len(text) - len(text.lstrip())
        at += len(text)
    return at


def _writes_a_file(sql: str) -> bool:
    """Whether it holds a COPY TO, even in a WITH clause. DuckDB lets any readable file be written."""
    if "copy" not in sql.lower():
        return False
    depth = 0
    copies: set[int] = set()
    for word in sandbox.words(sql):
        if word == "copy":
            copies.add(depth)
        elif word == "to" and depth in copies:
            return True
        elif word in ("(", ")"):
            copies.discard(depth + 1)
            depth += 1 if word == "(" else -1
    return False


_PRAGMAS_ABOUT_FILES = {"journal_mode", "temp_store_directory", "data_store_directory"}


def load_sqlite_script(script: str, source: Source, target: Path) -> None:
    with closing(sqlite3.connect(target, isolation_level=None)) as connection:
        connection.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # which also stops VACUUM INTO
        connection.set_authorizer(_authorize)
        if sqlite_clock.needs_pinning(script):
            sqlite_clock.pin(connection, base.pinned_clock(source), base.time_zone(source))
            sqlite_clock.restart_random(connection)
        start = end = 0
        while end < len(script):
            end = script.find(";", end) + 1 or len(script)
            sql = script[start:end]
            if sqlite3.complete_statement(sql) or end == len(script):
                try:
                    connection.execute(sql).close()
                except sqlite3.Error as error:
                    hint = msg("Correct the statement. The script was read as SQLite's SQL.")
                    raise ScriptError(source.location, script, start + first_word(sql), str(error), hint) from None
                start = end
        connection.commit()


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    if action == sqlite3.SQLITE_FUNCTION and second in ("load_extension", "fts3_tokenizer"):
        return sqlite3.SQLITE_DENY
    ignored = action == sqlite3.SQLITE_PRAGMA and (first or "").lower() in _PRAGMAS_ABOUT_FILES
    return sqlite3.SQLITE_IGNORE if ignored else sqlite3.SQLITE_OK
