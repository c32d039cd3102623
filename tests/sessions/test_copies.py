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
from sqljury.sessions.run.runner import AskFor
from sqljury.sessions.run.start import RunOptions, prepare
from sqljury.sessions.session import Session

NOTE = Edited("Noted", (SetReview("q0", "m", Review(note="seen")),))


@pytest.fixture
def runner(rig):
    rig.write_suite(2)
    options = RunOptions(str(rig.suite), predictions=[rig.predictions("m", [gold(0), gold(1)])[1]])
    with closing(prepare(options, Pool(1)).start(rig.session)) as runner:
        yield runner


def copied(rig, name, *suffixes):
    for suffix in ("", *suffixes):
        shutil.copy(f"{rig.session}{suffix}", rig.folder / f"{name}{suffix}")
    return rig.folder / name


def read(path):
    with Session.open(path) as session:
        return session.state.position, bool(session.store.warning)


def test_the_one_file_is_whole_after_a_run_and_after_an_edit(rig, runner):
    asyncio.run(runner.run(AskFor()))
    assert read(copied(rig, "ended")) == (runner.session.state.position, False)
    runner.session.record(NOTE)
    assert read(copied(rig, "edited")) == (runner.session.state.position, False)


async def test_the_one_file_is_whole_after_a_run_is_stopped(rig, runner):
    running = asyncio.create_task(runner.run(AskFor()))
    runner.session.listeners.append(running.cancel)
    with pytest.raises(asyncio.CancelledError):
        await running
    assert runner.session.state.progress()[0]
    assert read(copied(rig, "stopped")) == (runner.session.state.position, False)


async def test_only_a_copy_that_lacks_its_log_says_so(rig, runner, caplog):
    with runner.session.store.appending_many():
        runner.session.record(NOTE)
        alone, both = copied(rig, "alone"), copied(rig, "both", "-wal")
        assert read(rig.session) == (last := runner.session.state.position, False)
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
def test_only_its_owner_can_read_an_export(rig, runner, form):
    output = rig.folder / f"report.{form}"
    for _ in ("new", "replacing"):
        jury("export", rig.session, "-o", output)
        assert output.stat().st_mode & 0o777 == 0o600
        output.chmod(0o644)
