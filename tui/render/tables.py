"""Result tables: paired columns at the same widths, with each kind of difference marked in its own way."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from sqljury.core.domain.cells import first_difference
from sqljury.core.domain.inspection import ABSENT, CellMark, Layout, ShownColumn, Texts, longest
from sqljury.core.domain.numbers import NumberFormat, number_format
from sqljury.core.messages import msg, plural, tr
from sqljury.core.printable import printable
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, half_of, plain

LEFT, RIGHT = 0, 1
_WIDEST_TEXT = 36
_WIDEST_NAME = 22
_NARROWEST_TEXT = 8
_GAP = 2  # a space, and the sign of the cell that follows

_ROWS_SAMPLED = 24  # of a column of numbers, to choose its format
_DIFFERENCES_SAMPLED = 4  # to size the columns before any row is in view

# By tone, each on a light background and on a dark one.
_ONLY = {
    "lenient": (Style(bgcolor="#cfe6ff"), Style(bgcolor="#17345c")),
    "warning": (Style(bgcolor="#fff1bd"), Style(bgcolor="#3d3110")),
    "good": (Style(bgcolor="#e2fbe8"), Style(bgcolor="#12301d")),
    "bad": (Style(bgcolor="#ffebe9"), Style(bgcolor="#3a1d20")),
}
_CHANGED = {
    "lenient": (Style(bgcolor="#b9dcff", bold=True), Style(bgcolor="#1c4478", bold=True)),
    "warning": (Style(bgcolor="#ffe58a", bold=True), Style(bgcolor="#5c4500", bold=True)),
    "good": (Style(bgcolor="#a6edb8", bold=True), Style(bgcolor="#175228", bold=True)),
    "bad": (Style(bgcolor="#ffc4c2", bold=True), Style(bgcolor="#78262b", bold=True)),
}
_SIGNS = {CellMark.NORMALISED: "≈", CellMark.CHANGED: "≠"}


class Tables:
    """Draws a layout a line at a time. If the right side `is_wrong`, its faults are red and the left green."""

    def __init__(self, layout: Layout, *, normalised: bool = False, is_wrong: bool = False) -> None:
        self.layout = layout
        self.normalised = normalised
        self.is_wrong = is_wrong
        self.first_column = 1  # the first column is the key, and stays in view
        self._sides = (layout.left, layout.right)
        columns = [side.columns if side else () for side in self._sides]
        self._formats = [[self._format(column) for column in side] for side in columns]
        for n, (left, right) in enumerate(zip(*self._formats, strict=False)):
            if (marks := columns[RIGHT][n].marks) and CellMark.CHANGED in marks[:_ROWS_SAMPLED]:
                places = max(left.places, right.places)  # so that wrong figures line up with the right ones
                self._formats[LEFT][n], self._formats[RIGHT][n] = (one._replace(places=places) for one in (left, right))
        self._widths = [list(map(self._width, *side)) for side in zip(columns, self._formats, strict=True)]
        self._gap_widths = [0] * len(columns[RIGHT])  # the part of a column's width that says how far off it is
        self.column_count = max(map(len, self._widths))
        self._row_digits = len(str(max((side.row_count for side in self._sides if side), default=0)))
        self._gutter = 1 + self._row_digits
        self._numbers: dict[tuple[int, int, int], tuple[str, str]] = {}
        for side in (LEFT, RIGHT):
            self._make_room(side, range(len(columns[side])), layout.differences[:_DIFFERENCES_SAMPLED])

    def make_room(self, lines: Iterable[int], widths: tuple[int, int] | None = None) -> bool:
        """Widens columns until the numbers on these lines are whole, and returns whether any grew.

        With the `widths` of the two tables, only the columns in view are measured.
        """
        before, lines = [list(side) for side in self._widths], list(lines)
        for side in (LEFT, RIGHT):
            columns = dict(self._visible(side, widths[side])) if widths else range(len(self._widths[side]))
            self._make_room(side, columns, lines)
        return before != self._widths

    def full_width(self, side: int) -> int:
        return self._gutter + sum(self._widths[side]) + _GAP * len(self._widths[side])

    def shares(self, width: int) -> tuple[int, int]:
        """How two tables side by side share the width: evenly, unless one can spare what the other needs."""
        half = half_of(width)
        wants_left, wants_right = self.full_width(LEFT), self.full_width(RIGHT)
        lent_to_left = max(0, min(wants_left - half, half - wants_right))
        left = half + lent_to_left - max(0, min(wants_right - half, half - wants_left))
        return left, 2 * half - left

    def fit_beside(self, width: int) -> bool:
        return all(self.full_width(side) <= share for side, share in enumerate(self.shares(width)))

    def reveal_difference(self, line: int, widths: tuple[int, int]) -> None:
        """Scrolls sideways to the line's first changed cell."""
        for n, column in enumerate(self.layout.right.columns if self.layout.right else ()):
            if column.marks and column.marks[line] == CellMark.CHANGED:
                if any(n not in dict(self._visible(side, width)) for side, width in enumerate(widths)):
                    self.first_column = n
                return

    def title(self, side: int, width: int, *, scrolls: bool = True) -> str:
        table = self._sides[side]
        if table is None:
            return tr("no result")
        hidden = len(table.columns) - len(self._visible(side, width))
        rows = plural(table.row_count, "{count} row", "{count} rows")
        if table.rows_returned is not None:
            returned = plural(table.rows_returned, "{count} row", "{count} rows")
            rows = msg("{rows}, laid out as {number}", rows=returned, number=f"{table.row_count:,}")
        if not hidden:
            return str(rows)
        more = plural(hidden, "{count} more column", "{count} more columns")
        return f"{rows} · {more} ⇧←→" if scrolls else f"{rows} · {more}"

    def header(self, side: int, width: int, dark: bool) -> Text:
        line, table = Text(" " * self._gutter), self._sides[side]
        if table is None:
            return line
        for n, whole in self._visible(side, width):
            column, size = table.columns[n], whole
            name = Text(printable(column.name), "bold")
            gap = self._gap_width(side, n, size)
            size -= gap if name.cell_len <= size - gap else 0
            if column.stands_for and cell_len(f"{name} (= {column.stands_for})") <= size:
                name.append(f" (= {printable(column.stands_for)})", "not bold dim")
            sign = " " if column.marks is not None else "-+"[side]
            cell = Text.assemble(sign, fitted(name, size, right=column.numeric))
            if column.marks is None:  # a further column is no fault of the answer, but a missing one is
                _on(cell, _ONLY[self._tone(LEFT) if side == LEFT else "warning"][dark])
            line.append(" ").append_text(fitted(cell, 1 + whole))
        return line

    def row(self, side: int, line: int, width: int, dark: bool) -> Text:
        table = self._sides[side]
        if table is None or (row := table.rows[line]) == ABSENT:
            return Text()
        alone, tone = table.is_alone_at(line), self._tone(side)
        text = Text.assemble("-+"[side] if alone else " ", (f"{row + 1:>{self._row_digits}}", "dim"))
        for n, size in self._visible(side, width):
            column = table.columns[n]
            mark = column.marks[line] if column.marks else CellMark.SAME
            gap_width, gap = self._gap_width(side, n, size), ""
            if column.numeric and self.cells(column)[row]:
                number, gap = self._number(side, n, line)
                cell = fitted(plain(number), size - gap_width, right=True)
            else:
                cell = self._cell(column, row, size - gap_width, self._differs_from(side, n, line))
            cell = Text.assemble(_SIGNS.get(CellMark(mark), " "), cell)
            if mark == CellMark.CHANGED:
                cell = _on(cell, _CHANGED[tone][dark])
            elif mark == CellMark.NORMALISED:
                cell.stylize(colour("lenient", dark))
            text.append(" ").append_text(cell)
            if gap_width:
                text.append(gap.rjust(gap_width), colour(tone, dark))
        return _on(fitted(text, width), _ONLY[tone][dark]) if alone else text

    def cells(self, column: ShownColumn) -> Texts:
        return column.normalised if self.normalised and column.normalised else column.cells

    def _tone(self, side: int) -> str:
        return (("good", "bad") if self.is_wrong else ("lenient", "warning"))[side]

    def _differs_from(self, side: int, n: int, line: int) -> str | None:
        """The other side's cell, if it differs from this one."""
        other = self._sides[1 - side]
        marks = other.columns[n].marks if other and n < len(other.columns) else None
        if other and marks and marks[line] == CellMark.CHANGED:
            return self.cells(other.columns[n])[other.rows[line]]
        return None

    def _number(self, side: int, n: int, line: int) -> tuple[str, str]:
        """A number as it is shown, and on the right side how far it is from the left's."""
        if (side, n, line) not in self._numbers:
            table, form = self._sides[side], self._formats[side][n]
            assert table
            value, other = self.cells(table.columns[n])[table.rows[line]], self._differs_from(side, n, line)
            has_gap = side == RIGHT and other is not None and self._formats[LEFT][n].is_quantity
            self._numbers[side, n, line] = form.written(value, other), form.difference(other, value) if has_gap else ""
        return self._numbers[side, n, line]

    def _make_room(self, side: int, columns: Iterable[int], lines: Sequence[int]) -> None:
        if (table := self._sides[side]) is None:
            return
        lines = [line for line in lines if table.rows[line] != ABSENT]
        for n in columns:
            if table.columns[n].numeric and lines:
                numbers, gaps = zip(*(self._number(side, n, line) for line in lines), strict=True)
                had = self._gap_widths[n] if side == RIGHT else 0
                gap_width = max(had, *(len(gap) + 1 if gap else 0 for gap in gaps))
                self._widths[side][n] = max(self._widths[side][n] - had, *map(len, numbers)) + gap_width
                if side == RIGHT:
                    self._gap_widths[n] = gap_width

    def _gap_width(self, side: int, n: int, size: int) -> int:
        """Where a column is cut short, its numbers come before their differences."""
        return self._gap_widths[n] if side == RIGHT and size >= self._widths[side][n] else 0

    def _format(self, column: ShownColumn) -> NumberFormat:
        if not column.numeric:
            return NumberFormat(is_quantity=False)
        return number_format(column.name, self.cells(column)[:_ROWS_SAMPLED])

    def _cell(self, column: ShownColumn, row: int, size: int, differs_from: str | None) -> Text:
        value = self.cells(column)[row]
        if not value:
            return fitted(Text("NULL" if value is None else "''", "dim italic"), size, right=column.numeric)
        if differs_from and cell_len(value[: 2 * size]) > size:
            # Of a text that is too long, show the part that differs.
            start = first_difference(value, differs_from) - size // 4
            value = "…" + value[start:] if start > 0 else value
        shown = printable(value[: 2 * size])
        if differs_from is not None:
            shown = shown.rstrip(" ") + "␣" * (len(shown) - len(shown.rstrip(" ")))
        return fitted(Text(shown), size, right=column.numeric)

    def _width(self, column: ShownColumn, form: NumberFormat) -> int:
        cells, name = self.cells(column), min(cell_len(column.name), _WIDEST_NAME)
        if column.numeric:
            largest = max(filter(None, cells[:200]), key=lambda cell: len(cell.partition(".")[0]), default="")
            return max(4, name, len(form.written(largest)))
        widest = max(map(cell_len, [longest(cells)[:200], *(cell[:200] for cell in cells[:200] if cell)]))
        return max(4, name, min(widest, _WIDEST_TEXT))

    def _visible(self, side: int, width: int) -> list[tuple[int, int]]:
        """Columns and their widths. A column of numbers is shown whole or not at all."""
        table, widths, room = self._sides[side], self._widths[side], width - self._gutter
        if table is None or not widths:
            return []
        shown: list[tuple[int, int]] = []
        gaps = self._gap_widths if side == RIGHT else [0] * len(widths)
        wider = [
            _with_partner(column, size - gap) + gap
            for column, size, gap in zip(table.columns, widths, gaps, strict=True)
        ]
        if sum(wider) + _GAP * len(wider) <= room:
            widths = wider
        for n in (0, *range(self.first_column, len(widths))):
            size, numeric = widths[n], table.columns[n].numeric
            if n == 0 and self.first_column < len(widths) and not numeric:
                size = min(size, max(_NARROWEST_TEXT, room - widths[self.first_column] - 2 * _GAP))
            if size + _GAP > room:
                if len(shown) == 1 and (numeric or room - _GAP < _NARROWEST_TEXT) and self.first_column > 1:
                    shown, room = [], width - self._gutter  # no room for the key beside it
                elif shown and (numeric or room - _GAP < _NARROWEST_TEXT):
                    break
                size = min(size, room - _GAP)
            shown.append((n, size))
            room -= size + _GAP
        return shown


def _with_partner(column: ShownColumn, width: int) -> int:
    """The width that also has room to name the column that this one stands for."""
    return max(width, cell_len(f"{column.name} (= {column.stands_for})" if column.stands_for else column.name))


def _on(text: Text, style: Style) -> Text:
    text.stylize_before(style)
    return text
