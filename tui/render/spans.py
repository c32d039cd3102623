"""A line of a page of scores: worded pieces of text, each of which keeps the questions behind it."""

from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from sqljury.core.printable import printable
from sqljury.sessions.scores.blocks import Terms


class Span(NamedTuple):
    text: str
    cases: Terms = ()
    tone: str = ""


Line = list[Span]


def width_of(line: Line) -> int:
    return sum([cell_len(span.text) for span in line])


def shortened(text: str, width: int) -> str:
    """Fits a name to `width` cells. The middle gives way, since models' names differ at their ends."""
    text = printable(text)
    if cell_len(text) > width:
        start = set_cell_size(text, max(width - 1, 0) // 2).rstrip()
        text = start + "…" + set_cell_size(text[::-1], max(width - 1 - cell_len(start), 0)).rstrip()[::-1]
    return set_cell_size(text, width)
