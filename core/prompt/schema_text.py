"""Writes a database's schema, as CREATE statements, and its semantic model as the text that a model reads."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

from sqljury.core.domain.context import Context, LogicalTable, SemanticModel, Term
from sqljury.core.domain.database import Schema, TableInfo
from sqljury.core.errors import SqlJuryError
from sqljury.core.prompt.base_tables import physical_table
from sqljury.core.sql.dialects import written

_LONGEST_OVERVIEW = 2000  # characters, or about 100 names


def overview(schema: Schema) -> str:
    """Stands for the schema when a model explores: the tables' names while they are few, or else their number."""
    names = ", ".join(written(schema, table.namespace, table.name) for table in schema.tables)
    if len(names) <= _LONGEST_OVERVIEW:
        return f"Tables: {names}"
    return f"The database has {len(schema.tables)} tables. Find those that you need with list_tables."


def schema_text(schema: Schema, context: Context) -> str:
    return "\n\n".join(map(statement_writer(schema, context), schema.tables))


def statement_writer(schema: Schema, context: Context) -> Callable[[TableInfo], str]:
    """Returns a function that gives a table's CREATE statement, and writes each only once."""
    samples = {name.casefold(): values for name, values in context.samples.items()}
    return cache(lambda table: _create_statement(table, schema, context, samples))


def context_keys(table: TableInfo, *column: str) -> list[str]:
    """What a context may call a table or its column, the most exact first."""
    name = ".".join((table.name, *column)).casefold()
    return [f"{table.namespace.casefold()}.{name}", name] if table.namespace else [name]


def sample_text(values: Iterable[str]) -> str:
    return "e.g. " + ", ".join(map(repr, values))


def one_line(text: str) -> str:
    return " ".join(text.split())


def _create_statement(table: TableInfo, schema: Schema, context: Context, samples: dict[str, tuple[str, ...]]) -> str:
    def comment(own: str, *column: str, accepted: str = "") -> str:
        described = one_line(own) if context.comments else ""
        values = next((samples[key] for key in context_keys(table, *column) if key in samples), ())
        said = "; ".join(filter(None, [described, sample_text(values) if values else accepted]))
        return f"  -- {said}" if said else ""

    parts = []
    for column in table.columns:
        declared = f"{written(schema, column.name)} {column.type}".strip() + (" NOT NULL" if column.not_null else "")
        parts.append((declared, comment(column.comment, column.name, accepted=column.accepted)))
    if context.keys:
        parts += [(key, "") for key in _keys(table, schema)]
    lines = [f"  {part}{',' if n < len(parts) else ''}{said}" for n, (part, said) in enumerate(parts, 1)]
    kind = "VIEW" if table.is_view else "TABLE"
    head = f"CREATE {kind} {written(schema, table.namespace, table.name)} ({comment(table.comment)}"
    return "\n".join([head, *lines, ");"])


def _keys(table: TableInfo, schema: Schema) -> list[str]:
    def listed(names: tuple[str, ...]) -> str:
        return f" ({', '.join(written(schema, name) for name in names)})" if names else ""

    keys = [f"PRIMARY KEY{listed(table.primary_key)}"] if table.primary_key else []
    keys += [f"UNIQUE{listed(columns)}" for columns in table.unique if columns != table.primary_key]
    for key in table.foreign_keys:
        target = written(schema, key.namespace, key.table)
        keys.append(f"FOREIGN KEY{listed(key.columns)} REFERENCES {target}{listed(key.references)}")
    return keys


def semantic_text(model: SemanticModel, schema: Schema) -> str:
    """The model as text. Verified queries are left to the caller, who knows which case is asked."""
    shown = {table.name.casefold(): table for table in model.tables}
    joins = []
    for join in model.relationships:
        if (left := shown.get(join.left.casefold())) and (right := shown.get(join.right.casefold())):
            pairs = " AND ".join(f"{left.name}.{one} = {right.name}.{other}" for one, other in join.columns)
            joins.append(f"- {pairs} ({join.remark})" if join.remark else f"- {pairs}")
    parts = [
        f"Semantic model {model.name}. Its names are business terms: "
        "in SQL, write the table or the expression that each one stands for.",
        model.description,
        *(_table_text(table, schema) for table in shown.values()),
        "\n".join(["Derived metrics:", *map(_term_text, model.metrics)]) if model.metrics else "",
        "\n".join(["Joins:", *joins]) if joins else "",
        model.instructions,
    ]
    return "\n\n".join(filter(None, parts))


def _table_text(table: LogicalTable, schema: Schema) -> str:
    key = f"key: {', '.join(table.primary_key)}" if table.primary_key else ""
    head = _described(f"{table.name} = {_base_text(table, schema)}", table.description, table.synonyms, key)
    return "\n".join([head, *map(_term_text, table.terms)])


def _base_text(table: LogicalTable, schema: Schema) -> str:
    if table.definition:
        from sqljury.core.prompt.defined_tables import defining_query

        with suppress(SqlJuryError):  # `check` says why
            return f"query ({defining_query(table, schema).sql(schema.dialect, comments=False)})"
        return f"query ({table.definition})"
    if physical := physical_table(table, schema):
        return f"table {written(schema, physical.namespace, physical.name)}"
    # Only the URL's schema is read from a warehouse, and a query can reach the others.
    return f"table {table.namespace}.{table.table}" if table.namespace else f"table {table.table}"


def _term_text(term: Term) -> str:
    meaning = "" if term.expr.casefold() == term.name.casefold() else f" = {one_line(term.expr)}"
    meaning += ", as a DATE" if term.is_date else ""
    samples = sample_text(term.samples) if term.samples else ""
    return _described(f"- {term.kind} {term.name}{meaning}", term.description, term.synonyms, samples)


def _described(head: str, description: str, synonyms: tuple[str, ...], more: str) -> str:
    also = f"also called {', '.join(synonyms)}" if synonyms else ""
    said = "; ".join(filter(None, [one_line(description).removesuffix("."), also, more]))
    return f"{head}  -- {said}" if said else head
