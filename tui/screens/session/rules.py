"""Switches the rules of custom EX, for the whole session or for one question."""

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from sqljury.core.domain.names import RULE_NAMES, RULE_SUMMARIES
from sqljury.core.workers import jobs
from sqljury.sessions.run import edits
from sqljury.sessions.state import GridRow
from sqljury.tui.render.console import plain
from sqljury.tui.render.text import fitted
from sqljury.tui.screens.dialogs import Dialog
from sqljury.tui.screens.session.open_session import OpenSession
from sqljury.tui.widgets.lines import Lines

_NAME, _BOX = 17, 10


class RulesDialog(Dialog[None]):
    BINDINGS = [
        Binding("left,h", "scope(False)"),
        Binding("right,l", "scope(True)"),
        Binding("space,enter", "switch"),
    ]

    def __init__(self, opened: OpenSession, row: GridRow) -> None:
        super().__init__("Rules of custom EX. No model is called.", "space switch   ←→ session or question   esc close")
        self._opened, self._row = opened, row
        self._for_question = False
        self._list = _RuleList(self)
        self._list.styles.height = len(RULE_NAMES) + 1
        opened.runner.pool.start(jobs.JUDGING)

    def body(self) -> ComposeResult:
        yield self._list

    def action_scope(self, for_question: bool) -> None:
        self._for_question = for_question
        self._list.redraw()

    def action_switch(self) -> None:
        state, name = self._opened.state, {RULE_NAMES[self._list.cursor]}
        if self._for_question:
            edit = edits.case_rules(state, self._row, state.rules_for(self._row.case) ^ name)
        else:
            edit = edits.session_rules(state.rules ^ name)
        self._opened.edit(edit, then=self._list.redraw)

    def on_lines_chosen(self) -> None:
        self.action_switch()

    def heading(self) -> Text:
        return Text.assemble(
            " " * _NAME, "session".ljust(_BOX), fitted(plain(self._row.case.id), _BOX), "forgives", style="bold"
        )

    def line(self, index: int) -> Text:
        state, name, here = self._opened.state, RULE_NAMES[index], index == self._list.cursor
        line = fitted(Text(("▌" if here else " ") + name), _NAME)
        for is_question, rules in ((False, state.rules), (True, state.rules_for(self._row.case))):
            style = "bold reverse" if here and is_question == self._for_question else ""
            line.append_text(fitted(Text("[x] on" if name in rules else "[ ] off", style), _BOX))
        return line.append(RULE_SUMMARIES[name], "dim")


class _RuleList(Lines):
    def __init__(self, dialog: RulesDialog) -> None:
        super().__init__(cursor=True)
        self._dialog = dialog

    def header(self) -> list[Text]:
        return [self._dialog.heading()]

    def count(self) -> int:
        return len(RULE_NAMES)

    def line(self, index: int) -> Text:
        return self._dialog.line(index)

    def click_column(self, x: int) -> bool:
        self._dialog.action_scope(x >= _NAME + _BOX)
        return False
