"""Pairs each row of one table with a different row of another that equals it, or is close enough.

Being close is not transitive, so sorting and zipping is not enough: this is a bipartite matching.
Numbers that are close to the same numbers are interchangeable, which leaves few kinds of row to match.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from sqljury.core.compare.result import as_number
from sqljury.core.compare.values import Tolerance
from sqljury.core.domain import bulk
from sqljury.core.domain.bulk import Partners, pair_equal, rows_by_key


class PairedValues(NamedTuple):
    """One column on both sides."""

    left: Sequence[Any]
    right: Sequence[Any]
    tolerance: Tolerance | None = None


class _Loose(NamedTuple):
    left: Sequence[float]
    right: Sequence[float]
    tolerance: Tolerance


class _Kinds(NamedTuple):
    """A column with a number for each set of interchangeable values, rising with the values."""

    left: list[int]
    right: list[int]
    near: list[list[int]]  # for each left kind, the right kinds that it is close to


def match_rows(columns: Sequence[PairedValues]) -> Partners:
    """Each left row's partner, in a matching that leaves as few as possible without one."""
    exact, loose = _separated(columns)
    if exact:
        left, right = row_keys(exact)
        if not loose:
            return pair_equal(left, right)
        partners = _verified(pair_equal(left, right), loose)
        if None not in partners or (bulk.are_distinct(right) and bulk.are_distinct(left)):
            return partners
    if bulk.is_long(columns[0].left):  # finding the kinds is slow, and this order nearly always serves
        partners = _verified(_in_rising_order(*row_keys(exact or [_one_key(columns)]), loose[0]), loose)
        if None not in partners:
            return partners
    overlapping = []
    for kinds in map(_kinds, loose):
        near = [found[0] if found else -1 for found in kinds.near]
        if all(len(found) < 2 for found in kinds.near):
            exact.append(PairedValues(list(map(near.__getitem__, kinds.left)), kinds.right))
        else:
            overlapping.append(kinds)
    left, right = row_keys(exact or [_one_key(columns)])
    return _by_flow(left, right, overlapping) if overlapping else pair_equal(left, right)


def agree_in_place(columns: Sequence[PairedValues]) -> bool:
    """Whether each left row matches the right row at its own position."""
    exact, loose = _separated(columns)
    return all(not bulk.unequal(left, right) for left, right, _ in exact) and all(
        tolerance.allows_all(left, right) for left, right, tolerance in loose
    )


def disagreeing(column: PairedValues) -> Sequence[int]:
    """The positions at which the two sides are neither equal nor close."""
    exact, loose = _separated([column])
    found: list[Sequence[int]] = [bulk.unequal(left, right) for left, right, _ in exact]
    found += [array("i", tolerance.refused(left, right)) for left, right, tolerance in loose]
    return sorted({*found[0], *found[1]}) if found[1:] and all(found) else max(found, key=len)


def _one_key(columns: Sequence[PairedValues]) -> PairedValues:
    return PairedValues([0] * len(columns[0].left), [0] * len(columns[0].right))


def row_keys(exact: list[PairedValues]) -> tuple[Sequence[Any], Sequence[Any]]:
    """A key for each row on either side, which is equal just for equal rows."""
    lefts, rights, _ = zip(*exact, strict=True)
    return bulk.row_keys(lefts, rights)


def _separated(columns: Sequence[PairedValues]) -> tuple[list[PairedValues], list[_Loose]]:
    """What must be equal, which includes the NULLs among numbers, and what may be close."""
    exact, loose = [], []
    for column in columns:
        left, right, tolerance = column
        if tolerance is None:
            exact.append(column)
        elif _all_finite(left) and _all_finite(right):
            loose.append(_Loose(left, right, tolerance))
        else:
            (left, left_others), (right, right_others) = bulk.split(left, as_number), bulk.split(right, as_number)
            loose.append(_Loose(left, right, tolerance))
            exact.append(PairedValues(left_others, right_others))
    return exact, loose


def _all_finite(values: Sequence[Any]) -> bool:
    return bulk.types_of(values) <= {int, float} and as_number(sum(values)) is not None


def _in_rising_order(left: Sequence[Any], right: Sequence[Any], by: _Loose) -> Partners:
    """Pairs the rows of each key, the least number with the least."""
    left_rows, right_rows = bulk.order(by.left), bulk.order(by.right)
    found = pair_equal(bulk.taken(left, left_rows), bulk.taken(right, right_rows))
    return bulk.followed(bulk.inverse(left_rows, len(left)), bulk.followed(found, right_rows))


def _verified(partners: Partners, loose: list[_Loose]) -> Partners:
    for left, right, tolerance in loose:
        if right:
            for row in tolerance.refused(left, bulk.taken(right, partners)):
                partners[row] = None
    return partners


def _kinds(column: _Loose) -> _Kinds:
    lefts, rights, tolerance = sorted(set(column.left)), sorted(set(column.right)), column.tolerance
    # One side is usually rounded, and so has far fewer values to look around.
    if len(lefts) > len(rights):
        turned = _kinds(_Loose(column.right, column.left, tolerance))
        near: list[list[int]] = [[] for _ in range(max(turned.right) + 1)]
        for right, found in enumerate(turned.near):
            for left in found:
                near[left].append(right)
        return _Kinds(turned.right, turned.left, near)
    close: list[Sequence[float]] = []
    neighbours: dict[float, tuple[int, ...]] = dict.fromkeys(rights, ())
    for number, value in enumerate(lefts):
        reach = tolerance.reach(2 * (abs(value) + tolerance.half_unit))
        around = rights[bisect_left(rights, value - reach) : bisect_right(rights, value + reach)]
        close.append([other for other in around if tolerance.allows(value, other)])
        for other in close[-1]:
            neighbours[other] += (number,)
    numbers: dict[tuple[int, ...], int] = {}
    right_kind = {value: numbers.setdefault(found, len(numbers)) for value, found in neighbours.items()}
    left_kind = dict(zip(lefts, range(len(lefts)), strict=True))
    return _Kinds(
        list(map(left_kind.__getitem__, column.left)),
        list(map(right_kind.__getitem__, column.right)),
        [sorted({right_kind[other] for other in found}) for found in close],
    )


def _by_flow(left_keys: Sequence[Any], right_keys: Sequence[Any], columns: list[_Kinds]) -> Partners:
    left = rows_by_key(list(zip(left_keys, *(column.left for column in columns), strict=True)))
    right = rows_by_key(list(zip(right_keys, *(column.right for column in columns), strict=True)))
    # A tree with a level for each column, so that only combinations that occur are looked at.
    tree: dict[Any, Any] = {}
    for kind in right:
        node = tree
        for part in kind[:-1]:
            node = node.setdefault(part, {})
        node[kind[-1]] = kind
    edges = {}
    # In rising order, taking the lowest partner first is already the best choice for one column.
    for kind in sorted(left, key=lambda kind: kind[1:]):
        nodes = [tree.get(kind[0], {})]
        for column, part in zip(columns, kind[1:], strict=True):
            nodes = [node[near] for node in nodes for near in column.near[part] if near in node]
        edges[kind] = nodes
    supply, room = ({kind: len(rows) for kind, rows in side.items()} for side in (left, right))
    partners: Partners = [None] * len(left_keys)
    for target, sources in largest_flow(edges, supply, room).items():
        for source, amount in sources.items():
            for _ in range(amount):
                partners[left[source].pop()] = right[target].pop()
    return partners


Edges = dict[Hashable, list[Hashable]]
Amounts = dict[Hashable, int]
Flow = dict[Hashable, Amounts]  # for each target, how much it takes from each source
Path = list[tuple[Hashable, Hashable]]  # (source, target), from the target with room back to the start


def largest_flow(edges: Edges, supply: Amounts, room: Amounts) -> Flow:
    """Uses up `supply` and `room`."""
    flow: Flow = defaultdict(dict)
    for source, targets in edges.items():
        for target in targets:
            if amount := min(supply[source], room[target]):
                flow[target][source] = amount
                supply[source] -= amount
                room[target] -= amount
    dead: set[Hashable] = set()
    for source in edges:
        while supply[source] and (path := _path(source, edges, flow, room, dead)):
            # Each source on the way gives up its share of the next target.
            vacated = [(path[n][0], path[n + 1][1]) for n in range(len(path) - 1)]
            amount = min(supply[source], room[path[0][1]], *(flow[target][one] for one, target in vacated))
            supply[source] -= amount
            room[path[0][1]] -= amount
            for one, target in path:
                flow[target][one] = flow[target].get(one, 0) + amount
            for one, target in vacated:
                flow[target][one] -= amount
    return flow


def _path(start: Hashable, edges: Edges, flow: Flow, room: Amounts, dead: set[Hashable]) -> Path:
    """The shortest way to a target with room. `dead` gathers the sources from which there will never be one."""
    came_by: dict[Hashable, tuple[Hashable, Hashable] | None] = {start: None}
    queue = [start]
    for source in queue:
        for target in edges[source]:
            if room[target]:
                path = [(source, target)]
                while step := came_by[path[-1][0]]:
                    path.append(step)
                return path
            for holder, amount in flow[target].items():
                if amount and holder not in came_by and holder not in dead:
                    came_by[holder] = (source, target)
                    queue.append(holder)
    dead.update(queue)
    return []
