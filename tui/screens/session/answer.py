"""What can be done to the answer under the cursor, on the grid and in the case view alike."""

from functools import partial

from rich.text import Text
from textual.binding import Binding

from sqljury.core.domain.events import SetReview
from sqljury.core.domain.gold import text_of
from sqljury.core.messages import Words, joined, msg, tr
from sqljury.core.printable import printable
from sqljury.sessions.run import edits
from sqljury.sessions.state import GridRow
from sqljury.tui.render.case_dialogs import transcript_lines
from sqljury.tui.render.marks import legend
from sqljury.tui.screens import keys
from sqljury.tui.screens.dialogs import AskText, ShowText
from sqljury.tui.screens.session.case_edits import QuestionScreen, RulesDialog, change_gold, reword
from sqljury.tui.screens.session.scratch import sql_editor
from sqljury.tui.widgets.selection import Round

_NEED_GOLDS = {"gold", "rules", "all_models", "scratch", "fail_refuted", "ignore_order", "reword"}
_WITHOUT_AN_ANSWER = {"help", "undo", "scores", "filter", "pick_filter", "back", "dismiss"}


class AnswerScreen(QuestionScreen[None]):
    BINDINGS = [
        *keys.sideways("model", msg("model")),
        keys.NEXT_FAILURE,
        keys.PREVIOUS_FAILURE,
        Binding(
            "space",
            "reviewed",
            tr("reviewed"),
            show=False,
            tooltip=tr("Mark as reviewed and go on, or clear the review"),
        ),
        Binding(
            "A", "decide(True)", tr("accept"), show=False, tooltip=tr("Accept an answer that needs review, and go on")
        ),
        Binding(
            "X", "decide(False)", tr("reject"), show=False, tooltip=tr("Reject an answer that needs review, and go on")
        ),
        Binding(
            "O",
            "ignore_order",
            tr("ignore order"),
            show=False,
            tooltip=tr("Make row order not count for this question"),
        ),
        Binding("o", "override", tr("override"), tooltip=tr("Override the verdict, with a note")),
        Binding("C", "note", tr("note"), show=False, tooltip=tr("Write a note on this answer, with no override")),
        Binding("e", "reword", tr("reword"), show=False, tooltip=tr("Reword the question")),
        Binding("F", "fail_refuted", tr("fail"), show=False, tooltip=tr("Count a pass with a ⚑ as a fail")),
        Binding("g", "gold", tr("gold"), tooltip=tr("Edit or confirm the gold, or adopt or add this answer as one")),
        *keys.LABELS,
        Binding("a", "all_models", tr("all models"), tooltip=tr("All models for this question, grouped by result")),
        Binding("p", "prompt", tr("prompt"), tooltip=tr("The request as sent, and the raw reply")),
        Binding("y", "copy", tr("copy"), show=False, tooltip=tr("Copy the answer's SQL")),
        Binding("Y", "copy(True)", tr("copy gold"), show=False, tooltip=tr("Copy the gold's SQL")),
        keys.unhinted(keys.TAGS),
        keys.unhinted(keys.TYPE),
        Binding("R", "rules", tr("rules"), show=False, tooltip=tr("Switch rules, for the session or this question")),
        Binding("b", "schema", tr("schema"), show=False, tooltip=tr("Browse the schema")),
        Binding(":", "scratch", tr("query"), show=False, tooltip=tr("Try a query of your own against the gold")),
        keys.unhinted(keys.UNDO),
    ]

    def selection_moved(self) -> None:
        raise NotImplementedError

    def action_open(self) -> None:
        """Opens the selected answer in full, unless this screen shows it so already."""

    @property
    def turn(self) -> int:
        """The turn that the keys act on, counted from 0."""
        return self.row.turn_of(self.selection.model)

    @property
    def in_view(self) -> GridRow:
        return self.row.at(self.turn)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.selection.row is None:
            return action in _WITHOUT_AN_ANSWER
        return self.state.has.golds or action not in _NEED_GOLDS

    def urgent_actions(self) -> list[str]:
        row, model = self.selection.row, self.selection.model
        if not (row and (verdict := row.verdicts.get(model))):
            return []
        actions = ["decide(True)", "decide(False)"] if row.is_undecided(model) else []
        return [*actions, "ignore_order"] if verdict.order_only else actions

    def help_notes(self) -> list[Text]:
        return legend(self.app.current_theme.dark)

    def action_model(self, step: int) -> None:
        self.selection.step_model(step)
        self.selection_moved()

    def action_failure(self, step: int) -> None:
        before = self.selection.round
        if not self.selection.step_to_failure(step):
            self.say(tr("No unreviewed failure is left."))
        elif self.selection.round is Round.DOUBTS and before is not Round.DOUBTS:
            self.say(tr("Golds in doubt come first. To skip to the failures, move to another question."))
        self.selection_moved()

    def action_reviewed(self) -> None:
        row, model = self.row, self.selection.model
        if model in row.reviews:
            self.opened.edit(edits.unreview(row, model))
        elif row.is_undecided(model):
            self.say(tr("This answer waits for your decision: A accepts it, and X rejects it."))
        else:
            self.opened.edit(edits.review(row, model, None), then=partial(self.action_failure, 1))

    def action_decide(self, accepted: bool) -> None:
        def go_on() -> None:
            self.selection.step_to_undecided()
            self.selection_moved()

        row, model = self.row, self.selection.model
        if row.needs_review(model):
            self.opened.edit(edits.decide(row, model, accepted=accepted), then=go_on)
        else:
            self.say(tr("This answer does not need review. o overrides any verdict."))

    def action_undo(self) -> None:
        """Also returns to an answer whose review is taken back, since reviewing it had moved the cursor on."""
        changes = self.state.undo_stack[-1].changes if self.state.undo_stack else ()

        def go_back() -> None:
            match changes:
                case [SetReview(case=case, model=model)] if self.state.rows[case] in self.selection.rows:
                    under_way = self.selection.round
                    self.selection.reveal(self.state.rows[case], model)
                    self.selection.round = under_way
                    self.selection_moved()

        self.opened.edit(None, then=go_back)

    def action_ignore_order(self) -> None:
        verdict = self.in_view.verdicts.get(self.selection.model)
        if verdict and verdict.order_only:
            self.opened.edit(edits.ignore_order(self.in_view))
        else:
            self.say(tr("The order of the rows is not what keeps this answer from passing."))

    def action_override(self) -> None:
        row, model = self.row, self.selection.model
        verdict, review = row.verdicts.get(model), row.reviews.get(model)
        if verdict is None:
            self.say(tr("This answer has no verdict yet."))
            return
        passed = not verdict.custom_ex
        if passed:
            title = msg("Count {model} on {case} as a pass. Why?", model=model, case=row.case.id)
        else:
            title = msg("Count {model} on {case} as a fail. Why?", model=model, case=row.case.id)
        hint = self._hint(msg("The machine's verdict is kept beside yours."))
        dialog = AskText(title, review.note if review else "", hint)
        self.opened.app.ask(dialog, lambda note: self.opened.edit(edits.review(row, model, passed, note)))

    def action_note(self) -> None:
        row, model = self.row, self.selection.model
        if model not in row.verdicts:
            self.say(tr("This answer has no verdict yet."))
            return
        old = row.reviews[model].note if model in row.reviews else ""

        def typed(text: str) -> None:
            if text != old:
                self.opened.edit(edits.note(row, model, text))

        title = msg("A note on {model}'s answer to {case}", model=model, case=row.case.id)
        self.opened.app.ask(AskText(title, old, self._hint(msg("It changes no score."))), typed)

    def _hint(self, first: Words) -> Words:
        """What a review does, and then what it covers and how long it lasts."""
        lines = [first]
        if self.row.case.then:
            lines.append(msg("It is about the whole conversation, and not one turn."))
        if self.state.has.golds:
            lines.append(msg("W on the grid keeps it in the suite, for later runs."))
        return joined("\n", lines)

    def action_reword(self) -> None:
        if self.turn:
            self.say(tr("A follow-up is reworded in the suite's file. Here, only the first question can be."))
        else:
            reword(self.opened, self.row)

    def action_fail_refuted(self) -> None:
        row, model = self.row, self.selection.model
        verdict, diagnosis = row.verdicts.get(model), row.diagnoses.get(model)
        flags = [diagnosis.sentence] if diagnosis and diagnosis.witness else verdict.flags if verdict else ()
        if flags:
            self.opened.edit(edits.review(row, model, False, str(flags[0])))
        else:
            self.say(tr("This answer has no ⚑. o overrides any verdict."))

    def action_gold(self) -> None:
        change_gold(self.opened, self.in_view, self.selection.model)

    def action_rules(self) -> None:
        self.app.push_screen(RulesDialog(self.opened, self.row))

    def action_all_models(self) -> None:
        from sqljury.tui.screens.session.all_models import AllModelsScreen  # the grid is drawn without it

        self.opened.app.ask(AllModelsScreen(self.opened, self.turn), lambda _: self.action_open())

    def action_scratch(self) -> None:
        answer = self.in_view.answers.get(self.selection.model)
        self.app.push_screen(sql_editor(self.opened, self.in_view, (answer and answer.sql) or "", saves=False))

    def action_prompt(self) -> None:
        model, answers = self.selection.model, self.row.answers
        reused = answers[model].reused if model in answers else ""
        lines = transcript_lines(self.opened.session.transcript(self.row, model), reused)
        self.app.push_screen(ShowText(f"{self.row.case.id} · {self.selection.model}", lines))

    def action_schema(self) -> None:
        if self.row.case.database in self.state.plan.databases:
            self.app.push_screen(sql_editor(self.opened, self.in_view, "", saves=False, browse=True))

    def action_copy(self, gold: bool = False) -> None:
        answer = self.in_view.answers.get(self.selection.model)
        sql = text_of(self.in_view.gold_for(self.selection.model) or "") if gold else answer.sql if answer else None
        self.copy_sql(sql)

    def copy_sql(self, sql: str | None) -> None:
        if sql:
            self.app.copy_to_clipboard(printable(sql, lines=True))
        self.say(tr("Copied, if your terminal allows it (OSC 52).") if sql else tr("There is no SQL to copy."))
