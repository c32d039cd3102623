"""Makes golds from what a program passes: SQL, a CSV file, a number, rows or a data frame, or a list of these."""

import os
from collections.abc import Iterable, Mapping
from numbers import Number
from pathlib import Path
from typing import Any

from sqljury.core.domain.cells import shown
from sqljury.core.domain.gold import Gold
from sqljury.core.domain.table import Table
from sqljury.core.errors import SqlJuryError
from sqljury.core.gold_tables.read import GivenRow, csv_sheet, given_sheet, is_a_figure, names_a_table
from sqljury.core.messages import msg

_PLACE = msg("The argument gold cannot be used")


def golds_from(given: Any, encoding: str | None = None) -> tuple[Gold, ...]:
    """A list of rows is one table. Any other list holds alternatives."""
    if not _is_list(given):
        return (_gold(given, encoding),)
    items = [list(item) if _is_list(item) else item for item in given]
    if items and all(map(_is_row, items)):
        return (_gold(items, encoding),)
    return tuple(_gold(item, encoding) for item in items)


def _gold(given: Any, encoding: str | None) -> Gold:
    if isinstance(given, str | os.PathLike):
        text = os.fsdecode(given).encode(errors="replace").decode()
        if names_a_table(text):
            return csv_sheet(Path(given), encoding).gold(file=Path(text).name)
        return given_sheet([text], (), _PLACE).gold() if is_a_figure(text) else text
    names: Iterable[object] = ()
    rows = given
    if isinstance(given, Table):
        names, rows = given.columns, given.rows
    elif hasattr(given, "itertuples"):  # pandas
        names, rows = given.columns, given.astype(object).where(given.notna(), None).itertuples(index=False)
    elif isinstance(given, Number) and not isinstance(given, bool) and given == given:
        rows = [given]
    elif not _is_list(given):
        hint = msg("Give SQL, a CSV file, a number, or rows.")
        raise SqlJuryError(msg("{place}: it is of type {type}.", place=_PLACE, type=type(given).__name__), hint)
    return given_sheet(list(map(_row, rows)), list(map(str, names)), _PLACE).gold()


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not (
        isinstance(value, str | bytes | Mapping) or hasattr(value, "itertuples")
    )


def _is_row(value: Any) -> bool:
    if isinstance(value, list):
        return not any(isinstance(cell, Mapping) or _is_list(cell) for cell in value)
    return isinstance(value, Mapping)


def _row(row: Any) -> GivenRow:
    if isinstance(row, Mapping):
        return {str(name): _cell(cell) for name, cell in row.items()}
    return list(map(_cell, row)) if _is_list(row) else _cell(row)


def _cell(value: Any) -> str:
    return "" if value is None or (isinstance(value, float) and value != value) else shown(value)
