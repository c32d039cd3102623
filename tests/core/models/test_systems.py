"""Functions, endpoints and scripts as models, and the caller's own promises."""

import asyncio
import json
import subprocess
import sys
import threading
import time

import psutil
import pytest

from loopback import Loopback, Response, dead_url
from sqljury.core.domain.model import Fault, FaultKind, ModelKind, Profile, Request, ToolCall
from sqljury.core.models.caller import Caller

PIPELINE = """
import asyncio, json, os, sys, time

def plain(text):
    print("noise")
    return f"SELECT '{text}'"

async def curious(dialect, question, *, sampling, unrelated=1):
    await asyncio.sleep(0)
    return f"{question} {dialect} {sampling}"

def greedy(question, **more): return " ".join(sorted(more))
def raises(question): raise KeyError("no index")
def exits(question): sys.exit(3)
def echo(question): return json.loads(question)
def number(question): return 3
def huge(question): return "x" * 10_000_000
def needy(question, connection): return ""
def crashes(question): return question if question == "safe" else os._exit(7)
def slow(question): return question if question == "quick" else time.sleep(60)
async def blocks(question): time.sleep(60)
"""


@pytest.fixture(scope="module")
def caller():
    with Caller([]) as started:
        yield started


@pytest.fixture(scope="module")
def function(tmp_path_factory):
    path = tmp_path_factory.mktemp("私の code") / "pipeline.py"
    path.write_text(PIPELINE)
    return lambda target, name="f", **settings: Profile(name, f"{path}:{target}", ModelKind.PYTHON, **settings)


def endpoint(url, **settings):
    return Profile("http", url, ModelKind.HTTP, **settings)


def question(text="Q", turns=0):
    messages = ({"role": "user", "content": "prompt"}, *[{"role": "assistant", "content": ""}] * turns)
    return Request(messages, case=text, question=text, dialect="duckdb")


async def test_a_function_gets_what_its_signature_asks_for(caller, function):
    assert (await caller.ask(function("plain"), question())).text == "SELECT 'Q'"
    assert (await caller.ask(function("curious", sampling={"k": 1}), question())).text == "Q duckdb {'k': 1}"
    assert "messages" in (await caller.ask(function("greedy"), question())).text


@pytest.mark.parametrize(
    ("target", "kind", "words"),
    [
        ("raises", FaultKind.SERVER, "KeyError: 'no index'"),
        ("exits", FaultKind.SERVER, "SystemExit"),
        ("number", FaultKind.MALFORMED, "returned int"),
        ("huge", FaultKind.MALFORMED, "4 MB"),
        ("needy", FaultKind.NO_SUCH_MODEL, "connection"),
        ("absent", FaultKind.NO_SUCH_MODEL, "absent"),
    ],
)
async def test_a_functions_faults(caller, function, target, kind, words):
    reply = await caller.ask(function(target), question())
    assert (reply.fault.kind, reply.tries) == (kind, 1)
    assert words in str(reply.fault.message)


async def test_a_module_is_found_in_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "pipeline.py").write_text(PIPELINE)
    monkeypatch.chdir(tmp_path)
    profile = Profile("f", "mine.pipeline:plain", ModelKind.PYTHON)
    with Caller([profile]) as caller:
        assert await caller.served(profile) is None
        assert (await caller.ask(profile, question())).text == "SELECT 'Q'"


async def test_a_blocking_function_times_out_and_the_next_call_runs(caller, function):
    assert (await caller.ask(function("blocks", timeout=0.2), question())).fault.kind is FaultKind.TIMEOUT
    slow = function("slow", timeout=1, concurrency=1)
    first, second = await asyncio.gather(caller.ask(slow, question()), caller.ask(slow, question("quick")))
    assert (first.fault.kind, second.text) == (FaultKind.TIMEOUT, "quick")


async def test_a_crashed_worker_gives_a_fault_and_is_replaced(caller, function):
    profile = function("crashes", "crashing")
    assert "exit code 7" in str((await caller.ask(profile, question())).fault.message)
    assert (await caller.ask(profile, question("safe"))).text == "safe"


async def test_closing_answers_those_who_wait_and_leaves_no_process(function, fresh_workers):
    before = set(psutil.Process().children())
    with Caller([function("slow")]) as caller:
        [worker] = set(psutil.Process().children()) - before
        waiting = asyncio.create_task(caller.ask(function("slow"), question()))
        await asyncio.sleep(0)
    assert "stopped" in str((await waiting).fault.message)
    assert not worker.is_running()


async def test_an_endpoint_gets_the_question_and_may_report_usage(caller):
    with Loopback(lambda call: Response({"sql": "SELECT 1", "cost": 0.5, "other": 1})) as server:
        assert await caller.served(endpoint(server.url)) is None
        reply = await caller.ask(endpoint(server.url), question())
    [call] = server.calls
    assert (call.body["question"], call.body["dialect"], call.prompt) == ("Q", "duckdb", "prompt")
    assert (reply.text, reply.usage.cost, reply.usage.input_tokens) == ("SELECT 1", 0.5, None)


@pytest.mark.parametrize(
    "body", ["<html>", {"answer": "SELECT 1"}, {"sql": 1}, b"\xff", {"sql": "x" * 10**7}], ids=type
)
async def test_an_endpoints_odd_answer_is_a_fault(caller, body):
    with Loopback(lambda call: Response(body)) as server:
        assert (await caller.ask(endpoint(server.url), question())).fault.kind is FaultKind.MALFORMED


async def from_both(caller, function, fields):
    """The replies of a function and of an endpoint that report the same fields."""
    with Loopback(lambda call: Response(fields)) as server:
        posted = await caller.ask(endpoint(server.url), question())
    return await caller.ask(function("echo"), question(json.dumps(fields))), posted


async def test_a_function_and_an_endpoint_report_alike(caller, function):
    steps = ["plan", {"sql": "SELECT 2", "rows": [[2, None]]}, {"tool": "検索", "input": {"q": 1}, "documents": [7]}]
    fields = {"sql": ["SELECT 1", None], "text": "One.", "input_tokens": 7, "cost": 0.25, "steps": steps, "host": "a"}
    for reply in await from_both(caller, function, fields):
        assert (reply.text, reply.samples, reply.prose) == ("SELECT 1", ("",), "One.")
        assert (reply.usage.input_tokens, reply.usage.output_tokens, reply.usage.cost) == (7, None, 0.25)
        assert [step.tool for step in reply.steps] == ["note", "run_sql", "検索"]
        assert (reply.steps[1].rows, reply.steps[2].documents[0].id) == ((("2", None),), "7")


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"SQL": "x"}, '"sql"'),
        ({"query": "x"}, "query"),
        ({"sql": "x", "inputTokens": 1}, "input_tokens"),
        ({"sql": "x", "cots": 1}, '"cost"'),
        ({"sql": "x", "cost": "0.1"}, "cost"),
        ({"sql": "x", "cost": -1}, "cost"),
        ({"sql": "x", "steps": [{"sql": 1}]}, "steps[0].sql"),
        ({"sql": "x", "steps": [{"document": ["a"]}]}, '"documents"'),
    ],
)
async def test_a_misspelt_or_ill_typed_field_is_named(caller, function, fields, named):
    for reply in await from_both(caller, function, fields):
        assert reply.fault.kind is FaultKind.MALFORMED
        assert named in str(reply.fault.message)


async def test_a_dead_endpoint(caller):
    assert (await caller.served(endpoint(dead_url()))).kind is FaultKind.CONNECTION


async def test_concurrency_is_reached_and_never_passed(caller):
    together, inside, most = threading.Barrier(3, timeout=20), set(), []

    def reply(call):
        inside.add(call.number)
        most.append(len(inside))
        together.wait()
        inside.remove(call.number)
        return Response({"sql": "x"})

    with Loopback(reply) as server:
        await asyncio.gather(*(caller.ask(endpoint(server.url, concurrency=3), question()) for _ in range(30)))
    assert max(most) == 3


async def test_cancelling_frees_the_slot_and_sends_nothing_that_waited(caller):
    with Loopback(lambda call: Response({"sql": "x"}, delay=0 if call.number else 600)) as server:
        profile = endpoint(server.url, concurrency=1)
        running, queued = (asyncio.create_task(caller.ask(profile, question(text))) for text in "ab")
        while not server.calls:
            await asyncio.sleep(0.01)
        running.cancel()
        asyncio.get_running_loop().call_soon(time.sleep, 0.2)  # a busy machine, between the two cancellations
        queued.cancel()
        assert (await caller.ask(profile, question("c"))).tries == 1
    assert [call.body["case"] for call in server.calls] == ["a", "c"]


async def test_a_script(caller, tmp_path):
    path = tmp_path / "script.yaml"
    path.write_text(
        """
        007: SELECT 1
        cut: {text: SELECT, truncated: true}
        down: {fault: {kind: quota, message: Spent., status: 429}}
        slow: {fault: timeout}
        loop: [{tool_calls: [{name: find, arguments: {id: 1}}]}, Done.]
        """
    )

    def ask(case, turns=0):
        return caller.ask(Profile("s", str(path), ModelKind.SCRIPTED), question(case, turns))

    assert (await ask("007")).text == "SELECT 1"
    assert (await ask("007")).usage.input_tokens is None
    assert (await ask("cut")).truncated
    assert (await ask("down")).fault == Fault(FaultKind.QUOTA, "Spent.", 429)
    assert (await ask("slow")).fault.kind is FaultKind.TIMEOUT
    assert (await ask("loop")).tool_calls == (ToolCall("call_0_0", "find", '{"id": 1}'),)
    assert (await ask("loop", 1)).text == "Done."
    assert "has no answer" in (await ask("other")).text


def test_only_a_litellm_worker_loads_the_heavy_libraries():
    code = """
import sys
from sqljury.core.config.profiles import load_config
from sqljury.core.models.replies import extract
from sqljury.core.models import caller
load_config(None)
assert not {"pydantic", "httpx", "sqlglot"} & set(sys.modules)
from sqljury.core.models.providers import http as http_model
from sqljury.core.models.providers import python as python_model
from sqljury.core.models.providers import scripted as scripted_model
from sqljury.core.models import worker
assert "litellm" not in sys.modules
"""
    subprocess.run([sys.executable, "-P", "-c", code], check=True)


async def test_a_setting_is_refused_if_the_function_cannot_take_it(caller, function):
    refused = await caller.ask(function("plain", sampling={"temperature": 0.5}), question())
    taken = await caller.ask(function("greedy", sampling={"temperature": 0.5}), question())
    assert (refused.fault.kind, taken.fault) == (FaultKind.REJECTED, None)
