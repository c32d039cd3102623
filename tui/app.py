"""The app: it opens the home screen or a session."""

from collections.abc import Callable
from functools import partial

from textual.screen import Screen

from sqljury.core.messages import tr
from sqljury.sessions.catalog import as_argument
from sqljury.sessions.run.runner import AskFor, Runner
from sqljury.sessions.wording import judge_warning
from sqljury.tui.screens.open_session import OpenSession, SessionsApp
from sqljury.tui.screens.session.grid import GridScreen


class JuryApp(SessionsApp):
    def __init__(
        self,
        runner: Runner | None = None,
        work: AskFor | None = None,
        warning: str = "",
        replay: float | None = None,
        start: Callable[[SessionsApp], Screen[None]] | None = None,
        on_top: Callable[[OpenSession], Screen[None]] | None = None,
    ) -> None:
        """Opens the runner's session with any screen `on_top`, or the screen that `start` makes, or else home."""
        super().__init__()
        self._start, self._on_top = start, on_top
        self.open_sessions: list[OpenSession] = []
        self._first = runner and partial(self.open_session, runner, work, warning, replay)

    def on_mount(self) -> None:
        if self._first:
            self._first()
            if self._on_top:
                self.push_screen(self._on_top(self.open_sessions[0]), lambda _: self.state_changed())
        elif self._start:
            self.push_screen(self._start(self), lambda _: self.exit())
        else:
            from sqljury.tui.screens.home import HomeScreen  # 60 ms that opening a session is spared

            self.push_screen(HomeScreen(self))

    def on_unmount(self) -> None:
        while self.open_sessions:
            self._close_session()

    def open_session(
        self, runner: Runner, work: AskFor | None = None, warning: str = "", replay: float | None = None
    ) -> None:
        self.open_sessions.append(opened := OpenSession(self, runner))
        self.push_screen(GridScreen(opened), lambda _: self._leave_session())
        opened.start(work, replay)
        self.warn(warning)
        self.warn(runner.session.store.warning)
        self.warn(judge_warning(opened.state, as_argument(runner.session.path)))

    def open_answer(self, runner: Runner, case: str, model: str) -> None:
        from sqljury.tui.screens.session.case import open_case  # the grid is drawn without it

        self.open_session(runner)
        opened = self.open_sessions[-1]
        opened.selection.reveal(opened.state.rows[case], model if model in opened.state.models else None)
        self.screen.call_after_refresh(open_case, opened)

    def _leave_session(self) -> None:
        self._close_session()
        if self._first and not self.open_sessions:
            self.exit()

    def _close_session(self) -> None:
        opened = self.open_sessions.pop()
        done, total = opened.state.progress()
        session = as_argument(opened.session.path)
        if done < total and not opened.replay_speed:
            self.farewell = tr("Go on with it: sqljury resume {session}", session=session)
        else:
            self.farewell = tr("Saved: sqljury open {session}", session=session)
        opened.close()
