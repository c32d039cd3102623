"""BIRD's efficiency scores, VES and R-VES, for answers that passed."""

import math
import statistics
import time

from sqljury.core.domain.database import Source
from sqljury.core.domain.table import Table
from sqljury.core.engines.connect import connect

_FEWEST_ROUNDS, _MOST_ROUNDS = 5, 100
_SECONDS_FOR_A_PAIR = 0.1
_REWARDS = ((2, 1.25), (1, 1.0), (0.5, 0.75), (0.25, 0.5), (0, 0.25))


def time_answer(source: Source, gold: str, answer: str) -> dict[str, float | None]:
    """Call it while nothing else runs."""
    # Identical SQL sits right on a step of the reward, where noise would decide.
    is_same = gold.rstrip("; \n").split() == answer.rstrip("; \n").split()
    ratio = 1.0 if is_same else _ratio(source, gold, answer)
    if ratio is None:
        return {"ves": None, "r_ves": None}
    return {"ves": math.sqrt(ratio), "r_ves": math.sqrt(next(reward for step, reward in _REWARDS if ratio >= step))}


def _ratio(source: Source, gold: str, answer: str) -> float | None:
    """The gold's time over the answer's. They take turns to go first, so that caches favour neither."""
    engine, ratios, until = connect(source), list[float](), time.perf_counter() + _SECONDS_FOR_A_PAIR
    while len(ratios) < _FEWEST_ROUNDS or (len(ratios) < _MOST_ROUNDS and time.perf_counter() < until):
        seconds = {}
        for sql in (gold, answer) if len(ratios) % 2 else (answer, gold):
            start = time.perf_counter()
            if not isinstance(engine.run(sql), Table):
                return None
            seconds[sql] = time.perf_counter() - start
        ratios.append(seconds[gold] / seconds[answer])
    low, _, high = statistics.quantiles(ratios, method="inclusive")
    reach = 1.5 * (high - low)
    return statistics.fmean(ratio for ratio in ratios if low - reach <= ratio <= high + reach)
