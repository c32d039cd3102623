"""How an answer's result was laid out to be compared. It holds positions and no values, so a verdict can keep it."""

from typing import Literal

from sqljury.core.domain.record import Record

NO_ROW = -1


class ViewColumn(Record, frozen=True):
    name: str
    sources: tuple[int, ...]  # the answer's columns that it is made of
    # The sources' cells joined; one source after the other, row by row; or the names of those in turn.
    kind: Literal["cells", "stacked", "headings"] = "cells"
    rows: tuple[int, ...] = ()  # the answer's row for each cell, where that is not the view's
    branch: int | None = None  # the branch of a UNION that all its cells come from
    gold: int = 0
    read_as: tuple[int, ...] = ()  # for each cell, a row whose value in that gold column it stands for


class View(Record, frozen=True):
    columns: tuple[ViewColumn, ...]
    rows: tuple[int, ...] = ()  # the answer's row for each row, if they differ
    set_aside: tuple[int, ...] = ()  # rows that are not compared, such as a total
    paired: tuple[tuple[int, int], ...] = ()  # the gold's columns, each with one of the view's
