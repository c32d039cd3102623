"""What the main process has its workers do.

A job is sent by name, so both processes import this module. Each job imports what it needs when it runs,
which keeps sqlglot and the engines out of the main process.
"""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar, TypeVarTuple

from sqljury.core.workers.capacity import most_workers

if TYPE_CHECKING:
    from sqljury.core.domain.database import Database, Source, TableInfo
    from sqljury.core.domain.inspection import CommonValue, Comparison, Layout
    from sqljury.core.domain.table import QueryFailure, Table
    from sqljury.core.domain.verdict import Diagnosis, Verdict
    from sqljury.core.messages import Words
    from sqljury.core.sqldiff.records import SqlDiff
    from sqljury.core.tasks.task import Batch, JudgedBatch
    from sqljury.core.workers.pool import Pool

    _Rows = tuple[Table, int, str]

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

WORKERS = min(most_workers(), 4)  # for a session, whose workers all start at once

# For Pool.start, so that workers import these while the main process is still busy.
JUDGING = "sqljury.core.tasks.sql.judging"
INSPECTING = "sqljury.core.tasks.sql.inspecting"


async def in_worker(pool: "Pool", job: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    import asyncio

    return await asyncio.wrap_future(pool.submit(job, *arguments))


def _job(module: str, function: str) -> Callable[..., Any]:
    return partial(_call, f"sqljury.core.{module}", function)


def _call(module: str, function: str, *arguments: object) -> Any:
    return getattr(import_module(module), function)(*arguments)


describe: "Callable[[Source], Database]" = _job("engines.connect", "describe")
has_changed: "Callable[[Database, list[str]], bool]" = _job("engines.connect", "has_changed")
judge_sql: "Callable[[Batch], JudgedBatch]" = _job("tasks.sql.judging", "judge_batch")
judge_one: "Callable[[Batch], tuple[Verdict, Comparison]]" = _job("tasks.sql.judging", "judge_one")
time_answer: "Callable[[Source, str, str], dict[str, float | None]]" = _job("metrics.ves", "time_answer")
diagnose: "Callable[[Batch, Verdict], Diagnosis]" = _job("tasks.sql.diagnosing", "diagnose_answer")
diff: "Callable[[Comparison, bool], SqlDiff]" = _job("tasks.sql.inspecting", "diff_of")
layout: "Callable[[Comparison], Layout]" = _job("tasks.sql.inspecting", "layout_of")
tables: "Callable[[Comparison], tuple[Table | None, Table | None]]" = _job("tasks.sql.inspecting", "tables_of")
count_step: "Callable[[Database, str], int | QueryFailure]" = _job("tasks.sql.browsing", "count_step")
rows_of_step: "Callable[[Database, str], tuple[Layout, bool] | QueryFailure]"
rows_of_step = _job("tasks.sql.browsing", "rows_of_step")
count_rows: "Callable[[Database, TableInfo], int | QueryFailure]" = _job("tasks.sql.browsing", "count_rows")
common_values: "Callable[[Database, TableInfo, str], list[CommonValue] | QueryFailure]"
common_values = _job("tasks.sql.browsing", "common_values")
locate_error: "Callable[[str, Words], int | None]" = _job("diagnose.errors", "locate_error")
judge_agent: "Callable[[Batch], JudgedBatch]" = _job("tasks.agent.judging", "judge_batch")
run_for_analyst: "Callable[[Database, tuple[TableInfo, ...], str, int], _Rows | QueryFailure]"
run_for_analyst = _job("tasks.sql.tried_queries", "run_for_analyst")
run_exploring: "Callable[[Database, tuple[TableInfo, ...], str, int, int], tuple[_Rows | QueryFailure, float]]"
run_exploring = _job("tasks.sql.tried_queries", "run_exploring")
