"""The rows of a CSV or Excel sheet as people save it, by the meaning of their headers."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sqljury.core.engines.local_files import WORKBOOKS
from sqljury.core.errors import SqlJuryError
from sqljury.core.text_file import MAX_BYTES, read_bytes, read_text

# For each field, the headers that mean it, the surest first.
Headers = Mapping[str, Sequence[str]]
MAX_CELLS = 5_000_000
HEADER_WITHIN = 30
SEPARATORS = ",;\t|"
_Lines = Iterator[tuple[int, list[str]]]


class Row(NamedTuple):
    place: str  # the file and the line, for a message
    cells: dict[str, str]  # by field; a field with no column is absent


def read_sheet(path: Path, headers: Headers, required: Sequence[str], encoding: str | None = None) -> list[Row]:
    """The rows below the first row that names every required field."""
    workbook = path.suffix.lower() in WORKBOOKS
    found: list[list[Row]] = []
    closest: list[str] = []
    for label, lines in _worksheets(path) if workbook else _readings(path, encoding):
        for number, cells in islice(lines, HEADER_WITHIN):
            columns = _columns(cells, headers)
            if all(field in columns for field in required):
                _refuse_twins(cells, columns, f"{label} {number}")
                found.append(list(_rows(lines, label, cells, columns, workbook)))
                break
            if columns and not closest:
                closest = cells
        if found and not workbook:
            break
    if len(found) > 1:
        raise SqlJuryError(f"{path}: {len(found)} worksheets have these headers.", "Save the one you mean alone.")
    if not found:
        seen = f" The closest row is: {', '.join(closest)[:200]}." if closest else ""
        accepted = "; ".join(f"{field} may be {', '.join(headers[field])}" for field in required)
        raise SqlJuryError(f"{path}: no row has the headers {' and '.join(required)}.{seen}", f"Add them: {accepted}.")
    return found[0]


def is_header(line: str, headers: Headers) -> bool:
    """Whether a line of text names every field."""
    return any(len(_columns(line.split(separator), headers)) == len(headers) for separator in SEPARATORS)


def _bare(header: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header[:100]).casefold())


def _columns(cells: list[str], headers: Headers) -> dict[str, int]:
    bare = [_bare(cell) for cell in cells]
    columns = {}
    for field, names in headers.items():
        if name := next((name for name in map(_bare, names) if name in bare), None):
            columns[field] = bare.index(name)
    return columns


def _refuse_twins(header: list[str], columns: dict[str, int], place: str) -> None:
    bare = [_bare(cell) for cell in header]
    for column in columns.values():
        if bare.count(bare[column]) > 1:
            raise SqlJuryError(f"{place}: two columns are named {header[column]!r}.", "Rename one of them.")


def _rows(lines: _Lines, label: str, header: list[str], columns: dict[str, int], workbook: bool) -> Iterator[Row]:
    width = max(position for position, cell in enumerate(header, 1) if cell.strip())
    for number, cells in lines:
        # Unquoted SQL is cut at its first comma, and what is left may still run.
        if not workbook and "".join(cells[width:]).strip():
            cause = "this row has more cells than the header"
            raise SqlJuryError(f"{label} {number}: {cause}.", "Put SQL in double quotes, and name every column.")
        row = {field: cells[column].strip() if column < len(cells) else "" for field, column in columns.items()}
        if any(row.values()) and cells != header:
            yield Row(f"{label} {number}", row)


def _readings(path: Path, encoding: str | None) -> Iterator[tuple[str, _Lines]]:
    """The file as each separator would split it. The right one is the one that shows the headers."""
    text = read_text(path, encoding)
    csv.field_size_limit(MAX_BYTES)
    for separator in SEPARATORS:
        yield f"{path}, line", _csv_lines(text, separator, path)


def _csv_lines(text: str, separator: str, path: Path) -> _Lines:
    # A quote that is never closed swallows the rows below it. It then swallows this last line too.
    source = io.StringIO(f"{text}\n\0", newline=None)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    number = 1
    for cells in reader:
        if cells == ["\0"]:
            return
        if cells and cells[-1].endswith("\0"):
            raise SqlJuryError(f"{path}, line {number}: a quote is never closed.", 'Write " inside a cell as "".')
        yield number, cells
        number = reader.line_num + 1


def _worksheets(path: Path) -> Iterator[tuple[str, _Lines]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            last_row, last_column = sheet.end or (0, 0)
            if last_row * last_column > MAX_CELLS:
                hint = "Delete the stray cells far from the table, or save the table alone."
                raise SqlJuryError(f"{path}: sheet {name} spans more than {MAX_CELLS:,} cells.", hint)
            rows = enumerate(sheet.to_python(skip_empty_area=False), 1)
            yield f"{path}, sheet {name}, row", ((number, list(map(_cell_text, row))) for number, row in rows)
    except CalamineError as error:
        hint = "Save it again, or as CSV."
        raise SqlJuryError(f"{path} cannot be read as a workbook: {error}.", hint) from None


def _cell_text(cell: object) -> str:
    # A workbook stores 7 as 7.0.
    text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    return text.replace("\r\n", "\n")
