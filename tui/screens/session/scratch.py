"""The screen for a query of your own, and the schema that can be browsed beside it."""

from functools import partial

from msgspec.structs import replace
from rich.text import Text
from textual import widgets
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input

from sqljury.core.domain.database import Schema, TableInfo
from sqljury.core.domain.inspection import ShownQuery
from sqljury.core.domain.outcome import Outcome
from sqljury.core.errors import SqlJuryError
from sqljury.core.printable import printable
from sqljury.core.tasks import jobs
from sqljury.sessions.state import GridRow
from sqljury.tui.render.explanation import headline
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import plain, wrapped
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, KeyScreen
from sqljury.tui.screens.dialogs import Dialog
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.widgets.lines import Caption, Lines
from sqljury.tui.widgets.panes import ResultPanes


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
        self._editor = widgets.TextArea(printable(sql, lines=True), show_line_numbers=True, compact=True)
        self._verdict = Caption(lambda width, _: wrapped([plain(row.case.question, "dim")], width), id="verdict")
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
        self.app.push_screen(SchemaDialog(self._opened.state.plan.databases[self._row.case.database].schema))

    async def _run(self, sql: str) -> None:
        try:
            await self._show_result(sql)
        except SqlJuryError as error:
            if self.is_attached:
                self._verdict.show(partial(_error_lines, error))
                self.add_class("failed")  # the error takes the room of the results, which are an earlier query's

    async def _show_result(self, sql: str) -> None:
        verdict, comparison = await self._opened.runner.try_query(self._row, sql)
        # A query that only looks around is no answer, and lining it up with the gold would garble it.
        is_answer = any(pairing.by != "position" for pairing in verdict.pairings) or verdict.outcome in (
            Outcome.PASS,
            Outcome.NEEDS_REVIEW,
        )
        shown = comparison if is_answer else replace(comparison, left=ShownQuery(), pairings=())
        layout = await self._opened.look(jobs.layout, shown)
        if self.is_attached:
            self.remove_class("failed")
            self._verdict.show(lambda width, dark: wrapped([headline(verdict, dark)], width, 2))
            self._results.show_layout(layout, "gold" * is_answer, "your query")


def _error_lines(error: SqlJuryError, width: int, dark: bool) -> list[Text]:
    message = plain(error.message, f"bold {colour('bad', dark)}", lines=True)
    return wrapped([message, plain(error.hint, lines=True)], width)


def table_lines(table: TableInfo) -> list[Text]:
    name = ".".join(filter(None, (table.namespace, table.name)))
    lines = [Text.assemble(plain(name, "bold"), " (view)" * table.is_view, "  ", plain(table.comment, "dim"))]
    targets = {
        column: "→ " + ".".join(filter(None, (key.namespace, key.table, target)))
        for key in table.foreign_keys
        for column, target in zip(key.columns, key.references, strict=False)
    }
    for column in table.columns:
        constraint = "primary key" if column.name in table.primary_key else "not null" if column.not_null else ""
        notes = [column.type, constraint, targets.get(column.name, ""), column.comment]
        lines.append(Text.assemble("  ", plain(column.name), "  ", plain("  ".join(filter(None, notes)), "dim")))
    return [*lines, Text()]


class SchemaDialog(Dialog[None]):
    BINDINGS = [
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("pageup", "page(-1)"),
        Binding("pagedown", "page(1)"),
    ]

    def __init__(self, schema: Schema) -> None:
        super().__init__(f"Schema ({schema.dialect})", "↑↓ scroll   esc close", "large")
        self._schema = schema
        self._list = Lines()

    def body(self) -> ComposeResult:
        yield Input(placeholder="Type part of a table's or a column's name", compact=True)
        yield self._list

    def on_mount(self) -> None:
        self._narrow("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._narrow(event.value.strip().casefold())

    def action_move(self, lines: int) -> None:
        self._list.action_move(lines)

    def action_page(self, pages: int) -> None:
        self._list.action_page(pages)

    def _narrow(self, typed: str) -> None:
        names = (" ".join([t.name, *(column.name for column in t.columns)]) for t in self._schema.tables)
        tables = [table for table, text in zip(self._schema.tables, names, strict=True) if typed in text.casefold()]
        tables.sort(key=lambda table: typed not in table.name.casefold())
        self._list.top = 0
        self._list.show(lambda width, dark: [line for table in tables for line in table_lines(table)])
