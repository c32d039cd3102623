"""Finds the database's table behind a semantic model's logical one."""

from sqljury.core.domain.context import LogicalTable
from sqljury.core.domain.database import Schema, TableInfo


def physical_table(logical: LogicalTable, schema: Schema) -> TableInfo | None:
    """The table behind a logical one, unless a query defines it. A local copy may go by the logical name."""
    if logical.definition:
        return None
    return table_named(logical.table, logical.namespace, schema) or table_named(logical.name, logical.namespace, schema)


def table_named(name: str, namespace: str, schema: Schema) -> TableInfo | None:
    """The table of this name. The namespace only chooses among namesakes, since a local copy often has none."""
    name, namespace = name.strip('"').casefold(), namespace.strip('"').casefold()
    found = [table for table in schema.tables if table.name.casefold() == name]
    if len(found) > 1:
        found = [t for t in found if t.namespace.casefold() == namespace] or [t for t in found if not t.namespace]
    return found[0] if found else None
