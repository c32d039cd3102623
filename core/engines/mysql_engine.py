"""MySQL and MariaDB as a sandbox: one checked query in a read-only transaction that is always rolled back."""

import re
import time
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

import pymysql
import sqlalchemy
from pymysql.cursors import SSCursor

from sqljury.core.domain.database import Schema
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Row, Table
from sqljury.core.engines import base
from sqljury.core.engines.mysql_catalog import read_marks, read_schema
from sqljury.core.engines.mysql_driver import fetch_rows, open_driver
from sqljury.core.engines.mysql_refusals import ServerFacts, refusal
from sqljury.core.engines.remote import SnapshotEngine
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg
from sqljury.core.sql.lexer import replace_in_code, without_comments
from sqljury.core.sql.parse import parse
from sqljury.core.sql.ties import outermost
from sqljury.core.workers.guard import timed_out

_ALL_ROWS = 2**64 - 1
_LONGEST_CONCAT = 2**24  # MySQL's own default is 1,024 bytes
# With the default of 4, a right ratio differs from the gold's double, and any ratio below 0.00005 equals 0.
_DECIMALS_OF_DIVISION = 16
_MOST_WARNINGS = 65_535
_YEARS_OF_TIMESTAMP = range(1970, 2038)
_OTHER_GRAMMARS = {"ORACLE", "MSSQL"}  # modes in which MariaDB reads quotes and names in ways that we do not
_LOADED_FUNCTIONS = ("SELECT name FROM mysql.func", "SELECT udf_name FROM performance_schema.user_defined_functions")
_HARMLESS = {"md5", "sha", "sha1"}  # a component, from MySQL 9.6
_SYSDATE = re.compile(r"(?<![\w.])sysdate(?=\s*\()", re.IGNORECASE)  # the one clock that `timestamp` does not set
_NEAR = re.compile(r"near '(.*)' at line \d+$", re.DOTALL)

# The server's error numbers.
_SYNTAX, _WRITES = 1064, 1792
_TIMEOUTS = {1969, 3024}
_OUT_OF_MEMORY = {1037, 1038, 1041, 3170}
# Only warnings: GROUP_CONCAT was cut, a long value became NULL, or a recursion or a scan stopped early.
_INCOMPLETE = {1260, 1301, 1931}
# Storage, shutdown, a lock held elsewhere, a deadlock, a quota, a query or connection that someone killed.
_SERVER_FAULTS = {3, 1021, 1030, 1034, 1053, 1194, 1195, 1205, 1213, 1226, 1317, 1927, 4031}
_CLIENT_FAULTS = range(2000, 3000)
_TABLE_REPLACED = 1412


class MySQLEngine(SnapshotEngine):
    def marks(self) -> dict[str, str]:
        schema = self.schema()
        with self._reading_catalog() as connection:
            _set(connection, **_limits(connection, 0, _ALL_ROWS), time_zone="+00:00")
            return read_marks(connection, schema)

    def _read_schema(self, connection: sqlalchemy.Connection) -> Schema:
        _set(connection, **_limits(connection, 0, _ALL_ROWS))
        return read_schema(connection)

    def _session(self) -> object:
        return self._source.timezone, self._source.clock

    def _connect(self, url: sqlalchemy.URL) -> sqlalchemy.Connection:
        connection = sqlalchemy.create_engine(
            "mysql+pymysql://", poolclass=sqlalchemy.NullPool, creator=lambda: open_driver(url, self._password)
        ).connect()
        try:
            self._prepare(connection)
        except BaseException:
            connection.invalidate()
            raise
        return connection

    def _prepare(self, connection: sqlalchemy.Connection) -> None:
        """Learns what differs from one server to the next, and chooses the settings that precede each query."""
        _set(connection, sql_select_limit=_ALL_ROWS)
        _ask(connection, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        [(version, mode, own, ignores_case, in_tokyo)] = _ask(
            connection,
            "SELECT VERSION(), @@sql_mode, DATABASE(), @@lower_case_table_names,"
            " CONVERT_TZ('2020-01-01', '+00:00', 'Asia/Tokyo')",
        )
        modes = set(mode.split(",")) - _OTHER_GRAMMARS
        settings: dict[str, object] = {
            "character_set_client": "utf8mb4",
            "character_set_results": "utf8mb4",
            "sql_mode": ",".join(sorted(modes)),
            "group_concat_max_len": _LONGEST_CONCAT,
            "div_precision_increment": _DECIMALS_OF_DIVISION,
            "time_zone": self._zone(connection),
        }
        # Only one of the servers has some of these, and a user may lack the right to set others.
        optional = {"rand_seed1": 123_456_789, "rand_seed2": 987_654_321, "max_error_count": _MOST_WARNINGS}
        optional |= {"information_schema_stats_expiry": 0, "sql_notes": 0}
        settings |= {name: value for name, value in optional.items() if _can_set(connection, name, value)}
        can_pin_clock = _can_set(connection, "timestamp", self._clock.timestamp() if self._clock else 1)
        if self._clock and self._source.clock and not (can_pin_clock and self._clock.year in _YEARS_OF_TIMESTAMP):
            hint = msg("The clock must be from 1970 to 2037, and the user must be allowed to SET timestamp.")
            raise SqlJuryError(msg("The server cannot set its clock to {clock}.", clock=self._source.clock), hint)
        loaded = set()
        for query in _LOADED_FUNCTIONS:
            with suppress(pymysql.OperationalError, pymysql.ProgrammingError):
                loaded |= {name.lower() for (name,) in _ask(connection, query)}
        databases = {name for (name,) in _ask(connection, "SHOW DATABASES")} | {"mysql", "performance_schema"}
        others = {name for name in databases if name != own and not (ignores_case and name.lower() == own.lower())}
        facts = ServerFacts(others, loaded - _HARMLESS, modes, in_tokyo is not None)
        connection.info.update(
            is_mariadb="mariadb" in version.lower(), settings=settings, can_pin_clock=can_pin_clock, facts=facts
        )

    def _zone(self, connection: sqlalchemy.Connection) -> str:
        """Returns the suite's zone as this server can take it. Many servers know no zone by name."""
        name, zone = self._source.timezone, base.time_zone(self._source)
        if _can_set(connection, "time_zone", name):
            return name
        moments = (datetime(year, month, 1, tzinfo=zone) for year in _YEARS_OF_TIMESTAMP for month in range(1, 13))
        offset, *others = {f"{moment:%z}" for moment in moments}
        if others:
            hint = msg("Load its time zone tables with mysql_tzinfo_to_sql, or give the suite a zone of one offset.")
            raise SqlJuryError(msg("The server does not know the time zone {name}.", name=name), hint)
        return f"{offset[:3]}:{offset[3:]}"

    def _run(self, connection: sqlalchemy.Connection, sql: str) -> Table | QueryFailure:
        if refused := refusal(sql, connection.info["facts"]):
            return refused
        # With the comments go the optimizer's hints, which could lift the time limit.
        sent = _capped(without_comments(sql, "mysql"), self._source.limits.rows + 1).rstrip("; \t\r\n")
        if self._clock:
            sent = replace_in_code(_SYSDATE, "    NOW", sent, "mysql")
        try:
            self._begin(connection)
            return self._read(connection, sent)
        except pymysql.Error as error:
            return self._failure(error, sent)
        except UnicodeDecodeError:
            return QueryFailure(Outcome.SQL_ERROR, msg("The result holds text that is not valid UTF-8."))
        finally:
            self._undo()

    def _begin(self, connection: sqlalchemy.Connection) -> None:
        limits, info = self._source.limits, connection.info
        clock = {"timestamp": self._clock.timestamp() if self._clock else 0} if info["can_pin_clock"] else {}
        _set(connection, **info["settings"], **clock, **_limits(connection, limits.seconds, limits.rows + 1))
        if not info.get("in_transaction"):
            _ask(connection, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY")
            _ask(connection, "SAVEPOINT query")
            info["in_transaction"] = True

    def _read(self, connection: sqlalchemy.Connection, sql: str) -> Table | QueryFailure:
        limits = self._source.limits
        deadline = time.monotonic() + limits.seconds
        with _driver(connection).cursor(SSCursor) as cursor:
            cursor.execute(sql)
            columns = tuple(column[0] for column in cursor.description or ())
            result = base.fetch(columns, partial(fetch_rows, cursor), limits, deadline)
        if isinstance(result, QueryFailure):
            return result
        if time.monotonic() >= deadline:  # SLEEP and BENCHMARK, when stopped, return a value and no error
            return timed_out(limits)
        warnings = _ask(connection, f"SHOW WARNINGS LIMIT {_MOST_WARNINGS}") if cursor.warning_count else []
        for _, number, text in warnings:
            if number in _TIMEOUTS:
                return timed_out(limits)
            if number in _INCOMPLETE:
                return QueryFailure(Outcome.SQL_ERROR, msg("The server cut the result short: {cause}", cause=text))
        return result

    def _roll_back(self, connection: sqlalchemy.Connection) -> None:
        if self._shared.in_snapshot:
            _ask(connection, "ROLLBACK TO SAVEPOINT query")
        else:
            _ask(connection, "ROLLBACK")
            connection.info["in_transaction"] = False

    def _failure(self, error: pymysql.Error, sql: str) -> QueryFailure:
        number, message = error.args[0] if error.args else 0, self._cause(error)
        if number in _TIMEOUTS:
            return timed_out(self._source.limits)
        if number in _OUT_OF_MEMORY:
            return QueryFailure(Outcome.OUT_OF_MEMORY, message)
        if number == _WRITES:
            return base.NOT_A_QUERY
        if number == _TABLE_REPLACED:
            self._shared.drop()  # so that the question is judged again, on a new snapshot
        is_lost = self._shared.connection is None or not _driver(self._shared.connection).open
        if is_lost or number in _SERVER_FAULTS or number in _CLIENT_FAULTS:
            return QueryFailure(Outcome.DATABASE_ERROR, message)
        near = _NEAR.search(message) if number == _SYNTAX else None
        position = _place(near[1], sql) if near else -1
        return QueryFailure(Outcome.SQL_ERROR, message, position if position >= 0 else None)

    def _cause(self, error: BaseException) -> str:
        if isinstance(error, pymysql.Error) and len(error.args) == 2 and error.args[1]:
            return str(error.args[1])  # without its number
        return super()._cause(error)


def _driver(connection: sqlalchemy.Connection) -> "pymysql.Connection[Any]":
    driver = connection.connection.driver_connection
    assert isinstance(driver, pymysql.Connection)
    return driver


def _ask(connection: sqlalchemy.Connection, sql: str, values: tuple[object, ...] | None = None) -> list[Row]:
    with _driver(connection).cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())


def _set(connection: sqlalchemy.Connection, **settings: object) -> None:
    _ask(connection, "SET SESSION " + ", ".join(f"{name} = %s" for name in settings), tuple(settings.values()))


def _can_set(connection: sqlalchemy.Connection, name: str, value: object) -> bool:
    try:
        _set(connection, **{name: value})
    except pymysql.DatabaseError:
        if not _driver(connection).open:
            raise
        return False
    return True


def _limits(connection: sqlalchemy.Connection, seconds: float, rows: int) -> dict[str, object]:
    """Returns the settings for these limits. No seconds means no time limit."""
    milliseconds = int(seconds * 1000) + 1 if seconds else 0  # a little over, so that we see the deadline pass
    is_mariadb = connection.info["is_mariadb"]
    time_limit = {"max_statement_time": milliseconds / 1000} if is_mariadb else {"max_execution_time": milliseconds}
    # Half the time, so that someone else's lock is not taken for a slow query.
    return {**time_limit, "sql_select_limit": rows, "lock_wait_timeout": max(1, int((seconds or 30) / 2))}


def _capped(sql: str, rows: int) -> str:
    """Lowers the query's own LIMIT, which overrides sql_select_limit. The driver has to read every row that is sent."""
    tree = parse(sql, "mysql") if "limit" in sql.lower() else None
    limit = tree and outermost(tree).args.get("limit")
    count = limit and limit.expression
    if not count or not count.is_int or count.to_py() <= rows or "start" not in count.meta:
        return sql
    start, end = count.meta["start"], count.meta["end"] + 1
    return sql[:start] + str(rows).rjust(end - start) + sql[end:]


def _place(near: str, sql: str) -> int:
    """Returns where a syntax error is, from the server's quotation of the rest of the query or of its beginning."""
    if sql.endswith(near):
        return min(len(sql) - len(near), len(sql) - 1)
    return sql.find(near.removesuffix("..."))
