"""Runs a model's own SQL while it works on an answer: read-only, held to some tables, and with few rows back."""

import csv
import io

from msgspec.structs import replace

from sqljury.core.domain.agent import RUN_SQL, Call
from sqljury.core.domain.database import Database, TableInfo
from sqljury.core.domain.model import Fault, FaultKind
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure
from sqljury.core.messages import msg
from sqljury.core.tasks.jobs import in_worker, run_confined
from sqljury.core.tasks.tool_loop import ToolResult, failed
from sqljury.core.workers.pool import Pool

MOST_ROWS = 50


class Sandbox:
    """The tables of one database that a model may read, each with only its readable columns."""

    def __init__(self, database: Database, tables: tuple[TableInfo, ...], pool: Pool) -> None:
        self._database, self._tables, self._pool = database, tables, pool

    async def run(self, sql: str) -> ToolResult:
        """Runs the SQL. `call` has the rows as text or the error, and `fault` is set if the database was lost."""
        return await self.use(Call(RUN_SQL, "", sql=sql))

    async def use(self, call: Call) -> ToolResult:
        """Runs the call's SQL, and returns the call with what came of it."""
        found = await in_worker(self._pool, run_confined, self._database, self._tables, call.sql, MOST_ROWS)
        if isinstance(found, QueryFailure):
            if found.outcome is Outcome.DATABASE_ERROR:
                message = msg("The database failed: {why}", why=found.message)
                return ToolResult(call, fault=Fault(FaultKind.SERVER, message))
            return failed(call, found.message[:600] if isinstance(found.message, str) else found.message)
        table, count, ran = found
        rewritten = "" if ran == call.sql else ran
        call = replace(call, columns=table.columns, rows=tuple(table.rows), row_count=count, ran=rewritten)
        return ToolResult(call, _rows_text(call))


def _rows_text(call: Call) -> str:
    out = io.StringIO()
    rows = (["NULL" if cell is None else cell for cell in row] for row in call.rows)
    csv.writer(out, lineterminator="\n").writerows([call.columns, *rows])
    if not 0 < call.row_count == len(call.rows):
        out.write(f"({len(call.rows)} of {call.row_count} rows)")
    return out.getvalue().strip()
