"""Judges one answer from Python, for notebooks and tests."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, cached_property
from pathlib import Path

from msgspec.structs import replace

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.database import Source
from sqljury.core.domain.inspection import Comparison
from sqljury.core.domain.names import DEFAULT_RULES, METRIC_NAMES, RULE_NAMES, TIMED_METRICS, switched
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.suite import Case
from sqljury.core.domain.table import Table
from sqljury.core.domain.verdict import Step, Verdict
from sqljury.core.errors import SqlJuryError
from sqljury.core.pause_gc import gc_paused
from sqljury.core.tasks.task import Batch, CaseAnswers
from sqljury.core.workers import jobs
from sqljury.core.workers.pool import Pool


@dataclass(frozen=True, repr=False)
class Judgement:
    """True when the answer passes custom EX, so `assert judge(...)` works and shows the reason."""

    verdict: Verdict
    comparison: Comparison

    @property
    def ex(self) -> bool:
        return self.verdict.ex

    @property
    def custom_ex(self) -> bool:
        return self.verdict.custom_ex

    @property
    def outcome(self) -> Outcome:
        return self.verdict.outcome

    @property
    def reason(self) -> str:
        return str(self.verdict.reason)

    @property
    def rules(self) -> tuple[str, ...]:
        return self.verdict.rules

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.verdict.steps

    @property
    def metrics(self) -> dict[str, float | None]:
        return self.verdict.metrics

    @cached_property
    def results(self) -> tuple[Table | None, Table | None]:
        """The gold's result and the answer's; None for a query that failed."""
        return worker().submit(jobs.tables, self.comparison).result()

    def __bool__(self) -> bool:
        return self.custom_ex

    def __repr__(self) -> str:
        return f"<{self.outcome.label}, ex={self.ex}: {self.reason}>"


def judge(
    gold: str | Sequence[str],
    answer: str,
    database: str | os.PathLike[str] | Source,
    *,
    ordered: bool | None = None,
    rules_off: Iterable[str] = (),
    rules_on: Iterable[str] = (),
    synonyms: Mapping[str, Sequence[str]] | None = None,
    metrics: Iterable[str] = (),
) -> Judgement:
    """Runs both queries in the sandbox, in a worker process, and compares their results.

    `database` is anything that a suite may name; a Source also sets limits, a clock or a password's variable.
    Raises SqlJuryError when the database or a gold is at fault, since that says nothing about the answer.
    """
    golds = _tuple(gold)
    rules = switched(DEFAULT_RULES, _known(rules_off, RULE_NAMES, "rule"), _known(rules_on, RULE_NAMES, "rule"))
    wanted = _known(metrics, METRIC_NAMES, "metric")
    described = worker().submit(jobs.describe, _source(database)).result()
    source = replace(described.source, started=_this_minute())
    waiting = CaseAnswers(Case("", "", golds, ordered=ordered), rules, {"": Answer(answer.strip() or None)})
    alike = {name: _tuple(others) for name, others in (synonyms or {}).items()}
    batch = Batch((waiting,), {"": replace(described, source=source)}, alike, wanted)
    try:
        verdict, comparison = worker().submit(_judge_one, batch).result()
        if not verdict.outcome.judged:
            raise SqlJuryError(f"The answer could not be judged: {verdict.reason}")
        if timed := [name for name in wanted if name in TIMED_METRICS]:
            pair = (golds[verdict.gold], answer)
            times = worker().submit(jobs.time_answer, source, *pair).result() if verdict.custom_ex else {}
            verdict = replace(verdict, metrics=verdict.metrics | {name: times.get(name, 0.0) for name in timed})
    finally:
        worker().submit(_let_go, source).result()
    return Judgement(verdict.worded(), comparison)


def worker() -> Pool:
    """This process's pool. It is kept between calls, since starting one takes far longer than judging."""
    return _pool_of(os.getpid())


@cache
def _pool_of(process_id: int) -> Pool:
    """A fork inherits its parent's pool without the threads that serve it, so each process has its own."""
    return Pool(1)


def _judge_one(batch: Batch) -> tuple[Verdict, Comparison]:
    with gc_paused():
        return jobs.judge_one(batch)


def _let_go(source: Source) -> None:
    """In the worker. The caller's next line may write to the database, which an open DuckDB file would block."""
    from sqljury.core.engines.connect import connect
    from sqljury.core.tasks.sql.results import forget

    connect(source).close()
    if source.is_url:
        forget(source)


def _tuple(texts: Iterable[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def _source(database: str | os.PathLike[str] | Source) -> Source:
    source = database if isinstance(database, Source) else Source(os.fspath(database))
    return source if source.is_url else replace(source, location=str(Path(source.location).absolute()))


def _this_minute() -> str:
    # Both queries must see one clock, and calls that share a clock can share a gold's result.
    return datetime.now(UTC).replace(second=0, microsecond=0).isoformat()


def _known(names: Iterable[str], known: tuple[str, ...], noun: str) -> tuple[str, ...]:
    given = _tuple(names)
    for name in given:
        if name not in known:
            raise SqlJuryError(f"There is no {noun} named {name!r}.", f"The {noun}s are {', '.join(known)}.")
    return given
