"""Has workers look for repairs and witnesses, and stores what they find."""

from collections.abc import Callable
from functools import partial

import msgspec

from sqljury.core.domain.events import JUDGE_VERSION, Diagnosed
from sqljury.core.domain.verdict import Diagnosis, Verdict
from sqljury.core.messages import msg
from sqljury.core.printable import printable
from sqljury.core.sql.dialects import billing_server
from sqljury.core.tasks import jobs
from sqljury.core.tasks.task import Batch, CaseAnswers
from sqljury.core.workers.pool import Pool
from sqljury.sessions.run.asking import together
from sqljury.sessions.run.runner import Runner
from sqljury.sessions.state import DIAGNOSABLE, GridRow, State


def undiagnosed(state: State, row: GridRow, model: str, *, lucky: bool, retry: bool = False) -> bool:
    """Whether the answer can be diagnosed, and has not been. With `retry`, a search that failed does not count."""
    verdict, found = row.verdicts.get(model), row.diagnoses.get(model)
    if not state.has.diagnoses or verdict is None or (found and not (retry and found.failed)):
        return False
    if row.case.at(verdict.turn).unanswerable:
        return False
    return verdict.outcome in DIAGNOSABLE or (lucky and verdict.custom_ex)


def billed_by(state: State, row: GridRow, model: str) -> str:
    """The server that would bill the queries of this answer's diagnosis, or "". An SQL error's diagnosis runs none."""
    database, verdict = state.plan.databases.get(row.case.database), row.verdicts.get(model)
    return "" if database is None or (verdict and verdict.failure) else billing_server(database)


async def diagnose(runner: Runner, row: GridRow, model: str, pool: Pool) -> None:
    """Diagnoses it, for every model that gave that SQL."""
    same_turn = [other for other in row.verdicts if row.turn_of(other) == row.turn_of(model)]
    row = row.decisive(model)
    state, answer, verdict = runner.session.state, row.answers[model], row.verdicts[model]
    alike = [other for other in same_turn if row.verdicts[other] == verdict and row.answers[other].sql == answer.sql]
    as_of, batch = (
        state.position,
        runner.batch([CaseAnswers(row.case, state.rules_for(row.case), {model: answer})], model),
    )
    alike = [other for other in alike if state.plan.suite_for(state.columns[other]).synonyms == batch.synonyms]
    if await _is_outdated(runner, row, model):
        sentence = msg("This version of the judge gives another outcome, so rescore the session before diagnosing it.")
        found = Diagnosis(sentence, failed=True)
    else:
        found = await runner.data.steady(batch.databases, pool, partial(_search, pool, batch, verdict))
    runner.session.record(Diagnosed(as_of, row.case.id, dict.fromkeys(alike, found)))


async def _is_outdated(runner: Runner, row: GridRow, model: str) -> bool:
    """Whether an older judge's outcome is not today's. Any edit would seem to repair an answer that passes today."""
    verdict = row.verdicts[model]
    if row.judged_by[model] == JUDGE_VERSION or not verdict.result:
        return False
    today, _ = await runner.try_query(row, row.answers[model].sql or "", model)
    return today.outcome is not verdict.outcome


async def _search(pool: Pool, batch: Batch, verdict: Verdict) -> Diagnosis:
    try:
        found = await jobs.in_worker(pool, jobs.diagnose, batch, verdict)
        msgspec.json.encode(found)  # a cell that it quotes may not be valid text
    except Exception as error:  # noqa: BLE001 - a diagnosis is an extra, and no fault in one may end the app
        cause = printable(f"{type(error).__name__}: {error}".partition("\n")[0][:300])
        sentence = msg("The diagnosis failed, which does not affect the verdict. {why}", why=cause)
        return Diagnosis(sentence, failed=True)
    return found


async def diagnose_all(runner: Runner, pool: Pool, *, lucky: bool, progress: Callable[[int, int], object]) -> None:
    """Diagnoses each answer. `progress` is told the questions done, and in all."""
    state = runner.session.state
    is_wanted = partial(undiagnosed, state, lucky=lucky, retry=True)
    rows = [row for row in state.rows.values() if any(is_wanted(row, model) for model in state.models)]
    progress(0, len(rows))
    await runner.verify((row.case.database for row in rows), pool)
    queue, done = iter(rows), 0

    async def work() -> None:
        nonlocal done
        for row in queue:
            for model in state.models:
                if is_wanted(row, model):
                    await diagnose(runner, row, model, pool)
            done += 1
            progress(done, len(rows))

    with runner.session.store.appending_many():
        await together(*(work() for _ in range(jobs.WORKERS + 1)))
