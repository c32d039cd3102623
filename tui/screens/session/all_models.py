"""Every model's answer to one question, grouped by equal results and above their SQL."""

from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from sqljury.core.domain.inspection import Layout, ShownQuery
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import COMMA, Words, joined, msg, plural, tr
from sqljury.core.sqldiff.records import SqlDiff
from sqljury.core.tasks import jobs
from sqljury.sessions.doubts import agreeing
from sqljury.sessions.state import GridRow
from sqljury.sessions.wording import provenance, turn_name
from sqljury.tui.render import sql
from sqljury.tui.render.explanation import headline
from sqljury.tui.render.marks import colour
from sqljury.tui.render.tables import RIGHT, Tables
from sqljury.tui.render.text import beside, inset, plain, rule
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, LatestLoader
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.screens.session.case_edits import QuestionScreen, change_gold
from sqljury.tui.widgets.lines import Caption, Lines
from sqljury.tui.widgets.look import FRAME, TitleBar, frame, title_line

_NARROWEST_CARD, _WIDE_CARD = 22, 36
_ROWS_SHOWN = 8
_FEWEST_SQL_LINES = 3


class _Card(NamedTuple):
    models: list[str]
    has_gold: bool
    queries: list[tuple[str, SqlDiff]]  # each distinct text, under the names of those who wrote it
    tables: Tables


class AllModelsScreen(QuestionScreen[bool | None]):
    """Dismisses with True when an answer was chosen to be opened. The selection is then on it."""

    BINDINGS = [
        Binding("escape,q,a", "dismiss", tr("back"), tooltip=tr("Back")),
        *keys.sideways("card", msg("group")),
        Binding("enter", "open", tr("open"), tooltip=tr("Open the first answer of this group")),
        Binding("g", "gold", tr("gold"), tooltip=tr("Edit the gold, or adopt or add this group's answer as one")),
        keys.NEXT_PANE,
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
        self._title = TitleBar(self._title_lines)
        self._question, self._list = Caption(self._question_lines), Lines(self._answer_lines)
        self._sql = Lines(self._sql_lines)
        frame(self._list, msg("Answers"))
        frame(self._sql, "SQL")

    @property
    def _row(self) -> GridRow:
        return self._whole.at(self._turn)

    def compose(self) -> ComposeResult:
        yield from (self._title, self._question, self._list, self._sql, KeyHints())

    def on_resize(self) -> None:
        self._redraw()

    def state_changed(self) -> None:
        if self._loaded != (now := (self._row.case, dict(self._row.verdicts))):
            self._loaded = now
            self.opened.spawn(self._loading.request())
        self._redraw()

    def action_card(self, step: int) -> None:
        if self._cards:
            self._at = (self._at + step) % len(self._cards)
            self._sql.top = 0
            self._redraw()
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
            self._redraw()

    async def _card(self, models: list[str], has_gold: bool) -> _Card:
        opened, row = self.opened, self._row
        both = opened.session.comparison(row, (models or opened.state.models)[0])
        shown = both.left if has_gold else both.right
        alone = replace(both, left=ShownQuery(), right=shown, pairings=(), diagnosis=None)
        texts = [
            (tr("gold"), gold) if isinstance(gold, str) else (tr("gold") + f": {gold.description}", "")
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
        tables = Tables(layout)
        tables.make_room(range(min(layout.line_count, _ROWS_SHOWN)))
        return _Card(models, has_gold, queries, tables)

    def _redraw(self) -> None:
        """The answers take the height that they need, and the SQL what is left."""
        for pane in (self._title, self._question, self._list, self._sql):
            pane.redraw()
        frame(self._list, self._agreement())
        room = self.app.size.height - 2
        self._question.styles.height = question = min(self._question.wanted_height(), room // 5)
        most = room - question - FRAME - _FEWEST_SQL_LINES
        self._list.styles.height = min(max(1, self._list.wanted_height()) + FRAME, most)

    def _agreement(self) -> Words:
        """The title of the answers, which says how far the models agree."""
        row, total = self._row, len(self.opened.state.models)
        if len(row.verdicts) < total or not self._cards or total < 2:
            return msg("Answers")
        if row.case.golds and not any(verdict.outcome.judged for verdict in row.verdicts.values()):
            return msg("Answers")
        if row.case.golds:
            return msg("Answers · {some} of {all} match the gold", some=len(self._cards[0].models), all=total)
        most = max((len(card.models) for card in self._cards if card.tables.layout.right), default=0)
        if most < 2:
            return msg("Answers · no two models agree")
        return msg("Answers · {some} of {all} models agree, which does not make them right", some=most, all=total)

    def _title_lines(self, width: int, dark: bool) -> list[Text]:
        facts = [turn_name(self._row), tr("all models"), *provenance(self.opened.state)]
        return title_line(" · ".join(facts), width)

    def _question_lines(self, width: int, dark: bool) -> list[Text]:
        return inset([plain(self._row.case.question[:2000], "bold")], width)

    def _across(self, width: int) -> tuple[int, int]:
        """How many cards stand side by side, and how wide each is."""
        wanted = max((card.tables.full_width(RIGHT) for card in self._cards), default=0)
        narrowest = max(_NARROWEST_CARD, min(wanted, _WIDE_CARD))
        across = max(1, min(len(self._cards), (width + 3) // (narrowest + 3)))
        return across, (width + 3) // across - 3

    def _answer_lines(self, width: int, dark: bool) -> list[Text]:
        (across, size), lines, self._starts = self._across(width), [], []
        for first in range(0, len(self._cards), across):
            numbers = range(first, min(first + across, len(self._cards)))
            lines += [Text()] if first else []
            self._starts += [len(lines)] * len(numbers)
            lines += beside([self._answer(n, size, dark) for n in numbers], size)
        if waiting := [model for model in self.opened.state.models if model not in self._row.verdicts]:
            lines += inset([plain(msg("Waiting for {models}", models=joined(COMMA, waiting)), "dim")], width)
        return lines

    def _sql_lines(self, width: int, dark: bool) -> list[Text]:
        """Each group's SQL under its answer if there is room, or else that of the chosen group."""
        across, size = self._across(width)
        if self._cards and across == len(self._cards) and size >= _WIDE_CARD:
            return beside([_queries(card, size, dark) for card in self._cards], size)
        return _queries(self._cards[self._at], width, dark) if self._cards else []

    def _answer(self, number: int, width: int, dark: bool) -> list[Text]:
        card, here = self._cards[number], number == self._at
        members = (
            card.models if len(card.models) < 2 else [str(plural(len(card.models), "{count} model", "{count} models"))]
        )
        names = " + ".join([tr("gold"), *members] if card.has_gold else members)
        title = plain(f"▸ {names}", f"bold underline {colour('accent', dark)}") if here else plain(names, "bold")
        lines = [rule(title, width)]
        if side := card.tables.layout.right:
            lines.append(card.tables.header(RIGHT, width, dark))
            lines += [card.tables.row(RIGHT, line, width, dark) for line in range(min(side.row_count, _ROWS_SHOWN))]
            if not 0 < side.row_count <= _ROWS_SHOWN or card.tables.full_width(RIGHT) > width:
                lines.append(Text(f" {card.tables.title(RIGHT, width, scrolls=False)}", "dim"))
        if card.models and (not side or (self._row.case.golds and not card.has_gold)):
            lines += inset([headline(self._row.verdicts.get(card.models[0]), dark)], width, 2)
        if len(card.models) > 1:
            lines += inset([plain(joined(COMMA, card.models), "dim")], width)
        return lines


def _queries(card: _Card, width: int, dark: bool) -> list[Text]:
    lines = []
    for authors, diff in card.queries:
        lines += inset([plain(authors, "bold")], width) + sql.highlighted(diff, width, dark)
    return lines
