"""An answer's SQL diff and its lined-up results, cut down to what a page can hold."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sqljury.core.domain.inspection import ABSENT, CellMark, Comparison, Layout, ShownColumn, Side
from sqljury.core.domain.numbers import number_format
from sqljury.core.messages import Words, msg, plural
from sqljury.core.printable import printable
from sqljury.core.sql.lexer import WordKind
from sqljury.core.sqldiff.records import Line, Mark, MeaningRow
from sqljury.core.tasks.sql.inspecting import diff_of, layout_of

_MOST_SQL_LINES = 150
_MOST_ROWS = 10
_MOST_COLUMNS = 12
_LONGEST_CELL = 200
_PAINTED = (WordKind.KEYWORD, WordKind.FUNCTION, WordKind.TABLE, WordKind.STRING, WordKind.NUMBER)
_CLASSES = {kind: kind.name[0].lower() for kind in _PAINTED}  # as in report.css


class Span(NamedTuple):
    text: str
    classes: str


class SqlLine(NamedTuple):
    spans: list[Span]
    classes: str


class Grid(NamedTuple):
    caption: Words
    head: list[Span]
    rows: list[list[Span] | None]  # None where this side lacks the row


class Evidence(NamedTuple):
    sql: list[tuple[SqlLine, SqlLine]]
    meaning: tuple[MeaningRow, ...]  # empty unless a row differs
    notes: tuple[Words, ...]
    grids: tuple[Grid | None, ...] = ()
    remark: Words = ""


def evidence(comparison: Comparison, rows: bool, *, by_meaning: bool) -> Evidence:
    """The diff by meaning doubles the time. Without `by_meaning`, only queries too unlike to pair up get one."""
    diff = diff_of(comparison, by_meaning=by_meaning)
    if diff.apart and not by_meaning:
        diff = diff_of(comparison)
    summary = diff.summary if by_meaning or diff.apart else diff.note  # only a search can find no difference
    is_cut = len(diff.rows) > _MOST_SQL_LINES
    cut = [msg("only the first {lines} lines are shown", lines=_MOST_SQL_LINES)] if is_cut else []
    sql = [(_sql(row.left), _sql(row.right)) for row in diff.rows[:_MOST_SQL_LINES]]
    found = Evidence(sql, diff.meaning if diff.differences else (), tuple(filter(None, (summary, *cut))))
    if not rows:
        return found
    # A result that was not stored would have to be run again, and an export leaves the database alone.
    if any(side.result and side.packed is None for side in (comparison.left, comparison.right)):
        return found._replace(remark=msg("The results are too large for this report."))
    layout = layout_of(comparison)
    lines = _lines(layout)
    remark: Words = ""
    if len(lines) < layout.line_count:
        sizes = {"shown": len(lines), "all": f"{layout.line_count:,}"}
        remark = msg("{shown} of {all} rows are shown.", **sizes)
        if layout.differences:
            remark = msg("{shown} of {all} rows are shown, those that differ first.", **sizes)
    sides = (layout.left, layout.right), (layout.right, layout.left)
    grids = tuple(_grid(side, other, lines) if side else None for side, other in sides)
    return found._replace(grids=grids, remark=remark)


def _sql(line: Line | None) -> SqlLine:
    tokens = line or ()
    runs = groupby(tokens, lambda t: f"{_CLASSES.get(t.kind, '')} {'' if t.mark is Mark.SAME else t.mark}".strip())
    spans = [Span("".join(token.text for token in run), classes) for classes, run in runs]
    marks = {token.mark for token in tokens} - {Mark.SAME}
    return SqlLine(spans, "fault" if Mark.CULPRIT in marks else "differs" if marks else "")


def _lines(layout: Layout) -> list[int]:
    wanted = dict.fromkeys([*layout.differences[:_MOST_ROWS], *range(min(layout.line_count, _MOST_ROWS))])
    return sorted(list(wanted)[:_MOST_ROWS])


def _grid(side: Side, other: Side | None, lines: list[int]) -> Grid:
    columns = side.columns[:_MOST_COLUMNS]
    caption = plural(side.row_count, "{count} row", "{count} rows")
    if len(columns) < len(side.columns):
        caption = msg("{rows}, {shown} of {all} columns", rows=caption, shown=len(columns), all=len(side.columns))
    names = [f"{one.name} (= {one.stands_for})" if one.stands_for else one.name for one in columns]
    head = [Span(name, "num" * column.numeric) for name, column in zip(names, columns, strict=True)]
    present = [line for line in lines if side.rows[line] != ABSENT]
    cells = [dict(zip(present, _cells(side, other, place, present), strict=True)) for place in range(len(columns))]
    return Grid(caption, head, [[column[line] for column in cells] if line in present else None for line in lines])


def _cells(side: Side, other: Side | None, place: int, lines: list[int]) -> Iterator[Span]:
    """Yields one column's cells. A number that differs gets enough digits to show that it does."""
    column = side.columns[place]
    texts = [column.cells[side.rows[line]] for line in lines]
    form = number_format(column.name, texts) if column.numeric else None
    for line, text in zip(lines, texts, strict=True):
        mark = CellMark.ONLY if column.marks is None else CellMark(column.marks[line])
        opposite = None
        if mark and other and column.marks is not None and other.rows[line] != ABSENT:
            opposite = other.columns[place].cells[other.rows[line]]
        yield _cell(column, form.written(text, opposite) if form and text is not None else text, mark)


def _cell(column: ShownColumn, text: str | None, mark: CellMark) -> Span:
    applies = {"num": column.numeric, "null": text is None, mark.name.lower(): bool(mark)}
    classes = [name for name in applies if applies[name]]
    text = "NULL" if text is None else printable(text[:_LONGEST_CELL]) + ("…" if len(text) > _LONGEST_CELL else "")
    return Span(text, " ".join(classes))
