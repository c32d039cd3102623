"""Runs queries on SQLite in a sandbox, and reads its schema."""

import codecs
import os
import re
import sqlite3
import time
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

from sqljury.core.domain.database import ColumnInfo, ForeignKey, Schema, Source, TableInfo
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.engines import base, sqlite_clock
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg
from sqljury.core.workers.guard import out_of_memory, timed_out

_LOCK_WAIT_SECONDS = 2.0
_STEPS_BETWEEN_TIME_CHECKS = 20_000
_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE}
_SCHEMA_PRAGMAS = {"table_list", "table_info", "table_xinfo", "foreign_key_list", "index_list", "index_info"}
_READING_PRAGMAS = _SCHEMA_PRAGMAS | {"data_version"}
_UNSAFE_FUNCTIONS = {"load_extension", "fts3_tokenizer"}
_LOCKED = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED}
_DAMAGED = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN}
_LETTER, _NOT_AFTER_A_LETTER = re.compile(r"\w"), re.compile(r"(?<!\w)")
_CULPRIT = re.compile(r'near "(.+)": syntax error|(?:no such \w+|ambiguous column name): (.+)')


def _show_bytes(error: UnicodeError) -> tuple[str, int]:
    # Keeping the bytes' values keeps two different broken texts different.
    assert isinstance(error, UnicodeDecodeError)
    return "".join(f"\ufffd{byte:02X}" for byte in error.object[error.start : error.end]), error.end


codecs.register_error("sqljury.show_bytes", _show_bytes)


def open_file(path: Path) -> sqlite3.Connection:
    # A database in WAL mode needs files beside it, unless SQLite is told that it cannot change.
    frozen = not os.access(path.parent, os.W_OK) and not os.access(path, os.W_OK)
    option = "immutable=1" if frozen and not Path(f"{path}-wal").exists() else "mode=ro"
    return sqlite3.connect(
        f"{path.as_uri()}?{option}",
        timeout=_LOCK_WAIT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        uri=True,
        cached_statements=0,  # no query is run twice
    )


class SQLiteEngine:
    dialect = "sqlite"

    def __init__(self, source: Source, opener: Callable[[], sqlite3.Connection]) -> None:
        self._source = source
        self._opener = opener
        self._clock = base.pinned_clock(source)
        # Python's stand-ins for the date functions are slow, so only queries that need them get them.
        self._connections: dict[bool, sqlite3.Connection] = {}
        self._schema: Schema | None = None
        self._deadline = float("inf")
        try:
            views = self._connection(False).execute("SELECT sql FROM sqlite_master WHERE type = 'view'")
            self._views_need_pinning = any(sqlite_clock.needs_pinning(sql) for (sql,) in views)
        except sqlite3.Error as error:
            self.close()
            raise self._unusable(error) from error

    def run(self, sql: str) -> Table | QueryFailure:
        if failure := base.unsendable(sql):
            return failure
        limits = self._source.limits
        self._deadline = time.monotonic() + limits.seconds
        try:
            pinned = self._views_need_pinning or sqlite_clock.needs_pinning(sql)
            connection = self._connection(pinned)
            if pinned:
                sqlite_clock.restart_random(connection)
            connection.text_factory = str  # decoded in C, which is much the faster
            try:
                return self._read(connection, sql)
            except sqlite3.OperationalError as error:
                if not str(error).startswith("Could not decode"):
                    raise
            finally:
                connection.text_factory = _decode
            return self._read(connection, sql)
        except sqlite3.Error as error:
            return self._failure(error, sql)
        except MemoryError:
            return out_of_memory(limits)
        except UnicodeDecodeError as error:  # in a column's name or in an error message
            return QueryFailure(Outcome.SQL_ERROR, _decode(error.object))
        finally:
            self._deadline = float("inf")

    def schema(self) -> Schema:
        if self._schema is None:
            try:
                self._schema = read_schema(self._connection(False))
            except sqlite3.Error as error:
                raise self._unusable(error) from error
        return self._schema

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def _read(self, connection: sqlite3.Connection, sql: str) -> Table | QueryFailure:
        cursor = connection.cursor()
        try:
            cursor.execute(sql.rstrip("; \t\r\n"))
            if cursor.description is None:
                return base.NOT_A_QUERY
            columns = tuple([column[0] for column in cursor.description])
            return base.fetch(columns, cursor.fetchmany, self._source.limits, self._deadline)
        finally:
            cursor.close()  # a half-read result would keep the file locked

    def _connection(self, pinned: bool) -> sqlite3.Connection:
        if pinned not in self._connections:
            connection = self._opener()
            connection.text_factory = _decode
            connection.executescript("PRAGMA query_only = ON; PRAGMA temp_store = MEMORY")
            connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, min(self._source.limits.memory_mb, 1000) << 20)
            connection.set_authorizer(_authorize)
            connection.set_progress_handler(lambda: time.monotonic() > self._deadline, _STEPS_BETWEEN_TIME_CHECKS)
            if pinned:
                sqlite_clock.pin(connection, self._clock, base.time_zone(self._source))
            self._connections[pinned] = connection
        return self._connections[pinned]

    def _failure(self, error: sqlite3.Error, sql: str) -> QueryFailure:
        code, message = _code(error), str(error)
        if code == sqlite3.SQLITE_INTERRUPT:
            return timed_out(self._source.limits)
        if code == sqlite3.SQLITE_TOOBIG:
            return out_of_memory(self._source.limits)
        if code in (sqlite3.SQLITE_AUTH, sqlite3.SQLITE_READONLY):
            return base.NOT_A_QUERY
        if code in _LOCKED | _DAMAGED:
            self.close()
            return QueryFailure(Outcome.DATABASE_ERROR, self._unusable(error).words)
        if "one statement at a time" in message:
            return base.SEVERAL_STATEMENTS
        return QueryFailure(Outcome.SQL_ERROR, message, _position(message, sql))

    def _unusable(self, error: sqlite3.Error) -> SqlJuryError:
        if _code(error) in _LOCKED:
            message = msg("{file} is locked by another program.", file=self._source.location)
            return SqlJuryError(message, msg("Commit or close it there, or use a copy."))
        return base.unreadable(self._source, f"{error}.")


def _decode(raw: bytes) -> str:
    return raw.decode("utf-8", "sqljury.show_bytes")


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    allowed = (
        action in _READING
        or (action == sqlite3.SQLITE_FUNCTION and second not in _UNSAFE_FUNCTIONS)
        or (action == sqlite3.SQLITE_PRAGMA and first in _READING_PRAGMAS)
        # Virtual tables, json_each among them, prepare writes as they connect. query_only stops real ones.
        or action in (sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_INSERT, sqlite3.SQLITE_DELETE)
    )
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _position(message: str, sql: str) -> int | None:
    """Python does not pass on SQLite's offset, but the message often names a word that occurs only once."""
    if named := _CULPRIT.fullmatch(message):
        word = named[1] or named[2]
        starts = (start.end() for start in _NOT_AFTER_A_LETTER.finditer(sql))
        places = [at for at in starts if sql.startswith(word, at) and not _LETTER.match(sql, at + len(word))]
        if len(places) == 1:
            return places[0]
    return None


_TABLES = r"""
SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
"""
_COLUMNS = 'SELECT name, type, "notnull" FROM pragma_table_xinfo(?) WHERE hidden <> 1'
_FOREIGN_KEYS = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
_UNIQUE = """
SELECT list.name, info.name FROM pragma_index_list(?) AS list, pragma_index_info(list.name) AS info
WHERE list."unique" AND NOT list.partial AND list.origin <> 'pk' ORDER BY list.seq DESC, info.seqno
"""


def read_schema(connection: sqlite3.Connection) -> Schema:
    # A virtual table, such as a full-text index, keeps its data in shadow tables.
    shadows = {name for _, name, kind, *_ in connection.execute("PRAGMA table_list") if kind == "shadow"}
    tables = []
    for name, kind in connection.execute(_TABLES).fetchall():
        if name in shadows:
            continue
        try:
            tables.append(_table(connection, name, kind == "view"))
        except sqlite3.OperationalError as error:
            # A view of a dropped table, or a virtual table without its extension, cannot be queried either.
            if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
                raise
    return Schema("sqlite", tuple(tables))


def _table(connection: sqlite3.Connection, name: str, is_view: bool) -> TableInfo:
    columns = connection.execute(_COLUMNS, (name,)).fetchall()
    indexes = groupby(connection.execute(_UNIQUE, (name,)).fetchall(), lambda row: row[0])
    unique = [tuple(column for _, column in rows) for _, rows in indexes]
    return TableInfo(
        name,
        tuple(ColumnInfo(column, type_, bool(not_null)) for column, type_, not_null in columns),
        primary_key=_primary_key(connection, name),
        unique=tuple(key for key in unique if None not in key),  # None stands for an expression
        foreign_keys=tuple(_foreign_keys(connection, name)),
        is_view=is_view,
    )


def _primary_key(connection: sqlite3.Connection, table: str) -> tuple[str, ...]:
    rows = connection.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", (table,))
    return tuple(name for (name,) in rows)


def _foreign_keys(connection: sqlite3.Connection, table: str) -> list[ForeignKey]:
    keys = []
    for _, rows in groupby(connection.execute(_FOREIGN_KEYS, (table,)).fetchall(), lambda row: row[0]):
        _, parents, columns, references = zip(*rows, strict=True)
        if None in references:
            references = _primary_key(connection, parents[0])
        if len(references) == len(columns):
            keys.append(ForeignKey(columns, parents[0], references))
    return keys
