"""The child process that calls models of one kind."""

import asyncio
import gc
import itertools
import os
import threading
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec

from sqljury.core.domain.agent import Call
from sqljury.core.domain.model import Fault, ModelKind, Profile
from sqljury.core.models.kinds import Model, model_class
from sqljury.core.models.own_queries import SQL_RUNNER, Query
from sqljury.core.models.queue import CallQueue
from sqljury.core.workers.child import Channel, parent


class Worker:
    def __init__(self, channel: Channel, kind: type[Model]) -> None:
        self._channel = channel
        self._kind = kind
        self._queues: dict[bytes, CallQueue] = {}
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._query_numbers = itertools.count()
        self._queries: dict[int, asyncio.Future[Call | Fault]] = {}

    def listen(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(EOFError):
            while True:
                loop.call_soon_threadsafe(self._start, *self._channel.receive())
        os._exit(0)

    def _start(
        self, number: int, action: str, profile: Profile, arguments: tuple[Any, ...], runs_sql: bool = False
    ) -> None:
        if action == "result":
            if (query := self._queries.get(number)) and not query.done():
                query.set_result(*arguments)
        elif action != "cancel":
            SQL_RUNNER.set(partial(self._run_sql, number) if runs_sql else None)
            self._tasks[number] = task = asyncio.create_task(self._answer(number, action, profile, arguments))
            task.add_done_callback(lambda _: self._finished(number))
        else:
            for cancelled in self._tasks.keys() & arguments:
                self._tasks[cancelled].cancel()

    async def _answer(self, number: int, action: str, profile: Profile, arguments: tuple[Any, ...]) -> None:
        settings = msgspec.json.encode(profile)
        if settings not in self._queues:
            self._queues[settings] = CallQueue(profile, self._kind(profile))
        self._channel.send((number, await getattr(self._queues[settings], action)(*arguments)))

    async def _run_sql(self, call: int, sql: str) -> Call | Fault:
        """Has the parent run the SQL, since it holds the databases."""
        number = next(self._query_numbers)
        self._queries[number] = asyncio.get_running_loop().create_future()
        self._channel.send((call, Query(number, sql)))
        try:
            return await self._queries[number]
        finally:
            del self._queries[number]

    def _finished(self, number: int) -> None:
        task = self._tasks.pop(number)
        if not task.cancelled() and task.exception():
            os._exit(1)  # The parent would otherwise wait for this answer for ever.


def main() -> None:
    channel = parent()
    # Importing litellm makes a great many objects that all stay, so looking for garbage among them is wasted.
    gc.disable()
    kind = channel.receive()
    # A user's function keeps httpx as it is, and a script is spared the import.
    if kind in (ModelKind.LITELLM, ModelKind.HTTP, ModelKind.CORTEX):
        from sqljury.core.models.transport import http_guard

        http_guard.install()
    worker = Worker(channel, model_class(kind))
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    loop = asyncio.new_event_loop()
    threading.Thread(target=worker.listen, args=(loop,), daemon=True).start()
    loop.run_forever()


if __name__ == "__main__":
    main()
