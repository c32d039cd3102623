"""Each question's difficulty beside its observed pass rate and a suggested label."""

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from sqljury.core.domain.cells import counted
from sqljury.sessions.doubts import Suggestion, scale, suggestions
from sqljury.sessions.run import edits
from sqljury.tui.render.console import plain
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, wrapped
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, KeyScreen
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.screens.session.answer import label_for
from sqljury.tui.screens.session.case import open_case
from sqljury.tui.screens.session.case_edits import change_tags, change_type, write_back
from sqljury.tui.widgets.lines import Lines

_ID, _LABEL, _RATE, _BAR = 7, 12, 7, 6


class RelabelScreen(KeyScreen[None]):
    BINDINGS = [
        Binding("escape,q", "dismiss", "back", tooltip="Back to the grid"),
        Binding("space,a", "accept", "accept", tooltip="Accept the suggested label, and go on"),
        Binding("A", "accept_all", "accept all", tooltip="Accept every suggestion in the list"),
        *keys.LABELS,
        keys.UNDO,
        keys.WRITE_BACK,
        keys.OPEN,
        keys.TAGS,
        keys.TYPE,
    ]

    def __init__(self, opened: OpenSession) -> None:
        super().__init__()
        self._opened = opened
        self._list = _Suggestions(opened)

    def compose(self) -> ComposeResult:
        yield from (self._list, KeyHints())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self._list.found) or action in ("dismiss", "help", "undo", "write_back")

    def on_screen_resume(self) -> None:
        self.state_changed()

    def state_changed(self) -> None:
        self._list.redraw()

    def on_lines_chosen(self) -> None:
        self.action_open()

    def action_accept(self) -> None:
        if self._current.label != self._current.row.case.difficulty:
            self._opened.edit(edits.relabel({self._current.row: self._current.label}))
        self._list.action_move(1)

    def action_accept_all(self) -> None:
        if labels := {found.row: found.label for found in self._list.found if found.label != found.row.case.difficulty}:
            self._opened.edit(edits.relabel(labels))
        else:
            self.say("Every label is as suggested.")

    def action_label(self, number: int) -> None:
        if edit := label_for(self._opened, self._current.row, number):
            self._opened.edit(edit)
            self._list.action_move(1)

    def action_undo(self) -> None:
        self._opened.undo()

    def action_tag(self) -> None:
        change_tags(self._opened, self._current.row)

    def action_type(self) -> None:
        change_type(self._opened, self._current.row)

    def action_write_back(self) -> None:
        self._opened.spawn(write_back(self._opened))

    def action_open(self) -> None:
        self._opened.selection.reveal(self._current.row)
        open_case(self._opened)

    @property
    def _current(self) -> Suggestion:
        return self._list.found[self._list.cursor]


class _Suggestions(Lines):
    """The suggested labels. The list is made once, so that a row stays where it is when its label changes."""

    def __init__(self, opened: OpenSession) -> None:
        super().__init__(cursor=True)
        self.found = suggestions(opened.state, opened.selection.rows)
        self._left_out = len(opened.selection.rows) - len(self.found)
        self._labels = scale(opened.state)
        self._label_width = min(_LABEL, max(10, *(Text(label).cell_len + 3 for label in self._labels)))

    def count(self) -> int:
        return len(self.found)

    def header(self) -> list[Text]:
        differing = sum(found.label != found.row.case.difficulty for found in self.found)
        legend = "  ".join(f"{n} {label}" for n, label in enumerate(self._labels, 1))
        note = " Scores by a label taken from this same run are circular, so the original is kept."
        if self._left_out:
            note += f" Left out: {counted(self._left_out, 'question')} with a gold in doubt or no judged answer."
        names = self._cells(*map(Text, ("", "id", "question", "was", "label", "passes", "suggested")))
        title = plain(f" Relabel · {differing:,} of {len(self.found):,} differ · {legend}", "bold")
        return [title, *wrapped([Text(note, "dim")], self.width, 1), Text.assemble(names, style="bold underline")]

    def line(self, index: int) -> Text:
        row, passes, judged, label, _ = self.found[index]
        was, filled = row.original.difficulty, round(_BAR * passes / judged)
        rate = Text.assemble(
            ("█" * filled, colour("good", self.dark)), ("░" * (_BAR - filled), "dim"), f" {passes}/{judged}"
        )
        agrees = label == row.case.difficulty
        return self._cells(
            Text("▌" if index == self.cursor else " "),
            plain(row.case.id, "dim"),
            plain(" ".join(row.case.question[:400].split())),
            plain((was or "–") if was != row.case.difficulty else "", "dim"),
            plain(row.case.difficulty or "–"),
            rate,
            plain(f"= {label}", "dim") if agrees else plain(f"→ {label}", f"bold {colour('warning', self.dark)}"),
        )

    def _cells(self, *cells: Text) -> Text:
        label = self._label_width
        fixed = [1, _ID, 0, label - 2, label - 2, _BAR + _RATE, label]
        fixed[2] = min(120, self.width - sum(fixed) - 1)
        parts = [fitted(cell, size) for cell, size in zip(cells, fixed, strict=True)]
        return Text.assemble(*parts[:3], " ", *parts[3:])
