"""Makes small databases at random, from real values and those at the queries' boundaries."""

from random import Random
from typing import Any, NamedTuple

from sqljury.core.diagnose.witness.data import Data, WitnessRow, is_child, with_own_keys, with_parent
from sqljury.core.diagnose.witness.foreign_keys import Field, Link
from sqljury.core.diagnose.witness.inputs import QueryInputs
from sqljury.core.diagnose.witness.samples import TableSample
from sqljury.core.diagnose.witness.values import unused
from sqljury.core.domain.table import Row

_OFTEN = 0.75
_SOMETIMES = 0.3


class _ParentChoice(NamedTuple):
    link: Link
    span: int  # how many parents get children; the fewer, the more each gets
    orphans: float  # the share of rows that refer to no parent


def generate(inputs: QueryInputs, chance: Random, size: int, odd_nulls: bool) -> Data:
    """A random small database. With `odd_nulls`, a nullable column may hold NULL though the user's never does."""
    data: Data = {sample: [] for sample in inputs.tables}
    for sample in inputs.tables:
        links = inputs.links_from[sample]
        most = size if any(link.parent is sample for link in inputs.links) else 2 * size
        if chance.random() < _OFTEN:
            most += inputs.largest_count * (2 if links else 1)
        count = chance.randint(2, most)
        reals = chance.sample(sample.rows, min(count, len(sample.rows)))
        reals += chance.choices(sample.rows, k=count - len(reals))
        rows = [list(real) for real in reals]
        for column in inputs.varied[sample]:
            _vary(inputs, Field(sample, column), rows, chance, odd_nulls)
        choices = [_parent_choice(inputs, link, count, chance, odd_nulls) for link in links]
        for real, row in zip(reals, rows, strict=True):
            placed = _with_parents(data, choices, tuple(row), chance)
            if placed is None:
                continue
            placed = _with_dependencies(inputs, sample, placed, data[sample])
            if placed := with_own_keys(inputs, sample, placed, data[sample]):
                data[sample].append(WitnessRow(placed, real))
        chance.shuffle(data[sample])
    return data


def _vary(inputs: QueryInputs, field: Field, rows: list[list[Any]], chance: Random, odd_nulls: bool) -> None:
    sample, column = field
    if boundaries := inputs.boundaries.get(field):
        pool = chance.choices(boundaries, k=chance.randint(1, 5))
        _spread(pool, column, rows, chance.choice((0.5, _OFTEN, 1)), chance)
    elif sample.is_made_up and not field.is_key and chance.random() < _OFTEN:
        _spread(sample.values[column][:2], column, rows, 1, chance)  # so few that joins on several columns find rows
    elif not field.is_key and chance.random() < 0.6:
        pool = chance.choices(sample.values[column], k=chance.randint(1, 4))
        _spread(pool, column, rows, chance.choice((_SOMETIMES, _OFTEN, 1)), chance)
    elif _is_a_measure(field):
        taken: set[Any] = set()  # a ranking tells something only where nothing ties
        for row in rows:
            if row[column] in taken and (value := unused(field, taken)) is not None:
                row[column] = value
            taken.add(row[column])
    is_referred_to = any(link.parent is sample and column == other for link in inputs.links for _, other in link.key)
    is_odd = odd_nulls and not sample.required[column] and not is_referred_to and not field.is_key
    if (sample.has_null[column] or is_odd) and chance.random() < _SOMETIMES:
        _spread([None], column, rows, chance.choice((_SOMETIMES, _OFTEN)), chance)


def _is_a_measure(field: Field) -> bool:
    values = field.sample.values[field.column]
    is_number = isinstance(values[0], int | float) and not set(values[:3]) <= {0, 1}
    return is_number and not (field.sample.is_large and field.is_category)


def _spread(pool: list[Any], column: int, rows: list[list[Any]], share: float, chance: Random) -> None:
    for row in rows:
        if chance.random() < share:
            row[column] = chance.choice(pool)


def _parent_choice(inputs: QueryInputs, link: Link, count: int, chance: Random, odd_nulls: bool) -> _ParentChoice:
    is_odd = odd_nulls and _is_nullable(link) and all(Field(link.child, own) in inputs.named for own, _ in link.key)
    is_optional = is_odd or all(link.child.has_null[own] for own, _ in link.key)
    span, orphans = chance.choice((2, 3, count, count)), chance.choice((0, _SOMETIMES, 0.6))
    return _ParentChoice(link, span, orphans if is_optional else 0)


def _with_dependencies(inputs: QueryInputs, sample: TableSample, row: Row, others: list[WitnessRow]) -> Row:
    values = list(row)
    for one, other in inputs.dependencies[sample]:
        values[other] = next((earlier[other] for earlier, _ in others if earlier[one] == values[one]), values[other])
    return tuple(values)


def _with_parents(data: Data, choices: list[_ParentChoice], row: Row, chance: Random) -> Row | None:
    settled: set[int] = set()
    done: list[Link] = []
    for link, span, orphans in choices:
        parents = data[link.parent]
        if shared := [(own, other) for own, other in link.pairs if own in settled]:
            parents = [entry for entry in parents if all(row[own] == entry.values[other] for own, other in shared)]
        for other in done:
            if other.parent is link.parent and link.child.never_equal(other.key[0][0], link.key[0][0]):
                parents = [entry for entry in parents if not is_child(other, row, entry.values)]
        if parents and (shared or chance.random() >= orphans):
            row = with_parent(link, row, chance.choice(parents[:span]).values)
        elif not shared and _is_nullable(link) and (orphans or not data[link.parent]):
            row = tuple(None if n in dict(link.key) else value for n, value in enumerate(row))
        elif link.parent is link.child:
            row = with_parent(link, row, row)
        else:
            return None
        settled.update(own for own, _ in link.pairs)
        done.append(link)
    return row


def _is_nullable(link: Link) -> bool:
    return not any(link.child.required[own] for own, _ in link.key)
