"""Exports the open session to a new file in the current folder."""

from itertools import count
from pathlib import Path

from sqljury.core import jobs
from sqljury.core.engines.pool import Pool
from sqljury.tui.exporting import export
from sqljury.tui.screens.dialogs import Choose, Option
from sqljury.tui.workbench import Workbench

_FORMATS = {"html": "HTML report", "md": "Markdown", "csv": "CSV", "jsonl": "JSON Lines"}


def choose_export(bench: Workbench) -> None:
    async def write(form: str, rows: bool) -> None:
        names = (Path(f"{bench.session.path.stem}{f'-{n}' * (n > 1)}.{form}").absolute() for n in count(1))
        output = next(path for path in names if not path.exists())
        bench.app.say("Exporting…")
        with Pool(1) as pool:
            await jobs.in_worker(pool, export, bench.session.path, form, output, rows)
        bench.app.say(f"Wrote {output.name}")

    options = [
        Option((form, rows), f"{name}, {'with' if rows else 'without'} values from the database's rows")
        for rows in (True, False)
        for form, name in _FORMATS.items()
    ]
    bench.app.ask(Choose("Export to the current folder", options), lambda chosen: bench.spawn(write(*chosen)))
