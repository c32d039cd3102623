"""Where the data is, what it looks like, and what a query may cost."""

import pickle
from functools import cached_property, lru_cache

from msgspec.structs import astuple

from sqljury.core.domain.record import Record


class Limits(Record, frozen=True):
    seconds: float = 30.0
    rows: int = 1_000_000
    memory_mb: int = 4096


class Source(Record, frozen=True, cache_hash=True):
    # An absolute path (DuckDB, SQLite, a .sql script, a folder of CSV or Parquet) or a URL with no password.
    location: str
    clock: str | None = None  # ISO 8601; what now() returns, read in `timezone` if it has no offset
    timezone: str = "UTC"
    limits: Limits = Limits()
    encoding: str | None = None  # of a script or of CSV files
    transpile_from: str | None = None  # the dialect of the queries, when the user asked for a local copy
    password_env: str | None = None  # only ever set from the command line or the user's config
    read_only_role: bool = False  # the user's word that the URL's role cannot write
    # Stands in for a missing clock where the engine allows, so that the gold and the answer see one time.
    started: str | None = None

    @property
    def is_url(self) -> bool:
        return "://" in self.location


class ColumnInfo(Record, frozen=True):
    name: str
    type: str
    not_null: bool = False
    comment: str = ""
    accepted: str = ""  # the values that a dbt project allows, as a prompt says it


class ForeignKey(Record, frozen=True):
    columns: tuple[str, ...]
    table: str
    references: tuple[str, ...]
    namespace: str = ""  # of the table referred to; empty for the default schema


class TableInfo(Record, frozen=True, cache_hash=True):
    name: str
    columns: tuple[ColumnInfo, ...]
    namespace: str = ""  # empty for the default schema
    primary_key: tuple[str, ...] = ()
    unique: tuple[tuple[str, ...], ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    comment: str = ""
    is_view: bool = False

    @property
    def full_name(self) -> str:
        """The name after its namespace, if it has one, and without quotes. `written` gives it for a query."""
        return f"{self.namespace}.{self.name}" if self.namespace else self.name


class Schema(Record, frozen=True, cache_hash=True, dict=True):
    dialect: str  # sqlglot's name for the dialect that queries are written in
    tables: tuple[TableInfo, ...] = ()
    folds_to_upper: bool = False  # whether a bare name means its upper-case form: on Snowflake, but not on a copy

    def __reduce__(self) -> tuple[object, ...]:
        """Pickles it once and reads it once in each process. It goes with every job, and 500 tables take 20 ms."""
        return _unpickled, (self._pickled,)

    @cached_property
    def _pickled(self) -> bytes:
        return pickle.dumps(astuple(self), pickle.HIGHEST_PROTOCOL)


@lru_cache(maxsize=64)
def _unpickled(pickled: bytes) -> Schema:
    return Schema(*pickle.loads(pickled))


class Database(Record, frozen=True):
    """A source as it was when a run began."""

    source: Source
    schema: Schema
    fingerprint: str
    # On a server, a fingerprint for each name that a query can read, so that other tables are free to change.
    marks: tuple[tuple[str, str], ...] = ()
