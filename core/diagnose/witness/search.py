"""Makes small databases from real rows until a passing answer fails on one, and shrinks that one."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from sqljury.core.compare.result import Result
from sqljury.core.compare.settings import Settings
from sqljury.core.diagnose.witness.data import (
    Data,
    WitnessRow,
    full_script,
    is_child,
    with_cell,
    with_own_keys,
    with_parent,
    with_regularities,
    without,
)
from sqljury.core.diagnose.witness.explain import explain
from sqljury.core.diagnose.witness.foreign_keys import Field, Link
from sqljury.core.diagnose.witness.inputs import QueryInputs
from sqljury.core.diagnose.witness.samples import TableSample, Unreadable, catalog_of
from sqljury.core.diagnose.witness.tester import Tester
from sqljury.core.diagnose.witness.values import unused
from sqljury.core.domain.cells import shown
from sqljury.core.domain.database import Source
from sqljury.core.domain.table import Row
from sqljury.core.domain.verdict import Diagnosis, Witness
from sqljury.core.engines.base import Engine
from sqljury.core.sqldiff.changes import same_but_for_join_order
from sqljury.core.sqldiff.normal_form import normal_form

# The size of each try, in rows of a parent table. A try costs DuckDB far more, whatever its size.
_SIZES = {"sqlite": (3, 4, 6, 2, 5) * 18, "duckdb": (4, 8, 12) * 10}
# Few databases change which group comes first and yet make no tie.
_MORE_FOR_RANKINGS = {"sqlite": (6, 8, 5) * 60, "duckdb": ()}
_SHORT_SEARCH = {"sqlite": 30, "duckdb": 6}
_MOST_PROOFS = 3
_MOST_FILLS = 4


def find_witness(
    golds: Sequence[str], answer: str, engine: Engine, source: Source, settings: Settings, seconds: float = 2.0
) -> Diagnosis:
    """A diagnosis with a witness, or an empty one. `engine` is only sampled, which does not count in `seconds`."""
    tester = _tester(golds, answer, engine, source, settings, seconds)
    if tester is None:
        return Diagnosis()
    for found in islice(filter(tester.refutes, _tries(tester)), _MOST_PROOFS):
        data = _shrunk(tester, found)
        if results := tester.proof(data):
            gold, own = results.golds[0], results.answer
            sentence = explain(tester, data, gold, own)
            script = full_script(tester.inputs, data)
            witness = Witness(script, sentence, gold.table.columns, _cells(gold), own.table.columns, _cells(own))
            return Diagnosis(sentence, witness=witness)
    return Diagnosis()


def is_refutable(golds: Sequence[str], answer: str, engine: Engine, source: Source, settings: Settings) -> bool:
    """Whether a short search finds a witness, which it neither shrinks nor explains."""
    tester = _tester(golds, answer, engine, source, settings, seconds=1.0)
    if tester is None:
        return False
    tries = islice(_tries(tester), _SHORT_SEARCH[engine.dialect])
    return any(map(tester.proof, filter(tester.refutes, tries)))


def _tester(
    golds: Sequence[str], answer: str, engine: Engine, source: Source, settings: Settings, seconds: float
) -> Tester | None:
    if engine.dialect not in _SIZES or not golds:
        return None
    catalog = catalog_of(engine, source)
    own = normal_form(answer, catalog.schema, "").tree
    if any(same_but_for_join_order(normal_form(gold, catalog.schema, answer).tree, own) for gold in golds):
        return None
    try:
        inputs = QueryInputs(golds, answer, catalog)
    except Unreadable:
        return None
    return Tester(inputs, golds, answer, source, settings, seconds)


def _tries(tester: Tester) -> Iterator[Data]:
    """Databases to try. Those with NULLs where the user has none come last, as the least convincing."""
    chance, sizes = Random(0), _SIZES[tester.inputs.dialect]
    more = _MORE_FOR_RANKINGS[tester.inputs.dialect] if tester.inputs.ranks_groups else ()
    for odd_nulls, some in ((False, sizes + more), (True, sizes[: len(sizes) // 3])):
        for size in some:
            if tester.is_late or not tester.inputs.read:
                return
            yield generate(tester.inputs, chance, size, odd_nulls)


def _cells(result: Result) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(map(shown, row)) for row in result.table.rows)


def _shrunk(tester: Tester, data: Data) -> Data:
    """The witness without the rows and changed values that it does not need, as far as time allows."""
    data = _fewest_rows(tester, data)
    restored = _real_values(tester, data)
    return data if restored is data else _fewest_rows(tester, restored)


def _fewest_rows(tester: Tester, data: Data) -> Data:
    span = max(map(len, data.values())) // 2 or 1
    while True:
        before = data
        for sample in tester.inputs.tables:
            for end in range(len(data[sample]), 0, -span):
                if tester.is_late:
                    return data
                smaller = without(tester.inputs, data, sample, max(end - span, 0), end)
                if len(smaller[sample]) < len(data[sample]) and tester.refutes(smaller):
                    data = smaller
        if span == 1 and data is before:
            return data
        span = span // 2 or 1


def _real_values(tester: Tester, data: Data) -> Data:
    """Puts back each row's own values, and replaces the NULLs that are not needed."""
    for sample, columns in tester.inputs.varied.items():
        for column in columns:
            field = Field(sample, column)
            for index in range(len(data[sample])):
                values, real = data[sample][index]
                spare = sample.values[column][:_MOST_FILLS] if values[column] is None else []
                for wanted in (real[column], *spare):
                    if wanted is None or wanted == values[column] or tester.is_late:
                        continue
                    if tester.refutes(restored := with_cell(tester.inputs, data, field, index, wanted)):
                        data = restored
                        break
    return data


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
            placed = with_regularities(inputs, sample, _with_dependencies(inputs, sample, placed, data[sample]), real)
            if placed := with_own_keys(inputs, sample, placed, data[sample]):
                data[sample].append(WitnessRow(placed, real))
        chance.shuffle(data[sample])
    return data


def _vary(inputs: QueryInputs, field: Field, rows: list[list[Any]], chance: Random, odd_nulls: bool) -> None:
    sample, column = field
    if boundaries := inputs.boundaries.get(field):
        pool = chance.choices(boundaries, k=chance.randint(1, 5))
        _spread(pool, column, rows, chance.choice((0.5, _OFTEN, 1)), chance)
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
    return is_number and not field.sample.regularities.is_category(field.column)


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
