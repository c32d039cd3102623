"""Which part of one query answers to which part of another."""

from collections.abc import Sequence

from rapidfuzz.distance import Indel

from sqljury.core.sqldiff.tree import Node

Pair = tuple[Node | None, Node | None]
_MOST_COMPARISONS = 10_000


def likeness(a: Node, b: Node) -> float:
    return Indel.normalized_similarity(a.keys, b.keys)


def pair_up(ours: Sequence[Node], theirs: Sequence[Node], least: float = 0.3) -> list[Pair]:
    """The most alike first, wherever they stand; equally many left over pair up in order."""
    waiting: dict[tuple[str, ...], list[Node]] = {}
    for node in reversed(theirs):
        waiting.setdefault(node.keys, []).append(node)
    partner = {node: waiting[node.keys].pop() for node in ours if waiting.get(node.keys)}
    taken = set(partner.values())
    mine = [node for node in ours if node not in partner]
    free = [node for node in theirs if node not in taken]
    if len(mine) * len(free) <= _MOST_COMPARISONS:
        scores = [(-likeness(a, b), abs(i - j), i, j) for i, a in enumerate(mine) for j, b in enumerate(free)]
        for score, _, i, j in sorted(scores):
            if -score >= least and mine[i] not in partner and free[j] not in taken:
                partner[mine[i]] = free[j]
                taken.add(free[j])
    if len(ours) == len(theirs):
        partner.update(zip([n for n in mine if n not in partner], [n for n in free if n not in taken], strict=True))
        taken.update(theirs)
    return [(node, partner.get(node)) for node in ours] + [(None, n) for n in theirs if n not in taken]


def pair_clauses(ours: Node, theirs: Node) -> list[Pair]:
    """The clauses of two blocks, kind by kind."""
    kinds = dict.fromkeys(clause.kind for clause in (*ours.children, *theirs.children))
    return [
        pair
        for kind in kinds
        for pair in pair_up(
            [clause for clause in ours.children if clause.kind == kind],
            [clause for clause in theirs.children if clause.kind == kind],
            least=0.6,
        )
    ]
