"""Turns an alignment into lines and marked cells."""

from array import array
from bisect import bisect
from collections.abc import Container, Iterable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import chain, compress, count, repeat

from msgspec.structs import replace

from sqljury.core.compare.align import Alignment, align
from sqljury.core.compare.column_pair import ColumnPair, short
from sqljury.core.compare.forms.reshaped import Reshaped, as_stored
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.values import NUMBER_TYPES
from sqljury.core.domain import bulk
from sqljury.core.domain.bulk import Partners
from sqljury.core.domain.inspection import (
    ABSENT,
    CellMark,
    Layout,
    ShownColumn,
    Side,
    Texts,
    as_normalised,
    as_written,
    texts_of,
)
from sqljury.core.domain.table import column_of
from sqljury.core.domain.verdict import Pairing
from sqljury.core.domain.view import View

_START, _END = -2, -3  # in place of the row that a line follows
_NORMALISED, _CHANGED = int(CellMark.NORMALISED), int(CellMark.CHANGED)


def line_up(
    gold: Result, answer: Result, settings: Settings, pairings: Sequence[Pairing], view: View | None = None
) -> Layout:
    """The two results side by side, as their verdict compared them."""
    if view is None:
        return lay_out(align(gold, answer, settings, pairings))
    reshaped = as_stored(gold, answer, view)
    alignment = align(gold, reshaped, settings, [Pairing(*pair, "position") for pair in view.paired])
    return _as_written(lay_out(alignment), alignment, reshaped)


def _as_written(layout: Layout, alignment: Alignment, answer: Reshaped) -> Layout:
    """The layout with the answer's own cells, and a line for each row that was set aside."""
    left, right = layout.left, layout.right
    assert left and right
    lines = [(line, ABSENT if row == ABSENT else answer.kept[row]) for line, row in enumerate(right.rows)]
    following: dict[int, list[tuple[int, int]]] = {}
    for row in answer.view.set_aside:
        before = bisect(answer.kept, row)
        place = _START if not before else _END if before == len(answer.kept) else answer.kept[before - 1]
        following.setdefault(place, []).append((ABSENT, row))
    between = (one for line in lines for one in (line, *following.get(line[1], ())))
    lines = [*following.get(_START, ()), *between, *following.get(_END, ())]

    def marks(column: ShownColumn, aside: CellMark, read: Container[int] = ()) -> bytes | None:
        old = column.marks
        return old and bytes(
            aside if line == ABSENT else old[line] or (row in read) * CellMark.NORMALISED for line, row in lines
        )

    positions = [pair.answer.position for pair in alignment.column_pairs]
    positions += [position for position in range(len(answer.columns)) if position not in positions]
    columns = []
    for column, position in zip(right.columns, positions, strict=True):
        cells, source = texts_of(as_written, answer.written[position]), answer.view.columns[position]
        plain = dict(zip(answer.kept, column.normalised or column.cells, strict=True))
        read = {row for row, cell in zip(answer.kept, column.cells, strict=True) if cell != cells[row]}
        column = replace(
            column,
            cells=cells,
            normalised=[plain.get(row, cell) for row, cell in enumerate(cells)],
            marks=marks(column, CellMark.NORMALISED, read),
        )
        if source.read_as and source.kind == "cells" and not source.rows:
            name = short(" + ".join(answer.base.table.columns[one] for one in source.sources))
            title = short(alignment.gold.table.columns[source.gold])
            column = replace(column, name=name, numeric=False, stands_for=title if title != name else "")
        columns.append(column)
    golds = tuple(replace(column, marks=marks(column, CellMark.ONLY)) for column in left.columns)
    differing, size, returned = set(layout.differences), len(answer.all_rows), len(answer.base)
    return Layout(
        Side(golds, [ABSENT if line == ABSENT else left.rows[line] for line, _ in lines], left.row_count),
        Side(tuple(columns), [row for _, row in lines], size, None if returned == size else returned),
        [number for number, (line, _) in enumerate(lines) if line in differing],
    )


def lay_out(alignment: Alignment) -> Layout:
    lines = _Lines(alignment)
    left, right = [], []
    for pair in alignment.column_pairs:
        marks = lines.marks(pair)
        gold, answer = lines.normalised(pair, marks) if pair.use else (None, None)
        renamed = short(pair.gold.name) if pair.gold.name.lower() != pair.answer.name.lower() else ""
        left.append(_column(alignment.gold, pair.gold.position, gold, marks))
        right.append(_column(alignment.answer, pair.answer.position, answer, marks, renamed))
    left += _unpaired(alignment.gold, [pair.gold for pair in alignment.column_pairs])
    right += _unpaired(alignment.answer, [pair.answer for pair in alignment.column_pairs])
    return Layout(
        Side(tuple(left), lines.gold_rows, len(alignment.gold)),
        Side(tuple(right), lines.answer_rows, len(alignment.answer)),
        lines.differences(),
    )


def alone(result: Result) -> Side:
    same = bytes(len(result))
    columns = tuple(_column(result, position, None, same) for position in range(len(result.columns)))
    return Side(columns, _kept(range(len(result))), len(result))


class _Lines:
    """The two rows on each line. Only the rows that differ are visited one by one, since all may be very many."""

    def __init__(self, alignment: Alignment) -> None:
        self._alignment = alignment
        self.gold_rows, self.answer_rows = map(_kept, _rows_on_lines(alignment))
        self._gold_lines = bulk.inverse(self.gold_rows, len(alignment.gold))
        self._answer_lines = bulk.inverse(self.answer_rows, len(alignment.answer))
        self._only = bytearray(len(self.gold_rows))
        for lines, rows in ((self._gold_lines, alignment.missing), (self._answer_lines, alignment.extra)):
            for line in bulk.taken(lines, rows):
                self._only[line] = CellMark.ONLY

    def marks(self, pair: ColumnPair) -> bytes:
        alignment, marks = self._alignment, self._only.copy()
        if len(alignment.extra) == len(alignment.answer):
            return bytes(marks)
        gold = bulk.taken(alignment.gold.columns[pair.gold.position].values, self.gold_rows)
        answer = bulk.taken(alignment.answer.columns[pair.answer.position].values, self.answer_rows)
        for line in bulk.unequal(gold, answer):
            marks[line] = marks[line] or _NORMALISED
        for line in self._changed_lines(pair):
            marks[line] = marks[line] and _CHANGED
        return bytes(marks)

    def normalised(self, pair: ColumnPair, marks: bytes) -> tuple[Texts, Texts]:
        def side(own: Column, lines: Partners, other: Column, other_rows: Sequence[int]) -> Texts:
            partners = bulk.taken(other.values, bulk.taken(other_rows, lines)) if other.values else own.values
            both = (own.values, partners) if own is pair.gold else (partners, own.values)
            return texts_of(as_normalised, bulk.taken(marks, lines), own.values, *both)

        return (
            side(pair.gold, self._gold_lines, pair.answer, self.answer_rows),
            side(pair.answer, self._answer_lines, pair.gold, self.gold_rows),
        )

    def differences(self) -> Sequence[int]:
        differs = self._only.copy()
        for line in chain.from_iterable(map(self._changed_lines, self._alignment.column_pairs)):
            differs[line] = True
        return _kept(array("i", compress(count(), differs)))

    def _changed_lines(self, pair: ColumnPair) -> Sequence[int]:
        return bulk.taken(self._answer_lines, self._alignment.differing.get(pair.gold.position, ()))


def _kept(numbers: Sequence[int]) -> Sequence[int]:
    return bulk.compact(numbers) if bulk.is_long(numbers) else list(numbers)


def _rows_on_lines(alignment: Alignment) -> tuple[Sequence[int], Sequence[int]]:
    """The lines are in the gold's order. An extra row follows the one that it follows in the answer."""
    size, partners = len(alignment.gold), alignment.partners
    beside = array("i", (ABSENT if row is None else row for row in bulk.inverse(partners, size)))
    gold_rows, answer_rows, done = array("i"), array("i"), 0
    # Each run of extra rows, by the gold's row before which it begins.
    runs = {(partners[run.start - 1] or 0) + 1 if run.start else 0: run for run in _runs(alignment.extra)}
    for start, run in sorted(runs.items()):
        end = start
        while end < size and end - start < len(run) and beside[end] == ABSENT:  # it shares a line with a missing row
            end += 1
        gold_rows.extend(chain(range(done, end), repeat(ABSENT, len(run) - (end - start))))
        answer_rows.extend(chain(beside[done:start], run))
        done = end
    gold_rows.extend(range(done, size))
    return gold_rows, answer_rows + beside[done:]


def _runs(rows: Iterable[int]) -> Iterator[range]:
    start = end = 0
    for row in rows:
        if row != end:
            yield from filter(None, [range(start, end)])
            start = row
        end = row + 1
    yield from filter(None, [range(start, end)])


def _unpaired(result: Result, paired: list[Column]) -> list[ShownColumn]:
    taken = {column.position for column in paired}
    return [_column(result, position, None, None) for position in range(len(result.columns)) if position not in taken]


def _column(
    result: Result, position: int, normalised: Texts | None, marks: bytes | None, stands_for: str = ""
) -> ShownColumn:
    column = result.columns[position]
    values = column_of(result.table.rows, position)
    # A long column of these is sent to the screen several times as fast once it is text.
    if bulk.is_long(values) and bulk.types_of(values) & {Decimal, datetime}:
        values = bulk.mapped(as_written, values)
    cells = texts_of(as_written, values)
    numeric = str not in column.types and bool(column.types & NUMBER_TYPES)
    return ShownColumn(short(column.name), cells, numeric, normalised, marks, stands_for)
