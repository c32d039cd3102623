"""What differs between machines: links, code pages, launchers and forks."""

import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from faults.rig import COMMAND, gold, processes, until
from sqljury.core.workers.pool import Pool

ROOT = Path(__file__).parents[2]
posix = pytest.mark.skipif(os.name != "posix", reason="it needs fork or a shell")


def test_a_clone_without_symbolic_links_runs(rig, tmp_path):
    package = tmp_path / "clone" / "src" / "sqljury"
    package.mkdir(parents=True)
    shutil.copy(ROOT / "src" / "sqljury" / "__init__.py", package)
    for name in ("core", "sessions", "suites", "tui"):
        shutil.copytree(ROOT / name, tmp_path / "clone" / name)
        (package / name).write_text(f"../../{name}")  # as Git writes a link that it cannot make
    rig.write_suite(1)
    run = rig.start(*rig.predictions("m", [gold(0)]), env=os.environ | {"PYTHONPATH": str(package.parent)})
    output, _ = run.communicate()
    assert run.returncode == 0, output
    assert rig.outcomes() == ["pass"]


@pytest.mark.parametrize("page", ["cp932", "cp1252"])
def test_redirected_output_is_utf_8_whatever_the_code_page(rig, page):
    rig.write_suite(2)
    answers = rig.predictions("𠮷田é", [gold(0), "SELECT 1"])
    command = [*COMMAND, "run", rig.suite, *answers, "--fail-under", "90"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": page})
    assert "𠮷田é" in done.stdout.decode()
    assert "𠮷田é" in done.stderr.decode()


@pytest.fixture
def launcher(tmp_path):
    """Starts Python as its own child, as the python.exe of a venv does on Windows."""
    path = tmp_path / "python"
    path.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    path.chmod(0o700)
    return str(path)


@posix
def test_memory_is_watched_in_the_worker_behind_a_launcher(launcher, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests" / "core" / "engines"))
    monkeypatch.syspath_prepend(ROOT / "tests" / "core" / "engines")
    monkeypatch.setattr(sys, "executable", launcher)
    with Pool(1) as pool:
        assert pool.submit(importlib.import_module("engine_jobs").hold, 100, 20).result() == "out_of_memory"


@posix
def test_a_busy_worker_behind_a_launcher_ends_with_its_parent(launcher, home):
    script = f"""
import os, sys, time
from sqljury.core.workers.pool import Pool
sys.executable = {launcher!r}
pool = Pool(1)
pool.submit(time.sleep, 0.3).result()
pool.submit(time.sleep, 100)
time.sleep(0.2)
os._exit(0)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    until(lambda: not processes(home), 30)


@posix
def test_judge_works_on_both_sides_of_a_fork(rig):
    script = f"""
import multiprocessing, sqljury
def passes(n):
    return bool(sqljury.judge("SELECT max(n) FROM t", f"SELECT {{n}}", {str(rig.database)!r}))
assert passes(3)
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map_async(passes, [2, 3, 4]).get(20) == [False, True, False]
assert passes(3)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
