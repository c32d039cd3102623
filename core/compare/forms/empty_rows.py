"""Rows of zeros for periods or groups that the gold leaves out because nothing happened in them."""

from sqljury.core.compare.column_makeup import is_aggregated
from sqljury.core.compare.column_pair import ColumnPair, RuleUse
from sqljury.core.compare.forms.filters import allows
from sqljury.core.compare.forms.keys import closest_pair, figure, figures_of, keys_of
from sqljury.core.compare.forms.reshaped import Reshaped, doubted, with_rows_aside
from sqljury.core.compare.result import Result
from sqljury.core.compare.rule import Match
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.cells import quoted
from sqljury.core.messages import msg, plural

RULE = "empty_rows"


def candidates(gold: Result, answer: Result, keys: dict[int, ColumnPair]) -> list[int]:
    """The rows whose keys the gold lacks, and that have a 0 or NULL for each of its figures."""
    figures = [gold.columns[position] for position in figures_of(gold)]
    if len(keys) < len(gold.derived(keys_of)) or not keys or (gold.lineage and not all(map(is_aggregated, figures))):
        return []
    known = set(zip(*(pair.gold.values for pair in keys.values()), strict=True))
    taken = {pair.answer.position for pair in keys.values()}
    others = [column for column in answer.columns if column.position not in taken]
    return [
        row
        for row, key in enumerate(zip(*(pair.answer.values for pair in keys.values()), strict=True))
        if key not in known and sum(is_empty(column.values[row]) for column in others) >= len(figures)
    ]


def is_empty(value: object) -> bool:
    return value is None or figure(value) == 0


def proof(gold: Result, answer: Reshaped, rows: list[int], settings: Settings, match: Match) -> RuleUse:
    whole = with_rows_aside(answer, ())
    keys = {
        key: closest_pair(whole.columns[match.positions[key]], gold.columns[key], settings)[0]
        for key in gold.derived(keys_of)
    }

    def label(row: int) -> str:
        return " / ".join(quoted(answer.written[pair.answer.position][row]) for pair in keys.values())

    seen = set()
    for row in rows:
        key = tuple(pair.answer.values[row] for pair in keys.values())
        if key in seen or not all(is_empty(whole.table.rows[row][match.positions[n]]) for n in figures_of(gold)):
            return RuleUse(
                RULE, refusal=msg("the row {label} is extra, and is not just an empty group", label=label(row))
            )
        seen.add(key)
    allowed = allows(
        gold,
        {key: [whole.table.rows[row][pair.answer.position] for row in rows] for key, pair in keys.items()},
        settings,
    )
    if False in allowed:
        row = rows[allowed.index(False)]
        refusal = msg("the answer shows {label} as empty, but the gold's filters leave it out", label=label(row))
        return RuleUse(RULE, refusal=refusal)
    if None in allowed:
        row = rows[allowed.index(None)]
        return doubted(
            RULE,
            msg("the answer adds empty rows, such as {label}, that the gold may mean to leave out", label=label(row)),
        )
    effect = plural(
        len(rows),
        "the answer adds {count} empty row ({label})",
        "the answer adds {count} empty rows, such as {label}",
        label=label(rows[0]),
    )
    return RuleUse(RULE, effect)
