"""The dialogs that the grid's keys open: export, filters, a live question and other sessions."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from sqljury.core.domain.cells import counted
from sqljury.core.errors import SqlJuryError
from sqljury.core.workers import jobs
from sqljury.core.workers.pool import Pool
from sqljury.sessions.catalog import describe, stored_paths, unused_path
from sqljury.sessions.filter import ANSWER_KEYS, MODEL_KEYS, NONE, QUESTION_KEYS, STATES, Filter, term
from sqljury.sessions.reports import FORMATS
from sqljury.sessions.reports.export import export
from sqljury.sessions.run import edits
from sqljury.sessions.run.runner import AskFor, Runner
from sqljury.sessions.session import Session
from sqljury.tui.screens.dialogs import AskText, Choose, Option
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.screens.scores.compare_runs import CompareRunsScreen
from sqljury.tui.widgets.selection import Selection


def choose_export(opened: OpenSession) -> None:
    async def write(form: str, rows: bool) -> None:
        output = unused_path(Path.cwd(), opened.session.path.stem, f".{form}")
        opened.app.say("Exporting…")
        with Pool(1) as pool:
            await jobs.in_worker(pool, export, opened.session.path, form, output, rows)
        opened.app.say(f"Wrote {output.name}")

    options = [
        Option((form, rows), f"{name}, {'with' if rows else 'without'} values from the database's rows")
        for rows in (True, False)
        for form, name in FORMATS.items()
    ]
    opened.app.ask(Choose("Export to the current folder", options), lambda chosen: opened.spawn(write(*chosen)))


_HINT = (
    "Words search questions and SQL. A leading - excludes.\n"
    f"{' '.join(f'{key}:' for key in ('model', *ANSWER_KEYS, *QUESTION_KEYS, *MODEL_KEYS) if key != 'is')}\n"
    f"is:{'|'.join(STATES)}"
)


def typed_filter(selection: Selection) -> AskText:
    state = selection.state

    def check(text: str) -> tuple[str, bool]:
        try:
            return counted(sum(map(Filter(state, text).shows, state.rows.values())), "question"), True
        except SqlJuryError as error:
            return error.message, False

    return AskText("Filter", selection.filter.text, _HINT, check)


def listed_filters(selection: Selection) -> Choose[str]:
    """Returns a dialog whose options each narrow the filter that is in force."""
    state, rows, models = selection.state, selection.rows, selection.models
    terms = {term("is", name): meaning for name, meaning in STATES.items()}
    terms |= {term("model", model): "" for model in models if len(models) > 1}
    for key in ("outcome", "rule", "cause"):
        found = Counter(value for row in rows for model in models for value in ANSWER_KEYS[key](row, model))
        terms |= {term(key, value): counted(count, "answer") for value, count in found.most_common()}
    for key in ("difficulty", "type", "tag"):
        found = Counter(value for row in rows for value in QUESTION_KEYS[key](state, row) if value != NONE)
        terms |= {term(key, value): counted(count, "question") for value, count in found.most_common()}
    options = [Option(f"{selection.filter.text} {text}", f"{text:28} {note}") for text, note in terms.items()]
    return Choose("Narrow the grid to", options)


def ask_live(opened: OpenSession, database: str, show: Callable[[], object]) -> None:
    if not opened.state.calls_models:
        opened.app.say("These answers were scripted or made elsewhere: there is no model to ask.")
        return

    def asked(question: str) -> None:
        def added() -> None:
            opened.selection.reveal(opened.state.rows[case.id])
            opened.run(AskFor(gated=False, only=case.id))
            show()

        if question:
            case = edits.new_question(opened.state, question, database)
            opened.edit(edits.add_case(case), then=added)

    opened.app.ask(AskText("A question for all the models", hint="It is scored once you give it a gold."), asked)


_MOST_OFFERED = 30


def compare_with_another(opened: OpenSession) -> None:
    def chosen(path: Path) -> None:
        other = Session.open(path)
        opened.app.warn(other.store.warning)
        before, after = sorted((other, opened.session), key=lambda session: session.state.plan.started)
        opened.app.push_screen(CompareRunsScreen(before, after, opened.looking_pool), lambda _: other.store.close())

    paths = [path for path in stored_paths() if path != opened.session.path][:_MOST_OFFERED]
    if paths:
        options = [Option(path, f"{path.stem}  {describe(path)}") for path in paths]
        opened.app.ask(Choose("Compare this run with", options), chosen)
    else:
        opened.app.say("There is no other stored session. `sqljury compare A B` takes any two files.")


def replay(opened: OpenSession) -> None:
    with opened.app.reporting():
        opened.app.open_session(Runner.open(opened.session.path, from_start=True), replay=1.0)
