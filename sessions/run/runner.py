"""Does a session's outstanding work: asks for missing answers, judges and times them, and saves edits."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from sqljury.core.config import consent
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.database import Database
from sqljury.core.domain.events import JUDGE_VERSION, DataAccepted, Edited, Judged, SetCase, Timed, Undone
from sqljury.core.domain.inspection import Comparison
from sqljury.core.domain.model import Fault
from sqljury.core.domain.names import TIMED_METRICS
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.verdict import Verdict
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg, plural
from sqljury.core.tasks import jobs
from sqljury.core.tasks.task import Batch, CaseAnswers, Task, task_for
from sqljury.core.workers.pool import Pool
from sqljury.sessions.catalog import as_argument
from sqljury.sessions.run.asking import Asking, missing, sole_asker, together, unreachable
from sqljury.sessions.run.data_check import DataCheck
from sqljury.sessions.session import Session
from sqljury.sessions.state import GridRow, State

if TYPE_CHECKING:
    from sqljury.core.models.caller import Caller, Functions

_LARGEST_BATCH = 32
_SECONDS_BEFORE_JUDGING_AGAIN = 2.0
_SECONDS_TO_GATHER = 0.1  # a batch of several replies costs little more than a batch of one


class AskFor(NamedTuple):
    """Which answers to ask for."""

    ask: Literal["missing", "unreachable", "nothing"] = "missing"
    gated: bool = True
    max_cost: float | None = None
    only: str | None = None  # a question typed on the spot, which may be asked while a run goes on


def progress_of(state: State, work: AskFor) -> Callable[[], tuple[int, int]]:
    """Returns a count of the answers judged, and of all. One that `work` asks for again is not yet done."""
    wanted = unreachable(state) if work.ask == "unreachable" else missing(state) if work.ask == "missing" else []
    again = [(state.rows[case.id], column.name) for column, cases in wanted for case in cases]
    faults = [(row, model, row.answers[model]) for row, model in again if model in row.answers]

    def count() -> tuple[int, int]:
        done, total = state.progress()
        waiting = sum(model in row.verdicts and row.answers[model] is old for row, model, old in faults)
        return done - waiting, total

    return count


class Runner:
    def __init__(self, session: Session, pool: Pool, caller: "Caller | None" = None, *, new: bool = False) -> None:
        self.session = session
        self.pool = pool
        self.data = DataCheck(session)
        self.asking: list[AskFor] = []  # what is under way
        self._lock: ExitStack | None = None  # held from the first call until nothing is under way
        self.faults: dict[str, Fault] = {}  # each model's first fault in this run
        self.hold_up: SqlJuryError | None = None  # why judging waits while the models go on being asked
        self.functions: Functions = {}
        self._caller = caller
        self._editing = asyncio.Lock()
        self._in_hand: set[str] = set()
        self._again: set[str] = set()  # cases with verdicts that the database's fault left open
        if new:
            self.data.take_as_verified()

    @classmethod
    def open(cls, path: Path, *, from_start: bool = False) -> Self:
        """A stored session, with workers of its own."""
        return cls(Session.open(path, from_start=from_start), Pool(jobs.WORKERS))

    @cached_property
    def task(self) -> Task:
        return task_for(self.session.state.plan, self.pool)

    def close(self) -> None:
        self.pool.close()
        self.session.store.close()
        if self._caller:
            self._caller.close()

    async def run(self, work: AskFor) -> None:
        """Asks the models, and judges their replies as they arrive."""
        # A retry or a new question may join a run, since neither asks for what the run does.
        if self.asking and not work.only and (work.ask == "missing" or work in self.asking):
            raise SqlJuryError(msg("The models are still being asked."), msg("Wait until they have answered."))
        rows = self.session.state.rows
        self.session.store.full = None
        self.asking.append(work)
        try:
            # Before anything is paid for.
            names = (row.case.database for row in rows.values() if self._has_work(row, work))
            await self.data.verify(names, self.pool, servers=False)
            with self.session.store.appending_many():
                await self._ask_and_judge(work)
        finally:
            self.asking.remove(work)
            if not self.asking and self._lock:
                self._lock.close()
                self._lock = None
        self._again.update(case for case, row in rows.items() if _left_open(row))
        await self.judge()
        if left := [verdict for row in rows.values() for verdict in _left_open(row)]:
            hint = msg(
                "That is not held against a model. Judge again: sqljury resume {path}",
                path=as_argument(self.session.path),
            )
            raise SqlJuryError(
                msg(
                    "The database failed on {answers}: {reason}",
                    answers=plural(len(left), "{count} answer", "{count} answers"),
                    reason=left[0].reason,
                ),
                hint,
            )

    async def judge(self) -> None:
        """Brings the verdicts up to date after an edit. No model is called."""
        with self.session.store.appending_many():
            await together(*(self._judge_batches() for _ in range(2 * jobs.WORKERS)))
            if not self.asking:
                await time_answers(self.session, self.pool, self.data)

    async def edit(self, edit: Edited | None, saved: Callable[[Edited], object] = bool) -> None:
        """Saves an edit or, given None, takes back the last one. It tells `saved` which, and then judges again."""
        state = self.session.state
        async with self._editing:
            self.session.refresh()
            if not edit and not state.undo_stack:
                raise SqlJuryError(msg("There is nothing to undo."))
            made = edit or state.undo_stack[-1]
            if stale := [change for change in made.changes if state.rejudges(change)]:
                # Checked first: without the data, the old verdicts would be gone and no new ones could come.
                named = [change.case.database for change in stale if isinstance(change, SetCase)]
                await self.verify(named or state.plan.databases)
            self.session.record(edit or Undone())
        saved(made)
        if stale:
            await self.judge()

    async def try_query(self, row: GridRow, sql: str, model: str = "") -> tuple[Verdict, Comparison]:
        """Judges SQL as an answer to the question, in the column of `model` if one is named, and stores nothing."""
        await self.verify([row.case.database])
        case = row.decisive(model).case
        batch = self.batch([CaseAnswers(case, self.session.state.rules_for(case), {"": Answer(sql)})], model)
        return await jobs.in_worker(self.pool, jobs.judge_one, batch)

    async def verify(self, names: Iterable[str], pool: Pool | None = None) -> None:
        """Raises unless these databases hold the data that the session was judged on."""
        await self.data.verify(names, pool or self.pool)

    def accept(self, databases: dict[str, Database]) -> None:
        """Sets every verdict aside, to be reached again on these databases, which were described a moment ago."""
        self.session.record(DataAccepted(databases))
        self.data.take_as_verified()

    def batch(self, case_answers: Iterable[CaseAnswers], model: str = "") -> Batch:
        """With a `model`, every answer is judged as one of that column's would be."""
        plan, case_answers = self.session.state.plan, tuple(case_answers)
        names = {waiting.case.database for waiting in case_answers} & plan.databases.keys()
        consent.require((plan.databases[name].source for name in names), plan)
        own = {column.name: plan.synonyms[column.context] for column in plan.columns if column.context in plan.synonyms}
        databases = {name: plan.database(name) for name in names}
        has_repeats = any(column.repeat > 1 for column in plan.columns)
        return Batch(case_answers, databases, own.get(model, plan.suite.synonyms), plan.metrics, own, has_repeats)

    def _has_work(self, row: GridRow, work: AskFor) -> bool:
        unfinished = len(row.verdicts) < len(self.session.state.models) or bool(_left_open(row))
        faults = [answer.fault for answer in row.answers.values() if answer.fault]
        return unfinished or any(work.ask == "unreachable" or fault.over_budget for fault in faults)

    async def _ask_and_judge(self, work: AskFor) -> None:
        asking = asyncio.create_task(self._ask(work))
        try:
            # Neither one's failure cancels the other: a reply that is on its way has been paid for.
            for error in await asyncio.gather(asking, self._judge_until(asking), return_exceptions=True):
                if error:
                    raise error
        finally:
            self.hold_up = None

    async def _ask(self, work: AskFor) -> None:
        session = self.session
        find = unreachable if work.ask == "unreachable" else partial(missing, only=work.only)
        if work.ask == "nothing" or not find(session.state):
            return
        if self._lock is None:
            lock = ExitStack()
            lock.enter_context(sole_asker(session))
            self._lock = lock
        session.refresh()
        wanted = find(session.state)
        consent.require_to_ask([column for column, _ in wanted], session.state.plan)
        session.store.require_writable()
        from sqljury.core.models.caller import Caller  # slow, and a stored session needs none

        self._caller = self._caller or Caller([column.profile for column, _ in wanted], self.functions)
        self.faults.clear()
        # To retry is also how a model that was held back is let through.
        gated = work.gated and session.state.plan.gated and work.ask == "missing"
        await Asking(session, self.task, self.pool, self._caller, work.max_cost, self.faults).ask(wanted, gated=gated)

    async def _judge_until(self, asking: "asyncio.Task[None]") -> None:
        arrived = asyncio.Event()
        asking.add_done_callback(lambda _: arrived.set())

        async def keep_judging() -> None:
            while True:
                try:
                    await self._judge_batches()
                except SqlJuryError as error:
                    self.hold_up = error
                    if not asking.done():
                        await asyncio.wait([asking], timeout=_SECONDS_BEFORE_JUDGING_AGAIN)
                        continue
                if asking.done():
                    return
                arrived.clear()
                await arrived.wait()
                await asyncio.wait([asking], timeout=_SECONDS_TO_GATHER)

        self.session.listeners.append(arrived.set)
        try:
            await together(*(keep_judging() for _ in range(2 * jobs.WORKERS)))
        finally:
            self.session.listeners.remove(arrived.set)

    async def _judge_batches(self) -> None:
        """Judges batches. Several run at once, so that a worker's next batch is always waiting."""
        state, store = self.session.state, self.session.store
        while cases := self._next_batch():
            self._in_hand.update(cases)
            try:
                as_of, batch = state.position, self.batch(self._waiting(state.rows[case]) for case in cases)
                judging = partial(self.task.judge, batch)
                rulings, blobs = await self.data.steady(batch.databases, self.pool, judging)
                if store.full:
                    raise store.full  # what room there is goes to replies
                self._again.difference_update(ruling.case for ruling in rulings)
                self.session.record(Judged(as_of, tuple(rulings), JUDGE_VERSION), blobs)
                self.hold_up = None
            finally:
                self._in_hand.difference_update(cases)

    def _next_batch(self) -> list[str]:
        waiting = self.session.state.unjudged
        size = min(_LARGEST_BATCH, 1 + len(waiting) // (4 * jobs.WORKERS))
        cases = waiting | dict.fromkeys(self._again) if self._again else waiting
        return list(islice((case for case in cases if case not in self._in_hand), size))

    def _waiting(self, row: GridRow) -> CaseAnswers:
        settled = {model: v for model, v in row.verdicts.items() if v.outcome is not Outcome.DATABASE_ERROR}
        answers = {model: answer for model, answer in row.answers.items() if model not in settled}
        failed_at = {model: v.turn for model, v in settled.items() if v.result and not v.custom_ex}
        failed = {model: row.answers[model].at(turn).sql or "" for model, turn in failed_at.items()}
        return CaseAnswers(row.case, self.session.state.rules_for(row.case), answers, failed, failed_at)


def _left_open(row: GridRow) -> list[Verdict]:
    return [verdict for verdict in row.verdicts.values() if verdict.outcome is Outcome.DATABASE_ERROR]


async def time_answers(session: Session, pool: Pool, data: DataCheck) -> None:
    """Times one query at a time, after all else, so that nothing competes with it."""
    state = session.state
    names = [name for name in state.plan.metrics if name in TIMED_METRICS]
    if not names:
        return
    for row in list(state.rows.values()):
        as_of, metrics = state.position, {}
        is_timed = any(turn.queries for turn in row.case.each_turn)
        measured: dict[tuple[str, str], dict[str, float | None]] = {}
        for model, verdict in [(model, v) for model, v in row.verdicts.items() if names[0] not in v.metrics]:
            case = row.case.at(verdict.turn)
            counts = verdict.outcome.judged and (case.queries or (is_timed and not verdict.custom_ex))
            scores: dict[str, float | None] = dict.fromkeys(names, 0.0 if counts else None)
            if verdict.custom_ex and case.queries:
                pair = case.query_to_time(verdict.gold), row.answers[model].at(verdict.turn).sql or ""
                if pair not in measured:
                    source = state.plan.database(case.database).source
                    timing = partial(jobs.in_worker, pool, jobs.time_answer, source, *pair)
                    measured[pair] = await data.steady([case.database], pool, timing)
                scores = {name: measured[pair][name] for name in names}
            metrics[model] = scores
        if metrics:
            session.record(Timed(as_of, row.case.id, metrics))
