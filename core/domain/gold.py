"""A gold: a query, or a table that somebody trusts."""

from collections.abc import Iterable
from enum import StrEnum
from itertools import islice

from sqljury.core.domain.record import Record
from sqljury.core.messages import Words, msg

_ROWS_QUOTED = 20


class CellType(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    MONEY = "money"
    PERCENT = "percent"
    BOOLEAN = "boolean"
    DATE = "date"
    TIMESTAMP = "timestamp"


class GoldColumn(Record, frozen=True):
    name: str
    cells: tuple[str, ...]  # as they were written
    type: CellType = CellType.TEXT
    plain: tuple[str, ...] = ()  # the cells as 1200.50 or 2025-01-31, and empty where missing, if that is another text


class GoldTable(Record, frozen=True):
    """The columns that count, with every cell, so that a session needs no file."""

    columns: tuple[GoldColumn, ...]
    file: str = ""  # as the suite names it
    entry: str = ""  # what the suite says under `gold`, as JSON, to write it back

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    @property
    def description(self) -> Words:
        """Where it came from. It quotes no cell, so it may stand where rows are left out."""
        if self.file:
            return msg("the table in {file}", file=self.file)
        if len(self.columns) == len(self.columns[0].cells) == 1:
            return msg("a given value")
        return msg("a given table")

    def __repr__(self) -> str:
        return f"<table {self.file} {self.names}>"


Gold = str | GoldTable


def sql_of(gold: Gold) -> str:
    """The gold's query. A table has none."""
    return gold if isinstance(gold, str) else ""


def queries_in(golds: Iterable[Gold]) -> tuple[str, ...]:
    return tuple(gold for gold in golds if isinstance(gold, str))


def text_of(gold: Gold, *, rows: bool = True) -> str:
    """What stands in place of a gold's SQL: the query, or comments that name the table and give its first rows."""
    if isinstance(gold, str):
        return gold
    lines = [str(gold.description)]
    if rows:
        lines += map(
            " | ".join, [gold.names, *islice(zip(*(c.cells for c in gold.columns), strict=True), _ROWS_QUOTED)]
        )
        lines += ["…"] * (len(gold.columns[0].cells) > _ROWS_QUOTED)
    return "\n".join(f"-- {line}" for line in "\n".join(lines).splitlines())


def trimmed(gold: Gold) -> Gold:
    return gold.strip() if isinstance(gold, str) else gold
