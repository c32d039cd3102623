"""One script as a DuckDB database and as a SQLite one."""

import sqlite3
from contextlib import closing

from sqljury.core.domain.database import Source
from sqljury.core.engines.connect import describe


def on_both_engines(folder, script):
    (folder / "a.sql").write_text(script)
    with closing(sqlite3.connect(folder / "a.sqlite")) as connection:
        connection.executescript(script)
    return [describe(Source(str(folder / name))) for name in ("a.sql", "a.sqlite")]
