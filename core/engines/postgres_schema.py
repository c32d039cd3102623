"""The tables, views, keys and comments that a PostgreSQL role can read, from the server's catalog."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy

from sqljury.core.domain.database import ColumnInfo, ForeignKey, Schema, TableInfo
from sqljury.core.engines.base import literal
from sqljury.core.sql.dialects import written

# A partition is left out where a table above it can be read in its place.
_TABLES = """
WITH readable AS (
  SELECT c.oid, nspname, relname, relkind, relispartition
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p', 'f', 'v', 'm') AND relispopulated AND nspname !~ '^(pg_|information_schema$)'
    AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
)
SELECT oid, coalesce(nullif(nspname, current_schema()), ''), relname, relkind = 'v', obj_description(oid, 'pg_class')
FROM readable r
WHERE NOT relispartition OR NOT EXISTS (
  SELECT FROM pg_partition_ancestors(r.oid) a WHERE a.relid <> r.oid AND a.relid IN (SELECT oid FROM readable)
)
ORDER BY 2, 3
"""
_COLUMNS = """
SELECT attrelid, attnum, attname, atttypid, format_type(atttypid, atttypmod), attnotnull,
  col_description(attrelid, attnum)
FROM pg_attribute
WHERE attrelid = ANY (CAST(:tables AS oid[])) AND attnum > 0 AND NOT attisdropped
  AND has_column_privilege(attrelid, attnum, 'SELECT')
ORDER BY attnum
"""
_KEYS = """
SELECT conrelid, contype, conkey, confrelid, confkey FROM pg_constraint
WHERE conrelid = ANY (CAST(:tables AS oid[])) AND contype IN ('p', 'u', 'f') ORDER BY conname
"""
_TYPE = """
SELECT typnamespace = 'pg_catalog'::regnamespace, typtype, typcategory = 'A',
  coalesce(nullif(typbasetype, 0), typelem), format_type(coalesce(nullif(typbasetype, 0), typelem), typtypmod),
  ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder), typrelid
FROM pg_type t WHERE oid = :type
"""
_FIELDS = """
SELECT attname, atttypid, format_type(atttypid, atttypmod) FROM pg_attribute
WHERE attrelid = :type AND attnum > 0 AND NOT attisdropped ORDER BY attnum
"""


def read_schema(connection: sqlalchemy.Connection) -> Schema:
    found = connection.execute(sqlalchemy.text(_TABLES)).all()
    names = {oid: (namespace, name) for oid, namespace, name, *_ in found}
    shown = {"tables": list(names)}
    types = _Types(connection)
    columns: dict[int, dict[int, ColumnInfo]] = defaultdict(dict)
    for oid, number, name, type_oid, type_, not_null, comment in connection.execute(sqlalchemy.text(_COLUMNS), shown):
        columns[oid][number] = ColumnInfo(name, types.text(type_oid, type_), not_null, comment or "")

    def readable(oid: int, numbers: list[int]) -> tuple[str, ...]:
        """The names of a key's columns, or none if the role cannot read them all."""
        return tuple(columns[oid][n].name for n in numbers) if set(numbers) <= columns[oid].keys() else ()

    keys, foreign_keys = defaultdict(list), defaultdict(list)
    for oid, kind, numbers, parent, parent_numbers in connection.execute(sqlalchemy.text(_KEYS), shown):
        own = readable(oid, numbers)
        if own and kind != "f":
            keys[oid, kind].append(own)
        elif own and (references := readable(parent, parent_numbers)):
            foreign_keys[oid].append(ForeignKey(own, names[parent][1], references, names[parent][0]))
    tables = (
        TableInfo(
            name,
            tuple(columns[oid].values()),
            namespace=namespace,
            primary_key=next(iter(keys[oid, "p"]), ()),
            unique=tuple(keys[oid, "u"]),
            foreign_keys=tuple(foreign_keys[oid]),
            comment=comment or "",
            is_view=is_view,
        )
        for oid, namespace, name, is_view, comment in found
    )
    return Schema("postgres", tuple(tables))


class _Types:
    """Spells out a user's own types, whose names say nothing of their labels, fields or base type."""

    def __init__(self, connection: sqlalchemy.Connection) -> None:
        self._connection = connection
        self._rows: dict[tuple[str, int], Sequence[Any]] = {}

    def text(self, oid: int, name: str) -> str:
        ((is_built_in, kind, is_array, inner, inner_name, labels, relation),) = self._ask(_TYPE, oid)
        if is_built_in:
            return name.upper().replace("CHARACTER VARYING", "VARCHAR").replace("CHARACTER", "CHAR")
        if kind == "d":
            return self.text(inner, inner_name)
        if kind == "e":
            return f"ENUM({', '.join(map(literal, labels))})"
        if kind == "c":
            fields = self._ask(_FIELDS, relation)
            listed = (f"{written(Schema('postgres'), field)} {self.text(*type_)}" for field, *type_ in fields)
            return f"ROW({', '.join(listed)})"
        return f"{self.text(inner, inner_name)}[]" if is_array else name

    def _ask(self, query: str, oid: int) -> Sequence[Any]:
        if (query, oid) not in self._rows:
            self._rows[query, oid] = self._connection.execute(sqlalchemy.text(query), {"type": oid}).all()
        return self._rows[query, oid]
