"""Edits of what is measured: another function, DISTINCT, what is counted, and what is divided by what."""

from collections.abc import Iterator
from dataclasses import replace

from sqlglot import Dialect, exp

from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.repair.borrow import borrowed
from sqljury.core.diagnose.repair.edit import Edit
from sqljury.core.diagnose.repair.query import Query, Readable, is_aggregate
from sqljury.core.diagnose.repair.rules.making import fault, insertion, reword, support, suspicion, swap, with_change
from sqljury.core.domain.verdict import Change
from sqljury.core.messages import msg
from sqljury.core.sql.layout import Span
from sqljury.core.sql.lexer import WordKind

_OTHER_FUNCTIONS: dict[type[exp.Expr], tuple[tuple[type[exp.Expr], float], ...]] = {
    exp.Min: ((exp.Max, 0.45), (exp.Sum, 0.04), (exp.Avg, 0.04)),
    exp.Max: ((exp.Min, 0.45), (exp.Sum, 0.15), (exp.Avg, 0.05)),
    exp.Avg: ((exp.Sum, 0.25), (exp.Median, 0.25), (exp.Max, 0.04)),
    exp.Median: ((exp.Avg, 0.4),),
    exp.Sum: ((exp.Avg, 0.2), (exp.Count, 0.1), (exp.Max, 0.1)),
    exp.Count: ((exp.Sum, 0.1),),
    exp.RowNumber: ((exp.Rank, 0.35), (exp.DenseRank, 0.3)),
    exp.Rank: ((exp.RowNumber, 0.35), (exp.DenseRank, 0.35)),
    exp.DenseRank: ((exp.Rank, 0.35), (exp.RowNumber, 0.3)),
    exp.Lag: ((exp.Lead, 0.3),),
    exp.Lead: ((exp.Lag, 0.3),),
    exp.FirstValue: ((exp.LastValue, 0.2),),
    exp.LastValue: ((exp.FirstValue, 0.2),),
    exp.ArgMin: ((exp.ArgMax, 0.4),),
    exp.ArgMax: ((exp.ArgMin, 0.4),),
    exp.Least: ((exp.Greatest, 0.3),),
    exp.Greatest: ((exp.Least, 0.3),),
    exp.Floor: ((exp.Ceil, 0.2), (exp.Round, 0.2)),
    exp.Ceil: ((exp.Floor, 0.2), (exp.Round, 0.2)),
}
_NULL_MATTERS_IN: dict[type[exp.Expr], float] = {
    exp.Avg: 0.4,
    exp.Add: 0.35,
    exp.Sub: 0.35,
    exp.Alias: 0.06,
    exp.Mul: 0.06,
}
_KINDS = {
    MistakeKind.TIES: (exp.RowNumber, exp.Rank, exp.DenseRank),
    MistakeKind.DIRECTION: (exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue),
    MistakeKind.AGGREGATE: (exp.AggFunc,),
}


def change_function(query: Query, node: exp.Expr) -> Iterator[Edit]:
    for other, likelihood in _OTHER_FUNCTIONS.get(type(node), ()):
        if not isinstance(node.this, exp.Star) and issubclass(other, exp.Func):
            name = query.words_in(node)[0]
            new = other.sql_name().lower() if query.sql[name.start].islower() else other.sql_name()
            kind = next((kind for kind, calls in _KINDS.items() if isinstance(node, calls)), MistakeKind.CALCULATION)
            is_theirs = query.other and (other.key, *query.meaning(node)[1:]) in query.other.meanings
            likelihood = max(likelihood, 0.5) * 1.6 if is_theirs else likelihood * support(query, other)
            yield reword(query, node, Span(name.start, name.end), new, kind, likelihood * suspicion(query, node))


def toggle_distinct_in_aggregate(query: Query, node: exp.Expr) -> Iterator[Edit]:
    if not isinstance(node, exp.Count | exp.Sum | exp.Avg | exp.GroupConcat) or isinstance(node.this, exp.Star | None):
        return
    first, second = query.words_in(node)[2:4]
    if first.key == "DISTINCT":
        likelihood = 0.4 * suspicion(query, node)
        yield reword(query, node, Span(first.start, second.start), "", MistakeKind.EXTRA_DISTINCT, likelihood)
    else:
        # SUM(DISTINCT x) mends a repeated row only while no two rows have the same amount.
        likelihood = 0.6 * support(query, exp.Distinct) ** 0.5 if isinstance(node, exp.Count) else 0.01
        yield reword(query, node, Span(first.start, first.start), "DISTINCT ", MistakeKind.MISSING_DISTINCT, likelihood)


def change_what_is_counted(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """COUNT(*) counts rows, COUNT(x) those that have an x, and COUNT(DISTINCT x) the different values of x."""
    if not isinstance(node, exp.Count) or not (select := node.parent_select):
        return
    name, other = query.text(node).partition("(")[0], query.other
    if not isinstance(node.this, exp.Star | exp.Literal):
        yield swap(query, node, f"{name}(*)", MistakeKind.AGGREGATE, 0.25 * suspicion(query, node))
        return
    optional = [query.joined(join) for join in select.args.get("joins") or () if join.side]
    for column in query.readable(select):
        is_key, stored = query.is_key(column.definition), query.stored_in(column.definition)
        is_used = column.meaning in query.meanings
        is_first = column is next(one for one in query.readable(select) if one.source is column.source)
        likelihood = 0.7 if column.source in optional and is_first else 0.2 if is_used and not is_key else 0.02
        likelihood = 0.8 if other and ("count", *column.meaning) in other.meanings else likelihood
        found = fault(query, MistakeKind.NULLS, stored, query.plain(node), f"COUNT({column.name})")
        yield swap(query, node, f"{name}({column.sql})", found, likelihood)
        likelihood = 0.8 if _counts_distinct(other, column) else 0.2 if is_key else 0.02
        found = fault(query, MistakeKind.MISSING_DISTINCT, stored, query.plain(node), f"COUNT(DISTINCT {column.name})")
        yield swap(query, node, f"{name}(DISTINCT {column.sql})", found, likelihood)


def divide_sums(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Makes a ratio of sums of an average of ratios."""
    if not isinstance(node, exp.Avg) or not is_aggregate(node):
        return
    for ratio in (part for part in query.lineage.nodes_in([node.this]) if isinstance(part, exp.Div)):
        below = ratio.expression.this if isinstance(ratio.expression, exp.Nullif) else ratio.expression
        if query.lineage.is_constant(below):
            continue
        tops, bottoms = (borrowed(query, node.parent_select, query, part.unnest()) for part in (ratio.this, below))
        for top, bottom in zip(tops, bottoms, strict=False):
            if not top.aggregates and not bottom.aggregates:
                new = f"{_as_fraction(query, f'SUM({top.sql})')} / SUM({bottom.sql})"
                if ratio.find_ancestor(exp.Avg) is node:
                    new = with_change(query, query.span(node.this), Change(*query.span(ratio), new))
                yield swap(query, node, new, MistakeKind.AVERAGE_OF_AVERAGES, 0.8 * suspicion(query, node))


def weigh_averages(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Weighs each group's average by the size of the group."""
    if not isinstance(node, exp.Avg) or not isinstance(node.this, exp.Column) or not is_aggregate(node):
        return
    inner = next((one for one in query.lineage.nodes_in([node.this]) if isinstance(one, exp.Avg | exp.Div)), None)
    if not inner or not (source := query.source_of(node.this)):
        return
    value, likelihood = query.text(node.this), 0.75 * suspicion(query, node)
    for weight in query.readable(node.parent_select):
        if weight.source is source and weight.meaning[0] in ("count", "sum", "countif"):
            new = f"SUM({value} * {weight.sql}) / SUM({weight.sql})"
            yield swap(query, node, new, MistakeKind.AVERAGE_OF_AVERAGES, likelihood)
    if (
        isinstance(inner, exp.Avg)
        and inner.parent_select is source.query
        and (items := query.clause(inner.parent_select or inner, "SELECT"))
    ):
        made = swap(
            query, node, f"SUM({value} * weight) / SUM(weight)", MistakeKind.AVERAGE_OF_AVERAGES, likelihood / 2
        )
        size = f"COUNT({query.text(inner.this)})"
        wording = msg("{edit}, where weight is each group's {count}", edit=made.wording, count=size)
        yield replace(made, wording=wording, changes=(insertion(items.span.end, f", {size} AS weight"), *made.changes))


def average_over_another_key(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Averages for each customer, say, rather than for each row."""
    if isinstance(node, exp.Avg) and is_aggregate(node) and not isinstance(node.this, exp.Distinct):
        total = _as_fraction(query, f"SUM({query.text(node.this)})")
        for key, changes in query.keys_within_reach(node.parent_select):
            likelihood = 0.7 if _counts_distinct(query.other, key) else 0.3
            made = swap(
                query,
                node,
                f"{total} / COUNT(DISTINCT {key.sql})",
                MistakeKind.DENOMINATOR,
                likelihood * suspicion(query, node),
            )
            yield replace(made, changes=(*changes, *made.changes))


def count_a_key_of_an_earlier_step(query: Query, node: exp.Expr) -> Iterator[Edit]:
    for key, changes in query.keys_within_reach(node.parent_select) if isinstance(node, exp.Count) else ():
        if changes:
            new, likelihood = f"COUNT(DISTINCT {key.sql})", 0.6 if _counts_distinct(query.other, key) else 0.12
            found = fault(query, MistakeKind.MISSING_DISTINCT, query.subject(key.definition), query.plain(node), new)
            made = swap(query, node, new, found, likelihood)
            yield replace(made, changes=(*changes, *made.changes))


def _counts_distinct(query: Query | None, column: Readable) -> bool:
    return query is not None and ("count", "distinct", *column.meaning) in query.meanings


def divide_exactly(query: Query, node: exp.Expr) -> Iterator[Edit]:
    if isinstance(node, exp.IntDiv | exp.Div) and (sign := query.after(query.span(node.this).end)):
        if isinstance(node, exp.IntDiv):
            yield reword(query, node, Span(sign.start, sign.end), "/", MistakeKind.INTEGER_DIVISION, 0.7)
        elif node.args.get("typed") and not any(
            "." in word.text for word in query.words_in(node) if word.kind is WordKind.NUMBER
        ):
            likelihood = 0.1 if node.find(exp.Cast, exp.Avg) else 0.7
            yield reword(query, node, Span(sign.start, sign.end), "* 1.0 /", MistakeKind.INTEGER_DIVISION, likelihood)


def count_null_as_zero(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """AVG skips a NULL, and arithmetic turns into one."""
    if not isinstance(node, exp.Column | exp.Sum) or query.type_of(node) not in ("number", ""):
        return
    likelihood = _NULL_MATTERS_IN.get(type(node.parent or node), 0)
    likelihood = (
        0.1
        if isinstance(node.parent, exp.LT | exp.LTE | exp.GT | exp.GTE | exp.EQ) and not query.is_key(node)
        else likelihood
    )
    select = node.parent_select
    optional = [query.joined(join) for join in (select.args.get("joins") or () if select else ()) if join.side]
    is_optional = any(query.source_of(column) in optional for column in node.find_all(exp.Column))
    stored = query.lineage.base_column(node)
    if likelihood and (is_optional or not (stored and stored[1].not_null)):
        yield swap(
            query,
            node,
            f"COALESCE({query.text(node)}, 0)",
            MistakeKind.NULLS,
            likelihood * (1.8 if is_optional else 0.7),
        )


def _as_fraction(query: Query, sql: str) -> str:
    """The number in a form that this dialect divides exactly."""
    return f"{sql} * 1.0" if Dialect.get_or_raise(query.dialect).TYPED_DIVISION else sql
