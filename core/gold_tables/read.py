"""Finds a gold table's header and rows, and keeps the columns that count."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import dropwhile, islice
from pathlib import Path
from typing import NamedTuple

from sqljury.core.domain.gold import GoldColumn, GoldTable
from sqljury.core.errors import SqlJuryError, error_on_line, suggestion
from sqljury.core.files.csv_lines import SEPARATORS, csv_lines
from sqljury.core.files.text import read_text
from sqljury.core.gold_tables.cells import read_column
from sqljury.core.messages import COMMA, Words, joined, msg, plural

MAX_CELLS = 1_000_000
_LINES_TO_LOOK_AT = 200
_FIGURE = re.compile(r"[-+−▲△]?[¥￥$€£]?\d[\d.,]*[%％円]?")
_THOUSANDS = re.compile(r"[0-9]{3}(?![0-9])")
_WIDTH_HINT = msg("Give each row as many cells as the header, and put a value that holds a comma in double quotes.")

# A mapping of names to cells, the cells in order, or the one cell. None is an empty cell.
GivenRow = Mapping[str, str | None] | Sequence[str | None] | str | None


class Sheet(NamedTuple):
    """Cells as they were written."""

    place: Words
    names: Sequence[str]
    rows: Sequence[Sequence[str]]
    lines: Sequence[int] = ()  # of each row, in a file
    delimiter: str = ","

    def position(self, column: str) -> int:
        """The position of the column with this name, or else with this number from 1."""
        if self.names.count(column) > 1:
            raise SqlJuryError(
                msg("{place}: two columns are named {column}.", place=self.place, column=repr(column)),
                msg("Give its number, counting from 1."),
            )
        if column in self.names:
            return self.names.index(column)
        if column in map(str, range(1, len(self.names) + 1)):
            return int(column) - 1
        raise SqlJuryError(
            msg("{place}: no column is named {column}.", place=self.place, column=repr(column)),
            suggestion(column, self.names),
        )

    def column(self, position: int, *, as_text: bool = False) -> GoldColumn:
        name, cells = self.names[position], tuple(row[position] for row in self.rows)
        if as_text:
            return GoldColumn(name, cells)
        try:
            return read_column(name, cells, self.delimiter, msg("column {name}", name=name))
        except SqlJuryError as error:
            blamed = (n for n, cell in zip(self.lines, cells, strict=False) if repr(cell.strip()) in error.message)
            line = next(blamed, self.lines[0] if self.lines else None)
            place = msg("{place}, line {line}", place=self.place, line=line) if line else self.place
            hint = msg("{hint} If the column is text, name it under the gold's `text`.", hint=error.hint_words)
            raise SqlJuryError(joined(COMMA, [place, error.words]), hint) from None

    def gold(
        self, columns: Sequence[str] = (), text: Sequence[str] = (), *, file: str = "", entry: object = None
    ) -> GoldTable:
        """The table of these columns, or of all. Those in `text` are taken as they are written."""
        counted = dict.fromkeys(map(self.position, columns)) or range(len(self.names))
        as_text = set(map(self.position, text))
        said = json.dumps(entry, ensure_ascii=False) if entry else ""
        return GoldTable(tuple(self.column(at, as_text=at in as_text) for at in counted), file, said)


def is_a_figure(gold: str) -> bool:
    """Whether a gold that is given as text is one number, such as 1,234 or 12.3%."""
    return bool(_FIGURE.fullmatch(gold))


def names_a_table(gold: str) -> bool:
    """Whether a gold that is given as text is a file's name, which a query may also end in."""
    if "\n" in gold or not gold.lower().endswith((".csv", ".tsv")):
        return False
    return "from" not in gold.lower().split()


def csv_sheet(path: Path, encoding: str | None = None) -> Sheet:
    text = read_text(path, encoding)
    delimiter = max(SEPARATORS, key=lambda one: _fit(one, text, path))
    lines, cells_read = [], 0
    # In `a, b` the space belongs to the delimiter. Elsewhere it may be part of a value.
    for number, cells in csv_lines(text, delimiter, path, spaced=f"{delimiter} " in text.lstrip().partition("\n")[0]):
        lines.append((number, cells))
        _refuse_too_many(cells_read, str(path))  # one row behind, which leaves out the header
        cells_read += max(1, len(cells))
    if not any("".join(cells).strip() for _, cells in lines):
        raise SqlJuryError(
            msg("{path}, line 1: the file is empty.", path=path), msg("Give it a header, and the rows below it.")
        )
    at = _header_at([[cell.strip() for cell in cells] for _, cells in lines[:_LINES_TO_LOOK_AT]], path)
    start, header = lines[at]
    width = max(position for position, cell in enumerate(header, 1) if cell.strip())
    rows = list(_rows(lines[at + 1 :], width, path))
    if not rows:
        hint = msg("The first row names the columns, and the right answer's rows follow it.")
        raise SqlJuryError(msg("{path}, line {line}: there is no row below the header.", path=path, line=start), hint)
    names = [name.strip() for name in header[:width]]
    return Sheet(str(path), names, [cells for _, cells in rows], [number for number, _ in rows], delimiter)


def _fit(delimiter: str, text: str, path: Path) -> tuple[bool, int]:
    """Whether this delimiter parts the header and every row alike, and into how many cells it parts the header."""
    rows: list[list[str]] = []
    with suppress(SqlJuryError):  # a quote may seem unclosed only because the delimiter is another
        rows.extend(cells for _, cells in islice(csv_lines(text, delimiter, path), _LINES_TO_LOOK_AT) if cells)
    # One cell above the header is a title, but one above Action|Drama is the header.
    below = list(dropwhile(lambda row: len(row) == 1, rows))
    if not below or (len(below) < len(rows) and not _is_wordy(below[0], below[1:])):
        return False, 1
    is_alike = all(len(row) == len(below[0]) for row in below)
    # An unnamed column is called by its expression, such as a || b.
    return is_alike, len(below[0]) if is_alike or delimiter != "|" else 1


def _header_at(rows: list[list[str]], path: Path) -> int:
    """The header's position, below any title."""
    first = next((at for at, row in enumerate(rows) if any(row)), 0)
    is_whole = all(rows[first][1:]) and all(len(row) <= len(rows[first]) for row in rows)
    if is_whole and not any(cell.lstrip("-¥$")[:1].isdigit() for cell in rows[first]):
        return first

    from sqljury.core.engines.loaders.csv_layout import header_at, is_data  # slow to import

    if not any(map(any, rows)):
        raise SqlJuryError(
            msg("{path}, line 1: the file begins with many empty lines.", path=path), msg("Remove them.")
        )
    at = first if is_whole else header_at(rows, path)
    if at != first and len(rows[first]) == 1 and any(rows[at - 1]) and not _is_wordy(rows[at], rows[at + 1 :]):
        return first  # one column with a comma in a value, which is refused with its line
    if is_data(rows[at], rows[at + 1 :]):
        raise SqlJuryError(
            msg("{path}, line {line}: this row is like those below it.", path=path, line=at + 1),
            msg("Add a row of column names."),
        )
    return at


def _is_wordy(header: list[str], below: list[list[str]]) -> bool:
    """Whether a row is surely a header: it has no digit at the start of a cell, and the row below it has."""
    starts = [any(cell.lstrip("-¥￥$")[:1].isdigit() for cell in row) for row in (header, *below[:1])]
    return starts == [False, True]


def _rows(lines: list[tuple[int, list[str]]], width: int, path: Path) -> Iterator[tuple[int, list[str]]]:
    filled = [number for number, cells in lines if "".join(cells).strip()]
    for number, cells in lines:
        # A spreadsheet writes its empty rows as delimiters alone, while "" is a lone column's NULL.
        is_left_over = bool(filled) and number > filled[-1] and cells != [""]
        if not cells or is_left_over:
            continue
        if len(cells) < width or "".join(cells[width:]).strip():
            cause = plural(
                width,
                "the header has {count} cell, and this row has {cells}",
                "the header has {count} cells, and this row has {cells}",
                cells=len(cells),
            )
            raise error_on_line(path, number, cause, _WIDTH_HINT)
        yield number, cells[:width]


def given_sheet(rows: Sequence[GivenRow], names: Sequence[str], place: Words) -> Sheet:
    """The sheet of rows that are mappings, or that are lists whose columns `names` may name."""
    if not rows:
        raise SqlJuryError(msg("{place}: there are no rows.", place=place), msg("Give the right answer's rows."))
    first = rows[0]
    if isinstance(first, Mapping):
        names = list(first)
    elif not names:
        width = len(_cells(first))
        names = ["value"] if width == 1 else [f"column{number}" for number in range(1, width + 1)]
    _refuse_too_many(len(rows) * len(names), place)
    found = []
    hint = msg("Give every row the same columns, and put a value that holds a comma in quotes.")
    for number, row in enumerate(rows, 1):
        if isinstance(row, Mapping):
            # In {total: 1,200} YAML sees a second key, 200.
            if row.keys() != set(names) or any(row[key] is None for key in filter(_THOUSANDS.match, row)):
                raise SqlJuryError(
                    msg("{place}: row {row} has the columns {names}.", place=place, row=number, names=", ".join(row)),
                    hint,
                )
            row = [row[name] for name in names]
        if len(cells := _cells(row)) != len(names) or not names:
            raise SqlJuryError(
                msg(
                    "{place}: row {row} has {cells} cells for {names} columns.",
                    place=place,
                    row=number,
                    cells=len(cells),
                    names=len(names),
                ),
                hint,
            )
        found.append(cells)
    return Sheet(place, list(names), found)


def _cells(row: Sequence[str | None] | str | None) -> list[str]:
    return [row or ""] if isinstance(row, str | None) else [cell or "" for cell in row]


def _refuse_too_many(cells: int, place: Words) -> None:
    if cells > MAX_CELLS:
        raise SqlJuryError(
            msg(
                "{place}: a gold table may have at most {max_cells} cells.",
                place=place,
                max_cells=format(MAX_CELLS, ","),
            ),
            msg("Write this gold as SQL."),
        )
