"""Holds a case's conversation with an agent, turn by turn, and has a worker judge it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import msgspec
from msgspec.structs import replace

from sqljury.core.domain.agent import LOOPED, Call, Conversation, Need, Response
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.events import Plan
from sqljury.core.domain.model import Column, Fault, ModelKind, Reply, Request, ToolCall
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.messages import msg, plural
from sqljury.core.models.replies.reasoning import without_reasoning
from sqljury.core.tasks.agent.tools import Analyst, Search, Tool, ToolResult, analysts, definition, failed
from sqljury.core.tasks.jobs import in_worker, judge_agent
from sqljury.core.tasks.smoke.scoring import is_call_as_text, json_object
from sqljury.core.tasks.task import Ask, Batch, JudgedBatch
from sqljury.core.workers.pool import Pool


class AgentTask:
    def __init__(self, plan: Plan, pool: Pool) -> None:
        self._plan, self._suite, self._pool = plan, plan.suite, pool
        self._analysts: dict[tuple[object, ...], list[Analyst]] = {}

    def request(self, case: Case, column: Column) -> Request:
        return self._loop(case, column).begin(case.question)

    def analyst_requests(self) -> Iterator[tuple[str, Request]]:
        """What each analyst tool would send, but for the question, which the agent writes."""
        for case in {case.database: case for case in self._suite.cases}.values():
            blank = replace(case, id="", question="(the agent's question)", golds=(), translations=())
            for column in {column.variant: column for column in self._plan.columns}.values():
                for analyst in self._analysts_for(case, column):
                    yield analyst.name, analyst.prompter.request(blank)

    async def answer(self, case: Case, column: Column, ask: Ask) -> Answer:
        looped = column.profile.kind in LOOPED
        agent = self._loop(case, column) if looped else HostedAgent(self._plan.suite_for(column), case)
        responses: list[Response] = []
        for turn in case.conversation:
            response, fault = await agent.respond(turn.question, ask)
            responses.append(response)
            if fault or response.stopped:
                break
        sql = next((call.sql for call in reversed(responses[0].calls) if call.sql), None)
        opaque = not looped and column.profile.kind is not ModelKind.CORTEX
        return Answer(sql, fault=fault, conversation=Conversation(tuple(responses), looped and column.split, opaque))

    async def judge(self, batch: Batch) -> JudgedBatch:
        return await in_worker(self._pool, judge_agent, batch)

    @cached_property
    def _searches(self) -> list[Search]:
        return list(map(Search, self._suite.collections))

    def _analysts_for(self, case: Case, column: Column) -> list[Analyst]:
        if (key := (case.database, column.variant)) not in self._analysts:
            suite, database = self._plan.suite_for(column), self._plan.database(case.database)
            self._analysts[key] = analysts(suite, database, self._pool, column.split)
        return self._analysts[key]

    def _loop(self, case: Case, column: Column) -> "ToolLoop":
        return ToolLoop(self._plan.suite_for(column), case, [*self._analysts_for(case, column), *self._searches])


_MOST_CALLS_IN_A_ROUND = 10


def _opening(suite: Suite) -> list[dict[str, Any]]:
    return [{"role": "system", "content": suite.instruction}] if suite.instruction else []


class ToolLoop:
    """One conversation with a model that calls our tools until it answers, for a bounded number of rounds."""

    def __init__(self, suite: Suite, case: Case, tools: Sequence[Tool]) -> None:
        self._suite, self._case = suite, case
        self._tools = {tool.name: tool for tool in tools}
        self._messages = _opening(suite)
        self._question = ""
        self._queries = 0

    def begin(self, question: str) -> Request:
        self._question = question
        self._messages.append({"role": "user", "content": question})
        return self._request(self._suite.tool_choice)

    async def respond(self, question: str, ask: Ask) -> tuple[Response, Fault | None]:
        request, calls = self.begin(question), list[Call]()
        for number in range(self._suite.max_rounds + 1):
            reply = await ask(request)
            if reply.fault:
                return Response(tuple(calls)), reply.fault
            if reply.truncated or not reply.tool_calls:
                return self._final(reply, tuple(calls)), None
            if len(reply.tool_calls) > _MOST_CALLS_IN_A_ROUND:
                stopped = msg("it made more than {most} calls at once", most=_MOST_CALLS_IN_A_ROUND)
                return Response(tuple(calls), stopped=stopped), None
            if number == self._suite.max_rounds:
                break
            for wanted in self._note_calls(reply):
                used = await self._use(wanted, ask)
                calls.append(replace(used.call, round=number))
                if used.fault:
                    return Response(tuple(calls)), used.fault
                self._messages.append({"role": "tool", "tool_call_id": wanted.id, "content": used.result})
            # A model that had to call a tool every time could never answer.
            request = self._request("auto")
        rounds = self._suite.max_rounds
        stopped = plural(
            rounds, "it was still calling tools after {count} round", "it was still calling tools after {count} rounds"
        )
        return Response(tuple(calls), stopped=stopped), None

    def _request(self, tool_choice: str | None) -> Request:
        tools = tuple(map(definition, self._tools.values()))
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

    async def _use(self, wanted: ToolCall, ask: Ask) -> ToolResult:
        tool, call = self._tools.get(wanted.name), Call(wanted.name[:100], wanted.arguments[:1000])
        if tool is None:
            return failed(call, msg("there is no such tool; choose from {tools}", tools=", ".join(self._tools)))
        text = (json_object(wanted.arguments) or {}).get(tool.parameter)
        if not isinstance(text, str) or not text.strip():
            return failed(call, msg('the arguments must be a JSON object with text in "{key}"', key=tool.parameter))
        if isinstance(tool, Analyst):
            self._queries += 1
        # Under an id of its own, a script can tell the analyst's request from the agent's.
        golds = tuple(gold for turn in self._case.conversation for gold in turn.golds)
        case = replace(self._case, id=f"{self._case.id}/sql{self._queries}", golds=golds)
        return await tool.use(text, case, ask)


class HostedAgent:
    """One conversation with an agent that runs its own tools: a Cortex agent, or the user's function or endpoint."""

    def __init__(self, suite: Suite, case: Case) -> None:
        self._suite, self._case = suite, case
        self._messages = _opening(suite)
        # A search goes by its collection's name, with or without the prefix, in any case.
        tools = {collection.name: Need(collection.name).tool(split=False) for collection in suite.collections}
        self._searches = {name.casefold(): tool for short, tool in tools.items() for name in (short, tool)}

    async def respond(self, question: str, ask: Ask) -> tuple[Response, Fault | None]:
        self._messages.append({"role": "user", "content": question})
        case = self._case
        reply = await ask(Request(tuple(self._messages), (), self._suite.tool_choice, case.id, question, case.database))
        text = without_reasoning(reply.text).strip()
        self._messages.append({"role": "assistant", "content": text})
        calls = [msgspec.json.decode(call.arguments, type=Call) for call in reply.tool_calls]
        named = tuple(replace(call, tool=self._searches.get(call.tool.casefold(), call.tool)) for call in calls)
        return Response(named, text, "" if text else msg("the reply is empty")), reply.fault


TASK = AgentTask
