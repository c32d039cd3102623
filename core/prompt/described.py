"""A database's schema with what a context's dbt project and `descriptions_by_database` say of it."""

from msgspec.structs import replace

from sqljury.core.domain.context import Context
from sqljury.core.domain.database import Schema, TableInfo
from sqljury.core.prompt.dbt import documented
from sqljury.core.prompt.schema_text import context_keys


def described_schema(context: Context, database: str, schema: Schema) -> Schema:
    """`schema` is the whole of the database that the suite calls `database`, with no table hidden yet."""
    if context.dbt:
        schema = documented(context.dbt, schema).schema
    said = {name.casefold(): text for name, text in context.descriptions_by_database.get(database, {}).items()}

    def described(table: TableInfo) -> TableInfo:
        def comment(own: str, *column: str) -> str:
            return next((said[key] for key in context_keys(table, *column) if key in said), own)

        columns = tuple(replace(column, comment=comment(column.comment, column.name)) for column in table.columns)
        return replace(table, comment=comment(table.comment), columns=columns)

    return replace(schema, tables=tuple(map(described, schema.tables))) if said else schema
