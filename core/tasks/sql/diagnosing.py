"""In a worker: looks for the repair of a wrong answer, or a witness against a passing one."""

import math
from itertools import chain, islice

from sqljury.core.compare.judge import flags
from sqljury.core.compare.result import Result, Run
from sqljury.core.compare.settings import Settings
from sqljury.core.diagnose.errors import explain_error
from sqljury.core.diagnose.evidence.edits import LEAST_DETAIL, detail_lacking, may_match_by_chance
from sqljury.core.diagnose.evidence.search import find_evidence
from sqljury.core.diagnose.repair.report import diagnosis_of
from sqljury.core.diagnose.repair.search import Candidate, find_repairs, rows_read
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
_REPAIRS_TESTED = 3  # on other rows, where several pass on these
_MANY_ROWS = 100  # among fewer, two conditions often pick the same rows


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
    wanted = [gold for gold in (_result(results, gold) for gold in golds) if isinstance(gold, Result)]
    answer, source = _result(results, sql), results.database.source
    if not isinstance(answer, Result) or not wanted:
        return Diagnosis(msg("The answer or its gold no longer runs."), failed=True)
    run = _runner_for_candidates(results, (*golds, sql), rows=max(map(len, (*wanted, answer))))
    repairs = find_repairs(wanted, answer, settings, run)
    if not (best := next(repairs, None)):
        return find_evidence(wanted, answer, settings, run)
    needs_test = _needs_other_rows(wanted, answer, best, run)
    doubts = [_doubt(gold, answer) for gold in wanted]
    for repair in islice(chain([best], repairs), _REPAIRS_TESTED):
        if not needs_test or not is_refutable(_for_witnesses(golds), repair.sql, connect(source), source, settings):
            return diagnosis_of(repair, msg("which proves little: {why}", why=doubts[0]) if all(doubts) else "")
    return diagnosis_of(best, msg("though other rows would still fail it"))


def _needs_other_rows(golds: list[Result], answer: Result, repair: Candidate, run: Run) -> bool:
    """Whether to test a repair on small databases, since it can pass by coincidence as any answer can.

    On DuckDB that takes several times as long as finding it, so a detailed match on many rows is taken as proof.
    """
    is_detailed = all(detail_lacking(gold, answer) >= LEAST_DETAIL for gold in golds)
    return not (repair.query.dialect == "duckdb" and is_detailed and rows_read(repair.query, run) >= _MANY_ROWS)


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
    candidates = results.within(seconds, rows=1000 + 10 * rows)

    def run(sql: str) -> Table | QueryFailure:
        found = _result(candidates, sql)  # kept, since the search for evidence and other models' answers ask again
        return found.table if isinstance(found, Result) else found

    return run


def _result(results: QueryRunner, sql: Gold) -> Result | QueryFailure:
    found = results.get(sql)
    if isinstance(found, QueryFailure) and found.outcome is Outcome.DATABASE_ERROR:
        raise DatabaseLostError(found)  # which says nothing of whether there is a repair
    return found
