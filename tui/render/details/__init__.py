"""The panes that show a smoke task's or an agent's answer, one module for each kind, and what they share."""

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from sqljury.core.messages import Words, tr
from sqljury.tui.render.text import plain

_LONGEST = 6000


def block(words: Words, style: str = "", most: int = _LONGEST) -> Text:
    """Shows outside text on several lines. A runaway reply is cut, and stays whole in the transcript."""
    text = str(words)
    more = "\n" + tr("… and {more} more characters", more=f"{len(text) - most:,}") if len(text) > most else ""
    shown = plain(text[:most].rstrip() + more, style, lines=True)
    shown.overflow = "fold"
    return shown


def pane_of(parts: list[RenderableType]) -> RenderableType:
    return Padding(Group(*parts), (0, 0, 0, 1))


def section(title: Words, *parts: RenderableType) -> list[RenderableType]:
    return [plain(title, "bold"), *(Padding(part, (0, 0, 0, 2), expand=False) for part in parts), Text()]
