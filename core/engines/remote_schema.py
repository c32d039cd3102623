"""A server's tables, views, keys and comments, as SQLAlchemy reflects them."""

import warnings
from collections.abc import Iterator
from typing import Any

import sqlalchemy
from sqlalchemy.engine.reflection import ObjectKind
from sqlalchemy.exc import CompileError

from sqljury.core.domain.database import ColumnInfo, ForeignKey, Schema, TableInfo


def read_schema(connection: sqlalchemy.Connection, dialect: str) -> Schema:
    inspector = sqlalchemy.inspect(connection)
    default = inspector.default_schema_name
    namespaces: list[str | None] = [None]
    # A warehouse's other schemas may be a whole company's, so there the URL chooses one.
    if dialect == "postgres":
        namespaces += sorted(set(inspector.get_schema_names()) - {default, "information_schema"})
    with warnings.catch_warnings(action="ignore"):  # of types that SQLAlchemy does not know
        return Schema(dialect, tuple(table for name in namespaces for table in _tables(inspector, name)))


def _tables(inspector: sqlalchemy.Inspector, namespace: str | None) -> Iterator[TableInfo]:
    def reflect(what: str) -> Any:
        try:
            return getattr(inspector, f"get_multi_{what}")(namespace, kind=ObjectKind.ANY)
        except NotImplementedError:
            return {}

    primary, unique, foreign, comments = map(
        reflect, ("pk_constraint", "unique_constraints", "foreign_keys", "table_comment")
    )
    views = set(inspector.get_view_names(namespace))
    for key, columns in sorted(reflect("columns").items()):
        yield TableInfo(
            key[1],
            tuple(
                ColumnInfo(str(c["name"]), _type(c, inspector), not c["nullable"], c.get("comment") or "")
                for c in columns
            ),
            namespace=namespace or "",
            primary_key=tuple(primary.get(key, {}).get("constrained_columns") or ()),
            unique=tuple(tuple(each["column_names"]) for each in unique.get(key, ())),
            foreign_keys=tuple(
                ForeignKey(tuple(k["constrained_columns"]), k["referred_table"], tuple(k["referred_columns"]))
                for k in foreign.get(key, ())
            ),
            comment=comments.get(key, {}).get("text") or "",
            is_view=key[1] in views,
        )


def _type(column: Any, inspector: sqlalchemy.Inspector) -> str:
    try:
        return str(column["type"].compile(inspector.dialect))
    except CompileError:
        return "UNKNOWN"
