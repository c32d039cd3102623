"""An answer's SQL diff and its lined-up results, cut down to what a page can hold."""

from itertools import groupby
from typing import NamedTuple

from sqljury.core.domain.inspection import ABSENT, CellMark, Comparison, Layout, ShownColumn, Side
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


def evidence(comparison: Comparison, rows: bool) -> Evidence:
    diff = diff_of(comparison)
    cut = [msg("only the first {lines} lines are shown", lines=_MOST_SQL_LINES)] * (len(diff.rows) > _MOST_SQL_LINES)
    sql = [(_sql(row.left), _sql(row.right)) for row in diff.rows[:_MOST_SQL_LINES]]
    found = Evidence(sql, diff.meaning if diff.differences else (), tuple(filter(None, (diff.summary, *cut))))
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
    grids = tuple(_grid(side, lines) if side else None for side in (layout.left, layout.right))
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


def _grid(side: Side, lines: list[int]) -> Grid:
    columns = side.columns[:_MOST_COLUMNS]
    caption = plural(side.row_count, "{count} row", "{count} rows")
    if len(columns) < len(side.columns):
        caption = msg("{rows}, {shown} of {all} columns", rows=caption, shown=len(columns), all=len(side.columns))
    names = [column.name + f" (= {column.stands_for})" * bool(column.stands_for) for column in columns]
    head = [Span(name, "num" * column.numeric) for name, column in zip(names, columns, strict=True)]
    rows = [None if side.rows[n] == ABSENT else [_cell(column, n, side.rows[n]) for column in columns] for n in lines]
    return Grid(caption, head, rows)


def _cell(column: ShownColumn, line: int, row: int) -> Span:
    text = column.cells[row]
    mark = CellMark.ONLY if column.marks is None else CellMark(column.marks[line])
    classes = ["num"] * column.numeric + ["null"] * (text is None) + [mark.name.lower()] * bool(mark)
    text = "NULL" if text is None else printable(text[:_LONGEST_CELL]) + "…" * (len(text) > _LONGEST_CELL)
    return Span(text, " ".join(classes))
