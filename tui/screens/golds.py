"""Edits a question's gold, or takes an answer as one."""

from sqljury.core import jobs
from sqljury.core.errors import SqlJuryError
from sqljury.sessions import edits
from sqljury.sessions.state import Row
from sqljury.tui.screens.dialogs import Choose, EditSql, Option
from sqljury.tui.workbench import Workbench


def change_gold(bench: Workbench, row: Row, model: str) -> None:
    bench.driver.pool.start(jobs.JUDGING)  # so that they are ready when the choice is made
    answer, verdict, golds = row.answers.get(model), row.verdicts.get(model), row.case.golds
    sql = answer.sql if answer and verdict and verdict.result else None
    options = [Option("edit", "Edit the gold" if golds else "Write a gold", "e")]
    if sql:
        options.append(Option("adopt", f"Use {model}'s answer as the gold", "g"))
    is_broken = bool(row.ruling and row.ruling.gold_failure)
    if sql and golds and not is_broken:  # while any gold fails, no answer is judged
        options.append(Option("add", f"Add {model}'s answer as another gold", "a"))
    at = _gold_to_change(row, model)
    if len(golds) > 1:
        options.append(Option("remove", f"Remove gold {at + 1} of {len(golds)}", "x"))

    def edit(text: str, title: str, *, unsaved: bool = False) -> None:
        bench.app.ask(EditSql(title, text, unsaved=unsaved), lambda edited: bench.spawn(save(edited)))

    async def save(text: str) -> None:
        if golds[at : at + 1] == (text,):
            return
        try:
            failure = (await bench.try_query(row, text))[0].failure
            problem = failure and f"It does not run: {failure.message.splitlines()[0]}"
        except SqlJuryError as error:
            problem = error.message
        if problem:
            edit(text, problem, unsaved=True)
        else:
            bench.edit(edits.set_golds(row, [*golds[:at], text, *golds[at + 1 :]], "has an edited gold"))

    def chosen(choice: str) -> None:
        if choice == "edit":
            edit(golds[at] if golds else "", f"{row.case.id} · {row.case.question}")
        elif choice == "adopt" and sql:
            bench.edit(edits.adopt(row, model, sql))
        elif choice == "add" and sql:
            bench.edit(edits.set_golds(row, [*golds, sql], f"has {model}'s answer as another gold"))
        elif choice == "remove":
            bench.edit(edits.set_golds(row, [*golds[:at], *golds[at + 1 :]], "has one gold fewer"))

    bench.app.ask(Choose(f"The gold of {row.case.id}. Stored answers are judged again at once.", options), chosen)


def _gold_to_change(row: Row, model: str) -> int:
    """The first that does not run, or else the one that the answer was held against."""
    if row.ruling and row.ruling.gold_failure:
        return row.ruling.golds.index(None)
    verdict = row.verdicts.get(model)
    return verdict.gold if verdict else 0
