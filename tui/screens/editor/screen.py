"""The editor's screen: the query, the schema beside it, and its result below."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical

from sqljury.core.domain.database import Database
from sqljury.core.domain.inspection import MOST_STEP_ROWS, Layout
from sqljury.core.domain.table import QueryFailure
from sqljury.core.domain.verdict import Verdict
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, msg, plural, tr
from sqljury.core.sql.dialects import dialect_named
from sqljury.core.tasks import jobs
from sqljury.core.workers.pool import Pool
from sqljury.tui.render.explanation import headline
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, inset, plain
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, KeyScreen
from sqljury.tui.screens.dialogs import ShowText, UnsavedEdit
from sqljury.tui.screens.editor.catalog import Catalog
from sqljury.tui.screens.editor.text import SqlText
from sqljury.tui.widgets.lines import Caption, Lines
from sqljury.tui.widgets.look import FRAME, TitleBar, frame
from sqljury.tui.widgets.panes import ResultPanes

_FULL_WIDTH = "‘’“”，、．（）＝＜＞＊＋；"
_WIDE = 100  # columns from which the schema starts in view


class QueryRun(NamedTuple):
    """What running a query gave. With a verdict, the left of the layout is the gold's result, if it has a left."""

    layout: Layout = Layout()
    failure: QueryFailure | None = None
    verdict: Verdict | None = None
    is_cut: bool = False


class SqlEditor(KeyScreen[str | None]):
    """Edits a query, and is dismissed with it once it is saved, which only a query that runs can be.

    Open it with `app.ask(SqlEditor(question, database), then)`. It needs no session, and has its own workers.
    """

    DEFAULT_CSS = """
    SqlEditor { layers: default choices; }
    SqlEditor #schema { width: 28%; min-width: 32; max-width: 48; }
    SqlEditor #details { height: 5; border-top: solid $border-blurred; }
    SqlEditor SqlText { height: 1fr; min-height: 5; }
    SqlEditor #outcome { height: 3; }
    SqlEditor ResultPanes { display: none; }
    """
    AUTO_FOCUS = None
    # Not priority keys, which would overtake text that is still on its way to the editor.
    BINDINGS = [
        Binding("ctrl+s", "save", tr("save"), tooltip=tr("Run the query, and save it if it runs")),
        Binding("ctrl+r,ctrl+j,f5", "run_query", tr("run it"), tooltip=tr("Run the query")),
        Binding("f2", "schema", tr("schema"), tooltip=tr("Go to the schema, or hide it")),
        Binding("f4", "format", tr("format"), tooltip=tr("Lay the query out in lines; ctrl+z undoes it")),
        Binding("escape", "leave", tr("back"), tooltip=tr("Stop a running query, or go back")),
        Binding("f3,ctrl+@,ctrl+space", "complete", tr("complete"), tooltip=tr("List the names that fit here")),
        keys.unhinted(keys.NEXT_PANE),
        Binding("enter", "row", tr("whole row"), show=False, tooltip=tr("Every cell of this row, whole")),
        Binding("f1,?", "help", tr("help"), show=False, tooltip=tr("List these keys")),
    ]

    def __init__(
        self,
        title: Words,
        database: Database,
        sql: str = "",
        *,
        saves: bool = True,
        judge: Callable[[str], Awaitable[QueryRun]] | None = None,
        may_connect: bool = True,
        browse: bool = False,
        unsaved: bool = False,
    ) -> None:
        """`judge` runs queries in place of the editor's own worker. `browse` starts in the schema.

        Without `may_connect`, the schema shows no counts or values. Without `saves`, it is for scratch queries.
        With `unsaved`, `sql` is itself an edit, which leaving would lose.
        """
        super().__init__()
        self._heading, self._database, self._sql = title, database, sql
        self._saves, self._judge, self._browses = saves, judge, browse
        self.text = SqlText(sql, database.schema)
        self._is_resumed = unsaved
        self._shown, self._unsaved = self.text.text, UnsavedEdit("" if unsaved else self.text.text)
        self._catalog = Catalog(database, may_connect=may_connect)
        self._details = Caption(self._catalog.details, id="details")
        self._schema = Vertical(self._catalog, self._details, id="schema")
        self._title = TitleBar(self._title_lines)
        self._outcome, self._results = Lines(self._outcome_lines, id="outcome"), ResultPanes(framed=True)
        self._pool = Pool(1)
        self._query: asyncio.Task[None] | None = None
        self._ran: str | None = None  # the text that `_found` is of
        self._found: QueryRun | SqlJuryError | None = None

    def compose(self) -> ComposeResult:
        yield self._title
        yield Horizontal(self._schema, Vertical(self.text, self._outcome, self._results))
        yield from (self.text.choices, KeyHints())

    def on_mount(self) -> None:
        tables = len(self._database.schema.tables)
        frame(self._schema, msg("Schema"), plural(tables, "{count} table", "{count} tables"))
        self._schema.display = self._browses or self.app.size.width >= _WIDE
        self.set_focus(self._catalog if self._browses else self.text)
        self._frame_text()
        self._draw()
        if self._is_resumed:
            self.text.move_cursor(self.text.document.end)
        if not self._saves:
            self.text.select_all()  # so that typing replaces the query, and an arrow keeps it
        elif self._sql and not self._database.source.is_url:
            self._start(self._shown)

    def on_unmount(self) -> None:
        self._stop()
        self._pool.close()

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    def on_descendant_focus(self) -> None:
        self.refresh_hints()

    def on_text_area_changed(self) -> None:
        self._frame_text()
        self._frame_outcome()

    def on_lines_moved(self) -> None:
        self._details.redraw()

    def on_lines_chosen(self, event: Lines.Chosen) -> None:
        if self.text.choices.completion:
            event.stop()
            self.text.take_choice()

    def on_catalog_picked(self, event: Catalog.Picked) -> None:
        self.text.put_name(event.text)
        self.set_focus(self.text)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {"save": self._saves, "row": self.focused is self._results}.get(action, True)

    def urgent_actions(self) -> list[str]:
        return ["insert", "unfold"] if self.focused is self._catalog else []

    def help_notes(self) -> list[Text]:
        note = msg("As you type, tab takes the first name of the list, and ↑↓ and enter take another.")
        return [Text(), plain(note), plain(msg("ctrl+z undoes an edit, and ctrl+y makes it again."))]

    def may_discard(self, key: str) -> bool:
        """Whether the text is unchanged or the user has been warned. If neither, this warns them."""
        if warning := self._unsaved.warning(self.text.text, key):
            self._frame_text(warning)
            if self.app.screen is not self:
                self.notify(str(warning), severity="warning", markup=False)
        return not warning

    def action_leave(self) -> None:
        if self._query and self._ran is not None and self._ran != self._shown:
            self._stop()
            self._draw()
        elif self.may_discard("esc"):
            self.dismiss(None)

    def action_run_query(self, *, save: bool = False) -> None:
        if self.text.text.strip():
            self._start(self.text.text, save=save)
        else:
            self.say(msg("Write a query first."))

    def action_save(self) -> None:
        if isinstance(self._found, QueryRun) and not self._found.failure and self._ran == self.text.text:
            self.dismiss(self._as_written(self._ran).strip())
        else:
            self.action_run_query(save=True)

    def action_schema(self) -> None:
        self._schema.display = self.focused is not self._catalog
        self.set_focus(self._catalog if self._schema.display else self.text)
        self.call_after_refresh(self._draw)

    def action_complete(self) -> None:
        self.set_focus(self.text)
        self.text.complete(asked=True)

    def action_format(self) -> None:
        from sqljury.core.sql.formatting import formatted  # which imports sqlglot

        old = self.text.text
        if (new := formatted(old, self._database.schema.dialect)) is None:
            self.say(msg("It is left as it is: a quote is not closed, or new lines would change its meaning."))
        elif new != old:
            self.text.put(new, 0, len(old))
            self.say(msg("Formatted. ctrl+z undoes it."))

    def action_row(self) -> None:
        if row := self._results.current_row():
            self.app.push_screen(ShowText(msg("Row"), row))

    def _as_written(self, text: str) -> str:
        """Returns an untouched query with the control characters that the screen could not show."""
        return self._sql if text == self._shown else text

    def _start(self, text: str, *, save: bool = False) -> None:
        if not self._query or text != self._ran or save:
            self._stop(kill=text != self._ran)
            self._ran, self._found = text, None
            self._query = asyncio.create_task(self._run(text, save=save))
            self._draw()

    def _stop(self, *, kill: bool = True) -> None:
        if self._query:
            self._query.cancel()
            self._query = self._ran = None
            if kill:
                self._pool.close()
                self._pool = Pool(1)

    async def _run(self, text: str, *, save: bool) -> None:
        sql = self._as_written(text)
        try:
            found = await (self._judge or self._run_unjudged)(sql)
            if (failure := found.failure) and failure.position is None:
                position = await jobs.in_worker(self._pool, jobs.locate_error, sql, failure.message)
                found = found._replace(failure=QueryFailure(failure.outcome, failure.message, position))
        except SqlJuryError as error:
            self._found = error
        except Exception as error:  # noqa: BLE001 - ending the app would lose the edit
            self._found = SqlJuryError(f"{type(error).__name__}: {error}")
        else:
            self._found = found
            self._results.show_layout(found.layout, tr("gold") if found.layout.left else "", tr("your query"))
            if text == self.text.text:
                self.text.mark_fault(found.failure.position if found.failure else None)
                if save and not found.failure and self.app.screen is self:
                    self.dismiss(sql.strip())
        self._query = None
        self._draw()

    async def _run_unjudged(self, sql: str) -> QueryRun:
        found = await jobs.in_worker(self._pool, jobs.rows_of_step, self._database, sql)
        return QueryRun(failure=found) if isinstance(found, QueryFailure) else QueryRun(found[0], is_cut=found[1])

    def _draw(self) -> None:
        """Shares out the height. The query keeps half of it, and the title and the outcome take what they need."""
        found, height = self._found, self.app.size.height
        has_rows = isinstance(found, QueryRun) and not found.failure
        if self.focused in (self._results, self._outcome):
            self.set_focus(self.text)
        self._results.display = has_rows
        for lines in (self._title, self._outcome):
            lines.redraw()
        self._title.styles.height = min(self._title.wanted_height(), 2 if height < 30 else 4)
        wanted = self._outcome.wanted_height()
        self._outcome.display = wanted > 0
        self._outcome.styles.height = taken = min(wanted + FRAME, height // (5 if has_rows else 2)) if wanted else 0
        self._outcome.can_focus = wanted + FRAME > taken
        self._results.styles.height = max(height // 4, min(self._results.wanted_height() + FRAME, height // 2 - taken))
        self._frame_outcome()

    def _frame_text(self, warning: Words = "") -> None:
        dialect = dialect_named(self._database.schema.dialect).title
        is_edited = self._saves and (self._is_resumed or self.text.text != self._shown)
        note = plain(msg("{dialect} · not saved", dialect=dialect) if is_edited else dialect)
        alarm = f"bold reverse {colour('warning', self.app.current_theme.dark)}"
        frame(self.text, "SQL" if self._saves else msg("Scratch query"), plain(warning, alarm) if warning else note)

    def _frame_outcome(self) -> None:
        is_stale = self._found is not None and self._ran != self.text.text
        note = msg("from before your last edit") if is_stale else ""
        frame(self._outcome, msg("Result"), note)
        self._results.border_subtitle = plain(note)

    def _title_lines(self, width: int, dark: bool) -> list[Text]:
        return [fitted(line, width) for line in inset([plain(" ".join(str(self._heading).split()), "bold")], width)]

    def _outcome_lines(self, width: int, dark: bool) -> list[Text]:
        found, bad = self._found, f"bold {colour('bad', dark)}"
        if found is None:
            lines = [plain(msg("Running…") if self._query else msg("ctrl+r or f5 runs the query."), "dim")]
        elif isinstance(found, SqlJuryError):
            lines = [plain(found.message, bad, lines=True), plain(found.hint, lines=True)]
        elif failure := found.failure:
            lead = msg("It does not run")
            if failure.position is not None:
                line = (self._ran or "").count("\n", 0, failure.position) + 1
                lead = msg("It does not run, because of line {line}", line=line)
            cause = failure.without_quote
            lines = [
                plain(f"✗ {lead}", bad),
                plain(_full_width_advice(cause, self._ran or "")),
                plain(cause, lines=True),
            ]
        elif found.verdict:
            lines = [headline(found.verdict, dark)]
        else:
            cut = msg("Only the first {rows} rows are shown.", rows=f"{MOST_STEP_ROWS:,}")
            lines = [plain(cut, "dim")] if found.is_cut else []
        return inset(filter(None, lines), width, 2)


def _full_width_advice(error: str, sql: str) -> Words:
    """Names the full-width punctuation of the query that the engine's error quotes, since it looks almost right."""
    marks = " ".join(mark for mark in _FULL_WIDTH if mark in sql and mark in error.partition("\n")[0])
    return (
        msg("Full-width punctuation may be the cause: {marks}. SQL needs it half-width.", marks=marks) if marks else ""
    )
