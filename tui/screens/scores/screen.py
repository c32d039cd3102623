"""The scores, a page at a time. It is dismissed with a filter for the cases behind the chosen figure."""

from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from sqljury.sessions.filter import term
from sqljury.sessions.heading import title
from sqljury.sessions.scores.clauses import Golds, clauses_by_case, golds_of
from sqljury.sessions.scores.pages import CAUSES, CLAUSE, DIFFICULTY, MODELS, RULES, Page, pages_of
from sqljury.sessions.scores.sheet import Measure, Sheet
from sqljury.tui.render.console import plain
from sqljury.tui.render.text import rule
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, KeyScreen
from sqljury.tui.screens.scores.figures import Figures
from sqljury.tui.screens.session.open_session import OpenSession

_GOLDS_AT_A_TIME = 300  # so that leaving the screen frees the worker soon


class ScoresScreen(KeyScreen[str | None]):
    DEFAULT_CSS = """
    ScoresScreen > Static { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }
    ScoresScreen > #title { background: $panel; }
    ScoresScreen > #filter { color: $text-muted; background: $surface; }
    """
    BINDINGS = [
        Binding("enter", "open", "cases", tooltip="Show the cases behind this figure"),
        Binding(
            "tab,right_square_bracket", "turn(1)", "page", key_display="tab", tooltip="The next page, or 1 to 9 for any"
        ),
        Binding(
            "shift+tab,left_square_bracket",
            "turn(-1)",
            "page",
            key_display="shift+tab",
            show=False,
            tooltip="The previous page",
        ),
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
        self._sheet, self._position = Sheet(opened.state), opened.state.position
        self._golds: Golds | None = None  # those whose clauses have been asked for

    def compose(self) -> ComposeResult:
        yield from (Static(id=name) for name in ("title", "pages", "heading"))
        yield self.figures
        yield Static(id="filter")
        yield KeyHints()

    def on_mount(self) -> None:
        self._show(from_top=True)

    def on_resize(self) -> None:
        self._show_frame()

    def state_changed(self) -> None:
        if self._position == self.opened.state.position:
            self._show_frame()
        else:
            self._position, self._pages = self.opened.state.position, pages_of(self.opened.state)
            self._renew(self._sheet.measure)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "measure":
            return len(self._sheet.measures) > 1 and self.page not in (RULES, CAUSES)
        return {"labels": self.page is DIFFICULTY, "diagnose": self._sheet.has.diagnoses}.get(action, True)

    def action_open(self) -> None:
        if self.figures.cases:
            self.dismiss(self._filter())

    def action_turn(self, step: int) -> None:
        self._turn_to(self._pages[(self._pages.index(self.page) + step) % len(self._pages)])

    def action_measure(self) -> None:
        measures = self._sheet.measures
        self._renew(measures[(measures.index(self._sheet.measure) + 1) % len(measures)])

    def action_labels(self) -> None:
        self._sheet.original_labels = not self._sheet.original_labels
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

    def on_lines_chosen(self) -> None:
        self.action_open()

    def _filter(self) -> str:
        return " ".join(term(key, value) for key, value in self.figures.cases)

    def _turn_to(self, page: Page) -> None:
        self.page = page
        self._show(from_top=True)

    def _renew(self, measure: Measure) -> None:
        old = self._sheet
        self._sheet = Sheet(self.opened.state, measure, original_labels=old.original_labels, clauses=old.clauses)
        # An undo elsewhere can take away the last override or the last tag.
        if measure not in self._sheet.measures:
            self._sheet.measure = Measure.CUSTOM_EX
        self.page = self.page if self.page in self._pages else MODELS
        self._show(from_top=False)

    def _show(self, *, from_top: bool) -> None:
        if self.page is CLAUSE and (golds := golds_of(self.opened.state)) != self._golds:
            self._golds, self._sheet.clauses = golds, None
            self.opened.spawn(self._read_clauses(golds))
        self.figures.show_blocks(list(self.page.blocks(self._sheet)), from_top=from_top)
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
        self.query_one("#heading", Static).update(rule(plain(self.page.heading(self._sheet), "bold"), width))

    async def _read_clauses(self, golds: Golds) -> None:
        waiting, found = list(golds.items()), dict[str, tuple[str, ...]]()
        for start in range(0, len(waiting), _GOLDS_AT_A_TIME):
            found |= await self.opened.look(clauses_by_case, dict(waiting[start : start + _GOLDS_AT_A_TIME]))
            if golds is not self._golds or not self.is_attached:
                return
        self._sheet.clauses = found
        if self.page is CLAUSE:
            self._show(from_top=True)
