"""Reads a CSV file, a workbook, a JSON array or JSON Lines as a table."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from sqljury.core.engines.local_files import WORKBOOKS
from sqljury.core.errors import SqlJuryError, line_of
from sqljury.core.files.csv_lines import SEPARATORS, Lines, csv_lines
from sqljury.core.files.text import read_bytes, read_text
from sqljury.core.files.yaml_values import parse_json
from sqljury.core.messages import Words, joined, listed, msg
from sqljury.suites.records.table import ID, QUESTION, Headers, Table, bare, column_hint

MAX_CELLS = 5_000_000
HEADER_WITHIN = 30
_Places = Callable[[int], Words]  # words the place of a row, from its number


def read_sheet(path: Path, required: Headers, encoding: str | None = None, *, ragged: bool = False) -> Table:
    """The table whose header is the first row that names every required field.

    With `ragged`, cells past the header join the last column, where they would otherwise be an error.
    """
    workbook = path.suffix.lower() in WORKBOOKS
    found: list[Table] = []
    closest: list[str] = []
    for place_of, lines in _worksheets(path) if workbook else _readings(path, encoding):
        for number, cells in islice(lines, HEADER_WITHIN):
            if _is_header(cells, required):
                found.append(
                    Table(
                        place_of(number),
                        cells,
                        list(_records(_joined(lines, cells) if ragged else lines, place_of, cells, workbook)),
                    )
                )
                break
            closest = max(closest, cells, key=lambda row: (-len(_lacking(row, required)), len(row) > 1))
        if found and not workbook:
            break
    if len(found) > 1:
        raise SqlJuryError(
            msg("{path}: {found} worksheets have these headers.", path=path, found=len(found)),
            msg("Save the one you mean alone."),
        )
    if not found:
        cause = msg("{path}: no row has the headers {required}.", path=path, required=listed(list(required)))
        if closest:
            cause = msg("{cause} The closest row is: {names}.", cause=cause, names=", ".join(closest)[:200])
        hints = (column_hint(field, required[field]) for field in _lacking(closest, required) or required)
        raise SqlJuryError(cause, joined("\n", hints))
    return found[0]


def is_header(line: str, required: Headers) -> bool:
    """Whether a line of text names every field."""
    return any(_is_header(line.split(separator), required) for separator in SEPARATORS)


def _is_header(cells: list[str], required: Headers) -> bool:
    return len(list(filter(None, cells))) >= len(required) and not _lacking(cells, required)


def _lacking(cells: list[str], required: Headers) -> list[str]:
    own = set(map(bare, cells))
    return [field for field, names in required.items() if own.isdisjoint(map(bare, names))]


def _joined(lines: Lines, header: list[str]) -> Lines:
    last = max(position for position, cell in enumerate(header) if cell.strip())
    return ((number, [*cells[:last], ", ".join(filter(None, cells[last:]))]) for number, cells in lines)


def _records(
    lines: Lines, place_of: _Places, header: list[str], workbook: bool
) -> Iterator[tuple[Words, dict[int, object]]]:
    width = max(position for position, cell in enumerate(header, 1) if cell.strip())
    for number, cells in lines:
        # Unquoted SQL is cut at its first comma, and what is left may still run.
        if not workbook and "".join(cells[width:]).strip():
            cause = msg("this row has more cells than the header")
            raise SqlJuryError(
                msg("{place}: {cause}.", place=place_of(number), cause=cause),
                msg("Put SQL in double quotes, and name every column."),
            )
        if "".join(cells).strip() and cells != header:
            yield place_of(number), dict(enumerate([*cells, *[""] * width][:width]))


def _readings(path: Path, encoding: str | None) -> Iterator[tuple[_Places, Lines]]:
    """The file as each separator would split it. The right one is the one that shows the headers."""
    text = read_text(path, encoding)
    for separator in SEPARATORS:
        yield partial(line_of, path), csv_lines(text, separator, path)


def _worksheets(path: Path) -> Iterator[tuple[_Places, Lines]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            last_row, last_column = sheet.end or (0, 0)
            if last_row * last_column > MAX_CELLS:
                hint = msg("Delete the stray cells far from the table, or save the table alone.")
                raise SqlJuryError(
                    msg(
                        "{path}: sheet {name} spans more than {max_cells} cells.",
                        path=path,
                        name=name,
                        max_cells=format(MAX_CELLS, ","),
                    ),
                    hint,
                )
            rows = enumerate(sheet.to_python(skip_empty_area=False), 1)
            yield partial(_row, path, name), ((number, list(map(_cell_text, row))) for number, row in rows)
    except CalamineError as error:
        raise SqlJuryError(
            msg("{path} cannot be read as a workbook: {error}.", path=path, error=error),
            msg("Save it again, or as CSV."),
        ) from None


def _row(path: Path, sheet: str, number: int) -> Words:
    return msg("{path}, sheet {sheet}, row {row}", path=path, sheet=sheet, row=number)


def _cell_text(cell: object) -> str:
    # A workbook stores 7 as 7.0.
    text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    return text.replace("\r\n", "\n")


def is_json(path: Path, text: str) -> bool:
    return path.suffix.lower() in (".json", ".jsonl", ".ndjson") or bool(re.match(r'\s*+(\[\s*+)?\{\s*+"', text))


def json_table(text: str, path: Path) -> Table:
    """The objects as a table. Keys that differ only in spelling are one column, unless a record has both."""
    records: list[tuple[Words, dict[str, object]]] = []
    for place, record in _objects(text, path):
        if not isinstance(record, dict):
            raise SqlJuryError(
                msg("{place}: this is not an object.", place=place), msg('Write each record as {"key": "value"}.')
            )
        records.append((place, record))
    shapes = dict.fromkeys(tuple(record) for _, record in records)
    twins = {name for keys in shapes for name, count in Counter(map(bare, keys)).items() if count > 1}
    first: dict[str, str] = {}
    names = {key: key if bare(key) in twins else first.setdefault(bare(key), key) for keys in shapes for key in keys}
    columns = {name: column for column, name in enumerate(dict.fromkeys(names.values()))}
    values = [(place, {columns[names[key]]: value for key, value in record.items()}) for place, record in records]
    return Table(str(path), list(columns), values)


def _objects(text: str, path: Path) -> list[tuple[Words, object]]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines or (len(lines) > 1 and re.match(r'\s*\{\s*"', lines[0][1]) and not lines[0][1].rstrip().endswith("[")):
        return [(line_of(path, n), parse_json(line, path, str, line=n)) for n, line in lines]
    whole = parse_json(text, path, str)
    if isinstance(whole, dict):
        # A list under a key, as in {"questions": [...]}, unless the object is itself a record.
        lists = [value for value in whole.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
        own = {bare(key) for key, value in whole.items() if isinstance(value, str)}
        if len(lists) == 1 and own.isdisjoint(map(bare, (*QUESTION, ID[0], "sql"))):
            whole = lists[0]
    if not isinstance(whole, list):
        return [(line_of(path, lines[0][0]), whole)]
    return [(msg("{path}, item {number}", path=path, number=number), item) for number, item in enumerate(whole, 1)]
