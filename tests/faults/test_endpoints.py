import re
import time

import pytest

from faults.rig import LONG, asked, gold, jury, long, right
from loopback import Loopback, Response, chat, error

FAULTS = {
    "quota": (error(429, "You exceeded your current quota", code="insufficient_quota"), "quota"),
    "hung": (Response(delay=60), "No reply within 1 s"),
    "html": (Response("<html><h1>Sign in</h1></html>", headers={"content-type": "text/html"}), "HTML|web page"),
    "huge": (Response({"sql": "x" * 10_000_000}), "limit of 4 MB"),
}


@pytest.mark.parametrize("through_litellm", [False, True] if LONG else [False])
def test_each_fault_is_named_keeps_earlier_replies_and_is_retried_alone(rig, through_litellm):
    rig.write_suite(3)
    mended = False

    def reply(call):
        name = call.model or call.path.rpartition("/")[2]
        if not mended and name == "storm" and call.number < 20:
            return error(429, "Slow down", headers={"retry-after": 0.01})
        if not mended and name in FAULTS and asked(call) == 2:
            return FAULTS[name][0]
        return chat(gold(asked(call))) if through_litellm else right(call)

    with Loopback(reply, models=[*FAULTS, "storm"]) as server:

        def profile(name):
            model = {"model": f"hosted_vllm/{name}", "api_base": server.url}
            where = model if through_litellm else {"model": f"{server.url}/{name}"}
            return where | {"concurrency": 1, "timeout": 1 if name == "hung" else 30}

        printed = rig.run(*rig.config(**{name: profile(name) for name in [*FAULTS, "storm"]}))
        assert rig.outcomes("storm") == ["pass"] * 3
        for name, (_, words) in FAULTS.items():
            assert rig.outcomes(name) == ["pass", "pass", "unreachable"]
            assert re.search(f"{name} is unreachable: .*({words})", printed)
        mended, seen = True, len(server.calls)
        jury("resume", rig.session)
        assert len(server.calls) == seen
        jury("retry", rig.session, "--fail-under", 100)
    assert list(map(asked, server.calls[seen:])) == [2] * len(FAULTS)


@long
def test_a_server_that_dies_in_mid_run(rig):
    rig.write_suite(30)
    with Loopback(lambda call: right(call, die=call.number == 5)) as server:
        assert "m is unreachable" in rig.run("-m", f"{server.url}/m", "--concurrency", 1)
    assert rig.outcomes() == ["pass"] * 5 + ["unreachable"] * 25
    with Loopback(right, port=server.port) as again:
        jury("retry", rig.session, "--fail-under", 100)
    assert sorted(map(asked, again.calls)) == list(range(5, 30))


def test_max_cost_stops_a_run_that_can_be_resumed(rig):
    rig.write_suite(10)
    with Loopback(right) as server:
        printed = rig.run("-m", f"{server.url}/m", "--concurrency", 1, "--max-cost", 0.025, code=1)
        assert "--max-cost is $0.025" in printed and f"sqljury resume {rig.session}" in printed
        assert len(server.calls) == len(rig.stored()) == 3
        jury("resume", rig.session, "--fail-under", 100)
    assert sorted(map(asked, server.calls)) == list(range(10))


def test_repeats_share_their_models_concurrency_and_budget(rig):
    rig.write_suite(2)
    inside, most = [], []

    def reply(call):
        inside.append(call)
        most.append(len(inside))
        time.sleep(0.03)
        inside.remove(call)
        return right(call)

    with Loopback(reply) as server:
        rig.run("-m", f"{server.url}/m", "--concurrency", 1, "--repeats", 5, "--max-cost", 0.015, code=1)
        assert len(server.calls) == 2
        jury("resume", rig.session, "--fail-under", 100)
    assert (len(server.calls), max(most)) == (10, 1)


@long
def test_max_cost_does_not_run_on_when_it_cannot_count(rig):
    rig.write_suite(10)
    with Loopback(lambda call: chat("SELECT 1", tokens=None), models=["m"]) as server:
        priced = {"model": "hosted_vllm/m", "api_base": server.url, "prices": {"input": 1, "output": 1}}
        assert "reports no tokens" in rig.run(*rig.config(m=priced), "--concurrency", 1, "--max-cost", 5, code=1)
    assert len(server.calls) == len(rig.stored()) == 1


def test_a_wrong_address_or_name_is_named_with_its_likely_fix(rig):
    rig.write_suite(1)

    def reply(call):
        is_found = call.path == "/v1/chat/completions"
        return error(404, "The model does not exist") if is_found else Response({"detail": "Not Found"}, 404)

    with Loopback(reply) as server, Loopback(models=["good"]) as listing:
        root, token = server.url.removesuffix("/v1"), "hush1" * 6
        wrong = {
            "bare": ("hosted_vllm/good", root, f"{root}/chat/completions: Not Found. The address probably lacks /v1"),
            "gateway": ("hosted_vllm/good", f"{root}/{token}/v1?tenant={token}", f"HTTP 404 from {root}/…/v1"),
            "typo": ("hosted_vllm/god", server.url, "Check the model's name, god."),
            "unlisted": ("hosted_vllm/god", listing.url, f"{listing.url} does not list god, so check the name"),
            "prefix": ("good", server.url, f"good at {server.url}. Name the provider, as in hosted_vllm/good"),
        }
        printed = rig.run(*rig.config(**{name: {"model": m, "api_base": url} for name, (m, url, _) in wrong.items()}))
    for name, (_, _, words) in wrong.items():
        assert re.search(f"{name} is unreachable: .*{re.escape(words)}", printed)
    assert "needs a new run" in printed and "Ask again" not in printed
    assert "hush" not in printed + str(rig.lines())
