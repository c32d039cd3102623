"""What any app made of KeyScreens needs: the palette, the theme, and ways to tell the user."""

import io
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from rich.text import Text
from textual import events, widgets
from textual.actions import SkipAction
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import Input

from sqljury.core.errors import SqlJuryError
from sqljury.core.files.home import home, home_folder
from sqljury.core.messages import Words, tr
from sqljury.core.printable import printable
from sqljury.tui.render.text import plain, wrapped
from sqljury.tui.screens.base import KeyScreen, key_names
from sqljury.tui.screens.dialogs import Editor
from sqljury.tui.screens.typeahead import Typeahead
from sqljury.tui.widgets import look

T = TypeVar("T")
A = TypeVar("A")

_SECONDS_TO_READ = 1.0
_TOAST_CELLS, _TOAST_MARGINS = 57, 6
_QUITTING = tr("Quit. Everything is saved already")


class KeyApp(App[T]):
    TITLE = "sqljury"
    CSS = look.CSS
    BINDINGS = [
        Binding(
            "ctrl+p", "command_palette", tr("palette"), show=False, priority=True, tooltip=tr("Search these actions")
        ),
        Binding(
            "ctrl+t", "flip_theme", tr("theme"), show=False, tooltip=tr("Flip between the light and the dark theme")
        ),
        # A dialog keeps all but priority keys from the app.
        Binding("ctrl+c", "copy_selection", show=False, priority=True),
        Binding("ctrl+c,ctrl+q", "quit", tr("quit"), show=False, priority=True, tooltip=_QUITTING),
    ]

    def __init__(self) -> None:
        # Told that colours are the terminal's own, Textual drops them for NO_COLOR rather than painting greys.
        super().__init__(ansi_color=True if os.environ.get("NO_COLOR") else None)
        self.typeahead = Typeahead(self, super().on_event)
        self.farewell = ""  # printed once the screen has gone
        self._reported_at = 0.0
        self.animation_level = "none"
        for theme in look.THEMES:
            self.register_theme(theme)
        self.stylesheet.set_variables(
            self.get_css_variables()
        )  # the default theme has kept its name and changed its colours
        with suppress(OSError):
            if (saved := (home() / "settings" / "theme").read_text()) in self.available_themes:
                self.theme = saved

    def show(self) -> None:
        """Runs the app, and ends the process with its code if that is not 0."""
        original = sys.__stderr__  # what Textual draws on
        if original:
            output = io.BufferedWriter(_Output(original.fileno(), "w", closefd=False))
            sys.__stderr__ = io.TextIOWrapper(output, original.encoding, original.errors)  # type: ignore[misc]
        try:
            self.run()
        finally:
            sys.__stderr__ = original  # type: ignore[misc]
        if self.farewell:
            print(printable(self.farewell))
        if self.return_code:
            raise SystemExit(self.return_code)

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            await super().on_event(event)
            return
        # An error that has been read should not go on covering the screen.
        if self._reported_at and time.monotonic() > self._reported_at + _SECONDS_TO_READ:
            self._reported_at = 0.0
            self.clear_notifications()
        self.typeahead.add(event)

    def ask(self, dialog: Screen[A | None], then: Callable[[A], object]) -> None:
        """Opens a dialog and gives `then` the answer, unless it is cancelled. An error in `then` is shown."""

        def answered(answer: A | None) -> None:
            if answer is not None:
                with self.reporting():
                    then(answer)

        self.push_screen(dialog, answered)

    def say(self, message: Words) -> None:
        if screens := [screen for screen in self.screen_stack if isinstance(screen, KeyScreen)]:
            screens[-1].say(message)

    def warn(self, warning: Words) -> None:
        if warning:
            self.notify(self._in_lines(plain(warning)), severity="warning", timeout=10, markup=False)

    def report(self, error: SqlJuryError) -> None:
        self._reported_at = time.monotonic()
        self.notify(self._in_lines(plain(str(error), lines=True)), severity="error", timeout=10, markup=False)

    def _in_lines(self, notice: Text) -> str:
        """Wraps a notice for a toast. Textual would break only at spaces, which Japanese lacks."""
        width = min(_TOAST_CELLS, self.size.width - _TOAST_MARGINS)
        return notice.plain if notice.plain.isascii() else "\n".join(line.plain for line in wrapped([notice], width))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Shows an error that would otherwise end the app."""
        try:
            yield
        except SqlJuryError as error:
            self.report(error)

    def state_changed(self) -> None:
        if self.screen_stack and isinstance(self.screen, KeyScreen) and self.screen.is_mounted:
            self.screen.state_changed()

    def on_lines_chosen(self) -> None:
        self.simulate_key("enter")

    def action_copy_selection(self) -> None:
        """Copies and deselects the selected text, so that the same key next quits. With none, it quits now."""
        editor = self.focused
        if text := self.screen.get_selected_text():
            self.screen.clear_selection()
        elif isinstance(editor, widgets.TextArea) and (text := editor.selected_text):
            editor.move_cursor(editor.cursor_location)
        elif isinstance(editor, Input) and editor.selected_text not in (
            "",
            editor.value,
        ):  # it opens all selected
            text, editor.cursor_position = editor.selected_text, editor.cursor_position
        else:
            raise SkipAction
        self.copy_to_clipboard(text)

    async def action_quit(self) -> None:
        if all(screen.may_discard("ctrl+c") for screen in self.screen_stack if isinstance(screen, Editor)):
            await super().action_quit()

    def action_command_palette(self) -> None:
        from textual.command import CommandPalette

        if not CommandPalette.is_open(self):  # type: ignore[arg-type]
            self.push_screen(CommandPalette(id="--command-palette", placeholder=tr("Search these actions")))

    def action_flip_theme(self) -> None:
        self.theme = "textual-light" if self.current_theme.dark else "textual-dark"
        with suppress(OSError):
            (home_folder("settings") / "theme").write_text(self.theme)
        self.state_changed()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for node, binding in screen.actions() if isinstance(screen, KeyScreen) else ():
            if binding.action != "command_palette":
                keys = (binding.key_display or " ".join(key_names(binding))).replace("[", "\\[")
                run = partial(self.run_action, binding.action, node)
                yield SystemCommand(binding.tooltip or binding.description, keys, run)


class _Output(io.FileIO):
    """Ignores failed writes to the terminal. They kill Textual's writer thread, and the app then waits for ever."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)
