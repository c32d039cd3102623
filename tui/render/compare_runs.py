"""Two runs as lines of text, for the command line and for the screen."""

from collections.abc import Iterator

from rich.text import Text

from sqljury.core.domain.verdict import Diagnosis
from sqljury.core.messages import listed
from sqljury.core.printable import printable
from sqljury.sessions.compare_runs.runs import Flip, RunComparison, findings
from sqljury.sessions.session import Session
from sqljury.sessions.wording import BY_LUCK, title
from sqljury.tui.render.marks import colour, mark_of
from sqljury.tui.render.scores import style_of
from sqljury.tui.render.text import plain

_MOST_EXPLAINED = 10  # of the fixed and of the broken, in print
_MOST_LISTED = 100


def finding_lines(compared: RunComparison, dark: bool) -> list[Text]:
    return [Text.assemble((printable(note.text), style_of(note.tone, dark))) for note in findings(compared)]


def flip_line(flip: Flip, dark: bool) -> Text:
    word, tone = ("fixed ", "good") if flip.fixed else ("broken", "bad")
    case = flip.after.case
    return Text.assemble((word, colour(tone, dark)), " ", plain(case.id, "bold"), " ", plain(case.question))


def reason_lines(compared: RunComparison, flip: Flip, dark: bool) -> Iterator[Text]:
    for word, row, model in (("before", flip.before, compared.old_model), ("after ", flip.after, compared.new_model)):
        verdict, diagnosis = row.verdicts.get(model), row.diagnoses.get(model)
        mark = mark_of(verdict)
        reason = str(verdict.reason) if verdict else mark.meaning
        said = filter(None, [_diagnosed(diagnosis) if diagnosis else "", reason])
        yield Text.assemble((f"{word} ", "bold"), (mark.sign, colour(mark.tone, dark)), " ", plain(" · ".join(said)))
    if flip.before.case.golds != flip.after.case.golds:
        yield Text("The gold of this question changed between the runs.", colour("warning", dark))


def _diagnosed(diagnosis: Diagnosis) -> str:
    """Words a diagnosis to stand with no headline, where its bare sentence would read as the opposite verdict."""
    if diagnosis.repair and not diagnosis.faults:  # stored before the sentence itself said that the answer fails
        return f"Fails as written. {diagnosis.sentence}"
    return f"{BY_LUCK}: {diagnosis.sentence!s}" if diagnosis.witness else str(diagnosis.sentence)


def run_lines(before: Session, after: Session) -> Iterator[Text]:
    for word, session in (("before", before), ("after ", after)):
        yield plain(f"{word} {session.path.stem} · {title(session.state)}")


def printed_lines(before: Session, after: Session, found: list[RunComparison]) -> Iterator[Text]:
    yield from run_lines(before, after)
    paired = {model for compared in found for model in (compared.old_model, compared.new_model)}
    if others := [model for model in dict.fromkeys(before.state.models + after.state.models) if model not in paired]:
        yield plain(f"Not compared: {listed(others, 20)}.")
    for compared in found:
        yield from (Text(), plain(compared.name), *finding_lines(compared, True))
        for fixed in (False, True):
            flips = [flip for flip in compared.flips if flip.fixed == fixed]
            for flip in flips[:_MOST_EXPLAINED]:
                yield Text.assemble("  ", flip_line(flip, True))
                yield from (Text.assemble("    ", line) for line in reason_lines(compared, flip, True))
            if rest := [flip.after.case.id for flip in flips[_MOST_EXPLAINED:]]:
                yield plain(f"  also {'fixed' if fixed else 'broken'}: {listed(rest, _MOST_LISTED)}")
