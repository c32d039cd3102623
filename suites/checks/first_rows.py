"""Reads the first rows of a table, from which its time zone, its joins and its deleted rows are told."""

import re

from sqlglot import exp

from sqljury.core.compare.result import Result
from sqljury.core.domain.database import TableInfo
from sqljury.core.sql.lineage import table_node
from sqljury.core.tasks.sql.results import QueryRunner

FIRST_ROWS = 200
_LONGEST_VALUE = 60
_NUMBER_OR_TIME = re.compile(r"\w*(int|real|floa|doub|num|dec|bool|date|time)[^\[]*$", re.IGNORECASE)
_TEXT = re.compile(r"(n?(var)?char|character|\w*text|string|enum)[^\[]*$", re.IGNORECASE)

FirstRows = dict[str, list[object]]  # by column


def first_rows(table: TableInfo, results: QueryRunner) -> FirstRows:
    """Reads a table's first rows, with long text cut and without blobs or nested values. It is empty on a failure."""
    dialect = results.database.schema.dialect
    items: dict[str, exp.Expr] = {}
    for column in table.columns:
        node = exp.column(column.name, quoted=True)
        if _TEXT.match(column.type):
            text = exp.cast(node, "text") if column.type.lower().startswith("enum") else node
            items[column.name] = exp.Substring(this=text, start=exp.convert(1), length=exp.convert(_LONGEST_VALUE))
        elif column.type.lower() in ("", "uuid") or _NUMBER_OR_TIME.match(column.type):
            items[column.name] = node
    if not items or table.is_view:  # a view may compute all its rows to give the first
        return {}
    query = exp.select(*items.values()).from_(table_node(table))
    found = results.afresh(query.limit(FIRST_ROWS).sql(dialect))
    rows = found.table.rows if isinstance(found, Result) else []
    return dict(zip(items, map(list, zip(*rows, strict=True)), strict=False))
