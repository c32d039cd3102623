"""The gates for CI, behind `--fail-under`, `--fail-on-regression` and `Run.gate`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqljury.core.errors import SqlJuryError, suggestion
from sqljury.core.messages import SEMICOLON, Words, joined, listed, msg, plural
from sqljury.core.option_names import option
from sqljury.sessions.compare_runs.runs import changed_golds, compare_runs, paired_models, same_questions, unclear_pairs
from sqljury.sessions.scores.tally import Tally, scored_rows
from sqljury.sessions.state import State

_MOST_NAMED = 20


def require_score(state: State, least: float) -> None:
    """Raises unless every answer was judged, and each model's custom EX is at least this percentage."""
    rows = scored_rows(state)
    faults = [] if rows else [msg("No question has a gold")]
    for model in state.models:
        found = Tally(rows, model)
        if left_out := found.unjudged + found.waiting:
            faults.append(
                msg("{left_out} of {model}'s answers could not be judged", left_out=f"{left_out:,}", model=model)
            )
        if (score := found.percent(found.custom_ex)) is not None and score < least:
            waiting = (
                msg(
                    ", with {answers} waiting for review",
                    answers=plural(len(found.undecided), "{count} answer", "{count} answers"),
                )
                if found.undecided
                else ""
            )
            faults.append(
                msg(
                    "{model}'s custom EX is {score}%, under {least}%{waiting}",
                    model=model,
                    score=f"{score:.2f}",
                    least=f"{least:g}",
                    waiting=waiting,
                )
            )
    if faults:
        raise SqlJuryError(msg("{clause}.", clause=joined(SEMICOLON, faults)))


class Allowance(NamedTuple):
    """What the gate against a baseline lets through."""

    broken: int = 0  # questions, for each model
    flaky: Sequence[str] = ()  # questions that may break, besides those
    missing: bool = False  # whether the run may lack some of the baseline's questions


def require_no_regression(
    before: State, after: State, pairs: Sequence[tuple[str, str]], allowance: Allowance
) -> list[Words]:
    """Raises if a question broke, or could have broken unseen. Returns all that was let through, to be shown.

    Without `pairs`, every model of the baseline must have a partner.
    """
    for case in allowance.flaky:
        if case not in before.rows and case not in after.rows:
            raise SqlJuryError(msg("Neither run has a question {case}.", case=case), suggestion(case, after.rows))
    found = compare_runs(before, after, pairs or paired_models(before, after))
    old_models, new_models = [one.old_model for one in found], [one.new_model for one in found]
    faults = [*_unjudged(before, after, old_models, new_models if pairs else after.models)]
    notes: list[Words] = []

    if lacking := [model for model in before.models if model not in old_models]:
        names = listed(lacking, _MOST_NAMED)
        if pairs:
            notes.append(msg("Not among the chosen pairs: {models}.", models=names))
        else:
            faults.append(
                msg(
                    "This run has no partner for {models}. Pair the models with {pair}.",
                    models=names,
                    pair=option("--pair"),
                )
            )
            faults += unclear_pairs(before, after, lacking)
    if added := [model for model in after.models if model not in new_models]:
        notes.append(msg("Not compared with the baseline: {models}.", models=listed(added, _MOST_NAMED)))

    old_cases, new_cases = ([row.case.id for row in scored_rows(state)] for state in (before, after))
    shared = {new.case.id for _, new in same_questions(before, after)}.intersection(old_cases, new_cases)
    if not shared:
        faults.append(msg("The runs share no question."))
    elif gone := [case for case in old_cases if case not in shared]:
        names = listed(gone, _MOST_NAMED)
        if allowance.missing:
            notes.append(msg("In the baseline, but not in this run: {cases}.", cases=names))
        else:
            text = msg(
                "This run lacks or has replaced {cases}. Renew the baseline, or {allow}.",
                cases=names,
                allow=option("--allow-missing"),
            )
            faults.append(text)
    if new := [case for case in new_cases if case not in shared]:
        notes.append(msg("New since the baseline, and not gated: {cases}.", cases=listed(new, _MOST_NAMED)))

    for compared in found:
        broken = [flip.after.case.id for flip in compared.flips if not flip.fixed]
        counting = [case for case in broken if case not in allowance.flaky]
        if len(counting) > allowance.broken:
            faults.append(_broke(compared.name, counting, allowance.broken))
        elif broken:
            names = listed(broken, _MOST_NAMED)
            notes.append(msg("{model} broke {cases}, within the allowance.", model=compared.name, cases=names))
    if faults:
        raise SqlJuryError(joined("\n", [msg("The gate fails."), *faults, golds_note(before, after)]))
    return notes


def golds_note(before: State, after: State) -> Words:
    """Says which golds changed, since a verdict against another gold can hide a regression. Empty if none did."""
    if not (cases := changed_golds(before, after)):
        return ""
    return plural(
        len(cases),
        "{count} gold changed since the baseline: {cases}.",
        "{count} golds changed since the baseline: {cases}.",
        cases=listed(cases, _MOST_NAMED),
    )


def _unjudged(before: State, after: State, old: Sequence[str], new: Sequence[str]) -> Iterator[Words]:
    for state, models in ((before, old), (after, new)):
        rows = scored_rows(state)
        for model in dict.fromkeys(models):
            if cases := [row.case.id for row in rows if row.passed(model) is None]:
                names = {"model": model, "cases": listed(cases, _MOST_NAMED)}
                if state is after:
                    yield msg("{model} could not be judged on {cases}.", **names)
                else:
                    yield msg("The baseline has no verdict for {model} on {cases}.", **names)


def _broke(model: str, cases: list[str], allowed: int) -> Words:
    return plural(
        len(cases),
        "{model} broke {count} question, with {allowed} allowed: {cases}.",
        "{model} broke {count} questions, with {allowed} allowed: {cases}.",
        model=model,
        allowed=allowed,
        cases=listed(cases, _MOST_NAMED),
    )
