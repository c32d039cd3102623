"""Writes the queries that count a SELECT's rows part of the way through its joins."""

from collections.abc import Iterable
from dataclasses import replace

from sqlglot import exp

from sqljury.core.diagnose.repair.query import Query, own_nodes
from sqljury.core.sql.conditions import conjuncts
from sqljury.core.sql.layout import NotInTextError, Span
from sqljury.core.sql.lineage import Source
from sqljury.core.sql.steps import step_at, steps_of


def from_clause(query: Query, select: exp.Expr, joins: int) -> Span:
    """What follows FROM, up to the end of so many joins."""
    if not (first := query.clause(select, "FROM")):
        raise NotInTextError
    return Span(first.body.start, (query.join(select.args["joins"][joins - 1]) if joins else first).span.end)


def joined_as(query: Query, select: exp.Expr, join: exp.Expr, keyword: str) -> str:
    """What follows FROM up to the end of this join, with other words for its type."""
    return f"{query.text(from_clause(query, select, join.index or 0))} {keyword} {query.text(query.join(join).body)}"


def filters_within(query: Query, select: exp.Expr, joins: int) -> list[str]:
    """Those of the SELECT's filters that need no more than so many of its joins."""
    sources = query.sources(select)[: joins + 1]
    return [query.text(one) for one in conjuncts(select.args.get("where")) if reads_only(query, one, sources)]


def reads_only(query: Query, node: exp.Expr, sources: list[Source]) -> bool:
    columns = (one for one in own_nodes(node) if isinstance(one, exp.Column) and not query.lineage.is_string(one))
    return all(query.source_of(column) in sources for column in columns)


def filtered(tables: str, conditions: Iterable[str]) -> str:
    where = " AND ".join(f"({condition})" for condition in conditions)
    return f"{tables} WHERE {where}" if where else tables


def with_steps(query: Query, select: exp.Expr, items: str, source: str) -> str:
    """`SELECT items FROM source`, after the CTEs that this SELECT of the query can read."""
    step = step_at(steps_of(query.sql, query.dialect), query.span(select).start)
    return replace(step, source=source).select(items) if step else ""
