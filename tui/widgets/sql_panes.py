"""Two queries as a diff: side by side on a wide screen, and unified on a narrow one."""

from collections.abc import Sequence

from rich.text import Text

from sqljury.core.sqldiff.records import Mark, SqlDiff
from sqljury.tui.render.console import plain
from sqljury.tui.render.sql import WIDE, diff_lines, painted
from sqljury.tui.render.text import beside, half_of, rule
from sqljury.tui.widgets.lines import Lines


class SqlPanes(Lines):
    def __init__(self) -> None:
        super().__init__(self._diff_lines)
        self.diff = SqlDiff()
        self._titles = ("", "")
        self._unified: bool | None = None  # None follows the width

    def show_diff(self, diff: SqlDiff, left: str, right: str) -> None:
        if diff is self.diff and (left, right) == self._titles:
            return
        self.top = self.top if diff is self.diff else 0
        self.diff, self._titles = diff, (left, right)
        self.redraw()

    def flip_unified(self) -> None:
        self._unified = not self._is_unified
        self.redraw()

    def reveal_change(self) -> None:
        """Scrolls to the culprit, or else to the first change, if that is out of view."""
        for marks in ({Mark.CULPRIT, Mark.ERROR}, {Mark.CHANGED}):
            for n, row in enumerate(self.diff.rows):
                if any(token.mark in marks for token in (*(row.left or ()), *(row.right or ()))):
                    at = len(painted(SqlDiff(self.diff.rows[:n]), self.width, self.dark, unified=self._is_unified))
                    if at + 2 > self.top + self.page:
                        self.go_to(at - min(2, self.page // 3))
                    return

    def on_focus(self) -> None:
        self.redraw()

    def on_blur(self) -> None:
        self.redraw()

    def header(self) -> Sequence[Text]:
        left, right = (plain(title, "bold reverse" if self.has_focus else "bold") for title in self._titles)
        if self._is_unified:
            return [rule(Text.assemble("- ", left, "  + ", right), self.width)]
        return beside([[rule(left, self._half)], [rule(right, self._half)]], self._half)

    @property
    def _is_unified(self) -> bool:
        return self.width < WIDE if self._unified is None else self._unified

    @property
    def _half(self) -> int:
        return half_of(self.width)

    def _diff_lines(self, width: int, dark: bool) -> list[Text]:
        return diff_lines(self.diff, width, dark, unified=self._is_unified)
