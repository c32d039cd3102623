"""The queue of drafts, in which a person decides what becomes gold."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from sqljury.core.domain.cells import counted
from sqljury.core.domain.inspection import Comparison, Layout, ShownQuery
from sqljury.core.errors import SqlJuryError
from sqljury.core.sqldiff.records import SqlDiff
from sqljury.core.tasks import jobs
from sqljury.suites.building.assessment import Assessment, CheckedQuery, DraftChecker
from sqljury.suites.building.drafts import Agreement, Candidate, Draft, Status
from sqljury.suites.building.questions import DIFFICULTIES
from sqljury.suites.building.review import ReviewQueue
from sqljury.tui.render.findings import finding_text
from sqljury.tui.render.marks import colour
from sqljury.tui.render.sql import highlighted
from sqljury.tui.render.text import fitted, inset, plain, progress_bar, rule
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, KeyScreen
from sqljury.tui.screens.base_app import KeyApp
from sqljury.tui.screens.dialogs import AskText, Choose, Dialog, Option, ShowText
from sqljury.tui.screens.open_session import look
from sqljury.tui.widgets.lines import Caption, Lines
from sqljury.tui.widgets.panes import ResultPanes, SqlPanes


class View(NamedTuple):
    assessment: Assessment
    picked: CheckedQuery | None = None
    rival: CheckedQuery | None = None  # the likeliest candidate with another result
    diff: SqlDiff = SqlDiff()
    layout: Layout = Layout()

    def title_of(self, checked: CheckedQuery | None) -> str:
        return f"{self.assessment.checked.index(checked) + 1} {_writers(checked)}" if checked else ""


class DraftLoader:
    """Runs the candidates of the next drafts ahead of time, and works out what to show of each."""

    def __init__(self, checker: DraftChecker) -> None:
        self._checker = checker
        self._assessments: dict[tuple[Candidate, ...], asyncio.Task[Assessment]] = {}

    def prepare(self, drafts: Sequence[Draft]) -> None:
        """Starts on these drafts, and forgets the others with their rows."""
        kept: dict[tuple[Candidate, ...], asyncio.Task[Assessment]] = {}
        for draft in drafts:
            key = tuple(draft.candidates)
            task = kept.get(key) or self._assessments.pop(key, None)
            if task is None or (task.done() and task.exception()):
                task = asyncio.create_task(self._checker.assess(draft))
                task.add_done_callback(lambda done: done.cancelled() or done.exception())  # it may never be awaited
            kept[key] = task
        for task in self._assessments.values():
            task.cancel()
        self._assessments = kept

    async def view(self, draft: Draft, position: int) -> View:
        """Returns what to show of a draft that is prepared, with the candidate at `position` picked."""
        assessment = await asyncio.shield(self._assessments[tuple(draft.candidates)])
        if not assessment.checked:
            return View(assessment)
        picked = assessment.checked[position]
        others = (checked for checked in assessment.checked if picked.group is not None and checked.group is not None)
        rival = next((checked for checked in others if checked.group != picked.group), None)
        left, right = rival.shown if rival else ShownQuery(), picked.shown
        checker, database = self._checker, self._checker.database(draft)
        both = Comparison(
            left, right, database, checker.rules, checker.suite.synonyms, may_connect=True, question=draft.question
        )
        pool = checker.pool
        diff, layout = await asyncio.gather(look(pool, jobs.diff, both, False), look(pool, jobs.layout, both))
        return View(assessment, picked, rival, diff, layout)


_BAR = 16
_AGREEMENTS = {
    Agreement.DISPUTED: ("bad", "the results differ"),
    Agreement.WARNED: ("warning", "a query has a warning"),
    Agreement.BROKEN: ("warning", "write it, or reject the question"),
    Agreement.ALONE: ("lenient", "no other model confirms it"),
    Agreement.AGREED: ("good", "the results agree"),
}


def progress_line(suite: str, counts: Counter[Status], width: int) -> Text:
    accepted = counts[Status.ACCEPTED] + counts[Status.WRITTEN]
    done, total = accepted + counts[Status.REJECTED], counts.total()
    tail = f"  {accepted} accepted · {counts[Status.REJECTED]} rejected · {counts[Status.DEFERRED]} deferred"
    rest = Text.assemble(f" · {done}/{total} ", progress_bar(done, total, _BAR), tail)
    name = plain(f" {suite}", "bold")
    return Text.assemble(fitted(name, max(8, min(name.cell_len, width - rest.cell_len))), rest)


def _writers(checked: CheckedQuery) -> str:
    return "your edit" if checked.candidate.edited else ", ".join(checked.candidate.models)


_DONE = " Every draft is reviewed. q writes the accepted ones into the suite."


class ReviewScreen(KeyScreen[None]):
    DEFAULT_CSS = "ReviewScreen #progress { height: 1; background: $panel; }"
    AUTO_FOCUS = "#candidates"
    BINDINGS = [
        Binding("a,enter", "accept", "accept", tooltip="Accept the picked query as this question's gold"),
        Binding("e,f2", "edit", "edit", tooltip="Edit the picked query, and run it again"),
        Binding("w,f3", "reword", "reword", tooltip="Reword the question"),
        Binding("x,delete", "reject", "reject", tooltip="Reject the question"),
        Binding("s,right", "defer", "defer", tooltip="Defer it to the end of the queue"),
        Binding("u,left", "undo", "undo", tooltip="Undo the last decision"),
        Binding("q", "app.quit", "finish", tooltip="Write the accepted drafts into the suite, and quit"),
        Binding("d,f4", "difficulty", "difficulty", tooltip="Set the difficulty"),
        keys.NEXT_DIFFERENCE,
        keys.PREVIOUS_DIFFERENCE,
        Binding("v", "row", "whole row", tooltip="Every cell of this row, whole"),
        keys.NEXT_PANE,
        Binding("1", "pick(0)", "pick", show=False, key_display="1-9", tooltip="Pick a candidate"),
        *(Binding(str(n), f"pick({n - 1})", show=False) for n in range(2, 10)),
    ]

    def __init__(self, review: ReviewQueue, checker: DraftChecker) -> None:
        super().__init__()
        self._review, self._loader, suite = review, DraftLoader(checker), checker.suite.id
        self._checker = checker
        self.draft: Draft | None = None
        self.view: View | None = None
        self._loading: asyncio.Task[None] | None = None
        self._trouble = ""
        self._position = 0  # of the candidate that is shown, or about to be
        self._progress = Caption(lambda width, _: [progress_line(suite, review.counts, width)], id="progress")
        self._question = Lines(self._question_lines)
        self._candidates = Lines(self._candidate_lines, cursor=True, id="candidates")
        self._warnings = Lines(self._warning_lines)
        self._sql, self._diff, self._results = Lines(self._sql_lines), SqlPanes(), ResultPanes()

    def compose(self) -> ComposeResult:
        yield from (self._progress, self._question, self._candidates, self._warnings)
        yield from (self._sql, self._diff, self._results, KeyHints())

    def on_mount(self) -> None:
        self._go_on()

    def on_unmount(self) -> None:
        self._loader.prepare([])

    def on_resize(self) -> None:
        self.call_after_refresh(self._share_height)

    def on_lines_moved(self) -> None:
        if self.view and self._candidates.cursor != self._position:
            self._load()

    def on_lines_chosen(self, event: Lines.Chosen) -> None:
        event.stop()  # a click must not accept a gold

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.draft is not None or action in ("undo", "help", "app.quit")

    def action_pick(self, position: int) -> None:
        if position < self._candidates.count():
            self._candidates.go_to(position)

    def action_accept(self) -> None:
        draft, picked = self.draft, self.view and self.view.picked
        # Only what is on the screen can be accepted, however fast the keys come.
        if not draft or not self.view or self._loading or self._candidates.cursor != self._position:
            self.say(self._trouble or "Its SQL is still running.")
        elif not picked or picked.group is None:
            self.say("Only a query that runs can be gold. Edit it with e.")
        else:
            self._decide(self._review.accept, picked.candidate)

    def action_reject(self) -> None:
        self._decide(self._review.reject)

    def action_defer(self) -> None:
        self._decide(self._review.defer)

    def action_undo(self) -> None:
        try:
            if key := self._review.undo():
                self._go_on(key)
            else:
                self.say("There is nothing to undo.")
        except SqlJuryError as error:
            self.say(error.message)

    def action_edit(self) -> None:
        from sqljury.tui.screens.editor.screen import SqlEditor

        def edited(sql: str | None) -> None:
            if sql and not (picked and sql == picked.sql):
                self._decide(self._review.edit, sql, picked, stay=True)

        if draft := self.draft:
            shown = self.view.picked if self.view else None
            picked = shown.candidate if shown else next(iter(draft.candidates), None)
            self.app.push_screen(
                SqlEditor(draft.question, self._checker.database(draft), picked.sql if picked else ""), edited
            )

    def action_reword(self) -> None:
        if self.draft:
            self._amend(AskText("Question", self.draft.question), self._review.reword, self.draft.question)

    def action_difficulty(self) -> None:
        options = [Option(label, label, str(number)) for number, label in enumerate(DIFFICULTIES, 1)]
        self._amend(Choose("Difficulty", options), self._review.set_difficulty)

    def action_difference(self, step: int) -> None:
        if not self.view or not self.view.rival or not self._results.to_difference(step):
            self.say("No row differs.")

    def action_row(self) -> None:
        if self.view and (row := self._results.current_row()):
            self.app.push_screen(ShowText("Row", row))

    def _amend(self, dialog: Dialog[str], save: Callable[[Draft, str], None], old: str = "") -> None:
        self.app.push_screen(dialog, lambda new: self._decide(save, new, stay=True) if new and new != old else None)

    def _decide(self, save: Callable[..., None], *details: object, stay: bool = False) -> None:
        """Saves a decision on the draft in view, and goes on to the next unless it is to `stay`."""
        try:
            save(self.draft, *details)
        except SqlJuryError as error:
            self.say(error.message)
        else:
            self._go_on(self.draft.key if stay and self.draft else None)

    def _go_on(self, key: str | None = None) -> None:
        """Shows the draft with this key, or else the first in the queue."""
        queue, before = sorted(self._review.queue, key=lambda draft: draft.key != key), self.draft
        self.draft = queue[0] if queue else None
        self._loader.prepare(queue[:2])
        if self.view and before and self.draft and (before.key, before.candidates) == (key, self.draft.candidates):
            self._draw()  # new words or a new label leave the pick as it is
        else:
            self.view, self._candidates.cursor = None, 0
            self._load()
        self.say("")

    def _load(self) -> None:
        if self._loading:
            self._loading.cancel()
        self._trouble, self._position = "", self._candidates.cursor
        self._loading = asyncio.create_task(self._show(self.draft)) if self.draft else None
        self._draw()

    async def _show(self, draft: Draft) -> None:
        try:
            self.view = view = await self._loader.view(draft, self._position)
        except SqlJuryError as error:
            self.view, self._trouble = None, str(error)
        else:
            picked, rival = view.title_of(view.picked), view.title_of(view.rival)
            self._diff.show_diff(view.diff, rival, f"{picked} (picked)")
            self._results.show_layout(view.layout, rival, picked)
            self._sql.top = 0
            if rival:
                self._results.to_difference(0)
        self._loading = None
        self._draw()

    def _draw(self) -> None:
        picked, rival = (self.view.picked, self.view.rival) if self.view else (None, None)
        self._sql.display, self._diff.display = bool(picked and not rival), bool(rival)
        self._results.display = bool(picked and picked.shown.result)
        for lines in (self._progress, self._question, self._candidates, self._warnings, self._sql):
            lines.redraw()
        self._share_height()
        if self.focused is None or not self.focused.display:
            self._candidates.focus()

    def _share_height(self) -> None:
        """Sets the panes' heights. The results take what is left, and yield to long SQL where they are short."""
        height = self.size.height
        room = height - 2
        for lines, part in ((self._question, 4), (self._candidates, 5), (self._warnings, 6)):
            lines.styles.height = taken = min(lines.wanted_height(), height // part)
            lines.can_focus = lines is self._candidates or lines.wanted_height() > taken
            room -= taken
        for_results = min(self._results.wanted_height(), room // 2) if self._results.display else 0
        for lines in (self._sql, self._diff):
            lines.styles.height = max(1, min(lines.wanted_height(), room - for_results))

    def _question_lines(self, width: int, dark: bool) -> list[Text]:
        if not self.draft:
            return [Text(), Text(_DONE)]
        draft, agreement = self.draft, Text("running…", "dim")
        if self.view:
            found = self.view.assessment.agreement
            tone, meaning = _AGREEMENTS[found]
            agreement = Text.assemble((str(found.label), f"bold {colour(tone, dark)}"), f": {meaning}")
        labels = [draft.difficulty or "no difficulty", draft.type, draft.status is Status.DEFERRED and "deferred"]
        facts = Text.assemble(agreement, plain("".join(f" · {label}" for label in labels if label), "dim"))
        lines = inset([plain(draft.question, "bold", lines=True), facts], width)
        return [*lines[:-1], *(plain(f" {line}") for line in self._trouble.split("\n"))] if self._trouble else lines

    def _candidate_lines(self, width: int, dark: bool) -> list[Text]:
        candidates = self.view.assessment.checked if self.view else ()
        groups = list(dict.fromkeys(checked.group for checked in candidates if checked.group is not None))
        names = min(width // 3, max((plain(_writers(checked)).cell_len for checked in candidates), default=0))
        lines = []
        for position, checked in enumerate(candidates):
            line = Text.assemble("▌" if position == self._candidates.cursor else " ", (f"{position + 1} ", "bold"))
            line += fitted(plain(_writers(checked)), names)
            if (result := checked.shown.result) and checked.group is not None:
                size = f"{counted(result.row_count, 'row')} × {counted(len(result.columns), 'column')}"
                letter = chr(ord("A") + groups.index(checked.group))
                line.append(f"  result {letter} · {size}{', in order' if checked.ordered else ''}")
            if kinds := dict.fromkeys(finding.kind for finding in checked.findings):
                line.append(f"  ! {', '.join(kinds)}", colour("warning", dark))
            lines.append(fitted(line, width))
        return lines

    def _warning_lines(self, width: int, dark: bool) -> list[Text]:
        findings = self.view.picked.findings if self.view and self.view.picked else ()
        return inset([Text.assemble(finding_text(f, dark), " ", plain(f.fix, "dim")) for f in findings], width)

    def _sql_lines(self, width: int, dark: bool) -> list[Text]:
        return [rule(Text("SQL"), width), *highlighted(self.view.diff, width, dark)] if self.view else []


class ReviewApp(KeyApp[None]):
    def __init__(self, review: ReviewQueue, checker: DraftChecker) -> None:
        super().__init__()
        self.queue = ReviewScreen(review, checker)

    def on_mount(self) -> None:
        self.push_screen(self.queue)
