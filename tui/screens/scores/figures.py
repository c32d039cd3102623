"""A page of scores with a cursor that steps from figure to figure."""

from itertools import accumulate

from rich.cells import cell_len
from rich.text import Text
from textual.binding import Binding

from sqljury.sessions.scores.blocks import Block, Terms
from sqljury.tui.render.charts import Line
from sqljury.tui.render.scores import lay_out, paint
from sqljury.tui.widgets.lines import Lines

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
        """Those behind the figure under the cursor."""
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
        """Past the last figure it goes on to the edge, so that all the text can be read."""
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
