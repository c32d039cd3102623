"""Two queries to be looked at side by side, and their results lined up."""

from collections.abc import Callable, Sequence
from datetime import datetime, time
from enum import IntEnum
from typing import Any

from msgspec.structs import replace

from sqljury.core.domain import bulk
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.cells import shown
from sqljury.core.domain.database import Database
from sqljury.core.domain.events import Ruling
from sqljury.core.domain.gold import GoldTable, sql_of
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.record import Record
from sqljury.core.domain.suite import Case
from sqljury.core.domain.table import QueryFailure, ResultRef
from sqljury.core.domain.verdict import Diagnosis, Pairing, Verdict
from sqljury.core.domain.view import View
from sqljury.core.messages import Words, msg

Blobs = Callable[[str], bytes | None]
MOST_STEP_ROWS = 1000  # that are shown of one step
_TEXTS_MEASURED = 500
MOST_VALUES = 8  # that are shown of one column
ROWS_SAMPLED = 100_000  # to find them


class CommonValue(Record, frozen=True):
    text: str
    literal: str  # as a query writes it; empty for a value that is too long to carry
    count: int


class ShownQuery(Record, frozen=True):
    sql: str = ""
    result: ResultRef | None = None
    packed: bytes | None = None  # None beside a result means that it was too large to store
    failure: QueryFailure | None = None
    table: GoldTable | None = None  # of a gold that has no SQL


class Blame(Record, frozen=True):
    """Characters of an answer that a diagnosis points at. Where something is missing, `start` equals `end`."""

    start: int
    end: int
    reason: Words
    step: str = ""  # the CTE, if the diagnosis names one


class Comparison(Record, frozen=True):
    left: ShownQuery  # the gold, or another model
    right: ShownQuery
    database: Database
    rules: frozenset[str]
    synonyms: dict[str, tuple[str, ...]] = {}
    pairings: tuple[Pairing, ...] = ()
    diagnosis: Diagnosis | None = None  # of the right query
    may_connect: bool = False
    question: str = ""
    view: View | None = None

    @property
    def blames(self) -> tuple[Blame, ...]:
        found = self.diagnosis
        if found and found.repair:
            edits = zip(found.repair.edits, found.repair.changes, strict=False)
            return tuple(
                Blame(change.start, change.end, msg("would pass with {edit}", edit=edit))
                for edit, changes in edits
                for change in changes
            )
        if found and (found.span or found.step):
            return (Blame(*(found.span or (-1, -1)), found.sentence, found.step),)
        return ()

    def as_judged(self, verdict: Verdict) -> "Comparison":
        """With the columns paired as the verdict paired them."""
        width = len(verdict.result.columns) if verdict.ex and verdict.result else 0
        pairings = verdict.pairings or tuple(Pairing(position, position, "position") for position in range(width))
        # A rule whose guard refused the answer must not make the cells look harmless.
        rules = self.rules if verdict.outcome is Outcome.NEEDS_REVIEW else self.rules.difference(verdict.refused_by)
        return replace(self, pairings=pairings, view=verdict.view, rules=rules)


def shown_gold(case: Case, ruling: Ruling | None, verdict: Verdict | None, blobs: Blobs) -> ShownQuery:
    if not case.golds:
        return ShownQuery()
    if ruling and ruling.gold_failure:
        return ShownQuery(sql_of(case.golds[ruling.golds.index(None)]), failure=ruling.gold_failure)
    index = verdict.gold if verdict else 0
    result = ruling.golds[index] if ruling else None
    gold, packed = case.golds[index], blobs(result.digest) if result else None
    return ShownQuery(gold, result, packed) if isinstance(gold, str) else ShownQuery("", result, packed, table=gold)


def shown_answer(answer: Answer | None, verdict: Verdict | None, blobs: Blobs) -> ShownQuery:
    sql = (answer and answer.sql) or ""
    if verdict is None:
        return ShownQuery(sql)
    return ShownQuery(sql, verdict.result, blobs(verdict.result.digest) if verdict.result else None, verdict.failure)


ABSENT = -1  # in place of a row that one side lacks


class CellMark(IntEnum):
    SAME = 0
    NORMALISED = 1  # equal once a rule has applied
    CHANGED = 2
    ONLY = 3  # its row or column is on this side alone


Texts = Sequence[str | None]  # by row; None is NULL


def texts_of(write: Callable[..., str | None], *columns: bulk.Values) -> Texts:
    """What `write` makes of each row of the columns. A long result is written only as it is looked at."""
    return _LongTexts(write, columns) if bulk.is_long(columns[0]) else list(map(write, *columns))


class _LongTexts(Sequence[str | None]):
    def __init__(self, write: Callable[..., str | None], columns: Sequence[bulk.Values]) -> None:
        self._write, self._columns = write, tuple(map(bulk.compact, columns))
        self.extremes = list(map(shown, bulk.extremes(self._columns[0])))

    def __len__(self) -> int:
        return len(self._columns[0])

    def __getitem__(self, at: Any) -> Any:
        found = [column[at] for column in self._columns]
        return list(map(self._write, *found)) if isinstance(at, slice) else self._write(*found)


def longest(texts: Texts) -> str:
    """The longest text. Of very many, it is the longest of an even sample and of the least and greatest number."""
    if isinstance(texts, _LongTexts):
        texts = [*texts[:: 1 + len(texts) // _TEXTS_MEASURED], *texts.extremes]
    return max(filter(None, texts), key=len, default="")


def as_written(value: Any) -> str | None:
    return None if value is None else shown(value)


def as_normalised(mark: int, value: Any, gold: Any, answer: Any) -> str | None:
    """Within a tolerance the gold's value and the answer's count as one, and the shorter is the rounded one."""
    values = (gold, answer) if mark == CellMark.NORMALISED else (value,)
    return min((as_written(_tidy(one)) for one in values), key=lambda text: len(text or ""))


def _tidy(value: Any) -> Any:
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    return float(f"{value:.12g}") if isinstance(value, float) else value


class ShownColumn(Record, frozen=True):
    name: str
    cells: Texts
    numeric: bool = False
    normalised: Texts | None = None
    marks: bytes | None = None  # a CellMark for each line; None for a column that has no partner
    stands_for: str = ""  # the other side's column, where the name is another


class Side(Record, frozen=True):
    columns: tuple[ShownColumn, ...]  # those with a partner first, in the same order on both sides
    rows: Sequence[int]  # the row on each line
    row_count: int
    rows_returned: int | None = None  # by the query, where undoing a pivot has changed their number

    def is_alone_at(self, line: int) -> bool:
        """Whether the other side lacks the row on this line. It may have a row of its own there."""
        marks = self.columns[0].marks if self.columns else None
        return marks is None or marks[line] == CellMark.ONLY


class Layout(Record, frozen=True):
    """A side is None when its query gave no result."""

    left: Side | None = None
    right: Side | None = None
    differences: Sequence[int] = []  # lines with a missing, extra or changed row

    @property
    def line_count(self) -> int:
        side = self.left or self.right
        return len(side.rows) if side else 0
