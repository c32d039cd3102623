"""BIRD's execution accuracy: the sets of rows are equal."""

from collections import Counter

from sqljury.core.metrics.trial import TRUE_IS_ONE, Trial


def score(trial: Trial) -> float:
    rows = trial.rows()
    return int(rows is not None and set(rows[0]) == set(rows[1]))


def why_it_passes(trial: Trial) -> str:
    gold, answer = trial.rows() or ([], [])
    if not gold:
        return "any two empty results match"
    if Counter(gold) != Counter(answer):
        return "it ignores repeated rows"
    return TRUE_IS_ONE if gold == answer else "it ignores the order of rows"


def why_it_fails(trial: Trial) -> str:
    return trial.lacks_rules("tie_order", "duplicate_rows")
