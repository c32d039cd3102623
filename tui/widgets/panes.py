"""Two queries as a diff, and their two results side by side."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from rich.text import Text
from textual.binding import Binding

from sqljury.core.domain.inspection import ABSENT, Layout
from sqljury.core.messages import Words, msg, tr
from sqljury.core.sqldiff.records import DiffLine, Mark, SqlDiff
from sqljury.tui.render.meaning import change_lines
from sqljury.tui.render.sql import WIDE, painted
from sqljury.tui.render.tables import LEFT, RIGHT, Tables
from sqljury.tui.render.text import beside, fitted, half_of, key_hints, plain, rule
from sqljury.tui.widgets.lines import Lines, Source
from sqljury.tui.widgets.look import frame


class _Titled(Lines):
    """A pane of one or two titled sides. If it is `framed`, the titles stand in its frame and take no line."""

    def __init__(self, source: Source | None = None, *, cursor: bool = False, framed: bool = False) -> None:
        super().__init__(source, cursor=cursor)
        self.is_framed = framed
        self._framed_title = Text()
        if framed:
            frame(self, "")
            self.styles.border_title_style = "bold"  # only the names are filled, and not the line between them

    def titles(self) -> list[tuple[Text, int]]:
        """Each side's title and width."""
        raise NotImplementedError

    def redraw(self) -> None:
        super().redraw()
        self._title_frame()

    def watch_has_focus(self, value: bool) -> None:
        super().watch_has_focus(value)
        self.redraw()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        if self.is_mounted and self.dark != self.app.current_theme.dark:
            self.call_later(self.redraw)

    def _name_of(self, name: Words) -> Text:
        return plain(name, "bold reverse" if self.has_focus else "bold")

    def _title_lines(self) -> list[Text]:
        if self.is_framed:
            return []
        titles = self.titles()
        return beside([[rule(title, width)] for title, width in titles], [width for _, width in titles])

    def _title_frame(self) -> None:
        if not self.is_framed:
            return
        (title, width), *others = self.titles()
        for other, _ in others:
            # The joint stands over the line that divides the two sides.
            line, joint = "━┯" if self.has_focus else "─┬"
            style = "not bold" if self.has_focus else f"not bold {self.styles.border_top[1].hex6}"
            title = fitted(title, min(title.cell_len, width - 2))
            title = Text.assemble(title, " ", (line * (width - 2 - title.cell_len) + joint + line, style), " ", other)
        if title != self._framed_title:  # setting it repaints the pane
            self.border_title = self._framed_title = title


class SqlPanes(_Titled):
    def __init__(self, *, framed: bool = False) -> None:
        super().__init__(self.body, framed=framed)
        self.diff = SqlDiff()
        self._titles = ("", "")
        self._unified: bool | None = None  # None follows the width
        self._body: tuple[object, list[Text]] | None = None

    def show_diff(self, diff: SqlDiff, left: str, right: str) -> None:
        if diff is self.diff and (left, right) == self._titles:
            return
        self.top = self.top if diff is self.diff else 0
        self.diff, self._titles = diff, (left, right)
        self.redraw()

    def flip_unified(self) -> None:
        self._unified = not self.is_unified
        self.redraw()

    def reveal_change(self) -> None:
        """Scrolls to the answer's fault, or else to the first change, if that is out of view."""
        for marks in ({Mark.CULPRIT, Mark.ERROR}, {Mark.CHANGED}):
            for n, row in enumerate(self.diff.rows):
                if any(token.mark in marks for token in (*(row.left or ()), *(row.right or ()))):
                    rows = self.diff.rows[:n]
                    if self.diff.apart:
                        rows = tuple(DiffLine(None, row.right) for row in rows)
                    self.bring_into_view(len(painted(SqlDiff(rows), self.width, self.dark, self.is_unified)))
                    return

    def bring_into_view(self, line: int) -> None:
        if line + 2 > self.top + self.page:
            self.go_to(line - min(2, self.page // 3))

    def lead(self) -> Text:
        """What stands before the titles."""
        return Text()

    def titles(self) -> list[tuple[Text, int]]:
        lead = self.lead()
        left, right = (plain(title, "bold") if lead else self._name_of(title) for title in self._titles)
        if self._is_one_after_the_other:
            return [(Text.assemble(lead, right), self.width)]
        if self.is_unified:
            return [(Text.assemble(lead, "- ", left, "  + ", right), self.width)]
        return [(Text.assemble(lead, left), half_of(self.width)), (right, half_of(self.width))]

    def header(self) -> Sequence[Text]:
        return self._title_lines()

    @property
    def is_unified(self) -> bool:
        return self._is_alone or (self.width < WIDE if self._unified is None else self._unified)

    @property
    def _is_alone(self) -> bool:
        return bool(self.diff.rows) and not any(row.left for row in self.diff.rows)

    @property
    def _is_one_after_the_other(self) -> bool:
        return self._is_alone or (self.diff.apart and self.is_unified)

    def body(self, width: int, dark: bool) -> list[Text]:
        wanted = (self.diff, width, dark, self.is_unified, self._titles[0])
        if self._body is None or self._body[0] != wanted:  # a new height or focus changes no line
            text, changes = painted(*wanted), change_lines(self.diff, width)
            self._body = wanted, text + changes if self.diff.has_both else changes + text
        return self._body[1]


_ALWAYS_BESIDE = 120
_HEAD_LINES = 2  # a title, and the names of the columns
_FEWEST_STACKED_ROWS = 3


class ResultPanes(_Titled):
    BINDINGS = [
        Binding(
            "shift+left,H", "pan(-1)", tr("columns left"), show=False, tooltip=tr("Earlier columns of the results")
        ),
        Binding("shift+right,L", "pan(1)", tr("columns right"), show=False, tooltip=tr("Later columns of the results")),
    ]

    def __init__(self, *, framed: bool = False) -> None:
        super().__init__(cursor=True, framed=framed)
        if framed:
            self.border_subtitle = key_hints(("enter", msg("full values")))
        self.tables = Tables(Layout())
        self.differences_only = False
        self._titles = ("", "")
        self._note = ""

    def show_layout(self, layout: Layout, left: str, right: str, note: str = "", *, is_wrong: bool = False) -> None:
        """Shows the results. A side with no name is left out, and `note` stands in for missing results.

        With `is_wrong`, the left is the gold and the right fails against it.
        """
        if layout is not self.tables.layout:
            self.tables = Tables(layout, normalised=self.tables.normalised)
            self.cursor = self.top = 0
        self._titles, self._note, self.tables.is_wrong = (left, right), note, is_wrong
        self.redraw()

    def retitle(self, left: str, right: str, *, is_wrong: bool = False) -> None:
        if (left, right, is_wrong) != (*self._titles, self.tables.is_wrong):
            self.show_layout(self.tables.layout, left, right, self._note, is_wrong=is_wrong)

    def flip_normalised(self) -> None:
        old = self.tables
        self.tables = Tables(old.layout, normalised=not old.normalised, is_wrong=old.is_wrong)
        self.tables.first_column = old.first_column
        self.redraw()

    def flip_differences_only(self) -> None:
        line = self._shown[self.cursor] if self._shown else 0
        self.differences_only = not self.differences_only
        self.redraw()
        self.go_to(bisect_left(self._shown, line))

    def to_difference(self, step: int) -> bool:
        """Goes to the next or the previous difference, round the ends. A step of 0 goes where reading starts."""
        differences = self.tables.layout.differences
        if not differences:
            return False
        if step:
            line = self._shown[self.cursor]
            at = bisect_right(differences, line) if step > 0 else bisect_left(differences, line) - 1
            line = differences[at % len(differences)]
        else:
            # A long run of missing rows would leave the answer's side blank.
            right = self.tables.layout.right
            line = next((n for n in differences if right and right.rows[n] != ABSENT), differences[0])
        first_column = self.tables.first_column
        self.tables.reveal_difference(line, (self._width_of(LEFT), self._width_of(RIGHT)))
        index = bisect_left(self._shown, line)
        if index or self.cursor or self.top or self.tables.first_column != first_column:  # else it is in view as it is
            self.redraw()
            self.go_to(index)
        return True

    def current_row(self) -> list[Text]:
        """Every cell of the row under the cursor, whole."""
        lines: list[Text] = []
        sides = (self.tables.layout.left, self.tables.layout.right)
        for title, side in zip(self._titles, sides, strict=True) if self._shown else ():
            if side and (row := side.rows[self._shown[self.cursor]]) != ABSENT:
                lines.append(plain(msg("{side}, row {number}", side=title, number=f"{row + 1:,}"), "bold underline"))
                for column in side.columns:
                    value = column.cells[row]
                    cell = plain(value, lines=True) if value else Text("NULL" if value is None else "''", "dim italic")
                    lines.append(Text.assemble(plain(column.name, "bold"), ": ", cell))
                lines.append(Text())
        return lines

    def action_pan(self, step: int) -> None:
        self.tables.first_column = max(1, min(self.tables.first_column + step, self.tables.column_count - 1))
        self.redraw()

    def count(self) -> int:
        return len(self._shown)

    def wanted_height(self) -> int:
        return (_HEAD_LINES + self.count()) * (2 if self._would_stack else 1) - self.is_framed

    @property
    def page(self) -> int:
        return max(1, (self._height // 2 if self._stacked else self._height) - _HEAD_LINES)

    def titles(self) -> list[tuple[Text, int]]:
        return [(self._title_of(side), self._width_of(side)) for side in self._sides_across]

    def header(self) -> Sequence[Text]:
        return [*self._title_lines(), *self._across([[self._names_of(side)] for side in self._sides_across])]

    def line(self, index: int) -> Text:
        return self._across([[self._row_of(side, index)] for side in self._sides_across])[0]

    def index_at(self, y: int) -> int | None:
        if self._stacked and y + self.is_framed >= self._height // 2:
            y -= self._height // 2
        return super().index_at(y) if y + self.is_framed < _HEAD_LINES + self.page else None

    def text_at(self, y: int) -> Text:
        below = y + self.is_framed - self._height // 2
        if not self._stacked or below < 0:
            return super().text_at(y)
        if below < _HEAD_LINES:
            return self._names_of(RIGHT) if below else rule(self._title_of(RIGHT), self.width)
        index = self.index_at(y)
        return Text() if index is None else self._row_of(RIGHT, index)

    def _scroll(self, top: int) -> None:
        super()._scroll(top)
        # Wider numbers can move the columns, and so bring others into view.
        while self.tables.make_room(
            self._shown[self.top : self.top + self.page], (self._width_of(LEFT), self._width_of(RIGHT))
        ):
            self._header = None
            self._title_frame()

    @property
    def _height(self) -> int:
        """The lines for titles and tables, of which a frame holds the first."""
        return self.view.height + self.is_framed

    @property
    def _sides_across(self) -> list[int]:
        return self._sides[: 1 if self._stacked else 2]

    @property
    def _shown(self) -> Sequence[int]:
        layout = self.tables.layout
        return layout.differences if self.differences_only else range(layout.line_count)

    @property
    def _sides(self) -> list[int]:
        layout = self.tables.layout
        named = [side for side in (LEFT, RIGHT) if self._titles[side]]
        # On a narrow screen, a side with no result is not worth half of it.
        with_result = [side for side in named if (layout.left, layout.right)[side]]
        return with_result if with_result and self.width < _ALWAYS_BESIDE else named or [LEFT]

    @property
    def _would_stack(self) -> bool:
        return len(self._sides) == 2 and self.width < _ALWAYS_BESIDE and not self.tables.fit_beside(self.width)

    @property
    def _stacked(self) -> bool:
        """Whether one result stands above the other. With hardly any rows in view, paging columns is better."""
        return self._would_stack and self._height // 2 - _HEAD_LINES >= min(self.count(), _FEWEST_STACKED_ROWS)

    def _width_of(self, side: int) -> int:
        return self.width if self._stacked or len(self._sides) == 1 else self.tables.shares(self.width)[side]

    def _across(self, blocks: list[list[Text]]) -> list[Text]:
        return blocks[0] if len(blocks) == 1 else beside(blocks, self.tables.shares(self.width))

    def _row_of(self, side: int, index: int) -> Text:
        return self.tables.row(side, self._shown[index], self._width_of(side), self.dark)

    def _title_of(self, side: int) -> Text:
        facts = [self.tables.title(side, self._width_of(side))] if self._has_result(side) or not self._note else []
        if facts and side == self._sides[0] and self.tables.normalised:
            facts.append(tr("as compared"))
        if facts and side == self._sides[0] and self.differences_only:
            facts.append(tr("differences only"))
        return Text.assemble(self._name_of(self._titles[side]), *((f" · {fact}", "not bold") for fact in facts))

    def _names_of(self, side: int) -> Text:
        if self._has_result(side):
            return self.tables.header(side, self._width_of(side), self.dark)
        return plain(f" {self._note}", "dim")

    def _has_result(self, side: int) -> bool:
        return (self.tables.layout.left, self.tables.layout.right)[side] is not None
