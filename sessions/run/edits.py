"""What a person can do to a session, each as one event that can be undone."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from sqljury.core.domain.cells import counted
from sqljury.core.domain.events import Edited, Review, SetCase, SetReview, SetRules, WrittenBack
from sqljury.core.domain.suite import Case
from sqljury.sessions.state import GridRow, State


def relabel(labels: Mapping[GridRow, str | None]) -> Edited:
    cases = [replace(row.case, difficulty=label) for row, label in labels.items()]
    chosen = set(labels.values())
    return _cases(f"is now {chosen.pop() or 'unlabelled'}" if len(chosen) == 1 else "relabelled", cases)


def set_type(rows: Iterable[GridRow], kind: str) -> Edited:
    return _cases(f"is now of type {kind or 'none'}", [replace(row.case, type=kind or None) for row in rows])


def retag(rows: Iterable[GridRow], words: str) -> Edited:
    """Each word adds a tag, and `-word` removes one."""
    removed = {word[1:] for word in words.split() if word.startswith("-")}
    added = [word.removeprefix("+") for word in words.split() if not word.startswith("-")]
    cases = [
        replace(row.case, tags=tuple(tag for tag in dict.fromkeys([*row.case.tags, *added]) if tag not in removed))
        for row in rows
    ]
    return _cases(f"tagged {words}", cases)


def set_golds(row: GridRow, golds: Iterable[str], how: str) -> Edited:
    """`drafted_by` speaks of the first gold. It stays through an edit of that gold, and goes when it is removed."""
    kept = tuple(dict.fromkeys(gold.strip() for gold in golds))
    is_removed = not kept or kept[0] in row.case.golds[1:]
    return _cases(how, [replace(row.case, golds=kept, drafted_by=None if is_removed else row.case.drafted_by)])


def adopt(row: GridRow, model: str, sql: str) -> Edited:
    case = replace(row.case, golds=(sql.strip(),), drafted_by=model)
    return _cases(f"has {model}'s answer as its gold", [case])


def review(row: GridRow, model: str, passed: bool | None, note: str = "") -> Edited:
    word = "reviewed" if passed is None else "overridden to pass" if passed else "overridden to fail"
    return Edited(f"{row.case.id} · {model} {word}", (SetReview(row.case.id, model, Review(passed, note)),))


def unreview(row: GridRow, model: str) -> Edited:
    return Edited(f"{row.case.id} · {model} is unreviewed", (SetReview(row.case.id, model, None),))


def session_rules(rules: frozenset[str]) -> Edited:
    return Edited("the session's rules changed", (SetRules(tuple(sorted(rules))),))


def case_rules(state: State, row: GridRow, rules: frozenset[str]) -> Edited:
    case = replace(row.case, rules_off=tuple(sorted(state.rules - rules)), rules_on=tuple(sorted(rules - state.rules)))
    return _cases("has its own rules", [case])


def new_question(state: State, question: str, database: str) -> Case:
    number = next(n for n in range(1, len(state.rows) + 2) if f"live{n}" not in state.rows)
    return Case(f"live{number}", question, database=database)


def add_case(case: Case) -> Edited:
    return _cases("asked", [case])


def from_file(cases: list[Case], file: WrittenBack) -> Edited:
    return replace(_cases("updated from the suite's file", cases), taken_from=file)


def _cases(what: str, cases: list[Case]) -> Edited:
    subject = cases[0].id if len(cases) == 1 else counted(len(cases), "question")
    return Edited(f"{subject} {what if len(cases) == 1 else what.removeprefix('is ')}", tuple(map(SetCase, cases)))
