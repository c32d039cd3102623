"""A suite's difficulty labels, and the label that each question's pass rate suggests."""

from collections.abc import Iterable
from typing import NamedTuple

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


class Suggestion(NamedTuple):
    row: GridRow
    passes: int
    judged: int
    label: str
    mismatch: float  # how far the failure rate lies outside the band of the question's label


def scale(state: State) -> list[str]:
    """The easiest first. Labels that are on no known scale keep their numbers' or the suite's order."""
    used = list(dict.fromkeys(label for case in state.plan.suite.cases if (label := case.difficulty)))
    spelling = {label.lower(): label for label in used}
    for known in _SCALES:
        if spelling.keys() <= set(known):
            return [spelling.get(label, label) for label in known]
    return sorted(used, key=_number) if all(map(_number, used)) else used


def suggestions(state: State, rows: Iterable[GridRow]) -> list[Suggestion]:
    """The largest mismatch first. Each label takes an equal band of the failure rate."""
    labels, found = scale(state), []
    for row in rows:
        results = [passed for model in state.models if (passed := row.reviewed_pass(model)) is not None]
        if not results or gold_doubt(state, row):
            continue
        position = len(labels) * results.count(False) / len(results)
        band = min(int(position), len(labels) - 1)
        mismatch = float(len(labels))
        if row.case.difficulty in labels:
            own = labels.index(row.case.difficulty)
            mismatch = max(own - position, position - own - 1, 0)
            band = band if mismatch else own
        found.append(Suggestion(row, sum(results), len(results), labels[band], mismatch))
    return sorted(found, key=lambda suggestion: -suggestion.mismatch)


def _number(label: str) -> tuple[int, ...]:
    digits = "".join(filter(str.isdecimal, label))
    return (int(digits),) if digits else ()
