"""Holds a model's query to the tables and columns that it may read. To the query, no other table exists."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from sqlglot import Dialect, exp

from sqljury.core.domain.database import Database, TableInfo
from sqljury.core.prompt.scope import DEFAULT_NAMESPACES
from sqljury.core.sql.lineage import table_node

# The table functions that make rows of their arguments alone.
_MAKES_ROWS = re.compile(
    r"range|generate_\w+|generator|sequence|repeat|unnest|flatten|json_tree|regexp_matches"
    r"|jsonb?_(each|array_elements|object_keys|to_record|path_query)\w*|\w*(split|string)_to_table"
)
# The functions that read a table or the catalog by a name or a number, wherever they stand.
_READS_BY_NAME = re.compile(
    r"query(_table)?|\w+_to_xml\w*|dblink\w*|ts_(stat|rewrite)|pragma_\w+|duckdb_\w+|histogram_values"
    r"|pg_(?!typeof)\w+|(to_)?reg(class|type|proc)\w*|(obj|col|shobj)_description|has_\w+_privilege|format_type"
    r"|get_ddl|system\$\w+|identifier|json_serialize_plan"
)
_CATALOGS = {"information_schema", "pg_catalog", "system", "temp"}
_COMMENT_THAT_RUNS = re.compile(r"/\*M?!")  # in MySQL


class _Mention(NamedTuple):
    node: exp.Expr
    catalog: str
    namespace: str
    name: str


def forbidden_reads(tree: exp.Query, sql: str, tables: tuple[TableInfo, ...], database: Database) -> Iterator[str]:
    """Yields all that the query reads besides these tables and its own CTEs."""
    allowed, dialect = {(table.namespace, table.name) for table in tables}, database.schema.dialect
    for mention in _mentions(tree):
        # Inside an inner WITH, MariaDB takes the name of an outer CTE for a table's.
        may_be_table = not _cte_of(mention, dialect) or (dialect == "mysql" and _meant(mention, database))
        if may_be_table and not _is_dual(mention, dialect):
            meant = _meant(mention, database)
            if not meant or any((table.namespace, table.name) not in allowed for table in meant):
                yield ".".join(filter(None, mention[1:]))
    for node in tree.walk():
        if _is_an_odd_source(node) or (isinstance(node, exp.ObjectIdentifier) and node.name.casefold() != "oid"):
            yield node.sql()
        elif isinstance(node, exp.Func):
            name = (node.name if isinstance(node, exp.Anonymous) else node.sql_name()).casefold()
            is_source = isinstance(node.parent, exp.Table | exp.Lateral | exp.TableFromRows) and node.arg_key == "this"
            makes_rows = _MAKES_ROWS.fullmatch(name) or isinstance(
                node, exp.GenerateSeries | exp.Explode | exp.JSONTable
            )
            if (is_source and not makes_rows) or _READS_BY_NAME.fullmatch(name):
                yield f"{name}()"
        elif isinstance(node, exp.DataType) and node.this is exp.DType.USERDEFINED and dialect == "postgres":
            # Each table is also a type, which has its columns.
            name = node.sql(dialect).rpartition(".")[2].strip('"').casefold()
            hidden = (one for one in database.schema.tables if (one.namespace, one.name) not in allowed)
            if _READS_BY_NAME.fullmatch(name) or any(table.name.casefold() == name for table in hidden):
                yield name
    if dialect == "mysql":
        yield from _COMMENT_THAT_RUNS.findall(sql)


def with_readable_columns(tree: exp.Query, narrowed: dict[TableInfo, TableInfo], database: Database) -> exp.Query:
    """Points every mention of a narrowed table at a CTE of its readable columns, so nothing can reach the rest.

    The query's own CTEs get new names too, so that none stands in for a table inside the new ones.
    """
    ctes = list(tree.find_all(exp.CTE))
    renamed = {id(cte): f"own_cte_{number}" for number, cte in enumerate(ctes)}
    shadows: dict[TableInfo, str] = {}
    written = set()
    for mention in list(_mentions(tree)):
        node = mention.node
        if own := _cte_of(mention, database.schema.dialect):
            new = renamed[id(own)]
        elif hidden := [table for table in _meant(mention, database) if table in narrowed]:
            new = shadows.setdefault(hidden[0], f"readable_{len(shadows)}")
        else:
            continue
        if isinstance(node, exp.Table) and not node.alias:
            node.set("alias", exp.TableAlias(this=node.this.copy()))
        written.add((mention.namespace.casefold(), mention.name.casefold()))
        node.set("this", exp.to_identifier(new))
        for part in ("table", "db", "catalog"):
            node.set(part, None)
    for column in tree.find_all(exp.Column):
        if (column.db.casefold(), column.table.casefold()) in written:
            column.set("db", None)
            column.set("catalog", None)
    for cte in ctes:
        cte.args["alias"].set("this", exp.to_identifier(renamed[id(cte)]))
    for table, name in shadows.items():
        columns: list[exp.Expr] = [exp.column(column.name, quoted=True) for column in narrowed[table].columns]
        query = exp.select(*columns or [exp.null().as_("nothing", quoted=True)]).from_(table_node(table))
        clause = tree.args.get("with_") or exp.With()
        shadow = exp.CTE(this=query, alias=exp.TableAlias(this=exp.to_identifier(name)))
        clause.set("expressions", [shadow, *clause.expressions])
        tree.set("with_", clause)
    return tree


def _cte_of(mention: _Mention, dialect: str) -> exp.CTE | None:
    """The CTE that the name is sure to mean. In any doubt it counts as a table's, and is checked as one."""
    node: exp.Expr | None = None if mention.namespace else mention.node
    while node and (parent := node.parent):
        in_scope: list[exp.CTE] = []
        if isinstance(parent, exp.With) and isinstance(node, exp.CTE):
            is_sqlite = dialect == "sqlite"  # which needs no RECURSIVE, and lets a CTE read a later one
            recurs = (parent.recursive or is_sqlite) and _is_in_recursive_term(mention.node, node)
            others = parent.expressions[: None if is_sqlite else node.index]
            in_scope = [cte for cte in others if cte is not node] + ([node] if recurs else [])
        elif (clause := parent.args.get("with_")) and clause is not node:
            in_scope = clause.expressions
        for cte in in_scope:
            if _is_same_name(cte.args["alias"].this, mention.node.this, dialect):
                return cte
        node = parent
    return None


def _is_in_recursive_term(node: exp.Expr, cte: exp.CTE) -> bool:
    """Anywhere else in its own body, DuckDB takes a CTE's name for the table's."""
    body = cte.this.unnest()
    is_recursive = isinstance(body, exp.Union) and not body.args.get("by_name")
    return is_recursive and any(inner is node for inner in body.expression.walk())


def _is_same_name(one: exp.Expr, other: exp.Expr, dialect: str) -> bool:
    if not (isinstance(one, exp.Identifier) and isinstance(other, exp.Identifier)):
        return False
    return _stored(one, dialect) == _stored(other, dialect)


def _stored(name: exp.Identifier, dialect: str) -> str:
    """The name as the engine looks it up. Most engines fold only ASCII letters."""
    fold = Dialect.get_or_raise(dialect).normalize_identifier
    return re.sub("[A-Za-z]+", lambda part: fold(exp.to_identifier(part[0], quoted=name.quoted)).name, name.name)


def _is_dual(mention: _Mention, dialect: str) -> bool:
    is_bare = not mention.namespace and not mention.node.this.args.get("quoted")
    return dialect == "mysql" and is_bare and mention.name.casefold() == "dual"


def _mentions(tree: exp.Query) -> Iterator[_Mention]:
    for node in tree.walk():
        if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
            yield _Mention(node, node.catalog, node.db, node.name)
        elif isinstance(node, exp.In) and isinstance(field := node.args.get("field"), exp.Column):
            yield _Mention(field, "", field.table, field.name)  # SQLite's `x IN table`


def _is_an_odd_source(node: exp.Expr) -> bool:
    """What stands in a table's place and is no plain name, such as a string, could be neither checked nor shadowed."""
    if isinstance(node.parent, exp.In) and node.arg_key == "field":
        return not isinstance(node, exp.Column | exp.Array)
    takes_a_table = isinstance(node.parent, exp.Table | exp.TableFromRows | exp.Summarize | exp.Describe | exp.Pivot)
    is_known = isinstance(node, exp.Identifier | exp.Func | exp.Table | exp.Query | exp.Values)
    return takes_a_table and node.arg_key == "this" and not is_known


def _meant(mention: _Mention, database: Database) -> list[TableInfo]:
    """The tables that the name may mean."""
    schema, namespace = database.schema, mention.namespace.casefold()
    named = [table for table in schema.tables if table.name.casefold() == mention.name.casefold()]
    if mention.catalog and not _is_own_place(mention.catalog, database):
        return []
    found = [table for table in named if table.namespace.casefold() == namespace]
    if not found and (not namespace or _is_own_place(namespace, database)):
        found = [table for table in named if not table.namespace] or named
    if len(found) > 1 and isinstance(mention.node.this, exp.Identifier):  # they differ only in letter case
        return [table for table in found if table.name == _stored(mention.node.this, schema.dialect)] or found
    return found


def _is_own_place(name: str, database: Database) -> bool:
    """Whether a catalog's or a schema's name stands for the one whose tables are stored with no namespace."""
    if not database.source.is_url:
        return name.casefold() not in _CATALOGS
    url = urlsplit(database.source.location)
    parts = [url.netloc.rpartition("@")[2], *unquote(url.path).split("/"), *(text for _, text in parse_qsl(url.query))]
    own = {word.casefold() for part in parts for word in re.split("[=,]", part) if word}
    return name.casefold() in own | {DEFAULT_NAMESPACES.get(database.schema.dialect, "")}
