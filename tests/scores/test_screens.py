import asyncio
from contextlib import asynccontextmanager
from pathlib import Path

from sqljury.core.engines.pool import Pool
from sqljury.sessions import edits
from sqljury.sessions.driver import Driver
from sqljury.sessions.session import Session
from sqljury.tui.key_app import KeyApp
from sqljury.tui.screens.contrast import ContrastApp
from sqljury.tui.screens.scores import ScoresScreen
from sqljury.tui.workbench import Workbench


def shown(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until(pilot, text):
    async with asyncio.timeout(30):
        while text not in shown(pilot.app):
            await pilot.pause(0.02)


@asynccontextmanager
async def scores(run):
    app, chosen = KeyApp(), []
    bench = Workbench(app, Driver(Session.open(Path(run)), Pool(1)))
    async with app.run_test(size=(80, 24)) as pilot:
        await app.push_screen(ScoresScreen(bench), chosen.append)
        bench.start(None, None)
        await pilot.pause()
        try:
            yield pilot, bench, chosen
        finally:
            bench.close()


async def test_enter_on_a_figure_gives_its_cases(run):
    async with scores(run) as (pilot, _, chosen):
        assert "[b]poor one" in shown(pilot.app) and "75.0%" in shown(pilot.app)
        await pilot.press("down", "right", "right", "enter")
    assert chosen == ['model:"[b]poor one" is:pass -is:lenient']


async def test_keys_flip_the_score_and_the_labels_as_the_session_changes(run):
    async with scores(run) as (pilot, bench, chosen):
        await pilot.press("tab", "x")
        assert "By difficulty: EX" in shown(pilot.app)
        bench.session.record(edits.relabel({bench.state.rows["q1"]: "hard"}))
        await until(pilot, "circular")
        assert "hard · 3 questions" in shown(pilot.app)
        await pilot.press("o", "down")
        assert "hard · 2 questions" in shown(pilot.app)
        await pilot.press("enter")
    assert chosen == ["model:good original:easy"]


async def test_clauses_and_causes_arrive_from_workers(run):
    async with scores(run) as (pilot, _, chosen):
        await pilot.press("4")
        await until(pilot, "where · 2 questions")
        await pilot.press("6")
        assert "Not yet diagnosed: 3 of 3 wrong answers" in shown(pilot.app)
        await pilot.press("D")
        await until(pilot, "unknown name")
        await pilot.press("escape")
    assert chosen == [None]


async def test_the_mouse_turns_pages_and_opens_figures(run):
    async with scores(run) as (pilot, _, chosen):
        await pilot.click(offset=(shown(pilot.app).splitlines()[1].index("Tag"), 1))
        y = next(y for y, line in enumerate(shown(pilot.app).splitlines()) if "poor one" in line)
        await pilot.click(offset=(30, y))
        await pilot.click(offset=(30, y))
    assert chosen == ['model:"[b]poor one" tag:"a[/x] b"']


async def test_walking_through_two_runs(run):
    with Session.open(Path(run)) as session, Pool(1) as pool:
        async with ContrastApp(session, session, pool).run_test(size=(80, 24)) as pilot:
            await until(pilot, "every verdict is the same")
            await pilot.press("m")
            await until(pilot, "The model before")
            await pilot.press("down", "enter")
            await until(pilot, "The model after")
            await pilot.press("enter")
            await until(pilot, "SELECT nam")
            assert "broken q1 札幌の会員 a[/x]b" in shown(pilot.app) and "2 fixed, 1 broken" in shown(pilot.app)
            await pilot.press("down", "n")
            await until(pilot, "+ WHERE state = 'Late'")
            assert "- WHERE state = 'Lost'" in shown(pilot.app) and "\x1b" not in shown(pilot.app)
            await pilot.press("g")
            await until(pilot, "- gold  + before")
            await pilot.press("r")
            await until(pilot, "gold 3 rows")
            await pilot.press("enter")
            await until(pilot, "library v1")
            await pilot.press("escape", "q")
        assert pilot.app.return_code == 0
