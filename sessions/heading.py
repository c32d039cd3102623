"""A session in one line."""

from sqljury.core.domain.cells import counted
from sqljury.core.domain.model import ModelKind
from sqljury.sessions.state import State


def heading(state: State) -> str:
    plan = state.plan
    parts = [f"{plan.suite.id} v{plan.suite.version}"]
    # What the answers are comes before how many, since a narrow screen cuts off the end.
    if any(profile.kind is ModelKind.SCRIPTED for profile in plan.models):
        parts.append("scripted answers")
    if dialects := {database.source.transpile_from for database in plan.databases.values()} - {None}:
        parts.append(f"transpiled from {dialects.pop()}")
    return " · ".join([*parts, counted(len(state.rows), "question"), counted(len(state.models), "model")])


def spent(state: State) -> float:
    return sum([answer.usage.cost or 0 for row in state.rows.values() for answer in row.answers.values()])
