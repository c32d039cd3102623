"""What a metric is given."""

from collections.abc import Callable
from typing import NamedTuple

from sqljury.core.compare.result import Result
from sqljury.core.compare.stored import StoredResult
from sqljury.core.domain.database import Schema
from sqljury.core.domain.gold import Gold, GoldTable
from sqljury.core.domain.table import QueryFailure, Row, Table
from sqljury.core.domain.verdict import Verdict
from sqljury.core.messages import Words, listed, msg
from sqljury.core.sql.ties import has_outer_order

Run = Callable[[str], Table | QueryFailure]

TRUE_IS_ONE = msg("it compares values as Python does, where true is 1")


class Scoring(NamedTuple):
    gold: Gold
    answer: str
    verdict: Verdict
    run: Run
    schema: Schema
    ordered: bool | None = None  # what the case says

    @property
    def is_ordered(self) -> bool:
        if self.ordered is None:
            return isinstance(self.gold, str) and has_outer_order(self.gold, self.schema.dialect)
        return self.ordered

    def rows(self, rewrite: Callable[[str], str] = str) -> tuple[list[Row], list[Row]] | None:
        """The gold's rows and the answer's as plain Python compares them, or None if either fails."""
        if not isinstance(answer := self.run(rewrite(self.answer)), Table):
            return None
        if isinstance(self.gold, GoldTable):  # its cells have no types, so values are compared as EX does
            found = Result(self.answer, answer, self.schema)
            return list(StoredResult(self.gold, self.schema).read_beside(found).rows), list(found.rows)
        gold = self.run(rewrite(self.gold))
        return (_hashable(list(gold.rows)), _hashable(list(answer.rows))) if isinstance(gold, Table) else None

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
