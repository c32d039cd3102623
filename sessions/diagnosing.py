"""Has workers look for repairs and witnesses, and stores what they find."""

from collections.abc import Callable
from functools import partial

from sqljury.core import jobs
from sqljury.core.domain.events import Diagnosed
from sqljury.core.engines.pool import Pool
from sqljury.core.tasks.task import Docket
from sqljury.sessions.driver import Driver
from sqljury.sessions.state import DIAGNOSABLE, Row, State
from sqljury.sessions.together import together


def undiagnosed(state: State, row: Row, model: str, *, lucky: bool) -> bool:
    verdict = row.verdicts.get(model)
    if not state.is_sql or verdict is None or model in row.diagnoses:
        return False
    return verdict.outcome in DIAGNOSABLE or (lucky and verdict.custom_ex)


async def diagnose(driver: Driver, row: Row, model: str, pool: Pool) -> None:
    """Also settles the other models that gave the same SQL."""
    state, answer, verdict = driver.session.state, row.answers[model], row.verdicts[model]
    alike = [other for other, v in row.verdicts.items() if v == verdict and row.answers[other].sql == answer.sql]
    as_of, hearing = state.position, driver.hearing([Docket(row.case, state.rules_for(row.case), {model: answer})])
    search = partial(jobs.in_worker, pool, jobs.diagnose, hearing, verdict)
    found = await driver.data.steady(hearing.databases, pool, search)
    driver.session.record(Diagnosed(as_of, row.case.id, dict.fromkeys(alike, found)))


async def diagnose_all(driver: Driver, pool: Pool, *, lucky: bool, progress: Callable[[int, int], object]) -> None:
    """`progress` is told how many questions are done, and of how many."""
    state = driver.session.state
    rows = [row for row in state.rows.values() if any(undiagnosed(state, row, m, lucky=lucky) for m in state.models)]
    await driver.verify((row.case.database for row in rows), pool)
    queue, done = iter(rows), 0

    async def work() -> None:
        nonlocal done
        for row in queue:
            for model in state.models:
                if undiagnosed(state, row, model, lucky=lucky):
                    await diagnose(driver, row, model, pool)
            done += 1
            progress(done, len(rows))

    await together(*(work() for _ in range(jobs.WORKERS + 1)))
