"""A suite's history as lines of text: the chart, the table of runs, and each question's record."""

from collections.abc import Iterator
from itertools import pairwise
from string import ascii_uppercase

from rich.cells import cell_len
from rich.text import Text

from sqljury.core.domain.gold import text_of
from sqljury.core.messages import COMMA, SEMICOLON, Words, joined, msg, plural, tr
from sqljury.sessions.compare_runs.changes import topic_label
from sqljury.sessions.history import History, PastRun, Question, read_state
from sqljury.sessions.state import GridRow
from sqljury.tui.render.compare_runs import verdict_line
from sqljury.tui.render.marks import colour, mark_of
from sqljury.tui.render.scores import style_of
from sqljury.tui.render.text import fitted, plain, shortened

CHANGED = "▲"
_AXIS = 6  # cells left of the plot
_WIDEST_STEP = 64
_LONGEST_LABEL = 28
_PRINTED_WIDTH, _PRINTED_HEIGHT = 110, 11


def heading(history: History) -> Words:
    is_scripted = any(run.summary.is_scripted for run in history.runs)
    parts = [
        history.suite,
        msg("scripted answers") if is_scripted else "",
        plural(len(history.runs), "{count} run", "{count} runs"),
        plural(len(history.shared), "custom EX on {count} shared question", "custom EX on {count} shared questions"),
    ]
    return joined(" · ", parts)


def letter(history: History, model: str) -> str:
    place = history.models.index(model)
    return ascii_uppercase[place] if place < len(ascii_uppercase) else "+"


def changed_topics(run: PastRun) -> Words:
    return joined(COMMA, map(topic_label, run.changed))


def window(count: int, at: int, room: int) -> range:
    """The `room` places around `at`, of `count`."""
    start = max(0, min(at - room // 2, count - room))
    return range(start, min(count, start + max(room, 1)))


def chart(history: History, width: int, height: int, dark: bool, at: int | None, chosen: str | None) -> list[Text]:
    """Plots each model's letter over the runs, in `height` lines and two more. The chosen model's line stands out."""
    count, room = len(history.runs), max(width - _AXIS - 4, 1)
    shown = window(count, count if at is None else at, room)
    step = min(room // len(shown), _WIDEST_STEP)
    across = {index: 1 + n * step for n, index in enumerate(shown)}
    percents = {
        model: {
            index: percent
            for index, (run, scores) in enumerate(zip(history.runs, history.scores, strict=True))
            if not run.is_partial and model in scores and (percent := scores[model].percent) is not None
        }
        for model in history.models
    }
    values = [percent for series in percents.values() for percent in series.values()] or [0, 100]
    low, high = min(int(min(values) // 10) * 10, 90), -int(-max(values) // 10) * 10
    high = max(high, low + 10)

    def level(percent: float) -> int:
        return round((high - percent) / (high - low) * (height - 1))

    faint, strong = colour("faint", dark), f"bold {colour('lenient', dark)}"
    cells: dict[tuple[int, int], tuple[str, str]] = {}
    points: dict[tuple[int, int], tuple[str, str]] = {}
    for model in sorted(history.models, key=lambda model: model == chosen):
        series = [(across[index], percent) for index, percent in percents[model].items() if index in across]
        for (left, was), (right, now) in pairwise(series):
            for x in range(left + 1, right):
                y = level(was + (now - was) * (x - left) / (right - left))
                cells[x, y] = ("•", strong) if model == chosen else ("·", faint)
        for x, percent in series:
            sign = "*" if (x, level(percent)) in points and model != chosen else letter(history, model)
            points[x, level(percent)] = (sign, strong if model == chosen else "bold")
    cells |= points
    if at is not None:
        cells = {(across[at], y): ("┊", faint) for y in range(height)} | cells

    ticks = {y: high - y * (high - low) / (height - 1) for y in (0, (height - 1) // 2, height - 1)}
    span = range(max(across.values()) + 3)
    lines = [
        Text.assemble(
            (f"{ticks[y]:3.0f}% ┤" if y in ticks else "     │", faint), *(cells.get((x, y), " ") for x in span)
        )
        for y in range(height)
    ]
    marks = {x: (CHANGED, colour("warning", dark)) for index, x in across.items() if history.runs[index].changed}
    axis = (marks.get(x, ("┴" if step > 1 and x in across.values() else "─", faint)) for x in span)
    return [*lines, Text.assemble(("     └", faint), *axis), _run_labels(history, across, step, faint)]


def _run_labels(history: History, across: dict[int, int], step: int, style: str) -> Text:
    """Each run's number under its point, where there is room, with its name where there is more."""
    text = Text()
    for index, x in across.items():
        if text.cell_len < _AXIS + x:
            label = f"{index + 1} {history.runs[index].summary.name}" if step >= 10 else str(index + 1)
            text.append(" " * (_AXIS + x - text.cell_len))
            text.append(fitted(plain(label), max(step - 1, 4)).plain.rstrip(), style)
    return text


def key_line(history: History, dark: bool, chosen: str | None = None, width: int | None = None) -> Text:
    """Names the letters. Where they do not fit, it starts late enough to show the chosen model."""
    parts = [
        plain(f"{letter(history, model)} {model}", f"bold {colour('lenient', dark)}" if model == chosen else "")
        for model in history.models
    ]
    first, at = 0, history.models.index(chosen) if chosen else 0
    while width and first < at and sum(part.cell_len + 2 for part in parts[first : at + 1]) > width:
        first += 1
    changed = Text.assemble((CHANGED, colour("warning", dark)), " ", tr("something changed"))
    line = Text("  ").join([*parts[first:], changed] if any(run.changed for run in history.runs) else parts[first:])
    return fitted(line, width) if width else line


class RunTable:
    """Lays out a line for each run, with as many models as fit around the chosen one."""

    _CELL = 13  # "100%*+12 −12 "

    def __init__(self, history: History, width: int, dark: bool, chosen: str | None) -> None:
        self._history, self._dark, self._chosen = history, dark, chosen
        self._number = len(str(len(history.runs)))
        self._label = max(min(max(cell_len(run.summary.name) for run in history.runs), _LONGEST_LABEL, width // 6), 4)
        room = width - self._number - self._label - 23
        at = history.models.index(chosen) if chosen else 0
        self.models = [history.models[n] for n in window(len(history.models), at, room // self._CELL)]
        self._cell = max(self._CELL, min(room // len(self.models), max(map(cell_len, self.models)) + 4))

    def head(self) -> Text:
        faint = colour("faint", self._dark)
        start = [
            Text(" " * (self._number + 2)),
            fitted(plain(msg("started")), 12),
            fitted(plain(msg("name")), self._label + 2),
        ]
        text = Text.assemble(*start, style=faint)
        for model in self.models:
            name = f"{letter(self._history, model)} {shortened(model, self._cell - 4, pad=True)}  "
            text.append(name, f"bold {colour('lenient', self._dark)}" if model == self._chosen else faint)
        return text.append(tr("changed"))

    def line(self, index: int) -> Text:
        run = self._history.runs[index]
        when = f"{index + 1:>{self._number}}  {run.summary.time:%m-%d %H:%M} "
        partial = msg("only {count} asked", count=len(run.questions)) if run.is_partial else ""
        notes = [msg("flattered") if run.flattery else "", partial, changed_topics(run)]
        return Text.assemble(
            (when, colour("faint", self._dark)),
            fitted(plain(run.summary.name), self._label),
            "  ",
            *(fitted(self._score(index, run, model), self._cell) for model in self.models),
            plain(joined(" · ", notes), colour("warning", self._dark)),
        )

    def _score(self, index: int, run: PastRun, model: str) -> Text:
        if (share := self._history.scores[index].get(model)) is None:
            return Text()
        note = "*" if run.is_partial or share.of < len(self._history.shared) else " "
        text = Text.assemble((f"{share.as_whole_percent:>4}", "bold" if model == self._chosen else ""), note)
        if (step := run.steps.get(model)) and step.fixed:
            text.append(f"+{step.fixed} ", colour("good", self._dark))
        if step and step.broken:
            text.append(f"−{step.broken}", colour("bad", self._dark))
        return text


def step_lines(history: History, index: int, model: str, dark: bool) -> list[Text]:
    """What one model did in one run, and what had changed since its run before."""
    run = history.runs[index]
    if (share := history.scores[index].get(model)) is None:
        return [plain(msg("{model} was not in this run.", model=model))]
    lines = []
    if step := run.steps.get(model):
        since = f"{step.since + 1} {history.runs[step.since].summary.name}".strip()
        against = since if step.model == model else f"{since} ({step.model})"
        result, *rest = step.notes
        first = msg("Since run {run}: {result}", run=against, result=result.text)
        lines += [Text.assemble((plain(first).plain, style_of(result.tone, dark)))]
        lines += [Text.assemble((plain(note.text).plain, style_of(note.tone, dark))) for note in rest]
    else:
        lines.append(plain(msg("The first run of {model}: {score} passed.", model=model, score=share.as_count)))
        lines += [plain(said, colour("warning", dark)) for said in run.flattery.get(model, ())]
    if run.is_partial:
        lines.insert(1, plain(msg("* It has too few of the shared questions, so it is scored on its own."), "dim"))
    if unjudged := len(history.asked(run)) - share.of:
        text = plural(
            unjudged,
            "* Its score leaves out {count} unjudged answer.",
            "* Its score leaves out {count} unjudged answers.",
        )
        lines.insert(1, plain(text, colour("warning", dark)))
    return lines


def signs(history: History, question: Question, model: str, runs: range, dark: bool) -> Text:
    """The model's verdict on the question in each of these runs, and a gap where it was not asked."""
    text = Text()
    for run in (history.runs[index] for index in runs):
        if question in run.questions and model in run.verdicts:
            mark = mark_of(run.verdicts[model].get(question))
            text.append(mark.sign, colour(mark.tone, dark))
        else:
            text.append(" ")
    return text


def answer_lines(row: GridRow, model: str, dark: bool) -> list[Text]:
    """One answer in a question's record: its verdict, its SQL and its gold."""
    lines = [verdict_line(row, model, dark)]
    if (answer := row.decisive(model).answers.get(model)) and answer.sql:
        lines += [Text(), plain(model, "bold"), plain(answer.sql, lines=True)]
    if gold := row.gold_for(model):
        lines += [Text(), plain(msg("gold"), "bold"), plain(text_of(gold), lines=True)]
    return lines


def printed_lines(history: History) -> Iterator[Text]:
    yield from (plain(heading(history)), Text())
    yield from chart(history, _PRINTED_WIDTH, _PRINTED_HEIGHT, True, None, None)
    yield from (key_line(history, True), Text())
    table = RunTable(history, max(_PRINTED_WIDTH, 80 + 24 * len(history.models)), True, None)
    yield from (table.head(), *map(table.line, range(len(history.runs))))
    yield plain(msg("+ fixed and − broken since the model's run before.  * Not scored on all the shared questions."))
    for index, run in enumerate(history.runs):
        said: dict[str, list[str]] = {}
        for model, step in run.steps.items():
            for topic, details in step.changed.items():
                said.setdefault(f"{topic_label(topic)} · {joined(SEMICOLON, details)}", []).append(model)
        remarks = dict.fromkeys(str(remark) for remarks in run.flattery.values() for remark in remarks)
        yield from (Text(), plain(f"{index + 1} {run.summary.label}")) if said or remarks else ()
        yield from (plain(f"  {remark}") for remark in remarks)
        for change, models in said.items():
            yield plain(f"  {change}" if len(models) == len(run.steps) else f"  {change} ({joined(COMMA, models)})")


def printed_record(history: History, question: Question) -> Iterator[Text]:
    """Yields each run's verdicts on one question, with their reasons."""
    yield plain(f"{question.id} {question.text}")
    for index, run in enumerate(history.runs):
        if question in run.questions:
            row = read_state(run.summary.path).rows[question.id]
            yield from (Text(), plain(f"{index + 1} {run.summary.time:%Y-%m-%d %H:%M} {run.summary.label}"))
            yield from (
                Text.assemble("  ", plain(model), " ", verdict_line(row, model, True)) for model in run.verdicts
            )
