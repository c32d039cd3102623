"""Each model's score, counted as docs/scores.md says."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from sqljury.core.domain.outcome import Outcome
from sqljury.sessions.scores.chance import Share
from sqljury.sessions.state import GridRow, State


@dataclass
class Tally:
    model: str
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    ex: int = 0
    reviewed: int = 0  # passes once a person's overrides are counted
    reviewed_of: int = 0
    overrides: int = 0
    waiting: int = 0

    @property
    def custom_ex(self) -> int:
        return self.outcomes[Outcome.PASS]

    @property
    def judged(self) -> int:
        return sum(count for outcome, count in self.outcomes.items() if outcome.judged)

    @property
    def unjudged(self) -> int:
        return self.outcomes.total() - self.judged

    def percent(self, passes: int) -> float | None:
        return Share(passes, self.judged).percent


def scored_rows(state: State) -> list[GridRow]:
    """A question typed on the spot counts once it has a gold."""
    rows = state.rows.values()
    return [row for row in rows if row.case.golds] if state.has.golds else list(rows)


def tally(rows: Iterable[GridRow], model: str) -> Tally:
    rows = list(rows)
    verdicts = [verdict for row in rows if (verdict := row.verdicts.get(model))]
    found = Tally(model, Counter([verdict.outcome for verdict in verdicts]), sum([verdict.ex for verdict in verdicts]))
    found.waiting = len(rows) - len(verdicts)
    found.reviewed, found.reviewed_of = found.custom_ex, found.judged
    for row in rows:
        if row.reviews and (review := row.reviews.get(model)) and review.passed is not None:
            verdict = row.verdicts.get(model)
            found.overrides += 1
            found.reviewed += review.passed - bool(verdict and verdict.custom_ex)
            found.reviewed_of += not (verdict and verdict.outcome.judged)
    return found


def common_rows(state: State) -> tuple[list[str], list[GridRow]]:
    """The models that can be ranked, and the questions judged for all of them."""
    rows = scored_rows(state)
    judged = [[model for model, verdict in row.verdicts.items() if verdict.outcome.judged] for row in rows]
    reached = set[str]().union(*judged)
    common = [row for row, models in zip(rows, judged, strict=True) if reached and len(models) == len(reached)]
    return [model for model in state.models if model in reached], common


def ranking(state: State, *, strict: bool = False) -> list[Tally]:
    """The best first, on the common questions. `strict` ranks by EX."""
    models, rows = common_rows(state)
    tallies = [tally(rows, model) for model in models] if rows else []
    return sorted(tallies, key=lambda t: (-t.ex, -t.custom_ex) if strict else (-t.custom_ex, -t.ex))


def ranks(state: State, overall: list[Tally], *, strict: bool = False) -> dict[str, int]:
    """Each ranked model's place; equal scores share one. `overall` has each model's tally on all scored rows."""
    is_complete = not any(found.waiting or found.unjudged for found in overall)
    scores = {t.model: t.ex if strict else t.custom_ex for t in (overall if is_complete else ranking(state))}
    return {model: 1 + sum(other > score for other in scores.values()) for model, score in scores.items()}


def metric_mean(rows: Iterable[GridRow], model: str, name: str) -> float | None:
    """As a percentage, over the answers that were judged."""
    verdicts = (verdict for row in rows if (verdict := row.verdicts.get(model)))
    values = [value for verdict in verdicts if (value := verdict.metrics.get(name)) is not None]
    return 100 * sum(values) / len(values) if values else None
