"""A model that explores: it is given tools in place of the schema, looks around, and then answers."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from sqljury.core.domain.agent import RUN_SQL, Call, Conversation
from sqljury.core.domain.cells import normal
from sqljury.core.domain.context import Context
from sqljury.core.domain.database import ColumnInfo, Database, Schema, TableInfo
from sqljury.core.domain.model import Reply, Request
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.messages import msg
from sqljury.core.prompt.hidden import HiddenTables
from sqljury.core.prompt.own_gold import without_golds
from sqljury.core.prompt.schema_text import one_line, schema_text
from sqljury.core.prompt.scope import matching, visible_schema
from sqljury.core.sql.dialects import written
from sqljury.core.tasks.sandbox import LONGEST_RESULT, MOST_ROWS, Sandbox
from sqljury.core.tasks.smoke.scoring import is_call_as_text
from sqljury.core.tasks.task import Ask
from sqljury.core.tasks.tool_loop import Bounds, Tool, ToolLoop, ToolResult, failed
from sqljury.core.workers.pool import Pool

_LONGEST_DESCRIPTION = 30_000  # characters
_LONGEST_REMARK = 120
# For one question.
_MOST_CHARACTERS = 100_000
_MOST_SLOW_QUERIES = 4  # times the suite's limit on one query

_HOW_TO_EXPLORE = (
    "You have tools to explore the database: list_tables, describe_table and run_sql. Look at the tables that you "
    "need, and try your query. You have {rounds} of tool calls for a question, and may make several calls in one. "
    "Then reply without calling a tool, with your final query in a ```sql block. Only that query counts."
)
_LAST_CALL = "No more tools can be called for this question. Give your final answer now."


class Explorer:
    """One case's conversation. `prompt` is the suite's, with an overview for its schema."""

    def __init__(
        self, prompt: Request, hidden: HiddenTables, case: Case, suite: Suite, database: Database, pool: Pool
    ) -> None:
        self._tools = [
            _ListTables(hidden, suite.context),
            _DescribeTable(hidden, suite.context),
            _RunSql(Sandbox(database, visible_schema(suite.context, case, database.schema).tables, pool)),
        ]
        said = {message["role"]: message["content"] for message in prompt.messages}
        how = _HOW_TO_EXPLORE.format(rounds="1 round" if suite.max_rounds == 1 else f"{suite.max_rounds} rounds")
        opening = [{"role": "system", "content": f"{said.get('system', '')}\n\n{how}".strip()}]
        seconds = _MOST_SLOW_QUERIES * database.source.limits.seconds
        self._loop = ToolLoop(
            case, self._tools, opening, Bounds(suite.max_rounds, _MOST_CHARACTERS, seconds, _LAST_CALL)
        )
        self._question, self._wording = case.question, said.get("user", "")
        self.steps: Conversation | None = None  # that led to the last reply

    def first_request(self) -> Request:
        """What `respond` would send first. The conversation cannot go on after this."""
        return self._loop.begin(self._question, self._wording)

    async def respond(self, question: str, ask: Ask, wording: str) -> Reply:
        """The final reply, which has no text if the model gave no answer."""
        last = Reply()

        async def noting(request: Request) -> Reply:
            nonlocal last
            last = await ask(request)
            return last

        wording, self._wording = wording or self._wording, ""
        response, fault = await self._loop.respond(question, noting, wording)
        # The query in a call that the server left as text was meant to be tried, not to be judged.
        if is_call_as_text(response.text, [tool.name for tool in self._tools]) and not last.truncated:
            is_answer = "```sql" in response.text.casefold()
            stopped = "" if is_answer else msg("a call arrived as text; look first at the server's tool parser")
            response = replace(response, stopped=stopped)
        text = response.text if last.truncated or not response.stopped else ""
        self.steps = Conversation((response,))
        return Reply(text, truncated=last.truncated, fault=fault)


class _ListTables(Tool):
    name = "list_tables"
    description = (
        "Lists the tables. With words in `search`, lists only those that have any of them in their name, their"
        " description or a column, the best first."
    )
    parameter = "search"
    needs_text = False

    def __init__(self, hidden: HiddenTables, context: Context) -> None:
        self._hidden, self._schema, self._context = hidden, hidden.shown, context

    async def use(self, search: str, case: Case, ask: Ask) -> ToolResult:
        def remark(about: TableInfo | ColumnInfo) -> str:
            return self._hidden.masked(one_line(about.comment)) if self._context.comments else ""

        def score(table: TableInfo) -> tuple[int, int]:
            columns = (f"{column.name} {remark(column)}" for column in table.columns)
            name, rest = normal(table.full_name), normal(" ".join([remark(table), *columns]))
            return sum(word in name for word in words), sum(word in rest for word in words)

        words, tables = re.findall(r"\w+", normal(search[:200])), list(self._schema.tables)
        if words:
            scores = {table: found for table in tables if any(found := score(table))}
            tables = sorted(scores, key=scores.__getitem__, reverse=True)
        names = [_name(table, self._schema) for table in tables]
        said = [remark(table)[:_LONGEST_REMARK] for table in tables]
        text = "\n".join(f"{name}  -- {about}" if about else name for name, about in zip(names, said, strict=True))
        text = without_golds(text if len(text) <= LONGEST_RESULT else _as_many_as_fit(names), case)
        text = text or "No table matches. Try other words, or none."
        return ToolResult(Call(self.name, search[:200], output=text), text)


class _DescribeTable(Tool):
    name = "describe_table"
    description = "Gives one table's columns, with their types, keys and descriptions."
    parameter = "table"

    def __init__(self, hidden: HiddenTables, context: Context) -> None:
        self._hidden, self._schema, self._context = hidden, hidden.shown, context

    async def use(self, name: str, case: Case, ask: Ask) -> ToolResult:
        call, schema = Call(self.name, name.strip()[:200]), self._schema
        found = [table for table in schema.tables if _name(table, schema) == call.input]
        if not (found := found or [schema.tables[position] for position in matching(call.input, schema)]):
            return failed(call, msg("there is no table named {name}; find it with list_tables", name=call.input))
        text = schema_text(replace(schema, tables=tuple(found)), self._context)
        text = without_golds(self._hidden.masked_comments(text), case)
        if len(text) > _LONGEST_DESCRIPTION:
            text = text[:_LONGEST_DESCRIPTION] + "\n(The rest is left out.)"
        return ToolResult(replace(call, output=text), text)


class _RunSql(Tool):
    name = RUN_SQL
    description = f"Runs one read-only query, and gives its first {MOST_ROWS} rows as CSV, or the error."
    parameter = "sql"

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    async def use(self, sql: str, case: Case, ask: Ask) -> ToolResult:
        return await self._sandbox.run(sql)


def _name(table: TableInfo, schema: Schema) -> str:
    return written(schema, table.namespace, table.name)


def _as_many_as_fit(names: Sequence[str]) -> str:
    text = "\n".join(names)
    if len(text) <= LONGEST_RESULT:
        return text
    shown = text[:LONGEST_RESULT].splitlines()[:-1]
    return "\n".join([*shown, f"({len(shown)} of {len(names)} tables. Narrow the list with `search`.)"])
