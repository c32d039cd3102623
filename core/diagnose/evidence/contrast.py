"""Finds what one query does to base tables and the other does not: a filter, a formula or a table."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from sqlglot import exp

from sqljury.core.compare.column_pair import named
from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.evidence.failure import Failure, Finding, edits_of, in_step, span_of, uses
from sqljury.core.diagnose.repair.closeness import closeness
from sqljury.core.diagnose.repair.joined_rows import (
    joined_as,
    with_steps,
)
from sqljury.core.diagnose.repair.query import Query, is_outermost
from sqljury.core.diagnose.repair.rules.filters import is_link
from sqljury.core.diagnose.repair.rules.making import fault, table_behind
from sqljury.core.diagnose.repair.rules.windows import group_keys, selected
from sqljury.core.domain.verdict import Mistake
from sqljury.core.messages import Words, listed, msg, plural
from sqljury.core.sql.conditions import conjuncts
from sqljury.core.sql.dialects import written
from sqljury.core.sql.layout import NotInTextError, Span
from sqljury.core.sql.lineage import BaseColumn, Definition, is_named_table

_ONLY_FORMAT = (exp.Alias, exp.Round, exp.Cast, exp.Coalesce, exp.Nullif, exp.Window, exp.Ordered)
_UNLIKE = (exp.Avg, exp.Median, exp.Min, exp.Max, exp.Lag, exp.Lead)  # none is a way to write another
_MOST_STEPS_BACK = 200


def unmatched_filters(failure: Failure) -> Iterator[Finding]:
    """A filter on a column that the other query never tests, if the results come closer without it."""
    gold, answer = failure.gold_query, failure.answer_query
    if not gold or not answer:
        return
    start, found = closeness(failure.gold, failure.answer), []
    for query, other in ((gold, answer), (answer, gold)):
        tested = _tested(other)
        for edit in edits_of(query):
            stored = query.stored_in(edit.node)
            if edit.fault.kind != MistakeKind.EXTRA_FILTER or not stored or tested.intersection(stored):
                continue
            if (result := failure.changed_by(query, edit)) is None:
                continue
            if query is gold:
                gain = closeness(result, failure.answer) - start
                table, column = edit.fault.table, edit.fault.column
                evidence = msg(
                    "The gold keeps only rows where {condition}, and the answer never tests {column}.",
                    condition=edit.fault.wrong,
                    column=f"{table}.{column}",
                )
                span = next((span_of(answer, node) for node in uses(answer, table, "")), None)
                finding = Finding(
                    Mistake(MistakeKind.MISSING_FILTER.value, table, column, right=edit.fault.wrong),
                    evidence,
                    span=span,
                )
            else:
                gain, span = closeness(failure.gold, result) - start, span_of(answer, edit.node)
                evidence = msg(
                    "The answer keeps only rows where {condition}, and the gold never tests {column}.",
                    condition=in_step(answer, span, edit.fault.wrong),
                    column=f"{edit.fault.table}.{edit.fault.column}",
                )
                finding = Finding(edit.fault, evidence, span=span)
            if gain > 0:
                found.append((gain, finding))
    if found:
        yield max(found, key=lambda one: one[0])[1]


def _tested(query: Query) -> set[BaseColumn]:
    tests = (node for node in query.nodes if isinstance(node, exp.Predicate | exp.Not) and not is_link(query, node))
    bare = (
        one
        for node in query.nodes
        if isinstance(node, exp.Where)
        for one in conjuncts(node)
        if isinstance(one, exp.Column)
    )
    return {column for node in (*tests, *bare) for column in query.stored_in(node)}


def different_filters(failure: Failure) -> Iterator[Finding]:
    """A column that both queries filter on, where the filters keep different numbers of its table's rows."""
    gold, answer = failure.gold_query, failure.answer_query
    if not gold or not answer:
        return
    theirs = _filters_by_column(gold)
    for column, (ours, *more) in _filters_by_column(answer).items():
        if more or len(theirs.get(column, ())) != 1 or not (table := answer.table_named(column)):
            continue
        tests = [
            " AND ".join(f"({query.plain(one)})" for one in group)
            for query, group in ((answer, ours), (gold, theirs[column][0]))
        ]
        counts = ", ".join(f"COUNT(CASE WHEN {test} THEN 1 END)" for test in tests)
        kept = (
            failure.row(f"SELECT {counts} FROM {written(answer.schema, table.namespace, table.name)}")
            if len(set(tests)) > 1
            else None
        )
        if kept and kept[0] != kept[1]:
            span, right = span_of(answer, ours[0]), " AND ".join(map(gold.plain, theirs[column][0]))
            wrong = " AND ".join(map(answer.plain, ours))
            evidence = msg(
                "The answer's {ours} keeps {some} of the rows of {table}, and the gold's {theirs} keeps {others}.",
                ours=in_step(answer, span, wrong),
                some=f"{kept[0]:,}",
                table=table.name,
                theirs=right,
                others=f"{kept[1]:,}",
            )
            yield Finding(fault(answer, MistakeKind.WRONG_CONDITION, [column], wrong, right), evidence, span=span)


def _filters_by_column(query: Query) -> dict[BaseColumn, list[list[exp.Expr]]]:
    """For each base column, the conditions on it alone, in one list for each WHERE that has other ones."""
    found: dict[BaseColumn, dict[object, list[exp.Expr]]] = {}
    for select in query.selects:
        own: dict[BaseColumn, list[exp.Expr]] = {}
        for test in conjuncts(select.args.get("where")):
            stored, is_plain = query.stored_in(test), not test.find(exp.Query) and not is_link(query, test)
            if len(stored) == 1 and is_plain and all(map(query.lineage.base_column, test.find_all(exp.Column))):
                own.setdefault(stored[0], []).append(test)
        for column, tests in own.items():
            found.setdefault(column, {})[frozenset(map(query.meaning, tests))] = tests
    return {column: list(groups.values()) for column, groups in found.items()}


class Formula(NamedTuple):
    """An expression in terms of base columns, without rounding, casts, fills for NULL and window clauses."""

    tree: exp.Expr
    sql: str
    columns: list[BaseColumn]
    span: Span | None  # of the first part that does more than pass a value on


def formula(query: Query, definition: Definition) -> Formula:
    columns: dict[BaseColumn, None] = {}
    steps_left = _MOST_STEPS_BACK

    def bare(node: Definition) -> Definition:
        nonlocal steps_left
        while isinstance(node, (exp.Column, *_ONLY_FORMAT)) and (steps_left := steps_left - 1) > 0:
            if isinstance(node, exp.Column) and query.lineage.is_string(node):
                return exp.Literal.string(node.name)
            node = (
                next(iter(query.lineage.resolve(node)), BaseColumn("", node.name))
                if isinstance(node, exp.Column)
                else node.this
            )
        return node

    def expanded(part: Definition) -> exp.Expr:
        node = bare(part)
        if isinstance(node, BaseColumn):
            columns[node] = None
            return exp.Var(this=query.plain(node))
        if isinstance(node, exp.Subquery) and len(items := node.selects) == 1:
            return expanded(items[0])
        if steps_left <= 0 or isinstance(node, exp.Query):
            return exp.Var(this="…")
        if (
            isinstance(node, exp.Mul)
            and (factors := [one for one in node.iter_expressions() if one.name not in ("1", "1.0")])[:1]
            == factors
            != []
        ):
            return expanded(factors[0])
        copy = type(node)(
            **{
                key: [argument(one) for one in value] if isinstance(value, list) else argument(value)
                for key, value in node.args.items()
            }
        )
        is_operand = isinstance(part, exp.Expr) and isinstance(part.parent, exp.Binary) and node is not part
        return exp.Paren(this=copy) if is_operand and isinstance(copy, exp.Binary) else copy

    def argument(value: object) -> object:
        return expanded(value) if isinstance(value, exp.Expr) else value

    first = bare(definition)
    tree = expanded(definition)
    place = first if isinstance(first, exp.Expr) else definition
    return Formula(
        tree, tree.sql(query.dialect), list(columns), span_of(query, place) if isinstance(place, exp.Expr) else None
    )


def other_inputs(failure: Failure) -> Iterator[Finding]:
    """A wrong column, or the sort key of a top list, that uses a base column which the other query never reads."""
    gold, answer = failure.gold_query, failure.answer_query
    for name, ours, theirs in failure.derived(_formulas):
        if not gold or not answer:
            return
        unread = [one for one in theirs.columns if one not in answer.stored and not gold.is_key(one)]
        unwanted = [one for one in ours.columns if one not in gold.stored and not answer.is_key(one)]
        lacks, has = (_names(answer, columns) for columns in (unread, unwanted))
        if lacks and has:
            evidence = msg(
                "The answer takes {column} from {ours}, and the gold from {theirs}.",
                column=name,
                ours=has,
                theirs=lacks,
            )
        elif lacks:
            evidence = msg(
                "The answer never reads {theirs}: it computes {ours}, and the gold {formula}.",
                theirs=lacks,
                ours=ours.sql,
                formula=theirs.sql,
            )
        elif has:
            evidence = msg("The answer's {column} takes in {ours}, which the gold never reads.", ours=has, column=name)
        else:
            continue
        kind = MistakeKind.WRONG_COLUMN if lacks and has else MistakeKind.CALCULATION
        yield Finding(fault(answer, kind, unwanted + unread, ours.sql, theirs.sql), evidence, span=ours.span)


def other_formula(failure: Failure) -> Iterator[Finding]:
    """A wrong column, or the sort key of a top list, whose two formulas cannot be the same thing spelt differently."""
    answer = failure.answer_query
    for _, ours, theirs in failure.derived(_formulas):
        if answer and (found := _real_difference(ours.tree, theirs.tree)):
            kind, one, other = found[0], found[1].sql(answer.dialect), found[2].sql(answer.dialect)
            evidence = msg(
                "The answer has {ours}, where the gold has {theirs}.",
                ours=in_step(answer, ours.span, one),
                theirs=other,
            )
            yield Finding(fault(answer, kind, ours.columns, one, other), evidence, span=ours.span)


def _real_difference(ours: exp.Expr, theirs: exp.Expr) -> tuple[MistakeKind, exp.Expr, exp.Expr] | None:
    """The kind of difference and the parts that show it. AVG against SUM / COUNT, for one, is none."""
    if isinstance(ours, exp.Case) and isinstance(theirs, exp.Case):
        tests = zip(*([test.this for test in case.args["ifs"]] for case in (ours, theirs)), strict=False)
        differing = (
            (one, other) for one, other in tests if bool(one.find(exp.AggFunc)) != bool(other.find(exp.AggFunc))
        )
        return next(((MistakeKind.WRONG_CONDITION, *pair) for pair in differing), None)
    if _averages_averages(ours) != _averages_averages(theirs):
        return MistakeKind.AVERAGE_OF_AVERAGES if _averages_averages(ours) else MistakeKind.AGGREGATE, ours, theirs
    one, other = ({type(node) for node in tree.find_all(*_UNLIKE)} for tree in (ours, theirs))
    return (MistakeKind.AGGREGATE, ours, theirs) if one - other and other - one else None


def _averages_averages(tree: exp.Expr) -> bool:
    parts = (part for average in tree.find_all(exp.Avg) for part in average.this.find_all(exp.Avg, exp.Div))
    return any(isinstance(part, exp.Avg) or not part.expression.is_number for part in parts)


def _formulas(failure: Failure) -> list[tuple[Words, Formula, Formula]]:
    """The answer's formula and the gold's, for each wrong column with numbers, and for what ranks the rows."""
    gold, answer = failure.gold_query, failure.answer_query
    if not gold or not answer:
        return []
    ours, theirs = (
        answer.lineage.result_columns(failure.answer.table.columns),
        gold.lineage.result_columns(failure.gold.table.columns),
    )
    wrong = failure.wrong_columns or (
        failure.alignment.column_pairs if failure.alignment.missing and failure.alignment.extra else []
    )
    found: list[tuple[Words, Formula, Formula]] = [
        (named(pair.answer), formula(answer, one), formula(gold, other))
        for pair in wrong
        if pair.gold.numbers or len(failure.gold) > 1
        for one, other in zip(ours[pair.answer.position][:1], theirs[pair.gold.position], strict=False)
    ]
    if wrong and (one := ranking(answer)) and (other := ranking(gold)):
        found.append((msg("ranking"), formula(answer, one), formula(gold, other)))
    return found


def ranking(query: Query) -> exp.Expr | None:
    """The first sort key of the final SELECT, if a LIMIT makes it decide which rows there are."""
    order = (
        query.tree.args.get("order") if isinstance(query.tree, exp.Select) and query.tree.args.get("limit") else None
    )
    return selected(query.tree, order.expressions[0].this) if order else None


def _names(query: Query, columns: list[BaseColumn]) -> Words:
    return listed([f"{table.name}.{column.name}" for table, column in filter(None, map(query.column_info, columns))], 2)


def unread_keys(failure: Failure) -> Iterator[Finding]:
    """A column that a step of the gold groups by, in a table that the answer reads without ever using that column."""
    gold, answer = failure.gold_query, failure.answer_query
    if not gold or not answer or not failure.wrong_columns:
        return
    for keys in (group_keys(select) for select in gold.selects if not is_outermost(select)):
        stored = [column for key in keys for column in gold.stored_in(key)]
        for column in stored:
            table = answer.table_named(column)
            # Beside the table's own key, another column of it splits nothing further.
            is_implied = (
                table and table.primary_key and {*map(str.lower, table.primary_key)} <= {one.name for one in stored}
            )
            if table and not is_implied and column not in answer.stored and column.table in failure.answer.tables:
                name, span = (
                    _names(answer, [column]),
                    next((span_of(answer, node) for node in uses(answer, table.name, "")), None),
                )
                evidence = msg(
                    "The gold first groups by {keys}, and the answer never uses {column}.",
                    keys=listed([*map(gold.plain, keys)], 4),
                    column=name,
                )
                yield Finding(fault(answer, MistakeKind.GRAIN, [column], right=gold.plain(column)), evidence, span)


def unmatched_joins(failure: Failure) -> Iterator[Finding]:
    """An inner join that drops rows, where the gold has none to that table, if the results come closer with them."""
    gold, answer = failure.gold_query, failure.answer_query
    if not gold or not answer:
        return
    start = closeness(failure.gold, failure.answer)
    inner = {
        table_behind(gold, gold.joined(node)) for node in gold.nodes if isinstance(node, exp.Join) and not node.side
    }
    for edit in edits_of(answer):
        join, select = edit.node, edit.node.parent
        if (
            edit.fault.right != "LEFT JOIN"
            or edit.fault.kind != MistakeKind.JOIN_DROPS_ROWS
            or edit.fault.table in inner
        ):
            continue
        if select and (result := failure.changed_by(answer, edit)) and closeness(failure.gold, result) > start:
            with suppress(NotInTextError):
                clause = answer.join(join)
                kept, matched = (
                    failure.row(with_steps(answer, select, "COUNT(*)", joined_as(answer, select, join, kind)))
                    for kind in ("LEFT JOIN", "JOIN")
                )
                if kept and matched and kept[0] > matched[0]:
                    part = in_step(
                        answer, clause.span, msg("the inner join to {table}", table=join.this.name or join.this.alias)
                    )
                    evidence = plural(
                        int(kept[0] - matched[0]),
                        "{Join} drops {count} row that has no match.",
                        "{Join} drops {count} rows that have no match.",
                        join=part,
                    )
                    yield Finding(edit.fault, evidence, clause.span)


def other_tables(failure: Failure) -> Iterator[Finding]:
    """A table that only the answer reads: in the place of one of the gold's, or as a branch of a UNION."""
    answer = failure.answer_query
    if not answer or not failure.gold.tables:
        return
    theirs = [
        table.name
        for name in sorted(failure.gold.tables - failure.answer.tables)
        if (table := answer.table_named(BaseColumn(name, "")))
    ]
    for node in filter(is_named_table, answer.nodes):
        table, span = answer.table_named(BaseColumn(node.name.lower(), "")), span_of(answer, node)
        if not table or node.name.lower() not in failure.answer.tables - failure.gold.tables:
            continue
        found = Mistake(MistakeKind.WRONG_TABLE.value, table.name, "", table.name, next(iter(theirs), ""))
        if theirs:
            yield Finding(
                found,
                msg(
                    "The answer reads the table {ours}, where the gold reads {theirs}.",
                    ours=table.name,
                    theirs=listed(theirs),
                ),
                span,
            )
        elif node.parent_select and isinstance(node.parent_select.parent, exp.Union):
            yield Finding(
                found, msg("A UNION adds the rows of {table}, which the gold never reads.", table=table.name), span
            )
