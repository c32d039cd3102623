"""Short dialogues that end in an edit: golds, tags, types, a new question, and writing back."""

import asyncio
import re
from collections.abc import Callable, Iterable

from rich.text import Text

from sqljury.core import jobs
from sqljury.core.domain.cells import counted, listed
from sqljury.core.domain.events import WrittenBack
from sqljury.core.domain.model import ModelKind
from sqljury.core.errors import SqlJuryError
from sqljury.sessions import edits
from sqljury.sessions.driver import Work
from sqljury.sessions.state import Row
from sqljury.tui.render.console import plain
from sqljury.tui.render.marks import colour
from sqljury.tui.screens.dialogs import AskText, Choose, EditSql, Option, ShowText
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
    at = row.ruling.golds.index(None) if row.ruling and row.ruling.gold_failure else verdict.gold if verdict else 0
    if len(golds) > 1:
        options.append(Option("remove", f"Remove gold {at + 1} of {len(golds)}", "x"))

    def edit(text: str, title: str) -> None:
        bench.app.ask(EditSql(title, text), lambda edited: bench.spawn(save(edited)))

    async def save(text: str) -> None:
        if golds[at : at + 1] == (text,):
            return
        try:
            failure = (await bench.try_query(row, text))[0].failure
            problem = failure and f"It does not run: {failure.message.splitlines()[0]}"
        except SqlJuryError as error:
            problem = error.message
        if problem:
            edit(text, problem)
        else:
            bench.edit(edits.set_golds(row, [*golds[:at], text, *golds[at + 1 :]], "has an edited gold"))

    def chosen(choice: str) -> None:
        if choice == "edit":
            edit(golds[at] if golds else "", f"{row.case.id} · {row.case.question}")
        elif choice == "adopt" and sql:
            bench.edit(edits.set_golds(row, [sql], f"has {model}'s answer as its gold"))
        elif choice == "add" and sql:
            bench.edit(edits.set_golds(row, [*golds, sql], f"has {model}'s answer as another gold"))
        elif choice == "remove":
            bench.edit(edits.set_golds(row, [*golds[:at], *golds[at + 1 :]], "has one gold fewer"))

    bench.app.ask(Choose(f"The gold of {row.case.id}. Stored answers are judged again at once.", options), chosen)


def change_tags(bench: Workbench, row: Row) -> None:
    def ask(rows: list[Row]) -> None:
        hint = f"A word adds a tag, and -word removes it. Now: {_values(tag for r in rows for tag in r.case.tags)}"
        dialog = AskText(f"Tags of {_subject(rows)}", hint=hint)
        bench.app.ask(
            dialog, lambda words: bench.edit(edits.retag(rows, re.sub("[,、，]", " ", words))) if words else None
        )

    _one_or_many(bench, row, ask)


def change_type(bench: Workbench, row: Row) -> None:
    def ask(rows: list[Row]) -> None:
        hint = f"In this suite: {_values(r.case.type or '' for r in bench.state.rows.values())}"
        dialog = AskText(f"Type of {_subject(rows)}", row.case.type or "", hint)
        bench.app.ask(dialog, lambda kind: bench.edit(edits.set_type(rows, kind)))

    _one_or_many(bench, row, ask)


def ask_live(bench: Workbench, database: str, show: Callable[[], object]) -> None:
    """A question typed on the spot goes to every model that can be called."""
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


async def write_back(bench: Workbench) -> None:
    from sqljury.suites.write_back import plan_write_back

    state = bench.state
    cases = tuple(row.case for row in state.rows.values() if row.case.golds or state.plan.suite.kind != "sql")
    planned = await asyncio.to_thread(plan_write_back, state.suite_on_disk, cases)
    if not planned.diff and not planned.conflicts:
        bench.app.say("The suite already has every label and gold of this session.")
        return
    dark = bench.app.current_theme.dark
    tones = {"+": colour("good", dark), "-": colour("bad", dark), "@": "dim"}
    lines = [plain(f"Left as it is: {conflict}", colour("warning", dark)) for conflict in planned.conflicts]
    lines += [Text()] * bool(lines) + [plain(line, tones.get(line[:1], "")) for line in planned.diff.split("\n")]

    def confirmed(_: bool) -> None:
        try:
            planned.write()
            if not planned.conflicts:
                bench.session.record(WrittenBack(str(planned.target.absolute()), cases))
            bench.app.say(f"Wrote {planned.target}")
        except SqlJuryError as error:
            bench.app.report(error)

    bench.app.ask(ShowText(f"Write to {planned.target}?", lines, confirm="write" * bool(planned.diff)), confirmed)


def _one_or_many(bench: Workbench, row: Row, then: Callable[[list[Row]], object]) -> None:
    shown = list(bench.selection.rows)
    if not bench.selection.filter.text or len(shown) < 2:
        then([row])
        return
    options = [Option([row], f"Only {row.case.id}", "o"), Option(shown, f"All {len(shown):,} that are shown", "a")]
    bench.app.ask(Choose("Which questions?", options), then)


def _subject(rows: list[Row]) -> str:
    return rows[0].case.id if len(rows) == 1 else counted(len(rows), "question")


def _values(values: Iterable[str]) -> str:
    return listed(sorted(set(filter(None, values))), 12) or "none"
