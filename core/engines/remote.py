"""What the engines of all servers share: one connection for each process, the password, and which tables changed."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import sqlalchemy
from sqlglot import exp

from sqljury.core.domain.database import Schema, Source
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.record import digest_of
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.engines import base
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, map_plain_text, msg
from sqljury.core.sql.parse import parse
from sqljury.core.workers.guard import NO_LIMITS, guarded, out_of_memory


class SharedConnection:
    """A process's one connection to a server, which its engines share whatever their limits."""

    def __init__(self) -> None:
        self.lock = threading.RLock()  # an idle engine is closed from another thread
        self.connection: sqlalchemy.Connection | None = None
        self.in_snapshot = False
        self.lost: QueryFailure | None = None  # why the snapshot's rows can no longer be read

    def drop(self) -> None:
        connection, self.connection = self.connection, None
        if connection is not None:
            connection.invalidate()  # closes without the rollback that a dropped connection would fail
            connection.close()


_shared_connections: dict[object, SharedConnection] = {}


class RemoteEngine(ABC):
    def __init__(self, source: Source, dialect: str) -> None:
        self.dialect = dialect
        self._source = source
        self._clock = base.pinned_clock(source)
        self._password = os.environ.get(source.password_env, "") if source.password_env else ""
        if source.password_env and not self._password:
            message = msg("{variable} is not set.", variable=source.password_env)
            raise SqlJuryError(message, msg("Set it to the database's password."))
        identity = (source.location, self._password, self._session())
        self._shared = _shared_connections.setdefault(identity, SharedConnection())
        self._schema: Schema | None = None
        with self._shared.lock:
            if not self._shared.lost:
                self._connection()

    def run(self, sql: str) -> Table | QueryFailure:
        shared = self._shared
        with shared.lock:
            if shared.lost:
                return shared.lost
            try:
                result = base.unsendable(sql) or self._run(self._connection(), sql)
            except SqlJuryError as error:
                result = QueryFailure(Outcome.DATABASE_ERROR, error.words)
            except MemoryError:
                shared.drop()
                result = out_of_memory(self._source.limits)
            if isinstance(result, Table):
                return result
            failure = QueryFailure(result.outcome, self._hidden(result.message), result.position)
            if shared.in_snapshot and shared.connection is None:  # a new connection would see newer rows
                shared.lost = QueryFailure(Outcome.DATABASE_ERROR, failure.message)
            return failure

    def schema(self) -> Schema:
        if self._schema is None:
            with self._reading_catalog() as connection:
                self._schema = self._read_schema(connection)
        return self._schema

    def marks(self) -> dict[str, str]:
        """Returns a digest for each name in lower case, which changes with what the name stands for."""
        return {table.name.lower(): digest_of(table)[:16] for table in self.schema().tables}

    def snapshot(self) -> AbstractContextManager[bool]:
        """Holds the rows still for this process's queries, and gives whether the server can do that."""
        return nullcontext(False)

    def close(self) -> None:
        with self._shared.lock:
            if not self._shared.in_snapshot:
                self._shared.drop()

    @abstractmethod
    def _connect(self, url: sqlalchemy.URL) -> sqlalchemy.Connection: ...

    @abstractmethod
    def _run(self, connection: sqlalchemy.Connection, sql: str) -> Table | QueryFailure: ...

    @abstractmethod
    def _read_schema(self, connection: sqlalchemy.Connection) -> Schema: ...

    def _session(self) -> object:
        """The settings that are fixed on connecting. Engines share a connection only if these are equal."""
        return None

    def _connection(self) -> sqlalchemy.Connection:
        if self._shared.connection is None:
            try:
                # Signing in may wait for a person, and is no part of a query's time.
                with guarded("connect", NO_LIMITS):
                    self._shared.connection = self._connect(sqlalchemy.make_url(self._source.location))
            except SqlJuryError:
                raise
            except Exception as error:  # noqa: BLE001 - drivers share no base class
                raise self._unreachable(error) from None
        return self._shared.connection

    @contextmanager
    def _reading_catalog(self) -> Iterator[sqlalchemy.Connection]:
        with self._shared.lock:
            connection = self._connection()
            try:
                yield connection
                if not self._shared.in_snapshot:
                    connection.rollback()
            except Exception as error:  # noqa: BLE001 - drivers share no base class
                raise self._unreachable(error) from None

    def _unreachable(self, error: Exception) -> SqlJuryError:
        self._shared.drop()
        cause = self._cause(getattr(error, "orig", None) or error)
        hint = msg("Check the URL and the server. A password comes only from the variable that --password-env names.")
        message = msg("Cannot use {url}: {cause}", url=self._source.location, cause=cause)
        return SqlJuryError(self._hidden(message), hint)

    def _cause(self, error: BaseException) -> str:
        return str(error).strip().partition("\n")[0]

    def _hidden(self, message: Words) -> Words:
        return map_plain_text(message, lambda text: text.replace(self._password, "***")) if self._password else message


class SnapshotEngine(RemoteEngine):
    """An engine whose queries can share one transaction, with a savepoint to return to after each."""

    @contextmanager
    def snapshot(self) -> Iterator[bool]:
        shared = self._shared
        with shared.lock:
            outer, shared.in_snapshot = shared.in_snapshot, True
        try:
            yield True
        finally:
            if not outer:
                with shared.lock:
                    shared.in_snapshot, shared.lost = False, None
                    self._undo()

    @abstractmethod
    def _roll_back(self, connection: sqlalchemy.Connection) -> None:
        """Returns to the savepoint within a snapshot, and otherwise ends the transaction."""

    def _undo(self) -> None:
        """Takes back what a query set, and frees the tables that it locked."""
        shared = self._shared
        try:
            if shared.connection is not None:
                self._roll_back(shared.connection)
        except Exception as error:  # noqa: BLE001 - drivers share no base class
            shared.drop()
            if shared.in_snapshot:
                message = msg("The connection was lost: {cause}", cause=self._cause(error))
                shared.lost = QueryFailure(Outcome.DATABASE_ERROR, self._hidden(message))


def names_read(sql: str, dialect: str, known: Collection[str]) -> set[str]:
    """Returns the tables, views and functions that a query names. `known` has them in lower case, some as `a.b`."""
    tree = parse(sql, dialect)
    if tree is None:
        return {name for name in known if name.rpartition(".")[2] in sql.lower()}
    found = set()
    for table in tree.find_all(exp.Table):
        whole = f"{table.db}.{table.name}".lower()
        found.add(whole if whole in known else table.name.lower())
    if functions := {function.name.lower() for function in tree.find_all(exp.Anonymous)}:
        found |= {name for name in known if name.rpartition(".")[2] in functions}
    return found
