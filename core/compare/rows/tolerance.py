"""How far apart two numbers may be."""

from collections.abc import Iterator, Sequence
from itertools import compress, count, repeat
from operator import lt, sub
from typing import NamedTuple

_RELATIVE = 1e-10
_ABSOLUTE = 1e-12
# A long sum of four-byte floats strays this far. It is too wide to trust, so such a match is checked in doubles.
_FOUR_BYTE_RELATIVE = 1e-4
# Half a unit, and the decimals either side of it, are not exact in binary.
_REPRESENTATION = 1e-15
_LARGEST_EXACT_FLOAT = 2**53


class Tolerance(NamedTuple):
    half_unit: float = 0.0
    noise: bool = False
    four_byte: bool = False

    def allows(self, one: float, other: float) -> bool:
        gap = abs(one - other)
        if gap <= self.half_unit:
            return True
        return gap <= self.reach(max(abs(one), abs(other))) and (self.four_byte or not _both_integers(one, other))

    def reach(self, size: float) -> float:
        if self.four_byte:
            return self.half_unit + max(_ABSOLUTE, _FOUR_BYTE_RELATIVE * size)
        if self.noise:
            return self.half_unit + max(_ABSOLUTE, _RELATIVE * size)
        return self.half_unit + _REPRESENTATION * size

    def refused(self, ones: Sequence[float], others: Sequence[float]) -> Iterator[int]:
        """The positions at which the two are too far apart."""
        surely = self.half_unit + (_ABSOLUTE if self.noise else 0)
        doubtful = compress(count(), map(lt, repeat(surely), map(abs, map(sub, ones, others))))
        return (n for n in doubtful if not self.allows(ones[n], others[n]))

    def allows_all(self, ones: Sequence[float], others: Sequence[float]) -> bool:
        return len(ones) == len(others) and next(self.refused(ones, others), None) is None


NOISE = Tolerance(noise=True)


def _both_integers(one: float, other: float) -> bool:
    """Every huge double is whole, so two of them may still differ by noise. An exact integer may be an id."""
    if not all(isinstance(n, int) or n.is_integer() for n in (one, other)):
        return False
    return isinstance(one, int) or isinstance(other, int) or max(abs(one), abs(other)) < _LARGEST_EXACT_FLOAT
