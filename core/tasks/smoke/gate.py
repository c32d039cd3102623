"""What a model must show before a run is spent on it."""

import asyncio
from functools import partial

from msgspec.structs import replace

from sqljury.core.domain.events import Plan
from sqljury.core.domain.model import Fault, FaultKind, ModelKind, Profile
from sqljury.core.domain.suite import Case
from sqljury.core.messages import msg
from sqljury.core.models.caller import Caller
from sqljury.core.tasks.smoke.finding import of_fault

_LONGEST_BODY = 2000


async def shortfall(plan: Plan, profile: Profile, caller: Caller) -> Fault | None:
    """Why the model is held back, or None to let it through."""
    if fault := await caller.served(profile):
        # A smoke run is the check itself, and its verdicts say where to look.
        return fault if plan.suite.has.endpoint_checks else replace(fault, message=of_fault(fault).sentence)
    # The tasks test a chat endpoint. A function, a script or a hosted agent has none to be wrongly started.
    cases = plan.suite.requires if profile.kind is ModelKind.LITELLM else ()
    faults = await asyncio.gather(*(_failure(case, profile, caller) for case in cases))
    return next(filter(None, faults), None)


async def _failure(case: Case, profile: Profile, caller: Caller) -> Fault | None:
    from sqljury.core.tasks.smoke.scoring import finding_of, raw_reply
    from sqljury.core.tasks.smoke.task import attempt

    answer = await attempt(case, partial(caller.ask, profile))
    finding = finding_of(case.smoke, answer) if case.smoke else None
    if finding is None:
        return None
    if answer.fault:
        # Only a model that was reached is held back.
        if answer.fault.kind is not FaultKind.REJECTED:
            return replace(answer.fault, message=finding.sentence)
        return replace(answer.fault, message=msg("held back: {why}", why=finding.sentence), held_back=True)
    message = msg("held back: it failed the smoke task {task}: {why}", task=case.id, why=finding.sentence)
    return Fault(FaultKind.REJECTED, message, body=raw_reply(answer)[:_LONGEST_BODY], held_back=True)
