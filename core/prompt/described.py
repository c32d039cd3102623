"""A database's schema with a context's descriptions as the comments of its tables and columns."""

from msgspec.structs import replace

from sqljury.core.domain.context import Context
from sqljury.core.domain.database import Schema, TableInfo
from sqljury.core.prompt.dbt import dbt_database
from sqljury.core.prompt.schema_text import context_keys


def described_schema(context: Context, database: str, schema: Schema) -> Schema:
    """Returns the schema as dbt, `descriptions_by_database` and `descriptions` describe it, each over the one before.

    `schema` is the whole of the database that the suite calls `database`, with no table hidden yet.
    """
    if context.dbt:
        schema = dbt_database(context.dbt, schema).schema
    schema = _with_comments(schema, context.descriptions_by_database.get(database, {}))
    return _with_comments(schema, context.descriptions)


def _with_comments(schema: Schema, descriptions: dict[str, str]) -> Schema:
    said = {name.casefold(): text for name, text in descriptions.items()}

    def described(table: TableInfo) -> TableInfo:
        def comment(own: str, *column: str) -> str:
            return next((said[key] for key in context_keys(table, *column) if key in said), own)

        columns = tuple(replace(column, comment=comment(column.comment, column.name)) for column in table.columns)
        return replace(table, comment=comment(table.comment), columns=columns)

    return replace(schema, tables=tuple(map(described, schema.tables))) if said else schema
