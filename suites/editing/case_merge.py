"""A three-way merge of cases, field by field: as the run saw them, as edited, and as the file has them now."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from sqljury.core.domain.gold import trimmed
from sqljury.core.domain.suite import Case
from sqljury.core.messages import Words, msg
from sqljury.suites.judgements import by_subject, subject

# Each field that a person can edit, with its key in the file.
_SAME_IN_FILE = ("difficulty", "type", "tags", "ordered", "rules_off", "rules_on", "gold_confirmed")
_AUTHORS = ("drafted_by", "added_from")
KEYS = {"golds": "gold"} | {name: name for name in (*_SAME_IN_FILE, *_AUTHORS, "judgements", "then")}


class Merge(NamedTuple):
    cases: dict[str, Case]  # what the file should hold, in its order
    conflicts: list[Words]


def merge(seen: Sequence[Case], edited: Sequence[Case], in_file: Sequence[Case], *, mine_win: bool = False) -> Merge:
    before = {case.id: case for case in seen}
    merged = Merge({case.id: case for case in in_file}, [])
    for mine in map(_as_it_would_load, edited):
        base, theirs = before.get(mine.id), merged.cases.get(mine.id)
        if base is None and theirs is None:
            merged.cases[mine.id] = mine
        elif base is None and theirs:
            if theirs.question != mine.question or changed_fields(theirs, mine):
                merged.conflicts.append(msg("{id}: the file now has another question with this id", id=mine.id))
        elif base and theirs:
            _merge_fields(_as_it_would_load(base), mine, theirs, merged, mine_win)
        elif base and (changed_fields(_as_it_would_load(base), mine) or base.question.strip() != mine.question):
            merged.conflicts.append(msg("{id}: the question is no longer in the file", id=mine.id))
    return merged


class FileChanges(NamedTuple):
    """What a session can take from its suite's file."""

    changed: list[Case]  # the session's cases that change, as they become
    seen: tuple[Case, ...]  # the base of the next merge
    conflicts: list[Words]  # where the file's value replaces an edit
    left: dict[str, list[str]]  # ids, by why they are left as they are
    shared: int  # how many cases are in both, and ask the same


def take_in(seen: Sequence[Case], edited: Sequence[Case], in_file: Sequence[Case]) -> FileChanges:
    """Merge the file into a session's cases. One whose question changed is left, since its answers would not fit."""
    base, mine, theirs = ({case.id: case for case in cases} for cases in (seen, edited, in_file))
    same = {
        name: case
        for name, case in mine.items()
        # A question that was reworded only in the session is still the file's.
        if name in theirs and any(_asks_the_same(known, theirs[name]) for known in (case, base.get(name, case)))
    }
    merged = merge(seen, list(same.values()), in_file)
    changed = [
        replace(case, **{name: getattr(merged.cases[case.id], name) for name in names})
        for case in same.values()
        if (names := changed_fields(_as_it_would_load(case), merged.cases[case.id]))
    ]
    left = {
        "changed": [name for name in mine if name in theirs and name not in same],
        "added": [name for name in theirs if name not in mine],
        "removed": [name for name in mine if name in base and name not in theirs],
    }
    now_seen = base | {name: theirs[name] for name in same}
    return FileChanges(changed, tuple(now_seen.values()), merged.conflicts, left, len(same))


def _asks_the_same(mine: Case, theirs: Case) -> bool:
    # What a smoke task or an agent's turns expect cannot be edited in a session, except for the first gold.
    asked = [
        (case.smoke, replace(case, question="", golds=(), then=()).conversation, case.unanswerable, _follow_ups(case))
        for case in (mine, theirs)
    ]
    return mine.question.strip() in (theirs.question.strip(), *theirs.translations) and asked[0] == asked[1]


def _follow_ups(case: Case) -> list[tuple[str, bool]]:
    return [(later.question, later.unanswerable) for later in case.then]


def changed_fields(old: Case, new: Case) -> list[str]:
    return [name for name in KEYS if getattr(old, name) != getattr(new, name)]


def _merge_fields(base: Case, mine: Case, theirs: Case, merged: Merge, mine_win: bool) -> None:
    if base.question != mine.question and mine.question not in wordings(theirs):
        if base.question in wordings(theirs):
            question, *others = (mine.question if text == base.question else text for text in wordings(theirs))
            merged.cases[mine.id] = replace(theirs, question=question, translations=tuple(others))
        else:
            merged.conflicts.append(msg("{id}: question was also changed in the file", id=mine.id))
    for name in changed_fields(base, mine):
        value = getattr(mine, name)
        if getattr(theirs, name) == value:
            continue
        if name == "judgements":
            _merge_judgements(base, mine, theirs, merged)
            continue
        if name == "then" and _follow_ups(theirs) == _follow_ups(base) and base.question in wordings(theirs):
            _merge_follow_ups(base, mine, theirs, merged, mine_win)
            continue
        if name in _AUTHORS and base.golds != mine.golds != merged.cases[mine.id].golds:
            continue  # it speaks of a gold that was left out
        if getattr(theirs, name) != getattr(base, name) and not mine_win:
            merged.conflicts.append(msg("{id}: {keys} was also changed in the file", id=mine.id, keys=KEYS[name]))
        elif name in ("golds", "then") and {base.question, mine.question}.isdisjoint(wordings(theirs)):
            merged.conflicts.append(
                msg("{id}: the question was changed in the file, so this gold may not fit", id=mine.id)
            )
        else:
            merged.cases[mine.id] = replace(merged.cases[mine.id], **{name: value})


def _merge_follow_ups(base: Case, mine: Case, theirs: Case, merged: Merge, mine_win: bool) -> None:
    """Merges them turn by turn, so that two people can mend different turns."""
    for turn in range(1, 1 + len(mine.then)):
        one = Merge({mine.id: theirs.at(turn)}, [])
        # Only the turn's own fields may differ, since the case's have been merged already.
        _merge_fields(base.at(turn), base.with_turn(turn, mine.at(turn)).at(turn), theirs.at(turn), one, mine_win)
        merged.cases[mine.id] = merged.cases[mine.id].with_turn(turn, one.cases[mine.id])
        merged.conflicts.extend(msg("{conflict} (turn {turn})", conflict=c, turn=turn + 1) for c in one.conflicts)


def _merge_judgements(base: Case, mine: Case, theirs: Case, merged: Merge) -> None:
    """Merges them one by one, so that two people can judge different answers to a question."""
    before, wanted, found = (by_subject(case.judgements) for case in (base, mine, theirs))
    kept = list(theirs.judgements)
    for key in before | wanted:
        if (new := wanted.get(key)) in (before.get(key), found.get(key)):
            continue
        if found.get(key) != before.get(key):
            merged.conflicts.append(msg("{id}: the judgement of an answer was also changed in the file", id=mine.id))
            continue
        at = next((n for n, one in enumerate(kept) if subject(one) == key), len(kept))
        kept[at:] = [*filter(None, [new]), *(one for one in kept[at:] if subject(one) != key)]
    merged.cases[mine.id] = replace(merged.cases[mine.id], judgements=tuple(kept))


def wordings(case: Case) -> tuple[str, ...]:
    return case.question, *case.translations


def _as_it_would_load(case: Case) -> Case:
    """The case with its text trimmed, as loading trims it, so that a second write finds nothing to change."""
    return replace(
        case,
        id=case.id.strip(),
        question=case.question.strip(),
        golds=tuple(map(trimmed, case.golds)),
        tags=tuple(filter(None, map(str.strip, case.tags))),
        difficulty=(case.difficulty or "").strip() or None,
        type=(case.type or "").strip() or None,
    )
