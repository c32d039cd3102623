"""Reads the catalog of MySQL or MariaDB: the schema that a user can read, and what shows that a table has changed."""

import re
from collections import defaultdict

import sqlalchemy

from sqljury.core.domain.database import ColumnInfo, ForeignKey, Schema, TableInfo
from sqljury.core.domain.record import digest_of
from sqljury.core.engines.remote import names_read

_TABLES = """
SELECT table_name, table_type = 'VIEW', table_comment FROM information_schema.tables
WHERE table_schema = DATABASE() AND table_type <> 'SEQUENCE'
"""
_COLUMNS = """
SELECT table_name, column_name, column_type, is_nullable = 'NO', column_comment FROM information_schema.columns
WHERE table_schema = DATABASE() AND privileges LIKE '%%select%%' ORDER BY ordinal_position
"""
# table_constraints is empty on MariaDB for a user who can only read.
_UNIQUE = """
SELECT table_name, index_name, column_name FROM information_schema.statistics
WHERE table_schema = DATABASE() AND non_unique = 0 ORDER BY index_name, seq_in_index
"""
_FOREIGN = """
SELECT table_name, constraint_name, referenced_table_name, column_name, referenced_column_name
FROM information_schema.key_column_usage
WHERE table_schema = DATABASE() AND referenced_table_schema = DATABASE() ORDER BY constraint_name, ordinal_position
"""
_CHANGES = """
SELECT table_name, CONCAT_WS(' ', create_time, update_time) FROM information_schema.tables
WHERE table_schema = DATABASE()
"""
_VIEWS = "SELECT table_name, view_definition FROM information_schema.views WHERE table_schema = DATABASE()"
_FUNCTIONS = """
SELECT routine_name, routine_definition FROM information_schema.routines
WHERE routine_schema = DATABASE() AND routine_type = 'FUNCTION'
"""
_DISPLAY_WIDTH = re.compile(r"(?<=INT)\((?!1\))\d+\)")  # TINYINT(1) is kept, since it marks a boolean


def read_schema(connection: sqlalchemy.Connection) -> Schema:
    ask = connection.exec_driver_sql
    columns: dict[str, dict[str, ColumnInfo]] = defaultdict(dict)
    for table, name, type_, not_null, comment in ask(_COLUMNS):
        columns[table][name.lower()] = ColumnInfo(name, _type_text(type_), bool(not_null), comment or "")

    def readable(table: str, names: list[str | None]) -> tuple[str, ...]:
        """The names of a key's columns, or none if the user cannot read them all or one is an expression."""
        found = [columns[table].get((name or "").lower()) for name in names]
        return tuple(column.name for column in found if column) if all(found) else ()

    indexes: dict[str, dict[str, list[str | None]]] = defaultdict(lambda: defaultdict(list))
    for table, index, name in ask(_UNIQUE):
        indexes[table][index].append(name)
    links = defaultdict(list)
    for table, constraint, parent, name, reference in ask(_FOREIGN):
        links[table, constraint, parent].append((name, reference))
    foreign_keys = defaultdict(list)
    for (table, _, parent), pairs in links.items():
        own, references = readable(table, [a for a, _ in pairs]), readable(parent, [b for _, b in pairs])
        if own and references:
            foreign_keys[table].append(ForeignKey(own, parent, references))
    tables = (
        TableInfo(
            name,
            tuple(columns[name].values()),
            primary_key=readable(name, indexes[name].pop("PRIMARY", [])),
            unique=tuple(filter(None, (readable(name, key) for key in indexes[name].values()))),
            foreign_keys=tuple(foreign_keys[name]),
            comment="" if is_view else comment or "",  # a view's is always the word VIEW
            is_view=bool(is_view),
        )
        for name, is_view, comment in sorted(map(tuple, ask(_TABLES)))
        if columns[name]
    )
    return Schema("mysql", tuple(tables))


def _type_text(written: str) -> str:
    kind, bracket, labels = written.partition("(")
    if kind in ("enum", "set"):
        return kind.upper() + bracket + labels
    return _DISPLAY_WIDTH.sub("", written.upper())


def read_marks(connection: sqlalchemy.Connection, schema: Schema) -> dict[str, str]:
    """Returns digests by name. A function, or a view whose text the user cannot see, changes with every table."""
    ask = connection.exec_driver_sql
    changes = {row[0]: row[1] for row in ask(_CHANGES)}
    own: dict[str, list[object]] = defaultdict(list)
    for table in schema.tables:
        own[table.name.lower()] += [table, changes.get(table.name)]
    views = {name.lower(): text for name, text in ask(_VIEWS)}
    functions = {name.lower(): text for name, text in ask(_FUNCTIONS)}
    for name, text in [*views.items(), *functions.items()]:
        own[name].append(text)
    reads = {name: names_read(text, "mysql", own) & own.keys() if text else set(own) for name, text in views.items()}
    reads |= {name: set(own) for name in functions}
    digests = {name: digest_of(parts) for name, parts in own.items()}

    def mark(name: str) -> str:
        reached, waiting = set(), {name}
        while waiting:
            reached |= waiting
            waiting = {other for one in waiting for other in reads.get(one, ())} - reached
        return digest_of([digests[one] for one in sorted(reached)])[:16]

    return {name: mark(name) for name in own}
