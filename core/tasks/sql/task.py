"""Asks a model for SQL, and has a worker judge it."""

from typing import TYPE_CHECKING

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.events import Plan
from sqljury.core.domain.model import Column, Request
from sqljury.core.domain.suite import Case
from sqljury.core.tasks.jobs import in_worker, judge_sql
from sqljury.core.tasks.task import Ask, Batch, JudgedBatch
from sqljury.core.workers.pool import Pool

if TYPE_CHECKING:
    from sqljury.core.prompt.build import Prompter


class SqlTask:
    def __init__(self, plan: Plan, pool: Pool) -> None:
        self._plan = plan
        self._pool = pool
        self._prompters: dict[tuple[str, str, bool], Prompter] = {}

    def request(self, case: Case, column: Column) -> Request:
        from sqljury.core.prompt.build import Prompter

        if column.variant not in self._prompters:
            self._prompters[column.variant] = Prompter(self._plan.suite_for(column), self._plan.databases)
        return self._prompters[column.variant].request(case)

    async def answer(self, case: Case, column: Column, ask: Ask) -> Answer:
        from sqljury.core.models.replies.extract import extract_sql

        reply = await ask(self.request(case, column))
        return Answer(extract_sql(reply.text), reply.truncated, reply.fault)

    async def judge(self, batch: Batch) -> JudgedBatch:
        return await in_worker(self._pool, judge_sql, batch)


TASK = SqlTask
