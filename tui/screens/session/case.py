"""One answer in full: what every case view has, and the view of a smoke or an agent task."""

from bisect import bisect_right
from importlib import import_module
from itertools import accumulate

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding

from sqljury.sessions.state import GridRow
from sqljury.tui.render.console import plain
from sqljury.tui.render.explanation import grounds, leading
from sqljury.tui.render.marks import signs
from sqljury.tui.render.text import as_lines, fitted, inset
from sqljury.tui.screens.base import KeyHints
from sqljury.tui.screens.session.answer import AnswerScreen
from sqljury.tui.screens.session.open_session import OpenSession
from sqljury.tui.widgets.lines import Lines


def open_case(opened: OpenSession) -> None:
    from sqljury.tui.screens.session.sql_case import SqlCaseScreen

    opened.app.push_screen(SqlCaseScreen(opened) if opened.state.has.golds else DetailScreen(opened))


class CaseScreen(AnswerScreen):
    """The part that every kind of task shares."""

    DEFAULT_CSS = "CaseScreen #models { height: 1; background: $panel; }"
    BINDINGS = [
        Binding("escape,q", "dismiss", "back", tooltip="Back to the grid"),
        Binding("],shift+down", "question(1)", "next question", show=False, tooltip="The next question"),
        Binding("[,shift+up", "question(-1)", "previous question", show=False, tooltip="The previous question"),
    ]

    def __init__(self, opened: OpenSession) -> None:
        super().__init__(opened)
        self.models = _ModelStrip(self)
        self.why = Lines(self._why_lines, id="why")

    def state_changed(self) -> None:
        self.selection_moved()

    def action_question(self, step: int) -> None:
        self.selection.go_to(self.selection.index + step)
        self.selection_moved()

    def _why_lines(self, width: int, dark: bool) -> list[Text]:
        row, model = self.row, self.selection.model
        lines = [plain(row.case.question[:5000], "bold", lines=True), *leading(self.state, row, model, dark)]
        if verdict := row.verdicts.get(model):
            lines += grounds(verdict, dark)
        if row.case.evidence:
            lines.append(plain(f"  Evidence: {row.case.evidence}", "dim"))
        return inset(lines, width, 2)


class DetailScreen(CaseScreen):
    """A smoke or an agent task, drawn by the module of that name in tui/render/details."""

    AUTO_FOCUS = "#detail"

    def __init__(self, opened: OpenSession) -> None:
        super().__init__(opened)
        self._detail = Lines(self._detail_lines, id="detail")
        self._shown: tuple[GridRow, str] | None = None

    def compose(self) -> ComposeResult:
        yield from (self.models, self._detail, KeyHints())

    def selection_moved(self) -> None:
        if self._shown != (self.row, self.selection.model):
            self._shown, self._detail.top = (self.row, self.selection.model), 0
        self.models.redraw()
        self._detail.redraw()

    def _detail_lines(self, width: int, dark: bool) -> list[Text]:
        detail = import_module(f"sqljury.tui.render.details.{self.state.plan.suite.kind}").detail
        pane = detail(self.opened.session, self.row, self.selection.model, dark)
        return [*self._why_lines(width, dark), Text(), *as_lines(pane, width)]


class _ModelStrip(Lines, can_focus=False):
    """The question's id and labels, and every model's sign. Names show as far as there is room."""

    def __init__(self, screen: CaseScreen) -> None:
        super().__init__(self._signs, id="models")
        self._case = screen
        self._ends: list[int] = []

    def on_click(self, event: events.Click) -> None:
        selection = self._case.selection
        at = bisect_right(self._ends, event.x) - 1
        if 0 <= at < len(selection.models):
            selection.go_to(selection.index, selection.models[at])
            self._case.selection_moved()

    def _signs(self, width: int, dark: bool) -> list[Text]:
        row, selection = self._case.row, self._case.selection
        relabelled = f" (was {row.original.difficulty or 'unlabelled'})" if row.is_relabelled else ""
        facts = [
            row.case.id,
            (row.case.difficulty or "") + relabelled,
            row.case.type,
            *(f"#{t}" for t in row.case.tags),
        ]
        left = plain(" " + " · ".join(filter(None, facts)), "bold")
        cells = [self._cell(model, dark, named=True) for model in selection.models]
        if sum(cell.cell_len for cell in cells) + min(left.cell_len, 20) > width:
            cells = [self._cell(model, dark, named=model == selection.model) for model in selection.models]
        left = fitted(left, max(8, width - sum(cell.cell_len for cell in cells)))
        self._ends = list(accumulate(text.cell_len for text in (left, *cells)))
        return [Text.assemble(left, *cells)]

    def _cell(self, model: str, dark: bool, *, named: bool) -> Text:
        here = model == self._case.selection.model
        name = Text.assemble(plain(model[:30], "bold underline" if here else ""), " ") if named else ""
        return Text.assemble("▸" if here else " ", signs(self._case.row, model).painted(dark), name)
