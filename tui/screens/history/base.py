"""What the screens of a history share."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual.binding import Binding

from sqljury.core.messages import msg, tr
from sqljury.tui.render.marks import legend
from sqljury.tui.render.text import fitted
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyScreen
from sqljury.tui.screens.open_session import SessionsApp
from sqljury.tui.widgets.lines import Lines


class PointedTable(Lines):
    """Lines with a pointer, each drawn only when it is in view."""

    def __init__(self, head: Callable[[], Text], count: Callable[[], int], line: Callable[[int], Text]) -> None:
        super().__init__(cursor=True)
        self._parts = head, count, line

    def header(self) -> Sequence[Text]:
        return [Text.assemble(" ", self._parts[0]())] if self.count() else []

    def count(self) -> int:
        return self._parts[1]()

    def line(self, index: int) -> Text:
        return fitted(Text.assemble(self.pointer(index), self._parts[2](index)), self.width)


class ByModelScreen(KeyScreen[None]):
    """A screen with a title and a table, which shows one model at a time."""

    AUTO_FOCUS = "PointedTable"
    BINDINGS = [
        *keys.sideways("turn", msg("model")),
        Binding("escape,q", "dismiss(None)", tr("back"), tooltip=tr("Go back")),
    ]

    def __init__(self, app: SessionsApp, models: Sequence[str] = (), model: str = "") -> None:
        super().__init__()
        self.jury, self.models, self.model = app, models, model

    def action_turn(self, step: int) -> None:
        if self.models:
            self.model = self.models[(self.models.index(self.model) + step) % len(self.models)]
            self.state_changed()

    def on_lines_moved(self) -> None:
        self.state_changed()

    def state_changed(self) -> None:
        for lines in self.query(Lines):
            lines.redraw()

    def help_notes(self) -> list[Text]:
        return legend(self.app.current_theme.dark)
