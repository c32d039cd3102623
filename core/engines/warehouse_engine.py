"""What Trino, BigQuery and Snowflake share. Only the role keeps these from writing, so the user must vouch for it."""

import math
from abc import abstractmethod
from contextlib import suppress
from typing import Any

import sqlalchemy
import sqlglot

from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.engines import base
from sqljury.core.engines.remote import RemoteEngine
from sqljury.core.engines.transpiled import why_not_a_query
from sqljury.core.sql.parse import parse
from sqljury.core.workers.guard import guarded

# The warehouse stops a query itself, and is slow to say so. A worker killed meanwhile must sign in again.
_GRACE_SECONDS = 15.0


class WarehouseEngine(RemoteEngine):
    def close(self) -> None:
        """Stay signed in: an idle session blocks nobody, and a new one may ask for a second factor."""

    @abstractmethod
    def _failure(self, error: Exception) -> QueryFailure: ...

    def _execute(self, cursor: Any, sql: str) -> None:
        cursor.execute(sql)

    def _may_end_the_session(self, error: Exception) -> bool:
        return True

    def _run(self, connection: sqlalchemy.Connection, sql: str) -> Table | QueryFailure:
        if parse(sql, self.dialect) is None:
            return why_not_a_query(sql, self.dialect)
        with guarded(f"on a warehouse {self._source} {sql}", self._source.limits, _GRACE_SECONDS):
            return self._fetch(connection, _without_ending(sql, self.dialect))

    def _fetch(self, connection: sqlalchemy.Connection, sql: str) -> Table | QueryFailure:
        cursor: Any = None
        try:
            cursor = connection.connection.cursor()
            self._execute(cursor, sql)
            columns = tuple(column[0] for column in cursor.description)
            return base.fetch(
                columns, lambda size: list(map(tuple, cursor.fetchmany(size))), self._source.limits, math.inf
            )
        except MemoryError:
            raise
        except Exception as error:  # noqa: BLE001 - drivers share no base class
            failure = self._failure(error)
            if failure.outcome is Outcome.DATABASE_ERROR and self._may_end_the_session(error):
                self._link.drop()
            return failure
        finally:
            with suppress(Exception):  # the result stands even if the server can no longer be told
                cursor.close()


def open_connection(url: sqlalchemy.URL, **options: Any) -> sqlalchemy.Connection:
    return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, connect_args=options).connect()


def _without_ending(sql: str, dialect: str) -> str:
    """Trino refuses a closing semicolon, and a comment may follow that."""
    tokens = reversed(sqlglot.tokenize(sql, dialect=dialect))
    return sql[: next(token for token in tokens if token.token_type.name != "SEMICOLON").end + 1]
