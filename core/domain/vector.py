"""A long column held in NumPy arrays, and the work on it that bulk.py hands over. Everything here is exact."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import chain, count
from operator import eq, ne
from typing import Any
from weakref import ref

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_CHUNK = 4096  # values that are Python objects at one time
_LARGEST_SAFE_INT = 2**52  # such ints, and the gaps between them, are exact as doubles
_LARGEST_KEY = 2**62
_FIRST_NAN = 0x7FF8 << 48  # no number has these bits, or any greater ones
# Equal values of these types cannot be told apart. Not so 1 and 1.0, 6.9 and 6.90, or one instant in two zones.
_SHARED = frozenset({type(None), str, bytes, date, int})


class Entries(list[Any]):
    """The values that a column's items stand for. Columns that are picked from it share what is known of them."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Entries, (list(self),)

    @cached_property
    def types(self) -> set[type]:
        return set(map(type, self))

    @cached_property
    def floats(self) -> Array | None:
        doubles = np.array([one if type(one) in (int, float) else np.nan for one in self], np.float64)
        return None if int in self.types and (np.abs(doubles) >= _LARGEST_SAFE_INT).any() else doubles

    _last_codes: "tuple[ref[Entries], Array, Array] | None" = None

    def codes_with(self, other: "Entries") -> tuple[Array, Array]:
        """A number for each entry of both, which is equal just for equal entries."""
        if other._last_codes and other._last_codes[0]() is self:
            return other._last_codes[2], other._last_codes[1]
        if not self._last_codes or self._last_codes[0]() is not other:
            codes: dict[Any, int] = defaultdict(count().__next__)
            ones = np.fromiter(map(codes.__getitem__, self), np.int32, len(self))
            others = ones if self == other else np.fromiter(map(codes.__getitem__, other), np.int32, len(other))
            self._last_codes = ref(other), ones, others
        return self._last_codes[1:]


class Vector(Sequence[Any]):
    """Either `items` are the values, which are all ints or all floats, or each is a position in `entries`."""

    def __init__(self, items: Array, entries: Entries | None = None) -> None:
        self.items = items
        self.entries = entries

    @staticmethod
    def of(values: Sequence[Any]) -> "Vector":
        if isinstance(values, Vector):
            return values
        if isinstance(values, range):
            return Vector(_narrowed(np.arange(values.start, values.stop, values.step)))
        if isinstance(values, bytes | array):
            return Vector(_narrowed(np.asarray(memoryview(values))))
        builder = Builder()
        for start in range(0, len(values), _CHUNK):
            builder.add(values[start : start + _CHUNK])
        return builder.finish()

    @staticmethod
    def of_array(values: Array) -> "Vector":
        """The values of a NumPy array, with None for those that it masks."""
        if values.dtype.kind in "if" and not np.ma.is_masked(values):
            items = np.asarray(values)
            return Vector(_narrowed(items) if items.dtype.kind == "i" else items)
        builder = Builder()
        for start in range(0, len(values), _CHUNK):
            builder.add(values[start : start + _CHUNK].tolist())
        return builder.finish()

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            part = self.items[at]
            return self._with(part) if len(part) > _CHUNK else list(self._read(part))
        return self.items.item(at) if self.entries is None else self.entries[self.items.item(at)]

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self._read(self.items[n : n + _CHUNK]) for n in range(0, len(self), _CHUNK))

    def __reversed__(self) -> Iterator[Any]:
        return iter(self._with(self.items[::-1]))

    def __contains__(self, value: object) -> bool:
        if self.entries is not None:
            return value in self.held()
        return isinstance(value, int | float | Decimal) and value in self._read(self.items[self.items == float(value)])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence) or len(self) != len(other) or self[:16] != list(other[:16]):
            return False
        if isinstance(other, Vector) and self.entries == other.entries and np.array_equal(self.items, other.items):
            return self.items.dtype == other.items.dtype or all(map(eq, self, other))
        if isinstance(other, Vector) and self.entries is other.entries is None:
            return not len(unequal(self, other))
        return all(map(eq, self, other))

    __hash__ = None  # type: ignore[assignment]

    def _read(self, items: Array) -> Iterable[Any]:
        values: list[Any] = items.tolist()
        return values if self.entries is None else map(self.entries.__getitem__, values)

    def _with(self, items: Array) -> "Vector":
        return type(self)(items, self.entries)

    def coded(self) -> tuple[Array, Entries]:
        """Each value as a position in a list, and the list."""
        if self.entries is not None:
            return self.items, self.entries
        if self.items.dtype == np.int16:  # so few values need no sorting
            places = self.items.astype(np.int32) + 2**15
            is_used = np.bincount(places) > 0
            return _narrowed(np.cumsum(is_used) - 1)[places], Entries((np.flatnonzero(is_used) - 2**15).tolist())
        entries, items = np.unique(self.items, return_inverse=True)
        return _narrowed(items), Entries(entries.tolist())

    def held(self) -> list[Any]:
        """The entries that it uses."""
        items, entries = self.coded()
        used = np.zeros(len(entries), bool)
        used[items] = True
        return entries if used.all() else list(Vector(np.flatnonzero(used), entries))

    def types(self) -> set[type]:
        if self.entries is None:
            return set(map(type, self[:1]))
        return set(self.entries.types if (held := self.held()) is self.entries else map(type, held))

    def has_nan(self) -> bool:
        if self.entries is None:
            return bool(np.isnan(self.items).any())
        return any(map(ne, held := self.held(), held))

    def mapped(self, function: Callable[[Any], Any]) -> "Vector":
        items, entries = self.coded()
        new = Entries(map(function, entries))
        numbers = _as_numbers(new, new.types)
        return Vector(items, new) if numbers is None else Vector(numbers[items])

    def taken(self, rows: "Vector") -> "Vector":
        return self._with(self.items[rows.items])

    def counts(self) -> dict[Any, int]:
        _, first, times = np.unique(self.items, return_index=True, return_counts=True)
        order = np.argsort(first)
        values, amounts = self._with(self.items[first[order]]), Vector(times[order])
        found = dict(zip(values, amounts, strict=True))
        if len(found) < len(values):  # several entries are equal
            found = dict.fromkeys(found, 0)
            for value, amount in zip(values, amounts, strict=True):
                found[value] += amount
        return found

    def checksum(self) -> int:
        if self.entries is None and self.items.dtype in (np.int16, np.int32):
            return int(self.items.sum(dtype=np.int64) - (self.items == -1).sum())  # only -1 is not its own hash
        if self.entries is None or len(self.entries) > len(self) // 4:
            return sum(map(hash, self))
        times = np.bincount(self.items).tolist()
        return sum(hash(entry) * amount for entry, amount in zip(self.entries, times, strict=False))

    def floats(self) -> Array | None:
        """Its numbers as doubles with NaN for all else, or nothing if an int is too large to be one."""
        if self.entries is not None:
            return None if self.entries.floats is None else self.entries.floats[self.items]
        doubles = self.items.astype(np.float64, copy=False)
        return None if self.items.dtype.kind == "i" and (np.abs(doubles) >= _LARGEST_SAFE_INT).any() else doubles

    def split(self, as_number: Callable[[Any], float | None]) -> tuple["Vector", "Vector"] | None:
        if self.entries is None and np.isfinite(self.items).all():
            return self, Vector(np.zeros(len(self), np.int16))
        items, entries = self.coded()
        if entries.floats is None:
            return None
        numbers, codes = entries.floats.copy(), np.zeros(len(entries), np.int32)
        others = defaultdict(count(1).__next__, {0: 0})
        for at in np.flatnonzero(~np.isfinite(numbers)).tolist():
            number = as_number(entries[at])
            numbers[at], codes[at] = number or 0, others[entries[at]] if number is None else 0
        if entries.types.isdisjoint((float, Decimal)):
            numbers = _narrowed(numbers.astype(np.int64))
        return Vector(numbers[items]), Vector(_narrowed(codes)[items], Entries(others))

    def sorted_where_zero(self, marks: "Vector") -> "Vector":
        return Vector(np.sort(self.items[marks.items == 0]))

    def extremes(self) -> list[Any]:
        """Its least and its greatest value, if it holds nothing but numbers of one type."""
        return [self.items.min().item(), self.items.max().item()] if self.entries is None and len(self) else []

    def content(self) -> Iterator[bytes]:
        """Bytes that differ for different columns."""
        yield f"{self.items.dtype}{self.entries!r}".encode()
        yield self.items.tobytes()


class RowNumbers(Vector):
    """A row of another table for each row of one. It is None where the item is -1."""

    @staticmethod
    def of(values: Sequence[Any]) -> "RowNumbers":
        if isinstance(values, range | array) or (isinstance(values, Vector) and values.entries is None):
            return RowNumbers(Vector.of(values).items)
        return RowNumbers(np.fromiter((-1 if row is None else row for row in values), np.int32, len(values)))

    def __getitem__(self, at: Any) -> Any:
        row = super().__getitem__(at)
        return None if isinstance(row, int) and row < 0 else row

    def __setitem__(self, at: int, row: int | None) -> None:
        self.items[at] = -1 if row is None else row

    def __contains__(self, row: object) -> bool:
        return bool((self.items == (-1 if row is None else row)).any())

    def _read(self, items: Array) -> Iterable[Any]:
        rows: list[int] = items.tolist()
        return [None if row < 0 else row for row in rows] if (items < 0).any() else rows

    def rows(self, *, paired: bool) -> Vector:
        return Vector(_narrowed(np.flatnonzero((self.items >= 0) == paired)))

    def followed(self, onward: "RowNumbers") -> "RowNumbers":
        return RowNumbers(np.append(onward.items, -1).astype(np.int32)[self.items])

    def inverse(self, size: int) -> "RowNumbers":
        found = np.full(size + 1, -1, np.int32)  # the last place takes the gaps
        found[self.items] = np.arange(len(self), dtype=np.int32)
        return RowNumbers(found[:size])


NO_ROWS = Vector(np.empty(0, np.int32))


class Builder:
    """Gathers a column from batches, so that its values are never all Python objects at once."""

    def __init__(self) -> None:
        self._parts: list[Vector] = []
        self._codes: dict[Any, int] = defaultdict(count().__next__)
        self._unshared: list[Any] = []

    def add(self, values: Sequence[Any]) -> None:
        types = set(map(type, values))
        numbers = _as_numbers(values, types)
        self._parts.append(Vector(self._coded(values, types), Entries()) if numbers is None else Vector(numbers))

    def _coded(self, values: Sequence[Any], types: set[type]) -> Array:
        """Positions among the shared values, or negative ones, from the end, among the others."""
        if types <= _SHARED:
            return np.fromiter(map(self._codes.__getitem__, values), np.int32, len(values))
        self._unshared += values
        return ~np.arange(len(self._unshared) - len(values), len(self._unshared), dtype=np.int32)

    def finish(self) -> Vector:
        kinds = {part.items.dtype.kind if part.entries is None else "" for part in self._parts}
        if kinds in ({"i"}, {"f"}):
            return Vector(np.concatenate([part.items for part in self._parts]))
        parts = [self._coded(list(part), part.types()) if part.entries is None else part.items for part in self._parts]
        items = np.concatenate([np.empty(0, np.int32), *parts])
        items = np.where(items < 0, ~items + len(self._codes), items)
        return Vector(_narrowed(items), Entries(chain(self._codes, self._unshared)))


def _as_numbers(values: Sequence[Any], types: set[type]) -> Array | None:
    if types == {float}:
        return np.fromiter(values, np.float64, len(values))
    try:
        return _narrowed(np.fromiter(values, np.int64, len(values))) if types == {int} else None
    except OverflowError:
        return None


def _narrowed(ints: Array) -> Array:
    size = max(int(ints.max(initial=0)), -int(ints.min(initial=0)))
    return ints.astype(np.int16 if size < 2**15 else np.int32 if size < 2**31 else np.int64, copy=False)


def _keys(one: Vector, other: Vector) -> tuple[Array, Array]:
    """Two arrays of one type, whose numbers are equal just where the values are."""
    if one.entries is other.entries is None and one.items.dtype.kind == other.items.dtype.kind:
        return one.items, other.items
    if _has_numbers(one) or _has_numbers(other):
        codes: dict[Any, int] = defaultdict(count(_FIRST_NAN).__next__)
        if (lefts := _bits(one, codes)) is not None and (rights := _bits(other, codes)) is not None:
            return lefts, rights
    (ones, left), (others, right) = one.coded(), other.coded()
    lefts, rights = left.codes_with(right)
    return lefts[ones], rights[others]


def _has_numbers(column: Vector) -> bool:
    return column.entries is None or not column.entries.types.isdisjoint((int, float))


def _bits(column: Vector, codes: dict[Any, int]) -> Array | None:
    """The bits of each number as a double, and the code of each other value. None if a double cannot hold them."""
    entries = column.entries
    doubles = column.floats() if entries is None else entries.floats
    if doubles is None or (entries and not entries.types.isdisjoint((Decimal, bool))):
        return None
    bits = (doubles + 0.0).view(np.int64)  # the sum turns -0.0 into 0.0
    if entries is None:
        return bits
    others = np.flatnonzero(np.isnan(doubles))
    bits[others] = np.fromiter(map(codes.__getitem__, Vector(others, entries)), np.int64, len(others))
    return bits[column.items]


def _from_zero(keys: Array, most: int) -> tuple[Array, int]:
    """Ints from 0 that are equal just where the keys are, and a bound on them. They close up if it is over `most`."""
    if keys.dtype.kind == "i":
        low, high = int(keys.min(initial=0)), int(keys.max(initial=0))
        if high - low < most:
            return keys.astype(np.int64) - low if low else keys, high - low + 1
    order = np.argsort(keys)
    keys = keys[order]
    ranks = np.zeros(len(keys), np.int32)
    ranks[order[1:]] = np.cumsum(keys[1:] != keys[:-1], dtype=np.int32)
    return ranks, int(ranks.max(initial=0)) + 1


def row_keys(lefts: Sequence[Vector], rights: Sequence[Vector]) -> tuple[Vector, Vector]:
    """An int for each row of two tables, which is equal just for equal rows."""
    cut = len(lefts[0])
    keys, bound = np.zeros(cut + len(rights[0]), np.int64), 1
    beside = None
    for left, right in zip(lefts, rights, strict=True):
        ones, others = _keys(left, right)
        if beside is not None:
            # Each row has only one row that it can still equal, so this column needs no sorting.
            differing = np.flatnonzero(ones != others[beside])
            keys[differing] = bound + differing
            continue
        is_same = np.array_equal(ones, others)
        column, size = _from_zero(ones if is_same else np.concatenate((ones, others)), len(keys))
        if bound * size > _LARGEST_KEY:
            ranks, bound = _from_zero(keys, 0)
            keys[:] = ranks
        keys *= size
        keys[:cut] += column[:cut]
        keys[cut:] += column if is_same else column[cut:]
        bound *= size
        beside = _only_match(keys[:cut], keys[cut:], bound)
    return Vector(keys[:cut]), Vector(keys[cut:])


def _only_match(ones: Array, others: Array, bound: int) -> Array | None:
    """Where each key stands among the others, and 0 if it does not. None unless keys are dense and none repeats."""
    if not len(others) or bound > len(ones) + len(others):
        return None
    if any(np.bincount(keys).max(initial=0) > 1 for keys in (ones, others)):
        return None
    places = np.zeros(bound, np.int32)
    places[others] = np.arange(len(others), dtype=np.int32)
    return places[ones]


def unequal(one: Vector, other: Vector) -> Vector:
    ones, others = _keys(one, other)
    return Vector(np.flatnonzero(ones != others))


def further_apart(one: Vector, other: Vector, gap: float) -> Vector:
    """Every position at which two numbers are further apart than `gap`, and perhaps some more."""
    ones, others = one.floats(), other.floats()
    if ones is None or others is None:
        return unequal(one, other)
    with np.errstate(over="ignore"):
        gaps = ones - others
    return Vector(np.flatnonzero(np.abs(gaps, out=gaps) > gap))


def in_common(one: Vector, other: Vector, *, once: bool) -> int:
    ones, others = _keys(one, other)
    if not once and np.array_equal(ones, others):
        return len(ones)
    ones, others = np.sort(ones), np.sort(others)
    if not once and np.array_equal(ones, others):
        return len(ones)
    found = np.searchsorted(others, ones, "right")
    found -= np.searchsorted(others, ones)
    earlier = _earlier_equals(ones)
    return int(((earlier == 0) & (found > 0) if once else earlier < found).sum())


def have_same_values(one: Vector, other: Vector) -> bool:
    ones, others = _keys(one, other)
    return np.array_equal(np.sort(ones), np.sort(others))


def have_same_distinct(one: Vector, other: Vector) -> bool:
    ones, others = (keys[_earlier_equals(keys) == 0] for keys in map(np.sort, _keys(one, other)))
    return np.array_equal(ones, others)


def first_rows(column: Vector) -> Vector:
    return Vector(_narrowed(np.sort(np.unique(_keys(column, column)[0], return_index=True)[1])))


def order(numbers: Vector) -> Vector:
    doubles = numbers.floats()
    return Vector(np.argsort(np.array(list(numbers), object) if doubles is None else doubles, kind="stable"))


def are_distinct(keys: Vector) -> bool:
    ordered = np.sort(keys.items)
    return not (ordered[1:] == ordered[:-1]).any()


def pair_equal(left: Vector, right: Vector) -> RowNumbers:
    ones, others = _keys(left, right)
    partners = np.full(len(ones), -1, np.int32)
    if len(others):
        left_order, right_order = (np.argsort(keys, kind="stable").astype(np.int32) for keys in (ones, others))
        ones, others = ones[left_order], others[right_order]
        places = np.searchsorted(others, ones)
        places += _earlier_equals(ones)
        is_paired = (places < len(others)) & (others.take(places, mode="clip") == ones)
        partners[left_order[is_paired]] = right_order[places[is_paired]]
    return RowNumbers(partners)


def _earlier_equals(ordered: Array) -> Array:
    """For each of the sorted keys, how many equal ones stand before it."""
    places = np.arange(len(ordered), dtype=np.int32)
    starts = places.copy()
    starts[1:][ordered[1:] == ordered[:-1]] = 0
    return places - np.maximum.accumulate(starts, out=starts)
