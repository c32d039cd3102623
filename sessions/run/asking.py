"""Asks the models for the answers that a session lacks, and stores each reply as it arrives."""

import asyncio
import os
import tempfile
from collections import defaultdict, deque
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.events import Answered
from sqljury.core.domain.model import Column, Fault, FaultKind, ModelKind, Profile
from sqljury.core.domain.record import digest
from sqljury.core.domain.suite import Case
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.home import home_folder, writing_home
from sqljury.core.messages import Words, msg
from sqljury.core.option_names import from_python, option
from sqljury.core.tasks.answering import answer_with, run_own_sql
from sqljury.core.tasks.task import Task
from sqljury.core.workers.pool import Pool
from sqljury.sessions.catalog import as_argument
from sqljury.sessions.run.budget import Budget
from sqljury.sessions.run.fit import require_fit
from sqljury.sessions.session import Session, pack_transcript
from sqljury.sessions.state import State
from sqljury.sessions.store import DiskFullError
from sqljury.sessions.wording import spent

if TYPE_CHECKING:
    from sqljury.core.models.caller import Caller

_RESERVE_BYTES = 8 << 20

Wanted = list[tuple[Column, list[Case]]]


def missing(state: State, only: str | None = None) -> Wanted:
    rows = [state.rows[only]] if only else state.rows.values()
    return _wanted(state, lambda model: [row.case for row in rows if _is_missing(row.answers.get(model))])


def _is_missing(answer: Answer | None) -> bool:
    return answer is None or bool(answer.fault and answer.fault.over_budget)


def unreachable(state: State) -> Wanted:
    rows = state.rows.values()
    return _wanted(state, lambda model: [r.case for r in rows if model in r.answers and r.answers[model].fault])


def _wanted(state: State, cases_of: Callable[[str], list[Case]]) -> Wanted:
    columns = [column for column in state.plan.columns if column.profile.kind is not ModelKind.PREDICTIONS]
    return [(column, cases) for column in columns if (cases := cases_of(column.name))]


async def require_prices(profiles: Sequence[Profile], caller: "Caller") -> None:
    for profile in profiles:
        if profile.kind is ModelKind.LITELLM and await caller.prices(profile) is None:
            message = msg(
                "{limit} cannot hold {model} to a budget, because its prices are unknown.",
                limit=option("--max-cost"),
                model=profile.name,
            )
            raise SqlJuryError(message, msg("Give it a profile with prices in the config (0 for a free one)."))


class Asking:
    def __init__(
        self,
        session: Session,
        task: Task,
        pool: Pool,
        caller: "Caller",
        max_cost: float | None,
        faults: dict[str, Fault],
    ) -> None:
        self._faults = faults
        self._session, self._task, self._caller = session, task, caller
        self._pool, self._max_cost = pool, max_cost
        self._budget = Budget(max_cost, spent(session.state))
        self._stop: SqlJuryError | None = None
        self._slots: dict[str, asyncio.Semaphore] = {}  # by model, shared by its columns
        self._gating: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._gates: dict[str, Fault | None] = {}

    async def ask(self, wanted: Wanted, *, gated: bool) -> None:
        """Asks, and raises only once the replies on their way have been stored."""
        with self._disk_reserve():
            if self._max_cost is not None:
                await require_prices([column.profile for column, _ in wanted], self._caller)
            await require_fit(wanted, self._task, self._caller)
            await self._forget_windows(wanted)
            await together(*(self._ask_model(column, deque(cases), gated) for column, cases in wanted))
        if self._stop:
            raise self._stop

    async def _forget_windows(self, wanted: Wanted) -> None:
        """Lets a retry send again what was too long."""
        rows = self._session.state.rows
        for column, cases in wanted:
            if any(map(_was_too_long, (rows[case.id].answers.get(column.name) for case in cases))):
                await self._caller.forget_window(column.profile)

    async def _ask_model(self, column: Column, queue: deque[Case], gated: bool) -> None:
        profile = column.profile
        if gated and (fault := await self._gate(profile)):
            self._give_up(column, queue, fault)
        # Calls queued beyond the model's concurrency keep it busy, but also run past a budget.
        lanes = profile.concurrency * (1 if self._max_cost is not None else 2)
        slots = self._slots.setdefault(profile.name, asyncio.Semaphore(lanes))
        await together(*(self._work_through(column, queue, slots) for _ in range(min(lanes, len(queue)))))

    async def _gate(self, profile: Profile) -> Fault | None:
        """Why the model is held back. It is tested once, however many columns it has."""
        from sqljury.core.tasks.smoke.task import why_held_back  # slow, and a stored session needs none

        async with self._gating[profile.name]:
            if profile.name not in self._gates:
                self._gates[profile.name] = await why_held_back(self._session.state.plan, profile, self._caller)
        return self._gates[profile.name]

    async def _work_through(self, column: Column, queue: deque[Case], slots: asyncio.Semaphore) -> None:
        while queue and not self._stop:
            async with slots:
                if queue and not self._stop:
                    await self._ask_next(column, queue)

    async def _ask_next(self, column: Column, queue: deque[Case]) -> None:
        if self._session.store.full:
            self._stop = self._session.store.full
            return
        if why := self._budget.why_stop:
            self._halt(why)
            return
        case = queue.popleft()
        plan = self._session.state.plan
        may_query = column.profile.kind is ModelKind.PYTHON and plan.suite.has.database
        run_sql = partial(run_own_sql, plan, self._pool, case, column) if may_query else None
        row = self._session.state.rows[case.id]
        paid_for = self._session.transcript(row, column.name) if _is_missing(row.answers.get(column.name)) else []
        ask = self._budget.holding(partial(self._caller.ask, column.profile, run_sql=run_sql), column, paid_for)
        answer, exchanges = await answer_with(self._task, case, column, ask)
        transcript, blobs = pack_transcript(exchanges)
        self._store(Answered(column.name, {case.id: replace(answer, transcript=transcript)}), blobs)
        if answer.fault and answer.fault.over_budget:
            self._halt(answer.fault.message)
        elif answer.fault:
            self._faults.setdefault(column.name, answer.fault)
        if answer.fault and exchanges and exchanges[-1].reply.tries == 0 and not _was_too_long(answer):
            self._give_up(column, queue, answer.fault)

    def _halt(self, message: Words) -> None:
        path = self._session.path
        command = f"sqljury.open({str(path)!r}).resume()" if from_python() else f"sqljury resume {as_argument(path)}"
        hint = msg(
            "Go on with it, with no limit or a new {limit}: {command}", limit=option("--max-cost"), command=command
        )
        self._stop = SqlJuryError(message, hint)

    def _give_up(self, column: Column, queue: deque[Case], fault: Fault) -> None:
        self._faults.setdefault(column.name, fault)
        if queue:
            self._store(Answered(column.name, {case.id: Answer(fault=fault) for case in queue}), {})
            queue.clear()

    def _store(self, event: Answered, blobs: dict[str, bytes]) -> None:
        try:
            self._session.record(event, blobs)
        except DiskFullError as error:
            self._stop = error
            self._reserve.close()
            self._session.record(event, blobs)

    @contextmanager
    def _disk_reserve(self) -> Iterator[None]:
        """Holds space to give back when the disk fills, so that replies already paid for still fit."""
        with ExitStack() as self._reserve:
            try:
                file = self._reserve.enter_context(tempfile.TemporaryFile(dir=self._session.path.parent, buffering=0))
                block = os.urandom(1 << 18)  # which a file system cannot compress
                while file.tell() < _RESERVE_BYTES:
                    file.write(block)
            except OSError:
                raise DiskFullError.of(self._session.path) from None
            yield


def _was_too_long(answer: Answer | None) -> bool:
    return bool(answer and answer.fault and answer.fault.kind is FaultKind.TOO_LONG)


@contextmanager
def sole_asker(session: Session) -> Iterator[None]:
    """Locks out other askers, since if two processes asked, each reply would be paid for twice."""
    from filelock import FileLock, Timeout

    with writing_home():
        try:
            lock = FileLock(home_folder("locks") / digest(bytes(session.path.resolve()))).acquire(blocking=False)
        except Timeout:
            message = msg("Another process is already asking the models for {path}.", path=session.path)
            raise SqlJuryError(message, msg("`sqljury open` follows it as it goes.")) from None
    with lock:
        yield


async def together(*coroutines: Coroutine[Any, Any, object]) -> None:
    """Runs them at once. The first error cancels the rest, and is raised as itself."""
    try:
        async with asyncio.TaskGroup() as group:
            for coroutine in coroutines:
                group.create_task(coroutine)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


def run_blocking(coroutine: Coroutine[Any, Any, object]) -> None:
    """Runs it on a thread of its own, since a notebook's already has a loop. Ctrl-C cancels it in good order."""
    interrupted: Future[None] = Future()

    async def until_interrupted() -> None:
        task = asyncio.create_task(coroutine)
        either: list[asyncio.Future[Any]] = [task, asyncio.wrap_future(interrupted)]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if task.done():  # or else asyncio.run cancels it
            task.result()

    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(copy_context().run, asyncio.run, until_interrupted()).result()
        except KeyboardInterrupt:
            interrupted.set_result(None)
            raise
