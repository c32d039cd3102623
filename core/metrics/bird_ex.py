"""BIRD's execution accuracy: the sets of rows are equal."""

from collections import Counter

from sqljury.core.messages import Words, msg
from sqljury.core.metrics.scoring import TRUE_IS_ONE, Scoring


def score(scoring: Scoring) -> float:
    rows = scoring.rows()
    return int(rows is not None and (rows[0] == rows[1] or set(rows[0]) == set(rows[1])))


def why_it_passes(scoring: Scoring) -> Words:
    gold, answer = scoring.rows() or ([], [])
    if not gold:
        return msg("any two empty results match")
    if Counter(gold) != Counter(answer):
        return msg("it ignores repeated rows")
    return TRUE_IS_ONE if gold == answer else msg("it ignores the order of rows")


def why_it_fails(scoring: Scoring) -> Words:
    return scoring.lacks_rules("tie_order", "duplicate_rows")
