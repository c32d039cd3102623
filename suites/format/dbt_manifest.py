"""Finds a dbt project's manifest, and decodes only the parts of it that a prompt can use."""

import os
from pathlib import Path
from typing import Any

import msgspec

from sqljury.core.errors import SqlJuryError
from sqljury.core.files.text import read_text
from sqljury.core.messages import msg


class _Part(msgspec.Struct, gc=False):
    """Unknown keys are skipped unread. They are most of a manifest: macros, SQL and settings."""


class Config(_Part):
    enabled: bool | None = True
    materialized: str | None = None
    severity: str | None = None
    where: str | None = None
    error_if: str | None = None


class Needs(_Part):
    nodes: list[str] = []


class Constraint(_Part):
    type: str
    columns: list[str] | None = None
    to: str | None = None
    to_columns: list[str] | None = None


class Column(_Part):
    description: str | None = None
    constraints: list[Constraint] | None = None


class Test(_Part):
    name: str
    namespace: str | None = None
    kwargs: dict[str, Any] | None = None


class Resource(_Part):
    name: str
    description: str | None = None
    config: Config = msgspec.field(default_factory=Config)
    depends_on: Needs = msgspec.field(default_factory=Needs)


class Node(Resource):
    """A model, a seed, a snapshot, a source or a test."""

    resource_type: str = ""
    database: str | None = None
    schema: str | None = None
    alias: str | None = None
    identifier: str | None = None
    source_name: str | None = None
    relation_name: str | None = None
    version: str | float | int | None = None
    latest_version: str | float | int | None = None
    columns: dict[str, Column] | None = None
    constraints: list[Constraint] | None = None
    test_metadata: Test | None = None
    column_name: str | None = None
    attached_node: str | None = None


class Granularity(_Part):
    time_granularity: str | None = None


class Element(_Part):
    """An entity or a dimension."""

    name: str
    type: str
    expr: str | None = None
    label: str | None = None
    description: str | None = None
    type_params: Granularity | None = None


class Percentile(_Part):
    percentile: float | None = None
    use_discrete_percentile: bool | None = None


class NonAdditive(_Part):
    name: str
    window_choice: str
    window_groupings: list[str] | None = None


class Measure(_Part):
    agg: str
    name: str = ""
    expr: str | int | None = None
    label: str | None = None
    description: str | None = None
    agg_params: Percentile | None = None
    agg_time_dimension: str | None = None
    non_additive_dimension: NonAdditive | None = None
    semantic_model: str = ""  # where a metric holds its own aggregation


class Defaults(_Part):
    agg_time_dimension: str | None = None


class Semantic(Resource):
    label: str | None = None
    defaults: Defaults | None = None
    primary_entity: str | None = None
    entities: list[Element] | None = None
    dimensions: list[Element] | None = None
    measures: list[Measure] | None = None


class Filter(_Part):
    """One condition, as dbt 1.6 writes it, or a list of them."""

    where_sql_template: str | None = None
    where_filters: "list[Filter] | None" = None


class Window(_Part):
    count: int
    granularity: str


class Input(_Part):
    """A measure or a metric that a metric is made of."""

    name: str
    filter: Filter | None = None
    alias: str | None = None
    fill_nulls_with: int | None = None
    join_to_timespine: bool | None = None
    offset_window: Window | None = None
    offset_to_grain: str | None = None


class Cumulative(_Part):
    window: Window | None = None
    grain_to_date: str | None = None
    period_agg: str | None = None
    metric: Input | None = None


class Parameters(Cumulative):
    """Before dbt 1.9, a cumulative metric's own keys stand among these."""

    measure: Input | None = None
    numerator: Input | None = None
    denominator: Input | None = None
    expr: str | int | None = None
    metrics: list[Input] | None = None
    fill_nulls_with: int | None = None
    join_to_timespine: bool | None = None
    cumulative_type_params: Cumulative | None = None
    metric_aggregation_params: Measure | None = None


class Metric(Resource):
    type: str | None = None
    label: str | None = None
    type_params: Parameters | None = None
    filter: Filter | None = None


class Metadata(_Part):
    dbt_schema_version: str
    project_name: str | None = None


class Manifest(_Part):
    metadata: Metadata
    nodes: dict[str, Node]
    sources: dict[str, Node]
    semantic_models: dict[str, Semantic] = {}
    metrics: dict[str, Metric] = {}


def read_manifest(path: Path) -> Manifest:
    """Reads the manifest at this path, or that of the project or the target in this folder."""
    hint = msg("Run `dbt parse` in the project, and name its folder or its target/manifest.json.")
    if os.path.isdir(path):  # noqa: PTH112  # Path.is_dir raises on a name that is too long
        places = [path / "target" / "manifest.json", path / "manifest.json"]
        path = next((place for place in places if place.is_file()), places[0])
    if not os.path.isfile(path):  # noqa: PTH113
        raise SqlJuryError(msg("There is no dbt manifest at {path}.", path=path), hint)
    try:
        return msgspec.json.decode(read_text(path), type=Manifest)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise SqlJuryError(msg("{path} is not a dbt manifest: {cause}.", path=path, cause=error), hint) from None
