"""Makes small databases by changing real rows that get through the gold's filters, however many those are."""

from collections.abc import Iterator
from functools import partial
from itertools import product, zip_longest
from random import Random
from typing import Any

from sqljury.core.diagnose.witness.data import (
    Data,
    WitnessRow,
    is_child,
    with_cell,
    with_own_keys,
    with_parent,
    without_orphans,
)
from sqljury.core.diagnose.witness.foreign_keys import Field
from sqljury.core.diagnose.witness.inputs import QueryInputs
from sqljury.core.diagnose.witness.real_rows import spread
from sqljury.core.diagnose.witness.samples import TableSample
from sqljury.core.diagnose.witness.tester import Tester
from sqljury.core.diagnose.witness.values import around, magnitude, unused

_PARENTS = 6
_CHILDREN = 14
_PARTS = 4
_MOST_PARTS_TRIED = 24
_OTHER_VALUES = 3
_MOST_COPIED_ROWS = 300


def changed_rows(tester: Tester, chance: Random) -> Iterator[Data]:
    """First each value on which the queries may disagree, with ties and counts between them; then changes at random."""
    inputs, start = tester.inputs, _starting_rows(tester, chance)
    if not all(start[sample] for sample in inputs.read):
        return
    yield start
    fields = [Field(sample, n) for sample, columns in inputs.varied.items() for n in columns]
    values = {field: _values(inputs, field) for field in fields if not field.is_key or field in inputs.boundaries}
    suspects = [root for root in dict.fromkeys(map(inputs.root, inputs.disputed + inputs.one_sided)) if root in values]
    aimed = [_with_each(inputs, start, field, values[field]) for field in suspects]
    aimed += [_with_counts(inputs, start), _with_totals(inputs, start)]
    read = [sample for sample in inputs.tables if sample in inputs.read]
    for copies in dict.fromkeys((1, inputs.largest_count or 1)):
        aimed.append(map(partial(_with_twins, inputs, start, copies=copies), reversed(read)))
    aimed.append(_without_children(inputs, start, sample) for sample in inputs.read if inputs.links_from[sample])
    for some in zip_longest(*aimed):
        yield from filter(None, some)
    while values:
        data = _with_twins(inputs, start, chance.choice(inputs.read)) if chance.random() < 0.5 else start
        for field in chance.choices([*values, *suspects, *suspects], k=chance.randint(1, 3)):
            pool = chance.choices(values[field], k=chance.randint(1, 3))
            for index in range(len(data[field.sample])):
                if chance.random() < 0.5:
                    data = _with_value(inputs, data, field, index, chance.choice(pool))
        yield data


def _starting_rows(tester: Tester, chance: Random) -> Data:
    """A few real rows of which the gold makes something, found by keeping one part of a table after another."""
    inputs, data, questions = tester.inputs, tester.real.data, iter(range(_MOST_PARTS_TRIED, 0, -1))
    for sample in inputs.tables:
        is_parent = any(link.parent is sample and link.child is not sample for link in inputs.links)
        if sample not in inputs.read or (is_parent and not sample.is_large):
            continue
        most = _PARENTS if is_parent else _CHILDREN
        while len(data[sample]) > most:
            rows = chance.sample(data[sample], len(data[sample]))
            size = max(most, -(-len(rows) // _PARTS))
            kept = (_with_own_parents(inputs, sample, rows[n : n + size], rows) for n in range(0, len(rows), size))
            parts = [without_orphans(inputs, data | {sample: part}) for part in kept]
            telling = (part for part in parts if next(questions, 0) and tester.gold_gives_something(part))
            smaller = next(telling, None) or (parts[0] if len(rows) > _MOST_COPIED_ROWS // 3 else data)
            if len(smaller[sample]) == len(rows):
                break
            data = smaller
    for sample in reversed(inputs.tables):
        links = [link for link in inputs.links if link.parent is sample]
        if links and (sample not in inputs.read or not sample.is_large):
            used = {(link, link.key_of_child(row)) for link in links for row, _ in data[link.child]}
            rows = [
                one for one in data[sample] if any((link, link.key_of_parent(one.values)) in used for link in links)
            ]
            data = data | {sample: rows + [one for one in data[sample] if one not in rows][: sample in inputs.read]}
    return tester.rules.without_breaches(without_orphans(inputs, data))


def _with_own_parents(
    inputs: QueryInputs, sample: TableSample, part: list[WitnessRow], rows: list[WitnessRow]
) -> list[WitnessRow]:
    """The part, with the rows of the same table that it refers to, as an employee does to a manager."""
    for link in inputs.links_from[sample]:
        if link.parent is sample:
            others = {link.key_of_parent(entry.values): entry for entry in rows}
            for entry in part:
                others.pop(link.key_of_parent(entry.values), None)
            for entry in part:
                if parent := others.pop(link.key_of_child(entry.values), None):
                    part.append(parent)
    return part


def _values(inputs: QueryInputs, field: Field) -> list[Any]:
    real = field.sample.values[field.column]
    null = [None] * field.sample.has_null[field.column]
    near = inputs.boundaries.get(field, [])
    return list(dict.fromkeys([*near, *null, *(real if field.is_category else spread(real, _OTHER_VALUES))]))


def _with_value(inputs: QueryInputs, data: Data, field: Field, index: int, value: Any) -> Data:
    """The data with the cell changed, and the cells that it decides. Unchanged if that would repeat a key."""
    sample, column = field
    row = list(data[sample][index].values)
    row[column] = value
    for key in inputs.keys[sample]:
        if column in key and any(all(other[n] == row[n] for n in key) for other, _ in data[sample]):
            return data
    changes = {column: value}
    for one, other in inputs.dependencies[sample]:
        # Of the two columns, the one that was not changed follows the real rows.
        if column in (one, other) and not Field(sample, partner := one + other - column).is_key:
            fitting = [real[partner] for real in sample.rows if real[column] == value]
            if fitting and row[partner] not in fitting and not inputs.link_of(Field(sample, partner)):
                changes[partner] = fitting[0]
    for n, cell in changes.items():
        data = with_cell(inputs, data, Field(sample, n), index, cell)
    return data


def _with_each(inputs: QueryInputs, data: Data, field: Field, values: list[Any]) -> Iterator[Data]:
    """The data with the values dealt out to the rows, in as many ways as gives each row each value."""
    for shift in range(len(values)):
        changed = data
        for index in range(len(data[field.sample])):
            changed = _with_value(inputs, changed, field, index, values[(index + shift) % len(values)])
        yield changed


def _with_copy(inputs: QueryInputs, data: Data, sample: TableSample, entry: WitnessRow, source: Data) -> Data:
    """The data with a copy of the row under new keys, and copies of the descendants that it has in `source`."""
    row = with_own_keys(inputs, sample, entry.values, data[sample])
    if row is None or len(data[sample]) >= _MOST_COPIED_ROWS:
        return data
    data = data | {sample: [*data[sample], WitnessRow(row, row)]}
    return _with_children_of(inputs, data, sample, entry.real, row, source)


def _with_children_of(
    inputs: QueryInputs, data: Data, sample: TableSample, original: tuple[Any, ...], row: tuple[Any, ...], source: Data
) -> Data:
    for link in inputs.links:
        is_nearest = link.parent is sample and inputs.link_of(Field(link.child, link.key[0][0])) == link
        if is_nearest and inputs.tables.index(link.child) > inputs.tables.index(sample):
            for child, _ in source[link.child]:
                if is_child(link, child, original):
                    data = _with_copy(
                        inputs, data, link.child, WitnessRow(with_parent(link, child, row), child), source
                    )
    return data


def _with_twins(inputs: QueryInputs, data: Data, sample: TableSample, copies: int = 1) -> Data:
    """The data with copies of each row of the table, which makes ties, repeated values and several children."""
    twins = data
    for row, _ in data[sample]:
        for _ in range(copies):
            twins = _with_copy(inputs, twins, sample, WitnessRow(row, row), data)
    return twins


def _without_children(inputs: QueryInputs, data: Data, sample: TableSample) -> Data:
    """The data with the children of only one parent."""
    link = inputs.links_from[sample][0]
    key = link.key_of_child(data[sample][-1].values)
    return without_orphans(
        inputs, data | {sample: [one for one in data[sample] if link.key_of_child(one.values) == key]}
    )


def _with_totals(inputs: QueryInputs, data: Data) -> Iterator[Data]:
    """The data with one row, or two alike, that make the very total that a query tests for."""
    for position, count, (fields, constant) in product(range(_PARTS), (1, 2), inputs.totals):
        numbers = {one: real[0] for one in fields if (real := one.sample.values[one.column]) and not one.is_key}
        sizes = {one: size for one, value in numbers.items() if isinstance(size := magnitude(value), float)}
        if not sizes:
            continue
        largest = max(sizes, key=sizes.__getitem__)
        rows = data[largest.sample]
        alone = without_orphans(inputs, data | {largest.sample: [rows[position % len(rows)]]})
        for field, size in sizes.items():
            neutral = int(size >= 1)  # a quantity of 1, a discount of 0
            for value in around(field, constant / count if field == largest else neutral, trusted=True)[:1]:
                for index in range(len(alone[field.sample])):
                    alone = _with_value(inputs, alone, field, index, value)
        yield _with_twins(inputs, alone, largest.sample, count - 1)


def _with_counts(inputs: QueryInputs, data: Data) -> Iterator[Data]:
    """The data with a group that has just as many rows as a count is tested against."""
    counted = [sample for sample in reversed(inputs.tables) if sample in inputs.read]
    for position in range(_PARTS):
        for count in dict.fromkeys(inputs.thresholds):
            for sample in counted:
                row, _ = data[sample][position % len(data[sample])]
                alone = grown = without_orphans(inputs, data | {sample: [WitnessRow(row, row)]})
                for _ in range(count - 1):
                    grown = _with_copy(inputs, grown, sample, WitnessRow(row, row), alone)
                for field in inputs.counted:
                    for index in range(1, len(grown[sample])) if field.sample is sample else ():
                        taken = {other[field.column] for other, _ in grown[sample]}
                        if not inputs.link_of(field) and (value := unused(field, taken)) is not None:
                            grown = _with_value(inputs, grown, field, index, value)
                yield grown
