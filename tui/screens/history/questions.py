"""The questions across a suite's runs, and one question's record."""

from functools import lru_cache

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import joined, msg, tr
from sqljury.sessions.history import History, Question, read_state
from sqljury.sessions.run.runner import Runner
from sqljury.tui.render import history as render
from sqljury.tui.render.text import fitted, inset, plain, shortened
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints
from sqljury.tui.screens.history.base import ByModelScreen, PointedTable
from sqljury.tui.screens.open_session import SessionsApp
from sqljury.tui.widgets.lines import Lines
from sqljury.tui.widgets.look import TitleBar, frame, title_line


class QuestionsScreen(ByModelScreen):
    BINDINGS = [
        Binding("enter", "record", tr("record"), tooltip=tr("This question's answers in every run")),
        Binding("tab", "dismiss(None)", tr("runs"), tooltip=tr("Back to the chart")),
    ]

    def __init__(self, app: SessionsApp, history: History, model: str) -> None:
        super().__init__(app, history.models, model)
        self._history = history
        self._questions = self._least_steady_first()
        self._ids = min(max((cell_len(question.id) for question in history.questions), default=0), 16)
        self.table = PointedTable(self._head, lambda: len(self._questions), self._line)

    def compose(self) -> ComposeResult:
        yield from (TitleBar(self._title_lines), self.table, KeyHints())

    def on_mount(self) -> None:
        self.state_changed()

    def state_changed(self) -> None:
        frame(self.table, msg("{model} on each question, the least steady first", model=self.model))
        super().state_changed()

    def action_turn(self, step: int) -> None:
        super().action_turn(step)
        self._questions = self._least_steady_first()
        self.table.go_to(0)

    def action_record(self) -> None:
        if self._questions:
            self.app.push_screen(RecordScreen(self.jury, self._history, self._questions[self.table.cursor], self.model))

    def _least_steady_first(self) -> list[Question]:
        history, model = self._history, self.model
        return sorted(history.questions, key=lambda one: (-history.flips(one, model), all(history.record(one, model))))

    @property
    def _shown(self) -> range:
        count = len(self._history.runs)
        return render.window(count, count, self.table.width // 3)

    def _title_lines(self, width: int, dark: bool) -> list[Text]:
        return title_line(joined(" · ", [msg("History"), render.heading(self._history)]), width)

    def _head(self) -> Text:
        return self._columns(
            plain(f"{self._shown.start + 1}→{self._shown.stop}"),
            plain(msg("flips")),
            plain(msg("question")),
            style="dim",
        )

    def _line(self, index: int) -> Text:
        question = self._questions[index]
        signs = render.signs(self._history, question, self.model, self._shown, self.table.dark)
        text = Text.assemble(fitted(plain(question.id, "bold"), self._ids), " ", plain(" ".join(question.text.split())))
        return self._columns(signs, Text(str(self._history.flips(question, self.model) or "")), text)

    def _columns(self, signs: Text, flips: Text, question: Text, style: str = "") -> Text:
        return Text.assemble(
            fitted(signs, max(len(self._shown), 5)), fitted(flips, 9, right=True), "  ", question, style=style
        )


class RecordScreen(ByModelScreen):
    DEFAULT_CSS = "RecordScreen > #answer { height: 1fr; }"
    BINDINGS = [
        Binding("enter", "open", tr("open"), tooltip=tr("Open this answer in its run")),
        keys.unhinted(keys.NEXT_PANE),
    ]

    def __init__(self, app: SessionsApp, history: History, question: Question, model: str) -> None:
        super().__init__(app, history.models, model)
        self._history, self._question = history, question
        self._runs = [(index, run) for index, run in enumerate(history.runs) if question in run.questions][::-1]
        self._state_of = lru_cache(4)(read_state)
        self._answer = Lines(self._answer_lines, id="answer")
        self.table = PointedTable(self._head, lambda: len(self._runs), self._line)

    def compose(self) -> ComposeResult:
        self.table.styles.height, self.table.styles.max_height = len(self._runs) + 3, "40%"
        frame(self.table, msg("Its verdict in each run"))
        title = TitleBar(lambda width, _: title_line(f"{self._question.id} {self._question.text}", width))
        yield from (title, self.table, self._answer, KeyHints())

    def state_changed(self) -> None:
        index, run = self._runs[self.table.cursor]
        frame(self._answer, f"{index + 1} {run.summary.label} · {self.model}")
        super().state_changed()

    def on_screen_resume(self) -> None:
        self._state_of.cache_clear()
        self.state_changed()

    def action_open(self) -> None:
        with self.jury.reporting():
            runner = Runner.open(self._runs[self.table.cursor][1].summary.path)
            self.jury.open_answer(runner, self._question.id, self.model)

    @property
    def _shown(self) -> list[str]:
        places = render.window(len(self.models), self.models.index(self.model), (self.table.width - 48) // 13)
        return [self.models[place] for place in places]

    def _head(self) -> Text:
        names = (
            (f"{shortened(model, 12, pad=True)} ", "bold" if model == self.model else "dim") for model in self._shown
        )
        return Text.assemble(" " * 33, *names, plain(msg("changed"), "dim"))

    def _line(self, place: int) -> Text:
        index, run = self._runs[place]
        label = Text.assemble((f"{index + 1:>3} {run.summary.time:%m-%d %H:%M} ", "dim"), plain(run.summary.name))
        one = range(index, index + 1)
        signs = (render.signs(self._history, self._question, model, one, self.table.dark) for model in self._shown)
        return Text.assemble(
            fitted(label, 32), " ", *(fitted(sign, 13) for sign in signs), plain(render.changed_topics(run))
        )

    def _answer_lines(self, width: int, dark: bool) -> list[Text]:
        _, run = self._runs[self.table.cursor]
        if self.model not in run.verdicts:
            return inset([plain(msg("{model} was not in this run.", model=self.model))], width)
        try:
            row = self._state_of(run.summary.path).rows[self._question.id]
        except SqlJuryError as error:
            return inset([plain(error.message)], width)
        return inset([plain(row.case.question, lines=True), *render.answer_lines(row, self.model, dark)], width)
