"""Writes an expression of one query as a SELECT of another would, with that SELECT's own aliases."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from sqlglot import exp

from sqljury.core.diagnose.repair.query import Meaning, Query, Readable, foreign_keys, is_aggregate, own_nodes
from sqljury.core.sql.layout import NotInTextError
from sqljury.core.sql.lineage import BaseColumn, Source

_LONGEST = 600  # characters; anything longer is a rewrite, and explains nothing
_DEEPEST = 10  # steps whose definitions are written one inside another, for the same reason


class Borrowed(NamedTuple):
    sql: str
    sources: tuple[Source, ...]  # those that it reads
    aggregates: bool
    has_window: bool


class _UnreadableError(Exception):
    """The SELECT cannot read something that the expression needs."""


def borrowed(query: Query, select: exp.Expr | None, lender: Query, node: exp.Expr) -> list[Borrowed]:
    """The ways to write the lender's expression in the SELECT: several if it reads a table twice, or none."""
    known = query.derived(_known)
    if (key := (id(select), id(node))) not in known:
        known[key] = list({way.sql: way for way in _ways(query, query.readable(select), lender, node)}.values())
    return known[key]


def borrowed_from(query: Query, readable: list[Readable], lender: Query, node: exp.Expr) -> Borrowed | None:
    """The lender's expression in terms of these columns alone."""
    return next(_ways(query, readable, lender, node), None)


def _known(_: Query) -> dict[tuple[int, int], list[Borrowed]]:
    return {}


def _ways(query: Query, readable: list[Readable], lender: Query, node: exp.Expr) -> Iterator[Borrowed]:
    stored = lender.stored_in(node)
    holders = dict.fromkeys(one.source for one in readable if stored and one.meaning == (stored[0],))
    for preferred in holders or [None]:
        columns = {one.meaning: one for one in reversed(readable)}
        columns |= {one.meaning: one for one in reversed(readable) if one.source is preferred}
        writer = _Writer(query, columns, lender)
        with suppress(NotInTextError, _UnreadableError):
            sql = writer.write(node)
            yield Borrowed(sql, tuple(writer.sources), writer.aggregates, writer.has_window)


class _Writer:
    def __init__(self, query: Query, columns: dict[Meaning, Readable], lender: Query) -> None:
        self._query, self._columns, self._lender = query, columns, lender
        self._open: list[exp.Expr] = []
        self.sources: dict[Source, None] = {}
        self.aggregates = self.has_window = False

    def write(self, node: exp.Expr) -> str:
        if len(self._open) == _DEEPEST or any(node is one for one in self._open):  # the latter in a recursive CTE
            raise _UnreadableError
        self._open.append(node)
        position, end = self._lender.span(node)
        text = ""
        for (start, stop), new in sorted(self._replacements(node, node)):
            text += self._lender.sql[position:start] + new
            position = stop
        text += self._lender.sql[position:end]
        self._open.pop()
        if len(text) > _LONGEST:
            raise _UnreadableError
        return self._query.on_one_line(text)

    def _replacements(self, node: exp.Expr, whole: exp.Expr) -> Iterator[tuple[tuple[int, int], str]]:
        lender = self._lender
        is_nested = node.parent_select is not whole.parent_select
        if isinstance(node, exp.Column):
            source = lender.source_of(node)
            if not (is_nested and (source is None or source.scope.expression is not whole.parent_select)):
                yield lender.span(node), self._column(node, is_alone=node is whole)
            return
        is_computed = isinstance(node, exp.Func | exp.Binary) and not lender.lineage.is_constant(node)
        if is_computed and not is_nested and (found := self._columns.get(lender.meaning(node))):
            self.sources[found.source] = None
            yield lender.span(node), found.sql
            return
        if isinstance(node, exp.Table) and lender is not self._query and not self._is_stored(node):
            raise _UnreadableError
        self.aggregates |= is_aggregate(node) and not is_nested
        self.has_window |= isinstance(node, exp.Window) and not is_nested
        for child in node.iter_expressions():
            yield from self._replacements(child, whole)

    def _is_stored(self, table: exp.Table) -> bool:
        return any(source.node is table and source.table for source in self._lender.sources(table.parent_select))

    def _column(self, column: exp.Column, is_alone: bool) -> str:
        lender = self._lender
        if lender.lineage.is_string(column):
            return exp.Literal.string(column.name).sql(self._query.dialect)
        meaning = lender.meaning(column)
        links = [*lender.links, *self._query.links, *self._query.derived(foreign_keys)]
        for wanted in (meaning, *((other,) for one, other in links if (one,) == meaning)):
            if found := self._columns.get(wanted):
                self.sources[found.source] = None
                return found.sql
        definitions = lender.lineage.resolve(column)
        if len(definitions) != 1 or isinstance(definitions[0], BaseColumn):
            raise _UnreadableError
        inner = definitions[0].unalias()
        if subquery := self._as_subquery(inner):
            return subquery
        return f"({self.write(inner)})" if isinstance(inner, exp.Binary) and not is_alone else self.write(inner)

    def _as_subquery(self, value: exp.Expr) -> str:
        """A value that the lender works out once, in a step of its own that reads only tables."""
        lender, select = self._lender, value.parent_select
        if not select or select.args.get("group") or not any(map(is_aggregate, own_nodes(value))):
            return ""
        start = lender.clause(select, "FROM")
        if not start or not all(map(self._is_stored, select.find_all(exp.Table))):
            return ""
        return f"(SELECT {lender.text(value)} {lender.sql[start.span.start : lender.span(select).end]})"
