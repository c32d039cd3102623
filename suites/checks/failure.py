"""A gold that does not run."""

from sqljury.core.diagnose.errors import explain_error
from sqljury.core.domain.database import Schema
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure
from sqljury.suites.checks.gold import Finding

_LIMITS = {Outcome.TIMEOUT: "seconds", Outcome.TOO_MANY_ROWS: "rows", Outcome.OUT_OF_MEMORY: "memory_mb"}


def failure_finding(sql: str, failure: QueryFailure, schema: Schema) -> Finding:
    cause = str(failure.first_line)
    if limit := _LIMITS.get(failure.outcome):
        return Finding("fails", cause, f"Narrow the query, or raise `{limit}` under the suite's `limits`.")
    cause = str(explain_error(sql, failure, schema).sentence) or cause
    return Finding("fails", cause if cause.endswith((".", "?", "!")) else f"{cause}.", "Mend the query.")
