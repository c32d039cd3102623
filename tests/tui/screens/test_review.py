import asyncio
import operator
from contextlib import asynccontextmanager

import pytest
from textual.widgets import Input, TextArea

from made_drafts import MEANS, reopened
from sqljury.core.tasks import jobs
from sqljury.core.workers.pool import Pool
from sqljury.sessions.run.start import described
from sqljury.suites.building.assessment import DraftChecker
from sqljury.suites.format.load import load_suite
from sqljury.tui.screens.review import ReviewApp


@pytest.fixture(scope="module")
def pool():
    with Pool(1) as pool:
        yield pool


@asynccontextmanager
async def sitting(path, pool):
    suite = load_suite(path)
    app = ReviewApp(reopened(path), DraftChecker(suite, described(suite.sources, pool), pool))
    async with app.run_test(size=(80, 24)) as pilot:

        async def press(*keys):
            """Returns what is on the screen once the workers are done."""
            await pilot.press(*keys)
            await pilot.pause()
            async with asyncio.timeout(30):
                while app.queue._loading:
                    await asyncio.sleep(0.01)
            await pilot.pause()
            return "\n".join(strip.text for strip in app.screen._compositor.render_strips())

        yield app, press


async def test_a_sitting_from_dispute_to_suite(suite, pool):
    async with sitting(suite, pool) as (app, press):
        shown = await press()
        assert all(
            part in shown for part in ("0/4", "状態別の料金は？", "The results differ", "result A", "result B", "AVG")
        )
        await press("2")
        await press("d", "3")
        assert "▌2 two" in await press()
        assert "never holds 'late'" in await press("a")

        await press("e")
        app.screen.query_one(TextArea).text = "SELECT id\nFROM loans WHERE state = 'Late'"
        await press("ctrl+s")
        async with asyncio.timeout(30):
            while app.screen is not app.queue:
                await asyncio.sleep(0.01)
        shown = await press()
        assert "▌1 your edit   A  3 rows" in shown
        await press("w")
        app.screen.query_one(Input).value = "Which loans are late?"
        await press("enter")
        assert "Broken?" in await press("a")

        assert "Only a query that runs" in await press("a")
        assert "How many [/b] members?" in await press("x")
        await press("a")
        assert "3/4" in await press("u")
    assert load_suite(suite).cases == ()

    assert len(reopened(suite).finish()) == 2
    written = load_suite(suite)
    assert [(case.id, case.question, case.golds, case.difficulty, case.drafted_by) for case in written.cases] == [
        ("q01", "Which loans are late?", ("SELECT id\nFROM loans WHERE state = 'Late'",), None, "one"),
        ("q02", "状態別の料金は？", (MEANS,), "hard", "two"),
    ]
    assert suite.read_text(encoding="utf-8").startswith("# Ours.\nversion: 1  # rises\n")
    assert [draft.question for draft in reopened(suite).queue] == ["How many [/b] members?"]
    assert reopened(suite).finish() == []


async def test_a_deferred_draft_waits_at_the_end_of_the_next_sitting_too(suite, pool):
    async with sitting(suite, pool) as (_, press):
        assert "Late loans?" in await press("s")
    async with sitting(suite, pool) as (_, press):
        assert "Late loans?" in await press()
        assert "状態別の料金は？" in await press("x", "x", "x")
        assert "Every draft is reviewed" in await press("x", "a", "e")


async def test_what_has_not_been_shown_cannot_be_accepted(suite, pool):
    async with sitting(suite, pool) as (app, press):
        await press()
        app.queue.action_accept()
        app.queue.action_accept()
    assert len(reopened(suite).queue) == 3


@pytest.mark.parametrize("job", ["diff", "layout"])
async def test_a_job_that_fails_is_reported_and_the_review_goes_on(suite, pool, monkeypatch, job):
    async with sitting(suite, pool) as (_, press):
        await press()
        with monkeypatch.context() as patch:
            patch.setattr(jobs, job, operator.neg)
            assert "TypeError" in await press("s")
            await press("a")
        assert "result A" in await press("u")
    assert len(reopened(suite).queue) == 4


async def test_arrows_and_enter_alone_reject_accept_and_finish(suite, pool):
    async with sitting(suite, pool) as (app, press):
        await press()
        for _ in range(3):
            await press("end", "enter")
            shown = await press("end", "up", "enter")
        assert "one and two give 7" in shown
        await press("enter")
        await press("enter")
        assert app.return_code == 0
    assert [case.question for case in reopened(suite).finish()] == ["How many [/b] members?"]
