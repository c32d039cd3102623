"""The two plots of a run: EX against custom EX, and accuracy against cost. Each comes with its notes."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

from sqljury.core.messages import listed, msg
from sqljury.sessions.scores.blocks import Axis, Dot, Note, Plot
from sqljury.sessions.scores.tally import Measure, Scores
from sqljury.sessions.wording import dollars

_LOGARITHMIC_FROM = 20  # times the cheapest; past it, the cheap models would share one spot


def rules_plot(scores: Scores) -> Iterator[Plot | Note]:
    """EX against custom EX. It yields nothing if no answer was judged."""
    dots = []
    for found in scores.tallies:
        strict, custom = found.share(Measure.EX), found.share(Measure.CUSTOM_EX)
        if strict.percent is not None and custom.percent is not None:
            cases = (("model", found.model), ("is", "lenient")) if custom.passes > strict.passes else ()
            dots.append(Dot(found.model, strict.percent, custom.percent, (strict.as_percent, custom.as_percent), cases))
    if dots:
        ticks = _percent_ticks([value for dot in dots for value in (dot.x, dot.y)])
        axes = Axis(scores.name_of(Measure.EX), ticks), Axis(scores.name_of(Measure.CUSTOM_EX), ticks)
        yield Plot(*axes, _highest_first(dots), diagonal=msg("both scores are equal"))
        yield Note(msg("The higher above the line, the more right answers differ from the gold only in form."), "faint")


def cost_plot(scores: Scores) -> Iterator[Plot | Note]:
    """Accuracy against cost. A model whose cost is not known gets no dot, and a note says so."""
    dots, unknown = [], []
    for found in scores.tallies:
        share, cost = found.share(scores.measure), cost_per_thousand(scores, found.model)
        if share.percent is not None and cost is None:
            unknown.append(found.model)
        elif share.percent is not None and cost is not None:
            figures = dollars(cost), share.as_percent
            dots.append(Dot(found.model, cost, share.percent, figures, (("model", found.model),)))
    if dots:
        dots = [dot._replace(is_marked=not any(_beats(other, dot) for other in dots)) for dot in dots]
        accuracy = Axis(scores.name_of(scores.measure), _percent_ticks([dot.y for dot in dots]))
        marked = msg("best value: none scores more for less")
        yield Plot(_cost_axis([dot.x for dot in dots]), accuracy, _highest_first(dots), marked=marked)
    if unknown:
        yield Note(msg("Not plotted, since the cost is unknown: {models}.", models=listed(unknown, 8)), "warning")


def cost_per_thousand(scores: Scores, model: str) -> float | None:
    """Returns what 1,000 such questions would cost in dollars, or None unless every answer's cost is known."""
    costs = []
    for row in scores.rows:
        if (answer := row.answers.get(model)) and not answer.fault:
            if answer.usage.cost is None:
                return None
            costs.append(answer.usage.cost)
    return 1000 * fmean(costs) if costs else None


def _beats(one: Dot, other: Dot) -> bool:
    return one.x <= other.x and one.y >= other.y and (one.x, one.y) != (other.x, other.y)


def _highest_first(dots: list[Dot]) -> list[Dot]:
    return sorted(dots, key=lambda dot: -dot.y)


def _percent_ticks(values: Sequence[float]) -> dict[float, str]:
    """Four equal steps between round numbers, which span at least 20 points."""
    high = min(20 * (int(max(values)) // 20 + 1), 100)
    low = min(20 * (int(min(values)) // 20), high - 20)
    return {tick: f"{tick}%" for tick in range(low, high + 1, (high - low) // 4)}


def _cost_axis(costs: Sequence[float]) -> Axis:
    low, high = min(costs), max(costs) or 1
    if low > 0 and high >= _LOGARITHMIC_FROM * low:
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        return Axis(msg("cost of 1,000 questions"), _dollar_ticks([10.0**power for power in powers]), True)
    unit = 10.0 ** math.floor(math.log10(high / 4))
    step = next(unit * times for times in (1, 2, 2.5, 5, 10) if 4 * unit * times >= high)
    return Axis(msg("cost of 1,000 questions"), _dollar_ticks([step * n for n in range(5)]))


def _dollar_ticks(values: Sequence[float]) -> dict[float, str]:
    return {value: "$" + f"{value:,.8f}".rstrip("0").rstrip(".") for value in values}
