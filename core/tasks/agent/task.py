"""Holds a case's conversation with an agent, turn by turn, and has a worker judge it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from sqljury.core.domain.agent import Conversation, Response
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.events import Plan
from sqljury.core.domain.model import TAKE_OUR_TOOLS, Column, Request
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.tasks.agent.analyst import Analyst, analysts
from sqljury.core.tasks.agent.hosted import HostedAgent
from sqljury.core.tasks.agent.search import Search
from sqljury.core.tasks.jobs import in_worker, judge_agent
from sqljury.core.tasks.task import Ask, Batch, JudgedBatch
from sqljury.core.tasks.tool_loop import Bounds, ToolLoop
from sqljury.core.workers.pool import Pool


class AgentTask:
    def __init__(self, plan: Plan, pool: Pool) -> None:
        self._plan, self._suite, self._pool = plan, plan.suite, pool
        self._analysts: dict[tuple[object, ...], list[Analyst]] = {}

    def request(self, case: Case, column: Column) -> Request:
        return self._agent(case, column).begin(case.question)

    def analyst_requests(self) -> Iterator[tuple[str, Request]]:
        """What each analyst tool would send, but for the question, which the agent writes."""
        for case in {case.database: case for case in self._suite.cases}.values():
            blank = replace(case, id="", question="(the agent's question)", golds=(), translations=())
            for column in {column.variant: column for column in self._plan.columns}.values():
                for analyst in self._analysts_for(case, column):
                    yield analyst.name, analyst.prompter.request(blank)

    async def answer(self, case: Case, column: Column, ask: Ask) -> Answer:
        agent = self._agent(case, column)
        responses: list[Response] = []
        for turn in case.conversation:
            response, fault = await agent.respond(turn.question, ask)
            responses.append(response)
            if fault or response.stopped:
                break
        sql = responses[0].sql or next((call.sql for call in reversed(responses[0].calls) if call.sql), None)
        split, opaque = (False, agent.opaque) if isinstance(agent, HostedAgent) else (column.split, False)
        return Answer(sql, fault=fault, conversation=Conversation(tuple(responses), split, opaque))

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

    def _agent(self, case: Case, column: Column) -> ToolLoop | HostedAgent:
        suite, kind = self._suite, column.profile.kind
        if kind not in TAKE_OUR_TOOLS:
            return HostedAgent(suite, case, kind, _opening(suite), self._plan.databases[case.database].schema.dialect)
        tools = [*self._analysts_for(case, column), *self._searches]
        return ToolLoop(case, tools, _opening(suite), Bounds(suite.max_rounds), suite.tool_choice)


def _opening(suite: Suite) -> list[dict[str, Any]]:
    return [{"role": "system", "content": suite.instruction}] if suite.instruction else []


TASK = AgentTask
