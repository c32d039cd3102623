"""One suite: its questions, the ways to add more, and the way to a run."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical

from sqljury.core.config.profiles import load_config
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, joined, msg, plural, tr
from sqljury.core.tasks.jobs import in_worker
from sqljury.core.workers.pool import Pool
from sqljury.sessions.run.start import RunOptions, described, prepare
from sqljury.suites.building.assessment import DraftChecker
from sqljury.suites.building.by_hand import add_questions, change_gold, change_zone, remove_question, reword
from sqljury.suites.building.drafts import Candidate, Draft, DraftFile, Status
from sqljury.suites.building.review import ReviewQueue
from sqljury.suites.checks.deleted_rows import counts_deleted_rows
from sqljury.suites.checks.gold import UNASKED_ORDER, Finding
from sqljury.suites.checks.repeats import question_key
from sqljury.suites.checks.suite import check_suite
from sqljury.suites.format.load import load_suite
from sqljury.suites.importers.sheet import sheet_cases
from sqljury.suites.sources import DatabaseChoice, chosen_sources
from sqljury.tui.render.findings import finding_text
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import inset, plain
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, KeyScreen
from sqljury.tui.screens.building.models import ChooseModels
from sqljury.tui.screens.building.pick_path import PickPath
from sqljury.tui.screens.building.setup import ABOUT_ZONE, ask_zone
from sqljury.tui.screens.building.starting import draft, start_run
from sqljury.tui.screens.building.wizard import Wizard
from sqljury.tui.screens.dialogs import AskText, Choose, EditText, Option, ShowText
from sqljury.tui.screens.open_session import SessionsApp
from sqljury.tui.screens.review import ReviewScreen
from sqljury.tui.screens.typed_run import OPTIONS_HINT, typed_run
from sqljury.tui.widgets.lines import Lines
from sqljury.tui.widgets.look import frame, named_title_bar
from sqljury.tui.widgets.menu import Item, Menu

_SHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".json", ".jsonl")
_SHEET_HINT = msg("It needs a column of questions and one of SQL, headed question and SQL, or 質問 and 正解SQL.")
_DRAFTS = (5, 10, 20, 50)


class _Review(ReviewScreen):
    BINDINGS = [Binding("q,escape", "dismiss", tr("finish"), tooltip=tr("Add the accepted drafts to the suite"))]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "dismiss" or bool(super().check_action(action, parameters))


class SuiteScreen(KeyScreen[None]):
    DEFAULT_CSS = """
    SuiteScreen #about { height: 6; }
    SuiteScreen.wide #panes { layout: horizontal; }
    SuiteScreen.wide #about { width: 1fr; height: 1fr; }
    """
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (140, "wide")]
    AUTO_FOCUS = "#steps"
    BINDINGS = [
        Binding("enter", "choose", tr("choose"), tooltip=tr("Take this step, or edit this question's gold")),
        Binding("f5", "run", tr("run it"), tooltip=tr("Choose models, see the cost and run the suite")),
        Binding("f2", "reword", tr("reword"), tooltip=tr("Reword the question")),
        Binding("delete", "remove", tr("delete it"), tooltip=tr("Delete this question from the suite's file")),
        keys.NEXT_PANE,
        Binding("escape,q", "dismiss", tr("home"), tooltip=tr("Back to the home screen")),
    ]

    def __init__(self, app: SessionsApp, name: str, suite: Suite, ticked: list[str]) -> None:
        super().__init__()
        self._jury, self._given, self._suite, self._ticked = app, name, suite, ticked
        self._wizard, self._pool = Wizard(app, self), Pool(1)
        self._is_editable = suite.has.golds and not suite.builtin and bool(suite.sources)
        self._drafts = 0  # that wait for review, or for being written
        self._findings: list[Finding] | None = None  # None until the suite as it is now has been checked
        self._menu, self._questions = Menu(self._step_items, id="steps"), Menu(self._question_items, id="questions")
        self._about = Lines(self._about_lines, id="about")
        self._shown = self._menu

    def compose(self) -> ComposeResult:
        yield named_title_bar(self._suite.id, "" if self._suite.builtin else self._given)
        with Container(id="panes"):
            yield Vertical(self._menu, self._questions)
            yield self._about
        yield KeyHints()

    def on_mount(self) -> None:
        frame(self._menu, msg("What to do"))
        frame(self._about, msg("Details"))
        with self._jury.reporting():
            self._show()
        if self._suite.cases:
            self._menu.go_to(len(self._menu.items))

    def on_unmount(self) -> None:
        self._pool.close()

    def on_lines_moved(self) -> None:
        self._shown = self.focused if isinstance(self.focused, Menu) else self._shown
        self._about.top = 0
        self._about.redraw()

    def on_descendant_focus(self) -> None:
        self.refresh_hints()

    def action_choose(self) -> None:
        if isinstance(self.focused, Menu):
            self.focused.choose()

    def action_run(self) -> None:
        self._wizard.start(self._run())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_on_question = self._is_editable and self.focused is self._questions and bool(self._suite.cases)
        return is_on_question or action not in ("reword", "remove")

    def action_reword(self) -> None:
        self._wizard.start(self._reword(self._suite.cases[self._questions.cursor]))

    def action_remove(self) -> None:
        self._wizard.start(self._remove(self._suite.cases[self._questions.cursor]))

    def _show(self) -> None:
        drafts = DraftFile(self._suite).drafts.values() if self._is_editable else ()
        self._drafts = sum(one.waits or one.status is Status.ACCEPTED for one in drafts)
        self._menu.reload()
        self._menu.styles.height = len(self._menu.items) + 2
        self._questions.reload()
        frame(
            self._questions, msg("Questions"), plural(len(self._suite.cases), "{count} question", "{count} questions")
        )

    def _step_items(self) -> list[Item]:
        def step(
            label: Words, note: Words | Text, take: Callable[[], Coroutine[Any, Any, object]], about: Words
        ) -> Item:
            return Item(label, note, lambda: self._wizard.start(take()), about)

        items = []
        if self._is_editable:
            write = msg("Type a question, then the SQL that answers it rightly. The SQL is run before it is kept.")
            drafts = msg("Models propose questions and write SQL. You review each before it becomes a gold.")
            items += [
                step(_numbered("1", msg("Write a question")), msg("with its gold"), self._write, write),
                step(_numbered(" ", msg("Import a sheet")), msg("CSV or Excel"), self._import, _SHEET_HINT),
                step(_numbered(" ", msg("Have models draft some")), msg("for you to review"), self._draft, drafts),
            ]
            if self._drafts:
                waiting = plural(self._drafts, "{count} waits", "{count} wait")
                about = msg("Accept the drafts whose SQL is right. Only those join the suite.")
                items.append(step(_numbered(" ", msg("Review the drafts")), waiting, self._review, about))
            check = msg("Runs every gold, and finds those that a score should not rest on.")
            items.append(step(_numbered("2", msg("Check the golds")), self._check_note(), self._check, check))
            items.append(step(_numbered(" ", msg("Change the time zone")), self._zone, self._change_zone, ABOUT_ZONE))
        about = msg("Choose models, see the cost, and run. In the grid that opens, E exports the report.")
        label = _numbered("3", msg("Run it")) if self._is_editable else _numbered("▶", msg("Run it"))
        note = msg("choose models and see the cost") if self._suite.cases else msg("once it has a question")
        return [*items, step(label, note, self._run, about)]

    @property
    def _zone(self) -> str:
        return next(iter(self._suite.sources.values())).timezone

    def _check_note(self) -> Words | Text:
        if self._findings is None:
            return msg("not checked yet")
        dark = self.app.current_theme.dark
        if faults := len(self._findings):
            return plain(plural(faults, "! {count} finding", "! {count} findings"), colour("warning", dark))
        return plain(msg("✓ nothing is wrong"), colour("good", dark))

    def _question_items(self) -> list[Item]:
        flagged = {finding.case for finding in self._findings or ()}
        items = []
        for case in self._suite.cases:
            label = f"{case.id} !" if case.id in flagged else case.id
            items.append(Item(label, plain(case.question), partial(self._edit_gold, case)))
        return items or [Item(msg("No question yet. Add some with step 1."))]

    def _about_lines(self, width: int, dark: bool) -> list[Text]:
        if self._shown is self._menu or not self._suite.cases:
            notes = [plain(line, "dim") for line in self._suite.context.notes.splitlines()]
            told = [Text(), plain(msg("What models are told, and the golds must follow"), "bold")] if notes else []
            return inset([plain(self._menu.about), *told, *notes], width)
        case = self._suite.cases[self._questions.cursor]
        findings = [finding for finding in self._findings or () if finding.case == case.id]
        golds = [plain(line) for sql in case.queries[:1] for line in sql.splitlines()]
        return inset([*self._finding_lines(findings), plain(case.question, "bold"), *golds], width)

    def _finding_lines(self, findings: list[Finding]) -> list[Text]:
        lines = []
        for finding in findings:
            place = plain(f"{finding.case}  " if finding.case else "", "bold")
            cause = Text.assemble(place, finding_text(finding, self.app.current_theme.dark))
            lines += [cause, plain(finding.fix, "dim"), Text()]
        return lines

    async def _reload(self) -> None:
        """Reads the file again, which the user may also have edited elsewhere."""
        suite = await asyncio.to_thread(load_suite, self._given)
        if suite != self._suite:
            self._suite, self._findings = suite, None
        self._show()

    async def _checker(self) -> DraftChecker:
        with self._wizard.waiting(msg("Opening the database…")):
            await self._reload()
            sources = chosen_sources(self._suite.sources, DatabaseChoice(), load_config(None))
            return DraftChecker(self._suite, await asyncio.to_thread(described, sources, self._pool), self._pool)

    async def _ask_question(self, title: Words, was: str = "") -> str | None:
        others = {question_key(case.question) for case in self._suite.cases} - {question_key(was)}

        def is_new(text: str) -> tuple[Words, bool]:
            is_asked = question_key(text) in others
            return msg("The suite already asks this.") if is_asked else "", not is_asked

        hint = msg("Word it as someone in your business would ask it.")
        return await self._wizard.ask(AskText(title, was, hint, is_new))

    async def _reword(self, case: Case) -> None:
        if "\n" in case.question:  # a field of one line would join them
            question = await self._wizard.ask(EditText(msg("Question"), case.question))
        else:
            question = await self._ask_question(msg("Question"), case.question)
        if question and question != case.question:
            reword(self._suite, case, question)
            await self._reload()

    async def _remove(self, case: Case) -> None:
        lines = [plain(case.question, "bold", lines=True), *(plain(sql, lines=True) for sql in case.queries)]
        title = msg("Delete {id} and its gold? This cannot be undone", id=case.id)
        if await self._wizard.ask(ShowText(title, lines, confirm=msg("delete it"))):
            await self._reload()
            if case not in self._suite.cases:
                raise SqlJuryError(msg("{id}: question was also changed in the file", id=case.id))
            remove_question(self._suite, case)
            await self._reload()

    async def _write(self) -> None:
        checker = await self._checker()
        if question := await self._ask_question(msg("A new question")):
            case = Case("", question, database=next(iter(self._suite.sources)))
            if sql := await self._working_sql(checker, case, ""):
                await self._add([Case("", question, (sql,))])

    def _edit_gold(self, case: Case) -> None:
        async def edit() -> None:
            if sql := await self._working_sql(await self._checker(), case, case.queries[0]):
                change_gold(self._suite, case, sql)
                await self._reload()

        if self._is_editable and case.queries and case.queries[0] == case.golds[0]:
            self._wizard.start(edit())

    async def _working_sql(self, checker: DraftChecker, case: Case, sql: str) -> str | None:
        """Opens the editor until the SQL runs and the user has seen what `check` finds in it, or gives up."""
        from sqljury.tui.screens.editor.screen import SqlEditor

        edited: str | None = sql
        database = checker.database(Draft("", case.question, case.database))
        while edited := await self._wizard.ask(SqlEditor(case.question, database, edited or "", unsaved=edited != sql)):
            one = Draft("", case.question, case.database, edit=Candidate(edited, (), edited=True))
            with self._wizard.waiting(msg("Running the SQL…")):
                checked = (await checker.assess(one)).checked[0]
                notes = self._suite.context.notes
                deleted = await in_worker(self._pool, counts_deleted_rows, [edited], checker.database(one), notes)
            if not (findings := [*checked.findings, *deleted.get(edited, ())]):
                return edited
            keep = "" if checked.group is None else msg("keep it all the same")
            if await self._wizard.ask(
                ShowText(case.question, self._finding_lines(findings), confirm=keep, back=msg("mend the SQL"))
            ):
                return edited
        return None

    async def _add(self, cases: list[Case]) -> None:
        await self._reload()
        added = add_questions(self._suite, cases)
        await self._reload()
        self.say(plural(len(added), "Added {count} question.", "Added {count} questions."))
        if repeated := len(cases) - len(added):
            self._jury.warn(plural(repeated, "{count} was in the suite already.", "{count} were in the suite already."))

    async def _import(self) -> None:
        if path := await self._wizard.ask(PickPath(msg("A sheet of questions"), _SHEET_HINT, _SHEETS)):
            location = next(iter(self._suite.sources.values())).location
            imported = await asyncio.to_thread(sheet_cases, Path(path), location, None, None, {})
            await self._add([one if "id" in imported.columns else replace(one, id="") for one in imported.cases])
            if notes := [plain(note) for note in (*imported.left_out, *imported.warnings)]:
                await self._wizard.ask(ShowText(msg("Rows that were left out"), notes))

    async def _draft(self) -> None:
        title = msg("Models to draft with. Two show where a question is in doubt")
        if not (models := await self._wizard.ask(ChooseModels(self._jury, title, self._ticked))):
            return
        options = [Option(count, plural(count, "{count} question", "{count} questions")) for count in _DRAFTS]
        if count := await self._wizard.ask(Choose(msg("How many should they draft?"), options)):
            before = self._drafts
            try:
                await draft(self._wizard, await self._checker(), models, count)
            finally:
                self._show()
            if self._drafts > before:
                await self._review()

    async def _review(self) -> None:
        checker = await self._checker()
        review = ReviewQueue(self._suite, DraftFile(self._suite))
        if review.queue:
            await self._wizard.ask(_Review(review, checker))
        added = review.finish()
        await self._reload()
        self.say(plural(len(added), "Added {count} question.", "Added {count} questions."))

    async def _check(self, confirm: Words = "") -> bool:
        """Shows the findings, and returns whether to go on. With `confirm`, advice on order is left out."""
        checker = await self._checker()
        if not self._suite.cases:
            raise SqlJuryError(msg("No question yet. Add some with step 1."))
        with self._wizard.waiting(msg("Running every gold…")):
            self._findings = await asyncio.to_thread(check_suite, self._suite, checker.databases, self._pool)
        self._show()
        if not (shown := [finding for finding in self._findings if not (confirm and finding.kind == UNASKED_ORDER)]):
            return True
        lines = self._finding_lines(shown)
        lines.append(plain(msg("To edit a gold, choose its question. The time zone is under step 2."), "bold"))
        return bool(await self._wizard.ask(ShowText(msg("What the check found"), lines, confirm=confirm)))

    async def _change_zone(self) -> None:
        await self._reload()
        if (zone := await self._wizard.ask(ask_zone(self._zone))) and zone != self._zone:
            change_zone(self._suite, zone)
            await self._reload()

    async def _run(self) -> None:
        await self._reload()
        # Each gold on a server may be slow or billed, so there the check waits to be asked for.
        is_local = not any(source.is_url for source in self._suite.sources.values())
        is_due = self._is_editable and is_local and self._findings is None
        if (is_due or not self._suite.cases) and not await self._check(msg("run it all the same")):
            return
        wants_to_type: list[bool] = []
        title = msg("Models to run on {suite}", suite=self._suite.id)
        dialog = ChooseModels(self._jury, title, self._ticked, partial(wants_to_type.append, True))
        if models := await self._wizard.ask(dialog):
            await start_run(self._wizard, partial(prepare, RunOptions(self._given, list(models), profiles=models)))
        elif wants_to_type:
            await self._run_typed(title)

    async def _run_typed(self, title: Words) -> None:
        kinds = msg("Separate them by spaces: a litellm model, MODEL@URL, a file of predictions, or a profile.")
        typed: str | None = ""
        while typed := await self._wizard.ask(AskText(title, typed or "", joined("\n", [kinds, OPTIONS_HINT]))):
            with self._jury.reporting():
                await start_run(self._wizard, partial(prepare, typed_run(self._given, typed)))
                return


def _numbered(number: str, label: Words) -> Words:
    return joined(" ", [number, label])
