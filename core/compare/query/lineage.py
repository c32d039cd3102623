"""Follows a result column back through CTEs and subqueries to the expressions that make it.

sqlglot's own lineage rewrites the tree and takes milliseconds. This leaves the tree as written.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope

from sqljury.core.domain.database import Schema


class Stored(NamedTuple):
    """A column of a table. `table` is empty when it cannot be told."""

    table: str
    name: str


Definition = exp.Expr | Stored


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
        return (Stored("", name),)

    def is_constant(self, node: Definition) -> bool:
        """Whether the expression reads no data, directly or through a CTE."""
        if isinstance(node, Stored):
            return False
        if id(node) not in self._constant:
            self._constant[id(node)] = False  # a recursive CTE finds this and stops
            parts: Sequence[Definition] = list(node.iter_expressions())
            if isinstance(node, exp.Column):
                parts = self.resolve(node)
                varies = len(parts) != 1
            else:
                varies = isinstance(node, exp.AggFunc | exp.Window | exp.Anonymous | exp.SetOperation | exp.Star)
            self._constant[id(node)] = not varies and all(map(self.is_constant, parts))
        return self._constant[id(node)]

    def stored_in(self, definitions: Iterable[Definition]) -> set[Stored]:
        """The tables' columns that these are made of."""
        stored, seen, pending = set(), set(), list(definitions)
        while pending:
            node = pending.pop()
            if isinstance(node, Stored):
                stored.add(node)
            elif id(node) not in seen:
                seen.add(id(node))
                pending += [found for column in node.find_all(exp.Column) for found in self.resolve(column)]
        return stored

    def _find_outputs(self, query: exp.Expr) -> Iterator[Output]:
        if isinstance(query, exp.Subquery | exp.Lateral):
            yield from self.outputs(query.this)
        elif isinstance(query, exp.SetOperation):
            yield from self._combined(query)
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
            return [Output(output.name, (Stored("", output.name),)) for output in left] if right else left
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
            for name in renamed[len(outputs) :]:  # of VALUES or a table function
                yield Output(name.lower(), (Stored("", name.lower()),))

    def _stored(self, table: str) -> list[Output]:
        for info in self.schema.tables:
            if info.name.lower() == table:
                names = [column.name.lower() for column in info.columns]
                return [Output(name, (Stored(table, name),)) for name in names]
        return []

    @cached_property
    def _sources(self) -> dict[int, dict[str, tuple[exp.Expr, exp.Table | Scope]]]:
        try:
            return {id(scope.expression): dict(scope.selected_sources) for scope in traverse_scope(self.tree)}
        except SqlglotError:
            return {}  # such as an alias used twice, which SQLite allows


def is_unnamed(definition: Definition) -> bool:
    return not isinstance(definition, Stored | exp.Alias | exp.Column)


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
