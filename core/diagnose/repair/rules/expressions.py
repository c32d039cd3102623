"""Edits that put one value in the place of another: a sibling column, a part of itself, or the other query's."""

from collections.abc import Iterator
from heapq import nlargest
from operator import itemgetter

from sqlglot import exp

from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.repair.borrow import borrowed
from sqljury.core.diagnose.repair.edit import Edit
from sqljury.core.diagnose.repair.query import (
    Meaning,
    Query,
    Readable,
    foreign_keys,
    is_aggregate,
    is_grouped,
    is_outermost,
    may_join,
    own_nodes,
)
from sqljury.core.diagnose.repair.rules.dates import shifts_zone
from sqljury.core.diagnose.repair.rules.filters import is_link
from sqljury.core.diagnose.repair.rules.making import brevity, fault, likeness, reword, suspicion, swap
from sqljury.core.sql.layout import Span

_VALUES = (exp.Func, exp.Binary, exp.Column, exp.Subquery, exp.Window, exp.Filter, exp.Neg, exp.AtTimeZone)
_NOT_VALUES = (exp.Predicate, exp.Connector, exp.If, exp.TsOrDsToDate, exp.TsOrDsToTimestamp, exp.Exists)
_WRAPPERS = (
    exp.Coalesce,
    exp.Round,
    exp.Abs,
    exp.Cast,
    exp.Floor,
    exp.Ceil,
    exp.Nullif,
    exp.Neg,
    exp.AtTimeZone,
    exp.Date,
)
_SIGNS: dict[type[exp.Expr], str] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
_LEAST_LIKELY = 0.03
_MOST_OFFERS = 12  # for one expression, since two long queries have far more pairs of values than can be tried


def use_sibling_column(query: Query, node: exp.Expr) -> Iterator[Edit]:
    if not isinstance(node, exp.Column) or node.is_star or query.lineage.is_string(node):
        return
    source = query.source_of(node)
    for column in query.readable(source.scope.expression if source else node.parent_select):
        is_itself = column.source is source and column.name.strip('"`[]').lower() == node.name.lower()
        if not is_itself and (likelihood := _sibling_likelihood(query, node, column)) >= _LEAST_LIKELY:
            kind = _kind_by_place(query, node) or MistakeKind.WRONG_COLUMN
            names = query.full_name(node) or query.text(node), query.full_name(column.definition) or column.sql
            names = (query.text(node), column.sql) if names[0] == names[1] else names
            yield swap(query, node, column.sql, fault(query, kind, query.subject(node), *names), likelihood)


def _sibling_likelihood(query: Query, old: exp.Column, new: Readable) -> float:
    is_in_link = is_link(query, old.parent or old)
    sides = old.parent.find_all(exp.Column) if is_in_link and old.parent else ()
    if any(new.source is query.source_of(side) is not query.source_of(old) for side in sides):
        return 0  # with both sides from one table, it would be a cross join
    if query.meaning(old) == new.meaning:  # a table that is read twice
        return 0.05 if is_in_link else 0.3
    likelihood = _kinship(query, old, new)
    likelihood *= 0.1 if (*query.meaning(old), *new.meaning) in query.links else 1  # the two are equal anyway
    if is_in_link and old.parent:
        partner = next(side for side in old.parent.iter_expressions() if side is not old)
        if not may_join(query, new.meaning, query.meaning(partner), (*query.meaning(old), *query.meaning(partner))):
            return 0
        known = [*query.derived(foreign_keys), *(query.other.links if query.other else ())]
        is_match = (*new.meaning, *query.meaning(partner)) in known or new.name.lower() == partner.name.lower()
        return 0.6 if is_match and new.source is query.source_of(old) else likelihood * 0.15
    if not (other := query.other):
        return likelihood
    if (
        (new.meaning, _place(old)) in other.derived(_values)
        and (query.meaning(old), _place(old)) not in other.derived(_values)
        and _place(old)
    ):
        return max(likelihood, 0.2) * 2.5
    ours, theirs = set(query.stored_in(old)), set(query.stored_in(new.definition))
    likelihood *= 0.25 if not theirs <= other.stored else 1.6 if not theirs <= query.stored else 0.8
    likelihood *= 1.6 if not ours <= other.stored and theirs else 0.7
    if old.parent and not isinstance(old.parent, exp.Alias | exp.Select | exp.Group | exp.Ordered | exp.Window):
        likelihood *= suspicion(query, old.parent)
    return likelihood


def _kinship(query: Query, old: exp.Column, new: Readable) -> float:
    """How easily one column is mistaken for the other."""
    types = {query.type_of(old), query.type_of(new.definition)}
    if types <= {"date", "timestamp"} or old.name.lower() == new.name.lower():
        return 0.45
    if len(types - {""}) > 1 or query.is_key(old) != query.is_key(new.definition):
        is_shown = isinstance(old.parent, exp.Select | exp.Alias | exp.Ordered | exp.Group | exp.Count | exp.Distinct)
        return 0.1 if is_shown else 0.02
    is_worked_out = not query.lineage.base_column(old) and not query.lineage.base_column(new.definition)
    return 0.2 + 0.3 * likeness(query.meaning(old), new.meaning) * is_worked_out


def unwrap(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Keeps one operand of a call or of arithmetic, and drops the rest."""
    if not isinstance(node, (*_WRAPPERS, *_SIGNS)) or query.lineage.is_constant(node):
        return
    kind = MistakeKind.NULLS if isinstance(node, exp.Coalesce | exp.Nullif) else MistakeKind.CALCULATION
    kind = MistakeKind.TIME_ZONE if shifts_zone(query, node) else kind
    likelihood = {MistakeKind.NULLS: 0.35, MistakeKind.TIME_ZONE: 0.5}.get(
        kind, 0.25 if isinstance(node, exp.Add | exp.Sub) else 0.12
    )
    for part in (node.this, node.expression) if isinstance(node, exp.Add | exp.Mul) else (node.this,):
        if not query.lineage.is_constant(part):
            is_theirs = query.other and query.meaning(part) in query.other.meanings
            yield swap(
                query, node, query.text(part), kind, likelihood * suspicion(query, node) * (1.5 if is_theirs else 1)
            )


def change_arithmetic(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Changes a sign, or which side of a difference or a ratio is which."""
    if isinstance(node, exp.Add | exp.Sub) and (sign := query.after(query.span(node.this).end)):
        new = "-" if isinstance(node, exp.Add) else "+"
        kind = MistakeKind.TIME_ZONE if shifts_zone(query, node) else MistakeKind.CALCULATION
        yield reword(query, node, Span(sign.start, sign.end), new, kind, 0.15 * suspicion(query, node))
    if isinstance(node, exp.Sub | exp.Div | exp.DateDiff) and not query.lineage.is_constant(node.expression):
        one, other = sorted(map(query.span, (node.this, node.expression)))
        new = query.text(other) + query.sql[one.end : other.start] + query.text(one)
        yield reword(
            query, node, Span(one.start, other.end), new, MistakeKind.CALCULATION, 0.12 * suspicion(query, node)
        )


def borrow_expression(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Puts an expression that only the other query has in the place of a similar one."""
    if not (other := query.other) or not _is_value(query, node) or not (select := node.parent_select):
        return
    aggregates = any(map(is_aggregate, own_nodes(node)))
    may_aggregate = aggregates or (
        isinstance(node.parent, exp.Ordered | exp.Select | exp.Alias | exp.Div) and is_grouped(select)
    )
    for likelihood, theirs, is_same_place in nlargest(_MOST_OFFERS, _offers(query, node, other), key=itemgetter(0)):
        for way in borrowed(query, select, other, theirs):
            is_valid = (
                (may_aggregate or (not is_grouped(select) and is_same_place))
                if way.aggregates
                else not aggregates or is_same_place
            )
            if is_valid and way.sql != query.text(node) and not (way.has_window and node.find_ancestor(exp.AggFunc)):
                stored = query.subject(node) or other.subject(theirs)
                found = fault(query, _kind(query, node, other, theirs), stored, query.plain(node), other.plain(theirs))
                yield swap(query, node, way.sql, found, likelihood * brevity(way.sql))


def _offers(query: Query, node: exp.Expr, other: Query) -> Iterator[tuple[float, exp.Expr, bool]]:
    """Yields the other query's values that may replace the node: how likely, which, and whether in the same place."""
    meaning = query.meaning(node)
    is_shared = meaning in other.meanings
    own_place, own_type, is_definition = _place(node), query.type_of(node), _definition(query, node) is node
    for (wanted, place), theirs in other.derived(_values).items():
        if wanted == meaning or (isinstance(theirs, exp.Column) and isinstance(node, exp.Column) and len(wanted) == 1):
            continue
        is_wrapped = any(other.meaning(part) == meaning for part in theirs.iter_expressions())
        is_same_place, their_type = own_place == place != (), other.type_of(theirs)
        likelihood = 0.4 * likeness(meaning, wanted) + 0.3 * is_same_place + 0.15 * is_wrapped
        if not is_shared and wanted not in query.meanings and own_type == their_type:
            likelihood += 0.1 + 0.15 * (not query.stored.issuperset(other.stored_in(theirs)))
        likelihood *= 1 if is_definition else 0.5  # better mended where it is worked out
        likelihood *= 0.25 if ("100" in meaning) != ("100" in wanted) else 1  # a percentage should stay one
        likelihood *= (0.6 if is_wrapped else 0.15) if is_shared else 1
        likelihood *= 0.3 if wanted in query.meanings and not isinstance(theirs, exp.Column) else 1
        likelihood *= 0.3 if len({own_type, their_type} - {"", "timestamp"}) > 1 else 1
        if likelihood >= 2 * _LEAST_LIKELY and isinstance(node, exp.Subquery) <= isinstance(theirs, exp.Subquery):
            yield likelihood, theirs, is_same_place


def add_term(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Adds, subtracts or multiplies by something that only the other query has, such as a discount or a tax rate."""
    is_summed = isinstance(node.parent, exp.Sum | exp.Avg) and not isinstance(node, exp.Distinct)
    is_shown = isinstance(node.parent, exp.Alias) and node.arg_key == "this" and not isinstance(node, exp.AggFunc)
    if (
        not (other := query.other)
        or not (is_summed or is_shown)
        or query.type_of(node) != "number"
        or query.is_key(node)
    ):
        return
    for theirs in (one for one in other.nodes if type(one) in _SIGNS and other.meaning(one) not in query.meanings):
        for term in (theirs.expression, theirs.this) if isinstance(theirs, exp.Mul) else (theirs.expression,):
            unused = set(other.stored_in(term)) - query.stored
            options = [
                way.sql
                for way in borrowed(query, node.parent_select, other, term)
                if not way.aggregates and not term.find(exp.Select)
            ]
            if not options and isinstance(theirs, exp.Add | exp.Sub):
                options = [
                    f"COALESCE({one.sql}, 0)" for one in query.readable(node.parent_select) if one.meaning[0] in unused
                ]
            is_new = unused or (term.is_number and other.meaning(term) not in {*query.meanings, ("100",), ("1",)})
            for sql in options if is_new else ():
                own = (
                    f"({query.text(node)})"
                    if isinstance(node, exp.Add | exp.Sub) and isinstance(theirs, exp.Mul | exp.Div)
                    else query.text(node)
                )
                new = f"{own} {_SIGNS[type(theirs)]} {sql}"
                found = fault(
                    query, MistakeKind.CALCULATION, other.subject(term) or query.subject(node), right=other.plain(term)
                )
                yield swap(query, node, new, found, 0.5 if is_summed else 0.3)


def _is_value(query: Query, node: exp.Expr) -> bool:
    is_source = isinstance(node.parent, exp.From | exp.Join) and node.arg_key == "this"
    is_part_of_call = isinstance(node.parent, exp.Window | exp.Filter) and node.arg_key == "this"
    is_value = isinstance(node, _VALUES) and not isinstance(node, _NOT_VALUES) and not is_source and not is_part_of_call
    is_string = isinstance(node, exp.Column) and (node.is_star or query.lineage.is_string(node))
    return (
        is_value and not is_string and not query.lineage.is_constant(node) and not is_link(query, node.parent or node)
    )


def _values(query: Query) -> dict[tuple[Meaning, object], exp.Expr]:
    found: dict[tuple[Meaning, object], exp.Expr] = {}
    for node in query.nodes:
        if _is_value(query, node):
            found.setdefault((query.meaning(node), _place(node)), _definition(query, node))
    return found


def _definition(query: Query, node: exp.Expr) -> exp.Expr:
    """The expression that a column of a CTE stands for, or else the node itself."""
    seen: set[int] = set()
    while isinstance(node, exp.Column) and id(node) not in seen:
        seen.add(id(node))
        first, *others = query.lineage.resolve(node) or (node,)
        node = first.unalias() if isinstance(first, exp.Expr) and not others else node
    return node


def _place(node: exp.Expr) -> tuple[object, ...]:
    """The part that a value plays, or nothing if that says little about it."""
    while isinstance(node.parent, exp.Alias | exp.Paren | exp.Round | exp.Nullif) and node.arg_key == "this":
        node = node.parent
    if isinstance(node.parent, exp.Select):
        return ("result",) if is_outermost(node.parent) else ()
    if isinstance(node.parent, exp.Predicate):
        return ("compared", isinstance(node, exp.Subquery), bool(node.find(exp.AggFunc)))
    is_telling = isinstance(node.parent, exp.AggFunc | exp.Div | exp.Ordered | exp.Group | exp.Window)
    return (type(node.parent), node.arg_key) if is_telling else ()


def _kind(query: Query, ours: exp.Expr, other: Query, theirs: exp.Expr) -> MistakeKind:
    if shifts_zone(query, ours) != shifts_zone(other, theirs) or (
        isinstance(ours, exp.Add | exp.Sub) and shifts_zone(query, ours)
    ):
        return MistakeKind.TIME_ZONE
    if by_place := _kind_by_place(query, ours):
        return by_place
    if isinstance(ours, exp.Coalesce) != isinstance(theirs, exp.Coalesce):
        return MistakeKind.NULLS
    if isinstance(ours, exp.AggFunc):
        return (
            MistakeKind.DENOMINATOR
            if isinstance(ours, exp.Avg) and isinstance(theirs, exp.Div)
            else MistakeKind.AGGREGATE
        )
    return MistakeKind.WRONG_COLUMN if isinstance(theirs, exp.Column) else MistakeKind.CALCULATION


def _kind_by_place(query: Query, node: exp.Expr) -> MistakeKind | None:
    if node.parent and is_link(query, node.parent):
        return MistakeKind.JOIN_KEY
    places: dict[tuple[object, ...], MistakeKind] = {
        (exp.Div, "expression"): MistakeKind.DENOMINATOR,
        (exp.Ordered, "this"): MistakeKind.SORT_KEY,
        (exp.Group, "expressions"): MistakeKind.GRAIN,
        (exp.Window, "partition_by"): MistakeKind.PARTITION,
    }
    return places.get(_place(node))
