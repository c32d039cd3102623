import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from faults.rig import LONG, asked, gold, jury, long, right, until
from loopback import Loopback, Response
from sqljury.core.errors import SqlJuryError
from sqljury.core.tasks.sql.inspecting import tables_of
from sqljury.sessions.session import Session


def run_with(rig, mishap, *, code, reply=right):
    """The mishap comes after the first of four questions has been judged."""

    def answer(call):
        if asked(call) == 1:
            until(rig.judged)
            mishap()
        return reply(call)

    with Loopback(answer) as server:
        printed = rig.run("-m", f"{server.url}/m", "--concurrency", 1, code=code)
    assert rig.stored() == {0, 1, 2, 3} and len(server.calls) == 4
    return printed


@pytest.mark.parametrize("journal", ["delete", "wal"] if LONG else ["wal"])
def test_data_that_changes_in_mid_run_gets_no_verdict_until_it_is_accepted(rig, journal):
    rig.change(f"PRAGMA journal_mode = {journal}")
    rig.write_suite([gold(0)] * 4)
    with closing(sqlite3.connect(rig.database, isolation_level=None, check_same_thread=False)) as writer:
        # 6 was the gold's result, and is what a kept result would still say.
        printed = run_with(
            rig,
            lambda: writer.execute("INSERT INTO t VALUES (4)"),
            code=1,
            reply=lambda _: Response({"sql": "SELECT 6"}),
        )
    assert "has changed since this run began" in printed and f"sqljury rescore {rig.session}" in printed
    assert rig.outcomes() == ["pass", "pending", "pending", "pending"]
    assert "has changed" in jury("resume", rig.session, code=1)
    jury("resume", rig.session, "--rescore")
    assert rig.outcomes() == ["wrong_result"] * 4


@long
def test_a_csv_file_that_changes_in_mid_run(rig):
    (tables := rig.folder / "tables").mkdir()
    (tables / "t.csv").write_text("n\n1\n2\n3\n")
    rig.write_suite(4, database="tables")
    assert "has changed" in run_with(rig, lambda: (tables / "t.csv").write_text("n\n1\n2\n4\n"), code=1)
    assert rig.outcomes() == ["pass", "pending", "pending", "pending"]


@long
def test_a_file_that_is_only_touched_changes_nothing(rig):
    rig.write_suite(4)
    run_with(rig, lambda: shutil.copy(rig.database, rig.folder / "copy").replace(rig.database), code=0)
    assert rig.outcomes() == ["pass"] * 4


def test_a_database_that_moves_in_mid_run_is_followed_by_rescore(rig):
    rig.write_suite(4)
    printed = run_with(rig, lambda: rig.database.rename(rig.folder / "moved.db"), code=1)
    assert "does not exist" in printed and "--database" in printed
    assert "does not exist" in jury("rescore", rig.session, code=1)
    assert rig.outcomes() == ["pass", "pending", "pending", "pending"]
    jury("rescore", rig.session, "--database", rig.folder / "moved.db")
    assert rig.outcomes() == ["pass"] * 4


@long
def test_a_locked_database_is_never_the_models_failure(rig):
    rig.write_suite(4)
    with closing(sqlite3.connect(rig.database, isolation_level=None, check_same_thread=False)) as writer:
        assert "is locked by another program" in run_with(rig, lambda: writer.execute("BEGIN EXCLUSIVE"), code=1)
        assert rig.outcomes()[0] == "pass" and set(rig.outcomes()[1:]) <= {"pending", "database_error"}
        unborn = rig.folder / "unborn"
        assert "is locked" in jury("run", rig.suite, *rig.predictions("p", [gold(0)]), "--session", unborn, code=1)
        assert not unborn.exists()
    jury("resume", rig.session, "--fail-under", 100)


def test_a_result_too_large_to_store_is_judged_whole_and_shown_only_from_the_same_data(rig):
    wide = "SELECT printf('%.*c', 6000000, 'x') || {} FROM t"
    rig.write_suite([wide.format("n")] * 2)
    rig.run(*rig.predictions("m", [wide.format("(n + 0)"), wide.format("min(n, 2)")]))
    assert rig.outcomes() == ["pass", "wrong_result"] and rig.session.stat().st_size < 1 << 20
    with Session.open(rig.session) as session:
        comparison = session.comparison(session.state.rows["q1"], "m")
    assert [table.rows[2][0][-2:] for table in tables_of(comparison)] == ["x3", "x2"]
    rig.change("UPDATE t SET n = 7 WHERE n = 3")
    with pytest.raises(SqlJuryError, match=r"over 16 MB is not stored.*no longer there"):
        tables_of(comparison)


@long
def test_a_lock_that_is_lifted_in_mid_run_needs_no_resume(rig):
    rig.write_suite(4)
    with closing(sqlite3.connect(rig.database, isolation_level=None, check_same_thread=False)) as writer:

        def reply(call):
            if asked(call) == 3:
                time.sleep(3)  # past SQLite's wait for a lock
                writer.execute("ROLLBACK")
            return right(call)

        run_with(rig, lambda: writer.execute("BEGIN EXCLUSIVE"), code=0, reply=reply)
    assert rig.outcomes() == ["pass"] * 4


@long
def test_a_disk_that_fills_while_parquet_is_built(rig, disk, monkeypatch):
    import duckdb

    folder, remount = disk
    (tables := rig.folder / "tables").mkdir()
    duckdb.execute(f"COPY (SELECT md5(n::TEXT) AS n FROM range(200000) r(n)) TO '{tables}/t.parquet'")
    rig.write_suite(["SELECT count(*) FROM t"], database="tables")
    monkeypatch.setenv("SQLJURY_HOME", str(folder))
    remount("size=512k")
    assert "room" in rig.run(*rig.predictions("m", ["SELECT 200000"]), code=1)
    remount("size=64m")
    rig.run(*rig.predictions("m", ["SELECT 200000"]), "--fail-under", 100)
