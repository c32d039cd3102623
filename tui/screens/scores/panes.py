"""The panes of the scores: a page of figures that a cursor walks, and a plot beside it."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate

from rich.cells import cell_len
from rich.text import Text
from textual.binding import Binding

from sqljury.core.messages import tr
from sqljury.sessions.scores.blocks import Block, Note, Plot, Terms
from sqljury.sessions.scores.pages import Page
from sqljury.sessions.scores.tally import Scores
from sqljury.tui.render.plot import plot_lines
from sqljury.tui.render.scores import lay_out, paint
from sqljury.tui.render.spans import Line
from sqljury.tui.widgets.lines import Caption, Lines

_MARGIN = " "


class PlotPane(Caption):
    """The plot of another page, to be seen at a glance."""

    def __init__(self, page: Page, blocks: Callable[[Scores], Iterator[Plot | Note]]) -> None:
        super().__init__()
        self.scores_page, self._blocks = page, blocks

    def show_plot(self, scores: Scores) -> None:
        self.show(partial(self._drawn, list(self._blocks(scores))))

    def _drawn(self, blocks: list[Plot | Note], width: int, dark: bool) -> list[Text]:
        warnings = lay_out([note for note in blocks if isinstance(note, Note) and note.tone == "warning"], width - 1)
        room = self.view.height - len(warnings)
        lines = [line for plot in blocks if isinstance(plot, Plot) for line in plot_lines(plot, width - 1, room)]
        return [Text.assemble(_MARGIN, paint(line, dark)) for line in (*lines, *warnings)]


class Figures(Lines):
    BINDINGS = [
        Binding("up,k", "step(-1)", tr("up"), show=False, tooltip=tr("The figure above")),
        Binding("down,j", "step(1)", tr("down"), show=False, tooltip=tr("The figure below")),
        Binding("left,h", "across(-1)", tr("left"), show=False, tooltip=tr("The figure to the left")),
        Binding("right,l", "across(1)", tr("right"), show=False, tooltip=tr("The figure to the right")),
    ]

    def __init__(self) -> None:
        super().__init__(cursor=True)
        self._blocks: list[Block] = []
        self._laid_out: dict[tuple[int, int], list[Line]] = {}  # by size
        self._x = 0  # where the cursor would like to be, so that it keeps its column over shorter lines

    @property
    def cases(self) -> Terms:
        """The cases behind the figure under the cursor."""
        place = self._chosen()
        return () if place is None else self._page[self.cursor][place].cases

    def show_blocks(self, blocks: list[Block], *, from_top: bool) -> None:
        self._blocks, self._laid_out = blocks, {}
        self.redraw()
        if from_top:
            self.top = self._x = 0
            self.cursor = next((index for index in range(min(self.count(), self.page)) if self._stops(index)), 0)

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
        if (size := (self.width - len(_MARGIN), self.view.height)) not in self._laid_out:
            self._laid_out = {size: lay_out(self._blocks, *size) if self.view.height else []}
        return self._laid_out[size]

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
