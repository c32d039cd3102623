"""What `sqljury` alone shows: ways to start, the suites with their latest scores, and recent runs."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical

from sqljury.core.engines.local_files import DATA_SUFFIXES
from sqljury.core.messages import Words, msg, plural, tr
from sqljury.sessions.catalog import stored_paths
from sqljury.sessions.history import runs_beside, runs_named
from sqljury.sessions.run import DEMOS, SECONDS_FOR_A_REPLY
from sqljury.sessions.run.runner import Runner
from sqljury.sessions.run.start import prepare_demo
from sqljury.sessions.summaries import Summary, summaries
from sqljury.suites.format.load import builtin_suites, load_suite, suites_nearby
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import inset, plain
from sqljury.tui.render.trends import score_chart, standing
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, KeyScreen
from sqljury.tui.screens.building.pick_path import PickPath
from sqljury.tui.screens.building.starting import new_suite, start_run
from sqljury.tui.screens.building.suite import SuiteScreen
from sqljury.tui.screens.building.wizard import Wizard
from sqljury.tui.screens.dialogs import Choose, Option
from sqljury.tui.screens.history.runs import HistoryScreen, ask_name
from sqljury.tui.screens.open_session import SessionsApp
from sqljury.tui.widgets.lines import Caption
from sqljury.tui.widgets.look import frame, named_title_bar
from sqljury.tui.widgets.menu import Item, Menu

_MOST_RUNS = 30
_MOST_CHARTS = 5
_DATABASES = (".duckdb", ".db", ".sqlite", ".sqlite3", ".sql")


class _Listed(NamedTuple):
    name: str  # as `sqljury run` takes it
    is_builtin: bool
    runs: list[Summary]  # newest first


class HomeScreen(KeyScreen[None]):
    DEFAULT_CSS = """
    HomeScreen #start { height: 6; }
    HomeScreen #preview { display: none; }
    HomeScreen.wide #lists { width: 5fr; }
    HomeScreen.wide #preview { display: block; width: 4fr; }
    """
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (140, "wide")]
    AUTO_FOCUS = "#start"
    BINDINGS = [
        Binding("enter", "choose", tr("open"), tooltip=tr("Start this, or open the suite or the run")),
        keys.HISTORY,
        keys.NAME,
        keys.NEXT_PANE,
        Binding("q,escape", "app.quit", tr("quit"), tooltip=tr("Quit")),
    ]

    def __init__(self, app: SessionsApp) -> None:
        super().__init__()
        self._jury, self._wizard = app, Wizard(app, self)
        self._suites: list[_Listed] = []
        self._runs: list[Summary] = []
        self._ticked: list[str] = []  # the models that were chosen last
        self._start = Menu(self._start_items, id="start")
        self._suite_menu, self._run_menu = Menu(self._suite_items), Menu(self._run_items)
        self._preview = Caption(self._preview_lines, id="preview")

    def compose(self) -> ComposeResult:
        yield named_title_bar("", msg("Judge text-to-SQL on your data"))
        with Horizontal():
            with Vertical(id="lists"):
                yield from (self._start, self._suite_menu, self._run_menu)
            yield self._preview
        yield KeyHints()

    def on_mount(self) -> None:
        frame(self._start, msg("Get started"))
        frame(self._preview, msg("Details"))

    async def on_screen_resume(self) -> None:
        self._runs = await asyncio.to_thread(lambda: summaries(stored_paths()))
        self._suites = await asyncio.to_thread(_suites, self._runs)
        frame(self._suite_menu, msg("Suites"), msg("the best model's custom EX, and its trend"))
        frame(self._run_menu, msg("Recent runs"), plural(len(self._runs), "{count} run", "{count} runs"))
        self._run_menu.reload()
        self.on_resize()
        self.state_changed()

    def state_changed(self) -> None:
        self._suite_menu.reload()

    def on_resize(self) -> None:
        self._suite_menu.styles.height = 2 + min(len(self._suites), max(3, (self.size.height - 12) // 2))

    def on_lines_moved(self) -> None:
        self._preview.redraw()
        self.refresh_hints()

    def action_choose(self) -> None:
        with self._jury.reporting():
            if isinstance(self.focused, Menu):
                self.focused.choose()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self._run if action == "name" else self._runs if action == "history" else True)

    def action_history(self) -> None:
        """Shows the history of the suite or run under the cursor, or else of the newest run."""
        find: Callable[[], list[Path]] = partial(runs_named, [self._suite.name] if self._suite else [])
        if run := self._run:
            find = partial(runs_beside, run.path)
        self.app.push_screen(HistoryScreen(self._jury, find, run.path if run else None))

    def action_name(self) -> None:
        if run := self._run:
            ask_name(self._jury, run.path, run.name, lambda: self.run_worker(self.on_screen_resume()))

    @property
    def _run(self) -> Summary | None:
        return self._runs[self._run_menu.cursor] if self._runs and self.focused is self._run_menu else None

    @property
    def _suite(self) -> _Listed | None:
        return self._suites[self._suite_menu.cursor] if self._suites and self.focused is self._suite_menu else None

    def _start_items(self) -> list[Item]:
        start = self._wizard.start
        demo = msg("Watch answers being judged, then open a failure to see why it failed. It needs no key or network.")
        own = msg(
            "Choose your data, and confirm its time zone, joins and deleted rows."
            " Then write, import or draft questions, choose models, see the cost and run."
        )
        other = msg("A suite is a YAML file of questions. Those in this folder are listed already.")
        return [
            Item(
                msg("Watch the demo"),
                msg("four scripted models, no key needed"),
                lambda: start(self._demo("sql")),
                demo,
            ),
            Item(
                msg("Start with your own data"),
                msg("a folder of CSV files, or a database"),
                lambda: start(self._new()),
                own,
            ),
            Item(msg("Open another suite…"), "", lambda: start(self._open_other(other)), other),
            Item(msg("Other demos…"), msg("agents, and the smoke test"), lambda: start(self._demo()), demo),
        ]

    def _suite_items(self) -> list[Item]:
        dark, items = self.app.current_theme.dark, []
        for name, is_builtin, runs in self._suites:
            note = plain(msg("built in"), colour("faint", dark)) if is_builtin and not runs else standing(runs, dark)
            about = msg("Open it to see its questions, and to run it.")
            items.append(Item(name if len(name) < 30 else Path(name).name, note, partial(self._open_soon, name), about))
        return items

    def _run_items(self) -> list[Item]:
        items = []
        for run in self._runs[:_MOST_RUNS]:
            label = run.path.stem if run.error else f"{run.time:%m-%d %H:%M}"
            items.append(Item(label, plain(run.description), partial(self._open_run, run.path), run.error))
        return items or [Item(msg("None yet. Watch the demo, or start with your own data."))]

    def _preview_lines(self, width: int, dark: bool) -> list[Text]:
        if (run := self._run) and not run.error:
            earlier = [one for one in self._runs if one.is_of_suite_of(run) and one.created <= run.created]
            return inset(score_chart(run, earlier, width, dark), width)
        if (suite := self._suite) and suite.runs:
            latest, *before = [one for one in suite.runs if one.is_whole][:_MOST_CHARTS] or suite.runs[:1]
            charts = [
                score_chart(latest, suite.runs, width, dark),
                *(score_chart(one, [], width, dark) for one in before),
            ]
            return inset([line for chart in charts for line in (*chart, Text(), Text())], width)
        lines = [plain(self.focused.about if isinstance(self.focused, Menu) else "")]
        if self.focused is self._start and (last := next((one for one in self._runs if not one.error), None)):
            lines += [Text(), Text(), plain(msg("The latest run"), f"bold {colour('accent', dark)}")]
            lines += score_chart(last, [one for one in self._runs if one.is_of_suite_of(last)], width, dark)
        return inset(lines, width)

    def _open_run(self, path: Path) -> None:
        self._jury.open_session(Runner.open(path))

    def _open_soon(self, name: str) -> None:
        self._wizard.start(self._open(name))

    async def _open(self, name: str) -> None:
        suite = await asyncio.to_thread(load_suite, name)
        self.app.push_screen(SuiteScreen(self._jury, name, suite, self._ticked))

    async def _open_other(self, hint: Words) -> None:
        if name := await self._wizard.ask(PickPath(msg("The suite's file"), hint, (".yaml", ".yml", ".json"))):
            await self._open(name)

    async def _new(self) -> None:
        hint = msg("A folder of CSV or Parquet files, a DuckDB or SQLite file, or a database's URL.")
        location = await self._wizard.ask(PickPath(msg("Where is your data?"), hint, _DATABASES, DATA_SUFFIXES))
        if location and (path := await new_suite(self._wizard, location)):
            await self._open(str(path))

    async def _demo(self, kind: str | None = None) -> None:
        options = [Option(name, about) for name, about in DEMOS.items()]
        if chosen := kind or await self._wizard.ask(Choose(msg("Demos"), options)):
            await start_run(self._wizard, lambda pool: prepare_demo(pool, chosen, None, SECONDS_FOR_A_REPLY))


def _file_of(run: Summary, builtin: dict[str, Path]) -> Path:
    """A built-in suite goes by its name, since its file moves when sqljury is installed again."""
    file = Path(run.suite_file)
    return (builtin.get(file.parent.name, file) if run.is_builtin else file).resolve()


def _suites(runs: list[Summary]) -> list[_Listed]:
    """Returns the suites in this folder, those that were run from elsewhere, and the built-in ones."""
    builtin, real = builtin_suites(), [run for run in runs if not run.error and not run.is_scripted]
    files = {name: (builtin.get(name) or Path(name)).resolve() for name in suites_nearby()}
    by_file: dict[Path, list[Summary]] = {}
    for run in sorted(real, key=lambda run: -run.created):
        by_file.setdefault(_file_of(run, builtin), []).append(run)
    files |= {str(file): file for file in by_file if file not in files.values() and file.is_file()}
    listed = [_Listed(name, name in builtin, by_file.get(file, [])) for name, file in files.items()]
    return sorted(listed, key=lambda one: (one.is_builtin, -one.runs[0].created if one.runs else 0))
