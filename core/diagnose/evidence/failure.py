"""A wrong result beside its gold, the queries that may still be run about it, and what a finding is."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from sqlglot import exp

from sqljury.core.compare.align import Alignment, align, loosely
from sqljury.core.compare.column_pair import ColumnPair
from sqljury.core.compare.result import Caching, Result, Run
from sqljury.core.compare.settings import Settings
from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.repair.edit import Edit, edited
from sqljury.core.diagnose.repair.query import Query, read_query
from sqljury.core.diagnose.repair.rules import propose
from sqljury.core.domain.table import Row, Table
from sqljury.core.domain.verdict import Mistake, Pairing
from sqljury.core.messages import Words, msg
from sqljury.core.sql.layout import NotInTextError, Span
from sqljury.core.sql.steps import step_at, steps_of

_MOST_WORDS = 5_000


class Finding(NamedTuple):
    fault: Mistake | None  # None when it describes the difference and knows no cause
    evidence: Words  # a sentence on what was measured, and where; it follows one on how the results differ
    span: Span | None = None  # in the answer's text


class Failure(Caching):
    """Either query is None where there is no SQL that parses, as for a gold table or an agent's rows."""

    def __init__(self, gold: Result, answer: Result, settings: Settings, run: Run, pairings: list[Pairing]) -> None:
        self.gold, self.answer, self.settings = gold, answer, settings
        self.alignment = align(gold, answer, settings, pairings)
        self.tries = 0  # how many more queries may be run
        self._run = run
        self._tables: dict[str, Table | None] = {}
        self.answer_query = self._read(answer, self._read(gold, None))
        self.gold_query = self._read(gold, self.answer_query)

    def table(self, sql: str | None) -> Table | None:
        """The query's rows, or None if it fails or no try is left."""
        if sql and sql not in self._tables and self.tries > 0:
            self.tries -= 1
            found = self._run(sql)
            self._tables[sql] = found if isinstance(found, Table) else None
        return self._tables.get(sql or "")

    def row(self, sql: str) -> Row | None:
        table = self.table(sql)
        return table.rows[0] if table and table.rows else None

    def changed_by(self, query: Query, *edits: Edit) -> Result | None:
        """The result of the edited query, unless it fails or has the rows that it had before."""
        before, sql = self.gold if query is self.gold_query else self.answer, edited(query.sql, edits)
        if not sql or not (table := self.table(sql)) or len(table.columns) != len(before.columns):
            return None
        return None if table.rows == before.table.rows else Result(sql, table, before.schema, before.run)

    def aligned(self, *, gold: Result | None = None, answer: Result | None = None) -> Alignment:
        """The alignment with one result replaced by an edited one, and the same columns paired."""
        gold, answer = self.gold if gold is None else gold, self.answer if answer is None else answer
        return align(gold, answer, self.settings, self.alignment.pairings)

    @cached_property
    def wrong_columns(self) -> list[ColumnPair]:
        """The asked columns that differ in some row that both results have."""
        differing = {pair.gold.position for pairs in self.alignment.changed.values() for pair in pairs}
        return [pair for pair in self.alignment.column_pairs if pair.gold.position in differing]

    def cells(self, pair: ColumnPair) -> list[tuple[Any, Any]]:
        """The answer's value and the gold's, for each row in which the column differs."""
        partners = self.alignment.partners
        rows = [row for row, pairs in self.alignment.changed.items() if any(one is pair for one in pairs)]
        return [(pair.answer.values[row], pair.gold.values[partners[row] or 0]) for row in rows]

    def _read(self, result: Result, other: Query | None) -> Query | None:
        query = read_query(result.sql, result.schema, other, self._run) if result.sql else None
        return query if query and len(query.words) <= _MOST_WORDS else None


def edits_of(query: Query) -> list[Edit]:
    """The edits that are worth a try, likeliest first. To drop a join's key would only make a huge result."""
    return [edit for edit in query.derived(propose) if edit.fault.kind != MistakeKind.JOIN_KEY or edit.fault.right]


def naming_columns(alignment: Alignment) -> list[ColumnPair]:
    """The columns that say what a row is about, as opposed to those that measure it."""
    return alignment.key or [pair for pair in alignment.column_pairs if not pair.gold.numbers]


def row_names(alignment: Alignment, like: Alignment) -> tuple[list[Row], list[Row]]:
    """The name of each of the gold's rows and of the answer's, by the columns that name rows in `like`."""
    positions = {pair.gold.position for pair in naming_columns(like)}
    pairs = [pair for pair in alignment.column_pairs if pair.gold.position in positions]
    gold = zip(*(map(loosely, pair.gold.values) for pair in pairs), strict=True)
    return list(gold), list(zip(*(map(loosely, pair.answer.values) for pair in pairs), strict=True))


def span_of(query: Query, node: exp.Expr) -> Span | None:
    try:
        return query.join(node).span if isinstance(node, exp.Join) else query.span(node)
    except NotInTextError:
        return None


def span_of_edit(query: Query, edit: Edit) -> Span:
    whole = None if isinstance(edit.node, exp.Query) else span_of(query, edit.node)
    return whole or Span(edit.changes[0].start, edit.changes[0].end)


def step_name(query: Query, span: Span | None) -> str:
    """The CTE or named subquery that holds the span, or nothing for the final SELECT."""
    step = step_at(steps_of(query.sql, query.dialect), span.start) if span else None
    return step.name if step else ""


def in_step(query: Query, span: Span | None, part: Words) -> Words:
    name = step_name(query, span)
    return msg("{part} in {step}", part=part, step=name) if name else part


def uses(query: Query, table: str, column: str) -> Iterator[exp.Expr]:
    """Where the query names a base column, and then where it names its table."""
    for node in query.nodes if column else ():
        found = query.lineage.base_column(node) if isinstance(node, exp.Column) else None
        if found and (found[0].name, found[1].name) == (table, column):
            yield node
    yield from (node for node in query.nodes if isinstance(node, exp.Table) and node.name.lower() == table.lower())
