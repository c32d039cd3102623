"""A SQL answer in full: under its verdict, the diff and both results."""

import asyncio
import dataclasses
from functools import partial

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.binding import Binding

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.inspection import Comparison, Layout
from sqljury.core.domain.outcome import Outcome
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg, tr
from sqljury.core.sqldiff.records import SqlDiff
from sqljury.core.tasks import jobs
from sqljury.sessions.run.diagnosing import undiagnosed
from sqljury.sessions.state import GridRow
from sqljury.tui.render.case_dialogs import witness_lines
from sqljury.tui.render.details.tool_calls import exploration_lines
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, LatestLoader
from sqljury.tui.screens.dialogs import Choose, Option, ShowText
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.screens.session.case_base import CaseScreen
from sqljury.tui.screens.session.steps import StepCounts, StepRowsScreen
from sqljury.tui.widgets.lines import Lines
from sqljury.tui.widgets.look import FRAME
from sqljury.tui.widgets.panes import ResultPanes
from sqljury.tui.widgets.query_tabs import QueryTabs, Tab

# Panes are emptied only if their new content is slower than this, so that quick moves do not flicker.
_SECONDS_BEFORE_CLEARING = 0.08
_SECONDS_BEFORE_OPENING = 0.025


class SqlCaseScreen(CaseScreen):
    AUTO_FOCUS = "ResultPanes"
    BINDINGS = [
        Binding("escape,q", "back", tr("back"), tooltip=tr("Back to the grid, or out of the zoom")),
        dataclasses.replace(keys.NEXT_FAILURE, description=tr("next")),
        Binding(
            "right_parenthesis",
            "turn(1)",
            tr("turn"),
            key_display=")",
            tooltip=tr("The next turn of a question with follow-ups"),
        ),
        Binding(
            "left_parenthesis",
            "turn(-1)",
            tr("previous turn"),
            key_display="(",
            show=False,
            tooltip=tr("The previous turn"),
        ),
        Binding(
            "M",
            "tab('MEANING')",
            tr("meaning"),
            tooltip=tr("What each query reads, joins, keeps and measures, or the SQL"),
        ),
        Binding(
            "s", "tab('STEPS')", tr("steps"), tooltip=tr("The CTEs of each query with their row counts, or the SQL")
        ),
        Binding(
            "x", "exploration", tr("explored"), tooltip=tr("The tools that the model called, and what they gave back")
        ),
        Binding(
            "ctrl+right", "next_tab(1)", tr("next tab"), show=False, tooltip=tr("The next of SQL, Meaning and Steps")
        ),
        Binding("ctrl+left", "next_tab(-1)", tr("previous tab"), show=False, tooltip=tr("The previous of those tabs")),
        Binding(
            "c",
            "count_steps",
            tr("count rows"),
            show=False,
            tooltip=tr("Count the steps: again, or where queries are billed"),
        ),
        Binding("d", "differences_only", tr("differences"), tooltip=tr("Show only the rows that differ")),
        Binding(
            "v", "normalised", tr("as compared"), tooltip=tr("Flip the results between as returned and as compared")
        ),
        Binding("z", "zoom", tr("zoom"), tooltip=tr("Zoom the pane in focus")),
        keys.unhinted(keys.NEXT_PANE),
        keys.unhinted(keys.NEXT_DIFFERENCE),
        keys.PREVIOUS_DIFFERENCE,
        Binding(
            "enter",
            "whole_row",
            tr("full values"),
            show=False,
            tooltip=tr("Every cell of this row in full, or the rows of this step"),
        ),
        Binding(
            "w", "as_written", tr("as written"), show=False, tooltip=tr("Flip the SQL between formatted and as written")
        ),
        Binding(
            "U", "unified", tr("unified"), show=False, tooltip=tr("Flip the diff between side by side and unified")
        ),
        Binding(
            "m", "against", tr("compare"), show=False, tooltip=tr("Compare with another model instead of the gold")
        ),
        Binding(
            "r", "copy_repair", tr("copy repair"), show=False, tooltip=tr("Copy the answer's SQL with its repair made")
        ),
        Binding(
            "!",
            "witness",
            tr("where it fails"),
            show=False,
            tooltip=tr("The rows on which this pass fails, or diagnose it"),
        ),
    ]

    def __init__(self, opened: OpenSession) -> None:
        super().__init__(opened)
        self.sql, self.results = QueryTabs(), ResultPanes(framed=True)
        self._counts = StepCounts(opened, self._show_steps)
        self._against: str | None = None
        self._stepped_to: tuple[GridRow, int] | None = None  # kept from model to model, so that they can be compared
        self._flipped = False
        self._zoomed: Lines | None = None
        self._loading = LatestLoader(self._load)
        self._diff_of: tuple[Comparison, bool] | None = None
        self._layout_of: Comparison | None = None
        self._sql_height: tuple[object, int] = (None, 0)

    def compose(self) -> ComposeResult:
        yield from (self.models, self.question, self.why, self.sql, self.results, KeyHints())

    async def on_mount(self) -> None:
        # Waiting a moment for the panes saves painting the whole screen twice.
        await asyncio.wait([self.opened.spawn(self._loading.request())], timeout=_SECONDS_BEFORE_OPENING)

    def on_unmount(self) -> None:
        self._counts.close()

    def on_resize(self) -> None:
        self.question.redraw()
        self._share_height()

    def on_query_tabs_picked(self, event: QueryTabs.Picked) -> None:
        self._switch_to(event.tab)

    def on_lines_chosen(self) -> None:
        if self.sql.has_focus:
            self.action_whole_row()

    @property
    def turn(self) -> int:
        return self._stepped_to[1] if self._stepped_to and self._stepped_to[0] is self.row else super().turn

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "exploration":
            answers = self.row.answers.values() if self.selection.row else ()
            return self.state.plan.explores or any(answer.has_steps for answer in answers)
        if action == "turn":
            return bool(self.selection.row and self.row.case.then)
        return super().check_action(action, parameters)

    def action_exploration(self) -> None:
        row, model = self.row, self.selection.model
        answer = row.answers.get(model, Answer())
        turns = [(case.question, one) for n, case in enumerate(row.case.each_turn) for one in answer.at(n).responses]
        if turns:
            self.app.push_screen(ShowText(f"{row.case.id} · {model}", partial(exploration_lines, turns)))
        else:
            self.say(tr("This answer was given without exploring."))

    def action_turn(self, step: int) -> None:
        self._stepped_to = self.row, (self.turn + step) % (1 + len(self.row.case.then))
        self.selection_moved()

    def action_failure(self, step: int) -> None:
        self._stepped_to = None
        super().action_failure(step)

    def selection_moved(self) -> None:
        if self._stepped_to and self._stepped_to[0] is not self.selection.row:
            self._stepped_to = None
        self._show_conclusion()
        self.refresh_hints()
        self._share_height()
        self.opened.spawn(self._loading.request())

    def urgent_actions(self) -> list[str]:
        return super().urgent_actions() + (["copy_repair"] if self._repaired_sql() else [])

    def _repaired_sql(self) -> str:
        diagnosis = self.in_view.diagnoses.get(self.selection.model) if self.selection.row else None
        return diagnosis.repair.sql if diagnosis and diagnosis.repair else ""

    def action_copy_repair(self) -> None:
        if sql := self._repaired_sql():
            self.copy_sql(sql)
        else:
            self.say(tr("This answer has no repair to copy."))

    def action_back(self) -> None:
        if self._zoomed:
            self.action_zoom()
        else:
            self.dismiss()

    def action_tab(self, name: str) -> None:
        self._switch_to(Tab.SQL if self.sql.tab is Tab[name] else Tab[name])

    def action_next_tab(self, step: int) -> None:
        self._switch_to(Tab((self.sql.tab + step) % len(Tab)))

    def action_count_steps(self) -> None:
        self._switch_to(Tab.STEPS)
        self._counts.count(asked=True)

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
            self.say(tr("No row differs."))

    def action_unified(self) -> None:
        self.sql.flip_unified()
        self._share_height()

    def action_as_written(self) -> None:
        self._flipped = not self._flipped
        self.selection_moved()

    def action_whole_row(self) -> None:
        step = self.sql.step if self.sql.has_focus else None
        if step and step.step.rows_sql:
            self.app.push_screen(StepRowsScreen(self.opened, self.row.case.database, step))
        elif step:
            self._focus(self.results)  # the last step's rows are the result
        elif lines := self.results.current_row():
            self.app.push_screen(ShowText(self.row.case.id, lines, indent=2))

    def action_against(self) -> None:
        def chosen(name: str) -> None:
            self._against = name or None

        options = [
            Option("", msg("the gold"), "g"),
            *(Option(m, m) for m in self.state.models if m != self.selection.model),
        ]
        self.opened.app.ask(Choose(msg("Compare {model} with", model=self.selection.model), options), chosen)

    def action_witness(self) -> None:
        row, model = self.row, self.selection.model
        if (diagnosis := row.diagnoses.get(model)) and (witness := diagnosis.witness):
            title = msg("{case} · {model} passes on your data, but not on this", case=row.case.id, model=model)
            lines = partial(witness_lines, witness, model)
            dialog = ShowText(title, lambda width, _: lines(width), confirm=msg("count it as a fail"))
            self.opened.app.ask(dialog, lambda _: self.action_fail_refuted())
        elif undiagnosed(self.state, row, model, lucky=True, retry=True):
            self.say(tr("Diagnosing this answer."))
            self.opened.diagnose(row, model, asked=True)
        elif diagnosis and diagnosis.impossible:
            self.say(str(diagnosis.sentence))
        else:
            self.say(tr("No database has been found on which this answer fails."))

    def _switch_to(self, tab: Tab) -> None:
        self.sql.switch_to(tab)
        self._focus(self.sql)
        self._count_if_in_view()
        self.call_after_refresh(self.sql.reveal_change)

    def _focus(self, pane: Lines) -> None:
        self._zoomed = pane if self._zoomed else None
        self._share_height()
        self.set_focus(pane)

    def _count_if_in_view(self) -> None:
        if self.sql.tab is Tab.STEPS:
            self._counts.count()
        else:
            self._counts.stop()

    def _show_steps(self) -> None:
        if self.is_attached:
            self.sql.show_steps(self._counts.steps, counting=self._counts.is_counting, note=self._counts.note)
            self._share_height()

    def _wanted(self, *, rows: bool = False) -> Comparison:
        return self.opened.session.comparison(self.in_view, self.selection.model, self._against, rows=rows)

    @property
    def _titles(self) -> tuple[str, str]:
        row = self.in_view
        verdict, golds = row.verdicts.get(self.selection.model), row.case.golds
        gold = tr("gold")
        if verdict and len(golds) > 1:
            gold = tr("gold {number} of {all}", number=verdict.gold + 1, all=len(golds))
        return self._against or gold, self.selection.model

    async def _load(self) -> None:
        if self.is_attached and self._diff_of != (wanted := (self._wanted(), self._flipped)):
            diff, layout = await self._fetch(*wanted)
            if self.is_attached and wanted == (self._wanted(), self._flipped):
                self._diff_of = wanted
                self._show(diff, layout)
        elif self.is_attached:
            self._show(self.sql.diff, None)
        if self.is_attached:  # only now, so that two workers do not fetch large results at once
            self.opened.diagnose(self.row, self.selection.model)

    async def _fetch(self, wanted: Comparison, flipped: bool) -> tuple[SqlDiff, Layout | str | None]:
        """Returns the diff and the layout, which is None when it is the one on show, and text when it cannot be had."""
        diff = asyncio.ensure_future(self.opened.look(jobs.diff, wanted, flipped))
        if self._layout_of == replace(wanted, diagnosis=None):
            return await diff, None
        layout = asyncio.ensure_future(self.opened.look(jobs.layout, self._wanted(rows=True)))
        await asyncio.wait([layout], timeout=_SECONDS_BEFORE_CLEARING)
        if not layout.done() and self.is_attached:
            self._diff_of = None
            self._show(diff.result() if diff.done() else SqlDiff(), tr("Loading…"))
        try:
            return await diff, await layout
        except SqlJuryError as error:
            return await diff, error.message

    def _show(self, diff: SqlDiff, layout: Layout | str | None) -> None:
        is_new = diff is not self.sql.diff
        self.sql.show_diff(diff, *self._titles)
        self._counts.list_steps(self.row.case.database, self._wanted(), diff, self._titles)
        self._count_if_in_view()
        verdict = self.in_view.verdicts.get(self.selection.model)
        is_wrong = not self._against and verdict is not None and verdict.outcome is Outcome.WRONG_RESULT
        if isinstance(layout, str):
            self._layout_of = None
            self.results.show_layout(Layout(), *self._titles, note=layout)
        elif layout:
            self._layout_of = replace(self._wanted(), diagnosis=None)
            self.results.show_layout(layout, *self._titles, is_wrong=is_wrong)
        else:
            self.results.retitle(*self._titles, is_wrong=is_wrong)
        self._share_height()
        if is_new:
            self.call_after_refresh(self.sql.reveal_change)
        if isinstance(layout, Layout):
            self.call_after_refresh(self.results.to_difference, 0)

    def _share_height(self) -> None:
        """Gives each pane the height that it needs. When that is too much, the conclusion comes first."""
        room, wants_sql = self._size_conclusion(), self._wanted_by_sql()
        least = room // 2 if self.sql.tab is Tab.SQL else max(FRAME + 4, room // 3)
        results = min(self.results.wanted_height() + FRAME, max(least, room - wants_sql))
        sql = min(wants_sql, room - results)
        self.sql.styles.height, self.results.styles.height = sql, room - sql
        for pane in (self.question, self.why, self.sql, self.results):
            pane.display = self._zoomed in (None, pane)
        if self._zoomed:
            self._zoomed.styles.height = self.app.size.height - 2

    def _wanted_by_sql(self) -> int:
        """The height for the queries. A diagnosis marks them anew, which must not move the results."""
        sql, of = self.sql, self._diff_of
        view = of and (replace(of[0], diagnosis=None), of[1], sql.tab, sql.width, sql.is_unified)
        if not view or sql.tab is Tab.STEPS or view != self._sql_height[0]:
            self._sql_height = view, max(1, sql.wanted_height()) + FRAME
        return self._sql_height[1]
