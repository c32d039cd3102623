"""How much of a score, or of the gap between two, could be chance."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sqljury.core.messages import Words, msg

LEVEL = 0.05
_Z = 1.959963984540054  # leaves half of LEVEL in each tail


class Share(NamedTuple):
    passes: int
    of: int

    @property
    def percent(self) -> float | None:
        return 100 * self.passes / self.of if self.of else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval in percent, which stays honest near 0 and 100 and on few questions."""
        spread = _Z * math.sqrt(self.passes * (self.of - self.passes) / self.of + _Z**2 / 4)
        centre, scale = self.passes + _Z**2 / 2, 100 / (self.of + _Z**2)
        return max(scale * (centre - spread), 0.0), min(scale * (centre + spread), 100.0)

    @property
    def as_percent(self) -> str:
        return percent_text(self.percent)

    @property
    def as_whole_percent(self) -> str:
        return percent_text(self.percent, 0)

    @property
    def as_interval(self) -> str:
        return "{:.1f}–{:.1f}".format(*self.interval) if self.of else ""

    @property
    def as_count(self) -> str:
        return f"{self.passes}/{self.of}"


def percent_text(percent: float | None, digits: int = 1) -> str:
    """Never 0 or 100 unless it is, since one miss in 10,000 must not read as none."""
    if percent is None:
        return "–"
    least = 0.1**digits if 0 < percent < 100 else 0
    return f"{min(max(percent, least), 100 - least):.{digits}f}%"


def paired_p(wins: int, losses: int) -> float:
    """McNemar's exact two-sided test: how often a fair coin would split the disagreements this unevenly."""
    tosses, fewer = wins + losses, min(wins, losses)
    # In logarithms, since 2 ** -tosses is zero as a float from about a thousand on.
    ways = math.lgamma(tosses + 1) - math.lgamma(fewer + 1) - math.lgamma(tosses - fewer + 1)
    term, tail = math.exp(ways - tosses * math.log(2)), 0.0
    for heads in range(fewer, -1, -1):
        tail += term
        term *= heads / (tosses - heads + 1)
    return min(2 * tail, 1.0)


def holm(values: Sequence[float]) -> list[float]:
    """Raises each p-value so that all of them together keep to LEVEL."""
    adjusted, least = [1.0] * len(values), 0.0
    for done, index in enumerate(sorted(range(len(values)), key=values.__getitem__)):
        adjusted[index] = least = max(least, min((len(values) - done) * values[index], 1.0))
    return adjusted


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def method(p: float, among: int) -> Words:
    """Names the test behind a verdict on two scores. `among` is the number of comparisons that were made at once."""
    if among > 1:
        return msg(
            "Method: McNemar's exact test, {p}, corrected for making {among} comparisons (Holm).",
            p=p_text(p),
            among=among,
        )
    return msg("Method: McNemar's exact test, {p}.", p=p_text(p))
