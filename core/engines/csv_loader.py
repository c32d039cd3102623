"""A CSV file as people save it, loaded as a table. A column gets a type only if every value fits it."""

import glob
import re
from contextlib import suppress
from pathlib import Path

import duckdb

from sqljury.core.engines.base import identifier, literal
from sqljury.core.engines.csv_layout import HEADER_HINT, Layout, layout_of
from sqljury.core.engines.csv_totals import refuse_totals
from sqljury.core.engines.duckdb_sandbox import Connection
from sqljury.core.errors import SqlJuryError
from sqljury.core.text_file import read_text

_READ_IN_PLACE_BYTES = 16 << 20
_SAMPLE_CHARACTERS = 100_000
_WHOLE = r"[-+]?(0|[1-9]\d{0,17})"  # 007 is an id, and so is a number too long to keep its digits
_DAY = r"\d{4}[-/]\d\d?[-/]\d\d?"
_TIME = r"\d\d?:\d\d(:\d\d(\.\d+)?)?"
_DECIMAL = rf"({_WHOLE}(\.\d+)?|-?\.\d+)([eE][-+]\d+)?"
_WITH_POINT = rf"{_DECIMAL}|[-+]?[1-9]\d{{0,2}}(,\d{{3}}){{1,5}}(\.\d+)?"  # 1,234.5
_WITH_COMMA = rf"({_WHOLE}|[-+]?[1-9]\d{{0,2}}(\.\d{{3}}){{1,5}})(,\d+)?"  # 1.234,5
_CURRENCIES = "¥￥\\$€£"  # Shift-JIS keeps the yen sign where ASCII has the backslash
_TYPES = {
    "BOOLEAN": "(?i)true|false",
    "DATE": _DAY,
    "TIMESTAMP": rf"{_DAY}([ T]{_TIME})?",
    "TIMESTAMPTZ": rf"{_DAY}[ T]{_TIME}(Z| UTC|[-+]\d\d(:?\d\d)?)",
}
_NUMBER_HINT = "Write numbers as 1234.5, with no comma."
# Left as text, these would sort and add up wrongly without a word.
_AMBIGUOUS = {
    rf"{_WHOLE}|-?\d[\d.,]*,[\d.]+|{_WHOLE}\.\d+": _NUMBER_HINT,
    rf"\d\d?[-/.]\d\d?[-/.]\d{{4}}( {_TIME})?": "Write dates with the year first, as 2025-01-31.",
}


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
        layout = layout_of(text.read(_SAMPLE_CHARACTERS), shown)
    fields = [f"c{number}" for number in range(len(layout.names))]
    connection.execute(
        f"""CREATE OR REPLACE TEMP TABLE cells AS FROM read_csv({literal(glob.escape(str(utf8)))},
          auto_detect = false, header = false, hive_partitioning = false, quote = '"', escape = '"',
          delim = {literal(layout.delimiter)}, skip = {layout.rows_above_data},
          columns = {{{", ".join(f"{field}: 'VARCHAR'" for field in fields)}}})
        WHERE CASE WHEN trim(c0) <> '' THEN true ELSE trim(concat({", ".join(fields)})) <> '' END"""
    )
    _refuse_unnamed_columns(connection, fields, layout, shown)
    columns = [
        f"{_typed(connection, field, layout.delimiter, f'{shown}, column {name}')} AS {identifier(name or field)}"
        for field, name in zip(fields, layout.names, strict=True)
        if name or _first(connection, field, "true") is not None
    ]
    connection.execute(f"CREATE TABLE {identifier(table)} AS SELECT {', '.join(columns)} FROM temp.cells")
    connection.execute("DROP TABLE temp.cells")
    refuse_totals(connection, table, shown)


def _refuse_unnamed_columns(connection: Connection, fields: list[str], layout: Layout, shown: Path) -> None:
    # The first column may go unnamed, as pandas writes its index.
    for number, (field, name) in enumerate(zip(fields[1:], layout.names[1:], strict=True), 2):
        if not name and _first(connection, field, "true") is not None:
            cause = f"row {layout.rows_above_data} is a title, or a header that gives column {number} no name"
            raise SqlJuryError(f"{shown}: {cause}.", HEADER_HINT)


def _typed(connection: Connection, field: str, delimiter: str, place: str) -> str:
    # Trimming costs more than all the rest, and few columns need it.
    trimmed = f"nullif(trim({field}), '')"
    return _cast(connection, field, delimiter, place) or _cast(connection, trimmed, delimiter, place) or field


def _cast(connection: Connection, value: str, delimiter: str, place: str) -> str | None:
    if (first := _first(connection, value, "true")) is None:
        return None
    sign = next((sign for sign in _CURRENCIES if first.lstrip("-").startswith(sign)), None)
    if sign and _all_match(connection, value, rf"-?{re.escape(sign)}-?\d[\d.,]*"):
        value = f"replace({value}, {literal(sign)}, '')"
    if number := _number(connection, value, delimiter, place):
        return number
    for type_, pattern in _TYPES.items():
        misfit = f"NOT regexp_full_match(v, {literal(pattern)}) OR try_cast(v AS {type_}) IS NULL"
        if _first(connection, value, misfit) is None:
            return f"{value}::{type_}"
    for pattern, fix in _AMBIGUOUS.items():
        if _all_match(connection, value, pattern):
            raise _ambiguous(connection, value, place, fix)
    return None


def _number(connection: Connection, value: str, delimiter: str, place: str) -> str | None:
    """Only a file with semicolons is taken to come from a country that writes a decimal comma."""
    if _all_match(connection, value, _WHOLE):
        return f"{value}::BIGINT"
    with_point = _all_match(connection, value, _WITH_POINT)
    with_comma = delimiter != "," and _all_match(connection, value, _WITH_COMMA)
    if with_point and with_comma:
        # A format that pads 1,2 to 1,200 would also pad the 950 beside it.
        grouped = "v LIKE '%,%0'" if delimiter == ";" else "v LIKE '%,%'"
        settled = _first(connection, value, grouped) and _first(connection, value, "v NOT LIKE '%,%'")
        if not settled and (delimiter == ";" or _first(connection, value, grouped)):
            raise _ambiguous(connection, value, place, _NUMBER_HINT)
    if with_point:
        bare = f"replace({value}, ',', '')"
    elif with_comma and delimiter == ";":
        bare = f"replace(replace({value}, '.', ''), ',', '.')"
    else:
        return None
    return f"{bare}::{'BIGINT' if _all_match(connection, bare, _WHOLE) else 'DOUBLE'}"


def _ambiguous(connection: Connection, value: str, place: str, fix: str) -> SqlJuryError:
    example = _first(connection, value, "v LIKE '%,%'") or _first(connection, value, "regexp_matches(v, '.[-/.]')")
    return SqlJuryError(f"{place}: {example!r} is read differently from country to country.", fix)


def _all_match(connection: Connection, value: str, pattern: str) -> bool:
    return _first(connection, value, f"NOT regexp_full_match(v, {literal(pattern)})") is None


def _first(connection: Connection, value: str, condition: str) -> str | None:
    sql = f"FROM (SELECT {value} AS v FROM temp.cells) WHERE v IS NOT NULL AND ({condition}) LIMIT 1"
    row = connection.execute(sql).fetchone()
    return str(row[0]) if row else None
