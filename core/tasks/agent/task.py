"""Holds a case's conversation with an agent, turn by turn, and has a worker judge it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import msgspec
from msgspec.structs import replace

from sqljury.core.domain.agent import Call, Conversation, Need, Response
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.events import Plan
from sqljury.core.domain.model import LOOPED, Column, Fault, ModelKind, Request
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.messages import msg
from sqljury.core.models.replies.reasoning import without_reasoning
from sqljury.core.tasks.agent.tools import Analyst, Search, analysts
from sqljury.core.tasks.jobs import in_worker, judge_agent
from sqljury.core.tasks.task import Ask, Batch, JudgedBatch
from sqljury.core.tasks.tool_loop import ToolLoop
from sqljury.core.workers.pool import Pool


class AgentTask:
    def __init__(self, plan: Plan, pool: Pool) -> None:
        self._plan, self._suite, self._pool = plan, plan.suite, pool
        self._analysts: dict[tuple[object, ...], list[Analyst]] = {}

    def request(self, case: Case, column: Column) -> Request:
        return self._loop(case, column).begin(case.question)

    def analyst_requests(self) -> Iterator[tuple[str, Request]]:
        """What each analyst tool would send, but for the question, which the agent writes."""
        for case in {case.database: case for case in self._suite.cases}.values():
            blank = replace(case, id="", question="(the agent's question)", golds=(), translations=())
            for column in {column.variant: column for column in self._plan.columns}.values():
                for analyst in self._analysts_for(case, column):
                    yield analyst.name, analyst.prompter.request(blank)

    async def answer(self, case: Case, column: Column, ask: Ask) -> Answer:
        looped = column.profile.kind in LOOPED
        agent = self._loop(case, column) if looped else HostedAgent(self._plan.suite_for(column), case)
        responses: list[Response] = []
        for turn in case.conversation:
            response, fault = await agent.respond(turn.question, ask)
            responses.append(response)
            if fault or response.stopped:
                break
        sql = next((call.sql for call in reversed(responses[0].calls) if call.sql), None)
        opaque = not looped and column.profile.kind is not ModelKind.CORTEX
        return Answer(sql, fault=fault, conversation=Conversation(tuple(responses), looped and column.split, opaque))

    async def judge(self, batch: Batch) -> JudgedBatch:
        return await in_worker(self._pool, judge_agent, batch)

    @cached_property
    def _searches(self) -> list[Search]:
        return list(map(Search, self._suite.collections))

    def _analysts_for(self, case: Case, column: Column) -> list[Analyst]:
        if (key := (case.database, column.variant)) not in self._analysts:
            suite, database = self._plan.suite_for(column), self._plan.database(case.database)
            self._analysts[key] = analysts(suite, database, self._pool, column.split)
        return self._analysts[key]

    def _loop(self, case: Case, column: Column) -> ToolLoop:
        suite, tools = self._suite, [*self._analysts_for(case, column), *self._searches]
        return ToolLoop(case, tools, _opening(suite), suite.max_rounds, suite.tool_choice)


def _opening(suite: Suite) -> list[dict[str, Any]]:
    return [{"role": "system", "content": suite.instruction}] if suite.instruction else []


class HostedAgent:
    """One conversation with an agent that runs its own tools: a Cortex agent, or the user's function or endpoint."""

    def __init__(self, suite: Suite, case: Case) -> None:
        self._suite, self._case = suite, case
        self._messages = _opening(suite)
        # A search goes by its collection's name, with or without the prefix, in any case.
        tools = {collection.name: Need(collection.name).tool(split=False) for collection in suite.collections}
        self._searches = {name.casefold(): tool for short, tool in tools.items() for name in (short, tool)}

    async def respond(self, question: str, ask: Ask) -> tuple[Response, Fault | None]:
        self._messages.append({"role": "user", "content": question})
        case = self._case
        reply = await ask(Request(tuple(self._messages), (), self._suite.tool_choice, case.id, question, case.database))
        text = without_reasoning(reply.text).strip()
        self._messages.append({"role": "assistant", "content": text})
        calls = [msgspec.json.decode(call.arguments, type=Call) for call in reply.tool_calls]
        named = tuple(replace(call, tool=self._searches.get(call.tool.casefold(), call.tool)) for call in calls)
        return Response(named, text, "" if text else msg("the reply is empty")), reply.fault


TASK = AgentTask
