"""What a page of scores is made of. Its text may come from anywhere, so whoever draws it escapes it."""

from typing import NamedTuple

from sqljury.sessions.scores.chance import Share

Terms = tuple[tuple[str, str], ...]  # keys and values of the grid's filter


class Figure(NamedTuple):
    text: str
    cases: Terms = ()  # those behind it; empty when there are none to open
    tone: str = ""


class Heading(NamedTuple):
    text: str


class Note(NamedTuple):
    text: str
    tone: str = ""
    cases: Terms = ()


class Table(NamedTuple):
    """A table whose first column names the row."""

    head: list[str]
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


class Point(NamedTuple):
    label: str
    ex: float
    custom_ex: float
    cases: Terms


class Scatter(NamedTuple):
    points: list[Point]

    @property
    def span(self) -> tuple[int, int]:
        """The range of both axes, so that equal scores lie on the diagonal."""
        low = min(int(min(point.ex for point in self.points) // 10) * 10, 80)
        return low - low % 20, 100


Block = Heading | Note | Table | Bars | Scatter


def model_name(model: str) -> Figure:
    return Figure(model, (("model", model),))


def count(number: int, *cases: tuple[str, str], tone: str = "") -> Figure:
    return Figure(f"{number:,}", cases, tone) if number else Figure("·", tone="faint")
