"""The answer under the grid's cursor: its question and verdict and, where there is room, its SQL and results."""

import asyncio
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from sqljury.core.domain.inspection import Comparison, Layout
from sqljury.core.domain.outcome import Outcome
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg, tr
from sqljury.core.sqldiff.records import SqlDiff
from sqljury.core.tasks import jobs
from sqljury.sessions.wording import label_text
from sqljury.tui.render.explanation import leading
from sqljury.tui.render.text import fitted, plain, wrapped
from sqljury.tui.screens.base import LatestLoader
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.widgets.lines import Caption
from sqljury.tui.widgets.look import frame

if TYPE_CHECKING:
    from sqljury.tui.widgets.panes import ResultPanes, SqlPanes

_SECONDS_AT_REST = 0.08  # so that holding a key down loads nothing
_MOST_ROWS = 5000  # a larger result waits until its answer is opened


class Preview(Vertical):
    SCOPED_CSS = False  # its layout follows the screen's class
    DEFAULT_CSS = """
    Preview { height: 22%; min-height: 6; max-height: 9; }
    Preview > .evidence { display: none; }
    .wide Preview { width: 9fr; height: 100%; max-height: 100%; }
    .wide Preview > #verdict { height: 10; }
    .wide Preview > .evidence { display: block; height: 1fr; }
    """

    def __init__(self, opened: OpenSession) -> None:
        super().__init__()
        self._opened, self._selection = opened, opened.selection
        self._verdict = Caption(self._verdict_lines, id="verdict")
        self._panes: tuple[SqlPanes, ResultPanes] | None = None
        self._shown: Comparison | None = None
        self._loader = LatestLoader(self._load)
        frame(self._verdict, "")

    def compose(self) -> ComposeResult:
        yield self._verdict

    def follow(self) -> None:
        row, model = self._selection.row, self._selection.model
        facts = [row.case.id, model, label_text(row.case.type), *(f"#{tag}" for tag in row.case.tags)] if row else []
        frame(self._verdict, " · ".join(filter(None, facts)))
        self._verdict.redraw()
        is_wide = self.is_attached and self.screen.has_class("wide")
        if is_wide and self._opened.state.has.golds and self._wanted() != self._shown:
            self._clear()
            self._opened.spawn(self._loader.request())

    def _wanted(self, *, rows: bool = False) -> Comparison | None:
        row = self._selection.row
        return self._opened.session.comparison(row, self._selection.model, rows=rows) if row else None

    def _clear(self) -> None:
        """Another answer's evidence must never stand under this verdict."""
        if self._panes and self._shown:
            self._shown = None
            self._panes[0].show_diff(SqlDiff(), *self._titles)
            self._panes[1].show_layout(Layout(), *self._titles)

    @property
    def _titles(self) -> tuple[str, str]:
        return tr("gold"), self._selection.model

    async def _load(self) -> None:
        wanted = self._wanted()
        await asyncio.sleep(_SECONDS_AT_REST)
        if (
            not wanted
            or wanted == self._shown
            or wanted != self._wanted()
            or not self.is_attached
            or not self.screen.is_current
        ):
            return
        sql, results = self._panes or await self._mount_panes()
        layout, note = Layout(), tr("The result is large. Enter opens it.")
        try:
            diff = await self._opened.look(jobs.diff, wanted, False)
            if self._is_small and (whole := self._wanted(rows=True)):
                layout, note = await self._opened.look(jobs.layout, whole), ""
        except SqlJuryError:
            return  # opening the answer says why
        if wanted == self._wanted():
            self._shown = wanted
            sql.show_diff(diff, *self._titles)
            results.show_layout(layout, *self._titles, note=note, is_wrong=self._is_wrong)
            self.call_after_refresh(sql.reveal_change)

    async def _mount_panes(self) -> "tuple[SqlPanes, ResultPanes]":
        from sqljury.tui.widgets.panes import ResultPanes, SqlPanes  # the grid is drawn without them

        self._panes = (SqlPanes(framed=True), ResultPanes(framed=True))
        for pane in self._panes:
            pane.can_focus = pane.has_cursor = False
            pane.border_subtitle = ""  # its keys work only once the answer is open
            await self.mount(pane.add_class("evidence"))
        return self._panes

    @property
    def _is_wrong(self) -> bool:
        verdict = self._selection.row and self._selection.row.verdicts.get(self._selection.model)
        return bool(verdict and verdict.outcome is Outcome.WRONG_RESULT)

    @property
    def _is_small(self) -> bool:
        row, model = self._selection.row, self._selection.model
        if row is None or not (row := row.decisive(model)).ruling:
            return True
        results = [*row.ruling.golds, row.verdicts[model].result if model in row.verdicts else None]
        return all(result.row_count <= _MOST_ROWS for result in results if result)

    def _verdict_lines(self, width: int, dark: bool) -> list[Text]:
        row, model = self._selection.row, self._selection.model
        if row is None:
            return [Text.assemble(" ", plain(msg("No question matches the filter. Escape clears it.")))]
        reasons = wrapped(leading(self._opened.state, row, model, dark), width - 1, 2)
        question = wrapped([plain(" ".join(row.decisive(model).case.asked_so_far[:2000].split()))], width - 1)
        room = max(1, self._verdict.view.height - len(reasons))
        if len(question) > room:
            question[room - 1 :] = [fitted(Text(" ").join(question[room - 1 :]), width - 1)]
        return [Text.assemble(" ", line) for line in question + reasons]
