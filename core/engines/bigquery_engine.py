"""BigQuery, with a cap on what each job may bill, and its schema."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import sqlalchemy
from google.api_core.exceptions import BadRequest, Forbidden, GoogleAPICallError, NotFound
from google.cloud.bigquery import QueryJobConfig
from msgspec.structs import replace

from sqljury.core.domain.database import ColumnInfo, ForeignKey, Schema, TableInfo
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure
from sqljury.core.engines.warehouse_engine import WarehouseEngine, open_connection
from sqljury.core.messages import msg
from sqljury.core.sql.dialects import written
from sqljury.core.workers.guard import timed_out

MOST_BYTES_BILLED = 10 * 2**30


class BigQueryEngine(WarehouseEngine):
    def _connect(self, url: sqlalchemy.URL) -> sqlalchemy.Connection:
        # From the URL, the cap becomes the default of every job on the connection.
        return open_connection(url.set(query={"maximum_bytes_billed": str(MOST_BYTES_BILLED), **url.query}))

    def _read_schema(self, connection: sqlalchemy.Connection) -> Schema:
        # From BigQuery's own client, since SQLAlchemy flattens nested fields and knows no keys.
        url: Any = connection.dialect
        return read_schema(connection.connection._client, url.project_id, url.dataset_id)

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
            return timed_out(self._source.limits)
        if reason == "bytesBilledLimitExceeded":
            advised = msg("{cause} To allow more, set maximum_bytes_billed in the URL.", cause=message)
            return QueryFailure(Outcome.SQL_ERROR, advised)
        if reason == "responseTooLarge":
            return QueryFailure(Outcome.TOO_MANY_ROWS, message)
        # A project that does not exist is denied, not missing. Only the right to run jobs is the user's to get.
        names_the_unreadable = reason == "accessDenied" and "bigquery.jobs.create" not in message
        is_the_querys = names_the_unreadable or isinstance(cause, BadRequest | NotFound)
        return QueryFailure(Outcome.SQL_ERROR if is_the_querys else Outcome.DATABASE_ERROR, message)


# The API still gives these the names that they had in legacy SQL.
_STANDARD_TYPES = {"INTEGER": "INT64", "FLOAT": "FLOAT64", "BOOLEAN": "BOOL"}
_DAY = re.compile(r"(?<!\d)\d{8}$")


def read_schema(client: Any, project: str, dataset: str | None) -> Schema:
    """Reads the tables of a dataset, or without one those of the whole project."""
    names = [dataset] if dataset else sorted(found.dataset_id for found in client.list_datasets(project))
    return Schema("bigquery", tuple(t for name in names for t in _tables(client, f"{project}.{name}", dataset)))


def _tables(client: Any, dataset: str, default: str | None) -> Iterator[TableInfo]:
    # One table for each day, as in events_20240131, is read as events_*.
    by_name = defaultdict(list)
    for item in sorted(client.list_tables(dataset), key=lambda item: item.table_id):
        by_name[_DAY.sub("*", item.table_id) if item.table_type == "TABLE" else item.table_id].append(item)
    for name, items in by_name.items():
        try:
            table = _table(client.get_table(items[-1].reference), default)
        except Forbidden as error:
            if any(cause.get("reason") == "accessDenied" for cause in error.errors):
                continue
            raise
        if len(items) > 1:
            suffix = ColumnInfo("_TABLE_SUFFIX", "STRING", comment="The day, as YYYYMMDD")
            table = replace(table, name=name, columns=(*table.columns, suffix), primary_key=())
        yield table


def _table(table: Any, default: str | None) -> TableInfo:
    def namespace(of: Any) -> str:
        return "" if of.dataset_id == default else str(of.dataset_id)

    def foreign_key(key: Any) -> ForeignKey:
        own = tuple(pair.referencing_column for pair in key.column_references)
        theirs = tuple(pair.referenced_column for pair in key.column_references)
        return ForeignKey(own, key.referenced_table.table_id, theirs, namespace(key.referenced_table))

    columns = [ColumnInfo(f.name, _type(f), f.mode == "REQUIRED", f.description or "") for f in table.schema]
    if table.time_partitioning and not table.time_partitioning.field:
        columns.append(ColumnInfo("_PARTITIONTIME", "TIMESTAMP", comment="When the row was loaded"))
    remarks = [table.description]
    if table.require_partition_filter and (partitioning := table.time_partitioning or table.range_partitioning):
        remarks.append(f"A query must filter on {partitioning.field or '_PARTITIONTIME'}.")
    keys = table.table_constraints
    return TableInfo(
        table.table_id,
        tuple(columns),
        namespace=namespace(table),
        primary_key=tuple(keys.primary_key.columns) if keys and keys.primary_key else (),
        foreign_keys=tuple(map(foreign_key, (keys and keys.foreign_keys) or ())),
        comment=" ".join(filter(None, remarks)),
        is_view=table.table_type in ("VIEW", "MATERIALIZED_VIEW"),
    )


def _type(field: Any) -> str:
    type_: str = _STANDARD_TYPES.get(field.field_type, field.field_type)
    if field.fields:
        inner = (f"{written(Schema('bigquery'), each.name)} {_type(each)}" for each in field.fields)
        type_ = f"STRUCT<{', '.join(inner)}>"
    elif field.range_element_type:
        type_ = f"RANGE<{field.range_element_type.element_type}>"
    return f"ARRAY<{type_}>" if field.mode == "REPEATED" else type_
