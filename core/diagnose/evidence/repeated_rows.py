"""Finds the first join after which the rows that are summed, counted or listed appear more than once."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from sqlglot import exp

from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.evidence.differences import chief_difference, is_too_high
from sqljury.core.diagnose.evidence.failure import Failure, Finding, in_step, span_of
from sqljury.core.diagnose.repair.joined_rows import (
    filtered,
    filters_within,
    from_clause,
    reads_only,
    with_steps,
)
from sqljury.core.diagnose.repair.query import Query, is_aggregate, is_grouped, own_nodes
from sqljury.core.diagnose.repair.rules.making import table_behind
from sqljury.core.diagnose.repair.rules.windows import group_keys
from sqljury.core.domain.verdict import Mistake
from sqljury.core.messages import msg
from sqljury.core.sql.dialects import written
from sqljury.core.sql.layout import NotInTextError
from sqljury.core.sql.lineage import Source

_ROW = "sqljury_row"


class _Counted(NamedTuple):
    """A source whose rows should each count once within a group."""

    source: Source
    groups: list[exp.Expr]


class _Repeat(NamedTuple):
    source: Source
    join: exp.Expr
    by: Source  # the source that has several rows for one of `source`
    once: int
    joined: int


def repeated_rows(failure: Failure) -> Iterator[Finding]:
    query, gold = failure.answer_query, failure.gold_query
    if not query:
        return
    for part in _suspects(failure, query):
        for repeat in _repeats(failure, query, part):
            table = table_behind(query, repeat.source)
            theirs = (
                (one for call in filter(_counts_repeats, gold.nodes) for one in _repeats(failure, gold, call))
                if gold
                else ()
            )
            if gold and any(table_behind(gold, one.source) == table for one in theirs):
                continue
            span = span_of(query, repeat.join)
            evidence = msg(
                "{Join} turns {once} rows of {table} into {joined}.",
                join=in_step(query, span, msg("the join to {table}", table=_name(repeat.by, beside=repeat.source))),
                once=f"{repeat.once:,}",
                table=_name(repeat.source),
                joined=f"{repeat.joined:,}",
            )
            if is_aggregate(part):
                evidence = msg(
                    "{Join} turns {once} rows of {table} into {joined}, and {aggregate} takes them all.",
                    **dict(evidence.arguments),
                    aggregate=query.plain(part),
                )
            yield Finding(
                Mistake(MistakeKind.JOIN_MULTIPLIES_ROWS.value, table_behind(query, repeat.by)), evidence, span=span
            )


def _suspects(failure: Failure, query: Query) -> Iterator[exp.Expr]:
    """The aggregates that repeated rows would make wrong in the way seen, or the column whose values repeat."""
    lineage, alignment = query.lineage, failure.alignment
    definitions = lineage.result_columns(failure.answer.table.columns)
    for pair in failure.wrong_columns:
        nodes = lineage.nodes_in(definitions[pair.answer.position])
        may_fall = any(isinstance(node, exp.Div | exp.Sub | exp.Avg) for node in nodes)
        if may_fall or is_too_high(failure, pair):
            yield from filter(_counts_repeats, nodes)
    difference = chief_difference(failure)
    if difference.kind is MistakeKind.MISSING_DISTINCT and difference.column:
        yield from (one for one in definitions[difference.column.position] if isinstance(one, exp.Expr))
    if alignment.extra or len(failure.gold) == 1:
        deciding = [part for select in query.selects for key in ("having", "order") if (part := select.args.get(key))]
        yield from filter(_counts_repeats, lineage.nodes_in(deciding))


def _counts_repeats(node: exp.Expr) -> bool:
    return isinstance(node, exp.Sum | exp.Count | exp.Avg) and is_aggregate(node) and not node.find(exp.Distinct)


def _repeats(failure: Failure, query: Query, part: exp.Expr) -> Iterator[_Repeat]:
    select = part.parent_select
    groups = group_keys(select) if select else []
    with suppress(NotInTextError):
        for counted in _counted(query, part, groups):
            yield from _first_repeat(failure, query, counted)
        # COUNT(*) may count the rows of any of its tables, so it is only suspect when every one of them repeats.
        if select and isinstance(part, exp.Count) and not part.find(exp.Column) and (joins := select.args.get("joins")):
            every = [_Counted(source, groups) for source in query.sources(select)]
            if all((found := _count(failure, query, one, len(joins))) and found[1] > found[0] for one in every):
                yield from _first_repeat(failure, query, every[0])


def _counted(query: Query, part: exp.Expr, groups: list[exp.Expr]) -> Iterator[_Counted]:
    """The one source that an expression reads, and then the one that gives it that value row by row, and so on."""
    seen: set[Source] = set()
    while columns := [node for node in own_nodes(part) if isinstance(node, exp.Column)]:
        source, *others = dict.fromkeys(map(query.source_of, columns))
        if not source or others or source in seen:
            return
        seen.add(source)
        yield _Counted(source, groups)
        inner = source.query.unnest() if source.query else None
        if not isinstance(inner, exp.Select) or is_grouped(inner) or inner.args.get("distinct"):
            return
        keys = [column for key in groups for column in key.find_all(exp.Column) if query.source_of(column) is source]
        value, *groups = [
            one.unalias()
            for column in (columns[0], *keys)
            for one in query.lineage.resolve(column)[:1]
            if isinstance(one, exp.Expr)
        ] or [inner]
        if value.parent_select is not inner:
            return
        part = value


def _first_repeat(failure: Failure, query: Query, counted: _Counted) -> Iterator[_Repeat]:
    select = counted.source.scope.expression
    sources, joins = query.sources(select), select.args.get("joins") or []
    if not joins or len(sources) != len(joins) + 1:
        return
    whole = _count(failure, query, counted, len(joins))
    if not whole or whole[0] == whole[1]:
        return
    own = sources.index(counted.source)
    for n in range(max(own, 1), len(joins) + 1):
        if (found := _count(failure, query, counted, n)) and found[1] > found[0]:
            on = joins[n - 1].args.get("on")
            keys = [column for column in on.find_all(exp.Column) if not _is_primary_key(query, column)] if on else []
            partners = [one for one in map(query.source_of, keys) if one and one is not sources[n]]
            by = sources[n] if n > own else next(iter(partners), sources[0])
            yield _Repeat(counted.source, joins[n - 1], by, *found)
            return


def _count(failure: Failure, query: Query, counted: _Counted, joins: int) -> tuple[int, int] | None:
    """How many different rows of the source there are after so many joins, and how many in all."""
    source, select = counted.source, counted.source.scope.expression
    tables, name = from_clause(query, select, joins), query.qualifier(source)
    text = query.text(tables)
    if source.table and source.table.primary_key:
        identity = [f"{name}.{written(query.schema, column)}" for column in source.table.primary_key]
    else:
        node = source.node.parent if isinstance(source.node.parent, exp.Subquery) else source.node
        start, end = query.span(node)
        numbered = f"(SELECT *, ROW_NUMBER() OVER () AS {_ROW} FROM {query.sql[start:end]} AS numbered)"
        text = f"{query.sql[tables.start : start]}{numbered} {'' if node.alias else name}{query.sql[end : tables.end]}"
        identity = [f"{name}.{_ROW}" if name else _ROW]
    joined = query.sources(select)[: joins + 1]
    text = filtered(text, [*filters_within(query, select, joins), f"{identity[0]} IS NOT NULL"])
    groups = [one for key in counted.groups for one in _unaliased(query, key) if reads_only(query, one, joined)]
    keys = ", ".join([*identity, *(query.text(key) for key in groups if key.find(exp.Column))])
    rows = f"(SELECT COUNT(*) AS n FROM {text} GROUP BY {keys}) AS counted"
    found = failure.row(with_steps(query, select, "COUNT(*), SUM(n)", rows))
    return (int(found[0]), int(found[1])) if found and found[0] else None


def _is_primary_key(query: Query, column: exp.Column) -> bool:
    source = query.source_of(column)
    return bool(source and source.table and [*map(str.lower, source.table.primary_key)] == [column.name.lower()])


def _unaliased(query: Query, key: exp.Expr) -> list[exp.Expr]:
    item = query.lineage.refers_to(key).item if isinstance(key, exp.Column) else None
    return [item.unalias() if item else key]


def _name(source: Source, beside: Source | None = None) -> str:
    """The table's or step's name, or its alias where it is joined to itself."""
    is_plain = isinstance(source.node, exp.Table) and not (beside and beside.node.name == source.node.name)
    return source.node.name if is_plain else source.alias
