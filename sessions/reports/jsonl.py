"""JSON Lines: one line for each case and model."""

import re
from collections.abc import Iterable
from typing import TextIO

import msgspec

from sqljury.sessions.reports.lines import Line, lines
from sqljury.sessions.session import Session

# JSON allows these as they are, but a terminal obeys them and some readers take them for line ends.
_RAW_CONTROLS = re.compile("[\x7f-\x9f\u2028\u2029]")


def write(session: Session, out: TextIO, rows: bool) -> None:
    write_lines(lines(session.state, rows), out)


def write_lines(found: Iterable[Line], out: TextIO) -> None:
    for line in found:
        text = msgspec.json.encode(line).decode()
        out.write(_RAW_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n")
