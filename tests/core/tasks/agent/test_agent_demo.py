"""The demo's story, in both languages, and the pane that tells it."""

import asyncio
import io
import json
from collections import Counter

import pytest
from msgspec.structs import replace
from rich.cells import cell_len
from rich.console import Console

from sqljury.core.domain.verdict import Place
from sqljury.core.models.caller import Caller
from sqljury.sessions.reports import csv, html, jsonl, md
from sqljury.sessions.run.runner import AskFor
from sqljury.sessions.run.start import prepare_demo
from sqljury.sessions.session import Session
from sqljury.tui.render.details.agent import detail


@pytest.fixture(scope="module", params=["en", "ja"])
def demo(request, pool, tmp_path_factory):
    """Reopened, so that all of it has been through the store."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SQLJURY_HOME", str(tmp_path_factory.mktemp("demo")))
        prepared = prepare_demo(pool, "agent", request.param, 0)
        with Caller(prepared.plan.profiles) as prepared.caller:
            runner = prepared.start()
            asyncio.run(runner.run(AskFor()))
    runner.session.store.close()
    with Session.open(runner.session.path) as session:
        # A measured latency has enough digits to hold, now and then, a figure that a test looks for in an export.
        for row in session.state.rows.values():
            for model, answer in row.answers.items():
                row.answers[model] = replace(answer, usage=replace(answer.usage, seconds=0.5))
        yield session


def failures(demo, model):
    return {case: row.verdicts[model] for case, row in demo.state.rows.items() if not row.verdicts[model].custom_ex}


def pane(demo, case, model, width=120):
    console = Console(width=width, force_terminal=False)
    with console.capture() as captured:
        console.print(detail(demo, demo.state.rows[case], model, True))
    return captured.get()


def test_one_script_passes_merged_and_fails_level_2_split(demo):
    merged, split = demo.state.plan.columns[:2]
    assert merged.profile == split.profile
    assert min(Counter(row.case.difficulty for row in demo.state.rows.values()).values()) >= 5
    assert failures(demo, merged.name) == {}
    failed = failures(demo, split.name)
    assert len(failed) == 4
    for case, verdict in failed.items():
        row = demo.state.rows[case]
        assert row.case.difficulty == "L2"
        assert "outside this tool's semantic model" in str(verdict.reason)
        assert row.answers[merged.name].sql == row.answers[split.name].sql
        assert verdict.metrics == {"tools": 0, "sql": 0, "retrieval": None, "answer": 0}


def test_each_wrong_turn_is_named_and_scored_apart(demo):
    failed = failures(demo, "scripted-newt")
    assert {
        case: [name for name, score in v.metrics.items() if score not in (1, None)] for case, v in failed.items()
    } == {
        "tier": ["tools", "sql", "answer"],
        "points": ["answer"],
        "total": ["sql", "answer"],
        "okinawa": ["tools", "retrieval", "answer"],
        "espresso": ["tools", "retrieval", "answer"],
        "purifier": ["retrieval", "answer"],
    }
    places = [failed[case].wrong_at for case in ("tier", "okinawa", "espresso", "purifier")]
    assert places == [Place(0, 0), Place(0, None), Place(0, 0), Place(1, 0)]
    assert str(failed["espresso"].reason) == "step 1: search_chats was called before the result of analyst was known"
    assert str(failed["purifier"].reason) == "turn 2, step 1: no search found chat-08"
    jsonl.write(demo, out := io.StringIO(), True)
    lines = map(json.loads, out.getvalue().splitlines())
    exported = next(line for line in lines if (line["case"], line["model"]) == ("okinawa", "scripted-newt"))
    assert exported["metrics"] == {"tools": 0, "sql": None, "retrieval": 0.5, "answer": 0}


@pytest.mark.parametrize("form", [csv, html, jsonl, md])
def test_an_export_holds_the_steps_and_the_answer_unless_rows_are_left_out(demo, form):
    response = demo.state.rows["total"].answers["scripted-newt"].conversation.responses[0]
    for rows in (True, False):
        form.write(demo, out := io.StringIO(), rows)
        assert "search_faq" in out.getvalue()
        assert [text in out.getvalue() for text in (response.text.splitlines()[0], response.calls[0].rows[0][0])] == [
            rows,
            rows,
        ]


def test_the_pane_marks_one_wrong_turn_in_each_failure(demo):
    for case, row in demo.state.rows.items():
        for model in ("scripted-wren split", "scripted-newt"):
            shown = pane(demo, case, model, 78)
            assert shown.count("▶") == (not row.verdicts[model].custom_ex), shown
            assert max(map(cell_len, shown.splitlines())) <= 78
    shown = pane(demo, "total", "scripted-newt")
    assert "1. analyst  ▶ first wrong turn" in shown
    assert ["145600", "│", "155400"] in map(str.split, shown.splitlines()), shown
