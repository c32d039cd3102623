import signal
from contextlib import suppress

import psutil
import pytest

from faults.rig import LONG, TABLE, gold, jury, long, processes

ENDLESS = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c) SELECT max(x) FROM c"


def nested(depth):
    return [
        f"SELECT {'(' * depth}1{')' * depth}",
        f"SELECT {' + '.join(['n'] * depth)} FROM t",
        f"{'SELECT * FROM (' * depth}SELECT 1 AS n{') AS a' * depth}",
        f"SELECT {'abs(' * depth}round(n, 1){')' * depth} FROM t LIMIT 1",
        " UNION ALL ".join(["SELECT 1"] * depth),
    ]


@pytest.mark.parametrize("engine", ["sqlite", "duckdb", "mysql"] if LONG else ["sqlite"])
def test_deep_or_odd_sql_harms_only_its_own_answer(rig, engine, request):
    depths = (30, 90, 400, 900, 5000) if LONG else (400, 5000)
    odd = [sql for depth in depths for sql in nested(depth)] + ["SELECT '\0'", "DROP TABLE t"]
    (rig.folder / "data.sql").write_text(TABLE)
    database = "data.sql" if engine == "duckdb" else rig.database.name
    if engine == "mysql":
        server = request.getfixturevalue("mysql")
        server.execute(f"CREATE DATABASE odd; USE odd; {TABLE} CREATE USER odd@'127.0.0.1'")
        server.execute("GRANT ALL ON odd.* TO odd@'127.0.0.1'")
        database = server.url("odd", "odd")
    rig.write_suite(["SELECT 0.5"] * len(odd) + [gold(0)], database=database, limits={"seconds": 5})
    metrics = [word for name in ("em", "spider_ex", "soft_f1") for word in ("--metric", name)]
    rig.run(*rig.predictions("m", [*odd, "SELECT 6"]), *metrics)
    *rest, last = rig.outcomes()
    assert set(rest) <= {"wrong_result", "sql_error", "timeout"} and last == "pass"
    if LONG:
        jury("diagnose", rig.session)
        jury("export", rig.session, "--format", "html", "-o", rig.folder / "out.html")


@long
def test_endless_and_greedy_queries_on_duckdb(rig):
    (rig.folder / "data.sql").write_text(TABLE)
    rig.write_suite(4, database="data.sql", limits={"seconds": 4, "memory_mb": 200})
    greedy = ["SELECT len(list(x)) FROM range(2000000000) r(x)", "SELECT repeat('x', 1000000) FROM range(5000)"]
    rig.run(*rig.predictions("m", [ENDLESS, *greedy, gold(3)]))
    assert rig.outcomes() == ["timeout", "out_of_memory", "out_of_memory", "pass"]


@long
def test_a_query_that_crashes_its_worker_fails_alone(rig, home):
    rig.write_suite(3, limits={"seconds": 60})
    process = rig.start(*rig.predictions("m", [gold(0), ENDLESS, gold(2)]))
    while process.poll() is None:
        for worker in processes(home):
            with suppress(psutil.Error):
                if "sqljury.core.workers.main" in worker.cmdline() and worker.cpu_times().user > 2:
                    worker.send_signal(signal.SIGSEGV)
    assert process.returncode == 0, process.communicate()
    assert rig.outcomes() == ["pass", "sql_error", "pass"]
    assert "crashed" in rig.lines()[1]["reason"]
