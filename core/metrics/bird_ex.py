"""BIRD's execution accuracy: the sets of rows are equal."""

from collections import Counter

from sqljury.core.metrics.scoring import TRUE_IS_ONE, Scoring


def score(scoring: Scoring) -> float:
    rows = scoring.rows()
    return int(rows is not None and set(rows[0]) == set(rows[1]))


def why_it_passes(scoring: Scoring) -> str:
    gold, answer = scoring.rows() or ([], [])
    if not gold:
        return "any two empty results match"
    if Counter(gold) != Counter(answer):
        return "it ignores repeated rows"
    return TRUE_IS_ONE if gold == answer else "it ignores the order of rows"


def why_it_fails(scoring: Scoring) -> str:
    return scoring.lacks_rules("tie_order", "duplicate_rows")
