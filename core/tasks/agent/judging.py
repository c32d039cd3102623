"""In a worker: runs the golds of an agent's case, and holds its queries against them by custom EX."""

from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from functools import partial
from typing import Any

from msgspec.structs import replace

from sqljury.core.compare.judge import judge
from sqljury.core.compare.result import Result
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.agent import SCORES, Call, Conversation, Turn
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.events import Ruling
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.domain.verdict import Verdict
from sqljury.core.messages import Words, msg
from sqljury.core.tasks.agent.scoring import verdict_of
from sqljury.core.tasks.sql.judging import SECONDS_TO_COMPARE, broken_gold
from sqljury.core.tasks.sql.results import DatabaseLostError, QueryRunner, at_one_moment, reference
from sqljury.core.tasks.task import Batch, CaseAnswers, JudgedBatch
from sqljury.core.workers.guard import Fatal, guarded


def _moment(seconds: str) -> datetime:
    return datetime(1970, 1, 1) + timedelta(microseconds=int(Decimal(seconds) * 10**6))


def _zoned_moment(text: str) -> datetime:
    """Reads seconds in UTC, followed by the zone's offset as minutes plus 1,440."""
    seconds, offset = text.split()
    return _moment(seconds).replace(tzinfo=UTC).astimezone(timezone(timedelta(minutes=int(offset) - 1440)))


# Snowflake sends every value as text, with days and seconds counted from 1970.
_SNOWFLAKE_TYPES: dict[str, Callable[[str], Any]] = {
    "fixed": Decimal,
    "real": float,
    "boolean": lambda text: text.lower() in ("true", "1"),
    "date": lambda text: date(1970, 1, 1) + timedelta(days=int(text)),
    "time": lambda text: _moment(text).time(),
    "timestamp_ntz": _moment,
    "timestamp_ltz": lambda text: _moment(text).replace(tzinfo=UTC),
    "timestamp_tz": _zoned_moment,
    "binary": bytes.fromhex,
}


def judge_batch(batch: Batch) -> JudgedBatch:
    blobs: dict[str, bytes] = {}
    rulings = []
    for waiting in batch.case_answers:
        with at_one_moment(batch.databases[waiting.case.database]) as results:
            rulings.append(_CaseJudge(waiting, batch, results).rule(blobs))
    return JudgedBatch(rulings, blobs)


class _CaseJudge:
    def __init__(self, waiting: CaseAnswers, batch: Batch, results: QueryRunner) -> None:
        self._waiting, self._turns = waiting, waiting.case.conversation
        self._database = database = results.database
        self._results = results
        self._limits = replace(database.source.limits, seconds=SECONDS_TO_COMPARE)
        self._synonyms_for = batch.synonyms_for

    def rule(self, blobs: dict[str, bytes]) -> Ruling:
        """Judges each answer to the case. The ruling's golds are those of every turn, in order."""
        found = [self._results.get(gold) for turn in self._turns for gold in turn.golds]
        broken = next((gold for gold in found if isinstance(gold, QueryFailure)), None)
        verdicts = {model: self._verdict(model, answer, broken) for model, answer in self._waiting.answers.items()}
        golds = tuple(reference(gold, blobs) if isinstance(gold, Result) else None for gold in found)
        return Ruling(self._waiting.case.id, verdicts, golds, broken)

    def _verdict(self, model: str, answer: Answer, broken: QueryFailure | None) -> Verdict:
        if answer.fault:
            return replace(_unjudged(answer.fault.outcome, answer.fault.message), held_back=answer.fault.held_back)
        if broken:
            return _unjudged(*broken_gold(broken))
        settings = Settings.of(
            self._database, self._waiting.rules, self._synonyms_for(model), self._waiting.case.ordered
        )
        try:
            return verdict_of(
                self._turns, answer.conversation or Conversation(()), partial(self._judge_query, settings)
            )
        except DatabaseLostError as error:
            return _unjudged(error.failure.outcome, error.failure.message)

    def _judge_query(self, settings: Settings, turn: Turn, call: Call) -> Verdict:
        golds = [gold for gold in map(self._results.get, turn.golds) if isinstance(gold, Result)]
        found = self._results.get(call.ran or call.sql) if call.types is None else self._reported(call, call.types)
        if isinstance(found, QueryFailure):
            if not found.outcome.judged:
                raise DatabaseLostError(found)
            return Verdict(found.outcome, found.first_line)
        try:
            with guarded(f"judging {turn.golds} {call.sql}", self._limits):
                return judge(golds, found, settings._replace(question=turn.question))
        except Fatal as error:
            return Verdict(error.failure.outcome, error.failure.message)

    def _reported(self, call: Call, types: tuple[str, ...]) -> Result | QueryFailure:
        """The rows that a Cortex agent got from Snowflake. Its SQL names tables there, so it is not run here."""
        if len(call.rows) < call.row_count:
            message = msg("Snowflake sent {sent} of {total} rows", sent=len(call.rows), total=call.row_count)
            return QueryFailure(Outcome.TOO_MANY_ROWS, message)
        rows = [tuple(map(_value, row, types)) for row in call.rows]
        return Result(call.sql, Table(call.columns, rows), self._database.schema)


def _value(text: str | None, kind: str) -> Any:
    try:
        return text if text is None else _SNOWFLAKE_TYPES.get(kind, str)(text)
    except (ValueError, ArithmeticError):
        return text


def _unjudged(outcome: Outcome, reason: Words) -> Verdict:
    return Verdict(outcome, reason, metrics=dict.fromkeys(SCORES))
