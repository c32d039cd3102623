"""What `sqljury` alone shows: the demo, suites to run, and stored sessions."""

import asyncio
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from sqljury.core.config.profiles import load_config
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import plural
from sqljury.core.tasks import jobs
from sqljury.core.workers.pool import Pool
from sqljury.sessions.catalog import stored_paths
from sqljury.sessions.history import runs_beside, runs_named
from sqljury.sessions.run import DEMOS, SECONDS_FOR_A_REPLY
from sqljury.sessions.run.runner import AskFor, Runner
from sqljury.sessions.run.start import PreparedRun, prepare, prepare_demo
from sqljury.sessions.summaries import Summary, summaries
from sqljury.suites.format.load import suites_nearby
from sqljury.tui.render.text import plain
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, KeyScreen
from sqljury.tui.screens.dialogs import AskText
from sqljury.tui.screens.history.runs import HistoryScreen, ask_name
from sqljury.tui.screens.open_session import SessionsApp
from sqljury.tui.screens.typed_run import OPTIONS_HINT, typed_run
from sqljury.tui.widgets.lines import Caption, Lines

_MOST_SESSIONS = 30
_TITLE = Text.assemble((" sqljury", "bold"), "  Judge text-to-SQL on your data")


class _Choice(NamedTuple):
    verb: str
    name: str
    note: str
    take: Callable[[], object]
    runs: Callable[[], list[Path]] | None = None  # finds those of its suite
    session: Summary | None = None


class HomeScreen(KeyScreen[None]):
    DEFAULT_CSS = "HomeScreen #title { height: 2; }"
    AUTO_FOCUS = "#choices"
    BINDINGS = [
        Binding("enter", "choose", "open", tooltip="Play the demo, run the suite or open the session"),
        keys.HISTORY,
        keys.NAME,
        Binding("q,escape", "app.quit", "quit", tooltip="Quit"),
    ]

    def __init__(self, app: SessionsApp) -> None:
        super().__init__()
        self._jury = app
        self._choices: list[_Choice] = []
        self._list = Lines(self._lines, cursor=True, id="choices")
        self._starting = False

    def compose(self) -> ComposeResult:
        title = Caption(lambda *_: [_TITLE], id="title")
        yield from (title, self._list, KeyHints())

    async def on_screen_resume(self) -> None:
        self._choices = await asyncio.to_thread(self._gather)
        self._list.redraw()
        self.refresh_hints()

    def action_choose(self) -> None:
        if self._choices and not self._starting:
            with self._jury.reporting():
                self._choices[self._list.cursor].take()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "name":
            return bool(self._choices and self._choices[self._list.cursor].session)
        return action != "history" or any(choice.session for choice in self._choices)

    def on_lines_moved(self) -> None:
        self.refresh_hints()

    def action_history(self) -> None:
        """Shows the history of the suite or session under the cursor, or else of the newest session."""
        choice = self._choices[self._list.cursor]
        self._history(choice.runs or partial(runs_named, []), choice.session.path if choice.session else None)

    def action_name(self) -> None:
        if run := self._choices[self._list.cursor].session:
            ask_name(self._jury, run.path, run.name, lambda: self.run_worker(self.on_screen_resume()))

    def _history(self, find: Callable[[], list[Path]], at: Path | None = None) -> None:
        self.app.push_screen(HistoryScreen(self._jury, find, at))

    def _gather(self) -> list[_Choice]:
        runs = summaries(stored_paths())
        choices = [_Choice("Demo", kind, text, partial(self._demo, kind)) for kind, text in DEMOS.items()]
        for name, note in suites_nearby().items():
            choices.append(_Choice("Run", name, note, partial(self._ask_models, name), partial(runs_named, [name])))
        choices.append(
            _Choice("Run", "another suite…", "", lambda: self._jury.ask(AskText("The suite's file"), self._ask_models))
        )
        for suite, count in Counter(run.suite for run in runs if not run.error).items():
            if count > 1:
                find = partial(runs_beside, next(run.path for run in runs if run.suite == suite))
                note = str(plural(count, "{count} run", "{count} runs"))
                choices.append(_Choice("History", suite, note, partial(self._history, find), find))
        for run in runs[:_MOST_SESSIONS]:
            take, find = partial(self._open, run.path), partial(runs_beside, run.path)
            choices.append(_Choice("Open", run.path.stem, str(run.description), take, find, run))
        return choices

    def _lines(self, width: int, dark: bool) -> list[Text]:
        lines = []
        for n, (verb, name, note, *_) in enumerate(self._choices):
            is_first = n == 0 or self._choices[n - 1].verb != verb
            lead = Text.assemble("▌" if n == self._list.cursor else " ", ((verb if is_first else "").ljust(8), "bold"))
            lines.append(Text.assemble(lead, plain(f"{name:8}"), "  ", plain(note, "dim")))
        return lines

    def _open(self, path: Path) -> None:
        self._jury.open_session(Runner.open(path))

    def _demo(self, kind: str) -> None:
        self._launch(lambda pool: prepare_demo(pool, kind, None, SECONDS_FOR_A_REPLY))

    def _ask_models(self, suite: str, typed: str = "") -> None:
        def chosen(text: str) -> None:
            if text:
                self._launch(lambda pool: prepare(typed_run(suite, text), pool), partial(self._ask_models, suite, text))

        hint = "Separate them by spaces: a litellm model, MODEL@URL, a file of predictions"
        hint += f", or a profile ({', '.join(profiles)})." if (profiles := load_config(None).profiles) else "."
        hint += f"\n{OPTIONS_HINT}"
        self._jury.ask(AskText(f"Models to run on {suite}", typed, hint), chosen)

    def _launch(self, make: Callable[[Pool], PreparedRun], try_again: Callable[[], object] | None = None) -> None:
        async def start() -> None:
            pool = Pool(jobs.WORKERS)
            try:
                pool.start(jobs.JUDGING)
                prepared = await asyncio.to_thread(make, pool)
                self._jury.open_session(prepared.start(), AskFor(), prepared.warning)
            except SqlJuryError as error:
                pool.close()
                self._jury.report(error)
                if try_again:
                    try_again()
            finally:
                self._starting = False

        self._starting = True
        self.say("Starting…")
        self.run_worker(start())
