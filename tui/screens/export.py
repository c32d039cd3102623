"""The export dialog of the grid and the scores: the user's conclusion, and then what to write."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rich.text import Text
from textual import events, widgets
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from sqljury.core.domain.outcome import Outcome
from sqljury.core.messages import Words, msg, plural, tr
from sqljury.core.printable import printable
from sqljury.core.tasks import jobs
from sqljury.core.workers.pool import Pool
from sqljury.sessions.catalog import unused_path
from sqljury.sessions.reports import FORMATS, PAGE_FORMATS
from sqljury.sessions.run import edits
from sqljury.sessions.scores.recommendation import recommendation
from sqljury.sessions.scores.tally import Scores
from sqljury.sessions.state import State
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import key_hints, plain
from sqljury.tui.screens.dialogs import Dialog
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.widgets.lines import Lines
from sqljury.tui.widgets.look import frame


class Output(NamedTuple):
    form: str
    rows: bool = False
    page_only: bool = False

    @property
    def label(self) -> Words:
        form = FORMATS[self.form]
        if self.page_only:
            return msg("The decision page alone ({form})", form=form)
        return msg("The page and its evidence ({form})", form=form) if self.form in PAGE_FORMATS else form

    def note(self) -> Words:
        return msg("holds values from the database") if self.rows else msg("no result rows")


OUTPUTS = (
    Output("html", page_only=True),
    *(Output(form, rows) for form in FORMATS for rows in (True, False) if not (rows and form == "junit")),
)


def export_session(opened: OpenSession) -> None:
    """Asks for the conclusion and the output, saves the one and writes the other to the current folder."""

    async def write(output: Output) -> None:
        from sqljury.sessions.reports.export import export

        suffix = ".xml" if output.form == "junit" else f".{output.form}"
        path = unused_path(Path.cwd(), opened.session.path.stem + ("-decision" if output.page_only else ""), suffix)
        opened.app.say(msg("Exporting…"))
        with Pool(1) as pool:
            await jobs.in_worker(pool, export, opened.session.path, output.form, path, output.rows, output.page_only)
        opened.app.say(msg("Wrote {file}", file=path.name))

    def chosen(answer: tuple[str, Output | None]) -> None:
        conclusion, output = answer

        def then() -> None:
            if output:
                opened.spawn(write(output))

        if conclusion == opened.state.conclusion:
            then()
        else:
            opened.edit(edits.conclude(conclusion), then)

    opened.app.ask(ExportDialog(opened.state), chosen)


class Paragraph(widgets.TextArea):
    """Text that wraps. Enter moves on, since the conclusion is one paragraph."""

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            event.prevent_default()
            event.stop()
            self.screen.focus_next()


class ExportDialog(Dialog[tuple[str, Output | None]]):
    """Gives the conclusion with the output. Escape gives it with none, so that what was typed is not lost."""

    DEFAULT_CSS = """
    ExportDialog Paragraph { height: 5; background: $surface; }
    ExportDialog Paragraph.pane { border: round $border-blurred; }
    ExportDialog Paragraph.pane:focus { border: heavy $accent; }
    """
    BINDINGS = [Binding("enter", "export", tr("export")), Binding("escape", "close", tr("close"))]

    def __init__(self, state: State) -> None:
        keys = key_hints(("enter", msg("next, then export")), ("tab", msg("switch")), ("esc", msg("close")))
        super().__init__(msg("Export to the current folder"), keys)
        self._state, self._shown = state, printable(state.conclusion)
        self._text = Paragraph(self._shown, placeholder=tr("What do you recommend, and why? It may be left empty."))
        self._list = Lines(self._lines, cursor=True)
        self._warned_of = ""

    def body(self) -> ComposeResult:
        yield Static(plain(recommendation(Scores(self._state)).headline, "bold"))
        if number := _undiagnosed(self._state):
            said = plural(
                number,
                "{count} wrong answer has no cause yet. To report causes, diagnose first (D on the grid).",
                "{count} wrong answers have no cause yet. To report causes, diagnose first (D on the grid).",
            )
            yield Static(plain(said, colour("warning", self.app.current_theme.dark)))
        self._count()
        frame(self._list, msg("What to export"))
        self._list.styles.height = max(3, min(len(OUTPUTS) + 2, self.app.size.height - 12))
        yield from (self._text, self._list)

    def on_text_area_changed(self) -> None:
        self._count()

    def action_export(self) -> None:
        if self._fits:
            self.dismiss((self._conclusion, OUTPUTS[self._list.cursor]))
        else:
            self._text.focus()

    def action_close(self) -> None:
        if self._fits or self._warned_of == self._conclusion:
            self.dismiss((self._conclusion, None) if self._fits else None)
            return
        self._warned_of = self._conclusion
        warning = msg("The conclusion is too long to save. Shorten it, or press esc again to discard it.")
        self.query_one(".hint", Static).update(plain(warning, "bold"))

    @property
    def _fits(self) -> bool:
        return edits.printed_length(self._conclusion) <= edits.LONGEST_CONCLUSION

    @property
    def _conclusion(self) -> str:
        return self._state.conclusion if self._text.text == self._shown else " ".join(self._text.text.split())

    def _count(self) -> None:
        length, most = edits.printed_length(self._conclusion), edits.LONGEST_CONCLUSION
        note = plain(f"{length}/{most}")
        if length > most:
            note = plain(
                msg("too long for the page: {size}", size=note.plain), colour("bad", self.app.current_theme.dark)
            )
        frame(self._text, msg("Your conclusion"), note)

    def _lines(self, width: int, dark: bool) -> Sequence[Text]:
        labels = [plain(output.label) for output in OUTPUTS]
        widest = max(label.cell_len for label in labels)
        return [
            Text.assemble(
                self._list.pointer(n),
                label,
                " " * (widest - label.cell_len + 2),
                plain(output.note(), colour("warning" if output.rows else "faint", dark)),
            )
            for n, (output, label) in enumerate(zip(OUTPUTS, labels, strict=True))
        ]


def _undiagnosed(state: State) -> int:
    verdicts = ((row, *one) for row in state.rows.values() for one in row.verdicts.items() if state.has.diagnoses)
    return sum(
        verdict.outcome is Outcome.WRONG_RESULT and model not in row.diagnoses for row, model, verdict in verdicts
    )
