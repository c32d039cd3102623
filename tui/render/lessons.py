"""Lessons, and what trying them showed, as lines of text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.text import Text

from sqljury.core.messages import Words, joined, listed, msg, plural, tr
from sqljury.sessions.improve.learning import Material, split_note
from sqljury.sessions.improve.lessons import Kind, Lesson
from sqljury.sessions.improve.saving import FileChange
from sqljury.sessions.improve.trial import TrialResult
from sqljury.sessions.run.estimate import Estimate, RunEstimate
from sqljury.sessions.scores.chance import LEVEL, p_text
from sqljury.sessions.scores.remarks import flattery
from sqljury.sessions.state import State
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, plain, wrapped

KINDS = {
    Kind.FILTER: msg("A filter that no question states"),
    Kind.CODE: msg("A code that models guess wrongly"),
    Kind.JOIN: msg("A join"),
    Kind.DEFINITION: msg("A definition"),
}
COUNTS_KEY = msg("fixes: proven · answers: wrong ones that missed the lesson")
NO_LESSONS = msg("No lessons: no mistake that the context could prevent recurs in these questions.")


def printed_lines(
    material: Material, lessons: Sequence[Lesson], output: Path | None, *, wanted_split: bool
) -> Iterator[str]:
    for lesson in lessons:
        yield f"[{' ' if lesson.doubt else 'x'}] {lesson.words}"
        yield from (f"    {words}" for words in (reach(lesson), lesson.grounds, lesson.doubt) if words)
    yield str(split_note(material, wanted=wanted_split) if lessons else NO_LESSONS)
    if output:
        count = sum(not lesson.doubt for lesson in lessons)
        yield str(
            plural(count, "Wrote {path}, with {count} lesson.", "Wrote {path}, with {count} lessons.", path=output)
        )
    elif lessons:
        yield tr("Write the context with the ticked lessons: add -o context.yaml")


def reach(lesson: Lesson) -> Words:
    return plural(
        len(lesson.answers),
        "Missed in {questions}, by {count} wrong answer. Proven by a repair for {fixes}.",
        "Missed in {questions}, by {count} wrong answers. Proven by a repair for {fixes}.",
        questions=listed(lesson.questions),
        fixes=f"{lesson.fixes:,}",
    )


def heading(suite: str, width: int) -> Text:
    counts = _counts(msg("fixes"), msg("answers"), msg("questions"))
    title = Text.assemble(" ", plain(msg("{suite} · what would fix the most answers", suite=suite), "bold"))
    return Text.assemble(fitted(title, width - counts.cell_len), counts)


def lesson_line(lesson: Lesson, text: str, width: int, *, ticked: bool) -> Text:
    counts = _counts(*(f"{count:,}" for count in (lesson.fixes, len(lesson.answers), len(lesson.questions))))
    line = Text.assemble("[x] " if ticked else "[ ] ", plain(_shown(lesson, text), "" if ticked else "dim"))
    return Text.assemble(fitted(line, width - counts.cell_len), counts)


def _shown(lesson: Lesson, text: str) -> Words:
    """The lesson in the reader's language, unless they have reworded it. The diff shows what models are sent."""
    return lesson.words if text == lesson.text else text


def _counts(*figures: Words) -> Text:
    return Text.assemble(
        *(fitted(plain(one), cells, right=True) for one, cells in zip(figures, (7, 9, 11), strict=True))
    )


def detail_lines(lesson: Lesson, text: str, dark: bool) -> list[Text]:
    lines = [plain(_shown(lesson, text), "bold"), plain(reach(lesson)), plain(lesson.grounds)]
    doubt = msg("It may be no general rule. {why}", why=lesson.doubt)
    return [*lines, plain(doubt, colour("warning", dark))] if lesson.doubt else lines


def diff_lines(diff: str, width: int, dark: bool) -> list[Text]:
    """Added and removed lines are wrapped. The rest, and the long record of questions, are cut to one line each."""
    tones, lines = {"+": colour("good", dark), "-": colour("bad", dark), "@": "dim"}, []
    for line in diff.splitlines():
        is_record = line[1:].startswith("learnt_from:")
        text = plain(line, "dim" if is_record else tones.get(line[:1], ""))
        lines += wrapped([text], width, 3) if line[:1] in "+-" and not is_record else [fitted(text, width)]
    return lines


def change_lines(changes: Sequence[FileChange], width: int, dark: bool) -> list[Text]:
    """Names every file first, since a long diff would push the others out of sight."""
    names = [_action(change) for change in changes]
    diff = "".join(one.diff for one in changes if not one.source)
    return [*wrapped([plain(name, "bold") for name in names], width, 2), Text(), *diff_lines(diff, width, dark)]


def _action(change: FileChange) -> Words:
    if change.source:
        return msg("Copy {source} to {path}", source=change.source.name, path=change.path)
    return msg("Create {path}", path=change.path) if change.before is None else msg("Change {path}", path=change.path)


def cost_lines(state: State, material: Material, estimate: RunEstimate) -> list[Text]:
    count = len(material.held_out or material.rows)
    if material.held_out:
        asked = msg("The {count} questions that the lessons were not learnt from are asked again.", count=f"{count:,}")
    else:
        asked = msg("The questions that taught the lessons are asked again, so the result will flatter them.")
    lines = [plain(asked), Text()]
    lines += [plain(f"{name}: {_cost(state, found)}") for name, found in estimate.columns.items()]
    return [*lines, Text(), plain(msg("In all: {cost}", cost=_cost(state, estimate.total)), "bold")]


def _cost(state: State, estimate: Estimate) -> Words:
    if not state.calls_models:
        return plural(estimate.calls, "{count} scripted reply, at no cost", "{count} scripted replies, at no cost")
    return plural(
        estimate.calls,
        "{count} call, about {tokens} tokens in, {cost}",
        "{count} calls, about {tokens} tokens in, {cost}",
        tokens=f"{estimate.tokens:,}",
        cost=estimate.cost_in_words,
    )


def result_lines(result: TrialResult, state: State, dark: bool, *, held_out: bool) -> list[Text]:
    if not result.before.of:
        return [plain(msg("No answer of the trial could be judged."), colour("warning", dark))]
    if held_out:
        where = plural(
            result.questions,
            "Tried on {count} question that these were not learnt from:",
            "Tried on {count} questions that these were not learnt from:",
        )
    else:
        where = msg("Tried on the questions that taught them, which flatters them:")
    flattered = dict.fromkeys(str(said) for sentences in flattery(state).values() for said in sentences)
    if result.p >= LEVEL:
        finding, tone = msg("could be chance"), ""
    elif result.fixed > result.broken and flattered:
        finding, tone = msg("better, but flattered"), "warning"
    else:
        finding, tone = (msg("really better"), "good") if result.fixed > result.broken else (msg("really worse"), "bad")
    figures = msg(
        "{before} → {after}, {fixed} fixed, {broken} broken ({finding}, {p})",
        before=result.before.as_whole_percent,
        after=result.after.as_whole_percent,
        fixed=f"{result.fixed:,}",
        broken=f"{result.broken:,}",
        finding=finding,
        p=p_text(result.p),
    )
    left_out, undecided, models = result.left_out, result.undecided, len(state.models)
    remarks: list[Words] = [
        msg("All {count} models together.", count=models) if models > 1 else "",
        "" if state.calls_models else msg("The replies are scripted."),
        plural(left_out, "{count} answer was not judged.", "{count} answers were not judged.") if left_out else "",
        plural(undecided, "{count} answer waits for review.", "{count} answers wait for review.") if undecided else "",
    ]
    lines = [plain(where), plain(figures, f"bold {colour(tone, dark)}" if tone else "bold")]
    lines += [plain(said, colour("warning", dark)) for said in flattered]
    return [*lines, plain(joined(" ", remarks), "dim")] if any(remarks) else lines
