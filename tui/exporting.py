"""Writes a session's export, for the command and for the screen."""

import importlib
import io
import sys
from contextlib import suppress
from pathlib import Path

from sqljury.core.errors import SqlJuryError
from sqljury.core.text_file import write_text
from sqljury.sessions.session import Session


def export(session: Path, form: str, output: Path | None, rows: bool) -> None:
    write = importlib.import_module(f"sqljury.sessions.reports.{form}").write
    with Session.open(session) as opened:
        if output and output.is_file():
            _refuse_to_replace_data(output, opened)
        # A pipe or a device, such as /dev/stdout, has nothing to lose and must not be replaced.
        if output and (output.is_file() or not output.exists()):
            draft = io.StringIO(newline="")
            write(opened, draft, rows)
            write_text(output, draft.getvalue())
            return
        try:
            with open(output or sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=bool(output)) as out:
                write(opened, out, rows)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise SqlJuryError(f"{output or 'The export'} cannot be written: {error.strerror}.") from None


def _refuse_to_replace_data(output: Path, session: Session) -> None:
    """A slip of the fingers must not put a report in place of a session, a database or a suite."""
    plan, hint = session.state.plan, "It is left as it is. Choose another file for the export."
    if output.samefile(session.path):
        raise SqlJuryError(f"{output} is the session itself.", hint)
    inputs = [*(database.source.location for database in plan.databases.values()), *(p.model for p in plan.models)]
    if {Path(name).absolute() for name in (plan.suite.path, *inputs)} & {output.absolute(), output.absolute().parent}:
        raise SqlJuryError(f"{output} is among the files that this session was made from.", hint)
    with suppress(OSError), output.open("rb") as file:
        # Every export is text, and sessions and databases of every kind have a zero byte near the start.
        if b"\0" in file.read(1024):
            raise SqlJuryError(f"{output} is not text: it may be a session or a database.", hint)
