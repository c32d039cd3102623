import operator
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from person import using
from sqljury.core.tasks import jobs
from sqljury.core.workers.pool import Pool
from sqljury.sessions.run import edits
from sqljury.sessions.run.runner import Runner
from sqljury.sessions.session import Session
from sqljury.tui.screens.base_app import KeyApp
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.screens.scores.compare_runs import CompareRunsApp
from sqljury.tui.screens.scores.screen import ScoresScreen


@asynccontextmanager
async def scores(run):
    app, chosen = KeyApp(), []
    opened = OpenSession(app, Runner(Session.open(Path(run)), Pool(1)))
    async with using(app, (80, 24)) as person:
        await app.push_screen(ScoresScreen(opened), chosen.append)
        opened.start(None, None)
        await person.sees("75.0%")
        try:
            yield person, opened, chosen
        finally:
            opened.close()


async def test_enter_on_a_figure_gives_its_cases(run):
    async with scores(run) as (person, _, chosen):
        await person.sees("[b]poor one", "75.0%")
        await person.sees("Conclusion", "In detail")
        await person.press("down", "down", "down", "right", "right", "enter")
    assert chosen == ['model:"[b]poor one" is:pass -is:lenient']


async def test_keys_flip_the_score_and_the_labels_as_the_session_changes(run):
    async with scores(run) as (person, opened, chosen):
        await person.press("tab", "x")
        await person.sees("By difficulty: EX")
        opened.session.record(edits.relabel({opened.state.rows["q1"]: "hard"}))
        await person.sees("circular")
        await person.sees("hard · 3 questions")
        await person.press("o", "down")
        await person.sees("hard · 2 questions")
        await person.press("enter")
    assert chosen == ["model:good original:easy"]


async def test_clauses_and_causes_arrive_from_workers(run):
    async with scores(run) as (person, _, chosen):
        await person.press("4")
        await person.sees("where · 2 questions")
        await person.press("6")
        await person.sees("Not yet diagnosed: 3 of 3 wrong answers")
        await person.press("D")
        await person.sees("unknown name")
        await person.press("escape")
    assert chosen == [None]


async def test_the_mouse_turns_pages_and_opens_figures(run):
    async with scores(run) as (person, _, chosen):
        await person.pilot.click(offset=(person.screen().splitlines()[1].index("Tag"), 1))
        await person.sees("By tag", "poor one")
        y = next(y for y, line in enumerate(person.screen().splitlines()) if "poor one" in line)
        await person.pilot.click(offset=(30, y))
        await person.pilot.click(offset=(30, y))
    assert chosen == ['model:"[b]poor one" tag:"a[/x] b"']


async def test_walking_through_two_runs(run):
    with Session.open(Path(run)) as session, Pool(1) as pool:
        async with using(CompareRunsApp(session, session, pool), (80, 24)) as person:
            await person.sees("every verdict is the same")
            await person.press("m")
            await person.sees("The model before")
            await person.press("down", "enter")
            await person.sees("The model after")
            await person.press("enter")
            await person.sees("SELECT nam")
            await person.sees("broken q1 札幌の会員 a[/x]b", "2 fixed, 1 broken")
            await person.press("down", "n")
            await person.sees("+ WHERE state = 'Late'")
            assert "- WHERE state = 'Lost'" in person.screen() and "\x1b" not in person.screen()
            await person.press("g")
            await person.sees("- gold  + before")
            await person.press("r")
            await person.sees("gold · 3 rows")
            await person.press("enter")
            await person.sees("library v1")
            await person.press("escape", "q")
        assert person.app.return_code == 0


@pytest.mark.parametrize("job", ["diff", "layout"])
async def test_a_job_that_fails_is_reported_and_the_comparison_goes_on(run, monkeypatch, job):
    monkeypatch.setattr(jobs, job, operator.neg)
    with Session.open(Path(run)) as session, Pool(1) as pool:
        async with using(CompareRunsApp(session, session, pool, [("good", "[b]poor one")]), (120, 40)) as person:
            await person.sees("TypeError")
            monkeypatch.undo()
            await person.press("down")
            await person.sees("'Lost'")
