"""Puts one case to one model, and keeps everything that was said."""

from msgspec.structs import replace

from sqljury.core.domain.agent import Call
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.events import Plan
from sqljury.core.domain.model import Column, Exchange, Fault, FaultKind, Reply, Request, Usage
from sqljury.core.domain.suite import Case
from sqljury.core.errors import SqlJuryError
from sqljury.core.tasks.task import Ask, Task
from sqljury.core.workers.pool import Pool


async def run_own_sql(plan: Plan, pool: Pool, case: Case, column: Column, sql: str) -> Call | Fault:
    """Runs a function's query, held to the tables that the case shows, and to the columns that an analyst reads."""
    from sqljury.core.prompt.scope import visible_schema
    from sqljury.core.tasks.agent.analyst import analysts
    from sqljury.core.tasks.sandbox import Sandbox

    suite, database = plan.suite_for(column), plan.database(case.database)
    try:
        tables = visible_schema(suite.context, case, database.schema).tables
        if suite.has.tools and (merged := analysts(suite, database, pool, split=False)):
            shown = {(table.namespace, table.name) for table in tables}
            tables = tuple(table for table in merged[0].readable if (table.namespace, table.name) in shown)
        found = await Sandbox(database, tables, pool).run(sql)
    except SqlJuryError as error:
        return Fault(FaultKind.SERVER, error.words)
    return found.fault or found.call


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
