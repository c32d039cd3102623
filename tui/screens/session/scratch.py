"""Opens the SQL editor on a question of a session, where each query is also judged against the gold."""

from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sqljury.core.config import consent
from sqljury.core.domain.inspection import ShownQuery
from sqljury.core.domain.outcome import Outcome
from sqljury.core.tasks import jobs
from sqljury.sessions.state import GridRow
from sqljury.sessions.wording import turn_name
from sqljury.tui.screens.open_session import OpenSession

if TYPE_CHECKING:
    from sqljury.tui.screens.editor.screen import QueryRun, SqlEditor


def sql_editor(opened: OpenSession, row: GridRow, sql: str, *, saves: bool, browse: bool = False) -> "SqlEditor":
    """Returns the editor for the question's gold if it `saves`, or else for a scratch query."""
    from sqljury.tui.screens.editor.screen import SqlEditor

    database = opened.state.plan.databases[row.case.database]
    opened.runner.pool.start(jobs.JUDGING)
    return SqlEditor(
        f"{turn_name(row)} · {row.case.question}",
        database,
        sql,
        saves=saves,
        judge=partial(_judged, opened, row, is_gold=saves),
        may_connect=consent.is_granted(database.source),
        browse=browse,
    )


async def _judged(opened: OpenSession, row: GridRow, sql: str, *, is_gold: bool) -> "QueryRun":
    from sqljury.tui.screens.editor.screen import QueryRun

    verdict, comparison = await opened.runner.try_query(row, sql)
    if verdict.failure:
        return QueryRun(failure=verdict.failure)
    # A query that only looks around is no answer, and lining it up with the gold would garble it.
    is_paired = any(pairing.by != "position" for pairing in verdict.pairings)
    is_answer = is_paired or verdict.outcome in (Outcome.PASS, Outcome.NEEDS_REVIEW)
    shown = comparison if is_answer else replace(comparison, left=ShownQuery(), pairings=())
    # A new gold is not wrong for differing from the old one.
    return QueryRun(await opened.look(jobs.layout, shown), verdict=None if is_gold else verdict)
