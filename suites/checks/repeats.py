"""Finds cases that share an id, or that ask the same question of the same database."""

import unicodedata
from collections.abc import Iterator, Sequence

from sqljury.core.domain.suite import Case
from sqljury.suites.checks.gold import Finding


def question_key(question: str) -> str:
    """Returns a key that is equal for questions that differ only in case, spacing, width or closing punctuation."""
    return "".join(unicodedata.normalize("NFKC", question).casefold().split()).rstrip("?!.。")


def repeats(cases: Sequence[Case], lines: Sequence[int]) -> Iterator[Finding]:
    ids: dict[str, int] = {}
    questions: dict[tuple[str, ...], int] = {}
    for position, (case, line) in enumerate(zip(cases, lines, strict=True)):
        if (first := ids.setdefault(case.id, position)) != position:
            cause = f"The case on line {lines[first]} has this id too."
            yield Finding("repeated id", cause, "Give each case an id of its own.", case.id, line)
        later = [question_key(one.question) for one in case.then]
        keys = [
            (case.database, case.evidence, question_key(text), *later) for text in (case.question, *case.translations)
        ]
        if (first := min([questions.setdefault(key, position) for key in keys])) != position:
            cause = f"Case {cases[first].id} on line {lines[first]} asks the same question, which so counts twice."
            fix = "Remove one. If both golds are right, list them in one case."
            yield Finding("repeated question", cause, fix, case.id, line)
