"""Each way that an endpoint fails, through litellm against a loopback server."""

import io
import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from rich.console import Console

from loopback import Loopback, Response, chat, dead_url, error
from sqljury.core.domain.model import ModelKind, Profile
from sqljury.core.domain.outcome import Outcome
from sqljury.core.models.caller import Caller
from sqljury.core.tasks.smoke.task import why_held_back
from sqljury.core.workers.pool import Pool
from sqljury.sessions.reports import csv, html, jsonl, md
from sqljury.sessions.run.runner import AskFor
from sqljury.sessions.run.start import PreparedRun, described, new_plan
from sqljury.sessions.session import Session
from sqljury.suites.format.load import load_suite
from sqljury.tui.render.details.smoke import detail

CODE = "```python\ndef is_palindrome(text):\n    return text.lower() == text.lower()[::-1]\n```"
JSON = '{"order_id": 1042, "quantity": 3, "status": "shipped"}'
CALL = ("get_order_status", {"order_id": "1042"})
NO_PARSER = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'


def endpoint(**replies):
    """A good server, but for the tasks that are named."""
    replies = {"coding": CODE, "json_schema": JSON, "tool_call": chat(tools=[CALL])} | replies

    def reply(call):
        task = "coding" if "Python" in call.prompt else "json_schema" if "JSON" in call.prompt else "tool_call"
        return replies[task](call) if callable(replies[task]) else replies[task]

    return Loopback(reply, models=["m"])


def profile(url, **settings):
    return Profile("m", "hosted_vllm/m", api_base=url, **settings)


async def smoke(caller, model):
    with Pool(1) as pool:
        runner = PreparedRun(new_plan(load_suite("smoke"), [model], {}), pool, caller).start()
        with closing(runner.session.store):
            await runner.run(AskFor())
    return runner.session


def verdicts(session):
    return {case: row.verdicts["m"] for case, row in session.state.rows.items()}


async def test_a_good_endpoint_passes_each_task_in_one_call(caller):
    with endpoint() as server:
        found = verdicts(await smoke(caller, profile(server.url)))
    assert [(v.outcome, v.ex) for v in found.values()] == [(Outcome.PASS, True)] * 3
    assert [call.body.get("tool_choice") for call in server.calls if "tools" in call.body] == ["auto"]
    assert len(server.calls) == 3


def counts_the_tools(call):
    return chat("I cannot look that up.", tokens=(150 if "tools" in call.body else 40, 5))


@pytest.mark.parametrize(
    ("task", "reply", "what", "where"),
    [
        ("tool_call", error(400, NO_PARSER), "refused the tools: HTTP 400", "automatic tool choice"),
        ("tool_call", error(500, "tools param requires --jinja flag"), "--jinja", "automatic tool choice"),
        ("tool_call", '<tool_call>{"name": "get_order_status"}</tool_call>', "arrived as text", "tool parser"),
        ("tool_call", '{"name": "get_order_status", "parameters": {}}', "arrived as text", "tool parser"),
        ("tool_call", "It is on its way.", "silently ignored (the prompt is 10 tokens", "chat template"),
        ("tool_call", chat("On its way.", tokens=None), "may have been silently ignored", "chat template"),
        ("tool_call", counts_the_tools, "the tools reached the model", "the model"),
        ("tool_call", chat(tools=[("get_weather", {})]), "get_weather was called instead", "the model"),
        ("tool_call", chat(tools=[(CALL[0], {"id": 1})]), "without order_id", "the model"),
        ("tool_call", chat(tools=[(CALL[0], '{"order_id": ')]), "not a JSON object", "tool parser"),
        ("coding", chat("", reasoning="Let me see", finish="length"), "reasoning used up", "output length"),
        ("coding", chat("<think>Let me see", finish="length"), "reasoning used up", "output length"),
        ("coding", chat("def is_palindrome(text):\n    return text", finish="length"), "cut off", "output length"),
        ("coding", chat(None), "empty", "sampling"),
        ("coding", "def is_palindrome(text):\n    return (", "does not parse", "the model"),
        ("json_schema", f"```json\n{JSON}\n```", "code fence", "the model"),
        ("json_schema", f"Sure! {JSON}", "preamble", "the model"),
        ("json_schema", f"<think>Easy.</think>{JSON}", "preamble", "reasoning parser"),
    ],
)
async def test_a_bad_reply_is_diagnosed(caller, task, reply, what, where):
    with endpoint(**{task: reply}) as server:
        found = verdicts(await smoke(caller, profile(server.url)))
    assert {case: v.outcome for case, v in found.items() if not v.custom_ex} == {task: Outcome.BAD_REPLY}
    reason, _, place = str(found[task].reason).partition("look first at ")
    assert what in reason
    assert where in place


@pytest.mark.parametrize(
    ("reply", "models", "what", "where"),
    [
        (None, ["other"], "It serves: other", "reachability"),
        (None, error(401, "bad key"), "bad key", "credentials"),
        (error(401, "bad key"), None, "No key was sent", "credentials"),
        (error(429, "insufficient_quota"), ["m"], "insufficient_quota", "credentials"),
        (Response("<html>Sign in</html>"), None, "a web page", "reachability"),
        (error(400, "max_tokens is too large"), ["m"], "max_tokens", "sampling"),
    ],
)
async def test_a_fault_is_never_a_bad_reply(caller, reply, models, what, where):
    with Loopback(lambda call: reply, models=models) as server:
        found = verdicts(await smoke(caller, profile(server.url)))
    for verdict in found.values():
        assert verdict.outcome is Outcome.UNREACHABLE
        assert what in str(verdict.reason)
        assert where in str(verdict.reason).partition("look first")[2]


async def test_each_export_holds_the_raw_reply(caller):
    with endpoint(json_schema="Gladly, here it is") as server:
        path = (await smoke(caller, profile(server.url))).path
    for form in (csv, html, jsonl, md):
        for rows in (True, False):
            with Session.open(path) as session:
                form.write(session, out := io.StringIO(), rows)
            assert "Gladly, here it is" in out.getvalue()
            assert "from the database" not in out.getvalue()
            assert "95%" not in out.getvalue()


async def test_the_pane_shows_the_raw_reply_as_text(caller):
    with endpoint(json_schema="[/bold]\x1b[2J{}") as server:
        session = await smoke(caller, profile(server.url))
    console = Console(width=78, record=True, force_terminal=False)
    console.print(detail(session, session.state.rows["json_schema"], "m", True))
    shown = console.export_text()
    assert "Look first at the model" in shown
    assert "[/bold]␛[2J{}" in shown


@pytest.mark.parametrize(("suite", "tasks"), [("thelook", 0), ("support", 1)])
async def test_the_gate_asks_what_the_kind_of_suite_needs(caller, suite, tasks):
    plan = new_plan(load_suite(suite), [], {})
    with endpoint(coding="no", json_schema="no") as server:
        assert await why_held_back(plan, profile(server.url), caller) is None
    assert len(server.calls) == tasks
    fault = await why_held_back(plan, profile(dead_url()), caller)
    assert str(fault.message).startswith("Cannot connect")
    assert str(fault.message).endswith("(look first at reachability)")


async def test_a_suite_may_require_more_and_a_retry_lets_the_model_through(caller, tmp_path, library):
    case = {"id": "a", "question": "One?", "gold": "SELECT 1"}
    (tmp_path / "s.json").write_text(json.dumps({"database": str(library), "requires": "coding", "cases": [case]}))

    with Loopback(lambda call: "SELECT 1") as server, Pool(1) as pool:
        suite = load_suite(tmp_path / "s.json")
        runner = PreparedRun(
            new_plan(suite, [profile(server.url)], described(suite.sources, pool)), pool, caller
        ).start()
        with closing(runner.session.store):
            await runner.run(AskFor())
            held, answer = verdicts(runner.session)["a"], runner.session.state.rows["a"].answers["m"]
            await runner.run(AskFor("unreachable"))
    assert not held.outcome.judged
    assert held.held_back and "it failed the smoke task coding: the reply defines no function" in str(held.reason)
    assert answer.fault.body == "SELECT 1"
    assert verdicts(runner.session)["a"].custom_ex


async def test_a_function_is_not_held_to_tool_calls():
    function = Profile("f", "os.path:basename", ModelKind.PYTHON)
    with Caller([function]) as own:
        assert await why_held_back(new_plan(load_suite("support"), [], {}), function, own) is None


def run(*arguments):
    command = [Path(sys.executable).with_name("sqljury"), "smoke", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_command_exits_1_on_a_fault_and_prints_it():
    with endpoint(tool_call=error(400, NO_PARSER)) as server:
        done = run("-m", f"hosted_vllm/m@{server.url}", "-m", f"hosted_vllm/down@{dead_url()}")
    assert done.returncode == 1
    for text in ("m: 2 of 3 passed", "✓ coding", "✗ tool_call", '│ {"error"', "down: not judged", "worth its cost"):
        assert text in done.stdout
    assert done.stdout.splitlines()[2] == "m: 2 of 3 passed"
    assert not [text for text in ("95%", "chance", "Ranked") if text in done.stdout]


def test_a_users_suite_exits_0_when_it_passes_and_a_dry_run_sends_nothing(tmp_path):
    suite = tmp_path / "mine.yaml"
    suite.write_text("kind: smoke\ncases:\n  - {id: a, scorer: json_schema, prompt: Say hi, required: hi}\n")
    with Loopback(lambda call: Response({"text": '{"hi": 1}'})) as server:
        dry = run(suite, "-m", f"{server.url}/ask", "--dry-run")
        assert not server.calls
        assert run(suite, "-m", f"{server.url}/ask").returncode == 0
    assert dry.returncode == 0
    assert "Say hi" in dry.stdout
    assert server.url in dry.stdout
