"""What the case says about the search for a repair or a witness."""

import asyncio

import pytest
from msgspec.structs import replace

from faults.rig import Rig, jury
from person import opened
from sqljury.sessions.run import diagnosing
from sqljury.tui.render import explanation
from sqljury.tui.screens import open_session

COUNT = "SELECT COUNT(*) FROM pets WHERE age "


@pytest.fixture
def rig(tmp_path):
    rig = Rig(tmp_path)
    (tmp_path / "pets.sql").write_text("CREATE TABLE pets AS SELECT 2 * n AS age FROM range(1, 9) t(n)")
    rig.write_suite([COUNT + ">= 7", COUNT + "> 7", "SELECT 5"], database="pets.sql")
    rig.run(*rig.predictions("m", [COUNT + "> 7", COUNT + ">= 8", COUNT + "> 7"]))
    return rig


async def test_each_end_of_a_search_is_shown_and_exported(rig):
    summary = await asyncio.to_thread(jury, "diagnose", rig.session, "--lucky")
    assert "1 of 2 passes were luck; 1 more not tested" in summary
    lines = rig.lines()
    assert [line["witness_search"] for line in lines] == ["found", "none_found", "impossible"]
    async with opened(rig.session) as person:
        await person.press("enter", "!")
        await person.sees("the rows of pets")
        assert "7" in person.screen().split("the rows of pets")[1].split("the whole script")[0]
        await person.press("escape", "]")
        await person.sees("no mistake showed")
        await person.press("]")
        await person.sees("The gold reads no table")


async def test_a_repair_is_copied(rig):
    rig.session = rig.session.with_stem("wrong")
    await asyncio.to_thread(rig.run, *rig.predictions("m", [COUNT + "<= 7", COUNT + "> 7", "SELECT 5"]))
    async with opened(rig.session) as person:
        await person.press("enter")
        await person.sees("would pass with", "copy repair")
        await person.press("r")
        assert person.app.clipboard in (COUNT + ">= 7", COUNT + "> 7")
        await person.press("]", "r")
        await person.sees("no repair to copy")


def test_only_a_server_that_bills_by_the_query_is_spared(rig):
    state = rig.state()
    ((name, local),) = state.plan.databases.items()

    def billed_by(dialect, location):
        source, schema = replace(local.source, location=location), replace(local.schema, dialect=dialect)
        state.plan = replace(state.plan, databases={name: replace(local, source=source, schema=schema)})
        return diagnosing.billed_by(state, state.rows["q0"], "m")

    assert billed_by("bigquery", "bigquery://project/pets") == "BigQuery"
    assert not billed_by("bigquery", local.source.location)
    assert not billed_by("trino", "trino://localhost/pets")


async def test_a_billed_search_waits_for_its_key_and_shows_that_it_runs(rig, monkeypatch):
    searched, may_end = [], asyncio.Event()

    async def diagnose(runner, row, *rest):
        searched.append(row.case.id)
        await may_end.wait()
        await diagnosing.diagnose(runner, row, *rest)

    monkeypatch.setattr(open_session, "diagnose", diagnose)
    for module in (open_session, explanation):
        monkeypatch.setattr(module, "billed_by", lambda *_: "BigQuery")
    async with opened(rig.session) as person:
        await person.press("down", "enter")
        await person.sees("BigQuery bills each query")
        await person.press("[", "!")
        await person.sees("Looking for rows")
        may_end.set()
        await person.sees("Right by luck")
    assert searched == ["q0"]
