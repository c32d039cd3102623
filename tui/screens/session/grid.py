"""The first screen of a session: every question by every model, and the reason for the answer under the cursor.

Its actions import the screens that they open, so that the grid is drawn first.
"""

import gc
from collections import Counter
from functools import lru_cache, partial
from importlib import import_module
from pathlib import Path

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container

from sqljury.core.domain.model import OWN, ModelKind
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, joined, msg, plural, tr
from sqljury.core.tasks import jobs
from sqljury.sessions.catalog import stored_paths
from sqljury.sessions.doubts import gold_doubt
from sqljury.sessions.filter import ANSWER_KEYS, MODEL_KEYS, NONE, QUESTION_KEYS, STATES, Filter, term
from sqljury.sessions.run.asking import missing, unreachable
from sqljury.sessions.run.runner import AskFor, Runner
from sqljury.sessions.session import Session
from sqljury.sessions.summaries import summaries
from sqljury.sessions.wording import dollars, spent, title
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, plain, progress_bar
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints
from sqljury.tui.screens.dialogs import AskText, Choose, Option
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.screens.session.answer import AnswerScreen
from sqljury.tui.screens.session.ask_live import ask_live
from sqljury.tui.screens.session.preview import Preview
from sqljury.tui.widgets.grid import Grid
from sqljury.tui.widgets.look import TitleBar

_BAR_CELLS = 12
_MOST_OFFERED = 30  # sessions to compare with
_SECONDS_BEFORE_WARMING = 0.05
_FILTER_HINT = joined(
    "\n",
    [
        msg("Words search questions and SQL. A leading - excludes."),
        " ".join(f"{key}:" for key in ("model", *ANSWER_KEYS, *QUESTION_KEYS, *MODEL_KEYS) if key != "is"),
        f"is:{'|'.join(STATES)}",
    ],
)
_WIDE = 150  # from this width on, the answer is previewed beside the grid


class GridScreen(AnswerScreen):
    DEFAULT_CSS = """
    GridScreen #panes { layout: vertical; }
    GridScreen.wide #panes { layout: horizontal; }
    GridScreen.wide Grid { width: 11fr; height: 100%; }
    """
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (_WIDE, "wide")]
    AUTO_FOCUS = "Grid"
    BINDINGS = [
        keys.OPEN,
        keys.NEXT_FAILURE.with_key("n,tab,ctrl+down"),
        keys.PREVIOUS_FAILURE.with_key("N,shift+tab,ctrl+up"),
        Binding(
            "/,ctrl+f",
            "filter",
            tr("filter"),
            tooltip=tr("Filter by words and by terms such as is:fail or tag:finance"),
        ),
        Binding("x", "flip", tr("EX"), tooltip=tr("Flip the grid between custom EX and EX")),
        Binding("s,ctrl+s", "scores", tr("scores"), tooltip=tr("Scores, breakdowns and whether models really differ")),
        Binding(
            "i,I", "improve", tr("improve"), tooltip=tr("Turn the failures into lessons for the context, and try them")
        ),
        Binding("L", "relabel", tr("relabel"), tooltip=tr("Each difficulty beside its observed pass rate")),
        Binding("f", "pick_filter", tr("pick a filter"), show=False, tooltip=tr("Choose a filter from a list")),
        Binding("S", "sort", tr("sort"), show=False, tooltip=tr("Sort the questions")),
        Binding(
            "r", "ask_again", tr("retry"), show=False, tooltip=tr("Ask for what is missing, unreachable or held back")
        ),
        Binding("+", "ask_live", tr("ask live"), show=False, tooltip=tr("Put a new question to all the models")),
        keys.unhinted(keys.DIAGNOSE),
        keys.unhinted(keys.WRITE_BACK),
        Binding("E,ctrl+e", "export", tr("export"), show=False, tooltip=tr("Export a report to the current folder")),
        Binding("c", "compare", tr("compare"), show=False, tooltip=tr("Compare this run with another")),
        keys.unhinted(keys.HISTORY),
        keys.unhinted(keys.NAME),
        Binding("P", "replay", tr("replay"), show=False, tooltip=tr("Replay this run")),
        Binding(">", "speed(2)", tr("faster"), show=False, tooltip=tr("Replay faster")),
        Binding("<", "speed(0.5)", tr("slower"), show=False, tooltip=tr("Replay slower")),
        Binding("escape", "back", tr("clear"), show=False, tooltip=tr("Clear the filter")),
        Binding("q", "dismiss", tr("quit"), show=False, tooltip=tr("Leave the session. Everything is saved already")),
    ]

    def __init__(self, opened: OpenSession) -> None:
        super().__init__(opened)
        self._grid = Grid(self.selection)
        self._title, self._preview = TitleBar(self._title_lines), Preview(opened)
        self._latest_notes = lru_cache(maxsize=1)(self._notes)
        self._counted, self._drawn = (self.state.position, self.selection.strict), self._status()

    def compose(self) -> ComposeResult:
        yield from (self._title, Container(self._grid, self._preview, id="panes"), KeyHints())

    def on_mount(self) -> None:
        self.call_after_refresh(self.set_timer, _SECONDS_BEFORE_WARMING, self._warm_up)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "speed":
            return self.opened.replay_speed is not None
        needs = {"flip": self.state.has.golds, "ask_live": self.state.has.golds, "diagnose": self.state.has.diagnoses}
        needs["improve"] = self.state.has.diagnoses and self.opened.replay_speed is None
        return needs.get(action, True) and super().check_action(action, parameters)

    def state_changed(self) -> None:
        if self._counted != (now := (self.state.position, self.selection.strict)):
            self._counted = now
            self._grid.recount()
        if self._drawn != self._status():
            self._drawn = self._status()
            self._title.redraw()
        self.selection_moved()

    def selection_moved(self) -> None:
        self._grid.follow()
        self._preview.follow()
        self.refresh_hints()

    def on_resize(self) -> None:
        self.call_after_refresh(self.selection_moved)

    def on_lines_moved(self) -> None:
        self.selection.go_to(self._grid.cursor)
        self.selection_moved()

    def action_open(self) -> None:
        from sqljury.tui.screens.session.case import open_case

        open_case(self.opened)

    def action_flip(self) -> None:
        self.selection.strict = not self.selection.strict
        self.state_changed()

    def action_back(self) -> None:
        self.apply_filter("")

    def apply_filter(self, text: str) -> None:
        self.selection.set_filter(text)
        self.state_changed()

    def action_filter(self) -> None:
        def check(text: str) -> tuple[Words, bool]:
            try:
                count = sum(map(Filter(self.state, text).shows, self.state.rows.values()))
            except SqlJuryError as error:
                return error.message, False
            return plural(count, "{count} question", "{count} questions"), True

        self.opened.app.ask(AskText(msg("Filter"), self.selection.filter.text, _FILTER_HINT, check), self.apply_filter)

    def action_pick_filter(self) -> None:
        """Offers terms that each narrow the filter that is in force."""
        state, rows, models = self.state, self.selection.rows, self.selection.models
        terms = {term("is", name): meaning for name, meaning in STATES.items()}
        terms |= {term("model", model): "" for model in models if len(models) > 1}
        for key in ("outcome", "rule", "cause"):
            found = Counter(value for row in rows for model in models for value in ANSWER_KEYS[key](row, model))
            terms |= {
                term(key, value): plural(count, "{count} answer", "{count} answers")
                for value, count in found.most_common()
            }
        for key in ("difficulty", "type", "tag"):
            found = Counter(value for row in rows for value in QUESTION_KEYS[key](state, row) if value != NONE)
            terms |= {
                term(key, value): plural(count, "{count} question", "{count} questions")
                for value, count in found.most_common()
            }
        options = [
            Option(f"{self.selection.filter.text} {text}", f"{text}{' ' * (28 - cell_len(text))} {note}")
            for text, note in terms.items()
        ]
        self.opened.app.ask(Choose(msg("Narrow the grid to"), options), self.apply_filter)

    def action_sort(self) -> None:
        options = [Option(position, order.label) for position, order in enumerate(self.selection.orders())]
        self.opened.app.ask(Choose(msg("Sort by"), options), self.selection.set_order)

    def action_scores(self) -> None:
        from sqljury.tui.screens.scores.screen import ScoresScreen

        self.opened.app.ask(ScoresScreen(self.opened), self.apply_filter)

    def action_improve(self) -> None:
        from sqljury.tui.screens.session.improve import ImproveScreen

        if self.opened.runner.asking:
            self.say(msg("Lessons can be found once the models have answered."))
            return
        column = self.state.columns[self.selection.model]
        context = None if column.profile.kind is ModelKind.PREDICTIONS else column.context or OWN
        self.app.push_screen(ImproveScreen(self.opened, context), lambda _: self.state_changed())

    def action_relabel(self) -> None:
        from sqljury.tui.screens.session.relabel import RelabelScreen

        self.app.push_screen(RelabelScreen(self.opened))

    def action_ask_again(self) -> None:
        if missing(self.state) and not self.opened.runner.asking:
            self.opened.run(AskFor("missing"))
        else:
            self.say(msg("Asking again.") if unreachable(self.state) else msg("No answer is unreachable."))
            self.opened.run(AskFor("unreachable"))

    def action_diagnose(self) -> None:
        self.opened.diagnose_all()

    def action_export(self) -> None:
        from sqljury.tui.screens.export import export_session

        export_session(self.opened)

    def action_ask_live(self) -> None:
        ask_live(self.opened, self.row.case.database, then=self.action_all_models)

    def action_compare(self) -> None:
        from sqljury.tui.screens.scores.compare_runs import CompareRunsScreen

        def chosen(path: Path) -> None:
            other = Session.open(path)
            self.opened.app.warn(other.store.warning)
            before, after = sorted((other, self.opened.session), key=lambda session: session.state.plan.started)
            self.app.push_screen(
                CompareRunsScreen(before, after, self.opened.looking_pool), lambda _: other.store.close()
            )

        paths = [path for path in stored_paths() if path != self.opened.session.path][:_MOST_OFFERED]
        if paths:
            options = [Option(run.path, f"{run.path.stem}  {run.description}") for run in summaries(paths)]
            self.opened.app.ask(Choose(msg("Compare this run with"), options), chosen)
        else:
            self.say(msg("There is no other stored session. `sqljury compare A B` takes any two files."))

    def action_history(self) -> None:
        from sqljury.sessions.history import runs_beside
        from sqljury.tui.screens.history.runs import HistoryScreen

        path = self.opened.session.path
        self.app.push_screen(HistoryScreen(self.opened.app, partial(runs_beside, path), path))

    def action_name(self) -> None:
        from sqljury.tui.screens.history.runs import ask_name

        ask_name(
            self.opened.app, self.opened.session.path, self.state.name, lambda: self.say(msg("The name is saved."))
        )

    def action_replay(self) -> None:
        with self.opened.app.reporting():
            self.opened.app.open_session(Runner.open(self.opened.session.path, from_start=True), replay=1.0)

    def action_speed(self, factor: float) -> None:
        self.opened.replay_speed = (self.opened.replay_speed or 1) * factor
        self._title.redraw()

    def _status(self) -> tuple[object, ...]:
        """What the title depends on. Like the scores, it takes a pass over the whole session."""
        opened, selection = self.opened, self.selection
        work = (opened.activity, opened.replay_speed, len(opened.runner.asking), opened.runner.hold_up)
        return self.state.position, selection.order, selection.filter.text, *work

    def _warm_up(self) -> None:
        """Does now what would make the first use of each screen slow."""
        for screen in ("session.case", "session.all_models", "session.relabel", "scores.screen"):
            import_module(f"sqljury.tui.screens.{screen}")
        if self.selection.row and self.state.has.golds:
            comparison = self.opened.session.comparison(self.row, self.selection.model, rows=False)
            self.opened.spawn(self.opened.look(jobs.diff, comparison, False))
        gc.freeze()  # or each full collection would walk the whole session, between two keys

    def _notes(self, status: tuple[object, ...], dark: bool) -> Text:
        """What the title says at its right, which is the same for as long as the status is."""
        state, opened, (done, total) = self.state, self.opened, self.state.progress()
        notes = [Text(tr("replay ×{speed}", speed=f"{opened.replay_speed:g}"))] if opened.replay_speed else []
        is_stopped = done < total and not (opened.runner.asking or state.unjudged or opened.replay_speed)
        if done < total:
            notes.append(Text.assemble(f"{done:,}/{total:,} ", progress_bar(done, total, _BAR_CELLS)))
            if is_stopped:
                notes.append(Text(tr("r resumes")))
        if not is_stopped and any(answer.fault for row in state.rows.values() for answer in row.answers.values()):
            notes.append(Text(tr("r retries"), colour("warning", dark)))
        if doubted := sum(1 for row in state.rows.values() if gold_doubt(state, row)):
            to_check = plural(doubted, "{count} gold to check", "{count} golds to check")
            notes.append(Text(f"? {to_check}", colour("warning", dark)))
        if opened.runner.hold_up:
            notes.append(
                plain(tr("judging waits: {why}", why=opened.runner.hold_up.message)[:60], colour("warning", dark))
            )
        if opened.activity:
            notes.append(Text(opened.activity))
        if cost := spent(state):
            notes.append(Text(dollars(cost)))
        return Text("  ").join(notes)

    def _title_lines(self, width: int, dark: bool) -> list[Text]:
        state, right = self.state, self._latest_notes(self._status(), dark)
        order = self.selection.order
        left = tr("sorted by {order}", order=self.selection.orders()[order].label) if order else str(title(state))
        if self.selection.filter.text:
            shown, total_rows = f"{len(self.selection.rows):,}", f"{len(state.rows):,}"
            left = tr(
                "{shown} of {all} · {terms} · esc clears", shown=shown, all=total_rows, terms=self.selection.filter.text
            )
        return [Text.assemble(fitted(plain(f" {left}", "bold"), width - right.cell_len - 1), " ", right)]
