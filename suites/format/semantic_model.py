"""Snowflake's file for a semantic model or a semantic view, and the synonyms that it holds."""

import re

from pydantic import Field

from sqljury.core.domain.context import Example, LogicalTable, Relationship, SemanticModel, Term
from sqljury.core.errors import suggestion
from sqljury.core.messages import msg
from sqljury.suites.format.file import Section, Text
from sqljury.suites.format.opened_file import OpenedFile


class _Entry(Section, extra="ignore"):
    """Ignores unknown keys: Snowflake adds keys often, and real files carry many that mean nothing to a prompt."""


class _Named(_Entry):
    name: Text
    description: str = ""
    synonyms: list[str] = Field([])


class _Dimension(_Entry):
    dimension: Text


class _Term(_Named):
    expr: str = ""
    data_type: str = ""
    sample_values: list[str | None] = Field([])
    non_additive_dimensions: list[_Dimension | str] = Field([])


class _BaseTable(_Entry):
    namespace: str = Field("", alias="schema")
    table: str = ""
    definition: str = ""


class _Key(_Entry):
    columns: list[Text] = Field([])


class _Table(_Named):
    base_table: _BaseTable | None = None
    primary_key: _Key | None = None
    dimensions: list[_Term] = Field([])
    time_dimensions: list[_Term] = Field([])
    facts: list[_Term] = Field([])
    measures: list[_Term] = Field([])
    metrics: list[_Term] = Field([])
    filters: list[_Term] = Field([])


class _ColumnPair(_Entry):
    left_column: Text
    right_column: Text


class _Relationship(_Entry):
    left_table: Text
    right_table: Text
    relationship_columns: list[_ColumnPair]
    relationship_type: str = ""


class _Verified(_Entry):
    name: str = ""
    question: Text
    sql: Text


class _ModuleInstructions(_Entry):
    sql_generation: str = ""


class _Model(_Named):
    tables: list[_Table]
    metrics: list[_Term] = Field([])
    relationships: list[_Relationship] = Field([])
    verified_queries: list[_Verified] = Field([])
    custom_instructions: str = ""
    module_custom_instructions: _ModuleInstructions | None = None


def semantic_model_from(file: OpenedFile) -> SemanticModel:
    model = file.parse(_Model)
    names = [table.name.lower() for table in model.tables]
    for position, table in enumerate(model.tables):
        if (base := table.base_table) and bool(base.table.strip()) == bool(base.definition.strip()):
            cause = msg("a base table needs either `table` or `definition`.")
            raise file.error(("tables", position, "base_table"), cause, msg("Name a table, or write the query."))
    for position, join in enumerate(model.relationships):
        for key, name in (("left_table", join.left_table), ("right_table", join.right_table)):
            if name.lower() not in names:
                at = ("relationships", position, key)
                raise file.error(
                    at, msg("the model has no table named {name}.", name=repr(name)), suggestion(name, names)
                )
    for_sql = model.module_custom_instructions.sql_generation if model.module_custom_instructions else ""
    verified = enumerate(model.verified_queries, 1)
    return SemanticModel(
        name=model.name,
        tables=tuple(map(_table, model.tables)),
        description=model.description,
        instructions="\n".join(filter(None, [model.custom_instructions, for_sql])),
        relationships=tuple(map(_relationship, model.relationships)),
        verified=tuple(Example(one.question, one.sql, one.name or f"verified_{number}") for number, one in verified),
        metrics=tuple(_term("metric", term) for term in model.metrics),
    )


def synonyms_of(model: SemanticModel) -> list[tuple[str, tuple[str, ...]]]:
    """Each result column's name with its other names, the physical column's among them."""
    found = []
    for terms in (*(table.terms for table in model.tables), model.metrics):
        for term in terms:
            column = re.fullmatch(r"(?:\w+\.)?([^\W\d]\w*)", term.expr)
            renamed = (column[1],) if column and column[1].lower() != term.name.lower() else ()
            if term.kind != "filter" and (term.synonyms or renamed):
                found.append((term.name, (*term.synonyms, *renamed)))
    return found


def _table(table: _Table) -> LogicalTable:
    kinds = {
        "dimension": table.dimensions,
        "time dimension": table.time_dimensions,
        "fact": table.facts + table.measures,
        "metric": table.metrics,
        "filter": table.filters,
    }
    base = table.base_table or _BaseTable(schema="")
    return LogicalTable(
        name=table.name,
        table=base.table.strip() or table.name,
        namespace=base.namespace,
        description=table.description,
        synonyms=tuple(filter(None, table.synonyms)),
        primary_key=tuple(table.primary_key.columns) if table.primary_key else (),
        terms=tuple(_term(kind, term) for kind, terms in kinds.items() for term in terms),
        definition=base.definition.strip(),
    )


def _term(kind: str, term: _Term) -> Term:
    synonyms, samples = tuple(filter(None, term.synonyms)), tuple(filter(None, term.sample_values))
    is_date = term.data_type.lower() == "date"
    description = term.description
    if over := [each if isinstance(each, str) else each.dimension for each in term.non_additive_dimensions]:
        description = f"{description} It must not be added up over {', '.join(over)}.".strip()
    return Term(kind, term.name, term.expr or term.name, description, synonyms, samples, is_date)


def _relationship(join: _Relationship) -> Relationship:
    columns = tuple((pair.left_column, pair.right_column) for pair in join.relationship_columns)
    return Relationship(join.left_table, join.right_table, columns, join.relationship_type.replace("_", " "))
