"""litellm against a loopback server. One worker serves the whole file, since it is slow to start."""

import asyncio
import gzip
import json
import math
import time
from collections import Counter
from functools import partial
from types import SimpleNamespace

import httpx
import pytest

from loopback import Loopback, Response, chat, dead_url, error
from sqljury.core.domain.agent import Collection
from sqljury.core.domain.model import FaultKind, Profile, Reply, Request, ToolCall
from sqljury.core.models.caller import Caller
from sqljury.core.models.kinds import Model
from sqljury.core.models.queue import CallQueue
from sqljury.core.models.transport.http_faults import failure_of
from sqljury.core.tasks.agent.search import Search
from sqljury.core.tasks.tool_loop import Bounds, ToolLoop

QUESTION = Request(({"role": "user", "content": "How many?"},))
OWN_KEY = "own-key-0123456789/abc"
AMBIENT = {
    name: f"ambient-{name.lower()}-0123"
    for name in (
        *("OPENAI_API_KEY", "HOSTED_VLLM_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GROQ_API_KEY"),
        *("AZURE_API_KEY", "AZURE_AD_TOKEN", "GEMINI_API_KEY", "OLLAMA_API_KEY", "OPENAI_ORGANIZATION"),
    )
}
AWS = {
    "AWS_ACCESS_KEY_ID": "made-up-id",
    "AWS_SECRET_ACCESS_KEY": "made-up-secret",
    "AWS_REGION_NAME": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
}


# Loaded by the worker as it starts. It notes and stops any attempt to leave this machine.
WATCHMAN = """
import pathlib, sys
log = pathlib.Path(__file__).with_name("attempts")
log.touch()
def watch(event, arguments):
    place = arguments[-1] if event == "socket.connect" else arguments
    if event in ("socket.connect", "socket.getaddrinfo") and "127.0.0.1" not in str(place):
        log.write_text(str(arguments))
        raise OSError("stopped")
sys.addaudithook(watch)
sys.modules["google.auth"] = None  # as without the vertex extra
"""


@pytest.fixture(scope="module")
def provider():
    """Stands in for the providers' own endpoints."""
    with Loopback() as server:
        yield server


@pytest.fixture(scope="module")
def caller(provider, tmp_path_factory):
    folder = tmp_path_factory.mktemp("worker")
    (folder / "sitecustomize.py").write_text(WATCHMAN)
    endpoints = dict.fromkeys(("OPENAI_BASE_URL", "OLLAMA_API_BASE", "LITELLM_PROXY_API_BASE"), provider.url)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (AMBIENT | AWS | endpoints | {"OWN": OWN_KEY, "STAND_IN": "EMPTY"}).items():
            patch.setenv(name, value)
        patch.setenv("PYTHONPATH", str(folder))
        started = Caller([Profile("m", "hosted_vllm/m", api_base=provider.url)])
    with started:
        yield started
    assert (folder / "attempts").read_text() == ""


def on(server, model="hosted_vllm/m", **settings):
    return Profile("m", model, api_base=getattr(server, "url", server), **settings)


async def once(caller, response, model="hosted_vllm/m", request=QUESTION, **settings):
    with Loopback(lambda call: response) as server:
        return await caller.ask(on(server, model, **settings), request), server.calls


async def many(caller, profile, count):
    return await asyncio.gather(*(caller.ask(profile, QUESTION) for _ in range(count)))


def kinds(replies):
    return Counter(reply.fault and reply.fault.kind for reply in replies)


@pytest.mark.parametrize("model", ["hosted_vllm/m", "openai/m"])
async def test_a_reply_is_carried_whole(caller, model):
    tool = {"type": "function", "function": {"name": "find", "parameters": {"type": "object"}}}
    response = chat("SELECT 1", reasoning="Hmm.", tools=[("find", '{"id": ')], finish="length")
    reply, [call] = await once(caller, response, model, Request(QUESTION.messages, (tool,), "required"))
    assert (reply.text, reply.reasoning) == ("SELECT 1", "Hmm.")
    assert reply.tool_calls == (ToolCall("call_0", "find", '{"id": '),)
    assert reply.truncated
    assert (reply.usage.input_tokens, reply.usage.output_tokens, reply.usage.cost) == (10, 5, None)
    assert reply.sent == {"model": "m", "temperature": 0, "tools": 1, "tool_choice": "required"}
    assert call.body["tools"] == [tool]


async def test_missing_usage_is_unknown_and_missing_content_is_empty(caller):
    reply, _ = await once(caller, chat(None, tokens=None), "openai/gpt-4.1")
    assert (reply.text, reply.fault, reply.usage.input_tokens, reply.usage.cost) == ("", None, None, None)


async def test_the_profiles_prices_come_before_the_table(caller):
    own, _ = await once(caller, chat("x"), "openai/gpt-4.1", input_price=1e6, output_price=2e6)
    listed, _ = await once(caller, chat("x"), "openai/gpt-4.1")
    price_in, price_out = await caller.prices(Profile("m", "gpt-4.1"))
    assert own.usage.cost == 20
    assert 0 < listed.usage.cost == pytest.approx((10 * price_in + 5 * price_out) / 1e6)
    assert await caller.prices(Profile("m", "hosted_vllm/gpt-4.1")) is None


async def test_settings_are_recorded_as_they_were_sent(caller):
    reply, [call] = await once(caller, chat("x"), "openai/gpt-5", sampling={"max_tokens": 9})
    assert "temperature" not in call.body
    assert reply.sent == {"model": "gpt-5", "max_completion_tokens": 9}


async def test_only_the_default_temperature_is_withdrawn_when_refused(caller):
    with Loopback(lambda call: error(400, "No temperature") if "temperature" in call.body else "x") as server:
        default = await caller.ask(on(server), QUESTION)
        chosen = await caller.ask(on(server, sampling={"temperature": 0.5}), QUESTION)
    assert (default.text, default.sent) == ("x", {"model": "m"})
    assert chosen.fault.kind is FaultKind.REJECTED


@pytest.mark.parametrize(
    ("response", "kind"),
    [
        (error(400, "tool_choice requires --enable-auto-tool-choice"), FaultKind.REJECTED),
        (error(401), FaultKind.CREDENTIALS),
        (error(400, "API key not valid"), FaultKind.CREDENTIALS),
        (error(404), FaultKind.NO_SUCH_MODEL),
        (error(429, code="insufficient_quota"), FaultKind.QUOTA),
        (error(400, "Your credit balance is too low"), FaultKind.QUOTA),
        (error(429, headers={"retry-after": 3600}), FaultKind.RATE_LIMIT),
        (error(429, headers={"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}), FaultKind.RATE_LIMIT),
        (Response("<html>Sign in</html>", headers={"content-type": "text/html"}), FaultKind.MALFORMED),
        (Response({"choices": []}), FaultKind.MALFORMED),
        (Response([1]), FaultKind.MALFORMED),
        (chat("x" * 10_000_000), FaultKind.MALFORMED),
        (Response(gzip.compress(b" " * 10_000_000), headers={"content-encoding": "gzip"}), FaultKind.MALFORMED),
    ],
)
@pytest.mark.parametrize("model", ["hosted_vllm/m", "openai/m"])
async def test_faults_that_are_not_retried(caller, model, response, kind):
    reply, calls = await once(caller, response, model)
    assert (reply.fault.kind, len(calls)) == (kind, 1)


async def test_a_fault_holds_the_servers_own_words(caller):
    reply, _ = await once(caller, error(400, "auto tool choice is off", code="bad"))
    assert (reply.fault.status, str(reply.fault.message)) == (400, "HTTP 400: auto tool choice is off")
    assert '"code": "bad"' in reply.fault.body


async def test_a_hung_model_times_out_and_holds_up_no_other(caller):
    with Loopback(lambda call: chat(delay=60) if call.model == "hung" else "x") as server:
        waiting = asyncio.create_task(caller.ask(on(server, "hosted_vllm/hung"), QUESTION))
        replies = await many(caller, on(server, "hosted_vllm/hung", timeout=0.15), 100)
        assert (await caller.ask(on(server), QUESTION)).text == "x"
        assert not waiting.done()
        waiting.cancel()
    assert kinds(replies) == {FaultKind.TIMEOUT: 100}
    assert sum(reply.tries for reply in replies) < 20


async def test_a_dead_port_fails_the_queue_and_a_later_call_tries_again(caller):
    url = dead_url()
    replies = await many(caller, on(url), 500)
    assert kinds(replies) == {FaultKind.CONNECTION: 500}
    assert sum(reply.tries for reply in replies) <= 12
    assert "nothing is listening" in str(replies[-1].fault.message)
    with Loopback(port=int(url.split(":")[2].removesuffix("/v1"))):
        assert kinds(await many(caller, on(url), 5)) == {None: 5}


@pytest.mark.parametrize("response", [error(401), error(429, code="insufficient_quota")])
async def test_a_bad_key_or_quota_fails_the_queue(caller, response):
    def refuse(call):
        time.sleep(0.5)  # lets every call join the queue; one that comes after the refusal rightly tries again
        return response

    with Loopback(refuse) as server:
        assert None not in kinds(await many(caller, on(server), 200))
    assert len(server.calls) <= 4


async def test_refused_questions_do_not_fail_the_rest(caller):
    with Loopback(lambda call: error(400) if call.number < 12 else "x") as server:
        assert kinds(await many(caller, on(server), 16)) == {FaultKind.REJECTED: 12, None: 4}


async def test_a_hiccup_loses_nothing(caller):
    hiccups = {5: Response(drop=True), 6: error(503), 7: Response("<html>", 502)}
    with Loopback(lambda call: hiccups.get(call.number, "x")) as server:
        replies = await many(caller, on(server), 20)
    assert kinds(replies) == {None: 20}
    assert sum(reply.tries for reply in replies) == 23


async def test_a_restarted_server_loses_nothing(caller):
    with Loopback(lambda call: Response(die=True) if call.number == 6 else "x") as server:
        asking = asyncio.create_task(many(caller, on(server), 20))
        await asyncio.to_thread(server.stopped.wait, 30)
        with Loopback(port=server.port):
            assert kinds(await asking) == {None: 20}


async def test_a_server_that_dies_keeps_its_replies_and_fails_the_rest(caller):
    with Loopback(lambda call: Response(die=True) if call.number == 6 else "x") as server:
        replies = await many(caller, on(server, concurrency=1, timeout=3), 100)
    assert kinds(replies) == {None: 6, FaultKind.CONNECTION: 94}


class Limited(Model):
    """Refuses its first calls. With no pipe or socket between it and the lane, the order of events is fixed."""

    def __init__(self, refusals, retry_after, **settings):
        super().__init__(Profile("m", "m", **settings))
        self.refusals, self.arrivals = refusals, []
        self.response = httpx.Response(429, headers={"retry-after": str(retry_after)})

    async def ask(self, request):
        self.arrivals.append(time.monotonic())
        if len(self.arrivals) <= self.refusals:
            raise failure_of(self.response)
        return Reply("x")

    async def asked(self, count):
        lane = CallQueue(self.profile, self)
        return kinds(await asyncio.gather(*(lane.ask(QUESTION) for _ in range(count))))


async def test_a_429_pauses_the_whole_model():
    model = Limited(1, 0.2, concurrency=2)
    assert await model.asked(3) == {None: 3}
    assert min(model.arrivals[1:]) - model.arrivals[0] >= 0.2


async def test_a_storm_of_429s_is_waited_out_unless_it_never_ends(caller):
    with Loopback(lambda call: error(429, headers={"retry-after": 0}) if call.number % 5 else "x") as passing:
        assert kinds(await many(caller, on(passing, concurrency=8), 12)) == {None: 12}
    assert await Limited(math.inf, 0, timeout=0.2).asked(100) == {FaultKind.RATE_LIMIT: 100}


@pytest.mark.parametrize(
    "model",
    ["openai/m", "hosted_vllm/m", "anthropic/m", "azure/m", "gemini/m", "groq/m", "ollama/m", "ollama_chat/m"],
)
async def test_an_endpoint_gets_its_own_key_and_no_other(caller, provider, model):
    _, [keyless] = await once(caller, error(400), model)
    _, [keyed] = await once(caller, error(400), model, key_env="OWN")
    assert "ambient" not in f"{keyless}{keyed}"
    assert OWN_KEY in str(keyed)
    assert not provider.calls


async def test_a_provider_gets_its_usual_key(caller, provider):
    assert (await caller.ask(Profile("m", "gpt-4.1"), QUESTION)).text == "SELECT 1"
    assert provider.calls.pop().headers["authorization"] == f"Bearer {AMBIENT['OPENAI_API_KEY']}"


async def test_a_missing_key_is_named_and_nothing_is_sent(caller):
    reply, calls = await once(caller, chat("x"), "openai/m", key_env="NOT_SET_ANYWHERE")
    assert (reply.fault.kind, calls) == (FaultKind.CREDENTIALS, [])
    assert "NOT_SET_ANYWHERE" in str(reply.fault.message)


async def test_a_redirect_is_not_followed(caller):
    with Loopback() as other:
        reply, _ = await once(caller, Response(status=307, headers={"location": other.url}), key_env="OWN")
    assert other.url in str(reply.fault.message)
    assert not other.calls


@pytest.mark.parametrize(
    "response",
    [
        error(401, f"Bad key {OWN_KEY}"),
        error(400, "x" * 580 + OWN_KEY),
        Response(f"<html>{OWN_KEY} {AMBIENT['OPENAI_API_KEY']}"),
        chat(OWN_KEY, reasoning=OWN_KEY, tools=[("f", {"key": OWN_KEY})]),
    ],
)
async def test_an_echoed_key_is_hidden(caller, response):
    reply, _ = await once(caller, response, key_env="OWN")
    assert "[key]" in repr(reply)
    assert "own-key" not in repr(reply)
    assert "ambient" not in repr(reply)


async def test_a_stand_in_key_does_not_change_the_sql(caller):
    reply, _ = await once(caller, chat("SELECT 'EMPTY'"), key_env="STAND_IN")
    assert reply.text == "SELECT 'EMPTY'"


async def test_ollama_is_sent_the_call_and_no_look_up(caller, provider):
    body = {"message": {"role": "assistant", "content": "x"}, "done": True, "prompt_eval_count": 3, "eval_count": 1}
    tool = {"type": "function", "function": {"name": "find", "parameters": {"type": "object"}}}
    reply, [call] = await once(caller, Response(body), "ollama_chat/m", Request(QUESTION.messages, (tool,)))
    assert (reply.text, call.body["tools"], provider.calls) == ("x", [tool], [])


@pytest.mark.parametrize(
    ("models", "kind"),
    [
        (["other", "m"], None),
        (None, None),
        (Response("<html>"), None),
        (["other"], FaultKind.NO_SUCH_MODEL),
        (error(401), FaultKind.CREDENTIALS),
        (error(503, "Loading model"), FaultKind.SERVER),
    ],
)
async def test_served(caller, models, kind):
    with Loopback(models=models) as server:
        fault = await caller.served(on(server))
    assert (fault and fault.kind, server.calls) == (kind, [])


async def test_served_without_a_listing_to_ask(caller):
    assert (await caller.served(on(dead_url()))).kind is FaultKind.CONNECTION
    with Loopback(lambda call: "OK" if call.model == "m" else error(404)) as server:
        assert await caller.served(on(server, "groq/m")) is None
        assert (await caller.served(on(server, "groq/x"))).kind is FaultKind.NO_SUCH_MODEL
        assert "hosted_vllm/mystery" in str((await caller.served(on(server, "mystery"))).message)


def gemini(*parts, finish="STOP"):
    candidate = {"content": {"role": "model", "parts": list(parts or [{"text": "x"}])}, "finishReason": finish}
    return Response({"candidates": [candidate], "usageMetadata": {"promptTokenCount": 9, "totalTokenCount": 9}})


def claude(*blocks, finish="end_turn"):
    body = {"id": "m", "type": "message", "role": "assistant", "model": "m", "stop_reason": finish}
    content = list(blocks or [{"type": "text", "text": "x"}])
    return Response(body | {"content": content, "usage": {"input_tokens": 9, "output_tokens": 9}})


def bedrock(*blocks, finish="end_turn"):
    output = {"message": {"role": "assistant", "content": list(blocks or [{"text": "x"}])}}
    usage = {"inputTokens": 9, "outputTokens": 9, "totalTokens": 18}
    return Response({"output": output, "stopReason": finish, "usage": usage})


def ollama(read=9, written=9, finish="stop", done=True):
    body = {"message": {"role": "assistant", "content": "x"}, "response": "x", "done": done, "done_reason": finish}
    return Response(body | {"prompt_eval_count": read, "eval_count": written})


def with_fields(response, *path, **fields):
    place = response.body
    for step in path:
        place = place[step]
    place.update(fields)
    return response


def prompt(text):
    return Request(({"role": "user", "content": text},))


@pytest.mark.parametrize(
    ("model", "response", "reason"),
    [
        ("azure/gpt-4.1", chat(None, finish="content_filter"), "content_filter"),
        ("hosted_vllm/m", chat("SELECT 1", finish="content_filter"), "content_filter"),
        ("gemini/gemini-2.5-pro", Response({"promptFeedback": {"blockReason": "BLOCKLIST"}}), "BLOCKLIST"),
        ("gemini/gemini-2.5-pro", gemini(finish="RECITATION"), "RECITATION"),
        ("anthropic/m", claude(finish="refusal"), "refusal"),
        ("bedrock/amazon.nova-pro-v1:0", bedrock(finish="guardrail_intervened"), "guardrail_intervened"),
    ],
)
async def test_a_filtered_reply_is_no_answer_and_is_asked_once(caller, model, response, reason):
    reply, calls = await once(caller, response, model)
    assert (reply.fault.kind, reply.text, len(calls)) == (FaultKind.REJECTED, "", 1)
    assert reason in str(reply.fault.message)


async def test_a_reply_that_the_provider_broke_off_is_asked_for_again(caller):
    async def asked(model, broken, whole):
        with Loopback(lambda call: whole if call.number else broken) as server:
            reply = await caller.ask(on(server, model), QUESTION)
        return reply.text, reply.tries

    reasons = ("insufficient_system_resource", "abort", "error", "a_new_reason")
    replies = await asyncio.gather(
        *(asked("deepseek/deepseek-chat", chat("SELECT 1", finish=reason), "x") for reason in reasons),
        asked("ollama_chat/m", ollama(done=False), ollama()),
    )
    assert replies == [("x", 2)] * 5


@pytest.mark.parametrize("reason", ["eos", "eos_token", "end_turn", "COMPLETE", None, "", "max_output_tokens"])
async def test_other_words_for_the_models_own_end(caller, reason):
    reply, _ = await once(caller, chat("x", finish=reason))
    assert (reply.text, reply.fault, reply.truncated) == ("x", None, reason == "max_output_tokens")


@pytest.mark.parametrize("model", ["ollama_chat/m", "ollama/m"])
async def test_ollama_gets_a_context_that_holds_the_prompt_and_never_shrinks(caller, model):
    with Loopback(lambda call: ollama()) as server:
        for text in ("short", "顧客" * 10_000, "short"):
            assert (await caller.ask(on(server, model), prompt(text))).text == "x"
        await caller.ask(on(server, model, sampling={"num_ctx": 2000}), QUESTION)
    assert [call.body["options"]["num_ctx"] for call in server.calls] == [8192, 65536, 65536, 2000]
    assert all(call.body["truncate"] is call.body["shift"] is False for call in server.calls)


@pytest.mark.parametrize(
    ("model", "response", "is_fault"),
    [
        ("ollama_chat/m", ollama(read=2050), True),
        ("openai/m", with_fields(chat("x", tokens=(4096, 9)), system_fingerprint="fp_ollama"), True),
        ("ollama_chat/m", error(400, "the prompt is longer than the context length"), True),
        ("ollama_chat/m", ollama(read=8000, written=50, finish="length"), True),
        ("ollama_chat/m", ollama(read=8000, written=9000, finish="length"), False),
        ("ollama_chat/m", ollama(read=8192), False),
    ],
)
async def test_a_context_that_was_too_small_is_not_the_models_fault(caller, model, response, is_fault):
    reply, _ = await once(caller, response, model, prompt("column text, " * 2500))
    assert "num_ctx" in str(reply.fault.message) if is_fault else reply.text == "x"


async def test_bedrock_is_signed_and_asked_for_the_models_whole_output(caller, provider, monkeypatch):
    monkeypatch.setattr(provider, "reply", lambda call: bedrock())
    for sampling, limit in ({}, 10_000), ({"max_tokens": 50}, 50):
        sampling["aws_bedrock_runtime_endpoint"] = provider.url
        await caller.ask(Profile("m", "bedrock/amazon.nova-pro-v1:0", sampling=sampling), QUESTION)
        call = provider.calls.pop()
        assert call.body["inferenceConfig"]["maxTokens"] == limit
        assert call.headers["authorization"].startswith("AWS4")
    unsigned, _ = await once(caller, error(403), "bedrock/amazon.nova-pro-v1:0")
    assert "AWS_BEDROCK_RUNTIME_ENDPOINT" in str(unsigned.fault.message)


def with_schema(schema):
    return Request(({"role": "system", "content": schema * 400}, *QUESTION.messages))


@pytest.mark.parametrize(
    ("model", "response", "mark"),
    [
        ("anthropic/claude-sonnet-4-5", claude(), "cache_control"),
        ("bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0", bedrock(), "cachePoint"),
        ("openrouter/anthropic/claude-sonnet-4.5", chat("x"), "cache_control"),
        ("bedrock/meta.llama3-70b-instruct-v1:0", bedrock(), None),
        ("openrouter/google/gemini-2.5-pro", chat("x"), None),
        ("openai/gpt-4.1", chat("x"), None),
    ],
)
async def test_a_long_schema_is_marked_for_the_cache_once_it_is_shared(caller, model, response, mark):
    requests = [with_schema("users, "), with_schema("loans, "), with_schema("users, "), QUESTION, QUESTION]
    with Loopback(lambda call: response) as server:
        assert [(await caller.ask(on(server, model), request)).text for request in requests] == ["x"] * 5
    bodies = [json.dumps(call.body) for call in server.calls]
    assert ["cache" in body for body in bodies] == [False, False, bool(mark), False, False]
    assert (mark or "") in bodies[2] and "users, " * 400 in bodies[2]


async def test_a_mark_that_a_gateway_refuses_is_withdrawn(caller):
    def answer(call):
        return error(400, "cache_control: not permitted") if "cache_control" in json.dumps(call.body) else claude()

    with Loopback(answer) as server:
        replies = [
            await caller.ask(on(server, "anthropic/claude-sonnet-4-5"), with_schema("users, ")) for _ in range(3)
        ]
    assert ([reply.text for reply in replies], len(server.calls)) == (["x"] * 3, 4)


@pytest.mark.parametrize(("prices", "a_million"), [({}, 3), ({"input_price": 2, "output_price": 0}, 2)])
async def test_cached_tokens_are_priced_at_the_caches_rates(caller, prices, a_million):
    by_name = {"input_tokens": 100, "cache_read_input_tokens": 8000, "cache_creation_input_tokens": 2000}
    response = with_fields(claude(), usage=by_name | {"output_tokens": 0})
    reply, _ = await once(caller, response, "anthropic/claude-sonnet-4-5", **prices)
    assert (reply.usage.input_tokens, reply.usage.cached_tokens) == (10_100, 8000)
    assert reply.usage.cost == pytest.approx((100 + 0.1 * 8000 + 1.25 * 2000) * a_million / 1e6)


async def test_bedrock_and_gemini_report_what_was_cached(caller):
    usage = {"inputTokens": 100, "cacheReadInputTokens": 8000, "outputTokens": 0, "totalTokens": 8100}
    model = "bedrock/anthropic.claude-sonnet-4-5-20250929-v1:0"
    reply, _ = await once(caller, with_fields(bedrock(), usage=usage), model)
    assert (reply.usage.cached_tokens, reply.usage.cost) == (8000, pytest.approx(900 * 3 / 1e6))

    usage = {"promptTokenCount": 8100, "cachedContentTokenCount": 8000, "totalTokenCount": 8100}
    said = {"content": {"role": "model", "parts": [{"text": "x"}]}, "finishReason": "STOP"}
    with Loopback(lambda call: Response({"candidates": [said], "usageMetadata": usage})) as server:
        profile = on(server, "gemini/gemini-2.5-pro", key_env="OWN")
        _, reply = [await caller.ask(profile, with_schema("users, ")) for _ in range(2)]
    assert server.calls[0].body == server.calls[1].body and not server.gets  # nothing is stored there
    assert (reply.usage.cached_tokens, reply.usage.cost) == (8000, pytest.approx(900 * 1.25 / 1e6))


async def test_a_refused_default_limit_is_withdrawn_and_a_cut_is_then_a_fault(caller):
    def answer(call):
        if "maxTokens" in call.body["inferenceConfig"]:
            return error(400, "The maximum tokens you requested exceeds the model limit")
        return bedrock(finish="end_turn" if call.number == 1 else "max_tokens")

    with Loopback(answer) as server:
        whole, cut = [await caller.ask(on(server, "bedrock/converse/new.model"), QUESTION) for _ in range(2)]
    assert (whole.text, cut.fault.kind, len(server.calls)) == ("x", FaultKind.REJECTED, 3)


@pytest.mark.parametrize(
    ("model", "sampling", "temperature"),
    [
        ("hosted_vllm/Qwen/QwQ-32B", {}, None),
        ("hosted_vllm/DeepSeek-R1-Distill-Llama-8B", {}, None),
        ("openrouter/google/gemini-3.5-flash", {}, None),
        ("deepseek/deepseek-reasoner", {}, None),
        ("hosted_vllm/mine", {"reasoning_effort": "high"}, None),
        ("hosted_vllm/Qwen3-32B", {}, None),
        ("hosted_vllm/Qwen3-32B", {"temperature": 0}, 0),
        ("hosted_vllm/Qwen3-32B", {"extra_body": {"chat_template_kwargs": {"enable_thinking": False}}}, 0),
        ("hosted_vllm/Qwen3-Coder-30B", {}, 0),
        ("openai/gpt-4.1", {}, 0),
    ],
)
async def test_reasoning_models_keep_their_makers_temperature(caller, model, sampling, temperature):
    _, [call] = await once(caller, chat("x"), model, sampling=sampling)
    assert call.body.get("temperature") == temperature


@pytest.mark.parametrize(
    ("model", "sampling"),
    [
        ("azure/prod-chat", {"reasoning_effort": "high", "seed": 0}),
        ("lm_studio/m", {"reasoning_effort": "low"}),
        ("hosted_vllm/m", {"top_k": 1, "stop": [";"], "chat_template_kwargs": {"enable_thinking": True}}),
        ("anthropic/claude-sonnet-4-5", {"max_tokens": 64000, "thinking": {"type": "enabled", "budget_tokens": 2000}}),
        ("openai/gpt-4.1", {"temperature": 1, "response_format": {"type": "json_object"}, "logit_bias": {"5": 1}}),
    ],
)
async def test_a_given_setting_is_sent(caller, model, sampling):
    _, [call] = await once(caller, error(400), model, sampling=sampling)
    assert {name: call.body.get(name) for name in sampling} == sampling


@pytest.mark.parametrize(
    ("model", "sampling", "name"),
    [
        ("openai/gpt-5", {"temperature": 0}, "temperature"),
        ("openai/gpt-5", {"reasoning_effort": "xhigh"}, "reasoning_effort"),
        ("anthropic/claude-sonnet-4-5", {"seed": 1, "max_tokens": 99}, "seed"),
        ("gemini/gemini-3.5-flash", {"frequency_penalty": 0.5}, "frequency_penalty"),
        ("deepseek/deepseek-chat", {"thinking": {"type": "enabled", "budget_tokens": 2000}}, "thinking.budget_tokens"),
    ],
)
async def test_a_setting_that_cannot_be_sent_is_refused_before_any_call(caller, model, sampling, name):
    with Loopback() as server:
        profile = on(server, model, sampling=sampling)
        faults = await caller.served(profile), (await caller.ask(profile, QUESTION)).fault
    assert all(fault.kind is FaultKind.REJECTED and f"send {name} to" in str(fault.message) for fault in faults)
    assert not server.calls


async def test_vertex_without_its_extra_names_the_extra(caller, provider):
    profile = on(provider, "vertex_ai/gemini-2.5-pro", sampling={"vertex_project": "p", "vertex_location": "global"})
    assert "[vertex]" in str((await caller.served(profile)).message)


@pytest.mark.parametrize("raw", ["the cause", json.dumps({"error": {"message": "the cause"}})])
async def test_openrouters_cause_is_shown(caller, raw):
    failure = {"code": 400, "message": "Provider returned error", "metadata": {"raw": raw, "provider_name": "X"}}
    in_a_choice = with_fields(chat("SELECT 1", finish="error"), "choices", 0, error=failure)
    for response in Response({"error": failure}, 400), Response({"error": failure}), in_a_choice:
        reply, [_] = await once(caller, response, "openrouter/a/b")
        assert str(reply.fault.message) == "HTTP 400: Provider returned error (X: the cause)"


def calling(*path, **fields):
    return with_fields(chat(None, tools=[("find", {})], finish="tool_calls"), "choices", 0, "message", *path, **fields)


@pytest.mark.parametrize(
    ("model", "first", "last"),
    [
        ("openrouter/a/b", calling(reasoning_details=[{"type": "reasoning.encrypted", "data": "U0lHTkVE"}]), chat("x")),
        ("openai/m", calling("tool_calls", 0, extra_content={"google": {"thought_signature": "U0lHTkVE"}}), chat("x")),
        (
            "anthropic/claude-opus-5",
            claude(
                {"type": "thinking", "thinking": "Hm.", "signature": "U0lHTkVE"},
                {"type": "tool_use", "id": "toolu_1", "name": "find", "input": {}},
                finish="tool_use",
            ),
            claude(),
        ),
        (
            "bedrock/us.anthropic.claude-sonnet-5",
            bedrock(
                {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "U0lHTkVE"}}},
                {"toolUse": {"toolUseId": "t1", "name": "find", "input": {}}},
                finish="tool_use",
            ),
            bedrock(),
        ),
        (
            "gemini/gemini-3.5-flash",
            gemini({"functionCall": {"name": "find", "args": {}}, "thoughtSignature": "U0lHTkVE"}),
            gemini(),
        ),
    ],
)
async def test_the_tool_loop_returns_signed_reasoning(caller, model, first, last):
    tool = Search(Collection("notes", "Finds.", ()))
    tool.name = "find"
    loop = ToolLoop(SimpleNamespace(id="q", database="d"), [tool], [], Bounds(2))
    with Loopback(lambda call: last if call.number else first) as server:
        _, fault = await loop.respond("Who?", partial(caller.ask, on(server, model)))
    assert fault is None
    assert "U0lHTkVE" in str(server.calls[1].body)


async def test_a_reply_that_went_round_the_guard_is_not_used(caller):
    reply, calls = await once(caller, chat("x"), sampling={"mock_response": "SELECT 1"})
    assert (reply.text, reply.fault.kind, calls) == ("", FaultKind.MALFORMED, [])


OVERFLOWS = [
    (400, "This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens.", 8192),
    (400, "Your input exceeds the context window of this model. Please adjust your input and try again.", None),
    (400, "Input tokens exceed the configured limit of 272000 tokens.", 272000),
    (400, "prompt is too long: 210000 tokens > 200000 maximum", 200000),
    (400, "input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000", None),
    (400, "The decoder prompt (length 5000) is longer than the maximum model length of 4096.", 4096),
    (500, "request (5000 tokens) exceeds the available context size (4096 tokens), try increasing it", 4096),
    (400, "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).", 1048576),
    (400, "Input is too long for requested model.", None),
    (400, "the input length exceeds the context length", None),
]


def fault_from(status, words):
    request = httpx.Request("POST", "http://127.0.0.1/v1")
    return failure_of(httpx.Response(status, json={"error": {"message": words}}, request=request)).fault


@pytest.mark.parametrize(("status", "words", "window"), OVERFLOWS)
def test_an_overflow_is_known_by_its_words(status, words, window):
    fault = fault_from(status, words)
    assert (fault.kind, fault.window) == (FaultKind.TOO_LONG, window)


def test_too_many_tokens_in_a_minute_is_no_overflow():
    assert fault_from(429, "Too many tokens, please wait before trying again.").kind is FaultKind.RATE_LIMIT


async def test_tokens_are_counted_without_a_download(caller):
    texts = ["顧客別の受注金額を教えて", "<|endoftext|>"]
    old, new, other = [await caller.count_tokens(Profile("m", name), texts) for name in ("gpt-4", "gpt-4o", "xai/m")]
    assert old.each[0] > len(texts[0]) and old.each[0] > new.each[0]
    assert (old.exact, new.exact, other.exact) == (True, True, False)


async def test_after_an_overflow_only_what_may_fit_is_sent(caller):
    def reply(call):
        return error(400, "maximum context length is 100 tokens") if len(call.prompt) > 500 else "SELECT 1"

    with Loopback(reply) as server:
        profile = on(server, concurrency=1)
        requests = [Request(({"role": "user", "content": "word " * n},)) for n in (300, 400, 200, 90)]
        replies = await asyncio.gather(*(caller.ask(profile, request) for request in requests))
    assert kinds(replies[:3]) == {FaultKind.TOO_LONG: 3} and replies[3].text == "SELECT 1"
    assert len(server.calls) == 2
