"""Runs queries on DuckDB in a sandbox, and reads its schema."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

import duckdb

from sqljury.core.domain.database import ColumnInfo, ForeignKey, Schema, Source, TableInfo
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.engines import base, duckdb_values
from sqljury.core.engines import duckdb_sandbox as sandbox
from sqljury.core.engines.base import identifier
from sqljury.core.engines.duckdb_sandbox import Connection
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg
from sqljury.core.workers.guard import out_of_memory, timed_out

# A locked instance, and the name of the database in it.
Attachment = tuple[Connection, str]

_VARIES = re.compile(r"\b(?:now|today|age|ago)\b|current_|localtime|_timestamp|random|uuid|sample", re.I)
_QUERY_STARTS = {"select", "with", "from", "pivot", "pivot_wider", "unpivot", "values", "("}


@contextmanager
def attach_file(source: Source, path: Path) -> Iterator[Attachment]:
    # Attached rather than opened, because DuckDB allows one set of settings for each file that is opened.
    name = Path(source.location).stem
    if name.lower() in ("memory", "system", "temp", "main") or Path(source.location) != path:
        name = "db"
    with sandbox.new_instance(source) as connection:
        try:
            connection.execute(f"ATTACH {base.literal(str(path))} AS {base.identifier(name)} (READ_ONLY)")
        except duckdb.Error as error:
            raise _unusable(source, error) from error
        sandbox.lock(connection, source.limits.seconds)
        yield connection, name


class DuckDBEngine:
    dialect = "duckdb"

    def __init__(
        self, source: Source, attach: Callable[[], AbstractContextManager[Attachment]], *, only_tables: bool = False
    ) -> None:
        """`only_tables` promises that there is no view or macro, which takes DuckDB long to find out."""
        self._source = source
        self._attach = attach
        self._pin = sandbox.pinning(source)
        self._open = ExitStack()
        self._attachment: Attachment | None = None
        self._schema: Schema | None = None
        self._views_vary = False if only_tables else None
        self._cursor().close()

    def run(self, sql: str) -> Table | QueryFailure:
        if failure := base.unsendable(sql):
            return failure
        limits = self._source.limits
        try:
            # A cursor is a connection of its own: nothing that a query sets in it reaches the next.
            with self._cursor() as cursor:
                statements = cursor.extract_statements(sql)
                if failure := _refusal(statements, sql):
                    return failure
                has_clock = self._source.clock or self._source.started
                if _VARIES.search(sql) or (has_clock and self._has_varying_views(cursor)):
                    cursor.execute(self._pin)
                deadline = time.monotonic() + limits.seconds
                cursor.execute("BEGIN TRANSACTION READ ONLY").execute(statements[0])
                return duckdb_values.fetch(cursor, sql, limits, deadline)
        except SqlJuryError as error:
            return QueryFailure(Outcome.DATABASE_ERROR, error.words)
        except (duckdb.OutOfMemoryException, MemoryError):
            return out_of_memory(limits)
        except duckdb.Error as error:
            return self._failure(error, sql)
        except (ValueError, OverflowError, TypeError) as error:  # a value that Python cannot hold
            return QueryFailure(Outcome.SQL_ERROR, msg("The result cannot be read: {cause}", cause=error))

    def schema(self) -> Schema:
        if self._schema is None:
            try:
                with self._cursor() as cursor:
                    self._schema = read_schema(cursor)
            except duckdb.Error as error:
                raise _unusable(self._source, error) from error
        return self._schema

    def close(self) -> None:
        self._attachment = None
        self._open.close()

    def _cursor(self) -> Connection:
        if self._attachment is None:
            self._attachment = self._open.enter_context(self._attach())
        connection, name = self._attachment
        return connection.cursor().execute(f"USE {base.identifier(name)}.main")

    def _has_varying_views(self, cursor: Connection) -> bool:
        """Whether a query can read the clock without naming it, through a view or a macro."""
        if self._views_vary is None:
            definitions = cursor.execute(
                "SELECT sql FROM duckdb_views() WHERE NOT internal UNION ALL "
                "SELECT macro_definition FROM duckdb_functions() WHERE NOT internal"
            )
            self._views_vary = any(_VARIES.search(sql or "") for (sql,) in definitions.fetchall())
        return self._views_vary

    def _failure(self, error: duckdb.Error, sql: str) -> QueryFailure:
        message, position = sandbox.explain(error, sql)
        if isinstance(error, duckdb.InterruptException):
            return timed_out(self._source.limits)
        is_unreadable = isinstance(error, duckdb.IOException | duckdb.SerializationException)
        if is_unreadable or message.startswith("Data Corruption"):
            self.close()
            return QueryFailure(Outcome.DATABASE_ERROR, _unusable(self._source, error).words)
        return QueryFailure(Outcome.SQL_ERROR, message, position)


def _refusal(statements: list[duckdb.Statement], sql: str) -> QueryFailure | None:
    if len(statements) != 1:
        return base.SEVERAL_STATEMENTS if statements else base.NOT_A_QUERY
    kind = statements[0].type.name
    # A PIVOT is MULTI, and so is any statement around one. WITH ... INSERT fails in the transaction.
    if kind != "SELECT" and not (kind == "MULTI" and sandbox.words(sql)[0] in _QUERY_STARTS):
        return base.NOT_A_QUERY
    function = sandbox.administrative_call(sql)
    return base.forbidden(function) if function else None


def _unusable(source: Source, error: duckdb.Error) -> SqlJuryError:
    message, _ = sandbox.explain(error)
    if re.search(r"Conflicting lock|already open|file handle conflict|another process", message):
        holder = re.search(r"held in (.+? \(PID \d+\))", message)
        program = holder[1] if holder else msg("another program")
        held = msg("{file} is open for writing in {program}.", file=source.location, program=program)
        return SqlJuryError(held, msg("Close it there, open it there as read-only, or use a copy."))
    return base.unreadable(source, message)


_HERE = "database_name = current_database()"
_TABLES = f"""
SELECT schema_name, table_name, comment, false FROM duckdb_tables() WHERE {_HERE}
UNION ALL SELECT schema_name, view_name, comment, true FROM duckdb_views() WHERE {_HERE} AND NOT internal
ORDER BY 4, 1, 2
"""
_COLUMNS = f"""
SELECT schema_name, table_name, column_name, data_type, is_nullable, comment
FROM duckdb_columns() WHERE {_HERE} ORDER BY column_index
"""
_KEYS = f"""
SELECT schema_name, table_name, constraint_type, constraint_column_names,
  referenced_table, referenced_column_names
FROM duckdb_constraints() WHERE {_HERE} ORDER BY constraint_index
"""


def read_schema(cursor: Connection) -> Schema:
    columns = defaultdict(list)
    for namespace, table, name, type_, nullable, comment in cursor.execute(_COLUMNS).fetchall():
        columns[namespace, table].append(ColumnInfo(name, type_, not nullable, comment or ""))
    keys = defaultdict(list)
    foreign_keys = defaultdict(list)
    for namespace, table, kind, names, parent, references in cursor.execute(_KEYS).fetchall():
        if kind == "FOREIGN KEY":
            # DuckDB has no key from one schema to another.
            key = ForeignKey(tuple(names), parent, tuple(references), _shown(namespace))
            foreign_keys[namespace, table].append(key)
        else:
            keys[namespace, table, kind].append(tuple(names))
    tables = (
        TableInfo(
            name,
            tuple(columns[namespace, name]),
            namespace=_shown(namespace),
            primary_key=next(iter(keys[namespace, name, "PRIMARY KEY"]), ()),
            unique=tuple(keys[namespace, name, "UNIQUE"]),
            foreign_keys=tuple(foreign_keys[namespace, name]),
            comment=comment or "",
            is_view=is_view,
        )
        for namespace, name, comment, is_view in cursor.execute(_TABLES).fetchall()
        if not is_view or _can_be_read(cursor, namespace, name)
    )
    return Schema("duckdb", tuple(tables))


def _shown(namespace: str) -> str:
    return "" if namespace == "main" else namespace


def _can_be_read(cursor: Connection, namespace: str, view: str) -> bool:
    """A view may read a table that was dropped, or a file, which the sandbox refuses."""
    try:
        cursor.execute(f"DESCRIBE {identifier(namespace)}.{identifier(view)}")
    except (duckdb.CatalogException, duckdb.BinderException, duckdb.PermissionException):
        return False
    return True
