"""The panes that show a smoke task's or an agent's answer, one module for each kind, and what they share."""

from collections.abc import Iterable

from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.padding import Padding
from rich.segment import Segment
from rich.text import Text

from sqljury.core.messages import Words, tr
from sqljury.core.printable import printable
from sqljury.tui.render.text import plain, wrapped

_LONGEST = 6000


class _Wrapped(Text):
    """Text that can break between Japanese letters, where Rich would break only at a space."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterable[Segment]:
        for line in wrapped([self], options.max_width):
            yield from line.__rich_console__(console, options)


def block(words: Words, style: str = "", most: int = _LONGEST) -> Text:
    """Shows outside text on several lines. A runaway reply is cut, and stays whole in the transcript."""
    text = str(words)
    more = "\n" + tr("… and {more} more characters", more=f"{len(text) - most:,}") if len(text) > most else ""
    return _Wrapped(printable(text[:most].rstrip() + more, lines=True), style, overflow="fold")


def pane_of(parts: list[RenderableType]) -> RenderableType:
    return Padding(Group(*parts), (0, 0, 0, 1))


def section(title: Words, *parts: RenderableType) -> list[RenderableType]:
    return [plain(title, "bold"), *(Padding(part, (0, 0, 0, 2), expand=False) for part in parts), Text()]
