"""Lessons from a run's failures: tick and edit them, try them on other questions, and save the context."""

import asyncio
import os
from collections.abc import Coroutine, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from sqljury.core.domain.context import Context
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, msg, plural, tr
from sqljury.core.tasks import jobs
from sqljury.core.workers.pool import Pool
from sqljury.sessions.improve import saving
from sqljury.sessions.improve.learning import billed_diagnoses, learn, material_of, split_note, taught
from sqljury.sessions.improve.lessons import Lesson
from sqljury.sessions.improve.trial import TrialResult, prepare_trial, result_of
from sqljury.sessions.run.estimate import estimate_run
from sqljury.sessions.run.runner import AskFor
from sqljury.sessions.session import Session
from sqljury.sessions.state import State
from sqljury.tui.render import lessons as drawn
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, inset, plain, progress_bar, wrapped
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, KeyScreen
from sqljury.tui.screens.dialogs import AskText, Choose, Dialog, EditText, Option, ShowText
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.screens.scores.compare_runs import CompareRunsScreen
from sqljury.tui.screens.session.case import open_case
from sqljury.tui.widgets.lines import Caption, Lines
from sqljury.tui.widgets.look import TitleBar, frame

T = TypeVar("T")

_BAR_CELLS = 20
_TALL, _EXAMPLES = 36, 5  # from this height on, so many of a lesson's questions are shown


class Trial(NamedTuple):
    path: Path
    context: Context
    held_out: bool
    result: TrialResult
    state: State


class ImproveScreen(KeyScreen[None]):
    DEFAULT_CSS = "ImproveScreen #status { background: $surface; }"
    AUTO_FOCUS = "#lessons"
    BINDINGS = [
        Binding("space", "tick", tr("tick"), tooltip=tr("Put this lesson in the context, or leave it out")),
        Binding("e", "edit", tr("edit"), tooltip=tr("Reword this lesson")),
        Binding("enter", "answers", tr("wrong answers"), tooltip=tr("Open the wrong answers behind this lesson")),
        Binding(
            "t", "try", tr("try"), tooltip=tr("Ask the models again with the ticked lessons, after seeing the cost")
        ),
        Binding("c", "compare", tr("compare"), tooltip=tr("Walk through what the trial fixed and broke")),
        Binding("w,W,ctrl+s", "save", tr("save"), tooltip=tr("Save the context, and make the suite use it")),
        Binding("escape,q", "leave", tr("back"), tooltip=tr("Back to the grid")),
        Binding(
            "a", "flip_split", tr("all or half"), tooltip=tr("Learn from all the questions, or set half of them aside")
        ),
        keys.unhinted(keys.NEXT_PANE),
    ]

    def __init__(
        self, opened: OpenSession, context: str | None = None, *, hold_out: bool = True, output: Path | None = None
    ) -> None:
        super().__init__()
        self.opened, self._context_name, self._hold_out, self._output = opened, context, hold_out, output
        self.material = material_of(opened.state, context, hold_out=hold_out)
        self.lessons: list[Lesson] | None = None  # None until they are found
        self.trial: Trial | None = None
        # By a lesson's own text, so that they last when the lessons are found again.
        self._ticks: dict[str, bool] = {}
        self._wordings: dict[str, str] = {}
        self._task_under_way: asyncio.Task[None] | None = None
        self._activity: tuple[Words, int, int] | None = None
        self._edits_seen = list(opened.state.undo_stack)
        self._saved: Context | None = None
        self._usage: Words = ""  # how later runs get the saved context
        self._list = Lines(self._lesson_lines, cursor=True, id="lessons")
        self._detail, self._status = Caption(self._detail_lines), Caption(self._status_lines, id="status")
        self._diff = Lines(self._diff_lines)

    @property
    def improved(self) -> Context:
        return taught(self.material, [self._wording(one) for one in self.lessons or () if self._is_ticked(one)])

    def compose(self) -> ComposeResult:
        title = TitleBar(lambda width, _: [drawn.heading(self.opened.state.plan.suite.id, width - 1)])
        frame(self._list, msg("Lessons"), drawn.COUNTS_KEY)
        frame(self._diff, msg("Your context"))
        yield from (title, self._list, self._detail, self._diff, self._status, KeyHints())

    def on_mount(self) -> None:
        self._start(self._learn())

    def on_unmount(self) -> None:
        if self._task_under_way:
            self._task_under_way.cancel()

    def on_screen_resume(self) -> None:
        """An override or a new gold, made in one of the answers, changes what there is to learn."""
        if self._edits_seen != self.opened.state.undo_stack and not self._task_under_way:
            self._start(self._learn())

    def on_resize(self) -> None:
        self._redraw()

    def on_lines_moved(self) -> None:
        self._redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_idle = self._task_under_way is None
        if action in ("tick", "edit", "answers"):
            return bool(self.lessons)
        ready = {"try": is_idle and bool(self.lessons), "save": bool(self.lessons), "flip_split": is_idle}
        return bool(self.trial) if action == "compare" else ready.get(action, True)

    def urgent_actions(self) -> list[str]:
        return ["compare", "save"] if self.trial else []

    def action_tick(self) -> None:
        self._ticks[self._lesson.text] = not self._is_ticked(self._lesson)
        self._redraw()

    def action_edit(self) -> None:
        lesson = self._lesson

        def reworded(text: str) -> None:
            self._wordings[lesson.text], self._ticks[lesson.text] = " ".join(text.split("\n")), True
            self._redraw()

        self.opened.app.ask(EditText(msg("What the model is told"), self._wording(lesson)), reworded)

    def action_answers(self) -> None:
        rows = self.opened.state.rows

        def chosen(answer: tuple[str, str]) -> None:
            self.opened.selection.reveal(rows[answer[0]], answer[1])
            open_case(self.opened)

        options = [
            Option((case, model), f"{case}  {model}  {' '.join(rows[case].case.question[:200].split())}")
            for case, model in self._lesson.answers
        ]
        self.opened.app.ask(Choose(msg("The wrong answers behind this lesson"), options), chosen)

    def action_flip_split(self) -> None:
        self._hold_out = not self._hold_out
        self._start(self._learn())

    def action_try(self) -> None:
        if self._has_ticks():
            self._start(self._try())

    def action_compare(self) -> None:
        with self.opened.app.reporting():
            if self.trial:
                after = Session.open(self.trial.path)
                screen = CompareRunsScreen(self.opened.session, after, self.opened.looking_pool)
                self.app.push_screen(screen, lambda _: after.store.close())

    def action_save(self) -> None:
        if self._has_ticks():
            self.opened.spawn(self._save())

    def action_leave(self) -> None:
        if self._task_under_way and self.lessons:
            question = msg("Stop the trial? Its replies so far are kept in a session of its own.")
        elif (self._wordings or self.trial) and self.improved not in (self._saved, self.material.context):
            question = msg("The context is not saved. Leave the lessons?")
        else:
            self.dismiss(None)
            return
        options = [Option(False, msg("Stay"), "n"), Option(True, msg("Leave"), "y")]
        self.opened.app.ask(Choose(question, options), lambda leaves: leaves and self.dismiss(None))

    async def _learn(self) -> None:
        state = self.opened.state
        self.material = material_of(state, self._context_name, hold_out=self._hold_out)
        self.lessons, self._edits_seen = None, list(state.undo_stack)
        if billed := billed_diagnoses(state, self.material):
            cost = plural(
                len(billed),
                "{count} answer must be diagnosed first, with dozens of queries that {warehouse} may bill.",
                "{count} answers must be diagnosed first, each with dozens of queries that {warehouse} may bill.",
                warehouse=billed[0],
            )
            if not await self._answer(ShowText(msg("Find lessons?"), [plain(cost)], confirm=msg("diagnose"))):
                return
        activity = msg("Diagnosing wrong answers. No model is called.")
        self._show_activity(activity)
        with Pool(jobs.WORKERS) as pool:
            self.lessons = await learn(
                self.opened.runner, self.material, pool, lambda *done: self._show_activity(activity, *done)
            )

    async def _try(self) -> None:
        material, context, before = self.material, self.improved, self.opened.state
        self._show_activity(msg("Working out the cost. Nothing is sent yet."))
        with ExitStack() as stack:
            pool = stack.enter_context(Pool(jobs.WORKERS))
            prepared = await prepare_trial(self.opened.runner, material, context, pool)
            if prepared.caller:
                stack.enter_context(prepared.caller)
            cost = drawn.cost_lines(before, material, await estimate_run(prepared))
            if not await self._answer(ShowText(msg("Try the ticked lessons?"), cost, confirm=msg("try"))):
                return
            runner = stack.enter_context(closing(prepared.start()))
            after, activity = runner.session.state, msg("Asking the models again, with the lessons.")
            self.trial = None
            self._show_activity(activity, *after.progress())
            runner.session.listeners.append(lambda: self._show_activity(activity, *after.progress()))
            try:
                await runner.run(AskFor())
            finally:
                self.trial = Trial(
                    runner.session.path, context, bool(material.held_out), result_of(before, after), after
                )
            for model, fault in runner.faults.items():
                self.opened.app.warn(f"{model}: {fault.message}")

    async def _save(self) -> None:
        plan, old, new = self.opened.state.plan, self.material.context, self.improved
        offered = self._output or await asyncio.to_thread(saving.usual_target, plan, old)
        if not (typed := await self._answer(AskText(msg("Save the context as"), str(offered)))):
            return
        target = Path(os.path.expanduser(typed))  # noqa: PTH111 - Path.expanduser raises for an unknown user
        changes = await asyncio.to_thread(saving.context_changes, plan, old, new, target)
        usage, remarks = msg("Saved. Run with it: --context {path}", path=target), []
        try:
            in_suite = await asyncio.to_thread(saving.suite_change, plan.suite, target)
        except SqlJuryError as error:
            apart = msg("The context is saved as a file of its own, which later runs take with --context.")
            remarks = [plain(apart if plan.suite.builtin else str(error), lines=True), Text()]
        else:
            options = [
                Option(True, msg("Save it, and make the suite use it"), "u"),
                Option(False, msg("Only save it"), "s"),
            ]
            is_used = await asyncio.to_thread(saving.is_used_by_suite, plan, target) or await self._answer(
                Choose(msg("Should later runs use it?"), options)
            )
            if is_used is None:
                return
            if is_used:
                changes, usage = [*changes, in_suite], msg("Saved {path}, which the suite uses.", path=target.name)

        def lines(width: int, dark: bool) -> list[Text]:
            return [*wrapped(remarks, width), *drawn.change_lines(changes, width, dark)]

        if await self._answer(ShowText(msg("Write these changes?"), lines, confirm=msg("write"))):
            saving.write(changes)
            self._saved, self._output, self._usage = new, target, usage
            self._redraw()

    async def _answer(self, dialog: Dialog[T]) -> T | None:
        answered: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()
        self.app.push_screen(dialog, lambda answer: None if answered.done() else answered.set_result(answer))
        return await answered

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        def ended(_: object) -> None:
            self._task_under_way = self._activity = None
            self._redraw()

        self._task_under_way = self.opened.spawn(work)
        self._task_under_way.add_done_callback(ended)

    def _show_activity(self, words: Words, done: int = 0, total: int = 0) -> None:
        is_new, self._activity = not self._activity or self._activity[0] != words, (words, done, total)
        if is_new:
            self._redraw()
        elif self.is_attached:
            self._status.redraw()

    @property
    def _lesson(self) -> Lesson:
        return (self.lessons or [])[self._list.cursor]

    def _is_ticked(self, lesson: Lesson) -> bool:
        return self._ticks.get(lesson.text, not lesson.doubt)

    def _wording(self, lesson: Lesson) -> str:
        return self._wordings.get(lesson.text, lesson.text)

    def _has_ticks(self) -> bool:
        if not (found := any(map(self._is_ticked, self.lessons or ()))):
            self.say(msg("No lesson is ticked. Space ticks one."))
        return found

    def _redraw(self) -> None:
        if not self.is_attached:
            return
        frame(self._detail, drawn.KINDS[self._lesson.kind] if self.lessons else "")
        for pane in (self._list, self._detail, self._status):
            pane.redraw()
            pane.styles.height = max(1, min(pane.count(), self.app.size.height // 5)) + pane.gutter.height
        self._diff.redraw()
        self.refresh_hints()

    def _lesson_lines(self, width: int, dark: bool) -> Sequence[Text]:
        return [
            Text.assemble(
                self._list.pointer(at),
                drawn.lesson_line(lesson, self._wording(lesson), width - 1, ticked=self._is_ticked(lesson)),
            )
            for at, lesson in enumerate(self.lessons or ())
        ]

    def _detail_lines(self, width: int, dark: bool) -> Sequence[Text]:
        if not self.lessons:
            more = msg("Press a to look in all the questions.") if self.material.held_out else ""
            return [] if self.lessons is None else inset([plain(drawn.NO_LESSONS), plain(more)], width)
        lines = drawn.detail_lines(self._lesson, self._wording(self._lesson), dark)
        rows, is_tall = self.opened.state.rows, self.app.size.height >= _TALL
        examples = [
            fitted(plain(f"   {case}  {' '.join(rows[case].case.question[:400].split())}", "dim"), width)
            for case in self._lesson.questions[: _EXAMPLES * is_tall]
        ]
        return [*inset(lines, width), *examples]

    def _diff_lines(self, width: int, dark: bool) -> Sequence[Text]:
        if not self.lessons:
            return []
        lines = drawn.diff_lines(saving.context_diff(self.material.context, self.improved), width - 1, dark)
        lines = lines or [plain(msg("No lesson is ticked. Space ticks one."), "dim")]
        return [Text.assemble(" ", line) for line in lines]

    def _status_lines(self, width: int, dark: bool) -> Sequence[Text]:
        if self._activity:
            words, done, total = self._activity
            bar = Text.assemble(f" {done:,}/{total:,} ", progress_bar(done, total, _BAR_CELLS)) if total else ""
            return inset([Text.assemble(plain(words), bar)], width)
        improved, trial = self.improved, self.trial
        if trial and trial.context == improved:
            lines = drawn.result_lines(trial.result, trial.state, dark, held_out=trial.held_out)
        else:
            tone = "" if self.material.held_out else colour("warning", dark)
            lines = [plain(split_note(self.material, wanted=self._hold_out), tone)]
            if trial:
                lines.append(plain(msg("The lessons have changed since the trial."), "dim"))
        if self._saved == improved:
            lines.append(plain(self._usage, colour("good", dark)))
        return inset(lines, width)
