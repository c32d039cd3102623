"""In a worker: runs an analyst's query, held to its semantic model's tables and columns."""

import re
from collections.abc import Iterator

from sqlglot import exp

from sqljury.core.domain.cells import shown
from sqljury.core.domain.database import Database, Schema, TableInfo
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.messages import listed, msg
from sqljury.core.sql.parse import SQLGLOT_FAULTS, parse
from sqljury.core.tasks.sql.results import QueryRunner

_MAKES_ROWS = {"range", "generate_series", "unnest", "json_each", "json_tree"}
_READS_BY_NAME = re.compile(r"query(_table)?|\w+_to_xml\w*|dblink\w*|ts_stat|pragma_\w+|duckdb_\w+|histogram_values")
_LONGEST_CELL = 500


def run_confined(
    database: Database, tables: tuple[TableInfo, ...], sql: str, most: int
) -> tuple[Table, int, str] | QueryFailure:
    """The first rows as text, how many there are, and the SQL that ran. `tables` have only the readable columns."""
    schema = database.schema
    tree = parse(sql, schema.dialect)
    if tree is None:
        return QueryFailure(Outcome.SQL_ERROR, msg("the SQL was refused: it does not parse as one query"))
    own = {(table.namespace, table.name): table for table in tables}
    allowed = {table: own[key] for table in schema.tables if (key := (table.namespace, table.name)) in own}
    if outside := list(dict.fromkeys(_outside(tree, allowed, schema))):
        message = msg(
            "the SQL was refused: it reads {tables}, outside this tool's semantic model ({allowed})",
            tables=listed(outside),
            allowed=listed([table.name for table in tables], 8),
        )
        return QueryFailure(Outcome.SQL_ERROR, message)
    narrowed = {whole: part for whole, part in allowed.items() if whole.columns != part.columns}
    try:
        if (shadowed := _shadowed(tree.copy(), narrowed, schema)) != tree:
            sql = shadowed.sql(schema.dialect, comments=False)
    except SQLGLOT_FAULTS:
        message = msg("the SQL was refused: it cannot be held to the semantic model's columns")
        return QueryFailure(Outcome.SQL_ERROR, message)
    found = QueryRunner(database).run(sql)
    if isinstance(found, QueryFailure):
        return found
    rows = [tuple(None if cell is None else shown(cell)[:_LONGEST_CELL] for cell in row) for row in found.rows[:most]]
    return Table(found.columns, rows), len(found.rows), sql


def _shadowed(tree: exp.Query, narrowed: dict[TableInfo, TableInfo], schema: Schema) -> exp.Query:
    """Every mention of a narrowed table is pointed at a CTE of its readable columns, so nothing can reach the rest.

    The query's own CTEs get new names too: one that is out of scope then means nothing, and never a real table.
    """
    ctes = list(tree.find_all(exp.CTE))
    renamed = {cte.alias.casefold(): f"own_cte_{number}" for number, cte in enumerate(ctes)}
    shadows: dict[TableInfo, str] = {}
    written = set()
    for node, namespace, name in list(_mentions(tree)):
        meant = _meant(namespace.casefold(), name.casefold(), schema)
        if not namespace and name.casefold() in renamed and (not meant or _follows_its_cte(node, ctes)):
            new = renamed[name.casefold()]
        elif hidden := [table for table in meant if table in narrowed]:
            new = shadows.setdefault(hidden[0], f"readable_{len(shadows)}")
        else:
            continue
        if isinstance(node, exp.Table) and not node.alias:
            node.set("alias", exp.TableAlias(this=node.this.copy()))
        written.add((namespace.casefold(), name.casefold()))
        node.set("this", exp.to_identifier(new))
        for part in ("table", "db", "catalog"):
            node.set(part, None)
    for column in tree.find_all(exp.Column):
        if (column.db.casefold(), column.table.casefold()) in written:
            column.set("db", None)
            column.set("catalog", None)
    for cte in ctes:
        cte.args["alias"].set("this", exp.to_identifier(renamed[cte.alias.casefold()]))
    for table, name in shadows.items():
        columns: list[exp.Expr] = [exp.column(column.name, quoted=True) for column in narrowed[table].columns]
        source = exp.table_(table.name, table.namespace or None, quoted=True)
        query = exp.select(*columns or [exp.null().as_("nothing", quoted=True)]).from_(source)
        clause = tree.args.get("with_") or exp.With()
        shadow = exp.CTE(this=query, alias=exp.TableAlias(this=exp.to_identifier(name)))
        clause.set("expressions", [shadow, *clause.expressions])
        tree.set("with_", clause)
    return tree


def _follows_its_cte(node: exp.Expr, ctes: list[exp.CTE]) -> bool:
    """For a name that is both a table's and a CTE's. A wrong guess gives an error, and never a hidden column."""
    for cte in ctes:
        if cte.alias.casefold() == node.name.casefold() and cte.parent and cte.parent.parent:
            earlier = cte.parent.expressions[: (cte.index or 0) + 1]
            if _is_in(node, cte.parent.parent) and not any(_is_in(node, other) for other in earlier):
                return True
    return False


def _is_in(node: exp.Expr, outer: exp.Expr) -> bool:
    return node is outer or (node.parent is not None and _is_in(node.parent, outer))


def _outside(tree: exp.Query, tables: dict[TableInfo, TableInfo], schema: Schema) -> Iterator[str]:
    own_names = {cte.alias.casefold() for cte in tree.find_all(exp.CTE)}
    for namespace, name in _read(tree):
        # A CTE that takes a real table's name counts as that table, since its body may read it.
        meant = _meant(namespace.casefold(), name.casefold(), schema)
        is_cte = not namespace and name.casefold() in own_names
        if any(table not in tables for table in meant) or not (meant or is_cte):
            yield name


def _mentions(tree: exp.Query) -> Iterator[tuple[exp.Expr, str, str]]:
    for node in tree.walk():
        if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
            yield node, node.db, node.name
        elif isinstance(node, exp.In) and isinstance(field := node.args.get("field"), exp.Column):
            yield field, field.table, field.name  # SQLite's `x IN table`


def _read(tree: exp.Query) -> Iterator[tuple[str, str]]:
    yield from ((namespace, name) for _, namespace, name in _mentions(tree))
    for node in tree.walk():
        if _is_an_odd_source(node):
            yield "", node.sql()
        elif isinstance(node, exp.Func):
            name = (node.name if isinstance(node, exp.Anonymous) else node.sql_name()).casefold()
            is_source = isinstance(node.parent, exp.Table | exp.Lateral) and node.arg_key == "this"
            makes_rows = name in _MAKES_ROWS or isinstance(node, exp.GenerateSeries | exp.Explode)
            if (is_source and not makes_rows) or _READS_BY_NAME.fullmatch(name):
                yield "", f"{name}()"


def _is_an_odd_source(node: exp.Expr) -> bool:
    """What stands in a table's place and is no plain name, such as a string, could be neither checked nor shadowed."""
    if isinstance(node.parent, exp.In) and node.arg_key == "field":
        return not isinstance(node, exp.Column | exp.Array)
    takes_a_table = isinstance(node.parent, exp.Table | exp.Summarize | exp.Describe | exp.Pivot)
    is_known = isinstance(node, exp.Identifier | exp.Func | exp.Table | exp.Query | exp.Values)
    return takes_a_table and node.arg_key == "this" and not is_known


def _meant(namespace: str, name: str, schema: Schema) -> list[TableInfo]:
    named = [table for table in schema.tables if table.name.casefold() == name]
    exact = [table for table in named if table.namespace.casefold() == namespace]
    return exact or [table for table in named if not table.namespace] or named
