"""A CSV file as people save it, loaded as a table. A column gets a type only if every value fits it."""

import csv
import glob
import io
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import duckdb

from sqljury.core.engines.base import identifier, literal
from sqljury.core.engines.duckdb_sandbox import Connection
from sqljury.core.errors import SqlJuryError
from sqljury.core.text_file import read_text

_READ_IN_PLACE_BYTES = 16 << 20
_SAMPLE_CHARACTERS = 100_000
_SAMPLE_ROWS = 200
_TOTALS = ("total", "grand total", "合計", "総計", "計")
_WHOLE = r"[-+]?(0|[1-9]\d{0,17})"  # 007 is an id, and so is a number too long to keep its digits
_DAY = r"\d{4}[-/]\d\d?[-/]\d\d?"
_TIME = r"\d\d?:\d\d(:\d\d(\.\d+)?)?"
_TYPES = {
    "BIGINT": _WHOLE,
    "DOUBLE": rf"({_WHOLE}(\.\d+)?|-?\.\d+)([eE][-+]\d+)?",
    "BOOLEAN": "(?i)true|false",
    "DATE": _DAY,
    "TIMESTAMP": rf"{_DAY}([ T]{_TIME})?",
    "TIMESTAMPTZ": rf"{_DAY}[ T]{_TIME}(Z| UTC|[-+]\d\d(:?\d\d)?)",
}
# Left as text, these would sort and add up wrongly without a word.
_AMBIGUOUS = {
    rf"{_WHOLE}|-?\d[\d.,]*,[\d.]+|{_WHOLE}\.\d+": "Write numbers as 1234.5, with no comma.",
    rf"\d\d?[-/.]\d\d?[-/.]\d{{4}}( {_TIME})?": "Write dates with the year first, as 2025-01-31.",
}


class _Layout(NamedTuple):
    delimiter: str
    rows_above_data: int
    names: list[str]


def load_csv(connection: Connection, table: str, file: Path, encoding: str | None, workshop: Path) -> None:
    if encoding is None and file.stat().st_size > _READ_IN_PLACE_BYTES:
        # Text in another encoding is refused by one of these two readers, and is then decoded below.
        with suppress(UnicodeDecodeError):
            try:
                return _load(connection, table, file, file)
            except duckdb.Error as error:
                if "unicode" not in str(error).lower():
                    raise
    decoded = workshop / "decoded.csv"
    decoded.write_text(read_text(file, encoding), "utf-8", newline="")
    return _load(connection, table, decoded, file)


def _load(connection: Connection, table: str, utf8: Path, shown: Path) -> None:
    with utf8.open(encoding="utf-8-sig") as text:
        layout = _layout(text.read(_SAMPLE_CHARACTERS), shown)
    fields = [f"c{number}" for number in range(len(layout.names))]
    connection.execute(
        f"""CREATE OR REPLACE TEMP TABLE cells AS FROM read_csv({literal(glob.escape(str(utf8)))},
          auto_detect = false, header = false, hive_partitioning = false, quote = '"', escape = '"',
          delim = {literal(layout.delimiter)}, skip = {layout.rows_above_data},
          columns = {{{", ".join(f"{field}: 'VARCHAR'" for field in fields)}}})
        WHERE trim(concat({", ".join(fields)})) <> ''"""
    )
    _refuse_a_report(connection, fields, layout.names, shown)
    columns = [
        f"{_typed(connection, field, f'{shown}, column {name}')} AS {identifier(name or field)}"
        for field, name in zip(fields, layout.names, strict=True)
        if name or _first(connection, field, "true") is not None
    ]
    connection.execute(f"CREATE TABLE {identifier(table)} AS SELECT {', '.join(columns)} FROM temp.cells")
    connection.execute("DROP TABLE temp.cells")


def _refuse_a_report(connection: Connection, fields: list[str], names: list[str], shown: Path) -> None:
    # The first column may go unnamed, as pandas writes its index.
    for number, (field, name) in enumerate(zip(fields[1:], names[1:], strict=True), 2):
        if not name and _first(connection, field, "true") is not None:
            raise SqlJuryError(f"{shown}: column {number} has no name.", "Name every column, in one row.")
    last = connection.execute("FROM temp.cells ORDER BY rowid DESC LIMIT 1").fetchone()
    if last and None in last and (last[0] or "").strip().lower() in _TOTALS:
        raise SqlJuryError(f"{shown}: the last row is a total, which sums would count twice.", "Remove it.")


def _layout(sample: str, shown: Path) -> _Layout:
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
    header = next((n for n, row in enumerate(rows) if len(row) == width and _filled(row) >= least), None)
    if header is None or any(_filled(row) > 1 and len(row) > width for row in rows[:header]):
        raise SqlJuryError(f"{shown}: the header and the rows differ in width.", "Give each the same fields.")
    if any(_filled(row) > 1 and len(row) == width - 1 for row in rows[:header]):
        raise SqlJuryError(f"{shown}: the rows have one field more than the header.", "Name every column.")
    names = [name.strip() for name in rows[header]]
    if repeated := [name for name, times in Counter(map(str.lower, names)).items() if name and times > 1]:
        raise SqlJuryError(f"{shown}: two columns are named {repeated[0]!r}.", "Rename one of them.")
    return _Layout(delimiter, header + 1, names)


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _typed(connection: Connection, field: str, place: str) -> str:
    value = f"nullif(trim({field}), '')"
    if _first(connection, value, "true") is None:
        return field
    for type_, pattern in _TYPES.items():
        misfit = f"NOT regexp_full_match(v, {literal(pattern)}) OR try_cast(v AS {type_}) IS NULL"
        if _first(connection, value, misfit) is None:
            return f"{value}::{type_}"
    for pattern, fix in _AMBIGUOUS.items():
        if _first(connection, value, f"NOT regexp_full_match(v, {literal(pattern)})") is None:
            example = _first(connection, value, "v LIKE '%,%'") or _first(connection, value, "true")
            raise SqlJuryError(f"{place}: {example!r} is read differently from country to country.", fix)
    return field


def _first(connection: Connection, value: str, condition: str) -> str | None:
    sql = f"FROM (SELECT {value} AS v FROM temp.cells) WHERE v IS NOT NULL AND ({condition}) LIMIT 1"
    row = connection.execute(sql).fetchone()
    return str(row[0]) if row else None
