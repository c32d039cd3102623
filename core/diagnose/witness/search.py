"""Looks for a small database on which a passing answer fails, and shrinks it."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from sqljury.core.compare.result import Result
from sqljury.core.compare.settings import Settings
from sqljury.core.diagnose.witness.data import Data, full_script, with_cell, without
from sqljury.core.diagnose.witness.explain import explain
from sqljury.core.diagnose.witness.foreign_keys import Field
from sqljury.core.diagnose.witness.generate import generate
from sqljury.core.diagnose.witness.inputs import QueryInputs
from sqljury.core.diagnose.witness.samples import Unreadable, catalog_of
from sqljury.core.diagnose.witness.tester import Tester
from sqljury.core.domain.cells import shown
from sqljury.core.domain.database import Source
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
