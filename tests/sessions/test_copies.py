"""Copies and exports of a session."""

import asyncio
import os
import shutil
from contextlib import closing

import pytest

from faults.rig import gold, jury
from person import opened
from sqljury.core.domain.events import Edited, Review, SetReview
from sqljury.core.workers.pool import Pool
from sqljury.sessions.reports import FORMATS
from sqljury.sessions.run.driver import Work
from sqljury.sessions.run.start import RunOptions, prepare
from sqljury.sessions.session import Session

NOTE = Edited("Noted", (SetReview("q0", "m", Review(note="seen")),))


@pytest.fixture
def driver(rig):
    rig.write_suite(2)
    options = RunOptions(str(rig.suite), predictions=[rig.predictions("m", [gold(0), gold(1)])[1]])
    with closing(prepare(options, Pool(1)).start(rig.session)) as driver:
        yield driver


def copied(rig, name, *suffixes):
    for suffix in ("", *suffixes):
        shutil.copy(f"{rig.session}{suffix}", rig.folder / f"{name}{suffix}")
    return rig.folder / name


def read(path):
    with Session.open(path) as session:
        return session.state.position, bool(session.store.warning)


def test_the_one_file_is_whole_after_a_run_and_after_an_edit(rig, driver):
    asyncio.run(driver.run(Work()))
    assert read(copied(rig, "ended")) == (driver.session.state.position, False)
    driver.session.record(NOTE)
    assert read(copied(rig, "edited")) == (driver.session.state.position, False)


async def test_the_one_file_is_whole_after_a_run_is_stopped(rig, driver):
    running = asyncio.create_task(driver.run(Work()))
    driver.session.listeners.append(running.cancel)
    with pytest.raises(asyncio.CancelledError):
        await running
    assert driver.session.state.progress()[0]
    assert read(copied(rig, "stopped")) == (driver.session.state.position, False)


async def test_only_a_copy_that_lacks_its_log_says_so(rig, driver, caplog):
    with driver.session.store.appending_many():
        driver.session.record(NOTE)
        alone, both = copied(rig, "alone"), copied(rig, "both", "-wal")
        assert read(rig.session) == (last := driver.session.state.position, False)
    assert read(both) == read(both) == (last, False)  # the first reading takes the log into the file
    assert not caplog.text
    assert read(alone) == read(alone) == (last - 1, True)
    caplog.clear()
    jury("export", alone, "-o", rig.folder / "lines.jsonl")
    assert "alone-wal" in caplog.text
    async with opened(alone) as person:
        await person.sees("-wal")


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
@pytest.mark.parametrize("form", FORMATS)
def test_only_its_owner_can_read_an_export(rig, driver, form):
    output = rig.folder / f"report.{form}"
    for _ in ("new", "replacing"):
        jury("export", rig.session, "-o", output)
        assert output.stat().st_mode & 0o777 == 0o600
        output.chmod(0o644)
