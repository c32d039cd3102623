"""Logical tables that a query defines, rewritten over the database's own tables."""

from sqlglot import exp
from sqlglot.optimizer.qualify import qualify

from sqljury.core.domain.context import LogicalTable
from sqljury.core.domain.database import ColumnInfo, Schema, TableInfo
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg
from sqljury.core.prompt.base_tables import table_named
from sqljury.core.sql.dialects import needs_quotes
from sqljury.core.sql.parse import SQLGLOT_FAULTS, parse


def defining_query(table: LogicalTable, schema: Schema) -> exp.Query:
    """The definition, with each table and column named as this database names it."""
    return _localised(table, schema)[0]


def defined_columns(table: LogicalTable, schema: Schema) -> tuple[ColumnInfo, ...]:
    """The columns that the definition returns. Only those that it passes on from a table have a type."""
    query, sources = _localised(table, schema)
    stored = {column.name.lower(): column for source in sources for column in source.columns}
    aliases = {alias.alias.lower(): ColumnInfo(_stored(alias, schema), "") for alias in query.find_all(exp.Alias)}
    for node in query.find_all(exp.Table):
        node.set("db", None)
    known: dict[str, object] = {s.name: {column.name: "UNKNOWN" for column in s.columns} for s in sources}
    try:
        # As DuckDB, which ignores letter case.
        names = qualify(query, dialect="duckdb", schema=known, validate_qualify_columns=False).named_selects
    except SQLGLOT_FAULTS as error:
        raise SqlJuryError(
            msg("the definition of {table} cannot be read: {error}", table=table.name, error=error)
        ) from None
    return tuple(column for name in names if (column := aliases.get(name.lower()) or stored.get(name.lower())))


def identifier(name: str, schema: Schema) -> exp.Identifier:
    return exp.to_identifier(name, quoted=needs_quotes(name, schema))


def _localised(table: LogicalTable, schema: Schema) -> tuple[exp.Query, list[TableInfo]]:
    parsed = parse(table.definition, "snowflake")
    if parsed is None:
        raise SqlJuryError(msg("the definition of {table} is not a single query in Snowflake's SQL", table=table.name))
    query, sources = parsed.copy(), []
    ctes = {cte.alias.lower() for cte in query.find_all(exp.CTE)}
    for node in query.find_all(exp.Table):
        if not isinstance(node.this, exp.Identifier) or (not node.db and node.name.lower() in ctes):
            continue
        if (source := table_named(node.name, node.db, schema)) is None:
            raise SqlJuryError(
                msg(
                    "the definition of {table} reads {node}, which the database does not have",
                    table=table.name,
                    node=node.name,
                )
            )
        sources.append(source)
        node.set("this", identifier(source.name, schema))
        node.set("db", identifier(source.namespace, schema) if source.namespace else None)
        node.set("catalog", None)
    spelt = {column.name.lower(): column.name for source in sources for column in source.columns}
    for column in query.find_all(exp.Column):
        column.set("db", None)
        column.set("catalog", None)
        if column.name.lower() in spelt:
            column.set("this", identifier(spelt[column.name.lower()], schema))
    return query, sources


def _stored(alias: exp.Alias, schema: Schema) -> str:
    if alias.args["alias"].quoted:
        return alias.alias
    return alias.alias.upper() if schema.folds_to_upper else alias.alias.lower()
