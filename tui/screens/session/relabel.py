"""Each question's difficulty beside its observed pass rate and a suggested label."""

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from sqljury.core.domain.cells import counted
from sqljury.sessions.doubts import scale, suggestions
from sqljury.sessions.run import edits
from sqljury.sessions.state import GridRow
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, plain, wrapped
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.screens.session.case import open_case
from sqljury.tui.screens.session.case_edits import QuestionScreen
from sqljury.tui.widgets.lines import Lines

_ID, _LABEL, _RATE, _BAR = 7, 12, 7, 6


class RelabelScreen(QuestionScreen[None]):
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
        super().__init__(opened)
        self._list = _Suggestions(opened)

    @property
    def row(self) -> GridRow:
        return self._list.found[self._list.cursor].row

    def compose(self) -> ComposeResult:
        yield from (self._list, KeyHints())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self._list.found) or action in ("dismiss", "help", "undo", "write_back")

    def state_changed(self) -> None:
        self._list.redraw()

    def action_accept(self) -> None:
        if (label := self._list.found[self._list.cursor].label) != self.row.case.difficulty:
            self.opened.edit(edits.relabel({self.row: label}))
        self._list.action_move(1)

    def action_accept_all(self) -> None:
        if labels := {found.row: found.label for found in self._list.found if found.label != found.row.case.difficulty}:
            self.opened.edit(edits.relabel(labels))
        else:
            self.say("Every label is as suggested.")

    def action_label(self, number: int) -> bool:
        if is_set := super().action_label(number):
            self._list.action_move(1)
        return is_set

    def action_open(self) -> None:
        self.opened.selection.reveal(self.row)
        open_case(self.opened)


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
        bar = Text.assemble(("█" * filled, colour("good", self.dark)), ("░" * (_BAR - filled), "dim"))
        agrees = label == row.case.difficulty
        return self._cells(
            Text("▌" if index == self.cursor else " "),
            plain(row.case.id, "dim"),
            plain(" ".join(row.case.question[:400].split())),
            plain((was or "–") if was != row.case.difficulty else "", "dim"),
            plain(row.case.difficulty or "–"),
            bar.append(f" {passes}/{judged}"),
            plain(f"= {label}", "dim") if agrees else plain(f"→ {label}", f"bold {colour('warning', self.dark)}"),
        )

    def _cells(self, *cells: Text) -> Text:
        label = self._label_width
        fixed = [1, _ID, 0, label - 2, label - 2, _BAR + _RATE, label]
        fixed[2] = min(120, self.width - sum(fixed) - 1)
        parts = [fitted(cell, size) for cell, size in zip(cells, fixed, strict=True)]
        return Text.assemble(*parts[:3], " ", *parts[3:])
