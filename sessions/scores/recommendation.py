"""Which model to use, and how sure the paired tests let us be, in words for a reader who knows no statistics."""

from collections.abc import Iterator, Mapping
from enum import Enum
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from sqljury.core.messages import Words, listed, msg, plural
from sqljury.sessions.scores.chance import LEVEL, Share, holm, paired_p
from sqljury.sessions.scores.plots import cost_per_thousand
from sqljury.sessions.scores.remarks import flattery
from sqljury.sessions.scores.tally import Measure, Results, Scores
from sqljury.sessions.wording import dollars

# On few questions even a wide gap could be chance, so only a model this near the leader is chosen for its price.
_NEAR_POINTS = 5
_LEAST_SAVING = 0.05


class Sureness(Enum):
    CLEAR = "clear"  # it beats every other model by more than chance
    PROVISIONAL = "provisional"  # so it does, but something other than chance could explain that
    AHEAD = "ahead"  # well ahead, but it could be chance
    CLOSE = "close"
    ALONE = "alone"  # there is no other model to hold it against
    NONE = "none"

    @property
    def label(self) -> Words:
        return _LABELS[self]

    @property
    def tone(self) -> str:
        return "good" if self is Sureness.CLEAR else "warning"


_LABELS = {
    Sureness.CLEAR: msg("A clear lead"),
    Sureness.PROVISIONAL: msg("A lead, with reservations"),
    Sureness.AHEAD: msg("Not sure yet"),
    Sureness.CLOSE: msg("No clear winner"),
    Sureness.ALONE: msg("No comparison"),
    Sureness.NONE: msg("No recommendation"),
}


class Recommendation(NamedTuple):
    sureness: Sureness
    headline: Words
    reasons: list[Words]
    choice: str = ""  # the column to use, if the figures point to one
    leader: str = ""  # the most accurate column
    level_with: tuple[str, ...] = ()  # the columns that the tests cannot tell from the leader
    behind: tuple[str, ...] = ()  # those that they can


def results_by_option(scores: Scores, measure: Measure = Measure.REVIEWED) -> dict[str, Results]:
    """Each option's results. A model in another context is another option, and a repeat is not."""
    return {model: scores.results(model, measure) for model in scores.models if model in scores.state.runs}


def recommendation(scores: Scores) -> Recommendation:
    """Weighs the models by custom EX with a person's overrides, whichever measure `scores` shows."""
    results = results_by_option(scores)
    most = max(len(one.judged) for one in results.values())
    if not scores.has.ranks:
        return _none(msg("This test shows whether a model can be reached, and not which is best."))
    if not most:
        return _none(msg("No answer has been judged, so no model can be recommended."))
    # One that was barely judged could lead on a handful of questions.
    models = [model for model, one in results.items() if 2 * len(one.judged) >= most]
    if not all(results[one].judged & results[other].judged for one, other in combinations(models, 2)):
        return _none(msg("The models were judged on different questions, so they cannot be compared."))
    if not any(results[model].passed for model in models):
        return _none(msg("No model answered any question correctly."))
    leader, *others = sorted(models, key=lambda model: -sum(_gap(results, model, other) for other in models))
    if not others:
        share = scores.tally(leader).share(Measure.REVIEWED)
        headline = msg("{model} was right on {share} of the questions.", model=leader, share=share.as_percent)
        alone = msg("There is no other model with enough judged answers, so this does not show that it is the best.")
        return Recommendation(Sureness.ALONE, headline, [_expected(leader, share), alone], leader=leader)
    beaten = _beaten_by(leader, results)
    level, behind = (tuple(model for model in others if (model in beaten) is side) for side in (False, True))
    if level:
        return _undecided(scores, results, leader, level)._replace(leader=leader, level_with=level, behind=behind)
    score = _score_against(leader, others[0], results)
    if doubts := list(_doubts(scores, results, leader, set(others))):
        headline = msg("{model} is the most accurate, but its lead is not settled.", model=leader)
        return Recommendation(Sureness.PROVISIONAL, headline, [score, *doubts], leader, leader, (), behind)
    headline = msg("{model} is the most accurate.", model=leader)
    sure = msg("Its lead is too large to be put down to chance.")
    return Recommendation(Sureness.CLEAR, headline, [score, sure], leader, leader, (), behind)


def _none(headline: Words) -> Recommendation:
    return Recommendation(Sureness.NONE, headline, [])


def _gap(results: Mapping[str, Results], one: str, other: str) -> Fraction:
    """By how many points the one leads the other, on the questions judged for both."""
    both = results[one].judged & results[other].judged
    return Fraction(100 * (len(results[one].passed & both) - len(results[other].passed & both)), len(both))


def _beaten_by(leader: str, results: Mapping[str, Results]) -> set[str]:
    """The models that it really beats. The leader was picked for its score, so every pair counts as a test."""
    tests = {}
    for (one, first), (other, second) in combinations(results.items(), 2):
        if first.judged & second.judged:
            wins = len((first.passed - second.passed) & second.judged)
            losses = len((second.passed - first.passed) & first.judged)
            tests[(one, other) if wins > losses else (other, one)] = paired_p(wins, losses)
    adjusted = zip(tests, holm(list(tests.values())), strict=True)
    return {loser for (winner, loser), p in adjusted if winner == leader and p < LEVEL}


def _doubts(scores: Scores, results: Mapping[str, Results], leader: str, others: set[str]) -> Iterator[Words]:
    """Yields what, besides chance, could explain a lead over all the others."""

    def holds(otherwise: Mapping[str, Results]) -> bool:
        return others <= _beaten_by(leader, otherwise)

    state = scores.state
    if leader in flattery(state):
        yield msg("Its score is flattered, since it wrote or was taught some of the correct answers.")
    if (before := state.before_edits()) and not holds(results_by_option(Scores(before))):
        yield msg("The lead is clear only since correct answers or rules were edited after the run.")
    if not holds(results_by_option(scores, Measure.CUSTOM_EX)):
        yield msg("The lead is clear only since a person changed some verdicts.")
    accepted = {model: results[model].passed | scores.tally(model).undecided for model in others}
    if not holds({model: one._replace(passed=accepted.get(model, one.passed)) for model, one in results.items()}):
        yield msg("Some answers wait for review. If they are accepted, the lead could be down to chance.")
    if any(scores.tally(model).waiting for model in results):
        yield msg("The run is not finished.")
    elif missing := [model for model in results if model != leader and model not in others]:
        yield msg("Too few answers were judged to compare it with {models}.", models=listed(missing))


def _undecided(scores: Scores, results: Mapping[str, Results], leader: str, level: tuple[str, ...]) -> Recommendation:
    runner_up = level[0]
    near = [leader, *(model for model in level if _gap(results, leader, model) <= _NEAR_POINTS)]
    chance = msg("A gap of this size could be chance. More questions could settle it.")
    if len(near) == 1:
        headline = msg("{model} is ahead, but that could be chance.", model=leader)
        return Recommendation(Sureness.AHEAD, headline, [_score_against(leader, runner_up, results), chance], leader)
    costs = {model: cost for model in near if (cost := cost_per_thousand(scores, model)) is not None}
    if unpriced := [model for model in near if model not in costs]:
        price = msg("Price cannot decide, since the cost of {models} is unknown.", models=listed(unpriced))
        choice = ""
    else:
        cheapest, next_cheapest = sorted(near, key=costs.__getitem__)[:2]
        choice = cheapest if costs[cheapest] < (1 - _LEAST_SAVING) * costs[next_cheapest] else ""
        other = next_cheapest if cheapest == leader or not choice else leader
        price = msg(
            "For 1,000 questions, {model} costs {cost} and {other} {other_cost}.",
            model=cheapest,
            cost=dollars(costs[cheapest]),
            other=other,
            other_cost=dollars(costs[other]),
        )
    if choice:
        headline = msg("Too close to call, and {model} is cheaper.", model=choice)
    else:
        headline = msg("Too close to call between {models}.", models=listed(near))
    rival = choice if choice not in ("", leader) else runner_up
    gap = [chance] if _gap(results, leader, rival) else []
    return Recommendation(Sureness.CLOSE, headline, [_score_against(leader, rival, results), *gap, price], choice)


def _score_against(leader: str, other: str, results: Mapping[str, Results]) -> Words:
    both = results[leader].judged & results[other].judged
    return plural(
        len(both),
        "Of {count} question, {model} got {right} right and {other} {other_right}.",
        "Of {count} questions, {model} got {right} right and {other} {other_right}.",
        model=leader,
        right=f"{results[leader].within(both).passes:,}",
        other=other,
        other_right=f"{results[other].within(both).passes:,}",
    )


def _expected(model: str, share: Share) -> Words:
    low, high = (f"{bound:.0f}%" for bound in share.interval)
    return msg(
        "On other questions like these, expect {model} to get {low} to {high} right.", model=model, low=low, high=high
    )
