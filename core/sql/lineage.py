"""Resolves the names in a query, and follows a column back through CTEs and subqueries to a table's column."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple, TypeGuard

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope

from sqljury.core.domain.database import ColumnInfo, Schema, TableInfo
from sqljury.core.sql.dialects import dialect_named


class BaseColumn(NamedTuple):
    """A column of a table. Names are in lower case, and `table` is empty when it cannot be told."""

    table: str
    name: str
    namespace: str = ""


Definition = exp.Expr | BaseColumn

_VARYING = (exp.Column, exp.AggFunc, exp.Window, exp.Anonymous, exp.Query, exp.Star)
_ONE_OF_ITS_VALUES = (
    exp.Min,
    exp.Max,
    exp.Avg,
    exp.Median,
    exp.AnyValue,
    exp.First,
    exp.Last,
    exp.Window,
    exp.IgnoreNulls,
)


class Output(NamedTuple):
    name: str
    definitions: tuple[Definition, ...]  # one for each branch of a set operation


@dataclass(eq=False)
class Source:
    """One use of a table, a CTE, a subquery or a table function in FROM."""

    alias: str
    node: exp.Expr
    scope: Scope  # whose FROM it stands in
    query: exp.Expr | None = None  # what gives its rows, unless it is a table
    table: TableInfo | None = None  # None if it is no table of the schema
    renamed: Sequence[str] = ()  # the names that its alias gives its first columns


class Reference(NamedTuple):
    """What a column in a query refers to. With no source and no item, the query does not say."""

    name: exp.Expr  # the part that names the column: parts before it qualify it, and parts after it are fields
    sources: Sequence[Source] = ()  # several if the name is ambiguous, or merged by USING
    item: exp.Expr | None = None  # the item of a select list that has this name as its alias


class Lineage:
    def __init__(self, tree: exp.Query, schema: Schema) -> None:
        self.tree = tree
        self.schema = schema
        self._outputs: dict[int, list[Output]] = {}
        self._constant: dict[int, bool] = {}
        self._sources: dict[int, list[Source]] = {}
        self._visible: dict[int, list[tuple[exp.Expr, list[Source]]]] = {}
        self._columns: dict[Source, list[Output]] = {}

    def result_columns(self, names: Sequence[str]) -> list[tuple[Definition, ...]]:
        """Returns the definitions of each column of a result that has these names."""
        outputs = self.outputs(self.tree)
        if len(outputs) == len(names):
            return [output.definitions for output in outputs]
        # USING, COLUMNS() or PIVOT changed the width, so only a name that occurs once is certain.
        named = [[output for output in outputs if output.name == name.lower()] for name in names]
        return [found[0].definitions if len(found) == 1 else () for found in named]

    def outputs(self, query: exp.Expr) -> list[Output]:
        """Returns the columns that a query gives, with each star expanded."""
        if id(query) not in self._outputs:
            self._outputs[id(query)] = []  # a recursive CTE finds this and stops
            self._outputs[id(query)] = list(self._find_outputs(query))
        return self._outputs[id(query)]

    def resolve(self, column: exp.Column) -> tuple[Definition, ...]:
        """Returns what a column stands for, one step back: a table's column, or an item of a select list."""
        name, found = column.name.lower(), self.refers_to(column)
        if found.item:
            return (found.item,)
        outputs = self.columns_of(found.sources[0]) if found.sources and found.name is column.this else []
        for output in outputs:
            if output.name == name:
                return output.definitions
        return (BaseColumn("", name),)

    def base_column(self, node: Definition) -> tuple[TableInfo, ColumnInfo] | None:
        """Returns the table and column that the node stands for unchanged, through any aliases, CTEs and subqueries."""
        seen: set[int] = set()  # a CTE may be defined by itself
        while isinstance(node, exp.Alias | exp.Paren | exp.Column) and id(node) not in seen:
            seen.add(id(node))
            found = self.resolve(node) if isinstance(node, exp.Column) else (node.this,)
            if len(found) != 1:
                return None
            node = found[0]
        if isinstance(node, BaseColumn) and (table := self.table_named(node.table, node.namespace)):
            return next(((table, column) for column in table.columns if column.name.lower() == node.name), None)
        return None

    def refers_to(self, column: exp.Column) -> Reference:
        """Looks a column up in its own query, and then in those around it."""
        parts, visible = column.parts, self._visible_from(column)
        for qualifier, name in pairwise(parts):
            alias = qualifier.name.lower()
            if named := [source for _, sources in visible for source in sources if source.alias.lower() == alias]:
                # SQLite looks further out when the nearest table with this alias lacks the column.
                fitting = [one for one in named if self._has(one, name) or not self.columns_of(one)] or named[:1]
                return Reference(name, [one for one in fitting if one.scope is fitting[0].scope])
        for query, sources in visible if len(parts) == 1 else ():
            is_sort_key = isinstance(column.parent, exp.Ordered) and column.parent.parent is query.args.get("order")
            holders = [one for one in sources if self._has(one, column)]
            if (is_sort_key or not holders) and (item := _aliased_item(query, column)):
                return Reference(column.this, item=item)
            if holders:
                return Reference(column.this, holders)
        return Reference(column.this)

    def is_string(self, column: exp.Column) -> bool:
        """Whether the engine takes this quoted name for a string, because no column has it."""
        if not dialect_named(self.schema.dialect).quoted_name_may_be_string:
            return False
        if column.table or not column.this.args.get("quoted"):
            return False
        found = self.refers_to(column)
        own = [source for _, sources in self._visible_from(column)[:1] for source in sources]
        return not found.sources and not found.item and all(map(self.columns_of, own))

    @cached_property
    def scopes(self) -> dict[int, Scope]:
        """The scope of each query and table function, by the id of its node, inner ones first."""
        try:
            return {id(scope.expression): scope for scope in traverse_scope(self.tree)}
        except SqlglotError:
            return {}

    def sources(self, scope: Scope) -> list[Source]:
        """Returns what a scope's FROM and JOINs read, in their order."""
        if id(scope) not in self._sources:
            self._sources[id(scope)] = [self._source(alias, node, scope) for alias, node in scope.references]
        return self._sources[id(scope)]

    def columns_of(self, source: Source) -> list[Output]:
        """Returns a source's columns. The list is empty when they are not known."""
        if source not in self._columns:
            outputs = self.outputs(source.query) if source.query else _outputs_of(source.table)
            names = [name.lower() for name in source.renamed]
            self._columns[source] = [
                *(Output(name, output.definitions) for name, output in zip(names, outputs, strict=False)),
                *outputs[len(names) :],
                *(Output(name, (BaseColumn("", name),)) for name in names[len(outputs) :]),  # of a table function
            ]
        return self._columns[source]

    def tables_read(self) -> set[str]:
        """Returns the names of the tables that the query reads."""
        return {node.name.lower() for node in self.table_nodes()}

    def table_named(self, name: str, namespace: str) -> TableInfo | None:
        """Returns the schema's table with this lower-case name, in the namespace if that has one."""
        return self._tables.get(f"{namespace}.{name}".lower()) or self._tables.get(name)

    def table_of(self, node: exp.Table) -> TableInfo | None:
        return self.table_named(node.name.lower(), node.db)

    def table_nodes(self) -> list[exp.Table]:
        """Returns each place where the query reads a table. A CTE that nothing uses reads nothing."""
        return list(self._table_nodes)

    @cached_property
    def _table_nodes(self) -> list[exp.Table]:
        ctes = {id(one.node): one.query for scope in self.scopes.values() for one in self.sources(scope)}
        read: list[exp.Table] = []
        queries: list[exp.Expr] = [self.tree]
        for query in queries:
            for node in filter(is_named_table, query.walk(prune=lambda node: isinstance(node, exp.With))):
                if (cte := ctes.get(id(node))) is None:
                    read.append(node)
                elif not any(cte is seen for seen in queries):
                    queries.append(cte)
        return read

    def is_constant(self, node: Definition) -> bool:
        """Whether the expression reads no data, directly or through a CTE, a subquery or VALUES."""
        if isinstance(node, BaseColumn):
            return False
        if id(node) not in self._constant:
            self._constant[id(node)] = False  # a recursive CTE finds this and stops
            if (same := self.same_as(node)) is not None:
                self._constant[id(node)] = self.is_constant(same)
            elif not isinstance(node, _VARYING):
                self._constant[id(node)] = all(map(self.is_constant, node.iter_expressions()))
        return self._constant[id(node)]

    def same_as(self, node: exp.Expr) -> Definition | None:
        """Returns the one expression that a name or a subquery stands for, or that an aggregate picks a value of."""
        if isinstance(node, _ONE_OF_ITS_VALUES):
            picked: exp.Expr = node.this
            return picked
        found: Sequence[Definition] = ()
        if isinstance(node, exp.Column):
            found = self.resolve(node)
        elif isinstance(node, exp.Query) and len(outputs := self.outputs(node)) == 1:
            found = outputs[0].definitions
        bare = [one.this if isinstance(one, exp.Alias) else one for one in found]
        return bare[0] if bare and all(one == bare[0] for one in bare) else None

    def stored_in(self, definitions: Sequence[Definition]) -> set[BaseColumn]:
        """Returns the tables' columns that these are made of."""
        columns = (node for node in self.nodes_in(definitions) if isinstance(node, exp.Column))
        found = (*definitions, *(one for column in columns for one in self.resolve(column)))
        return {one for one in found if isinstance(one, BaseColumn)}

    def nodes_in(self, definitions: Iterable[Definition]) -> list[exp.Expr]:
        """Returns every part of these expressions, and of those that their columns stand for."""
        nodes: dict[int, exp.Expr] = {}
        pending = list(definitions)
        while pending:
            node = pending.pop()
            if not isinstance(node, BaseColumn) and id(node) not in nodes:
                nodes[id(node)] = node
                pending += self.resolve(node) if isinstance(node, exp.Column) else node.iter_expressions()
        return list(nodes.values())

    def _find_outputs(self, query: exp.Expr) -> Iterator[Output]:
        if isinstance(query, exp.Subquery | exp.Lateral):
            yield from self.outputs(query.this)
        elif isinstance(query, exp.SetOperation):
            yield from self._combined(query)
        elif isinstance(query, exp.Values):
            for column in zip(*(row.expressions for row in query.expressions), strict=False):
                yield Output("", column)
        elif isinstance(query, exp.Select):
            for item in query.expressions:
                star = item.this if isinstance(item, exp.Column) else item
                if isinstance(star, exp.Star):
                    yield from self._expanded(query, star, item.text("table").lower())
                else:
                    yield Output(item.output_name.lower(), (item,))

    def _combined(self, query: exp.SetOperation) -> list[Output]:
        left, right = self.outputs(query.this), self.outputs(query.expression)
        if not isinstance(query, exp.Union):
            return left
        if query.args.get("by_name"):
            by_name: dict[str, tuple[Definition, ...]] = {}
            for output in left + right:
                by_name[output.name] = by_name.get(output.name, ()) + output.definitions
            return [Output(*item) for item in by_name.items()]
        if len(left) != len(right):
            return [Output(output.name, (BaseColumn("", output.name),)) for output in left] if right else left
        return [Output(a.name, a.definitions + b.definitions) for a, b in zip(left, right, strict=True)]

    def _expanded(self, select: exp.Select, star: exp.Star, qualifier: str) -> Iterator[Output]:
        left_out = {column.name.lower() for column in star.args.get("except_") or ()}
        replaced = {alias.alias.lower(): (alias,) for alias in star.args.get("replace") or ()}
        scope = self.scopes.get(id(select))
        for source in self.sources(scope) if scope else ():
            if (not qualifier or source.alias.lower() == qualifier) and _is_in_star(source):
                for output in self.columns_of(source):
                    if output.name not in left_out:
                        yield Output(output.name, replaced.get(output.name, output.definitions))

    def _source(self, alias: str, node: exp.Expr, scope: Scope) -> Source:
        if not isinstance(node, exp.Table):
            inner = self.scopes.get(id(node.unnest()))
            return Source(
                alias, node, scope, node, None, node.alias_column_names or (inner.outer_columns if inner else ())
            )
        name, renamed = node.name.lower(), node.alias_column_names
        table, around = self.table_named(name, node.db), node.find_ancestor(exp.CTE)
        # Within a recursive CTE, for which SQLite needs no RECURSIVE, its name stands for its first branch.
        own = around if around and around.alias.lower() == name and isinstance(around.this, exp.Union) else None
        cte = None if node.db else {key.lower(): cte for key, cte in scope.cte_sources.items()}.get(name)
        if own and (cte.expression is own.this.this if isinstance(cte, Scope) else not table and not node.db):
            return Source(alias, node, scope, own.this.this, None, renamed or own.alias_column_names)
        if isinstance(cte, Scope):
            return Source(alias, node, scope, cte.expression, None, renamed or cte.outer_columns)
        return Source(alias, node, scope, None, table, renamed)

    @cached_property
    def _tables(self) -> dict[str, TableInfo]:
        return tables_by_name(self.schema)

    def _has(self, source: Source, column: exp.Expr) -> bool:
        return column.name.lower() in map(itemgetter(0), self.columns_of(source))

    def _visible_from(self, column: exp.Column) -> list[tuple[exp.Expr, list[Source]]]:
        """Returns each query around a column, nearest first, with those of its sources that the column can see."""
        node: exp.Expr = column
        while id(node) not in self.scopes and node.parent:
            node = node.parent
        if id(node) not in self._visible:
            self._visible[id(node)] = list(self._find_visible(self.scopes.get(id(node))))
        return self._visible[id(node)]

    def _find_visible(self, scope: Scope | None) -> Iterator[tuple[exp.Expr, list[Source]]]:
        inner: Scope | None = None
        is_lateral = dialect_named(self.schema.dialect).implicit_lateral
        while scope:
            if not (inner and (inner.is_cte or (inner.is_derived_table and not is_lateral))):
                sources = self.sources(scope)
                nodes = [id(source.node.unnest()) for source in sources] if inner else []
                own = id(inner.expression.unnest()) if inner else None
                yield scope.expression, sources[: nodes.index(own)] if own in nodes else sources
            inner, scope = scope, scope.parent


@lru_cache(maxsize=32)
def tables_by_name(schema: Schema) -> dict[str, TableInfo]:
    """Returns the tables by lower-case name, with and without a namespace. A bare name prefers the default one."""
    tables = {table.name.lower(): table for table in sorted(schema.tables, key=lambda t: not t.namespace)}
    return tables | {f"{t.namespace}.{t.name}".lower(): t for t in schema.tables if t.namespace}


@lru_cache(maxsize=256)
def _outputs_of(table: TableInfo | None) -> list[Output]:
    columns = [base_column_of(table, column) for column in table.columns] if table else []
    return [Output(column.name, (column,)) for column in columns]


def base_column_of(table: TableInfo, column: ColumnInfo) -> BaseColumn:
    return BaseColumn(table.name.lower(), column.name.lower(), table.namespace.lower())


def table_node(table: TableInfo) -> exp.Table:
    """Returns the table as it stands in the FROM of a query of our own."""
    return exp.table_(table.name, table.namespace or None, quoted=True)


def is_named_table(node: exp.Expr) -> TypeGuard[exp.Table]:
    return isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier)


def is_unnamed(definition: Definition) -> bool:
    return not isinstance(definition, BaseColumn | exp.Alias | exp.Column)


def part_of(query: exp.Expr, node: exp.Expr) -> exp.Expr:
    """Returns the clause, or the item of the select list, of `query` that holds the node."""
    while node.parent is not None and node.parent is not query:
        node = node.parent
    return node


def _is_in_star(source: Source) -> bool:
    is_pivoted_cte = source.query and isinstance(source.node, exp.Table) and source.node.args.get("pivots")
    return not is_pivoted_cte and source.alias not in source.scope.semi_or_anti_join_tables


def _aliased_item(query: exp.Expr, column: exp.Column) -> exp.Expr | None:
    """Returns the item whose alias is the column's name. Within the select list, only earlier items count."""
    own, name = part_of(query, column), column.name.lower()
    items: list[exp.Expr] = query.expressions if isinstance(query, exp.Select) else []
    for item in items if own.arg_key not in ("from_", "with_") else ():
        if item is own:
            break
        if item.alias.lower() == name:
            return item
    return None
