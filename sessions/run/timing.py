"""Times passing answers against their golds, for the metrics that ask for it."""

from functools import partial

from sqljury.core.domain.events import Timed
from sqljury.core.domain.names import TIMED_METRICS
from sqljury.core.workers import jobs
from sqljury.core.workers.pool import Pool
from sqljury.sessions.run.data_watch import DataWatch
from sqljury.sessions.session import Session


async def time_answers(session: Session, pool: Pool, data: DataWatch) -> None:
    """One query at a time, after all else, so that nothing competes with what is being timed."""
    state = session.state
    names = [name for name in state.plan.metrics if name in TIMED_METRICS]
    if not names:
        return
    for row in list(state.rows.values()):
        as_of, case, metrics = state.position, row.case, {}
        measured: dict[tuple[str, str], dict[str, float | None]] = {}
        for model, verdict in [(model, v) for model, v in row.verdicts.items() if names[0] not in v.metrics]:
            scores: dict[str, float | None] = dict.fromkeys(names, 0.0 if verdict.outcome.judged else None)
            if verdict.custom_ex and case.golds:
                pair = case.golds[verdict.gold], row.answers[model].sql or ""
                if pair not in measured:
                    source = state.plan.database(case.database).source
                    timing = partial(jobs.in_worker, pool, jobs.time_answer, source, *pair)
                    measured[pair] = await data.steady([case.database], pool, timing)
                scores = {name: measured[pair][name] for name in names}
            metrics[model] = scores
        if metrics:
            session.record(Timed(as_of, case.id, metrics))
