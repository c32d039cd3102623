"""Sets the tags or the type of one question, or of all that are shown."""

import re
from collections.abc import Callable, Iterable

from sqljury.core.domain.cells import counted, listed
from sqljury.sessions import edits
from sqljury.sessions.state import Row
from sqljury.tui.screens.dialogs import AskText, Choose, Option
from sqljury.tui.workbench import Workbench


def change_tags(bench: Workbench, row: Row) -> None:
    def ask(rows: list[Row]) -> None:
        hint = f"A word adds a tag, and -word removes it. Now: {_values(tag for r in rows for tag in r.case.tags)}"
        dialog = AskText(f"Tags of {_subject(rows)}", hint=hint)
        bench.app.ask(
            dialog, lambda words: bench.edit(edits.retag(rows, re.sub("[,、，]", " ", words))) if words else None
        )

    _one_or_many(bench, row, ask)


def change_type(bench: Workbench, row: Row) -> None:
    def ask(rows: list[Row]) -> None:
        hint = f"In this suite: {_values(r.case.type or '' for r in bench.state.rows.values())}"
        dialog = AskText(f"Type of {_subject(rows)}", row.case.type or "", hint)
        bench.app.ask(dialog, lambda kind: bench.edit(edits.set_type(rows, kind)))

    _one_or_many(bench, row, ask)


def _one_or_many(bench: Workbench, row: Row, then: Callable[[list[Row]], object]) -> None:
    shown = list(bench.selection.rows)
    if not bench.selection.filter.text or len(shown) < 2:
        then([row])
        return
    options = [Option([row], f"Only {row.case.id}", "o"), Option(shown, f"All {len(shown):,} that are shown", "a")]
    bench.app.ask(Choose("Which questions?", options), then)


def _subject(rows: list[Row]) -> str:
    return rows[0].case.id if len(rows) == 1 else counted(len(rows), "question")


def _values(values: Iterable[str]) -> str:
    return listed(sorted(set(filter(None, values))), 12) or "none"
