"""Fitting Rich text into cells, where a Japanese character takes two."""

from collections.abc import Iterable
from functools import cache

from rich.console import Console, RenderableType
from rich.text import Text


def fitted(text: Text, width: int, *, right: bool = False) -> Text:
    """Exactly `width` cells, cut with an ellipsis if need be."""
    text = Text.assemble(text)
    text.truncate(max(0, width), overflow="ellipsis" if width > 0 else "crop")
    gap = " " * (width - text.cell_len)
    return Text.assemble(gap, text) if right else Text.assemble(text, gap)


def wrapped(texts: Iterable[Text], width: int, indent: int = 0) -> list[Text]:
    """Lines after the first of each text hang by `indent`."""
    lines = []
    for text in texts:
        first, *rest = Text.assemble(text).wrap(_console(), max(4, width - indent)) or [Text()]
        lines += [first, *(Text.assemble(" " * indent, line) for line in rest)]
    return lines


def rule(title: Text, width: int, style: str = "dim") -> Text:
    label = Text.assemble(("─ ", style), title, " ") if title else Text()
    if label.cell_len > width:
        return fitted(label, width)
    return Text.assemble(label, ("─" * (width - label.cell_len), style))


def beside(blocks: list[list[Text]], width: int, gap: Text) -> list[Text]:
    """Blocks of lines side by side, each `width` cells wide."""
    height = max(map(len, blocks), default=0)
    return [gap.join(fitted(block[y] if y < len(block) else Text(), width) for block in blocks) for y in range(height)]


def as_lines(renderable: RenderableType, width: int) -> list[Text]:
    lines = _console().render_lines(renderable, _console().options.update_width(width), pad=False)
    return [Text.assemble(*((segment.text, segment.style or "") for segment in line)) for line in lines]


@cache
def _console() -> Console:
    return Console(markup=False, emoji=False, highlight=False, color_system="truecolor")
