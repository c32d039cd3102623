"""Exact match: the two queries are the same text once both are normalised."""

from sqljury.core.metrics.trial import Trial


def score(trial: Trial) -> float:
    from sqljury.core.sqldiff.canonical import same_query

    return int(same_query(trial.gold, trial.answer, trial.schema))


def why_it_passes(trial: Trial) -> str:
    return "it reads the text and runs nothing"


def why_it_fails(trial: Trial) -> str:
    return "the answer is right, but written in another way"
