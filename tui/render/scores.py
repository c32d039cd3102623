"""Lays a page of scores out for a terminal: charts, tables and prose. Each figure keeps the cases behind it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from string import ascii_uppercase

from rich.cells import cell_len, set_cell_size
from rich.style import Style
from rich.text import Text

from sqljury.core.printable import printable
from sqljury.sessions.scores.blocks import Bar, Bars, Block, Figure, Heading, Note, Point, Scatter, Table
from sqljury.tui.render.marks import NEEDS_REVIEW, colour
from sqljury.tui.render.text import plain, wrapped

Line = list[Figure]

_STRICT, _LENIENT, _REST = "▇", "▒", "·"
_CHART_WIDTH = 64  # at least, before charts stand side by side
_LONGEST_BAR = 50
_CHART_GAP = 4


def shortened(text: str, width: int) -> str:
    """Fits a name to `width` cells. The middle gives way, since models' names differ at their ends."""
    text = printable(text)
    if cell_len(text) > width:
        start = set_cell_size(text, max(width - 1, 0) // 2).rstrip()
        text = start + "…" + set_cell_size(text[::-1], max(width - 1 - cell_len(start), 0)).rstrip()[::-1]
    return set_cell_size(text, width)


def _in_columns(columns: list[list[Line]], width: int) -> list[Line]:
    """Sets columns side by side, each but the last padded to `width`."""
    lines = []
    for parts in zip_longest(*columns, fillvalue=Line()):
        padded = [[*part, Figure(" " * (width - sum([cell_len(f.text) for f in part])))] for part in parts[:-1]]
        lines.append([figure for part in (*padded, parts[-1]) for figure in part])
    return lines


def bar_charts(chart: Bars, width: int) -> list[Line]:
    across = max(min(width // _CHART_WIDTH, len(chart.groups)), 1)
    each = (width + _CHART_GAP) // across - _CHART_GAP
    bars = [bar for _, group in chart.groups for bar in group]
    names = min(max(cell_len(bar.label) for bar in bars), each // 3)
    counts = max(len(bar.share.as_count) for bar in bars)
    length = max(min(each - names - counts - 23 - 5 * chart.any_undecided, _LONGEST_BAR), 4)
    lines: list[Line] = []
    if any(bar.strict is not None for bar in bars):
        key = [Figure(_STRICT, tone="good"), Figure(" EX  "), Figure(_LENIENT, tone="lenient")]
        lines.append([*key, Figure(" custom EX only  "), Figure("figures: score, passed, 95% CI", (), "faint")])
    if chart.any_undecided:
        lines.append([Figure(NEEDS_REVIEW.sign, tone=NEEDS_REVIEW.tone), Figure(" answers that wait for review")])
    for start in range(0, len(chart.groups), across):
        drawn = []
        for title, group in chart.groups[start : start + across]:
            heading = [Figure(shortened(title.text, each).rstrip(), title.cases, "strong")]
            drawn.append([heading, *(_bar(bar, names, length, counts) for bar in group)])
        lines += [[]] * bool(lines) + _in_columns(drawn, each + _CHART_GAP)
    return lines


def _bar(bar: Bar, names: int, length: int, counts: int) -> Line:
    share = bar.share
    filled = round(length * share.passes / (share.of or 1))
    strict = filled if bar.strict is None else round(length * bar.strict / (share.of or 1))
    undecided = Figure(f"{NEEDS_REVIEW.sign}{bar.undecided:,}", (*bar.cases, ("is", "undecided")), NEEDS_REVIEW.tone)
    return [
        Figure(f" {shortened(bar.label, names)} "),
        Figure(_STRICT * strict, tone="good"),
        Figure(_LENIENT * (filled - strict), tone="lenient"),
        Figure(_REST * (length - filled) + " ", tone="faint"),
        Figure(f"{share.as_percent:>6} {share.as_count:>{counts}}", bar.cases),
        Figure(f"  {share.as_interval}", tone="faint"),
        *([Figure(" "), undecided] if bar.undecided else []),
    ]


def scatter_plot(plot: Scatter, width: int) -> list[Line]:
    low, high = plot.span
    across, down = (61, 21) if width >= 140 else (37, 13) if width >= 76 else (25, 13)

    def place(percent: float, steps: int) -> int:
        return round((percent - low) / (high - low) * (steps - 1))

    signs = [ascii_uppercase[n] if n < len(ascii_uppercase) else "+" for n in range(len(plot.points))]
    at = defaultdict(list)
    for sign, point in zip(signs, plot.points, strict=True):
        at[place(point.ex, across), place(point.custom_ex, down)].append(sign)
    ticks = [low + (high - low) * quarter // 4 for quarter in range(5)]
    levels = {place(tick, down): tick for tick in ticks}
    lines: list[Line] = [[Figure("custom EX", tone="faint")]]
    for y in reversed(range(down)):
        line = [Figure(f"{levels[y]:>3} ┤" if y in levels else "    │", tone="faint")]
        for x in range(across):
            if here := at.get((x, y)):
                line.append(Figure(here[0] if len(here) == 1 else "*", tone="point"))
            else:
                line.append(Figure("·" if x == round(y * (across - 1) / (down - 1)) else " ", tone="faint"))
        lines.append(line)
    step = (across - 1) // 4
    lines.append([Figure("    └" + ("┬" + "─" * (step - 1)) * 4 + "┬", tone="faint")])
    lines.append([Figure("     " + "".join(f"{tick:<{step}}" for tick in ticks).rstrip() + " EX", tone="faint")])
    plot_width = across + 11
    key = _key(plot.points, signs, width - plot_width)
    key += [[], [Figure("· no rule was needed", tone="faint")]]
    key += [[Figure("* several models", tone="faint")]] * any(len(here) > 1 for here in at.values())
    return _in_columns([lines, key], plot_width)


def _key(points: list[Point], signs: list[str], width: int) -> list[Line]:
    names = max(min(max(cell_len(point.label) for point in points), width - 16), 4)
    lines = [[Figure(f"{'':{names + 2}}    EX custom", tone="faint")]]
    for sign, point in zip(signs, points, strict=True):
        name = [Figure(sign, tone="point"), Figure(f" {shortened(point.label, names)} ")]
        lines.append([*name, Figure(f"{point.ex:5.1f}  {point.custom_ex:5.1f}", point.cases)])
    return lines


_LONGEST_NAME = 32
_WIDEST_PROSE = 120
_GAP = 2


def lay_out(blocks: Iterable[Block], width: int) -> list[Line]:
    lines: list[Line] = []
    last: Block | None = None
    for block in blocks:
        if last is not None and not isinstance(last, Heading) and not (type(last) is type(block) is Note):
            lines.append([])
        match block:
            case Heading():
                lines += _prose(Note(block.text, "strong"), width)
            case Note():
                lines += _prose(block, width)
            case Table():
                lines += _table(block, width)
            case Bars():
                lines += bar_charts(block, width)
            case Scatter():
                lines += scatter_plot(block, width)
        last = block
    return lines


def paint(line: Line, dark: bool, chosen: int | None = None) -> Text:
    """Colours a line of figures. `chosen` is the place of the figure under the cursor."""
    text = Text(no_wrap=True)
    for place, figure in enumerate(line):
        style = style_of(figure.tone, dark)
        text.append(figure.text, style + Style(reverse=True, bold=True) if place == chosen else style)
    return text


def style_of(tone: str, dark: bool) -> Style:
    if tone == "point":
        return Style(color=colour("lenient", dark), bold=True)
    return Style(bold=True) if tone == "strong" else Style(color=colour(tone, dark) if tone else None)


def _prose(note: Note, width: int) -> list[Line]:
    parts = wrapped([plain(note.text)], min(width, _WIDEST_PROSE))
    return [[Figure(part.plain.rstrip(), () if n else note.cases, note.tone)] for n, part in enumerate(parts)]


def _table(table: Table, width: int) -> Iterator[Line]:
    """Columns that do not fit go on in another table below."""
    heads = [[printable(name)] for name in table.head]
    sizes = _sizes(table, heads)
    if sum(sizes) + _GAP * (len(sizes) - 1) > width:
        heads = [name.rsplit(" ", 1) for (name,) in heads]
        sizes = _sizes(table, heads)
    parts, used = [[0]], sizes[0]
    for column in range(1, len(sizes)):
        if used + _GAP + sizes[column] > width and len(parts[-1]) > 1:
            parts.append([0])
            used = sizes[0]
        parts[-1].append(column)
        used += _GAP + sizes[column]

    def line(cells: list[Figure], columns: list[int]) -> Line:
        found = []
        for column in columns:
            text = shortened(cells[column].text, sizes[column]).rstrip()
            space = " " * (sizes[column] - cell_len(text))
            is_left = column == 0 or (table.ends_in_words and column == len(sizes) - 1)
            found += [Figure(" " * _GAP * bool(column) + space * (not is_left)), cells[column]._replace(text=text)]
            found += [Figure(space)] * (column == 0)
        return found

    for number, columns in enumerate(parts):
        yield from [[]] * bool(number)
        for level in range(-max(len(heads[column]) for column in columns), 0):
            yield line([Figure(head[level] if len(head) >= -level else "", tone="faint") for head in heads], columns)
        yield from (line(row, columns) for row in table.rows)


def _sizes(table: Table, heads: list[list[str]]) -> list[int]:
    sizes = [
        max(cell_len(printable(text)) for text in (*head, *(row[column].text for row in table.rows)))
        for column, head in enumerate(heads)
    ]
    most = [_LONGEST_NAME] * len(sizes)
    most[-1] = sizes[-1] if table.ends_in_words else most[-1]
    return list(map(min, sizes, most))
