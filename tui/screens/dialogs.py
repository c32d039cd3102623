"""Small screens that ask one thing, or show one thing. Escape dismisses each with None."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic, NamedTuple, Protocol, TypeVar, runtime_checkable

from rich.text import Text
from textual import events, widgets  # which imports the slow TextArea only when it is used
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from sqljury.core.messages import Words, msg, tr
from sqljury.core.printable import printable
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import key_hints, plain, wrapped
from sqljury.tui.widgets.lines import Lines, Source

T = TypeVar("T")

# Wrapping a reply of megabytes would freeze the screen. The session keeps it whole.
_LONGEST_SHOWN = 200_000
_SECONDS_OF_PAUSE = 0.1
_FRAME_CELLS = 6  # that the corners and the margins of a frame's title take
CANCEL = ("esc", msg("cancel"))
CLOSE = ("esc", msg("close"))


class Dialog(ModalScreen[T | None]):
    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 60%; }
    Dialog > Vertical { width: 100; max-width: 100%; height: auto; max-height: 100%; padding: 0 1;
        border: heavy $accent; border-title-color: $accent; border-title-style: bold reverse; background: $surface; }
    Dialog Input, Dialog Input:focus { border: round $border-blurred; padding: 0 1; }
    Dialog.large { background: $background; }
    Dialog.large > Vertical { width: 160; height: 100%; }
    Dialog .hint { color: $text-muted; }
    """
    BINDINGS = [Binding("escape", "dismiss(None)", "close")]

    def __init__(self, title: Words, hint: Words | Text, classes: str = "") -> None:
        super().__init__(classes=classes)
        self._heading, self._hint = title, hint

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            heading = plain(self._heading, "bold")
            if heading.cell_len <= min(100, self.app.size.width) - _FRAME_CELLS:
                box.border_title = heading
            else:
                yield Static(heading)
            yield from self.body()
            yield Static(self._hint if isinstance(self._hint, Text) else plain(self._hint, lines=True), classes="hint")

    def body(self) -> ComposeResult:
        yield from ()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.call_next(self.app.simulate_key, "escape")


class AskText(Dialog[str]):
    """Asks for a line of text. `check` returns a line to show as it is typed, and whether it can be accepted."""

    def __init__(
        self, title: Words, value: str = "", hint: Words = "", check: Callable[[str], tuple[Words, bool]] | None = None
    ) -> None:
        keys = key_hints(("enter", msg("confirm")), CANCEL)
        super().__init__(title, Text.assemble(plain(hint, lines=True), "\n", keys) if hint else keys)
        self._value, self._check = value, check

    def body(self) -> ComposeResult:
        yield Input(printable(self._value))
        if self._check:
            yield Static(id="checked")

    def on_input_changed(self, event: Input.Changed) -> None:
        # Checking can take a pass over the session, so it waits for a pause in the typing.
        self.set_timer(_SECONDS_OF_PAUSE, partial(self._show_check, event.value))

    def _show_check(self, value: str) -> None:
        if self._check and self.is_current and value == self.query_one(Input).value:
            self.query_one("#checked", Static).update(plain(self._check(value)[0]))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if not self._check or self._check(event.value)[1]:
            self.dismiss(event.value.strip())


class UnsavedEdit:
    """Decides when leaving an editor needs a warning: once for each text that would be lost."""

    def __init__(self, saved: str) -> None:
        self._saved = self._warned_of = saved

    def warning(self, text: str, key: str) -> Words:
        is_safe, self._warned_of = text in (self._saved, self._warned_of), text
        return "" if is_safe else msg("{key} again discards your edit", key=key)


@runtime_checkable
class Editor(Protocol):
    def may_discard(self, key: str) -> bool:
        """Whether the text is unchanged or the user has been warned. If neither, this warns them."""


class EditText(Dialog[str]):
    """Asks for prose of several lines."""

    DEFAULT_CSS = "EditText TextArea { height: 1fr; }"
    # Not priority keys, which would overtake text that is still on its way to the editor.
    BINDINGS = [Binding("ctrl+s,ctrl+j,f5", "save", "save"), Binding("escape", "cancel", "cancel")]

    def __init__(self, title: Words, text: str = "") -> None:
        super().__init__(title, key_hints(("ctrl+s", msg("save")), CANCEL), "large")
        self._text, self._shown = text, printable(text, lines=True)
        self._unsaved = UnsavedEdit(self._shown)

    def body(self) -> ComposeResult:
        yield widgets.TextArea(self._shown)

    def action_save(self) -> None:
        text = self.query_one(widgets.TextArea).text
        self.dismiss((self._text if text == self._shown else text).strip() or None)

    def action_cancel(self) -> None:
        if self.may_discard("esc"):
            self.dismiss(None)

    def may_discard(self, key: str) -> bool:
        if warning := self._unsaved.warning(self.query_one(widgets.TextArea).text, key):
            hint = Text.assemble(plain(warning, "bold"), "   ", key_hints(("ctrl+s", msg("save"))))
            self.query_one(".hint", Static).update(hint)
        return not warning


class Option(NamedTuple, Generic[T]):
    value: T
    label: Words
    key: str = ""


class Choose(Dialog[T]):
    """Asks for one option, chosen by arrows and enter, by a click, or by an option's own key."""

    BINDINGS = [Binding("enter", "choose", "choose")]

    def __init__(self, title: Words, options: Sequence[Option[T]], hint: Words | Text = "") -> None:
        super().__init__(title, hint or key_hints(("enter", msg("choose")), CANCEL))
        self.options = options
        self.list = Lines(self._lines, cursor=True)
        self.list.styles.height = len(options)

    def body(self) -> ComposeResult:
        self.list.styles.max_height = max(1, self.app.size.height - 5)
        yield self.list

    def action_choose(self) -> None:
        self.dismiss(self.options[self.list.cursor].value if self.options else None)

    def on_key(self, event: events.Key) -> None:
        for position, option in enumerate(self.options):
            if option.key and option.key == event.character:
                event.stop()
                self.list.cursor = position
                self.action_choose()

    def _lines(self, width: int, dark: bool) -> list[Text]:
        return [
            Text.assemble(self.list.pointer(n), (f"{option.key:2}", "bold"), plain(option.label))
            for n, option in enumerate(self.options)
        ]


class ShowText(Dialog[bool]):
    """Shows lines, wrapped unless a Source lays them out. With `confirm`, enter dismisses it with True."""

    BINDINGS = [Binding("enter", "confirm", "confirm"), Binding("q", "dismiss(None)", "close")]

    def __init__(
        self, title: Words, text: Sequence[Text] | Source, *, confirm: Words = "", back: Words = "", indent: int = 0
    ) -> None:
        """`back` says what escape leads to."""
        escape = ("esc", back) if back else CANCEL if confirm else CLOSE
        keys = [("enter", confirm) if confirm else ("↑↓", msg("scroll")), escape]
        super().__init__(title, key_hints(*keys), "large")
        self._confirms = bool(confirm)
        self._text: Source = text if callable(text) else lambda width, _: wrapped(map(_bounded, text), width, indent)

    def body(self) -> ComposeResult:
        yield Lines(self._text)

    def action_confirm(self) -> None:
        self.dismiss(self._confirms or None)


class KeyMenu(Dialog[int]):
    """Lists keys, and gives the position of the one that is chosen. An input method swallows letters, not arrows."""

    BINDINGS = [Binding("enter", "choose", "choose"), Binding("q", "dismiss(None)", "close")]

    def __init__(self, keys: Sequence[tuple[str, str]], notes: Sequence[Text]) -> None:
        super().__init__(msg("Keys"), key_hints(("↑↓", msg("choose")), ("enter", msg("do it")), CLOSE), "large")
        self._keys, self._notes = keys, notes
        self._list = Lines(self._lines, cursor=True)
        self._positions: list[int] = []  # of the key that each line describes

    def body(self) -> ComposeResult:
        yield self._list

    def action_choose(self) -> None:
        if self._list.cursor < len(self._positions):
            self.dismiss(self._positions[self._list.cursor])

    def _lines(self, width: int, dark: bool) -> list[Text]:
        indent, style = max(len(keys) for keys, _ in self._keys) + 2, f"bold {colour('accent', dark)}"
        texts = (Text.assemble((keys.ljust(indent), style), about) for keys, about in self._keys)
        entries = [wrapped([text], width, indent) for text in texts]
        self._positions = [position for position, lines in enumerate(entries) for _ in lines]
        return [*(line for lines in entries for line in lines), *wrapped(self._notes, width, 3)]


def _bounded(text: Text) -> Text:
    more = len(text) - _LONGEST_SHOWN
    if more <= 0:
        return text
    return Text.assemble(text[:_LONGEST_SHOWN], " ", (tr("… and {more} more characters", more=f"{more:,}"), "dim"))
