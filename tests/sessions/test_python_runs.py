"""sqljury.run, sqljury.open and the examples of docs/reference/python.md."""

import asyncio
import json
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

import sqljury
from sqljury import SqlJuryError
from sqljury.sessions.catalog import create_stored
from sqljury.sessions.session import Session
from sqljury.tui.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture
def suite(tmp_path, library):
    cases = [{"id": f"q{n}", "question": f"{n} は?", "gold": f"SELECT {n}"} for n in (1, 2, 3)]
    (path := tmp_path / "suite.json").write_text(json.dumps({"id": "s", "database": str(library), "cases": cases}))
    return path


def right(question):
    return f"```sql\nSELECT {question[0]}\n```"


def column(run, name):
    return [row[name] for row in run.rows()]


def test_the_examples_in_the_docs(monkeypatch, tmp_path):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    blocks = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/reference/python.md").read_text("utf-8"))
    exec("\n".join(blocks), names := {})
    assert (names["folder"] / "report.html").stat().st_size


async def test_any_function_is_a_model_inside_a_running_loop(suite, tmp_path):
    asked, unpicklable = [], threading.Lock()

    def closure(case):
        with unpicklable:
            asked.append(case)

    async def awaited(question):
        await asyncio.sleep(0)
        return right(question)

    run = sqljury.run(suite, [closure, awaited, lambda text: "SELECT 1"])
    assert sorted(asked) == ["q1", "q2", "q3"]
    assert {model: round(score["ex"]) for model, score in run.scores().items()} == {
        "closure": 0,
        "awaited": 100,
        "lambda": 33,
    }
    assert "33.3%" in repr(run)
    run.diagnose().export(tmp_path / "out.jsonl")
    assert run.rows() == list(map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines()))
    assert sqljury.open().path == run.path


def test_asking_again_needs_the_function(suite, caplog):
    run = sqljury.run(suite, {"mine": lambda question: right(question) if question < "2" else 1 / 0}, repeats=2)
    assert "ZeroDivisionError" in caplog.text
    before = run.rows()
    with pytest.raises(SqlJuryError):
        run.gate(0)
    with pytest.raises(SqlJuryError, match="models="):
        sqljury.open(run.path).retry()
    assert "models=" in CliRunner().invoke(main, ["retry", str(run.path)]).output
    assert run.rows() == before
    assert column(sqljury.open(run.path, {"mine": right}).retry(), "outcome") == ["pass"] * 6


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_ctrl_c_keeps_the_replies(suite, tmp_path):
    program = f"""
import os, signal, sys, asyncio, sqljury
signal.signal(signal.SIGINT, signal.default_int_handler)
async def mine(case):
    if case == "q3":
        while len([row for row in sqljury.open().rows() if row["sql"]]) < 2:
            await asyncio.sleep(0.05)
        os.kill(os.getpid(), signal.SIGINT)
        await asyncio.sleep(600)
    return "SELECT " + case[1]
try:
    sqljury.run({str(suite)!r}, mine)
finally:
    print([name for name in ("sqljury.tui", "duckdb", "litellm") if name in sys.modules])
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60, check=False)
    assert (done.returncode, done.stdout) == (-signal.SIGINT, "[]\n")
    asked = []
    run = sqljury.open(None, {"mine": lambda case: asked.append(case) or "SELECT 3"}).resume()
    assert str(run.path) in done.stderr
    assert (asked, column(run, "outcome")) == (["q3"], ["pass"] * 3)


def test_edits_are_judged_and_undone(suite):
    run = sqljury.run(suite, {"m": lambda _: "SELECT 1"})
    assert column(run.set_gold("q2", "SELECT 2 - 1"), "custom_ex") == [True, True, False]
    assert column(run.override("q3", "m", True), "reviewed") == [True] * 3
    assert column(run.relabel("q1", "難"), "difficulty")[0] == "難"
    for refused in (
        lambda: run.set_gold("q1", "SELECT nothing"),
        lambda: run.set_gold("q1", []),
        lambda: run.set_gold("q9", "SELECT 1"),
        lambda: run.override("q1", "other", True),
        lambda: run.relabel(["q1"], "hard"),
        lambda: run.relabel("q1", "\ud800"),
        lambda: run.gate(70),
        lambda: run.export("out.txt", "txt"),
    ):
        with pytest.raises(SqlJuryError):
            refused()
    assert column(run.undo().undo().undo(), "reviewed") == [True, False, False]
    with pytest.raises(SqlJuryError):
        run.undo()
    suite.write_text(suite.read_text().replace("SELECT 3", "SELECT 3 - 2"))
    assert column(run.rescore(suite=suite), "custom_ex") == [True, False, True]


@pytest.mark.parametrize(
    "wrong",
    [
        {"suite": None},
        {"suite": "a\0b"},
        {"suite": "x" * 5000},
        {"models": ()},
        {"models": 3},
        {"models": [None]},
        {"models": {"a": "gpt"}},
        {"models": [lambda _: "", lambda _: ""]},
        {"predictions": [1]},
        {"session": 1.5},
        {"repeats": 0},
        {"max_cost": "much"},
        {"sampling": {"temperature": object()}},
        {"metrics": ["best"]},
        {"model": "gpt"},
    ],
)
def test_bad_arguments_start_nothing(suite, wrong, home):
    with pytest.raises(SqlJuryError):
        sqljury.run(**{"suite": suite, "models": right} | wrong)
    assert not list(home.glob("sessions/*"))


def test_threads_that_start_in_the_same_second_get_a_session_each(suite):
    with Session.open(sqljury.run(suite, right).path) as session:
        plan = session.state.plan
    with ThreadPoolExecutor(8) as threads:
        made = list(threads.map(lambda _: create_stored(plan, []), range(24)))
    for session in made:
        with session, Session.open(session.path) as again:
            assert again.state.plan == plan
    assert len({session.path for session in made}) == 24


def test_a_folder_is_no_session(suite):
    with pytest.raises(SqlJuryError, match="exists already"):
        sqljury.run(suite, right, session=".")


def test_errors_name_keywords_from_python_and_flags_on_the_command_line(suite):
    with pytest.raises(SqlJuryError, match=r"models=.*predictions="):
        sqljury.run(suite)
    with pytest.raises(SqlJuryError, match=r"(?s)max_cost=.*\.resume\(\)"):
        sqljury.run(suite, lambda question: {"sql": "SELECT 1", "cost": 1}, max_cost=1, concurrency=1)
    assert "--predictions" in CliRunner().invoke(main, ["run", str(suite), "--headless"]).output


def test_a_functions_steps_are_exported_and_its_queries_keep_to_the_visible_tables(tmp_path, library):
    case = {"id": "q", "question": "Who?", "gold": "SELECT min(name) FROM members"}
    suite = {"id": "s", "database": str(library), "context": {"exclude_tables": ["loans"]}, "cases": [case]}
    (tmp_path / "suite.json").write_text(json.dumps(suite))
    names = []

    def system(question, run_sql):
        assert run_sql("SELECT * FROM loans")["error"]
        names.append(name := run_sql(case["gold"])["rows"][0][0])
        return {"sql": [f"SELECT '{name}x'", f"SELECT '{name}'"], "steps": [f"found {name}"], "cost": 0.5}

    run = sqljury.run(tmp_path / "suite.json", system)
    [line] = run.rows()
    steps = [(step["tool"], bool(step["error"]), step["row_count"]) for step in line["turns"][0]["steps"]]
    assert (steps, line["cost"]) == ([("run_sql", True, 0), ("run_sql", False, 1), ("note", False, None)], 0.5)
    for form in ("jsonl", "csv", "md", "html"):
        run.export(whole := tmp_path / f"whole.{form}")
        run.export(bare := tmp_path / f"bare.{form}", rows=False)
        assert f"found {names[0]}" in whole.read_text("utf-8")
        assert names[0] not in bare.read_text("utf-8")
