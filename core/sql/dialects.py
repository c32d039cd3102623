"""Which names a query has to quote, in each dialect."""

import re

from sqljury.core.domain.database import Schema

_EVERYWHERE = """
all and as by case cast check column constraint create current_date current_time current_timestamp default desc
distinct else end from group having in index intersect into is join limit not null on or order primary references
select table then to union unique user using values when where window with
"""
_JOINS = "cross full inner left natural outer right"
_POSTGRES = f"""
{_JOINS} analyse analyze any array asc asymmetric authorization binary both collate collation concurrently
current_catalog current_role current_schema current_user deferrable do except false fetch for foreign freeze grant
ilike initially isnull lateral leading like localtime localtimestamp notnull offset only overlaps placing returning
session_user similar some symmetric system_user tablesample trailing true variadic verbose
"""
_OWN = {
    "postgres": _POSTGRES,
    "duckdb": f"""
        {_POSTGRES} anti asof at describe glob lambda pivot pivot_longer pivot_wider positional qualify semi show
        summarize unpack unpivot
    """,
    "sqlite": """
        add alter autoincrement between collate commit deferrable delete drop escape except exists foreign insert
        isnull nothing notnull raise returning set transaction update
    """,
    "bigquery": f"""
        {_JOINS} any array asc assert_rows_modified at between collate contains cube current define enum escape except
        exclude exists extract false fetch following for grouping groups hash if ignore interval lateral like lookup
        merge new no nulls of over partition preceding proto qualify range recursive respect rollup rows set some
        struct tablesample treat true unbounded unnest within
    """,
    "snowflake": f"""
        {_JOINS} account alter any asof between connect connection current current_user database delete drop exists
        false following for grant gscluster ilike increment insert issue lateral like localtime localtimestamp
        match_condition minus of organization qualify regexp revoke rlike row rows sample schema set some start
        tablesample trigger true try_cast update view whenever
    """,
    "trino": f"""
        {_JOINS} alter auto between cube current_catalog current_path current_role current_schema current_user
        deallocate delete describe drop escape except execute exists extract false for grouping insert json_array
        json_exists json_object json_query json_table json_value like listagg localtime localtimestamp normalize
        prepare recursive rollup skip trim true uescape unnest
    """,
}
_RESERVED = {dialect: frozenset(f"{_EVERYWHERE} {words}".split()) for dialect, words in _OWN.items()}
_ONLY_ASCII_IS_BARE = ("bigquery", "snowflake", "trino")
_WORD = re.compile(r"[^\W\d]\w*")


def needs_quotes(name: str, schema: Schema) -> bool:
    dialect = schema.dialect
    return (
        not _WORD.fullmatch(name)
        or name.lower() in _RESERVED.get(dialect, _RESERVED["postgres"])
        or (dialect in _ONLY_ASCII_IS_BARE and not name.isascii())
        or (dialect == "postgres" and name != name.lower())
        or (schema.folds_to_upper and name != name.upper())
    )


def written(schema: Schema, *parts: str) -> str:
    """The name as a query has to write it. Empty parts, such as the default namespace, are left out."""
    mark = "`" if schema.dialect in ("bigquery", "mysql") else '"'
    return ".".join(
        mark + part.replace(mark, mark * 2) + mark if needs_quotes(part, schema) else part for part in parts if part
    )
