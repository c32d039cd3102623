"""Each model's score, counted as docs/reference/scores.md says."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import compress
from typing import NamedTuple

from sqljury.core.domain.model import ModelKind
from sqljury.core.domain.outcome import Outcome
from sqljury.core.messages import Words, msg
from sqljury.sessions.scores.chance import Share
from sqljury.sessions.state import GridRow, State
from sqljury.sessions.wording import HELD_BACK

_JUDGED = frozenset(outcome for outcome in Outcome if outcome.judged)


class Measure(Enum):
    """A way to count passes. Its value is the ending of the filter's `passes` and `fails`."""

    CUSTOM_EX = ""
    EX = "_ex"
    REVIEWED = "_reviewed"


class Results(NamedTuple):
    """Who passed what, as sets of rows, so that any slice of a score is one intersection."""

    passed: set[GridRow]
    judged: set[GridRow]

    def within(self, rows: set[GridRow]) -> Share:
        return Share(len(rows & self.passed), len(rows & self.judged))


class Tally:
    """One model's verdicts on some questions. Every count of passes comes from here."""

    def __init__(self, rows: Sequence[GridRow], model: str) -> None:
        self.model = model
        self._rows, self._cells = list(rows), [row.verdicts.get(model) for row in rows]
        self._verdicts = verdicts = list(filter(None, self._cells))
        reviews = [(row, row.reviews[model]) for row in rows if row.reviews and model in row.reviews]
        self._overrides = {row: review.passed for row, review in reviews if review.passed is not None}
        self.outcomes = Counter([verdict.outcome for verdict in verdicts])
        self.custom_ex, self.ex = self.outcomes[Outcome.PASS], sum([verdict.ex for verdict in verdicts])
        self.judged = sum(self.outcomes[outcome] for outcome in _JUDGED)
        self.unjudged, self.waiting = len(verdicts) - self.judged, len(rows) - len(verdicts)
        self.overrides = len(self._overrides)
        to_review, answered = Outcome.NEEDS_REVIEW, compress(self._rows, self._cells)
        marked = compress(answered, [v.outcome is to_review for v in verdicts]) if self.outcomes[to_review] else ()
        self.undecided = {row for row in marked if row.is_undecided(model)}

    @cached_property
    def endings(self) -> Counter[str]:
        """The outcomes, with what the gate held back apart from what was unreachable."""
        held_back = sum(verdict.held_back for verdict in self._verdicts) if self.unjudged else 0
        found = Counter({outcome.value: count for outcome, count in self.outcomes.items()})
        return found - Counter({Outcome.UNREACHABLE.value: held_back}) + Counter({HELD_BACK: held_back})

    @cached_property
    def results(self) -> dict[Measure, Results]:
        """The questions behind the counts. The grid counts after every change, and needs none of these."""
        answered, passing = list(compress(self._rows, self._cells)), Outcome.PASS
        passed = set(compress(answered, [verdict.outcome is passing for verdict in self._verdicts]))
        strict = set(compress(answered, [verdict.ex for verdict in self._verdicts]))
        judged = set(compress(answered, [verdict.outcome in _JUDGED for verdict in self._verdicts]))
        reviewed = passed - self._overrides.keys() | {row for row, passes in self._overrides.items() if passes}
        return {
            Measure.CUSTOM_EX: Results(passed, judged),
            Measure.EX: Results(strict, judged),
            Measure.REVIEWED: Results(reviewed, judged | self._overrides.keys()),
        }

    def share(self, measure: Measure) -> Share:
        if measure is Measure.REVIEWED and self.overrides:
            return Share(*map(len, self.results[measure]))
        return Share(self.ex if measure is Measure.EX else self.custom_ex, self.judged)

    def percent(self, passes: int) -> float | None:
        return Share(passes, self.judged).percent


def scored_rows(state: State) -> list[GridRow]:
    """Returns the questions that count. One typed on the spot counts once it has a gold."""
    rows = state.rows.values()
    return [row for row in rows if row.case.has_right_answer] if state.has.golds else list(rows)


def ranking(state: State, *, strict: bool = False) -> list[Tally]:
    """Returns each model's tally on the questions judged for all, the best first. `strict` ranks by EX."""
    rows = scored_rows(state)
    tallies = [found for model in state.models if (found := Tally(rows, model)).judged]
    if any(found.judged < len(rows) for found in tallies):
        judged = set(rows).intersection(*(found.results[Measure.CUSTOM_EX].judged for found in tallies))
        common = [row for row in rows if row in judged]
        tallies = [Tally(common, found.model) for found in tallies if common]
    return sorted(tallies, key=lambda t: (-t.ex, -t.custom_ex) if strict else (-t.custom_ex, -t.ex))


def ranks(state: State, overall: list[Tally], *, strict: bool = False) -> dict[str, int]:
    """Each ranked model's place in its variant; equal scores share one. `overall` has tallies on all scored rows."""
    is_complete = not any(found.waiting or found.unjudged for found in overall)
    scores = {t.model: t.ex if strict else t.custom_ex for t in (overall if is_complete else ranking(state))}
    places: dict[str, int] = {}
    for group in rivals(state):
        if len(group) > 1 or not state.plan.is_varied:
            own = {model: scores[model] for model in group if model in scores}
            places |= {model: 1 + sum(other > score for other in own.values()) for model, score in own.items()}
    return places


def rivals(state: State) -> list[list[str]]:
    """The columns of each context and prompt, which are ranked together. Predictions stand with the first."""
    groups: dict[tuple[str, str], list[str]] = {}
    for column in sorted(state.plan.columns, key=lambda column: column.profile.kind is ModelKind.PREDICTIONS):
        own = column.prompt, column.context
        is_given = column.profile.kind is ModelKind.PREDICTIONS
        groups.setdefault(next(iter(groups), own) if is_given else own, []).append(column.name)
    return list(groups.values())


def metric_mean(rows: Iterable[GridRow], model: str, name: str) -> float | None:
    """Returns a metric's mean as a percentage, over the answers that were judged."""
    verdicts = (verdict for row in rows if (verdict := row.verdicts.get(model)))
    values = [value for verdict in verdicts if (value := verdict.metrics.get(name)) is not None]
    return 100 * sum(values) / len(values) if values else None


@dataclass(eq=False)
class Scores:
    """A session's scores at one moment. Each part is worked out when it is first asked for."""

    state: State
    measure: Measure = Measure.CUSTOM_EX
    original_labels: bool = False
    clauses: Mapping[str, Sequence[str]] | None = None  # by case; None until the golds have been parsed

    def __post_init__(self) -> None:
        self.rows, self.has = scored_rows(self.state), self.state.has

    @cached_property
    def ranked(self) -> list[Tally]:
        """The tallies on the questions judged for every model, the best first."""
        return ranking(self.state, strict=self.measure is Measure.EX)

    @cached_property
    def models(self) -> list[str]:
        """The models, variant by variant, and the best first."""
        best_first = dict.fromkeys([found.model for found in self.ranked] + self.state.models)
        return [model for group in rivals(self.state) for model in best_first if model in group]

    @cached_property
    def tallies(self) -> list[Tally]:
        whole = {found.model: found for found in self.ranked if found.judged == len(self.rows)}
        return [whole.get(model) or Tally(self.rows, model) for model in self.models]

    @cached_property
    def measures(self) -> list[Measure]:
        """The measures that say something different of this session."""
        overridden = any(found.overrides for found in self.tallies)
        wanted = {Measure.CUSTOM_EX: True, Measure.EX: self.has.golds, Measure.REVIEWED: overridden}
        return [measure for measure, has in wanted.items() if has]

    def name_of(self, measure: Measure) -> Words:
        if measure is Measure.CUSTOM_EX:
            return msg("custom EX") if self.has.golds else msg("pass rate")
        return "EX" if measure is Measure.EX else msg("reviewed score")

    def tally(self, model: str) -> Tally:
        return self.tallies[self.models.index(model)]

    def results(self, model: str, measure: Measure | None = None) -> Results:
        return self.tally(model).results[measure or self.measure]
