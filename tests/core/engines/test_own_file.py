"""An answer cannot read the bytes of its database, which may hold hidden columns and deleted rows."""

import shutil
import sqlite3
from contextlib import closing

import duckdb
import pytest

from sqljury.core.domain.database import Source
from sqljury.core.engines.connect import connect

READERS = (
    "read_blob('{}')",
    "read_text('{}')",
    "read_csv('{}', ignore_errors = true)",
    "read_duckdb('{}')",
    "query_table('{}')",
    "glob('{}')",
    "'{}'",
)


@pytest.fixture(params=["file with a log", "script", "folder"])
def source(request, tmp_path, monkeypatch):
    monkeypatch.setenv("SQLJURY_HOME", str(tmp_path / "home"))
    script = "CREATE TABLE t AS SELECT 7 AS n"
    (tmp_path / "shop.sql").write_text(script)
    (tmp_path / "csv").mkdir()
    (tmp_path / "csv/t.csv").write_text("n\n7\n")
    with duckdb.connect(tmp_path / "open.duckdb") as writer:
        writer.execute(script)
        for ending in ("", ".wal"):
            shutil.copy(tmp_path / f"open.duckdb{ending}", tmp_path / f"shop.duckdb{ending}")
    return Source(str(tmp_path / {"script": "shop.sql", "folder": "csv"}.get(request.param, "shop.duckdb")))


def test_duckdb_opens_neither_its_file_nor_its_log(source):
    with closing(connect(source)) as engine:
        [(path,)] = engine.run("SELECT path FROM duckdb_databases() WHERE path IS NOT NULL").rows
        for reader in READERS:
            for file in (path, f"{path}.wal", source.location):
                assert engine.run(f"SELECT * FROM {reader.format(file)}").outcome == "sql_error", (reader, file)
        assert engine.run("SELECT n FROM t").rows == [(7,)]


def test_sqlite_shows_no_pages(tmp_path):
    path = tmp_path / "shop.sqlite"
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("CREATE TABLE t AS SELECT 7 AS n")
    with closing(connect(Source(str(path)))) as engine:
        for sql in ("SELECT data FROM sqlite_dbpage", f"SELECT readfile('{path}')"):
            assert engine.run(sql).outcome == "sql_error"
