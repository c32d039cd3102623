"""Database URLs: which are accepted, where the password comes from, and what all servers share."""

import os
import re
from abc import ABC, abstractmethod
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from sqljury.core.domain.database import Schema, Source
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.record import digest_of
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.engines import base
from sqljury.core.errors import SqlJuryError
from sqljury.core.url_secrets import DRIVER_SECRET, holds_secret

if TYPE_CHECKING:
    import sqlalchemy

CONNECT_SECONDS = 10
# A URL's scheme: the dialect, which is also the name of the extra, and the driver's module.
_SCHEMES = {
    "postgresql": ("postgres", "psycopg"),
    "postgres": ("postgres", "psycopg"),
    "trino": ("trino", "trino"),
    "bigquery": ("bigquery", "sqlalchemy_bigquery"),
    "snowflake": ("snowflake", "snowflake"),
}


def open_remote(source: Source) -> "RemoteEngine":
    if holds_secret(source.location, DRIVER_SECRET):
        raise SqlJuryError(
            "The database's URL holds a password or a key, or names a file of them.",
            "Take it out of the URL. Put the password in a variable, and name that with --password-env.",
        )
    scheme = re.split("[+:]", source.location)[0].lower()
    if scheme not in _SCHEMES:
        raise SqlJuryError(
            f"{scheme}:// databases are not supported.",
            "Use a postgresql, trino, bigquery or snowflake URL. Give a DuckDB or SQLite file by its path.",
        )
    dialect, driver = _SCHEMES[scheme]
    if dialect != "postgres" and not source.read_only_role:
        raise SqlJuryError(
            f"sqljury cannot make sure that a query on {dialect} only reads.",
            "Connect with a role that cannot write, and say so with --read-only-role.",
        )
    if not (find_spec("sqlalchemy") and find_spec(driver)):
        raise SqlJuryError(
            f"The driver for {dialect} is not installed.", f"In its clone: uv tool install '.[{dialect}]'"
        )
    if dialect == "postgres":
        from sqljury.core.engines.postgres_engine import PostgresEngine

        return PostgresEngine(source, dialect)
    from sqljury.core.engines.warehouse_engine import WarehouseEngine

    return WarehouseEngine(source, dialect)


class RemoteEngine(ABC):
    def __init__(self, source: Source, dialect: str) -> None:
        self.dialect = dialect
        self._source = source
        self._clock = base.pinned_clock(source)
        self._password = os.environ.get(source.password_env, "") if source.password_env else ""
        if source.password_env and not self._password:
            raise SqlJuryError(f"{source.password_env} is not set.", "Set it to the database's password.")
        self._open: sqlalchemy.Connection | None = None
        self._schema: Schema | None = None
        self._connection()

    def run(self, sql: str) -> Table | QueryFailure:
        try:
            result = base.unsendable(sql) or self._run(self._connection(), sql)
        except SqlJuryError as error:
            return QueryFailure(Outcome.DATABASE_ERROR, error.message)
        except MemoryError:
            self.close()
            return base.out_of_memory(self._source.limits)
        if isinstance(result, Table):
            return result
        if result.outcome is Outcome.DATABASE_ERROR:
            self.close()
        return QueryFailure(result.outcome, self._hidden(result.message), result.position)

    def schema(self) -> Schema:
        from sqljury.core.engines.remote_schema import read_schema

        if self._schema is None:
            connection = self._connection()
            try:
                self._schema = read_schema(connection, self.dialect)
                connection.rollback()
            except Exception as error:  # noqa: BLE001 - drivers share no base class
                raise self._unreachable(error) from None
        return self._schema

    def fingerprint(self) -> str:
        schema, connection = self.schema(), self._connection()
        try:
            return digest_of([schema, self._changes(connection)])
        except Exception as error:  # noqa: BLE001 - drivers share no base class
            raise self._unreachable(error) from None

    def close(self) -> None:
        connection, self._open = self._open, None
        if connection is not None:
            connection.invalidate()  # closes without the rollback that a dropped connection would fail
            connection.close()

    @abstractmethod
    def _connect(self, url: "sqlalchemy.URL") -> "sqlalchemy.Connection": ...

    @abstractmethod
    def _run(self, connection: "sqlalchemy.Connection", sql: str) -> Table | QueryFailure: ...

    def _changes(self, connection: "sqlalchemy.Connection") -> Any:
        """Whatever the server can cheaply tell of changes to its rows."""
        return None

    def _connection(self) -> "sqlalchemy.Connection":
        from sqlalchemy import make_url

        if self._open is None:
            try:
                self._open = self._connect(make_url(self._source.location))
            except SqlJuryError:
                raise
            except Exception as error:  # noqa: BLE001 - drivers share no base class
                raise self._unreachable(error) from None
        return self._open

    def _unreachable(self, error: Exception) -> SqlJuryError:
        self.close()
        cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
        return SqlJuryError(
            self._hidden(f"Cannot use {self._source.location}: {cause}"),
            "Check the URL and the server. A password comes only from the variable that --password-env names.",
        )

    def _hidden(self, message: str) -> str:
        return message.replace(self._password, "***") if self._password else message
