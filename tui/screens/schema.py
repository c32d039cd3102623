"""Browses a database's schema, narrowing it as a name is typed."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input

from sqljury.core.domain.database import Schema
from sqljury.tui.render.schema import table_lines
from sqljury.tui.screens.dialogs import Dialog
from sqljury.tui.widgets.lines import Lines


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
        tables = [
            t for t in self._schema.tables if typed in " ".join([t.name, *(c.name for c in t.columns)]).casefold()
        ]
        tables.sort(key=lambda table: typed not in table.name.casefold())
        self._list.top = 0
        self._list.show(lambda width, dark: [line for table in tables for line in table_lines(table)])
