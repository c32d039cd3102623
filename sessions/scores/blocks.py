"""What a page of scores is made of.

Its text may come from anywhere, so whoever draws it words and escapes it.
"""

import math
from typing import NamedTuple

from sqljury.core.messages import Words, msg
from sqljury.sessions.scores.chance import Share

Terms = tuple[tuple[str, str], ...]  # keys and values of the grid's filter


class Figure(NamedTuple):
    text: Words
    cases: Terms = ()  # those behind it; empty when there are none to open
    tone: str = ""


class Heading(NamedTuple):
    text: Words


class Note(NamedTuple):
    text: Words
    tone: str = ""
    cases: Terms = ()


class Table(NamedTuple):
    """A table whose first column names the row."""

    head: list[Words]
    rows: list[list[Figure]]
    ends_in_words: bool = False


class Bar(NamedTuple):
    label: str
    share: Share
    cases: Terms
    strict: int | None = None  # how many of the passes hold by EX too
    undecided: int = 0  # how many of the rest wait for a person's review


class Bars(NamedTuple):
    """Shares of 100%, under titles."""

    groups: list[tuple[Figure, list[Bar]]]

    @property
    def any_undecided(self) -> bool:
        return any(bar.undecided for _, bars in self.groups for bar in bars)


class Axis(NamedTuple):
    title: Words
    ticks: dict[float, str]  # evenly spaced, from one end to the other, each with its label
    is_logarithmic: bool = False

    def place(self, value: float) -> float:
        """Returns how far along the axis the value lies, from 0 to 1."""
        low, high = min(self.ticks), max(self.ticks)
        if self.is_logarithmic:
            low, high, value = math.log(low), math.log(high), math.log(value)
        return (value - low) / (high - low)


class Dot(NamedTuple):
    label: str
    x: float
    y: float
    figures: tuple[Words, Words]  # x and y, as they are shown
    cases: Terms
    is_marked: bool = False  # the plot's `marked` says what that means


class Plot(NamedTuple):
    """A dot for each model, the highest first."""

    x: Axis
    y: Axis
    dots: list[Dot]
    diagonal: Words = ""  # what the line from corner to corner means, if it is drawn
    marked: Words = ""

    def as_table(self) -> Table:
        rows = [[model_name(dot.label), *(Figure(text, dot.cases) for text in dot.figures)] for dot in self.dots]
        return Table([msg("model"), self.x.title, self.y.title], rows)


Block = Heading | Note | Table | Bars | Plot


def model_name(model: str) -> Figure:
    return Figure(model, (("model", model),))


def count(number: int, *cases: tuple[str, str], tone: str = "") -> Figure:
    return Figure(f"{number:,}", cases, tone) if number else Figure("·", tone="faint")
