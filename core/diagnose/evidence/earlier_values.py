"""Finds a step of the answer that still has the gold's figures, which places the mistake after it."""

from collections.abc import Iterator

from sqljury.core.compare.column_pair import named
from sqljury.core.compare.result import Column, Result
from sqljury.core.diagnose.evidence.edits import LEAST_DETAIL, detail
from sqljury.core.diagnose.evidence.failure import Failure, Finding
from sqljury.core.messages import msg
from sqljury.core.sql.layout import Span
from sqljury.core.sql.steps import steps_of

_PLACES = 4
_MOST_ROWS_EACH = 10  # of the step, for each row of the gold: among more, some are bound to match


def earlier_values(failure: Failure) -> Iterator[Finding]:
    answer = failure.answer
    wanted = [pair.gold for pair in failure.wrong_columns if sum(map(detail, set(pair.gold.numbers))) >= LEAST_DETAIL]
    for step in reversed(steps_of(answer.sql, answer.schema.dialect)[:-1]) if wanted else ():
        most = _MOST_ROWS_EACH * len(failure.gold)
        table = failure.table(step.select("*", f"LIMIT {most + 1}"))
        for column in Result("", table, answer.schema).columns if table and len(table.rows) <= most else ():
            if step.name and (gold := next((one for one in wanted if _rounded(one) <= _rounded(column)), None)):
                evidence = msg(
                    "The step {step} has the gold's {wanted} in its column {column}, so look at what is done with it.",
                    step=step.name,
                    wanted=named(gold),
                    column=named(column),
                )
                yield Finding(None, evidence, Span(step.start, step.end))


def _rounded(column: Column) -> set[float]:
    return {round(number, _PLACES) for number in column.numbers}
