"""Where a CSV file's table begins, and what parts its cells."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sqljury.core.errors import SqlJuryError

HEADER_HINT = "Remove any rows above the header, and name every column, in one row."
_SAMPLE_ROWS = 200
_TITLE_ROWS = 5
_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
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
    if repeated := [name for name, times in Counter(map(str.lower, names)).items() if name and times > 1]:
        raise SqlJuryError(f"{shown}: two columns are named {repeated[0]!r}.", "Rename one of them.")
    return Layout(delimiter, header + 1, names)


def _past_titles(table: dict[int, list[str]], shown: Path) -> int:
    """A title of several cells shows in what follows it: a row of words that heads numbers or dates."""
    numbers, rows = list(table), list(table.values())
    shapes = [[match and match.lastgroup for match in map(_SHAPE.fullmatch, map(str.strip, row))] for row in rows]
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


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
