"""Finds the columns that mark deleted rows, and golds that count those rows though models are told not to."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlglot import exp

from sqljury.core.compare.result import Result
from sqljury.core.domain.database import ColumnInfo, Database, TableInfo
from sqljury.core.messages import msg
from sqljury.core.sql.column_names import snake_case
from sqljury.core.sql.dialects import billing_server, needs_quotes
from sqljury.core.tasks.sql.results import QueryRunner
from sqljury.suites.checks.first_rows import FirstRows, first_rows
from sqljury.suites.checks.gold import Finding, Gold

_DELETED = re.compile(
    r"(is_)?(soft_)?(deleted?|del|removed|discarded|archived)(_?(at|on|date|time|flag|flg))?|_fivetran_deleted"
    r"|(論理)?(削除|無効|取消)(済み?)?_?(フラグ|flg|区分|日時?|年月日)?"
)
_ACTIVE = re.compile(r"(is_)?(active|valid|enabled)(_?(flag|flg))?|有効_?(フラグ|flg)")
_NO = ("0", "n", "no", "f", "false", "無", "なし", "いいえ")
_YES = ("1", "y", "yes", "t", "true", "有", "あり", "はい", "○", "済", "削除")


class Deletion(NamedTuple):
    """A column that marks rows as deleted."""

    table: TableInfo
    column: str
    kept: str  # the condition that the other rows meet


def deletions_in(table: TableInfo, rows: FirstRows, database: Database) -> Iterator[Deletion]:
    """Yields the columns whose names and values show them to mark deleted rows."""
    for column in table.columns:
        words = snake_case(column.name)
        if _is_mark(column.name):
            node = exp.column(column.name, quoted=needs_quotes(column.name, database.schema))
            values = {value for value in rows.get(column.name, ()) if value is not None}
            if kept := _kept(column, node.sql(database.schema.dialect), values, bool(_ACTIVE.fullmatch(words))):
                yield Deletion(table, column.name, kept)


def _is_mark(name: str) -> bool:
    return bool(_DELETED.fullmatch(snake_case(name)) or _ACTIVE.fullmatch(snake_case(name)))


def _kept(column: ColumnInfo, name: str, values: set[object], marks_active: bool) -> str:
    """Returns the condition for the rows that count, or nothing if the values do not show it."""
    kind = column.type.lower()
    if "bool" in kind:
        return f"{name} IS TRUE" if marks_active else f"{name} IS NOT TRUE"
    if "date" in kind or "time" in kind or re.search(r"(_at|_on|date|time|日|日時)$", snake_case(column.name)):
        return f"COALESCE({name}, '') = ''" if "" in values else f"{name} IS NULL"
    if "int" in kind and values <= {0, 1}:
        return f"{name} = 1" if marks_active else f"COALESCE({name}, 0) = 0"
    yes, no = ([value for value in values if str(value).lower() in words] for words in (_YES, (*_NO, "")))
    if len(yes) + len(no) < len(values) or len(yes) > 1 or len(no) > 1:
        return ""
    if marks_active:
        return f"{name} = '{yes[0]}'" if yes else ""
    if no:
        return f"COALESCE({name}, '{no[0]}') = '{no[0]}'"
    return f"{name} IS NULL" if yes else ""


def counts_deleted_rows(golds: Sequence[str], database: Database, notes: str) -> dict[str, list[Finding]]:
    """In a worker: a finding for each gold whose result changes with a condition that the notes give for its table."""
    results, lines, rules = QueryRunner(database), notes.splitlines(), []
    for table in database.schema.tables:
        about = [line for line in lines if table.name in line]
        if any(column.name in line and _is_mark(column.name) for column in table.columns for line in about):
            rows = {} if billing_server(database) else first_rows(table, results)
            rules += [one for one in deletions_in(table, rows, database) if any(one.kept in line for line in about)]
    ran = [found for sql in golds if rules and isinstance(found := results.get(sql), Result)]
    return {one.sql: [_finding(rule) for rule in rules if _ignores(Gold(one, results), rule)] for one in ran}


def _ignores(gold: Gold, rule: Deletion) -> bool:
    if any(column.name.lower() == rule.column.lower() for column in gold.nodes(exp.Column)):
        return False
    results = (gold.run_filtered(use, rule.kept) for use in gold.uses_of(rule.table))
    return any(
        one is not None and (len(one) != len(gold.result) or not gold.result.has_rows_of(one)) for one in results
    )


def _finding(rule: Deletion) -> Finding:
    facts = {"table": rule.table.name, "condition": rule.kept}
    cause = msg("Models are told to use only the rows of {table} where {condition}, and this gold uses all.", **facts)
    fix = msg("Add that condition to the gold, or say in the question that deleted rows count.")
    return Finding("deleted rows", cause, fix, is_advice=True)
