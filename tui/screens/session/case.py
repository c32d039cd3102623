"""Opens one answer in full. A smoke or an agent task shows its detail where a SQL answer has its diff and results."""

from importlib import import_module

from rich.text import Text
from textual.app import ComposeResult

from sqljury.core.messages import msg
from sqljury.sessions.state import GridRow
from sqljury.tui.render.text import as_lines
from sqljury.tui.screens.base import KeyHints
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.screens.session.case_base import CaseScreen
from sqljury.tui.screens.session.sql_case import SqlCaseScreen
from sqljury.tui.widgets.lines import Lines
from sqljury.tui.widgets.look import frame


def open_case(opened: OpenSession) -> None:
    opened.app.push_screen(SqlCaseScreen(opened) if opened.state.has.golds else DetailScreen(opened))


class DetailScreen(CaseScreen):
    """A smoke or an agent task, drawn by the module of that name in tui/render/details."""

    AUTO_FOCUS = "#detail"

    def __init__(self, opened: OpenSession) -> None:
        super().__init__(opened)
        self._detail = Lines(self._detail_lines, id="detail")
        frame(self._detail, msg("Details"))
        self._shown: tuple[GridRow, str] | None = None

    def compose(self) -> ComposeResult:
        yield from (self.models, self.question, self.why, self._detail, KeyHints())

    def on_resize(self) -> None:
        self.selection_moved()

    def selection_moved(self) -> None:
        if self._shown != (now := (self.row, self.selection.model)):
            self._shown, self._detail.top = now, 0
        self._show_conclusion()
        self._size_conclusion()
        self._detail.redraw()
        self.refresh_hints()

    def _detail_lines(self, width: int, dark: bool) -> list[Text]:
        detail = import_module(f"sqljury.tui.render.details.{self.state.plan.suite.kind}").detail
        pane = detail(self.opened.session, self.row, self.selection.model, dark)
        return as_lines(pane, width)
