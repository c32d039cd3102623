"""sqljury export"""

import importlib
import io
import sys
from pathlib import Path

import click

from sqljury.tui.cli import options


@click.command("export")
@options.session_argument
@click.option("--format", "form", type=click.Choice(["jsonl", "csv", "md", "html"]), default="jsonl", show_default=True)
@click.option("--no-rows", is_flag=True, help="Leave out everything that comes from the database's rows.")
@click.option("-o", "--output", type=options.FILE, help="Write here instead of to standard output.")
def command(session: str | None, form: str, no_rows: bool, output: Path | None) -> None:
    """Write a session's verdicts for other programs or people."""
    from sqljury.core.errors import SqlJuryError
    from sqljury.core.text_file import write_text
    from sqljury.sessions.catalog import find_session
    from sqljury.sessions.session import Session

    write = importlib.import_module(f"sqljury.sessions.reports.{form}").write
    with Session.open(find_session(session)) as opened:
        if output and output.exists() and output.samefile(opened.path):
            raise SqlJuryError(f"{output} is the session itself.", "Choose another file for the export.")
        # A pipe or a device, such as /dev/stdout, has nothing to lose and must not be replaced.
        if output and (output.is_file() or not output.exists()):
            draft = io.StringIO(newline="")
            write(opened, draft, not no_rows)
            write_text(output, draft.getvalue())
            return
        try:
            with open(output or sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=bool(output)) as out:
                write(opened, out, not no_rows)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise SqlJuryError(f"{output or 'The export'} cannot be written: {error.strerror}.") from None
