"""A server's tables, views, keys and comments. Those of Snowflake and Trino are as SQLAlchemy reflects them."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import sqlalchemy
from sqlalchemy.engine.reflection import ObjectKind
from sqlalchemy.exc import CompileError

from sqljury.core.domain.database import ColumnInfo, ForeignKey, Schema, TableInfo
from sqljury.core.engines import bigquery_schema, postgres_schema


def read_schema(connection: sqlalchemy.Connection, dialect: str) -> Schema:
    """A warehouse's other schemas may be a whole company's, so there the URL chooses one."""
    if dialect == "postgres":
        return postgres_schema.read_schema(connection)
    if dialect == "bigquery":
        url: Any = connection.dialect
        return bigquery_schema.read_schema(connection.connection._client, url.project_id, url.dataset_id)
    folds_to_upper = dialect == "snowflake"
    with warnings.catch_warnings(action="ignore"):  # of types that SQLAlchemy does not know
        return Schema(dialect, tuple(_tables(sqlalchemy.inspect(connection), folds_to_upper)), folds_to_upper)


def _tables(inspector: sqlalchemy.Inspector, folds_to_upper: bool) -> Iterator[TableInfo]:
    def reflect(what: str) -> Any:
        try:
            return getattr(inspector, f"get_multi_{what}")(kind=ObjectKind.ANY)
        except NotImplementedError:
            return {}

    def stored(name: str) -> str:
        """SQLAlchemy lowers an upper-case name, and marks one that really is in lower case."""
        was_lowered = folds_to_upper and name == name.lower() and not getattr(name, "quote", False)
        return str(name).upper() if was_lowered else str(name)

    def each(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(stored, names))

    primary, unique, foreign, comments = map(
        reflect, ("pk_constraint", "unique_constraints", "foreign_keys", "table_comment")
    )
    views = set(inspector.get_view_names())
    for key, columns in sorted(reflect("columns").items()):
        yield TableInfo(
            stored(key[1]),
            tuple(
                ColumnInfo(stored(c["name"]), _type(c, inspector), not c["nullable"], c.get("comment") or "")
                for c in columns
            ),
            primary_key=each(primary.get(key, {}).get("constrained_columns") or ()),
            unique=tuple(each(found["column_names"]) for found in unique.get(key, ())),
            foreign_keys=tuple(
                ForeignKey(
                    each(found["constrained_columns"]),
                    stored(found["referred_table"]),
                    each(found["referred_columns"]),
                    stored(found["referred_schema"] or ""),
                )
                for found in foreign.get(key, ())
            ),
            comment=comments.get(key, {}).get("text") or "",
            is_view=key[1] in views,
        )


def _type(column: Any, inspector: sqlalchemy.Inspector) -> str:
    try:
        return str(column["type"].compile(inspector.dialect))
    except CompileError:
        return ""
