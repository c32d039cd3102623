"""Browses a database's tables and columns, narrowing them as a name is typed."""

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input

from sqljury.core.domain.database import Schema, TableInfo
from sqljury.tui.render.console import plain
from sqljury.tui.screens.dialogs import Dialog
from sqljury.tui.widgets.lines import Lines


def table_lines(table: TableInfo) -> list[Text]:
    name = ".".join(filter(None, (table.namespace, table.name)))
    lines = [Text.assemble(plain(name, "bold"), " (view)" * table.is_view, "  ", plain(table.comment, "dim"))]
    targets = {
        column: "→ " + ".".join(filter(None, (key.namespace, key.table, target)))
        for key in table.foreign_keys
        for column, target in zip(key.columns, key.references, strict=False)
    }
    for column in table.columns:
        notes = [
            column.type,
            "primary key" if column.name in table.primary_key else "not null" if column.not_null else "",
            targets.get(column.name, ""),
            column.comment,
        ]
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
        tables = [
            t for t in self._schema.tables if typed in " ".join([t.name, *(c.name for c in t.columns)]).casefold()
        ]
        tables.sort(key=lambda table: typed not in table.name.casefold())
        self._list.top = 0
        self._list.show(lambda width, dark: [line for table in tables for line in table_lines(table)])
