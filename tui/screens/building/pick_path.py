"""A dialog that picks a file or a folder, with arrows or by its typed path."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input

from sqljury.core.messages import Words, msg, plural, tr
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import key_hints, plain
from sqljury.tui.screens.dialogs import CANCEL, Dialog
from sqljury.tui.widgets.lines import Caption

_MOST_ENTRIES = 2000


class PickPath(Dialog[str]):
    """Offers files with these `suffixes`, and folders that hold files with the suffixes `in_folder`."""

    DEFAULT_CSS = "PickPath > Vertical { height: 24; } PickPath Input { border-title-color: $foreground; }"
    BINDINGS = [
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("pageup", "move(-10)"),
        Binding("pagedown", "move(10)"),
        Binding("tab", "enter_folder"),
    ]

    def __init__(self, title: Words, hint: Words, suffixes: Collection[str], in_folder: Collection[str] = ()) -> None:
        keys = key_hints(("↑↓", msg("choose")), ("enter", msg("confirm")), ("tab", msg("look inside")), CANCEL)
        super().__init__(title, Text.assemble(plain(hint), "\n", keys))
        self._suffixes, self._in_folder = suffixes, in_folder
        self._folder = Path.cwd()
        self._entries: list[tuple[str, Path, int]] = []  # each with the number of data files in it
        self._list = Caption(self._lines, cursor=True)

    def body(self) -> ComposeResult:
        yield from (Input(placeholder=tr("Or type a path")), self._list)

    def on_mount(self) -> None:
        self._show(self._folder)

    def action_move(self, lines: int) -> None:
        self._list.action_move(lines)

    def action_enter_folder(self) -> None:
        if (path := self._typed() or self._entries[self._list.cursor][1]) and os.path.isdir(path):  # noqa: PTH112
            self._show(path)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if "://" in event.value:
            self.dismiss(event.value.strip())
            return
        path = self._typed() or self._entries[self._list.cursor][1]
        is_up = not self._typed() and path == self._folder.parent
        if os.path.isdir(path) and (is_up or not self._data_files(path)):  # noqa: PTH112 - it takes any name
            self._show(path)
        else:
            self.dismiss(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))

    def _typed(self) -> Path | None:
        # A path that is dragged into a terminal comes in quotes.
        text = self.query_one(Input).value.strip().strip("\"'")
        return self._folder / os.path.expanduser(text) if text else None  # noqa: PTH111 - it takes any ~name

    def _show(self, folder: Path) -> None:
        self._folder, paths = folder.resolve(), []
        with suppress(OSError):
            paths = sorted(path for path in self._folder.iterdir() if not path.name.startswith("."))[:_MOST_ENTRIES]
        folders = [(f"{path.name}/", path, self._data_files(path)) for path in paths if os.path.isdir(path)]  # noqa: PTH112
        files = [(path.name, path, 0) for path in paths if path.suffix.lower() in self._suffixes]
        here = [(tr("This folder"), self._folder, count)] if (count := self._data_files(self._folder)) else []
        likeliest = [*(one for one in folders if one[2]), *here, *files]
        self._entries = [*likeliest, *(one for one in folders if not one[2]), ("../", self._folder.parent, 0)]
        box = self.query_one(Input)
        box.value, box.border_title = "", plain(str(self._folder))
        self._list.cursor = 0
        self._list.redraw()

    def _data_files(self, folder: Path) -> int:
        with suppress(OSError):
            return sum(path.suffix.lower() in self._in_folder for path in folder.iterdir()) if self._in_folder else 0
        return 0

    def _lines(self, width: int, dark: bool) -> list[Text]:
        return [
            Text.assemble(
                (self._list.pointer(n), colour("accent", dark)),
                plain(name),
                "  ",
                plain(plural(count, "{count} data file", "{count} data files") if count else "", colour("faint", dark)),
            )
            for n, (name, _, count) in enumerate(self._entries)
        ]
