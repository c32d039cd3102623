"""Finds where else the gold's values are: in an earlier step of the answer, or in a column that it does not read."""

from collections.abc import Iterator

from sqlglot import exp

from sqljury.core.compare.align import shared_values
from sqljury.core.compare.column_pair import named
from sqljury.core.compare.result import Column, Result
from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.evidence.edits import LEAST_DETAIL, detail
from sqljury.core.diagnose.evidence.failure import Failure, Finding, naming_columns, span_of, uses
from sqljury.core.domain.cells import quoted
from sqljury.core.domain.verdict import Mistake
from sqljury.core.messages import msg
from sqljury.core.sql.dialects import written
from sqljury.core.sql.layout import Span
from sqljury.core.sql.lineage import base_column_of
from sqljury.core.sql.steps import steps_of

_MOST_LABELS = 5
_PLACES = 4
_MOST_ROWS_EACH = 10  # of the step, for each row of the gold: among more, some are bound to match


def values_in_another_column(failure: Failure) -> Iterator[Finding]:
    """The column that holds the gold's labels, if the answer takes its own from one that holds none of them."""
    query, schema = failure.answer_query, failure.answer.schema
    for pair in naming_columns(failure.alignment):
        labels = [one for one in pair.gold.bag if isinstance(one, str)][:_MOST_LABELS]
        lineage, definitions = failure.answer.lineage, pair.answer.definitions
        own = lineage.base_column(definitions[0]) if lineage and len(definitions) == 1 else None
        if not query or not own or len(labels) < 2 or shared_values(pair.gold, pair.answer):
            continue
        strings = ", ".join(exp.Literal.string(one).sql(schema.dialect) for one in labels)
        for table in sorted(schema.tables, key=lambda table: table is not own[0]):
            texts = [one for one in table.columns if query.type_of(base_column_of(table, one)) == "text"]
            names = [written(schema, one.name) for one in texts]
            counts = ", ".join(f"COUNT(DISTINCT CASE WHEN {name} IN ({strings}) THEN {name} END)" for name in names)
            row = failure.row(f"SELECT {counts} FROM {written(schema, table.namespace, table.name)}") if texts else None
            held = dict(zip(texts, row or (), strict=False))
            if table is own[0] and held.get(own[1]) != 0:
                break
            if column := next((one for one, count in held.items() if count == len(labels)), None):
                ours, theirs = f"{own[0].name}.{own[1].name}", f"{table.name}.{column.name}"
                evidence = msg(
                    "The gold's values, such as {value}, are in {theirs}, and the answer takes its own from {ours}.",
                    value=quoted(labels[0]),
                    theirs=theirs,
                    ours=ours,
                )
                kind = MistakeKind.WRONG_COLUMN if table is own[0] else MistakeKind.WRONG_TABLE
                span = next((span_of(query, node) for node in uses(query, own[0].name, own[1].name)), None)
                yield Finding(Mistake(kind.value, own[0].name, own[1].name, ours, theirs), evidence, span)


def earlier_values(failure: Failure) -> Iterator[Finding]:
    """A step that still has the gold's figures, which places the mistake after it."""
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
