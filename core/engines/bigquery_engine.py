"""BigQuery, with a cap on what each job may bill."""

import math
from typing import Any

import sqlalchemy
from google.api_core.exceptions import BadRequest, GoogleAPICallError, NotFound
from google.cloud.bigquery import QueryJobConfig

from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure
from sqljury.core.engines import base
from sqljury.core.engines.warehouse_engine import WarehouseEngine, open_connection
from sqljury.core.messages import msg

MOST_BYTES_BILLED = 10 * 2**30


class BigQueryEngine(WarehouseEngine):
    def _connect(self, url: sqlalchemy.URL) -> sqlalchemy.Connection:
        # From the URL, the cap becomes the default of every job on the connection.
        return open_connection(url.set(query={"maximum_bytes_billed": str(MOST_BYTES_BILLED), **url.query}))

    def _execute(self, cursor: Any, sql: str) -> None:
        job = QueryJobConfig(job_timeout_ms=math.ceil(self._source.limits.seconds * 1000))
        cursor.execute(sql.replace("%", "%%"), job_config=job)  # the driver halves every %%

    def _failure(self, error: Exception) -> QueryFailure:
        # The driver wraps the error that tells whose fault it was.
        cause = error.args[0] if error.args and isinstance(error.args[0], Exception) else error
        if not isinstance(cause, GoogleAPICallError):
            return QueryFailure(Outcome.DATABASE_ERROR, str(cause))
        details = next((each for each in cause.errors if isinstance(each, dict)), {})
        reason, message = details.get("reason"), details.get("message") or cause.message
        if "Job timed out" in message:
            return base.timed_out(self._source.limits)
        if reason == "bytesBilledLimitExceeded":
            advised = msg("{cause} To allow more, set maximum_bytes_billed in the URL.", cause=message)
            return QueryFailure(Outcome.SQL_ERROR, advised)
        if reason == "responseTooLarge":
            return QueryFailure(Outcome.TOO_MANY_ROWS, message)
        # A project that does not exist is denied, not missing. Only the right to run jobs is the user's to get.
        names_the_unreadable = reason == "accessDenied" and "bigquery.jobs.create" not in message
        is_the_querys = names_the_unreadable or isinstance(cause, BadRequest | NotFound)
        return QueryFailure(Outcome.SQL_ERROR if is_the_querys else Outcome.DATABASE_ERROR, message)
