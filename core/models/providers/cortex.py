"""A Snowflake Cortex agent as a model: calls the Agents Run API, and reads the events of its run."""

from typing import Any

import httpx
import msgspec
from httpx_sse import EventSource, SSEError
from msgspec.structs import replace

from sqljury.core.domain.agent import ANALYST, Call, Document
from sqljury.core.domain.model import Fault, FaultKind, Reply, Request, ToolCall, Usage
from sqljury.core.messages import msg
from sqljury.core.models.kinds import CallError, Model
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


_SQL_TYPES = {"cortex_analyst_text_to_sql", "system_execute_sql", "sql_exec"}
# The agent's own housekeeping, which is no choice among the tools that it was given.
_INTERNAL = {"data_to_chart", "server_skill"}


class _Column(msgspec.Struct):
    name: str = ""
    type: str = ""


class _Layout(msgspec.Struct, rename="camel"):
    row_type: list[_Column] = []
    num_rows: int = 0


class _ResultSet(msgspec.Struct):
    data: list[list[Any]] = []
    layout: _Layout = msgspec.field(name="resultSetMetaData", default_factory=_Layout)


class _Found(msgspec.Struct):
    doc_id: str | int = ""
    doc_title: str = ""


class _Output(msgspec.Struct):
    sql: str = ""
    result_set: _ResultSet | None = None
    search_results: list[_Found] = []


class _Part(msgspec.Struct):
    json: dict[str, Any] | None = None
    text: str = ""


class _Tool(msgspec.Struct):
    """A tool's use, its result, or the table made of its result."""

    tool_use_id: str = ""
    type: str = ""
    name: str = ""
    input: dict[str, Any] | None = None
    content: list[_Part] | None = None
    status: str = ""
    result_set: _ResultSet | None = None


class _Block(msgspec.Struct):
    type: str
    text: str = ""
    annotations: list[_Found] | None = None
    tool_use: _Tool | None = None
    tool_result: _Tool | None = None
    table: _Tool | None = None


class _Count(msgspec.Struct):
    total: int = 0


class _Tokens(msgspec.Struct):
    input_tokens: _Count = msgspec.field(default_factory=_Count)
    output_tokens: _Count = msgspec.field(default_factory=_Count)


class _Usage(msgspec.Struct):
    tokens_consumed: list[_Tokens] = []


class _Metadata(msgspec.Struct):
    usage: _Usage | None = None


class Notice(msgspec.Struct):
    """A warning or an error."""

    message: str = ""

    @property
    def is_about_a_tool(self) -> bool:
        """Whether a tool was left out. Snowflake runs an agent without those it cannot reach, and only warns."""
        return "tool" in self.message.lower()


class Run(msgspec.Struct):
    """The `response` event, which holds all that the earlier ones did."""

    content: list[_Block]
    status: str = ""
    metadata: _Metadata | None = None
    warnings: list[Notice] | None = None

    def usage(self) -> Usage:
        counts = self.metadata.usage.tokens_consumed if self.metadata and self.metadata.usage else []
        if not counts:
            return Usage()
        return Usage(sum(c.input_tokens.total for c in counts), sum(c.output_tokens.total for c in counts))

    def calls(self) -> list[Call]:
        calls: dict[str, Call] = {}
        number = 0
        for block in self.content:
            if (use := block.tool_use) and _is_a_choice(use):
                calls[use.tool_use_id] = _called(use, number)
            elif (result := block.tool_result) and (call := calls.get(result.tool_use_id)):
                calls[result.tool_use_id], number = _finished(call, result), max(number, call.round + 1)
            elif (table := block.table) and (call := calls.get(table.tool_use_id)) and not call.columns:
                calls[table.tool_use_id] = _with_rows(call, table.result_set)
            elif block.annotations and (searches := [key for key, call in calls.items() if call.tool != ANALYST]):
                _add_cited(calls, searches[-1], block.annotations)
        return [_checked(call) for call in calls.values()]

    def answer(self) -> str:
        """What follows the last call. Text before it is the agent's planning."""
        parts: list[str] = []
        for block in self.content:
            if block.tool_use and _is_a_choice(block.tool_use):
                parts = []
            elif block.type == "text":
                parts.append(block.text)
            elif block.table and block.table.result_set:
                parts += [" | ".join(map(str, row)) for row in block.table.result_set.data]
        return "\n".join(parts)


def _is_a_choice(use: _Tool) -> bool:
    return use.type in _SQL_TYPES or not (use.type.startswith("system_") or {use.type, use.name} & _INTERNAL)


def _called(use: _Tool, number: int) -> Call:
    given = use.input or {}
    said = str(given.get("query") or given.get("question") or "")
    if use.type in _SQL_TYPES:
        # With semantic views, a call no longer says which one it used. So all count as one analyst.
        return Call(ANALYST, said, number, sql=str(given.get("sql") or ""))
    return Call(use.name, said or msgspec.json.encode(given).decode(), number)


def _finished(call: Call, result: _Tool) -> Call:
    for part in result.content or ():
        if result.status == "error":
            return replace(call, error=(part.text or msgspec.json.encode(part.json).decode())[:600])
        if result.type in (*_SQL_TYPES, "cortex_search", ""):
            output = msgspec.convert(part.json or {}, _Output)
            found = tuple(Document(str(entry.doc_id), entry.doc_title) for entry in output.search_results)
            call = replace(call, sql=output.sql or call.sql, documents=call.documents + found)
            call = _with_rows(call, output.result_set)
    return replace(call, error=msg("the tool reported an error")) if result.status == "error" else call


def _with_rows(call: Call, result: _ResultSet | None) -> Call:
    if result is None:
        return call
    width = len(result.data[0]) if result.data else len(result.layout.row_type)
    columns = result.layout.row_type or [_Column(f"column {n + 1}") for n in range(width)]
    if any(len(row) != len(columns) for row in result.data):
        raise msgspec.ValidationError("A result's rows do not fit its columns")
    return replace(
        call,
        columns=tuple(column.name for column in columns),
        types=tuple(column.type.lower() for column in columns),
        rows=tuple(tuple(None if cell is None else str(cell) for cell in row) for row in result.data),
        row_count=max(result.layout.num_rows, len(result.data)),
    )


def _add_cited(calls: dict[str, Call], last_search: str, citations: list[_Found]) -> None:
    """Counts cited documents as retrieved, even where the search's result does not list them."""
    known = {document.id for call in calls.values() for document in call.documents} | {""}
    cited = {str(c.doc_id): Document(str(c.doc_id), c.doc_title) for c in citations if str(c.doc_id) not in known}
    calls[last_search] = replace(calls[last_search], documents=(*calls[last_search].documents, *cited.values()))


def _checked(call: Call) -> Call:
    if call.tool == ANALYST and call.types is None and not call.error:
        return replace(call, error=msg("Snowflake returned no result"))
    return call
