"""The names that a query gives its CTEs and subqueries, matched to those of another query."""

from dataclasses import dataclass, field

from rapidfuzz.distance import Indel

_PLAINLY_ALIKE = 0.5


@dataclass(frozen=True)
class Name:
    key: str
    text: str
    code: str


@dataclass
class Derived:
    name: Name
    body: tuple[str, ...]  # what it is made of, whatever things are called
    outputs: list[tuple[Name, tuple[str, ...]]] = field(default_factory=list)  # each with what it is made of


def take_counterpart(own: Derived, others: list[Derived]) -> Derived | None:
    """Remove from `others` the one that plainly plays the same part."""

    def likeness(other: Derived) -> float:
        alike = Indel.normalized_similarity(own.body, other.body)
        return 2 if alike == 1 else alike + _PLAINLY_ALIKE * (own.name.key == other.name.key)

    best = max(others, key=likeness, default=None)
    if best is None or likeness(best) < _PLAINLY_ALIKE:
        return None
    others.remove(best)
    return best


def borrowed(own: Name, other: Name) -> Name:
    """Shown as it was written, but compared and run under the other query's name."""
    return Name(other.key, own.text, other.code) if other.code else Name(other.key, own.text, own.code)


def apart(own: Name, taken: set[str]) -> Name:
    """A name with no counterpart must not pass for one that has."""
    return Name(f"{own.key}_b", own.text, f"{own.key}_b") if own.key in taken else own


def matched_outputs(own: Derived, other: Derived) -> list[Name]:
    """Columns correspond by their expression, failing that by name, and failing that by position."""
    mine, theirs = own.outputs, other.outputs
    found: dict[int, int] = {}
    free = dict.fromkeys(range(len(theirs)))
    for corresponds in (
        lambda a, b: a == b and mine[a][1] == theirs[b][1],
        lambda a, b: mine[a][1] == theirs[b][1],
        lambda a, b: mine[a][0].key == theirs[b][0].key,
        lambda a, b: a == b and len(mine[a][1]) > 1 and len(theirs[b][1]) > 1,
    ):
        for a in range(len(mine)):
            b = None if a in found else next((b for b in free if corresponds(a, b)), None)
            if b is not None and theirs[b][0].key:
                found[a] = b
                del free[b]
    taken = {theirs[b][0].key for b in found.values()}
    return [
        borrowed(name, theirs[found[a]][0]) if a in found else apart(name, taken)
        for a, (name, _) in enumerate(mine)
    ]
