"""What running a query gives."""

from typing import Any

from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.record import Record
from sqljury.core.messages import Words

Row = tuple[Any, ...]


class Table(Record, frozen=True):
    """Values are as the driver returned them, or of the types in values.py. Names may repeat, so work by position."""

    columns: tuple[str, ...]
    rows: list[Row]


class QueryFailure(Record, frozen=True):
    outcome: Outcome
    message: Words
    position: int | None = None  # offset of the fault in the SQL, in characters

    @property
    def first_line(self) -> Words:
        """An engine's own message may go on to quote the query."""
        return self.message.partition("\n")[0] if isinstance(self.message, str) else self.message


class ResultRef(Record, frozen=True):
    """A table whose rows are stored apart, once, under `digest`."""

    digest: str
    columns: tuple[str, ...]
    row_count: int
    is_all_zero: bool = False  # it has rows, and every cell is 0, false or NULL
