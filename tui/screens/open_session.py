"""An open session as the screens use it: edits, and work in the background."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, TypeVar, TypeVarTuple

from sqljury.core.domain.events import Edited
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg, tr
from sqljury.core.tasks import jobs
from sqljury.core.workers.pool import Pool
from sqljury.sessions.run.diagnosing import billed_by, diagnose, diagnose_all, undiagnosed
from sqljury.sessions.run.runner import AskFor, Runner
from sqljury.sessions.state import GridRow
from sqljury.tui.screens.base import LatestLoader
from sqljury.tui.screens.base_app import KeyApp
from sqljury.tui.widgets.selection import Selection

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_SECONDS_BETWEEN_DRAWS = 0.1
_SECONDS_BETWEEN_READS = 0.5
_SECONDS_BEFORE_DIAGNOSIS = 0.05  # so that holding a key down starts none
_SECONDS_OF_A_SLICE = 0.1
_LONGEST_PAUSE_IN_A_REPLAY = 1.5


async def look(pool: Pool, job: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Runs a job that only explains a verdict, such as a diff. Any fault in it is raised as a SqlJuryError."""
    pool.start(jobs.INSPECTING)
    try:
        return await jobs.in_worker(pool, job, *arguments)
    except SqlJuryError:
        raise
    except Exception as error:
        raise SqlJuryError(msg("This cannot be shown. {error}", error=f"{type(error).__name__}: {error}")) from error


class SessionsApp(KeyApp[None]):
    """The app as its screens see it: one that can open a session on top of what it shows."""

    def open_session(
        self, runner: Runner, work: AskFor | None = None, warning: str = "", replay: float | None = None
    ) -> None:
        raise NotImplementedError

    def open_answer(self, runner: Runner, case: str, model: str) -> None:
        """Opens the session at this answer."""
        raise NotImplementedError


class OpenSession:
    def __init__(self, app: SessionsApp, runner: Runner) -> None:
        self.app, self.runner, self.session, self.state = app, runner, runner.session, runner.session.state
        self.selection = Selection(self.state)
        self.activity = ""
        self.replay_speed: float | None = None
        # Each has a process of its own, so that neither a run nor a search holds up what is being looked at.
        self.looking_pool, self._searching_pool = Pool(1), Pool(1)
        self._tasks: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()
        self._in_view: tuple[GridRow, str] | None = None
        self._asked_for: tuple[GridRow, str] | None = None
        self._searching: tuple[tuple[GridRow, str], float] | None = None  # the answer, and since when
        self._diagnosing = LatestLoader(self._diagnose_in_view)

    def start(self, work: AskFor | None, replay_speed: float | None) -> None:
        self.session.listeners.append(self._changed.set)
        self.replay_speed = replay_speed
        self.spawn(self._keep_drawing())
        self.spawn(self._keep_reading())
        if work:
            self.run(work)
        elif self.state.unjudged:
            self.run(AskFor("nothing"))

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        for closable in (self.looking_pool, self._searching_pool, self.runner):
            closable.close()

    def spawn(self, work: Coroutine[Any, Any, object]) -> "asyncio.Task[None]":
        """Runs `work` beside the screen, and shows its error if it has one."""
        task = asyncio.create_task(self._reported(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: work.close())
        return task

    async def look(self, job: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        return await look(self.looking_pool, job, *arguments)

    def run(self, work: AskFor) -> None:
        self.runner.pool.start(jobs.JUDGING)
        # The title says whether the models are still being asked.
        self.spawn(self.runner.run(work)).add_done_callback(lambda _: self._changed.set())

    def edit(self, edit: Edited | None, then: Callable[[], object] | None = None) -> None:
        """Makes an edit or, given None, takes back the last."""
        self.spawn(self._edit(edit, then))

    def diagnose(self, row: GridRow, model: str, *, asked: bool = False) -> None:
        """Starts on the answer in view, as soon as the search before it has ended. A billed search must be `asked`."""
        self._in_view = (row, model)
        self._asked_for = self._in_view if asked or self._asked_for == self._in_view else None
        if self.replay_speed is None:
            self.spawn(self._diagnosing.request())

    def seconds_searching(self, row: GridRow, model: str) -> int | None:
        """How long this answer's diagnosis has been running, if it is."""
        if self._searching and self._searching[0] == (row, model):
            return int(time.monotonic() - self._searching[1])
        return None

    def diagnose_all(self) -> None:
        def progress(done: int, total: int) -> None:
            self.activity = tr("diagnosing {done}/{total}", done=done, total=total)
            self._changed.set()

        async def work() -> None:
            try:
                self._refuse_in_replay()
                with Pool(jobs.WORKERS) as pool:
                    await diagnose_all(self.runner, pool, lucky=True, progress=progress)
            finally:
                self.activity = ""
                self._changed.set()

        if not self.activity:
            self.activity = tr("diagnosing")
            self.spawn(work())
            self._changed.set()

    async def _edit(self, edit: Edited | None, then: Callable[[], object] | None) -> None:
        def saved(made: Edited) -> None:
            self.app.say(
                msg("{edit}. u undoes it.", edit=made.summary)
                if edit
                else msg("Took back “{edit}”.", edit=made.summary)
            )
            self._draw()
            if then:
                then()

        self._refuse_in_replay()
        if edit or self.state.undo_stack:
            await self.runner.edit(edit, saved)
        else:
            self.app.say(msg("There is nothing to undo."))

    async def _diagnose_in_view(self) -> None:
        wanted = self._in_view
        await asyncio.sleep(_SECONDS_BEFORE_DIAGNOSIS)
        if not wanted or wanted is not self._in_view:
            return
        is_asked, self._asked_for = wanted == self._asked_for, None
        is_due = partial(undiagnosed, self.state, *wanted, lucky=True, retry=is_asked)
        if not is_due() or (billed_by(self.state, *wanted) and not is_asked):
            return
        self._searching = (wanted, time.monotonic())
        clock = self.spawn(self._draw_every_second())
        try:
            await self.runner.verify([wanted[0].case.database], self._searching_pool)
            if is_due():
                await diagnose(self.runner, *wanted, self._searching_pool)
        except SqlJuryError:
            if is_asked:  # otherwise a session is meant to be browsed without its database
                raise
        finally:
            self._searching = None
            clock.cancel()

    async def _draw_every_second(self) -> None:
        while True:
            await asyncio.sleep(1)
            self._changed.set()

    def _refuse_in_replay(self) -> None:
        if self.replay_speed is not None:
            raise SqlJuryError(msg("A replay cannot be changed while it plays."))

    async def _keep_reading(self) -> None:
        """Plays a replay, and then follows whatever other processes add."""
        clock = None
        while self.replay_speed and (entry := next(self.session.store.entries(self.state.position, 1), None)):
            pause = min(entry.time - (clock or entry.time), _LONGEST_PAUSE_IN_A_REPLAY)
            # In slices, so that a change of speed shortens the pause under way.
            while pause > _SECONDS_OF_A_SLICE * self.replay_speed:
                pause -= _SECONDS_OF_A_SLICE * self.replay_speed
                await asyncio.sleep(_SECONDS_OF_A_SLICE)
            await asyncio.sleep(pause / self.replay_speed)
            self.session.fold(entry)
            clock = entry.time
        if self.replay_speed:
            self.replay_speed = None
            self._changed.set()
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_READS)
            self.session.refresh()

    async def _keep_drawing(self) -> None:
        """Bursts of events become one drawing, and a large session is drawn less often."""
        while True:
            await self._changed.wait()
            start = time.perf_counter()
            self._draw()
            await asyncio.sleep(max(_SECONDS_BETWEEN_DRAWS, 5 * (time.perf_counter() - start)))

    def _draw(self) -> None:
        self._changed.clear()
        self.selection.update()
        self.app.state_changed()

    async def _reported(self, work: Coroutine[Any, Any, object]) -> None:
        try:
            await work
        except SqlJuryError as error:
            self.app.report(error)
            self._changed.set()
        except Exception as error:  # noqa: BLE001 - a bug ends the app with its traceback, as in a handler
            self.app.call_next(_raise, error)


def _raise(error: Exception) -> None:
    raise error
