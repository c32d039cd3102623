"""Proposes the joins that a database does not declare, from the names of its columns and from their values."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlglot import exp

from sqljury.core.domain.database import Schema, TableInfo
from sqljury.core.domain.table import Table
from sqljury.core.sql.column_names import snake_case
from sqljury.core.sql.lineage import table_node
from sqljury.suites.checks.first_rows import FirstRows

_VALUES_TRIED = 50
_LEAST_FOUND = 0.9
_PARENTS_TRIED = 3
_KEY_ENDING = re.compile(r"(?:(?:^|_|(?<=[^\x00-\x7f]))(?:id|cd|code|no|key|number)|コード|番号|キー)$")
_TABLE_AFFIX = re.compile(r"^(?:m|t|mst|tbl|dim|stg)_|_?(?:master|マスター?|一覧|台帳|テーブル)$")

Run = Callable[[exp.Select], Table | None]  # None if the query was not run, or failed


class Place(NamedTuple):
    table: TableInfo
    column: str

    def __str__(self) -> str:
        return f"{self.table.full_name}.{self.column}"


class Join(NamedTuple):
    child: Place
    parent: Place
    tried: int = 0  # how many of the child's values were looked for in the parent; 0 if only the names match
    found: int = 0

    def __str__(self) -> str:
        return f"{self.child} = {self.parent}"


def is_key(name: str) -> bool:
    return _stem(name) is not None


def propose_joins(schema: Schema, rows: dict[TableInfo, FirstRows], run: Run) -> list[Join]:
    """Returns at most one join for each column. One whose values speak against it is left out."""
    keys = [Place(table, column.name) for table in schema.tables for column in table.columns if is_key(column.name)]
    by_name: dict[str, list[Place]] = defaultdict(list)
    by_code: dict[object, list[Place]] = defaultdict(list)
    for parent in sorted((key for key in keys if _may_be_parent(key, rows)), key=lambda key: not _is_own_key(key)):
        by_name[_stem(parent.column) or _subject(parent.table)].append(parent)
        for code in _codes(parent, rows):
            by_code[code].append(parent)
    joins: dict[frozenset[Place], Join] = {}
    for child in keys:
        if _is_own_key(child) or any(child.column in key.columns for key in child.table.foreign_keys):
            continue
        named = [parent for ending in _endings(_stem(child.column) or "") for parent in by_name.get(ending, ())]
        # Small numbers are in every table, so only codes such as C001 point to a column with another name.
        alike = [parent for code in _codes(child, rows) for parent in by_code.get(code, ())[:_PARENTS_TRIED]]
        parents = [parent for parent in dict.fromkeys(named + alike) if parent.table != child.table]
        for parent in parents[:_PARENTS_TRIED]:
            join = _tried(child, parent, rows, run)
            if join and (join.tried or (parent in named and _is_own_key(parent))):
                joins.setdefault(frozenset((child, parent)), join)
                break
    return list(joins.values())


def _stem(name: str) -> str | None:
    """Returns what a key is the key of, such as 顧客 for 顧客コード, or None if the name is not that of a key."""
    words = snake_case(name)
    return words[: found.start()].rstrip("_") if (found := _KEY_ENDING.search(words)) else None


def _subject(table: TableInfo) -> str:
    name = _TABLE_AFFIX.sub("", snake_case(table.name))
    return re.sub(r"(?<=ss|us|ch|sh)es$|(?<=x)es$|(?<![su])s$", "", re.sub("ies$", "y", name))


def _endings(stem: str) -> Iterator[str]:
    """Yields the stem and each shorter ending of it, since 担当社員 and billing_customer name a role first."""
    for start in range(len(stem)):
        if not start or stem[start - 1] == "_" or (not stem[start].isascii() and len(stem) - start > 1):
            yield stem[start:]


def _is_own_key(key: Place) -> bool:
    return _stem(key.column) in ("", _subject(key.table))


def _may_be_parent(key: Place, rows: dict[TableInfo, FirstRows]) -> bool:
    if not (values := rows.get(key.table, {}).get(key.column)):
        return _is_own_key(key) or key.table.primary_key == (key.column,)
    is_first = key.column == key.table.columns[0].name
    return (_is_own_key(key) or is_first or key.table.primary_key == (key.column,)) and len(set(values)) == len(values)


def _values(place: Place, rows: dict[TableInfo, FirstRows]) -> list[object]:
    values = rows.get(place.table, {}).get(place.column, ())
    return [value for value in dict.fromkeys(values) if value is not None and value != ""]


def _codes(place: Place, rows: dict[TableInfo, FirstRows]) -> list[object]:
    return [
        value for value in _values(place, rows) if isinstance(value, str) and len(value) > 2 and not value.isdigit()
    ]


def _tried(child: Place, parent: Place, rows: dict[TableInfo, FirstRows], run: Run) -> Join | None:
    """Returns the join unless the parent lacks the child's values, or holds one twice, which would multiply rows."""
    values, theirs = _values(child, rows)[:_VALUES_TRIED], _values(parent, rows)
    if not values or not theirs:
        return Join(child, parent)
    if isinstance(values[0], str) != isinstance(theirs[0], str):
        return None
    key = exp.column(parent.column, quoted=True)
    wanted = [exp.Literal(this=str(value), is_string=not isinstance(value, int | float)) for value in values]
    query = exp.select(exp.Count(this=exp.Distinct(expressions=[key])), "COUNT(*)").where(key.isin(*wanted))
    counts = run(query.from_(table_node(parent.table)))
    if counts is None:
        return Join(child, parent)
    found, matches = (int(str(count)) for count in counts.rows[0])
    return Join(child, parent, len(values), found) if _LEAST_FOUND * len(values) <= found == matches else None
