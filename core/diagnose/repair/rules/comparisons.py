"""Edits within one condition or constant: an operator, a value, and what becomes of NULL."""

from collections.abc import Iterator
from dataclasses import replace

from rapidfuzz import fuzz
from sqlglot import exp

from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.repair.edit import Edit
from sqljury.core.diagnose.repair.query import Query
from sqljury.core.diagnose.repair.rules.filters import condition_kind, is_link
from sqljury.core.diagnose.repair.rules.making import (
    edit,
    fault,
    insertion,
    reword,
    shown,
    support,
    suspicion,
    swap,
    with_condition,
    without_item,
)
from sqljury.core.diagnose.repair.rules.windows import frame_edit
from sqljury.core.domain.table import Table
from sqljury.core.domain.verdict import Mistake
from sqljury.core.messages import msg
from sqljury.core.sql.dialects import written
from sqljury.core.sql.layout import Span
from sqljury.core.sql.lineage import BaseColumn, base_column_of

_OPERATORS: dict[type[exp.Expr], tuple[tuple[str, float], ...]] = {
    exp.GT: ((">=", 0.5), ("<", 0.12), ("<=", 0.05)),
    exp.GTE: ((">", 0.5), ("<=", 0.12), ("<", 0.05), ("=", 0.06)),
    exp.LT: (("<=", 0.5), (">", 0.12), (">=", 0.05)),
    exp.LTE: (("<", 0.5), (">=", 0.12), (">", 0.05), ("=", 0.06)),
    exp.EQ: (("<>", 0.06), (">=", 0.05), ("<=", 0.05)),
    exp.NEQ: (("=", 0.08),),
    exp.And: (("OR", 0.05),),
    exp.Or: (("AND", 0.15),),
}
_OPPOSITES = {
    "IS": "IS NOT",
    "IS NOT": "IS",
    "IN": "NOT IN",
    "NOT IN": "IN",
    "EXISTS": "NOT EXISTS",
    "NOT EXISTS": "EXISTS",
}
_MOST_VALUES_READ = 500
_MOST_VALUES_TRIED = 6


def change_operator(query: Query, node: exp.Expr) -> Iterator[Edit]:
    if type(node) not in _OPERATORS or is_link(query, node) or not (word := query.after(query.span(node.this).end)):
        return
    for operator, likelihood in _OPERATORS[type(node)]:
        is_boundary = operator.rstrip("=") == word.key.rstrip("=") != ""
        kind = condition_kind(query, node) if is_boundary else MistakeKind.WRONG_CONDITION
        kind = MistakeKind.BOUNDARY if is_boundary and kind is MistakeKind.WRONG_CONDITION else kind
        likelihood *= suspicion(query, node) * (support(query, exp.Or) ** 2 if operator == "OR" else 1)
        if isinstance(node, exp.Or) and all(isinstance(side, exp.NEQ) for side in node.iter_expressions()):
            likelihood = 0.8  # a <> 1 OR a <> 2 is always true
        yield reword(query, node, Span(word.start, word.end), operator, kind, likelihood)


def negate_test(query: Query, node: exp.Expr) -> Iterator[Edit]:
    if isinstance(node, exp.Is | exp.In | exp.Exists):
        whole = node.parent if isinstance(node.parent, exp.Not) else node
        word = query.words_in(whole)[0] if isinstance(node, exp.Exists) else query.after(query.span(node.this).end)
        if word and word.key in _OPPOSITES:
            likelihood = 0.1 * suspicion(query, whole)
            yield reword(
                query, whole, Span(word.start, word.end), _OPPOSITES[word.key], MistakeKind.WRONG_CONDITION, likelihood
            )


def flip_truth_value(query: Query, node: exp.Expr) -> Iterator[Edit]:
    if isinstance(node, exp.EQ | exp.NEQ | exp.Is) and isinstance(node.expression, exp.Boolean):
        word, new = query.words_in(node)[-1], "FALSE" if node.expression.this else "TRUE"
        yield reword(
            query, node, Span(word.start, word.end), new, MistakeKind.WRONG_VALUE, 0.4 * suspicion(query, node)
        )


def bracket_alternatives(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """In `a AND b OR c`, the condition a does not apply to c."""
    if not isinstance(node, exp.Or) or isinstance(node.parent, exp.Or):
        return
    first, last = node.this, node.expression
    while isinstance(first, exp.Or):
        first = first.this
    start = query.span(first.expression if isinstance(first, exp.And) else first).start
    while isinstance(last, exp.And):
        last = last.this
    if (span := Span(start, query.span(last).end)) != query.span(node):
        found = fault(query, MistakeKind.WRONG_CONDITION, query.subject(node.expression), query.plain(node))
        wording = msg("brackets around {sql}", sql=shown(query, span))
        yield edit(node, found, wording, 0.7, insertion(span.start, "("), insertion(span.end, ")"))


def keep_nulls(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """A comparison with NULL is never true, so it drops the rows that have no value."""
    is_negated = isinstance(node, exp.Not) and isinstance(node.this, exp.In | exp.Like)
    if not (is_negated or isinstance(node, exp.NEQ | exp.GT | exp.GTE | exp.LT | exp.LTE)):
        return
    for column in (node.this if is_negated else node).iter_expressions():
        if isinstance(column, exp.Column) and not query.lineage.is_string(column):
            stored, test = query.lineage.base_column(column), ("is", *query.meaning(column), "null")
            likelihood = (
                0.7 if query.other and test in query.other.meanings else 0.04 if stored and stored[1].not_null else 0.25
            )
            found = fault(
                query, MistakeKind.NULLS, query.subject(column), query.plain(node), f"{query.plain(column)} IS NULL"
            )
            yield swap(
                query,
                node,
                f"{query.text(node)} OR {query.text(column)} IS NULL",
                found,
                likelihood * suspicion(query, node) ** 0.3,
            )


def drop_nulls_under_not_in(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """One NULL in its list makes NOT IN true of no row."""
    if isinstance(node, exp.In) and isinstance(node.parent, exp.Not) and (inner := node.args.get("query")):
        select = inner.unnest()
        items = select.expressions if isinstance(select, exp.Select) else []
        if len(items) == 1 and isinstance(column := items[0].unalias(), exp.Column):
            sql = f"{shown(query, column)} IS NOT NULL"
            found = fault(
                query, MistakeKind.NULLS, query.subject(column), "NOT IN", f"{query.plain(column)} IS NOT NULL"
            )
            wording = msg("{sql} added under NOT IN", sql=sql)
            yield edit(node, found, wording, 0.8, *with_condition(query, select, "WHERE", sql))


def move_number_by_one(query: Query, node: exp.Expr) -> Iterator[Edit]:
    kinds = {
        exp.WindowSpec: (MistakeKind.FRAME, 0.6),
        exp.Limit: (MistakeKind.LIMIT, 0.15),
        exp.Offset: (MistakeKind.LIMIT, 0.3),
        exp.Lag: (MistakeKind.FRAME, 0.2),
        exp.Lead: (MistakeKind.FRAME, 0.2),
        exp.Predicate: (MistakeKind.BOUNDARY, 0.1),
        exp.Add: (MistakeKind.CALCULATION, 0.1),
        exp.Sub: (MistakeKind.CALCULATION, 0.1),
    }
    if isinstance(node, exp.Literal) and node.is_int:
        for kind, likelihood in (found for parent, found in kinds.items() if isinstance(node.parent, parent)):
            for number in (
                n
                for n in (int(node.name) - 1, int(node.name) + 1)
                if n > 0 or (n == 0 and kind in (MistakeKind.BOUNDARY, MistakeKind.LIMIT))
            ):
                if (
                    kind is MistakeKind.FRAME
                    and (window := node.find_ancestor(exp.Window))
                    and node.parent is window.args.get("spec")
                ):
                    yield frame_edit(query, window, query.span(node), str(number), likelihood)
                else:
                    yield swap(query, node, str(number), kind, likelihood * suspicion(query, node))


def label_as_filtered(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Makes a selected number, as in `2023 AS year`, one that a filter asks for or that begins a date there."""
    if isinstance(node, exp.Literal) and isinstance(node.parent, exp.Alias) and node.name.isdecimal():
        literals = (one for one in query.tree.find_all(exp.Literal) if one.find_ancestor(exp.Predicate))
        for number in dict.fromkeys(one.name.partition("-")[0] for one in literals):
            if number.isdecimal() and len(number) == len(node.name) > 1:
                yield swap(query, node, f"'{number}'" if node.is_string else number, MistakeKind.WRONG_LABEL, 0.6)


def borrow_value(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Puts one of the other query's constants in the place of one that it does not have there."""
    if (
        not (other := query.other)
        or not _is_constant(query, node)
        or isinstance(node.parent, exp.Group | exp.Ordered | exp.Round | exp.WindowSpec)
    ):
        return
    tested = _tested(query, node)
    for theirs in other.derived(_constants):
        is_same_test = bool(tested) and tested == _tested(other, theirs)
        is_same_place = type(node.parent) is type(theirs.parent) and node.is_number == theirs.is_number
        if other.meaning(theirs) == query.meaning(node) or not (is_same_test or is_same_place):
            continue
        likelihood = (0.9 if is_same_test else 0.04 if tested or _tested(other, theirs) else 0.4) * suspicion(
            query, node
        )
        likelihood *= 0.3 if other.meaning(theirs) in query.meanings else 1
        likelihood *= (
            0.5 if node.find_ancestor(exp.If, exp.Filter, exp.CountIf) else 1
        )  # either side of a split may be counted
        likelihood /= len(node.parent.expressions or [node]) ** 0.5 if node.parent else 1
        new = theirs.name if theirs.is_number else _quoted(query, theirs.name)
        if isinstance(node.parent, exp.Interval):
            new = new if query.text(node).startswith("'") else theirs.name
        yield swap(query, node, new, _value_fault(query, node, new), likelihood)


def change_list(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Drops a value from an IN list, or adds one that the other query compares the column with."""
    if not isinstance(node, exp.In) or not node.expressions:
        return
    spans, other = list(map(query.span, node.expressions)), query.other
    constants = other.derived(_constants) if other else []
    theirs = {other.meaning(one): one for one in constants if other and _tested(other, one) == query.stored_in(node)}
    within = f"{shown(query, node.this)} IN (…)"
    for index, value in enumerate(node.expressions if len(spans) > 1 else ()):
        likelihood = 0.05 if query.meaning(value) in theirs else (1.6 if theirs else 0.8) / len(spans)
        found = fault(query, MistakeKind.WRONG_VALUE, query.subject(node), query.plain(value))
        wording = msg("{value} removed from {list}", value=shown(query, value), list=within)
        yield edit(node, found, wording, likelihood, without_item(spans, index))
    for meaning, value in theirs.items():
        if meaning not in map(query.meaning, node.expressions):
            sql = value.name if value.is_number else _quoted(query, value.name)
            found = fault(query, MistakeKind.WRONG_VALUE, query.subject(node), right=sql)
            wording = msg("{value} added to {list}", value=sql, list=within)
            yield edit(node, found, wording, 0.5, insertion(spans[-1].end, f", {sql}"))


def use_value_that_rows_hold(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Puts a value from the column in the place of a string that no row holds, most alike first."""
    if _is_constant(query, node) and (values := _values_instead_of(query, node)):
        values = sorted(values, key=lambda value: -fuzz.ratio(value.casefold(), node.name.casefold()))
        for rank, value in enumerate(values[:_MOST_VALUES_TRIED]):
            new = _quoted(query, value)
            made = swap(
                query, node, new, _value_fault(query, node, new), (0.3 if query.other else 0.9) / (1 + rank / 3)
            )
            is_written = any((f"'{value}'",) in one.meanings for one in (query, query.other) if one)
            yield replace(made, quotes_rows=not is_written)


def _value_fault(query: Query, node: exp.Expr, new: str) -> Mistake:
    test = node.find_ancestor(exp.Predicate, exp.Limit, exp.Offset, exp.Interval, exp.Select, exp.Binary, exp.Alias)
    kind = MistakeKind.LIMIT if isinstance(test, exp.Limit | exp.Offset) else MistakeKind.CALCULATION
    if _values_instead_of(query, node):
        kind = MistakeKind.UNKNOWN_VALUE
    elif isinstance(test, exp.Predicate):
        is_date = condition_kind(query, test) is MistakeKind.DATE_BOUNDARY
        kind = MistakeKind.DATE_BOUNDARY if is_date else MistakeKind.WRONG_VALUE
    about = query.subject(test) if isinstance(test, exp.Predicate) else _tested(query, node)
    return fault(query, kind, about, query.plain(node), new)


def _is_constant(query: Query, node: exp.Expr) -> bool:
    return isinstance(node, exp.Literal) or (isinstance(node, exp.Column) and query.lineage.is_string(node))


def _constants(query: Query) -> list[exp.Expr]:
    found = (node for node in query.nodes if _is_constant(query, node))
    return list({(query.meaning(n), type(n.parent), *_tested(query, n)): n for n in found}.values())


def _tested(query: Query, constant: exp.Expr) -> list[BaseColumn]:
    """The base columns that a constant is compared with."""
    test = constant.parent.parent if isinstance(constant.parent, exp.Cast | exp.If) else constant.parent
    if isinstance(test, exp.Case):
        return query.stored_in(test.this) if test.this and constant.arg_key == "this" else []
    return query.stored_in(test) if isinstance(test, exp.Predicate) else []


def _values_instead_of(query: Query, node: exp.Expr) -> list[str]:
    """Some values of the column that a string must equal, if no row holds that string."""
    if node.is_number or not isinstance(test := node.parent, exp.EQ | exp.NEQ | exp.In):
        return []
    tested = test.expression if node is test.this and test.expression else test.this
    found = query.lineage.base_column(tested.this if isinstance(tested, exp.Coalesce) and node.name else tested)
    if not found or query.type_of(base_column_of(*found)) not in ("text", ""):
        return []
    table, column = written(query.schema, found[0].namespace, found[0].name), written(query.schema, found[1].name)
    return query.derived(_other_values, table, column, _quoted(query, node.name))


def _other_values(query: Query, table: str, column: str, value: str) -> list[str]:
    held = query.run(f"SELECT 1 FROM {table} WHERE {column} = {value} LIMIT 1") if query.run else None
    if not query.run or not isinstance(held, Table) or held.rows:
        return []
    others = query.run(f"SELECT DISTINCT {column} FROM {table} ORDER BY 1 LIMIT {_MOST_VALUES_READ}")
    return [row[0] for row in others.rows if isinstance(row[0], str)] if isinstance(others, Table) else []


def _quoted(query: Query, value: str) -> str:
    return exp.Literal.string(value).sql(query.dialect)
