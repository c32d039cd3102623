"""Puts a question that is typed on the spot to every model that can be called."""

from collections.abc import Callable

from sqljury.core.domain.model import ModelKind
from sqljury.sessions import edits
from sqljury.sessions.driver import Work
from sqljury.tui.screens.dialogs import AskText
from sqljury.tui.workbench import Workbench


def ask_live(bench: Workbench, database: str, show: Callable[[], object]) -> None:
    if all(profile.kind in (ModelKind.PREDICTIONS, ModelKind.SCRIPTED) for profile in bench.state.plan.models):
        bench.app.say("These answers were scripted or made elsewhere: there is no model to ask.")
        return

    def asked(question: str) -> None:
        def added() -> None:
            bench.selection.reveal(bench.state.rows[case.id])
            bench.run(Work(gated=False, only=case.id))
            show()

        if question:
            case = edits.new_question(bench.state, question, database)
            bench.edit(edits.add_case(case), then=added)

    bench.app.ask(AskText("A question for all the models", hint="It is scored once you give it a gold."), asked)
