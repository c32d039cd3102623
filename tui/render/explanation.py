"""Why an answer got its verdict: one sentence, and then the grounds."""

from collections.abc import Iterator

from rich.text import Text

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.cells import counted
from sqljury.core.domain.model import FaultKind
from sqljury.core.domain.verdict import Step, Verdict
from sqljury.core.messages import Words
from sqljury.sessions.doubts import gold_doubt
from sqljury.sessions.run.diagnosing import billed_by, undiagnosed
from sqljury.sessions.state import GridRow, State
from sqljury.sessions.wording import BY_LUCK, PROVES_LITTLE, ending_of, review_label, sentence_case, verdict_lead
from sqljury.suites.judgements import is_confirmed
from sqljury.tui.render.marks import colour, mark_of
from sqljury.tui.render.text import plain

NEW_RUN = "A wrong address or model name needs a new run: a retry asks the same one again."
_LONGEST_REASON = 600


def headline(verdict: Verdict | None, dark: bool, *, has_ex: bool = True) -> Text:
    mark = mark_of(verdict)
    if verdict is None:
        return Text(f"{mark.sign} Waiting for a verdict.", colour(mark.tone, dark))
    if verdict.held_back:
        return plain(f"{mark.sign} {sentence_case(str(verdict.reason))} (r lets it through)", colour("warning", dark))
    lead = verdict_lead(verdict, has_ex=has_ex)
    reason = str(verdict.reason)[:_LONGEST_REASON].rstrip(".!")
    return Text.assemble((f"{mark.sign} {lead}: ", f"bold {colour(mark.tone, dark)}"), plain(f"{reason}."))


def leading(state: State, row: GridRow, model: str, dark: bool) -> list[Text]:
    """Returns the lines that the eye should find first: the review, the diagnosis and the verdict."""
    lines = []
    if doubt := gold_doubt(state, row):
        lines.append(_tagged("? Check the gold", f"{doubt}.", "warning", dark))
    diagnosis, verdict = row.diagnoses.get(model), row.verdicts.get(model)
    sentence = [headline(verdict, dark, has_ex=state.has.golds)]
    found = []
    if diagnosis and diagnosis.witness:
        found = [_tagged(f"⚑ {BY_LUCK}", diagnosis.sentence, "warning", dark)]
    elif diagnosis and diagnosis.sentence:
        found = [plain(f"→ {diagnosis.sentence}", "bold" if diagnosis.repair else "")]
    lines += found + sentence if diagnosis and diagnosis.repair else sentence + found
    if offers := list(_offers(row, model)):
        lines.append(Text.assemble("  ", Text(" · ").join(offers)))
    if needs_new_run(row.answers.get(model)):
        lines.append(Text(NEW_RUN))
    if review := row.reviews.get(model):
        note = "" if diagnosis and review.note == str(diagnosis.sentence) else review.note  # it stands just below
        tag = f"{'•' if review.passed is None else '*'} {review_label(review.passed, ending_of(verdict))}"
        tag = "• Note" if review.passed is None and review.note else tag
        tag += " (kept in the suite)" * (model in row.from_suite)
        lines.insert(0, _tagged(tag, note, "lenient", dark))  # first, since a short pane cuts off the end
    elif row.has_lapsed(model):
        lines.append(Text("  An earlier judgement of this SQL has lapsed, since the gold has changed.", "dim"))
    if asked := row.was_asked(model):
        lines.append(_tagged("  It answered the old wording", " ".join(asked.split()), "warning", dark))
    if is_confirmed(row.case):
        lines.append(Text("  A person confirmed this gold.", "dim"))
    return lines


def _offers(row: GridRow, model: str) -> Iterator[Text]:
    """Yields the keys that would settle the answer."""
    if row.is_undecided(model):
        yield Text.assemble(("A", "bold"), " accepts it")
        yield Text.assemble(("X", "bold"), " rejects it")
    if model in row.verdicts and row.verdicts[model].order_only:
        yield Text.assemble(("O", "bold"), " makes order not count for this question")


def search_status(state: State, row: GridRow, model: str, seconds: int | None) -> Iterator[Text]:
    """Yields a line if the diagnosis has been running for `seconds`, waits to be asked for, or found no witness."""
    verdict, diagnosis = row.verdicts.get(model), row.diagnoses.get(model)
    if verdict and seconds is not None and undiagnosed(state, row, model, lucky=True, retry=True):
        sought = "rows on which this pass fails" if verdict.custom_ex else "a repair"
        yield Text(f"  Looking for {sought}… {seconds} s", "dim")
    elif undiagnosed(state, row, model, lucky=True) and (server := billed_by(state, row, model)):
        yield Text(f"  Not diagnosed, since {server} bills each query. ! diagnoses this answer.", "dim")
    elif diagnosis and diagnosis.tries and not diagnosis.witness:
        yield Text(f"  No sign of luck on {counted(diagnosis.tries, 'small database')}.", "dim")


def needs_new_run(answer: Answer | None) -> bool:
    """Whether its fault points at the model's address or name, which a session cannot change."""
    return bool(answer and answer.fault and answer.fault.kind is FaultKind.NO_SUCH_MODEL)


def grounds(verdict: Verdict, dark: bool) -> Iterator[Text]:
    for step in verdict.steps:
        yield _step(step, dark)
    for refusal in verdict.refusals[1:]:
        yield _tagged("  Also refused", refusal, "bad", dark)
    for flag in verdict.flags:
        yield _tagged(f"⚑ {PROVES_LITTLE}", f"{flag}.", "warning", dark)
    if verdict.failure:
        # The line that an engine quotes, with its carets, is marked in the diff instead.
        more = str(verdict.failure.message).partition("\n\nLINE ")[0].split("\n")[1:4]
        yield from (plain(f"  The engine adds: {line[:_LONGEST_REASON]}", "dim") for line in more if line.strip())
    if scores := [f"{name} {value:.3g}" for name, value in verdict.metrics.items() if value is not None]:
        yield Text("  " + " · ".join(scores), "dim")
    yield from (plain(f"  {note}", "dim") for note in verdict.metric_notes)


def _step(step: Step, dark: bool) -> Text:
    line = Text.assemble("  ", (step.rule, colour("lenient", dark)), " ", plain(step.text))
    if step.cells:
        line.append_text(plain(f": {step.before} → {step.after}", "bold"))
        line.append(f" ({counted(step.cells, 'cell')})", "dim")
    return line


def _tagged(tag: str, text: Words, tone: str, dark: bool) -> Text:
    return Text.assemble((tag + (": " if text else "."), f"bold {colour(tone, dark)}"), plain(text))
