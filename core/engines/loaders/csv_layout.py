"""Where a CSV file's table begins, and what parts its cells."""

import csv
import glob
import io
import re
from itertools import islice
from pathlib import Path
from statistics import mode

import duckdb

from sqljury.core.engines.duckdb_sandbox import Connection
from sqljury.core.engines.loaders.csv_types import MISSING
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg

HEADER_HINT = msg("Remove any rows above the header, and name every column, in one row.")
_SAMPLE_CHARACTERS = 1_000_000
_SAMPLE_ROWS = 200
_TITLE_ROWS = 30
_VALUE = re.compile(r"[-+¥￥\\$€£]{0,2}\d[\d.,]*|\d+[-/]\d+[-/]\d.*")  # a number or a date
_YEAR = re.compile(r"(19|20)\d\d")
# Left to itself, the sniffer drops rows that begin with # and rows that it takes for a title.
_SNIFF = """SELECT Delimiter FROM sniff_csv(?, skip = ?, quote = '"', escape = '"', comment = '',
  ignore_errors = true, all_varchar = true, sample_size = 200)"""

Rows = list[list[str]]


def layout_of(connection: Connection, utf8: Path, shown: Path) -> tuple[str, Rows, list[str]]:
    """Returns the delimiter, the rows above the header (empty ones too) and the header's names."""
    with utf8.open(encoding="utf-8-sig") as text:
        sample = text.read(_SAMPLE_CHARACTERS)
    delimiter = _delimiter(connection, utf8, sample)
    rows = _rows(sample, delimiter)
    if not any(map(any, rows)):
        raise SqlJuryError(msg("{shown} is empty.", shown=shown), msg("Give it a header row, or remove it."))
    at = header_at(rows, shown)
    if at and all(len(row) == 1 for row in rows[:at]) and not _headed(rows[at], rows[at + 1 :]):
        if delimiter in ";|" and at == 1 and not any(map(_is_typed, zip(*rows[2:], strict=False))):
            return ",", [], rows[0]  # one column of lists, such as Action|Drama
        if delimiter == "," and ", " in sample.split("\n")[at]:
            hint = msg("Put values that hold a comma in double quotes. If it is a title, add an empty row below it.")
            raise SqlJuryError(
                msg("{shown}: row 1 is a title, or the header of one column with commas in it.", shown=shown), hint
            )
    if is_data(rows[at], rows[at + 1 :]):
        hint = msg(
            "Add a row of column names above it. If it is the header, put a letter in each name that is a number."
        )
        raise SqlJuryError(
            msg("{shown} has no header: row {row} is like the rows below it.", shown=shown, row=at + 1), hint
        )
    names = [name.lower() for name in rows[at] if name]
    if repeated := [name for name in rows[at] if names.count(name.lower()) > 1]:
        raise SqlJuryError(
            msg("{shown}: two columns are named {repeated}.", shown=shown, repeated=repr(repeated[0])),
            msg("Rename one of them."),
        )
    return delimiter, rows[:at], rows[at]


def _delimiter(connection: Connection, utf8: Path, sample: str) -> str:
    """Asks the sniffer from each row that may be the header, since it judges by the first row that it reads."""
    for skip, row in enumerate(_rows(sample, "\0")[:_TITLE_ROWS]):
        if row and re.search(r"[,;\t|]", sample.split("\n", skip + 1)[skip]):
            try:
                delimiter: str = connection.execute(_SNIFF, [glob.escape(str(utf8)), skip]).fetchall()[0][0]
            except duckdb.InvalidInputException:
                continue
            widths = [len(row) for row in _rows(sample, delimiter)[skip:] if row]
            if widths and mode(widths) >= widths[0] > 1:
                return delimiter
    return ","


def _rows(sample: str, delimiter: str) -> Rows:
    csv.field_size_limit(max(csv.field_size_limit(), _SAMPLE_CHARACTERS))
    rows = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in islice(rows, _SAMPLE_ROWS)]


def header_at(rows: Rows, shown: Path) -> int:
    """The header's position. A row of one cell is a title, and so is a wider one if a surer header follows it."""
    width = mode(len(row) for row in reversed(rows) if any(row))
    used = sorted({n for row in rows if len(row) == width for n, cell in enumerate(row) if cell})
    wide = [at for at, row in enumerate(rows) if sum(map(bool, row)) > 1 or (len(used) < 3 and any(row[used[-1] :]))]
    # The first column may go unnamed, as pandas writes its index.
    whole = [at for at in wide if len(rows[at]) > used[-1] and all(rows[at][n] for n in used[1:])]
    named = [at for at in whole if at < _TITLE_ROWS and not any(map(_VALUE.fullmatch, rows[at]))]
    sure = [at for at in named if (at in whole[:3] or not any(rows[at - 1])) and _headed(rows[at], rows[at + 1 :])]
    first = wide[0]
    if first in whole and sure and (later := sure[0]) > first:
        is_apart = not any(rows[later - 1])
        # One word above numbers may be a stray value, and numbers above the gap may be a table of their own.
        if is_apart and _headed(rows[later], rows[later + 1 :]) > 1 > _headed(rows[first], rows[first + 1 : later]):
            return later
        if is_apart or _YEAR.search("".join(rows[first])):
            raise SqlJuryError(
                msg(
                    "{shown}: row {row} looks like the header, as does row {other_row}.",
                    shown=shown,
                    row=later + 1,
                    other_row=first + 1,
                ),
                HEADER_HINT,
            )
    # Rows of one cell on both sides of a row of text are data, beside a column that is mostly empty.
    lone = [at for at, row in enumerate(rows) if len(row) == width and any(row) and at not in wide]
    if lone and lone[0] < first < lone[-1] and not _headed(rows[first], rows[first + 1 :]):
        first = lone[0]
    if first in whole or (len(rows[first]) == width and _headed(rows[first], rows[first + 1 :])):
        return first
    if sure:
        return sure[0]
    raise SqlJuryError(
        msg("{shown}: row {row} is a title, or a header that leaves a column unnamed.", shown=shown, row=first + 1),
        HEADER_HINT,
    )


def _headed(row: list[str], below: Rows) -> int:
    """How many words in the row stand above a column of numbers or dates."""
    columns = zip(row, *(other for other in below if len(other) == len(row)), strict=True)
    return sum(not _is_typed((name, "0")) and _is_typed(tuple(cells)) for name, *cells in columns)


def _is_typed(cells: tuple[str, ...]) -> bool:
    values = [cell for cell in cells if cell.upper() not in MISSING]
    return bool(values) and all(map(_VALUE.fullmatch, values))


def is_data(row: list[str], below: Rows) -> bool:
    """Whether the row is like those below it. A pivot table's header may hold years, or a series such as months."""
    values = [cell for cell in row if _VALUE.fullmatch(cell)]
    if not values or not row[0] or _headed(row, below):
        return False
    under = [other[row.index(values[0])] for other in below if len(other) == len(row)]
    years = all(map(_YEAR.match, values)) and (len(values) > 1 or not all(map(_YEAR.match, under)))
    start = int(values[0]) if values[0].isdecimal() else 0
    series = [[str(start + n) for n in range(len(values))], [str((start + n - 1) % 12 + 1) for n in range(len(values))]]
    return row[0] in values or not (years or (len(values) > 2 and [v.lstrip("0") or "0" for v in values] in series))
