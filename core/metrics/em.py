"""Exact match: the two queries are the same text once both are normalised."""

from sqljury.core.domain.gold import sql_of
from sqljury.core.messages import Words, msg
from sqljury.core.metrics.scoring import Scoring


def score(scoring: Scoring) -> float:
    from sqljury.core.sqldiff.normal_form import same_query

    return int(same_query(sql_of(scoring.gold), scoring.answer, scoring.schema))


def why_it_passes(scoring: Scoring) -> Words:
    return msg("it reads the text and runs nothing")


def why_it_fails(scoring: Scoring) -> Words:
    return msg("the answer is right, but written in another way")
