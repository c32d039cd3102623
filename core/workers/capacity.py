"""How many workers this process can keep busy."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_BYTES_FOR_A_WORKER = 512 << 20


def most_workers(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """One for each core that the process may use, as far as memory and a container's limits allow."""
    return max(1, math.ceil(min(_bounds(cgroup))))


def _bounds(cgroup: Path) -> Iterator[float]:
    yield len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(AttributeError, ValueError, OSError):
        yield os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / _BYTES_FOR_A_WORKER
    # Each limit has a place in cgroups 2 and another in cgroups 1.
    for files in ["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]:
        if quota := _numbers(cgroup, files):
            yield quota[0] / quota[1]
    for limit in _numbers(cgroup, ["memory.max"]) + _numbers(cgroup, ["memory/memory.limit_in_bytes"]):
        yield limit / _BYTES_FOR_A_WORKER


def _numbers(folder: Path, files: list[str]) -> list[int]:
    """The numbers in these files, or none if a file is missing or sets no limit, which it writes as max or -1."""
    try:
        words = [word for file in files for word in (folder / file).read_text(encoding="ascii").split()]
    except OSError:
        return []
    return list(map(int, words)) if all(map(str.isdigit, words)) else []
