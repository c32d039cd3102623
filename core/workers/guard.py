"""How a worker tells its parent what risky work it is doing, without sending a message.

The worker writes the work's digest and limits to a few bytes of shared memory. The parent kills a worker
that passes them, and runs the job again with that digest marked as fatal.
"""

import hashlib
import math
import mmap
import os
import struct
import threading
import time
from typing import NamedTuple

from sqljury.core.domain.database import Limits, Schema
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.engines.base import Engine

SLOT = struct.Struct("16sddqq")
_GRACE_SECONDS = 1.0  # for the engine's own interrupt, which is cheaper than a new worker


class Work(NamedTuple):
    digest: bytes
    deadline: float  # by time.monotonic(), which processes share
    seconds: float
    memory_mb: int
    process_id: int  # on Windows, the process that the parent started is only a venv's launcher


IDLE = Work(bytes(16), 0.0, 0.0, 0, 0)
NO_LIMITS = Limits(seconds=math.inf, memory_mb=2**40)

fatal_work: dict[bytes, QueryFailure] = {}
_slot: mmap.mmap | None = None
_current = IDLE


class Fatal(Exception):
    """This work has killed a worker before."""

    def __init__(self, failure: QueryFailure) -> None:
        super().__init__(failure)
        self.failure = failure


class guarded:
    """Within a pool's worker, hold the block to `limits`; elsewhere, do nothing.

    Time spent in an inner guard does not count against the outer one. `grace` is extra time, for work
    that normally stops itself at the limit.
    """

    def __init__(self, key: str, limits: Limits, grace: float = 0.0) -> None:
        self._key = key
        self._limits = limits
        self._grace = grace

    def __enter__(self) -> None:
        if _slot is None:
            return
        digest = hashlib.blake2b(self._key.encode(errors="surrogatepass"), digest_size=16).digest()
        if digest in fatal_work:
            raise Fatal(fatal_work[digest])
        self._outer = _current
        self._began = time.monotonic()
        seconds = self._limits.seconds
        _publish(Work(digest, self._began + seconds + self._grace, seconds, self._limits.memory_mb, os.getpid()))

    def __exit__(self, *_: object) -> None:
        if _slot is None:
            return
        outer = self._outer
        if outer is not IDLE:
            outer = outer._replace(deadline=outer.deadline + time.monotonic() - self._began)
        _publish(outer)


class GuardedEngine:
    """Holds an engine's queries to their limits inside a worker. Safe to share between threads."""

    def __init__(self, engine: Engine, limits: Limits, key: str) -> None:
        self.dialect = engine.dialect
        self._engine = engine
        self._limits = limits
        self._key = key
        self._lock = threading.RLock()

    def run(self, sql: str) -> Table | QueryFailure:
        try:
            with self._lock, guarded(self._key + sql, self._limits, _GRACE_SECONDS):
                return self._engine.run(sql)
        except Fatal as fatal:
            return fatal.failure

    def schema(self) -> Schema:
        with self._lock:
            return self._engine.schema()

    def close(self) -> None:
        with self._lock:
            self._engine.close()


def report_to(slot: mmap.mmap) -> None:
    global _slot
    _slot = slot


def current_work(slot: mmap.mmap) -> Work | None:
    """The parent's view. It may catch a write half done, so act only on what is seen twice."""
    work = Work(*SLOT.unpack(slot[:]))
    return None if work.digest == IDLE.digest else work


def _publish(work: Work) -> None:
    global _current
    assert _slot is not None
    _current = work
    _slot[:] = SLOT.pack(*work)
