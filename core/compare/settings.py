"""What a suite and a case say about judging."""

from functools import lru_cache
from typing import NamedTuple

from sqljury.core.compare.result import Result
from sqljury.core.domain.database import Database
from sqljury.core.domain.names import DEFAULT_RULES
from sqljury.core.sql.column_names import Synonyms


class Settings(NamedTuple):
    rules: frozenset[str] = DEFAULT_RULES
    ordered: bool | None = None
    synonyms: Synonyms = Synonyms({})
    timezone: str = "UTC"
    question: str = ""

    @classmethod
    def of(
        cls,
        database: Database,
        rules: frozenset[str],
        synonyms: dict[str, tuple[str, ...]],
        ordered: bool | None = None,
        question: str = "",
    ) -> "Settings":
        return cls(rules, ordered, _synonyms(*synonyms.items()), database.source.timezone, question)

    def order_counts(self, gold: Result) -> bool:
        return len(gold) > 1 and (gold.is_ordered if self.ordered is None else self.ordered)


@lru_cache(maxsize=8)  # a suite's cases share them
def _synonyms(*declared: tuple[str, tuple[str, ...]]) -> Synonyms:
    return Synonyms(dict(declared))
