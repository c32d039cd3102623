"""Every model's SQL and result for one question, side by side and grouped by equal results."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from sqljury.core.domain.cells import counted
from sqljury.core.domain.inspection import Layout, ShownQuery
from sqljury.core.domain.suite import Case
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg, tr
from sqljury.core.sqldiff.records import SqlDiff
from sqljury.core.tasks import jobs
from sqljury.sessions.doubts import agreeing
from sqljury.sessions.run import edits
from sqljury.sessions.run.runner import AskFor
from sqljury.sessions.state import GridRow
from sqljury.sessions.wording import turn_name
from sqljury.tui.render import sql
from sqljury.tui.render.explanation import headline
from sqljury.tui.render.tables import RIGHT, Tables
from sqljury.tui.render.text import beside, key_hints, plain, rule, wrapped
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, LatestLoader
from sqljury.tui.screens.dialogs import CANCEL, AskText, Choose, Option
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.screens.session.case_edits import QuestionScreen, change_gold
from sqljury.tui.widgets.lines import Lines

_NARROWEST_CARD = 38
_ROWS_SHOWN = 8


def ask_live(opened: OpenSession, database: str, then: Callable[[], object]) -> None:
    """Takes a new question, puts it to all the models and selects it. The demo offers prepared ones."""
    state = opened.state

    def add(case: Case) -> None:
        def added() -> None:
            opened.selection.reveal(state.rows[case.id])
            opened.run(AskFor(gated=False, only=case.id))
            then()

        opened.edit(edits.add_case(case), then=added)

    def typed(question: str) -> None:
        if question:
            add(edits.new_question(state, question, database))

    title = msg("A question for all the models")
    if state.calls_models:
        opened.app.ask(AskText(title, hint=msg("It is scored once you give it a gold.")), typed)
        return

    from sqljury.suites.demo import prepared_questions  # which loads the suite's format, and is slow to import

    prepared = prepared_questions(state.plan.suite, state.plan.profiles)
    cases = [Case(name, question, database=database) for name, question in prepared.items() if name not in state.rows]
    if cases:
        why = msg(
            "The demo's models are scripted: their replies to these questions are model-written and prepared. "
            "The SQL really runs. A question of your own needs a real model."
        )
        hint = Text.assemble("\n", plain(why), "\n", key_hints(("enter", msg("choose")), CANCEL))
        opened.app.ask(Choose(title, [Option(case, case.question) for case in cases], hint), add)
    elif prepared:
        opened.app.say(tr("Every prepared question has been asked. Others need a real model."))
    else:
        opened.app.say(tr("These answers were scripted or made elsewhere: there is no model to ask."))


class _Card(NamedTuple):
    models: list[str]
    has_gold: bool
    queries: list[tuple[str, SqlDiff]]  # each distinct text, under the names of those who wrote it
    tables: Tables


class AllModelsScreen(QuestionScreen[bool | None]):
    """Dismisses with True when an answer was chosen to be opened. The selection is then on it."""

    BINDINGS = [
        Binding("escape,q,a", "dismiss", "back", tooltip="Back"),
        *keys.sideways("card", "group"),
        Binding("enter", "open", "open", tooltip="Open the first answer of this group"),
        Binding("g", "gold", "gold", tooltip="Edit the gold, or adopt or add this group's answer as one"),
        keys.UNDO,
    ]

    def __init__(self, opened: OpenSession, turn: int) -> None:
        super().__init__(opened)
        self._whole, self._turn = self.row, turn
        self._cards: list[_Card] = []
        self._at = 0
        self._starts: list[int] = []
        self._loaded: object = None
        self._loading = LatestLoader(self._load)
        self._list = Lines(self._lines)

    @property
    def _row(self) -> GridRow:
        return self._whole.at(self._turn)

    def compose(self) -> ComposeResult:
        yield from (self._list, KeyHints())

    def state_changed(self) -> None:
        if self._loaded != (now := (self._row.case, dict(self._row.verdicts))):
            self._loaded = now
            self.opened.spawn(self._loading.request())
        self._list.redraw()

    def action_card(self, step: int) -> None:
        if self._cards:
            self._at = (self._at + step) % len(self._cards)
            self._list.redraw()
            self._list.go_to(self._starts[self._at])

    def action_open(self) -> None:
        if self._cards and (models := self._cards[self._at].models):
            self.opened.selection.reveal(self._whole, models[0])
            self.dismiss(True)

    def action_gold(self) -> None:
        models = self._cards[self._at].models if self._cards else []
        change_gold(self.opened, self._row, models[0] if models else "")

    async def _load(self) -> None:
        groups = agreeing(self.opened.state, self._row)
        has_gold = bool(self._row.case.golds)
        cards = [await self._card(models, has_gold and n == 0) for n, models in enumerate(groups)]
        if self.is_attached:
            self._cards, self._at = cards, max(0, min(self._at, len(cards) - 1))
            self._list.redraw()

    async def _card(self, models: list[str], has_gold: bool) -> _Card:
        opened, row = self.opened, self._row
        both = opened.session.comparison(row, (models or opened.state.models)[0])
        shown = both.left if has_gold else both.right
        alone = replace(both, left=ShownQuery(), right=shown, pairings=(), diagnosis=None)
        texts = [
            ("gold", gold) if isinstance(gold, str) else (f"gold: {gold.description}", "")
            for gold in row.case.golds
            if has_gold
        ]
        authors: dict[SqlDiff, list[str]] = {}
        for name, text in texts + [(model, row.answers[model].sql or "") for model in models]:
            formatted = await opened.look(jobs.diff, replace(alone, right=ShownQuery(text)), False)
            authors.setdefault(SqlDiff(formatted.rows), []).append(name)
        queries = [(", ".join(names), formatted) for formatted, names in authors.items()]
        layout = Layout()
        with suppress(SqlJuryError):
            layout = await opened.look(jobs.layout, alone)
        return _Card(models, has_gold, queries, Tables(layout))

    def _lines(self, width: int, dark: bool) -> list[Text]:
        row = self._row
        lines = wrapped([plain(f"{turn_name(row)} · {row.case.question[:2000]}", "bold")], width)
        if waiting := [model for model in self.opened.state.models if model not in row.verdicts]:
            lines += wrapped([plain(f"Waiting for {', '.join(waiting)}", "dim")], width)
        across = max(1, min(len(self._cards), (width + 3) // (_NARROWEST_CARD + 3)))
        size, self._starts = (width + 3) // across - 3, []
        for first in range(0, len(self._cards), across):
            numbers = range(first, min(first + across, len(self._cards)))
            self._starts += [len(lines) if first else 0] * len(numbers)
            lines += [*beside([self._drawn(n, size, dark) for n in numbers], size), Text()]
        return lines

    def _drawn(self, number: int, width: int, dark: bool) -> list[Text]:
        card, here = self._cards[number], number == self._at
        members = card.models if len(card.models) < 2 else [counted(len(card.models), "model")]
        names = " + ".join(["gold"] * card.has_gold + members)
        lines = [rule(plain(f"▸ {names}", "bold reverse") if here else plain(names, "bold"), width)]
        if (card.models and not card.has_gold and self._row.case.golds) or not card.tables.layout.right:
            lines += wrapped([headline(self._row.verdicts.get(card.models[0]), dark)] if card.models else [], width, 2)
        if side := card.tables.layout.right:
            lines.append(card.tables.header(RIGHT, width, dark))
            lines += [card.tables.row(RIGHT, line, width, dark) for line in range(min(side.row_count, _ROWS_SHOWN))]
            lines.append(Text(f" {card.tables.title(RIGHT, width, scrolls=False)}", "dim"))
        for authors, diff in card.queries:
            lines += wrapped([plain(authors, "bold")] * (authors != names), width) + sql.highlighted(diff, width, dark)
        return lines
