"""The scale of a suite's difficulties, and the label that the models' results suggest for each question."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import accumulate
from math import isclose
from typing import NamedTuple

from sqljury.core.domain.outcome import Outcome
from sqljury.sessions.doubts import gold_doubt
from sqljury.sessions.state import GridRow, State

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
