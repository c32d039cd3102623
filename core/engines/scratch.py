"""Small throwaway databases in memory, sandboxed like any other."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import count
from typing import TYPE_CHECKING

from sqljury.core.domain.database import Source
from sqljury.core.domain.record import digest
from sqljury.core.engines.base import Engine, GuardedEngine
from sqljury.core.engines.sqlite_engine import SQLiteEngine
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg

if TYPE_CHECKING:
    from sqljury.core.engines.duckdb_engine import Attachment
    from sqljury.core.engines.duckdb_sandbox import Connection

_NAME = msg("The scratch database's script")
_numbers = count()
_MAY_DEFINE_A_QUERY = re.compile("view|macro|function")


def scratch_engine(script: str, like: Source, dialect: str) -> Engine:
    """An engine on what `script` creates, with the clock and limits of `like`. Close it after use.

    For a dialect other than sqlite, the script is DuckDB's SQL; queries in a third dialect are transpiled.
    """
    engine: Engine
    if dialect == "sqlite":
        engine = SQLiteEngine(like, partial(_fill_sqlite, script))
    else:
        from sqljury.core.engines.duckdb_engine import DuckDBEngine

        only_tables = not _MAY_DEFINE_A_QUERY.search(script.lower())
        engine = DuckDBEngine(like, partial(_fill_duckdb, script, like), only_tables=only_tables)
        if dialect != "duckdb":
            from sqljury.core.engines.transpiled import TranspiledEngine

            engine = TranspiledEngine(engine, dialect)
    return GuardedEngine(engine, like.limits, digest(script.encode(errors="surrogatepass")))


def _fill_sqlite(script: str) -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # which also stops VACUUM INTO
    try:
        connection.executescript(script)
    except (sqlite3.Error, ValueError) as error:
        connection.close()
        raise SqlJuryError(msg("{name} failed: {error}", name=_NAME, error=error)) from error
    return connection


@contextmanager
def _fill_duckdb(script: str, like: Source) -> Iterator["Attachment"]:
    from sqljury.core.engines.loaders.script import run_script

    instance, name = _duckdb_instance(like), f"scratch_{next(_numbers)}"
    instance.cursor().execute(f"ATTACH ':memory:' AS {name}").close()
    try:
        with instance.cursor() as cursor:
            run_script(cursor.execute(f"USE {name}"), script, _NAME)
        yield instance, name
    finally:
        instance.cursor().execute(f"DETACH {name}").close()


@lru_cache(maxsize=4)
def _duckdb_instance(like: Source) -> "Connection":
    """Starting DuckDB costs far more than attaching one more database to it."""
    from sqljury.core.engines import duckdb_sandbox

    instance = duckdb_sandbox.new_instance(like)
    duckdb_sandbox.lock(instance, like.limits.seconds)
    return instance
