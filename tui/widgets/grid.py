"""Questions by models, under each model's scores."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.text import Text

from sqljury.core.domain.events import Plan
from sqljury.core.domain.model import OWN, ModelKind
from sqljury.core.messages import Words, plural, tr
from sqljury.core.printable import printable
from sqljury.sessions.doubts import gold_doubt
from sqljury.sessions.scores.chance import Share
from sqljury.sessions.scores.remarks import remarks_on
from sqljury.sessions.scores.tally import Measure, Tally, ranks, scored_rows
from sqljury.sessions.wording import label_text
from sqljury.tui.render.marks import NEEDS_REVIEW, Signs, colour, short_legend, signs
from sqljury.tui.render.text import fitted, lettered, plain, shortened
from sqljury.tui.widgets.lines import Lines
from sqljury.tui.widgets.look import frame
from sqljury.tui.widgets.selection import Selection

_NARROWEST_MODEL, _NARROWEST_NAMED, _WIDEST_MODEL = 4, 7, 16
_NARROWEST_QUESTION, _WIDEST_QUESTION = 40, 130
_ROOM_FOR_WORDS = 28  # ids and difficulties give way to keep this much of a question
_WIDEST_ID, _WIDEST_LABEL, _SHORT_LABEL = 16, 12, 3
_SHORTEST_NAME = _HALF_A_NAME = 10  # a long name takes two lines


class Grid(Lines):
    def __init__(self, selection: Selection) -> None:
        super().__init__(cursor=True)
        self._selection = selection
        self._first_model = self._model_width = self._question_width = 0
        self._id_width = self._label_width = 0
        self._models: list[str] = []  # those in view
        self._framed: tuple[object, ...] = ()
        frame(self, "")
        self.recount()

    def recount(self) -> None:
        """Counts the scores again after a change to the session. Moving the cursor needs only `follow`."""
        state = self._selection.state
        rows = scored_rows(state)
        self._tallies = {model: Tally(rows, model) for model in state.models}
        self._ranks = ranks(state, list(self._tallies.values()), strict=self._selection.strict)
        self._remarks = remarks_on(state, Measure.EX if self._selection.strict else Measure.CUSTOM_EX)
        self._longest_id = min(_WIDEST_ID, max(map(cell_len, state.rows), default=0))
        labels = map(label_text, {row.case.difficulty for row in state.rows.values()})
        self._facets = _facets(state.plan)
        self._longest_label = min(_WIDEST_LABEL, max(map(cell_len, labels), default=0)) + 1

    def follow(self) -> None:
        self.cursor = self._selection.index
        self.redraw()
        self.go_to(self._selection.index)

    def go_to(self, index: int) -> None:
        super().go_to(index)
        # At once, since a verdict that arrives before `Moved` is handled would take the cursor back.
        if self.cursor != self._selection.index:
            self._selection.go_to(self.cursor)

    def _refresh_frame(self) -> None:
        """Counts the questions in the frame's title, and names the signs in view at its foot."""
        selection = self._selection
        rows = selection.rows[self.top : self.top + self.page]
        cells = {signs(row, model, strict=selection.strict) for row in rows for model in self._models}
        in_view = {sign for cell in cells for sign in (cell.mark.sign, cell.note)}
        in_view |= {"?" for row in rows if gold_doubt(selection.state, row)}
        if self._framed != (wanted := (in_view, self.count(), self.view)):
            self._framed = wanted
            title = plural(self.count(), "{count} question", "{count} questions")
            frame(self, title, short_legend(in_view, self.width - 3, self.dark))

    def _scroll(self, top: int) -> None:
        super()._scroll(top)
        self._refresh_frame()

    def click_column(self, x: int) -> bool:
        at, before = (x - self._question_width) // self._model_width, self._selection.model
        if 0 <= at < len(self._models):
            self._selection.go_to(self._selection.index, self._models[at])
            self.post_message(self.Moved())
        return self._selection.model != before

    def count(self) -> int:
        return len(self._selection.rows)

    def header(self) -> Sequence[Text]:
        self._fit_columns()
        names = self._names() if self._model_width >= _NARROWEST_NAMED else self._letters()
        return [*names, *self._scores()]

    def line_key(self, index: int) -> object:
        selection, row = self._selection, self._selection.rows[index]
        marks = tuple([signs(row, model, strict=selection.strict) for model in self._models])
        here = self._models.index(selection.model) if index == self.cursor else None
        widths = (self._question_width, self._id_width, self._label_width, self._model_width)
        return row, row.case.difficulty, bool(gold_doubt(selection.state, row)), marks, here, widths

    def line(self, index: int) -> Text:
        selection, dark = self._selection, self.dark
        row, here = selection.rows[index], index == self.cursor
        relabelled = "*" if row.is_relabelled else ""
        label = set_cell_size(label_text(row.case.difficulty), self._label_width - 1).rstrip()
        doubt = Text(" ? " + tr("check gold") if self._question_width > 60 else " ?", f"bold {colour('warning', dark)}")
        doubt = doubt if gold_doubt(selection.state, row) else Text()
        lead = Text.assemble(
            "▌" if here else " ",
            fitted(plain(shortened(row.case.id, self._id_width), "dim"), self._id_width),
            " ",
            fitted(plain(label + relabelled, "dim"), self._label_width),
        )
        room = self._question_width - lead.cell_len - doubt.cell_len - 1
        line = Text.assemble(lead, fitted(plain(" ".join(row.case.question[: 2 * room].split())), room), doubt, " ")
        for model in self._models:
            cell = signs(row, model, strict=selection.strict)
            line.append_text(_cell(cell, here and model == selection.model, self._model_width, dark))
        return line

    def _fit_columns(self) -> None:
        models, width = self._selection.models, self.width
        count = max(1, min(len(models), (width - _NARROWEST_QUESTION) // _NARROWEST_MODEL))
        at = models.index(self._selection.model)
        self._first_model = min(max(self._first_model, at + 1 - count), at, len(models) - count)
        self._models = models[self._first_model : self._first_model + count]
        wanted = max(_NARROWEST_QUESTION, self._longest_id + self._longest_label + _ROOM_FOR_WORDS)
        room = max(min((width - wanted) // count, _HALF_A_NAME), width * 40 // 100 // count)
        names = [name for facet in self._facets.values() for name in facet.values()] or models
        self._model_width = max(_NARROWEST_MODEL, min(room, _WIDEST_MODEL, max(9, *(cell_len(n) + 2 for n in names))))
        self._question_width = min(_WIDEST_QUESTION, width - self._model_width * count)
        spare = self._question_width - _ROOM_FOR_WORDS - 3
        has_room = self._longest_id + self._longest_label <= spare
        self._label_width = self._longest_label if has_room else min(self._longest_label, _SHORT_LABEL)
        self._id_width = min(self._longest_id, max(4, spare - self._label_width))

    def _labelled(self, label: Text, cells: list[Text]) -> Text:
        centred = (_centred(cell, self._model_width) for cell in cells)
        return Text.assemble(fitted(label.append(" "), self._question_width, right=True), *centred)

    def _names(self) -> Iterator[Text]:
        """Yields the models' names. With variants, each spans its columns, over what sets those apart."""
        columns, current = self._selection.state.columns, self._selection.model
        groups = groupby(self._models, lambda model: columns[model].profile.name if self._facets else model)
        spans = [(name, list(own)) for name, own in groups]
        cells = [(name, len(own), "bold reverse" if current in own else "bold") for name, own in spans]
        yield from self._heading(self._more, cells)
        for label, names in self._facets.items():
            yield from self._heading(
                label, [(names.get(m, ""), 1, "reverse" if m == current else "") for m in self._models]
            )

    def _letters(self) -> Iterator[Text]:
        """Yields a letter for each column that is too narrow for its name, under a key to the letters."""
        models, current = self._selection.models, self._selection.model
        letters = {model: lettered(models.index(model)) for model in self._models}
        most_lines = 2 if self.view.height < 30 else 5
        for longest in range(min(self.width - 5, max(_SHORTEST_NAME, *map(cell_len, letters))), 0, -1):
            key = self._key(letters, longest)
            if len(key) <= most_lines or longest <= _SHORTEST_NAME:
                yield from key
                break
        cells = [(letter, 1, "bold reverse" if model == current else "bold") for model, letter in letters.items()]
        yield from self._heading(self._more, cells)

    def _key(self, letters: dict[str, str], longest: int) -> list[Text]:
        lines = [Text()]
        for model, letter in letters.items():
            name = plain(shortened(model, longest), "bold reverse" if model == self._selection.model else "")
            entry = Text.assemble((f" {letter} ", f"bold {colour('accent', self.dark)}"), name, " ")
            if lines[-1].cell_len + entry.cell_len > self.width + 1:
                lines.append(Text())
            lines[-1].append_text(entry)
        return lines

    @property
    def _more(self) -> str:
        hidden = len(self._selection.models) - len(self._models)
        return tr("{count} more ←→", count=hidden) if hidden else ""

    def _heading(self, label: Words, cells: list[tuple[str, int, str]]) -> Iterator[Text]:
        """Yields a line of names, each with its span and style. A long one takes two, for its start and its end."""
        halves = [_halves(printable(name), span * self._model_width - 1) for name, span, _ in cells]
        for n in range(0 if any(first for first, _ in halves) else 1, 2):
            line = fitted(Text(f"{label} " * n, "dim"), self._question_width, right=True)
            texts = (
                _centred(Text(half[n], style), span * self._model_width)
                for half, (_, span, style) in zip(halves, cells, strict=True)
            )
            yield Text.assemble(line, *texts)

    def _scores(self) -> Iterator[Text]:
        tallies, strict = [self._tallies[model] for model in self._models], self._selection.strict
        has_ex = self._selection.state.has.golds
        yield self._score(tr("custom EX") if has_ex else tr("passed"), [(t, t.custom_ex) for t in tallies], not strict)
        if has_ex:
            yield self._score("EX", [(t, t.ex) for t in tallies], strict)
        if any(t.overrides for t in tallies):
            shares = [Text(t.share(Measure.REVIEWED).as_whole_percent) for t in tallies]
            yield self._labelled(Text(tr("after review"), "dim"), shares)
        for remark in self._remarks:
            style = colour("warning", self.dark)
            figures = [plain(remark.figures.get(model, ""), style) for model in self._models]
            yield self._labelled(plain(remark.label, style), figures)
        if any(t.undecided for t in tallies):
            style = colour(NEEDS_REVIEW.tone, self.dark)
            counts = [Text(str(len(t.undecided) or ""), style) for t in tallies]
            yield self._labelled(Text(f"{NEEDS_REVIEW.sign} {NEEDS_REVIEW.brief}", style), counts)
        if any(t.unjudged for t in tallies):
            style = colour("warning", self.dark)
            yield self._labelled(Text(tr("not judged"), style), [Text(str(t.unjudged or ""), style) for t in tallies])

    def _score(self, name: str, passes: list[tuple[Tally, int]], is_shown: bool) -> Text:
        cells = []
        for found, count in passes:
            rank = self._ranks.get(found.model) if is_shown and len(self._ranks) > 1 else None
            star = "★" if rank == 1 and self._model_width > _NARROWEST_MODEL else ""
            lead = f"#{rank} " if rank and self._model_width >= 8 else star
            style = "dim" if not is_shown else f"bold {colour('good', self.dark)}" if rank == 1 else "bold"
            cells.append(Text(lead + Share(count, found.judged).as_whole_percent, style))
        name = tr("{score} (of all questions)", score=name) if self._selection.filter.text else name
        return self._labelled(Text(f"▸ {name}", "bold") if is_shown else Text(name, "dim"), cells)


def _facets(plan: Plan) -> dict[str, dict[str, str]]:
    """What sets a model's columns apart in a run of several variants: by its label, then by column."""
    if not plan.is_varied:
        return {}
    asked = [column for column in plan.columns if column.profile.kind is not ModelKind.PREDICTIONS]
    facets = {
        tr("context"): {column.name: column.context or OWN for column in asked},
        tr("prompt"): {column.name: column.prompt or OWN for column in asked},
        tr("tools"): {column.name: "split" if column.split else "merged" for column in asked},
        tr("repeat"): {column.name: f"#{column.repeat}" for column in asked},
    }
    if plan.explores:
        facets[tr("tools")] = {column.name: column.variant.tools for column in asked}
    return {label: names for label, names in facets.items() if len(set(names.values())) > 1}


@cache
def _cell(cell: Signs, is_current: bool, width: int, dark: bool) -> Text:
    text = cell.painted(dark)
    if is_current:
        text.rstrip()
    marked = Text.assemble(("[", "bold"), text, ("]", "bold")) if is_current else Text.assemble(" ", text)
    return _centred(fitted(marked, 4), width)


def _centred(text: Text, width: int) -> Text:
    return fitted(Text.assemble(" " * ((width - text.cell_len + 1) // 2), text), width)


def _halves(name: str, width: int) -> tuple[str, str]:
    if cell_len(name) <= width:
        return "", name
    cut = max(name.rfind(sign, 0, width) for sign in "-_ ./@") + 1
    first = name[:cut] if cut and cell_len(name[cut:]) <= width >= cell_len(name[:cut]) else chop_cells(name, width)[0]
    rest = name[len(first) :]
    return first, rest if cell_len(rest) <= width else "…" + chop_cells(rest[::-1], width - 1)[0][::-1]
