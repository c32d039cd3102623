import asyncio
from contextlib import asynccontextmanager

import pytest
from textual.widgets import Input, TextArea

from sqljury.core.errors import SqlJuryError
from sqljury.sessions.run.start import described
from sqljury.suites.building.assessment import DraftChecker
from sqljury.suites.building.drafts import Agreement, Draft, DraftFile, SqlReply
from sqljury.suites.building.review import ReviewQueue
from sqljury.suites.format.load import load_suite
from sqljury.tui.screens.review.screen import ReviewApp

COUNT = "SELECT COUNT(*) FROM members"
SUMS, MEANS = (f"SELECT state, {function}(fee) FROM loans GROUP BY 1" for function in ("SUM", "AVG"))
DRAFTS = [
    ("How many [/b] members?", Agreement.AGREED, COUNT, COUNT),
    ("Broken?", Agreement.BROKEN, "SELECT nme FROM members", ""),
    ("Late loans?", Agreement.WARNED, "SELECT id FROM loans WHERE state = 'late'", ""),
    ("状態別の料金は？", Agreement.DISPUTED, SUMS, MEANS),
]


@pytest.fixture
def suite(starter):
    drafts = [
        Draft(
            str(n),
            question,
            "library.sql",
            attempts=(SqlReply("one", a, a), SqlReply("two", b, b)),
            agreement=agreement,
        )
        for n, (question, agreement, a, b) in enumerate(DRAFTS)
    ]
    DraftFile(load_suite(starter)).save(*drafts)
    return starter


def reopened(path):
    suite = load_suite(path)
    return ReviewQueue(suite, DraftFile(suite))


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
        assert all(part in shown for part in ("0/4", "状態別の料金は？", "disputed", "result A", "result B", "AVG"))
        await press("2")
        await press("d", "3")
        assert "▌2 two" in await press()
        assert "never holds 'late'" in await press("a")

        await press("e")
        app.screen.query_one(TextArea).text = "SELECT id\nFROM loans WHERE state = 'Late'"
        shown = await press("ctrl+s")
        assert "▌1 your edit  result A · 3 rows" in shown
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


def accept_one(review):
    draft = review.queue[0]
    review.accept(draft, draft.candidates[0])


def test_edits_to_the_suite_during_a_sitting_are_kept(suite, sqljury):
    review = reopened(suite)
    accept_one(review)
    with pytest.raises(SqlJuryError, match="already asks"):
        review.reword(review.queue[0], "broken")
    suite.write_text("database: library.sql\ncases: [")
    with pytest.raises(SqlJuryError, match="decisions are kept"):
        review.finish()
    mine = "database: library.sql\ncases:\n  # by hand\n  - id: q07\n    question: One?\n    gold: SELECT 1\n"
    suite.write_text(mine)
    review.finish()
    assert [case.id for case in load_suite(suite).cases] == ["q07", "q08"]
    assert mine.partition("\n")[2] in suite.read_text(encoding="utf-8")
    assert "needs a terminal" in sqljury("review", "suite.yaml").output


def test_drafts_accepted_in_a_killed_sitting_are_pointed_out(suite, sqljury):
    assert "Accept its drafts" in sqljury("check", suite).output
    accept_one(reopened(suite))
    assert "before it wrote 1 accepted draft" in sqljury("check", suite).output


def test_a_crash_after_writing_the_suite_adds_nothing_twice(suite):
    accept_one(reopened(suite))
    drafts = suite.with_suffix(".drafts.jsonl")
    before = drafts.read_bytes()
    reopened(suite).finish()
    drafts.write_bytes(before)
    assert reopened(suite).finish() == []
    assert (len(load_suite(suite).cases), load_suite(suite).version) == (1, 1)


def test_drafting_that_goes_on_during_a_sitting_loses_neither_reply_nor_decision(suite):
    drafting, review = DraftFile(load_suite(suite)), reopened(suite)
    draft = review.queue[0]
    review.set_difficulty(draft, "hard")
    drafting.change(draft.key, attempts=(*draft.attempts, SqlReply("three", COUNT, COUNT)))
    review.accept(draft, draft.candidates[0])
    saved = DraftFile(load_suite(suite)).drafts[draft.key]
    assert (saved.difficulty, saved.status, len(saved.attempts)) == ("hard", "accepted", 3)
