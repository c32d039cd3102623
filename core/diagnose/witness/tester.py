"""Runs the golds and the answer on small databases, and says whether one refutes the pass."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from sqljury.core.compare.judge import passes_ex
from sqljury.core.compare.matcher import Matcher
from sqljury.core.compare.result import Result, Run
from sqljury.core.compare.settings import Settings
from sqljury.core.diagnose.witness.data import Data, draft_script, full_script, is_valid
from sqljury.core.diagnose.witness.inputs import QueryInputs
from sqljury.core.domain.database import Source
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.engines.scratch import scratch_engine
from sqljury.core.errors import SqlJuryError
from sqljury.core.sql.ties import TieProbe

_SHUFFLES = 4
_QUERY_SECONDS = 1.0
_MOST_ROWS = 10_000
_READS_THE_CLOCK = re.compile(r"now|today|current_|local|\bage\s*\(|\bago\b|_timestamp|date\s*\(|time\s*\(", re.I)
_TIE_RULES = frozenset({"tie_order", "tie_at_limit"})
_NOT_LOADED = QueryFailure(Outcome.DATABASE_ERROR, "The rows break a constraint.")


class GoldsAndAnswer(NamedTuple):
    golds: list[Result]
    answer: Result

    @property
    def each(self) -> list[Result]:
        return [*self.golds, self.answer]


class Tester:
    def __init__(
        self, inputs: QueryInputs, golds: Sequence[str], answer: str, source: Source, settings: Settings, seconds: float
    ) -> None:
        self.inputs = inputs
        self._deadline = time.monotonic() + seconds
        self._queries = [*golds, answer]
        self._settings = settings
        self._source = replace(source, limits=replace(source.limits, seconds=_QUERY_SECONDS, rows=_MOST_ROWS))
        texts = self._queries + [text for view in inputs.views for text in view.definition]
        # Pinning the clock takes DuckDB longer than loading a draft and running both queries.
        reads_the_clock = _READS_THE_CLOCK.search(" ".join(texts))
        self._draft_source = self._source if reads_the_clock else replace(self._source, clock=None, started=None)
        self._choices = [TieProbe(lineage) for lineage in inputs.queries]
        self._refutes: dict[str, bool] = {}

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def agree(self, data: Data, *, on_nothing: bool = False) -> bool:
        """Whether the queries agree. An empty result or a tie does not count, as either would end any difference."""
        if self.is_late or not is_valid(self.inputs, data):
            return False
        with self._loaded(draft_script(self.inputs, data), self._draft_source) as run:
            results = self._results(run)
            if results is None or self._differ(results, self._settings):
                return False
            is_empty = _is_nothing(results.answer) and not on_nothing
            return not is_empty and not any(choices.cuts_a_tie(run) for choices in self._choices)

    def refutes(self, data: Data) -> bool:
        """Whether the answer fails on these rows, by a quick test on a draft script."""
        if not is_valid(self.inputs, data):
            return False
        script = draft_script(self.inputs, data)
        if script not in self._refutes:
            with self._loaded(script, self._draft_source) as run:
                results = self._refutation(run)
            backwards = {sample: entries[::-1] for sample, entries in data.items()}
            self._refutes[script] = results is not None and self._is_the_same(results, backwards)
        return self._refutes[script]

    def proof(self, data: Data) -> GoldsAndAnswer | None:
        """The differing results on the script that the user gets, if they hold in any order of rows."""
        with self._loaded(full_script(self.inputs, data), self._source) as run:
            results = self._refutation(run)
        chance = Random(0)
        shuffles = (
            {sample: chance.sample(entries, len(entries)) for sample, entries in data.items()} for _ in range(_SHUFFLES)
        )
        return results if results and all(self._is_the_same(results, rows) for rows in [data, *shuffles]) else None

    def _refutation(self, run: Run) -> GoldsAndAnswer | None:
        results = self._results(run)
        if results is None or all(passes_ex(gold, results.answer, self._settings) for gold in results.golds):
            return None
        if any(choices.cuts_a_tie(run) for choices in self._choices) or not self._differ(results, self._settings):
            return None
        only_order = not self._differ(results, self._settings._replace(ordered=False))
        for result, choices in zip(results.each, self._choices, strict=True):
            for sql in choices.extremes:
                table = run(sql)
                if not isinstance(table, Table):
                    return None
                other = Result(sql, table, result.schema)
                if not _same_rows(result, other) or (only_order and result.rows != other.rows):
                    return None
        return results

    def _is_the_same(self, results: GoldsAndAnswer, reordered: Data) -> bool:
        with self._loaded(draft_script(self.inputs, reordered), self._draft_source) as run:
            others = self._results(run)
            if others is None or not all(map(_same_rows, results.each, others.each)):
                return False
            return self._differ(others, self._settings)

    def _differ(self, results: GoldsAndAnswer, settings: Settings) -> bool:
        """Whether the answer matches no gold. The rules' guards mistrust tiny results, so they are left out."""
        answer = results.answer
        return not any(
            passes_ex(gold, answer, settings)
            or (_is_nothing(gold) and _is_nothing(answer))
            or Matcher(gold, answer, settings).match(settings.rules | _TIE_RULES, unguarded=True)
            for gold in results.golds
        )

    def _results(self, run: Run) -> GoldsAndAnswer | None:
        results = []
        for sql, lineage in zip(self._queries, self.inputs.queries, strict=True):
            table = run(sql)
            if not isinstance(table, Table):
                return None
            results.append(Result(sql, table, lineage.schema, run))
            results[-1].lineage = lineage
        return GoldsAndAnswer(results[:-1], results[-1])

    @contextmanager
    def _loaded(self, script: str, source: Source) -> Iterator[Run]:
        try:
            engine = scratch_engine(script, source, self.inputs.dialect)
        except SqlJuryError:
            yield lambda _: _NOT_LOADED
            return
        with closing(engine):
            yield engine.run


def _is_nothing(result: Result) -> bool:
    """Whether it has no rows, or is what an aggregate makes of no rows."""
    return not result or (len(result) == 1 and all(value is None or value == 0 for value in result.table.rows[0]))


def _same_rows(one: Result, other: Result) -> bool:
    """Whether the rows are the same but for float noise, since a sum depends a little on the order of its rows."""
    if one.bag == other.bag:
        return True
    settings = Settings(frozenset({"float_noise"}), ordered=False)
    is_floating = any(column.floating for column in one.columns)
    return is_floating and Matcher(one, other, settings).match(settings.rules) is not None
