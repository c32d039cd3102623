"""A suite with model-written drafts that wait for review."""

import shutil

import pytest

from sqljury.suites.building.drafts import Agreement, Draft, DraftFile, SqlReply
from sqljury.suites.building.review import ReviewQueue
from sqljury.suites.format.load import load_suite

COUNT = "SELECT COUNT(*) FROM members"
SUMS, MEANS = (f"SELECT state, {function}(fee) FROM loans GROUP BY 1" for function in ("SUM", "AVG"))
DRAFTS = [
    ("How many [/b] members?", Agreement.AGREED, COUNT, COUNT),
    ("Broken?", Agreement.BROKEN, "SELECT nme FROM members", ""),
    ("Late loans?", Agreement.WARNED, "SELECT id FROM loans WHERE state = 'late'", ""),
    ("状態別の料金は？", Agreement.DISPUTED, SUMS, MEANS),
]


@pytest.fixture(name="suite")
def drafted(tmp_path, library):
    shutil.copy(library, tmp_path)
    path = tmp_path / "suite.yaml"
    path.write_text("# Ours.\nversion: 0  # rises\ndatabase: library.sql\ncases: []\n")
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
    DraftFile(load_suite(path)).save(*drafts)
    return path


def reopened(path):
    suite = load_suite(path)
    return ReviewQueue(suite, DraftFile(suite))
