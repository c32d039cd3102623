"""A list of things to choose or tick, under headings."""

from collections.abc import Callable
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text
from textual.strip import Strip

from sqljury.core.messages import Words
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, plain, rule
from sqljury.tui.widgets.lines import Lines


class Item(NamedTuple):
    label: Words
    note: Words | Text = ""
    take: Callable[[], object] | None = None  # without it, the item is a heading
    about: Words = ""  # for the screen to show while the cursor is on it
    ticked: bool | None = None  # None if it has no box


class Menu(Lines):
    """Its cursor skips headings, and leaves at either end for a menu above or below it."""

    def __init__(self, items: Callable[[], list[Item]], id: str | None = None) -> None:
        super().__init__(cursor=True, id=id)
        self._make = items
        self.items: list[Item] = []
        self._label_cells: list[int] = []

    @property
    def about(self) -> Words:
        return self.items[self.cursor].about if self.items else ""

    def on_mount(self) -> None:
        self.reload()

    def reload(self) -> None:
        self.items, self._label_cells = self._make(), []
        # The notes line up from one heading to the next.
        group: list[int] = []
        for item in (*self.items, Item("")):
            if item.take:
                group.append(cell_len(str(item.label)))
            else:
                self._label_cells += [max(group, default=0)] * len(group) + [0]
                group = []
        self.redraw()
        self.go_to(self.cursor)
        self.post_message(self.Moved())

    def choose(self) -> None:
        if self.has_focus and self.items and (take := self.items[self.cursor].take):
            take()

    def count(self) -> int:
        return len(self.items)

    def line(self, index: int) -> Text:
        item, accent = self.items[index], colour("accent", self.dark)
        if item.take is None and item.label and len(self.items) > 1:
            return rule(plain(item.label, "bold"), self.width)
        if item.take is None:
            return fitted(Text.assemble(" ", plain(item.label, colour("faint", self.dark))), self.width)
        pointer = (self.pointer(index) if self.has_focus else " ", accent)
        box = Text() if item.ticked is None else Text("[x] ", f"bold {accent}") if item.ticked else Text("[ ] ")
        label = fitted(plain(item.label), min(self._label_cells[index], 2 * self.width // 3))
        note = item.note if isinstance(item.note, Text) else plain(item.note, colour("faint", self.dark))
        return fitted(Text.assemble(pointer, box, label if note else plain(item.label), "  ", note), self.width)

    def go_to(self, index: int) -> None:
        index = max(0, min(index, len(self.items) - 1))
        choosable = [n for n, item in enumerate(self.items) if item.take]
        onward = (
            [n for n in choosable if n >= index] if index >= self.cursor else [n for n in choosable if n <= index][::-1]
        )
        super().go_to(next(iter(onward), self.cursor))

    def action_move(self, lines: int) -> None:
        before = self.cursor
        super().action_move(lines)
        menus = [menu for menu in self.screen.query(Menu) if menu is self or any(item.take for item in menu.items)]
        if self.cursor == before and abs(lines) == 1 and 0 <= (beside := menus.index(self) + lines) < len(menus):
            menus[beside].focus().action_edge(-lines)

    def action_edge(self, side: int) -> None:
        choosable = [n for n, item in enumerate(self.items) if item.take] or [0]
        super().go_to(choosable[0 if side < 0 else -1])

    def on_focus(self) -> None:
        self.post_message(self.Moved())

    def on_blur(self) -> None:
        self.refresh()

    def render_line(self, y: int) -> Strip:
        """Draws the cursor only with the focus, so that a screen of several menus shows one."""
        self.has_cursor = self.has_focus
        try:
            return super().render_line(y)
        finally:
            self.has_cursor = True
