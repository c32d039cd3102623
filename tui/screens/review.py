"""The queue of drafts, in which a person decides what becomes gold."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, joined, msg, tr
from sqljury.sessions.wording import label_text
from sqljury.suites.building.assessment import CheckedQuery, DraftChecker
from sqljury.suites.building.drafts import Candidate, Draft, Status
from sqljury.suites.building.questions import DIFFICULTIES
from sqljury.suites.building.review import ReviewQueue
from sqljury.tui.render.drafts import candidate_lines, conclusion, progress_line, writers
from sqljury.tui.render.findings import finding_text
from sqljury.tui.render.sql import highlighted
from sqljury.tui.render.text import inset, key_hints, plain, rule
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, KeyScreen
from sqljury.tui.screens.base_app import KeyApp
from sqljury.tui.screens.dialogs import AskText, Choose, Dialog, Option, ShowText
from sqljury.tui.screens.draft_loader import DraftLoader, DraftView
from sqljury.tui.widgets.lines import Lines
from sqljury.tui.widgets.look import FRAME, TitleBar, frame
from sqljury.tui.widgets.panes import ResultPanes, SqlPanes

_SCRATCH = msg("Try a query of your own, beside the schema")
_TALL = 36  # lines from which the SQL of the remaining candidates has room too


class ReviewScreen(KeyScreen[None]):
    AUTO_FOCUS = "#candidates"
    BINDINGS = [
        Binding("enter", "choose", tr("accept as gold"), tooltip=tr("Accept the picked query, or open the line below")),
        Binding("enter", "finish", show=False),  # once no draft is left
        Binding(
            "a",
            "accept",
            tr("accept as gold"),
            show=False,
            tooltip=tr("Accept the picked query as this question's gold"),
        ),
        Binding("e,f2", "edit", tr("edit"), tooltip=tr("Edit the picked query, and run it again")),
        Binding("w,f3", "reword", tr("reword"), show=False, tooltip=tr("Reword the question")),
        Binding("x,delete", "reject", tr("reject"), tooltip=tr("Reject the question")),
        Binding("right,s", "defer", tr("defer"), tooltip=tr("Defer it to the end of the queue")),
        Binding("left,u", "undo", tr("undo"), tooltip=tr("Undo the last decision")),
        Binding("q", "app.quit", tr("finish"), tooltip=tr("Write the accepted drafts into the suite, and quit")),
        Binding(":,f5", "scratch", tr("query"), tooltip=str(_SCRATCH)),
        Binding("b,f6", "schema", tr("schema"), tooltip=tr("Browse the schema")),
        Binding("d,f4", "difficulty", tr("difficulty"), tooltip=tr("Set the difficulty")),
        keys.NEXT_DIFFERENCE,
        keys.PREVIOUS_DIFFERENCE,
        Binding("v", "row", tr("whole row"), tooltip=tr("Every cell of this row, whole")),
        keys.NEXT_PANE,
        Binding("1", "pick(0)", tr("pick"), show=False, key_display="1-9", tooltip=tr("Pick a candidate")),
        *(Binding(str(n), f"pick({n - 1})", show=False) for n in range(2, 10)),
    ]

    def __init__(self, review: ReviewQueue, checker: DraftChecker) -> None:
        super().__init__()
        self._review, self._loader, suite = review, DraftLoader(checker), checker.suite.id
        self._checker = checker
        self.draft: Draft | None = None
        self.view: DraftView | None = None
        self._loading: asyncio.Task[None] | None = None
        self._trouble = ""
        self._position = 0  # of the candidate that is shown, or about to be
        self._progress = TitleBar(lambda width, _: [progress_line(suite, review.counts, width)], id="progress")
        self._question = Lines(self._question_lines)
        self._candidates = Lines(self._candidate_lines, cursor=True, id="candidates")
        self._others = Lines(self._other_lines)
        self._sql, self._diff, self._results = Lines(self._sql_lines), SqlPanes(framed=True), ResultPanes(framed=True)
        frame(self._candidates, msg("Candidates"), msg("the same letter is the same result"))
        self._results.border_subtitle = key_hints(("v", msg("full values")))  # enter accepts here
        frame(self._others, msg("The other candidates"))

    def compose(self) -> ComposeResult:
        yield from (self._progress, self._question, self._candidates)
        yield from (self._sql, self._diff, self._others, self._results, KeyHints())

    def on_mount(self) -> None:
        self._go_on()

    def on_unmount(self) -> None:
        self._loader.prepare([])

    def on_resize(self) -> None:
        self.call_after_refresh(self._share_height)

    def on_lines_moved(self) -> None:
        if self.view and not self._is_on_menu and self._candidates.cursor != self._position:
            self._load()

    def on_lines_chosen(self, event: Lines.Chosen) -> None:
        event.stop()  # a click must not accept a gold

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.draft is not None or action in ("undo", "help", "app.quit", "finish")

    def action_pick(self, position: int) -> None:
        if position < len(self._checked):
            self._candidates.go_to(position)

    def action_accept(self) -> None:
        draft, picked = self.draft, self.view and self.view.picked
        # Only what is on the screen can be accepted, however fast the keys come.
        if self._checked and self._is_on_menu:
            self.say(msg("Pick a candidate first."))
        elif not draft or not self.view or self._loading or self._candidates.cursor != self._position:
            self.say(self._trouble or msg("Its SQL is still running."))
        elif not picked or picked.group is None:
            self.say(msg("Only a query that runs can be gold. Edit it with e."))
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
                self.say(msg("There is nothing to undo."))
        except SqlJuryError as error:
            self.say(error.message)

    def action_choose(self) -> None:
        """Accepts the candidate under the cursor or, on the line below them, offers every other action."""
        if self._is_on_menu:
            self._offer_actions()
        else:
            self.action_accept()

    def action_finish(self) -> None:
        self.app.simulate_key("q")

    def action_edit(self, position: int | None = None) -> None:
        def edited(sql: str | None) -> None:
            if sql and not (picked and sql == picked.sql):
                self._decide(self._review.edit, sql, picked, stay=True)

        picked = self._candidate(position)
        self._open_editor(picked, edited)

    def action_scratch(self) -> None:
        self._open_editor(self._candidate(None), None)

    def action_schema(self) -> None:
        self._open_editor(None, None, browse=True)

    def action_reword(self) -> None:
        if self.draft:
            self._amend(AskText(msg("Question"), self.draft.question), self._review.reword, self.draft.question)

    def action_difficulty(self) -> None:
        options = [Option(label, label_text(label), str(number)) for number, label in enumerate(DIFFICULTIES, 1)]
        self._amend(Choose(msg("Difficulty"), options), self._review.set_difficulty)

    def action_difference(self, step: int) -> None:
        if not self.view or not self.view.rival or not self._results.to_difference(step):
            self.say(msg("No row differs."))

    def action_row(self) -> None:
        if self.view and (row := self._results.current_row()):
            self.app.push_screen(ShowText(msg("Row"), row))

    @property
    def _checked(self) -> Sequence[CheckedQuery]:
        return self.view.assessment.checked if self.view else ()

    @property
    def _is_on_menu(self) -> bool:
        return bool(self.view or self._trouble) and self._candidates.cursor >= len(self._checked)

    def _candidate(self, position: int | None) -> Candidate | None:
        if self._checked:
            return self._checked[self._position if position is None else position].candidate
        return next(iter(self.draft.candidates), None) if self.draft else None

    def _open_editor(
        self, candidate: Candidate | None, save: Callable[[str | None], None] | None, *, browse: bool = False
    ) -> None:
        from sqljury.tui.screens.editor.screen import SqlEditor

        if draft := self.draft:
            database, sql = self._checker.database(draft), candidate.sql if candidate else ""
            self.app.push_screen(SqlEditor(draft.question, database, sql, saves=bool(save), browse=browse), save)

    def _offer_actions(self) -> None:
        options: list[Option[Callable[[], object]]] = [
            Option(partial(self.action_edit, at), msg("Edit {number}: {who}", number=at + 1, who=writers(checked)))
            for at, checked in enumerate(self._checked)
        ]
        options = options or [Option(self.action_edit, msg("Write the SQL"))]
        options += [
            Option(self.action_scratch, _SCRATCH),
            Option(self.action_reword, msg("Reword the question")),
            Option(self.action_difficulty, msg("Set the difficulty")),
            Option(self.action_reject, msg("Reject the question")),
            Option(partial(self.call_later, self.app.simulate_key, "q"), msg("Finish, and write the accepted drafts")),
        ]
        self.app.push_screen(Choose(msg("What next?"), options), lambda action: action() if action else None)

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
            self._diff.show_diff(view.diff, rival, tr("{name} (picked)", name=picked))
            frame(self._sql, f"SQL · {picked}")
            self._results.show_layout(view.layout, rival, picked)
            self._sql.top = 0
            if rival:
                self._results.to_difference(0)
        self._loading = None
        self._draw()

    def _draw(self) -> None:
        picked, rival = (self.view.picked, self.view.rival) if self.view else (None, None)
        self._sql.display, self._diff.display = bool(picked and not rival), bool(rival)
        self._candidates.display = self.draft is not None
        self._frame_question()
        self.refresh_hints()
        self._results.display = bool(picked and picked.shown.result)
        for lines in (self._progress, self._question, self._candidates, self._others, self._sql):
            lines.redraw()
        self._share_height()
        if self.draft and (self.focused is None or not self.focused.display):
            self._candidates.focus()

    def _share_height(self) -> None:
        """Sets the panes' heights. The results take what is left, and yield to long SQL where they are short."""
        height = self.size.height
        room = height - 2
        self._others.display = bool(self.view and self.view.others) and height >= _TALL
        for lines, part in ((self._question, 3), (self._candidates, 3), (self._others, 4)):
            if lines.display:
                lines.styles.height = taken = min(lines.wanted_height() + FRAME, height // part)
                lines.can_focus = lines is self._candidates or lines.wanted_height() + FRAME > taken
                room -= taken
        for_results = min(self._results.wanted_height() + FRAME, room // 2) if self._results.display else 0
        for lines in (self._sql, self._diff):
            lines.styles.height = max(3, min(lines.wanted_height() + FRAME, room - for_results))

    def _frame_question(self) -> None:
        labels: list[Words] = []
        if draft := self.draft:
            labels = [label_text(draft.difficulty) or msg("no difficulty"), label_text(draft.type)]
            labels += [msg("deferred")] if draft.status is Status.DEFERRED else []
        frame(self._question, msg("Question"), joined(" · ", labels))

    def _question_lines(self, width: int, dark: bool) -> list[Text]:
        if not self.draft:
            return inset([plain(msg("Every draft is reviewed. enter writes the accepted ones into the suite."))], width)
        lines = [plain(self.draft.question, "bold", lines=True)]
        if self.view:
            lines.append(conclusion(self.view.assessment, dark))
            findings = self.view.picked.findings if self.view.picked else ()
            lines += [Text.assemble(finding_text(one, dark), " ", plain(one.fix, "dim")) for one in findings]
        else:
            lines.append(plain(self._trouble, lines=True) if self._trouble else plain(msg("Running…"), "dim"))
        return inset(lines, width, 2)

    def _candidate_lines(self, width: int, dark: bool) -> list[Text]:
        lines = candidate_lines(self._checked, width - 1, dark)
        if self.view or self._trouble:
            lines.append(plain(msg("… Something else: edit, try a query, reword, reject or finish"), "dim"))
        return [Text(self._candidates.pointer(at)) + line for at, line in enumerate(lines)]

    def _sql_lines(self, width: int, dark: bool) -> list[Text]:
        return highlighted(self.view.diff, width, dark) if self.view else []

    def _other_lines(self, width: int, dark: bool) -> list[Text]:
        lines: list[Text] = []
        for checked, diff in self.view.others if self.view else ():
            title = self.view.title_of(checked) if self.view else ""
            lines += [rule(plain(title, "bold"), width), *highlighted(diff, width, dark)]
        return lines


class ReviewApp(KeyApp[None]):
    def __init__(self, review: ReviewQueue, checker: DraftChecker) -> None:
        super().__init__()
        self.queue = ReviewScreen(review, checker)

    def on_mount(self) -> None:
        self.push_screen(self.queue)
