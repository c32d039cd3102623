"""The rules that propose edits. They work on any query: an answer, or a gold that is edited to explain an answer."""

from contextlib import suppress
from dataclasses import replace

from sqlglot import exp

from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.repair.edit import Edit, Rule, edited
from sqljury.core.diagnose.repair.query import Query
from sqljury.core.diagnose.repair.rules import (
    aggregates,
    comparisons,
    dates,
    expressions,
    filters,
    joins,
    rows,
    windows,
)
from sqljury.core.messages import msg
from sqljury.core.sql.layout import NotInTextError

RULES: tuple[Rule, ...] = (
    comparisons.change_operator,
    comparisons.negate_test,
    comparisons.flip_truth_value,
    comparisons.bracket_alternatives,
    comparisons.keep_nulls,
    comparisons.drop_nulls_under_not_in,
    comparisons.move_number_by_one,
    comparisons.label_as_filtered,
    comparisons.borrow_value,
    comparisons.change_list,
    comparisons.use_value_that_rows_hold,
    dates.include_last_day,
    dates.move_date_by_a_day,
    dates.drop_time_of_day,
    dates.change_unit,
    dates.count_weekdays_from_monday,
    dates.measure_elapsed_time,
    dates.count_whole_periods,
    dates.shift_zone,
    aggregates.change_function,
    aggregates.toggle_distinct_in_aggregate,
    aggregates.change_what_is_counted,
    aggregates.divide_sums,
    aggregates.weigh_averages,
    aggregates.average_over_another_key,
    aggregates.count_a_key_of_an_earlier_step,
    aggregates.divide_exactly,
    aggregates.count_null_as_zero,
    windows.add_partition_key,
    windows.drop_partition_key,
    windows.change_frame,
    windows.order_window,
    windows.drop_running_total,
    joins.change_join_type,
    joins.add_join_key,
    joins.sum_before_joining,
    joins.drop_join,
    joins.add_join,
    joins.read_another_table,
    filters.borrow_join_key,
    filters.drop_condition,
    filters.add_condition,
    filters.add_condition_to_aggregate,
    filters.add_condition_on_another_table,
    filters.move_between_where_and_on,
    filters.move_after_window,
    filters.correlate_subquery,
    filters.move_to_having,
    filters.guess_condition,
    rows.toggle_distinct,
    rows.reverse_order,
    rows.borrow_order,
    rows.drop_limit,
    rows.drop_group_key,
    rows.add_group_key,
    rows.add_column,
    rows.change_set_operator,
    rows.drop_branch,
    expressions.use_sibling_column,
    expressions.unwrap,
    expressions.change_arithmetic,
    filters.replace_condition,
    expressions.borrow_expression,
    expressions.add_term,
)


def propose(query: Query) -> list[Edit]:
    """Every edit that the rules have for the query, likeliest first. Of edits with the same SQL, the first rule's."""
    found: list[Edit] = []
    nodes = [node for node in query.nodes if not isinstance(node, exp.Identifier | exp.TableAlias)]
    for rule in RULES:
        for node in nodes:
            with suppress(NotInTextError):
                found.extend(rule(query, node))
    by_sql: dict[str | None, Edit] = {}
    for edit in [*map(_with_place, found), *_repeated(found)]:
        first = by_sql.setdefault(sql := edited(query.sql, [edit]), edit)
        if edit.likelihood > first.likelihood:
            by_sql[sql] = replace(first, likelihood=edit.likelihood)
    return sorted(
        (edit for sql, edit in by_sql.items() if sql not in (None, query.sql)), key=lambda edit: -edit.likelihood
    )


def _with_place(edit: Edit) -> Edit:
    if cte := edit.node.find_ancestor(exp.CTE):
        return replace(edit, wording=msg("{edit} in {step}", edit=edit.wording, step=cte.alias))
    return edit


def _repeated(edits: list[Edit]) -> list[Edit]:
    """One edit for each mistake that is made in several places: within one SELECT, and in the whole query."""
    groups: dict[object, dict[int, Edit]] = {}
    for edit in (one for one in edits if one.fault.kind != MistakeKind.MISSING_JOIN):
        # A column is the same mistake wherever it stands, though each place has a kind of its own.
        is_column = isinstance(edit.node, exp.Column) and edit.fault.kind != MistakeKind.JOIN_KEY
        mistake = (edit.fault.wrong, edit.fault.right, edit.fault.table, is_column or edit.fault.kind)
        select = edit.node if isinstance(edit.node, exp.Select) else edit.node.parent_select
        for scope in (id(select), None):
            groups.setdefault((mistake, scope), {}).setdefault(id(edit.node), edit)
    merged = []
    for group in (list(places.values()) for places in groups.values() if len(places) > 1):
        first = max(group, key=lambda edit: edit.likelihood)
        wording = msg("{edit} ({n} places)", edit=first.wording, n=len(group))
        changes = tuple(change for edit in group for change in edit.changes)
        merged.append(
            replace(
                first,
                changes=changes,
                wording=wording,
                likelihood=first.likelihood * 0.85,
                quotes_rows=any(edit.quotes_rows for edit in group),
            )
        )
    return merged
