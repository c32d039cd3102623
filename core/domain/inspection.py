"""Two queries to be looked at side by side, and what looking finds."""

from sqljury.core.domain.database import Database
from sqljury.core.domain.record import Record
from sqljury.core.domain.table import QueryFailure, ResultRef
from sqljury.core.domain.verdict import Pairing


class Exhibit(Record, frozen=True):
    sql: str = ""
    result: ResultRef | None = None
    packed: bytes | None = None  # None beside a result means that it was too large to store
    failure: QueryFailure | None = None


class Comparison(Record, frozen=True):
    left: Exhibit  # the gold, or another model
    right: Exhibit
    database: Database
    rules: frozenset[str]
    synonyms: dict[str, tuple[str, ...]] = {}
    pairings: tuple[Pairing, ...] = ()
    repaired: str | None = None
    may_connect: bool = False
