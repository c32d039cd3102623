"""Lays a page of scores out for a terminal. Each figure keeps the cases behind it."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from sqljury.core.printable import printable
from sqljury.sessions.scores.blocks import Bars, Block, Figure, Heading, Note, Scatter, Table
from sqljury.tui.render.charts import Line, bar_charts, scatter_plot, shortened
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import plain, wrapped

_LONGEST_NAME = 32
_WIDEST_PROSE = 120
_GAP = 2


def lay_out(blocks: Iterable[Block], width: int) -> list[Line]:
    lines: list[Line] = []
    last: Block | None = None
    for block in blocks:
        if last is not None and not isinstance(last, Heading) and not (type(last) is type(block) is Note):
            lines.append([])
        lines += _block(block, width)
        last = block
    return lines


def _block(block: Block, width: int) -> list[Line]:
    match block:
        case Heading():
            return _prose(Note(block.text, "strong"), width)
        case Note():
            return _prose(block, width)
        case Table():
            return list(_table(block, width))
        case Bars():
            return bar_charts(block, width)
        case Scatter():
            return scatter_plot(block, width)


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
