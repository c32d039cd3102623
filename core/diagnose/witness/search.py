"""Tries small databases until a passing answer fails on one, and shrinks that one."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from itertools import chain, islice
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from sqljury.core.compare.settings import Settings
from sqljury.core.diagnose.witness.changes import changed_rows
from sqljury.core.diagnose.witness.data import Data, WitnessRow, full_script, with_cell, without
from sqljury.core.diagnose.witness.explain import explain
from sqljury.core.diagnose.witness.foreign_keys import Field
from sqljury.core.diagnose.witness.inputs import QueryInputs
from sqljury.core.diagnose.witness.random_rows import generate
from sqljury.core.diagnose.witness.rules import Rules
from sqljury.core.diagnose.witness.samples import NoSearch, TableSample, TooSlow, catalog_of
from sqljury.core.diagnose.witness.tester import Tester
from sqljury.core.diagnose.witness.values import magnitude, moved
from sqljury.core.domain.cells import shown
from sqljury.core.domain.database import Source
from sqljury.core.domain.table import Row
from sqljury.core.domain.verdict import Diagnosis, Witness, WitnessTable
from sqljury.core.engines.base import Engine, pinned_clock
from sqljury.core.engines.connect import connect
from sqljury.core.messages import msg
from sqljury.core.sql.dialects import dialect_named
from sqljury.core.sqldiff.join_order import same_but_for_join_order
from sqljury.core.sqldiff.normal_form import normal_form
from sqljury.core.workers.guard import guarded


class _Effort(NamedTuple):
    """What a search may try. A try costs DuckDB far more than SQLite, whatever its size."""

    changes: int  # tries with changed real rows
    sizes: tuple[int, ...]  # of each random try, in rows of a parent table
    more_for_rankings: tuple[int, ...]  # few databases change which group comes first and yet make no tie
    loads: int  # of a scratch database, for each of searching, shrinking and explaining
    loads_for_a_repair: int  # most coincidences show in the first few


_EFFORTS = {
    "sqlite": _Effort(60, (3, 4, 6, 2, 5) * 18, (6, 8, 5) * 60, loads=700, loads_for_a_repair=140),
    "duckdb": _Effort(28, (4, 8, 12) * 10, (), loads=70, loads_for_a_repair=8),
}
_SECONDS_BEFORE_GIVING_UP = 600
_MOST_PROOFS = 3
_MOST_FILLS = 4


def find_witness(golds: Sequence[str], answer: str, engine: Engine, source: Source, settings: Settings) -> Diagnosis:
    """A diagnosis with a witness, with the number of tries that gave none, or with why there can be no search."""
    try:
        with _unhurried(golds, answer, source):
            tester = _tester(golds, answer, engine, source, settings)
            return _search(tester) if tester else Diagnosis()
    except NoSearch as error:
        return Diagnosis(msg("This pass could not be tested on other rows. {why}", why=error.why), impossible=True)
    except TooSlow as error:
        return Diagnosis(msg("The diagnosis was stopped. {why}", why=error.failure.first_line), failed=True)


def is_refutable(golds: Sequence[str], answer: str, engine: Engine, source: Source, settings: Settings) -> bool:
    """Whether a short search finds a witness, which it neither shrinks nor explains."""
    if source.is_url or not golds:
        return False  # there can be no search, so the catalog is not worth reading
    try:
        with _unhurried(golds, answer, source):
            if tester := _tester(golds, answer, engine, source, settings):
                tester.allow(_EFFORTS[tester.inputs.engine_dialect].loads_for_a_repair)
                return any(map(tester.proof, filter(tester.refutes, _tries(tester))))
    except (NoSearch, TooSlow):
        pass
    return False


def _unhurried(golds: Sequence[str], answer: str, source: Source) -> AbstractContextManager[None]:
    """Lifts the suite's time limit from the search as a whole, which its tries bound however busy the machine is."""
    return guarded(f"witness {golds} {answer}", replace(source.limits, seconds=_SECONDS_BEFORE_GIVING_UP))


def _tester(golds: Sequence[str], answer: str, engine: Engine, source: Source, settings: Settings) -> Tester | None:
    """None if the answer is a gold in other words, so that no rows can tell them apart."""
    schema = engine.schema()
    own = normal_form(answer, schema, "").tree
    if any(same_but_for_join_order(normal_form(gold, schema, answer).tree, own) for gold in golds):
        return None
    if not golds:
        raise NoSearch(msg("The gold is a stored table, and nobody knows what it would hold for other rows."))
    if source.is_url:
        title = dialect_named(schema.dialect).title
        raise NoSearch(msg("That needs a DuckDB or SQLite database, and this one is on {server}.", server=title))
    local = connect(replace(source, transpile_from=None)) if source.transpile_from else engine
    inputs = QueryInputs(golds, answer, catalog_of(local, source), schema, pinned_clock(source))
    if not all(gold.tables_read() for gold in inputs.queries[:-1]) or not inputs.read:
        raise NoSearch(msg("The gold reads no table, so other rows would not change it."))
    return Tester(inputs, source, settings)


def _search(tester: Tester) -> Diagnosis:
    inputs, loads = tester.inputs, _EFFORTS[tester.inputs.engine_dialect].loads
    tester.allow(loads)
    for found in islice(filter(tester.refutes, _tries(tester)), _MOST_PROOFS):
        tester.allow(loads)
        small = _shrunk(tester, found)
        for data in (_tidied(tester, small), small):
            if results := tester.proof(data):
                tester.allow(loads // 2)
                gold, own = results.golds[0], results.answer
                sentence = explain(tester, data, results)
                shown_results = gold.table.columns, _cells(gold.table.rows), own.table.columns, _cells(own.table.rows)
                witness = Witness(full_script(inputs, data), sentence, *shown_results, _tables(inputs, data))
                return Diagnosis(sentence, witness=witness, tries=tester.tries)
        tester.allow(loads // 2)
    if not tester.tries:
        raise NoSearch(tester.failure or msg("No small database keeps the keys and rules of your rows."))
    return Diagnosis(tries=tester.tries)


def _tries(tester: Tester) -> Iterator[Data]:
    """Databases to try. Those with NULLs where the user has none come last, as the least convincing."""
    inputs, chance, effort = tester.inputs, Random(0), _EFFORTS[tester.inputs.engine_dialect]
    sizes = effort.sizes[: len(effort.sizes) // 2] if inputs.has_many_rows else effort.sizes
    more = effort.more_for_rankings if inputs.ranks_groups else ()
    has_thresholds = inputs.thresholds or inputs.totals
    tries = chain(
        islice(changed_rows(tester, Random(0)), effort.changes if inputs.has_many_rows or has_thresholds else 0),
        (generate(inputs, chance, size, odd_nulls=False) for size in sizes + more),
        (generate(inputs, chance, size, odd_nulls=True) for size in sizes[: len(sizes) // 3]),
    )
    for data in tries:
        if tester.is_spent:
            return
        yield tester.rules.without_breaches(tester.rules.mended(data))


def _tidied(tester: Tester, data: Data) -> Data:
    """The witness with the columns that no query reads made to fit those that were changed."""
    inputs = tester.inputs
    if all(row == real for sample in inputs.read if sample.is_large for row, real in data[sample]):
        return data
    data = {sample: [_in_step(inputs, sample, entry) for entry in entries] for sample, entries in data.items()}
    fields = [Field(sample, n) for sample in inputs.read for n in range(len(sample.names))]
    seen = [Field(sample, n) for sample, columns in inputs.seen.items() for n in columns]
    return Rules(inputs, tester.real, fields).mended(data, keeping=seen)


def _in_step(inputs: QueryInputs, sample: TableSample, entry: WitnessRow) -> WitnessRow:
    """The row with its unread times moved along with a changed one that passed them: it ships after it is created."""
    row, real = list(entry.values), entry[1]
    times = {n: (magnitude(real[n]), magnitude(row[n])) for n in range(len(row))}
    times = {n: pair for n, pair in times.items() if all(isinstance(one, datetime) for one in pair)}
    fixed = {*inputs.seen.get(sample, ()), *(n for key in sample.keys for n in key)}
    fixed |= {n for link in inputs.links_from[sample] for n, _ in link.key}
    free = {n: old for n, (old, new) in times.items() if old == new and n not in fixed}
    for old, new in (pair for pair in times.values() if pair[0] != pair[1]):
        if any(min(old, new) <= time <= max(old, new) for time in free.values()):
            for n in [n for n, time in free.items() if (time >= old if new > old else time <= old)]:
                row[n] = moved(row[n], new - old)
                del free[n]
    return WitnessRow(tuple(row), real)


def _tables(inputs: QueryInputs, data: Data) -> tuple[WitnessTable, ...]:
    """The rows of the tables that the queries read, with their keys and the columns that matter."""
    tables = []
    for sample in filter(inputs.read.__contains__, inputs.tables):
        columns = sorted({*inputs.seen[sample], *(n for key in sample.keys[:1] for n in key)})
        rows = _cells([tuple(row[n] for n in columns) for row, _ in data[sample]])
        tables.append(WitnessTable(sample.info.name, tuple(Field(sample, n).name for n in columns), rows))
    return tuple(tables)


def _cells(rows: Sequence[Row]) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(map(shown, row)) for row in rows)


def _shrunk(tester: Tester, data: Data) -> Data:
    """The witness without the rows and changed values that it does not need, as far as its tries allow."""
    data = _fewest_rows(tester, data)
    restored = _real_values(tester, data)
    return data if restored is data else _fewest_rows(tester, restored)


def _fewest_rows(tester: Tester, data: Data) -> Data:
    span = max(map(len, data.values())) // 2 or 1
    while True:
        before = data
        for sample in tester.inputs.tables:
            for end in range(len(data[sample]), 0, -span):
                if tester.is_spent:
                    return data
                smaller = tester.rules.without_breaches(without(tester.inputs, data, sample, max(end - span, 0), end))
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
                    if wanted is None or wanted == values[column] or tester.is_spent:
                        continue
                    if tester.refutes(restored := with_cell(tester.inputs, data, field, index, wanted)):
                        data = restored
                        break
    return data
