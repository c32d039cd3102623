"""Spider's execution accuracy: without DISTINCT, some order of the columns makes the rows equal."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from sqljury.core.domain.table import Row
from sqljury.core.messages import Words, msg
from sqljury.core.metrics.scoring import TRUE_IS_ONE, Scoring
from sqljury.core.sql.lexer import code_only, replace_in_code

_DISTINCT = re.compile(r"\bdistinct\b", re.IGNORECASE)


def score(scoring: Scoring) -> float:
    return int(_fits(scoring.rows(lambda sql: _rewritten(sql, scoring.schema.dialect)), _is_ordered(scoring)))


def why_it_passes(scoring: Scoring) -> Words:
    if not _fits(rows := scoring.rows(), _is_ordered(scoring)):
        if not scoring.verdict.failure:
            return msg("it deletes DISTINCT from both queries")
        if "distinct" in scoring.answer.lower():
            return msg("it rewrites the SQL first")
        return msg("it mends the SQL first, keeping the first statement and closing up operators such as > =")
    gold, answer = rows or ([], [])
    if not gold:
        return msg("any two empty results match")
    if Counter(gold) != Counter(answer):
        return msg("it tries every order of the columns, whatever their names")
    return TRUE_IS_ONE if gold == answer else msg("it counts the order of rows only if the gold's text has ORDER BY")


def why_it_fails(scoring: Scoring) -> Words:
    if _fits(scoring.rows(), _is_ordered(scoring)):
        return msg("it deletes DISTINCT from both queries")
    if _fits(scoring.rows(), ordered=False) and "tie_order" not in scoring.verdict.rules:
        return msg("it asks for the gold's order whenever its text has ORDER BY")
    return scoring.lacks_rules("column_order")


def _fits(rows: tuple[list[Row], list[Row]] | None, ordered: bool) -> bool:
    if rows is None:
        return False
    gold, answer = rows
    if not gold or len(gold) != len(answer) or len(gold[0]) != len(answer[0]):
        return gold == answer
    return _some_order_fits(gold, answer, list if ordered else Counter)


def _is_ordered(scoring: Scoring) -> bool:
    return "order by" in scoring.gold.lower() if isinstance(scoring.gold, str) else scoring.is_ordered


def _rewritten(sql: str, dialect: str) -> str:
    closed = sql.replace("> =", ">=").replace("< =", "<=").replace("! =", "!=")
    if closed == sql and ";" not in sql and "distinct" not in sql.lower():
        return sql
    first_statement = closed[: len(code_only(closed, dialect).partition(";")[0])]
    rewritten = replace_in_code(_DISTINCT, "", first_statement, dialect)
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
