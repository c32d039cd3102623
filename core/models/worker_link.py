"""The parent's end of one model worker. Threads read and write the pipes, which can block."""

import asyncio
import itertools
import threading
from contextlib import suppress
from queue import SimpleQueue

from sqljury.core.domain.model import ModelKind, Profile
from sqljury.core.messages import Words, msg
from sqljury.core.workers.child import Child

STOPPED = msg("The run was stopped.")


class WorkerLostError(Exception):
    """The worker stopped before it answered."""

    def __init__(self, words: Words = STOPPED) -> None:
        super().__init__(words)
        self.words = words


class WorkerProcess:
    def __init__(self, kind: ModelKind) -> None:
        self.lost: Words = ""  # why, once the worker is gone
        self._child = Child("sqljury.core.models.worker")
        self._outbox: SimpleQueue[object] = SimpleQueue()
        self._outbox.put(kind)
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[object]] = {}
        threading.Thread(target=self._write, daemon=True).start()
        threading.Thread(target=self._read, daemon=True).start()

    async def call(self, action: str, profile: Profile, *arguments: object) -> object:
        number = next(self._numbers)
        self._waiting[number] = future = asyncio.get_running_loop().create_future()
        try:
            # Checked after joining those who wait, so that a loss is seen either here or by _read.
            if self.lost:
                raise WorkerLostError(self.lost)
            self._outbox.put((number, action, profile, arguments))
            answer = await future
        except asyncio.CancelledError:
            # All at once, or the slot that this call frees would go to one whose cancellation is on its way.
            others = [other for other, waiting in self._waiting.copy().items() if waiting.cancelled()]
            self._outbox.put((number, "cancel", None, (number, *others)))
            raise
        finally:
            del self._waiting[number]
        if isinstance(answer, WorkerLostError):
            raise answer
        return answer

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
        self.lost = self.lost or msg("The process that calls this model stopped with exit code {code}.", code=code)
        self._outbox.put(None)
        for number in self._waiting.copy():
            self._deliver(number, WorkerLostError(self.lost))

    def _deliver(self, number: int, answer: object) -> None:
        if future := self._waiting.get(number):
            with suppress(RuntimeError):  # Its event loop has closed.
                future.get_loop().call_soon_threadsafe(_settle, future, answer)


def _settle(future: asyncio.Future[object], answer: object) -> None:
    if not future.done():
        future.set_result(answer)
