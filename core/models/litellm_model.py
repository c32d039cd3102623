"""Any model that litellm can call. No other module imports litellm."""

import json
import os
import re
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any

import httpx
from msgspec.structs import replace

from sqljury.core.domain.model import Fault, FaultKind, Profile, Reply, Request, ToolCall, Usage
from sqljury.core.models.http_faults import failure_of, shown_url
from sqljury.core.models.keys import key_of
from sqljury.core.models.kinds import PROBE, CallError, Model
from sqljury.core.models.listing import check_listing
from sqljury.core.models.wire import Wire, take_turn, watched

# Without these, the import downloads prices and tokenizers, and loads any .env that it finds.
os.environ.update(LITELLM_OFFLINE_MODE="true", LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_MODE="PRODUCTION")
# Its Rust client would go round the wire's guards.
os.environ["LITELLM_RUST"] = "false"

import litellm
from litellm.litellm_core_utils.litellm_logging import Logging

litellm.suppress_debug_info = True

# Given no key, litellm would send the provider's own to the user's endpoint. The wire removes this one.
_NO_KEY = "no-key"
_LISTS_MODELS = {"openai", "hosted_vllm", "lm_studio", "llamafile", "litellm_proxy", "openai_like"}
_PROMPT_FIELDS = {"messages", "system", "prompt", "input", "instructions", "contents", "system_instruction"}
_INLINE_REASONING = re.compile(rb'"content":\s*"(<|\\u003c)(budget:)?think', re.I)
_ABOUT_CREDENTIALS = re.compile(r"api[_ ]?key|credentials", re.I)


class _NoLog(Logging):
    """Half of a call's time goes on a log that nobody reads, and on seeking prices that are not there."""

    def response_cost_calculator(self, *_: Any, **__: Any) -> None:
        return None

    async def async_success_handler(self, *_: Any, **__: Any) -> None:
        return None


class LitellmModel(Model):
    def __init__(self, profile: Profile) -> None:
        super().__init__(profile)
        self._defaults: dict[str, Any] = {} if "temperature" in profile.sampling else {"temperature": 0}

    async def ask(self, request: Request) -> Reply:
        defaults = self._defaults
        try:
            return await self._complete(request, defaults | self.profile.sampling)
        except CallError as error:
            # litellm drops the temperature only for the models that it knows to refuse one.
            if not (defaults and error.fault.kind is FaultKind.REJECTED and "temperature" in error.fault.message):
                raise
        reply = await self._complete(request, self.profile.sampling)
        self._defaults = {}
        return reply

    async def check(self) -> None:
        name, provider = self._route
        if self.profile.api_base and provider in _LISTS_MODELS:
            await check_listing(self.profile.api_base, name, key_of(self.profile))
            return
        # Providers list their models in ways of their own, so the shortest of calls asks instead.
        try:
            await self._complete(PROBE, self.profile.sampling | {"max_tokens": 16, "max_completion_tokens": None})
        except CallError as error:
            if error.fault.kind is not FaultKind.REJECTED:
                raise

    def prices(self) -> tuple[float, float] | None:
        with suppress(CallError):
            name, provider = self._route
            for spelling in (f"{provider}/{name}", name):
                entry = litellm.model_cost.get(spelling, {})
                if entry.get("litellm_provider", "").startswith(provider) and "input_cost_per_token" in entry:
                    return entry["input_cost_per_token"] * 1e6, entry.get("output_cost_per_token", 0) * 1e6
        return None

    @cached_property
    def _route(self) -> tuple[str, str]:
        """The provider's name for the model, and litellm's name for the provider."""
        try:
            name, provider, _, _ = litellm.get_llm_provider(self.profile.model, api_base=self.profile.api_base)
        except litellm.exceptions.BadRequestError:
            model, base = self.profile.model, self.profile.api_base
            place = f" at {shown_url(base)}" if base else ""
            message = f"litellm does not know who serves {model}{place}. Name the provider, as in hosted_vllm/{model}."
            raise CallError(Fault(FaultKind.NO_SUCH_MODEL, message)) from None
        return name, provider

    async def _complete(self, request: Request, settings: dict[str, Any]) -> Reply:
        profile, key = self.profile, key_of(self.profile)
        name, _ = self._route
        messages = list(request.messages)
        options = {setting: value for setting, value in settings.items() if value is not None}
        if request.tools:
            options |= {"tools": list(request.tools), "tool_choice": request.tool_choice}
        await take_turn()
        with watched(profile.api_base, key) as wire:
            try:
                response = await litellm.acompletion(
                    model=profile.model,
                    messages=messages,
                    api_base=profile.api_base,
                    api_key=key or (_NO_KEY if profile.api_base else None),
                    timeout=profile.timeout,
                    max_retries=0,
                    drop_params=True,
                    litellm_logging_obj=_NoLog(name, messages, False, "acompletion", datetime.now(), "", ""),
                    **options,
                )
            except Exception as error:  # noqa: BLE001 - litellm raises many types, and the wire knows better
                raise self._failure(wire, error) from None
            if not response.choices:
                raise self._failure(wire, ValueError("The reply holds no choices."))
            return self._reply(response, wire)

    def _reply(self, response: Any, wire: Wire) -> Reply:
        choice = response.choices[0]
        message = choice.message
        calls = (
            ToolCall(call.id or "", call.function.name or "", call.function.arguments or "")
            for call in message.tool_calls or ()
        )
        return Reply(
            text=message.content or "",
            reasoning=getattr(message, "reasoning_content", None) or "",
            tool_calls=tuple(calls),
            truncated=choice.finish_reason == "length",
            usage=self._usage(response, wire),
            sent=_settings_sent(wire.response.request) if wire.response else {},
            reasoned_inline=bool(wire.response and _INLINE_REASONING.search(wire.response.content)),
        )

    def _usage(self, response: Any, wire: Wire) -> Usage:
        seconds = wire.response.elapsed.total_seconds() if wire.response else None
        usage = getattr(response, "usage", None)
        # litellm reads missing usage as 0 tokens, which no prompt has.
        if not (usage and usage.prompt_tokens):
            return Usage(seconds=seconds)
        return Usage(usage.prompt_tokens, usage.completion_tokens, self._cost(response), seconds)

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

    def _failure(self, wire: Wire, error: Exception) -> CallError:
        if wire.error:
            return wire.error
        if wire.response is None:
            message = str(error).partition("\nTraceback")[0]
            kind = FaultKind.CREDENTIALS if _ABOUT_CREDENTIALS.search(message) else FaultKind.REJECTED
            return CallError(Fault(kind, message))
        failure = failure_of(wire.response)
        if failure.fault.kind is FaultKind.CREDENTIALS and self.profile.api_base and not self.profile.key_env:
            message = f"No key was sent: name its variable with --key-env or key_env. {failure.fault.message}"
            failure.fault = replace(failure.fault, message=message)
        elif failure.fault.kind is FaultKind.NO_SUCH_MODEL and not wire.response.has_redirect_location:
            message = f"{failure.fault.message.rstrip('. ')}. {self._likely_fix(failure.fault)}"
            failure.fault = replace(failure.fault, message=message)
        return failure

    def _likely_fix(self, fault: Fault) -> str:
        (name, provider), base = self._route, self.profile.api_base
        if not base or re.search(r"\bmodel", fault.body, re.I):
            return f"Check the model's name, {name}."
        if provider in _LISTS_MODELS and not re.search(r"/v\d", httpx.URL(base).path):
            return f"The address probably lacks /v1: try {shown_url(base).rstrip('/')}/v1 as --api-base or api_base."
        return f"Check the address, the provider ({provider}) and the model's name ({name})."


def _settings_sent(request: httpx.Request) -> dict[str, Any]:
    """The request's body without its prompt, which is stored already. Tools are only counted."""
    with suppress(ValueError, httpx.RequestNotRead):
        if isinstance(body := json.loads(request.content), dict):
            sent = {name: value for name, value in body.items() if name not in _PROMPT_FIELDS}
            return sent | ({"tools": len(sent["tools"])} if sent.get("tools") else {})
    return {}
