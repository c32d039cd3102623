"""What a person can do to a session, each as one event that can be undone."""

from collections.abc import Iterable, Mapping
from unicodedata import east_asian_width

from msgspec.structs import replace

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.events import Edited, Review, SetCase, SetConclusion, SetReview, SetRules, WrittenBack
from sqljury.core.domain.gold import Gold, trimmed
from sqljury.core.domain.suite import Case
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, msg, plural
from sqljury.sessions.state import GridRow, State
from sqljury.suites.judgements import by_subject, fingerprint, subject, without_layout

NO_GOLD_TO_EDIT = msg("This question is unanswerable, so it has no gold. Change that in the suite's file.")
LONGEST_CONCLUSION = 600  # so that the report's first page stays one page


def relabel(labels: Mapping[GridRow, str | None]) -> Edited:
    cases = [replace(row.case, difficulty=label) for row, label in labels.items()]
    chosen = set(labels.values())
    if len(chosen) != 1:
        return _cases(msg("{subject} relabelled", subject=_subject(cases)), cases)
    names = {"subject": _subject(cases), "label": chosen.pop() or msg("unlabelled")}
    return _cases(plural(len(cases), "{subject} is now {label}", "{subject} are now {label}", **names), cases)


def set_type(rows: Iterable[GridRow], kind: str) -> Edited:
    cases = [replace(row.case, type=kind or None) for row in rows]
    names = {"subject": _subject(cases), "kind": kind or msg("none")}
    summary = plural(len(cases), "{subject} is now of type {kind}", "{subject} are now of type {kind}", **names)
    return _cases(summary, cases)


def retag(rows: Iterable[GridRow], words: str) -> Edited:
    """Each word adds a tag, and `-word` removes one."""
    removed = {word[1:] for word in words.split() if word.startswith("-")}
    added = [word.removeprefix("+") for word in words.split() if not word.startswith("-")]
    cases = [
        replace(row.case, tags=tuple(tag for tag in dict.fromkeys([*row.case.tags, *added]) if tag not in removed))
        for row in rows
    ]
    return _cases(msg("{subject} tagged {words}", subject=_subject(cases), words=words), cases)


def set_golds(row: GridRow, golds: Iterable[Gold], author: str = "") -> Edited:
    """Sets the golds. A new one is the `author`'s. Without one, an edited gold keeps the author that it had."""
    _require_answerable(row)
    kept = tuple(dict.fromkeys(map(trimmed, golds)))
    known = dict(zip(row.case.golds, row.case.authors, strict=True))
    replaced = {n: name for n, (gold, name) in enumerate(known.items()) if gold not in kept}
    authors = [known.get(gold, author or replaced.get(n, "")) for n, gold in enumerate(kept)]
    summary = msg("{case} has an edited gold", case=row.case.id)
    if len(kept) != len(row.case.golds):
        summary = plural(len(kept), "{case} now has {count} gold", "{case} now has {count} golds", case=row.case.id)
    return _cases(summary, [row.with_edit(replace(row.case, golds=kept).with_authors(authors))])


def adopt(row: GridRow, model: str, sql: str) -> Edited:
    _require_answerable(row)
    case = row.with_edit(replace(row.case, golds=(sql.strip(),)).with_authors([model]))
    return _cases(msg("{case} has {model}'s answer as its gold", case=case.id, model=model), [case])


def _require_answerable(row: GridRow) -> None:
    if row.case.unanswerable:
        raise SqlJuryError(NO_GOLD_TO_EDIT)


def confirm_gold(row: GridRow, *, right: bool = True) -> Edited:
    """Says that the golds are right, which ends the doubt that the models put on them, or takes that back."""
    row = row.whole or row
    case = replace(row.case, gold_confirmed=fingerprint(row.case) if right else "")
    if right:
        return _cases(msg("the gold of {case} is confirmed", case=case.id), [case])
    return _cases(msg("the gold of {case} is no longer confirmed", case=case.id), [case])


def reword(row: GridRow, question: str) -> Edited:
    summary = msg("{case} is reworded; the stored answers were to the old wording", case=row.case.id)
    return _cases(summary, [replace(row.case, question=question.strip())])


def note(row: GridRow, model: str, text: str) -> Edited:
    """Sets an answer's note, or with no text removes it, and keeps any override."""
    passed = row.reviews[model].passed if model in row.reviews else None
    names = {"case": row.case.id, "model": model}
    summary = msg("{case} · {model} has a note", **names) if text else msg("{case} · {model} has no note", **names)
    return _review(summary, row, model, Review(passed, text) if text or passed is not None else None)


def _review(summary: Words, row: GridRow, model: str, review: Review | None) -> Edited:
    """Sets a review. One that says nothing also removes the suite's judgement, which would otherwise show again."""
    change = SetReview(row.case.id, model, review)
    if review in (None, Review()) and (stored := row.judgement_of(model)):
        others = tuple(one for one in row.case.judgements if subject(one) != subject(stored))
        return Edited(summary, (change, SetCase(replace(row.case, judgements=others))))
    return Edited(summary, (change,))


def review(row: GridRow, model: str, passed: bool | None, note: str = "") -> Edited:
    summary = {
        None: msg("{case} · {model} reviewed", case=row.case.id, model=model),
        True: msg("{case} · {model} overridden to pass", case=row.case.id, model=model),
        False: msg("{case} · {model} overridden to fail", case=row.case.id, model=model),
    }[passed]
    return _review(summary, row, model, Review(passed, note))


def decide(row: GridRow, model: str, *, accepted: bool) -> Edited:
    """Accepts or rejects an answer that needs review, as an override that keeps any note."""
    names, earlier = {"case": row.case.id, "model": model}, row.reviews.get(model)
    summary = msg("{case} · {model} accepted", **names) if accepted else msg("{case} · {model} rejected", **names)
    return Edited(summary, (SetReview(row.case.id, model, Review(accepted, earlier.note if earlier else "")),))


def ignore_order(row: GridRow) -> Edited:
    case = row.with_edit(replace(row.case, ordered=False))
    return _cases(msg("order no longer counts for {case}", case=case.id), [case])


def unreview(row: GridRow, model: str) -> Edited:
    summary = msg("{case} · {model} is unreviewed", case=row.case.id, model=model)
    return _review(summary, row, model, None)


def session_rules(rules: frozenset[str]) -> Edited:
    return Edited(msg("the session's rules changed"), (SetRules.to(rules),))


def case_rules(state: State, row: GridRow, rules: frozenset[str]) -> Edited:
    case = replace(row.case, rules_off=tuple(sorted(state.rules - rules)), rules_on=tuple(sorted(rules - state.rules)))
    return _cases(msg("{case} has its own rules", case=case.id), [case])


def conclude(text: str) -> Edited:
    """Sets the conclusion, as one paragraph. With no text, it removes it."""
    text = " ".join(text.split())
    if (length := printed_length(text)) > LONGEST_CONCLUSION:
        cause = msg(
            "The conclusion is {length} characters long, and the page has room for {most}.",
            length=f"{length:,}",
            most=LONGEST_CONCLUSION,
        )
        raise SqlJuryError(cause, msg("A full-width character counts as two."))
    summary = msg("the conclusion is saved") if text else msg("the conclusion is removed")
    return Edited(summary, (SetConclusion(text),))


def printed_length(text: str) -> int:
    return len(text) + sum(east_asian_width(character) in "WF" for character in text)


def new_question(state: State, question: str, database: str) -> Case:
    taken = {*state.rows, *(state.plan.part.left_out if state.plan.part else ())}
    number = next(n for n in range(1, len(taken) + 2) if f"live{n}" not in taken)
    return Case(f"live{number}", question, database=database)


def add_case(case: Case) -> Edited:
    return _cases(msg("{case} asked", case=case.id), [case])


def from_file(state: State, cases: list[Case], file: WrittenBack) -> Edited:
    """Takes in cases. A review that was made here gives way where the file has changed or dropped its judgement."""
    dropped = []
    for case in cases:
        row = state.rows[case.id]
        mine, kept = by_subject(state.with_judgements(row).judgements), by_subject(case.judgements)
        for model in row.reviews.keys() - row.from_suite:
            key = without_layout(row.answers.get(model, Answer()).as_written), fingerprint(row.case)
            dropped += [SetReview(case.id, model, None)] * (mine.get(key) != kept.get(key))
    summary = msg("{subject} updated from the suite's file", subject=_subject(cases))
    return Edited(summary, (*dropped, *map(SetCase, cases)), file)


def _cases(summary: Words, cases: list[Case]) -> Edited:
    return Edited(summary, tuple(map(SetCase, cases)))


def _subject(cases: list[Case]) -> Words:
    return cases[0].id if len(cases) == 1 else plural(len(cases), "{count} question", "{count} questions")
