"""Some of the answer's cells, read as the values of a gold column."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from sqljury.core.compare.column_pair import RuleUse
from sqljury.core.compare.forms.reshaped import Proposal, Reshaped, base_of, view_of
from sqljury.core.compare.result import Column
from sqljury.core.domain.view import NO_ROW


class Reading(NamedTuple):
    gold: Column
    sources: tuple[Column, ...]
    values: Sequence[Any]  # for each of the answer's rows; a cell that was not read stays as it is
    use: RuleUse

    @property
    def shared(self) -> int:
        return len(self.gold.bag.keys() & self.values)


def translated(gold: Column, source: Column, new_for_old: Mapping[Any, Any], use: RuleUse) -> Reading:
    return Reading(gold, (source,), source.translated(new_for_old).values, use)


def example(gold: Column, new_for_old: Mapping[Any, Any]) -> tuple[Any, Any] | None:
    """An answer's value with the other value of the gold's that it stands for."""
    return next(((old, new) for old, new in new_for_old.items() if old != new and new in gold.bag), None)


def with_readings(proposal: Proposal, readings: Sequence[Reading], kept: Mapping[int, int]) -> Proposal:
    """The readings in place of their sources. `kept` has the sources that also stand for a gold column unread."""
    answer, view = proposal.answer, view_of(proposal.answer)
    earlier = answer.read if isinstance(answer, Reshaped) else {}
    uses = [source.position for reading in readings for source in reading.sources]
    placed: list[tuple[tuple[int, int], Any, Sequence[Any] | None]] = [
        ((n, kept.get(n, 0)), column, earlier.get(n))
        for n, column in enumerate(view.columns)
        if n in kept or n not in uses
    ]
    for gold, sources, values, _ in readings:
        first = min(source.position for source in sources)
        row_of = {value: row for row, value in enumerate(gold.values)}
        rows = tuple(row_of.get(value, NO_ROW) for value in values)
        is_in_place = len(sources) == uses.count(first) == 1 and first not in kept
        column = replace(
            view.columns[first],
            name=sources[0].name if is_in_place else gold.name,
            sources=tuple(one for source in sources for one in view.columns[source.position].sources),
            gold=gold.position,
            read_as=rows,
        )
        cells = [
            value if row == NO_ROW else gold.result.table.rows[row][gold.position]
            for row, value in zip(rows, values, strict=True)
        ]
        placed.append(((first, gold.position), column, cells))
    placed.sort(key=lambda entry: entry[0])
    read = {n: entry[2] for n, entry in enumerate(placed) if entry[2] is not None}
    reshaped = Reshaped(base_of(answer), replace(view, columns=tuple(entry[1] for entry in placed)), read)
    return proposal.then(reshaped, *dict.fromkeys(reading.use for reading in readings))
