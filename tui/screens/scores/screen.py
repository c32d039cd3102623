"""The scores, a page at a time. It is dismissed with a filter for the cases behind the chosen figure."""

from itertools import accumulate

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from sqljury.sessions.filter import term
from sqljury.sessions.scores.blocks import Block, Terms
from sqljury.sessions.scores.breakdowns import Golds, clauses_by_case, golds_of
from sqljury.sessions.scores.pages import CAUSES, CLAUSE, DIFFICULTY, MODELS, RULES, Page, pages_of
from sqljury.sessions.scores.tally import Measure, Scores
from sqljury.sessions.wording import title
from sqljury.tui.render.scores import Line, lay_out, paint
from sqljury.tui.render.text import plain, rule
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, KeyScreen
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.widgets.lines import Lines

_GOLDS_AT_A_TIME = 300  # so that leaving the screen frees the worker soon


class ScoresScreen(KeyScreen[str | None]):
    DEFAULT_CSS = """
    ScoresScreen > Static { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }
    ScoresScreen > #title { background: $panel; }
    ScoresScreen > #filter { color: $text-muted; background: $surface; }
    """
    BINDINGS = [
        Binding("enter", "open", "cases", tooltip="Show the cases behind this figure"),
        Binding("tab,]", "turn(1)", "page", key_display="tab", tooltip="The next page, or 1 to 9 for any"),
        Binding("shift+tab,[", "turn(-1)", "page", key_display="shift+tab", show=False, tooltip="The previous page"),
        Binding("x", "measure", "other score", tooltip="Flip between custom EX, EX and the reviewed score"),
        Binding("o", "labels", "original labels", tooltip="Flip between the current and the original difficulty"),
        keys.DIAGNOSE,
        Binding("escape,q,s", "dismiss(None)", "back", tooltip="Back to the grid"),
    ]

    def __init__(self, opened: OpenSession) -> None:
        super().__init__()
        self.opened, self.page = opened, MODELS
        self.figures = Figures()
        self._pages = pages_of(opened.state)
        self._scores, self._position = Scores(opened.state), opened.state.position
        self._golds: Golds | None = None  # those whose clauses have been asked for

    def compose(self) -> ComposeResult:
        yield from (Static(id=name) for name in ("title", "pages", "heading"))
        yield from (self.figures, Static(id="filter"), KeyHints())

    def on_mount(self) -> None:
        self._show(from_top=True)

    def on_resize(self) -> None:
        self._show_frame()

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
        self.query_one("#filter", Static).update(plain(f" enter: {self._filter()}" if self.figures.cases else ""))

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
        self.figures.show_blocks(list(self.page.blocks(self._scores)), from_top=from_top)
        self._show_frame()
        self.on_lines_moved()
        self.query_one(KeyHints).refresh()

    def _show_frame(self) -> None:
        width = self.app.size.width
        names = [f" {number} {page.name} " for number, page in enumerate(self._pages, 1)]
        if sum(map(len, names)) > width:
            names = [f" {page.name} " for page in self._pages]
        tabs = [
            (name, Style(bold=page is self.page, reverse=page is self.page, meta={"page": place}))
            for place, (name, page) in enumerate(zip(names, self._pages, strict=True))
        ]
        top = " · ".join(filter(None, ["Scores", self.opened.activity, title(self.opened.state)]))
        self.query_one("#title", Static).update(plain(f" {top}", "bold"))
        self.query_one("#pages", Static).update(Text.assemble(*tabs))
        self.query_one("#heading", Static).update(rule(plain(self.page.heading(self._scores), "bold"), width))

    async def _read_clauses(self, golds: Golds) -> None:
        waiting, found = list(golds.items()), dict[str, tuple[str, ...]]()
        for start in range(0, len(waiting), _GOLDS_AT_A_TIME):
            found |= await self.opened.look(clauses_by_case, dict(waiting[start : start + _GOLDS_AT_A_TIME]))
            if golds is not self._golds or not self.is_attached:
                return
        self._scores.clauses = found
        if self.page is CLAUSE:
            self._show(from_top=True)


_MARGIN = " "


class Figures(Lines):
    BINDINGS = [
        Binding("up,k", "step(-1)", "up", show=False, tooltip="The figure above"),
        Binding("down,j", "step(1)", "down", show=False, tooltip="The figure below"),
        Binding("left,h", "across(-1)", "left", show=False, tooltip="The figure to the left"),
        Binding("right,l", "across(1)", "right", show=False, tooltip="The figure to the right"),
    ]

    def __init__(self) -> None:
        super().__init__(cursor=True)
        self._blocks: list[Block] = []
        self._laid_out: dict[int, list[Line]] = {}  # by width
        self._x = 0  # where the cursor would like to be, so that it keeps its column over shorter lines

    @property
    def cases(self) -> Terms:
        """The cases behind the figure under the cursor."""
        place = self._chosen()
        return () if place is None else self._page[self.cursor][place].cases

    def show_blocks(self, blocks: list[Block], *, from_top: bool) -> None:
        self._blocks, self._laid_out = blocks, {}
        if from_top:
            self.top = self._x = 0
            self.cursor = next((index for index in range(min(self.count(), self.page)) if self._stops(index)), 0)
        self.redraw()

    def count(self) -> int:
        return len(self._page)

    def line(self, index: int) -> Text:
        chosen = self._chosen() if index == self.cursor else None
        return Text.assemble(_MARGIN, paint(self._page[index], self.dark, chosen))

    def action_step(self, step: int) -> None:
        """Moves to the next figure. Past the last it goes on to the edge, so that all the text can be read."""
        ahead = range(self.cursor + step, self.count() if step > 0 else -1, step)[: self.page]
        if ahead:
            self.go_to(next((index for index in ahead if self._stops(index)), ahead[-1]))

    def action_across(self, step: int) -> None:
        if (chosen := self._chosen()) is not None:
            stops = self._stops(self.cursor)
            places = list(stops)
            self._aim(stops[places[max(0, min(places.index(chosen) + step, len(places) - 1))]])

    def click_column(self, x: int) -> bool:
        before = self._chosen()
        self._aim(x - len(_MARGIN))
        return self._chosen() != before

    def on_resize(self) -> None:
        # Another width moves every line.
        self.show_blocks(self._blocks, from_top=True)
        self.post_message(self.Moved())

    @property
    def _page(self) -> list[Line]:
        if self.width not in self._laid_out:
            self._laid_out = {self.width: lay_out(self._blocks, self.width - len(_MARGIN))}
        return self._laid_out[self.width]

    def _aim(self, x: int) -> None:
        self._x = x
        self.refresh()
        self.post_message(self.Moved())

    def _stops(self, index: int) -> dict[int, int]:
        """The place in the line of each figure that has cases, and the column of its middle."""
        line = self._page[index] if index < self.count() else []
        ends = accumulate(cell_len(figure.text) for figure in line)
        placed = enumerate(zip(line, ends, strict=True))
        return {place: end - 1 - cell_len(figure.text) // 2 for place, (figure, end) in placed if figure.cases}

    def _chosen(self) -> int | None:
        stops = self._stops(self.cursor)
        return min(stops, key=lambda place: abs(stops[place] - self._x), default=None)
