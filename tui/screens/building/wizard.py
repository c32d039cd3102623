"""Leads the user through a series of dialogs and waits, written as one coroutine."""

from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from textual.app import ComposeResult
from textual.screen import Screen
from textual.widgets import Static
from textual.worker import Worker

from sqljury.core.messages import Words, msg
from sqljury.tui.render.text import key_hints, plain
from sqljury.tui.screens.dialogs import Dialog
from sqljury.tui.screens.open_session import SessionsApp

T = TypeVar("T")


class Waiting(Dialog[None]):
    """Says what is under way. Escape stops it."""

    def __init__(self, what: Words, stop: Callable[[], object]) -> None:
        super().__init__(msg("One moment"), key_hints(("esc", msg("stop waiting"))))
        self._stop, self._text = stop, Static(plain(what))
        self._is_over = False

    def body(self) -> ComposeResult:
        yield self._text

    def say(self, what: Words) -> None:
        self._text.update(plain(what))

    def end(self) -> None:
        """Closes it now or, if the palette lies on top of it, when that has gone."""
        self._is_over = True
        self.on_screen_resume()

    def on_screen_resume(self) -> None:
        if self._is_over and self.app.screen_stack and self.app.screen is self:
            self.app.pop_screen()

    async def action_dismiss(self, result: None = None) -> None:
        self._stop()


class Wizard:
    """Runs one series of steps at a time, as a coroutine that waits for dialogs. Its error is shown."""

    def __init__(self, app: SessionsApp, screen: Screen[Any]) -> None:
        self.app, self._screen = app, screen
        self._worker: Worker[None] | None = None

    def start(self, steps: Coroutine[Any, Any, object]) -> None:
        async def reported() -> None:
            with self.app.reporting():
                await steps

        if self._worker and not self._worker.is_finished:
            steps.close()
        else:
            self._worker = self._screen.run_worker(reported())

    def _stop(self) -> None:
        if self._worker:
            self._worker.cancel()

    async def ask(self, dialog: Screen[T]) -> T:
        return await self.app.push_screen_wait(dialog)

    @contextmanager
    def waiting(self, what: Words) -> Iterator[Waiting]:
        self.app.push_screen(dialog := Waiting(what, self._stop))
        try:
            yield dialog
        finally:
            dialog.end()
