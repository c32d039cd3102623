"""Running someone else's .sql script on SQLite, where it may fill one database and no more."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqljury.core.domain.database import Source
from sqljury.core.engines import base, sqlite_clock
from sqljury.core.engines.loaders.script import ScriptError, first_word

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
                    hint = "Correct the statement. The script was read as SQLite's SQL."
                    raise ScriptError(source.location, script, start + first_word(sql), str(error), hint) from None
                start = end
        connection.commit()


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    if action == sqlite3.SQLITE_FUNCTION and second in ("load_extension", "fts3_tokenizer"):
        return sqlite3.SQLITE_DENY
    ignored = action == sqlite3.SQLITE_PRAGMA and (first or "").lower() in _PRAGMAS_ABOUT_FILES
    return sqlite3.SQLITE_IGNORE if ignored else sqlite3.SQLITE_OK
