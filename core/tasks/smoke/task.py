"""Puts a smoke task to a model. Scoring is quick and runs nothing, so it needs no worker."""

from msgspec.structs import replace

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.events import Plan, Ruling
from sqljury.core.domain.model import Column, Request
from sqljury.core.domain.smoke import Attempt, SmokeCheck
from sqljury.core.domain.suite import Case
from sqljury.core.tasks.smoke.finding import refuses_tools
from sqljury.core.tasks.smoke.scoring import verdict_of
from sqljury.core.tasks.task import Ask, Batch, JudgedBatch
from sqljury.core.workers.pool import Pool


class SmokeTask:
    def __init__(self, plan: Plan, pool: Pool) -> None:
        pass

    def request(self, case: Case, column: Column) -> Request:
        return _request(case)

    async def answer(self, case: Case, column: Column, ask: Ask) -> Answer:
        return await attempt(case, ask)

    async def judge(self, batch: Batch) -> JudgedBatch:
        rulings = [
            Ruling(waiting.case.id, {model: verdict_of(waiting.case.smoke, a) for model, a in waiting.answers.items()})
            for waiting in batch.case_answers
        ]
        return JudgedBatch(rulings, {})


async def attempt(case: Case, ask: Ask) -> Answer:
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


TASK = SmokeTask
