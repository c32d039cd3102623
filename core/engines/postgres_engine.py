"""PostgreSQL as a sandbox: a cursor in a read-only transaction that is always rolled back, with exact values."""

import re
from datetime import datetime
from typing import Any

import psycopg
import sqlalchemy
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.types.composite import RecordLoader
from psycopg.types.datetime import DateLoader, TimeLoader, TimestampLoader, TimestamptzLoader

from sqljury.core.domain.database import Schema
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.domain.values import RowValue, WrittenTime, interval
from sqljury.core.engines import base
from sqljury.core.engines.postgres_catalog import read_marks, read_schema
from sqljury.core.engines.remote import SnapshotEngine
from sqljury.core.files.home import home
from sqljury.core.messages import msg
from sqljury.core.sql.lexer import replace_in_code
from sqljury.core.workers.guard import timed_out

_CONNECT_SECONDS = 10
_IN_SNAPSHOT = "SAVEPOINT query;"
_ALONE = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"  # sees what a writer that it waited for has left
_DECLARE = "DECLARE answer NO SCROLL CURSOR FOR "
# A read-only transaction still lets functions lock, signal, change settings and read files.
# PostgreSQL marks every such function of its own, or of an extension, as volatile.
_VOLATILE = """
SELECT DISTINCT lower(proname) FROM pg_proc JOIN pg_language l ON l.oid = prolang
WHERE provolatile = 'v' AND (lanname IN ('c', 'internal') OR pronamespace = 'pg_catalog'::regnamespace)
  AND NOT 'internal'::regtype = ANY (proargtypes)
"""
_HARMLESS = {"random", "random_normal", "clock_timestamp", "timeofday", "gen_random_uuid", "pg_sleep"}
# Views of the server's files and passwords, and functions that run SQL or read a view named in a string.
_ALSO_FORBIDDEN = {
    *("pg_file_settings", "pg_hba_file_rules", "pg_ident_file_mappings", "pg_authid", "pg_shadow"),
    *("crosstab", "crosstab2", "crosstab3", "crosstab4", "connectby", "xpath_table"),
    *(f"{a}_to_{b}" for a in ("table", "schema", "database") for b in ("xml", "xml_and_xmlschema")),
}
_CLOCK = re.compile(
    r"(?<![\w.])(?:(now|(?:transaction|statement|clock)_timestamp)\s*\(\s*\)"
    r"|(current_(?:date|timestamp|time)|localtimestamp|localtime)\b(?:\s*\(\s*\d\s*\))?)",
    re.IGNORECASE,
)
_CASTS = {"current_date": "date", "current_time": "timetz", "localtimestamp": "timestamp", "localtime": "time"}
# Connection, resources, operator intervention, system error, a table locked elsewhere, corruption.
_SERVER_FAULTS = ("08", "53", "57", "58", "55P03", "40", "XX001", "XX002")
# A snapshot does not hide TRUNCATE or a table's replacement: the table looks empty. This finds one that was just read.
_REWRITTEN = """
SELECT l.relation::regclass::text FROM pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation
WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation'
  AND (c.oid IS NULL OR c.relfilenode NOT IN (0, pg_relation_filenode(c.oid)))
"""


class PostgresEngine(SnapshotEngine):
    def marks(self) -> dict[str, str]:
        with self._reading_catalog() as connection:
            return read_marks(connection)

    def _connect(self, url: sqlalchemy.URL) -> sqlalchemy.Connection:
        # Given both of these, libpq takes no password from PGPASSWORD, .pgpass or a service file.
        secrets = {"password": self._password, "passfile": str(home() / "no-password-file")}
        connection = sqlalchemy.create_engine(
            url.set(drivername="postgresql+psycopg"),
            poolclass=sqlalchemy.NullPool,
            connect_args={**secrets, "connect_timeout": _CONNECT_SECONDS, "client_encoding": "utf8"},
        ).connect()
        driver = _driver(connection)
        driver.read_only = True
        driver.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        read_values_exactly(driver)
        driver.prepare_threshold = None
        connection.info["forbidden"] = {name for (name,) in driver.execute(_VOLATILE)} - _HARMLESS | _ALSO_FORBIDDEN
        driver.rollback()
        return connection

    def _read_schema(self, connection: sqlalchemy.Connection) -> Schema:
        return read_schema(connection)

    def _run(self, connection: sqlalchemy.Connection, sql: str) -> Table | QueryFailure:
        # Names are sought even in strings and comments, so that no way of quoting can hide one.
        for word in re.findall(r'u&"|[a-z_][a-z0-9_]*', sql.lower()):
            if word in connection.info["forbidden"]:
                return base.forbidden(word)
            if word == 'u&"':
                return QueryFailure(Outcome.SQL_ERROR, msg('Names written as U&"..." are not allowed.'))
        driver, limits = _driver(connection), self._source.limits
        sent = _pinned(sql, self._clock) if self._clock else sql
        try:
            driver.execute((_IN_SNAPSHOT if self._shared.in_snapshot else _ALONE) + self._settings())
            # A binary result needs the extended protocol, in which the server refuses a second statement.
            driver.execute(_DECLARE + sent, binary=True)
            cursor = driver.execute(f"FETCH {limits.rows + 1} FROM answer")
            columns = tuple(column.name for column in cursor.description or ())
            if self._shared.in_snapshot and (table := driver.execute(_REWRITTEN).fetchone()):
                self._shared.drop()
                message = msg("{table} was emptied or replaced while it was read.", table=table[0])
                return QueryFailure(Outcome.DATABASE_ERROR, message)
            return base.fetch(columns, cursor.fetchmany, limits, float("inf"))
        except psycopg.Error as error:
            return self._failure(error, driver, placed=sent == sql)
        finally:
            self._undo()

    def _roll_back(self, connection: sqlalchemy.Connection) -> None:
        if self._shared.in_snapshot:
            _driver(connection).execute("ROLLBACK TO query; RELEASE query")
        else:
            _driver(connection).rollback()

    def _settings(self) -> str:
        milliseconds = max(2, round(self._source.limits.seconds * 1000))
        settings = {
            "statement_timeout": milliseconds,
            "lock_timeout": milliseconds // 2,  # so that someone else's lock is not taken for a slow query
            "TimeZone": base.literal(self._source.timezone),
            "cursor_tuple_fraction": 1,
            "synchronize_seqscans": "off",
        }
        return "".join(f"SET LOCAL {name} = {value};" for name, value in settings.items()) + "SELECT setseed(0)"

    def _failure(self, error: psycopg.Error, driver: psycopg.Connection[Any], placed: bool) -> QueryFailure:
        state, message = error.sqlstate or "", error.diag.message_primary or str(error).strip()
        if state == "57014":
            return timed_out(self._source.limits)
        if state in ("53200", "53400"):
            return QueryFailure(Outcome.OUT_OF_MEMORY, message)
        if driver.closed or state.startswith(_SERVER_FAULTS):
            return QueryFailure(Outcome.DATABASE_ERROR, message)
        if "multiple commands" in message:
            return base.SEVERAL_STATEMENTS
        position = int(error.diag.statement_position or 0) - 1 - len(_DECLARE)
        if state == "42601" and position == 0:  # its first word begins no query
            return base.NOT_A_QUERY
        message = f"{message}\n{error.diag.message_hint or ''}".strip()
        return QueryFailure(Outcome.SQL_ERROR, message, position if placed and position >= 0 else None)


def _driver(connection: sqlalchemy.Connection) -> psycopg.Connection[Any]:
    driver = connection.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    return driver


def _pinned(sql: str, clock: datetime) -> str:
    def replace(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        return f"(timestamptz '{clock.isoformat()}'::{_CASTS.get(name.lower(), 'timestamptz')})"

    return replace_in_code(_CLOCK, replace, sql, "postgres")


_TIMES: dict[str, Any] = {
    "date": DateLoader,
    "time": TimeLoader,
    "timestamp": TimestampLoader,
    "timestamptz": TimestamptzLoader,
}


def read_values_exactly(connection: psycopg.Connection[Any]) -> None:
    loaders = {kind: type(loader.__name__, (_OrWritten, loader), {"kind": kind}) for kind, loader in _TIMES.items()}
    for name, loader in (loaders | {"interval": _Interval, "bpchar": _Unpadded, "record": _Record}).items():
        connection.adapters.register_loader(name, loader)


class _OrWritten:
    """Keeps what Python lacks, such as the 'infinity' that ends a history table's current row."""

    kind: str

    def load(self, data: Buffer) -> Any:
        try:
            return super().load(data)  # type: ignore[misc]
        except psycopg.DataError:
            return WrittenTime(self.kind, str(data, "utf-8"))


class _Interval(Loader):
    def load(self, data: Buffer) -> Any:
        try:
            return interval(str(data, "utf-8"))
        except OverflowError:
            return WrittenTime("interval", str(data, "utf-8"))


class _Unpadded(Loader):
    """PostgreSQL itself holds a char(n) equal to its text without the padding."""

    def load(self, data: Buffer) -> str:
        return str(data, "utf-8").rstrip(" ")


class _Record(RecordLoader):
    def load(self, data: Buffer) -> RowValue:
        return RowValue(super().load(data))
