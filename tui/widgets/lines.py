"""A scrolling list of Rich text that draws only the lines in view."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from sqljury.core.messages import tr

Source = Callable[[int, bool], Sequence[Text]]  # from a width, and whether the theme is dark

_WHEEL_LINES = 3
_CURSOR = (Style(bgcolor="#dbe9fb"), Style(bgcolor="#30363d"))
_BAR = Style(dim=True)
_KEPT_STRIPS = 1000


class _View(NamedTuple):
    width: int
    height: int
    dark: bool


class Lines(Widget, can_focus=True):
    """A pane of lines that scrolls. Give it a `source`, or override `count`, `line` and perhaps `header`."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Lines { height: 1fr; }"
    BINDINGS = [
        Binding("up,k", "move(-1)", tr("up"), show=False, tooltip=tr("Up a line")),
        Binding("down,j", "move(1)", tr("down"), show=False, tooltip=tr("Down a line")),
        Binding("pageup", "page(-1)", tr("page up"), show=False, tooltip=tr("Up a page")),
        Binding("pagedown", "page(1)", tr("page down"), show=False, tooltip=tr("Down a page")),
        Binding("home", "edge(-1)", tr("top"), show=False, tooltip=tr("To the top")),
        Binding("end", "edge(1)", tr("bottom"), show=False, tooltip=tr("To the bottom")),
    ]

    class Moved(Message):
        """The cursor is on another line."""

    class Chosen(Message):
        """The line under the cursor was clicked, which does what enter does."""

    def __init__(self, source: Source | None = None, *, cursor: bool = False, id: str | None = None) -> None:
        super().__init__(id=id)
        self.has_cursor = cursor
        self.cursor = 0
        self.top = 0
        self._source = source
        self._made: Sequence[Text] | None = None
        self._header: Sequence[Text] | None = None
        self._strips: dict[object, Strip] = {}
        self._view: _View | None = None
        self._base, self._bar = Style(), range(0)

    @property
    def view(self) -> _View:
        """The pane's size and theme, kept until the next redraw, since Textual works them out on each use."""
        if self._view is None:
            width, height = self.size
            self._view = _View(width or self.app.size.width, height, self.app.current_theme.dark)
        return self._view

    @property
    def dark(self) -> bool:
        return self.view.dark

    @property
    def width(self) -> int:
        """The width for text. The last column is kept for the scroll bar."""
        return max(1, self.view.width - 1)

    @property
    def page(self) -> int:
        return max(1, self.view.height - len(self._head()))

    def show(self, source: Source) -> None:
        self._source = source
        self.redraw()

    def redraw(self) -> None:
        self._made = self._header = self._view = None
        self.cursor = max(0, min(self.cursor, self.count() - 1))
        self._scroll(self.top)

    def header(self) -> Sequence[Text]:
        """Lines that stay in place."""
        return ()

    def count(self) -> int:
        return len(self._lines())

    def line(self, index: int) -> Text:
        return self._lines()[index]

    def pointer(self, index: int) -> str:
        """The first cell of a line, which shows the cursor without colour too."""
        return "▌" if index == self.cursor else " "

    def line_key(self, index: int) -> object:
        """All that a line's look depends on, if it is costly enough to keep between redraws."""
        return None

    def wanted_height(self) -> int:
        return len(self._head()) + self.count()

    def go_to(self, index: int) -> None:
        index = max(0, min(index, self.count() - 1))
        if not self.has_cursor:
            self._scroll(index)
            return
        moved, self.cursor = index != self.cursor, index
        margin = min(2, (self.page - 1) // 2)
        self._scroll(min(max(self.top, index + margin + 1 - self.page), index - margin))
        if moved:
            self._made = None  # a source may draw a pointer
            self.post_message(self.Moved())

    def action_move(self, lines: int) -> None:
        self.go_to((self.cursor if self.has_cursor else self.top) + lines)

    def action_page(self, pages: int) -> None:
        if self.has_cursor:
            self._scroll(self.top + pages * self.page)
        self.action_move(pages * self.page)

    def action_edge(self, side: int) -> None:
        self.action_move(side * self.count())

    def on_mouse_scroll_down(self) -> None:
        self._scroll(self.top + _WHEEL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self._scroll(self.top - _WHEEL_LINES)

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) is None:
            return
        index = self.index_at(at.y)
        if at.x >= self.width:
            self.go_to(self.count() * at.y // max(1, self.size.height - 1))
        elif self.has_cursor and index is not None:
            if not self.click_column(at.x) and index == self.cursor:
                self.post_message(self.Chosen())
            self.go_to(index)

    def click_column(self, x: int) -> bool:
        """Whether the click moved a cursor sideways."""
        return False

    def on_resize(self) -> None:
        self.redraw()
        if self.has_cursor:
            self.go_to(self.cursor)

    def index_at(self, y: int) -> int | None:
        index = self.top + y - len(self._head())
        return index if y >= len(self._head()) and index < self.count() else None

    def text_at(self, y: int) -> Text:
        index, head = self.index_at(y), self._head()
        return self.line(index) if index is not None else head[y] if y < len(head) else Text()

    def render_lines(self, crop: Region) -> list[Strip]:
        if self.view != (*self.size, self.app.current_theme.dark):
            self._made = self._header = self._view = None
        self._base, self._bar = self.rich_style, self._bar_rows()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        index = self.index_at(y)
        style = self._base
        if self.has_cursor and index == self.cursor:
            style += Style(bold=True, underline=True) if self.app.no_color else _CURSOR[self.dark]
        has_bar, own = y in self._bar, None if index is None else self.line_key(index)
        if own is None and (text := self.text_at(y)):
            return self._strip(text, style, has_bar)
        key = (own, style, self.view, has_bar)  # all empty lines are alike
        if key not in self._strips:
            if len(self._strips) > _KEPT_STRIPS:
                self._strips.clear()
            self._strips[key] = self._strip(self.text_at(y), style, has_bar)
        return self._strips[key]

    def _strip(self, text: Text, style: Style, has_bar: bool) -> Strip:
        if text.style:
            text = Text.assemble(text)  # rendering leaves out the style of the whole
        segments = Segment.adjust_line_length(list(text.render(self.app.console)), self.width)
        bar = Segment("▐" if has_bar else " ", self._base + _BAR)
        return Strip([*Segment.apply_style(segments, style), bar], self.width + 1)

    def _bar_rows(self) -> range:
        count, first = self.count(), len(self._head())
        if count <= self.page:
            return range(0)
        track = self.view.height - first
        size = max(1, track * self.page // count)
        start = first + round((track - size) * self.top / (count - self.page))
        return range(start, start + size)

    def _scroll(self, top: int) -> None:
        self.top = max(0, min(top, self.count() - self.page))
        self.refresh()

    def _lines(self) -> Sequence[Text]:
        if self._made is None:
            self._made = self._source(self.width, self.dark) if self._source else ()
        return self._made

    def _head(self) -> Sequence[Text]:
        if self._header is None:
            self._header = self.header()
        return self._header


class Caption(Lines, can_focus=False):
    """Lines that are only read, such as a title."""
