"""Runs a model's own SQL while it works on an answer: read-only, held to some tables, and with few rows back."""

import csv
import io

from msgspec.structs import replace

from sqljury.core.domain.agent import RUN_SQL, Call
from sqljury.core.domain.database import Database, TableInfo
from sqljury.core.domain.model import Fault, FaultKind
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure
from sqljury.core.messages import map_plain_text, msg
from sqljury.core.tasks.jobs import in_worker, run_exploring, run_for_analyst
from sqljury.core.tasks.tool_loop import ToolResult, failed
from sqljury.core.workers.pool import Pool

MOST_ROWS = 50
MOST_COUNTED = 1000  # rows; a query with no LIMIT stops there
LONGEST_RESULT = 8000  # characters
_MOST_COLUMNS = 100


class Sandbox:
    """The tables of one database that a model may read, each with only its readable columns."""

    def __init__(self, database: Database, tables: tuple[TableInfo, ...], pool: Pool) -> None:
        self._database, self._tables, self._pool = database, tables, pool

    async def run(self, sql: str) -> ToolResult:
        """Runs the SQL. `call` has the rows as text or the error, and `fault` is set if the database was lost."""
        arguments = self._database, self._tables, sql, MOST_ROWS, MOST_COUNTED
        found, seconds = await in_worker(self._pool, run_exploring, *arguments)
        call = Call(RUN_SQL, "", sql=sql)
        if isinstance(found, QueryFailure):
            return _failure(call, found)._replace(seconds=seconds)
        table, count, ran = found
        call = replace(
            call,
            columns=table.columns[:_MOST_COLUMNS],
            rows=tuple(row[:_MOST_COLUMNS] for row in table.rows),
            row_count=min(count, MOST_COUNTED),
            has_more=count > MOST_COUNTED,
            ran="" if ran == sql else ran,
        )
        while len(call.rows) > 1 and len(_rows_text(call)) > LONGEST_RESULT:
            call = replace(call, rows=call.rows[:-1])
        text = _rows_text(call)
        text = text if len(text) <= LONGEST_RESULT else text[:LONGEST_RESULT] + "…"
        if len(table.columns) > _MOST_COLUMNS:
            text += f"\n({_MOST_COLUMNS} of {len(table.columns)} columns)"
        return ToolResult(call, text, seconds=seconds)

    async def run_as_analyst(self, call: Call) -> ToolResult:
        """Runs the call's SQL to its last row, and words a refusal in terms of the semantic model."""
        found = await in_worker(self._pool, run_for_analyst, self._database, self._tables, call.sql, MOST_ROWS)
        if isinstance(found, QueryFailure):
            return _failure(call, found)
        table, count, ran = found
        rewritten = "" if ran == call.sql else ran
        call = replace(call, columns=table.columns, rows=tuple(table.rows), row_count=count, ran=rewritten)
        return ToolResult(call, _rows_text(call))


def _failure(call: Call, found: QueryFailure) -> ToolResult:
    if found.outcome is Outcome.DATABASE_ERROR:
        return ToolResult(call, fault=Fault(FaultKind.SERVER, msg("The database failed: {why}", why=found.message)))
    return failed(call, map_plain_text(found.message, lambda text: text[:600]))


def _rows_text(call: Call) -> str:
    out = io.StringIO()
    rows = (["NULL" if cell is None else cell for cell in row] for row in call.rows)
    csv.writer(out, lineterminator="\n").writerows([call.columns, *rows])
    if not 0 < call.row_count == len(call.rows):
        count = f"more than {call.row_count}" if call.has_more else call.row_count
        out.write(f"({len(call.rows)} of {count} rows)")
    return out.getvalue().strip()
