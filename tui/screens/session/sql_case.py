"""The case view of an SQL answer: the reason above the diff, above both results."""

import asyncio
import dataclasses

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.binding import Binding

from sqljury.core.domain.inspection import Comparison, Layout
from sqljury.core.errors import SqlJuryError
from sqljury.core.sqldiff.records import SqlDiff
from sqljury.core.workers import jobs
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints
from sqljury.tui.screens.dialogs import Choose, Option, ShowText
from sqljury.tui.screens.session.case import CaseScreen
from sqljury.tui.screens.session.open_session import OpenSession
from sqljury.tui.widgets.lines import Lines
from sqljury.tui.widgets.result_panes import ResultPanes
from sqljury.tui.widgets.sql_panes import SqlPanes

# Panes are emptied only if their new content is slower than this, so that quick moves do not flicker.
_SECONDS_BEFORE_CLEARING = 0.08
_SECONDS_BEFORE_OPENING = 0.025


class SqlCaseScreen(CaseScreen):
    AUTO_FOCUS = "ResultPanes"
    BINDINGS = [
        Binding("escape,q", "back", "back", tooltip="Back to the grid, or out of the zoom"),
        dataclasses.replace(keys.NEXT_FAILURE, description="next"),
        Binding("d", "differences_only", "differences", tooltip="Show only the rows that differ"),
        Binding("v", "normalised", "raw/normalised", tooltip="Flip the results between raw and normalised"),
        Binding("z", "zoom", "zoom", tooltip="Zoom the pane in focus"),
        keys.unhinted(keys.NEXT_PANE),
        keys.unhinted(keys.NEXT_DIFFERENCE),
        keys.PREVIOUS_DIFFERENCE,
        Binding("enter", "whole_row", "row", show=False, tooltip="Every cell of this row, whole"),
        Binding("w", "as_written", "as written", show=False, tooltip="Flip the SQL between formatted and as written"),
        Binding("U", "unified", "unified", show=False, tooltip="Flip the diff between side by side and unified"),
        Binding("m", "against", "compare", show=False, tooltip="Compare with another model instead of the gold"),
        Binding("!", "witness", "witness", show=False, tooltip="The small database on which this pass fails"),
    ]

    def __init__(self, opened: OpenSession) -> None:
        super().__init__(opened)
        self.sql, self.results = SqlPanes(), ResultPanes()
        self._against: str | None = None
        self._as_written = False
        self._zoomed: Lines | None = None
        self._loading = False
        self._diff_of: tuple[Comparison, bool] | None = None
        self._layout_of: Comparison | None = None

    def compose(self) -> ComposeResult:
        yield from (self.models, self.why, self.sql, self.results, KeyHints())

    async def on_mount(self) -> None:
        # Waiting a moment for the panes saves painting the whole screen twice.
        self._loading = True
        await asyncio.wait([self.opened.spawn(self._load())], timeout=_SECONDS_BEFORE_OPENING)

    def on_resize(self) -> None:
        self._share_height()

    def selection_moved(self) -> None:
        self.models.redraw()
        self.why.redraw()
        self._share_height()
        self.opened.diagnose(self.row, self.selection.model)
        if not self._loading:
            self._loading = True
            self.opened.spawn(self._load())

    def on_lines_chosen(self) -> None:
        self.action_whole_row()

    def action_back(self) -> None:
        if self._zoomed:
            self.action_zoom()
        else:
            self.dismiss()

    def action_zoom(self) -> None:
        self._zoomed = self.focused if not self._zoomed and isinstance(self.focused, Lines) else None
        self._share_height()

    def action_differences_only(self) -> None:
        self.results.flip_differences_only()
        self._share_height()

    def action_normalised(self) -> None:
        self.results.flip_normalised()
        self._share_height()

    def action_difference(self, step: int) -> None:
        if not self.results.to_difference(step):
            self.say("No row differs.")

    def action_unified(self) -> None:
        self.sql.flip_unified()
        self._share_height()

    def action_as_written(self) -> None:
        self._as_written = not self._as_written
        self.selection_moved()

    def action_whole_row(self) -> None:
        if lines := self.results.current_row():
            self.app.push_screen(ShowText(self.row.case.id, lines, indent=2))

    def action_against(self) -> None:
        def chosen(name: str) -> None:
            self._against = name or None

        options = [Option("", "the gold", "g"), *(Option(m, m) for m in self.state.models if m != self.selection.model)]
        self.opened.app.ask(Choose(f"Compare {self.selection.model} with", options), chosen)

    def action_witness(self) -> None:
        from sqljury.tui.render.witness import witness_lines

        row, model = self.row, self.selection.model
        if (diagnosis := row.diagnoses.get(model)) and (witness := diagnosis.witness):
            title = f"{row.case.id} · {model} passes on your data, but not on this"
            dialog = ShowText(
                title, lambda width, _: witness_lines(witness, model, width), confirm="count it as a fail"
            )
            self.opened.app.ask(dialog, lambda _: self.action_fail_refuted())
        else:
            self.say("No database has been found on which this answer fails.")

    def _wanted(self, *, rows: bool = False) -> Comparison:
        return self.opened.session.comparison(self.row, self.selection.model, self._against, rows=rows)

    @property
    def _titles(self) -> tuple[str, str]:
        verdict, golds = self.row.verdicts.get(self.selection.model), self.row.case.golds
        gold = f"gold {verdict.gold + 1} of {len(golds)}" if verdict and len(golds) > 1 else "gold"
        return self._against or gold, self.selection.model

    async def _load(self) -> None:
        """Fetches what the cursor is on now, skipping whatever it has passed over meanwhile."""
        try:
            while self.is_attached and self._diff_of != (wanted := (self._wanted(), self._as_written)):
                diff, layout = await self._fetch(*wanted)
                if self.is_attached and wanted == (self._wanted(), self._as_written):
                    self._diff_of = wanted
                    self._show(diff, layout)
            if self.is_attached:
                self._show(self.sql.diff, None)
        finally:
            self._loading = False

    async def _fetch(self, wanted: Comparison, as_written: bool) -> tuple[SqlDiff, Layout | str | None]:
        """The layout is None when it is the one on show, and text when it cannot be had."""
        diff = asyncio.ensure_future(self.opened.look(jobs.diff, wanted, as_written))
        if self._layout_of == replace(wanted, repaired=None):
            return await diff, None
        layout = asyncio.ensure_future(self.opened.look(jobs.layout, self._wanted(rows=True)))
        await asyncio.wait([layout], timeout=_SECONDS_BEFORE_CLEARING)
        if not layout.done() and self.is_attached:
            self._diff_of = None
            self._show(diff.result() if diff.done() else SqlDiff(), "Loading…")
        try:
            return await diff, await layout
        except SqlJuryError as error:
            return await diff, error.message

    def _show(self, diff: SqlDiff, layout: Layout | str | None) -> None:
        is_new = diff is not self.sql.diff
        self.sql.show_diff(diff, *self._titles)
        if isinstance(layout, str):
            self._layout_of = None
            self.results.show_layout(Layout(), *self._titles, note=layout)
        elif layout:
            self._layout_of = replace(self._wanted(), repaired=None)
            self.results.show_layout(layout, *self._titles)
        else:
            self.results.retitle(*self._titles)
        self._share_height()
        if is_new:
            self.call_after_refresh(self.sql.reveal_change)
        if isinstance(layout, Layout):
            self.call_after_refresh(self.results.to_difference, 0)

    def _share_height(self) -> None:
        """Each pane gets what it needs, and when that is too much, the reason comes first."""
        panes, room = (self.why, self.sql, self.results), self.app.size.height - 2
        why = min(self.why.wanted_height(), room * 2 // 5)
        results = min(self.results.wanted_height(), max((room - why) // 2, room - why - self.sql.wanted_height()))
        sql = min(self.sql.wanted_height(), room - why - results)
        for pane, height in zip(panes, (why, sql, room - why - sql), strict=True):
            pane.display = self._zoomed in (None, pane)
            pane.styles.height = room if self._zoomed else height
