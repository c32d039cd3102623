"""Bar charts and a scatter plot, as lines of figures."""

from collections import defaultdict
from itertools import zip_longest
from string import ascii_uppercase

from rich.cells import cell_len, set_cell_size

from sqljury.core.printable import printable
from sqljury.sessions.scores.blocks import Bar, Bars, Figure, Point, Scatter

Line = list[Figure]

_STRICT, _LENIENT, _REST = "▇", "▒", "·"
_CHART_WIDTH = 64  # at least, before charts stand side by side
_LONGEST_BAR = 50
_GAP = 4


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
    each = (width + _GAP) // across - _GAP
    bars = [bar for _, group in chart.groups for bar in group]
    names = min(max(cell_len(bar.label) for bar in bars), each // 3)
    counts = max(len(bar.share.as_count) for bar in bars)
    length = max(min(each - names - counts - 23, _LONGEST_BAR), 4)
    lines: list[Line] = []
    if any(bar.strict is not None for bar in bars):
        key = [Figure(_STRICT, tone="good"), Figure(" EX  "), Figure(_LENIENT, tone="lenient")]
        lines.append([*key, Figure(" custom EX only  "), Figure("figures: score, passed, 95% CI", (), "faint")])
    for start in range(0, len(chart.groups), across):
        drawn = []
        for title, group in chart.groups[start : start + across]:
            heading = [Figure(shortened(title.text, each).rstrip(), title.cases, "strong")]
            drawn.append([heading, *(_bar(bar, names, length, counts) for bar in group)])
        lines += [[]] * bool(lines) + _in_columns(drawn, each + _GAP)
    return lines


def _bar(bar: Bar, names: int, length: int, counts: int) -> Line:
    share = bar.share
    filled = round(length * share.passes / (share.of or 1))
    strict = filled if bar.strict is None else round(length * bar.strict / (share.of or 1))
    return [
        Figure(f" {shortened(bar.label, names)} "),
        Figure(_STRICT * strict, tone="good"),
        Figure(_LENIENT * (filled - strict), tone="lenient"),
        Figure(_REST * (length - filled) + " ", tone="faint"),
        Figure(f"{share.as_percent:>6} {share.as_count:>{counts}}", bar.cases),
        Figure(f"  {share.as_interval}", tone="faint"),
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
