"""The rows of a small database, and the changes to them that keep its keys. No change alters its input."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from sqljury.core.diagnose.witness.links import Field, Link
from sqljury.core.diagnose.witness.plan import Plan
from sqljury.core.diagnose.witness.stock import Stock
from sqljury.core.diagnose.witness.values import unused
from sqljury.core.domain.table import Row


class Entry(NamedTuple):
    values: Row
    real: Row  # the user's row that it was made from


Data = dict[Stock, list[Entry]]


def is_child(link: Link, child: Sequence[Any], parent: Row) -> bool:
    return all(child[own] == parent[other] and child[own] is not None for own, other in link.key)


def is_unlinked(link: Link, child: Row) -> bool:
    return any(child[own] is None for own, _ in link.key)


def adopted(link: Link, child: Row, parent: Row) -> Row:
    values = list(child)
    for own, other in link.pairs:
        values[own] = parent[other]
    return tuple(values)


def is_valid(plan: Plan, data: Data) -> bool:
    for stock, entries in data.items():
        rows = [entry.values for entry in entries]
        if any(row[n] is None for n, required in enumerate(stock.required) if required for row in rows):
            return False
        for key in stock.keys:
            whole = [cells for row in rows if None not in (cells := tuple(row[n] for n in key))]
            if len(set(whole)) < len(whole):
                return False
        for one, other in plan.dependencies[stock]:
            if len({row[one] for row in rows}) < len({(row[one], row[other]) for row in rows}):
                return False
    for link in plan.links:
        parents = [tuple(entry.values[other] for _, other in link.pairs) for entry in data[link.parent]]
        for row, _ in data[link.child]:
            if parents.count(tuple(row[own] for own, _ in link.pairs)) != 1 and not is_unlinked(link, row):
                return False
    return all(data[stock] for stock in plan.read)  # an empty table convinces nobody


def without(plan: Plan, data: Data, stock: Stock, start: int, end: int) -> Data:
    """The rows from `start` to `end` go, and their descendants with them."""
    return without_orphans(plan, data | {stock: data[stock][:start] + data[stock][end:]})


def without_orphans(plan: Plan, data: Data) -> Data:
    for link in plan.links:
        parents = {tuple(entry.values[other] for _, other in link.key) for entry in data[link.parent]}
        kept = [
            entry
            for entry in data[link.child]
            if tuple(entry.values[own] for own, _ in link.key) in parents or is_unlinked(link, entry.values)
        ]
        if len(kept) < len(data[link.child]):
            return without_orphans(plan, data | {link.child: kept})
    return data


def with_row(plan: Plan, data: Data, stock: Stock, index: int, values: Row) -> Data:
    """One row changes, and its descendants follow."""
    entries = list(data[stock])
    before, real = entries[index]
    values = with_habits(plan, stock, values, real)
    entries[index] = Entry(values, real)
    data = data | {stock: entries}
    for link in plan.links:
        if link.parent is stock and any(before[other] != values[other] for _, other in link.pairs):
            for n in range(len(data[link.child])):
                if is_child(link, child := data[link.child][n].values, before):
                    data = with_row(plan, data, link.child, n, adopted(link, child, values))
    return data


def with_habits(plan: Plan, stock: Stock, row: Row, real: Row) -> Row:
    """What a row takes from its parents stays as it is."""
    followed = stock.habits.followed(row, real)
    if followed == row:
        return row
    return tuple(row[n] if plan.link_of(Field(stock, n)) else value for n, value in enumerate(followed))


def with_cell(plan: Plan, data: Data, field: Field, index: int, value: Any) -> Data:
    """A column that is taken from a parent is changed there."""
    row = data[field.stock][index].values
    for _ in plan.tables:
        if (link := plan.link_of(field)) and not is_unlinked(link, row):
            parents = [n for n, parent in enumerate(data[link.parent]) if is_child(link, row, parent.values)]
            if not parents:
                break
            index = parents[0]
            field, row = Field(link.parent, dict(link.pairs)[field.column]), data[link.parent][index].values
    return with_row(plan, data, field.stock, index, (*row[: field.column], value, *row[field.column + 1 :]))


def with_own_keys(plan: Plan, stock: Stock, row: Row, others: list[Entry]) -> Row | None:
    """The row, with a new value in each key that another row has. None if its parents fix that key."""
    values = list(row)
    for key in stock.keys:
        cells = itemgetter(*key)
        if cells(values) in [cells(other) for other, _ in others] and all(values[n] is not None for n in key):
            free = next((n for n in reversed(key) if not plan.link_of(Field(stock, n))), None)
            if free is None:
                return None
            values[free] = unused(Field(stock, free), {other.values[free] for other in others})
            if values[free] is None:
                return None
    return tuple(values)
