"""Opens the engine for a source. Each engine's library is imported only when a source needs it."""

import re
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, cast

from sqljury.core.config.url_secrets import DRIVER_SECRET, holds_secret, without_sign_in
from sqljury.core.domain.database import Database, Schema, Source
from sqljury.core.domain.record import digest_of
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.engines.base import Engine, GuardedEngine
from sqljury.core.engines.local_files import LocalKind, content_digest, kind_of
from sqljury.core.errors import SqlJuryError, os_cause
from sqljury.core.messages import msg
from sqljury.core.workers.guard import NO_LIMITS, guarded

if TYPE_CHECKING:
    from sqljury.core.engines.remote import RemoteEngine

IDLE_SECONDS = 3.0
# A URL's scheme: the dialect, which is also the name of the extra, the driver's module, and the engine.
_SCHEMES = {
    "postgresql": ("postgres", "psycopg", "PostgresEngine"),
    "postgres": ("postgres", "psycopg", "PostgresEngine"),
    "mysql": ("mysql", "pymysql", "MySQLEngine"),
    "mariadb": ("mysql", "pymysql", "MySQLEngine"),
    "trino": ("trino", "trino", "TrinoEngine"),
    "bigquery": ("bigquery", "sqlalchemy_bigquery", "BigQueryEngine"),
    "snowflake": ("snowflake", "snowflake", "SnowflakeEngine"),
}
_SANDBOXED = ("postgres", "mysql")  # where we can hold a query to reading, and pin the clock

_engines: dict[Source, Engine] = {}


class _SharedEngine(GuardedEngine):
    """Lets go of the database when idle, so that its owner can open it elsewhere."""

    def __init__(self, engine: Engine, source: Source) -> None:
        super().__init__(engine, source.limits, repr(source))
        self._source = source
        self._watched_by: threading.Thread | None = None
        self._touch()

    def run(self, sql: str) -> Table | QueryFailure:
        with self._lock:
            result = super().run(sql)
            self._touch()
            return result

    def schema(self) -> Schema:
        with self._lock:
            self._touch()
            return super().schema()

    def snapshot(self) -> AbstractContextManager[bool]:
        return cast("RemoteEngine", self._engine).snapshot() if self._source.is_url else nullcontext(False)

    def close(self) -> None:
        with self._lock:
            if _engines.get(self._source) is self:
                _engines.pop(self._source, None)
            super().close()

    def _touch(self) -> None:
        self._last_used = time.monotonic()
        if self._watched_by is None:
            self._watched_by = threading.Thread(target=self._close_when_idle, daemon=False)
            self._watched_by.start()

    def _close_when_idle(self) -> None:
        # Not a daemon: one that Python ends while it is inside DuckDB aborts the process.
        main = threading.main_thread()
        while self._watched_by is threading.current_thread():
            main.join(IDLE_SECONDS / 3)
            if not main.is_alive():
                return
            if self._lock.acquire(blocking=False):  # waiting for a query would hold up the exit
                try:
                    if time.monotonic() - self._last_used >= IDLE_SECONDS:
                        self._watched_by = None
                        self.close()
                finally:
                    self._lock.release()


def connect(source: Source) -> Engine:
    """This process's engine for the source. Cheap enough to call for every query."""
    engine = _engines.get(source)
    if engine is None:
        # Building a database has limits of its own, and is no fault of the work that asked for it.
        with guarded("connect", NO_LIMITS):
            engine = _engines[source] = _SharedEngine(_open(source), source)
    return engine


@contextmanager
def borrowed(source: Source, *, may_stay_open: bool) -> Iterator[None]:
    """Leaves the database free for its owner to write to after the block.

    DuckDB takes far longer to start than a query takes to run, so it stays open without its lock where it can.
    Whoever reads through it next must first check that the files have not changed.
    """
    path = Path(source.location)
    with _reading(source):
        kind = kind_of(path) if may_stay_open and sys.platform != "win32" else None
    if kind is LocalKind.DUCKDB:
        import fcntl

        # A process has one lock on a file, which DuckDB shares and which ends when any of its handles is closed.
        with path.open("rb") as file:
            try:
                fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except OSError:
                describe(source)  # which says who holds it
            yield
        return
    try:
        yield
    finally:
        if kind not in (LocalKind.SCRIPT, LocalKind.FOLDER) and (engine := _engines.get(source)):
            engine.close()


def describe(source: Source) -> Database:
    """The source as it is now. Nothing stays open afterwards."""
    if stale := _engines.get(source):
        stale.close()
    with closing(_open(source)) as engine:
        # Only a suite's own clock is refused: a run sets one for every source, and these do without.
        if source.clock and source.is_url and engine.dialect not in _SANDBOXED:
            raise SqlJuryError(
                msg("The clock cannot be pinned on {dialect}.", dialect=engine.dialect),
                msg("Remove the suite's clock."),
            )
        if source.is_url:
            marks = tuple(sorted(cast("RemoteEngine", engine).marks().items()))
            return Database(source, engine.schema(), digest_of([engine.schema(), marks]), marks)
        return Database(source, engine.schema(), fingerprint(source))


def fingerprint(source: Source) -> str:
    if source.is_url:
        return describe(source).fingerprint
    with _reading(source):
        return content_digest(source)


def has_changed(database: Database, queries: Iterable[str]) -> bool:
    """Whether the data is no longer as described. On a server, only what these queries read counts."""
    source = database.source
    if not source.is_url and Path(source.location).is_dir():
        # Another version of the loader may have made other tables of the same files.
        is_edited = fingerprint(source) != database.fingerprint
        return is_edited or _columns(describe(source).schema) != _columns(database.schema)
    if not database.marks:
        return fingerprint(source) != database.fingerprint
    with closing(_open_remote(source)) as engine:
        then, now = dict(database.marks), engine.marks()
    if then == now:
        return False
    from sqljury.core.engines.remote import names_read  # needs a server's extra

    known = then.keys() | now.keys()
    return any(then.get(name) != now.get(name) for sql in queries for name in names_read(sql, engine.dialect, known))


def _columns(schema: Schema) -> set[tuple[str, str, str]]:
    return {(table.name, column.name, column.type) for table in schema.tables for column in table.columns}


def snapshot(source: Source) -> AbstractContextManager[bool]:
    """Holds a server's rows still for this process's queries. It gives whether the source can do that."""
    engine = connect(source)
    return engine.snapshot() if isinstance(engine, _SharedEngine) else nullcontext(False)


def _open(source: Source) -> Engine:
    engine = _open_remote(source) if source.is_url else _open_local(source)
    if source.transpile_from is None:
        return engine
    from sqljury.core.engines.transpiled import TranspiledEngine

    return TranspiledEngine(engine, source.transpile_from)


def _open_remote(source: Source) -> "RemoteEngine":
    if holds_secret(without_sign_in(source.location), DRIVER_SECRET):
        hint = msg("Take it out of the URL. Put the password in a variable, and name that with --password-env.")
        raise SqlJuryError(msg("The database's URL holds a password or a key, or names a file of them."), hint)
    scheme = re.split("[+:]", source.location)[0].lower()
    if scheme not in _SCHEMES:
        hint = msg(
            "Use a postgresql, mysql, trino, bigquery or snowflake URL. Give a DuckDB or SQLite file by its path."
        )
        raise SqlJuryError(msg("{scheme}:// databases are not supported.", scheme=scheme), hint)
    dialect, driver, class_name = _SCHEMES[scheme]
    if dialect not in _SANDBOXED and not source.read_only_role:
        hint = msg("Connect with a role that cannot write, and say so with --read-only-role.")
        raise SqlJuryError(msg("sqljury cannot make sure that a query on {dialect} only reads.", dialect=dialect), hint)
    if not (find_spec("sqlalchemy") and find_spec(driver)):
        hint = msg("In its clone: uv tool install '.[{dialect}]'", dialect=dialect)
        raise SqlJuryError(msg("The driver for {dialect} is not installed.", dialect=dialect), hint)
    engine: type[RemoteEngine] = getattr(import_module(f"sqljury.core.engines.{dialect}_engine"), class_name)
    return engine(source, dialect)


def _open_local(source: Source) -> Engine:
    with _reading(source):
        path = Path(source.location).absolute()
        kind = kind_of(path)
        if kind in (LocalKind.SCRIPT, LocalKind.FOLDER):
            from sqljury.core.engines.loaders.build import built_database

            path = built_database(source)
            kind = kind_of(path)
        if kind is LocalKind.SQLITE:
            from sqljury.core.engines.sqlite_engine import SQLiteEngine, open_file

            return SQLiteEngine(source, partial(open_file, path))
        from sqljury.core.engines.duckdb_engine import DuckDBEngine, attach_file

        return DuckDBEngine(source, partial(attach_file, source, path))


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = msg("{path}: {cause}.", path=error.filename or source.location, cause=os_cause(error))
        raise SqlJuryError(message, msg("Check the file's permissions, and that the disk has room.")) from error
