"""Plain operations on whole columns, such as counting, picking and pairing equal values.

Each function says in plain Python what it does, and hands a long column to vector.py, which gives the same answer
from NumPy arrays. The rules are written once, on top of these. A short result never imports NumPy.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import compress, count, repeat
from operator import lt, ne, sub
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from sqljury.core.domain import vector

LONG = 20_000  # rows, from which NumPy earns back the time that it takes to import

Values = Sequence[Any]
AsNumber = Callable[[Any], float | None]  # it gives a finite int or float back as it is
Partners = list[int | None]  # for each row of one table, its row in another; a long one only acts as a list


@cache
def _load() -> None:
    global vector
    from sqljury.core.domain import vector


def is_long(values: Values, other: Values = ()) -> bool:
    if len(values) < LONG and len(other) < LONG:
        return False
    _load()
    return True


def compact(values: Values) -> Values:
    """The same values, in little memory if they are many."""
    return vector.Vector.of(values) if is_long(values) else values


def types_of(values: Values) -> set[type]:
    return vector.Vector.of(values).types() if is_long(values) else set(map(type, values))


def has_nan(values: Values) -> bool:
    return vector.Vector.of(values).has_nan() if is_long(values) else any(map(ne, values, values))


def mapped(function: Callable[[Any], Any], values: Values) -> Values:
    """The function of each value. In a long column it is called once for values that repeat."""
    return vector.Vector.of(values).mapped(function) if is_long(values) else tuple(map(function, values))


def replaced(values: Values, new_for_old: Mapping[Any, Any]) -> Values:
    """Values that the mapping lacks stay as they are."""
    if is_long(values):
        return mapped(lambda value: new_for_old.get(value, value), values)
    return list(map(new_for_old.get, values, values))


def taken(values: Values, rows: Sequence[int | None]) -> Values:
    """The values in these rows. For None it is any of them."""
    if is_long(rows):
        return vector.Vector.of(values).taken(vector.RowNumbers.of(rows))
    return [values[row or 0] for row in rows]


def counts(values: Values) -> dict[Any, int]:
    """How often each value occurs, in the order in which they first do. A dict compares faster than a Counter."""
    return vector.Vector.of(values).counts() if is_long(values) else dict(Counter(values))


def checksum(values: Values) -> int:
    return vector.Vector.of(values).checksum() if is_long(values) else sum(map(hash, values))


def split(values: Values, as_number: AsNumber) -> tuple[Sequence[float], Values]:
    """The numbers with 0 for all else, and all else with 0 for the numbers."""
    if is_long(values) and (found := vector.Vector.of(values).split(as_number)):
        return found
    numbers = list(map(as_number, values))
    others = [value if number is None else 0 for value, number in zip(values, numbers, strict=True)]
    return [number or 0 for number in numbers], others


def sorted_numbers(values: Values, as_number: AsNumber) -> Sequence[float]:
    if is_long(values) and (found := vector.Vector.of(values).split(as_number)):
        return found[0].sorted_where_zero(found[1])
    return sorted(number for number in map(as_number, values) if number is not None)


def order(numbers: Sequence[float]) -> Sequence[int]:
    """The rows from the least number to the greatest."""
    if is_long(numbers):
        return vector.order(vector.Vector.of(numbers))
    return sorted(range(len(numbers)), key=numbers.__getitem__)


def extremes(values: Values) -> list[Any]:
    """The least and the greatest of a long column of numbers, where they cost next to nothing to find."""
    return vector.Vector.of(values).extremes() if is_long(values) else []


def unequal(one: Values, other: Values) -> Sequence[int]:
    """The positions at which two columns of one length differ."""
    if is_long(one):
        return vector.unequal(vector.Vector.of(one), vector.Vector.of(other))
    return list(compress(count(), map(ne, one, other)))


def further_apart(ones: Sequence[float], others: Sequence[float], gap: float) -> Iterable[tuple[int, float, float]]:
    """Every position at which the numbers are more than `gap` apart, and perhaps some more, with the two."""
    if is_long(ones):
        one, other = vector.Vector.of(ones), vector.Vector.of(others)
        rows = vector.further_apart(one, other, gap)
        return zip(rows, one.taken(rows), other.taken(rows), strict=True)
    return ((n, ones[n], others[n]) for n in compress(count(), map(lt, repeat(gap), map(abs, map(sub, ones, others)))))


def have_same_values(one: Values, other: Values) -> bool:
    """Whether both have each value as often, in any order."""
    if is_long(one):
        return vector.have_same_values(vector.Vector.of(one), vector.Vector.of(other))
    return one == other or counts(one) == counts(other)


def have_same_distinct(one: Values, other: Values) -> bool:
    """Whether both have the same values, however often."""
    if is_long(one, other):
        return vector.have_same_distinct(vector.Vector.of(one), vector.Vector.of(other))
    return set(one) == set(other)


def first_rows(values: Values) -> Sequence[int]:
    """The rows whose value is in no earlier row."""
    if is_long(values):
        return vector.first_rows(vector.Vector.of(values))
    first: dict[Any, int] = {}
    for row, value in enumerate(values):
        first.setdefault(value, row)
    return list(first.values())


def in_common(one: Values, other: Values, *, once: bool = False) -> int:
    """How many values can be paired with an equal one. With `once`, a value that repeats counts as one."""
    if is_long(one, other):
        return vector.in_common(vector.Vector.of(one), vector.Vector.of(other), once=once)
    return len(set(one).intersection(other)) if once else paired_count(Counter(one), Counter(other))


def paired_count(one: Mapping[Any, int], other: Mapping[Any, int]) -> int:
    return sum(map(min, one.values(), map(other.get, one, repeat(0))))


def row_keys(lefts: Sequence[Values], rights: Sequence[Values]) -> tuple[Values, Values]:
    """A key for each row of two tables, given by column. Keys are equal just where rows are."""
    if len(lefts) == 1:
        return lefts[0], rights[0]
    if is_long(lefts[0], rights[0]):
        return vector.row_keys(list(map(vector.Vector.of, lefts)), list(map(vector.Vector.of, rights)))
    return list(zip(*lefts, strict=True)), list(zip(*rights, strict=True))


def are_distinct(*columns: Values) -> bool:
    """Whether no two rows of these columns are equal."""
    if is_long(columns[0]):
        vectors = list(map(vector.Vector.of, columns))
        return vector.are_distinct(vector.row_keys(vectors, [one.taken(vector.NO_ROWS) for one in vectors])[0])
    return len(set(zip(*columns, strict=True))) == len(columns[0])


def pair_equal(left: Values, right: Values) -> Partners:
    """Pairs equal keys, first with first."""
    if is_long(left, right):
        return cast(Partners, vector.pair_equal(vector.Vector.of(left), vector.Vector.of(right)))
    only: dict[Any, int] = dict(zip(right, range(len(right)), strict=True))
    if len(only) == len(right):
        return list(map(only.pop, left, repeat(None)))
    waiting = rows_by_key(right)
    return [rows.pop() if (rows := waiting.get(key)) else None for key in left]


def rows_by_key(keys: Values) -> dict[Any, list[int]]:
    """The last row first, so that they pop in order."""
    rows = defaultdict(list)
    for row, key in zip(reversed(range(len(keys))), reversed(keys), strict=True):
        rows[key].append(row)
    return rows


def with_partner(partners: Sequence[int | None]) -> Sequence[int]:
    if is_long(partners):
        return vector.RowNumbers.of(partners).rows(paired=True)
    return [row for row, partner in enumerate(partners) if partner is not None]


def without_partner(partners: Sequence[int | None]) -> Sequence[int]:
    if is_long(partners):
        return vector.RowNumbers.of(partners).rows(paired=False)
    return [row for row, partner in enumerate(partners) if partner is None]


def followed(partners: Sequence[int | None], onward: Sequence[int | None]) -> Partners:
    """Each row's partner's partner."""
    if is_long(partners):
        return cast(Partners, vector.RowNumbers.of(partners).followed(vector.RowNumbers.of(onward)))
    return [None if row is None else onward[row] for row in partners]


def inverse(partners: Sequence[int | None], size: int) -> Partners:
    """The partners as the other table, of `size` rows, sees them. A negative row counts as None."""
    if is_long(partners, range(size)):
        return cast(Partners, vector.RowNumbers.of(partners).inverse(size))
    return list(map(dict(zip(partners, count(), strict=False)).get, range(size)))
