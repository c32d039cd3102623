import json
import shutil

import pytest

from person import make_session, opened
from sqljury.core.config import consent
from sqljury.tui.screens.session import steps

GOLD = """WITH lent AS (SELECT member_id, count(*) AS n FROM loans GROUP BY member_id)
SELECT name, n FROM members LEFT JOIN lent ON member_id = id"""
ANSWER = """WITH 会員 AS (SELECT id, name FROM members),
貸出 AS (
  SELECT name, count(l.id) AS n FROM 会員 m
  JOIN loans l ON l.member_id = m.id GROUP BY m.id, name)
SELECT name, nullif(n, 0) AS n FROM 貸出"""
ENDLESS = """WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up), broken AS (SELECT nope FROM members)
SELECT i FROM up LIMIT 2"""


@pytest.fixture(scope="module")
def stepped(tmp_path_factory, library):
    folder = tmp_path_factory.mktemp("stepped")
    suite = json.dumps({"database": "library.sqlite", "cases": [{"id": "q", "question": "?", "gold": GOLD}]})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SQLJURY_HOME", str(folder / "home"))
        return make_session(folder, library, suite, {"ant": {"q": ANSWER}, "bee": {"q": ENDLESS}})


@pytest.fixture
def session(stepped, tmp_path):
    return shutil.copy(stepped, tmp_path / "session")


def line_with(person, text):
    return next(line for line in person.screen().splitlines() if text in line)


async def test_the_fault_is_marked_in_the_meaning_and_in_the_steps_whose_rows_open(session):
    async with opened(session, (80, 24)) as person:
        await person.press("enter", "M")
        await person.sees("[Meaning]", "✗ loans.member_id = members.id", "✓ loans.member_id = members.id (keeping")
        await person.press("s")
        await person.sees("✗ 貸出", "LEFT JOIN")
        await person.sees_no("…")
        assert "7 rows" in line_with(person, "会員")
        assert "5 rows" in line_with(person, "✗ 貸出")
        await person.press("up", "enter")
        await person.sees("ant · 会員", "Omar")
        await person.press("escape", "ctrl+right")
        await person.sees("[SQL]")
        await person.pilot.click("QueryTabs", offset=(12, 0))
        await person.sees("[Meaning]")


async def test_a_step_that_fails_or_has_no_end_says_so(session):
    async with opened(session, (120, 40)) as person:
        await person.press("right", "enter", "s")
        await person.sees("over 100,000 rows", "no such column: nope")
        await person.press("enter")
        await person.sees("Only the first 1,000 rows")
        await person.press("escape", "down", "enter")
        await person.sees("fails when it is run alone")


async def test_where_queries_are_billed_nothing_runs_until_it_is_asked_for(session, monkeypatch):
    monkeypatch.setattr(steps, "billing_server", lambda _: "BigQuery")
    async with opened(session, (120, 40)) as person:
        await person.press("enter", "s")
        await person.sees("BigQuery bills each query")
        await person.settled()
        assert "rows" not in line_with(person, "会員  ")
        await person.press("c")
        await person.sees_no("bills each query")
        await person.sees_no("…")
        assert "7 rows" in line_with(person, "会員  ")


async def test_steps_are_not_run_without_consent(session, monkeypatch):
    monkeypatch.setattr(consent, "is_granted", lambda _: False)
    async with opened(session, (120, 40)) as person:
        await person.press("enter", "s")
        await person.sees("The steps cannot be counted", "trust")
