"""A conversation with an agent that runs its own tools: a Cortex agent, or the user's function or endpoint."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from sqljury.core.domain.agent import ANALYST, Call, Need, Response
from sqljury.core.domain.model import Fault, ModelKind, Reply, Request
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.messages import msg
from sqljury.core.models.replies.extract import extract_sql
from sqljury.core.models.replies.reasoning import without_reasoning
from sqljury.core.tasks.task import Ask


class HostedAgent:
    def __init__(
        self, suite: Suite, case: Case, kind: ModelKind, opening: Sequence[dict[str, Any]], dialect: str
    ) -> None:
        self.opaque = False  # whether a reply has come without its steps
        self._suite, self._case, self._kind, self._dialect = suite, case, kind, dialect
        self._messages = list(opening)
        # A search goes by its collection's name, with or without the prefix, in any case.
        tools = {collection.name: Need(collection.name).tool(split=False) for collection in suite.collections}
        self._searches = {name.casefold(): tool for short, tool in tools.items() for name in (short, tool)}

    def begin(self, question: str) -> Request:
        self._messages.append({"role": "user", "content": question})
        case, choice = self._case, self._suite.tool_choice
        return Request(tuple(self._messages), (), choice, case.id, question, case.database, self._dialect)

    async def respond(self, question: str, ask: Ask) -> tuple[Response, Fault | None]:
        reply = await ask(self.begin(question))
        said = "\n\n".join(filter(None, [reply.prose, without_reasoning(reply.text).strip()]))
        self._messages.append({"role": "assistant", "content": said})
        if self._kind is ModelKind.CORTEX:
            response = Response(tuple(msgspec.json.decode(c.arguments, type=Call) for c in reply.tool_calls), said)
        else:
            self.opaque |= reply.steps is None
            response = _reported(reply, said)
        named = tuple(
            replace(call, tool=self._searches.get(call.tool.casefold(), call.tool)) for call in response.calls
        )
        return replace(response, calls=named, stopped="" if said else msg("the reply is empty")), reply.fault


def _reported(reply: Reply, said: str) -> Response:
    """What the user's own system did. Any step with SQL stands for the analyst, and so does the SQL of its answer."""
    calls, sql = list(reply.steps or ()), extract_sql(reply.text) or ""
    if sql and not any(call.sql == sql and not call.error for call in calls):
        calls.append(Call(ANALYST, "", sql=sql, rows_unknown=True))
    in_order = (replace(call, tool=ANALYST if call.sql else call.tool, round=n) for n, call in enumerate(calls))
    return Response(tuple(in_order), said, sql=sql)
