"""Trino, BigQuery and Snowflake. Only the role keeps these from writing, so the user must vouch for it."""

import math
from contextlib import suppress
from importlib import import_module
from typing import Any

import sqlalchemy
import sqlglot

from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.engines import base
from sqljury.core.engines.remote import RemoteEngine
from sqljury.core.engines.transpiled import why_not_a_query
from sqljury.core.parsing import parse

_TIMEOUTS = ("EXCEEDED_TIME_LIMIT", "statement or warehouse timeout", "Job timed out")
_QUERY_FAULTS = {"TrinoUserError", "TrinoDataError", "ProgrammingError", "BadRequest", "NotFound"}


class WarehouseEngine(RemoteEngine):
    def _connect(self, url: sqlalchemy.URL) -> sqlalchemy.Connection:
        seconds, zone = math.ceil(self._source.limits.seconds), self._source.timezone
        options: dict[str, Any] = {
            "trino": {"session_properties": {"query_max_run_time": f"{seconds}s"}, "timezone": zone},
            "snowflake": {"session_parameters": {"STATEMENT_TIMEOUT_IN_SECONDS": seconds, "TIMEZONE": zone}},
            "bigquery": {},
        }
        return sqlalchemy.create_engine(
            url.set(password=self._password or None),
            poolclass=sqlalchemy.NullPool,
            connect_args=options[self.dialect],
        ).connect()

    def _run(self, connection: sqlalchemy.Connection, sql: str) -> Table | QueryFailure:
        if parse(sql, self.dialect) is None:
            return why_not_a_query(sql, self.dialect)
        cursor: Any = connection.connection.cursor()
        try:
            cursor.execute(_without_ending(sql, self.dialect), **self._job_options())
            columns = tuple(column[0] for column in cursor.description)
            return base.fetch(
                columns, lambda size: list(map(tuple, cursor.fetchmany(size))), self._source.limits, math.inf
            )
        except Exception as error:  # noqa: BLE001 - drivers share no base class
            return self._failure(error)
        finally:
            with suppress(Exception):  # the result stands even if the server can no longer be told
                cursor.close()

    def _job_options(self) -> dict[str, Any]:
        if self.dialect != "bigquery":
            return {}
        milliseconds = math.ceil(self._source.limits.seconds * 1000)
        return {"job_config": import_module("google.cloud.bigquery").QueryJobConfig(job_timeout_ms=milliseconds)}

    def _failure(self, error: Exception) -> QueryFailure:
        if any(sign in str(error) for sign in _TIMEOUTS):
            return base.timed_out(self._source.limits)
        # BigQuery's driver wraps the error that tells whose fault it was.
        cause = error.args[0] if error.args and isinstance(error.args[0], Exception) else error
        outcome = Outcome.SQL_ERROR if type(cause).__name__ in _QUERY_FAULTS else Outcome.DATABASE_ERROR
        return QueryFailure(outcome, str(getattr(cause, "message", cause)))


def _without_ending(sql: str, dialect: str) -> str:
    """Trino refuses a closing semicolon, and a comment may follow that."""
    tokens = reversed(sqlglot.tokenize(sql, dialect=dialect))
    return sql[: next(token for token in tokens if token.token_type.name != "SEMICOLON").end + 1]
