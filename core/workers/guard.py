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
from collections.abc import Iterator
from contextlib import contextmanager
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
slot: mmap.mmap | None = None  # set only in a pool's worker
_current = IDLE


class Fatal(Exception):
    """This work has killed a worker before."""

    def __init__(self, failure: QueryFailure) -> None:
        super().__init__(failure)
        self.failure = failure


@contextmanager
def guarded(key: str, limits: Limits, grace: float = 0.0) -> Iterator[None]:
    """Holds the block to `limits` within a pool's worker, and does nothing elsewhere.

    Time spent in an inner guard does not count against the outer one. `grace` is extra time, for work
    that normally stops itself at the limit.
    """
    digest = hashlib.blake2b(key.encode(errors="surrogatepass"), digest_size=16).digest()
    if digest in fatal_work:
        raise Fatal(fatal_work[digest])
    outer, began = _current, time.monotonic()
    _publish(Work(digest, began + limits.seconds + grace, limits.seconds, limits.memory_mb, os.getpid()))
    try:
        yield
    finally:
        _publish(outer if outer is IDLE else outer._replace(deadline=outer.deadline + time.monotonic() - began))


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


def _publish(work: Work) -> None:
    global _current
    if slot is not None:
        _current = work
        slot[:] = SLOT.pack(*work)
