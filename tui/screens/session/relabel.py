"""Each question's difficulty beside its observed pass rate and a suggested label."""

from collections.abc import Iterator
from contextlib import ExitStack

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container

from sqljury.core.messages import Words, joined, listed, msg, plural, tr
from sqljury.core.pause_gc import gc_paused
from sqljury.sessions.difficulty import Suggestion, scale, suggestions
from sqljury.sessions.run import edits
from sqljury.sessions.state import GridRow
from sqljury.sessions.wording import label_text, title
from sqljury.tui.render.marks import colour, signs
from sqljury.tui.render.text import fitted, inset, plain, wrapped
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints
from sqljury.tui.screens.open_session import OpenSession
from sqljury.tui.screens.session.case import open_case
from sqljury.tui.screens.session.case_edits import QuestionScreen
from sqljury.tui.widgets.lines import Caption, Lines
from sqljury.tui.widgets.look import TitleBar, frame, title_line

_ID, _LABEL, _BAR, _CHANCE_BAR = 7, 12, 6, 20
_ENOUGH_MODELS = 8  # with fewer, only results near all or none settle a label
_UNLIKELY = 0.15
_WIDE = 150  # from this width on, the reasons stand beside the list


class RelabelScreen(QuestionScreen[None]):
    DEFAULT_CSS = """
    RelabelScreen #why { padding-left: 1; }
    RelabelScreen #body.wide { layout: horizontal; }
    RelabelScreen #body.wide > #why { width: 64; }
    RelabelScreen _Suggestions { width: 1fr; }
    """
    BINDINGS = [
        Binding("escape,q", "dismiss", tr("back"), tooltip=tr("Back to the grid")),
        Binding("space,a", "accept", tr("accept"), tooltip=tr("Accept the suggested label, and go on")),
        Binding("A", "accept_all", tr("accept all"), tooltip=tr("Accept every suggestion in the list")),
        *keys.LABELS,
        keys.UNDO,
        keys.WRITE_BACK,
        keys.OPEN,
        keys.TAGS,
        keys.TYPE,
    ]

    def __init__(self, opened: OpenSession) -> None:
        super().__init__(opened)
        self._list = _Suggestions(opened)
        self._until_drawn = ExitStack()
        self._why = Caption(self._why_lines, id="why")
        self._conclusion, self._body = (
            Caption(self._conclusion_lines, id="conclusion"),
            Container(self._list, self._why, id="body"),
        )

    @property
    def row(self) -> GridRow:
        return self._list.found[self._list.cursor].row

    def compose(self) -> ComposeResult:
        self._until_drawn.enter_context(gc_paused())  # a collection would add half to the time of opening
        self._arrange()  # before the panes are mounted, so that they are laid out once
        top = joined(" · ", [msg("Relabel"), title(self.opened.state)])
        yield from (TitleBar(lambda width, _: title_line(top, width)), self._conclusion, self._body, KeyHints())

    def on_resize(self) -> None:
        self._arrange()
        self.call_after_refresh(self._until_drawn.close)

    def on_unmount(self) -> None:
        self._until_drawn.close()

    def on_lines_moved(self) -> None:
        self._show_why()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self._list.found) or action in ("dismiss", "help", "undo", "write_back")

    def state_changed(self) -> None:
        self._conclusion.redraw()
        self._list.redraw()

    def _arrange(self) -> None:
        labels, (width, height) = self._list.labels, self.app.size
        self._conclusion.styles.height = min(len(self._conclusion_lines(width - 1, True)), height // 4)
        self._body.set_class(width >= _WIDE, "wide")
        self._why.styles.height = "1fr" if width >= _WIDE else min(len(labels) + 5, height // 3)
        frame(self._list, msg("Difficulty"), "  ".join(f"{n} {label_text(label)}" for n, label in enumerate(labels, 1)))
        self._show_why()

    def _conclusion_lines(self, width: int, dark: bool) -> list[Text]:
        found = self._list.found
        differing, unsure = sum([one.differs for one in found]), sum([one.label is None for one in found])
        counts = msg(
            "To change: {differing}. As labelled: {agreeing}. The results cannot tell: {unsure}.",
            differing=f"{differing:,}",
            agreeing=f"{len(found) - differing - unsure:,}",
            unsure=f"{unsure:,}",
        )
        return inset([plain(counts, "bold"), *(plain(note, colour("faint", dark)) for note in self._cautions())], width)

    def _cautions(self) -> Iterator[Words]:
        found = self._list.found
        if 0 < (most := max((one.judged for one in found), default=0)) < _ENOUGH_MODELS:
            yield plural(
                most,
                "{count} model tells little: one verdict makes the whole pass rate.",
                "{count} models tell little: one verdict moves a pass rate by {points} points.",
                points=round(100 / most),
            )
        yield msg("Scores by labels from this run are circular, so the originals are kept.")
        if left_out := self._list.left_out:
            yield plural(
                left_out,
                "Left out: {count} question with a gold in doubt or no judged answer.",
                "Left out: {count} questions with a gold in doubt or no judged answer.",
            )

    def _show_why(self) -> None:
        self._why.display = bool(self._list.found)
        if self._list.found:
            frame(self._why, joined(" · ", [msg("Why"), self.row.case.id]))
            self._why.redraw()

    def _why_lines(self, width: int, dark: bool) -> list[Text]:
        if not self._list.found:
            return []
        found = self._list.found[self._list.cursor]
        lines = [*wrapped([plain(_reason(found), "bold")], width), *_chance_lines(found, dark)]
        verdicts = [
            Text.assemble(signs(found.row, model).painted(dark), plain(model)) for model in self.opened.state.models
        ]
        if self.app.size.width >= _WIDE:
            return [*lines, Text(), *verdicts, Text(), *wrapped([plain(found.row.case.question, lines=True)], width)]
        return [*lines, fitted(Text("  ").join(verdicts), width)]

    def action_accept(self) -> None:
        found = self._list.found[self._list.cursor]
        if found.differs:
            self.opened.edit(edits.relabel({self.row: found.label}))
        elif found.label is None:
            self.say(msg("The results cannot tell, so the label stays. A number sets it."))
        self._list.action_move(1)

    def action_accept_all(self) -> None:
        if labels := {found.row: found.label for found in self._list.found if found.differs}:
            self.opened.edit(edits.relabel(labels))
        else:
            self.say(msg("No label is suggested to change."))

    def action_label(self, number: int) -> bool:
        if is_set := super().action_label(number):
            self._list.action_move(1)
        return is_set

    def action_open(self) -> None:
        self.opened.selection.reveal(self.row)
        open_case(self.opened)


def _rounded(passes: float) -> str:
    return f"{round(passes, 1):g}"


def _reason(found: Suggestion) -> Words:
    passed = plural(
        found.judged,
        "{passes} of {count} model passed",
        "{passes} of {count} models passed",
        passes=_rounded(found.passes),
    )
    if found.label:
        return msg("{passed}, so it is probably {label}.", passed=passed, label=label_text(found.label))
    likely = listed(list(map(label_text, found.likely)), 9)
    unsure = msg("{passed}, which cannot tell {labels} apart.", passed=passed, labels=likely)
    if found.chances.get(own := found.row.case.difficulty or "", 1) < _UNLIKELY:
        return msg("{unsure} But {label} is unlikely.", unsure=unsure, label=label_text(own))
    return unsure


def _chance_lines(found: Suggestion, dark: bool) -> Iterator[Text]:
    """A bar for each label: how likely it is, and which pass rates it stands for."""
    count, widest = len(found.chances), min(max(cell_len(label_text(label)) for label in found.chances), _LABEL)
    for place, (label, chance) in enumerate(found.chances.items()):
        filled, faint = round(_CHANCE_BAR * chance), colour("faint", dark)
        low, high = (round(100 * (count - place - edge) / count) for edge in (1, 0))
        yield Text.assemble(
            fitted(plain(label_text(label), "bold" if label == found.label else ""), widest + 1),
            ("▇" * filled, colour("lenient", dark) if label in found.likely else faint),
            ("·" * (_CHANCE_BAR - filled), faint),
            " ",
            tr("{chance} likely", chance=f"{min(max(chance, 0.01), 0.99):>3.0%}"),
            ("  " + tr("pass rate {low}–{high}%", low=low, high=high), faint),
        )


class _Suggestions(Lines):
    """The suggested labels. The list is made once, so that a row stays where it is when its label changes."""

    def __init__(self, opened: OpenSession) -> None:
        super().__init__(cursor=True)
        self.found = suggestions(opened.state, opened.selection.rows)
        self.left_out = len(opened.selection.rows) - len(self.found)
        self.labels = scale(opened.state)
        self._label_width = min(_LABEL, max(6, *(cell_len(label_text(label)) for label in self.labels))) + 1
        rates = {(one.passes, one.judged) for one in self.found}
        self._rate_width = _BAR + 3 + max((len(f"{_rounded(passes)}/{of}") for passes, of in rates), default=3)

    def count(self) -> int:
        return len(self.found)

    def header(self) -> list[Text]:
        names: list[Words] = ["", "id", msg("question"), msg("was"), msg("label"), msg("passed"), msg("suggested")]
        return [Text.assemble(self._cells(*map(plain, names)), style=colour("faint", self.dark))]

    def line_key(self, index: int) -> object:
        return index, index == self.cursor, self.found[index].row.case.difficulty

    def line(self, index: int) -> Text:
        found = self.found[index]
        row, filled = found.row, round(_BAR * found.passes / found.judged)
        was = row.original.difficulty
        bar = Text.assemble(("▇" * filled, colour("good", self.dark)), ("·" * (_BAR - filled), "dim"))
        if found.differs:
            suggested = plain(f"→ {label_text(found.label)}", f"bold {colour('warning', self.dark)}")
        else:
            suggested = plain(f"= {label_text(found.label)}" if found.label else "? " + tr("cannot tell"), "dim")
        return self._cells(
            Text(self.pointer(index)),
            plain(row.case.id, "dim"),
            plain(" ".join(row.case.question[:400].split())),
            plain((label_text(was) or "–") if was != row.case.difficulty else "", "dim"),
            plain(label_text(row.case.difficulty) or "–"),
            bar.append(f" {_rounded(found.passes)}/{found.judged}"),
            suggested,
        )

    def _cells(self, *cells: Text) -> Text:
        label = self._label_width
        fixed = [1, _ID, 0, label, label, self._rate_width, max(label + 1, cell_len(tr("cannot tell")) + 2)]
        fixed[2] = min(120, self.width - sum(fixed) - 1)
        parts = [fitted(cell, size) for cell, size in zip(cells, fixed, strict=True)]
        return Text.assemble(*parts[:3], " ", *parts[3:])
