"""Watches and guards the HTTP of a call.

litellm has no one hook that all its providers honour, and its exceptions blur what happened: a refused
connection and a missing key are both a 500. But they all send through httpx, so that is where this listens.
"""

import asyncio
import re
import ssl
import time
from collections.abc import Iterator
from contextlib import aclosing, contextmanager
from contextvars import ContextVar
from datetime import timedelta
from functools import cache
from typing import Any

import httpx

from sqljury.core.domain.model import Fault, FaultKind
from sqljury.core.messages import Words, msg
from sqljury.core.models.kinds import REPLY_LIMIT, TOO_LARGE, CallError
from sqljury.core.models.transport.http_faults import with_advice
from sqljury.core.models.transport.keys import sent_credentials
from sqljury.core.models.transport.network import check_certificates, proxy_note, trust_company_certificates

_CONNECT_SECONDS = 10
_USER_IN_URL = re.compile(r"(?<=://)[^/\s]*@")
_CREDENTIAL_HEADERS = ("authorization", "api-key", "x-api-key", "x-goog-api-key", "x-amz-security-token")
_HARMLESS_HEADERS = {
    *("host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent"),
    *("anthropic-version", "anthropic-beta"),
}


class Exchange:
    """The last request of a call, and what came of it. A request that holds `withhold` is kept and not sent."""

    def __init__(self, endpoint: str | None, key: str | None, withhold: bytes | None = None) -> None:
        self.withhold = withhold
        self.withheld: httpx.Request | None = None
        self._endpoint = httpx.URL(endpoint) if endpoint else None
        self._key = key
        self.response: httpx.Response | None = None
        self.error: CallError | None = None

    def guarded(self, request: httpx.Request) -> httpx.Request:
        """Returns the request as it may be sent: to the user's own endpoint only, with no credential but its own."""
        headers = dict(request.headers)
        if self._endpoint:
            if (request.url.scheme, request.url.netloc) != (self._endpoint.scheme, self._endpoint.netloc):
                message = msg(
                    "litellm would call {host}, which is not this model's api_base."
                    " Name another provider, as in hosted_vllm/NAME.",
                    host=request.url.host,
                )
                raise CallError(Fault(FaultKind.NO_SUCH_MODEL, message))
            keyed = {name for name, value in headers.items() if self._key and self._key in value}
            headers = {name: value for name, value in headers.items() if name in _HARMLESS_HEADERS or name in keyed}
        sent_credentials.update(headers[name].rpartition(" ")[2] for name in _CREDENTIAL_HEADERS if name in headers)
        return httpx.Request(
            request.method, request.url, headers=headers, stream=request.stream, extensions=request.extensions
        )


_exchange: ContextVar[Exchange] = ContextVar("exchange")
_turn = asyncio.Lock()
_send = httpx.AsyncClient.send
_blocking_send = httpx.Client.send


def install() -> None:
    """Routes all of this process's httpx through the guards. Call it before litellm is imported."""
    trust_company_certificates()
    httpx.AsyncClient.send = _watched_send  # type: ignore[method-assign, assignment]
    httpx.Client.send = _guarded_blocking_send  # type: ignore[method-assign, assignment]


async def take_turn() -> None:
    """Lets calls into litellm one by one. A burst would leave replies unread and inflate their latency."""
    async with _turn:
        await asyncio.sleep(0)


@contextmanager
def watched(endpoint: str | None, key: str | None, withhold: bytes | None = None) -> Iterator[Exchange]:
    if httpx.AsyncClient.send is _send:
        raise RuntimeError("http_guard.install() was not called, so nothing would guard this call.")
    if not (endpoint and endpoint.startswith("http:")):
        check_certificates()
    token = _exchange.set(exchange := Exchange(endpoint, key, withhold))
    try:
        yield exchange
    finally:
        _exchange.reset(token)


async def send_with_key(method: str, url: str, key: str | None, body: object = None, **headers: str) -> httpx.Response:
    """A request of our own to the user's endpoint, under the same guards as litellm's."""
    if key:
        headers["authorization"] = f"Bearer {key}"
    with watched(url, key):
        return await _own_client().request(method, url, json=body, headers=headers)


@cache
def _own_client() -> httpx.AsyncClient:
    try:
        return httpx.AsyncClient(limits=httpx.Limits(max_connections=None))
    except OSError:
        check_certificates()
        raise
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        cause = _USER_IN_URL.sub("", str(error))
        message = msg("HTTPS_PROXY, HTTP_PROXY, ALL_PROXY or NO_PROXY cannot be used: {cause}", cause=cause)
        raise CallError(Fault(FaultKind.CONNECTION, message), connected=False) from None


async def _watched_send(client: httpx.AsyncClient, request: httpx.Request, **options: Any) -> httpx.Response:
    exchange = _exchange.get()
    exchange.response = exchange.error = None
    if exchange.withhold and exchange.withhold in await request.aread():
        exchange.withheld = request
        raise httpx.ConnectError("This request was only to be looked at.")
    try:
        exchange.response = await _fetch(client, exchange.guarded(request), options)
    except CallError as error:
        exchange.error = error
        raise
    exchange.response.request = request  # OpenAI's library reads its own headers back from there.
    await take_turn()
    return exchange.response


def _guarded_blocking_send(client: httpx.Client, request: httpx.Request, **options: Any) -> httpx.Response:
    """Guards litellm's signing in to providers, and stops its look-up of Ollama's models, which it can do without."""
    exchange = _exchange.get(None)
    if exchange is None or request.url.path.endswith("/api/show"):
        raise httpx.ConnectError("Only model calls may use the network.")
    options["follow_redirects"] = False
    return _blocking_send(client, exchange.guarded(request), **options)


async def _fetch(client: httpx.AsyncClient, request: httpx.Request, options: dict[str, Any]) -> httpx.Response:
    # The queue limits the whole call, so only connecting has a limit here.
    request.extensions["timeout"] = httpx.Timeout(None, connect=_CONNECT_SECONDS).as_dict()
    # A redirect is not followed, since it could take the key along.
    options |= {"stream": True, "follow_redirects": False}
    start, body = time.monotonic(), bytearray()
    try:
        async with aclosing(await _send(client, request, **options)) as response:
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > REPLY_LIMIT:
                    raise CallError(TOO_LARGE)
    except httpx.DecodingError as error:
        raise CallError(Fault(FaultKind.MALFORMED, msg("The reply cannot be unpacked: {cause}", cause=error))) from None
    except httpx.RequestError as error:
        raise _connection_failure(error, request.url) from None
    headers = [pair for pair in response.headers.raw if pair[0].lower() != b"content-encoding"]
    whole = httpx.Response(response.status_code, headers=headers, content=bytes(body))
    whole.elapsed = timedelta(seconds=time.monotonic() - start)
    return whole


def _connection_failure(error: httpx.RequestError, url: httpx.URL) -> CallError:
    cause: BaseException = error
    known = (ConnectionRefusedError, ssl.SSLCertVerificationError)
    while not isinstance(cause, known) and (inner := cause.__cause__ or cause.__context__):
        cause = inner
    proxy = proxy_note(url)
    words: Words = _USER_IN_URL.sub("", str(cause)) or type(cause).__name__
    advice: Words = ""
    if isinstance(cause, ConnectionRefusedError) and proxy:
        words = msg("the proxy is not listening")
    elif isinstance(cause, ConnectionRefusedError):
        words, advice = msg("nothing is listening there"), msg("Start the server, or check the URL.")
    elif isinstance(cause, ssl.SSLCertVerificationError):
        advice = msg("If your company signs its own certificates, set SSL_CERT_FILE to its authority's PEM file.")
    # litellm's transport reports a proxy's refusal as a bare RequestError, and a certificate as a ProtocolError.
    unconnected = (httpx.ConnectError, httpx.TimeoutException, httpx.ProxyError)
    refused = isinstance(cause, known) or (bool(proxy) and type(error) is httpx.RequestError)
    connected = not (refused or isinstance(error, unconnected))
    if connected:
        message = msg("The connection to {host} broke: {cause}", host=url.netloc.decode(), cause=words)
    else:
        message = msg("Cannot connect to {host}: {cause}", host=url.netloc.decode(), cause=words)
    return CallError(Fault(FaultKind.CONNECTION, with_advice(message, advice, proxy)), connected=connected)
