"""Which of a database's tables a model may see, by the patterns in `tables` and `exclude_tables`."""

import re
import unicodedata
from collections.abc import Iterable
from fnmatch import translate
from functools import lru_cache

from msgspec.structs import replace

from sqljury.core.domain.context import Context
from sqljury.core.domain.database import Schema, TableInfo
from sqljury.core.domain.suite import Case

# What a query calls the schema whose tables are stored with no namespace.
DEFAULT_NAMESPACES = {"duckdb": "main", "sqlite": "main", "postgres": "public", "snowflake": "public", "tsql": "dbo"}
_PART = re.compile(r'"([^"]*)"|`([^`]*)`|([^.]+)')


def visible_schema(context: Context, case: Case | None, schema: Schema) -> Schema:
    """Returns the schema without its hidden tables and the foreign keys to them, or itself if none is hidden.

    A case's `tables` stand in for the context's. Whatever either of them excludes is hidden.
    """
    tables = case.tables if case and case.tables else context.tables
    excluded = context.exclude_tables + (case.exclude_tables if case else ())
    return _narrowed(schema, tables, excluded) if tables or excluded else schema


@lru_cache(maxsize=2048)
def _narrowed(schema: Schema, tables: tuple[str, ...], excluded: tuple[str, ...]) -> Schema:
    def positions(patterns: Iterable[str]) -> set[int]:
        return {position for pattern in patterns for position in matching(pattern, schema)}

    kept = sorted((positions(tables) if tables else set(range(len(schema.tables)))) - positions(excluded))
    if len(kept) == len(schema.tables):
        return schema
    shown = [schema.tables[position] for position in kept]
    names = {(table.namespace.casefold(), table.name.casefold()) for table in shown}

    def without_keys_to_hidden(table: TableInfo) -> TableInfo:
        keys = tuple(key for key in table.foreign_keys if (key.namespace.casefold(), key.table.casefold()) in names)
        return table if keys == table.foreign_keys else replace(table, foreign_keys=keys)

    return replace(schema, tables=tuple(map(without_keys_to_hidden, shown)))


@lru_cache(maxsize=4096)
def matching(pattern: str, schema: Schema) -> tuple[int, ...]:
    """Returns the positions in `schema.tables` of those that a pattern names.

    A pattern is `table` or `schema.table`, where * stands for any text and ? for one character. It ignores
    letter case, unless it spells out one of several tables that differ in nothing else.
    """
    *namespaces, name = ["".join(part) for part in _PART.findall(pattern)] or [""]
    default = DEFAULT_NAMESPACES.get(schema.dialect, "")
    by_name = _by_name(schema)

    def named(glob: str) -> list[int]:
        if "*" not in glob and "?" not in glob:
            found = by_name.get(_folded(glob), [])
            spellings = {(schema.tables[n].namespace, schema.tables[n].name) for n in found}
            return [
                n for n in found if schema.tables[n].name == glob or (schema.tables[n].namespace, glob) not in spellings
            ]
        return [n for folded in filter(_glob(glob).match, by_name) for n in by_name[folded]]

    found = named(name) if len(namespaces) < 2 else []
    if namespaces:
        namespace = _glob(namespaces[0])
        found = [n for n in found if namespace.match(_folded(schema.tables[n].namespace or default))]
        found += named(pattern)  # a table's own name may hold a dot
    return tuple(sorted(set(found)))


@lru_cache(maxsize=64)
def _by_name(schema: Schema) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for position, table in enumerate(schema.tables):
        positions.setdefault(_folded(table.name), []).append(position)
    return positions


def _glob(pattern: str) -> re.Pattern[str]:
    return re.compile(translate(_folded(pattern).replace("[", "[[]")))


def _folded(name: str) -> str:
    # A table that is named after a file from macOS has its voiced kana in two pieces.
    return unicodedata.normalize("NFC", name).casefold()
