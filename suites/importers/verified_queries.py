"""A semantic model's verified queries as cases, rewritten to run on the physical tables."""

from contextlib import closing

from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError

from sqljury.core.domain.context import LogicalTable, SemanticModel, Term
from sqljury.core.domain.database import Database, Schema, TableInfo
from sqljury.core.domain.suite import Case
from sqljury.core.domain.table import QueryFailure
from sqljury.core.engines.connect import connect
from sqljury.core.errors import SqlJuryError
from sqljury.core.parsing import parse
from sqljury.core.prompt.semantic_text import physical_table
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
        raise SqlJuryError("it is not a single query in Snowflake's SQL")
    query = parsed.copy()
    logical = {table.name.lower(): table for table in model.tables}
    names = {identifier.name.lower() for identifier in query.find_all(exp.Identifier)}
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
        if spelt_out and (base := next((t for t in model.tables if t.table.lower() == name), None)):
            table.replace(_table(_physical(base, schema), table.alias or table.name))
        elif target := logical.get(name.removeprefix("__")):
            cte = f"__{target.name.lower()}"
            if cte not in defined and cte not in needed:
                needed[cte] = _definition(target, schema, names, every_term)
            table.replace(exp.table_(cte, alias=table.alias or (table.name if name != cte else None)))
    added = [exp.CTE(this=body, alias=exp.TableAlias(this=exp.to_identifier(cte))) for cte, body in needed.items()]
    if added:
        recursive = any(clause.recursive for clause in query.find_all(exp.With))
        query.set("with_", exp.With(expressions=[*added, *query.ctes], recursive=recursive))
    try:
        return query.sql(schema.dialect, pretty=True, unsupported_level=ErrorLevel.RAISE)
    except SqlglotError as error:
        raise SqlJuryError(f"it cannot be written in {schema.dialect}: {error}") from None


def _definition(table: LogicalTable, schema: Schema, names: set[str], every_term: bool) -> exp.Select:
    physical = _physical(table, schema)
    terms = {term.name.lower(): term for term in table.terms if term.kind != "metric"}
    selected: list[exp.Expr] = []
    for name, term in terms.items():
        if name in names or (every_term and term.kind != "filter"):
            meaning = _meaning(term, terms, physical, ())
            same = isinstance(meaning, exp.Column) and meaning.name.lower() == name
            selected.append(meaning if same else exp.alias_(meaning, term.name))
    if not every_term:
        # Real verified queries also use physical columns that the model gives no term.
        selected += [exp.column(c.name) for c in physical.columns if c.name.lower() in names - terms.keys()]
    return exp.select(*selected or [exp.Star()]).from_(_table(physical, ""))


def _meaning(term: Term, terms: dict[str, Term], physical: TableInfo, within: tuple[str, ...]) -> exp.Expr:
    """The term's expression over physical columns alone. It may be written over other terms."""
    parsed = parse(f"SELECT {term.expr}", _DIALECT)
    if not isinstance(parsed, exp.Select) or len(parsed.selects) != 1 or len(within) > 8:
        raise SqlJuryError(f"the expression of {term.name} cannot be read")
    types = {column.name.lower(): column.type.lower() for column in physical.columns}
    within = (*within, term.name.lower())

    def resolve(node: exp.Expr) -> exp.Expr:
        if not isinstance(node, exp.Column):
            return node
        name = node.name.lower()
        if name not in types and name in terms and name not in within:
            return exp.paren(_meaning(terms[name], terms, physical, within))
        if name not in types:
            raise SqlJuryError(f"{term.name} needs {node.name}, which table {physical.name} does not have")
        return exp.column(node.this)

    meaning = parsed.selects[0].transform(resolve)
    # A local copy may keep the time of day, and then BETWEEN would drop most of the last day.
    if term.is_date and isinstance(meaning, exp.Column) and types[meaning.name.lower()].startswith("timestamp"):
        return exp.cast(meaning, "date")
    return meaning


def _physical(table: LogicalTable, schema: Schema) -> TableInfo:
    physical = physical_table(table, schema)
    if physical is None:
        raise SqlJuryError(f"the database has no table {table.table}")
    return physical


def _table(physical: TableInfo, alias: str) -> exp.Table:
    renamed = alias if alias and alias.lower() != physical.name.lower() else None
    return exp.table_(physical.name, db=physical.namespace or None, alias=renamed)
