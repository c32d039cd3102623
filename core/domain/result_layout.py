"""Two results lined up for showing side by side."""

from enum import IntEnum

from sqljury.core.domain.record import Record

ABSENT = -1  # in place of a row that one side lacks


class CellMark(IntEnum):
    SAME = 0
    NORMALISED = 1  # equal once a rule has applied
    CHANGED = 2
    ONLY = 3  # its row or column is on this side alone


class ShownColumn(Record, frozen=True):
    name: str
    cells: list[str | None]  # by row; None is NULL
    numeric: bool = False
    normalised: list[str | None] | None = None
    marks: bytes | None = None  # a CellMark for each line; None for a column that has no partner
    stands_for: str = ""  # the other side's column, where the name is another


class Side(Record, frozen=True):
    columns: tuple[ShownColumn, ...]  # those with a partner first, in the same order on both sides
    rows: list[int]  # the row on each line
    row_count: int

    def is_alone_at(self, line: int) -> bool:
        """Whether the other side lacks the row on this line. It may have a row of its own there."""
        marks = self.columns[0].marks if self.columns else None
        return marks is None or marks[line] == CellMark.ONLY


class Layout(Record, frozen=True):
    """A side is None when its query gave no result."""

    left: Side | None = None
    right: Side | None = None
    differences: list[int] = []  # lines with a missing, extra or changed row

    @property
    def line_count(self) -> int:
        side = self.left or self.right
        return len(side.rows) if side else 0
