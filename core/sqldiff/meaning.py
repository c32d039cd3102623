"""Says what a query reads, joins, keeps, groups by, measures and sorts by, in terms of base tables.

Two layouts of the same logic give equal facts. Equal facts prove nothing: only running the queries does.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from sqlglot import exp

from sqljury.core.domain.database import Schema
from sqljury.core.messages import Words, msg
from sqljury.core.sql.conditions import bare_conjuncts
from sqljury.core.sql.lineage import BaseColumn, Lineage
from sqljury.core.sql.parse import SQLGLOT_FAULTS, parse
from sqljury.core.sqldiff.flat_query import Filter, FlatQuery, Join, JoinKind, Term, TooLargeError, Top
from sqljury.core.sqldiff.flatten import flatten
from sqljury.core.sqldiff.records import Aspect
from sqljury.core.sqldiff.spelling import Spelling, without_form


@dataclass(frozen=True, slots=True)
class Fact:
    """One thing that a query does. Facts are equal when their aspect and text are."""

    aspect: Aspect
    text: Words
    sql: str = field(default="", compare=False)  # its condition, keys or expression alone, over base tables
    columns: frozenset[BaseColumn] = field(default=frozenset(), compare=False)
    node: exp.Expr | None = field(default=None, compare=False)  # where it is written, in the tree that `parse` shares
    places: frozenset[int] = field(default=frozenset(), compare=False)  # where some of its words start in the text
    join: JoinKind | None = field(default=None, compare=False)
    remark: Words = field(default="", compare=False)
    brief: str = field(default="", compare=False)  # of an order: its text with the names of outputs
    # Of an output: its name and position, and its text without rounding, scale, date format or a filler for NULL.
    name: str = field(default="", compare=False)
    position: int | None = field(default=None, compare=False)
    unformatted: str = field(default="", compare=False)
    conditions: frozenset[str] = field(default=frozenset(), compare=False)  # those inside its aggregates


@lru_cache(maxsize=128)
def meaning_of(sql: str, schema: Schema) -> tuple[Fact, ...] | None:
    """Returns a query's facts, or None if it does not parse or is too large to follow."""
    if (tree := parse(sql, schema.dialect)) is None:
        return None
    try:
        facts = list(_Facts(flatten(Lineage(tree, schema))).all())
    except (TooLargeError, *SQLGLOT_FAULTS):
        return None
    return tuple({(fact, fact.position): fact for fact in facts}.values())


class _Facts:
    def __init__(self, query: FlatQuery) -> None:
        self.query = query
        self.spelling = Spelling(query)

    def all(self) -> Iterator[Fact]:
        query, spelling = self.query, self.spelling
        for number, use in query.uses.items():
            name = spelling.label(number)
            yield self._fact(Aspect.READS, spelling.source(number), name, (), use.node)
        for join in query.joins:
            yield from self._join(join)
        yield from (self._filter(found) for found in query.filters if not query.is_implied(found))
        for grouping in query.groupings:
            keys = spelling.keys(grouping.keys)
            text = msg("{keys}, with totals", keys=keys) if grouping.has_totals else keys
            yield self._fact(Aspect.GROUPS, text, keys, grouping.keys, grouping.node)
        for position, (name, term) in enumerate(query.result.outputs):
            text, bare = spelling.text(term), spelling.text(without_form(term))
            columns, places = self._columns([term]), _places([term])
            fact = Fact(Aspect.MEASURES, text, text, columns, None, places, name=name, position=position)
            yield replace(fact, unformatted=bare, conditions=self._conditions([term]))
        yield from map(self._top, query.tops)
        if (order := query.result.order) and not any(top.order is order for top in query.tops):
            text = spelling.order(order)
            names = {term: name for name, term in query.result.outputs if name and query.is_aggregated(term)}
            brief = ", ".join(
                names[key.this] + " DESC" * key.args["desc"] if key.this in names else spelling.order([key])
                for key in order
            )
            yield replace(
                self._fact(Aspect.SORTS, text, text, order, query.lineage.tree.args.get("order")), brief=brief
            )

    def _join(self, join: Join) -> Iterator[Fact]:
        for condition in join.conditions:
            on, uses = self.spelling.text(condition), self.query.uses_in(condition)
            left, right = (self.spelling.labels(uses & side) for side in (join.left, join.right))
            texts: dict[JoinKind, Words] = {
                JoinKind.INNER: on,
                JoinKind.LEFT: msg("{on} (keeping {left} with no match)", on=on, left=left),
                JoinKind.FULL: msg("{on} (keeping both sides with no match)", on=on),
                JoinKind.SEMI: msg("{on} (only to see that {right} has a match)", on=on, right=right),
                JoinKind.ANTI: msg("{on} (keeping only {left} with no match)", on=on, left=left),
                JoinKind.NOT_IN: msg(
                    "{on} (by NOT IN, which keeps no row if {right} gives a NULL)", on=on, right=right
                ),
            }
            remark = msg("a later condition undoes its outer join") if join.was_outer else ""
            columns, places = self._columns([condition]), _places([join.node])
            yield Fact(Aspect.JOINS, texts[join.kind], on, columns, join.node, places, join.kind, remark)

    def _filter(self, found: Filter) -> Fact:
        sql = self.spelling.text(found.condition)
        text: Words = sql
        if self.spelling.is_partial(found):
            tables = self.spelling.labels(self.query.uses_in(found.condition))
            text = msg("{condition}, but not in every use of {tables}", condition=text, tables=tables)
        if found.only_matches:
            text = msg("{condition}, only to match in an outer join", condition=text)
        if found.after_join and found.after_join.kind is not JoinKind.INNER:
            text = msg("{condition}, after the outer join", condition=text)
        if found.after:
            text = msg("{condition}, after the window", condition=text)
        if found.after_limit:
            text = msg("{condition}, after the limit", condition=text)
        return self._fact(Aspect.KEEPS, text, sql, [found.condition], found.node)

    def _top(self, top: Top) -> Fact:
        order = self.spelling.order(top.order)
        text = msg("the first {count} by {order}", count=top.count, order=order)
        if not order:
            text = msg("any {count} of the rows", count=top.count)
        if top.skipped:
            text = msg("{rows}, after skipping {count}", rows=text, count=top.skipped)
        if top.within:
            text = msg("{rows}, for each {keys}", rows=text, keys=self.spelling.keys(top.within))
        if top.rank:
            text = msg("{rows}, with ties as {function} has them", rows=text, function=top.rank)
        return self._fact(Aspect.SORTS, text, order, [*top.order, *top.within], top.node)

    def _fact(self, aspect: Aspect, text: Words, sql: str, terms: Sequence[Term], node: exp.Expr | None) -> Fact:
        places = _places([node] if node else [])
        return Fact(aspect, text, sql, self._columns(terms), node, places, conditions=self._conditions(terms))

    def _conditions(self, terms: Iterable[Term]) -> frozenset[str]:
        wheres = [one.expression.this for term in terms for one in term.find_all(exp.Filter)]
        tests = wheres + [one.this for term in terms for one in term.find_all(exp.If)]
        return frozenset(self.spelling.text(condition) for test in tests for condition in bare_conjuncts(test))

    def _columns(self, terms: Iterable[Term]) -> frozenset[BaseColumn]:
        columns = [column for term in terms for column in term.find_all(exp.Column) if self.query.column_info(column)]
        tables = [(self.query.uses[column.table].table, column.name.lower()) for column in columns]
        return frozenset(BaseColumn(t.name.lower(), name, t.namespace.lower()) for t, name in tables if t)


def _places(nodes: Iterable[exp.Expr]) -> frozenset[int]:
    return frozenset(start for node in nodes for one in node.walk() if (start := one.meta_get("start")) is not None)
