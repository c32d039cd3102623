"""Where a CSV file's table begins, and what parts its cells."""

import csv
import io
import re
from collections import Counter
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from sqljury.core.errors import SqlJuryError

HEADER_HINT = "Remove any rows above the header, and name every column, in one row."
_SAMPLE_ROWS = 200
_TITLE_ROWS = 5
_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
_PERIOD = re.compile(r"(19|20)\d\d(\.?(0?[1-9]|1[0-2])([0-3]\d)?)?")  # 2024, 2024.1, 202401 or 20240131
_SHAPE = re.compile(
    r"(?P<date>\d+[-/]\d+[-/]\d.*)|(?P<number>\W{0,2}\d[\d.,]*%?)"
    r"|(?P<nothing>\W*|n/?a|nan|null|none|unknown|tbd|なし|不明|未定)|(?P<word>.*)",
    re.IGNORECASE | re.DOTALL,
)


class Layout(NamedTuple):
    delimiter: str
    rows_above_data: int
    names: list[str]


def layout_of(sample: str, shown: Path) -> Layout:
    """The delimiter is the one that splits most rows alike. The header is the first row that is no title."""
    readings = []
    for delimiter in ",;\t|":
        rows = list(islice(csv.reader(io.StringIO(sample), delimiter=delimiter), _SAMPLE_ROWS))
        widths = Counter(len(row) for row in rows if _filled(row))
        if not widths:
            raise SqlJuryError(f"{shown} is empty.", "Give it a header row, or remove it.")
        width, agreeing = max(widths.items(), key=lambda item: item[::-1])
        readings.append(((width > 1, agreeing, width), delimiter, width, rows))
    _, delimiter, width, rows = max(readings, key=lambda reading: reading[0])
    least = min(2, max(map(_filled, rows)), width)
    table = {number: row for number, row in enumerate(rows) if len(row) == width and _filled(row) >= least}
    header = next(iter(table), None)
    if header is None or any(_filled(row) > 1 and len(row) > width for row in rows[:header]):
        raise SqlJuryError(f"{shown}: the header and the rows differ in width.", HEADER_HINT)
    if any(_filled(row) > 1 and len(row) == width - 1 for row in rows[:header]):
        raise SqlJuryError(f"{shown}: the rows have one field more than the header.", HEADER_HINT)
    header = _past_titles(table, shown) if width > 1 else header
    names = [name.strip() for name in rows[header]]
    if value := _value_in_header(names, [row for number, row in table.items() if number > header]):
        hint = "Add a row of column names above it. If it is the header, put a letter in each name that is a number."
        raise SqlJuryError(f"{shown} has no header: {value!r} in row {header + 1} is like the values below it.", hint)
    if repeated := [name for name, times in Counter(map(str.lower, names)).items() if name and times > 1]:
        raise SqlJuryError(f"{shown}: two columns are named {repeated[0]!r}.", "Rename one of them.")
    return Layout(delimiter, header + 1, names)


def _past_titles(table: dict[int, list[str]], shown: Path) -> int:
    """A title of several cells shows in what follows it: a row of words that heads numbers or dates."""
    numbers, rows = list(table), list(table.values())
    shapes = [list(map(_shape, row)) for row in rows]
    fullest = max(map(_filled, rows))
    for at in range(1, min(_TITLE_ROWS + 1, len(rows) // 2 + 1)):
        if shapes[at].count("word") == fullest and any(_heads(column, at) for column in zip(*shapes, strict=True)):
            # Without a gap and a year, as in `Orders,,,printed,2024/12/31`, it may be the header or half of it.
            if all(_filled(row[1:]) < _filled(rows[at][1:]) and _YEAR.search(" ".join(row)) for row in rows[:at]):
                return numbers[at]
            raise SqlJuryError(
                f"{shown}: row {numbers[at] + 1} looks like the header, but so does row {numbers[0] + 1}.",
                f"{HEADER_HINT} If row {numbers[at] + 1} is data, move it to the end.",
            )
    return numbers[0]


def _heads(shapes: tuple[str | None, ...], at: int) -> bool:
    below = set(shapes[at + 1 :]) - {"nothing"}
    return below in ({"number"}, {"date"}) and below.isdisjoint(shapes[1:at])


def _value_in_header(names: list[str], rows: list[list[str]]) -> str | None:
    """A number or a date that heads others of its kind, in a row that nothing else shows to be a header."""
    alike = {}
    for at, name in enumerate(names):
        cells = [row[at].strip() for row in rows if _shape(row[at]) != "nothing"]
        shape, below = _shape(name), set(map(_shape, cells))
        if shape in ("number", "date") and below <= {shape}:
            # 50% or <10 above plain numbers is a name.
            if not cells or _signs(name) in map(_signs, cells):
                alike[at] = cells
        elif shape != "nothing" and below in ({"number"}, {"date"}):
            return None
    # A pivot table leaves its corner empty, or has months or hours across the top.
    if not alike or not names[0] or _counts_up([names[at] for at in alike]):
        return None
    for at, cells in alike.items():
        is_one_of_many_years = len(alike) == 1 and cells and all(map(_PERIOD.fullmatch, cells))
        if is_one_of_many_years or not _PERIOD.fullmatch(names[at]):
            return names[at]
    return None


def _counts_up(names: list[str]) -> bool:
    if len(names) < 3 or not all(re.fullmatch(r"\d\d?", name) for name in names):
        return False
    return all(after == before + 1 or (before, after) == (12, 1) for before, after in pairwise(map(int, names)))


def _shape(cell: str) -> str | None:
    match = _SHAPE.fullmatch(cell.strip())
    return match and match.lastgroup


def _signs(cell: str) -> str:
    return re.sub(r"[\d\s.,+-]", "", cell)


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
