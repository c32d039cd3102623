"""Puts a new question to all the models of an open session."""

from collections.abc import Callable

from rich.text import Text

from sqljury.core.domain.suite import Case
from sqljury.core.messages import msg, tr
from sqljury.sessions.run import edits
from sqljury.sessions.run.runner import AskFor
from sqljury.tui.render.text import key_hints, plain, wrapped
from sqljury.tui.screens.dialogs import CANCEL, AskText, Choose, Option
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.widgets.look import FRAME

_WIDEST_HINT = 100  # as wide as a dialog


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
        lines = wrapped([Text(), plain(why)], min(opened.app.size.width, _WIDEST_HINT) - 2 * FRAME)
        hint = Text("\n").join([*lines, key_hints(("enter", msg("choose")), CANCEL)])
        opened.app.ask(Choose(title, [Option(case, case.question) for case in cases], hint), add)
    elif prepared:
        opened.app.say(tr("Every prepared question has been asked. Others need a real model."))
    else:
        opened.app.say(tr("These answers were scripted or made elsewhere: there is no model to ask."))
