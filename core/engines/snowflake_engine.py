"""Snowflake, signed in to by password, key pair, token or SSO."""

import math
from pathlib import Path
from typing import Any

import sqlalchemy
from snowflake.connector import errors

from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.engines import base
from sqljury.core.engines.warehouse_engine import WarehouseEngine, open_connection
from sqljury.core.workers.guard import timed_out

_TAKE_A_TOKEN = ("oauth", "programmatic_access_token")
_STATEMENT_TIMEOUT = 630
_SESSION_ERRORS = range(390_000, 400_000)
_SESSION_FAULTS = ("08", "28")
# Resources, a warehouse that is missing or a query that was cancelled, system errors.
_SERVER_FAULTS = ("53", "57", "58", "XX")


class SnowflakeEngine(WarehouseEngine):
    def _connect(self, url: sqlalchemy.URL) -> sqlalchemy.Connection:
        return open_connection(
            url.difference_update_query(["private_key_file"]),
            client_session_keep_alive=True,
            platform_detection_timeout_seconds=0.0,  # or the driver probes cloud metadata addresses
            **self._credentials({name: values[-1] for name, values in url.normalized_query.items()}),
        )

    def _credentials(self, given: dict[str, str]) -> dict[str, Any]:
        secret = self._password
        if key_file := given.get("private_key_file"):
            key = {"authenticator": "SNOWFLAKE_JWT", "private_key_file": str(Path(key_file).expanduser())}
            return key | ({"private_key_password": secret} if secret else {})
        if "PRIVATE KEY-----" in secret:
            return {"authenticator": "SNOWFLAKE_JWT", "private_key": secret}
        name = "token" if given.get("authenticator", "").lower() in _TAKE_A_TOKEN else "password"
        return {name: secret} if secret else {}

    def _run(self, connection: sqlalchemy.Connection, sql: str) -> Table | QueryFailure:
        seconds, zone = math.ceil(self._source.limits.seconds), base.literal(self._source.timezone)
        wanted = f"ALTER SESSION SET STATEMENT_TIMEOUT_IN_SECONDS = {seconds} TIMEZONE = {zone}"
        # Engines with other limits share the session.
        if connection.info.get("settings") != wanted:
            try:
                connection.exec_driver_sql(wanted)
            except sqlalchemy.exc.SQLAlchemyError as error:
                raise self._unreachable(error) from None
            connection.info["settings"] = wanted
        return super()._run(connection, sql)

    def _failure(self, error: Exception) -> QueryFailure:
        if not isinstance(error, errors.Error) or self._may_end_the_session(error):
            return QueryFailure(Outcome.DATABASE_ERROR, self._cause(error))
        if error.errno == _STATEMENT_TIMEOUT:
            return timed_out(self._source.limits)
        is_the_servers = (error.sqlstate or "").startswith(_SERVER_FAULTS)
        return QueryFailure(Outcome.DATABASE_ERROR if is_the_servers else Outcome.SQL_ERROR, self._cause(error))

    def _may_end_the_session(self, error: Exception) -> bool:
        """Whether the session may be gone: Snowflake gave the statement no id, or blames the session."""
        if not isinstance(error, errors.Error) or not error.sfqid:
            return True
        return error.errno in _SESSION_ERRORS or (error.sqlstate or "").startswith(_SESSION_FAULTS)

    def _cause(self, error: BaseException) -> str:
        """Returns the whole error on one line, since Snowflake's first line says only where the fault is."""
        return " ".join(str(getattr(error, "raw_msg", None) or error).split())
