"""Puts one case to one model, and keeps everything that was said."""

from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.model import Column, Exchange, Reply, Request, Usage
from sqljury.core.domain.suite import Case
from sqljury.core.tasks.task import Ask, Task

if TYPE_CHECKING:
    from sqljury.core.models.caller import Caller


async def answer_case(task: Task, caller: "Caller", case: Case, column: Column) -> tuple[Answer, list[Exchange]]:
    return await answer_with(task, case, column, partial(caller.ask, column.profile))


async def answer_with(task: Task, case: Case, column: Column, source: Ask) -> tuple[Answer, list[Exchange]]:
    exchanges: list[Exchange] = []

    async def ask(request: Request) -> Reply:
        reply = await source(request)
        exchanges.append(Exchange(request, reply))
        return reply

    answer = await task.answer(case, column, ask)
    usages = [exchange.reply.usage for exchange in exchanges if not exchange.reply.fault]
    return replace(answer, usage=total_usage(usages)) if usages else answer, exchanges


def total_usage(usages: list[Usage]) -> Usage:
    """A total with an unknown part is unknown."""
    by_field = ([getattr(usage, field) for usage in usages] for field in Usage.__struct_fields__)
    return Usage(*(None if None in parts else sum(parts) for parts in by_field))
