"""Shows what the session's labels and golds would change in the suite, and writes that if confirmed."""

import asyncio
import os

from rich.text import Text

from sqljury.core.domain.events import WrittenBack
from sqljury.core.errors import SqlJuryError
from sqljury.sessions.catalog import as_argument
from sqljury.tui.render.console import plain
from sqljury.tui.render.marks import colour
from sqljury.tui.screens.dialogs import ShowText
from sqljury.tui.workbench import Workbench


async def write_back(bench: Workbench) -> None:
    from sqljury.suites.write_back import plan_write_back

    state = bench.state
    cases = tuple(row.case for row in state.rows.values() if row.case.golds or not state.is_sql)
    suite = state.suite_on_disk
    if state.is_sql and not suite.builtin and not await asyncio.to_thread(os.path.isfile, suite.path):
        command = f"sqljury rescore {as_argument(bench.session.path)} --suite NEW_PLACE"
        hint = f"If it has moved: {command}\nAdd --database if the data has moved too. Then press W again."
        raise SqlJuryError(f"The suite is no longer at {suite.path}.", hint)
    planned = await asyncio.to_thread(plan_write_back, suite, cases)
    if not planned.diff and not planned.conflicts:
        bench.app.say("This session has no edit that the suite lacks.")
        return
    dark = bench.app.current_theme.dark
    tones = {"+": colour("good", dark), "-": colour("bad", dark), "@": "dim"}
    lines = [plain(f"Left as it is: {conflict}", colour("warning", dark)) for conflict in planned.conflicts]
    lines += [Text()] * bool(lines) + [plain(line, tones.get(line[:1], "")) for line in planned.diff.split("\n")]

    def confirmed(_: bool) -> None:
        planned.write()
        if not planned.conflicts:
            bench.session.record(WrittenBack(str(planned.target.absolute()), cases, planned.suite_id))
        bench.app.say(f"Wrote {planned.target}")

    bench.app.ask(ShowText(f"Write to {planned.target}?", lines, confirm="write" if planned.diff else ""), confirmed)
