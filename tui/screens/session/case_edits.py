"""The dialogs that change a question's gold, labels and rules, and write them back to the suite."""

import asyncio
import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from sqljury.core.domain.gold import sql_of
from sqljury.core.domain.names import RULE_LABELS, RULE_NAMES, RULE_SUMMARIES
from sqljury.core.messages import COMMA, Words, joined, listed, msg, plural, tr
from sqljury.core.printable import printable
from sqljury.core.tasks import jobs
from sqljury.sessions.difficulty import scale
from sqljury.sessions.run import edits
from sqljury.sessions.run.to_suite import ToSuite
from sqljury.sessions.state import GridRow, State
from sqljury.sessions.wording import label_text, turn_name
from sqljury.suites.judgements import is_confirmed
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, key_hints, plain
from sqljury.tui.screens.base import KeyScreen
from sqljury.tui.screens.dialogs import CLOSE, AskText, Choose, Dialog, EditText, Option, ShowText
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.screens.session.scratch import sql_editor
from sqljury.tui.widgets.lines import Caption, Lines

T = TypeVar("T")


def change_gold(opened: OpenSession, row: GridRow, model: str) -> None:
    """Offers the edits of the gold. Of a question with follow-ups, `row` is one turn."""
    if row.case.unanswerable:
        opened.app.say(str(edits.NO_GOLD_TO_EDIT))
        return
    whole, name = row.whole or row, turn_name(row)
    opened.runner.pool.start(jobs.JUDGING)  # so that they are ready when the choice is made
    answer, verdict, golds = row.answers.get(model), row.verdicts.get(model), row.case.golds
    sql = answer.sql if answer and verdict and verdict.result else None
    is_broken = bool(row.ruling and row.ruling.gold_failure)
    # The gold to change is the first that does not run, or else the one that the answer was held against.
    at = row.ruling.golds.index(None) if row.ruling and is_broken else verdict.gold if verdict else 0
    written = sql_of(golds[at]) if golds else ""
    writing = msg("Write SQL in place of the gold's table") if golds else msg("Write a gold")
    options = [Option("edit", msg("Edit the gold") if written else writing, "e")]
    if sql:
        options.append(Option("adopt", msg("Use {model}'s answer as the gold", model=model), "g"))
    if sql and golds and not is_broken:  # while any gold fails, no answer is judged
        options.append(Option("add", msg("Add {model}'s answer as another gold", model=model), "a"))
    if len(golds) > 1:
        options.append(Option("remove", msg("Remove gold {number} of {all}", number=at + 1, all=len(golds)), "x"))
    if is_confirmed(whole.case):
        options.append(Option("doubt", msg("Take back that this gold is right"), "r"))
    elif golds and not is_broken:
        every = msg("The golds of every turn are right: stop doubting them")
        options.append(Option("confirm", every if row.whole else msg("This gold is right: stop doubting it"), "r"))
    author = opened.state.columns[model].profile.name if model else ""

    def save(text: str) -> None:
        if golds[at : at + 1] != (text,):
            opened.edit(edits.set_golds(row, [*golds[:at], text, *golds[at + 1 :]]))

    def chosen(choice: str) -> None:
        if choice == "edit":
            opened.app.ask(sql_editor(opened, row, written, saves=True), save)
        elif choice == "adopt" and sql:
            opened.edit(edits.adopt(row, author, sql))
        elif choice == "add" and sql:
            opened.edit(edits.set_golds(row, [*golds, sql], author))
        elif choice in ("confirm", "doubt"):
            opened.edit(edits.confirm_gold(row, right=choice == "confirm"))
        elif choice == "remove":
            opened.edit(edits.set_golds(row, [*golds[:at], *golds[at + 1 :]]))

    title = msg("The gold of {case}. Stored answers are judged again at once.", case=name)
    opened.app.ask(Choose(title, options), chosen)


def reword(opened: OpenSession, row: GridRow) -> None:
    old = row.case.question

    def typed(question: str) -> None:
        if question and question not in (old, printable(old)):
            opened.edit(edits.reword(row, question))

    hint = tr("No model is asked again: the stored answers were to the old wording.")
    if row.case.translations:
        hint += "\n" + tr("The question's other languages are not changed. Reword them in the suite's file.")
    title = tr("Reword {case}", case=row.case.id)
    opened.app.ask(
        EditText(f"{title} · {' '.join(hint.split())}", old) if "\n" in old else AskText(title, old, hint), typed
    )


def _subject(rows: list[GridRow]) -> Words:
    return rows[0].case.id if len(rows) == 1 else plural(len(rows), "{count} question", "{count} questions")


def _values(values: Iterable[str]) -> str:
    return str(listed(sorted(set(filter(None, values))), 12)) or tr("none")


async def write_back(opened: OpenSession) -> None:
    edited = ToSuite(opened.session)
    planned = await asyncio.to_thread(edited.plan)
    if not planned.diff and not planned.conflicts and not edited.cautions:
        opened.app.say(tr("This session has no edit that the suite lacks."))
        return
    dark = opened.app.current_theme.dark
    tones = {"+": colour("good", dark), "-": colour("faint", dark), "@": "dim"}  # a gold is never red
    lines = [
        plain(msg("Left as it is: {conflict}", conflict=conflict), colour("warning", dark))
        for conflict in planned.conflicts
    ]
    lines += [plain(caution, colour("warning", dark)) for caution in edited.cautions]
    if lines:
        lines.append(Text())
    lines += [plain(line, tones.get(line[:1], "")) for line in planned.diff.split("\n")]

    def confirmed(_: bool) -> None:
        edited.write(planned)
        opened.app.say(tr("Wrote {path}", path=planned.target))

    title = msg("Write to {path}?", path=planned.target)
    opened.app.ask(ShowText(title, lines, confirm=msg("write") if planned.diff else ""), confirmed)


_NAME, _BOX = 26, 11
_OTHER_LINES = 4  # the lines of a dialog's border, its hint and the line on the rule under the cursor


class RulesDialog(Dialog[None]):
    BINDINGS = [Binding("left,h", "scope(False)"), Binding("right,l", "scope(True)"), Binding("space,enter", "switch")]

    def __init__(self, opened: OpenSession, row: GridRow) -> None:
        hints = key_hints(("enter", msg("switch")), ("←→", msg("session or question")), CLOSE)
        super().__init__(msg("Rules of custom EX. No model is called."), hints)
        self._opened, self._row = opened, row
        self._list = _RuleList(opened.state, row)
        self._about = Caption(self._about_lines)
        self._about.styles.height = 1
        opened.runner.pool.start(jobs.JUDGING)

    def body(self) -> ComposeResult:
        yield self._list
        yield self._about

    def on_lines_moved(self) -> None:
        self._about.redraw()

    def _about_lines(self, width: int, dark: bool) -> list[Text]:
        name = RULE_NAMES[self._list.cursor]
        return [Text.assemble(plain(f" {name}", f"bold {colour('lenient', dark)}"), plain(f": {RULE_SUMMARIES[name]}"))]

    def on_resize(self) -> None:
        self._list.styles.height = min(len(RULE_NAMES) + 1, self.size.height - _OTHER_LINES)

    def action_scope(self, for_question: bool) -> None:
        self._list.for_question = for_question
        self._list.redraw()

    def action_switch(self) -> None:
        state, name = self._opened.state, {RULE_NAMES[self._list.cursor]}
        if self._list.for_question:
            edit = edits.case_rules(state, self._row, state.rules_for(self._row.case) ^ name)
        else:
            edit = edits.session_rules(state.rules ^ name)
        self._opened.edit(edit, then=self._list.redraw)


class _RuleList(Lines):
    def __init__(self, state: State, row: GridRow) -> None:
        super().__init__(cursor=True)
        self._session_state, self._row, self.for_question = state, row, False

    def header(self) -> list[Text]:
        boxes = (fitted(plain(name), _BOX) for name in (msg("session"), self._row.case.id))
        return [Text.assemble(" " * _NAME, *boxes, tr("forgives"), style="bold")]

    def count(self) -> int:
        return len(RULE_NAMES)

    def line(self, index: int) -> Text:
        state, name, here = self._session_state, RULE_NAMES[index], index == self.cursor
        line = fitted(plain(f"{'▌' if here else ' '}{RULE_LABELS[name]}"), _NAME)
        for is_question, rules in ((False, state.rules), (True, state.rules_for(self._row.case))):
            style = "bold reverse" if here and is_question == self.for_question else ""
            box = tr("[x] on") if name in rules else tr("[ ] off")
            line.append_text(fitted(Text(box, style), _BOX))
        return fitted(line.append(str(RULE_SUMMARIES[name]), "dim"), self.width)

    def click_column(self, x: int) -> bool:
        self.for_question = x >= _NAME + _BOX
        self.redraw()
        return False


class QuestionScreen(KeyScreen[T]):
    """A screen of an open session whose keys edit one question: the selected one, unless `row` is overridden."""

    def __init__(self, opened: OpenSession) -> None:
        super().__init__()
        self.opened, self.state, self.selection = opened, opened.state, opened.selection

    @property
    def row(self) -> GridRow:
        assert self.selection.row
        return self.selection.row

    def on_screen_resume(self) -> None:
        self.state_changed()

    def action_undo(self) -> None:
        self.opened.edit(None)

    def action_label(self, number: int) -> bool:
        """Sets the difficulty, and returns whether there is one with this number."""
        labels = scale(self.state)
        if number > len(labels):
            numbered = joined(COMMA, [f"{n} {label_text(label)}" for n, label in enumerate(labels, 1)])
            self.say(tr("The difficulties are {labels}", labels=numbered))
        else:
            self.opened.edit(edits.relabel({self.row: labels[number - 1] if number else self.row.original.difficulty}))
        return number <= len(labels)

    def action_tag(self) -> None:
        def ask(rows: list[GridRow]) -> None:
            def typed(words: str) -> None:
                if words:
                    self.opened.edit(edits.retag(rows, re.sub("[,、，]", " ", words)))

            now = _values(tag for row in rows for tag in row.case.tags)
            hint = msg("A word adds a tag, and -word removes it. Now: {tags}", tags=now)
            self.opened.app.ask(AskText(msg("Tags of {questions}", questions=_subject(rows)), hint=hint), typed)

        self._one_or_many(ask)

    def action_type(self) -> None:
        def ask(rows: list[GridRow]) -> None:
            hint = msg("In this suite: {types}", types=_values(r.case.type or "" for r in self.state.rows.values()))
            dialog = AskText(msg("Type of {questions}", questions=_subject(rows)), self.row.case.type or "", hint)
            self.opened.app.ask(dialog, lambda kind: self.opened.edit(edits.set_type(rows, kind)))

        self._one_or_many(ask)

    def action_write_back(self) -> None:
        self.opened.spawn(write_back(self.opened))

    def _one_or_many(self, then: Callable[[list[GridRow]], object]) -> None:
        row, shown = self.row, list(self.selection.rows)
        if not self.selection.filter.text or len(shown) < 2:
            then([row])
            return
        options = [
            Option([row], msg("Only {case}", case=row.case.id), "o"),
            Option(shown, msg("All {number} that are shown", number=f"{len(shown):,}"), "a"),
        ]
        self.opened.app.ask(Choose(msg("Which questions?"), options), then)
