"""What Trino, BigQuery and Snowflake share. Only the role keeps these from writing, so the user must vouch for it."""

import math
import warnings
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import sqlalchemy
import sqlglot
from sqlalchemy.engine.reflection import ObjectKind
from sqlalchemy.exc import CompileError

from sqljury.core.domain.database import ColumnInfo, ForeignKey, Schema, TableInfo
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

    def _read_schema(self, connection: sqlalchemy.Connection) -> Schema:
        """Reflects only the schema that the URL chooses, since the others may be a whole company's."""
        folds_to_upper = self.dialect == "snowflake"
        with warnings.catch_warnings(action="ignore"):  # of types that SQLAlchemy does not know
            return Schema(self.dialect, tuple(_tables(sqlalchemy.inspect(connection), folds_to_upper)), folds_to_upper)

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
            limits = self._source.limits
            return base.fetch(columns, lambda size: list(map(tuple, cursor.fetchmany(size))), limits, math.inf)
        except MemoryError:
            raise
        except Exception as error:  # noqa: BLE001 - drivers share no base class
            failure = self._failure(error)
            if failure.outcome is Outcome.DATABASE_ERROR and self._may_end_the_session(error):
                self._shared.drop()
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


def _tables(inspector: sqlalchemy.Inspector, folds_to_upper: bool) -> Iterator[TableInfo]:
    def reflect(what: str) -> Any:
        try:
            return getattr(inspector, f"get_multi_{what}")(kind=ObjectKind.ANY)
        except NotImplementedError:
            return {}

    def stored(name: str) -> str:
        """SQLAlchemy lowers an upper-case name, and marks one that really is in lower case."""
        was_lowered = folds_to_upper and name == name.lower() and not getattr(name, "quote", False)
        return str(name).upper() if was_lowered else str(name)

    def each(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(stored, names))

    def foreign_key(found: Any) -> ForeignKey:
        own, theirs = each(found["constrained_columns"]), each(found["referred_columns"])
        return ForeignKey(own, stored(found["referred_table"]), theirs, stored(found["referred_schema"] or ""))

    primary, unique, foreign = map(reflect, ("pk_constraint", "unique_constraints", "foreign_keys"))
    comments = reflect("table_comment")
    views = set(inspector.get_view_names())
    for key, columns in sorted(reflect("columns").items()):
        yield TableInfo(
            stored(key[1]),
            tuple(
                ColumnInfo(stored(c["name"]), _type(c, inspector), not c["nullable"], c.get("comment") or "")
                for c in columns
            ),
            primary_key=each(primary.get(key, {}).get("constrained_columns") or ()),
            unique=tuple(each(found["column_names"]) for found in unique.get(key, ())),
            foreign_keys=tuple(map(foreign_key, foreign.get(key, ()))),
            comment=comments.get(key, {}).get("text") or "",
            is_view=key[1] in views,
        )


def _type(column: Any, inspector: sqlalchemy.Inspector) -> str:
    try:
        return str(column["type"].compile(inspector.dialect))
    except CompileError:
        return ""
