"""Spider 2.0's execution accuracy: each gold column equals some column of the answer, once both are read as CSV."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from sqljury.core.domain.gold import GoldTable
from sqljury.core.domain.table import Table
from sqljury.core.messages import Words, msg
from sqljury.core.metrics.scoring import Scoring

_TOLERANCE = 0.01
# The published scorer reads with pandas, for which these are missing values.
_MISSING = {"", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN", "<NA>"}
_MISSING |= {"N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"}
_WHOLE = re.compile(r"\s*[-+]?[0-9]{1,300}\s*")
_NUMBER = re.compile(r"\s*[-+]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?|inf(inity)?)\s*", re.IGNORECASE)

Values = list[Any]


def score(scoring: Scoring) -> float:
    return int(_fits(scoring, _TOLERANCE))


def why_it_passes(scoring: Scoring) -> Words:
    if not _fits(scoring, 0):
        return msg("it takes numbers within 0.01 of each other as equal")
    return msg("it looks for each column by itself, under any name, and reads NULL as 0 and '07' as 7")


def why_it_fails(scoring: Scoring) -> Words:
    return scoring.lacks_rules("column_order", "extra_columns", "float_noise", "value_type")


def _fits(scoring: Scoring, tolerance: float) -> bool:
    gold = scoring.gold if isinstance(scoring.gold, GoldTable) else scoring.run(scoring.gold)
    answer = scoring.run(scoring.answer)
    if not isinstance(gold, GoldTable | Table) or not isinstance(answer, Table) or len(gold.rows) != len(answer.rows):
        return False
    wanted, found = (_columns(side.rows, scoring.is_ordered) for side in (gold, answer))
    return all(any(_same(column, other, tolerance) for other in found) for column in wanted)


def _columns(rows: Sequence[Sequence[Any]], ordered: bool) -> list[Values]:
    columns = [_read(["" if cell is None else str(cell) for cell in column]) for column in zip(*rows, strict=True)]
    types = {type(value) for column in columns for value in column} - {type(None)}
    if types == {int, float}:  # a frame of nothing but numbers has one type, which shows in how they sort as text
        columns = [[value and float(value) for value in column] for column in columns]
    filled = [[0 if value is None else value for value in column] for column in columns]
    return filled if ordered else [sorted(column, key=str) for column in filled]


def _read(cells: list[str]) -> Values:
    present = [cell for cell in cells if cell not in _MISSING]
    values: Iterable[Any] = present
    if len(present) == len(cells) and all(map(_WHOLE.fullmatch, present)):
        values = map(int, present)
    elif all(map(_NUMBER.fullmatch, present)):
        values = map(float, present)
    elif all(cell.lower() in ("true", "false") for cell in present):
        values = (cell.lower() == "true" for cell in present)
    return list(map(dict(zip(present, values, strict=True)).get, cells))


def _same(gold: Values, answer: Values, tolerance: float) -> bool:
    return all(
        one == other if isinstance(one, str) or isinstance(other, str) else math.isclose(one, other, abs_tol=tolerance)
        for one, other in zip(gold, answer, strict=True)
    )
