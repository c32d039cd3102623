"""Lets a model call our tools until it answers, for agent suites and for models that explore."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import inf
from typing import Any, NamedTuple

from msgspec.structs import replace

from sqljury.core.domain.agent import Call, Response
from sqljury.core.domain.model import Fault, Reply, Request, ToolCall
from sqljury.core.domain.suite import Case
from sqljury.core.messages import Words, english, msg, plural
from sqljury.core.models.replies.reasoning import without_reasoning
from sqljury.core.tasks.smoke.scoring import is_call_as_text, json_object
from sqljury.core.tasks.task import Ask

_MOST_CALLS_IN_A_ROUND = 10


class ToolResult(NamedTuple):
    call: Call
    result: str = ""  # as the model reads it
    fault: Fault | None = None  # no fault of the model's, so the case is not judged
    seconds: float = 0  # in the database


class Tool(ABC):
    """A function that a model may call with one piece of text."""

    name: str
    description: str
    parameter: str
    needs_text = True
    asks_model = False

    @abstractmethod
    async def use(self, text: str, case: Case, ask: Ask, /) -> ToolResult: ...

    def definition(self) -> dict[str, Any]:
        required = [self.parameter] if self.needs_text else []
        parameters = {"type": "object", "properties": {self.parameter: {"type": "string"}}, "required": required}
        function = {"name": self.name, "description": self.description.strip(), "parameters": parameters}
        return {"type": "function", "function": function}


def failed(call: Call, error: Words) -> ToolResult:
    return ToolResult(replace(call, error=error), f"Error: {english(error)}")


class Bounds(NamedTuple):
    """What a model may use on one question."""

    rounds: int
    characters: float = inf  # of the tools' results
    seconds: float = inf  # in the database
    # With this, a model that reaches a bound is told so and asked once more. Without, it is stopped.
    last_call: str = ""

    def is_reached(self, used: Sequence[ToolResult]) -> bool:
        characters, seconds = sum(len(one.result) for one in used), sum(one.seconds for one in used)
        return characters >= self.characters or seconds >= self.seconds


class ToolLoop:
    """One conversation with a model that calls our tools until it answers, for a bounded number of rounds."""

    def __init__(
        self,
        case: Case,
        tools: Sequence[Tool],
        opening: Sequence[dict[str, Any]],
        bounds: Bounds,
        tool_choice: str = "auto",
    ) -> None:
        self._case, self._bounds, self._tool_choice = case, bounds, tool_choice
        self._tools = {tool.name: tool for tool in tools}
        self._messages = list(opening)
        self._question = ""
        self._queries = 0

    def begin(self, question: str, wording: str = "") -> Request:
        """Adds the question to the conversation, in this wording if there is one, and returns the request."""
        self._question = question
        self._messages.append({"role": "user", "content": wording or question})
        return self._request(self._tool_choice)

    async def respond(self, question: str, ask: Ask, wording: str = "") -> tuple[Response, Fault | None]:
        request, bounds, used = self.begin(question, wording), self._bounds, list[ToolResult]()
        calls: tuple[Call, ...] = ()
        number, is_over = 0, False
        while True:
            reply = await ask(request)
            if reply.fault:
                return Response(calls), reply.fault
            if reply.truncated or not reply.tool_calls:
                return self._final(reply, calls), None
            if len(reply.tool_calls) > _MOST_CALLS_IN_A_ROUND and not bounds.last_call:
                stopped = msg("it made more than {most} calls at once", most=_MOST_CALLS_IN_A_ROUND)
                return Response(calls, stopped=stopped), None
            if is_over:
                stopped = plural(
                    number,
                    "it was still calling tools after {count} round",
                    "it was still calling tools after {count} rounds",
                )
                return Response(calls, stopped=stopped), None
            for position, wanted in enumerate(self._note_calls(reply)):
                used.append(result := await self._use(wanted, ask, self._why_not_now(position, used)))
                calls += (replace(result.call, round=number),)
                if result.fault:
                    return Response(calls), result.fault
                self._messages.append({"role": "tool", "tool_call_id": wanted.id, "content": result.result})
            number += 1
            is_over = number == bounds.rounds or bounds.is_reached(used)
            # A model that had to call a tool every time could never answer.
            request = self._last_call() if is_over and bounds.last_call else self._request("auto")

    def _why_not_now(self, position: int, used: Sequence[ToolResult]) -> Words:
        if position >= _MOST_CALLS_IN_A_ROUND:
            return msg("not run: at most {most} calls are run at once", most=_MOST_CALLS_IN_A_ROUND)
        return msg("not run: the tools are used up for this question") if self._bounds.is_reached(used) else ""

    def _last_call(self) -> Request:
        # Said inside the last result, since some servers refuse a user's message straight after a tool's.
        last = self._messages.pop()
        self._messages.append(last | {"content": f"{last['content']}\n\n{self._bounds.last_call}"})
        return self._request("none")

    def _request(self, tool_choice: str | None) -> Request:
        tools = tuple(tool.definition() for tool in self._tools.values())
        return Request(tuple(self._messages), tools, tool_choice, self._case.id, self._question, self._case.database)

    def _final(self, reply: Reply, calls: tuple[Call, ...]) -> Response:
        text = without_reasoning(reply.text).strip()
        self._messages.append({"role": "assistant", "content": text})
        if reply.truncated:
            return Response(calls, text, msg("the reply was cut off at the limit on output tokens"))
        if is_call_as_text(text, self._tools) and not calls:
            return Response(calls, text, msg("a call arrived as text; look first at the server's tool parser"))
        return Response(calls, text, "" if text else msg("the reply is empty"))

    def _note_calls(self, reply: Reply) -> list[ToolCall]:
        position = len(self._messages)
        calls = [replace(call, id=call.id or f"call_{position}_{n}") for n, call in enumerate(reply.tool_calls)]
        # Servers refuse a history whose arguments do not parse, which would turn the model's slip into a fault.
        functions = [{"name": c.name, "arguments": c.arguments if json_object(c.arguments) else "{}"} for c in calls]
        noted = [
            c.signed | {"id": c.id, "type": "function", "function": f} for c, f in zip(calls, functions, strict=True)
        ]
        message = reply.signed | {"role": "assistant", "content": reply.text or None, "tool_calls": noted}
        self._messages.append(message | ({"reasoning_content": reply.reasoning} if reply.reasoning else {}))
        return calls

    async def _use(self, wanted: ToolCall, ask: Ask, why_not: Words) -> ToolResult:
        tool, call = self._tools.get(wanted.name), Call(wanted.name[:100], wanted.arguments[:1000])
        if why_not:
            return failed(call, why_not)
        if tool is None:
            return failed(call, msg("there is no such tool; choose from {tools}", tools=", ".join(self._tools)))
        text = (json_object(wanted.arguments) or {}).get(tool.parameter)
        if text is None and not tool.needs_text:
            text = ""
        if not isinstance(text, str) or (tool.needs_text and not text.strip()):
            return failed(call, msg('the arguments must be a JSON object with text in "{key}"', key=tool.parameter))
        if tool.asks_model:
            self._queries += 1
        # Under an id of its own, a script can tell the analyst's request from the agent's.
        golds = tuple(gold for turn in self._case.conversation for gold in turn.golds)
        case = replace(self._case, id=f"{self._case.id}/sql{self._queries}", golds=golds)
        return await tool.use(text, case, ask)
