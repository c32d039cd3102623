"""What an HTTP response that holds no reply says went wrong."""

import json
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from sqljury.core.domain.model import Fault, FaultKind
from sqljury.core.models.kinds import CallError
from sqljury.core.models.providers.endings import found_at
from sqljury.core.models.transport.network import proxy_note

_BY_STATUS = {
    401: FaultKind.CREDENTIALS,
    402: FaultKind.QUOTA,
    403: FaultKind.CREDENTIALS,
    404: FaultKind.NO_SUCH_MODEL,
    407: FaultKind.CREDENTIALS,
    408: FaultKind.SERVER,
    429: FaultKind.RATE_LIMIT,
    501: FaultKind.REJECTED,
}
# Providers disagree on the status of these, so their words decide. The first match wins.
_BY_WORDS = (
    (
        FaultKind.QUOTA,
        r"insufficient[_ ](quota|balance|credit|funds)|credit balance is too low"
        r"|budget[_ ](has been )?exceeded|billing[_ ]hard[_ ]limit|RequestsPerDay",
    ),
    (FaultKind.CREDENTIALS, r"api[_ ]key[_ ](not valid|invalid|expired)|(invalid|incorrect)[_ ]api[_ ]key"),
    (FaultKind.NO_SUCH_MODEL, r"model_not_found|invalid model (name|id)|not a valid model id"),
    # Waiting does not shrink a request, and llama.cpp refuses tools with a 500.
    (FaultKind.REJECTED, r"request too large for|requires --jinja|exceeds the available context size"),
)
# OpenAI says this of an empty account. Gemini says it of a limit by the minute, and adds when to come back.
_OVER_QUOTA = re.compile("exceeded your current quota", re.I)
_LIKE_A_TOKEN = re.compile(r"[^/]{20,}")
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d{1,9}(?:\.\d{1,9})?)s"')


def failure_of(response: httpx.Response, expected: str = "a chat completion") -> CallError:
    status, body = response.status_code, response.text
    content = json_of(response.content)
    inner = error_in(content)
    words = _words(inner or content) if inner or (isinstance(content, dict) and not response.is_success) else None
    # OpenRouter has sent its 200 before its provider fails, so the real status is in the error.
    if response.is_success and (code := found_at(inner, "code")) in range(400, 600):
        status = int(code)
    retry_after = _retry_after(response)
    kind = next((kind for kind, pattern in _BY_WORDS if re.search(pattern, body[:10_000], re.I)), None)
    if response.is_success and words is None:
        what = "a web page" if body.lstrip().startswith("<") else "something else"
        kind = FaultKind.MALFORMED
        message = f"Expected {expected}, but the server sent {what}. Check the URL."
    elif response.has_redirect_location:
        kind = FaultKind.NO_SUCH_MODEL
        message = f"HTTP {status}: the server redirects to {response.headers['location']}. Use that URL instead."
    else:
        if kind is None and retry_after is None and _OVER_QUOTA.search(body):
            kind = FaultKind.QUOTA
        kind = kind or _BY_STATUS.get(status, FaultKind.REJECTED if 400 <= status < 500 else FaultKind.SERVER)
        plain = "" if body.lstrip().startswith("<") else body.strip()
        place = f" from {shown_url(response.request.url)}" if kind is FaultKind.NO_SUCH_MODEL else ""
        message = f"HTTP {status}{place}: {words or plain or response.reason_phrase}"
        if retry_after:
            message += f" (the server asks for a wait of {retry_after:.3g} s)"
    # A proxy answers for itself with a page, where a model's server would send JSON.
    if content is None and status != 429 and (proxy := proxy_note(response.request.url)):
        message = f"{message[:300].rstrip('.')}.{proxy}"
    return CallError(Fault(kind, message, status, body), retry_after=retry_after)


def shown_url(url: httpx.URL | str) -> str:
    """For a message, which reports carry. A gateway's token may be in the query, or be a long part of the path."""
    url = httpx.URL(url)
    return f"{url.scheme}://{url.netloc.decode()}{_LIKE_A_TOKEN.sub('…', url.path)}"


def json_of(text: bytes | str) -> Any:
    """The text as JSON, or None if it is not."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def error_in(content: object) -> Any:
    """The error that a response's JSON reports, whatever its status was."""
    return found_at(content, "error") or found_at(content, "choices", 0, "error")


def _words(error: Any) -> str:
    """The message in an error's JSON, which servers nest in several ways. OpenRouter adds its provider's own."""
    cause = found_at(error, "metadata", "raw") or found_at(error, "metadata", "reasons")
    provider = found_at(error, "metadata", "provider_name")
    while isinstance(error, dict) and (inner := error.get("error") or error.get("message") or error.get("detail")):
        error = inner
    if not cause:
        return str(error)
    cause = (json_of(cause) or cause) if isinstance(cause, str) else cause
    return f"{error} ({provider or 'the provider'}: {_words(cause)})"


def _retry_after(response: httpx.Response) -> float | None:
    value = response.headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d{1,9}(\.\d+)?", value):
        return float(value)
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    delay = _RETRY_DELAY.search(response.text)
    return float(delay[1]) if delay else None
