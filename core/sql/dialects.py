"""The table of how dialects differ, and the quoting of names that follows from it."""

import re
from typing import NamedTuple

from sqljury.core.domain.database import Database, Schema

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
_DUCKDB = f"""
{_POSTGRES} anti asof at describe glob lambda pivot pivot_longer pivot_wider positional qualify semi show
summarize unpack unpivot
"""
_SQLITE = """
add alter autoincrement between collate commit deferrable delete drop escape except exists foreign insert
isnull nothing notnull raise returning set transaction update
"""
_BIGQUERY = f"""
{_JOINS} any array asc assert_rows_modified at between collate contains cube current define enum escape except
exclude exists extract false fetch following for grouping groups hash if ignore interval lateral like lookup
merge new no nulls of over partition preceding proto qualify range recursive respect rollup rows set some
struct tablesample treat true unbounded unnest within
"""
_SNOWFLAKE = f"""
{_JOINS} account alter any asof between connect connection current current_user database delete drop exists
false following for grant gscluster ilike increment insert issue lateral like localtime localtimestamp
match_condition minus of organization qualify regexp revoke rlike row rows sample schema set some start
tablesample trigger true try_cast update view whenever
"""
_TRINO = f"""
{_JOINS} alter auto between cube current_catalog current_path current_role current_schema current_user
deallocate delete describe drop escape except execute exists extract false for grouping insert json_array
json_exists json_object json_query json_table json_value like listagg localtime localtimestamp normalize
prepare recursive rollup skip trim true uescape unnest
"""
_MYSQL = """
accessible add alter analyze asc asensitive before between bigint binary blob both call cascade change char character
collate condition continue convert cross cube cume_dist current_role current_user cursor database databases day_hour
day_microsecond day_minute day_second dec decimal declare delayed delete delete_domain_id dense_rank describe
deterministic distinctrow div do_domain_ids double drop dual each elseif empty enclosed escaped except exists exit
explain external false fetch first_value float float4 float8 for force foreign fulltext function generated get grant
grouping groups high_priority hour_microsecond hour_minute hour_second if ignore ignore_domain_ids infile inner inout
insensitive insert int int1 int2 int3 int4 int8 integer interval io_after_gtids io_before_gtids iterate json_table key
keys kill lag last_value lateral lead leading leave left library like linear lines load localtime localtimestamp lock
long longblob longtext loop low_priority manual master_bind master_ssl_verify_server_cert match maxvalue mediumblob
mediumint mediumtext middleint minute_microsecond minute_second mod modifies natural no_write_to_binlog nth_value ntile
numeric of offset optimize optimizer_costs option optionally out outer outfile over page_checksum parallel
parse_vcol_expr partition percent_rank portion precision procedure purge qualify range rank read read_write reads real
recursive ref_system_id regexp release rename repeat replace require resignal restrict return returning revoke right
rlike row row_number rows schema schemas second_microsecond sensitive separator set show signal smallint spatial
specific sql sql_big_result sql_calc_found_rows sql_small_result sqlexception sqlstate sqlwarning ssl starting
stats_auto_recalc stats_persistent stats_sample_pages stored straight_join system tablesample terminated tinyblob
tinyint tinytext trailing trigger true undo unlock unsigned update usage use utc_date utc_time utc_timestamp varbinary
varchar varcharacter varying virtual while write xor year_month zerofill
"""


def _reserved(words: str) -> frozenset[str]:
    return frozenset(f"{_EVERYWHERE} {words}".split())


class Dialect(NamedTuple):
    title: str
    reserved: frozenset[str] = _reserved(_POSTGRES)
    quote: str = '"'
    only_ascii_is_bare: bool = False
    folds_to_lower: bool = False  # a bare name means its lower-case form
    four_byte_float: str = ""  # the name of that type, if there is one
    loose_types: bool = False  # a column holds any value, and a cast to DATE or DECIMAL(10, 2) only makes a number
    quoted_name_may_be_string: bool = False  # "text" is a string where no column has that name
    ungrouped_columns: bool = False  # a column may be neither grouped nor aggregated
    implicit_lateral: bool = False  # a subquery in FROM sees the tables before it
    bills_by_query: bool = False  # so a search that runs many queries waits until the user asks for it
    always_recursive: bool = False  # a CTE sees itself and later ones without RECURSIVE
    collates_text: bool = False  # by default, texts that differ in case, accents or width may be equal
    real_is_double: bool = False
    dollar_quotes: bool = True  # $$text$$ is a string
    space_after_dashes: bool = False  # without one, -- is two minus signs and no comment


_DIALECTS = {
    "bigquery": Dialect("BigQuery", _reserved(_BIGQUERY), quote="`", only_ascii_is_bare=True, bills_by_query=True),
    "duckdb": Dialect("DuckDB", _reserved(_DUCKDB), four_byte_float="FLOAT", implicit_lateral=True),
    "mysql": Dialect(
        "MySQL",
        _reserved(_MYSQL),
        quote="`",
        four_byte_float="FLOAT",
        ungrouped_columns=True,
        collates_text=True,
        real_is_double=True,
        dollar_quotes=False,
        space_after_dashes=True,
    ),
    "postgres": Dialect("PostgreSQL", folds_to_lower=True, four_byte_float="REAL"),
    "snowflake": Dialect("Snowflake", _reserved(_SNOWFLAKE), only_ascii_is_bare=True, bills_by_query=True),
    "sqlite": Dialect(
        "SQLite",
        _reserved(_SQLITE),
        loose_types=True,
        quoted_name_may_be_string=True,
        ungrouped_columns=True,
        always_recursive=True,
    ),
    "trino": Dialect("Trino", _reserved(_TRINO), only_ascii_is_bare=True, four_byte_float="REAL"),
    "tsql": Dialect("SQL Server"),
}
_WORD = re.compile(r"[^\W\d]\w*")


def dialect_named(name: str) -> Dialect:
    """Returns the facts about the dialect that sqlglot calls `name`."""
    return _DIALECTS.get(name) or Dialect(name.capitalize())


def billing_server(database: Database) -> str:
    """Returns the name of the server if it bills each query, or else an empty string."""
    dialect = dialect_named(database.schema.dialect)
    return dialect.title if database.source.is_url and dialect.bills_by_query else ""


def needs_quotes(name: str, schema: Schema) -> bool:
    dialect = dialect_named(schema.dialect)
    return (
        not _WORD.fullmatch(name)
        or name.lower() in dialect.reserved
        or (dialect.only_ascii_is_bare and not name.isascii())
        or (dialect.folds_to_lower and name != name.lower())
        or (schema.folds_to_upper and name != name.upper())
    )


def written(schema: Schema, *parts: str) -> str:
    """Returns the name as a query has to write it. Empty parts, such as the default namespace, are left out."""
    mark = dialect_named(schema.dialect).quote
    return ".".join(
        mark + part.replace(mark, mark * 2) + mark if needs_quotes(part, schema) else part for part in parts if part
    )
