"""A painted SQL diff, followed by its changes in words."""

from rich.text import Text

from sqljury.core.sqldiff.records import SqlDiff
from sqljury.tui.render import sql
from sqljury.tui.render.console import plain
from sqljury.tui.render.text import beside, wrapped


def diff_lines(diff: SqlDiff, width: int, dark: bool, *, unified: bool) -> list[Text]:
    half = (width - 3) // 2
    if unified:
        lines = sql.unified(diff, width, dark)
    else:
        lines = beside(list(sql.side_by_side(diff, half, dark)), half, Text(" │ ", "dim"))
    has_both = any(row.left for row in diff.rows) and any(row.right for row in diff.rows)
    words = (diff.changes or ("the same query",)) if has_both else ()
    return lines + wrapped((plain(f"  • {change}", "dim") for change in words), width, 4)
