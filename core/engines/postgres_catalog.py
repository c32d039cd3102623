"""Reads PostgreSQL's catalog: the schema that a role can use, and what shows that a table has changed."""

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


# A view changes with what it selects from, and a table with its partitions. The server does not record what
# a function reads, so the user's own functions change with every table.
_MARKS = """
WITH RECURSIVE own_schemas AS (
    SELECT oid, nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$)'
), relations AS (
    SELECT c.oid, nspname, relname, relkind, concat_ws(' ',
        pg_relation_filenode(c.oid), pg_stat_get_tuples_inserted(c.oid),
        pg_stat_get_tuples_updated(c.oid), pg_stat_get_tuples_deleted(c.oid),
        (SELECT md5(ev_action::text) FROM pg_rewrite WHERE ev_class = c.oid AND ev_type = '1'),
        (SELECT md5(string_agg(concat_ws(' ', attname, atttypid, atttypmod), ' ' ORDER BY attnum))
         FROM pg_attribute WHERE attrelid = c.oid)
    ) AS mark
    FROM pg_class c JOIN own_schemas n ON n.oid = relnamespace WHERE relkind IN ('r', 'p', 'v', 'm', 'f')
), everything AS (
    SELECT md5(string_agg(mark, ',' ORDER BY oid)) AS mark FROM relations
), functions AS (
    SELECT p.oid, nspname, proname,
        concat(md5(prosrc), CASE WHEN provolatile <> 'i' THEN (SELECT mark FROM everything) END) AS mark
    FROM pg_proc p JOIN own_schemas n ON n.oid = pronamespace
    WHERE NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e')
), named AS (
    SELECT oid, false AS is_function, nspname, relname AS name, pg_table_is_visible(oid) AS visible, mark FROM relations
    UNION ALL SELECT oid, true, nspname, proname, pg_function_is_visible(oid), mark FROM functions
), uses AS (
    SELECT inhparent AS outer_oid, inhrelid AS oid, false AS is_function FROM pg_inherits
    UNION SELECT ev_class, refobjid, refclassid = 'pg_proc'::regclass
    FROM pg_rewrite r JOIN relations v ON v.oid = ev_class AND relkind = 'v'
    JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid
    WHERE refclassid IN ('pg_class'::regclass, 'pg_proc'::regclass)
), reads AS (
    SELECT nspname, name, visible, oid, is_function FROM named
    UNION SELECT nspname, name, visible, u.oid, u.is_function
    FROM reads r JOIN uses u ON u.outer_oid = r.oid AND NOT r.is_function
)
SELECT lower(written), left(md5(string_agg(n.mark, ',' ORDER BY n.oid, n.is_function)), 16)
FROM reads r JOIN named n USING (oid, is_function),
    LATERAL (VALUES (r.nspname || '.' || r.name), (CASE WHEN r.visible THEN r.name::text END)) AS names (written)
WHERE written IS NOT NULL GROUP BY 1
"""


def read_marks(connection: sqlalchemy.Connection) -> dict[str, str]:
    """Returns digests by `schema.name`, and by `name` too for what the search path finds."""
    connection.exec_driver_sql("SET LOCAL jit = off")  # the planner takes this query for a huge one
    return {row[0]: row[1] for row in connection.exec_driver_sql(_MARKS)}
