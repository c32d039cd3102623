"""The names that a query gives its CTEs and subqueries, matched to those of another query."""

from collections.abc import Callable
from dataclasses import dataclass, field

from rapidfuzz.distance import Indel

_PLAINLY_ALIKE = 0.5


@dataclass(frozen=True)
class Name:
    key: str
    text: str
    code: str


@dataclass
class NamedQuery:
    name: Name
    body: tuple[str, ...]  # what it is made of, whatever things are called
    outputs: list[tuple[Name, tuple[str, ...]]] = field(default_factory=list)  # each with what it is made of


@dataclass
class Counterparts:
    """Lends one query's names to the CTEs, subqueries and columns that play the same part in another."""

    waiting: list[NamedQuery]
    lends_text: bool  # otherwise a name is still shown as it was written

    def __post_init__(self) -> None:
        self._taken = {other.name.key for other in self.waiting}

    def names_for(self, own: NamedQuery, *, is_only: bool) -> tuple[Name, list[Name]]:
        def likeness(other: NamedQuery) -> float:
            alike = Indel.normalized_similarity(own.body, other.body)
            is_lone_pair = is_only and len(self._taken) == 1 and len(own.outputs) == len(other.outputs)
            columns = Indel.normalized_similarity(*([made for _, made in d.outputs] for d in (own, other)))
            hint = own.name.key == other.name.key or is_lone_pair or (bool(own.outputs) and columns > _PLAINLY_ALIKE)
            return 2 if alike == 1 else alike + _PLAINLY_ALIKE * hint

        other = max(self.waiting, key=likeness, default=None)
        if other is None or likeness(other) < _PLAINLY_ALIKE:
            return _apart(own.name, self._taken), [name for name, _ in own.outputs]
        self.waiting.remove(other)
        twins = {a: other.outputs[b][0] for a, b in _matched_outputs(own, other).items()}
        taken = {twin.key for twin in twins.values()}
        return self._lent(own.name, other.name), [
            self._lent(name, twins[a]) if a in twins else _apart(name, taken) for a, (name, _) in enumerate(own.outputs)
        ]

    def _lent(self, own: Name, other: Name) -> Name:
        return Name(other.key, other.text if self.lends_text else own.text, other.code or own.code)


def _apart(own: Name, taken: set[str]) -> Name:
    """A name with no counterpart must not pass for one that has."""
    return Name(f"{own.key}_b", own.text, own.code and f"{own.key}_b") if own.key in taken else own


def _matched_outputs(own: NamedQuery, other: NamedQuery) -> dict[int, int]:
    """Columns correspond by their expression, failing that by name, and failing that by position."""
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
