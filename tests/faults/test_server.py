"""Database servers, from end to end."""

import os
import re
import shutil
import subprocess
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest
import sqlglot
from sqlglot import exp

from faults.rig import TABLE, asked, gold, jury, long, right, until
from loopback import Loopback, Response
from sqljury.suites.format.load import load_suite

TRINO = os.environ.get("SQLJURY_TEST_TRINO")  # such as trino://me@localhost:8080/tpch/tiny


@pytest.fixture
def server(postgres, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", postgres.password)
    monkeypatch.setenv("PGPASSWORD", postgres.password)
    execute(postgres, f"DROP TABLE IF EXISTS t; {TABLE} SELECT pg_stat_force_next_flush()")
    return postgres


def execute(server, sql):
    with server.admin() as connection:
        return connection.execute(sql)


def control(server):
    """A function that stops or restarts the server."""
    folder = Path(execute(server, "SHOW data_directory").fetchone()[0])
    program = Path((folder / "postmaster.opts").read_text().split()[0]).with_name("pg_ctl")
    command, user = [program, "-D", "data", "-l", "log", "-w"], "postgres" if os.geteuid() == 0 else None
    return lambda action: subprocess.run([*command, action], cwd=folder.parent, user=user, check=True)


def test_a_server_that_stops_in_mid_run_is_not_the_models_failure(rig, server):
    rig.write_suite(4, database=server.url)
    refusal = rig.run(*rig.predictions("m", [gold(0)]), code=1)
    assert "no password supplied" in refusal  # a suite's own URL is given none

    pg_ctl = control(server)

    def reply(call):
        if asked(call) == 1:
            until(rig.judged)
            pg_ctl("stop")
        return right(call)

    with Loopback(reply) as model:
        options = "--database", server.url, "--password-env", "DB_PASSWORD", "--concurrency", 1
        try:
            printed = rig.run("-m", f"{model.url}/m", *options, code=1)
        finally:
            pg_ctl("restart")
        assert rig.stored() == {0, 1, 2, 3} and f"sqljury resume {rig.session}" in printed
        assert rig.outcomes()[0] == "pass" and set(rig.outcomes()[1:]) <= {"pending", "database_error"}
        printed += jury("resume", rig.session, "--fail-under", 100)
    assert len(model.calls) == 4 and server.password not in printed + refusal
    assert not [path for path in rig.folder.rglob("*") if path.is_file() and b"sesame" in path.read_bytes()]


@long
def test_rows_written_in_mid_run_never_meet_a_gold_from_before(rig, server):
    rig.write_suite([gold(0), "SELECT clock_timestamp, pg_backend_pid() FROM ticking"])
    execute(server, "CREATE OR REPLACE VIEW ticking AS SELECT clock_timestamp()")

    def reply(call):
        if call.path.endswith("late") and asked(call) == 0:
            until(lambda: rig.outcomes("early")[0] == "pass")
            execute(server, "INSERT INTO t VALUES (4)")
        return Response({"sql": "SELECT 6" if call.path.endswith("early") else "SELECT 3 + 3"})

    with Loopback(reply) as model:
        models = "-m", f"{model.url}/early", "-m", f"{model.url}/late"
        printed = rig.run(*models, "--database", server.url, "--password-env", "DB_PASSWORD", code=1)
    assert rig.outcomes() == ["wrong_result", "wrong_result", "database_error", "database_error"]
    assert "keeps changing" in printed


def test_only_writes_to_what_the_golds_read_block_a_diagnosis(rig, server):
    flush = "SELECT pg_stat_force_next_flush()"
    execute(server, f"DROP TABLE IF EXISTS log; CREATE TABLE log (n int); {flush}")
    rig.write_suite(["SELECT n FROM t WHERE n > 2"])
    answers = rig.predictions("m", ["SELECT n FROM t WHERE n >= 2"])
    rig.run(*answers, "--database", server.url, "--password-env", "DB_PASSWORD")
    copy = shutil.copy(rig.session, rig.folder / "copy.sqljury")
    execute(server, f"INSERT INTO log VALUES (1); {flush}")
    jury("diagnose", rig.session)
    assert rig.lines()[0]["repair"]
    execute(server, f"INSERT INTO t VALUES (4); {flush}")
    assert "sqljury rescore" in jury("diagnose", copy, code=1)


@pytest.mark.skipif(not TRINO, reason="SQLJURY_TEST_TRINO is not set")
def test_a_run_on_trino_does_without_a_pinned_clock(rig):
    golds = ["SELECT regionkey, count(*) FROM nation GROUP BY 1"] * 2
    answers = rig.predictions("m", ["SELECT regionkey, count(name) FROM nation GROUP BY regionkey", "SELECT 1"])
    rig.write_suite(golds, database=TRINO, clock="2024-01-01")
    assert "cannot be pinned" in rig.run(*answers, "--read-only-role", code=1)
    rig.write_suite(golds, database=TRINO)
    rig.run(*answers, "--read-only-role")
    assert rig.outcomes() == ["pass", "wrong_result"]


def reformatted(tree):
    return tree


def without_filter(tree):
    where = tree.find(exp.Where)
    return where and where.pop() and tree


def other_aggregate(tree):
    swaps = {exp.Sum: exp.Avg, exp.Avg: exp.Sum, exp.Max: exp.Min, exp.Min: exp.Max}
    found = tree.find(*swaps)
    return found and found.replace(swaps[type(found)](this=found.this)) and tree


def other_direction(tree):
    if order := tree.args.get("order"):
        order.expressions[0].set("desc", not order.expressions[0].args.get("desc"))
    return order and tree


def a_row_less(tree):
    rest = f"SELECT * FROM ({tree.sql('postgres')}) AS gold OFFSET 1"
    return sqlglot.parse_one(rest, "postgres")


@long
@pytest.mark.parametrize("name", ["questions_gen", "instruct_basic", "instruct_advanced"])
def test_defog_golds_pass_and_mutants_pass_only_with_a_golds_rows(rig, server, public, name):
    import psycopg

    def connection(database):
        return psycopg.connect(server.url, dbname=database, password=server.password, autocommit=True)

    for dump in sorted(public.glob("defog/databases/*/*.sql")):
        if not execute(server, f"SELECT 1 FROM pg_database WHERE datname = '{dump.stem}'").fetchone():
            execute(server, f"CREATE DATABASE {dump.stem}")
            with connection(dump.stem) as loading:
                loading.execute(dump.read_text())
    url, rig.suite = re.sub("/postgres$", "/{name}", server.url), rig.folder / "defog.yaml"
    jury("import", "defog", public / f"defog/questions/{name}_postgres.csv", "--databases", url, "-o", rig.suite)
    cases = {case.id: case for case in load_suite(rig.suite).cases}

    files = []
    for mutate in (None, reformatted, without_filter, other_aggregate, other_direction, a_row_less):
        trees = [mutate and mutate(sqlglot.parse_one(case.golds[-1], "postgres")) for case in cases.values()]
        answers = [tree and tree.sql("postgres") for tree in trees] if mutate else [c.golds[-1] for c in cases.values()]
        files += rig.predictions(mutate.__name__ if mutate else "gold", answers, prefix="")
    print(rig.run(*files, "--database", url, "--password-env", "DB_PASSWORD"))

    assert rig.outcomes("gold") == ["pass"] * len(cases)
    for line in rig.lines():
        case = cases[line["case"]]
        if line["outcome"] in ("pass", "wrong_result") and line["model"] != "gold":
            # A second opinion, from the driver alone.
            with connection(case.database.rpartition("/")[2]) as direct:
                answer, *golds = (direct.execute(sql).fetchall() for sql in (line["sql"], *case.golds))
            agrees = any(same(answer, rows, sql) for rows, sql in zip(golds, case.golds, strict=True))
            assert line["ex"] == agrees, line
            assert line["custom_ex"] == agrees or line["rules"], line


def same(answer, rows, gold_sql):
    arrange = list if sqlglot.parse_one(gold_sql, "postgres").args.get("order") else Counter
    answer, rows = (
        [tuple(float(v) if isinstance(v, Decimal) else v for v in row) for row in r] for r in (answer, rows)
    )
    return arrange(answer) == arrange(rows)
