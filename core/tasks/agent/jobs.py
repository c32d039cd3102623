"""What an agent's task has the workers do. As in core/jobs.py, each job imports what it needs when it runs."""

from sqljury.core.domain.database import Database, TableInfo
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.tasks.task import Findings, Hearing


def run_query(
    database: Database, tables: tuple[TableInfo, ...], sql: str, most: int
) -> tuple[Table, int, str] | QueryFailure:
    from sqljury.core.tasks.agent.confine import run_confined

    return run_confined(database, tables, sql, most)


def judge_agent(hearing: Hearing) -> Findings:
    from sqljury.core.tasks.agent.judging import judge_hearing

    return judge_hearing(hearing)
