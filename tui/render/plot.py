"""Draws a plot in a terminal, with each dot's name beside it or at the end of a short line."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.cells import cell_len

from sqljury.core.messages import listed, tr
from sqljury.sessions.scores.blocks import Dot, Plot
from sqljury.tui.render.spans import Line, Span, width_of
from sqljury.tui.render.text import shortened

_Cell = tuple[int, int]  # column and row
_Canvas = dict[_Cell, Span]  # a wide span stands in its first cell, and `_COVERED` in the others

_DOT, _MARKED, _DIAGONAL = Span("●", tone="lenient"), Span("◆", tone="good"), Span("·", tone="faint")
_COVERED, _SPACE, _STEM = Span(""), Span(" "), Span("│", tone="faint")
_Y_LABELS = 6  # cells left of the plot
_OTHER_LINES = 5  # the key, a line for names above the top, the axis, its figures and its title
_WIDEST, _TALLEST = 120, 25
_NAME_WIDTHS = (32, 20, 12)  # names are cut only as far as it takes to place them all


def plot_lines(plot: Plot, width: int, height: int) -> list[Line]:
    room = min(width, _WIDEST) - _Y_LABELS
    # Whole steps between ticks, so that each stands exactly at its value.
    x_steps, y_steps = len(plot.x.ticks) - 1, len(plot.y.ticks) - 1
    across = max((room - 8) // x_steps, 1) * x_steps
    down = max((min(height - _OTHER_LINES, _TALLEST) - 1) // y_steps, 2) * y_steps
    placed = [
        (dot, (1 + round(plot.x.place(dot.x) * across), 1 + round((1 - plot.y.place(dot.y)) * down)))
        for dot in plot.dots
    ]
    canvas, unnamed = _named(placed, room, down + 2)
    if plot.diagonal:
        canvas = {(1 + round(n * across / down), 1 + down - n): _DIAGONAL for n in range(down + 1)} | canvas
    levels = {1 + round((1 - plot.y.place(value)) * down): label for value, label in plot.y.ticks.items()}
    lines = [_key(plot, width)]
    for y in range(down + 2):
        cells = (canvas.get((x, y), _SPACE) for x in range(room))
        axis = Span(f"{levels[y]:>4} ┤" if y in levels else "     │", tone="faint")
        lines.append([axis, *(span._replace(text=span.text * len(list(run))) for span, run in groupby(cells))])
    lines += _x_axis(plot, across)
    if unnamed:
        text = tr("Too crowded to name: {models}", models=listed(unnamed))
        lines.append([Span(shortened(text, width), tone="warning")])
    return lines


def _key(plot: Plot, width: int) -> Line:
    line = [Span(f"↑ {plot.y.title}", tone="strong")]
    for sign, meaning in ((_DIAGONAL._replace(text="···"), plot.diagonal), (_MARKED, plot.marked)):
        if meaning:
            line += [Span("    "), sign]
            line.append(Span(shortened(f" {meaning}", width - width_of(line)), tone="faint"))
    return line


def _x_axis(plot: Plot, across: int) -> list[Line]:
    ticks = {1 + round(plot.x.place(value) * across): label for value, label in plot.x.ticks.items()}
    figures = ""
    for x, label in ticks.items():
        if (start := _Y_LABELS + x - len(label) // 2) > len(figures):
            figures = figures.ljust(start) + label
    rule = "     └" + "".join("┬" if x in ticks else "─" for x in range(across + 2))
    title = tr("{title} (log scale)", title=plot.x.title) if plot.x.is_logarithmic else str(plot.x.title)
    indent = " " * (len(rule) - cell_len(title) - 2)
    return [[Span(rule, tone="faint")], [Span(figures, tone="faint")], [Span(f"{indent}{title} →", tone="strong")]]


def _named(placed: Sequence[tuple[Dot, _Cell]], width: int, height: int) -> tuple[_Canvas, list[str]]:
    """Returns the dots with their names, and the names that found no room. One that finds none goes first next time."""
    dots = {cell: _MARKED if dot.is_marked else _DOT for dot, cell in sorted(placed, key=lambda one: one[0].is_marked)}
    tries = []
    for longest in _NAME_WIDTHS:
        order = list(placed)
        for _ in range(min(len(placed), 12)):
            canvas = dict(dots)
            failed = [one for one in order if not _name(canvas, *one, longest, width, height)]
            if not failed:
                return canvas, []
            tries.append((canvas, [dot.label for dot, _ in failed]))
            order = failed + [one for one in order if one not in failed]
    return min(tries, key=lambda one: len(one[1]))


def _name(canvas: _Canvas, dot: Dot, at: _Cell, longest: int, width: int, height: int) -> bool:
    """Writes the name in the nearest free place. Returns whether there was one."""
    name, (x, y) = shortened(dot.label, longest), at
    size = cell_len(name)
    for row, rightwards in ((row, side) for row in _rows(canvas, at, height) for side in (True, False)):
        start = x + 2 if rightwards else x - 1 - size
        # A space on each side, and one more past the far end, so that no other dot seems to own the name.
        cells = [(column, row) for column in range(start - 1, start + size + 1)]
        beyond = (start + size + 1 if rightwards else start - 2, row)
        if start < 0 or start + size > width or any(cell in canvas for cell in (*cells, beyond)):
            continue
        canvas |= dict.fromkeys(cells, _SPACE) | dict.fromkeys(cells[1:-1], _COVERED)
        canvas[start, row] = Span(name, dot.cases)
        if row != y:
            for between in range(min(y, row) + 1, max(y, row)):
                passed = canvas.get((x, between), _STEM)
                canvas[x, between] = _STEM._replace(text=_THROUGH.get(passed.text, passed.text))
            canvas[x, row] = _STEM._replace(text=("╭╮" if row < y else "╰╯")[not rightwards])
        return True
    return False


_THROUGH = {"╭": "├", "╰": "├", "╮": "┤", "╯": "┤"}  # what the end of a line becomes when it goes on


def _rows(canvas: _Canvas, at: _Cell, height: int) -> Iterator[int]:
    """The dot's own row, then the nearest rows that a straight line from it can reach."""
    x, y = at
    reached = []
    for step, end, own in ((-1, -1, "│├┤╭╮"), (1, height, "│├┤╰╯")):
        is_own_line = True  # dots in one place share a line
        for row in range(y + step, end, step):
            if (x, row) not in canvas:
                reached.append(row)
                is_own_line = False
            elif not (is_own_line and canvas[x, row].tone == _STEM.tone and canvas[x, row].text in own):
                break
    yield from (y, *sorted(reached, key=lambda row: abs(row - y)))
