"""The scores, a page at a time. It is dismissed with a filter for the questions behind the chosen figure."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.geometry import Size
from textual.widgets import Static

from sqljury.core.messages import joined, msg, tr
from sqljury.core.pause_gc import gc_paused
from sqljury.sessions.filter import term
from sqljury.sessions.scores.blocks import Block, Note
from sqljury.sessions.scores.breakdowns import Golds, clauses_by_case, golds_of
from sqljury.sessions.scores.pages import CAUSES, CLAUSE, COST, DIFFICULTY, MODELS, RULES, Page, pages_of
from sqljury.sessions.scores.plots import cost_plot, rules_plot
from sqljury.sessions.scores.recommendation import recommendation
from sqljury.sessions.scores.tally import Measure, Scores
from sqljury.sessions.wording import title
from sqljury.tui.render.scores import conclusion_lines
from sqljury.tui.render.text import plain
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, KeyScreen
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.screens.scores.panes import Figures, PlotPane
from sqljury.tui.widgets.lines import Caption
from sqljury.tui.widgets.look import frame

_GOLDS_AT_A_TIME = 300  # so that leaving the screen frees the worker soon
_WIDE, _TALL = 150, 40  # from this size on, the first page has the plots beside it


class ScoresScreen(KeyScreen[str | None]):
    DEFAULT_CSS = """
    ScoresScreen > Static { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }
    ScoresScreen > #conclusion { padding-left: 1; max-height: 50%; }
    ScoresScreen Figures { width: 6fr; }
    ScoresScreen #plots { width: 5fr; }
    """
    AUTO_FOCUS = "Figures"
    BINDINGS = [
        Binding("enter", "open", tr("questions"), tooltip=tr("Show the questions behind this figure")),
        Binding("tab,]", "turn(1)", tr("page"), key_display="tab", tooltip=tr("The next page, or 1 to 9 for any")),
        Binding(
            "shift+tab,[", "turn(-1)", tr("page"), key_display="shift+tab", show=False, tooltip=tr("The previous page")
        ),
        Binding(
            "x,space", "measure", tr("other score"), tooltip=tr("Flip between custom EX, EX and the reviewed score")
        ),
        Binding(
            "o", "labels", tr("original labels"), tooltip=tr("Flip between the current and the original difficulty")
        ),
        Binding("escape,q,s", "dismiss(None)", tr("back"), tooltip=tr("Back to the grid")),
        Binding("E,ctrl+e", "export", tr("export"), tooltip=tr("Export a report to the current folder")),
        keys.DIAGNOSE,
    ]

    def __init__(self, opened: OpenSession) -> None:
        super().__init__()
        self.opened, self.page = opened, MODELS
        self.figures = Figures()
        self._title, self._tabs = Static(classes="title-bar"), Static()
        self._conclusion = Caption(id="conclusion")
        self._plot_panes = [PlotPane(RULES, rules_plot), PlotPane(COST, cost_plot)]
        self._plots = Vertical(*self._plot_panes, id="plots")
        self._pages = pages_of(opened.state)
        self._scores, self._position = Scores(opened.state), opened.state.position
        self._golds: Golds | None = None  # those whose clauses have been asked for
        self._drawn_for = Size()
        self._is_opening = True  # the conclusion and the chart are drawn first, and the rest a frame later
        self._until_drawn = ExitStack()

    def compose(self) -> ComposeResult:
        self._until_drawn.enter_context(gc_paused())  # a collection would add half to the time of opening
        self._show(from_top=True)  # before the panes are mounted, so that they are laid out once
        yield from (self._title, self._tabs, self._conclusion, Horizontal(self.figures, self._plots), KeyHints())

    def on_resize(self) -> None:
        if self._is_opening:
            self.call_after_refresh(self._finish_opening)
        elif self.app.size != self._drawn_for:
            self._show(from_top=True)

    def on_unmount(self) -> None:
        self._until_drawn.close()

    def _finish_opening(self) -> None:
        self._is_opening = False
        self._until_drawn.close()
        self._show(from_top=False)

    def state_changed(self) -> None:
        if self._position == self.opened.state.position:
            self._show_frame()
        else:
            self._position, self._pages = self.opened.state.position, pages_of(self.opened.state)
            self._renew(self._scores.measure)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "measure":
            return len(self._scores.measures) > 1 and self.page not in (RULES, CAUSES)
        return {"labels": self.page is DIFFICULTY, "diagnose": self._scores.has.diagnoses}.get(action, True)

    def urgent_actions(self) -> list[str]:
        return ["diagnose"] if self.page is CAUSES else []

    def action_open(self) -> None:
        if self.figures.cases:
            self.dismiss(self._filter())

    def action_turn(self, step: int) -> None:
        self._turn_to(self._pages[(self._pages.index(self.page) + step) % len(self._pages)])

    def action_measure(self) -> None:
        measures = self._scores.measures
        self._renew(measures[(measures.index(self._scores.measure) + 1) % len(measures)])

    def action_labels(self) -> None:
        self._scores.original_labels = not self._scores.original_labels
        self._show(from_top=True)

    def action_export(self) -> None:
        from sqljury.tui.screens.export import export_session

        export_session(self.opened)

    def action_diagnose(self) -> None:
        self.opened.diagnose_all()
        self._turn_to(CAUSES)

    def on_key(self, event: events.Key) -> None:
        if page := {str(number): page for number, page in enumerate(self._pages, 1)}.get(event.key):
            self._turn_to(page)

    def on_click(self, event: events.Click) -> None:
        if (place := event.style.meta.get("page")) is not None:
            self._turn_to(self._pages[place])

    def on_lines_moved(self) -> None:
        note = msg("enter shows the questions behind this figure") if self.figures.cases else ""
        frame(self.figures, self.page.heading(self._scores), note)

    def _filter(self) -> str:
        return " ".join(term(key, value) for key, value in self.figures.cases)

    def _turn_to(self, page: Page) -> None:
        self.page = page
        self._show(from_top=True)

    def _renew(self, measure: Measure) -> None:
        old = self._scores
        self._scores = Scores(self.opened.state, measure, original_labels=old.original_labels, clauses=old.clauses)
        # An undo elsewhere can take away the last override or the last tag.
        if measure not in self._scores.measures:
            self._scores.measure = Measure.CUSTOM_EX
        self.page = self.page if self.page in self._pages else MODELS
        self._show(from_top=False)

    def _show(self, *, from_top: bool) -> None:
        if self.page is CLAUSE and (golds := golds_of(self.opened.state)) != self._golds:
            self._golds, self._scores.clauses = golds, None
            self.opened.spawn(self._read_clauses(golds))
        blocks = self.page.blocks(self._scores)
        self.figures.show_blocks(list(_to_first_chart(blocks) if self._is_opening else blocks), from_top=from_top)
        self._drawn_for = self.app.size
        self._show_frame()
        self._show_conclusion()
        self._show_plots()
        self.on_lines_moved()
        self.refresh_hints()

    def _show_frame(self) -> None:
        top = joined(" · ", [msg("Scores"), self.opened.activity, title(self.opened.state)])
        self._title.update(plain(f" {top}", "bold"), layout=False)
        self._tabs.update(self._page_names(self.app.size.width), layout=False)

    def _page_names(self, width: int) -> Text:
        """The pages' names. Without room they lose their numbers, and then those far before the current one go."""
        names = [f" {number} {page.name} " for number, page in enumerate(self._pages, 1)]
        if cell_len("".join(names)) > width:
            names = [f" {page.name} " for page in self._pages]
        at = self._pages.index(self.page)
        first = next((n for n in range(at) if cell_len("".join(names[n : at + 2])) < width), at)
        tabs = [
            (name, Style(bold=place == at, reverse=place == at, meta={"page": place}))
            for place, name in enumerate(names)
        ]
        return Text.assemble("…" if first else "", *tabs[first:])

    def _show_conclusion(self) -> None:
        scores, pane = self._scores, self._conclusion
        pane.display = self.page is MODELS and scores.has.ranks
        if pane.display:
            found = recommendation(scores)
            basis = Measure.REVIEWED if Measure.REVIEWED in scores.measures else Measure.CUSTOM_EX
            heading = joined(" · ", [msg("Conclusion"), found.sureness.label])
            frame(pane, heading, msg("by {score}", score=scores.name_of(basis)))
            pane.styles.height = 2 + len(conclusion_lines(found, self.app.size.width - 4, True))
            pane.show(partial(conclusion_lines, found))

    def _show_plots(self) -> None:
        width, height = self.app.size
        has_room = self.page is MODELS and self._scores.has.ranks and width >= _WIDE and height >= _TALL
        for pane in self._plot_panes:
            pane.display = has_room and pane.scores_page in self._pages
            if pane.display and not self._is_opening:
                frame(pane, pane.scores_page.heading(self._scores))
                pane.show_plot(self._scores)
        self._plots.visible = not self._is_opening  # its room is kept meanwhile
        self._plots.display = any(pane.display for pane in self._plot_panes)

    async def _read_clauses(self, golds: Golds) -> None:
        waiting, found = list(golds.items()), dict[str, tuple[str, ...]]()
        for start in range(0, len(waiting), _GOLDS_AT_A_TIME):
            found |= await self.opened.look(clauses_by_case, dict(waiting[start : start + _GOLDS_AT_A_TIME]))
            if golds is not self._golds or not self.is_attached:
                return
        self._scores.clauses = found
        if self.page is CLAUSE:
            self._show(from_top=True)


def _to_first_chart(blocks: Iterator[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if not isinstance(block, Note):
            return
