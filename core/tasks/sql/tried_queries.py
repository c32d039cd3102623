"""In a worker: runs a query that a model writes on the way to its answer, and gives the first rows as text."""

import re
from difflib import SequenceMatcher

from msgspec.structs import replace
from sqlglot import exp

from sqljury.core.domain.cells import shown
from sqljury.core.domain.database import Database, TableInfo
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.engines.transpiled import why_not_a_query
from sqljury.core.messages import Words, listed, map_plain_text, msg
from sqljury.core.sql.lexer import without_comments
from sqljury.core.sql.parse import SQLGLOT_FAULTS, parse
from sqljury.core.tasks.sql.confine import forbidden_reads, with_readable_columns
from sqljury.core.tasks.sql.results import QueryRunner

_LONGEST_CELL = 500
_NAMES_SUGGESTED = 5

Rows = tuple[Table, int, str]  # the first rows, how many there are, and the SQL that ran


def run_for_analyst(database: Database, tables: tuple[TableInfo, ...], sql: str, most: int) -> Rows | QueryFailure:
    """Runs an analyst's query. `tables` have only the readable columns."""
    schema = database.schema
    tree = parse(sql, schema.dialect)
    if tree is None:
        return _refused(msg("the SQL was refused: it does not parse as one query"))
    if others := list(dict.fromkeys(forbidden_reads(tree, sql, tables, database))):
        message = msg(
            "the SQL was refused: it reads {tables}, outside this tool's semantic model ({allowed})",
            tables=listed(others),
            allowed=listed([table.name for table in tables], 8),
        )
        return _refused(message)
    held = _held_to_columns(tree, sql, tables, database)
    return held if isinstance(held, QueryFailure) else _first_rows(QueryRunner(database), tables, held, most)


def run_exploring(
    database: Database, tables: tuple[TableInfo, ...], sql: str, most: int, counted: int
) -> tuple[Rows | QueryFailure, float]:
    """Runs a query, which stops after `counted` rows unless it has a LIMIT, and gives the seconds that it took."""
    dialect = database.schema.dialect
    tree = parse(sql, dialect)
    # A file with nothing hidden needs only the engine's sandbox. A server has other schemas, its users and settings.
    if database.source.is_url or tables != database.schema.tables:
        if tree is None:
            return why_not_a_query(sql, dialect), 0
        if other := next(forbidden_reads(tree, sql, tables, database), None):
            return _no_such_table(other, tables), 0
        if isinstance(held := _held_to_columns(tree, sql, tables, database), QueryFailure):
            return held, 0
        sql = held
    limited = sql
    if isinstance(tree, exp.Select | exp.SetOperation) and not any(map(tree.args.get, ("limit", "offset", "locks"))):
        end = len(without_comments(sql, dialect).replace(";", " ").rstrip())
        limited = f"{sql[:end]}\nLIMIT {counted + 1}"
    runner = QueryRunner(database)
    found = _first_rows(runner, tables, limited, most)
    return found if isinstance(found, QueryFailure) else (*found[:2], sql), runner.seconds(limited)


def _held_to_columns(
    tree: exp.Query, sql: str, tables: tuple[TableInfo, ...], database: Database
) -> str | QueryFailure:
    """The SQL as it was written or, if a table has columns that may not be read, rewritten to leave them out."""
    own = {(table.namespace, table.name): table for table in tables}
    parts = ((whole, own.get((whole.namespace, whole.name), whole)) for whole in database.schema.tables)
    narrowed = {whole: part for whole, part in parts if whole.columns != part.columns}
    try:
        if narrowed and (held := with_readable_columns(tree.copy(), narrowed, database)) != tree:
            return held.sql(database.schema.dialect, comments=False)
    except SQLGLOT_FAULTS:
        return _refused(msg("the SQL was refused: it cannot be held to the semantic model's columns"))
    return sql


def _first_rows(runner: QueryRunner, tables: tuple[TableInfo, ...], sql: str, most: int) -> Rows | QueryFailure:
    found = runner.run(sql)
    if isinstance(found, QueryFailure):
        return replace(found, message=_without_hidden_names(found.message, sql, tables, runner.database))
    rows = [tuple(None if cell is None else _cut(shown(cell)) for cell in row) for row in found.rows[:most]]
    return Table(found.columns, rows), len(found.rows), sql


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…"


def _refused(why: Words) -> QueryFailure:
    return QueryFailure(Outcome.SQL_ERROR, why)


def _no_such_table(name: str, tables: tuple[TableInfo, ...]) -> QueryFailure:
    """Reads the same for a hidden table as for one that does not exist."""
    wanted = name[:100].casefold()
    nearest = sorted(tables, key=lambda table: -SequenceMatcher(None, wanted, table.name.casefold()).ratio())
    message = msg(
        "the SQL was refused: {name} is not among the tables that can be read. The nearest are {nearest}.",
        name=name[:100],
        nearest=listed([table.full_name for table in nearest[:_NAMES_SUGGESTED]], _NAMES_SUGGESTED),
    )
    return _refused(message)


def _without_hidden_names(error: Words, sql: str, tables: tuple[TableInfo, ...], database: Database) -> Words:
    """An engine's error may suggest a table, or name one behind a view. Names that the model has already seen stay."""
    known = {name.casefold() for table in tables for name in (table.name, *(one.name for one in table.columns))}
    hidden = sorted({table.name.casefold() for table in database.schema.tables} - known, key=len, reverse=True)
    if not hidden:
        return error
    names = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, hidden))})(?!\w)", re.IGNORECASE)
    written = set(names.findall(sql.casefold()))
    return map_plain_text(error, lambda text: names.sub(lambda m: m[0] if m[0].casefold() in written else "…", text))
