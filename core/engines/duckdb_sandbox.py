"""The settings, clock and checks that confine SQL on DuckDB, for queries and for scripts."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from itertools import pairwise

import duckdb

from sqljury.core.domain.database import Source
from sqljury.core.engines.base import literal, pinned_clock

Connection = duckdb.DuckDBPyConnection

# These act on the whole instance, or run SQL that is hidden in a string.
_ADMINISTRATIVE = re.compile(
    r"\b(?:(?:force_)?checkpoint|(?:en|dis)able_(?:logging|profiling)|truncate_duckdb_logs|write_log"
    r"|\w+_grammar_extension|\w+_external_resource(?:_type)?|query|json_execute_serialized_sql"
    r"|(?:python_)?arrow_scan(?:_dumb)?|pandas_scan|python_map_function)\b",
    re.IGNORECASE,
)


def new_instance(source: Source, path: str = ":memory:") -> Connection:
    connection = duckdb.connect(
        path,
        config={
            "threads": 1,  # more make float sums and tied rows vary
            "memory_limit": f"{source.limits.memory_mb}MiB",
            "temp_directory": "",
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_persistent_secrets": False,
            "python_enable_replacements": False,
            "disable_database_invalidation": True,  # one query's internal error must not fail the next
        },
    )
    connection.execute(
        f"SET GLOBAL TimeZone = {literal(source.timezone)}; SET GLOBAL Calendar = 'gregorian';"
        "SET GLOBAL lambda_syntax = 'ENABLE_SINGLE_ARROW'; SET GLOBAL errors_as_json = true"
    )
    return connection


def lock(connection: Connection, seconds: float, readable: Iterable[str] | None = None) -> None:
    """Fix the settings for good. Without `readable`, no file can be opened from now on."""
    paths = ", ".join(map(literal, readable or ()))
    connection.execute(f"SET allowed_paths = [{paths}]; SET enable_external_access = false")
    if readable is None:
        # DuckDB allows the paths of attached databases and their logs, whose bytes may hold deleted rows.
        connection.execute("SET disabled_filesystems = 'LocalFileSystem'")
    connection.execute(
        f"SET GLOBAL max_execution_time = {max(1, round(seconds * 1000))}; SET lock_configuration = true"
    )


def pinning(source: Source) -> str:
    """Statements that pin the clock and the random numbers for one connection, even inside views."""
    clock = pinned_clock(source)
    return (_clock_macros(clock) if clock else "") + "SELECT setseed(0)"


def _clock_macros(clock: datetime) -> str:
    now = f"TIMESTAMPTZ '{clock.isoformat()}'"
    local = f"{now}::TIMESTAMP"
    macros = {
        "now": f"() AS {now}",
        "get_current_timestamp": f"() AS {now}",
        "transaction_timestamp": f"() AS {now}",
        "current_localtimestamp": f"() AS {local}",
        "current_date": f"() AS {local}::DATE",
        "today": f"() AS {local}::DATE",
        "current_localtime": f"() AS {local}::TIME",
        "get_current_time": f"() AS {now}::TIMETZ",
        "age": f"(a) AS system.main.age({local}::DATE::TIMESTAMP, a), (a, b) AS system.main.age(a, b)",
    }
    return "".join(f'CREATE TEMP MACRO "{name}"{body};' for name, body in macros.items())


def words(sql: str) -> list[str]:
    """The tokens in lower case, without comments. Strings and names keep their quotes."""
    raw = sql.encode()
    tokens = [*duckdb.tokenize(sql), (len(raw), duckdb.token_type.comment)]
    return [
        raw[start:end].decode(errors="replace").strip().lower()
        for (start, kind), (end, _) in pairwise(tokens)
        if kind != duckdb.token_type.comment
    ]


def administrative_call(sql: str) -> str | None:
    if _ADMINISTRATIVE.search(sql):
        for word, following in pairwise(words(sql)):
            if following.startswith("(") and _ADMINISTRATIVE.fullmatch(name := word.strip("\"'")):
                return name
    return None


def explain(error: duckdb.Error, sql: str = "") -> tuple[str, int | None]:
    """The error's message, and its place in `sql` in characters."""
    text = str(error)
    kind, _, body = text.partition(": ")
    with suppress(ValueError, KeyError, TypeError):
        details = json.loads(body, strict=False)
        raw, offset = sql.encode(), int(details.get("position", -1))
        position = len(raw[:offset].decode(errors="ignore")) if 0 <= offset <= len(raw) else None
        return f"{kind}: {details['exception_message'].strip()}", position
    return text.strip(), None
