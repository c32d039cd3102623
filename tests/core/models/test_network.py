"""A company's certificates and proxies, for litellm's client and for our own."""

import os
import ssl

import httpx
import pytest
import trustme

from loopback import Loopback, Response, chat, dead_url
from sqljury.core.domain.model import Fault, FaultKind, ModelKind, Profile, Request
from sqljury.core.messages import msg
from sqljury.core.models.caller import Caller
from sqljury.core.models.transport import http_guard
from sqljury.core.models.transport.keys import fault_without_keys

QUESTION = Request(({"role": "user", "content": "How many?"},))

pytestmark = pytest.mark.usefixtures("fresh_workers")  # libraries read some of these variables as they are imported


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "_CA_BUNDLE")) or name.startswith("SSL_"):
            monkeypatch.delenv(name)


def answer(call):
    return Response(chat("x").body | {"sql": "x"})


def secure(authority):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return Loopback(answer, tls=context)


def endpoint(url):
    return Profile("m", url, ModelKind.HTTP)


def models(url):
    return [endpoint(url), *(Profile(name, f"{name}/m", api_base=url) for name in ("openai", "hosted_vllm"))]


async def ask(profile):
    with Caller([profile]) as caller:
        return await caller.ask(profile, QUESTION)


async def test_the_companys_authority_is_trusted_and_no_other(monkeypatch, tmp_path):
    company = trustme.CA()
    company.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    with secure(company) as known, secure(trustme.CA()) as unknown, Caller(models(known.url)) as caller:
        for trusted, untrusted in zip(models(known.url), models(unknown.url), strict=True):
            assert await caller.served(trusted) is None
            assert (await caller.ask(trusted, QUESTION)).text == "x"
            assert "SSL_CERT_FILE" in str((await caller.ask(untrusted, QUESTION)).fault.message)
    assert not unknown.calls


@pytest.mark.parametrize(
    ("name", "value"), [("SSL_VERIFY", "no-such.pem"), ("HTTP_PROXY", "ftp://me:secret@127.0.0.1")]
)
async def test_a_variable_that_cannot_be_used_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    fault = (await ask(endpoint(dead_url().replace("http", "https")))).fault
    assert fault.kind is FaultKind.CONNECTION
    assert name in str(fault.message)
    assert "secret" not in str(fault.message)


async def test_a_stale_certificate_file_does_not_stop_plain_http(monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "no-such.pem")
    with Loopback(answer) as server:
        assert (await ask(endpoint(server.url))).text == "x"


async def test_a_proxy_is_used_and_its_refusal_is_named_without_its_password(monkeypatch):
    plain = dead_url()
    with Loopback(answer) as proxy:
        for name in ("HTTP_PROXY", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://me:secret@127.0.0.1:{proxy.port}")
        with Caller(models(plain)) as caller:
            for passed, refused in zip(models(plain), models(plain.replace("http", "https")), strict=True):
                assert (await caller.ask(passed, QUESTION)).text == "x"
                fault = (await caller.ask(refused, QUESTION)).fault
                assert all(word in str(fault.message) for word in ("407", f"127.0.0.1:{proxy.port}", "HTTPS_PROXY"))
                assert "secret" not in repr(fault)


async def test_a_dead_proxy_is_not_taken_for_a_dead_server(monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", dead_url().removesuffix("/v1"))
    with Loopback(answer) as server:
        assert "HTTP_PROXY" in str((await ask(endpoint(server.url))).fault.message)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        assert (await ask(endpoint(server.url))).text == "x"


async def test_importing_the_guard_changes_nothing_and_no_call_is_made_without_it():
    with Loopback() as server:
        assert httpx.get(server.url).status_code == 404
        with pytest.raises(RuntimeError):
            await http_guard.send_with_key("GET", server.url, "key")
    assert len(server.gets) == 1


def test_a_key_is_hidden_in_a_nested_message_that_keeps_its_templates(monkeypatch):
    def fault(said):
        return Fault(FaultKind.REJECTED, msg("{fault}. Try again.", fault=msg("HTTP 400: {cause}", cause=said)))

    monkeypatch.setenv("OWN_KEY", "sk-12345")
    profile = Profile("m", "m", key_env="OWN_KEY")
    assert fault_without_keys(fault("bad sk-12345"), profile) == fault("bad [key]")
