"""Each model's score, counted as docs/scores.md says."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.verdict import Verdict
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


_JUDGED = frozenset(outcome for outcome in Outcome if outcome.judged)


def is_held_back(verdict: Verdict | None) -> bool:
    return verdict is not None and verdict.held_back


class Measure(StrEnum):
    CUSTOM_EX = "custom EX"
    EX = "EX"
    REVIEWED = "reviewed"

    @property
    def key_ending(self) -> str:
        """Of the filter's `passes` and `fails`."""
        return "" if self is Measure.CUSTOM_EX else f"_{self.lower()}"


class Results(NamedTuple):
    passed: set[GridRow]
    judged: set[GridRow]

    def within(self, rows: set[GridRow]) -> Share:
        return Share(len(rows & self.passed), len(rows & self.judged))


class Scores:
    """A state at one moment. Each part is worked out when it is first asked for."""

    def __init__(
        self,
        state: State,
        measure: Measure = Measure.CUSTOM_EX,
        *,
        original_labels: bool = False,
        clauses: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.state, self.measure, self.original_labels = state, measure, original_labels
        self.clauses = clauses  # by case; None until the golds have been parsed
        self.rows = scored_rows(state)
        self.has = state.has
        self._results: dict[tuple[str, Measure], Results] = {}

    @cached_property
    def ranked(self) -> list[Tally]:
        """On the questions judged for every model."""
        return ranking(self.state, strict=self.measure is Measure.EX)

    @cached_property
    def models(self) -> list[str]:
        """The best first."""
        return list(dict.fromkeys([found.model for found in self.ranked] + self.state.models))

    @cached_property
    def tallies(self) -> list[Tally]:
        whole = {found.model: found for found in self.ranked if found.judged == len(self.rows)}
        return [whole.get(model) or tally(self.rows, model) for model in self.models]

    @cached_property
    def measures(self) -> list[Measure]:
        """Those that say something different of this session."""
        overridden = any(review.passed is not None for row in self.rows for review in row.reviews.values())
        return [Measure.CUSTOM_EX, *[Measure.EX] * self.has.golds, *[Measure.REVIEWED] * overridden]

    def endings(self, found: Tally) -> dict[tuple[Outcome, str], int]:
        """A model's outcomes with their labels. What the gate held back is stored as unreachable."""
        counts = {(outcome, outcome.label): n for outcome, n in found.outcomes.most_common()}
        if found.outcomes[lost := Outcome.UNREACHABLE]:
            counts[lost, "held back"] = sum(is_held_back(row.verdicts.get(found.model)) for row in self.rows)
            counts[lost, lost.label] -= counts[lost, "held back"]
        return {ending: n for ending, n in counts.items() if n}

    def name_of(self, measure: Measure) -> str:
        if measure is Measure.REVIEWED:
            return "reviewed score"
        return measure.value if self.has.golds else "pass rate"

    def results(self, model: str, measure: Measure | None = None) -> Results:
        key = (model, measure or self.measure)
        if key not in self._results:
            self._results[key] = self._find(*key)
        return self._results[key]

    def _find(self, model: str, measure: Measure) -> Results:
        if measure is Measure.CUSTOM_EX:
            outcomes = {row: verdict.outcome for row in self.rows if (verdict := row.verdicts.get(model))}
            passing = Outcome.PASS
            return Results(
                {row for row, outcome in outcomes.items() if outcome is passing},
                {row for row, outcome in outcomes.items() if outcome in _JUDGED},
            )
        passed, judged = self.results(model, Measure.CUSTOM_EX)
        if measure is Measure.EX:
            return Results({row for row in passed if row.verdicts[model].ex}, judged)
        reviewed = {row: row.reviewed_pass(model) for row in self.rows if model in row.reviews}
        return Results(
            passed - reviewed.keys() | {row for row, word in reviewed.items() if word},
            judged | {row for row, word in reviewed.items() if word is not None},
        )
