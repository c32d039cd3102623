"""sqljury.judge and `sqljury judge`."""

import pickle
import sqlite3
import time
from contextlib import closing

import duckdb
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

import sqljury
from sqljury.core.api import shared_workers, worded
from sqljury.core.domain.verdict import Step, Verdict
from sqljury.core.engines.local_files import has_settled
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg
from sqljury.core.workers.capacity import most_workers
from sqljury.tui.cli.commands.judge import command

GOLD = "SELECT count(age) / count(*) AS rate FROM members"
PERCENT = "SELECT round(100 * count(age) / count(*), 1) AS pct FROM members"


@pytest.fixture(scope="module")
def database(library, tmp_path_factory):
    path = tmp_path_factory.mktemp("api") / "library.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute(library.read_text(encoding="utf-8"))
    return path


def test_a_pass_explains_itself(database):
    found = sqljury.judge(GOLD, PERCENT, database, metrics=["bird_ex", "ves"])
    assert found
    assert (found.ex, found.rules) == (False, ("rounding", "percent"))
    assert [step.rule for step in found.steps] == ["percent", "rounding"]
    assert found.metrics["bird_ex"] == 0
    assert found.metrics["ves"] > 0
    assert [table.rows for table in found.results] == [[(6 / 7,)], [(85.7,)]]


def test_a_failure_is_false_and_shows_its_reason(database):
    found = sqljury.judge(GOLD, PERCENT, database, rules_off=["percent"], metrics=["r_ves"])
    assert not found
    assert "percent would forgive this" in repr(found)
    assert found.metrics == {"r_ves": 0}


def test_options(database):
    states = "SELECT state FROM loans"
    assert sqljury.judge(["SELECT 1", f"{states} GROUP BY 1"], states, database, rules_on="duplicate_rows")
    assert sqljury.judge(f"{states} ORDER BY fee", states, database, ordered=False).ex
    swapped = ("SELECT 1 AS low, 2 AS high", "SELECT 2 AS 安値, 1 AS 高値", database)
    assert sqljury.judge(*swapped)
    assert not sqljury.judge(*swapped, synonyms={"low": ["安値"]})
    assert not sqljury.judge(*swapped, synonyms={"low": "安値"})


@pytest.mark.parametrize(("answer", "outcome"), [("SELECT nothing", "sql_error"), (" ", "no_sql")])
def test_an_answer_that_does_not_run_is_a_verdict(database, answer, outcome):
    found = sqljury.judge(GOLD, answer, database)
    assert (found.outcome.value, found.results[1]) == (outcome, None)


def test_faults_that_are_not_the_answers_are_raised(database, tmp_path):
    with pytest.raises(SqlJuryError, match="the gold does not run"):
        sqljury.judge("SELECT nothing", GOLD, database)
    with pytest.raises(SqlJuryError, match=r"absent\.duckdb"):
        sqljury.judge(GOLD, GOLD, tmp_path / "absent.duckdb")
    with pytest.raises(SqlJuryError, match="no rule named 'round'"):
        sqljury.judge(GOLD, GOLD, database, rules_off=["round"])


@pytest.mark.parametrize(("name", "connect"), [("t.duckdb", duckdb.connect), ("t.sqlite", sqlite3.connect)])
def test_a_database_can_change_between_two_calls(tmp_path, name, connect):
    path = tmp_path / name
    for count, change in enumerate(["CREATE TABLE t AS SELECT 1 AS n", *["INSERT INTO t VALUES (2)"] * 2], 1):
        with closing(connect(path)) as connection:
            connection.execute(change)
            connection.commit()
        assert sqljury.judge("SELECT count(*) FROM t", f"SELECT {count}", path)


def test_a_duckdb_file_that_stays_open_between_calls_is_free_to_write_and_never_stale(tmp_path, monkeypatch):
    monkeypatch.setattr("sqljury.core.api.has_settled", bool)
    path, total = tmp_path / "t.duckdb", "SELECT sum(n) FROM t"
    with duckdb.connect(path) as connection:
        connection.execute("CREATE TABLE t AS SELECT 1 AS n")
    assert sqljury.judge(total, "SELECT 1", path)
    with duckdb.connect(path) as connection:
        with pytest.raises(SqlJuryError, match="open for writing"):
            sqljury.judge(total, "SELECT 1", path)
        connection.execute("UPDATE t SET n = 2")
    assert sqljury.judge(total, "SELECT 2", path)
    with duckdb.connect(path) as connection:
        connection.execute("UPDATE t SET n = 3")
    assert not sqljury.judge(total, "SELECT 2", path)


def test_a_schema_is_read_once_however_often_it_is_sent(database):
    schema = sqljury.judge(GOLD, GOLD, database).comparison.database.schema
    sent = pickle.dumps(schema)
    assert pickle.loads(sent) is pickle.loads(sent) == schema
    narrowed = replace(schema, tables=schema.tables[:1])
    assert pickle.loads(pickle.dumps(narrowed)) == narrowed != schema


def test_a_file_written_a_moment_ago_may_change_unseen():
    now = time.time_ns() | 1
    assert has_settled(((1, 1, now - 10**9), ()))
    assert not has_settled(((1, 1, now - 10**9), (2, 1, now + 10**9)))
    assert not has_settled(((1, 1, now // 10**9 * 10**9),))


@pytest.mark.parametrize(
    ("limits", "workers"),
    [
        ({}, 16),
        ({"cpu.max": "max 100000", "memory.max": "max"}, 16),
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ({"memory.max": str(1 << 30)}, 2),
    ],
)
def test_workers_keep_to_the_cores_and_the_limits_of_a_container(tmp_path, monkeypatch, limits, workers):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr("os.sysconf", lambda _: 1 << 20, raising=False)
    (tmp_path / "cpu").mkdir()
    for name, text in limits.items():
        (tmp_path / name).write_text(text, encoding="ascii")
    assert most_workers(tmp_path) == workers


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)))


def test_the_command_prints_the_reason_the_diff_and_the_results(database, tmp_path):
    (tmp_path / "gold.sql").write_text(GOLD, encoding="utf-8-sig")
    done = run(tmp_path / "gold.sql", PERCENT, "--database", database, "--metric", "bird_ex")
    assert done.exit_code == 0
    for text in ("pct is the gold's rate × 100", "ROUND", "85.7", "bird_ex"):
        assert text in done.output


def test_the_command_exits_with_one_on_a_failure(database):
    assert run(GOLD, PERCENT, "--database", database, "--rule-off", "rounding").exit_code == 1
    done = run(GOLD, "SELECT nothing", "--database", database)
    assert done.exit_code == 1
    assert "nothing" in done.output
    assert run(GOLD, GOLD).exit_code == 2


def test_the_hour_that_repeats_when_clocks_go_back_holds_two_instants(tmp_path):
    (script := tmp_path / "empty.sql").write_text("CREATE TABLE t (n INT);")
    source = sqljury.Source(str(script), timezone="America/New_York")
    first, second = (f"SELECT TIMESTAMPTZ '2024-11-03 {hour}:30:00+00'" for hour in ("05", "06"))
    assert not sqljury.judge(first, second, source)
    assert sqljury.judge(second, "SELECT TIMESTAMPTZ '2024-11-03 01:30:00-05'", source).ex


def test_the_sentences_of_a_verdict_are_plain_text(library):
    passed = sqljury.judge("SELECT 0 AS n", "SELECT '0' AS n", library, metrics=["bird_ex"])
    refused = sqljury.judge("SELECT 1 AS n", "SELECT '01' AS n", library).verdict
    sentences = passed.steps[0].text, passed.verdict.flags[0], passed.verdict.metric_notes[0], refused.reason
    assert set(map(type, sentences)) == {str}
    assert refused.refusals == (f"value_type: {refused.reason}",)


def test_a_whole_record_is_worded():
    nested = Verdict(sqljury.Outcome.PASS, msg("a"), steps=(Step("rule", msg("{b}", b=msg("c"))),))
    assert worded(nested) == Verdict(sqljury.Outcome.PASS, "a", steps=(Step("rule", "c"),))


@pytest.mark.parametrize("name", ["gold", "answer", "database", "ordered", "rules_off", "synonyms", "metrics"])
def test_bad_arguments(database, name):
    numbers = [float("nan")] if name == "gold" else [7, 1.5]  # a gold may be a number
    sources = sqljury.Source(None), sqljury.Source("a", limits=3)
    for value in (*numbers, b"SELECT 1", object(), [None], {"a": 1}, *sources):
        with pytest.raises(SqlJuryError):
            sqljury.judge(**{"gold": GOLD, "answer": GOLD, "database": database, name: value})


def test_many_keeps_the_order_and_names_a_pair_at_fault(database):
    with sqljury.Judge(database) as judge:
        found = judge.many(zip(["SELECT 3"] * 9, (f"SELECT {n}" for n in range(9)), strict=True))
        assert list(map(bool, found)) == [n == 3 for n in range(9)]
        with pytest.raises(SqlJuryError, match=r"pairs\[1\]"):
            judge.many([(GOLD, GOLD), ("SELECT nothing", GOLD)])
        with pytest.raises(SqlJuryError):
            judge.many([GOLD, GOLD])
    duckdb.connect(database).close()  # which a worker that still had it open would refuse


def test_a_judge_sees_a_changed_database(tmp_path):
    path = tmp_path / "t.sqlite"
    with closing(sqlite3.connect(path, isolation_level=None)) as connection, sqljury.Judge(path) as judge:
        for count, change in enumerate(["CREATE TABLE t AS SELECT 1 AS n", "INSERT INTO t VALUES (2)"], 1):
            connection.execute(change)
            assert judge("SELECT count(*) FROM t", f"SELECT {count}")


def test_a_busy_worker_holds_up_no_other_caller(database):
    with shared_workers.borrowed() as busy:
        sleeping = busy.submit(time.sleep, 600)
        assert sqljury.judge(GOLD, GOLD, database)
        assert not sleeping.done()
        busy.close()


def test_the_question_reaches_the_judge(library):
    gold = "SELECT count(*) AS n FROM loans WHERE state = 'Lost'"
    answer = "SELECT count_if(state = 'Late') AS 督促数, count_if(state = 'Lost') AS 紛失数 FROM loans"
    question = "紛失は何件ですか。"
    assert sqljury.judge(gold, answer, library, question=question)
    with sqljury.Judge(library) as many:
        found = many.many([(gold, answer), (gold, answer, question)])
    assert [one.outcome for one in found] == ["needs_review", "pass"]
