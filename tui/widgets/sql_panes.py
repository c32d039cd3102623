"""Two queries as a diff: side by side on a wide screen, and unified on a narrow one."""

from collections.abc import Sequence

from rich.text import Text

from sqljury.core.sqldiff.records import SqlDiff
from sqljury.tui.render import sql
from sqljury.tui.render.console import plain
from sqljury.tui.render.diff import diff_lines
from sqljury.tui.render.text import beside, rule
from sqljury.tui.widgets.lines import Lines

_WIDE = 100


class SqlPanes(Lines):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(self._painted, id=id)
        self.diff = SqlDiff()
        self._titles = ("", "")
        self._unified: bool | None = None  # None follows the width

    def show_diff(self, diff: SqlDiff, left: str, right: str) -> None:
        self.top = self.top if diff is self.diff else 0
        self.diff, self._titles = diff, (left, right)
        self.redraw()

    def flip_unified(self) -> None:
        self._unified = not self._is_unified
        self.redraw()

    def reveal_change(self) -> None:
        """Scrolls to the culprit, or else to the first change, if that is out of view."""
        signs = [line.plain[:2] + line.plain[self._half + 3 : self._half + 5] * (not self._is_unified) for line in self._lines()]
        for wanted in (sql.POINTERS, "-+"):
            if (at := next((n for n, sign in enumerate(signs) if set(sign) & set(wanted)), None)) is not None:
                if not self.top <= at < self.top + self.page - 1:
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
        return beside([[rule(left, self._half)], [rule(right, self._half)]], self._half, Text(" │ ", "dim"))

    @property
    def _is_unified(self) -> bool:
        return self.width < _WIDE if self._unified is None else self._unified

    @property
    def _half(self) -> int:
        return (self.width - 3) // 2

    def _painted(self, width: int, dark: bool) -> list[Text]:
        return diff_lines(self.diff, width, dark, unified=self._is_unified)
