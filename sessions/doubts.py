"""What the models' results put in doubt: golds that most of them disagree with, and difficulty labels."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import accumulate
from math import isclose
from typing import NamedTuple

from sqljury.core.domain.outcome import Outcome
from sqljury.core.messages import tr
from sqljury.sessions.state import GridRow, State
from sqljury.suites.judgements import is_confirmed


def dissenters(state: State, row: GridRow) -> tuple[str, ...]:
    """The models that agree with each other against the gold, if they are most of those judged."""
    if not row.ruling or not row.ruling.groups or row.ruling.gold_failure or is_confirmed(row.case):
        return ()
    # A model that is run three times still has one vote.
    voter = {column.name: column.profile.name for column in state.plan.columns}
    judged = {voter[model] for model, verdict in row.verdicts.items() if verdict.outcome.judged}
    for alike in row.ruling.groups:
        # An answer that needs review has the gold's figures, so it is no vote against them.
        if not (group := tuple(model for model in alike if not row.needs_review(model))):
            continue
        if not row.case.at(row.turn_of(group[0])).golds:
            continue
        verdict, votes = row.verdicts.get(group[0]), len({voter[model] for model in group})
        result = verdict.result if verdict else None
        # Most mistakes end in finding nothing, be it no rows, a count of 0 or a NULL sum. Agreeing on it shows little.
        if votes >= 2 and 2 * votes > len(judged) and result and result.row_count and not result.is_all_zero:
            return group
    return ()


def gold_doubt(state: State, row: GridRow) -> str:
    """Why this question's gold should be checked, or nothing."""
    if row.ruling and row.ruling.gold_failure and row.ruling.gold_failure.outcome.judged:
        broken = next((n for n, one in enumerate(row.ruling.turns) if one.gold_failure), 0)
        return _of_turn(row, broken, tr("the gold does not run"))
    if group := dissenters(state, row):
        judged = sum(verdict.outcome.judged for verdict in row.verdicts.values())
        doubt = tr("{some} of {all} models agree with each other against the gold", some=len(group), all=judged)
        return _of_turn(row, row.turn_of(group[0]), doubt)
    return ""


def _of_turn(row: GridRow, turn: int, doubt: str) -> str:
    return tr("{doubt} in turn {turn}", doubt=doubt, turn=turn + 1) if row.case.then else doubt


def agreeing(state: State, row: GridRow) -> list[list[str]]:
    """The judged models in groups with equal results, the largest first. With a gold, those that pass lead."""
    others = [model for model in state.models if model in row.verdicts and not row.verdicts[model].custom_ex]
    groups = [[model for model in group if model in others] for group in (row.ruling.groups if row.ruling else ())]
    groups += [[model] for model in others if not any(model in group for group in groups)]
    passing = [model for model in state.models if model in row.verdicts and model not in others]
    return ([passing] if row.case.golds or passing else []) + sorted(filter(None, groups), key=len, reverse=True)


_SCALES = (
    ("easy", "medium", "hard"),
    ("easy", "medium", "hard", "extra"),
    ("simple", "moderate", "challenging"),
    ("low", "medium", "high"),
    ("易", "中", "難"),
    ("初級", "中級", "上級"),
    ("簡単", "普通", "難しい"),
    ("低", "中", "高"),
)


_SURE_ENOUGH = 2 / 3  # a label is suggested when it is twice as likely as all the others together
_DECIDED: dict[Outcome, bool] = {
    one: one is Outcome.PASS for one in Outcome if one.judged and one is not Outcome.NEEDS_REVIEW
}
_STEPS = 40  # in each label's band, to add up the chance


class Suggestion(NamedTuple):
    """What the models' results say of a question's difficulty. Its own label has no part in that."""

    row: GridRow
    passes: float  # how many models pass. One that was run several times counts once, by its share of passes
    judged: int
    chances: Mapping[str, float]  # that each label is the right one, the easiest first
    likely: Sequence[str]  # the fewest labels that are sure enough to hold the right one

    @property
    def label(self) -> str | None:
        """The label to suggest, or None if the results cannot tell."""
        return self.likely[0] if len(self.likely) == 1 else None

    @property
    def differs(self) -> bool:
        return self.label not in (None, self.row.case.difficulty)


def scale(state: State) -> list[str]:
    """Returns the difficulties, the easiest first. Those on no known scale keep their numbers' or the suite's order."""
    used = list(dict.fromkeys(label for case in state.plan.suite.cases if (label := case.difficulty)))
    spelling = {label.lower(): label for label in used}
    for known in _SCALES:
        if spelling.keys() <= set(known):
            return [spelling.get(label, label) for label in known]
    return sorted(used, key=_number) if all(map(_number, used)) else used


def suggestions(state: State, rows: Iterable[GridRow]) -> list[Suggestion]:
    """Weighs each question's difficulty. Labels to change come first, and then the least likely of the others."""
    labels, found = tuple(scale(state)), []
    profiles = {column.name: column.profile.name for column in state.plan.columns}
    weigh = cache(partial(_weighed, labels, list(profiles.values())))  # many questions have the same results
    for row in rows:
        results = {model: _DECIDED.get(verdict.outcome) for model, verdict in row.verdicts.items()}
        results |= {model: review.passed for model, review in row.reviews.items() if review.passed is not None}
        if (evidence := weigh(tuple(map(results.get, profiles)))) and not gold_doubt(state, row):
            found.append(Suggestion(row, *evidence))
    return sorted(found, key=lambda one: (not one.differs, one.chances.get(one.row.case.difficulty or "", 0)))


def _weighed(
    labels: tuple[str, ...], models: list[str], results: tuple[bool | None, ...]
) -> tuple[float, int, Mapping[str, float], Sequence[str]] | None:
    by_model: dict[str, list[bool]] = {}
    for model, passed in zip(models, results, strict=True):
        if passed is not None:
            by_model.setdefault(model, []).append(passed)
    passes = round(sum([sum(own) / len(own) for own in by_model.values()]), 6)
    return (passes, len(by_model), *_chances(passes, len(by_model), labels)) if by_model else None


@lru_cache(maxsize=1024)
def _chances(passes: float, judged: int, labels: tuple[str, ...]) -> tuple[Mapping[str, float], Sequence[str]]:
    """Each label has an equal band of the failure rate. Before any result, every rate is taken to be as likely."""
    rates = [(step + 0.5) / (len(labels) * _STEPS) for step in range(len(labels) * _STEPS)]
    weights = [rate ** (judged - passes) * (1 - rate) ** passes for rate in rates]
    chances = {label: sum(weights[n * _STEPS : (n + 1) * _STEPS]) / sum(weights) for n, label in enumerate(labels)}
    falling = sorted(chances.values(), reverse=True)
    least = next(chance for chance, total in zip(falling, accumulate(falling), strict=True) if total >= _SURE_ENOUGH)
    return chances, [label for label, chance in chances.items() if chance > least or isclose(chance, least)]


def _number(label: str) -> tuple[int, ...]:
    digits = "".join(filter(str.isdecimal, label))
    return (int(digits),) if digits else ()
