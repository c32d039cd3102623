"""The tables, views, keys and comments of a DuckDB database."""

from collections import defaultdict

import duckdb

from sqljury.core.domain.database import ColumnInfo, ForeignKey, Schema, TableInfo
from sqljury.core.engines.base import identifier
from sqljury.core.engines.duckdb_sandbox import Connection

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
