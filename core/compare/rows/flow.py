"""The largest flow from sources with a supply to targets with room, by augmenting paths."""

from collections import defaultdict
from collections.abc import Hashable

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
