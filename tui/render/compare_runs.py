"""Two runs as lines of text, for the command line and for the screen."""

from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from sqljury.core.domain.verdict import Diagnosis
from sqljury.core.messages import listed, tr
from sqljury.core.printable import printable
from sqljury.sessions.compare_runs.changes import golds_differ
from sqljury.sessions.compare_runs.runs import Flip, RunComparison, findings, overview
from sqljury.sessions.compare_runs.sides import Side
from sqljury.sessions.state import GridRow
from sqljury.sessions.wording import BY_LUCK, ENDINGS, ending_of
from sqljury.tui.render.marks import colour, mark_of
from sqljury.tui.render.scores import lay_out, paint, style_of
from sqljury.tui.render.text import plain

_MOST_EXPLAINED = 10  # of the fixed and of the broken, in print
_MOST_LISTED = 100
_PRINTED_WIDTH = 120


def finding_lines(compared: RunComparison, dark: bool, *, details: bool = True) -> list[Text]:
    notes = findings(compared, details=details)
    return [Text.assemble((printable(str(note.text)), style_of(note.tone, dark))) for note in notes]


def flip_line(flip: Flip, dark: bool) -> Text:
    fixed, broken = _aligned(tr("fixed"), tr("broken"))
    word, tone = (fixed, "good") if flip.fixed else (broken, "bad")
    case = flip.after.case
    return Text.assemble((word, colour(tone, dark)), " ", plain(case.id, "bold"), " ", plain(case.question))


def _aligned(*words: str) -> list[str]:
    return [set_cell_size(word, max(map(cell_len, words))) for word in words]


def reason_lines(compared: RunComparison, flip: Flip, dark: bool, *, rows: bool = True) -> Iterator[Text]:
    before, after = _aligned(tr("before"), tr("after"))
    for word, row, model in ((before, flip.before, compared.old_model), (after, flip.after, compared.new_model)):
        yield Text.assemble((f"{word} ", "bold"), verdict_line(row, model, dark, rows=rows))
    if golds_differ(flip.before.case, flip.after.case, exported=compared.has_export):
        yield Text(tr("The gold of this question changed between the runs."), colour("warning", dark))


def verdict_line(row: GridRow, model: str, dark: bool, *, rows: bool = True) -> Text:
    """An answer's sign and its reason. Without `rows`, only its outcome, since a reason may quote a cell."""
    verdict, diagnosis = row.verdicts.get(model), row.diagnoses.get(model)
    said = [_diagnosed(diagnosis) if diagnosis else "", str(verdict.reason) if verdict else ""] if rows else []
    mark, text = mark_of(verdict), " · ".join(filter(None, said)) or str(ENDINGS[ending_of(verdict)])
    return Text.assemble((mark.sign, colour(mark.tone, dark)), " ", plain(text))


def _diagnosed(diagnosis: Diagnosis) -> str:
    """Words a diagnosis to stand with no headline, where its bare sentence would read as the opposite verdict."""
    if diagnosis.repair and not diagnosis.faults:  # stored before the sentence itself said that the answer fails
        return tr("Fails as written. {repair}", repair=diagnosis.sentence)
    return f"{BY_LUCK}: {diagnosis.sentence!s}" if diagnosis.witness else str(diagnosis.sentence)


def run_lines(before: Side, after: Side) -> Iterator[Text]:
    for word, side in zip(_aligned(tr("before"), tr("after")), (before, after), strict=True):
        yield plain(f"{word} {side.description}")


def printed_lines(before: Side, after: Side, found: list[RunComparison], *, rows: bool) -> Iterator[Text]:
    """Yields the whole comparison. Without `rows`, no line quotes the database."""
    yield from (*run_lines(before, after), Text())
    table, notes = overview(before.state, after.state, found)
    yield from (paint(line, True) for line in lay_out([table, *notes], _PRINTED_WIDTH))
    for compared in found:
        yield from (Text(), plain(compared.name), *finding_lines(compared, True, details=rows))
        for fixed in (False, True):
            flips = [flip for flip in compared.flips if flip.fixed == fixed]
            for flip in flips[:_MOST_EXPLAINED]:
                yield Text.assemble("  ", flip_line(flip, True))
                yield from (Text.assemble("    ", line) for line in reason_lines(compared, flip, True, rows=rows))
            if rest := [flip.after.case.id for flip in flips[_MOST_EXPLAINED:]]:
                ids = listed(rest, _MOST_LISTED)
                yield plain("  " + (tr("also fixed: {ids}", ids=ids) if fixed else tr("also broken: {ids}", ids=ids)))
