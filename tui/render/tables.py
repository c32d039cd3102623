"""Result tables: paired columns at the same widths, with each kind of difference marked in its own way."""

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from sqljury.core.domain.cells import counted, first_difference
from sqljury.core.domain.inspection import ABSENT, CellMark, Layout, ShownColumn, Texts, longest
from sqljury.core.printable import printable
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, half_of

LEFT, RIGHT = 0, 1
_WIDEST_TEXT = 36
_WIDEST_NAME = 22
_NARROWEST_TEXT = 8
_GAP = 2  # a space, and the sign of the cell that follows

# Each on a light background, and on a dark one.
_ONLY = (
    (Style(bgcolor="#cfe6ff"), Style(bgcolor="#17345c")),
    (Style(bgcolor="#fff1bd"), Style(bgcolor="#3d3110")),
)
_CHANGED = (Style(bgcolor="#ffe58a", bold=True), Style(bgcolor="#5c4500", bold=True))
_SIGNS = {CellMark.NORMALISED: "≈", CellMark.CHANGED: "≠"}


class Tables:
    """Draws a layout a line at a time."""

    def __init__(self, layout: Layout, *, normalised: bool = False) -> None:
        self.layout = layout
        self.normalised = normalised
        self.first_column = 1  # the first column is the key, and stays in view
        self._sides = (layout.left, layout.right)
        self._widths = [[self._width(column) for column in side.columns] if side else [] for side in self._sides]
        self.column_count = max(map(len, self._widths))
        self._row_digits = len(str(max((side.row_count for side in self._sides if side), default=0)))
        self._gutter = 1 + self._row_digits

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
            return "no result"
        hidden = len(table.columns) - len(self._visible(side, width))
        keys = " ⇧←→" if scrolls else ""
        rows = counted(table.row_count, "row")
        if table.rows_returned is not None:
            rows = f"{counted(table.rows_returned, 'row')}, laid out as {table.row_count:,}"
        return rows + (f" · {counted(hidden, 'more column')}{keys}" if hidden else "")

    def header(self, side: int, width: int, dark: bool) -> Text:
        line, table = Text(" " * self._gutter), self._sides[side]
        if table is None:
            return line
        for n, size in self._visible(side, width):
            column = table.columns[n]
            name = Text(printable(column.name), "bold")
            if column.stands_for and cell_len(f"{name} (= {column.stands_for})") <= size:
                name.append(f" (= {printable(column.stands_for)})", "not bold dim")
            sign = " " if column.marks is not None else "-+"[side]
            cell = Text.assemble(sign, fitted(name, size, right=column.numeric))
            line.append(" ").append_text(cell if column.marks is not None else _on(cell, _ONLY[side][dark]))
        return line

    def row(self, side: int, line: int, width: int, dark: bool) -> Text:
        table = self._sides[side]
        if table is None or (row := table.rows[line]) == ABSENT:
            return Text()
        other = self._sides[1 - side]
        alone = table.is_alone_at(line)
        text = Text.assemble("-+"[side] if alone else " ", (f"{row + 1:>{self._row_digits}}", "dim"))
        for n, size in self._visible(side, width):
            column = table.columns[n]
            mark = column.marks[line] if column.marks else CellMark.SAME
            is_changed = mark == CellMark.CHANGED
            counterpart = self.cells(other.columns[n])[other.rows[line]] if other and is_changed else None
            cell = Text.assemble(_SIGNS.get(CellMark(mark), " "), self._cell(column, row, size, counterpart))
            if is_changed:
                cell = _on(cell, _CHANGED[dark])
            elif mark == CellMark.NORMALISED:
                cell.stylize(colour("lenient", dark))
            text.append(" ").append_text(cell)
        return _on(fitted(text, width), _ONLY[side][dark]) if alone else text

    def cells(self, column: ShownColumn) -> Texts:
        return column.normalised if self.normalised and column.normalised else column.cells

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

    def _width(self, column: ShownColumn) -> int:
        cells = self.cells(column)
        widest = max(map(cell_len, [longest(cells)[:200], *(cell[:200] for cell in cells[:200] if cell)]))
        name = min(cell_len(column.name), _WIDEST_NAME)
        return max(4, name, widest if column.numeric else min(widest, _WIDEST_TEXT))

    def _visible(self, side: int, width: int) -> list[tuple[int, int]]:
        """Columns and their widths. A column of numbers is shown whole or not at all."""
        table, widths, room = self._sides[side], self._widths[side], width - self._gutter
        if table is None or not widths:
            return []
        shown: list[tuple[int, int]] = []
        wider = list(map(_with_partner, table.columns, widths))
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
