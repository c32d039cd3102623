"""One verdict as printed lines: the explanation, the diff and the results, as the case view has them."""

from msgspec.structs import replace
from rich.text import Text

from sqljury.core.domain.inspection import Layout
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.verdict import Verdict
from sqljury.core.messages import msg, plural, tr
from sqljury.core.sqldiff.records import SqlDiff
from sqljury.tui.render.explanation import aside, grounds, headline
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
        lines += wrapped([aside(msg("If order should not count, add --unordered."))], width, 2)
    is_unified = width < WIDE or not diff.has_both
    both = tr("- gold  + answer")
    title = tr("answer") if is_unified and (diff.apart or not diff.has_both) else both
    lines += [rule(Text(title, "bold"), width), *painted(diff, width, dark, is_unified, tr("gold"))]
    if diff.differences:
        lines.append(rule(Text(tr("meaning: {sides}", sides=both), "bold"), width))
    lines += meaning_lines(diff if diff.differences else replace(diff, meaning=()), width, dark, unified=is_unified)
    if layout:
        lines += _results(Tables(layout, is_wrong=verdict.outcome is Outcome.WRONG_RESULT), width, dark)
    else:
        lines.append(Text(tr("The results are too large to print."), "dim"))
    for line in lines:
        line.rstrip()
        out.print(line, soft_wrap=True)


def _results(tables: Tables, width: int, dark: bool) -> list[Text]:
    layout, half = tables.layout, half_of(width)
    # Of a long result, the rows that differ are the ones worth printing.
    wanted = layout.differences if layout.line_count > _MOST_LINES and layout.differences else range(layout.line_count)
    tables.make_room(wanted[:_MOST_LINES])
    widest = max(tables.full_width(LEFT), tables.full_width(RIGHT))
    size = half if widest <= half else max(width, widest)
    blocks = []
    for side, name in ((LEFT, tr("gold")), (RIGHT, tr("answer"))):
        title = rule(Text(f"{name} · {tables.title(side, size)}", "bold"), min(size, width))
        rows = [tables.row(side, line, size, dark) for line in wanted[:_MOST_LINES]]
        blocks.append([title, tables.header(side, size, dark), *rows])
    lines = beside(blocks, half) if size == half else blocks[0] + blocks[1]
    more = layout.line_count - min(len(wanted), _MOST_LINES)
    return [*lines, Text(str(plural(more, "and {count} more row", "and {count} more rows")), "dim")] if more else lines
