"""Database URLs: which are accepted, where the password comes from, and what all servers share."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from sqljury.core.config.url_secrets import DRIVER_SECRET, holds_secret, without_sign_in
from sqljury.core.domain.database import Schema, Source
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.record import digest_of
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.engines import base
from sqljury.core.engines.server_connection import link_for
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, map_plain_text, msg
from sqljury.core.workers.guard import NO_LIMITS, guarded

if TYPE_CHECKING:
    import sqlalchemy

CONNECT_SECONDS = 10
# A URL's scheme: the dialect, which is also the name of the extra, the driver's module, and the engine.
_SCHEMES = {
    "postgresql": ("postgres", "psycopg", "PostgresEngine"),
    "postgres": ("postgres", "psycopg", "PostgresEngine"),
    "trino": ("trino", "trino", "TrinoEngine"),
    "bigquery": ("bigquery", "sqlalchemy_bigquery", "BigQueryEngine"),
    "snowflake": ("snowflake", "snowflake", "SnowflakeEngine"),
}


def open_remote(source: Source) -> "RemoteEngine":
    if holds_secret(without_sign_in(source.location), DRIVER_SECRET):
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
    dialect, driver, class_name = _SCHEMES[scheme]
    if dialect != "postgres" and not source.read_only_role:
        raise SqlJuryError(
            f"sqljury cannot make sure that a query on {dialect} only reads.",
            "Connect with a role that cannot write, and say so with --read-only-role.",
        )
    if not (find_spec("sqlalchemy") and find_spec(driver)):
        raise SqlJuryError(
            f"The driver for {dialect} is not installed.", f"In its clone: uv tool install '.[{dialect}]'"
        )
    engine: type[RemoteEngine] = getattr(import_module(f"sqljury.core.engines.{dialect}_engine"), class_name)
    return engine(source, dialect)


class RemoteEngine(ABC):
    def __init__(self, source: Source, dialect: str) -> None:
        self.dialect = dialect
        self._source = source
        self._clock = base.pinned_clock(source)
        self._password = os.environ.get(source.password_env, "") if source.password_env else ""
        if source.password_env and not self._password:
            raise SqlJuryError(
                msg("{variable} is not set.", variable=source.password_env), msg("Set it to the database's password.")
            )
        self._link = link_for(source.location, self._password, self._session())
        self._schema: Schema | None = None
        with self._link.lock:
            if not self._link.lost:
                self._connection()

    def run(self, sql: str) -> Table | QueryFailure:
        link = self._link
        with link.lock:
            if link.lost:
                return link.lost
            try:
                result = base.unsendable(sql) or self._run(self._connection(), sql)
            except SqlJuryError as error:
                result = QueryFailure(Outcome.DATABASE_ERROR, error.words)
            except MemoryError:
                link.drop()
                result = base.out_of_memory(self._source.limits)
            if isinstance(result, Table):
                return result
            failure = QueryFailure(result.outcome, self._hidden(result.message), result.position)
            if link.in_snapshot and link.connection is None:  # a new connection would see newer rows
                link.lost = QueryFailure(Outcome.DATABASE_ERROR, failure.message)
            return failure

    def schema(self) -> Schema:
        from sqljury.core.engines.remote_schema import read_schema

        if self._schema is None:
            with self._reading_catalog() as connection:
                self._schema = read_schema(connection, self.dialect)
        return self._schema

    def marks(self) -> dict[str, str]:
        """For each name in lower case, a digest that changes with what the name stands for."""
        return {table.name.lower(): digest_of(table)[:16] for table in self.schema().tables}

    def snapshot(self) -> AbstractContextManager[bool]:
        """Within it, if it gives true, all of this process's queries on the server see the same rows."""
        return nullcontext(False)

    def close(self) -> None:
        with self._link.lock:
            if not self._link.in_snapshot:
                self._link.drop()

    @abstractmethod
    def _connect(self, url: "sqlalchemy.URL") -> "sqlalchemy.Connection": ...

    @abstractmethod
    def _run(self, connection: "sqlalchemy.Connection", sql: str) -> Table | QueryFailure: ...

    def _session(self) -> object:
        """The settings that are fixed on connecting. Engines share a connection only if these are equal."""
        return None

    def _connection(self) -> "sqlalchemy.Connection":
        from sqlalchemy import make_url

        if self._link.connection is None:
            try:
                # Signing in may wait for a person, and is no part of a query's time.
                with guarded("connect", NO_LIMITS):
                    self._link.connection = self._connect(make_url(self._source.location))
            except SqlJuryError:
                raise
            except Exception as error:  # noqa: BLE001 - drivers share no base class
                raise self._unreachable(error) from None
        return self._link.connection

    @contextmanager
    def _reading_catalog(self) -> Iterator["sqlalchemy.Connection"]:
        with self._link.lock:
            connection = self._connection()
            try:
                yield connection
                if not self._link.in_snapshot:
                    connection.rollback()
            except Exception as error:  # noqa: BLE001 - drivers share no base class
                raise self._unreachable(error) from None

    def _unreachable(self, error: Exception) -> SqlJuryError:
        self._link.drop()
        cause = self._cause(getattr(error, "orig", None) or error)
        return SqlJuryError(
            self._hidden(msg("Cannot use {url}: {cause}", url=self._source.location, cause=cause)),
            msg("Check the URL and the server. A password comes only from the variable that --password-env names."),
        )

    def _cause(self, error: BaseException) -> str:
        return str(error).strip().partition("\n")[0]

    def _hidden(self, message: Words) -> Words:
        return map_plain_text(message, lambda text: text.replace(self._password, "***")) if self._password else message
