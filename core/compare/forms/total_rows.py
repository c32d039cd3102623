"""A row of totals or subtotals beside the gold's rows."""

import math
import re
from collections.abc import Sequence
from typing import Any

from sqlglot import exp

from sqljury.core.compare.column_pair import ColumnPair, RuleUse, named
from sqljury.core.compare.forms.keys import closest_pair, figure, figures_of, keys_of
from sqljury.core.compare.forms.reshaped import Reshaped, doubted, with_rows_aside
from sqljury.core.compare.label_words import beside_total, contains, names_a_total
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.rule import Match
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.cells import contrasted, normal, quoted
from sqljury.core.domain.table import Row, Table
from sqljury.core.messages import msg, plural
from sqljury.core.sql.grouping import with_fewer_keys, without_rollups
from sqljury.core.sql.origin import ValueKind

RULE = "total_rows"
_SUBTOTAL = re.compile("小計|sub-?total")
_NO_SUM = re.compile(r"(?<![a-z])(avg|average|mean|median|min|max|per|rate)(?![a-z])|平均|中央|最[大小高低]|単価|率")


def candidates(gold: Result, answer: Result, keys: dict[int, ColumnPair]) -> list[int]:
    """The rows that call themselves a total, or leave a key empty that the gold never does."""
    known = {value for position in gold.derived(keys_of) for value in gold.columns[position].bag}
    known |= {
        value
        for pair in keys.values()
        for value, read in zip(answer.columns[pair.answer.position].values, pair.answer.values, strict=True)
        if read in pair.gold.bag
    }
    rows: set[int] = set()
    for column in answer.columns:
        labels = {text for text in column.bag if isinstance(text, str) and text not in known and names_a_total(text)}
        if labels and not column.is_as_stored:
            rows.update(row for row, value in enumerate(column.values) if value in labels)
    for pair in keys.values():
        blank = {None, ""} - pair.gold.bag.keys()
        rows.update(row for row, value in enumerate(pair.answer.values) if value in blank)
    # Whatever it is called, a row that the gold lacks is a total if it goes with the answer's ROLLUP.
    unknown = {row for pair in keys.values() for row, key in enumerate(pair.answer.values) if key not in pair.gold.bag}
    base = answer.base if isinstance(answer, Reshaped) else answer
    if not rows and unknown and base.derived(_count_without_rollups) == len(base) - len(unknown):
        return sorted(unknown)
    return sorted(rows)


def proof(gold: Result, answer: Reshaped, rows: list[int], settings: Settings, match: Match) -> RuleUse:
    whole = with_rows_aside(answer, ())
    keys = {
        key: closest_pair(whole.columns[match.positions[key]], gold.columns[key], settings)[0]
        for key in gold.derived(keys_of)
    }
    is_rolled_up = _is_rolled_up(answer, rows)
    doubt, seen = None, []
    for row in rows:
        fixed = _fixed_keys(keys, row)
        members = [
            n for n in range(len(gold)) if all(keys[key].gold.values[n] == value for key, value in fixed.items())
        ]
        unread = [pair for pair in keys.values() if pair.answer.values[row] not in pair.gold.bag]
        cells = [whole.table.rows[row][pair.answer.position] for pair in unread]
        label = quoted(next((cell for cell in cells if cell is not None), None))
        figures = {position: figure(whole.table.rows[row][match.positions[position]]) for position in figures_of(gold)}
        is_unnamed = not any(cells) and not is_rolled_up
        if len(fixed) == len(keys) or not members or set(figures.values()) <= {None} or (is_unnamed and len(gold) < 2):
            return RuleUse(
                RULE, refusal=msg("the row {label} is extra, and is no total of the gold's rows", label=label)
            )
        if fixed in seen:
            return RuleUse(RULE, refusal=msg("the row {label} is there twice", label=label))
        seen.append(fixed)
        if not fixed and any(_is_subtotal_of_something(cell) for cell in cells):
            doubt = doubted(RULE, msg("the row {label} is a subtotal of none of the gold's groups", label=label))
        for position, value in figures.items():
            if value is None:
                continue
            pair = match.column_pairs[position]
            total = _total(gold, position, tuple(fixed), members)
            column = gold.columns[position]
            summed = total is None and _may_add_up(column)
            expected = _sum(column, members) if summed else total
            total = expected if _adds_up(pair.answer) else total
            if expected is not None and agrees(value, expected, pair, len(members)):
                continue
            if is_rolled_up and total is None:
                continue
            words = {"label": label, "column": named(pair.answer)}
            if is_rolled_up and total is not None:
                doubt = doubted(
                    RULE, msg("{column} in the row {label} is not the total of just the gold's rows", **words)
                )
            elif total is None and (_is_plausible(value, pair, members, column)):
                doubt = doubted(RULE, msg("the answer adds the row {label}, whose {column} cannot be checked", **words))
            elif total is None:
                return RuleUse(RULE, refusal=msg("{column} in the row {label} is no total of the gold's rows", **words))
            else:
                one, other = contrasted(value, total * 10 ** (pair.gold.scale - pair.answer.scale))
                refusal = msg(
                    "{column} is {one} in the row {label}, but the total is {other}", one=one, other=other, **words
                )
                return RuleUse(RULE, refusal=refusal)
    count = len({answer.view.rows[row] if answer.view.rows else row for row in rows})
    return doubt or RuleUse(
        RULE, plural(count, "the answer adds {count} row of totals", "the answer adds {count} rows of totals")
    )


def _fixed_keys(keys: dict[int, ColumnPair], row: int) -> dict[int, Any]:
    """The keys that a subtotal is for. Its label may hold one, as 関東 小計 does."""
    fixed = {}
    for key, pair in keys.items():
        value = pair.answer.values[row]
        if value in pair.gold.bag:
            fixed[key] = value
        elif isinstance(value, str):
            within = [one for one in pair.gold.bag if isinstance(one, str) and _is_named_in(value, one, pair.gold)]
            fixed |= {key: max(within, key=len)} if within else {}
    return fixed


def _is_named_in(label: str, group: str, key: Column) -> bool:
    """Whether a total's label names this group. In "Total sales" the word may name the figure instead."""
    if any(contains(column.name, group) for column in key.result.columns) and not normal(label).startswith(
        normal(group)
    ):
        return False
    begins = not group.isascii() and normal(label).startswith(normal(group))
    return bool(beside_total(label)) and (begins or (contains(label, group) and bool(beside_total(group))))


def _is_subtotal_of_something(label: Any) -> bool:
    return isinstance(label, str) and bool(_SUBTOTAL.search(normal(label))) and bool(beside_total(label) - {"sub"})


def expected_total(gold: Result, pair: ColumnPair, fixed: tuple[int, ...], members: list[int]) -> float | None:
    """The total of a figure over these rows of the gold, if it can be worked out."""
    column = gold.columns[pair.gold.position]
    total = _total(gold, column.position, fixed, members)
    return _sum(column, members) if total is None and _may_add_up(column) and _adds_up(pair.answer) else total


def _is_rolled_up(answer: Reshaped, rows: list[int]) -> bool:
    """Whether just these rows go when the answer is run without its ROLLUP. A real group of NULLs would stay."""
    gone = {answer.view.rows[row] if answer.view.rows else row for row in rows}
    return answer.base.derived(_count_without_rollups) == len(answer.base) - len(gone)


def _count_without_rollups(result: Result) -> int | None:
    sql = result.lineage and without_rollups(result.lineage.tree, result.schema.dialect)
    table = result.run(sql) if sql and result.run else None
    return len(table.rows) if isinstance(table, Table) else None


def _adds_up(column: Column) -> bool:
    is_plain = not any(isinstance(node, exp.Distinct | exp.Window) for node in column.nodes)
    return column.origin.kind is ValueKind.TOTAL and is_plain


def _may_add_up(column: Column) -> bool:
    """Whether neither its query nor its name shows the column to be an average or the like."""
    is_plain = not any(isinstance(node, exp.Distinct | exp.Avg | exp.Min | exp.Max | exp.Div) for node in column.nodes)
    return is_plain and not _NO_SUM.search(normal(column.given_name))


def _total(gold: Result, position: int, fixed: tuple[int, ...], members: list[int]) -> float | None:
    """The gold's figure over these rows: their sum, or what the gold gives when it is grouped by fewer keys."""
    column = gold.columns[position]
    if not _adds_up(column):
        wanted = [gold.table.rows[members[0]][key] for key in fixed]
        for row in gold.derived(_regrouped, fixed):
            if [row[key] for key in fixed] == wanted:
                return figure(row[position])
        return None
    return _sum(column, members)


def _sum(column: Column, members: list[int]) -> float:
    return math.fsum(figure(column.values[row]) or 0 for row in members)


def _regrouped(gold: Result, fixed: tuple[int, ...]) -> Sequence[Row]:
    dropped = [key for key in gold.derived(keys_of) if key not in fixed]
    sql = gold.lineage and with_fewer_keys(gold.lineage.tree, fixed, dropped, gold.schema.dialect)
    table = gold.run(sql) if sql and gold.run else None
    return table.rows if isinstance(table, Table) and len(table.columns) == len(gold.columns) else ()


def agrees(value: float, total: float, pair: ColumnPair, count: int) -> bool:
    # Each of the rows that were added up may have been rounded.
    units = [
        0.5 * 10.0 ** (one.scale - places)
        for one in pair[:2]
        if isinstance(one, Column) and (places := one.origin.places) is not None
    ]
    slack = max([*units, pair.tolerance.half_unit if pair.tolerance else 0])
    is_summed = pair.gold.origin.kind in (ValueKind.TOTAL, ValueKind.OTHER)
    own = value * 10.0 ** (0 if "units" in pair.rules else pair.answer.scale)
    return math.isclose(
        own, total * 10.0**pair.gold.scale, rel_tol=1e-9, abs_tol=slack * (count if is_summed else 1) + 1e-12
    )


def _is_plausible(value: float, pair: ColumnPair, members: list[int], column: Column) -> bool:
    """Whether an average or a count of distinct things over these rows could have this value."""
    numbers = [number for row in members if (number := figure(column.values[row])) is not None]
    own = value * 10.0 ** (pair.answer.scale - pair.gold.scale)
    is_sum = agrees(value, _sum(column, members), pair, len(members))
    is_total = column.origin.kind not in (ValueKind.AVERAGE, ValueKind.EXTREME)
    return bool(numbers) and ((is_sum and is_total) or min(numbers) <= own <= max(*numbers, sum(numbers) * is_total))
