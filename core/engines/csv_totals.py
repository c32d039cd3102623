"""Refuses a CSV file with a row of totals, which sums would count twice."""

import math
import re
from pathlib import Path

from duckdb import DuckDBPyRelation as Relation

from sqljury.core.engines.base import identifier
from sqljury.core.engines.duckdb_sandbox import Connection
from sqljury.core.errors import SqlJuryError

_BARE_LABELS = ("total", "grand total", "合計", "総計", "計")
_LABEL = re.compile(r"\b((sub)?totals?|sum|計)\b|[合総小]\s*計", re.IGNORECASE)
_ROWS_AT_THE_FOOT = 6  # an average or a footnote may stand below the total
_ROUNDING = 0.005


def refuse_totals(connection: Connection, table: str, shown: Path) -> None:
    """`table` is the file once its columns have types. Only a row that looks like a total is added up."""
    rows = connection.sql(f"FROM {identifier(table)}")
    count = len(rows)
    places = [(at, rows.limit(at)) for at in range(count - 1, max(0, count - 1 - _ROWS_AT_THE_FOOT), -1)]
    for at, others in places + [(0, rows.limit(count, 1))] * (count > 2):
        cells = rows.limit(1, at).select("COLUMNS(*)::VARCHAR").fetchall()[0]
        if _is_total(cells, others, is_last=at == count - 1):
            place = "the last row" if at == count - 1 else f"row {at + 1:,} of the data"
            hint = "Remove it. If it is data, move it to the middle."
            raise SqlJuryError(f"{shown}: {place} is a total, which sums would count twice.", hint)


def _is_total(cells: tuple[str | None, ...], others: Relation, *, is_last: bool) -> bool:
    row = dict(zip(others.columns, cells, strict=True))
    types = zip(others.columns, others.types, strict=True)
    numeric = [name for name, type_ in types if type_.id in ("bigint", "double")]
    texts = {name: (cell or "").strip() for name, cell in row.items() if name not in numeric}
    numbers = {name: float(cell) for name in numeric if (cell := row[name])}
    # A label beside a gap needs no sum, which an average would spoil.
    if is_last and None in cells and (cells[0] or "").strip().lower() in _BARE_LABELS:
        return True
    if any(texts.values()):
        return any(map(_LABEL.search, texts.values())) and _adds_up(others, numbers, labelled=True)
    is_unlabelled = is_last and any(_is_mostly_filled(others, name) for name in texts)
    return is_unlabelled and _adds_up(others, numbers, labelled=False)


def _is_mostly_filled(others: Relation, name: str) -> bool:
    return bool(others.aggregate(f"2 * count({identifier(name)}) > count(*)").fetchall()[0][0])


def _adds_up(others: Relation, numbers: dict[str, float], *, labelled: bool) -> bool:
    matches = []
    for name, number in numbers.items():
        value = f"{identifier(name)}::DOUBLE"
        figures = f"coalesce(fsum({value}), 0), count(nullif({value}, 0)), max({value})"
        total, terms, largest = others.aggregate(figures).fetchall()[0]
        # Ids 1, 2 and 3 add up by chance.
        is_next_id = name == others.columns[0] and largest == number - 1
        # Subtotals count each row twice.
        is_near = labelled and terms > 1 and any(math.isclose(total, n * number, rel_tol=_ROUNDING) for n in (1, 2))
        matches.append((is_near or math.isclose(total, number)) and not is_next_id)
        if matches[-1] and terms > 1:
            return True
    # A value that only repeats the one above it, as a year or a flag may, proves nothing unless they all do.
    return all(matches) and any(numbers.values())
