"""A BigQuery dataset's tables, from its own client: SQLAlchemy flattens nested fields and knows no keys."""

import re
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from msgspec.structs import replace

from sqljury.core.domain.database import ColumnInfo, ForeignKey, Schema, TableInfo
from sqljury.core.sql.dialects import written

# The API still gives these the names that they had in legacy SQL.
_STANDARD_TYPES = {"INTEGER": "INT64", "FLOAT": "FLOAT64", "BOOLEAN": "BOOL"}
_DAY = re.compile(r"(?<!\d)\d{8}$")


def read_schema(client: Any, project: str, dataset: str | None) -> Schema:
    """Without a dataset, it holds all those of the project."""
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
        except import_module("google.api_core.exceptions").Forbidden as error:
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
        foreign_keys=tuple(
            ForeignKey(
                tuple(pair.referencing_column for pair in key.column_references),
                key.referenced_table.table_id,
                tuple(pair.referenced_column for pair in key.column_references),
                namespace(key.referenced_table),
            )
            for key in (keys and keys.foreign_keys) or ()
        ),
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
