"""A screen whose key bindings are also its hints, its help and its entries in the command palette."""

from collections.abc import Awaitable, Callable, Coroutine, Iterator
from typing import Any, TypeVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen
from textual.timer import Timer
from textual.widget import Widget

from sqljury.core.messages import Words, tr
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, plain
from sqljury.tui.screens.dialogs import KeyMenu

T = TypeVar("T")

_MESSAGE_SECONDS = 4
_KEY_NAMES = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "esc", "comma": ",", "full_stop": "."}


def key_names(binding: Binding) -> list[str]:
    return ["+".join(_KEY_NAMES.get(part, part) for part in key.split("+")) or key for key in binding.key.split(",")]


def bindings_of(kind: type[DOMNode]) -> list[Binding]:
    """Returns the bindings that this project declares, the class's own first."""
    ours = [parent for parent in kind.__mro__ if parent.__module__.startswith("sqljury.")]
    return [binding for parent in ours for binding in vars(parent).get("BINDINGS", ()) if isinstance(binding, Binding)]


class LatestLoader:
    """Loads the latest selection. Requests that come during a load become one more, so a held key queues no work."""

    def __init__(self, load: Callable[[], Awaitable[object]]) -> None:
        self._load = load
        self._is_wanted = self._is_busy = False

    def __bool__(self) -> bool:
        """Whether a load is under way or due."""
        return self._is_wanted or self._is_busy

    def request(self) -> Coroutine[Any, Any, None]:
        """Returns the work for the caller to run in the background."""
        self._is_wanted = True
        return self._catch_up()

    async def _catch_up(self) -> None:
        while self._is_wanted and not self._is_busy:
            self._is_wanted, self._is_busy = False, True
            try:
                await self._load()
            finally:
                self._is_busy = False


class KeyScreen(Screen[T]):
    """A screen that builds its hints from its bindings' descriptions, and its help from their tooltips."""

    BINDINGS = [Binding("?,f1", "help", tr("help"), show=False, tooltip=tr("List these keys"))]

    def on_compose(self) -> None:
        # Textual sets the class for the width only after a first layout, so the screen would be painted twice.
        width = self.app.size.width
        self.add_class(*[name for least, name in self.HORIZONTAL_BREAKPOINTS or () if width >= least][-1:])

    def state_changed(self) -> None:
        """Called while this screen is on top, when the session has changed."""

    def help_notes(self) -> list[Text]:
        return []

    def urgent_actions(self) -> list[str]:
        """The actions that what is in view calls for. Their hints come first."""
        return []

    def actions(self) -> Iterator[tuple[DOMNode, Binding]]:
        """Each action that can be taken now, and the node that has it."""
        seen: set[str] = set()
        focused = [self.focused] if self.focused else []
        for node in (self, *focused, *self.query("*"), self.app):
            for binding in bindings_of(type(node)):
                name = binding.action.partition("(")[0]
                if seen.isdisjoint(binding.key.split(",")) and binding.description and node.check_action(name, ()):
                    seen.update(binding.key.split(","))
                    yield node, binding

    def refresh_hints(self) -> None:
        self.query(KeyHints).refresh()

    def say(self, message: Words) -> None:
        for hints in self.query(KeyHints):
            hints.say(message)

    def action_help(self) -> None:
        actions = list(self.actions())
        rows = [(b.key_display or " ".join(key_names(b)), b.tooltip or b.description) for _, b in actions]

        async def chosen(position: int | None) -> None:
            if position is not None and actions[position][1].action != "help":
                node, binding = actions[position]
                await self.app.run_action(binding.action, node)

        self.app.push_screen(KeyMenu(rows, self.help_notes()), chosen)


class KeyHints(Widget):
    """The last line of a screen: as many hints as fit, or for a moment what has just happened."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "KeyHints { dock: bottom; height: 1; background: $panel; }"

    def __init__(self) -> None:
        super().__init__()
        self._message = ""
        self._timer: Timer | None = None
        self._shown: list[tuple[DOMNode, Binding]] = []

    def say(self, message: Words) -> None:
        self._message = str(message)
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(_MESSAGE_SECONDS, lambda: self.say("")) if message else None
        self.refresh()

    def render(self) -> Text:
        if self._message:
            return fitted(plain(f" {self._message}", "bold"), self.size.width)
        screen = self.screen
        keys, urgent = (list(screen.actions()), screen.urgent_actions()) if isinstance(screen, KeyScreen) else ([], [])
        keys.sort(key=lambda pair: pair[1].action not in urgent)
        helps = [pair for pair in keys if pair[1].action == "help"]
        self._shown, room = [], self.size.width - sum(self._hint(binding, 0).cell_len for _, binding in helps)
        for node, binding in keys:
            if (binding.show or binding.action in urgent) and (room := room - self._hint(binding, 0).cell_len) >= 0:
                self._shown.append((node, binding))
        self._shown += helps
        return Text.assemble(*(self._hint(binding, n) for n, (_, binding) in enumerate(self._shown)))

    async def on_click(self, event: events.Click) -> None:
        if (n := event.style.meta.get("hint")) is not None:
            node, binding = self._shown[n]
            await self.app.run_action(binding.action, node)

    def _hint(self, binding: Binding, n: int) -> Text:
        key = binding.key_display or key_names(binding)[0]
        style = f"bold {colour('accent', self.app.current_theme.dark)}"
        return Text.assemble(" ", (key, style), f" {binding.description} ", style=Style.from_meta({"hint": n}))
