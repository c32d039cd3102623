"""Reads a column's cells as numbers, dates or text, as the columns of a CSV database are read."""

import json
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING

from sqljury.core.domain.gold import CellType, GoldColumn
from sqljury.core.messages import Words
from sqljury.core.sql.vocabulary import CURRENCY_SIGN

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,40})(\.[0-9]{1,40})?([eE][-+][0-9]{1,2})?")
_MAY_BE_TYPED = re.compile(r"\d|\A(true|false)\Z", re.IGNORECASE)
_PERCENT_SIGN = re.compile(r"\s?[%％](?=\)?\Z)")
_CURRENCY_SIGN = re.compile(CURRENCY_SIGN)
_TYPES = {
    "BIGINT": CellType.NUMBER,
    "DOUBLE": CellType.NUMBER,
    "BOOLEAN": CellType.BOOLEAN,
    "DATE": CellType.DATE,
    "TIMESTAMP": CellType.TIMESTAMP,
}


def read_column(name: str, cells: Sequence[str], delimiter: str, place: Words) -> GoldColumn:
    """Raises SqlJuryError for cells that can be read in two ways, such as 01/02/2025."""
    stripped = [cell.strip() for cell in cells]
    kind, plain = _read([cell for cell in dict.fromkeys(stripped) if cell], delimiter, place)
    written, read = tuple(cells), tuple(map(plain.get, stripped, stripped))
    return GoldColumn(name, written, kind, () if read == written else read)


def _read(texts: list[str], delimiter: str, place: Words) -> tuple[CellType, dict[str, str]]:
    """The type that fits every text, and the plain form of each."""
    # Most columns need no engine, and a suite may have hundreds of them.
    if not any(map(_MAY_BE_TYPED.search, texts)):
        return CellType.TEXT, {}
    if delimiter != ";" and all(map(_PLAIN_NUMBER.fullmatch, texts)):
        return CellType.NUMBER, {}
    is_percent = all(_PERCENT_SIGN.search(text) for text in texts if _MAY_BE_TYPED.search(text))
    bare = [_PERCENT_SIGN.sub("", text) for text in texts] if is_percent else texts
    kind, values = _typed(bare, delimiter, place)
    if kind is CellType.NUMBER:
        values = [value and _with_written_places(value, text) for value, text in zip(values, bare, strict=True)]
        kind = CellType.PERCENT if is_percent else CellType.MONEY if any(map(_CURRENCY_SIGN.search, texts)) else kind
    elif kind is CellType.TEXT or is_percent:
        return CellType.TEXT, {}
    return kind, dict(zip(texts, values, strict=True))


def _typed(texts: list[str], delimiter: str, place: Words) -> tuple[CellType, list[str]]:
    from sqljury.core.engines.loaders.csv_types import typed

    with _engine().cursor() as connection:
        connection.execute("CREATE TEMP TABLE cells AS SELECT unnest(?::JSON::VARCHAR[]) AS cell", [json.dumps(texts)])
        value = typed(connection, "cell", delimiter, place)
        rows = connection.execute(f"SELECT typeof({value}), ({value})::VARCHAR FROM temp.cells").fetchall()
    values = [text or "" for _, text in rows]
    is_out_of_range = any(value.endswith("inf") or "(BC)" in value for value in values)
    return CellType.TEXT if is_out_of_range else _TYPES.get(rows[0][0], CellType.TEXT), values


@cache
def _engine() -> "DuckDBPyConnection":
    import duckdb

    return duckdb.connect(config={"threads": 1, "enable_external_access": False})


def _with_written_places(value: str, text: str) -> str:
    """The number with the zeros that its text ends in: 1200.50 for ¥1,200.50."""
    number, text = Decimal(value).normalize(), unicodedata.normalize("NFKC", text)
    if last := re.search(r"[.,]([0-9]+)[^0-9]*\Z", text):
        written = Decimal(f"{re.sub('[^0-9]', '', text)}e-{len(last[1])}")
        if float(written) == float(abs(number)):  # or else that mark parts the thousands
            number = written.copy_sign(number)
    return f"{number:f}"
