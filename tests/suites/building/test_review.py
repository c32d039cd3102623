import pytest

from made_drafts import (
    COUNT,
    drafted,  # noqa: F401 - the fixture `suite`
    reopened,
)
from sqljury.core.errors import SqlJuryError
from sqljury.suites.building.drafts import DraftFile, SqlReply
from sqljury.suites.format.load import load_suite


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
