"""One verdict as printed lines: the explanation, the diff and the results, as the case view has them."""

from msgspec.structs import replace
from rich.text import Text

from sqljury.core.domain.cells import counted
from sqljury.core.domain.inspection import Layout
from sqljury.core.domain.verdict import Verdict
from sqljury.core.sqldiff.records import SqlDiff
from sqljury.tui.render.explanation import grounds, headline
from sqljury.tui.render.meaning import meaning_lines
from sqljury.tui.render.sql import WIDE, painted
from sqljury.tui.render.tables import LEFT, RIGHT, Tables
from sqljury.tui.render.text import beside, console, half_of, rule, wrapped

_MOST_LINES = 20


def print_judgement(verdict: Verdict, diff: SqlDiff, layout: Layout | None) -> None:
    out, dark = console(), True
    width = out.width
    lines = wrapped([headline(verdict, dark), *grounds(verdict, dark)], width, 2)
    if verdict.order_only:
        lines += wrapped([Text("  If order should not count, add --unordered.", "dim")], width, 2)
    is_unified = width < WIDE or not diff.has_both
    title = "answer" if is_unified and (diff.apart or not diff.has_both) else "- gold  + answer"
    lines += [rule(Text(title, "bold"), width), *painted(diff, width, dark, is_unified, "gold")]
    if diff.differences:
        lines.append(rule(Text("meaning: - gold  + answer", "bold"), width))
    lines += meaning_lines(diff if diff.differences else replace(diff, meaning=()), width, dark, unified=is_unified)
    lines += _results(layout, width, dark) if layout else [Text("The results are too large to print.", "dim")]
    for line in lines:
        line.rstrip()
        out.print(line, soft_wrap=True)


def _results(layout: Layout, width: int, dark: bool) -> list[Text]:
    tables, half = Tables(layout), half_of(width)
    widest = max(tables.full_width(LEFT), tables.full_width(RIGHT))
    size = half if widest <= half else max(width, widest)
    # Of a long result, the rows that differ are the ones worth printing.
    wanted = layout.differences if layout.line_count > _MOST_LINES and layout.differences else range(layout.line_count)
    blocks = []
    for side, name in ((LEFT, "gold"), (RIGHT, "answer")):
        title = rule(Text(f"{name} · {tables.title(side, size)}", "bold"), min(size, width))
        rows = [tables.row(side, line, size, dark) for line in wanted[:_MOST_LINES]]
        blocks.append([title, tables.header(side, size, dark), *rows])
    lines = beside(blocks, half) if size == half else blocks[0] + blocks[1]
    more = layout.line_count - min(len(wanted), _MOST_LINES)
    return lines + [Text(f"and {counted(more, 'more row')}", "dim")] * bool(more)
