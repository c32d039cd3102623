"""How far apart two numbers may be."""

import math
from collections.abc import Callable
from typing import NamedTuple

_RELATIVE = 1e-10
_ABSOLUTE = 1e-12
# Half a unit, and the decimals either side of it, are not exact in binary.
_REPRESENTATION = 1e-15
_LARGEST_EXACT_FLOAT = 2**53


class Tolerance(NamedTuple):
    half_unit: float = 0.0
    noise: bool = False

    def allows(self, one: float, other: float) -> bool:
        gap = abs(one - other)
        if gap <= self.half_unit:
            return True
        return gap <= self.reach(max(abs(one), abs(other))) and not _both_integers(one, other)

    def reach(self, size: float) -> float:
        if self.noise:
            return self.half_unit + max(_ABSOLUTE, _RELATIVE * size)
        return self.half_unit + _REPRESENTATION * size

    def grid(self, largest: float) -> Callable[[float], int]:
        """Numbers a cell for each value, in order, so that close values mostly share one."""
        if self.half_unit:
            width = max(2 * self.half_unit, _RELATIVE * largest)
            return lambda value: round(value / width)
        knee, width = _ABSOLUTE / _RELATIVE, 20 * _RELATIVE
        return lambda value: round(math.copysign(math.log(abs(value) + knee) - math.log(knee), value) / width)


def _both_integers(one: float, other: float) -> bool:
    return all(isinstance(n, int) or (n.is_integer() and abs(n) < _LARGEST_EXACT_FLOAT) for n in (one, other))
