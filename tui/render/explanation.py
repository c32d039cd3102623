"""Why an answer got its verdict: one sentence, and then the grounds."""

from collections.abc import Iterator

from rich.text import Text

from sqljury.core.domain.agent import SCORES
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.model import FaultKind
from sqljury.core.domain.names import rule_label
from sqljury.core.domain.verdict import Step, Verdict
from sqljury.core.messages import Words, msg, plural, tr
from sqljury.sessions.doubts import gold_doubt
from sqljury.sessions.run.diagnosing import billed_by, undiagnosed
from sqljury.sessions.state import GridRow, State
from sqljury.sessions.wording import BY_LUCK, PROVES_LITTLE, ending_of, review_label, sentence_case, verdict_lead
from sqljury.suites.judgements import is_confirmed
from sqljury.tui.render.marks import colour, mark_of
from sqljury.tui.render.text import key_hints, plain

NEW_RUN = msg("A wrong address or model name needs a new run: a retry asks the same one again.")
_LONGEST_REASON = 600


def verdict_title(verdict: Verdict | None, dark: bool, *, has_ex: bool = True) -> Text:
    """Returns the verdict's sign and its few words."""
    mark = mark_of(verdict)
    lead = verdict_lead(verdict, has_ex=has_ex) if verdict else tr("Waiting for a verdict")
    return plain(f"{mark.sign} {lead}", f"bold {colour(mark.tone, dark)}")


def reason_of(verdict: Verdict) -> Text:
    """Returns why the answer got its verdict, as a sentence of its own."""
    if verdict.held_back:
        return plain(msg("{Reason} (r lets it through)", reason=verdict.reason))
    sentence = _sentence(verdict.reason)
    return plain(sentence_case(str(sentence)) if _begins_with_our_word(verdict.reason) else sentence)


def headline(verdict: Verdict | None, dark: bool, *, has_ex: bool = True) -> Text:
    """Returns the verdict and its reason as one sentence."""
    title = verdict_title(verdict, dark, has_ex=has_ex)
    if verdict and verdict.held_back:
        return Text.assemble(f"{mark_of(verdict).sign} ", reason_of(verdict), style=colour("warning", dark))
    return Text.assemble(title, (": ", title.style), plain(_sentence(verdict.reason))) if verdict else title


def leading(state: State, row: GridRow, model: str, dark: bool) -> list[Text]:
    """Returns the lines that the eye should find first: a person's word, the verdict, and then its diagnosis."""
    verdict = headline(row.verdicts.get(model), dark, has_ex=state.has.golds)
    return [*cautions(state, row, model, dark), verdict, *finding(row, model, dark), *next_steps(row, model, dark)]


def cautions(state: State, row: GridRow, model: str, dark: bool) -> Iterator[Text]:
    """Yields what overrules the machine's verdict, or casts doubt on it."""
    diagnosis, verdict = row.diagnoses.get(model), row.verdicts.get(model)
    if review := row.reviews.get(model):
        note = "" if diagnosis and review.note == str(diagnosis.sentence) else review.note  # it stands just below
        label = tr("Note") if review.passed is None and review.note else review_label(review.passed, ending_of(verdict))
        label = tr("{review} (kept in the suite)", review=label) if model in row.from_suite else label
        yield _tagged(f"{'•' if review.passed is None else '*'} {label}", note, "lenient", dark)
    if doubt := gold_doubt(state, row):
        yield _tagged("? " + tr("Check the gold"), _sentence(doubt), "warning", dark)


def finding(row: GridRow, model: str, dark: bool) -> Iterator[Text]:
    """Yields what the diagnosis found, if anything."""
    diagnosis = row.diagnoses.get(model)
    if diagnosis and diagnosis.witness:
        yield _tagged(f"⚑ {BY_LUCK}", diagnosis.sentence, "warning", dark)
    elif diagnosis and diagnosis.sentence:
        yield plain(f"→ {diagnosis.sentence}", "bold" if diagnosis.causes else "")


def next_steps(row: GridRow, model: str, dark: bool) -> Iterator[Text]:
    """Yields the keys that would settle the answer, and what has changed since it was given."""
    offers = [("A", msg("accepts it")), ("X", msg("rejects it"))] if row.is_undecided(model) else []
    if model in row.verdicts and row.verdicts[model].order_only:
        offers.append(("O", msg("makes order not count for this question")))
    if offers:
        yield Text.assemble("  ", key_hints(*offers))
    if needs_new_run(row.answers.get(model)):
        yield plain(NEW_RUN)
    if model not in row.reviews and row.has_lapsed(model):
        yield aside(msg("An earlier judgement of this SQL has lapsed, since the gold has changed."))
    if asked := row.was_asked(model):
        yield _tagged("  " + tr("It answered the old wording"), " ".join(asked.split()), "warning", dark)
    if is_confirmed(row.case):
        yield aside(msg("A person confirmed this gold."))


def search_status(state: State, row: GridRow, model: str, seconds: int | None) -> Iterator[Text]:
    """Yields a line if the diagnosis has been running for `seconds`, waits to be asked for, or found no witness."""
    verdict, diagnosis = row.verdicts.get(model), row.diagnoses.get(model)
    if verdict and seconds is not None and undiagnosed(state, row, model, lucky=True, retry=True):
        if verdict.custom_ex:
            yield aside(msg("Looking for rows on which this pass fails… {seconds} s", seconds=seconds))
        else:
            yield aside(msg("Looking for a repair… {seconds} s", seconds=seconds))
    elif undiagnosed(state, row, model, lucky=True) and (server := billed_by(state, row, model)):
        yield aside(msg("Not diagnosed, since {server} bills each query. ! diagnoses this answer.", server=server))
    elif diagnosis and diagnosis.tries and not diagnosis.witness:
        yield aside(
            plural(
                diagnosis.tries,
                "Also tried on {count} set of made-up rows, and no mistake showed.",
                "Also tried on {count} sets of made-up rows, and no mistake showed.",
            )
        )


def aside(words: Words) -> Text:
    return plain(f"  {words}", "dim")


def needs_new_run(answer: Answer | None) -> bool:
    """Whether its fault points at the model's address or name, which a session cannot change."""
    return bool(answer and answer.fault and answer.fault.kind is FaultKind.NO_SUCH_MODEL)


def grounds(verdict: Verdict, dark: bool) -> Iterator[Text]:
    for step in verdict.steps:
        yield _step(step, dark)
    for refusal in verdict.refusals[1:]:
        yield _tagged("  " + tr("Also not accepted"), refusal, "bad", dark)
    for flag in verdict.flags:
        yield _tagged(f"⚑ {PROVES_LITTLE}", _sentence(flag), "warning", dark)
    if verdict.failure:
        more = verdict.failure.without_quote.split("\n")[1:4]
        yield from (aside(msg("The engine adds: {line}", line=line[:_LONGEST_REASON])) for line in more if line.strip())
    metrics = {name: value for name, value in verdict.metrics.items() if name not in SCORES}  # in an agent's pane
    if scores := [f"{name} {value:.3g}" for name, value in metrics.items() if value is not None]:
        yield Text("  " + " · ".join(scores), "dim")
    yield from map(aside, verdict.metric_notes)


def _step(step: Step, dark: bool) -> Text:
    """What one rule forgave: an example first, if there is one."""
    label = plain(f"≈ {rule_label(step.rule)}: ", colour("lenient", dark))
    if not step.cells:
        return Text.assemble(label, plain(step.text))
    cells = plural(step.cells, "{count} cell", "{count} cells")
    where = plain(f" · {cells} · {step.text}", "dim")
    return Text.assemble(label, plain(f"{step.before} → {step.after}", "bold"), where)


def _begins_with_our_word(words: Words) -> bool:
    """Whether the first letter may become a capital, which that of a column's name may not."""
    if isinstance(words, str):
        return False
    first = next((value for name, value in words.arguments if words.template.startswith(f"{{{name}}}")), None)
    return first is None or _begins_with_our_word(first)


def _sentence(clause: Words) -> Words:
    text = str(clause)[:_LONGEST_REASON].rstrip(".!。")
    is_foreign = isinstance(clause, str) and text[-1:].isascii()  # such as an engine's error, which stays English
    return f"{text}." if is_foreign else msg("{clause}.", clause=text)


def _tagged(tag: str, text: Words, tone: str, dark: bool) -> Text:
    return Text.assemble(plain(f"{tag}: " if text else tag, f"bold {colour(tone, dark)}"), plain(text))
