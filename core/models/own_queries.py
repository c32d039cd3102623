"""The `run_sql` that is handed to the user's function, and the steps that its calls become."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any, NamedTuple

from msgspec.structs import replace

from sqljury.core.domain.agent import RUN_SQL, Call
from sqljury.core.domain.model import Fault, Reply
from sqljury.core.messages import Words, english, msg

MOST_QUERIES = 50  # for one request

RunSql = Callable[[str], Awaitable[Call | Fault]]
# Runs SQL for the request in hand. It is no part of the request, which is stored and sent to endpoints.
SQL_RUNNER: ContextVar[RunSql | None] = ContextVar("SQL_RUNNER", default=None)


class Query(NamedTuple):
    """SQL that a function's process asks its parent to run."""

    number: int
    sql: str


class OwnQueries:
    """One request's queries. It is made on the loop that asks, and `run` may be called from any other thread."""

    def __init__(self) -> None:
        self._loop, self._runner = asyncio.get_running_loop(), SQL_RUNNER.get()
        self._queries: list[Future[Call | Fault]] = []
        self._is_over = False

    def run(self, sql: str) -> dict[str, Any]:
        return _as_dict(self._start(sql).result())

    async def run_async(self, sql: str) -> dict[str, Any]:
        return _as_dict(await asyncio.wrap_future(self._start(sql)))

    def close(self) -> None:
        self._is_over = True
        for query in self._queries:
            query.cancel()

    def added_to(self, reply: Reply) -> Reply:
        """The reply with the queries among its steps. One that it reports too keeps that place."""
        ended = [query.result() for query in self._queries if query.done() and not query.cancelled()]
        unplaced, reported = [one for one in ended if isinstance(one, Call)], []
        for step in reply.steps or ():
            if same := next((call for call in unplaced if call.sql == step.sql), None):
                unplaced.remove(same)
            reported.append(replace(same, tool=step.tool, input=step.input) if same else step)
        lost = next((one for one in ended if isinstance(one, Fault)), None)
        return replace(reply, steps=(*unplaced, *reported), fault=lost or reply.fault)

    def _start(self, sql: str) -> Future[Call | Fault]:
        if self._is_over:
            raise RuntimeError(str(msg("run_sql was called after its question was answered or had timed out.")))
        if self._runner is None:
            return _refused(msg("this suite has no database"))
        if not isinstance(sql, str):
            return _refused(msg("run_sql takes SQL as text"))
        if len(self._queries) >= MOST_QUERIES:
            return _refused(msg("no more than {most} queries are run for one question", most=MOST_QUERIES))
        query = asyncio.run_coroutine_threadsafe(
            _awaited(self._runner, sql.encode(errors="replace").decode()), self._loop
        )
        self._queries.append(query)
        return query


async def _awaited(runner: RunSql, sql: str) -> Call | Fault:
    return await runner(sql)


def _refused(why: Words) -> Future[Call | Fault]:
    future: Future[Call | Fault] = Future()
    future.set_result(Call(RUN_SQL, "", error=why))
    return future


def _as_dict(found: Call | Fault) -> dict[str, Any]:
    """An error is returned, since one that was raised and not caught would leave the question out of the score."""
    call = Call(RUN_SQL, "", error=found.message) if isinstance(found, Fault) else found
    rows = list(map(list, call.rows))
    return {
        "columns": list(call.columns),
        "rows": rows,
        "row_count": call.row_count,
        "has_more": call.has_more,
        "error": english(call.error) or None,
    }
