"""Finds which of a gold's rows tie on its sort keys, by running it again with the keys shown."""

import re
from typing import NamedTuple

from sqljury.core.compare.result import Result
from sqljury.core.domain import bulk
from sqljury.core.domain.table import Table
from sqljury.core.sql.ties import is_distinct, with_sort_keys

_GROWTH = 32
_LIMIT = re.compile(r"\b(limit|fetch|top)\b", re.IGNORECASE)


class Ties(NamedTuple):
    groups: list[int]  # a number for each row of `extended`; rows that tie share one
    extended: Result  # the gold's rows above its last tie, then every row of that tie
    cut: bool  # whether the gold's LIMIT leaves out some of the last tie
    all_tie: bool = False  # whether that tie is all there was to choose from

    @property
    def above(self) -> int:
        return self.groups.index(self.groups[-1])


def ties_of(gold: Result) -> Ties | None:
    """Returns which rows tie, or None when it cannot be known. Call it through `gold.derived`, since it runs SQL."""
    keyed = gold.lineage and len(gold) and with_sort_keys(gold.lineage, gold.table.columns, may_repeat=True)
    if not keyed or not gold.run:
        return None
    keyed, skipped = keyed.from_the_top()
    count, width = skipped + len(gold), len(gold.columns)
    # The whole of a ranking may be far too long, so look only as far as the tie reaches.
    limit = count + _GROWTH
    while True:
        table = gold.run(keyed.sql(limit, gold.schema.dialect))
        if not isinstance(table, Table) or not keyed.fits(table, count):
            return None
        probe = Result(gold.sql, table, gold.schema)
        ranking = keyed.ranks_sql(limit, table, gold.schema.dialect)
        ranked = gold.run(ranking) if ranking else None
        if isinstance(ranked, Table):  # MySQL ties 'a' with 'A'
            ranks = {row[:-1]: row[-1] for row in ranked.rows}
            if len(ranks) < len(set(ranked.rows)):
                return None  # keys that differ look the same: it sends only six digits of a FLOAT
            groups = keyed.tie_groups(table.rows, ranks)
        else:
            groups = keyed.tie_groups(probe.rows)
        if not keyed.has_limit or len(probe) < limit or groups[-1] != groups[count - 1]:
            break
        limit = count + (limit - count) * _GROWTH

    # A gold that depends on chance, or that the added keys changed, tells nothing about ties.
    own, shown = ([column.values for column in result.columns[:width]] for result in (gold, probe))
    if bulk.in_common(*bulk.row_keys([groups[skipped:count], *own], [groups, *shown])) < len(gold):
        return None
    if is_distinct(keyed.tree) and not bulk.are_distinct(*shown):
        return None
    start = groups.index(groups[count - 1])
    end = start + groups.count(groups[start])
    first = min(start, skipped)
    numbers = [group - groups[first] for group in groups[first:end]]
    if end - first == len(gold):
        return Ties(numbers, gold, cut=False)
    rows = [*gold.table.rows[: start - first], *(row[:width] for row in table.rows[start:end])]
    extended = Result(gold.sql, Table(gold.table.columns, rows), gold.schema)
    return Ties(numbers, extended, cut=True, all_tie=groups[-1] == 0)


def cut_tie(gold: Result) -> Ties | None:
    """Returns the gold's ties, if its LIMIT cuts through one."""
    ties = gold.derived(ties_of) if gold.derived(_may_have_a_limit) else None
    return ties if ties and ties.cut else None


def _may_have_a_limit(gold: Result) -> bool:
    return bool(_LIMIT.search(gold.sql))
