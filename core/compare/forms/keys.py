"""Tells the columns that name a gold's rows from its figures, and finds the answer's columns for them."""

import re
from typing import Any

from sqlglot import exp

from sqljury.core.compare.column_makeup import is_aggregated
from sqljury.core.compare.column_pair import ColumnPair
from sqljury.core.compare.conversions import percent_number
from sqljury.core.compare.matcher import rewritings
from sqljury.core.compare.result import Column, Result, as_number
from sqljury.core.compare.rules.units import amount
from sqljury.core.compare.settings import Settings

_ID_NAME = re.compile(r"(?i:(^|[_ ])(id|code|cd|no|key))$|[a-z](Id|ID|Code)$|(ID|番号|コード)$")
_PERIOD_NAME = re.compile(
    r"(^|_)(year|yr|fy|quarter|qtr|month|week|day|dow|weekday|hour)$|(年|年度|月|期|週|日|時)$", re.I
)


def names_an_id(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def keys_of(gold: Result) -> list[int]:
    """The positions of the columns that say what a row is about. Call it through `gold.derived`."""
    keys = [column.position for column in gold.columns if not is_aggregated(column)]
    if len(keys) < len(gold.columns):
        return keys
    return [
        column.position
        for column in gold.columns
        if not column.numbers
        or (float not in column.types and (names_an_id(column.name) or _PERIOD_NAME.search(column.name)))
    ]


def figures_of(gold: Result) -> list[int]:
    keys = gold.derived(keys_of)
    return [position for position in range(len(gold.columns)) if position not in keys]


def figure(value: Any) -> float | None:
    """The number in a cell, whatever sign or unit is written with it."""
    if isinstance(value, str):
        found = amount(value)
        value = found.number if found else percent_number(value)
    return as_number(value)


def holds_figures(column: Column) -> bool:
    return bool(column.numbers) or all(figure(value) is not None for value in column.bag if value is not None)


def closest_pair(answer: Column, gold: Column, settings: Settings) -> tuple[ColumnPair, int]:
    """The rewriting under which the answer's column has most of the gold's values, and how many that is."""
    best, most = ColumnPair(gold, answer), -1
    for pair in rewritings(best, settings.rules - {"rounding", "float_noise", "percent"}, settings):
        if not pair.is_refused and (shared := len(pair.gold.bag.keys() & pair.answer.bag.keys())) > most:
            best, most = pair, shared
            if most == len(gold.bag):
                break
    return best, most


def key_pairs(gold: Result, answer: Result, settings: Settings) -> dict[int, ColumnPair]:
    """For each key of the gold, the answer's column that has most of its values, if one has half of them."""
    found: dict[int, ColumnPair] = {}
    for key in (gold.columns[position] for position in gold.derived(keys_of)):
        taken = {pair.answer.position for pair in found.values()}
        pairs = [one.derived(closest_pair, key, settings) for one in answer.columns if one.position not in taken]
        if pairs:
            pair, shared = max(pairs, key=lambda one: (one[1], one[0].answer.name.lower() == key.name.lower()))
            if 2 * shared >= len(key.bag):
                found[key.position] = pair
    return found


def literals_of(result: Result) -> set[str]:
    """The texts that a query writes out. Call it through `result.derived`."""
    nodes = result.lineage.tree.find_all(exp.Literal) if result.lineage else ()
    return {node.name for node in nodes if node.is_string}


def is_own_wording(column: Column) -> bool:
    """Whether the column's texts are written in its query, and not read from the data."""
    if not column.types <= {str, type(None)}:
        return False
    texts, sql = column.bag.keys() - {None}, column.result.sql
    # A text that needs no escape stands in the query as it is, and to look for it spares parsing.
    if "\\" not in sql and any(text.isalnum() and text not in sql for text in texts):
        return False
    return not column.is_as_stored and texts <= column.result.derived(literals_of)
