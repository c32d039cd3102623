"""Turns an alignment into lines and marked cells."""

from bisect import bisect
from collections.abc import Container, Sequence
from datetime import datetime, time
from typing import Any

from msgspec.structs import replace

from sqljury.core.compare.align import Alignment, align
from sqljury.core.compare.column_pair import ColumnPair, short
from sqljury.core.compare.forms.reshaped import Reshaped, as_stored
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.values import NUMBER_TYPES
from sqljury.core.domain.cells import shown
from sqljury.core.domain.inspection import ABSENT, CellMark, Layout, ShownColumn, Side
from sqljury.core.domain.verdict import Pairing
from sqljury.core.domain.view import View

_START, _END = -2, -3  # in place of the row that a line follows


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
        cells, source = _cells(answer.written[position]), answer.view.columns[position]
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
    differing, count, returned = set(layout.differences), len(answer.all_rows), len(answer.base)
    return Layout(
        Side(golds, [ABSENT if line == ABSENT else left.rows[line] for line, _ in lines], left.row_count),
        Side(tuple(columns), [row for _, row in lines], count, None if returned == count else returned),
        [number for number, (line, _) in enumerate(lines) if line in differing],
    )


def lay_out(alignment: Alignment) -> Layout:
    gold_rows, answer_rows = _lines(alignment)
    left, right = [], []
    for pair in alignment.column_pairs:
        marks = _marks(alignment, pair, gold_rows, answer_rows)
        gold, answer = _normalised(pair, marks, gold_rows, answer_rows)
        renamed = short(pair.gold.name) if pair.gold.name.lower() != pair.answer.name.lower() else ""
        left.append(_column(alignment.gold, pair.gold.position, gold, marks))
        right.append(_column(alignment.answer, pair.answer.position, answer, marks, renamed))
    left += _unpaired(alignment.gold, [pair.gold for pair in alignment.column_pairs])
    right += _unpaired(alignment.answer, [pair.answer for pair in alignment.column_pairs])
    lines = enumerate(zip(gold_rows, answer_rows, strict=True))
    return Layout(
        Side(tuple(left), gold_rows, len(alignment.gold)),
        Side(tuple(right), answer_rows, len(alignment.answer)),
        [line for line, rows in lines if _are_unpaired(alignment, *rows) or alignment.changed.get(rows[1])],
    )


def alone(result: Result) -> Side:
    same = bytes(len(result))
    columns = tuple(_column(result, position, None, same) for position in range(len(result.columns)))
    return Side(columns, list(range(len(result))), len(result))


def _lines(alignment: Alignment) -> tuple[list[int], list[int]]:
    """The two rows on each line, in the gold's order. An extra row follows the one it follows in the answer."""
    partner_of: dict[int, int] = {}
    following: dict[int, list[int]] = {}
    last = ABSENT
    for row, partner in enumerate(alignment.partners):
        if partner is None:
            following.setdefault(last, []).append(row)
        else:
            partner_of[last := partner] = row
    lines: list[tuple[int, int]] = []
    extra = iter(following.get(ABSENT, ()))
    for gold_row in range(len(alignment.gold)):
        if gold_row in partner_of:
            lines += [*((ABSENT, row) for row in extra), (gold_row, partner_of[gold_row])]
            extra = iter(following.get(gold_row, ()))
        else:
            lines.append((gold_row, next(extra, ABSENT)))
    lines += [(ABSENT, row) for row in extra]
    return [line[0] for line in lines], [line[1] for line in lines]


def _are_unpaired(alignment: Alignment, gold_row: int, answer_row: int) -> bool:
    return answer_row == ABSENT or alignment.partners[answer_row] != gold_row


def _marks(alignment: Alignment, pair: ColumnPair, gold_rows: list[int], answer_rows: list[int]) -> bytes:
    gold = alignment.gold.columns[pair.gold.position].values
    answer = alignment.answer.columns[pair.answer.position].values
    changed = {row for row, column_pairs in alignment.changed.items() if any(pair is other for other in column_pairs)}

    def mark(gold_row: int, answer_row: int) -> int:
        if _are_unpaired(alignment, gold_row, answer_row):
            return CellMark.ONLY
        if gold[gold_row] == answer[answer_row]:
            return 0
        return CellMark.CHANGED if answer_row in changed else CellMark.NORMALISED

    return bytes(map(mark, gold_rows, answer_rows))


def _normalised(
    pair: ColumnPair, marks: bytes, gold_rows: list[int], answer_rows: list[int]
) -> tuple[list[str | None] | None, list[str | None] | None]:
    if not pair.use:
        return None, None
    gold, answer = (_cells(list(map(_tidy, column.values))) for column in (pair.gold, pair.answer))
    for mark, gold_row, answer_row in zip(marks, gold_rows, answer_rows, strict=True):
        if mark == CellMark.NORMALISED:
            # Within a tolerance the two count as one value, and the shorter is the rounded one.
            gold[gold_row] = answer[answer_row] = min(gold[gold_row], answer[answer_row], key=lambda s: len(s or ""))
    return gold, answer


def _tidy(value: Any) -> Any:
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    return float(f"{value:.12g}") if isinstance(value, float) else value


def _unpaired(result: Result, paired: list[Column]) -> list[ShownColumn]:
    taken = {column.position for column in paired}
    return [_column(result, position, None, None) for position in range(len(result.columns)) if position not in taken]


def _column(
    result: Result, position: int, normalised: list[str | None] | None, marks: bytes | None, stands_for: str = ""
) -> ShownColumn:
    column = result.columns[position]
    cells = _cells([row[position] for row in result.table.rows])
    numeric = str not in column.types and bool(column.types & NUMBER_TYPES)
    return ShownColumn(short(column.name), cells, numeric, normalised, marks, stands_for)


def _cells(values: Sequence[Any]) -> list[str | None]:
    if set(map(type, values)) <= {int, float, str}:
        return list(map(str, values))
    return [None if value is None else shown(value) for value in values]
