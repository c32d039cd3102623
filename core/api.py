"""Judges answers from Python: `judge`, `Judge` and `extract_sql`. Whole runs are in `sessions/api/`."""

import os
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from decimal import Decimal
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar, cast

import msgspec
from msgspec.structs import asdict, replace

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.database import Database, Source
from sqljury.core.domain.inspection import Comparison
from sqljury.core.domain.names import DEFAULT_RULES, METRIC_NAMES, RULE_NAMES, TIMED_METRICS, switched
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.suite import Case
from sqljury.core.domain.table import Table
from sqljury.core.domain.verdict import Step, Verdict
from sqljury.core.engines.connect import borrowed
from sqljury.core.engines.local_files import FileState, file_state, has_settled
from sqljury.core.errors import SqlJuryError
from sqljury.core.gold_tables.from_python import golds_from
from sqljury.core.messages import joined, msg
from sqljury.core.pause_gc import gc_paused
from sqljury.core.tasks import jobs
from sqljury.core.tasks.task import Batch, CaseAnswers
from sqljury.core.workers.capacity import most_workers
from sqljury.core.workers.pool import Pool

T = TypeVar("T")

Place = str | os.PathLike[str]
# SQL, a CSV file, a number, a table, a data frame or rows; or a list of alternatives.
Gold = Place | float | Decimal | Table | Iterable[Any]
PathText = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]+$")]
Access = Callable[[Source], AbstractContextManager[object]]  # what a worker enters while it uses the database

_MOST_WORKERS = max(8, most_workers())


@dataclass(frozen=True, repr=False)
class Judgement:
    """True when the answer passes custom EX, so `assert judge(...)` works and shows the reason."""

    verdict: Verdict
    comparison: Comparison
    ex: bool
    custom_ex: bool
    outcome: Outcome
    reason: str
    rules: tuple[str, ...]
    steps: tuple[Step, ...]
    metrics: dict[str, float | None]

    @cached_property
    def results(self) -> tuple[Table | None, Table | None]:
        """The gold's result and the answer's; None for a query that failed."""
        with shared_workers.borrowed() as worker:
            return worker.submit(jobs.tables, self.comparison).result()

    def __bool__(self) -> bool:
        return self.custom_ex

    def __repr__(self) -> str:
        return f"<{self.outcome.label}, ex={self.ex}: {self.reason}>"


class Workers:
    """Lends each caller a worker of its own, so that a slow query holds up nobody else. They are kept for reuse."""

    def __init__(self) -> None:
        # By process, since a fork inherits its parent's pools without the threads that serve them.
        self._kept: dict[int, tuple[list[Pool], threading.Semaphore]] = {}

    @contextmanager
    def borrowed(self) -> Iterator[Pool]:
        kept = self._kept.setdefault(os.getpid(), ([], threading.Semaphore(_MOST_WORKERS)))
        idle, free = kept
        with free:
            try:
                pool = idle.pop()  # the last one used, which remembers the most results
            except IndexError:
                pool = Pool(1)
            try:
                yield pool
            except KeyboardInterrupt:
                pool.close()  # or its query would hold up the next call
                raise
            finally:
                if self._kept.get(os.getpid()) is not kept:
                    pool.close()
                elif not pool.closed:
                    idle.append(pool)

    def close(self) -> None:
        """Ends the idle workers now, and the others when they are given back."""
        for pool in self._kept.pop(os.getpid(), ([], None))[0]:
            pool.close()


shared_workers = Workers()


class Judge:
    """Judges many answers on one database, which stays open between calls."""

    def __init__(
        self,
        database: Place | Source,
        *,
        question: str = "",
        ordered: bool | None = None,
        rules_off: Iterable[str] = (),
        rules_on: Iterable[str] = (),
        synonyms: Mapping[str, Sequence[str]] | None = None,
        metrics: Iterable[str] = (),
    ) -> None:
        given = checked("database", database, Source | PathText)
        source = given if isinstance(given, Source) else Source(given)
        self._source = source if source.is_url else replace(source, location=str(Path(source.location).absolute()))
        self._question = checked("question", question, str)
        self._ordered = checked("ordered", ordered, bool | None)
        self._rules = switched(DEFAULT_RULES, known_rules(rules_off), known_rules(rules_on))
        alike = checked("synonyms", synonyms, dict[str, Any] | None) or {}
        self._synonyms = {name: texts("synonyms", others) for name, others in alike.items()}
        self._metrics = known_metrics(metrics)
        self._described: dict[FileState, Database] = {}
        self._workers = Workers()
        self._access: Access = nullcontext
        weakref.finalize(self, self._workers.close)

    def __call__(self, gold: Gold, answer: str | None, question: str = "") -> Judgement:
        question = checked("question", question, str) or self._question
        case = Case("", question, golds_from(gold, self._source.encoding), ordered=self._ordered)
        is_missing = isinstance(answer, float) and answer != answer  # NaN, as pandas has for None
        sql = "" if is_missing else (checked("answer", answer, str | None) or "").strip()
        waiting = CaseAnswers(case, self._rules, {"": Answer(sql or None)})
        with self._workers.borrowed() as worker:
            batch = Batch((waiting,), {"": self._database(worker)}, self._synonyms, self._metrics)
            verdict, comparison = worker.submit(_judge_one, batch, self._access).result()
        if not verdict.outcome.judged:
            raise SqlJuryError(msg("The answer could not be judged: {reason}", reason=verdict.reason))
        verdict = worded(verdict)
        return Judgement(verdict, comparison, *(getattr(verdict, field.name) for field in fields(Judgement)[2:]))

    def many(self, pairs: Iterable[tuple[Gold, str | None] | tuple[Gold, str | None, str]]) -> list[Judgement]:
        """Judges each (gold, answer) or (gold, answer, question) side by side, and keeps their order."""

        def judged(position: int, pair: tuple[Any, ...]) -> Judgement:
            try:
                return self(*pair)
            except SqlJuryError as error:
                raise SqlJuryError(joined(": ", [f"pairs[{position}]", error.words]), error.hint_words) from None

        given = checked("pairs", pairs, list[Annotated[tuple[Any, ...], msgspec.Meta(min_length=2, max_length=3)]])
        # A server does the work itself, and has others to serve.
        threads = ThreadPoolExecutor(jobs.WORKERS if self._source.is_url else most_workers())
        try:
            return list(threads.map(judged, range(len(given)), given))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def close(self) -> None:
        """Ends its workers, which lets go of the database. A later call starts them again."""
        self._workers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _database(self, worker: Pool) -> Database:
        """The database as it is now. It is described again only once its files have changed."""
        now = file_state(self._source)
        if (known := self._described.get(now)) is None:
            known = worker.submit(jobs.describe, self._source).result()
            self._described.clear()
            self._described[now] = known
        # Both queries must see one clock, and calls that share a clock can share a gold's result.
        minute = datetime.now(UTC).replace(second=0, microsecond=0).isoformat()
        return replace(known, source=replace(known.source, started=minute))


def judge(gold: Gold, answer: str | None, database: Place | Source, **options: Any) -> Judgement:
    """Runs both queries in the sandbox, in a worker process, and compares their results.

    `database` is anything that a suite may name; a Source also sets limits, a clock or a password's variable.
    The options are those of `Judge`: question, ordered, rules_off, rules_on, synonyms and metrics.
    Raises SqlJuryError when the database or a gold is at fault, since that says nothing about the answer.
    """
    once = Judge(database, **options)
    once._workers = shared_workers
    # The caller's next line may write to the database, so only what a write would visibly outdate is kept.
    is_settled = has_settled(file_state(once._source))
    once._access = partial(borrowed, may_stay_open=is_settled)
    if is_settled:
        once._described = _last_described(once._source)
    return once(gold, answer)


@lru_cache(maxsize=256)
def _last_described(source: Source) -> dict[FileState, Database]:
    return {}


def extract_sql(reply: str | None) -> str | None:
    """The SQL that a run would take from this reply, or None if it holds none."""
    from sqljury.core.models.replies import extract  # loads sqlglot, which judging keeps in the workers

    return extract.extract_sql(checked("reply", reply, str | None) or "")


def _judge_one(batch: Batch, access: Access) -> tuple[Verdict, Comparison]:
    """Judges and times the batch's one answer. It runs in the worker."""
    from sqljury.core.tasks.sql.results import forget

    source = batch.databases[""].source
    with ExitStack() as afterwards:
        if source.is_url:
            afterwards.callback(forget, source)
        afterwards.enter_context(access(source))
        with gc_paused():
            verdict, shown = jobs.judge_one(batch)
        if timed := [name for name in batch.metrics if name in TIMED_METRICS]:
            gold = batch.case_answers[0].case.query_to_time(verdict.gold)
            times: dict[str, float | None] = {} if gold else dict.fromkeys(timed)
            if gold and verdict.custom_ex:
                times = jobs.time_answer(source, gold, shown.right.sql)
            verdict = replace(verdict, metrics=verdict.metrics | {name: times.get(name, 0.0) for name in timed})
    return verdict, shown


def worded(value: T) -> T:
    """The value with each sentence in it, however deep, as a plain string."""
    if isinstance(value, msgspec.Struct):
        is_sentence = "__str__" in vars(type(value))  # a Message, or a record that words itself
        return cast(T, str(value) if is_sentence else replace(value, **worded(asdict(value))))
    if isinstance(value, dict):
        return cast(T, {key: worded(part) for key, part in value.items()})
    return cast(T, tuple(map(worded, value))) if isinstance(value, tuple) else value


def checked(name: str, value: object, kind: Any) -> Any:
    """A caller's argument as `kind`. Paths count as text, and any iterable as a list. Raises SqlJuryError."""
    try:
        return msgspec.convert(msgspec.to_builtins(value, builtin_types=[bytes], enc_hook=_plain), kind, strict=False)
    except (msgspec.ValidationError, TypeError, UnicodeError, RecursionError) as error:
        raise SqlJuryError(msg("The argument {name} cannot be used: {error}.", name=name, error=error)) from None


def _plain(value: Any) -> object:
    if hasattr(value, "tolist"):  # numpy's and pandas' arrays and numbers
        return value.tolist()
    if isinstance(value, str | os.PathLike):
        return "".join(os.fsdecode(value))
    if isinstance(value, Iterable):
        return dict(value) if isinstance(value, Mapping) else list(value)
    raise TypeError(f"it holds a value of type {type(value).__name__}")


def known_rules(names: Iterable[str]) -> tuple[str, ...]:
    return _known(names, RULE_NAMES, "rules")


def known_metrics(names: Iterable[str]) -> tuple[str, ...]:
    return _known(names, METRIC_NAMES, "metrics")


def _known(names: Iterable[str], known: tuple[str, ...], argument: str) -> tuple[str, ...]:
    given = texts(argument, names)
    for name in given:
        if name not in known:
            if known is METRIC_NAMES:
                raise SqlJuryError(
                    msg("There is no metric named {name}.", name=repr(name)),
                    msg("The metrics are {names}.", names=", ".join(known)),
                )
            raise SqlJuryError(
                msg("There is no rule named {name}.", name=repr(name)),
                msg("The rules are {names}.", names=", ".join(known)),
            )
    return given


def texts(name: str, value: object) -> tuple[str, ...]:
    given = checked(name, value, str | tuple[str, ...])
    return (given,) if isinstance(given, str) else given
