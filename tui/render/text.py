"""Rich text that stays text, fitted into cells, where a Japanese character takes two."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import zip_longest

from rich.console import Console, RenderableType
from rich.text import Text

from sqljury.core.messages import Words
from sqljury.core.printable import printable

_WIDTH_IN_A_FILE = 120


def console() -> Console:
    made = Console(markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = max(made.width, _WIDTH_IN_A_FILE)
    return made


def plain(text: Words, style: str = "", *, lines: bool = False) -> Text:
    """Returns text from a user, a model or a database with nothing in it that a terminal would obey."""
    return Text(printable(str(text), lines=lines), style)


_DIVIDER = " │ "


def fitted(text: Text, width: int, *, right: bool = False) -> Text:
    """Pads or cuts text to exactly `width` cells, with an ellipsis if need be."""
    text = Text.assemble(text)
    text.truncate(max(0, width), overflow="ellipsis" if width > 0 else "crop")
    gap = " " * (width - text.cell_len)
    return Text.assemble(gap, text) if right else Text.assemble(text, gap)


def wrapped(texts: Iterable[Text], width: int, indent: int = 0) -> list[Text]:
    """Lines after the first of each text hang by `indent`."""
    lines = []
    for text in texts:
        for paragraph in Text.assemble(text).split("\n", allow_blank=True):
            first, *rest = paragraph.wrap(_console(), max(4, width))
            if rest and indent:
                start = len(paragraph) - len(paragraph.plain[len(first) :].lstrip())
                hanging = paragraph[start:].wrap(_console(), max(4, width - indent))
                rest = [Text.assemble(" " * indent, line) for line in hanging]
            lines += [first, *rest]
    return lines


def inset(texts: Iterable[Text], width: int, indent: int = 0) -> list[Text]:
    """Wraps lines behind a margin of one cell."""
    return [Text.assemble(" ", line) for line in wrapped(texts, width - 1, indent)]


def progress_bar(done: int, total: int, cells: int) -> Text:
    filled = cells * done // max(1, total)
    return Text.assemble("━" * filled, ("─" * (cells - filled), "dim"))


def half_of(width: int) -> int:
    """The width of each of two blocks that `beside` joins."""
    return (width - len(_DIVIDER)) // 2


def rule(title: Text, width: int) -> Text:
    label = Text.assemble(("─ ", "dim"), title, " ") if title else Text()
    if label.cell_len > width:
        return fitted(label, width)
    return Text.assemble(label, ("─" * (width - label.cell_len), "dim"))


def beside(blocks: list[list[Text]], width: int | Sequence[int]) -> list[Text]:
    """Blocks of lines side by side, each as wide as given."""
    widths = [width] * len(blocks) if isinstance(width, int) else width
    # Joining takes the separator's own style for the whole line, so its style has to be a span.
    separator = Text.assemble((_DIVIDER, "dim"))
    return [separator.join(map(fitted, row, widths)) for row in zip_longest(*blocks, fillvalue=Text())]


def as_lines(renderable: RenderableType, width: int) -> list[Text]:
    lines = _console().render_lines(renderable, _console().options.update_width(width), pad=False)
    return [Text.assemble(*((segment.text, segment.style or "") for segment in line)) for line in lines]


@cache
def _console() -> Console:
    return Console(markup=False, emoji=False, highlight=False, color_system="truecolor")
