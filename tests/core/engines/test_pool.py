import importlib
import os
import time
from concurrent.futures import CancelledError
from pathlib import Path

import pytest

from sqljury.core.domain.database import Limits, Source
from sqljury.core.errors import SqlJuryError
from sqljury.core.workers.pool import Pool


@pytest.fixture
def jobs(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    monkeypatch.syspath_prepend(Path(__file__).parent)
    return importlib.import_module("engine_jobs")


@pytest.fixture
def pool(jobs):
    with Pool(1) as pool:
        yield pool


@pytest.mark.parametrize(("how", "outcome"), [("hang", "timeout"), ("grow", "out_of_memory"), ("crash", "sql_error")])
def test_runaway_work_is_killed_and_blamed(pool, jobs, how, outcome):
    assert pool.submit(jobs.misbehave, how).result() == outcome


def test_one_outside_kill_is_not_blamed_on_the_work(pool, jobs, tmp_path):
    assert pool.submit(jobs.misbehave, "crash", tmp_path / "once").result() == "finished"


def test_a_query_that_ignores_its_interrupt(pool, jobs, library):
    source = Source(str(library), limits=Limits(1))
    stuck, fine = pool.submit(jobs.run, source, "SELECT sleep_ms(60000)", "SELECT 1").result()
    assert (stuck.outcome, fine.rows) == ("timeout", [(1,)])


def test_errors_and_deaths_come_back_through_the_future(pool, jobs, tmp_path):
    with pytest.raises(SqlJuryError, match="does not exist"):
        pool.submit(jobs.run, Source(str(tmp_path / "none")), "SELECT 1").result()
    with pytest.raises(SqlJuryError, match="died 3 times"):
        pool.submit(os._exit, 1).result()
    assert pool.submit(abs, -1).result() == 1


def test_closing_ends_every_future(pool):
    futures = [pool.submit(time.sleep, 60) for _ in range(3)]
    pool.close()
    for future in futures:
        with pytest.raises(CancelledError):
            future.result()
