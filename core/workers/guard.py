"""How a worker tells its parent what risky work it is doing, without sending a message.

The worker writes the work's digest and limits to a few bytes of shared memory. The parent kills a worker
that passes them, and runs the job again with that digest marked as fatal.
"""

import hashlib
import math
import mmap
import os
import struct
import time
from typing import NamedTuple

from sqljury.core.domain.database import Limits
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure
from sqljury.core.messages import msg

SLOT = struct.Struct("16sddqq")
GRACE_SECONDS = 1.0  # for the engine's own interrupt, which is cheaper than a new worker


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


class Fatal(Exception):
    """This work has killed a worker before."""

    def __init__(self, failure: QueryFailure) -> None:
        super().__init__(failure)
        self.failure = failure


class guarded:
    """Holds the block to `limits` within a pool's worker, and does nothing elsewhere.

    Time spent in an inner guard does not count against the outer one. `grace` is extra time, for work
    that normally stops itself at the limit.
    """

    def __init__(self, key: str, limits: Limits, grace: float = 0.0) -> None:
        self._digest = hashlib.blake2b(key.encode(errors="surrogatepass"), digest_size=16).digest()
        self._limits, self._grace = limits, grace

    def __enter__(self) -> None:
        if self._digest in fatal_work:
            raise Fatal(fatal_work[self._digest])
        if slot is not None:
            self._outer, self._began = SLOT.unpack(slot), time.monotonic()
            seconds, memory_mb = self._limits.seconds, self._limits.memory_mb
            slot[:] = SLOT.pack(self._digest, self._began + seconds + self._grace, seconds, memory_mb, os.getpid())

    def __exit__(self, *_: object) -> None:
        if slot is not None:
            digest, deadline, *rest = self._outer
            slot[:] = SLOT.pack(digest, deadline + time.monotonic() - self._began, *rest)


def timed_out(limits: Limits) -> QueryFailure:
    message = msg("Stopped at the time limit of {seconds} s.", seconds=f"{limits.seconds:g}")
    return QueryFailure(Outcome.TIMEOUT, message)


def out_of_memory(limits: Limits) -> QueryFailure:
    message = msg("Stopped at the memory limit of {size} MB.", size=f"{limits.memory_mb:,}")
    return QueryFailure(Outcome.OUT_OF_MEMORY, message)
