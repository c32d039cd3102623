"""What an HTTP response that holds no reply says went wrong."""

import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from sqljury.core.domain.model import Fault, FaultKind
from sqljury.core.messages import Words, joined, map_plain_text, msg
from sqljury.core.models.kinds import CallError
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
    (FaultKind.REJECTED, r"request too large for|requires --jinja"),
)
# Each server has its own words for a request that its window cannot hold.
_TOO_LONG = re.compile(
    r"context_length_exceeded|maximum context (length|limit)|configured limit of \d+ tokens"  # OpenAI, vLLM, Mistral
    r"|exceeds? (the |its )?(available |model's )?context[ _](size|length|limit|window)"  # llama.cpp, Ollama, Anthropic
    r"|(prompt|input) (is )?too long|too many (total |input )tokens|prompt has too many tokens"  # Anthropic, Bedrock
    r"|exceeds the maximum number of tokens allowed"  # Gemini
    r"|longer than the (model's context|maximum model) length|maximum (input|prompt) length is"  # SGLang, vLLM, xAI
    r"|`inputs` tokens \+ `max_new_tokens` must be|current length is \d+ while limit is"  # TGI, Cerebras
    r"|reduce the length of the messages|greater than the context length|ContextWindowExceeded",  # Groq, LM Studio
    re.I,
)
_STATED_WINDOW = re.compile(
    r'(?:context (?:length|size|window)|model length|limit|tokens allowed|"n_ctx")'
    r"(?: is| of|:)? ?\(?(\d{3,9})\b(?!,\d| \+)"
    r"|> (\d{3,9}) maximum",
    re.I,
)
# OpenAI says this of an empty account. Gemini says it of a limit by the minute, and adds when to come back.
_OVER_QUOTA = re.compile("exceeded your current quota", re.I)
_LIKE_A_TOKEN = re.compile(r"[^/]{20,}")
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d{1,9}(?:\.\d{1,9})?)s"')


def failure_of(
    response: httpx.Response, expected: Words = "", advise: Callable[[Fault], Words] | None = None
) -> CallError:
    """Returns the fault that a response reports. `advise` may add what the caller knows about a fix."""
    status, body = response.status_code, response.text
    content = json_of(response.content)
    inner = error_in(content)
    words = _words(inner or content) if inner or (isinstance(content, dict) and not response.is_success) else None
    # OpenRouter has sent its 200 before its provider fails, so the real status is in the error.
    if response.is_success and (code := found_at(inner, "code")) in range(400, 600):
        status = int(code)
    retry_after = _retry_after(response)
    kind = next((kind for kind, pattern in _BY_WORDS if re.search(pattern, body[:10_000], re.I)), None)
    # Bedrock's limit by the minute speaks of too many tokens too, and a 429 passes with time.
    if kind is None and status != 429 and _TOO_LONG.search(body[:10_000]):
        kind = FaultKind.TOO_LONG
    is_page = body.lstrip().startswith("<")
    advice: Words = ""
    if response.is_success and words is None:
        kind, advice, expected = FaultKind.MALFORMED, msg("Check the URL."), expected or msg("a chat completion")
        sent = msg("a web page") if is_page else msg("something else")
        message = msg("Expected {expected}, but the server sent {sent}", expected=expected, sent=sent)
    elif response.has_redirect_location:
        kind, advice = FaultKind.NO_SUCH_MODEL, msg("Use that URL instead.")
        message = msg("HTTP {status}: the server redirects to {url}", status=status, url=response.headers["location"])
    else:
        if kind is None and retry_after is None and _OVER_QUOTA.search(body):
            kind = FaultKind.QUOTA
        kind = kind or _BY_STATUS.get(status, FaultKind.REJECTED if 400 <= status < 500 else FaultKind.SERVER)
        cause = words or ("" if is_page else body.strip()) or response.reason_phrase
        if kind is FaultKind.NO_SUCH_MODEL:
            url = shown_url(response.request.url)
            message = msg("HTTP {status} from {url}: {cause}", status=status, url=url, cause=cause)
        else:
            message = msg("HTTP {status}: {cause}", status=status, cause=cause)
        if kind is FaultKind.TOO_LONG:
            message = msg("The prompt does not fit the model's context window. {fault}", fault=message)
        if retry_after:
            message = msg("{fault} (the server asks for a wait of {n} s)", fault=message, n=f"{retry_after:.3g}")
        advice = advise(Fault(kind, message, status, body)) if advise else ""
    # A proxy answers for itself with a page, where a model's server would send JSON.
    proxy = proxy_note(response.request.url) if content is None and status != 429 else ""
    stated = _STATED_WINDOW.search(body[:10_000]) if kind is FaultKind.TOO_LONG else None
    window = int(stated[1] or stated[2]) if stated else None
    fault = Fault(kind, with_advice(message, advice, proxy), status, body, window=window)
    return CallError(fault, retry_after=retry_after)


def with_advice(fault: Words, *advice: Words) -> Words:
    """Returns the fault, followed by the sentences of advice that are not empty."""
    if not any(advice):
        return fault
    fault = map_plain_text(fault, lambda text: text.rstrip(". "))
    return msg("{fault}. {advice}", fault=fault, advice=joined(" ", advice))


def shown_url(url: httpx.URL | str) -> str:
    """Returns the URL without its query or any long part of its path, where a gateway's token may be."""
    url = httpx.URL(url)
    return f"{url.scheme}://{url.netloc.decode()}{_LIKE_A_TOKEN.sub('…', url.path)}"


def json_of(text: bytes | str) -> Any:
    """The text as JSON, or None if it is not."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def found_at(value: Any, *path: str | int) -> Any:
    """The value at this path in some JSON, or None."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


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
    return f"{error} ({provider}: {_words(cause)})" if provider else f"{error} ({_words(cause)})"


def _retry_after(response: httpx.Response) -> float | None:
    value = response.headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d{1,9}(\.\d+)?", value):
        return float(value)
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    delay = _RETRY_DELAY.search(response.text)
    return float(delay[1]) if delay else None
