"""What running a query gives."""

from collections.abc import Iterator, Sequence
from operator import eq, itemgetter
from typing import Any

from sqljury.core.domain.bulk import Values, compact, is_long
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.record import Record
from sqljury.core.messages import Words

Row = tuple[Any, ...]


class ByColumn(Sequence[Row]):
    """Rows that are kept as columns, which takes a fraction of the memory when they are many."""

    def __init__(self, *columns: Values) -> None:
        self.columns = columns

    def __len__(self) -> int:
        return len(self.columns[0])

    def __getitem__(self, at: Any) -> Any:
        found = tuple(column[at] for column in self.columns)
        return list(zip(*found, strict=True)) if isinstance(at, slice) else found

    def __iter__(self) -> Iterator[Row]:
        return zip(*self.columns, strict=True)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, ByColumn):
            return self.columns == other.columns
        return isinstance(other, list) and len(self) == len(other) and all(map(eq, self, other))

    __hash__ = None  # type: ignore[assignment]


def rows_of(columns: Sequence[Values]) -> Sequence[Row]:
    return ByColumn(*columns) if columns and is_long(columns[0]) else list(zip(*columns, strict=True))


def column_of(rows: Sequence[Row], position: int) -> Values:
    return rows.columns[position] if isinstance(rows, ByColumn) else compact(tuple(map(itemgetter(position), rows)))


class Table(Record, frozen=True):
    """Values are as the driver returned them, or of the types in values.py. Names may repeat, so work by position."""

    columns: tuple[str, ...]
    rows: Sequence[Row]  # a list, unless an engine has fetched very many


class QueryFailure(Record, frozen=True):
    outcome: Outcome
    message: Words
    position: int | None = None  # offset of the fault in the SQL, in characters

    @property
    def first_line(self) -> Words:
        """An engine's own message may go on to quote the query."""
        return self.message.partition("\n")[0] if isinstance(self.message, str) else self.message

    @property
    def without_quote(self) -> str:
        """The message without the line of the query that an engine quotes, for a screen that marks that place."""
        return str(self.message).partition("\n\nLINE ")[0]


class ResultRef(Record, frozen=True):
    """A table whose rows are stored apart, once, under `digest`."""

    digest: str
    columns: tuple[str, ...]
    row_count: int
    is_all_zero: bool = False  # it has rows, and every cell is 0, false or NULL
