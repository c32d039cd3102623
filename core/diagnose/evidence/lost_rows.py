"""Finds where the answer loses rows: a value that no row holds, the first empty step, or what drops the gold's rows."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from rapidfuzz import fuzz
from sqlglot import exp

from sqljury.core.compare.align import Alignment
from sqljury.core.compare.column_pair import named
from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.evidence.failure import (
    Failure,
    Finding,
    edits_of,
    in_step,
    naming_columns,
    row_names,
    span_of,
    span_of_edit,
)
from sqljury.core.diagnose.repair.edit import Edit, edited
from sqljury.core.diagnose.repair.joined_rows import (
    filtered,
    from_clause,
    with_steps,
)
from sqljury.core.diagnose.repair.query import Query, is_outermost
from sqljury.core.diagnose.repair.rules.filters import conditions_of
from sqljury.core.diagnose.repair.rules.making import fault, shown, table_behind
from sqljury.core.domain.cells import quoted
from sqljury.core.domain.table import Row
from sqljury.core.domain.verdict import Change, Mistake
from sqljury.core.messages import Words, listed, msg, plural
from sqljury.core.sql.conditions import conjuncts
from sqljury.core.sql.dialects import written
from sqljury.core.sql.layout import NotInTextError
from sqljury.core.sql.lineage import base_column_of
from sqljury.core.sql.steps import step_at, steps_of

_MOST_VALUES_READ = 1000
_NEAREST = 3
_RANKS = (exp.RowNumber, exp.Rank, exp.DenseRank)


def unknown_values(failure: Failure) -> Iterator[Finding]:
    """A string that a column is compared with, and that neither a row nor the gold has."""
    query, gold = failure.answer_query, failure.gold_query
    for test in query.nodes if query else ():
        if not query or not isinstance(test, exp.EQ | exp.NEQ | exp.In):
            continue
        column, *values = sorted(test.iter_expressions(), key=lambda one: _is_string(query, one))
        found = query.lineage.base_column(column)
        if not found or not values or not all(_is_string(query, one) for one in values):
            continue
        if query.type_of(column) not in ("text", "") or (gold and query.meaning(test) in gold.meanings):
            continue
        table, name = written(query.schema, found[0].namespace, found[0].name), written(query.schema, found[1].name)
        strings = [exp.Literal.string(one.name).sql(query.dialect) for one in values]
        # A list that also holds real values is usually only careful, as in IN ('cancelled', 'canceled').
        if failure.row(f"SELECT COUNT(*) FROM {table} WHERE {name} IN ({', '.join(strings)})") != (0,):
            continue
        if not _matters(failure, query, test):
            continue
        held = failure.table(
            f"SELECT DISTINCT {name} FROM {table} WHERE {name} IS NOT NULL ORDER BY 1 LIMIT {_MOST_VALUES_READ}"
        )
        wanted = values[0].name.casefold()
        nearest = (
            sorted((row[0] for row in held.rows), key=lambda one: -fuzz.ratio(str(one).casefold(), wanted))
            if held
            else []
        )
        if nearest:
            evidence = msg(
                "No row has {value} in {column}, which holds {values}.",
                value=quoted(values[0].name),
                column=f"{found[0].name}.{found[1].name}",
                values=listed([quoted(one) for one in nearest], _NEAREST),
            )
            yield Finding(
                fault(query, MistakeKind.UNKNOWN_VALUE, [base_column_of(*found)], strings[0]),
                evidence,
                span=span_of(query, test),
            )


def _is_string(query: Query, node: exp.Expr) -> bool:
    return node.is_string or (isinstance(node, exp.Column) and query.lineage.is_string(node))


def _matters(failure: Failure, query: Query, test: exp.Expr) -> bool:
    """Whether a test that no row meets could be why the answer fails, rather than a guard against bad data."""
    if isinstance(test, exp.NEQ) or isinstance(test.parent, exp.Not | exp.Or):
        gold = failure.gold_query
        tested = (
            {one for node in gold.nodes if isinstance(node, exp.Predicate) for one in gold.stored_in(node)}
            if gold
            else set()
        )
        return tested.issuperset(query.stored_in(test)) and any(one.name for one in test.find_all(exp.Literal))
    if isinstance(test.find_ancestor(exp.Where, exp.Join, exp.If, exp.Filter, exp.Select), exp.Where | exp.Join):
        return True
    definitions = query.lineage.result_columns(failure.answer.table.columns)
    parts = query.lineage.nodes_in(one for pair in failure.wrong_columns for one in definitions[pair.answer.position])
    return any(part is test for part in parts)


def empty_step(failure: Failure) -> Iterator[Finding]:
    """For an answer with nothing in it, the first join or condition after which a step has no rows."""
    query = failure.answer_query
    if not query or any(value for row in failure.answer.table.rows for value in row):
        return
    steps = steps_of(query.sql, query.dialect)
    for step in steps:
        for select in query.selects:
            with suppress(NotInTextError):
                is_inner_test = select.find_ancestor(exp.Predicate, exp.Alias)
                if not is_inner_test and step_at(steps, query.span(select).start) is step:
                    yield from _emptied(failure, query, select, failure.row(step.select("COUNT(*)")) == (0,))


def _emptied(failure: Failure, query: Query, select: exp.Select, is_empty: bool) -> Iterator[Finding]:
    joins, tests = select.args.get("joins") or [], conjuncts(select.args.get("where"))

    def count(tables: int, conditions: list[exp.Expr]) -> int | None:
        source = filtered(query.text(from_clause(query, select, tables)), map(query.text, conditions))
        found = failure.row(with_steps(query, select, "COUNT(*)", source))
        return int(found[0]) if found else None

    left = count(len(joins), tests)
    if left and is_empty and (clause := select.args.get("having") or select.args.get("qualify")):
        yield _none_passes(query, clause.this, 0)
    if left != 0 or not (rows := count(0, [])):
        return
    for n, join in enumerate(joins, 1):
        if (after := count(n, [])) == 0:
            span, table = span_of(query, join), table_behind(query, query.joined(join))
            on = join.args.get("on")
            part = (
                msg("the join on {condition}", condition=shown(query, on))
                if on
                else msg("the join to {table}", table=table)
            )
            evidence = plural(
                rows,
                "{Join} finds no match for the {count} row before it.",
                "{Join} finds no match for any of {count} rows.",
                join=in_step(query, span, part),
            )
            yield Finding(fault(query, MistakeKind.JOIN_KEY, query.stored_in(on) if on else []), evidence, span=span)
            return
        rows = after or 0
    for n, test in enumerate(tests, 1):
        if (after := count(len(joins), tests[:n])) == 0:
            yield _null_in_list(failure, query, select, test) or _none_passes(query, test, rows)
            return
        rows = after or 0


def _none_passes(query: Query, test: exp.Expr, rows: int) -> Finding:
    span = span_of(query, test)
    part = in_step(query, span, shown(query, test))
    evidence = msg("Nothing gets past {condition}.", condition=part)
    if rows > 1:
        evidence = msg("None of the {rows} rows that reach {condition} gets past it.", rows=f"{rows:,}", condition=part)
    return Finding(
        fault(query, MistakeKind.WRONG_CONDITION, query.stored_in(test), query.plain(test)), evidence, span=span
    )


def _null_in_list(failure: Failure, query: Query, select: exp.Select, test: exp.Expr) -> Finding | None:
    inner = test.this.args.get("query") if isinstance(test, exp.Not) and isinstance(test.this, exp.In) else None
    if not inner:
        return None
    values = failure.table(with_steps(query, select, "DISTINCT *", f"{query.text(inner)} AS listed"))
    if not values or (None,) not in values.rows:
        return None
    span, stored = span_of(query, test), query.stored_in(inner.unnest().selects[0])
    evidence = msg(
        "{condition} is never true, because its list holds a NULL.", condition=in_step(query, span, shown(query, test))
    )
    return Finding(fault(query, MistakeKind.NULLS, stored, query.plain(test)), evidence, span=span)


def dropped_rows(failure: Failure) -> Iterator[Finding]:
    """The condition or inner join that drops most of the gold's missing rows, and few others."""
    return (finding for finding in where_rows_vanish(failure) if finding.fault)


def where_rows_vanish(failure: Failure) -> Iterator[Finding]:
    """The first condition or inner join after which most of the gold's missing rows are gone.

    It is at fault only if it does little else. Otherwise what it tests may be wrong, and the finding has no fault.
    """
    query, missing = failure.answer_query, _missing(failure, failure.alignment)
    if not query or not missing:
        return
    cuts = _cuts(query)
    uncut = _aligned(failure, query, cuts) or failure.alignment
    lost = _missing(failure, uncut)
    if len(lost) < len(missing) / 2:
        return
    for gates in _gates(query, cuts):

        def back(kept: int, gates: list[Edit] = gates) -> set[Row]:
            """The lost rows that are there when only so many of the first gates are left in the query."""
            after = _aligned(failure, query, [*cuts, *gates[kept:]])
            return lost - _missing(failure, after) if after else set()

        if not gates or len(back(0)) < len(lost) / 2:
            continue
        at = bisect_left(range(1, len(gates)), True, key=lambda kept: len(back(kept)) < len(lost) / 2)
        edit, rest = gates[at], [*cuts, *gates[at + 1 :]]
        before, after = (_aligned(failure, query, edits) for edits in ([edit, *rest], rest))
        # A try that failed or was refused looks like one that lost the rows.
        if not before or not (failure.table(edited(query.sql, rest)) if rest else True):
            return
        span, rows = span_of_edit(query, edit), back(at) - back(at + 1)
        part: Words = msg("the condition {condition}", condition=shown(query, span))
        if isinstance(edit.node, exp.Join):
            part = msg("the inner join to {table}", table=edit.node.this.name or edit.node.this.alias)
        evidence = msg("{Part} drops {rows}.", part=in_step(query, span, part), rows=_some(failure, rows))
        dropped = len(before.answer) - len((after or failure.alignment).answer)
        yield Finding(
            edit.fault if uncut is not failure.alignment or dropped <= 2 * len(rows) else None, evidence, span
        )
        return


def ranked_lower(failure: Failure) -> Iterator[Finding]:
    """Where a row of the gold's stands in the answer when nothing is cut off, and with what value."""
    query, missing = failure.answer_query, _missing(failure, failure.alignment)
    if not query or not missing or not (cuts := _cuts(query)) or not (uncut := _aligned(failure, query, cuts)):
        return
    if len(failure.gold) > 1 and any(pair.gold.numbers for pair in failure.wrong_columns):
        return  # the rows that both have show that the figures are wrong, and the cut only follows from that
    theirs, ours = row_names(uncut, failure.alignment)
    name = next((one for one in theirs if one in missing and ours.count(one) == 1), None)
    if name is None:
        return
    row, gold_row, span = ours.index(name), theirs.index(name), span_of_edit(query, cuts[0])
    cut, label = in_step(query, span, shown(query, span)), _some(failure, {name})
    if pair := next(iter(uncut.changed.get(row, ())), None):
        evidence = msg(
            "{row} is cut off by {cut}: the answer makes its {column} {one}, and the gold {other}.",
            row=label,
            cut=cut,
            column=named(pair.answer),
            one=quoted(pair.answer.values[row]),
            other=quoted(pair.gold.values[gold_row]),
        )
        yield Finding(None, evidence, span=span)
    elif len(cuts) == 1 and isinstance(cuts[0].node, exp.Select):
        evidence = msg(
            "{row} comes in place {place} of the answer's order, and {cut} cuts it off.",
            row=label,
            place=f"{row + 1:,}",
            cut=cut,
        )
        yield Finding(
            Mistake(MistakeKind.SORT_KEY.value) if len(ours) > len(theirs) else cuts[0].fault, evidence, span=span
        )


def unmatched_rows(failure: Failure) -> Words:
    """A sentence that names rows to start from, where rows have names and no cause is known."""
    theirs, ours = row_names(failure.alignment, failure.alignment)
    missing, extra = set(theirs) - set(ours), set(ours) - set(theirs)
    if not missing or len(failure.gold) == 1:
        return ""
    if not extra:
        return msg("No cause was found; it lacks {rows}.", rows=_some(failure, missing))
    row = failure.answer.table.rows[next(n for n, name in enumerate(ours) if name in extra)]
    own = " / ".join(quoted(row[pair.answer.position]) for pair in naming_columns(failure.alignment)[:2])
    return msg("No cause was found; it lacks {rows}, and has {own} instead.", rows=_some(failure, missing), own=own)


def _cuts(query: Query) -> list[Edit]:
    """The edits that remove the final LIMIT and the conditions on a rank."""
    found = []
    for edit in filter(_only_removes, edits_of(query)):
        is_limit = edit.fault.kind == MistakeKind.LIMIT and is_outermost(edit.node)
        columns = [one for column in edit.node.find_all(exp.Column) for one in query.lineage.resolve(column)]
        is_rank = any(isinstance(one, exp.Expr) and one.find(*_RANKS) for one in (edit.node, *columns))
        if is_limit:
            found.append(edit)
        elif edit.fault.kind == MistakeKind.EXTRA_FILTER and is_rank:
            found.append(_always_true(query, edit))
    return found


def _only_removes(edit: Edit) -> bool:
    return len(edit.changes) == 1 and not edit.changes[0].text


def _gates(query: Query, cuts: list[Edit]) -> Iterator[list[Edit]]:
    """Edits that let rows through, in the query's order: those for conditions, and then with those for joins.

    Conditions that the gold has too are left alone.
    """
    edits, conditions = edits_of(query), []
    for edit in filter(_only_removes, edits):
        is_shared = query.other and query.meaning(edit.node) in query.other.meanings
        is_cut = any(cut.node is edit.node for cut in cuts)
        select = edit.node.parent_select
        # Within IN or EXISTS, to remove a condition may keep fewer rows of the query around it.
        is_gate = (
            select
            and not select.find_ancestor(exp.Predicate)
            and any(edit.node is one for one in conditions_of(select))
        )
        if is_gate and edit.fault.kind == MistakeKind.EXTRA_FILTER and not is_shared and not is_cut:
            conditions.append(_always_true(query, edit))
    yield sorted(conditions, key=_start)
    for side in ("LEFT JOIN", "RIGHT JOIN"):
        joins = [edit for edit in edits if edit.fault.wrong == "JOIN" and edit.fault.right == side]
        if joins := [edit for edit in joins if len(edit.changes) == 1]:
            yield sorted(conditions + joins, key=_start)


def _always_true(query: Query, edit: Edit) -> Edit:
    """The removal of a condition in a form that leaves its AND, so that its neighbours can be removed too."""
    return replace(edit, changes=(Change(*span_of_edit(query, edit), "1 = 1"),))


def _start(edit: Edit) -> int:
    return edit.changes[0].start


def _aligned(failure: Failure, query: Query, edits: list[Edit]) -> Alignment | None:
    result = failure.changed_by(query, *edits) if edits else None
    return failure.aligned(answer=result) if result else None


def _missing(failure: Failure, alignment: Alignment) -> set[Row]:
    theirs, ours = row_names(alignment, failure.alignment)
    return set(theirs) - set(ours)


def _some(failure: Failure, names: set[Row]) -> Words:
    """The first of these rows of the gold's by name, and how many more there are."""
    theirs, _ = row_names(failure.alignment, failure.alignment)
    row = failure.gold.table.rows[next(n for n, name in enumerate(theirs) if name in names)]
    key = naming_columns(failure.alignment)[:2]
    first = " / ".join(quoted(row[pair.gold.position]) for pair in key)
    label = msg("{column} {value}", column=named(key[0].answer), value=first) if len(key) == 1 else first
    return msg("{items} and {rest} more", items=label, rest=f"{len(names) - 1:,}") if len(names) > 1 else label
