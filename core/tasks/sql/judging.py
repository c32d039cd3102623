"""In a worker: from an answer's text to its verdict."""

import time
from functools import cache

from msgspec.structs import replace

from sqljury.core.compare.judge import judge, passes
from sqljury.core.compare.result import Result
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.database import Database
from sqljury.core.domain.events import Ruling
from sqljury.core.domain.inspection import Comparison, shown_answer, shown_gold
from sqljury.core.domain.names import TIMED_METRICS
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure
from sqljury.core.domain.verdict import Verdict
from sqljury.core.messages import Words, msg
from sqljury.core.metrics import score
from sqljury.core.models.replies.declining import Stance, stance_of
from sqljury.core.sql.lineage import Lineage
from sqljury.core.sql.parse import parse
from sqljury.core.tasks.sql import follow_ups
from sqljury.core.tasks.sql.ballots import DECLINED, ballot_of
from sqljury.core.tasks.sql.results import DatabaseLostError, QueryRunner, at_one_moment, forget, reference
from sqljury.core.tasks.task import Batch, CaseAnswers, JudgedBatch
from sqljury.core.workers.guard import Fatal, guarded

_SECONDS_FOR_A_BATCH = 0.25  # so that slow cases still show up one by one
_SECONDS_TO_RUN_AHEAD = 0.05  # brief, so that the recent results can hold what is fetched
SECONDS_TO_COMPARE = 300.0
_TRIES_ON_A_SERVER = 3
# Ties are the gold's to declare, and finding them costs a query.
_ROW_RULES = {"tie_order", "tie_at_limit"}


def judge_batch(batch: Batch) -> JudgedBatch:
    judged, until = JudgedBatch([], {}), time.monotonic() + _SECONDS_FOR_A_BATCH
    cases = [list(follow_ups.split(waiting)) for waiting in batch.case_answers]
    begun = _run_ahead(cases, batch.databases)
    for turns in cases:
        judged.rulings.append(follow_ups.combined([_ruling(turn, batch, judged.blobs) for turn in turns]))
        if len(judged.rulings) >= begun and time.monotonic() > until:
            break
    return judged


def judge_one(batch: Batch) -> tuple[Verdict, Comparison]:
    """The verdict on a batch of one answer that no session keeps, and all that is needed to show it."""
    (waiting,), ((ruling,), blobs) = batch.case_answers, judge_batch(batch)
    (answer,), (verdict,) = waiting.answers.values(), ruling.verdicts.values()
    gold, shown = shown_gold(waiting.case, ruling, verdict, blobs.get), shown_answer(answer, verdict, blobs.get)
    database = batch.databases[waiting.case.database]
    comparison = Comparison(
        gold, shown, database, waiting.rules, batch.synonyms, may_connect=True, question=waiting.case.asked_so_far
    )
    return verdict, comparison.as_judged(verdict)


def broken_gold(failure: QueryFailure) -> tuple[Outcome, Words]:
    """The outcome and the reason for every answer to a case whose gold failed."""
    outcome = Outcome.GOLD_ERROR if failure.outcome.judged else failure.outcome
    return outcome, msg("the gold does not run: {error}", error=failure.first_line)


def _run_ahead(cases: list[list[CaseAnswers]], databases: dict[str, Database]) -> int:
    """Runs the first cases' queries for a moment, so that their results are at hand. Returns how many it began.

    An engine is about twice as quick when the judge does not push it out of the processor's caches between queries.
    """
    if any(database.source.is_url for database in databases.values()):
        return 0  # each case has a snapshot of its own
    runner_for, until = cache(lambda name: QueryRunner(databases[name])), time.monotonic() + _SECONDS_TO_RUN_AHEAD
    for begun, turns in enumerate(cases, 1):
        for turn in turns:
            for sql in filter(None, (*turn.case.queries, *map(_query_of, turn.answers.values()))):
                runner_for(turn.case.database).get(sql)
                if time.monotonic() > until:
                    return begun
    return len(cases)


def _query_of(answer: Answer) -> str | None:
    return None if answer.truncated or answer.fault else answer.sql


def _ruling(waiting: CaseAnswers, batch: Batch, blobs: dict[str, bytes]) -> Ruling:
    """Judges a case, again if its golds changed meanwhile: not every server or view keeps to a snapshot."""
    database = batch.databases[waiting.case.database]
    for _ in range(_TRIES_ON_A_SERVER):
        with at_one_moment(database, waiting.case.golds) as runner:
            case_judge = _CaseJudge(waiting, batch, runner)
            ruling = case_judge.ruling()
            doubt = case_judge.why_unsteady() if database.source.is_url else ""
        if not doubt:
            blobs |= case_judge.blobs
            return ruling
        forget(database.source)
    left_open = Verdict(Outcome.DATABASE_ERROR, doubt, metrics=dict.fromkeys(batch.metrics))
    verdicts = {model: left_open if v.outcome.judged else v for model, v in ruling.verdicts.items()}
    return Ruling(ruling.case, verdicts, (None,) * len(ruling.golds), QueryFailure(Outcome.DATABASE_ERROR, doubt))


class _CaseJudge:
    def __init__(self, waiting: CaseAnswers, batch: Batch, runner: QueryRunner) -> None:
        self.blobs: dict[str, bytes] = {}
        self._waiting, self._runner, self._metrics = waiting, runner, batch.metrics
        self._has_repeats = batch.has_repeats
        self._limits = replace(runner.database.source.limits, seconds=SECONDS_TO_COMPARE)
        ordered, asked = waiting.case.ordered, waiting.case.asked_so_far
        self._settings = Settings.of(runner.database, waiting.rules, batch.synonyms, ordered, asked)
        self._own_settings = {
            model: Settings.of(
                runner.database, waiting.rules, synonyms, waiting.case.ordered, waiting.case.asked_so_far
            )
            for model, synonyms in batch.own_synonyms.items()
        }
        self._found = [self._runner.get(gold) for gold in waiting.case.golds]
        self._golds = [gold for gold in self._found if isinstance(gold, Result)]
        self._gold_failure = next((gold for gold in self._found if isinstance(gold, QueryFailure)), None)

    def ruling(self) -> Ruling:
        distinct: dict[tuple[object, ...], Verdict] = {}
        verdicts = {}
        for model, answer in self._waiting.answers.items():
            settings = self._own_settings.get(model, self._settings)
            explored = tuple(response.stopped for response in answer.responses)
            key = (answer.sql, answer.truncated, answer.fault, answer.text, answer.samples, settings.synonyms, explored)
            if key not in distinct:
                is_one_of_several = self._has_repeats or answer.samples
                distinct[key] = (self._with_samples if is_one_of_several else self._verdict)(answer, settings)
            verdicts[model] = distinct[key]
        failed = self._waiting.failed | {
            model: self._waiting.answers[model].sql or ""
            for model, verdict in verdicts.items()
            if verdict.result and not verdict.custom_ex
        }
        golds = tuple(reference(gold, self.blobs) if isinstance(gold, Result) else None for gold in self._found)
        return Ruling(self._waiting.case.id, verdicts, golds, self._gold_failure, self._groups(failed))

    def why_unsteady(self) -> Words:
        """Why the answers may have seen other rows than the golds did."""
        if self._gold_failure or not any(answer.sql or answer.samples for answer in self._waiting.answers.values()):
            return ""
        settings = self._settings._replace(rules=frozenset({"float_noise", *_ROW_RULES}))
        for gold in (gold for gold in self._golds if gold.sql):
            again = self._runner.afresh(gold.sql)
            if isinstance(again, QueryFailure):
                return msg("the gold does not run a second time: {error}", error=again.first_line)
            try:
                with guarded(f"checking {gold.sql}", self._limits):
                    if again.table != gold.table and not passes([gold], again, settings):
                        return msg("the gold's result keeps changing: its rows are being written, or it is random")
            except (Fatal, DatabaseLostError) as error:
                return msg("the gold does not run a second time: {error}", error=error.failure.first_line)
        return ""

    def _verdict(self, answer: Answer, settings: Settings) -> Verdict:
        sql = _query_of(answer)
        found = self._runner.get(sql) if sql else None
        try:
            with guarded(f"judging {self._waiting.case.golds} {sql}", self._limits):
                verdict = self._with_metrics(self._decide(answer, found, settings), sql)
        except (Fatal, DatabaseLostError) as error:
            reason = msg("the results could not be compared: {error}", error=error.failure.message)
            verdict = self._with_metrics(Verdict(error.failure.outcome, reason), None)
        return replace(verdict, result=reference(found, self.blobs)) if isinstance(found, Result) else verdict

    def _with_samples(self, answer: Answer, settings: Settings) -> Verdict:
        """The verdict with its ballot, and with a short one for each further sample."""
        verdict = self._verdict(answer, settings)
        ballot, samples = self._ballot(answer), dict.fromkeys(answer.samples, verdict)
        for sample in samples:
            try:
                found = self._runner.get(sample.sql) if sample.sql else None
                with guarded(f"judging {self._waiting.case.golds} {sample.sql}", self._limits):
                    whole = self._decide(sample, found, settings)
            except (Fatal, DatabaseLostError) as error:
                whole = Verdict(error.failure.outcome, error.failure.message)
            if whole.outcome is Outcome.DATABASE_ERROR:  # so that all are judged again
                return self._with_metrics(whole, None)
            samples[sample] = Verdict(whole.outcome, whole.reason, whole.ex, ballot=self._ballot(sample))
        return replace(verdict, ballot=ballot, samples=tuple(samples[sample] for sample in answer.samples))

    def _ballot(self, answer: Answer) -> tuple[str, ...]:
        if answer.truncated or answer.fault:
            return ()
        if not answer.sql:
            return DECLINED if self._stance(answer) is Stance.DECLINES else ()
        found = self._runner.get(answer.sql)
        return found.derived(ballot_of) if isinstance(found, Result) else ()

    def _stance(self, answer: Answer) -> Stance:
        return stance_of(answer.text, self._waiting.case.asked_so_far)

    def _decide(self, answer: Answer, found: Result | QueryFailure | None, settings: Settings) -> Verdict:
        failure = found if isinstance(found, QueryFailure) else None
        if answer.fault:
            return Verdict(answer.fault.outcome, answer.fault.message, held_back=answer.fault.held_back)
        if self._gold_failure:
            return Verdict(*broken_gold(self._gold_failure), failure=failure)
        if not self._waiting.case.has_right_answer:
            return Verdict(Outcome.NO_GOLD, msg("this question has no gold yet"), failure=failure)
        if answer.truncated:
            return Verdict(Outcome.TRUNCATED, msg("the reply was cut off at the limit on output tokens"))
        if isinstance(found, QueryFailure):
            return Verdict(found.outcome, found.first_line, failure=found)
        if self._waiting.case.unanswerable and (found is not None or answer.text):
            return _on_unanswerable(self._stance(answer), has_query=found is not None)
        if found is None and self._stance(answer) is Stance.DECLINES:
            return Verdict(Outcome.DECLINED, msg("the question has an answer, but the model says that it has none"))
        if found is None:
            reason = msg("the reply holds no SQL") if answer.transcript else msg("no answer was given")
            return Verdict(Outcome.NO_SQL, next((one.stopped for one in answer.responses if one.stopped), reason))
        verdict = judge(self._golds, found, settings)
        if verdict.custom_ex and answer.responses and self._is_copied(found, self._golds[verdict.gold]):
            reason = msg("the result is right, but the query reads no data: it only repeats values that the model saw")
            return replace(verdict, outcome=Outcome.NEEDS_REVIEW, reason=reason, ex=False, beyond_rules=True)
        return verdict

    def _is_copied(self, answer: Result, gold: Result) -> bool:
        """Whether a model that explored gave the rows that it saw, such as `SELECT 42`, in place of a query."""
        schema = self._runner.database.schema

        def reads_no_data(sql: str) -> bool:
            if (tree := parse(sql, schema.dialect)) is None:
                return False
            lineage = Lineage(tree, schema)
            if not lineage.tables_read() - {"", "dual"}:
                return True
            selected = [one for output in lineage.outputs(tree) for one in output.definitions]
            return bool(selected) and all(map(lineage.is_constant, selected))

        return reads_no_data(answer.sql) and not (gold.sql and reads_no_data(gold.sql))

    def _with_metrics(self, verdict: Verdict, sql: str | None) -> Verdict:
        if not self._metrics:
            return verdict
        if self._waiting.case.unanswerable:  # no published metric knows of declining, so each follows EX
            value = float(verdict.ex) if verdict.outcome.judged else None
            return replace(verdict, metrics={name: value for name in self._metrics if name not in TIMED_METRICS})
        golds, schema = self._waiting.case.golds, self._runner.database.schema
        scores, notes = score(self._metrics, golds, sql, verdict, self._runner.run, schema, self._waiting.case.ordered)
        return replace(verdict, metrics=scores, metric_notes=notes)

    def _groups(self, failed: dict[str, str]) -> tuple[tuple[str, ...], ...]:
        """Answers that agree with each other, judged as if the first of them were the gold."""
        if len(failed) < 2:
            return ()
        ordered = bool(self._golds) and self._settings.order_counts(self._golds[0])
        settings = self._settings._replace(rules=self._settings.rules - _ROW_RULES, ordered=ordered)
        groups: list[tuple[Result, list[str]]] = []
        try:
            with guarded(f"grouping {failed}", self._limits):
                for model, sql in failed.items():
                    if not isinstance(result := self._runner.get(sql), Result):
                        continue
                    for leader, members in groups:
                        if leader is result or (len(leader) == len(result) and _agree(leader, result, settings)):
                            members.append(model)
                            break
                    else:
                        groups.append((result, [model]))
        except (Fatal, DatabaseLostError):
            return ()
        return tuple(tuple(members) for _, members in groups if len(members) > 1)


def _on_unanswerable(stance: Stance, *, has_query: bool) -> Verdict:
    """The verdict on words, or on a query that ran, where the right answer is to decline."""
    if has_query and stance is Stance.SILENT:
        reason = msg("the question cannot be answered, but the model answered it with a query")
        return Verdict(Outcome.WRONG_RESULT, reason, beyond_rules=True)
    if has_query:
        reason = msg("the model says that it cannot answer, which is right, but it also gives a query")
    elif stance is Stance.DECLINES:
        return Verdict(Outcome.PASS, msg("the question cannot be answered, and the model declined"), ex=True)
    else:
        reason = msg("the question cannot be answered, and the reply has no SQL but does not clearly decline")
    return Verdict(Outcome.NEEDS_REVIEW, reason, beyond_rules=True)


def _agree(one: Result, other: Result, settings: Settings) -> bool:
    narrow, wide = sorted((one, other), key=lambda result: len(result.table.columns))
    return passes([narrow], wide, settings)
