"""A session and its verdicts in words, for the screens, the terminal and the reports alike."""

from sqljury.core.domain.cells import counted
from sqljury.core.domain.model import ModelKind
from sqljury.sessions.state import State


def title(state: State) -> str:
    suite = state.plan.suite
    sizes = [counted(len(state.rows), "question"), counted(len(state.runs), "model")]
    if len(state.runs) < len(state.models):
        sizes.append("with repeats")
    # What the answers are comes before how many, since a narrow screen cuts off the end.
    return " · ".join([f"{suite.id} v{suite.version}", *provenance(state), *sizes])


def provenance(state: State) -> list[str]:
    """What a reader must know before taking the scores for those of real models on the real engine."""
    scripted = any(profile.kind is ModelKind.SCRIPTED for profile in state.plan.profiles)
    dialects = {database.source.transpile_from or "" for database in state.plan.databases.values()} - {""}
    return ["scripted answers"] * scripted + [f"transpiled from {dialect}" for dialect in sorted(dialects)]


def spent(state: State) -> float:
    return sum([answer.usage.cost or 0 for row in state.rows.values() for answer in row.answers.values()])
