"""Spider's execution accuracy: without DISTINCT, some order of the columns makes the rows equal."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from sqljury.core.domain.table import Row
from sqljury.core.metrics.trial import Trial

_PIECES = re.compile(r"""'(?:[^']|'')*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?\*/|(\bdistinct\b|;.*)""", re.I | re.DOTALL)


def score(trial: Trial) -> float:
    if (rows := trial.rows(_rewritten)) is None:
        return 0
    gold, answer = rows
    if not gold or len(gold) != len(answer) or len(gold[0]) != len(answer[0]):
        return int(gold == answer)
    return int(_some_order_fits(gold, answer, list if _is_ordered(trial) else Counter))


def why_it_passes(trial: Trial) -> str:
    if trial.verdict.failure:
        return "it mends the SQL first, keeping the first statement and closing up operators such as > ="
    if trial.rows(_rewritten) == ([], []):
        return "any two empty results match"
    if trial.rows() != trial.rows(_rewritten):
        return "it deletes DISTINCT from both queries"
    return "it tries every order of the columns, whatever their names"


def why_it_fails(trial: Trial) -> str:
    if set(trial.verdict.rules) - {"column_order"}:
        return trial.lacks_rules
    if trial.rows() != trial.rows(_rewritten):
        return "it deletes DISTINCT from both queries"
    return "it asks for the gold's order whenever its text has ORDER BY" if _is_ordered(trial) else trial.lacks_rules


def _is_ordered(trial: Trial) -> bool:
    return "order by" in trial.gold.lower()


def _rewritten(sql: str) -> str:
    closed = sql.replace("> =", ">=").replace("< =", "<=").replace("! =", "!=")
    rewritten = _PIECES.sub(lambda found: "" if found[1] else found[0], closed)
    return sql if rewritten == sql.removesuffix(";") else rewritten  # the same text need not run twice


def _some_order_fits(gold: list[Row], answer: list[Row], collect: Callable[[Any], object]) -> bool:
    columns = list(zip(*answer, strict=True))
    stack: list[list[int]] = [[]]
    while stack:
        chosen = stack.pop()
        if len(chosen) == len(columns):
            return True
        wanted = collect(row[: len(chosen) + 1] for row in gold)
        distinct = {column: n for n, column in enumerate(columns) if n not in chosen}
        for order in ([*chosen, n] for n in distinct.values()):
            if collect(zip(*(columns[n] for n in order), strict=True)) == wanted:
                stack.append(order)
    return False
