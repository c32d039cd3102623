"""A session and its verdicts in words, for the screens, the terminal and the reports alike."""

import math

from sqljury.core.domain.events import JUDGE_VERSION, Plan
from sqljury.core.domain.model import ModelKind
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.verdict import Verdict
from sqljury.core.messages import Message, listed, msg, plural, tr
from sqljury.sessions.state import GridRow, State

# How an answer ended, as exports name it: its outcome, or one of these two.
PENDING, HELD_BACK = "pending", "held_back"
ENDINGS: dict[str, Message] = {outcome.value: outcome.label for outcome in Outcome}
ENDINGS |= {HELD_BACK: msg("held back"), PENDING: msg("waiting")}
LENIENT_PASS = msg("passes custom EX only")
BY_LUCK, PROVES_LITTLE = msg("Right by luck"), msg("Proves little")
# The difficulties and types of drafts and of the built-in suites.
_LABELS = {
    "easy": msg("easy"),
    "medium": msg("medium"),
    "hard": msg("hard"),
    "aggregation": msg("aggregation"),
    "cohort": msg("cohort"),
    "funnel": msg("funnel"),
    "ranking": msg("ranking"),
    "segmentation": msg("segmentation"),
    "time_series": msg("time_series"),
}


def label_text(label: str | None) -> str:
    """A difficulty or a type as it is shown. A label of the user's own stays, and files and filters keep the code."""
    return str(_LABELS.get(label or "", label or ""))


def ending_of(verdict: Verdict | None) -> str:
    """A key of ENDINGS. What the gate held back is stored as unreachable."""
    return PENDING if verdict is None else HELD_BACK if verdict.held_back else verdict.outcome.value


def verdict_label(ending: str, *, lenient: bool, lucky: bool) -> str:
    """A verdict in a few words, for a list."""
    words = LENIENT_PASS if lenient and ending == Outcome.PASS else ENDINGS[ending]
    return tr("{verdict}, by luck", verdict=words) if lucky else str(words)


def verdict_lead(verdict: Verdict, *, has_ex: bool) -> str:
    """A verdict as a title, or as the start of a sentence that its reason ends."""
    if verdict.custom_ex and not has_ex:
        return tr("Passes")
    if verdict.custom_ex:
        return tr("EX and custom EX pass") if verdict.ex else tr("EX fails, custom EX passes")
    words = sentence_case(str(ENDINGS[ending_of(verdict)]))
    if verdict.refused_by and verdict.outcome is not Outcome.NEEDS_REVIEW:
        return tr("{verdict}, though close", verdict=words)
    return words if verdict.outcome.judged else tr("{verdict}, not judged", verdict=words)


def review_label(passed: bool | None, ending: str) -> str:
    if passed is not None and ending == Outcome.NEEDS_REVIEW:
        return tr("Accepted") if passed else tr("Rejected")
    return tr("Reviewed") if passed is None else tr("Overridden to pass") if passed else tr("Overridden to fail")


def turn_name(row: GridRow) -> str:
    """The question's id, with the turn if the row is one turn of several."""
    return tr("{case}, turn {turn}", case=row.case.id, turn=len(row.case.earlier) + 1) if row.whole else row.case.id


def sentence_case(text: str) -> str:
    return text[0].upper() + text[1:]


def title(state: State, *, named: bool = True) -> str:
    """A session in one line."""
    suite = state.plan.suite
    is_whole_part = state.plan.part and len(state.rows) == len(suite.cases)  # its label has the number already
    sizes = [] if is_whole_part else [str(plural(len(state.rows), "{count} question", "{count} questions"))]
    if state.plan.is_varied:
        models = plural(len(state.plan.profiles), "{count} model", "{count} models")
        sizes.append(tr("{models} × {number} variants", models=models, number=len(state.plan.variant_labels())))
    else:
        sizes.append(str(plural(len(state.runs), "{count} model", "{count} models")))
    if len(state.runs) < len(state.models):
        sizes.append(tr("with repeats"))
    # What the answers are comes before how many, since a narrow screen cuts off the end.
    name = [f"“{state.name}”"] if named and state.name else []
    return " · ".join([f"{suite.id} v{suite.version}", *provenance(state), *name, *sizes])


def provenance(state: State) -> list[str]:
    """Returns what a reader must know before taking the scores for those of real models on the real engine."""
    scripted = any(profile.kind is ModelKind.SCRIPTED for profile in state.plan.profiles)
    dialects = {database.source.transpile_from or "" for database in state.plan.databases.values()} - {""}
    labels = [tr("scripted answers")] if scripted else []
    labels += filter(None, [part_label(state.plan)])
    if (judges := state.judges()) not in ([], [JUDGE_VERSION]):
        labels.append(tr("mixed judges") if len(judges) > 1 else tr("judge v{version}", version=judges[0]))
    return labels + [tr("transpiled from {dialect}", dialect=dialect) for dialect in sorted(dialects)]


def judge_warning(state: State, session: str = "SESSION") -> str:
    """Says how to rescore, if any verdict comes from another version of the judge. `session` is its name."""
    if (judges := state.judges()) in ([], [JUDGE_VERSION]):
        return ""
    return str(
        plural(
            len(judges),
            "These verdicts come from version {versions} of the judge, and this is version {now}. {how}",
            "These verdicts mix versions {versions} of the judge, and this is version {now}. {how}",
            versions=listed(list(map(str, judges))),
            now=JUDGE_VERSION,
            how=msg("To judge again, with no model call: {command}", command=f"sqljury rescore {session}"),
        )
    )


def part_label(plan: Plan) -> str:
    """Says that the run took only a part of its suite. Empty if it took all."""
    if not plan.part:
        return ""
    taken = len(plan.suite.cases)
    return tr("part: {taken} of {all} questions", taken=f"{taken:,}", all=f"{taken + len(plan.part.left_out):,}")


def dollars(amount: float) -> str:
    """To the cent, or to two digits if that would read as nothing."""
    return f"${amount:,.{1 - math.floor(math.log10(amount)) if 0 < amount < 0.01 else 2}f}"


def spent(state: State) -> float:
    """What this run paid. A reused reply was paid for by an earlier one."""
    answers = (answer for row in state.rows.values() for answer in row.answers.values())
    return sum([answer.usage.cost or 0 for answer in answers if not answer.reused])
