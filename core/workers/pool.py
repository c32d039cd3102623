"""Worker processes that are killed and replaced when guarded work runs away."""

import mmap
import pickle
import queue
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import AbstractContextManager, suppress
from typing import Any, TypeVar

from sqljury.core.domain.database import Limits
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import joined, msg
from sqljury.core.workers.capacity import most_workers
from sqljury.core.workers.child import Child
from sqljury.core.workers.guard import IDLE, SLOT, Work, out_of_memory, timed_out

T = TypeVar("T")

_WATCH_SECONDS = 0.02
_UNGUARDED_TRIES = 3
_NOTHING = pickle.dumps((bool, ()))  # a job whose answer shows that a worker has done its imports
_CRASHED = QueryFailure(Outcome.SQL_ERROR, msg("The query crashed the process that ran it, twice."))
_KILLED = QueryFailure(Outcome.OUT_OF_MEMORY, msg("The system killed the query twice, as it does for memory."))


class _Worker:
    def __init__(self, modules: tuple[str, ...]) -> None:
        # The slot leads the file that is the child's stderr, so what the child prints lands after it.
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - lives as long as the worker
        self._log.write(bytes(SLOT.size))
        self._slot = mmap.mmap(self._log.fileno(), SLOT.size)
        self.child = Child("sqljury.core.workers.main", self._log)
        self._fatal_known = 0
        self._last_seen: Work | None = None
        self._memory_before: dict[bytes, int] = {}
        with suppress(OSError):  # the first job finds out
            self.child.send(modules)

    def call(self, call: bytes, fatal_work: list[tuple[bytes, QueryFailure]]) -> bytes:
        news = fatal_work[self._fatal_known :]
        self._fatal_known += len(news)
        self._memory_before = {}
        self.child.send((call, news))
        answer: bytes = self.child.receive()
        return answer

    def work(self) -> Work | None:
        """Returns the guarded work under way. It may catch a write half done, so act only on what is seen twice."""
        work = Work(*SLOT.unpack(self._slot[:]))
        return None if work.digest == IDLE.digest else work

    def overrun(self) -> tuple[bytes, QueryFailure] | None:
        now, before = time.monotonic(), self._last_seen
        work = self._last_seen = self.work()
        if work is None or work != before:
            return None
        limits = Limits(seconds=work.seconds, memory_mb=work.memory_mb)
        if now > work.deadline:
            return work.digest, timed_out(limits)
        import psutil

        # Growth counts, not size: the work is not to blame for what the process held already.
        with suppress(psutil.Error):
            used = psutil.Process(work.process_id).memory_info().rss
            grown = used - self._memory_before.setdefault(work.digest, used)
            if grown > work.memory_mb << 20 and self.work() == work:
                return work.digest, out_of_memory(limits)
        return None

    def end(self) -> str:
        """Make sure that the process is gone, and return the last line that it printed."""
        self.child.kill()
        assert self.child.process.stdout
        self.child.process.stdout.close()
        with self._log:
            self._log.seek(SLOT.size)
            return self._log.read().decode(errors="replace").strip().rpartition("\n")[2]


class Pool(AbstractContextManager["Pool"]):
    def __init__(self, size: int) -> None:
        self._size = size
        self._jobs: queue.SimpleQueue[tuple[Future[Any], bytes] | None] = queue.SimpleQueue()
        self._modules: tuple[str, ...] = ()
        self._threads: list[threading.Thread] = []
        self._workers: set[_Worker] = set()
        self._fatal_work: list[tuple[bytes, QueryFailure]] = []
        self._lock = threading.RLock()
        self._closed = threading.Event()
        self._one_has_started = threading.Event()

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    def start(self, *modules: str) -> None:
        """Launch the workers now, so that they import `modules` while the caller does something else."""
        with self._lock:
            if self._threads or self._closed.is_set():
                return
            self._modules = modules
            # One core is left to the caller, which has no job for them until it has done its own part.
            seats = [[self._launch()] if n < max(1, most_workers() - 1) else [] for n in range(self._size)]
            self._threads = [threading.Thread(target=self._serve, args=(seat,), daemon=True) for seat in seats]
            for thread in (*self._threads, threading.Thread(target=self._watch, daemon=True)):
                thread.start()

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        """Run a module-level function in a worker. It may be run more than once."""
        future: Future[T] = Future()
        call = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        with self._lock:
            self.start()
            if self._closed.is_set():
                future.cancel()
                future.set_running_or_notify_cancel()
            else:
                self._jobs.put((future, call))
        return future

    def close(self) -> None:
        """Kill the workers. Every unfinished future raises CancelledError."""
        with self._lock:
            self._closed.set()
            for worker in self._workers:
                worker.child.process.kill()
            for _ in self._threads:
                self._jobs.put(None)
        for thread in self._threads:
            if thread is not threading.current_thread():
                thread.join()

    def _launch(self) -> _Worker:
        with self._lock:
            if self._closed.is_set():
                raise CancelledError
            try:
                worker = _Worker(self._modules)
            except OSError as error:
                message = msg("Could not start a process to run SQL: {error}", error=error)
                raise SqlJuryError(message, msg("Free some memory or disk space.")) from error
            self._workers.add(worker)
            return worker

    def _remove(self, worker: _Worker) -> str:
        with self._lock:
            self._workers.discard(worker)
        return worker.end()

    def _serve(self, seat: list[_Worker]) -> None:
        """Runs jobs in one worker. The seat is empty before its launch, and between a death and the next."""
        with suppress(SqlJuryError, CancelledError, EOFError, OSError):  # the first job finds out
            if not seat:
                self._one_has_started.wait()
                seat.append(self._launch())
            seat[0].call(_NOTHING, [])
        self._one_has_started.set()
        while job := self._jobs.get():
            future, call = job
            if self._closed.is_set():
                future.cancel()
            if not future.set_running_or_notify_cancel():
                continue
            try:
                result, error = pickle.loads(self._run(call, seat))
            except Exception as failure:  # noqa: BLE001 - the process boundary: a future must always end
                result, error = None, failure
            if error is None:
                future.set_result(result)
            else:
                future.set_exception(error)
        for worker in seat:
            self._remove(worker)

    def _run(self, call: bytes, seat: list[_Worker]) -> bytes:
        deaths: Counter[bytes | None] = Counter()
        while True:
            if not seat:
                seat.append(self._launch())
            with suppress(EOFError, OSError):
                return seat[0].call(call, self._fatal_work)
            worker = seat.pop()
            last_line = self._remove(worker)
            work, code = worker.work(), worker.child.process.returncode
            digest = work.digest if work else None
            deaths[digest] += 1
            # One death may be someone's kill -9. The work is blamed only when it happens again.
            if digest and deaths[digest] >= 2:
                self._mark_fatal(digest, _KILLED if code == -9 else _CRASHED)
            if deaths[None] >= _UNGUARDED_TRIES:
                message = msg(
                    "The process that runs SQL died {unguarded_tries} times in a row (exit code {code}).",
                    unguarded_tries=_UNGUARDED_TRIES,
                    code=code,
                )
                hint = msg("Check that the machine has memory to spare and that nothing is killing the process.")
                raise SqlJuryError(joined(" ", [message, last_line.strip()]), hint)

    def _mark_fatal(self, digest: bytes, failure: QueryFailure) -> None:
        with self._lock:
            if all(digest != known for known, _ in self._fatal_work):
                self._fatal_work.append((digest, failure))

    def _watch(self) -> None:
        while not self._closed.wait(_WATCH_SECONDS):
            with self._lock:
                workers = list(self._workers)
            for worker in workers:
                if overrun := worker.overrun():
                    self._mark_fatal(*overrun)
                    worker.child.process.kill()
