import sqlite3

import pytest

from sqljury.core.domain.database import Source
from sqljury.core.engines.connect import connect, describe
from sqljury.core.errors import SqlJuryError


@pytest.fixture
def script(tmp_path):
    def save(text, **settings):
        (tmp_path / "db.sql").write_text(text, "utf-8")
        return Source(str(tmp_path / "db.sql"), **settings)

    return save


def test_a_sqlite_dump_runs_on_sqlite(script):
    made = sqlite3.connect(":memory:")
    made.executescript("""
        CREATE TABLE [pets] (id INTEGER PRIMARY KEY AUTOINCREMENT, [name] NVARCHAR(20));
        CREATE TRIGGER t AFTER DELETE ON pets BEGIN SELECT 1; SELECT 2; END;
        INSERT INTO pets (name) VALUES ('a;b'), ('ポチ');
    """)
    dump = "\n".join(["PRAGMA foreign_keys=OFF;", *made.iterdump(), "INSERT INTO pets (name) VALUES (date('now'))"])
    engine = connect(script(dump, clock="2020-02-03T12:00:00"))
    assert (engine.dialect, engine.run("SELECT * FROM pets").rows) == (
        "sqlite",
        [(1, "a;b"), (2, "ポチ"), (3, "2020-02-03")],
    )


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("CREATE TABLE 犬(a TEXT); -- ;\n\n/* 注 */\nCOMMENT ON SCHEMA main IS ';';\nSELECT 1", "line 4"),
        ("CREATE TABLE t(a INT);\n\nINSERT INTO t VALUES ('abc');", "line 3"),
        ("CREATE TABLE [t]([a] INT);\n\n-- c\nINSERT INTO [u] VALUES (1);", "line 4: no such table: u"),
        ("CREATE TABLE [t]([a] INT);\nVACUUM INTO 'copy.db';", "line 2"),
        ("CREATE TABLE [t]([a] INT);\nATTACH 'copy.db' AS other;", "line 2"),
        ("CREATE TABLE public.t (a int);\nCOPY public.t (a) FROM stdin;\n1\n\\.\n", "is a PostgreSQL dump"),
        ("-- MySQL dump 10.13\nCREATE TABLE `t` (`a` text);\nINSERT INTO `t` VALUES ('a\\nb');", "is a MySQL dump"),
    ],
)
def test_a_script_that_cannot_load_says_where_or_what_it_is(script, tmp_path, text, told):
    with pytest.raises(SqlJuryError, match=told):
        describe(script(text))
    assert not (tmp_path / "copy.db").exists()
