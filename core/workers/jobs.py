"""What the main process has its workers do.

A job is sent by name, so both processes import this module. Each job imports what it needs when it runs,
which keeps sqlglot and the engines out of the main process.
"""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar, TypeVarTuple

if TYPE_CHECKING:
    from sqljury.core.domain.database import Database, Source, TableInfo
    from sqljury.core.domain.inspection import Comparison, Layout
    from sqljury.core.domain.table import QueryFailure, Table
    from sqljury.core.domain.verdict import Diagnosis, Verdict
    from sqljury.core.sqldiff.records import SqlDiff
    from sqljury.core.tasks.task import Batch, JudgedBatch
    from sqljury.core.workers.pool import Pool

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

WORKERS = min(os.cpu_count() or 1, 4)

# For Pool.start, so that workers import these while the main process is still busy.
JUDGING = "sqljury.core.tasks.sql.judging"
INSPECTING = "sqljury.core.tasks.sql.inspecting"


async def in_worker(pool: "Pool", job: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    import asyncio

    return await asyncio.wrap_future(pool.submit(job, *arguments))


def describe(source: "Source") -> "Database":
    from sqljury.core.engines.connect import describe

    return describe(source)


def has_changed(database: "Database", queries: list[str]) -> bool:
    from sqljury.core.engines.connect import has_changed

    return has_changed(database, queries)


def judge_sql(batch: "Batch") -> "JudgedBatch":
    from sqljury.core.tasks.sql.judging import judge_batch

    return judge_batch(batch)


def judge_one(batch: "Batch") -> "tuple[Verdict, Comparison]":
    from sqljury.core.tasks.sql.judging import judge_one

    return judge_one(batch)


def time_answer(source: "Source", gold: str, answer: str) -> dict[str, float | None]:
    from sqljury.core.metrics.ves import time_answer

    return time_answer(source, gold, answer)


def diagnose(batch: "Batch", verdict: "Verdict") -> "Diagnosis":
    from sqljury.core.tasks.sql.diagnosing import diagnose_answer

    return diagnose_answer(batch, verdict)


def diff(comparison: "Comparison", as_written: bool) -> "SqlDiff":
    from sqljury.core.tasks.sql.inspecting import diff_of

    return diff_of(comparison, as_written)


def layout(comparison: "Comparison") -> "Layout":
    from sqljury.core.tasks.sql.inspecting import layout_of

    return layout_of(comparison)


def tables(comparison: "Comparison") -> "tuple[Table | None, Table | None]":
    from sqljury.core.tasks.sql.inspecting import tables_of

    return tables_of(comparison)


def judge_agent(batch: "Batch") -> "JudgedBatch":
    from sqljury.core.tasks.agent.judging import judge_batch

    return judge_batch(batch)


def run_confined(
    database: "Database", tables: "tuple[TableInfo, ...]", sql: str, most: int
) -> "tuple[Table, int, str] | QueryFailure":
    from sqljury.core.tasks.agent.confine import run_confined

    return run_confined(database, tables, sql, most)
