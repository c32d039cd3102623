"""The text of a query: highlighted by the lexer, with a list of the names that fit at the cursor."""

import asyncio
from bisect import bisect_right
from itertools import accumulate

from rich.text import Text
from textual import events
from textual.geometry import Offset
from textual.widgets import TextArea

from sqljury.core.domain.database import Schema
from sqljury.core.printable import printable
from sqljury.core.sql.completion import Completer, Completion
from sqljury.core.sql.lexer import Word, WordKind, read_words
from sqljury.tui.render.marks import colour
from sqljury.tui.render.sql import word_style
from sqljury.tui.render.text import fitted, plain
from sqljury.tui.widgets.lines import Lines

# The whole text is read again on each key, so a longer one is highlighted only this far, and not completed.
LONGEST_READ = 20_000
_MOST_LINES = 7
_WIDEST = 48


class Choices(Lines, can_focus=False):
    """The names that can complete a word. It floats over its screen, and the text keeps the focus."""

    DEFAULT_CSS = "Choices { display: none; position: absolute; layer: choices; background: $panel; }"

    def __init__(self) -> None:
        super().__init__(self._choice_lines, cursor=True)
        self.completion: Completion | None = None
        self.is_entered = False  # by an arrow, after which enter too takes a name

    def offer(self, completion: Completion | None, cursor: Offset = Offset()) -> None:  # noqa: B008 - a tuple
        self.completion, self.is_entered, self.cursor, self.top = completion, False, 0, 0
        self.display = completion is not None
        if completion:
            cells = max(plain(f"{choice.name}{choice.detail}").cell_len for choice in completion.choices)
            width, height = min(cells + 8, _WIDEST), min(len(completion.choices), _MOST_LINES)
            room = self.screen.size
            y = cursor.y + 1 if cursor.y + height + 1 < room.height else cursor.y - height
            self.styles.width, self.styles.height = width, height
            self.styles.offset = (max(0, min(cursor.x - 3, room.width - width)), y)
            self.redraw()

    def _choice_lines(self, width: int, dark: bool) -> list[Text]:
        lines = []
        for at, choice in enumerate(self.completion.choices if self.completion else ()):
            pointer = (self.pointer(at), colour("accent", dark))
            name = Text.assemble(pointer, "▦ " if choice.is_table else "  ", plain(choice.name), " ")
            lines.append(name + fitted(plain(choice.detail, colour("faint", dark)), width - name.cell_len, right=True))
        return lines


class SqlText(TextArea):
    DEFAULT_CSS = "SqlText, SqlText:focus { background: $background; padding: 0; scrollbar-size-vertical: 1; }"

    def __init__(self, sql: str, schema: Schema) -> None:
        self._schema = schema
        self._completer: Completer | None = None
        self._words: list[Word] | None = None
        self._line_starts: list[int] = []
        self._fault: int | None = None
        self.choices = Choices()
        super().__init__(printable(sql, lines=True), show_line_numbers=True, highlight_cursor_line=False)
        self.cursor_blink = False

    def on_mount(self) -> None:
        self.run_worker(self._learn_dialect())

    async def _learn_dialect(self) -> None:
        """Imports sqlglot and indexes the schema beside the screen. Until then, quotes are read as most dialects do."""
        await asyncio.to_thread(read_words, "", self._schema.dialect)
        self._completer = await asyncio.to_thread(Completer, self._schema)
        self._repaint()

    def mark_fault(self, position: int | None) -> None:
        """Marks the word at this offset and puts the cursor there. The next edit clears the mark."""
        self._fault = position
        self._repaint()
        if position is not None:
            self.move_cursor(self.location_at(position))

    def location_at(self, position: int) -> tuple[int, int]:
        before = self.text[:position]
        return before.count("\n"), len(before.rpartition("\n")[2])

    def put(self, text: str, start: int, end: int) -> None:
        """Replaces these characters, as one step that can be undone."""
        self.history.checkpoint()
        text = printable(text, lines=True)
        self.replace(text, self.location_at(start), self.location_at(end), maintain_selection_offset=False)
        self.history.checkpoint()

    def put_name(self, name: str) -> None:
        """Inserts a name at the cursor, apart from the words beside it."""
        at, text = self._position, self.text
        lead = "" if text[at - 1 : at] in " \n(." else " "
        self.put(lead + name + (" " if text[at : at + 1].isalnum() else ""), at, at)

    def complete(self, *, asked: bool = False) -> None:
        text, position = self.text, self._position
        is_inside_word = text[position : position + 1].isalnum()
        found = None
        if self._completer and len(text) <= LONGEST_READ and (asked or not is_inside_word):
            found = self._completer.at(text, position, asked=asked)
        typed = plain(text[found.start : position]).cell_len if found else 0
        self.choices.offer(found, self.cursor_screen_offset - (typed, 0))

    def take_choice(self) -> None:
        if self._completer and (found := self.choices.completion):
            self.put(self._completer.text_of(found.choices[self.choices.cursor]), found.start, found.end)
        self.choices.offer(None)

    def update_suggestion(self) -> None:
        """Forgets what was read from the text. TextArea calls this after every change."""
        self._words = self._fault = None
        self.choices.offer(None)

    def get_line(self, line_index: int) -> Text:
        line, words = super().get_line(line_index), self._read()
        start, dark = self._line_starts[line_index], self.app.current_theme.dark
        for at in range(bisect_right(words, start, key=lambda word: word.end), len(words)):
            word = words[at]
            if word.start >= start + len(line):
                break
            is_fault = self._fault is not None and word.start <= self._fault < word.end
            is_table = word.kind is WordKind.NAME and at > 0 and words[at - 1].key.endswith(("FROM", "JOIN"))
            style = word_style(WordKind.TABLE if is_table else word.kind, dark, is_error=is_fault)
            line.stylize(style, max(0, word.start - start), word.end - start)
        return line

    async def _on_key(self, event: events.Key) -> None:
        event.prevent_default()
        choices, was_open = self.choices, self.choices.completion is not None
        if was_open and (event.key in ("up", "down", "tab", "escape") or (event.key == "enter" and choices.is_entered)):
            event.stop()
            if event.key in ("up", "down"):
                choices.is_entered = True
                choices.action_move(1 if event.key == "down" else -1)
            elif event.key == "escape":
                choices.offer(None)
            else:
                self.take_choice()
            return
        choices.offer(None)
        await super()._on_key(event)
        if event.is_printable:
            self.complete()
        elif event.key == "backspace" and was_open:
            event.stop()
            self.action_delete_left()
            self.complete()

    async def _on_paste(self, event: events.Paste) -> None:
        event.stop()
        event.prevent_default()
        text = event.text.replace("\r\n", "\n").replace("\r", "\n")
        await super()._on_paste(events.Paste(printable(text, lines=True)))

    def on_blur(self) -> None:
        self.choices.offer(None)

    def on_mouse_down(self) -> None:
        self.choices.offer(None)

    @property
    def _position(self) -> int:
        return len(self.get_text_range((0, 0), self.cursor_location))

    def _read(self) -> list[Word]:
        if self._words is None:
            self._words = read_words(self.text[:LONGEST_READ], self._schema.dialect if self._completer else "")
            self._line_starts = [0, *accumulate(len(line) + 1 for line in self.document.lines)]
        return self._words

    def _repaint(self) -> None:
        self._words = None
        self.notify_style_update()  # which drops the lines that TextArea has drawn
        self.refresh()
