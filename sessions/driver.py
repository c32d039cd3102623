"""Does a session's outstanding work: asks for missing answers, and judges those without a verdict."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Literal, NamedTuple

from sqljury.core import consent, jobs
from sqljury.core.domain.database import Source
from sqljury.core.domain.events import Judged, Timed
from sqljury.core.domain.metric_names import TIMED_METRICS
from sqljury.core.domain.model import Fault
from sqljury.core.domain.outcome import Outcome
from sqljury.core.engines.pool import Pool
from sqljury.core.errors import SqlJuryError
from sqljury.core.jobs import WORKERS
from sqljury.core.tasks.task import Docket, Hearing, Task, task_for
from sqljury.sessions.session import Session
from sqljury.sessions.state import Row
from sqljury.sessions.together import together

if TYPE_CHECKING:
    from sqljury.core.models.caller import Caller

_LARGEST_BATCH = 32


class Work(NamedTuple):
    """Which answers to ask for."""

    ask: Literal["missing", "unreachable", "nothing"] = "missing"
    gated: bool = True
    max_cost: float | None = None
    only: str | None = None  # a question typed on the spot, which may be asked while a run goes on


class Driver:
    def __init__(self, session: Session, pool: Pool, caller: "Caller | None" = None, *, new: bool = False) -> None:
        self.session = session
        self.pool = pool
        self.asking = 0  # how many runs are under way
        self.faults: dict[str, Fault] = {}  # each model's first fault in this run
        self._caller = caller
        self._is_resumed = not new  # a new session's fingerprints were taken a moment ago
        self._in_hand: set[str] = set()
        self._again: set[str] = set()  # cases to judge again although they have verdicts

    @cached_property
    def task(self) -> Task:
        return task_for(self.session.state.plan, self.pool)

    def close(self) -> None:
        self.pool.close()
        self.session.store.close()
        if self._caller:
            self._caller.close()

    async def run(self, work: Work) -> None:
        """Asks the models, and judges their replies as they arrive."""
        if self.asking and not work.only:
            raise SqlJuryError("The models are still being asked.", "Wait until they have answered.")
        state = self.session.state
        for row in state.rows.values():
            if any(verdict.outcome is Outcome.DATABASE_ERROR for verdict in row.verdicts.values()):
                self._again.add(row.case.id)
        self.asking += 1
        try:
            if self._is_resumed:
                await self.verify(row.case.database for row in state.rows.values() if self._has_work(row, work))
            self._is_resumed = True
            asking = asyncio.create_task(self._ask(work))
            try:
                await self._judge_until(asking)
                await asking
            finally:
                asking.cancel()
        finally:
            self.asking -= 1
        await self.judge()

    async def judge(self) -> None:
        """Brings the verdicts up to date after an edit. No model is called."""
        await together(*(self._judge_batches() for _ in range(2 * WORKERS)))
        if not self.asking:
            await self._time()

    async def verify(self, names: Iterable[str], pool: Pool | None = None) -> None:
        """Raises unless these databases hold the data that the session was judged on."""
        plan, hint = self.session.state.plan, "`sqljury rescore SESSION [--database PATH]` judges it all again."
        databases = [plan.database(name) for name in set(names) if name in plan.databases]
        require_known(database.source for database in databases)
        checks = (jobs.in_worker(pool or self.pool, jobs.fingerprint, database.source) for database in databases)
        for database, found in zip(databases, await asyncio.gather(*checks, return_exceptions=True), strict=True):
            if isinstance(found, SqlJuryError):
                raise SqlJuryError(found.message, f"Stored answers and verdicts are intact. If it has moved, {hint}")
            if isinstance(found, BaseException):
                raise found
            if found != database.fingerprint:
                raise SqlJuryError(f"The data in {database.source.location} has changed since this run.", hint)

    def hearing(self, dockets: Iterable[Docket]) -> Hearing:
        plan, dockets = self.session.state.plan, tuple(dockets)
        names = {docket.case.database for docket in dockets} & plan.databases.keys()
        return Hearing(dockets, {name: plan.database(name) for name in names}, plan.suite.synonyms, plan.metrics)

    def _has_work(self, row: Row, work: Work) -> bool:
        unfinished = row.case.id in self._again or len(row.verdicts) < len(self.session.state.models)
        return unfinished or (work.ask == "unreachable" and any(answer.fault for answer in row.answers.values()))

    async def _ask(self, work: Work) -> None:
        from sqljury.core.models.caller import Caller
        from sqljury.sessions.asking import Asking, missing, require_consent, sole_asker, unreachable

        session, find = self.session, unreachable if work.ask == "unreachable" else partial(missing, only=work.only)
        if work.ask == "nothing" or not find(session.state):
            return
        with sole_asker(session) if self.asking == 1 else nullcontext():
            session.refresh()
            require_consent(wanted := find(session.state))
            self._caller = self._caller or Caller([profile for profile, _ in wanted])
            self.faults.clear()
            # To retry is also how a model that was held back is let through.
            gated = work.gated and session.state.plan.gated and work.ask == "missing"
            await Asking(session, self.task, self._caller, work.max_cost, self.faults).ask(wanted, gated=gated)

    async def _judge_until(self, asking: "asyncio.Task[None]") -> None:
        arrived = asyncio.Event()
        asking.add_done_callback(lambda _: arrived.set())

        async def keep_judging() -> None:
            while True:
                await self._judge_batches()
                if asking.done():
                    return
                arrived.clear()
                await arrived.wait()

        listener: Callable[[], object] = arrived.set
        self.session.listeners.append(listener)
        try:
            await together(*(keep_judging() for _ in range(2 * WORKERS)))
        finally:
            self.session.listeners.remove(listener)

    async def _judge_batches(self) -> None:
        """Several of these run at once, so that a worker's next batch is waiting when it finishes."""
        state = self.session.state
        while batch := self._next_batch():
            self._in_hand.update(batch)
            try:
                as_of, hearing = state.position, self.hearing(self._docket(state.rows[case]) for case in batch)
                rulings, blobs = await self.task.judge(hearing)
                self._again.difference_update(ruling.case for ruling in rulings)
                self.session.record(Judged(as_of, tuple(rulings)), blobs)
            finally:
                self._in_hand.difference_update(batch)

    def _next_batch(self) -> list[str]:
        waiting = self.session.state.unjudged
        size = min(_LARGEST_BATCH, 1 + len(waiting) // (4 * WORKERS))
        cases = waiting | dict.fromkeys(self._again) if self._again else waiting
        return list(islice((case for case in cases if case not in self._in_hand), size))

    def _docket(self, row: Row) -> Docket:
        settled = {} if row.case.id in self._again else row.verdicts
        return Docket(
            row.case,
            self.session.state.rules_for(row.case),
            {model: answer for model, answer in row.answers.items() if model not in settled},
            {model: row.answers[model].sql or "" for model, v in settled.items() if v.result and not v.custom_ex},
        )

    async def _time(self) -> None:
        """One query at a time, after all else, so that nothing competes with what is being timed."""
        state = self.session.state
        names = [name for name in state.plan.metrics if name in TIMED_METRICS]
        for row in list(state.rows.values()) if names else ():
            as_of, case, metrics = state.position, row.case, {}
            measured: dict[tuple[str, str], dict[str, float | None]] = {}
            for model, verdict in [(model, v) for model, v in row.verdicts.items() if names[0] not in v.metrics]:
                scores: dict[str, float | None] = dict.fromkeys(names, 0.0 if verdict.outcome.judged else None)
                if verdict.custom_ex and case.golds:
                    pair = case.golds[verdict.gold], row.answers[model].sql or ""
                    if pair not in measured:
                        source = state.plan.database(case.database).source
                        measured[pair] = await jobs.in_worker(self.pool, jobs.time_answer, source, *pair)
                    scores = {name: measured[pair][name] for name in names}
                metrics[model] = scores
            if metrics:
                self.session.record(Timed(as_of, case.id, metrics))


def require_known(sources: Iterable[Source]) -> None:
    for source in sources:
        if not consent.is_granted(source):
            password = f" with the password in {source.password_env}" if source.password_env else ""
            message = f"This session reads {source.location}{password}, which you have not used here."
            raise SqlJuryError(message, "If you mean to connect to it, use `sqljury resume SESSION --trust`.")
