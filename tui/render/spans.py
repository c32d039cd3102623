"""A line of a page of scores: worded pieces of text, each of which keeps the questions behind it."""

from typing import NamedTuple

from rich.cells import cell_len

from sqljury.sessions.scores.blocks import Terms


class Span(NamedTuple):
    text: str
    cases: Terms = ()
    tone: str = ""


Line = list[Span]


def width_of(line: Line) -> int:
    return sum([cell_len(span.text) for span in line])
