"""The last digits of floating-point arithmetic."""

import math
from collections.abc import Iterator
from itertools import pairwise
from operator import sub

from sqljury.core.compare.reading import Reading, Use
from sqljury.core.compare.result import Column
from sqljury.core.compare.rows.tolerance import NOISE
from sqljury.core.compare.rule import Rule
from sqljury.core.compare.settings import Settings


class FloatNoise(Rule):
    name = "float_noise"
    stage = 3

    def read(self, reading: Reading, settings: Settings) -> Iterator[Reading]:
        gold, answer = reading.gold, reading.answer
        if reading.tolerance is None and (gold.floating or answer.floating) and gold.numbers and answer.numbers:
            use = Use(self.name, reading.label(answer), "differs only in floating-point noise")
            yield reading.then(use, tolerance=NOISE)

    def is_presumed(self, reading: Reading) -> bool:
        # Both sides can hold 0.3 and 0.30000000000000004, in different rows.
        return reading.gold.floating and reading.gold.derived(_has_near_twins)


def _has_near_twins(column: Column) -> bool:
    reach = NOISE.reach(column.largest)
    numbers = column.numbers
    if min(filter(None, map(sub, numbers[1:], numbers)), default=math.inf) > reach:
        return False
    return any(low != high and NOISE.allows(low, high) for low, high in pairwise(numbers))


RULE = FloatNoise()
