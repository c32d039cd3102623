"""Jobs for the pool's tests, in a module that a worker can import."""

import os
import signal
import time

from sqljury.core.domain.database import Limits
from sqljury.core.engines.connect import connect
from sqljury.core.workers.guard import Fatal, guarded


def run(source, *queries):
    return [connect(source).run(sql) for sql in queries]


def misbehave(how, marker=None):
    try:
        with guarded("outer", Limits()), guarded(how, Limits(0.2 if how == "hang" else 30, memory_mb=50)):
            hoard = []
            while how in ("hang", "grow"):
                hoard.append(b"x" * (1 << 20) if how == "grow" else None)
                time.sleep(0.002)
            if not (marker and marker.exists()):
                if marker:
                    marker.touch()
                os.kill(os.getpid(), signal.SIGTERM)
    except Fatal as fatal:
        return fatal.failure.outcome
    return "finished"


def hold(megabytes, limit):
    try:
        with guarded("hold", Limits(10, memory_mb=limit)):
            hoard = []
            for _ in range(megabytes):
                hoard.append(b"x" * (1 << 20))
                time.sleep(0.01)
    except Fatal as fatal:
        return fatal.failure.outcome
    return "finished"
