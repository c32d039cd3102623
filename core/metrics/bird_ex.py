"""BIRD's execution accuracy: the sets of rows are equal."""

from sqljury.core.metrics.trial import Trial


def score(trial: Trial) -> float:
    rows = trial.rows()
    return int(rows is not None and set(rows[0]) == set(rows[1]))


def why_it_passes(trial: Trial) -> str:
    gold, answer = trial.rows() or ([], [])
    if not gold:
        return "any two empty results match"
    return "it ignores repeated rows" if len(gold) != len(answer) else "it ignores the order of rows, and repeats"


def why_it_fails(trial: Trial) -> str:
    return trial.lacks_rules
