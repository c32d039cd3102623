"""The gate for CI, behind `--fail-under` and `Run.gate`."""

from sqljury.core.domain.cells import counted
from sqljury.core.errors import SqlJuryError
from sqljury.sessions.scores.tally import Tally, scored_rows
from sqljury.sessions.state import State


def require_score(state: State, least: float) -> None:
    """Raises unless every answer was judged, and each model's custom EX is at least this percentage."""
    rows = scored_rows(state)
    faults = [] if rows else ["No question has a gold"]
    for model in state.models:
        found = Tally(rows, model)
        if left_out := found.unjudged + found.waiting:
            faults.append(f"{left_out:,} of {model}'s answers could not be judged")
        if (score := found.percent(found.custom_ex)) is not None and score < least:
            waiting = f", with {counted(len(found.undecided), 'answer')} waiting for review" if found.undecided else ""
            faults.append(f"{model}'s custom EX is {score:.2f}%, under {least:g}%{waiting}")
    if faults:
        raise SqlJuryError("; ".join(faults) + ".")
