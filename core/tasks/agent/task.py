"""Holds a case's conversation with an agent, and has a worker judge it."""

from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from sqljury.core.domain.agent import LOOPED, Conversation, Response
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.events import Plan
from sqljury.core.domain.model import ModelKind, Profile, Request
from sqljury.core.domain.suite import Case
from sqljury.core.tasks.agent.hosted import Hosted
from sqljury.core.tasks.agent.loop import Loop
from sqljury.core.tasks.agent.tools import Analyst, Search, analysts
from sqljury.core.tasks.task import Ask, Batch, JudgedBatch
from sqljury.core.workers.jobs import in_worker, judge_agent
from sqljury.core.workers.pool import Pool


class AgentTask:
    def __init__(self, plan: Plan, pool: Pool) -> None:
        self._plan, self._suite, self._pool = plan, plan.suite, pool
        self._analysts: dict[tuple[str, bool], list[Analyst]] = {}

    def request(self, case: Case) -> Request:
        return self._loop(case, self._suite.semantic_models == "split").begin(case.question)

    def analyst_requests(self) -> Iterator[tuple[str, Request]]:
        """What each analyst tool would send, but for the question, which the agent writes."""
        suite = self._suite
        splits = [True] if suite.semantic_models == "split" else [False, True] if suite.split_for else [False]
        for case in {case.database: case for case in suite.cases}.values():
            blank = replace(case, id="", question="(the agent's question)", golds=(), translations=())
            for split in splits:
                for analyst in analysts(suite, self._plan.database(case.database), self._pool, split):
                    yield analyst.name, analyst.prompter.request(blank)

    async def answer(self, case: Case, profile: Profile, ask: Ask) -> Answer:
        suite, looped = self._suite, profile.kind in LOOPED
        split = looped and (suite.semantic_models == "split" or profile.name in suite.split_for)
        agent = self._loop(case, split) if looped else Hosted(suite, case)
        responses: list[Response] = []
        for turn in case.conversation:
            response, fault = await agent.respond(turn.question, ask)
            responses.append(response)
            if fault or response.stopped:
                break
        sql = next((call.sql for call in reversed(responses[0].calls) if call.sql), None)
        opaque = not looped and profile.kind is not ModelKind.CORTEX
        return Answer(sql, fault=fault, conversation=Conversation(tuple(responses), split, opaque))

    async def judge(self, batch: Batch) -> JudgedBatch:
        return await in_worker(self._pool, judge_agent, batch)

    @cached_property
    def _searches(self) -> list[Search]:
        return list(map(Search, self._suite.collections))

    def _loop(self, case: Case, split: bool) -> Loop:
        if (key := (case.database, split)) not in self._analysts:
            self._analysts[key] = analysts(self._suite, self._plan.database(case.database), self._pool, split)
        return Loop(self._suite, case, [*self._analysts[key], *self._searches])


TASK = AgentTask
