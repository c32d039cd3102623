"""Trino, over HTTPS whenever there is a password to send."""

import json
import math

import sqlalchemy
from trino.exceptions import TrinoDataError, TrinoQueryError, TrinoUserError

from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure
from sqljury.core.engines.warehouse_engine import WarehouseEngine, open_connection
from sqljury.core.workers.guard import timed_out


class TrinoEngine(WarehouseEngine):
    def _session(self) -> object:
        return self._source.limits.seconds, self._source.timezone

    def _connect(self, url: sqlalchemy.URL) -> sqlalchemy.Connection:
        given = {name: values[-1] for name, values in url.normalized_query.items()}
        signs_in = bool(self._password) or "externalAuthentication" in given
        needs_tls = signs_in and given.get("allow_insecure_auth") != "true"
        time_limit = {"query_max_run_time": f"{math.ceil(self._source.limits.seconds)}s"}
        return open_connection(
            url.set(password=self._password or None),
            # The dialect ignores this in a URL, and the driver then takes every port but 443 for plain HTTP.
            http_scheme=given.get("http_scheme", "https" if needs_tls else None),
            session_properties=json.loads(given.get("session_properties", "{}")) | time_limit,
            timezone=self._source.timezone,
        )

    def _failure(self, error: Exception) -> QueryFailure:
        if isinstance(error, TrinoQueryError) and error.error_name == "EXCEEDED_TIME_LIMIT":
            return timed_out(self._source.limits)
        outcome = Outcome.SQL_ERROR if isinstance(error, TrinoUserError | TrinoDataError) else Outcome.DATABASE_ERROR
        return QueryFailure(outcome, str(getattr(error, "message", error)))
