"""In a worker: runs a gold, and puts it to every check."""

from sqljury.core.compare.result import Result
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure
from sqljury.core.errors import SqlJuryError
from sqljury.core.tasks.sql.results import DatabaseLostError, QueryRunner
from sqljury.suites.checks import absent_value, chance, clock, cut_tie, empty, text_sort, total_rows, unordered_limit
from sqljury.suites.checks.failure import failure_finding
from sqljury.suites.checks.gold import Finding, Gold

_CHECKS = (absent_value, empty, clock, chance, unordered_limit, cut_tie, text_sort, total_rows)


def run_gold(sql: str, results: QueryRunner) -> Result | QueryFailure:
    """A database that is out of reach says nothing about the query, and so stops the work."""
    found = results.get(sql)
    if isinstance(found, QueryFailure) and found.outcome is Outcome.DATABASE_ERROR:
        raise _lost(found)
    return found


def examine(sql: str, results: QueryRunner) -> list[Finding]:
    found = run_gold(sql, results)
    if isinstance(found, QueryFailure):
        return [failure_finding(sql, found, results.database.schema)]
    gold = Gold(found, results)
    try:
        return list(dict.fromkeys(finding for module in _CHECKS for finding in module.check(gold)))
    except DatabaseLostError as error:
        raise _lost(error.failure) from None


def _lost(failure: QueryFailure) -> SqlJuryError:
    return SqlJuryError(failure.message, "Run the command again when the database can be read.")
