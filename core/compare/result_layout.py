"""Turns an alignment into lines and marked cells."""

from collections.abc import Sequence
from datetime import datetime, time
from typing import Any

from sqljury.core.compare.align import Alignment
from sqljury.core.compare.column_pair import ColumnPair, short
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.values import NUMBER_TYPES
from sqljury.core.domain.cells import shown
from sqljury.core.domain.inspection import ABSENT, CellMark, Layout, ShownColumn, Side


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
