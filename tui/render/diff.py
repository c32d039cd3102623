"""A painted SQL diff, followed by its changes in words."""

from rich.text import Text

from sqljury.core.sqldiff.records import SqlDiff
from sqljury.tui.render import sql
from sqljury.tui.render.console import plain
from sqljury.tui.render.text import beside, half_of, wrapped

WIDE = 100  # columns from which two queries fit side by side


def painted(diff: SqlDiff, width: int, dark: bool, *, unified: bool) -> list[Text]:
    if unified:
        return sql.unified(diff, width, dark)
    half = half_of(width)
    return beside(list(sql.side_by_side(diff, half, dark)), half)


def diff_lines(diff: SqlDiff, width: int, dark: bool, *, unified: bool) -> list[Text]:
    lines = painted(diff, width, dark, unified=unified)
    has_both = any(row.left for row in diff.rows) and any(row.right for row in diff.rows)
    words = (diff.changes or ("the same query",)) if has_both else ()
    return lines + wrapped((plain(f"  • {change}", "dim") for change in words), width, 4)
