"""Finds cases that share an id, or that ask the same question of the same database."""

from collections.abc import Iterator, Sequence

from sqljury.core.domain.cells import normal
from sqljury.core.domain.suite import Case
from sqljury.core.messages import msg
from sqljury.suites.checks.gold import Finding


def question_key(question: str) -> str:
    """Returns a key that is equal for questions that differ only in case, spacing, width or closing punctuation."""
    return "".join(normal(question).split()).rstrip("?!.。")


def repeats(cases: Sequence[Case], lines: Sequence[int]) -> Iterator[Finding]:
    ids: dict[str, int] = {}
    questions: dict[tuple[str, ...], int] = {}
    for position, (case, line) in enumerate(zip(cases, lines, strict=True)):
        if (first := ids.setdefault(case.id, position)) != position:
            cause = msg("The question on line {line} has this id too.", line=lines[first])
            yield Finding("repeated id", cause, msg("Give each question an id of its own."), case.id, line)
        later = [question_key(one.question) for one in case.then]
        keys = [
            (case.database, case.evidence, question_key(text), *later) for text in (case.question, *case.translations)
        ]
        if (first := min([questions.setdefault(key, position) for key in keys])) != position:
            cause = msg(
                "Question {id} on line {line} asks the same question, which so counts twice.",
                id=cases[first].id,
                line=lines[first],
            )
            fix = msg("Remove one. If both golds are right, list them under one question.")
            yield Finding("repeated question", cause, fix, case.id, line)
