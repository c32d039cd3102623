"""Refuses a CSV file that ends in a row of totals, which sums would count twice."""

import math
import re
from pathlib import Path

from duckdb import DuckDBPyRelation as Relation

from sqljury.core.engines.base import identifier
from sqljury.core.engines.duckdb_sandbox import Connection
from sqljury.core.errors import SqlJuryError

_BARE_LABELS = ("total", "grand total", "合計", "総計", "計")
_LABEL = re.compile(r"\b((sub)?totals?|sum|計)\b|[合総小]\s*計", re.IGNORECASE)


def refuse_totals(connection: Connection, table: str, shown: Path) -> None:
    """`table` is the file once its columns have types. Only a last row that looks like a total is added up."""
    rows = connection.sql(f"FROM {identifier(table)}")
    if (count := len(rows)) < 2:
        return
    above = rows.limit(count - 1)
    cells = rows.limit(1, count - 1).select("COLUMNS(*)::VARCHAR").fetchall()[0]
    last = dict(zip(rows.columns, cells, strict=True))
    numeric = [name for name, type_ in zip(rows.columns, rows.types, strict=True) if type_.id in ("bigint", "double")]
    texts = {name: cell.strip() if cell else "" for name, cell in last.items() if name not in numeric}
    if any(texts.values()):
        looks_like_one = any(map(_LABEL.search, texts.values()))
    else:
        looks_like_one = any(_is_mostly_filled(above, name) for name in texts)
    numbers = {name: float(last[name]) for name in numeric if last[name]}
    # A label beside a gap needs no sum, which rounding or an average would spoil.
    is_bare_label = None in cells and (cells[0] or "").strip().lower() in _BARE_LABELS
    if is_bare_label or (looks_like_one and _adds_up(above, numbers)):
        hint = "Remove it. If it is data, move it up."
        raise SqlJuryError(f"{shown}: the last row is a total, which sums would count twice.", hint)


def _is_mostly_filled(above: Relation, name: str) -> bool:
    return bool(above.aggregate(f"2 * count({identifier(name)}) > count(*)").fetchall()[0][0])


def _adds_up(above: Relation, numbers: dict[str, float]) -> bool:
    matches = []
    for name, number in numbers.items():
        value = f"{identifier(name)}::DOUBLE"
        figures = f"coalesce(fsum({value}), 0), count(nullif({value}, 0)), max({value})"
        total, terms, largest = above.aggregate(figures).fetchall()[0]
        # Ids 1, 2 and 3 add up by chance.
        is_next_id = name == above.columns[0] and largest == number - 1
        matches.append(math.isclose(total, number) and not is_next_id)
        if matches[-1] and terms > 1:
            return True
    # A value that only repeats the one above it, as a year or a flag may, proves nothing unless they all do.
    return all(matches) and any(numbers.values())
