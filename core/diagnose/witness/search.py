"""Looks for a small database on which a passing answer fails."""

import time
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from sqljury.core.compare.result import Result
from sqljury.core.compare.settings import Settings
from sqljury.core.diagnose.witness.bench import Bench
from sqljury.core.diagnose.witness.contrast import difference
from sqljury.core.diagnose.witness.data import Data
from sqljury.core.diagnose.witness.facts import explain
from sqljury.core.diagnose.witness.generate import generate
from sqljury.core.diagnose.witness.plan import Plan
from sqljury.core.diagnose.witness.script import full_script
from sqljury.core.diagnose.witness.shrink import shrink
from sqljury.core.diagnose.witness.stock import Unreadable, catalog_of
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


def find_witness(
    golds: Sequence[str], answer: str, engine: Engine, source: Source, settings: Settings, seconds: float = 2.0
) -> Diagnosis:
    """`engine` is only read. Sampling it, once for each table, does not count against `seconds`."""
    bench = _bench(golds, answer, engine, source, settings, seconds)
    if bench is None:
        return Diagnosis()
    for found in islice(filter(bench.refutes, _tries(bench)), _MOST_PROOFS):
        data = shrink(bench, found)
        if results := bench.proof(data):
            gold, own = results.golds[0], results.answer
            sentence = explain(bench, data, difference(gold, own))
            script = full_script(bench.plan, data)
            witness = Witness(script, sentence, gold.table.columns, _cells(gold), own.table.columns, _cells(own))
            return Diagnosis(sentence, witness=witness)
    return Diagnosis()


def is_refutable(golds: Sequence[str], answer: str, engine: Engine, source: Source, settings: Settings) -> bool:
    """A short search, which neither shrinks nor explains what it finds."""
    bench = _bench(golds, answer, engine, source, settings, seconds=1.0)
    if bench is None:
        return False
    tries = islice(_tries(bench), _SHORT_SEARCH[engine.dialect])
    return any(map(bench.proof, filter(bench.refutes, tries)))


def _bench(
    golds: Sequence[str], answer: str, engine: Engine, source: Source, settings: Settings, seconds: float
) -> Bench | None:
    if engine.dialect not in _SIZES or not golds:
        return None
    catalog = catalog_of(engine, source)
    own = normal_form(answer, catalog.schema, "").tree
    if any(same_but_for_join_order(normal_form(gold, catalog.schema, answer).tree, own) for gold in golds):
        return None
    try:
        plan = Plan(golds, answer, catalog)
    except Unreadable:
        return None
    return Bench(plan, golds, answer, source, settings, time.monotonic() + seconds)


def _tries(bench: Bench) -> Iterator[Data]:
    """NULLs where the user has none come last, as the least convincing."""
    chance, sizes = Random(0), _SIZES[bench.plan.dialect]
    more = _MORE_FOR_RANKINGS[bench.plan.dialect] if bench.plan.ranks_groups else ()
    for odd_nulls, some in ((False, sizes + more), (True, sizes[: len(sizes) // 3])):
        for size in some:
            if bench.is_late or not bench.plan.read:
                return
            yield generate(bench.plan, chance, size, odd_nulls)


def _cells(result: Result) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(map(shown, row)) for row in result.table.rows)
