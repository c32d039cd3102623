"""The sign and the colour of each verdict. The sign alone is enough to tell them apart."""

from collections.abc import Collection
from typing import NamedTuple

from rich.text import Text

from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.verdict import Verdict
from sqljury.core.messages import Words, msg
from sqljury.sessions.state import GridRow
from sqljury.sessions.wording import ENDINGS, LENIENT_PASS, PENDING
from sqljury.tui.render.text import plain


class Mark(NamedTuple):
    sign: str
    tone: str
    meaning: Words
    brief: Words  # for the legend that stays in view


EXACT = Mark("✓", "good", msg("passes EX"), msg("passes"))
LENIENT = Mark("≈", "lenient", LENIENT_PASS, msg("custom EX only"))
NEEDS_REVIEW = Mark(
    "△",
    "review",
    msg("needs review: the figures are right, in a form that a person must accept"),
    msg("to review"),
)
WRONG = Mark("✗", "bad", ENDINGS[Outcome.WRONG_RESULT], msg("wrong"))
BROKEN = Mark("!", "warning", msg("SQL error, or past a limit"), msg("error"))
EMPTY = Mark("∅", "warning", msg("no SQL, declined, or cut off"), msg("no SQL"))
UNJUDGED = Mark("–", "faint", msg("not judged: unreachable, or no working gold"), msg("not judged"))
WAITING = Mark("·", "faint", ENDINGS[PENDING], ENDINGS[PENDING])
LEGEND = (EXACT, LENIENT, NEEDS_REVIEW, WRONG, BROKEN, EMPTY, UNJUDGED, WAITING)
REUSED = "↺"
_NOTES = (
    Mark("⚑", "warning", msg("a pass that proves little"), msg("weak pass")),
    Mark("•", "warning", msg("a person has reviewed it"), msg("reviewed")),
    Mark("*", "warning", msg("overridden or relabelled"), msg("overridden")),
    Mark(REUSED, "faint", msg("the reply came from another session"), msg("reused")),
    Mark("?", "warning", msg("the gold is in doubt"), msg("check gold")),
)

# Each tone on a light background, and on a dark one.
_TONES = {
    "good": ("#1a7f37", "#56d364"),
    "lenient": ("#0969da", "#58a6ff"),
    "review": ("#8250df", "#d2a8ff"),
    "bad": ("#cf222e", "#ff7b72"),
    "warning": ("#9a6700", "#e3b341"),
    "faint": ("#656d76", "#8b949e"),
    "accent": ("#0a7a82", "#4fd1c5"),  # the focus and the keys, never a verdict
}


def colour(tone: str, dark: bool = True) -> str:
    return _TONES[tone][dark]


def mark_of(verdict: Verdict | None, *, strict: bool = False) -> Mark:
    """Returns the verdict's sign and colour; with `strict`, as EX alone sees it."""
    if verdict is None:
        return WAITING
    if verdict.custom_ex:
        return EXACT if verdict.ex else WRONG if strict else LENIENT
    if not verdict.outcome.judged:
        return UNJUDGED
    if verdict.outcome is Outcome.NEEDS_REVIEW:
        return WRONG if strict else NEEDS_REVIEW
    if verdict.outcome in (Outcome.WRONG_RESULT, Outcome.BAD_REPLY):
        return WRONG
    return EMPTY if verdict.outcome in (Outcome.NO_SQL, Outcome.DECLINED, Outcome.TRUNCATED) else BROKEN


class Signs(NamedTuple):
    """Two cells: the machine's verdict, and what a person or a witness has added to it."""

    mark: Mark
    note: str

    def painted(self, dark: bool) -> Text:
        tone = "faint" if self.note == REUSED else "warning"
        return Text.assemble((self.mark.sign, colour(self.mark.tone, dark)), (self.note, colour(tone, dark)))


def signs(row: GridRow, model: str, *, strict: bool = False) -> Signs:
    verdict, review, diagnosis = row.verdicts.get(model), row.reviews.get(model), row.diagnoses.get(model)
    is_flagged = (verdict and verdict.flags) or (diagnosis and diagnosis.witness)
    note = "⚑" if is_flagged else REUSED if model in row.answers and row.answers[model].reused else " "
    if review:
        note = "•" if review.passed is None else "*"
        if review.passed is not None and verdict and verdict.outcome is Outcome.NEEDS_REVIEW:
            note = EXACT.sign if review.passed else WRONG.sign
    return Signs(mark_of(verdict, strict=strict), note)


def legend(dark: bool) -> list[Text]:
    marks = [Text.assemble((f"{one.sign}  ", colour(one.tone, dark)), plain(one.meaning)) for one in LEGEND + _NOTES]
    return [Text(), *marks, plain(msg("△✓ accepted, △✗ rejected"))]


def short_legend(in_view: Collection[str], width: int, dark: bool) -> Text:
    """Names the signs that are in view on one line, as many as fit."""
    line = Text()
    for mark in (mark for mark in LEGEND + _NOTES if mark.sign in in_view):
        entry = Text.assemble("  " if line else "", (mark.sign, colour(mark.tone, dark)), " ", plain(mark.brief))
        if line.cell_len + entry.cell_len <= width:
            line.append_text(entry)
    return line
