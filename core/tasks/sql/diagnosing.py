"""In a worker: looks for the repair of a wrong answer, or a witness against a passing one."""

import math

from sqljury.core.compare.judge import flags
from sqljury.core.compare.result import Result, Run
from sqljury.core.compare.settings import Settings
from sqljury.core.diagnose.errors import explain_error
from sqljury.core.diagnose.evidence.edits import may_match_by_chance
from sqljury.core.diagnose.evidence.search import find_evidence
from sqljury.core.diagnose.repair.report import diagnosis_of
from sqljury.core.diagnose.repair.search import find_repairs
from sqljury.core.diagnose.witness.search import find_witness, is_refutable
from sqljury.core.domain.gold import Gold, queries_in
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.domain.verdict import Diagnosis, Verdict
from sqljury.core.engines.connect import connect
from sqljury.core.messages import Words, msg
from sqljury.core.tasks.sql.results import DatabaseLostError, QueryRunner, at_one_moment
from sqljury.core.tasks.task import Batch
from sqljury.core.workers.guard import Fatal, guarded

# An edited query's time limit. A warehouse may queue it or wake up for it, however quickly it gave the gold.
_TIMES_AS_LONG = 20
_LEAST_SECONDS, _LEAST_SECONDS_ON_A_SERVER = 3, 15
_MOST_ROWS_KEPT = 1000
_REPAIRS_TESTED = 3  # on other rows, where several pass on these


def diagnose_answer(batch: Batch, verdict: Verdict) -> Diagnosis:
    """Explains the error, finds the repair or finds a witness, for a batch of one case with one answer."""
    (waiting,) = batch.case_answers
    (answer,) = waiting.answers.values()
    case, sql = waiting.case, answer.sql or ""
    database = batch.databases[case.database]
    settings = Settings.of(database, waiting.rules, batch.synonyms, case.ordered, case.asked_so_far)
    try:
        with guarded(f"diagnosing {case.golds} {sql}", database.source.limits):
            if verdict.failure:
                return explain_error(sql, verdict.failure, database.schema)
            if verdict.outcome is Outcome.PASS:
                return find_witness(
                    _for_witnesses(case.golds), sql, connect(database.source), database.source, settings
                )
            with at_one_moment(database) as results:
                return repair_of(case.golds, sql, results, settings)
    except Fatal as fatal:
        return Diagnosis(msg("The diagnosis was stopped. {why}", why=fatal.failure.first_line), failed=True)


def repair_of(golds: tuple[Gold, ...], sql: str, results: QueryRunner, settings: Settings) -> Diagnosis:
    wanted = [gold for gold in (_result(results, gold) for gold in golds) if gold is not None]
    answer, source = _result(results, sql), results.database.source
    if answer is None or not wanted:
        return Diagnosis(msg("The answer or its gold no longer runs."), failed=True)
    run = _runner_for_candidates(results, (*golds, sql), rows=max(map(len, (*wanted, answer))))
    repairs = find_repairs(wanted, answer, settings, run)
    if not repairs:
        return find_evidence(wanted, answer, settings, run)
    # A repair can pass by coincidence, as any answer can.
    doubts = [_doubt(gold, answer) for gold in wanted]
    for repair in repairs[:_REPAIRS_TESTED]:
        if not is_refutable(_for_witnesses(golds), repair.sql, connect(source), source, settings):
            return diagnosis_of(repair, msg("which proves little: {why}", why=doubts[0]) if all(doubts) else "")
    return diagnosis_of(repairs[0], msg("though other rows would still fail it"))


def _doubt(gold: Result, answer: Result) -> Words:
    """Why to match this gold would prove little. A table cannot be tried on other rows, so it has to be detailed."""
    if not gold:
        return msg("the gold's result is empty")
    if not gold.sql and may_match_by_chance(gold, answer):
        return msg("so small a table can match by chance")
    return next(flags(gold, None), "")


def _for_witnesses(golds: tuple[Gold, ...]) -> tuple[str, ...]:
    """The golds' queries, or none if one is a table: nobody knows what it would hold for other rows."""
    queries = queries_in(golds)
    return queries if len(queries) == len(golds) else ()


def _runner_for_candidates(results: QueryRunner, queries: tuple[Gold, ...], rows: int) -> Run:
    """Runs edited queries within generous limits, which are there for one that is a cross join by accident."""
    least = _LEAST_SECONDS_ON_A_SERVER if results.database.source.is_url else _LEAST_SECONDS
    seconds = least * max(1, math.ceil(_TIMES_AS_LONG * max(map(results.seconds, queries)) / least))
    candidates = results.within(seconds, rows=1000 + 100 * rows)
    known: dict[str, Table | QueryFailure] = {}  # the search for evidence asks again for much that was tried

    def run(sql: str) -> Table | QueryFailure:
        if sql in known:
            return known[sql]
        found = candidates.afresh(sql)
        if isinstance(found, QueryFailure) and found.outcome is Outcome.DATABASE_ERROR:
            raise DatabaseLostError(found)
        if isinstance(found, QueryFailure):
            return known.setdefault(sql, found)
        return known.setdefault(sql, found.table) if len(found) <= _MOST_ROWS_KEPT else found.table

    return run


def _result(results: QueryRunner, sql: Gold) -> Result | None:
    found = results.get(sql)
    if isinstance(found, QueryFailure) and found.outcome is Outcome.DATABASE_ERROR:
        raise DatabaseLostError(found)  # which says nothing of whether there is a repair
    return found if isinstance(found, Result) else None
