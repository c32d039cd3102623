"""A query of the user's own, run in the sandbox and held against the question's gold. Nothing is stored."""

from msgspec.structs import replace
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import TextArea

from sqljury.core.domain.inspection import Comparison, ShownQuery
from sqljury.core.errors import SqlJuryError
from sqljury.core.printable import printable
from sqljury.core.workers import jobs
from sqljury.sessions.state import GridRow
from sqljury.tui.render.console import plain
from sqljury.tui.render.explanation import headline
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import wrapped
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, KeyScreen
from sqljury.tui.screens.session.open_session import OpenSession
from sqljury.tui.widgets.lines import Lines
from sqljury.tui.widgets.result_panes import ResultPanes


class ScratchScreen(KeyScreen[None]):
    DEFAULT_CSS = """
    ScratchScreen TextArea { height: 35%; min-height: 5; }
    ScratchScreen #verdict { height: 2; }
    ScratchScreen.failed #verdict { height: 1fr; }
    ScratchScreen.failed ResultPanes { display: none; }
    """
    BINDINGS = [
        Binding("ctrl+r,ctrl+j,f5", "run_query", "run", tooltip="Run the query"),
        Binding("escape", "dismiss", "back", priority=True, tooltip="Back"),
        keys.NEXT_PANE,
        Binding("f2", "schema", "schema", tooltip="Browse the schema"),
        Binding("f1", "help", "help", show=False, tooltip="List these keys"),
    ]

    def __init__(self, opened: OpenSession, row: GridRow, sql: str) -> None:
        super().__init__()
        self._opened, self._row = opened, row
        self._editor = TextArea(printable(sql, lines=True), show_line_numbers=True, compact=True)
        self._verdict = Lines(lambda width, _: wrapped([plain(row.case.question, "dim")], width), id="verdict")
        self._verdict.can_focus = False
        self._results = ResultPanes()
        opened.runner.pool.start(jobs.JUDGING)

    def compose(self) -> ComposeResult:
        yield from (self._editor, self._verdict, self._results, KeyHints())

    def on_mount(self) -> None:
        self._editor.select_all()  # so that typing replaces the answer, and an arrow keeps it

    def action_run_query(self) -> None:
        self._verdict.show(lambda *_: [plain("Running…", "dim")])
        self._opened.spawn(self._run(self._editor.text))

    def action_schema(self) -> None:
        from sqljury.tui.screens.session.schema import SchemaDialog

        self.app.push_screen(SchemaDialog(self._opened.state.plan.databases[self._row.case.database].schema))

    async def _run(self, sql: str) -> None:
        try:
            await self._show_result(sql)
        except SqlJuryError as error:
            if self.is_attached:
                self._show_error(error)

    def _show_error(self, error: SqlJuryError) -> None:
        def lines(width: int, dark: bool) -> list[Text]:
            return wrapped(
                [plain(error.message, f"bold {colour('bad', dark)}", lines=True), plain(error.hint, lines=True)], width
            )

        self._verdict.show(lines)
        self.add_class("failed")  # the error takes the room of the results, which are an earlier query's

    async def _show_result(self, sql: str) -> None:
        verdict, comparison = await self._opened.try_query(self._row, sql)
        # A query that only looks around is no answer, and lining it up with the gold would garble it.
        is_answer = any(pairing.by != "position" for pairing in verdict.pairings) or verdict.custom_ex
        layout = await self._opened.look(jobs.layout, comparison if is_answer else _alone(comparison))
        if self.is_attached:
            self.remove_class("failed")
            self._verdict.show(lambda width, dark: wrapped([headline(verdict, dark)], width, 2))
            self._results.show_layout(layout, "gold" * is_answer, "your query")


def _alone(comparison: Comparison) -> Comparison:
    return replace(comparison, left=ShownQuery(), pairings=())
