"""Puts smoke tasks to a model, as a run of their own or as the gate before another. Scoring needs no worker."""

import asyncio
from functools import partial

from msgspec.structs import replace

from sqljury.core.domain.answer import Answer, Attempt
from sqljury.core.domain.events import Plan, Ruling
from sqljury.core.domain.model import Column, Fault, FaultKind, ModelKind, Profile, Request
from sqljury.core.domain.suite import Case, SmokeCheck
from sqljury.core.messages import msg
from sqljury.core.models.caller import Caller
from sqljury.core.tasks.smoke.failure import of_fault, refuses_tools
from sqljury.core.tasks.smoke.scoring import failure_of, raw_reply, verdict_of
from sqljury.core.tasks.task import Ask, Batch, JudgedBatch
from sqljury.core.workers.pool import Pool

_LONGEST_BODY = 2000


class SmokeTask:
    def __init__(self, plan: Plan, pool: Pool) -> None:
        pass

    def request(self, case: Case, column: Column) -> Request:
        return _request(case)

    async def answer(self, case: Case, column: Column, ask: Ask) -> Answer:
        return await _attempt(case, ask)

    async def judge(self, batch: Batch) -> JudgedBatch:
        rulings = [
            Ruling(waiting.case.id, {model: verdict_of(waiting.case.smoke, a) for model, a in waiting.answers.items()})
            for waiting in batch.case_answers
        ]
        return JudgedBatch(rulings, {})


async def _attempt(case: Case, ask: Ask) -> Answer:
    request = _request(case)
    reply, saw_tools = await ask(request), None
    if reply.fault and not (request.tools and refuses_tools(reply.fault)):
        return Answer(fault=reply.fault)
    if request.tools and not reply.tool_calls and not reply.truncated and reply.usage.input_tokens:
        # A server that drops the tools says nothing of it, but its count of the prompt's tokens tells.
        bare = await ask(replace(request, tools=(), tool_choice=None))
        saw_tools = reply.usage.input_tokens > bare.usage.input_tokens if bare.usage.input_tokens else None
    return Answer(truncated=reply.truncated, attempt=Attempt(reply, saw_tools))


def _request(case: Case) -> Request:
    check = case.smoke or SmokeCheck("")
    said = (("system", check.system), ("user", case.question))
    messages = tuple({"role": role, "content": content} for role, content in said if content)
    return Request(messages, check.tools, check.tool_choice, case=case.id, question=case.question)


async def why_held_back(plan: Plan, profile: Profile, caller: Caller) -> Fault | None:
    """The smoke gate: why no run should be spent on the model, or None to let it through."""
    if fault := await caller.served(profile):
        # A smoke run is the check itself, and its verdicts say where to look.
        return fault if plan.suite.has.endpoint_checks else replace(fault, message=of_fault(fault).sentence)
    # The tasks test a chat endpoint. A function, a script or a hosted agent has none to be wrongly started.
    cases = plan.suite.requires if profile.kind is ModelKind.LITELLM else ()
    faults = await asyncio.gather(*(_fault_at(case, profile, caller) for case in cases))
    return next(filter(None, faults), None)


async def _fault_at(case: Case, profile: Profile, caller: Caller) -> Fault | None:
    answer = await _attempt(case, partial(caller.ask, profile))
    failure = failure_of(case.smoke, answer) if case.smoke else None
    if failure is None:
        return None
    if answer.fault:
        # Only a model that was reached is held back.
        if not answer.fault.is_refusal:
            return replace(answer.fault, message=failure.sentence)
        return replace(answer.fault, message=msg("held back: {why}", why=failure.sentence), held_back=True)
    message = msg("held back: it failed the smoke task {task}: {why}", task=case.id, why=failure.sentence)
    return Fault(FaultKind.REJECTED, message, body=raw_reply(answer)[:_LONGEST_BODY], held_back=True)


TASK = SmokeTask
