"""The tool loop through litellm, against a loopback server."""

import io

import pytest

from loopback import Loopback, chat, error
from sqljury.core.domain.model import Profile
from sqljury.core.domain.outcome import Outcome
from sqljury.sessions.reports import csv, html, jsonl, md
from sqljury.tui.render.summary import print_summary

ASK = ("analyst", {"question": "The tier of Aoi Sato"})
SQL = "SELECT tier FROM customers WHERE name = 'Aoi Sato'"


@pytest.fixture
def play(run_case, caller):
    def play(case, *replies, **settings):
        """The server gives the replies in order, and then repeats the last."""
        with Loopback(lambda call: replies[min(call.number, len(replies) - 1)]) as server:
            _, row = run_case(caller, Profile("m", "hosted_vllm/m", api_base=server.url), case, **settings)
        return row.verdicts["m"], row.answers["m"], [call.body for call in server.calls]

    return play


def test_the_settings_and_the_tools_result_reach_the_model(play):
    settings = {"tool_choice": "required", "instruction": "Be brief."}
    verdict, answer, sent = play("tier", chat(tools=[ASK]), SQL, "**Gold**.", **settings)
    assert (verdict.outcome, verdict.ex) == (Outcome.PASS, True)
    assert [body.get("tool_choice") for body in sent] == ["required", None, "auto"]
    assert [tool["function"]["name"] for tool in sent[0]["tools"]] == ["analyst", "search_faq", "search_chats"]
    assert sent[0]["messages"][0] == {"role": "system", "content": "Be brief."}
    assert sent[2]["messages"][-1] == {"role": "tool", "tool_call_id": "call_0", "content": "tier\nGold"}
    assert answer.usage.input_tokens == 30


def test_a_split_analyst_is_shown_only_its_table(play):
    verdict, _, sent = play("tier", chat(tools=[("analyst_customers", ASK[1])]), SQL, "Gold", semantic_models="split")
    assert verdict.custom_ex
    prompt = sent[1]["messages"][0]["content"]
    assert "CREATE TABLE customers" in prompt
    assert "product_code" not in prompt
    assert "customer_id" not in prompt


def test_an_agent_may_mend_its_arguments_and_its_sql(play):
    slips = chat(tools=[("analyst", '{"question": ')]), chat(tools=[ASK]), "SELECT rank FROM customers"
    verdict, _, sent = play("tier", *slips, chat(tools=[ASK]), SQL, "Gold")
    assert verdict.custom_ex
    assert sent[1]["messages"][-2]["tool_calls"][0]["function"]["arguments"] == "{}"
    assert sent[3]["messages"][-1]["content"].startswith("Error: Binder Error")


@pytest.mark.parametrize(
    ("case", "replies", "reason"),
    [
        ("tier", ["Gold"], "analyst was never called"),
        ("tier", [chat(tools=[("shell", {})]), "Gold"], "step 1: shell was called, where analyst should have been"),
        ("tier", [chat(tools=[ASK, ("search_faq", {"query": "tier"})]), SQL, "Gold"], "step 2: search_faq was called"),
        ("tier", [chat(tools=[ASK]), SQL, "Gold or Silver"], "holds 'Silver', which it must not"),
        ("tier", [chat(tools=[ASK]), SQL, "I could not confirm that. Not Gold."], "'Gold' only negated"),
        ("tier", [chat(tools=[ASK]), SQL, "<think>Gold</think>Unknown"], "the answer lacks 'Gold'"),
        ("tier", [chat(tools=[ASK]), SQL, chat("Gold, or", finish="length")], "cut off"),
        ("tier", [chat(tools=[ASK]), "DELETE FROM customers", "Gold"], "step 1: analyst failed: the SQL was refused"),
        ("tier", [chat(tools=[ASK]), "SELECT nope FROM customers", "Gold"], 'analyst gave the error "'),
        ("tier", ['<tool_call>{"name": "analyst"}</tool_call>'], "a call arrived as text"),
        ("tier", [chat(tools=[ASK] * 11)], "more than 10 calls at once"),
        (
            "cooker",
            [chat(tools=[ASK, ("search_chats", {"query": "x"})]), "SELECT 'Mio Kobayashi'", "?"],
            "before",
        ),
        ("earbuds", [chat(None)], "turn 1: the reply is empty"),
    ],
)
def test_a_wrong_turn_fails(play, case, replies, reason):
    verdict, _, _ = play(case, *replies)
    assert verdict.outcome is Outcome.BAD_REPLY
    assert reason in str(verdict.reason)
    assert not any(str(note).startswith(("tools:", "sql:", "answer:")) for note in verdict.metric_notes)


@pytest.mark.parametrize(("said", "flagged"), [("Gold", 0), ("I cannot confirm Gold", 1), ("Gold, not Silver", 1)])
def test_a_pass_in_doubt_is_flagged(play, said, flagged):
    verdict, _, _ = play("tier", chat(tools=[ASK]), SQL, said)
    assert (verdict.custom_ex, len(verdict.flags)) == (True, flagged)


def test_a_model_that_was_held_back_is_not_called_unreachable(run_case, caller, capsys):
    with Loopback(lambda call: "Just words") as server:
        session, _ = run_case(caller, Profile("m", "hosted_vllm/m", api_base=server.url), "tier", gated=True)
    print_summary(session)
    texts = [capsys.readouterr().out]
    assert "--no-smoke" in texts[0]
    assert "skipping the gate: sqljury retry" in texts[0]
    for form in (csv, html, jsonl, md):
        form.write(session, out := io.StringIO(), True)
        texts.append(out.getvalue())
        assert "Just words" in texts[-1]
    for text in texts:
        assert "held back" in text
        assert "unreachable" not in text.lower().replace(str(session.path).lower(), "")


def test_the_loop_is_bounded(play):
    verdict, _, sent = play("points", chat(tools=[("search_faq", {"query": "points"})]), max_rounds=3)
    assert str(verdict.reason) == "it was still calling tools after 3 rounds"
    assert verdict.metrics == {"tools": 1, "sql": None, "retrieval": 1, "answer": 0}
    assert len(sent) == 4


def test_a_fault_within_a_tool_is_not_judged(play):
    verdict, _, _ = play("tier", chat(tools=[ASK]), error(400, "too long"))
    assert verdict.outcome is Outcome.UNREACHABLE
    assert set(verdict.metrics.values()) == {None}


def test_a_model_that_calls_no_tools_is_held_back(play):
    verdict, _, sent = play("tier", "Gold", gated=True)
    assert verdict.outcome is Outcome.UNREACHABLE
    assert verdict.held_back and "it failed the smoke task tool_call: the tools were silently ignored" in str(
        str(verdict.reason)
    )
    assert "Aoi" not in str(sent)
