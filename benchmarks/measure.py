"""Timing helpers. Every figure is set against a floor that is timed in the same run."""

import os
import pty
import select
import statistics
import subprocess
import sys
import termios
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

SQLJURY = str(Path(sys.executable).with_name("sqljury"))
_LONGEST_WAIT = 120  # seconds, for a text on a screen


class Figure(NamedTuple):
    work: str
    seconds: float
    floor: str
    floor_seconds: float
    note: str = ""

    def __str__(self) -> str:
        ratio = self.seconds / self.floor_seconds
        return f"| {self.work} | {self.seconds:.3f} s | {ratio:.2f} × {self.floor} | {self.note} |"


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def against(work: str, action: Callable[[], object], floor: str, base: Callable[[], object], turns: int = 3) -> Figure:
    """Medians, with the two taking turns so that a busy moment slows both."""
    pairs = [(timed(action), timed(base)) for _ in range(turns)]
    return Figure(work, statistics.median(a for a, _ in pairs), floor, statistics.median(b for _, b in pairs))


def command(*arguments: object, exits: tuple[int, ...] = (0,)) -> None:
    done = subprocess.run([SQLJURY, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode not in exits:
        raise RuntimeError(f"sqljury {arguments[0]} exited with {done.returncode}: {done.stderr[-1000:]}")


@contextmanager
def peak_memory() -> Iterator[list[int]]:
    """The most megabytes that this process's children held at once."""
    peak, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            with suppress(psutil.Error):
                peak[0] = max(peak[0], sum(p.memory_info().rss for p in psutil.Process().children(True)) >> 20)

    threading.Thread(target=watch).start()
    try:
        yield peak
    finally:
        done.set()


class Cost(NamedTuple):
    seconds: float
    cpu: float  # of the processes that ended meanwhile
    megabytes: int


def cost_of(action: Callable[[], object]) -> Cost:
    before = os.times()
    with peak_memory() as peak:
        seconds = timed(action)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(seconds, cpu, peak[0])


class Terminal:
    """A program in a real 200×50 pseudo-terminal."""

    def __init__(self, *arguments: object) -> None:
        self._ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (50, 200))
        self._process = subprocess.Popen(list(map(str, arguments)), stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        os.close(self._ours)

    def wait_for(self, *texts: str) -> None:
        """Returns once the texts have been written, in this order."""
        seen, until = b"", time.monotonic() + _LONGEST_WAIT
        for text in texts:
            while text.encode() not in seen:
                if (left := until - time.monotonic()) < 0 or not select.select([self._ours], [], [], left)[0]:
                    raise TimeoutError(f"{text!r} was never shown")
                seen = seen[-200:] + os.read(self._ours, 1 << 16)
            seen = seen.partition(text.encode())[2]

    def send(self, key: str) -> None:
        os.write(self._ours, key.encode())

    def press(self, key: str, *texts: str) -> float:
        """Seconds from the key to the moment that the last of `texts` is written to the screen."""
        self.settle()
        start = time.perf_counter()
        self.send(key)
        self.wait_for(*texts)
        return time.perf_counter() - start

    def settle(self, quiet: float = 0.06, longest: float = 0.3) -> None:
        until = time.perf_counter() + longest
        while time.perf_counter() < until and select.select([self._ours], [], [], quiet)[0]:
            os.read(self._ours, 1 << 16)
