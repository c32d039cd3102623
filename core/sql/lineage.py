"""Follows a result column back through CTEs and subqueries to the tables that a query reads."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope

from sqljury.core.domain.database import Schema


class BaseColumn(NamedTuple):
    """A column of a table. `table` is empty when it cannot be told."""

    table: str
    name: str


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


class Lineage:
    def __init__(self, tree: exp.Query, schema: Schema) -> None:
        self.tree = tree
        self.schema = schema
        self._outputs: dict[int, list[Output]] = {}
        self._constant: dict[int, bool] = {}

    def result_columns(self, names: Sequence[str]) -> list[tuple[Definition, ...]]:
        outputs = self.outputs(self.tree)
        if len(outputs) == len(names):
            return [output.definitions for output in outputs]
        # USING, COLUMNS() or PIVOT changed the width, so only a name that occurs once is certain.
        named = [[output for output in outputs if output.name == name.lower()] for name in names]
        return [found[0].definitions if len(found) == 1 else () for found in named]

    def outputs(self, query: exp.Expr) -> list[Output]:
        if id(query) not in self._outputs:
            self._outputs[id(query)] = []  # a recursive CTE finds this and stops
            self._outputs[id(query)] = list(self._find_outputs(query))
        return self._outputs[id(query)]

    def resolve(self, column: exp.Column) -> tuple[Definition, ...]:
        name, qualifier = column.name.lower(), column.table.lower()
        select = column.find_ancestor(exp.Select)
        while select:
            for output in self._inputs(select, qualifier):
                if output.name == name:
                    return output.definitions
            if not qualifier and (sibling := _earlier_alias(select, column)):
                return (sibling,)
            select = select.find_ancestor(exp.Select)
        return (BaseColumn("", name),)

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
        """The one expression that a name or a subquery stands for, or that an aggregate picks a value of."""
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
        """The tables' columns that these are made of."""
        columns = (node for node in self.nodes_in(definitions) if isinstance(node, exp.Column))
        found = (*definitions, *(one for column in columns for one in self.resolve(column)))
        return {one for one in found if isinstance(one, BaseColumn)}

    def nodes_in(self, definitions: Iterable[Definition]) -> list[exp.Expr]:
        """Every part of these expressions, and of those that their columns stand for."""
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
        for output in self._inputs(select, qualifier):
            if output.name not in left_out:
                yield Output(output.name, replaced.get(output.name, output.definitions))

    def _inputs(self, select: exp.Select, qualifier: str) -> Iterator[Output]:
        for alias, (node, source) in self._sources.get(id(select), {}).items():
            if qualifier and alias.lower() != qualifier:
                continue
            if isinstance(source, Scope):
                outputs, renamed = self.outputs(source.expression), source.outer_columns
            else:
                outputs, renamed = self._stored(source.name.lower()), []
            renamed = node.alias_column_names or renamed
            for position, output in enumerate(outputs):
                yield output._replace(name=renamed[position].lower()) if position < len(renamed) else output
            for name in renamed[len(outputs) :]:  # of a table function
                yield Output(name.lower(), (BaseColumn("", name.lower()),))

    def _stored(self, table: str) -> list[Output]:
        for info in self.schema.tables:
            if info.name.lower() == table:
                names = [column.name.lower() for column in info.columns]
                return [Output(name, (BaseColumn(table, name),)) for name in names]
        return []

    @cached_property
    def _sources(self) -> dict[int, dict[str, tuple[exp.Expr, exp.Table | Scope]]]:
        try:
            return {id(scope.expression): dict(scope.selected_sources) for scope in traverse_scope(self.tree)}
        except SqlglotError:
            return {}  # such as an alias used twice, which SQLite allows


def is_unnamed(definition: Definition) -> bool:
    return not isinstance(definition, BaseColumn | exp.Alias | exp.Column)


def _earlier_alias(select: exp.Select, column: exp.Column) -> exp.Expr | None:
    """Most engines let a select list use the aliases that stand before it."""
    own: exp.Expr = column
    while own.parent is not None and own.parent is not select:
        own = own.parent
    items: list[exp.Expr] = select.expressions
    for item in items:
        if item is own:
            break
        if item.alias.lower() == column.name.lower():
            return item
    return None


def tables_read(tree: exp.Query) -> set[str]:
    read: set[str] = set()
    seen: set[int] = set()
    # A CTE that nothing uses reads nothing.
    pending: list[exp.Expr] = [tree]
    while pending:
        for node in pending.pop().walk(prune=lambda node: isinstance(node, exp.With)):
            if isinstance(node, exp.Table) and node.name:
                if (cte := _cte_named_by(node)) is None:
                    read.add(node.name.lower())
                elif id(cte) not in seen:
                    seen.add(id(cte))
                    pending.append(cte.this)
    return read


def _cte_named_by(table: exp.Table) -> exp.CTE | None:
    inside = table.find_ancestor(exp.CTE)
    query = None if table.db else table.find_ancestor(exp.Query)
    while query:
        for cte in query.ctes:
            # Within its own body, the name of a CTE is the table's that it hides.
            if cte.alias.lower() == table.name.lower() and (cte is not inside or cte.find(exp.Union)):
                return cte
        query = query.find_ancestor(exp.Query)
    return None
