"""What a metric is given."""

from collections.abc import Callable
from typing import NamedTuple

from sqljury.core.domain.database import Schema
from sqljury.core.domain.table import QueryFailure, Row, Table
from sqljury.core.domain.verdict import Verdict
from sqljury.core.messages import Words, listed, msg

Run = Callable[[str], Table | QueryFailure]

TRUE_IS_ONE = msg("it compares values as Python does, where true is 1")


class Scoring(NamedTuple):
    gold: str
    answer: str
    verdict: Verdict
    run: Run
    schema: Schema

    def rows(self, rewrite: Callable[[str], str] = str) -> tuple[list[Row], list[Row]] | None:
        """The gold's rows and the answer's as plain Python compares them, or None if either fails."""
        gold, answer = self.run(rewrite(self.gold)), self.run(rewrite(self.answer))
        if isinstance(gold, Table) and isinstance(answer, Table):
            return _hashable(gold.rows), _hashable(answer.rows)
        return None

    def lacks_rules(self, *has: str) -> Words:
        """Why a metric fails a pass, given the rules that it has something like."""
        if lacking := [rule for rule in self.verdict.rules if rule not in has]:
            return msg("it has nothing like {rules}", rules=listed(lacking))
        return msg("it compares values as Python does, where NaN is not NaN and a decimal is not a float")


def _hashable(rows: list[Row]) -> list[Row]:
    # The published scorers never meet lists and structs.
    try:
        hash(tuple(rows))
    except TypeError:
        return [
            tuple(repr(value) if isinstance(value, list | dict | tuple) else value for value in row) for row in rows
        ]
    return rows
