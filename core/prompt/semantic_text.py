"""A semantic model as text for a prompt."""

from sqljury.core.domain.context import LogicalTable, Relationship, SemanticModel, Term
from sqljury.core.domain.database import Schema
from sqljury.core.errors import SqlJuryError
from sqljury.core.prompt.base_tables import physical_table
from sqljury.core.prompt.schema_text import one_line, sample_text
from sqljury.core.sql.dialects import written


def semantic_text(model: SemanticModel, schema: Schema) -> str:
    """The model as text. Verified queries are left to the caller, who knows which case is asked."""
    shown = {table.name.casefold(): table for table in model.tables}
    joins = [
        _join_text(join, shown[join.left.casefold()], shown[join.right.casefold()])
        for join in model.relationships
        if {join.left.casefold(), join.right.casefold()} <= shown.keys()
    ]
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
        return f"query ({_definition_text(table, schema)})"
    if physical := physical_table(table, schema):
        return f"table {written(schema, physical.namespace, physical.name)}"
    # Only the URL's schema is read from a warehouse, and a query can reach the others.
    return f"table {table.namespace}.{table.table}" if table.namespace else f"table {table.table}"


def _definition_text(table: LogicalTable, schema: Schema) -> str:
    from sqljury.core.prompt.defined_tables import defining_query

    try:
        return defining_query(table, schema).sql(schema.dialect, comments=False)
    except SqlJuryError:  # `check` says why
        return table.definition


def _term_text(term: Term) -> str:
    meaning = "" if term.expr.casefold() == term.name.casefold() else f" = {one_line(term.expr)}"
    meaning += ", as a DATE" if term.is_date else ""
    samples = sample_text(term.samples) if term.samples else ""
    return _described(f"- {term.kind} {term.name}{meaning}", term.description, term.synonyms, samples)


def _described(head: str, description: str, synonyms: tuple[str, ...], more: str) -> str:
    also = f"also called {', '.join(synonyms)}" if synonyms else ""
    said = "; ".join(filter(None, [one_line(description).removesuffix("."), also, more]))
    return f"{head}  -- {said}" if said else head


def _join_text(join: Relationship, left: LogicalTable, right: LogicalTable) -> str:
    pairs = " AND ".join(f"{left.name}.{one} = {right.name}.{other}" for one, other in join.columns)
    return f"- {pairs} ({join.remark})" if join.remark else f"- {pairs}"
