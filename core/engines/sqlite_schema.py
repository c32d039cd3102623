"""The tables, views and keys of a SQLite database."""

import sqlite3
from itertools import groupby

from sqljury.core.domain.database import ColumnInfo, ForeignKey, Schema, TableInfo

_TABLES = r"""
SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
"""
_COLUMNS = 'SELECT name, type, "notnull" FROM pragma_table_xinfo(?) WHERE hidden <> 1'
_FOREIGN_KEYS = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
_UNIQUE = """
SELECT list.name, info.name FROM pragma_index_list(?) AS list, pragma_index_info(list.name) AS info
WHERE list."unique" AND NOT list.partial AND list.origin <> 'pk' ORDER BY list.seq DESC, info.seqno
"""


def read_schema(connection: sqlite3.Connection) -> Schema:
    # A virtual table, such as a full-text index, keeps its data in shadow tables.
    shadows = {name for _, name, kind, *_ in connection.execute("PRAGMA table_list") if kind == "shadow"}
    tables = []
    for name, kind in connection.execute(_TABLES).fetchall():
        if name in shadows:
            continue
        try:
            tables.append(_table(connection, name, kind == "view"))
        except sqlite3.OperationalError as error:
            # A view of a dropped table, or a virtual table without its extension, cannot be queried either.
            if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
                raise
    return Schema("sqlite", tuple(tables))


def _table(connection: sqlite3.Connection, name: str, is_view: bool) -> TableInfo:
    columns = connection.execute(_COLUMNS, (name,)).fetchall()
    indexes = groupby(connection.execute(_UNIQUE, (name,)).fetchall(), lambda row: row[0])
    unique = [tuple(column for _, column in rows) for _, rows in indexes]
    return TableInfo(
        name,
        tuple(ColumnInfo(column, type_, bool(not_null)) for column, type_, not_null in columns),
        primary_key=_primary_key(connection, name),
        unique=tuple(key for key in unique if None not in key),  # None stands for an expression
        foreign_keys=tuple(_foreign_keys(connection, name)),
        is_view=is_view,
    )


def _primary_key(connection: sqlite3.Connection, table: str) -> tuple[str, ...]:
    rows = connection.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", (table,))
    return tuple(name for (name,) in rows)


def _foreign_keys(connection: sqlite3.Connection, table: str) -> list[ForeignKey]:
    keys = []
    for _, rows in groupby(connection.execute(_FOREIGN_KEYS, (table,)).fetchall(), lambda row: row[0]):
        _, parents, columns, references = zip(*rows, strict=True)
        if None in references:
            references = _primary_key(connection, parents[0])
        if len(references) == len(columns):
            keys.append(ForeignKey(columns, parents[0], references))
    return keys
