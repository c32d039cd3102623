import sqlite3
from contextlib import closing

import pytest

from sqljury.core.compare.result import Result
from sqljury.core.domain.database import Source
from sqljury.core.domain.table import Table
from sqljury.core.engines.connect import connect


@pytest.fixture(scope="session")
def query(library, tmp_path_factory):
    """Runs SQL on the library, in either engine, or on the bakery, and gives its Result."""
    folder = tmp_path_factory.mktemp("compare")
    with closing(sqlite3.connect(folder / "library.sqlite")) as connection:
        connection.executescript(library.read_text(encoding="utf-8"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SQLJURY_HOME", str(folder))
        engines = {"duckdb": connect(Source(str(library))), "sqlite": connect(Source(str(folder / "library.sqlite")))}
        engines["bakery"] = connect(Source(str(library.with_name("bakery.sql"))))

    def run(sql, dialect="duckdb"):
        engine = engines[dialect]
        table = engine.run(sql)
        assert isinstance(table, Table), table
        return Result(sql, table, engine.schema(), engine.run)

    return run
