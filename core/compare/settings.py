"""What a suite and a case say about judging."""

from typing import NamedTuple

from sqljury.core.compare.result import Result
from sqljury.core.domain.names import DEFAULT_RULES
from sqljury.core.sql.column_names import Synonyms


class Settings(NamedTuple):
    rules: frozenset[str] = DEFAULT_RULES
    ordered: bool | None = None
    synonyms: Synonyms = Synonyms({})
    timezone: str = "UTC"

    def order_counts(self, gold: Result) -> bool:
        return len(gold) > 1 and (gold.is_ordered if self.ordered is None else self.ordered)
