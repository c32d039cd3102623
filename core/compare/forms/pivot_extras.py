"""Checks the columns of a pivot that stand for none of the gold's rows: totals, and groups that the gold lacks."""

from collections.abc import Sequence

from sqlglot import exp

from sqljury.core.compare.column_pair import RuleUse, named
from sqljury.core.compare.forms.keys import figure, keys_of
from sqljury.core.compare.forms.reshaped import Reshaped, doubted
from sqljury.core.compare.forms.total_rows import agrees, expected_total
from sqljury.core.compare.label_words import beside_total, names_a_total, tokens
from sqljury.core.compare.result import Column
from sqljury.core.compare.rule import Match
from sqljury.core.domain.cells import contrasted, quoted, shown
from sqljury.core.messages import msg
from sqljury.core.sql.origin import ValueKind

RULE = "pivot"


def is_made_like_a_group(column: Column, key: Column, groups: Sequence[Column]) -> bool:
    """Whether it is headed and computed as the columns for the gold's groups are, or is just a constant."""
    values = [tokens(shown(value)) for value in key.bag]
    literals = [tokens(node.name) for node in column.nodes if isinstance(node, exp.Literal) and node.is_string]
    words = tokens(column.name)
    if any(value and (value <= words or value in literals) for value in values):
        return False  # a further figure for some of the gold's groups
    is_constant = bool(column.nodes) and not column.stored and not any(_make(column))
    is_alike = is_constant or _make(column) in map(_make, groups)
    return is_alike and bool(column.given_name) and not column.is_as_stored and _shared_words(groups) < words


def _make(column: Column) -> tuple[frozenset[str], bool]:
    """Its aggregates and arithmetic, and whether it takes only some rows."""
    kinds = (exp.AggFunc, exp.Add, exp.Sub, exp.Div, exp.Window)
    is_conditional = any(isinstance(node, exp.Filter | exp.Case | exp.If | exp.CountIf) for node in column.nodes)
    return frozenset(node.key for node in column.nodes if isinstance(node, kinds)), is_conditional


def _shared_words(groups: Sequence[Column]) -> frozenset[str]:
    return frozenset.intersection(*(tokens(one.name) for one in groups))


def is_total_of(column: Column, key: Column, measure: Column, groups: Sequence[Column]) -> bool:
    """Whether its heading says total and names no other figure, as total_orders beside revenues does."""
    if not names_a_total(column.name):
        return False
    names = [measure.name, key.name, key.name + "s", *(one.name for one in measure.stored)]
    return beside_total(column.name) <= _shared_words(groups).union(*map(tokens, names))


def false_total(column: Column, key: Column, measure: Column, stacked: Reshaped, match: Match) -> RuleUse | None:
    """The refusal or the doubt for a column that is not the total of the gold's rows."""
    gold, pair = key.result, match.column_pairs[measure.position]
    fixed = tuple(other for other in gold.derived(keys_of) if other != key.position)
    judged = pair.answer.result
    kept = judged.kept if isinstance(judged, Reshaped) else stacked.kept
    members: dict[int, list[int]] = {}
    for row, partner in match.rows:
        members.setdefault(stacked.view.rows[kept[row]], []).append(partner)
    for row, partners in members.items():
        value, total = figure(column.values[row]), expected_total(gold, pair, fixed, partners)
        if value is None or (total is not None and agrees(value, total, pair, len(partners))):
            continue
        is_another_figure = column.origin.kind is ValueKind.TOTAL and pair.answer.origin.kind is not ValueKind.TOTAL
        if total is None or is_another_figure:
            return doubted(RULE, msg("the answer adds {column}, a total that cannot be checked", column=named(column)))
        total *= 10.0 ** (pair.gold.scale - pair.answer.scale)
        one, other = contrasted(value, int(total) if total.is_integer() else total)
        refusal = msg("{column} is {one}, but the total is {other}", column=named(column), one=one, other=other)
        return RuleUse(RULE, refusal=refusal)
    return None


def extra_group(column: Column) -> RuleUse:
    refusal = msg("the column {label} is extra, and is not just an empty group", label=quoted(column.name))
    return RuleUse(RULE, refusal=refusal)
