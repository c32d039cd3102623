"""The user's own rows, as many as a search holds in memory, with the relatives that make them join."""

from collections.abc import Sequence
from typing import TypeVar

from sqljury.core.diagnose.witness.data import Data, WitnessRow, without_orphans
from sqljury.core.diagnose.witness.foreign_keys import Link
from sqljury.core.diagnose.witness.inputs import QueryInputs
from sqljury.core.diagnose.witness.samples import MOST_ROWS, TableSample
from sqljury.core.domain.table import Row

T = TypeVar("T")

_WHOLE_FAMILIES = 100


def spread(items: Sequence[T], most: int) -> Sequence[T]:
    """At most so many of the items, evenly apart."""
    return items[:: -(-len(items) // most) or 1]


class RealRows:
    def __init__(self, inputs: QueryInputs) -> None:
        self._inputs = inputs
        self.data: Data = {sample: [WitnessRow(row, row) for row in sample.rows] for sample in inputs.tables}
        self.whole: dict[Link, set[Row]] = {}  # the keys of the parents whose children are all here
        if not inputs.has_many_rows:
            return
        for link in inputs.links:
            if link.parent in inputs.read and link.child in inputs.read and not link.child.is_made_up:
                self._add_children(link)
        for sample in reversed(inputs.tables):
            for link in inputs.links_from[sample]:
                if not link.parent.is_whole:
                    self._add(link.parent, link.key[0][1], [row[link.key[0][0]] for row, _ in self.data[sample]])

    def beside(self, data: Data) -> Data:
        """The real rows together with `data`, whose rows take the place of those with the same keys.

        A replaced row takes its descendants with it. A short list, such as the regions, stays as it really is.
        """
        inputs, real, own = self._inputs, dict(self.data), dict(data)
        for sample in inputs.tables:
            if not sample.is_large and any(link.parent is sample for link in inputs.links):
                own[sample] = []
            stays, goes = (own, real) if sample.is_large else (real, own)
            for key in inputs.keys[sample]:
                taken = {cells for row, _ in stays[sample] if None not in (cells := tuple([row[n] for n in key]))}
                goes[sample] = [one for one in goes[sample] if tuple([one.values[n] for n in key]) not in taken]
        real = without_orphans(inputs, real)
        return without_orphans(inputs, {sample: real[sample] + own[sample] for sample in inputs.tables})

    def _add_children(self, link: Link) -> None:
        parents = link.parent.rows
        if not link.child.is_whole:
            some = list(spread(parents, _WHOLE_FAMILIES))
            values = [row[link.key[0][1]] for row in some]
            if link.parent.is_large and self._add(link.child, link.key[0][0], values, MOST_ROWS):
                parents = some
            elif not set(map(link.key_of_parent, parents)) <= set(map(link.key_of_child, link.child.rows)):
                return  # otherwise the sample shows well enough what children each parent has
        self.whole[link] = set(map(link.key_of_parent, parents))

    def _add(self, sample: TableSample, column: int, values: list[object], most: int = 4 * MOST_ROWS) -> bool:
        """Adds the rows that have one of the values in the column, unless there are too many."""
        rows = self._inputs.catalog.rows_with(sample, column, values, most + 1)
        if len(rows) > most:
            return False
        known = {row for row, _ in self.data[sample]}
        self.data[sample] += [WitnessRow(row, row) for row in rows if row not in known]
        return True
