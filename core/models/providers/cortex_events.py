"""Reads the last event of a Cortex agent's run: its tools' calls, their results, and its answer."""

from typing import Any

import msgspec
from msgspec.structs import replace

from sqljury.core.domain.agent import ANALYST, Call, Document
from sqljury.core.domain.model import Usage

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
    return replace(call, error="the tool reported an error") if result.status == "error" else call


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
        return replace(call, error="Snowflake returned no result")
    return call
