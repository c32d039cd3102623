"""Passes that prove little. They stay passes, and say why to doubt them."""

from collections.abc import Iterator

from sqljury.core.compare.links import Links
from sqljury.core.compare.result import Result
from sqljury.core.compare.rows.ties import cut_tie


def flags(gold: Result, links: Links | None) -> Iterator[str]:
    """`links` is given when the columns were paired by position alone."""
    width = len(gold.table.columns)
    if not gold:
        yield "both results are empty"
    elif gold.table.rows in ([(None,)], [(0,)]) and not isinstance(gold.table.rows[0][0], bool):
        yield f"the result is a single {'NULL' if gold.table.rows[0][0] is None else 0}"
    if gold and links and width > 1 and any(links.misnamed(n, n) is not None for n in range(width)):
        yield "the columns agree by position, but their names are swapped"
    if (ties := cut_tie(gold)) and ties.all_tie:
        yield "every row that the gold's LIMIT chose from ties"
