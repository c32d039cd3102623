"""The agent's tools: an analyst for each semantic model, and a search for each collection."""

import asyncio
import re
import sqlite3
import threading
import unicodedata
from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from sqlglot import exp

from sqljury.core.domain.agent import Call, Collection, Document, Need
from sqljury.core.domain.context import LogicalTable, Relationship
from sqljury.core.domain.database import Database, TableInfo
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg
from sqljury.core.models.replies.extract import extract_sql
from sqljury.core.prompt.base_tables import physical_table
from sqljury.core.prompt.build import Prompter
from sqljury.core.prompt.hidden import Hidden
from sqljury.core.sql.parse import parse
from sqljury.core.tasks.sandbox import Sandbox
from sqljury.core.tasks.task import Ask
from sqljury.core.tasks.tool_loop import Tool, ToolResult, failed
from sqljury.core.workers.pool import Pool

_MOST_DOCUMENTS = 4
_LONGEST_DOCUMENT = 4000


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
        readable = visible(found, joins, database.schema.dialect)
        self.readable = readable
        self._sandbox = Sandbox(database, readable, pool)
        shown = replace(database, schema=replace(database.schema, tables=readable))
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


class Search(Tool):
    parameter = "query"

    def __init__(self, collection: Collection) -> None:
        self.name = Need(collection.name).tool(split=False)
        self.description = f"Full-text search that returns the best {_MOST_DOCUMENTS}. {collection.description}"
        self._index = Index(collection.documents)

    async def use(self, query: str, case: Case, ask: Ask) -> ToolResult:
        found = await asyncio.to_thread(self._index.search, query, _MOST_DOCUMENTS)
        text = "\n\n".join(f"[{d.id}] {d.title}\n{d.text[:_LONGEST_DOCUMENT]}" for d in found)
        call = Call(self.name, query, documents=tuple(Document(d.id, d.title) for d in found))
        return ToolResult(call, text or "No document matches.")


def analysts(suite: Suite, database: Database, pool: Pool, split: bool) -> list[Analyst]:
    suite = replace(suite, context=Hidden(suite.context, None, database.schema).context)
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


def visible(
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


_MOST_QUERY_TERMS = 200
_KANJI = "\u3005\u3400-\u9fff\uf900-\ufaff"
# Japanese has no spaces, so a run of kanji, of katakana or of hiragana is the nearest thing to a word.
_RUN = re.compile(f"([{_KANJI}]+)|([\u30a1-\u30fa\u30fc]+)|([\u3041-\u3096]+)")


class Index:
    """Built by the first search. Safe to share between threads."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    def search(self, query: str, most: int) -> list[Document]:
        words = list(dict.fromkeys(re.findall(r"\w+", terms(query))))[:_MOST_QUERY_TERMS]
        if not words:
            return []
        with self._lock:
            self._connection = self._connection or self._build()
            # Quoted, so that no word is read as one of FTS5's operators.
            found = self._connection.execute(
                "SELECT rowid FROM documents(?) ORDER BY bm25(documents, 2, 1), rowid LIMIT ?",
                (" OR ".join(f'"{word}"' for word in words), most),
            )
            return [self._documents[position] for (position,) in found]

    def _build(self) -> sqlite3.Connection:
        connection = sqlite3.connect(":memory:", check_same_thread=False)
        connection.execute("CREATE VIRTUAL TABLE documents USING fts5(title, text, content='', tokenize='porter')")
        rows = ((position, terms(d.title), terms(d.text)) for position, d in enumerate(self._documents))
        with connection:
            connection.executemany("INSERT INTO documents (rowid, title, text) VALUES (?, ?, ?)", rows)
        return connection


def terms(text: str) -> str:
    """Japanese as pairs of characters, and each kanji alone too. FTS5's own trigrams would miss 返品."""
    return _RUN.sub(_pairs, unicodedata.normalize("NFKC", text))


def _pairs(run: re.Match[str]) -> str:
    text = run[0]
    pairs = [text[start : start + 2] for start in range(len(text) - 1)]
    return f" {' '.join([*pairs, *(run[1] or '')])} "
