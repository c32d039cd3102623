"""In a worker: runs an analyst's query, unless it reads beyond its semantic model's tables."""

import re
from collections.abc import Iterator

from sqlglot import exp

from sqljury.core.domain.cells import listed, shown
from sqljury.core.domain.database import Database, Schema, TableInfo
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.parsing import parse
from sqljury.core.tasks.sql.results import Results

_MAKES_ROWS = {"range", "generate_series", "unnest", "json_each", "json_tree"}
_READS_BY_NAME = re.compile(r"query(_table)?|\w+_to_xml\w*|dblink\w*|ts_stat|pragma_\w+|duckdb_\w+|histogram_values")
_LONGEST_CELL = 500


def run_confined(
    database: Database, tables: tuple[TableInfo, ...], sql: str, most: int
) -> tuple[Table, int] | QueryFailure:
    """The first rows as text, and how many there are."""
    tree = parse(sql, database.schema.dialect)
    if tree is None:
        return QueryFailure(Outcome.SQL_ERROR, "refused: the SQL does not parse as one query")
    if outside := list(dict.fromkeys(_outside(tree, tables, database.schema))):
        own = listed([table.name for table in tables], 8)
        message = f"refused: the SQL reads {listed(outside)}, outside this tool's semantic model ({own})"
        return QueryFailure(Outcome.SQL_ERROR, message)
    found = Results(database).run(sql)
    if isinstance(found, QueryFailure):
        return found
    rows = [tuple(None if cell is None else shown(cell)[:_LONGEST_CELL] for cell in row) for row in found.rows[:most]]
    return Table(found.columns, rows), len(found.rows)


def _outside(tree: exp.Query, tables: tuple[TableInfo, ...], schema: Schema) -> Iterator[str]:
    own_names = {cte.alias.casefold() for cte in tree.find_all(exp.CTE)}
    for namespace, name in _read(tree):
        # A CTE that takes a real table's name counts as that table, since its body may read it.
        meant = _meant(namespace.casefold(), name.casefold(), schema)
        is_cte = not namespace and name.casefold() in own_names
        if any(table not in tables for table in meant) or not (meant or is_cte):
            yield name


def _read(tree: exp.Query) -> Iterator[tuple[str, str]]:
    for node in tree.walk():
        if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
            yield node.db, node.name
        elif isinstance(node, exp.In) and isinstance(field := node.args.get("field"), exp.Column):
            yield field.table, field.name  # SQLite's `x IN table`
        elif isinstance(node, exp.Func):
            name = (node.name if isinstance(node, exp.Anonymous) else node.sql_name()).casefold()
            is_source = isinstance(node.parent, exp.Table | exp.Lateral) and node.arg_key == "this"
            makes_rows = name in _MAKES_ROWS or isinstance(node, exp.GenerateSeries | exp.Explode)
            if (is_source and not makes_rows) or _READS_BY_NAME.fullmatch(name):
                yield "", f"{name}()"


def _meant(namespace: str, name: str, schema: Schema) -> list[TableInfo]:
    named = [table for table in schema.tables if table.name.casefold() == name]
    exact = [table for table in named if table.namespace.casefold() == namespace]
    return exact or [table for table in named if not table.namespace] or named
