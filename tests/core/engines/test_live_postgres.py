"""A PostgreSQL server that others write to while answers are judged."""

import threading

import pytest
from msgspec.structs import replace

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.database import Limits, Source
from sqljury.core.domain.names import DEFAULT_RULES
from sqljury.core.domain.suite import Case
from sqljury.core.engines.connect import connect, describe, has_changed
from sqljury.core.engines.postgres_engine import PostgresEngine
from sqljury.core.tasks.sql.diagnosing import diagnose_answer
from sqljury.core.tasks.sql.judging import judge_batch
from sqljury.core.tasks.sql.results import at_one_moment
from sqljury.core.tasks.task import Batch, CaseAnswers

TABLES = """
DROP SCHEMA IF EXISTS audit, public CASCADE; CREATE SCHEMA public; CREATE SCHEMA audit;
CREATE TABLE jobs AS SELECT n AS id, 'idle' AS state, 0 AS log FROM generate_series(1, 9) n;
CREATE TABLE log (n int); CREATE TABLE audit.jobs (n int); CREATE TABLE "売上" (n int);
CREATE VIEW idle AS SELECT * FROM jobs WHERE state = 'idle'; CREATE VIEW first_idle AS SELECT min(id) FROM idle;
CREATE TABLE sales (n int) PARTITION BY LIST (n); CREATE TABLE sales_1 PARTITION OF sales FOR VALUES IN (1);
CREATE FUNCTION logged() RETURNS bigint STABLE LANGUAGE sql AS 'SELECT count(*) FROM log';
CREATE VIEW log_size AS SELECT logged();
"""
BUSY = "SELECT count(*) FROM jobs WHERE state = 'busy'"
FLIP = "UPDATE jobs SET state = CASE state WHEN 'idle' THEN 'busy' ELSE 'idle' END WHERE id = 1"


@pytest.fixture(scope="session")  # a worker may come back to this file, and the database would be there already
def server(postgres):
    with postgres.admin() as admin:
        admin.execute("CREATE DATABASE live")
    return postgres._replace(url=postgres.url.removesuffix("postgres") + "live")


@pytest.fixture
def write(server):
    with server.admin() as admin:
        yield lambda sql: admin.execute(f"SET lock_timeout = 5000; {sql}; SELECT pg_stat_force_next_flush()")


@pytest.fixture
def database(server, write, monkeypatch):
    monkeypatch.setenv("SECRET", server.password)
    write(TABLES)
    return describe(Source(server.url, password_env="SECRET"))


@pytest.fixture
def after_each_query(monkeypatch):
    """Takes a function of the SQL that has just run."""
    run = PostgresEngine.run

    def install(act):
        monkeypatch.setattr(PostgresEngine, "run", lambda engine, sql: (run(engine, sql), act(sql))[0])

    return install


def batch(database, gold, **answers):
    case = Case("q", "How many?", (gold,))
    waiting = CaseAnswers(case, DEFAULT_RULES, {model: Answer(sql) for model, sql in answers.items()})
    return Batch((waiting,), {case.database: database})


def verdicts(*arguments, **answers):
    return judge_batch(batch(*arguments, **answers)).rulings[0].verdicts


def test_a_row_that_changes_and_changes_back_moves_no_verdict(database, write, after_each_query):
    after_each_query(lambda sql: write(FLIP))
    # Seen after one flip, the right answer would count 1 and the wrong one 0, which is what the gold counted.
    assert verdicts(database, BUSY, m=f"{BUSY} AND id > 0")["m"].outcome == "pass"
    write("UPDATE jobs SET state = 'idle'")
    wrong = "SELECT count(*) FROM jobs WHERE state = 'idle' AND id = 1"
    assert verdicts(database, BUSY, m=wrong)["m"].outcome == "wrong_result"


def test_a_later_answer_meets_the_gold_on_the_rows_of_its_own_time(database, write):
    assert verdicts(database, BUSY, early="SELECT 0")["early"].outcome == "pass"
    write(FLIP)
    found = verdicts(database, BUSY, late=f"{BUSY} AND id > 0", early="SELECT 0")
    assert (found["late"].outcome, found["early"].outcome) == ("pass", "wrong_result")


def test_a_repair_is_proved_on_the_golds_rows(database, write, after_each_query):
    gold, answer = "SELECT id FROM jobs WHERE id > 2", "SELECT id FROM jobs WHERE id >= 2"
    verdict = verdicts(database, gold, m=answer)["m"]
    after_each_query(lambda sql: write("INSERT INTO jobs VALUES (99)"))
    assert "> 2" in diagnose_answer(batch(database, gold, m=answer), verdict).repair.sql


def test_a_snapshot_outlasts_errors_and_idleness_and_ends_with_its_block(database, write):
    with at_one_moment(database) as results:
        assert results.run(BUSY).rows == [(0,)]
        write(FLIP)
        assert results.run("SELECT 1 / 0").outcome == "sql_error"
        assert results.within(0.05, 10).run("SELECT pg_sleep(9)").outcome == "timeout"
        connect(database.source).close()
        assert results.within(5, 10).run(BUSY).rows == [(0,)]
    assert connect(database.source).run(BUSY).rows == [(1,)]


@pytest.mark.parametrize(
    "change",
    [
        "TRUNCATE jobs; INSERT INTO jobs VALUES (1, 'idle')",
        "CREATE TABLE newer AS TABLE jobs; DROP TABLE jobs CASCADE; ALTER TABLE newer RENAME TO jobs",
        "SELECT pg_terminate_backend(pid, 2000) FROM pg_stat_activity WHERE state = 'idle in transaction'",
    ],
)
def test_a_snapshot_that_is_lost_is_begun_again(database, write, after_each_query, change):
    # A snapshot shows a reloaded table as empty, where this wrong answer would match the gold.
    changes = [change]
    after_each_query(lambda sql: changes and write(changes.pop()))
    found = verdicts(database, BUSY, wrong="SELECT count(*) FROM jobs", right=f"{BUSY} AND id > 0")
    assert (found["wrong"].outcome, found["right"].outcome) == ("wrong_result", "pass")


def test_a_query_that_waits_for_a_reload_sees_its_rows(database, server):
    with server.admin() as loader:
        loader.execute("BEGIN; TRUNCATE jobs; INSERT INTO jobs VALUES (1)")
        engine = connect(replace(database.source, limits=Limits(20)))
        commit = threading.Timer(0.2, loader.execute, ["COMMIT"])
        commit.start()
        assert engine.run("SELECT count(*) FROM jobs").rows == [(1,)]
        commit.join()


@pytest.mark.parametrize(
    ("gold", "change", "changed"),
    [
        ("SELECT log FROM jobs", "INSERT INTO log VALUES (1); INSERT INTO audit.jobs VALUES (1)", False),
        ("SELECT * FROM first_idle", "CREATE TABLE other (n int); DROP TABLE sales; TRUNCATE log", False),
        ("SELECT * FROM audit.jobs", FLIP, False),
        ("SELECT * FROM JOBS", FLIP, True),
        ("SELECT * FROM public.jobs", "ALTER TABLE jobs ADD more int", True),
        ("SELECT * FROM first_idle", FLIP, True),
        ("SELECT * FROM first_idle", "CREATE OR REPLACE VIEW idle AS SELECT * FROM jobs", True),
        ("SELECT * FROM sales", "INSERT INTO sales_1 VALUES (1)", True),
        ("SELECT * FROM sales", "DROP TABLE sales_1", True),
        ("SELECT * FROM 売上", "INSERT INTO 売上 VALUES (1)", True),
        ("SELECT public.logged()", "INSERT INTO log VALUES (1)", True),
        ("SELECT * FROM logged()", "INSERT INTO log VALUES (1)", True),
        ("SELECT * FROM log_size", "INSERT INTO log VALUES (1)", True),
        ("TABLE jobs", FLIP, True),
    ],
)
def test_only_what_the_golds_read_counts_as_a_change(database, write, gold, change, changed):
    assert not has_changed(database, [gold])
    write(change)
    assert has_changed(database, [gold]) is changed
