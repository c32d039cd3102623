"""Lessons, and what trying them showed, as lines of text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from sqljury.core.messages import Words, joined, listed, msg, plural
from sqljury.sessions.improve.learning import Material, split_note
from sqljury.sessions.improve.lessons import Lesson

NO_LESSONS = msg("No lessons: no mistake that the context could prevent recurs in these questions.")


def printed_lines(
    material: Material, lessons: Sequence[Lesson], output: Path | None, *, wanted_split: bool
) -> Iterator[str]:
    for lesson in lessons:
        yield f"[{' ' if lesson.doubt else 'x'}] {lesson.text}"
        yield f"    {joined(' ', [reach(lesson), lesson.grounds, lesson.doubt])}"
    yield str(split_note(material, wanted=wanted_split) if lessons else NO_LESSONS)
    if output:
        count = sum(not lesson.doubt for lesson in lessons)
        yield str(
            plural(count, "Wrote {path}, with {count} lesson.", "Wrote {path}, with {count} lessons.", path=output)
        )
    elif lessons:
        yield str(msg("Write the context with the ticked lessons: add -o context.yaml"))


def reach(lesson: Lesson) -> Words:
    return plural(
        len(lesson.answers),
        "{count} wrong answer misses it, in {questions}; it is proven for {fixes}.",
        "{count} wrong answers miss it, in {questions}; it is proven for {fixes}.",
        questions=listed(lesson.questions),
        fixes=f"{lesson.fixes:,}",
    )
