"""The schema beside the editor: tables with their row counts, their columns, and each column's commonest values."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Offset, Region
from textual.message import Message
from textual.strip import Strip

from sqljury.core.domain.cells import normal
from sqljury.core.domain.database import ColumnInfo, Database, TableInfo
from sqljury.core.domain.inspection import MOST_VALUES, ROWS_SAMPLED, CommonValue
from sqljury.core.domain.table import QueryFailure
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, joined, msg, plural, tr
from sqljury.core.sql.dialects import billing_server, written
from sqljury.core.tasks import jobs
from sqljury.core.workers.pool import Pool
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, plain, wrapped
from sqljury.tui.screens.base import LatestLoader
from sqljury.tui.widgets.lines import Lines

_MOST_FOUND = 3000  # lines of a search; one letter can match every column of a warehouse
_FEW_COLUMNS = 60  # in all, with which every table starts open


class Entry(NamedTuple):
    """A line of the tree: a table, one of its columns, or under a column a value or a note."""

    table: TableInfo
    column: ColumnInfo | None = None
    value: CommonValue | None = None
    note: Words = ""


class Catalog(Lines):
    """Typing narrows it. Counts and values are read one at a time, and only for the lines in view."""

    BINDINGS = [
        Binding("enter", "insert", tr("insert"), tooltip=tr("Insert this name or value into the query")),
        Binding("right", "unfold", tr("expand"), tooltip=tr("Show a table's columns, or a column's commonest values")),
        Binding("left", "fold", tr("collapse"), show=False, tooltip=tr("Hide them again")),
    ]

    class Picked(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self, database: Database, *, may_connect: bool) -> None:
        super().__init__(cursor=True)
        self._database, tables = database, database.schema.tables
        self._refusal: Words = ""
        if not may_connect:
            self._refusal = msg("Rows are not read: you have not used this server here.")
        elif server := billing_server(database):
            self._refusal = msg("Rows are not read: {server} bills each query.", server=server)
        is_small = sum(len(table.columns) for table in tables) <= _FEW_COLUMNS
        self._open = {Entry(table) for table in tables} if is_small else set()
        self._asked: set[TableInfo] = set()  # on a server, only these are counted
        self._counts: dict[TableInfo, int | QueryFailure] = {}
        self._values: dict[Entry, list[CommonValue] | QueryFailure] = {}
        self._names: dict[TableInfo, str] = {}
        self._typed = ""
        self._entries = list(self._tree())
        self._pool, self._loader = Pool(1), LatestLoader(self._load)

    def on_unmount(self) -> None:
        self._pool.close()

    def count(self) -> int:
        return len(self._entries)

    def header(self) -> list[Text]:
        typed = plain(self._typed, "bold") if self._typed else plain(msg("Type to search"), colour("faint", self.dark))
        return [fitted(Text.assemble(("/ ", colour("accent", self.dark)), typed), self.width)]

    def line(self, index: int) -> Text:
        entry, faint = self._entries[index], colour("faint", self.dark)
        sign, table, column = "▾" if entry in self._open else "▸", entry.table, entry.column
        if entry.note:
            return fitted(Text.assemble("      ", plain(entry.note, faint)), self.width)
        if entry.value:
            name, fact = plain(f"      {entry.value.text}", colour("warning", self.dark)), f"{entry.value.count:,}"
        elif column:
            name, fact = Text.assemble((f"  {sign} ", faint), plain(column.name)), column.type.lower()
        else:
            name, rows = Text.assemble(f"{sign} ", plain(table.full_name, "bold")), self._counts.get(table)
            fact = str(plural(rows, "{count} row", "{count} rows")) if isinstance(rows, int) else ""
        note = plain(f" {fact}", faint)
        room = max(self.width - note.cell_len, min(name.cell_len, self.width * 2 // 3))
        return fitted(name, room) + fitted(note, self.width - room)

    def details(self, width: int, dark: bool) -> list[Text]:
        """Returns all that is known of the line under the cursor, which may have had no room for it."""
        if not self._entries:
            return wrapped([plain(msg("No table or column has that in its name."), "dim")], width)
        table, column, value, note = self._entries[self.cursor]
        if note:
            return wrapped([plain(note, "dim")], width)
        if value:
            return wrapped([plain(value.text), plain(_SAMPLED, "dim")], width)
        rows = self._counts.get(table)
        trouble = rows.first_line if isinstance(rows, QueryFailure) else self._refusal
        kind = "VIEW" if table.is_view else ""
        facts = _column_facts(table, column) if column else [kind, table.comment, trouble]
        name = plain(column.name if column else table.full_name, "bold")
        return wrapped([name, plain(joined(" · ", facts), "dim")], width)

    def render_lines(self, crop: Region) -> list[Strip]:
        if not self._loader and self._next_unread():
            self.run_worker(self._loader.request())
        return super().render_lines(crop)

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        return character is not None and character.isprintable()

    def on_key(self, event: events.Key) -> None:
        if event.is_printable or event.key == "backspace":
            event.stop()
            self._search(self._typed + (event.character or "") if event.is_printable else self._typed[:-1])

    def on_paste(self, event: events.Paste) -> None:
        self._search(self._typed + event.text.strip())

    def on_focus(self) -> None:
        self._place_terminal_cursor()

    def action_insert(self) -> None:
        for table, column, value, note in self._entries[self.cursor : self.cursor + 1]:
            parts = (column.name,) if column else (table.namespace, table.name)
            if not note and (text := value.literal if value else written(self._database.schema, *parts)):
                self.post_message(self.Picked(text))

    def action_unfold(self) -> None:
        for entry in self._entries[self.cursor : self.cursor + 1]:
            self._open.add(Entry(entry.table, entry.column))
            self._asked.add(entry.table)
            self._rebuild(entry)

    def action_fold(self) -> None:
        for entry in self._entries[self.cursor : self.cursor + 1]:
            own = Entry(entry.table, entry.column)
            parent = own if own in self._open else Entry(entry.table)
            self._open.discard(parent)
            self._rebuild(parent)

    def _search(self, typed: str) -> None:
        self._typed, self.top = typed, 0
        self._rebuild(None)
        self._place_terminal_cursor()

    def _place_terminal_cursor(self) -> None:
        """An input method shows what is being composed at the terminal's cursor."""
        self.app.cursor_position = self.content_region.offset + Offset(2 + plain(self._typed).cell_len, 0)

    def _rebuild(self, keep: Entry | None) -> None:
        self._entries = list(islice(self._tree(), _MOST_FOUND if self._typed else None))
        self.cursor = self._entries.index(keep) if keep in self._entries else self.cursor if keep else 0
        self.redraw()
        self.go_to(self.cursor)
        self.post_message(self.Moved())

    def _tree(self) -> Iterator[Entry]:
        """Yields the tables whose name holds what is typed, and then the columns that do, under their tables."""
        typed, others = normal(self._typed.strip()), []
        for table in self._database.schema.tables:
            if not typed or typed in normal(table.full_name):
                yield from self._branch(table, table.columns if Entry(table) in self._open else ())
            else:
                others.append(table)
        for table in others:
            if table not in self._names:
                self._names[table] = normal("\n".join(column.name for column in table.columns))
            if typed in (names := self._names[table]):
                pairs = zip(table.columns, names.split("\n"), strict=False)
                yield from self._branch(table, tuple(column for column, name in pairs if typed in name))

    def _branch(self, table: TableInfo, columns: tuple[ColumnInfo, ...]) -> Iterator[Entry]:
        yield Entry(table)
        for column in columns:
            yield (entry := Entry(table, column))
            if entry not in self._open:
                continue
            found = self._values.get(entry)
            if isinstance(found, list):
                yield from (entry._replace(value=value) for value in found[:MOST_VALUES])
                if not found or len(found) > MOST_VALUES:
                    yield entry._replace(note=msg("and other values") if found else msg("The table is empty."))
            else:
                yield entry._replace(note=found.first_line if found else self._refusal or msg("Reading…"))

    def _next_unread(self) -> Entry | None:
        shown = [] if self._refusal else self._entries[self.top : self.top + self.page]
        columns = (entry for entry in shown if entry.column and entry in self._open and entry not in self._values)
        tables = (entry for entry in shown if not entry.column and entry.table not in self._counts)
        is_free = not self._database.source.is_url
        return next(columns, None) or next((entry for entry in tables if is_free or entry.table in self._asked), None)

    async def _load(self) -> None:
        while entry := self._next_unread():
            table, column = entry.table, entry.column
            try:
                if column:
                    found = jobs.in_worker(self._pool, jobs.common_values, self._database, table, column.name)
                    self._values[entry] = await found
                else:
                    self._counts[table] = await jobs.in_worker(self._pool, jobs.count_rows, self._database, table)
            except SqlJuryError as error:
                self._refusal = error.words
            if column and self._entries:
                self._rebuild(self._entries[self.cursor])
            self.redraw()
            self.post_message(self.Moved())


_SAMPLED = msg("Counted in the first {rows} rows at most.", rows=f"{ROWS_SAMPLED:,}")


def _column_facts(table: TableInfo, column: ColumnInfo) -> list[Words]:
    targets = [
        "→ " + ".".join(filter(None, (key.namespace, key.table, target)))
        for key in table.foreign_keys
        for name, target in zip(key.columns, key.references, strict=False)
        if name == column.name
    ]
    constraint = msg("primary key") if column.name in table.primary_key else "NOT NULL" if column.not_null else ""
    return [column.type, constraint, *targets, column.comment]
