"""Asks a run's models again with a changed context, as a session of its own, and sums up what that changed."""

from collections import Counter
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from sqljury.core.config import consent
from sqljury.core.domain.context import Context
from sqljury.core.domain.events import Part
from sqljury.core.domain.model import Column, ModelKind
from sqljury.core.domain.names import DEFAULT_RULES
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg
from sqljury.core.models.caller import Caller
from sqljury.core.workers.pool import Pool
from sqljury.sessions.improve.learning import Material
from sqljury.sessions.model_files import model_files
from sqljury.sessions.run.runner import Runner
from sqljury.sessions.run.start import PreparedRun
from sqljury.sessions.scores.chance import Share, paired_p
from sqljury.sessions.state import State

_NAME = "lessons"


class TrialResult(NamedTuple):
    before: Share  # by custom EX, of the answers that were judged both times
    after: Share
    fixed: int
    broken: int
    questions: int
    p: float  # by question, since several models' answers to one question are not independent
    left_out: int  # answers that were not judged both times
    undecided: int  # answers of the trial that wait for review, and do not count as passes


def models_to_ask(state: State, material: Material) -> list[Column]:
    """The columns that can be asked again, and have verdicts to compare with."""
    columns = [column for column in material.columns if column.profile.kind is not ModelKind.PREDICTIONS]
    return [one for one in columns if any(row.passed(one.name) is not None for row in state.rows.values())]


async def prepare_trial(runner: Runner, material: Material, context: Context, pool: Pool) -> PreparedRun:
    """A run of the questions set aside or, if there are none, of all. Only the context differs from the session's."""
    state = runner.session.state
    plan, cases = state.plan, tuple(row.case for row in material.held_out or material.rows)
    if not (asked := models_to_ask(state, material)):
        cause = msg("These answers were made elsewhere, so there is no model to ask.")
        raise SqlJuryError(cause, msg("Save the context, and give it to whatever made them."))
    # Starting a run allows its models, and this session may be someone else's.
    consent.require_to_ask(asked, plan)
    names = {case.database for case in cases}
    await runner.verify(names)
    suite = replace(
        plan.suite,
        cases=cases,
        context=context,
        synonyms=plan.suite_for(asked[0]).synonyms,
        rules_off=tuple(sorted(DEFAULT_RULES - state.rules)),
        rules_on=tuple(sorted(state.rules - DEFAULT_RULES)),
    )
    taken = {case.id for case in cases}
    left_out = (*(plan.part.left_out if plan.part else ()), *(case for case in state.rows if case not in taken))
    trial = replace(
        plan,
        suite=suite,
        columns=tuple(replace(column, context="") for column in asked),
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        gated=False,  # these models have answered already
        contexts={},
        synonyms={},
        model_files={one.profile.name: files for one in asked if (files := model_files(one.profile))},
        part=Part(left_out) if left_out else None,
    )
    return PreparedRun(trial, pool, Caller(trial.profiles, runner.functions), name=_NAME)


def result_of(before: State, after: State) -> TrialResult:
    verdicts = [
        (case, before.rows[case].passed(model), row.passed(model))
        for case, row in after.rows.items()
        for model in after.models
    ]
    judged = [(case, was, now) for case, was, now in verdicts if was is not None and now is not None]
    gains: Counter[str] = Counter()
    for case, was, now in judged:
        gains[case] += now - was
    return TrialResult(
        Share(sum(was for _, was, _ in judged), len(judged)),
        Share(sum(now for _, _, now in judged), len(judged)),
        sum(now > was for _, was, now in judged),
        sum(now < was for _, was, now in judged),
        len(gains),
        paired_p(sum(gain > 0 for gain in gains.values()), sum(gain < 0 for gain in gains.values())),
        len(verdicts) - len(judged),
        sum(row.is_undecided(model) for row in after.rows.values() for model in after.models),
    )
