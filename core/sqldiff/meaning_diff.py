"""Sets the facts of two queries side by side, and marks those that a diagnosis points at."""

from collections.abc import Callable, Sequence

from rapidfuzz import fuzz

from sqljury.core.domain.inspection import Blame
from sqljury.core.domain.verdict import Pairing
from sqljury.core.messages import Words, msg
from sqljury.core.sqldiff.meaning import Fact
from sqljury.core.sqldiff.records import Aspect, Likeness, MeaningRow

_Pair = tuple[Fact | None, Fact | None]
_MOST_COMPARISONS = 10_000
_LEAST_ALIKE = 75


def diff_meaning(
    left: Sequence[Fact],
    right: Sequence[Fact],
    pairings: Sequence[Pairing] = (),
    repaired: Sequence[Fact] | None = None,
    blames: Sequence[Blame] = (),
) -> tuple[MeaningRow, ...]:
    """`pairings` are the judge's, of the result's columns. `repaired` and `blames` belong to the right query."""

    def is_blamed(new: Fact | None) -> bool:
        return any(blame.start <= at < blame.end for blame in blames for at in (new.places if new else ()))

    def is_fault(old: Fact | None, new: Fact | None) -> bool:
        if repaired is not None:
            return (old in repaired and old not in right) or (new is not None and new not in repaired)
        return is_blamed(new)

    found: list[tuple[Aspect, Fact | None, Fact | None, Likeness]] = []
    for aspect in Aspect:
        ours, theirs = ([fact for fact in side if fact.aspect is aspect] for side in (left, right))
        for old, new in _paired(ours, theirs, pairings):
            if old == new or not left or not right:
                likeness = Likeness.SAME
            elif is_fault(old, new):
                likeness = Likeness.FAULT
            else:
                is_form = old and new and old.unformatted and old.unformatted == new.unformatted
                likeness = Likeness.FORM if is_form else Likeness.DIFFERS
            found.append((aspect, old, new, likeness))
    # A fault changes all that is computed from it, and only the cause is worth a mark.
    first = min((_stage(aspect, old) for aspect, old, _, likeness in found if likeness is Likeness.FAULT), default=0)
    # A join that repeats rows keeps its condition when it is repaired, so the repair's place has to point it out.
    at_fault = {aspect for aspect, _, _, likeness in found if likeness is Likeness.FAULT}
    is_input_repaired = repaired is not None and not at_fault & {Aspect.READS, Aspect.JOINS, Aspect.KEEPS}
    rows = []
    for aspect, old, new, likeness in found:
        is_effect = likeness is Likeness.FAULT and _stage(aspect, old) > first
        shown = _shown(old, new, left), _shown(new, old, right)
        if is_input_repaired and aspect is Aspect.JOINS and is_blamed(new):
            join = msg("{join}; the repair changes the rows that it joins", join=shown[1])
            rows.append(MeaningRow(aspect, shown[0], join, Likeness.FAULT))
        else:
            rows.append(MeaningRow(aspect, *shown, Likeness.DIFFERS if is_effect else likeness))
    return tuple(rows)


def _stage(aspect: Aspect, old: Fact | None) -> int:
    """Rows come first, then the columns that were asked for, then their order, and then extra columns."""
    if aspect is Aspect.MEASURES:
        return 1 if old else 3
    return 2 if aspect is Aspect.SORTS else 0


def _shown(fact: Fact | None, other: Fact | None, side: Sequence[Fact]) -> Words:
    if fact is None:
        # A filter that this side has in a FILTER or a CASE is not missing.
        is_inside = other and other.aspect is Aspect.KEEPS and any(other.sql in one.conditions for one in side)
        return msg("{condition}, only inside an aggregate", condition=other.sql) if other and is_inside else ""
    if fact.brief and other is None:
        return fact.brief
    if fact.remark and fact != other:
        return msg("{fact} ({remark})", fact=fact.text, remark=fact.remark)
    if fact.name and fact != other and not fact.sql.lower().endswith(f".{fact.name}"):
        return f"{fact.sql} AS {fact.name}"
    return fact.text


def _paired(ours: list[Fact], theirs: list[Fact], pairings: Sequence[Pairing]) -> list[_Pair]:
    """Pairs each fact with the other side's that is most nearly about the same thing."""
    judged = {(one.gold, one.answer) for one in pairings if one.by != "position"}
    tests: list[Callable[[Fact, Fact], object]] = [
        lambda a, b: (a.position, b.position) in judged,
        lambda a, b: a == b,
        lambda a, b: a.sql == b.sql or (a.unformatted and a.unformatted == b.unformatted),
        lambda a, b: a.name and a.name == b.name,
        lambda a, b: a.columns and a.columns == b.columns and _alike(a, b) >= 90,
        lambda a, b: a.columns and a.columns == b.columns,
        lambda a, b: a.aspect is not Aspect.READS and _alike(a, b) >= _LEAST_ALIKE and not _is_elsewhere(a, b),
        lambda a, b: a.aspect in (Aspect.GROUPS, Aspect.MEASURES, Aspect.SORTS) and len(ours) == len(theirs),
    ]
    partner: dict[int, int] = {}
    free = dict(enumerate(theirs))
    for test in tests if len(ours) * len(theirs) <= _MOST_COMPARISONS else tests[1:2]:
        for i, fact in enumerate(ours):
            if (
                i not in partner
                and (j := next((j for j, other in free.items() if test(fact, other)), None)) is not None
            ):
                partner[i] = j
                del free[j]
    pairs: list[_Pair] = [(fact, theirs[partner[i]] if i in partner else None) for i, fact in enumerate(ours)]
    return pairs + [(None, fact) for fact in free.values()]


def _alike(a: Fact, b: Fact) -> float:
    return fuzz.ratio(a.sql[:500], b.sql[:500])


def _is_elsewhere(a: Fact, b: Fact) -> bool:
    """Whether they are joins of other tables, which can look alike by their keys alone."""
    return a.aspect is Aspect.JOINS and {c.table for c in a.columns} != {c.table for c in b.columns}
