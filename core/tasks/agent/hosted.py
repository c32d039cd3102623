"""A conversation with an agent that runs its own tools: a Cortex agent, or the user's function or endpoint."""

import msgspec
from msgspec.structs import replace

from sqljury.core.domain.agent import Call, Need, Response
from sqljury.core.domain.model import Fault, Request
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.messages import msg
from sqljury.core.models.replies.reasoning import without_reasoning
from sqljury.core.tasks.agent.loop import opening
from sqljury.core.tasks.task import Ask


class Hosted:
    def __init__(self, suite: Suite, case: Case) -> None:
        self._suite, self._case = suite, case
        self._messages = opening(suite)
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
