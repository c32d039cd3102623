"""The agent's analyst tool, which turns a question into SQL over a semantic model's tables and columns."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from sqlglot import exp

from sqljury.core.domain.agent import Call, Need
from sqljury.core.domain.context import LogicalTable, Relationship
from sqljury.core.domain.database import Database, TableInfo
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg
from sqljury.core.models.replies.extract import extract_sql
from sqljury.core.prompt.base_tables import physical_table
from sqljury.core.prompt.build import Prompter
from sqljury.core.prompt.hidden import HiddenTables
from sqljury.core.sql.parse import parse
from sqljury.core.tasks.sandbox import Sandbox
from sqljury.core.tasks.task import Ask
from sqljury.core.tasks.tool_loop import Tool, ToolResult, failed
from sqljury.core.workers.pool import Pool


class Analyst(Tool):
    """Has the model under test write SQL for a question, shown only the columns in use, and holds the SQL to them."""

    parameter = "question"
    asks_model = True

    def __init__(self, name: str, tables: Sequence[LogicalTable], suite: Suite, database: Database, pool: Pool) -> None:
        self.name = name
        self.description = "Answers a question in plain language by running SQL. It can read only these tables:\n"
        self.description += "\n".join(map(_described, tables))
        joins = suite.context.semantic.relationships if suite.context.semantic else ()
        found = [(table, _physical(table, suite, database)) for table in tables]
        self.readable = readable_tables(found, joins, database.schema.dialect)
        self._sandbox = Sandbox(database, self.readable, pool)
        shown = replace(database, schema=replace(database.schema, tables=self.readable))
        self.prompter = Prompter(_narrowed(suite, tables), dict.fromkeys(suite.sources, shown))

    async def use(self, question: str, case: Case, ask: Ask) -> ToolResult:
        call = Call(self.name, question)
        asked = replace(case, question=question, translations=(case.question, *case.translations))
        reply = await ask(self.prompter.request(asked))
        if reply.fault:
            return ToolResult(call, fault=reply.fault)
        if reply.truncated:
            return failed(call, msg("its SQL was cut off"))
        if not (sql := extract_sql(reply.text)):
            return failed(call, msg("no SQL was written: {reply}", reply=" ".join(reply.text[:300].split())))
        return await self._sandbox.run_as_analyst(replace(call, sql=sql))


def analysts(suite: Suite, database: Database, pool: Pool, split: bool) -> list[Analyst]:
    suite = replace(suite, context=HiddenTables(suite.context, None, database.schema).context)
    tables = suite.context.semantic.tables if suite.context.semantic else ()
    groups: dict[str, list[LogicalTable]] = {}
    for table in tables:
        groups.setdefault(Need(table.name, is_table=True).tool(split), []).append(table)
    return [Analyst(name, group, suite, database, pool) for name, group in groups.items()]


def _described(table: LogicalTable) -> str:
    return f"- {table.name} ({', '.join(term.name for term in table.terms)}). {table.description}".strip()


def _physical(table: LogicalTable, suite: Suite, database: Database) -> TableInfo:
    if found := physical_table(table, database.schema):
        return found
    if table.definition:
        message = msg(
            "{path}: an agent's tool cannot be held to {table}, which a query defines.",
            path=suite.path,
            table=table.name,
        )
        raise SqlJuryError(message, msg("Make that query a view, and name the view as its base_table."))
    message = msg(
        "{path}: the semantic model reads {table}, which is not in {location}.",
        path=suite.path,
        table=table.table,
        location=database.source.location,
    )
    raise SqlJuryError(message, msg("Correct its base_table, or name another database with --database."))


def _narrowed(suite: Suite, tables: Sequence[LogicalTable]) -> Suite:
    context, model = suite.context, suite.context.semantic
    if model is None or len(tables) == len(model.tables):
        return suite
    # Examples, joins and derived metrics would speak of the other tables.
    model = replace(model, tables=tuple(tables), verified=(), metrics=())
    return replace(suite, context=replace(context, semantic=model, examples=(), relationships=()))


def readable_tables(
    tables: Sequence[tuple[LogicalTable, TableInfo]], joins: Sequence[Relationship], dialect: str
) -> tuple[TableInfo, ...]:
    used: dict[TableInfo, set[str]] = {}
    for logical, physical in tables:
        used.setdefault(physical, set()).update(_used(logical, joins, dialect))

    def shown(table: str, columns: tuple[str, ...]) -> bool:
        wanted = set(map(str.casefold, columns))
        return any(found.name == table.rpartition(".")[2] and wanted <= names for found, names in used.items())

    return tuple(
        replace(
            table,
            columns=tuple(column for column in table.columns if column.name.casefold() in names),
            primary_key=table.primary_key if shown(table.name, table.primary_key) else (),
            unique=tuple(key for key in table.unique if shown(table.name, key)),
            foreign_keys=tuple(
                key for key in table.foreign_keys if shown(table.name, key.columns) and shown(key.table, key.references)
            ),
        )
        for table, names in used.items()
    )


def _used(table: LogicalTable, joins: Sequence[Relationship], dialect: str) -> Iterator[str]:
    own = {table.name.casefold(), table.table.casefold()}
    for term in table.terms:
        # Semantic models are often written for Snowflake. What parses neither way is taken for a column's name.
        tree = parse(f"SELECT ({term.expr})", dialect) or parse(f"SELECT ({term.expr})", "snowflake")
        yield term.expr.casefold()
        for column in tree.find_all(exp.Column) if tree else ():
            first, *rest = (part.name.casefold() for part in column.parts)
            yield rest[0] if rest and first in own else first
    keys = list(table.primary_key)
    for join in joins:
        for side, name in enumerate((join.left, join.right)):
            keys += [pair[side] for pair in join.columns if name.casefold() == table.name.casefold()]
    # A key that names a term stands for that term's expression, and not for a column of the same name.
    yield from set(map(str.casefold, keys)) - {term.name.casefold() for term in table.terms}
