"""Two runs: what changed, and a walk through the questions that were fixed and broken."""

from collections.abc import Sequence
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from sqljury.core.domain.inspection import Layout
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import joined, msg, tr
from sqljury.core.sqldiff.records import SqlDiff
from sqljury.core.tasks import jobs
from sqljury.core.workers.pool import Pool
from sqljury.sessions.catalog import unused_path
from sqljury.sessions.compare_runs.runs import Flip, RunComparison, compare_runs, overview, paired_models, view
from sqljury.sessions.compare_runs.sides import Side
from sqljury.sessions.reports import COMPARISON_FORMATS, FORMATS
from sqljury.sessions.reports.comparison import Report, export_comparison
from sqljury.sessions.scores.blocks import Table
from sqljury.sessions.session import Session
from sqljury.sessions.wording import provenance
from sqljury.tui.render.compare_runs import finding_lines, flip_line, reason_lines, run_lines
from sqljury.tui.render.scores import lay_out, paint
from sqljury.tui.render.text import fitted, plain, wrapped
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, KeyScreen, LatestLoader
from sqljury.tui.screens.base_app import KeyApp
from sqljury.tui.screens.dialogs import Choose, Option, ShowText
from sqljury.tui.screens.open_session import look
from sqljury.tui.widgets.lines import Lines
from sqljury.tui.widgets.look import FRAME, frame
from sqljury.tui.widgets.panes import ResultPanes, SqlPanes

_TALL = 36  # from this height on, the SQL and the results are both shown
_UNWRAPPED = 1000  # a width at which a table keeps to one line for each row


class _Flips(Lines):
    def __init__(self) -> None:
        super().__init__(cursor=True)
        self.flips: list[Flip] = []

    def count(self) -> int:
        return len(self.flips)

    def line(self, index: int) -> Text:
        return fitted(Text.assemble(self.pointer(index), flip_line(self.flips[index], self.dark)), self.width)


class _Overview(Lines):
    """The scores of every pair of models, a line for each."""

    def __init__(self) -> None:
        super().__init__(cursor=True)
        self.table = Table([], [])

    def header(self) -> Sequence[Text]:
        return [Text.assemble(" ", line) for line in self._drawn()[: -len(self.table.rows)]]

    def count(self) -> int:
        return len(self.table.rows)

    def line(self, index: int) -> Text:
        return Text.assemble(self.pointer(index), self._drawn()[index - len(self.table.rows)])

    def _drawn(self) -> list[Text]:
        return [paint(line, self.dark) for line in lay_out([self.table], _UNWRAPPED)] if self.table.rows else []


class CompareRunsScreen(KeyScreen[None]):
    DEFAULT_CSS = """
    CompareRunsScreen > #title { text-wrap: nowrap; text-overflow: ellipsis; }
    CompareRunsScreen > #findings, CompareRunsScreen > #reasons { height: auto; padding: 0 1; }
    CompareRunsScreen > #changed { height: 1fr; padding: 0 1; }
    """
    BINDINGS = [
        Binding("n", "walk(1)", tr("next"), show=False, tooltip=tr("The next fixed or broken question")),
        Binding("N", "walk(-1)", tr("previous"), show=False, tooltip=tr("The previous fixed or broken question")),
        Binding(
            "enter", "details", tr("details"), tooltip=tr("Open the pair, or read all that changed and both reasons")
        ),
        Binding("r", "results", tr("results"), tooltip=tr("Flip between the SQL and the results")),
        Binding(
            "g",
            "gold",
            tr("gold"),
            tooltip=tr("Hold the answer that failed against its gold, or against the other answer"),
        ),
        Binding("right,l", "turn(1)", tr("next model"), tooltip=tr("The next pair of models")),
        Binding("left,h", "turn(-1)", tr("previous model"), show=False, tooltip=tr("The previous pair of models")),
        Binding("m", "choose", tr("pair"), tooltip=tr("Choose a model from each run")),
        Binding(
            "escape", "back", tr("back"), tooltip=tr("Back to the overview of all models, or leave the comparison")
        ),
        Binding("E,ctrl+e", "export", tr("export"), tooltip=tr("Export the comparison to the current folder")),
        Binding("q", "dismiss(None)", tr("leave"), show=False, tooltip=tr("Leave the comparison")),
        keys.unhinted(keys.NEXT_PANE),
    ]

    def __init__(
        self, before: Session, after: Session, pool: Pool, pairs: Sequence[tuple[str, str]] = (), model: str = ""
    ) -> None:
        """With several pairs it opens on their overview, with the cursor on `model` or the one that changed most."""
        super().__init__()
        self._runs, self._pool = (before, after), pool
        self._sides = Side(before.path, before.state), Side(after.path, after.state)
        self._comparisons = compare_runs(before.state, after.state, pairs or paired_models(before.state, after.state))
        ranks = [(one.new_model == model, len(one.flips)) for one in self._comparisons]
        self._at = max(range(len(ranks)), key=ranks.__getitem__, default=0)
        self._gold, self._wants_results, self._in_overview = False, False, len(self._comparisons) > 1
        self.overview = _Overview()
        self._loading = LatestLoader(self._load)
        self._shown: tuple[object, ...] = ()
        self.list, self.sql, self.results = _Flips(), SqlPanes(framed=True), ResultPanes(framed=True)

    @property
    def compared(self) -> RunComparison | None:
        return self._comparisons[self._at] if self._comparisons else None

    @property
    def flip(self) -> Flip | None:
        return self.list.flips[self.list.cursor] if self.list.flips and not self._in_overview else None

    def compose(self) -> ComposeResult:
        yield from (Static(id="title", classes="title-bar"), self.overview, Static(id="findings"), self.list)
        yield from (Static(id="changed"), Static(id="reasons"), self.sql, self.results, KeyHints())

    def on_mount(self) -> None:
        self._pool.start(jobs.INSPECTING)
        self.app.theme_changed_signal.subscribe(self, lambda _: self.state_changed())
        self._show_overview(self._in_overview)
        if not self._comparisons:
            self.action_choose()

    def on_resize(self) -> None:
        self.state_changed()

    def on_lines_moved(self) -> None:
        if self._in_overview:
            self.action_turn(self.overview.cursor - self._at)
        else:
            self.state_changed()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        has_sql = self.flip is not None and all(run.state.has.golds for run in self._runs)
        if action == "turn":
            return len(self._comparisons) > 1
        return {"gold": has_sql, "results": has_sql and self.app.size.height < _TALL}.get(action, True)

    def action_walk(self, step: int) -> None:
        (self.overview if self._in_overview else self.list).action_move(step)

    def action_back(self) -> None:
        if self._in_overview or len(self._comparisons) < 2:
            self.dismiss(None)
        else:
            self._show_overview(True)

    def _show_overview(self, shown: bool) -> None:
        self._in_overview = shown
        self.action_turn(0)
        (self.overview if shown else self.list).focus()

    def action_export(self) -> None:
        def write(chosen: tuple[str, bool]) -> None:
            output = unused_path(Path.cwd(), f"{self._runs[1].path.stem}-compared", f".{chosen[0]}")
            export_comparison(Report(*self._sides, self._comparisons, chosen[1]), chosen[0], output)
            self.say(msg("Wrote {file}", file=output.name))

        options = [
            Option(
                (form, rows),
                msg("{form}, with values from the database's rows", form=FORMATS[form])
                if rows
                else msg("{form}, without values from the database's rows", form=FORMATS[form]),
            )
            for rows in (True, False)
            for form in COMPARISON_FORMATS
        ]
        if isinstance(self.app, KeyApp):
            self.app.ask(Choose(msg("Export to the current folder"), options), write)

    def action_turn(self, step: int) -> None:
        self._at = (self._at + step) % max(len(self._comparisons), 1)
        self.list.flips, self.list.cursor, self.list.top = self.compared.flips if self.compared else [], 0, 0
        self.state_changed()

    def action_gold(self) -> None:
        self._gold = not self._gold
        self.state_changed()

    def action_results(self) -> None:
        self._wants_results = not self._wants_results
        self.state_changed()

    def action_details(self) -> None:
        if self._in_overview and self.list.flips:
            self._show_overview(False)
        elif compared := self.compared:
            dark = self.app.current_theme.dark
            lines = [*run_lines(*self._sides), Text(), *finding_lines(compared, dark)]
            if flip := self.flip:
                lines += [Text(), flip_line(flip, dark), *reason_lines(compared, flip, dark)]
            self.app.push_screen(ShowText(compared.name, lines))

    def action_choose(self) -> None:
        self.run_worker(self._choose())

    async def _choose(self) -> None:
        pair = []
        titles = (
            tr("The model before, in {run}", run=self._runs[0].path.stem),
            tr("The model after, in {run}", run=self._runs[1].path.stem),
        )
        for title, run in zip(titles, self._runs, strict=True):
            options = [Option(model, model) for model in run.state.models]
            model = await self.app.push_screen_wait(Choose(title, options))
            if model is None:
                return
            pair.append(model)
        (chosen,) = compare_runs(self._runs[0].state, self._runs[1].state, [(pair[0], pair[1])])
        if chosen.name not in (names := [compared.name for compared in self._comparisons]):
            self._comparisons.append(chosen)
        self._at = [*names, chosen.name].index(chosen.name)
        self._show_overview(False)

    def state_changed(self) -> None:
        compared, flip, dark, height = self.compared, self.flip, self.app.current_theme.dark, self.app.size.height
        labels = dict.fromkeys(label for run in self._runs for label in provenance(run.state))
        top = joined(" · ", [msg("Two runs"), *labels, " → ".join(side.label for side in self._sides)])
        self.query_one("#title", Static).update(plain(f" {top}", "bold"))
        self.overview.display = self._in_overview
        self.query_one("#changed").display = self._in_overview and bool(self.list.flips)
        if self._in_overview and compared:
            self._show_all_models(compared)
        self._show_findings(height // 6 if flip else height // 4 if self._in_overview else height - 4)
        self._put("#reasons", [[line] for line in reason_lines(compared, flip, dark)] if compared and flip else [], 2)
        has_sql = self.check_action("gold", ())
        self.list.display = self.query_one("#reasons").display = flip is not None
        self.list.styles.height = FRAME + min(self.list.count(), max(height // 8, 1) if has_sql else height // 2)
        self.list.redraw()
        frame(self.list, msg("Changed verdicts"), f"{self.list.cursor + 1:,}/{self.list.count():,}")
        self.sql.display = has_sql and (height >= _TALL or not self._wants_results)
        self.results.display = has_sql and (height >= _TALL or self._wants_results)
        self.refresh_hints()
        if has_sql:
            self.run_worker(self._loading.request())

    def _show_all_models(self, compared: RunComparison) -> None:
        width, height = self.app.size
        self.overview.table, others = overview(self._runs[0].state, self._runs[1].state, self._comparisons)
        frame(self.overview, msg("All models"), joined(" ", [note.text for note in others]))
        self.overview.styles.height = FRAME + min(self.overview.count() + 1, height // 2 - FRAME)
        self.overview.redraw()
        self.overview.go_to(self._at)
        flips = [fitted(flip_line(one, self.app.current_theme.dark), width - 4) for one in compared.flips[:height]]
        changed = self.query_one("#changed", Static)
        frame(changed, msg("Changed verdicts"), msg("enter opens all {number}", number=f"{len(compared.flips):,}"))
        changed.update(Text("\n").join(flips))

    def _show_findings(self, room: int) -> None:
        if compared := self.compared:
            place = f"{self._at + 1}/{len(self._comparisons)}" if len(self._comparisons) > 1 else ""
            frame(self.query_one("#findings"), joined(" · ", [msg("Conclusion"), compared.name]), place)
            self._put("#findings", [finding_lines(compared, self.app.current_theme.dark)], room)
        else:
            self._put("#findings", [[plain(msg("No model is in both runs. m chooses a pair."))]], room)

    def _put(self, where: str, parts: list[list[Text]], room: int) -> None:
        """Each part gets `room` lines at most. Enter shows them whole."""
        width, lines, room = self.app.size.width - 2 - FRAME, [], max(room, 1)
        for part in parts:
            found = wrapped(part, width)
            if len(found) > room:
                found[room - 1 :] = [Text.assemble(fitted(found[room - 1], width - 8), (" (enter)", "dim"))]
            lines += found
        self.query_one(where, Static).update(Text("\n").join(lines))

    async def _load(self) -> None:
        if (wanted := (self.compared, self.flip, self._gold, self.results.display)) != self._shown:
            await self._show(*wanted)
            self._shown = wanted

    async def _show(self, compared: RunComparison | None, flip: Flip | None, gold: bool, rows: bool) -> None:
        if not compared or not flip:
            return
        self.results.show_layout(Layout(), tr("results"), "", "…")
        try:
            seen = view(*self._runs, compared, flip, gold=gold, rows=rows)
            diff = await look(self._pool, jobs.diff, seen.comparison, False)
        except SqlJuryError as error:
            self.sql.show_diff(SqlDiff(), "", "")
            self.say(error.message)
            return
        self.sql.show_diff(diff, seen.left, seen.right)
        self.sql.reveal_change()
        try:
            layout = await look(self._pool, jobs.layout, seen.comparison) if rows else Layout()
        except SqlJuryError as error:
            self.results.show_layout(Layout(), tr("results"), "", error.message)
        else:
            self.results.show_layout(layout, seen.left, seen.right, tr("no result"))
            self.results.to_difference(0)


class CompareRunsApp(KeyApp[None]):
    def __init__(self, before: Session, after: Session, pool: Pool, pairs: Sequence[tuple[str, str]] = ()) -> None:
        super().__init__()
        self._first = CompareRunsScreen(before, after, pool, pairs)

    def on_mount(self) -> None:
        self.push_screen(self._first, lambda _: self.exit())
