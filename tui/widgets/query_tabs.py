"""The case's middle pane, whose tabs show two queries as SQL, by meaning and as steps."""

from collections.abc import Sequence
from enum import IntEnum

from rich.style import Style
from rich.text import Text
from textual import events
from textual.message import Message

from sqljury.core.messages import Words, msg
from sqljury.core.sqldiff.records import Likeness, SqlDiff
from sqljury.tui.render.meaning import meaning_lines
from sqljury.tui.render.steps import CountedStep, step_lines
from sqljury.tui.render.text import inset, plain
from sqljury.tui.widgets.panes import SqlPanes


class Tab(IntEnum):
    SQL = 0
    MEANING = 1
    STEPS = 2


class QueryTabs(SqlPanes):
    class Picked(Message):
        """A tab's title was clicked."""

        def __init__(self, tab: Tab) -> None:
            super().__init__()
            self.tab = tab

    def __init__(self) -> None:
        super().__init__(framed=True)
        self.tab = Tab.SQL
        self._steps: Sequence[CountedStep] = ()
        self._is_counting = False
        self._note: Words = ""
        self._step_of_line: list[int] = []

    @property
    def step(self) -> CountedStep | None:
        """The step under the cursor."""
        if self.tab is Tab.STEPS and self.count():
            return self._steps[self._step_of_line[self.cursor]]
        return None

    def switch_to(self, tab: Tab) -> None:
        self.tab, self.has_cursor = tab, tab is Tab.STEPS
        self.top = self.cursor = 0
        self.redraw()

    def show_steps(self, steps: Sequence[CountedStep], *, counting: bool, note: Words) -> None:
        self._steps, self._is_counting, self._note = steps, counting, note
        if self.tab is Tab.STEPS:
            at = self._step_of_line[self.cursor] if self.cursor < len(self._step_of_line) else 0
            self.redraw()
            # A step's error adds lines, which must not move the cursor to another step.
            if at in self._step_of_line and self._step_of_line[self.cursor] != at:
                self.go_to(self._step_of_line.index(at))

    def action_move(self, lines: int) -> None:
        if self.step and abs(lines) == 1:
            wanted = self._step_of_line[self.cursor] + lines
            lines = self._step_of_line.index(wanted) - self.cursor if 0 <= wanted < len(self._steps) else lines
        super().action_move(lines)

    def reveal_change(self) -> None:
        """Goes to the fault, or else to the first difference."""
        if self.tab is Tab.SQL:
            super().reveal_change()
        elif self.tab is Tab.STEPS and self.count():
            self.go_to(self._step_of_line.index(next((n for n, s in enumerate(self._steps) if s.step.is_at_fault), 0)))
        elif self.tab is Tab.MEANING and (differences := self.diff.differences):
            first = differences[0]
            if first.likeness is not Likeness.FORM:
                before = SqlDiff(meaning=self.diff.meaning[: self.diff.meaning.index(first) + 1])
                self.bring_into_view(len(meaning_lines(before, self.width, self.dark, unified=self.is_unified)) - 2)

    def titles(self) -> list[tuple[Text, int]]:
        if self.tab is not Tab.STEPS:
            return super().titles()
        return [(Text.assemble(self.lead(), plain(msg("enter opens a step's rows"), "not bold dim")), self.width)]

    def header(self) -> Sequence[Text]:
        return inset([plain(self._note, lines=True)] if self._note and self.tab is Tab.STEPS else [], self.width)

    def lead(self) -> Text:
        names: dict[Tab, Words] = {Tab.SQL: "SQL", Tab.MEANING: msg("Meaning"), Tab.STEPS: msg("Steps")}
        titles = []
        for tab, name in names.items():
            look = ("bold reverse" if self.has_focus else "bold") if tab is self.tab else "not bold"
            title = plain(f"[{name}]" if tab is self.tab else name, look)
            title.stylize(Style.from_meta({"tab": int(tab)}))
            titles.append(title)
        return Text.assemble(Text(" · ").join(titles), (" │ ", "not bold dim"))

    def on_click(self, event: events.Click) -> None:
        if (tab := event.style.meta.get("tab")) is not None:
            self.post_message(self.Picked(Tab(tab)))

    @property
    def _is_one_after_the_other(self) -> bool:
        return self._is_alone or (self.tab is Tab.SQL and super()._is_one_after_the_other)

    def body(self, width: int, dark: bool) -> list[Text]:
        if self.tab is Tab.SQL:
            return super().body(width, dark)
        if self.tab is Tab.MEANING:
            return meaning_lines(self.diff, width, dark, unified=self.is_unified)
        lines = step_lines(self._steps, width, dark, counting=self._is_counting)
        self._step_of_line = [n for n, _ in lines]
        return [line for _, line in lines]
