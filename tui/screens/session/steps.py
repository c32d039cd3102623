"""Counts the rows of a case's steps in the background, and shows one step's rows on a screen of its own."""

from collections.abc import Callable, Iterator

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from sqljury.core.domain.database import Database
from sqljury.core.domain.inspection import MOST_STEP_ROWS, Comparison, Layout, ShownQuery
from sqljury.core.domain.table import QueryFailure
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, joined, msg, tr
from sqljury.core.sql.dialects import billing_server
from sqljury.core.sqldiff.records import ShownStep, SqlDiff
from sqljury.core.tasks import jobs
from sqljury.core.workers.pool import Pool
from sqljury.tui.render.marks import colour
from sqljury.tui.render.steps import CountedStep
from sqljury.tui.render.text import inset, plain
from sqljury.tui.screens.base import KeyHints, KeyScreen, LatestLoader
from sqljury.tui.screens.dialogs import ShowText
from sqljury.tui.screens.open_session import OpenSession, look
from sqljury.tui.widgets.lines import Caption
from sqljury.tui.widgets.look import TitleBar, title_line
from sqljury.tui.widgets.panes import ResultPanes


class StepCounts:
    """The steps in view, counted one at a time. They have a worker of their own, so a slow one holds up nothing."""

    def __init__(self, opened: OpenSession, changed: Callable[[], object]) -> None:
        self._opened, self._changed = opened, changed
        self._pool = Pool(1)
        self._counting = LatestLoader(self._count_all)
        self._counts: dict[tuple[Database, str], int | QueryFailure] = {}
        self._listed: list[tuple[str, ShownStep, ShownQuery]] = []
        self._database: tuple[str, Database] | None = None
        self._is_wanted = False
        self._error: Words = ""

    @property
    def steps(self) -> list[CountedStep]:
        return [CountedStep(owner, step, self._count_of(step, query)) for owner, step, query in self._listed]

    @property
    def is_counting(self) -> bool:
        return self._is_wanted and any(self._uncounted())

    @property
    def note(self) -> Words:
        if self._error:
            return msg("The steps cannot be counted. {why}", why=self._error)
        if self._billed_by and not self._is_wanted and any(self._uncounted()):
            return msg("{server} bills each query, so nothing was run. c counts the steps.", server=self._billed_by)
        return ""

    def list_steps(self, name: str, comparison: Comparison, diff: SqlDiff, titles: tuple[str, str]) -> None:
        """Takes the steps of another comparison, on the database of this name. The answer's come first."""
        sides = list(zip(titles, diff.steps, (comparison.left, comparison.right), strict=True))
        before = [(owner, step.count_sql) for owner, step, _ in self._listed]
        self._listed = [(title, step, query) for title, steps, query in reversed(sides) for step in steps]
        self._database = (name, comparison.database)
        if before != [(owner, step.count_sql) for owner, step, _ in self._listed]:
            self._is_wanted, self._error = False, ""

    def count(self, *, asked: bool = False) -> None:
        """Starts to count. Being `asked` also tries failed steps again, and is needed where queries are billed."""
        if asked:
            self._counts = {key: count for key, count in self._counts.items() if isinstance(count, int)}
            self._error = ""
        if not self._error and (asked or not self._billed_by):
            self._is_wanted = True
            self._opened.spawn(self._counting.request())
        self._changed()

    def stop(self) -> None:
        self._is_wanted = False

    def close(self) -> None:
        self.stop()
        self._pool.close()

    @property
    def _billed_by(self) -> str:
        return billing_server(self._database[1]) if self._database else ""

    def _count_of(self, step: ShownStep, query: ShownQuery) -> int | QueryFailure | None:
        if not step.count_sql:
            return query.result.row_count if query.result else query.failure
        return self._counts.get((self._database[1], step.count_sql)) if self._database else None

    def _uncounted(self) -> Iterator[str]:
        return (one.step.count_sql for one in self.steps if one.step.count_sql and one.rows is None)

    async def _count_all(self) -> None:
        verified = None
        try:
            while self._is_wanted and self._database and (sql := next(self._uncounted(), None)):
                name, database = self._database
                if verified != name:
                    await self._opened.runner.verify([name], self._pool)
                    verified = name
                    continue  # the view may have moved meanwhile
                self._counts[database, sql] = await look(self._pool, jobs.count_step, database, sql)
                self._changed()
        except SqlJuryError as error:
            self._is_wanted, self._error = False, joined(" ", (error.message, error.hint))
        self._changed()


class StepRowsScreen(KeyScreen[None]):
    AUTO_FOCUS = "ResultPanes"
    DEFAULT_CSS = "StepRowsScreen Caption { height: 1; }"
    BINDINGS = [
        Binding("escape,q", "dismiss", tr("back"), tooltip=tr("Back to the steps")),
        Binding("enter", "whole_row", tr("full values"), tooltip=tr("Every cell of this row in full")),
        Binding("w", "sql", tr("SQL"), tooltip=tr("The query that gave these rows")),
    ]

    def __init__(self, opened: OpenSession, database: str, counted: CountedStep) -> None:
        super().__init__()
        self._opened, self._database, self._counted = opened, database, counted
        self._title = f"{counted.owner} · {counted.step.name}"
        self._status: Words = msg("Running…")
        self._caption, self._rows = Caption(self._caption_lines), ResultPanes(framed=True)
        self._pool = Pool(1)  # closing it ends a query that is no longer wanted

    def compose(self) -> ComposeResult:
        bar = TitleBar(lambda width, _: title_line(msg("The rows of one step"), width))
        yield from (bar, self._caption, self._rows, KeyHints())

    def on_mount(self) -> None:
        self._rows.show_layout(Layout(), "", self._title, note=" ")
        self._opened.spawn(self._load())

    def on_unmount(self) -> None:
        self._pool.close()

    def on_resize(self) -> None:
        self._caption.redraw()
        self._caption.styles.height = min(self._caption.wanted_height(), self.size.height // 2)

    def on_lines_chosen(self) -> None:
        self.action_whole_row()

    def action_whole_row(self) -> None:
        if lines := self._rows.current_row():
            self.app.push_screen(ShowText(self._title, lines, indent=2))

    def action_sql(self) -> None:
        self.app.push_screen(ShowText(self._title, [plain(self._counted.step.rows_sql, lines=True)]))

    def _caption_lines(self, width: int, dark: bool) -> list[Text]:
        step = self._counted.step
        reason = [plain(f"✗ {step.reason}", colour("bad", dark))] if step.reason else []
        return inset([*reason, *([plain(self._status, lines=True)] if self._status else [])], width, 2)

    async def _load(self) -> None:
        database = self._opened.state.plan.database(self._database)
        try:
            await self._opened.runner.verify([self._database], self._pool)
            found = await look(self._pool, jobs.rows_of_step, database, self._counted.step.rows_sql)
        except SqlJuryError as error:
            self._status = joined("\n", (error.message, error.hint))
        else:
            if isinstance(found, QueryFailure):
                self._status = msg("This step fails when it is run alone. {why}", why=found.message)
            elif self.is_attached:
                layout, has_more = found
                self._status = (
                    msg("Only the first {most} rows are shown.", most=f"{MOST_STEP_ROWS:,}") if has_more else ""
                )
                self._rows.show_layout(layout, "", self._title)
        if self.is_attached:
            self.on_resize()
