"""Asks a model for SQL, and has a worker judge it."""

from functools import cached_property
from typing import TYPE_CHECKING

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.events import Plan
from sqljury.core.domain.model import Profile, Request
from sqljury.core.domain.suite import Case
from sqljury.core.tasks.task import Ask, Batch, JudgedBatch
from sqljury.core.workers.jobs import in_worker, judge_sql
from sqljury.core.workers.pool import Pool

if TYPE_CHECKING:
    from sqljury.core.prompt.build import Prompter


class SqlTask:
    def __init__(self, plan: Plan, pool: Pool) -> None:
        self._plan = plan
        self._pool = pool

    @cached_property
    def _prompter(self) -> "Prompter":
        from sqljury.core.prompt.build import Prompter

        return Prompter(self._plan.suite, self._plan.databases)

    def request(self, case: Case) -> Request:
        return self._prompter.request(case)

    async def answer(self, case: Case, profile: Profile, ask: Ask) -> Answer:
        from sqljury.core.models.replies.extract import extract_sql

        reply = await ask(self.request(case))
        return Answer(extract_sql(reply.text), reply.truncated, reply.fault)

    async def judge(self, batch: Batch) -> JudgedBatch:
        return await in_worker(self._pool, judge_sql, batch)


TASK = SqlTask
