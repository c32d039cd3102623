"""Lays a page of scores out for a terminal: charts, tables and prose. Each figure keeps the questions behind it."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from sqljury.core.messages import language, tr
from sqljury.core.printable import printable
from sqljury.sessions.scores.blocks import Bar, Bars, Block, Heading, Note, Plot, Table
from sqljury.sessions.scores.recommendation import Recommendation
from sqljury.tui.render.marks import NEEDS_REVIEW, colour
from sqljury.tui.render.plot import plot_lines
from sqljury.tui.render.spans import Line, Span, width_of
from sqljury.tui.render.text import plain, shortened, wrapped

_STRICT, _LENIENT, _REST = "▇", "▒", "·"
_CHART_WIDTH = 72  # at least, before charts stand side by side
_LONGEST_BAR = 60
_CHART_GAP = 4
_LONGEST_NAME = 32
_WIDEST_PROSE = 120
_GAP = 2


def lay_out(blocks: Iterable[Block], width: int, height: int = 19) -> list[Line]:
    """A plot is made to fit in `height` lines."""
    lines: list[Line] = []
    last: Block | None = None
    for block in _with_tables_of_plots(blocks):
        follows_closely = isinstance(last, Heading) or (isinstance(last, Note | Plot) and isinstance(block, Note))
        if last is not None and not follows_closely:
            lines.append([])
        match block:
            case Heading():
                lines += _prose(Note(block.text, "strong"), width)
            case Note():
                lines += _prose(block, width)
            case Table():
                lines += _table(block, width)
            case Bars():
                lines += _bar_charts(block, width)
            case Plot():
                lines += plot_lines(block, width, height)
        last = block
    return lines


def _with_tables_of_plots(blocks: Iterable[Block]) -> Iterator[Block]:
    """Adds each plot's exact figures, after the notes that go with it."""
    due: list[Table] = []
    for block in blocks:
        if due and not isinstance(block, Note):
            yield due.pop()
        yield block
        if isinstance(block, Plot):
            due.append(block.as_table())
    yield from due


def conclusion_lines(found: Recommendation, width: int, dark: bool) -> list[Text]:
    headline = plain(found.headline, f"bold {colour(found.sureness.tone, dark)}")
    reasons = list(map(plain, found.reasons))
    if any(reason.cell_len > width for reason in reasons):  # as one paragraph they take fewer lines
        reasons = [Text("" if language() == "ja" else " ").join(reasons)]
    return wrapped([headline, *reasons], width)


def _in_columns(columns: list[list[Line]], width: int) -> list[Line]:
    """Sets columns side by side, each but the last padded to `width`."""
    lines = []
    for parts in zip_longest(*columns, fillvalue=Line()):
        padded = [[*part, Span(" " * (width - width_of(part)))] for part in parts[:-1]]
        lines.append([span for part in (*padded, parts[-1]) for span in part])
    return lines


def _bar_charts(chart: Bars, width: int) -> list[Line]:
    across = max(min(width // _CHART_WIDTH, len(chart.groups)), 1)
    each = (width + _CHART_GAP) // across - _CHART_GAP
    bars = [bar for _, group in chart.groups for bar in group]
    passed, interval = tr("passed"), tr("95% interval")
    names = min(max(cell_len(bar.label) for bar in bars), each // 3)
    counts = max(cell_len(passed), *(len(bar.share.as_count) for bar in bars))
    ranges = cell_len(interval) + 1
    waiting = max(len(f" △{bar.undecided:,}") if bar.undecided else 0 for bar in bars)
    length = max(min(each - names - counts - ranges - waiting - 11, _LONGEST_BAR), 4)
    heads = Span(f" {_right(passed, counts)} {_right(interval, ranges)}", tone="faint")
    lines = _bar_key(chart, bars)
    for start in range(0, len(chart.groups), across):
        drawn = []
        for title, group in chart.groups[start : start + across]:
            room = each if start else names + length + 8
            name = shortened(str(title.text), room)
            heading = [
                Span(name, title.cases, "strong"),
                *([] if start else [Span(" " * (room - cell_len(name))), heads]),
            ]
            drawn.append([heading, *(_bar(bar, names, length, counts, ranges) for bar in group)])
        lines += ([[]] if start else []) + _in_columns(drawn, each + _CHART_GAP)
    return lines


def _bar_key(chart: Bars, bars: list[Bar]) -> list[Line]:
    signs = []
    if any(bar.strict is not None for bar in bars):
        signs += [(_STRICT, "good", tr("passes EX")), (_LENIENT, "lenient", tr("passes custom EX only"))]
    if chart.any_undecided:
        signs.append((NEEDS_REVIEW.sign, NEEDS_REVIEW.tone, tr("to review")))
    key = [
        span for sign, tone, meaning in signs for span in (Span(sign, tone=tone), Span(f" {meaning}  ", tone="faint"))
    ]
    return [key] if key else []


def _bar(bar: Bar, names: int, length: int, counts: int, ranges: int) -> Line:
    share = bar.share
    filled = round(length * share.passes / (share.of or 1))
    strict = filled if bar.strict is None else round(length * bar.strict / (share.of or 1))
    undecided = Span(f"{NEEDS_REVIEW.sign}{bar.undecided:,}", (*bar.cases, ("is", "undecided")), NEEDS_REVIEW.tone)
    return [
        Span(f"{shortened(bar.label, names, pad=True)} "),
        Span(_STRICT * strict, tone="good"),
        Span(_LENIENT * (filled - strict), tone="lenient"),
        Span(_REST * (length - filled) + " ", tone="faint"),
        Span(f"{share.as_percent:>6}", bar.cases, "strong"),
        Span(f" {share.as_count:>{counts}}"),
        Span(f" {share.as_interval:>{ranges}}", tone="faint"),
        *([Span(" "), undecided] if bar.undecided else []),
    ]


def _right(text: str, width: int) -> str:
    return " " * (width - cell_len(text)) + text


def paint(line: Line, dark: bool, chosen: int | None = None) -> Text:
    """Colours a line of figures. `chosen` is the place of the figure under the cursor."""
    text = Text(no_wrap=True)
    for place, figure in enumerate(line):
        style = style_of(figure.tone, dark)
        text.append(figure.text, style + Style(reverse=True, bold=True) if place == chosen else style)
    return text


def style_of(tone: str, dark: bool) -> Style:
    return Style(bold=True) if tone == "strong" else Style(color=colour(tone, dark) if tone else None)


def _prose(note: Note, width: int) -> list[Line]:
    parts = wrapped([plain(note.text)], min(width, _WIDEST_PROSE))
    return [[Span(part.plain.rstrip(), () if n else note.cases, note.tone)] for n, part in enumerate(parts)]


def _table(table: Table, width: int) -> Iterator[Line]:
    """Columns that do not fit go on in another table below."""
    heads = [[printable(str(name))] for name in table.head]
    rows = [[Span(printable(str(figure.text)), figure.cases, figure.tone) for figure in row] for row in table.rows]
    sizes = _sizes(rows, heads, table.ends_in_words)
    if sum(sizes) + _GAP * (len(sizes) - 1) > width:
        heads = [name.rsplit(" ", 1) for (name,) in heads]
        sizes = _sizes(rows, heads, table.ends_in_words)
    parts, used = [[0]], sizes[0]
    for column in range(1, len(sizes)):
        if used + _GAP + sizes[column] > width and len(parts[-1]) > 1:
            parts.append([0])
            used = sizes[0]
        parts[-1].append(column)
        used += _GAP + sizes[column]

    def line(cells: list[Span], columns: list[int]) -> Line:
        found = []
        for column in columns:
            text = shortened(cells[column].text, sizes[column])
            space = " " * (sizes[column] - cell_len(text))
            is_left = table.ends_in_words and column == len(sizes) - 1
            cell = cells[column]._replace(text=text)
            if column == 0:
                found += [cell, Span(space)]
            else:
                found += [Span(" " * _GAP + ("" if is_left else space)), cell]
        return found

    for number, columns in enumerate(parts):
        if number:
            yield []
        for level in range(-max(len(heads[column]) for column in columns), 0):
            yield line([Span(head[level] if len(head) >= -level else "", tone="faint") for head in heads], columns)
        yield from (line(row, columns) for row in rows)


def _sizes(rows: list[Line], heads: list[list[str]], ends_in_words: bool) -> list[int]:
    sizes = [
        max(cell_len(text) for text in (*head, *(row[column].text for row in rows)))
        for column, head in enumerate(heads)
    ]
    most = [_LONGEST_NAME] * len(sizes)
    most[-1] = sizes[-1] if ends_in_words else most[-1]
    return list(map(min, sizes, most))
