"""Calls models from child processes, so that neither litellm nor a user's function can stall the screen."""

import asyncio
import itertools
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from queue import SimpleQueue
from typing import Self, cast

from sqljury.core.domain.model import Fault, FaultKind, ModelKind, Profile, Reply, Request
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg
from sqljury.core.models.own_queries import SQL_RUNNER, Query, RunSql
from sqljury.core.models.providers.python import PythonModel
from sqljury.core.models.queue import CallQueue
from sqljury.core.models.window import TokenCounts
from sqljury.core.workers.capacity import most_workers
from sqljury.core.workers.child import Child

STOPPED = Fault(FaultKind.SERVER, msg("The run was stopped."))


class WorkerProcess:
    def __init__(self, kind: ModelKind) -> None:
        self.lost: Fault | None = None  # why, once the worker is gone
        self._child = Child("sqljury.core.models.worker")
        self._outbox: SimpleQueue[object] = SimpleQueue()
        self._outbox.put(kind)
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[object]] = {}
        self._runners: dict[int, RunSql | None] = {}  # for the same calls
        threading.Thread(target=self._write, daemon=True).start()
        threading.Thread(target=self._read, daemon=True).start()

    async def call(self, action: str, profile: Profile, *arguments: object) -> object:
        """The worker's answer, or a Fault if it stops before it has answered."""
        number = next(self._numbers)
        self._waiting[number] = future = asyncio.get_running_loop().create_future()
        self._runners[number] = SQL_RUNNER.get()
        try:
            # Checked after joining those who wait, so that a loss is seen either here or by _read.
            if self.lost:
                return self.lost
            self._outbox.put((number, action, profile, arguments, bool(self._runners[number])))
            return await future
        except asyncio.CancelledError:
            # All at once, or the slot that this call frees would go to one whose cancellation is on its way.
            others = [other for other, waiting in self._waiting.copy().items() if waiting.cancelled()]
            self._outbox.put((number, "cancel", None, (number, *others)))
            raise
        finally:
            del self._waiting[number], self._runners[number]

    def close(self) -> None:
        self.lost = self.lost or STOPPED
        self._child.process.kill()

    def _write(self) -> None:
        with suppress(OSError):
            while (message := self._outbox.get()) is not None:
                self._child.send(message)
        self._child.kill()

    def _read(self) -> None:
        with suppress(EOFError):
            while True:
                self._deliver(*self._child.receive())
        self._child.process.kill()
        code = self._child.process.wait()
        message = msg("The process that calls this model stopped with exit code {code}.", code=code)
        self.lost = self.lost or Fault(FaultKind.SERVER, message)
        self._outbox.put(None)
        for number in self._waiting.copy():
            self._deliver(number, self.lost)

    def _deliver(self, number: int, answer: object) -> None:
        if future := self._waiting.get(number):
            with suppress(RuntimeError):  # Its event loop has closed.
                if isinstance(answer, Query):
                    asyncio.run_coroutine_threadsafe(self._run(number, answer), future.get_loop())
                else:
                    future.get_loop().call_soon_threadsafe(_settle, future, answer)

    async def _run(self, number: int, query: Query) -> None:
        run_sql = self._runners.get(number)
        self._outbox.put((query.number, "result", None, (await run_sql(query.sql) if run_sql else STOPPED,)))


def _settle(future: asyncio.Future[object], answer: object) -> None:
    if not future.done():
        future.set_result(answer)


# With more calls than this in flight, one process cannot keep up with a quick endpoint.
_CALLS_FOR_ONE_PROCESS = 32


_GIVEN = "<function>"

Functions = Mapping[str, Callable[..., object]]  # models that were handed to the Python API, by name


def function_profile(name: str) -> Profile:
    """The profile of a function that was handed to the Python API. A session keeps only its name."""
    return Profile(name, f"{_GIVEN}:{name}", ModelKind.PYTHON)


def function_name(profile: Profile) -> str | None:
    place, _, name = profile.model.partition(":")
    return name if profile.kind is ModelKind.PYTHON and place == _GIVEN else None


class _LocalFunction:
    """Calls a function in this process, since a closure or a notebook's client cannot be sent to another."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function
        self._queue: CallQueue | None = None

    async def call(self, action: str, profile: Profile, *arguments: object) -> object:
        self._queue = self._queue or CallQueue(profile, PythonModel(profile, self._function))
        return await getattr(self._queue, action)(*arguments)


class Caller:
    def __init__(self, profiles: Sequence[Profile], functions: Functions | None = None) -> None:
        self._functions = {name: _LocalFunction(function) for name, function in (functions or {}).items()}
        in_flight = sum({one.name: one.concurrency for one in profiles if one.kind is ModelKind.LITELLM}.values())
        self._litellm_workers = 2 if in_flight > _CALLS_FOR_ONE_PROCESS and most_workers() > 1 else 1
        self._litellm_profiles: dict[str, int] = {}
        self._links: dict[tuple[ModelKind, object], WorkerProcess] = {}
        self._closed = False
        # Functions first, so that a missing one leaves no process behind.
        for profile in sorted(profiles, key=lambda profile: not function_name(profile)):
            if profile.kind is not ModelKind.PREDICTIONS:
                self._link(profile)

    async def ask(self, profile: Profile, request: Request, run_sql: RunSql | None = None) -> Reply:
        """The model's reply, or a reply that holds only a fault. Cancelling this cancels the call."""
        SQL_RUNNER.set(run_sql)
        answer = await self._call("ask", profile, request)
        return Reply(fault=answer) if isinstance(answer, Fault) else cast(Reply, answer)

    async def served(self, profile: Profile) -> Fault | None:
        """Why the model cannot be reached, or None when nothing shows that it cannot."""
        return cast(Fault | None, await self._call("served", profile))

    async def prices(self, profile: Profile) -> tuple[float, float] | None:
        """US dollars for a million tokens in and out. Nothing is sent anywhere."""
        if profile.prices or profile.kind is not ModelKind.LITELLM:
            return profile.prices
        answer = await self._call("prices", profile)
        return answer if isinstance(answer, tuple) else None

    async def defaults(self, profile: Profile) -> dict[str, object] | None:
        """The settings that are sent without the user's asking, if they are known. Nothing is sent anywhere."""
        answer = await self._call("defaults", profile)
        return answer if isinstance(answer, dict) else None

    async def count_tokens(self, profile: Profile, texts: list[str]) -> TokenCounts | None:
        """The tokens in each text, if the model has a tokenizer. Nothing is sent anywhere."""
        answer = await self._call("count_tokens", profile, texts)
        return answer if isinstance(answer, TokenCounts) else None

    async def forget_window(self, profile: Profile) -> None:
        """Has long requests sent again, since the server may have been given a larger window."""
        await self._call("forget_window", profile)

    def close(self) -> None:
        self._closed = True
        for link in self._links.values():
            link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def _call(self, action: str, profile: Profile, *arguments: object) -> object:
        return STOPPED if self._closed else await self._link(profile).call(action, profile, *arguments)

    def _link(self, profile: Profile) -> WorkerProcess | _LocalFunction:
        if name := function_name(profile):
            if name not in self._functions:
                hint = msg(
                    "Give it again, from Python: {code}",
                    code=f"sqljury.open(SESSION, models={{{name!r}: FUNCTION}}).resume()",
                )
                raise SqlJuryError(
                    msg("The model {name} was a Python function, which a session does not store.", name=name), hint
                )
            return self._functions[name]
        place = (profile.kind, self._share(profile))
        if place not in self._links or self._links[place].lost:
            self._links[place] = WorkerProcess(profile.kind)
        return self._links[place]

    def _share(self, profile: Profile) -> object:
        """Profiles of one kind with the same share use the same process."""
        if profile.kind is ModelKind.PYTHON:
            return profile.name  # A user's code may block or crash its whole process.
        if profile.kind is ModelKind.LITELLM:
            position = self._litellm_profiles.setdefault(profile.name, len(self._litellm_profiles))
            return position % self._litellm_workers
        return None
