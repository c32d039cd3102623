"""What a metric is given."""

from collections.abc import Callable
from typing import NamedTuple

from sqljury.core.domain.cells import listed
from sqljury.core.domain.database import Schema
from sqljury.core.domain.table import QueryFailure, Row, Table
from sqljury.core.domain.verdict import Verdict

Run = Callable[[str], Table | QueryFailure]


class Trial(NamedTuple):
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

    @property
    def lacks_rules(self) -> str:
        if self.verdict.rules:
            return f"it has nothing like {listed(list(self.verdict.rules))}"
        return "it compares values as Python does, where NaN is not NaN and a decimal is not a float"


def _hashable(rows: list[Row]) -> list[Row]:
    # The published scorers never meet lists and structs.
    try:
        hash(tuple(rows))
    except TypeError:
        return [tuple(repr(value) if isinstance(value, list | dict) else value for value in row) for row in rows]
    return rows
