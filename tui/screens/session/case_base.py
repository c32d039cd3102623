"""The top of any answer's screen: each model's sign, the question, and the verdict with its reasons."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from math import ceil

from rich.text import Text
from textual import events
from textual.binding import Binding

from sqljury.core.domain.outcome import Outcome
from sqljury.core.messages import COMMA, joined, msg, tr
from sqljury.sessions.wording import BY_LUCK, ENDINGS, ending_of, label_text
from sqljury.tui.render.details.tool_calls import exploration_summary
from sqljury.tui.render.explanation import (
    aside,
    cautions,
    finding,
    grounds,
    next_steps,
    reason_of,
    search_status,
    verdict_title,
)
from sqljury.tui.render.marks import colour, mark_of, signs
from sqljury.tui.render.text import fitted, inset, key_hints, plain
from sqljury.tui.render.turns import question_lines, reply_lines
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.screens.session.answer import AnswerScreen
from sqljury.tui.widgets.lines import Lines
from sqljury.tui.widgets.look import FRAME, TitleBar, frame

# How long a diagnosis usually is.
_DIAGNOSIS_CELLS = {Outcome.WRONG_RESULT: 210, Outcome.SQL_ERROR: 110, Outcome.PASS: 110}


class CaseScreen(AnswerScreen):
    """The part that every kind of task shares."""

    BINDINGS = [
        Binding("escape,q", "dismiss", tr("back"), tooltip=tr("Back to the grid")),
        Binding("],shift+down", "question(1)", tr("next question"), show=False, tooltip=tr("The next question")),
        Binding("[,shift+up", "question(-1)", tr("previous question"), show=False, tooltip=tr("The previous question")),
    ]

    def __init__(self, opened: OpenSession) -> None:
        super().__init__(opened)
        self.models = _ModelStrip(self)
        self.question = Lines(self._question_lines, id="question")
        self.question.can_focus = False
        self.why = Lines(self._why_lines, id="why")
        frame(self.why, "")

    async def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._show_conclusion())

    def state_changed(self) -> None:
        self.selection_moved()

    def action_question(self, step: int) -> None:
        self.selection.go_to(self.selection.index + step)
        self.selection_moved()

    def _show_conclusion(self) -> None:
        for pane in (self.models, self.question, self.why):
            pane.redraw()
        dark, model = self.app.current_theme.dark, self.selection.model
        verdict, diagnosis = self.in_view.verdicts.get(model), self.in_view.diagnoses.get(model)
        title, tone = verdict_title(verdict, dark, has_ex=self.state.has.golds), mark_of(verdict).tone
        if diagnosis and diagnosis.witness:
            title, tone = Text.assemble(title, plain(f" ⚑ {BY_LUCK}", f"bold {colour('warning', dark)}")), "warning"
            note = key_hints(("!", msg("shows the rows on which it fails")))
        else:
            note = key_hints(("r", msg("copies the repaired SQL"))) if diagnosis and diagnosis.repair else Text()
        frame(self.why, Text.assemble(title), note)
        for name in ("good", "bad", "warning"):
            self.why.set_class(name == tone, name)

    def _size_conclusion(self) -> int:
        """Sizes the question and the conclusion, and returns the lines that they leave.

        Room is kept for a diagnosis, so that no pane moves when it arrives.
        """
        room, width = self.app.size.height - 2, self.app.size.width - FRAME - 1
        question = min(self.question.wanted_height(), max(2, room // (4 if self.row.case.then else 7)))
        self.question.can_focus = question < self.question.wanted_height()
        why = len(inset(self._conclusion(self.why.dark, diagnosed=False), width, 2))
        verdict = self.in_view.verdicts.get(self.selection.model)
        if self.state.has.diagnoses and verdict and verdict.outcome in _DIAGNOSIS_CELLS:
            why += ceil(_DIAGNOSIS_CELLS[verdict.outcome] / width)
        why = min(max(why, 1) + FRAME, max(FRAME + 1, room // 3))
        self.question.styles.height, self.why.styles.height = question, why
        return room - question - why

    def _question_lines(self, width: int, dark: bool) -> list[Text]:
        lines = list(question_lines(self.row, self.selection.model, self.turn, width - 2, dark))
        if evidence := self.in_view.case.evidence:
            lines.append(plain(msg("Evidence: {text}", text=evidence), "dim"))
        return inset(lines, width)

    def _why_lines(self, width: int, dark: bool) -> list[Text]:
        return inset(self._conclusion(dark, diagnosed=True), width, 2)

    def _conclusion(self, dark: bool, *, diagnosed: bool) -> Iterator[Text]:
        """Yields what is wrong, then what would make it pass, and then the grounds."""
        row, shown, model = self.row, self.in_view, self.selection.model
        verdict, is_decisive = shown.verdicts.get(model), self.turn == row.turn_of(model)
        if is_decisive:
            yield from cautions(self.state, row, model, dark)
        if verdict:
            yield reason_of(verdict)
        if is_decisive and diagnosed:
            yield from finding(row, model, dark)
        if is_decisive:
            yield from next_steps(row, model, dark)
        yield from reply_lines(shown, model)
        if verdict:
            yield from grounds(verdict, dark)
        if verdict and verdict.samples:
            endings = Counter(ENDINGS[ending_of(sample)] for sample in verdict.samples).most_common()
            counts = joined(COMMA, [f"{ending} ×{count}" for ending, count in endings])
            yield aside(msg("Its further samples: {outcomes}.", outcomes=counts))
        if model in shown.answers and not self.state.has.tools:  # an agent's steps are in view already
            yield from exploration_summary(shown.answers[model].responses, dark)
        if is_decisive and diagnosed:
            yield from search_status(self.state, row, model, self.opened.seconds_searching(row, model))


class _ModelStrip(TitleBar):
    """The question's id and labels, and every model's sign. Names show as far as there is room."""

    def __init__(self, screen: CaseScreen) -> None:
        super().__init__(self._signs, id="models")
        self._case = screen
        self._ends: list[int] = []

    def on_click(self, event: events.Click) -> None:
        selection = self._case.selection
        at = bisect_right(self._ends, event.x) - 1
        if 0 <= at < len(selection.models):
            selection.go_to(selection.index, selection.models[at])
            self._case.selection_moved()

    def _signs(self, width: int, dark: bool) -> list[Text]:
        row, selection = self._case.row, self._case.selection
        difficulty = label_text(row.case.difficulty)
        if row.is_relabelled:
            difficulty = tr(
                "{new} (was {old})", new=difficulty, old=label_text(row.original.difficulty) or msg("unlabelled")
            )
        tags = (f"#{tag}" for tag in row.case.tags)
        facts = [row.case.id, difficulty, label_text(row.case.type), *tags]
        left = plain(" " + " · ".join(filter(None, facts)), "bold")
        cells = [self._cell(model, dark, named=True) for model in selection.models]
        if sum(cell.cell_len for cell in cells) + min(left.cell_len, 20) > width:
            cells = [self._cell(model, dark, named=model == selection.model) for model in selection.models]
        left = fitted(left, max(8, width - sum(cell.cell_len for cell in cells)))
        self._ends = list(accumulate(text.cell_len for text in (left, *cells)))
        return [Text.assemble(left, *cells)]

    def _cell(self, model: str, dark: bool, *, named: bool) -> Text:
        here = model == self._case.selection.model
        name = Text.assemble(plain(model[:30], "bold underline" if here else ""), " ") if named else ""
        return Text.assemble("▸" if here else " ", signs(self._case.row, model).painted(dark), name)
