"""CSV for spreadsheets: one row for each case and model."""

import csv
from typing import Any, TextIO

from sqljury.core.printable import printable
from sqljury.sessions.reports.lines import Line, lines
from sqljury.sessions.reports.prose import transcript
from sqljury.sessions.session import Session

# Japanese Excel takes the full-width signs for a formula too.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
# Excel holds 32,767 UTF-16 units in a cell, and reads what is left over as further cells.
_LONGEST_CELL = 16_000


def write(session: Session, out: TextIO, rows: bool) -> None:
    out.write("\ufeff")  # without it, Excel reads the system's code page
    # Quoting all text keeps it whole where Excel splits at semicolons.
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    for number, line in enumerate(lines(session.state, rows)):
        flat = _flat(line, session.state.plan.metrics)
        if not number:
            writer.writerow(map(_cell, flat))
        writer.writerow(map(_cell, flat.values()))


def _flat(line: Line, metrics: tuple[str, ...]) -> Line:
    if "turns" in line:
        line["turns"] = transcript(line) if line["turns"] else ""
    if "samples" in line:
        line["samples"] = "\n".join(f"{one['outcome']}: {one['sql'] or ''}".strip() for one in line["samples"])
    repair, witness, scores = line["repair"] or {}, line["witness"] or {}, line.pop("metrics")
    line |= {"repair": repair.get("edits"), "witness": witness.get("sql"), "repaired_sql": repair.get("sql")}
    return line | {f"{name}_score" if name in line else name: scores.get(name) for name in metrics}


def _cell(value: Any) -> Any:
    if not value or not isinstance(value, str | tuple):
        return "" if value == () else value
    text = printable(value if isinstance(value, str) else "; ".join(value), lines=True)
    if len(text) > _LONGEST_CELL:
        text = text[:_LONGEST_CELL] + "…"
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text
