"""Any model that litellm can call. No other module imports litellm."""

import asyncio
import os
import pkgutil
import re
from contextlib import suppress
from copy import deepcopy
from datetime import datetime
from functools import cached_property
from importlib import import_module
from typing import Any

import httpx
from msgspec.structs import replace

from sqljury.core.domain.model import Fault, FaultKind, Profile, Reply, Request, ToolCall, Usage
from sqljury.core.messages import Words, msg, plain_text
from sqljury.core.models.kinds import PROBE, CallError, Model
from sqljury.core.models.providers.caching import CacheMarks, billed_tokens, needs_mark
from sqljury.core.models.providers.endings import Ending, ending_of, reason_in
from sqljury.core.models.providers.listing import check_listing
from sqljury.core.models.providers.ollama import ContextWindow, cut_prompt
from sqljury.core.models.providers.sampling import Settings, dropped, reasons
from sqljury.core.models.transport.http_faults import error_in, failure_of, found_at, json_of, shown_url
from sqljury.core.models.transport.http_guard import Exchange, take_turn, watched
from sqljury.core.models.transport.keys import key_of
from sqljury.core.models.window import TokenCounts

# Without these, the import downloads prices and tokenizers, and loads any .env that it finds.
os.environ.update(LITELLM_OFFLINE_MODE="true", LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_MODE="PRODUCTION")
# Its Rust client would go round http_guard.
os.environ["LITELLM_RUST"] = "false"

import litellm
import tiktoken
from litellm.constants import openai_compatible_providers
from litellm.litellm_core_utils.litellm_logging import Logging
from litellm.types.utils import all_litellm_params

litellm.suppress_debug_info = True

# Given no key, litellm would send the provider's own to the user's endpoint. http_guard removes this one.
_NO_KEY = "no-key"
_LISTS_MODELS = {"openai", "hosted_vllm", "lm_studio", "llamafile", "litellm_proxy", "openai_like"}
_PROMPT_FIELDS = {"messages", "system", "prompt", "input", "instructions", "contents", "system_instruction"}
_INLINE_REASONING = re.compile(rb'"content":\s*"(<|\\u003c)(budget:)?think', re.I)
_ABOUT_CREDENTIALS = re.compile(r"api[_ ]?key|credentials", re.I)
_OUTPUT_LIMITS = {"max_tokens", "max_completion_tokens"}
_UNLISTED_OUTPUT_LIMIT = 32_000
_BUNDLED_ENCODINGS = {"cl100k_base", "o200k_base"}
# How a server's refusal speaks of each of our defaults.
_ABOUT_DEFAULT = {"temperature": "temperature", "max_tokens": r"max\w*.?tokens|max_gen_len|context length"}
_WENT_ROUND = Fault(
    FaultKind.MALFORMED,
    msg(
        "litellm made this call round sqljury's guard on keys and addresses, so its reply is not used."
        " Reinstall sqljury to get a litellm that it supports, or name another provider."
    ),
)


class _NoLog(Logging):
    """Skips litellm's log and its search for prices, which take half of a call's time."""

    def response_cost_calculator(self, *_: Any, **__: Any) -> None:
        return None

    async def async_success_handler(self, *_: Any, **__: Any) -> None:
        return None


class _TokenizerOnDemand:
    """Stands in for the tokenizer that litellm loads for its first call, in 0.15 s, and that few providers use."""

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module("litellm.litellm_core_utils.default_encoding").encoding, name)


vars(litellm.main)["encoding"] = _TokenizerOnDemand()


class LitellmModel(Model):
    def __init__(self, profile: Profile) -> None:
        super().__init__(profile)
        self._given = {name: value for name, value in profile.sampling.items() if value is not None}
        self._withdrawn: set[str] = set()  # the defaults that the server has refused
        self._checked: dict[bool, Settings] = {}  # by whether the request has tools
        self._checking = asyncio.Lock()
        self._marks: CacheMarks | None = CacheMarks()  # None once the server has refused a mark

    async def ask(self, request: Request) -> Reply:
        given = await self._sendable(request)
        defaults = {name: value for name, value in self._defaults.items() if name not in self._withdrawn}
        while True:
            try:
                reply = await self._complete_cached(request, defaults | given)
            except CallError as error:
                said = plain_text(error.fault.message)
                refused = {name for name in defaults if re.search(_ABOUT_DEFAULT[name], said, re.I)}
                if not error.fault.is_refusal or not refused:
                    raise
                defaults = {name: value for name, value in defaults.items() if name not in refused}
            else:
                self._withdrawn |= self._defaults.keys() - defaults.keys()
                break
        if reply.truncated and "max_tokens" in self._defaults.keys() - defaults.keys():
            message = msg(
                "The provider's default limit on output cut the reply off. Give the model's own as --max-tokens."
            )
            return _unusable(reply, Fault(FaultKind.REJECTED, message, body=reply.text))
        return reply

    async def check(self) -> None:
        name, provider = self._route
        given = await self._sendable(PROBE)
        if self.profile.api_base and provider in _LISTS_MODELS:
            await check_listing(self.profile.api_base, name, key_of(self.profile))
            return
        # Providers list their models in ways of their own, so the shortest of calls asks instead.
        try:
            await self._complete(PROBE, given | {"max_tokens": 16, "max_completion_tokens": None})
        except CallError as error:
            if not error.fault.is_refusal:
                raise

    def prices(self) -> tuple[float, float] | None:
        with suppress(CallError):
            if "input_cost_per_token" in self._listed:
                return self._listed["input_cost_per_token"] * 1e6, self._listed.get("output_cost_per_token", 0) * 1e6
        return None

    def count_tokens(self, texts: list[str]) -> TokenCounts:
        name = self.profile.model.rpartition("/")[2]
        try:
            encoding, exact = tiktoken.encoding_name_for_model(name), True
        except KeyError:
            # Claude takes more tokens than the newer encoding does, above all for Japanese.
            encoding, exact = "cl100k_base" if "claude" in name else "o200k_base", False
        if encoding not in _BUNDLED_ENCODINGS:
            encoding, exact = "o200k_base", encoding == "o200k_harmony"
        # Importing this points tiktoken at litellm's own files, so that it downloads none.
        import_module("litellm.litellm_core_utils.default_encoding")
        encode = tiktoken.get_encoding(encoding).encode_ordinary
        return TokenCounts([len(encode(text)) for text in texts], exact)

    def defaults(self) -> dict[str, object] | None:
        with suppress(CallError):
            return None if self._context else dict(self._defaults)
        return None

    @cached_property
    def _listed(self) -> dict[str, Any]:
        """What litellm's table says of this model at this provider."""
        name, provider = self._route
        entries = (litellm.model_cost.get(spelling, {}) for spelling in (f"{provider}/{name}", name))
        return next((entry for entry in entries if entry.get("litellm_provider", "").startswith(provider)), {})

    @cached_property
    def _abilities(self) -> dict[str, Any]:
        """The model's entry in the table, or else that of its namesake, as for one behind a gateway."""
        return self._listed or litellm.model_cost.get(self._route[0].rpartition("/")[2], {})

    @cached_property
    def _reasons(self) -> bool:
        return reasons(self._route[0], bool(self._abilities.get("supports_reasoning")), self._given)

    @cached_property
    def _defaults(self) -> Settings:
        defaults: Settings = {}
        if "temperature" not in self.profile.sampling and not self._reasons:
            defaults["temperature"] = 0
        # Given no limit, Bedrock stops at 4,096 tokens or fewer, and litellm asks that of a Claude it does not know.
        provider = self._route[1]
        stops_early = provider == "bedrock" or (provider == "anthropic" and not self._listed)
        if stops_early and not _OUTPUT_LIMITS & self.profile.sampling.keys():
            defaults["max_tokens"] = self._abilities.get("max_output_tokens") or _UNLISTED_OUTPUT_LIMIT
        return defaults

    @cached_property
    def _context(self) -> ContextWindow | None:
        return ContextWindow(self._given, self._reasons) if self._route[1] in ("ollama", "ollama_chat") else None

    @cached_property
    def _route(self) -> tuple[str, str]:
        """The provider's name for the model, and litellm's name for the provider."""
        try:
            name, provider, _, _ = litellm.get_llm_provider(self.profile.model, api_base=self.profile.api_base)
        except litellm.exceptions.BadRequestError:
            model, base = self.profile.model, self.profile.api_base
            message = msg(
                "litellm does not know who serves {asked}. Name the provider, as in hosted_vllm/{model}.",
                asked=msg("{model} at {url}", model=model, url=shown_url(base)) if base else model,
                model=model,
            )
            raise CallError(Fault(FaultKind.NO_SUCH_MODEL, message)) from None
        return name, provider

    async def _sendable(self, request: Request) -> Settings:
        """The user's settings, in a form that reaches the provider. Raises CallError if one of them cannot."""
        async with self._checking:
            if bool(request.tools) not in self._checked:
                self._checked[bool(request.tools)] = await self._check_settings(replace(PROBE, tools=request.tools))
        return self._checked[bool(request.tools)]

    async def _check_settings(self, probe: Request) -> Settings:
        provider, prompt = self._route[1], probe.messages[0]["content"].encode()
        for_litellm = {name: value for name, value in self._given.items() if _is_for_litellm(name)}
        for_model = {name: value for name, value in self._given.items() if name not in for_litellm}
        if not probe.tools:
            for_model.pop("parallel_tool_calls", None)

        async def request_with(settings: Settings) -> object:
            with watched(self.profile.api_base, key_of(self.profile), withhold=prompt) as exchange:
                with suppress(Exception):  # The guard stops the call. The real one reports any other error.
                    await self._call(probe, settings | for_litellm)
                return exchange.withheld and (exchange.withheld.url, json_of(exchange.withheld.content))

        lost = await dropped(for_model, request_with)
        # litellm can only guess what a deployment or a local model takes, so the server is left to decide.
        if lost and not self._listed and provider in ("openai", "azure", *openai_compatible_providers):
            for_litellm["allowed_openai_params"] = [*for_litellm.get("allowed_openai_params", ()), *lost]
            lost = await dropped(for_model, request_with)
        if lost:
            message = msg(
                "litellm cannot send {settings} to {model} as given. Remove that from the flags or sampling.",
                settings=", ".join(lost),
                model=self.profile.model,
            )
            raise CallError(Fault(FaultKind.REJECTED, message))
        return self._given | for_litellm

    async def _call(self, request: Request, settings: Settings) -> Any:
        profile = self.profile
        # litellm changes what it is given, and a request may be sent again.
        messages = deepcopy(list(request.messages))
        options = deepcopy({setting: value for setting, value in settings.items() if value is not None})
        options.setdefault("drop_params", True)  # for our own defaults; `_sendable` has checked the user's settings
        if request.tools:
            options |= {"tools": list(request.tools), "tool_choice": request.tool_choice}
        return await litellm.acompletion(
            model=profile.model,
            messages=messages,
            api_base=profile.api_base,
            api_key=key_of(profile) or (_NO_KEY if profile.api_base else None),
            timeout=profile.timeout,
            max_retries=0,
            litellm_logging_obj=_NoLog(self._route[0], messages, False, "acompletion", datetime.now(), "", ""),
            **options,
        )

    async def _complete_cached(self, request: Request, settings: Settings) -> Reply:
        """Asks with a mark for the provider's cache where one is needed, and without it if a gateway refuses that."""
        marked = self._marks and needs_mark(*self._route, self._abilities) and self._marks.messages(request)
        if not marked:
            return await self._complete(request, settings)
        try:
            return await self._complete(replace(request, messages=marked), settings)
        except CallError as error:
            if error.fault.kind is not FaultKind.REJECTED or "cach" not in plain_text(error.fault.message).lower():
                raise
        self._marks = None
        return await self._complete(request, settings)

    async def _complete(self, request: Request, settings: Settings) -> Reply:
        if self._context:
            settings = self._context.fitted(request, settings)
        await take_turn()
        with watched(self.profile.api_base, key_of(self.profile)) as exchange:
            try:
                response = await self._call(request, settings)
            except Exception as error:  # noqa: BLE001 - litellm raises many types, and the HTTP exchange says more
                raise self._failure(exchange, error) from None
        if exchange.response is None:
            raise CallError(_WENT_ROUND, connected=False)
        content = json_of(exchange.response.content)
        if not response.choices or error_in(content):
            raise self._failure(exchange, ValueError("The reply holds no choices."))
        ending, reason = ending_of(content, response.choices[0].finish_reason)
        if ending is Ending.BROKEN_OFF:
            message = msg("The provider broke the reply off ({reason}).", reason=reason)
            raise CallError(Fault(FaultKind.SERVER, message, body=exchange.response.text))
        reply = replace(self._reply(response, exchange.response, content), truncated=ending is Ending.AT_LIMIT)
        if ending is Ending.FILTERED:
            message = msg("The provider's content filter blocked the prompt or the reply ({reason}).", reason=reason)
            return _unusable(reply, Fault(FaultKind.REJECTED, message, body=exchange.response.text))
        is_ollama = self._context or found_at(content, "system_fingerprint") == "fp_ollama"
        fault = (is_ollama and cut_prompt(request, reply)) or (self._context and self._context.ran_out(reply))
        return _unusable(reply, fault) if fault else reply

    def _reply(self, response: Any, http: httpx.Response, content: object) -> Reply:
        message = response.choices[0].message
        raw = found_at(content, "choices", 0, "message")
        calls = tuple(
            ToolCall(
                call.id or "",
                call.function.name or "",
                call.function.arguments or "",
                _fields(found_at(raw, "tool_calls", number), "extra_content"),
            )
            for number, call in enumerate(message.tool_calls or ())
        )
        # litellm keeps Gemini's signature in the call's id.
        signed = _fields(message.model_dump() if calls else {}, "thinking_blocks", "reasoning_items")
        return Reply(
            text=message.content or "",
            reasoning=getattr(message, "reasoning_content", None) or "",
            tool_calls=calls,
            usage=self._usage(response, http.elapsed.total_seconds()),
            sent=_settings_sent(http.request),
            reasoned_inline=bool(_INLINE_REASONING.search(http.content)),
            signed=signed | _fields(raw, "reasoning_details") if calls else {},
        )

    def _usage(self, response: Any, seconds: float) -> Usage:
        usage = getattr(response, "usage", None)
        # litellm reads missing usage as 0 tokens, which no prompt has.
        if not (usage and usage.prompt_tokens):
            return Usage(seconds=seconds)
        details = usage.prompt_tokens_details
        read, written = (getattr(details, name, None) for name in ("cached_tokens", "cache_creation_tokens"))
        billed = billed_tokens(usage.prompt_tokens, read or 0, written or 0, self._abilities)
        return Usage(usage.prompt_tokens, usage.completion_tokens, self._cost(response), seconds, read, billed)

    def _cost(self, response: Any) -> float | None:
        if isinstance(billed := getattr(response.usage, "cost", None), float):
            return billed
        if self.profile.prices or not self.prices():
            return None
        name, provider = self._route
        # Unlike the two plain prices, this knows about cached tokens and long prompts.
        with suppress(Exception):  # litellm raises a bare Exception, and a paid reply matters more than its price.
            return litellm.completion_cost(response, model=name, custom_llm_provider=provider)
        return None

    def _failure(self, exchange: Exchange, error: Exception) -> CallError:
        if exchange.error:
            return exchange.error
        provider = self._route[1]
        if exchange.response is None:
            if provider.startswith("vertex_ai") and not _has_google_auth():
                message = msg("Vertex AI needs google-auth. In sqljury's clone: uv tool install '.[vertex]'")
                return CallError(Fault(FaultKind.CREDENTIALS, message))
            cause = str(error).partition("\nTraceback")[0]
            kind = FaultKind.CREDENTIALS if _ABOUT_CREDENTIALS.search(cause) else FaultKind.REJECTED
            return CallError(Fault(kind, cause))
        content = json_of(exchange.response.content)
        if exchange.response.is_success and not error_in(content) and (reason := reason_in(content)):
            message = msg("The provider ended the reply ({reason}) with nothing that can be read.", reason=reason)
            return CallError(Fault(FaultKind.REJECTED, message, body=exchange.response.text))
        return failure_of(exchange.response, advise=self._advice)

    def _advice(self, fault: Fault) -> Words:
        (name, provider), base = self._route, self.profile.api_base
        if fault.kind is FaultKind.CREDENTIALS and base and not self.profile.key_env:
            if provider == "bedrock":
                return msg(
                    "No key was sent: name its variable with --key-env or key_env, or give the address as"
                    " AWS_BEDROCK_RUNTIME_ENDPOINT to sign calls with your AWS credentials."
                )
            return msg("No key was sent: name its variable with --key-env or key_env.")
        if fault.is_refusal and self._context and "context" in plain_text(fault.message):
            return msg("Raise num_ctx in sampling, if the model allows it.")
        if fault.kind is not FaultKind.NO_SUCH_MODEL:
            return ""
        if not base or re.search(r"\bmodel", fault.body, re.I):
            return msg("Check the model's name, {name}.", name=name)
        if provider in _LISTS_MODELS and not re.search(r"/v\d", httpx.URL(base).path):
            url = f"{shown_url(base).rstrip('/')}/v1"
            return msg("The address probably lacks /v1: try {url} as --api-base or api_base.", url=url)
        return msg(
            "Check the address, the provider ({provider}) and the model's name ({name}).", provider=provider, name=name
        )


def _is_for_litellm(setting: str) -> bool:
    """Whether the setting tells litellm where or how to call, and is not meant for the model."""
    return setting in all_litellm_params or setting.startswith(("aws_", "vertex_", "watsonx_", "additional_drop_"))


def _has_google_auth() -> bool:
    try:
        pkgutil.resolve_name("google.auth.transport.requests:Request")
    except ImportError:
        return False
    return True


def _unusable(reply: Reply, fault: Fault) -> Reply:
    """The fault, with what the call cost and nothing that could be judged."""
    return Reply(fault=fault, usage=reply.usage, sent=reply.sent)


def _fields(message: object, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := found_at(message, name))}


def _settings_sent(request: httpx.Request) -> dict[str, Any]:
    """The request's body without its prompt, which is stored already. Tools are only counted."""
    with suppress(httpx.RequestNotRead):
        if isinstance(body := json_of(request.content), dict):
            sent = {name: value for name, value in body.items() if name not in _PROMPT_FIELDS}
            return sent | ({"tools": len(sent["tools"])} if sent.get("tools") else {})
    return {}
