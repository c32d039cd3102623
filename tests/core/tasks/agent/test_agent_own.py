"""The user's own function in an agent suite, and the `run_sql` that it may be handed."""

import asyncio

import pytest
from msgspec.structs import replace

from sqljury.core.domain.model import FaultKind, ModelKind, Profile
from sqljury.core.models.caller import Caller, function_profile
from sqljury.core.models.own_queries import MOST_QUERIES

SQL = "SELECT tier FROM customers WHERE name = 'Aoi Sato'"
WRONG = "SELECT 999"


@pytest.fixture
def play(run_case):
    def play(function, case="tier", **settings):
        profile = replace(function_profile("m"), **settings)
        with Caller([profile], {"m": function}) as caller:
            row = run_case(caller, profile, case)[1]
        return row.verdicts["m"], row.answers["m"]

    return play


@pytest.mark.parametrize(
    ("returned", "outcome", "scores"),
    [
        ({"sql": SQL, "text": "Gold"}, "pass", (None, 1, 1)),
        (f"Gold\n```sql\n{SQL}\n```", "pass", (None, 1, 1)),
        ({"text": "Gold", "steps": ["plan", {"sql": WRONG}, {"sql": SQL}]}, "pass", (1, 1, 1)),
        (WRONG, "bad_reply", (None, 0, 0)),
        ("SELECT 'Gold'", "bad_reply", (None, 1, 0)),
        ({"sql": WRONG, "text": "Gold"}, "bad_reply", (None, 0, 1)),
        ({"sql": WRONG, "text": "Gold", "steps": [{"sql": SQL}]}, "bad_reply", (1, 0, 1)),
        ({"text": "Gold", "steps": [{"sql": WRONG, "rows": [["Gold"]]}]}, "bad_reply", (1, 0, 1)),
        ({"sql": SQL, "text": "Gold", "steps": [{"tool": "FAQ"}]}, "bad_reply", (0, 1, 1)),
        ({"text": "Gold", "steps": []}, "bad_reply", (0, 0, 1)),
        ("Gold", "needs_review", (None, None, 1)),
    ],
)
def test_only_what_is_shown_to_be_right_passes(play, returned, outcome, scores):
    verdict, _ = play(lambda question: returned)
    assert verdict.outcome == outcome
    assert tuple(verdict.metrics[name] for name in ("tools", "sql", "answer")) == scores


def test_run_sql_is_read_only_and_bounded_and_its_calls_are_steps(play):
    seen = []

    async def answer(question, run_sql):
        refused = ["DELETE FROM customers", "SELECT rank FROM customers", None]
        seen.extend(await asyncio.gather(*map(run_sql, [SQL, "FROM range(80)", *refused])))
        return seen[0]["rows"][0][0]

    verdict, given = play(answer)
    assert verdict.custom_ex
    assert seen[0] == {"columns": ["tier"], "rows": [["Gold"]], "row_count": 1, "has_more": False, "error": None}
    assert (len(seen[1]["rows"]), seen[1]["row_count"]) == (50, 80)
    assert [(bool(found["error"]), found["rows"]) for found in seen[2:]] == [(True, [])] * 3
    assert [bool(call.error) for call in given.conversation.responses[0].calls] == [False, False, True, True]


def test_a_function_that_never_stops_querying_is_stopped(play):
    def answer(question, run_sql):
        while not run_sql("SELECT 1")["error"]:
            pass
        return "Gold"

    assert len(play(answer)[1].conversation.responses[0].calls) == MOST_QUERIES


def test_run_sql_raises_once_the_question_has_timed_out(play):
    kept = []

    async def answer(question, run_sql):
        kept.append(run_sql)
        await asyncio.sleep(60)

    assert play(answer, timeout=0.1)[1].fault.kind is FaultKind.TIMEOUT
    with pytest.raises(RuntimeError):
        asyncio.run(kept[0]("SELECT 1"))


def test_run_sql_reaches_a_function_in_its_own_process(run_case, tmp_path):
    (tmp_path / "mine.py").write_text(f"def answer(question, run_sql): return run_sql({SQL!r})['rows'][0][0]")
    profile = Profile("m", f"{tmp_path / 'mine.py'}:answer", ModelKind.PYTHON)
    with Caller([profile]) as own:
        verdict = run_case(own, profile, "tier", gated=True)[1].verdicts["m"]
    assert verdict.metrics == {"tools": 1, "sql": 1, "retrieval": None, "answer": 1}
