"""Exports the open session to a new file in the current folder."""

from pathlib import Path

from sqljury.core import jobs
from sqljury.core.engines.pool import Pool
from sqljury.sessions.catalog import unused_path
from sqljury.sessions.reports import FORMATS
from sqljury.tui.exporting import export
from sqljury.tui.screens.dialogs import Choose, Option
from sqljury.tui.workbench import Workbench


def choose_export(bench: Workbench) -> None:
    async def write(form: str, rows: bool) -> None:
        output = unused_path(Path.cwd(), bench.session.path.stem, f".{form}")
        bench.app.say("Exporting…")
        with Pool(1) as pool:
            await jobs.in_worker(pool, export, bench.session.path, form, output, rows)
        bench.app.say(f"Wrote {output.name}")

    options = [
        Option((form, rows), f"{name}, {'with' if rows else 'without'} values from the database's rows")
        for rows in (True, False)
        for form, name in FORMATS.items()
    ]
    bench.app.ask(Choose("Export to the current folder", options), lambda chosen: bench.spawn(write(*chosen)))
