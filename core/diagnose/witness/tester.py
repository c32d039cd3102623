"""Runs the golds and the answer on small databases, and says whether one refutes the pass."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cached_property
from random import Random
from typing import NamedTuple

from msgspec.structs import replace
from sqlglot import exp

from sqljury.core.compare.forms.search import passes_in_a_form
from sqljury.core.compare.judge import judge, passes_ex
from sqljury.core.compare.matcher import Matcher
from sqljury.core.compare.result import Result, Run
from sqljury.core.compare.settings import Settings
from sqljury.core.diagnose.witness.data import Data, draft_script, full_script, is_valid
from sqljury.core.diagnose.witness.inputs import QueryInputs
from sqljury.core.diagnose.witness.real_rows import RealRows
from sqljury.core.diagnose.witness.rules import Rules
from sqljury.core.diagnose.witness.samples import within_limits
from sqljury.core.domain.database import Source
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.engines.scratch import scratch_engine
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words
from sqljury.core.sql.ties import TieProbe

_SHUFFLES = 4
_QUERY_SECONDS = 10.0  # on a few rows, only a query that never ends takes so long
_MOST_ROWS = 50_000
_ROWS_IN_A_LOAD = {"sqlite": 150, "duckdb": 4000}  # so many more rows cost about as much as one more load
_READS_THE_CLOCK = re.compile(r"now|today|current_|local|\bage\s*\(|\bago\b|_timestamp|date\s*\(|time\s*\(", re.I)
_TIE_RULES = frozenset({"tie_order", "tie_at_limit"})


class GoldsAndAnswer(NamedTuple):
    golds: list[Result]
    answer: Result
    drops_ties: bool = False  # the answer keeps one of the tied rows, where the gold keeps them all

    @property
    def each(self) -> list[Result]:
        return [*self.golds, self.answer]


class Tester:
    def __init__(self, inputs: QueryInputs, source: Source, settings: Settings) -> None:
        self.inputs = inputs
        self.real = RealRows(inputs)
        self.rules = Rules(inputs, self.real, inputs.named)
        self.tries = 0  # the databases on which every query ran
        self.failure: Words = ""  # why they last did not
        self._loads_left = 0
        self._queries = inputs.texts
        self._settings = settings
        self._source = replace(source, limits=replace(source.limits, seconds=_QUERY_SECONDS, rows=_MOST_ROWS))
        texts = self._queries + [text for view in inputs.views for text in view.definition]
        # Pinning the clock takes DuckDB longer than loading a draft and running both queries.
        reads_the_clock = _READS_THE_CLOCK.search(" ".join(texts))
        self._draft_source = self._source if reads_the_clock else replace(self._source, clock=None, started=None)
        self._choices = [TieProbe(lineage) for lineage in inputs.queries]
        self._refutes: dict[str, bool] = {}

    def allow(self, loads: int) -> None:
        """Sets how many more scratch databases may be loaded before the tester is spent."""
        self._loads_left = loads

    @property
    def is_spent(self) -> bool:
        return self._loads_left <= 0

    def gold_gives_something(self, data: Data) -> bool:
        """Whether any of the rows get through the first gold's filters and joins. It is no try, and spends nothing."""
        left = self._loads_left
        is_something = self._gold_rows(data) not in (None, self._gold_rows_of_nothing)
        self._loads_left = left
        return is_something

    def agree(self, data: Data, *, on_nothing: bool = False) -> bool:
        """Whether the queries agree. An empty result or a tie does not count, as either would end any difference."""
        if self.is_spent or not is_valid(self.inputs, data):
            return False
        with self._draft(data) as run:
            results = self._results(run)
            if results is None or any(choices.cuts_a_tie(run) for choices in self._choices):
                return False
            if not self._differ(results, self._settings):
                return on_nothing or not _is_nothing(results.answer)
        return self.inputs.fills_or_spans_gaps and self._agree_on_real_rows and self._fails_beside(data) is False

    def refutes(self, data: Data) -> bool:
        """Whether the rows can be believed and the answer fails on them, by a quick test on a draft script."""
        if not is_valid(self.inputs, data):
            return False
        script = draft_script(self.inputs, data)
        if script not in self._refutes:
            self._refutes[script] = self.rules.hold(data) and self._is_refuted(data)
        return self._refutes[script]

    def proof(self, data: Data) -> GoldsAndAnswer | None:
        """The differing results on the script that the user gets, if they hold in any order of rows."""
        with self._loaded(full_script(self.inputs, data), self._source) as run:
            results = self._refutation(self._results(run), run)
        chance = Random(0)
        shuffles = (
            {sample: chance.sample(entries, len(entries)) for sample, entries in data.items()} for _ in range(_SHUFFLES)
        )
        return results if results and all(self._is_the_same(results, rows) for rows in [data, *shuffles]) else None

    def _is_refuted(self, data: Data) -> bool:
        with self._draft(data) as run:
            results = self._results(run)
            self.tries += results is not None
            results = self._refutation(results, run)
        if results is None or self._only_hides_a_total(results):
            return False
        if self._may_come_of_few_rows(results) and not (self._agree_on_real_rows and self._fails_beside(data)):
            return False
        return self._is_the_same(results, {sample: entries[::-1] for sample, entries in data.items()})

    def _only_hides_a_total(self, results: GoldsAndAnswer) -> bool:
        """Whether the answer has every row of a gold, and a NULL group only keeps ROLLUP's total from being known."""
        if not self.inputs.queries[-1].tree.find(exp.Rollup, exp.Cube, exp.GroupingSets):
            return False
        own = [Counter(row) for row in results.answer.rows]
        has_its_rows = (
            any(None in row for row in gold.table.rows)
            and all(any(Counter(row) <= other for other in own) for row in gold.rows)
            for gold in results.golds
        )
        return any(has_its_rows) and self._has_another_form

    def _may_come_of_few_rows(self, results: GoldsAndAnswer) -> bool:
        """Whether the difference may only be what each query makes of a month or a region with no rows.

        Nor can labels, a total or a pivot be recognised for sure in a tiny result.
        """
        if not self.inputs.has_many_rows or not self.inputs.aggregates or results.drops_ties:
            return False
        lacks_rows = any(len(gold) != len(results.answer) for gold in results.golds)
        return (
            self.inputs.fills_or_spans_gaps
            or (lacks_rows and not self.inputs.gold_has_a_threshold)
            or any(_is_blank(cell) for result in results.each for row in result.table.rows for cell in row)
            or self._has_another_form
        )

    @cached_property
    def _has_another_form(self) -> bool:
        with self._draft(self.real.data) as run:
            results = self._results(run)
            return results is not None and self._differ_as_given(results, self._settings) and self._agree_on_real_rows

    @cached_property
    def _agree_on_real_rows(self) -> bool:
        """They do on the user's database, but may not on a sample of a large one."""
        return self._fails_beside({sample: [] for sample in self.inputs.tables}) is False

    def _fails_beside(self, data: Data) -> bool | None:
        """Whether the answer fails when the real rows stand beside these and fill the groups. None if it cannot run."""
        with self._draft(self.real.beside(data)) as run:
            results = self._results(run)
            if results is None:
                return None
            return self._differ(results, self._settings) and self._is_wrong(results)

    def _refutation(self, results: GoldsAndAnswer | None, run: Run) -> GoldsAndAnswer | None:
        if results is None or all(passes_ex(gold, results.answer, self._settings) for gold in results.golds):
            return None
        if any(choices.cuts_a_tie(run) for choices in self._choices) or not self._differ(results, self._settings):
            return None
        only_order = not self._differ(results, self._settings._replace(ordered=False))
        for result, choices in zip(results.each, self._choices, strict=True):
            others = []
            for sql in choices.extremes:
                table = run(sql)
                if not isinstance(table, Table):
                    return None
                others.append(Result(sql, table, result.schema, run))
            if all(_same_rows(result, other) and (not only_order or result.rows == other.rows) for other in others):
                continue
            # ROW_NUMBER is RANK in the extremes. If that mends it, the answer is wrong whichever tied row it keeps.
            is_mended = (not self._differ(results._replace(answer=other), self._settings) for other in others)
            if result is not results.answer or only_order or not all(is_mended):
                return None
            results = results._replace(drops_ties=True)
        return results if self._is_wrong(results) else None

    def _is_wrong(self, results: GoldsAndAnswer) -> bool:
        return judge(results.golds, results.answer, self._settings).outcome is Outcome.WRONG_RESULT

    def _is_the_same(self, results: GoldsAndAnswer, reordered: Data) -> bool:
        with self._draft(reordered) as run:
            others = self._results(run)
            settled = results.golds if results.drops_ties else results.each
            if others is None or not all(map(_same_rows, settled, others.each)):
                return False
            return self._differ(others, self._settings)

    def _differ(self, results: GoldsAndAnswer, settings: Settings) -> bool:
        return self._differ_as_given(results, settings) and not any(
            passes_in_a_form(gold, results.answer, settings) for gold in results.golds
        )

    def _differ_as_given(self, results: GoldsAndAnswer, settings: Settings) -> bool:
        """Whether the answer matches no gold. The rules' guards mistrust tiny results, so they are left out."""
        answer = _with_null_for_nan(results.answer)
        return not any(
            passes_ex(gold, answer, settings)
            or (_is_nothing(gold) and _is_nothing(answer))
            or Matcher(gold, answer, settings).match(settings.rules | _TIE_RULES, unguarded=True)
            for gold in map(_with_null_for_nan, results.golds)
        )

    @cached_property
    def _gold_rows_of_nothing(self) -> list[str] | None:
        return self._gold_rows({sample: [] for sample in self.inputs.tables})

    def _gold_rows(self, data: Data) -> list[str] | None:
        with self._draft(data) as run:
            table = run(self._queries[0])
        return sorted(map(repr, table.rows)) if isinstance(table, Table) else None

    def _results(self, run: Run) -> GoldsAndAnswer | None:
        results = []
        for sql, lineage in zip(self._queries, self.inputs.queries, strict=True):
            table = run(sql)
            if not isinstance(table, Table):
                self.failure = table.first_line
                return None
            results.append(Result(sql, table, lineage.schema, run))
            results[-1].lineage = lineage
        return GoldsAndAnswer(results[:-1], results[-1])

    def _draft(self, data: Data) -> AbstractContextManager[Run]:
        rows = sum(len(data[sample]) for sample in self.inputs.read)
        self._loads_left -= rows // _ROWS_IN_A_LOAD[self.inputs.engine_dialect]
        return self._loaded(draft_script(self.inputs, data), self._draft_source)

    @contextmanager
    def _loaded(self, script: str, source: Source) -> Iterator[Run]:
        self._loads_left -= 1
        try:
            engine = scratch_engine(script, source, self.inputs.schema.dialect)
        except SqlJuryError as error:
            failure = QueryFailure(Outcome.DATABASE_ERROR, error.words)
            yield lambda _: failure
            return
        with closing(engine):
            yield lambda sql: within_limits(engine.run(sql))


def _is_undefined(value: object) -> bool:
    """Whether it is what DuckDB makes of a division by zero."""
    return isinstance(value, float) and not math.isfinite(value)


def _is_blank(value: object) -> bool:
    return value is None or value == 0 or _is_undefined(value)


def _is_nothing(result: Result) -> bool:
    """Whether it has no rows, or is what an aggregate makes of no rows."""
    return not result or (len(result) == 1 and all(map(_is_blank, result.table.rows[0])))


def _with_null_for_nan(result: Result) -> Result:
    if not any(_is_undefined(cell) for row in result.table.rows for cell in row):
        return result
    rows = [tuple(None if _is_undefined(cell) else cell for cell in row) for row in result.table.rows]
    return Result(result.sql, Table(result.table.columns, rows), result.schema, result.run)


def _same_rows(one: Result, other: Result) -> bool:
    """Whether the rows are the same but for float noise, since a sum depends a little on the order of its rows."""
    if one.bag == other.bag:
        return True
    settings = Settings(frozenset({"float_noise"}), ordered=False)
    is_floating = any(column.floating for column in one.columns)
    return is_floating and Matcher(one, other, settings).match(settings.rules) is not None
