"""One model's queue: its concurrency, its retries, and when to give up on all that waits."""

import asyncio
import random
import time
from collections.abc import Awaitable
from typing import TypeVar

from msgspec.structs import replace

from sqljury.core.domain.model import Fault, FaultKind, Profile, Reply, Request, Usage
from sqljury.core.messages import msg
from sqljury.core.models.kinds import CallError, Model
from sqljury.core.models.transport.keys import fault_without_keys, reply_without_keys
from sqljury.core.models.window import TokenCounts, byte_size, exceeds, texts_of

T = TypeVar("T")

_WAITS = (0.5, 1, 2, 4)  # long enough for a server to come back from a hiccup
_WAITS_FOR_SILENT_PORT = (0.1, 0.2)  # one that has not answered yet is most likely not there


class CallQueue:
    def __init__(self, profile: Profile, model: Model) -> None:
        self._profile = profile
        self._model = model
        self._slots = asyncio.Semaphore(profile.concurrency)
        self._paused_until = 0.0
        self._answered_at = 0.0  # 0 until the model answers, and again once it is given up
        self._failed_in_a_row = 0
        # Every call holds the future that was here when it joined. Giving up settles that future
        # and puts a new one here, so the calls that wait fail and later ones try again.
        self._given_up: asyncio.Future[Fault] = asyncio.Future()
        self._overflow: tuple[int, Fault] | None = None  # the shortest request that was too long, in bytes

    async def ask(self, request: Request) -> Reply:
        given_up = self._given_up
        async with self._slots:
            reply = self._unsent(request) or await self._keep_trying(request, given_up)
            if reply.fault and reply.fault.kind is FaultKind.TOO_LONG and reply.tries:
                size = byte_size(request)
                if not self._overflow or size < self._overflow[0]:
                    self._overflow = size, reply.fault
        return reply_without_keys(reply, self._profile)

    async def served(self) -> Fault | None:
        for wait in (*_WAITS_FOR_SILENT_PORT, None):
            try:
                await self._try(self._model.check())
                break
            except CallError as error:
                if error.fault.kind is FaultKind.RATE_LIMIT:
                    break
                if wait is None or error.fault.kind not in (FaultKind.CONNECTION, FaultKind.SERVER):
                    return fault_without_keys(error.fault, self._profile)
                await asyncio.sleep(wait)
        return None

    async def prices(self) -> tuple[float, float] | None:
        return self._model.prices()

    async def defaults(self) -> dict[str, object] | None:
        return self._model.defaults()

    async def count_tokens(self, texts: list[str]) -> TokenCounts | None:
        return self._model.count_tokens(texts)

    async def forget_window(self) -> None:
        self._overflow = None

    def _unsent(self, request: Request) -> Reply | None:
        """Returns a fault if the server's refusal of another request shows that this one is too long as well."""
        if not self._overflow:
            return None
        size, fault = self._overflow
        if byte_size(request) < size and not self._is_past(fault.window, request):
            return None
        message = msg("Not sent, since the server refused a prompt like it. {fault}", fault=fault.message)
        return Reply(fault=replace(fault, message=message), tries=0)

    def _is_past(self, window: int | None, request: Request) -> bool:
        if not window or byte_size(request) <= window:
            return False
        counts = self._model.count_tokens(texts_of(request))
        return counts is not None and exceeds(sum(counts.each), window, exact=counts.exact)

    async def _keep_trying(self, request: Request, given_up: asyncio.Future[Fault]) -> Reply:
        tries = failures = limits = 0
        began = resume_at = limited_at = time.monotonic()
        while True:
            while not given_up.done() and (left := max(resume_at, self._paused_until) - time.monotonic()) > 0:
                await asyncio.wait([given_up], timeout=left)
            if given_up.done():
                return Reply(fault=given_up.result(), tries=tries)
            tries += 1
            start = time.monotonic()
            try:
                reply = await self._try(self._model.ask(request))
            except CallError as error:
                if error.fault.kind is FaultKind.RATE_LIMIT:
                    limits = 1 if self._answered_at > limited_at else limits + 1
                    limited_at = time.monotonic()
                    wait = self._pause(error, limits, began)
                else:
                    failures += 1
                    wait = self._wait(error, failures, began)
                if wait is None:
                    self._note_failure(error, given_up)
                    return Reply(fault=error.fault, tries=tries)
                resume_at = time.monotonic() + wait
            else:
                self._answered_at, self._failed_in_a_row = time.monotonic(), 0
                return replace(reply, usage=self._complete(reply.usage, self._answered_at - start), tries=tries)

    async def _try(self, call: Awaitable[T]) -> T:
        try:
            async with asyncio.timeout(self._profile.timeout):
                return await call
        except TimeoutError:
            seconds = f"{self._profile.timeout:g}"
            message = msg("No reply within {seconds} s. A profile's timeout sets this limit.", seconds=seconds)
            raise CallError(Fault(FaultKind.TIMEOUT, message)) from None
        except CallError:
            raise
        except Exception as error:  # noqa: BLE001 - one odd reply must not end the process that other models share
            raise CallError(Fault(FaultKind.MALFORMED, f"{type(error).__name__}: {error}")) from None

    def _pause(self, error: CallError, limits: int, began: float) -> float | None:
        """Hold back the whole model after a 429. Returns this call's own wait, or None to give up."""
        pause = min(0.25 * 2 ** min(limits, 6), 15) if error.retry_after is None else max(error.retry_after, 0.05)
        until = time.monotonic() + pause
        if until > self._patient_until(began):
            return None
        self._paused_until = max(self._paused_until, until)
        return pause * random.uniform(1, 1.2)

    def _wait(self, error: CallError, failures: int, began: float) -> float | None:
        # A timeout is not tried again: the call may be billed, and would be as slow the next time.
        waits = _WAITS if error.connected or self._answered_at else _WAITS_FOR_SILENT_PORT
        if error.fault.kind not in (FaultKind.CONNECTION, FaultKind.SERVER) or failures > len(waits):
            return None
        wait = waits[failures - 1] * random.uniform(0.8, 1.2) if error.retry_after is None else error.retry_after
        return wait if time.monotonic() + wait <= self._patient_until(began) else None

    def _patient_until(self, began: float) -> float:
        """Returns when trying again stops: once the model has answered nothing for the length of its timeout."""
        return max(began, self._answered_at) + self._profile.timeout

    def _note_failure(self, error: CallError, given_up: asyncio.Future[Fault]) -> None:
        kind = error.fault.kind
        if error.fault.is_refusal or given_up.done():
            return
        self._failed_in_a_row += 1
        # From a model that has been answering, a 403 or a 404 may be a filter that dislikes one question.
        refused = kind in (FaultKind.CREDENTIALS, FaultKind.NO_SUCH_MODEL)
        if (
            not error.connected
            or kind in (FaultKind.QUOTA, FaultKind.RATE_LIMIT)
            or (refused and (error.fault.status == 401 or not self._answered_at))
            # One hiccup can fail every call in flight, so it takes two rounds of them.
            or self._failed_in_a_row >= max(5, 2 * self._profile.concurrency)
        ):
            given_up.set_result(error.fault)
            self._given_up = asyncio.Future()
            self._answered_at = self._failed_in_a_row = 0

    def _complete(self, usage: Usage, seconds: float) -> Usage:
        usage = self._profile.priced(usage)
        return usage if usage.seconds is not None else replace(usage, seconds=seconds)
