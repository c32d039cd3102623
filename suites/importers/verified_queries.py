"""A semantic model's verified queries as cases, rewritten to run on the physical tables."""

from contextlib import closing

from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError

from sqljury.core.domain.context import LogicalTable, SemanticModel, Term
from sqljury.core.domain.database import Database, Schema, TableInfo
from sqljury.core.domain.suite import Case
from sqljury.core.domain.table import QueryFailure
from sqljury.core.engines.connect import connect
from sqljury.core.engines.transpiled import mended
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg
from sqljury.core.prompt.base_tables import physical_table, table_named
from sqljury.core.prompt.defined_tables import defined_columns, defining_query, identifier
from sqljury.core.sql.parse import parse
from sqljury.suites.importers.output import with_unique_ids

_DIALECT = "snowflake"


def verified_cases(model: SemanticModel, database: Database) -> tuple[list[Case], list[str]]:
    """The cases whose golds run on the database, and why each of the others is left out."""
    cases, left_out = [], []
    with closing(connect(database.source)) as engine:
        for query in model.verified:
            try:
                gold = physical_sql(query.sql, model, database.schema)
            except SqlJuryError as error:
                left_out.append(f"{query.name}: {error.message}")
                continue
            if isinstance(result := engine.run(gold), QueryFailure):
                left_out.append(f"{query.name}: {result.message}")
            else:
                cases.append(Case(query.name, query.question, (gold,), database.source.location))
    return with_unique_ids(cases), left_out


def physical_sql(sql: str, model: SemanticModel, schema: Schema) -> str:
    """Each logical table that the query reads becomes a CTE, with the terms that the query uses."""
    parsed = parse(sql, _DIALECT)
    if parsed is None:
        raise SqlJuryError(msg("it is not a single query in Snowflake's SQL"))
    query = parsed.copy()
    logical = {table.name.lower(): table for table in model.tables}
    names = {found.name.lower(): found for found in query.find_all(exp.Identifier)}
    every_term = any(selected.is_star for select in query.find_all(exp.Select) for selected in select.selects)
    defined = {cte.alias.lower() for cte in query.find_all(exp.CTE)}
    needed: dict[str, exp.Expr] = {}
    for table in list(query.find_all(exp.Table)):
        name = table.name.lower()
        owner = table.find_ancestor(exp.CTE)
        inside = owner.alias.lower() if owner else ""
        if not table.db and name in defined and name != inside:
            continue
        # Cortex Analyst writes out `__name` itself, over the warehouse's tables.
        spelt_out = table.db or (inside.startswith("__") and inside[2:] in logical)
        base = next((t for t in model.tables if t.table.lower() == name and not t.definition), None)
        if spelt_out and (physical := _physical(base, schema) if base else table_named(name, table.db, schema)):
            table.replace(_table(physical, table.alias or table.name, schema))
        elif target := logical.get(name.removeprefix("__")):
            cte = f"__{target.name.lower()}"
            if cte not in defined and cte not in needed:
                needed[cte] = _cte_body(target, model, schema, names, every_term)
            table.replace(exp.table_(cte, alias=table.alias or (table.name if name != cte else None)))
    added = [exp.CTE(this=body, alias=exp.TableAlias(this=exp.to_identifier(cte))) for cte, body in needed.items()]
    if added:
        recursive = any(clause.recursive for clause in query.find_all(exp.With))
        query.set("with_", exp.With(expressions=[*added, *query.ctes], recursive=recursive))
    try:
        query = query if schema.dialect == _DIALECT else mended(query, _DIALECT)
        return query.sql(schema.dialect, pretty=True, unsupported_level=ErrorLevel.RAISE)
    except SqlglotError as error:
        raise SqlJuryError(
            msg("it cannot be written in {dialect}: {error}", dialect=schema.dialect, error=error)
        ) from None


def _cte_body(
    table: LogicalTable, model: SemanticModel, schema: Schema, names: dict[str, exp.Identifier], every_term: bool
) -> exp.Select:
    """Selects the terms among `names`, spelt as the query does."""
    source: exp.Expr
    if table.definition:
        source, found = defining_query(table, schema).subquery("defined"), defined_columns(table, schema)
    else:
        physical = _physical(table, schema)
        source, found = _table(physical, "", schema), physical.columns
    columns = {column.name.lower(): column for column in found}
    terms = {term.name.lower(): term for term in table.terms if term.kind != "metric"}
    others = {other.name.lower() for other in model.tables} - {table.name.lower(), table.table.lower()}

    def meaning_of(term: Term, within: tuple[str, ...]) -> exp.Expr:
        """The term's expression over physical columns alone. It may be written over other terms."""
        parsed = parse(f"SELECT {term.expr}", _DIALECT)
        if not isinstance(parsed, exp.Select) or len(parsed.selects) != 1 or len(within) > 8:
            raise SqlJuryError(msg("the expression of {term} cannot be read", term=term.name))
        within = (*within, term.name.lower())

        def resolve(node: exp.Expr) -> exp.Expr:
            if not isinstance(node, exp.Column):
                return node
            name = node.name.lower()
            if node.table.lower() in others:
                raise SqlJuryError(
                    msg("{term} needs a join, to read {table}.{node}", term=term.name, table=node.table, node=node.name)
                )
            if name not in columns and name in terms and name not in within:
                return exp.paren(meaning_of(terms[name], within))
            if name not in columns:
                raise SqlJuryError(
                    msg(
                        "{term} needs {node}, which table {table} does not have",
                        term=term.name,
                        node=node.name,
                        table=table.table,
                    )
                )
            return exp.column(identifier(columns[name].name, schema))

        meaning = parsed.selects[0].transform(resolve)
        # A local copy may keep the time of day, and then BETWEEN would drop most of the last day.
        type_ = columns[meaning.name.lower()].type if isinstance(meaning, exp.Column) else ""
        return exp.cast(meaning, "date") if term.is_date and type_.lower().startswith("timestamp") else meaning

    selected = [
        _named(meaning_of(term, ()), names.get(name) or exp.to_identifier(term.name))
        for name, term in terms.items()
        if name in names or (every_term and term.kind != "filter")
    ]
    if not every_term:
        # Real verified queries also use physical columns that the model gives no term.
        plain = [name for name in columns if name in names and name not in terms]
        selected += [_named(exp.column(identifier(columns[name].name, schema)), names[name]) for name in plain]
    return exp.select(*selected or [exp.Star()]).from_(source)


def _named(value: exp.Expr, name: exp.Identifier) -> exp.Expr:
    is_bare = isinstance(value, exp.Column) and not value.this.quoted and not name.quoted
    return value if is_bare and value.name.lower() == name.name.lower() else exp.alias_(value, name.copy())


def _physical(table: LogicalTable, schema: Schema) -> TableInfo:
    if physical := physical_table(table, schema):
        return physical
    raise SqlJuryError(msg("the database has no table {table}", table=table.table))


def _table(physical: TableInfo, alias: str, schema: Schema) -> exp.Table:
    name = identifier(physical.name, schema)
    renamed = alias if alias and (name.quoted or alias.lower() != physical.name.lower()) else None
    return exp.table_(name, db=identifier(physical.namespace, schema) if physical.namespace else None, alias=renamed)
