"""Files that sqljury made in format 1, with model-written questions and answers. Never make them again."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import pytest

from faults.rig import jury
from person import opened
from sqljury.core.domain.events import Judged, Ruling, Undone
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.verdict import Place, Verdict
from sqljury.core.tasks.sql.inspecting import tables_of
from sqljury.sessions.format_1 import upgraded
from sqljury.sessions.run.start import new_plan
from sqljury.sessions.scores.pages import REPEATS, pages_of
from sqljury.sessions.session import Session
from sqljury.suites.format.load import load_suite

TAGS = {"started", "answered", "judged", "timed", "diagnosed", "data_accepted", "edited", "undone", "written_back"}


@pytest.fixture
def kept(tmp_path):
    return shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format1", tmp_path / "kept")


def records(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("folder", [".", "smoke", "agent"])
def test_the_session_exports_as_it_did(kept, folder):
    kept /= folder
    for form in ("csv", "md", "html", "jsonl"):
        jury("export", kept / "library.sqljury", "--format", form, "-o", kept / "out")
    for then, now in zip(records(kept / "library.jsonl"), records(kept / "out"), strict=True):
        assert {field: now[field] for field in then} == then  # a later release may add fields


def test_the_session_and_its_suite_open_whole(kept):
    with Session.open(kept / "library.sqljury") as session:
        rows = session.state.rows
        assert {entry.event.__struct_config__.tag for entry in session.store.entries()} == TAGS
        (exchange,) = session.transcript(rows["count"], "scripted")
        gold, answer = tables_of(session.comparison(rows["first"], "saved"))
    assert "How many members" in exchange.request.messages[-1]["content"] and "会員数" in exchange.reply.text
    moment = datetime(2024, 1, 8, 10, 15), date(2024, 1, 8), time(10, 15)
    others = Decimal("12.40"), timedelta(days=83, hours=13, minutes=45), [11], {"state": "Returned"}, None
    assert gold.rows == answer.rows == [(*moment, *others)]
    assert "null_fill" not in session.state.rules and rows["late"].case.tags == ()
    assert load_suite(kept / "suite.yaml").cases == tuple(row.case for row in rows.values())


@pytest.mark.parametrize(
    ("kind", "outcomes", "sent", "shown"),
    [
        ("smoke", ["pass", "bad_reply", "pass", "unreachable"], 1, ["return 2 * days"]),
        ("agent", ["pass", "bad_reply", "unreachable"], 5, ["analyst", "search_rules", "Say only the city."]),
    ],
)
async def test_the_other_kinds_open_whole(kept, kind, outcomes, sent, shown):
    suite = load_suite(kept / kind / "suite.yaml")
    async with opened(kept / kind / "library.sqljury", (160, 60)) as person:
        rows, run = list(person.state.rows.values()), person.state.plan.suite
        assert (suite.kind, suite.cases, suite.collections) == (kind, run.cases, run.collections)
        assert [row.verdicts["scripted"].outcome.value for row in rows] == outcomes
        assert rows[-1].answers["scripted"].fault.status == 503
        assert len(person.app.open_sessions[-1].session.transcript(rows[0], "scripted")) == sent
        await person.press("enter")
        await person.sees(*shown)


def test_repeats_and_split_models_become_columns_with_the_same_names(tmp_path):
    kept = shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format1_columns", tmp_path / "kept")
    with Session.open(kept / "library.sqljury") as session:
        state = session.state
    assert [(column.name, column.profile.name, column.repeat, column.split) for column in state.plan.columns] == [
        ("scripted", "scripted", 1, False),
        ("scripted split", "scripted", 1, True),
        ("scripted #2", "scripted", 2, False),
        ("scripted #2 split", "scripted", 2, True),
    ]
    assert list(state.runs.values()) == [["scripted", "scripted #2"], ["scripted split", "scripted #2 split"]]
    assert REPEATS in pages_of(state)
    again = new_plan(state.plan.suite, state.plan.profiles, {}, repeats=2)
    assert again.columns == state.plan.columns
    jury("export", kept / "library.sqljury", "--format", "jsonl", "-o", kept / "out")
    for then, now in zip(records(kept / "library.jsonl"), records(kept / "out"), strict=True):
        assert {field: now[field] for field in then} == then


def test_an_agents_wrong_turn_is_found_in_its_stored_reason(kept):
    with Session.open(kept / "agent" / "library.sqljury") as session:
        assert [row.verdicts["scripted"].wrong_at for row in session.state.rows.values()] == [None, Place(0, 0), None]
    places = {"turn 2, step 3: no search": Place(1, 2), "turn 3: no SQL": Place(2), "it lacks 'step 2: '": Place(0)}
    verdicts = {reason: Verdict(Outcome.BAD_REPLY, reason, metrics={"tools": None}) for reason in places}
    (ruling,) = upgraded(Judged(0, (Ruling("case", verdicts),))).rulings
    assert {verdict.reason: verdict.wrong_at for verdict in ruling.verdicts.values()} == places


def test_the_file_says_format_2_once_it_is_added_to(kept):
    def stored_format():
        with closing(sqlite3.connect(kept / "library.sqljury")) as file:
            return file.execute("PRAGMA user_version").fetchone()[0]

    with Session.open(kept / "library.sqljury") as session:
        assert stored_format() == 1
        session.record(Undone())
    assert stored_format() == 2
