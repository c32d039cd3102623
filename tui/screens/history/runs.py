"""A suite's history: a chart over its runs, which leads on to a run or a comparison."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.worker import get_current_worker

from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, joined, msg, tr
from sqljury.core.workers.pool import Pool
from sqljury.sessions.catalog import rename
from sqljury.sessions.history import History, PastRun, read_history
from sqljury.sessions.run.runner import Runner
from sqljury.sessions.session import Session
from sqljury.sessions.summaries import summaries
from sqljury.tui.render import history as render
from sqljury.tui.render.text import fitted, inset, plain
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints
from sqljury.tui.screens.dialogs import AskText, Choose, Option, ShowText
from sqljury.tui.screens.history.base import ByModelScreen, PointedTable
from sqljury.tui.screens.history.questions import QuestionsScreen
from sqljury.tui.screens.open_session import SessionsApp
from sqljury.tui.screens.scores.compare_runs import CompareRunsScreen
from sqljury.tui.widgets.lines import Caption
from sqljury.tui.widgets.look import TitleBar, frame, title_line


def ask_name(app: SessionsApp, path: Path, name: str, then: Callable[[], object]) -> None:
    """Asks what to call a run, and stores that."""

    def named(text: str) -> None:
        rename(path, text)
        then()

    app.ask(AskText(msg("The run's name"), name), named)


class HistoryScreen(ByModelScreen):
    DEFAULT_CSS = """
    HistoryScreen > #chart { height: 42%; max-height: 26; }
    HistoryScreen > #step { height: 22%; min-height: 5; max-height: 8; }
    """
    BINDINGS = [
        Binding("enter", "choose", tr("go on"), tooltip=tr("Choose what to do with this run")),
        Binding("c", "compare", tr("compare"), tooltip=tr("Compare this run with the model's run before")),
        Binding("C", "compare_with", tr("compare with"), show=False, tooltip=tr("Compare this run with any other")),
        Binding("o", "open", tr("open"), show=False, tooltip=tr("Open this run")),
        Binding(
            "tab", "questions", tr("questions"), tooltip=tr("Each question across the runs, the least steady first")
        ),
        Binding("d", "details", tr("details"), show=False, tooltip=tr("Read all that changed before this run")),
        keys.NAME,
    ]

    def __init__(
        self, app: SessionsApp, find: Callable[[], list[Path]], at: Path | None = None, last: int | None = None
    ) -> None:
        """`find` gives the sessions, and `at` is the one to start on."""
        super().__init__(app)
        self._find, self._at, self._last = find, at, last
        self.history: History | None = None
        self._read: object = None  # the summaries of the runs as they were read
        self._waiting: Words = msg("Reading the runs…")
        self._layout_for = lru_cache(1)(render.RunTable)
        self.table = PointedTable(
            lambda: self._runs.head(), self._count, lambda n: self._runs.line(self._count() - 1 - n)
        )

    def compose(self) -> ComposeResult:
        yield from (TitleBar(self._title_lines), Caption(self._step_lines, id="step"))
        yield from (Caption(self._chart_lines, id="chart"), self.table, KeyHints())

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.state_changed())

    def on_resize(self) -> None:
        self.state_changed()

    def state_changed(self) -> None:
        if self.history:
            frame(self.query_one("#step"), f"{self._index + 1} {self._run.summary.label} · {self.model}")
            key = render.key_line(self.history, self.app.current_theme.dark, self.model, self.app.size.width - 6)
            key.rstrip()
            frame(self.query_one("#chart"), msg("Custom EX over the runs"), key)
            frame(self.table, msg("Runs, the newest first"), msg("+ fixed  − broken"))
        super().state_changed()

    def on_screen_resume(self) -> None:
        self._load()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.history is not None or action in ("dismiss", "help")

    def help_notes(self) -> list[Text]:
        notes = [
            msg("+3 −1  questions fixed and broken since the model's run before"),
            msg("▲  the model, prompt, context, suite, rules, judge or data changed"),
            msg("*  in the table, a score that is not on all the shared questions; in the chart, several models"),
        ]
        return [Text(), *map(plain, notes)]

    def action_choose(self) -> None:
        options = [Option(self.action_open, msg("Open this run"), "o")]
        if step := self._run.steps.get(self.model) or next(iter(self._run.steps.values()), None):
            text = msg("Compare it with run {number}", number=step.since + 1)
            options.insert(0, Option(self.action_compare, str(text), "c"))
        if self._count() > 1:
            options.append(Option(self.action_compare_with, msg("Compare it with another run…"), "C"))
        options.append(Option(self.action_details, msg("Read all that changed"), "d"))
        self.jury.ask(Choose(self._run.summary.label, options), lambda action: action())

    def action_open(self) -> None:
        with self.jury.reporting():
            self.jury.open_session(Runner.open(self._run.summary.path))

    def action_compare(self) -> None:
        steps = self._run.steps
        if step := steps.get(self.model) or next(iter(steps.values()), None):
            self._compare(step.since)
        else:
            self.say(msg("No earlier run has these models. C compares this run with any other."))

    def action_compare_with(self) -> None:
        options = [
            Option(index, f"{index + 1} {run.summary.time:%m-%d %H:%M} {run.summary.description}")
            for index, run in enumerate(self._loaded.runs)
            if run is not self._run
        ]
        if options:
            self.jury.ask(Choose(msg("Compare this run with"), options[::-1]), self._compare)

    def action_questions(self) -> None:
        self.app.push_screen(QuestionsScreen(self.jury, self._loaded, self.model))

    def action_details(self) -> None:
        lines = [plain(self._run.summary.file, "dim")]
        for model in self._run.verdicts:
            lines += [
                Text(),
                plain(model, "bold"),
                *render.step_lines(self._loaded, self._index, model, self.table.dark),
            ]
        self.app.push_screen(ShowText(self._run.summary.label, lines))

    def action_name(self) -> None:
        ask_name(self.jury, self._run.summary.path, self._run.summary.name, self.on_screen_resume)

    @property
    def _loaded(self) -> History:
        assert self.history
        return self.history

    @property
    def _index(self) -> int:
        return self._count() - 1 - self.table.cursor  # the table has the newest first

    @property
    def _run(self) -> PastRun:
        return self._loaded.runs[self._index]

    @property
    def _runs(self) -> render.RunTable:
        return self._layout_for(self._loaded, self.table.width - 1, self.table.dark, self.model)

    def _count(self) -> int:
        return len(self.history.runs) if self.history else 0

    def _compare(self, other: int) -> None:
        paths = [self._loaded.runs[index].summary.path for index in sorted((other, self._index))]
        with self.jury.reporting(), ExitStack() as stack:
            before, after = (stack.enter_context(Session.open(path)) for path in paths)
            screen = CompareRunsScreen(before, after, stack.enter_context(Pool(1)), model=self.model)
            opened = stack.pop_all()
            self.app.push_screen(screen, lambda _: opened.close())

    @work(exclusive=True)
    async def _load(self) -> None:
        """Reads the runs, unless none has changed since they were read."""
        worker, loop = get_current_worker(), asyncio.get_running_loop()

        def progress(done: int, total: int) -> None:
            if worker.is_cancelled:  # or leaving would wait for the reading to end
                raise asyncio.CancelledError
            self._waiting = msg("Reading run {number} of {total}…", number=done + 1, total=total)
            loop.call_soon_threadsafe(self.query_one(TitleBar).redraw)

        try:
            paths = await asyncio.to_thread(self._find)
            if (read := await asyncio.to_thread(lambda: {run.file: run for run in summaries(paths)})) == self._read:
                return
            history = await asyncio.to_thread(read_history, paths, self._last, progress)
        except SqlJuryError as error:
            self._waiting = error.message
            self.state_changed()
            return
        at = self._run.summary.path if self.history else self._at and self._at.resolve()
        self.history, self._read, self._waiting, self.models = history, read, "", history.models
        newest_first = [run.summary.path for run in reversed(history.runs)]
        self.table.redraw()
        self.table.go_to(newest_first.index(at) if at in newest_first else 0)
        self.model = self.model if self.model in self.models else next(iter(self._run.verdicts))
        self.state_changed()
        self.refresh_hints()

    def _title_lines(self, width: int, dark: bool) -> list[Text]:
        return title_line(joined(" · ", [msg("History"), self._waiting or render.heading(self._loaded)]), width)

    def _chart_lines(self, width: int, dark: bool) -> list[Text]:
        if not self.history:
            return []
        height = max(self.query_one("#chart", Caption).view.height - 2, 2)
        return render.chart(self.history, width, height, dark, self._index, self.model)

    def _step_lines(self, width: int, dark: bool) -> list[Text]:
        if not self.history:
            return []
        lines = inset(render.step_lines(self.history, self._index, self.model, dark), width)
        if len(lines) > (room := max(self.query_one("#step", Caption).view.height, 1)):
            lines[room - 1 :] = [Text.assemble(fitted(lines[room - 1], width - 5), (" (d)", "dim"))]
        return lines
