"""A Snowflake Cortex agent as a model, through the Agents Run API."""

from typing import Any

import httpx
import msgspec
from httpx_sse import EventSource, SSEError
from msgspec.structs import replace

from sqljury.core.domain.model import Fault, FaultKind, Reply, Request, ToolCall
from sqljury.core.messages import msg
from sqljury.core.models.kinds import CallError, Model
from sqljury.core.models.providers.cortex_events import Notice, Run
from sqljury.core.models.transport.http_faults import failure_of
from sqljury.core.models.transport.http_guard import send_with_key
from sqljury.core.models.transport.keys import key_of


class CortexModel(Model):
    """The agent has run its tools already, so each of a reply's calls holds a whole `Call` as its arguments."""

    @property
    def _is_object(self) -> bool:
        return "/agents/" in self.profile.model

    async def ask(self, request: Request) -> Reply:
        self._check_settings()
        body = self._body(request)
        response = await self._send("POST", self.profile.model, body)
        if not response.is_success:
            raise failure_of(response)
        try:
            reply = _reply(response)
        except SSEError:
            raise failure_of(response, expected=msg("a Cortex agent's events")) from None
        except (msgspec.DecodeError, RecursionError) as error:
            message = msg("The agent's events are not in the documented form: {cause}.", cause=error)
            reply = Reply(fault=Fault(FaultKind.MALFORMED, message, body=response.text[-2000:]))
        return replace(reply, sent={name: value for name, value in body.items() if name != "messages"})

    async def check(self) -> None:
        self._check_settings()
        # Describing an agent costs nothing, and running one does.
        response = await self._send("GET", self.profile.model.removesuffix(":run"))
        if response.status_code == 401 or (response.status_code == 404 and self._is_object):
            raise failure_of(response)

    def _check_settings(self) -> None:
        taken = () if self._is_object else ("agent",)
        if unsent := [name for name, value in self.profile.sampling.items() if name not in taken and value is not None]:
            message = msg(
                "This Cortex agent cannot be sent {settings}. Remove that from the flags or sampling.",
                settings=", ".join(unsent),
            )
            raise CallError(Fault(FaultKind.REJECTED, message))

    def _body(self, request: Request) -> dict[str, Any]:
        body = {} if self._is_object else dict(self.profile.sampling.get("agent") or {})
        body["messages"] = []
        for message in request.messages:
            if message["role"] != "system":
                content = [{"type": "text", "text": message["content"]}]
                body["messages"].append({"role": message["role"], "content": content})
            elif not self._is_object:  # an agent object's instructions cannot be set in a run
                body["instructions"] = body.get("instructions", {}) | {"orchestration": message["content"]}
        return body | ({"tool_choice": {"type": request.tool_choice}} if request.tool_choice else {})

    async def _send(self, method: str, url: str, body: object = None) -> httpx.Response:
        key = key_of(self.profile)
        if key is None:
            message = msg("A Cortex agent needs a token: name its variable with --key-env or key_env.")
            raise CallError(Fault(FaultKind.CREDENTIALS, message))
        accept = "text/event-stream" if body else "application/json"
        return await send_with_key(method, url, key, body, accept=accept)


def _reply(response: httpx.Response) -> Reply:
    """Reads the run's events. Faults are returned, since a run that began is billed and must not be tried again."""
    warnings: list[Notice] = []
    for event in EventSource(response).iter_sse():
        if event.event == "response.warning":
            warnings.append(msgspec.json.decode(event.data, type=Notice))
        if event.event == "error":
            cause = msgspec.json.decode(event.data, type=Notice).message or msg("no reason was given")
            message = msg("The agent failed: {cause}", cause=cause)
            return Reply(fault=Fault(FaultKind.SERVER, message, body=event.data))
        if event.event == "response":
            run = msgspec.json.decode(event.data, type=Run)
            if run.status not in ("", "completed"):
                message = msg("The agent's run ended as {status}.", status=run.status)
                return Reply(fault=Fault(FaultKind.SERVER, message))
            if lacks := dict.fromkeys(one.message for one in (*warnings, *(run.warnings or ())) if one.is_about_a_tool):
                message = msg("The agent ran without some of its tools: {cause}", cause="; ".join(lacks))
                return Reply(fault=Fault(FaultKind.CREDENTIALS, message, body=run.answer()), usage=run.usage())
            calls = (ToolCall(str(n), c.tool, msgspec.json.encode(c).decode()) for n, c in enumerate(run.calls()))
            return Reply(run.answer(), tool_calls=tuple(calls), usage=run.usage())
    message = msg(
        "The events ended with no `response`. The stream was cut, or this is the API from before September 2025."
    )
    return Reply(fault=Fault(FaultKind.MALFORMED, message, body=response.text[-2000:]))
