"""A Cortex agent, against a loopback server that sends the documented events."""

import json

import pytest

from loopback import Loopback, Response, error
from sqljury.core.config.profiles import Config, resolve_profiles
from sqljury.core.domain.outcome import Outcome
from sqljury.core.models.caller import Caller
from sqljury.core.tasks.agent.judging import _value

TOKEN = "pat-0123456789-abcdef"
OBJECT, BARE = "databases/D/schemas/S/agents/HELPER:run", "cortex/agent:run"


def profile(server, path=OBJECT, **sampling):
    url = f"http://127.0.0.1:{server.port}/api/v2/{path}"
    return resolve_profiles([url], Config(), key_env="PAT", sampling=sampling)[0]


@pytest.fixture(scope="module")
def caller():
    with pytest.MonkeyPatch.context() as patch, Loopback() as server:
        patch.setenv("PAT", TOKEN)
        started = Caller([profile(server)])
    with started:
        yield started


def events(*pairs):
    body = "".join(f"event: {name}\ndata: {json.dumps(data)}\n\n" for name, data in pairs)
    return Response(body, headers={"content-type": "text/event-stream"})


def stream(*content, **more):
    usage = {"tokens_consumed": [{"input_tokens": {"total": 175}, "output_tokens": {"total": 75}}]}
    early = [(f"response.{block['type']}", block[block["type"]]) for block in content]
    last = {"role": "assistant", "content": content, "metadata": {"usage": usage}} | more
    return events(("response.status", {"status": "planning"}), ("response.novel", []), *early, ("response", last))


def tool(kind, name, given, output, status="success"):
    shared = {"tool_use_id": f"{name} {given}", "type": kind, "name": name}
    result = shared | {"status": status, "content": [{"type": "json", "json": output}]}
    return {"type": "tool_use", "tool_use": shared | {"input": given}}, {"type": "tool_result", "tool_result": result}


def rows(kind, *values, count=None):
    layout = {"numRows": count or len(values), "rowType": [{"name": "N", "type": kind}]}
    return {"sql": "SELECT n FROM D.S.T", "result_set": {"data": [[v] for v in values], "resultSetMetaData": layout}}


def analyst(output):
    return tool("cortex_analyst_text_to_sql", "Shop", {"query": "Who?"}, output)


def execute(output, status="success"):
    return tool("system_execute_sql", "system_execute_sql", {"sql": "SELECT n FROM __t"}, output, status)


def search(*ids):
    return tool("cortex_search", "Chats", {"query": "Mio"}, {"search_results": [{"doc_id": name} for name in ids]})


def text(said, **more):
    return {"type": "text", "text": said} | more


@pytest.fixture
def play(run_case, caller):
    def play(case, *replies, path=OBJECT, gated=False, **sampling):
        with Loopback(lambda call: replies[call.number]) as server:
            model = profile(server, path, **sampling)
            _, row = run_case(caller, model, case, gated=gated)
        return row.verdicts[model.name], row.answers[model.name], server.calls

    return play


@pytest.mark.parametrize("sql", [analyst, execute], ids=["September 2025", "April 2026"])
def test_both_generations_are_scored(play, sql):
    context = tool("system_agentic_semantic_context", "Shop", {}, {})
    steps = *context, *sql(rows("text", "Mio Kobayashi")), *search("chat-09")
    verdict, answer, (call,) = play("cooker", stream(*steps, text(f"Mio Kobayashi wants a receipt. {TOKEN}")))
    assert verdict.metrics == {"tools": 1, "sql": 1, "retrieval": 1, "answer": 1}
    assert (answer.usage.input_tokens, answer.usage.output_tokens) == (175, 75)
    assert TOKEN not in repr(answer)
    assert call.headers["authorization"] == f"Bearer {TOKEN}"
    question = "Who ordered the Rice Cooker, and what did that customer ask support?"
    assert call.body == {"messages": [{"role": "user", "content": [text(question)]}], "tool_choice": {"type": "auto"}}


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        (execute(rows("fixed", "145600.00")), "as expected"),
        (execute(rows("fixed", "145601")), "step 1: the result of analyst is not the gold's"),
        (execute(rows("fixed", "145600", count=2)), "Snowflake sent 1 of 2 rows"),
        (execute({"error": "no such table"}, "error"), "no such table"),
        (analyst({"sql": "SELECT 145600"}), "Snowflake returned no result"),
    ],
)
def test_the_rows_from_snowflake_are_held_against_the_gold(play, steps, reason):
    verdict, _, _ = play("total", stream(*steps, text("145,600 yen")))
    assert reason in str(verdict.reason)
    assert verdict.custom_ex is (reason == "as expected")


def test_rows_may_come_in_a_table_of_their_own(play):
    use, result = analyst({"sql": "SELECT 1"})
    table = {"tool_use_id": use["tool_use"]["tool_use_id"], "result_set": rows("fixed", "145600")["result_set"]}
    verdict, _, _ = play("total", stream(use, result, text("See the table."), {"type": "table", "table": table}))
    assert verdict.custom_ex


def test_planning_is_no_answer_and_a_citation_is_a_retrieval(play):
    cited = text("I cannot say.", annotations=[{"type": "cortex_search_citation", "doc_id": "chat-13"}])
    verdict, _, _ = play("one-chat", stream(text("Perhaps a coupon."), *search(), cited))
    assert verdict.metrics == {"tools": 1, "sql": None, "retrieval": 1, "answer": 0}


def test_without_an_agent_object_the_request_holds_the_agent_and_the_history(play):
    agent = {"models": {"orchestration": "auto"}, "tools": [{"tool_spec": {"type": "cortex_search", "name": "Chats"}}]}
    _, _, calls = play("earbuds", *[stream(text("Hm."))] * 3, path=BARE, gated=True, agent=agent)
    assert calls[0].body["tools"] == agent["tools"]
    assert calls[0].body["instructions"]["orchestration"].startswith("You help")
    assert [message["role"] for message in calls[2].body["messages"]] == ["user", "assistant"] * 2 + ["user"]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (events(("error", {"code": "399504", "message": "Error during execution"})), "Error during execution"),
        (events(("response.text.delta", {"text": "Gold"})), "no `response`"),
        (events(("response", {"content": 3})), "not in the documented form"),
        (stream(text("Gold"), status="timed_out"), "ended as timed_out"),
        (Response("<html>"), "a web page"),
        (error(401, f"{TOKEN} is invalid"), "[key] is invalid"),
    ],
)
def test_a_fault_is_not_judged_and_not_paid_for_twice(play, reply, reason):
    verdict, _, calls = play("tier", reply)
    assert verdict.outcome is Outcome.UNREACHABLE
    assert reason in str(verdict.reason)
    assert len(calls) == 1


def test_an_agent_that_does_not_exist_is_held_back(play):
    verdict, _, calls = play("tier", gated=True)
    assert str(verdict.reason).startswith("HTTP 404")
    assert not calls


LACKS_A_TOOL = {"code": "399569", "message": "TOOL_NOT_ACCESSIBLE: Shop"}


@pytest.mark.parametrize(
    "reply",
    [
        stream(text("I cannot say."), warnings=[LACKS_A_TOOL]),
        events(("response.warning", LACKS_A_TOOL), ("response", {"content": [text("I cannot say.")]})),
    ],
)
def test_an_agent_that_lacked_a_tool_is_not_judged(play, reply):
    verdict, _, _ = play("tier", reply)
    assert verdict.outcome is Outcome.UNREACHABLE
    assert LACKS_A_TOOL["message"] in str(verdict.reason)


@pytest.mark.parametrize(("path", "name"), [(OBJECT, "agent"), (BARE, "temperature")])
def test_a_setting_that_an_agent_cannot_take_is_refused(play, path, name):
    verdict, _, calls = play("tier", path=path, **{name: 1})
    assert (verdict.outcome, calls) == (Outcome.UNREACHABLE, [])
    assert name in str(verdict.reason)


@pytest.mark.parametrize(
    ("kind", "sent", "value"),
    [
        ("timestamp_ntz", "1704067200.500000000", "2024-01-01 00:00:00.500000"),
        ("timestamp_ltz", "1704067200.000000000", "2024-01-01 00:00:00+00:00"),
        ("timestamp_tz", "1704067200.000000000 1980", "2024-01-01 09:00:00+09:00"),
        ("time", "82919.000000000", "23:01:59"),
        ("binary", "4142", "b'AB'"),
    ],
)
def test_snowflakes_text_is_read_by_its_type(kind, sent, value):
    assert str(_value(sent, kind)) == value
