"""In a worker: looks for the repair of a wrong answer, or a witness against a passing one."""

import math

from msgspec.structs import replace

from sqljury.core.compare.judge import flags, passes
from sqljury.core.compare.result import Result
from sqljury.core.compare.settings import Settings
from sqljury.core.diagnose.errors import explain_error
from sqljury.core.diagnose.repair.search import find_repair
from sqljury.core.diagnose.witness.search import find_witness, is_refutable
from sqljury.core.domain.gold import Gold, queries_in
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure
from sqljury.core.domain.verdict import Diagnosis, Verdict
from sqljury.core.engines.connect import connect
from sqljury.core.messages import msg
from sqljury.core.tasks.sql.results import DatabaseLostError, QueryRunner, at_one_moment
from sqljury.core.tasks.task import Batch
from sqljury.core.workers.guard import Fatal, guarded

# A warehouse may queue a query or wake up for it, however quickly it gave the gold from its cache.
_LEAST_SECONDS_ON_A_WAREHOUSE = 10
_MOST_SECONDS_TO_SEARCH = 120


def diagnose_answer(batch: Batch, verdict: Verdict) -> Diagnosis:
    """Explains the error, finds the repair or finds a witness, for a batch of one case with one answer."""
    (waiting,) = batch.case_answers
    (answer,) = waiting.answers.values()
    case, sql = waiting.case, answer.sql or ""
    database = batch.databases[case.database]
    settings = Settings.of(database, waiting.rules, batch.synonyms, case.ordered, case.question)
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
    seconds = _seconds_for_a_candidate(golds, results)
    candidates = results.within(seconds, rows=1000 + 100 * max(map(len, wanted), default=0))

    def candidate_passes(candidate: str) -> bool:
        found = _result(candidates, candidate)
        return found is not None and passes(wanted, found, settings)

    diagnosis = find_repair(
        queries_in(golds), sql, results.database.schema, candidate_passes, min(3 * seconds, _MOST_SECONDS_TO_SEARCH)
    )
    if diagnosis.repair is None:
        return diagnosis
    # A repair can pass by coincidence, as any answer can.
    doubts = [next(flags(gold, None), "") if gold else msg("the gold's result is empty") for gold in wanted]
    source, sentence = results.database.source, diagnosis.sentence
    if all(doubts):
        sentence = msg("{sentence} That proves little: {why}.", sentence=sentence, why=doubts[0])
    elif is_refutable(_for_witnesses(golds), diagnosis.repair.sql, connect(source), source, settings):
        sentence = msg("{sentence} On other rows it would still differ from the gold.", sentence=sentence)
    return replace(diagnosis, sentence=sentence)


def _for_witnesses(golds: tuple[Gold, ...]) -> tuple[str, ...]:
    """The golds' queries, or none if one is a table: nobody knows what it would hold for other rows."""
    queries = queries_in(golds)
    return queries if len(queries) == len(golds) else ()


def _seconds_for_a_candidate(golds: tuple[Gold, ...], results: QueryRunner) -> float:
    """A candidate's time limit: a few times what the gold takes, since it can be a cross join by accident."""
    is_warehouse = results.database.source.is_url and results.database.schema.dialect != "postgres"
    least = _LEAST_SECONDS_ON_A_WAREHOUSE if is_warehouse else 1
    return float(max([least, *(math.ceil(3 * results.seconds(gold)) for gold in golds)]))


def _result(results: QueryRunner, sql: Gold) -> Result | None:
    found = results.get(sql)
    if isinstance(found, QueryFailure) and found.outcome is Outcome.DATABASE_ERROR:
        raise DatabaseLostError(found)  # which says nothing of whether there is a repair
    return found if isinstance(found, Result) else None
