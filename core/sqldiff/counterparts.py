"""Matches the CTEs and subqueries of one query, and their columns, to those of another."""

from collections.abc import Callable
from dataclasses import dataclass, field

from rapidfuzz.distance import Indel

_PLAINLY_ALIKE = 0.5


@dataclass(frozen=True)
class Name:
    key: str  # as it is compared
    text: str  # as it is shown


@dataclass
class NamedQuery:
    """A CTE, or a subquery in FROM."""

    name: Name
    body: tuple[str, ...]  # what it is made of, whatever things are called
    outputs: list[tuple[Name, tuple[str, ...]]] = field(default_factory=list)  # each with what it is made of


@dataclass
class Counterparts:
    """Gives one query's names to the CTEs, subqueries and columns that play the same part in another."""

    unmatched: list[NamedQuery]
    shows_their_names: bool  # otherwise a name is still shown as it was written

    def __post_init__(self) -> None:
        self._taken = {other.name.key for other in self.unmatched}

    def names_for(self, own: NamedQuery, *, is_only: bool) -> tuple[Name, list[Name]]:
        def likeness(other: NamedQuery) -> float:
            alike = Indel.normalized_similarity(own.body, other.body)
            is_lone_pair = is_only and len(self._taken) == 1 and len(own.outputs) == len(other.outputs)
            columns = Indel.normalized_similarity(*([made for _, made in d.outputs] for d in (own, other)))
            hint = own.name.key == other.name.key or is_lone_pair or (bool(own.outputs) and columns > _PLAINLY_ALIKE)
            return 2 if alike == 1 else alike + _PLAINLY_ALIKE * hint

        other = max(self.unmatched, key=likeness, default=None)
        if other is None or likeness(other) < _PLAINLY_ALIKE:
            return _made_distinct(own.name, self._taken), [name for name, _ in own.outputs]
        self.unmatched.remove(other)
        twins = {a: other.outputs[b][0] for a, b in _matched_outputs(own, other).items()}
        taken = {twin.key for twin in twins.values()}
        return self._renamed(own.name, other.name), [
            self._renamed(name, twins[a]) if a in twins else _made_distinct(name, taken)
            for a, (name, _) in enumerate(own.outputs)
        ]

    def _renamed(self, own: Name, other: Name) -> Name:
        return Name(other.key, other.text if self.shows_their_names else own.text)


def _made_distinct(own: Name, taken: set[str]) -> Name:
    """Adds a suffix where a name with no counterpart would pass for one that has."""
    return Name(f"{own.key}_b", own.text) if own.key in taken else own


def _matched_outputs(own: NamedQuery, other: NamedQuery) -> dict[int, int]:
    """Pairs columns by their expression, failing that by name, and failing that by position."""
    mine, theirs = own.outputs, other.outputs
    found: dict[int, int] = {}
    free = dict.fromkeys(b for b, (name, _) in enumerate(theirs) if name.key)
    tests: tuple[Callable[[int, int], bool], ...] = (
        lambda a, b: a == b and mine[a][1] == theirs[b][1],
        lambda a, b: mine[a][1] == theirs[b][1],
        lambda a, b: mine[a][0].key == theirs[b][0].key,
        lambda a, b: a == b and len(mine[a][1]) > 1 and len(theirs[b][1]) > 1,
    )
    for corresponds in tests:
        for a in range(len(mine)):
            b = None if a in found else next((b for b in free if corresponds(a, b)), None)
            if b is not None:
                found[a] = b
                del free[b]
    return found
