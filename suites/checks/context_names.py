"""Finds tables and columns that the context or its semantic model names and no database has."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from urllib.parse import urlsplit

from sqlglot import exp

from sqljury.core.domain.context import Context, LogicalTable, SemanticModel, Term
from sqljury.core.domain.database import Database
from sqljury.core.errors import SqlJuryError, suggestion
from sqljury.core.messages import Words, msg
from sqljury.core.prompt.base_tables import physical_table
from sqljury.core.prompt.defined_tables import defined_columns
from sqljury.core.prompt.schema_text import context_keys
from sqljury.core.sql.parse import parse
from sqljury.suites.checks.gold import Finding


def unknown_names(context: Context, databases: Collection[Database], line: int) -> Iterator[Finding]:
    known: dict[str, None] = {}
    for table in (table for database in databases for table in database.schema.tables):
        for column in [(), *((column.name,) for column in table.columns)]:
            known |= dict.fromkeys(context_keys(table, *column))
    for part, names in (("descriptions", context.descriptions), ("samples", context.samples)):
        for name in names:
            if name.casefold() not in known:
                cause = msg(
                    "{name} in the context's `{part}` is no table or column, so it is never sent.", name=name, part=part
                )
                yield Finding("unknown name", cause, suggestion(name, known), line=line)
    if context.semantic and databases:
        for fault in semantic_faults(context.semantic, list(databases)):
            yield Finding("unknown name", *fault, line=line)


def unknown_by_database(context: Context, databases: Mapping[str, Database], line: int) -> Iterator[Finding]:
    for name, descriptions in context.descriptions_by_database.items():
        if name in databases:
            yield from unknown_names(Context(descriptions=descriptions), [databases[name]], line)
        else:
            cause = msg("No question is on the database {name}, so its descriptions are never sent.", name=name)
            yield Finding("unknown name", cause, suggestion(name, databases), line=line)


def semantic_faults(model: SemanticModel, databases: Sequence[Database]) -> Iterator[tuple[Words, Words]]:
    """Yields the cause and the fix of each unknown name. A table has to be in only one of the databases."""
    columns: dict[str, set[str]] = {}
    for table in model.tables:
        if any(_is_elsewhere(table, database) for database in databases):
            continue
        try:
            columns[table.name.casefold()] = _columns(table, databases)
        except SqlJuryError as error:
            yield (
                msg("In the semantic model, {cause}.", cause=error.words),
                error.hint_words or msg("Correct its base_table."),
            )
    names = _Names(model, columns)
    dialects = ["snowflake", *(database.schema.dialect for database in databases)]
    checked = [table for table in model.tables if table.name.casefold() in columns]
    for table in checked:
        for term in table.terms:
            yield from names.faults(_named(term, f"{table.name}.{term.name}"), term.expr, table, dialects, term)
        for key in table.primary_key:
            yield from names.faults(msg("the primary key of {table}", table=table.name), key, table, dialects)
        for join in model.relationships:
            for side, name in enumerate((join.left, join.right)):
                for pair in join.columns if name.casefold() == table.name.casefold() else ():
                    yield from names.faults(
                        msg("the join of {left} to {right}", left=join.left, right=join.right),
                        pair[side],
                        table,
                        dialects,
                    )
    for term in model.metrics:
        yield from names.faults(_named(term, term.name), term.expr, None, dialects, term)


def _named(term: Term, name: str) -> str:
    return f"{term.kind} {name}"  # the kind is the file's own key


def _is_elsewhere(table: LogicalTable, database: Database) -> bool:
    """Whether it is in a schema of the warehouse other than the URL's, of which nothing is known."""
    if not (database.schema.folds_to_upper and table.namespace):
        return False
    return table.namespace.casefold() != urlsplit(database.source.location).path.rpartition("/")[2].casefold()


def _columns(table: LogicalTable, databases: Sequence[Database]) -> set[str]:
    known = [found.name for database in databases for found in database.schema.tables]
    cause = msg(
        "table {table} stands for {other_table}, which the database does not have",
        table=table.name,
        other_table=table.table,
    )
    error, names = SqlJuryError(cause, suggestion(table.table.lower(), known)), set[str]()
    for database in databases:
        if physical := physical_table(table, database.schema):
            names.update(column.name.casefold() for column in physical.columns)
        elif table.definition:
            try:
                names.update(column.name.casefold() for column in defined_columns(table, database.schema))
            except SqlJuryError as unreadable:
                error = unreadable
    if not names:
        raise error
    return names


class _Names:
    """What an expression may name: its table's columns and other terms, and another table's after a dot."""

    def __init__(self, model: SemanticModel, columns: dict[str, set[str]]) -> None:
        self._model, self._columns = model, columns
        self._tables = {table.name.casefold(): table for table in model.tables}

    def faults(
        self, what: Words, text: str, table: LogicalTable | None, dialects: list[str], term: Term | None = None
    ) -> Iterator[tuple[Words, Words]]:
        own = self._of(table, term)
        if text.casefold() in own:  # a name with spaces is often left without quotes
            return
        for first, *rest in dict.fromkeys(_paths(text, dialects)):
            name, known = first, own
            if rest and first.casefold() not in own:
                is_own = table and first.casefold() == table.table.casefold()
                owner = self._tables.get(first.casefold(), table if is_own else None)
                if owner and owner.name.casefold() not in self._columns:
                    continue
                name, known = (rest[0], self._of(owner, term)) if owner else (first, set(self._tables))
            if name.casefold() not in known:
                cause = msg(
                    "In the semantic model, {what} names {names}, which is no column or term.",
                    what=what,
                    names=".".join([first, *rest]),
                )
                yield cause, suggestion(name.casefold(), sorted(known))

    def _of(self, table: LogicalTable | None, but: Term | None) -> set[str]:
        if table is None:
            terms = [*self._model.metrics, *(term for each in self._model.tables for term in each.terms)]
            return {term.name.casefold() for term in terms if term is not but}
        return self._columns[table.name.casefold()] | {term.name.casefold() for term in table.terms if term is not but}


def _paths(text: str, dialects: list[str]) -> list[tuple[str, ...]]:
    """Returns the dotted names in an expression, apart from those of a subquery, which has tables of its own."""
    tree = next(filter(None, (parse(f"SELECT ({text}\n)", dialect) for dialect in dialects)), None)
    found = tree.find_all(exp.Column) if tree else ()
    return [tuple(part.name for part in c.parts) for c in found if c.parent_select is tree and not c.is_star]
