"""Writes a session's export, for the command and for the screen."""

import importlib
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TextIO

from sqljury.core.domain.events import Plan
from sqljury.core.engines.local_files import DATA_SUFFIXES, WORKBOOKS
from sqljury.core.errors import SqlJuryError, os_cause
from sqljury.core.files.text import write_text
from sqljury.core.messages import msg
from sqljury.core.option_names import option
from sqljury.sessions.reports import FORMATS, MARK, PAGE_FORMATS
from sqljury.sessions.session import Session

_OTHER_SUFFIXES = {"": "jsonl", "json": "jsonl", "ndjson": "jsonl", "htm": "html", "markdown": "md", "xml": "junit"}
_HEAD_BYTES = 1 << 20
# How an export begins in each format.
_OPENINGS = (
    rb'\{"case":".*,"original_difficulty":',
    rb'\xef\xbb\xbf"case","model","question","difficulty","original_difficulty",',
    rb'<\?xml [^>]*>\n<testsuites name="[^"]* v\d+ \xc2\xb7 ',
    rb"(# .*\n|\s*<!doctype html>)\s*" + MARK.encode(),
    # Those of the first release have no mark.
    rb"# .* v\d+ .*\n\n> This report (holds|was made) ",
    rb'(?s)\s*<!doctype html>.*<p class="notice">This report (holds|was made) ',
)


def format_named_by(output: Path | None) -> str:
    suffix = output.suffix[1:].lower() if output else ""
    if (form := _OTHER_SUFFIXES.get(suffix, suffix)) in FORMATS:
        return form
    hint = msg("End the name in one of .html, .md, .csv, .jsonl, .xml, or give {format}.", format=option("--format"))
    if f".{suffix}" in WORKBOOKS:
        hint = msg("End the name in .csv, which Excel opens.")
    raise SqlJuryError(msg("{file}: there is no export in the format .{suffix}.", file=output, suffix=suffix), hint)


def export(session: Path, form: str, output: Path | None, rows: bool, page_only: bool = False) -> None:
    if page_only and form not in PAGE_FORMATS:
        raise SqlJuryError(msg("The decision page is exported as html or md, and not as {form}.", form=form))
    module = importlib.import_module(f"sqljury.sessions.reports.{form}")
    with Session.open(session) as opened:
        write = partial(module.write_page, opened) if page_only else partial(module.write, opened, rows=rows)
        write_export(write, output, [(opened.path, opened.state.plan)], _OPENINGS)


def write_export(
    write: Callable[[TextIO], None], output: Path | None, runs: Sequence[tuple[Path, Plan]], openings: Sequence[bytes]
) -> None:
    """Writes a report on these runs. It replaces only a file that begins with one of `openings`."""
    for path, plan in runs:
        if output:
            _refuse_to_add_a_table(output, plan)
        if output and output.is_file():
            _refuse_to_replace_data(output, path, plan, openings)
    # A pipe or a device, such as /dev/stdout, has nothing to lose and must not be replaced.
    if output and (output.is_file() or not output.exists()):
        write(draft := io.StringIO(newline=""))
        write_text(output, draft.getvalue(), private=True)
        return
    try:
        with open(output or sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=bool(output)) as out:
            write(out)
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = msg("{file} cannot be written: {why}.", file=output or msg("The export"), why=os_cause(error))
        raise SqlJuryError(cause) from None


def _refuse_to_add_a_table(output: Path, plan: Plan) -> None:
    sources = [*plan.suite.sources.values(), *(database.source for database in plan.databases.values())]
    folders = {os.path.realpath(source.location) for source in sources}
    if output.suffix.lower() in DATA_SUFFIXES and os.path.realpath(output.parent) in folders:
        cause = msg("{file} is in the session's data folder, where it would be read as a table.", file=output)
        raise SqlJuryError(cause, msg("Export to another folder."))


def _refuse_to_replace_data(output: Path, session: Path, plan: Plan, openings: Sequence[bytes]) -> None:
    """A slip of the fingers must not put a report in place of anything but an earlier one."""
    hint = msg("It is left as it is. Choose another file for the export.")
    if output.samefile(session):
        raise SqlJuryError(msg("{file} is the session itself.", file=output), hint)
    # An export can serve as another run's predictions.
    if os.path.realpath(output) in {os.path.realpath(profile.model) for profile in plan.profiles}:
        raise SqlJuryError(msg("{file} is among the files that this session was made from.", file=output), hint)
    try:
        with output.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError as error:
        raise SqlJuryError(msg("{file} cannot be read: {why}.", file=output, why=os_cause(error)), hint) from None
    if head and not any(re.match(opening, head) for opening in openings):
        raise SqlJuryError(msg("{file} exists, and is not an earlier export.", file=output), hint)
