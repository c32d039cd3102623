"""Runs a gold in a worker, and puts it through every check."""

from collections.abc import Iterator

from sqljury.core.compare.result import Result
from sqljury.core.diagnose.errors import explain_error
from sqljury.core.domain.database import Schema
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import english, msg
from sqljury.core.tasks.sql.results import DatabaseLostError, QueryRunner
from sqljury.suites.checks.absent_value import absent_value
from sqljury.suites.checks.gold import Finding, Gold
from sqljury.suites.checks.ordering import cut_tie, text_sort, unasked_order, unordered_limit
from sqljury.suites.checks.total_rows import total_rows
from sqljury.suites.checks.unrepeatable import chance, clock


def run_gold(sql: str, results: QueryRunner) -> Result | QueryFailure:
    """Runs a gold. It raises if the database is out of reach, which says nothing about the query."""
    found = results.get(sql)
    if isinstance(found, QueryFailure) and found.outcome is Outcome.DATABASE_ERROR:
        raise _lost(found)
    return found


def examine(sql: str, results: QueryRunner, *, with_order: bool = False) -> list[Finding]:
    found = run_gold(sql, results)
    if isinstance(found, QueryFailure):
        return [failure_finding(sql, found, results.database.schema)]
    gold = Gold(found, results)
    checks = (*_CHECKS, unasked_order) if with_order else _CHECKS
    try:
        return list(dict.fromkeys(finding for check in checks for finding in check(gold)))
    except DatabaseLostError as error:
        raise _lost(error.failure) from None


def _lost(failure: QueryFailure) -> SqlJuryError:
    return SqlJuryError(failure.message, msg("Run the command again when the database can be read."))


_LIMITS = {Outcome.TIMEOUT: "seconds", Outcome.TOO_MANY_ROWS: "rows", Outcome.OUT_OF_MEMORY: "memory_mb"}


def failure_finding(sql: str, failure: QueryFailure, schema: Schema) -> Finding:
    cause = failure.first_line
    if limit := _LIMITS.get(failure.outcome):
        return Finding(
            "fails", cause, msg("Narrow the query, or raise `{limit}` under the suite's `limits`.", limit=limit)
        )
    cause = explain_error(sql, failure, schema).sentence or cause
    return Finding(
        "fails",
        cause if english(cause).endswith((".", "?", "!")) else msg("{sentence}.", sentence=cause),
        msg("Mend the query."),
    )


def _empty(gold: Gold) -> Iterator[Finding]:
    rows = gold.result.table.rows
    if len(rows) <= 1 and all(value is None for row in rows for value in row):
        cause = (
            msg("The query returns only NULL, and so would many wrong answers.")
            if rows
            else msg("The query returns no rows, and so would many wrong answers.")
        )
        yield Finding("empty", cause, msg("Check its filters and joins, or ask about something that the data holds."))


_CHECKS = (absent_value, _empty, clock, chance, unordered_limit, cut_tie, text_sort, total_rows)
