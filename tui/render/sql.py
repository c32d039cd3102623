"""Paints a diff of two queries. Syntax sets the foreground, and change the background."""

from functools import cache, lru_cache
from itertools import groupby, zip_longest

from rich.cells import cell_len, chop_cells
from rich.style import Style
from rich.text import Text

from sqljury.core.printable import printable
from sqljury.core.sql.lexer import WordKind
from sqljury.core.sqldiff.records import DiffToken, Line, Mark, SqlDiff
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import beside, half_of, plain, rule

# Each pair is for a light and for a dark background.
_SYNTAX = {
    WordKind.KEYWORD: ("#6f32c4", "#d2a8ff"),
    WordKind.FUNCTION: ("#0550ae", "#79c0ff"),
    WordKind.TABLE: ("#08616b", "#76e3ea"),
    WordKind.STRING: ("#7d4200", "#f2cc60"),
    WordKind.NUMBER: ("#9a2f00", "#ffb77c"),
    WordKind.ALIAS: ("#59636e", "#a5aeb8"),
    WordKind.COMMENT: ("#59636e", "#a5aeb8"),
}
# A difference is blue on the left and amber on the right. Red is kept for the fault, and green for what mends it.
_TONE = {"-": "lenient", "+": "warning", "✓": "good", "✗": "bad", "!": "bad"}
_LINE = {
    "-": ("#e6f2ff", "#12233a"),
    "+": ("#fff8dc", "#2b2410"),
    "✓": ("#e2fbe8", "#12261a"),
    "✗": ("#ffebe9", "#3a1d20"),
}
_WORD = {
    "-": ("#b9dcff", "#1c4478"),
    "+": ("#ffe58a", "#5c4500"),
    "✓": ("#a6edb8", "#196c2e"),
    "✗": ("#ffc4c2", "#78262b"),
}
_CULPRIT = {"-": "✓", "+": "✗"}
_ERROR = Style(color="#ffffff", bgcolor="#c4202e", bold=True, underline=True)
WIDE = 100  # columns from which two queries fit side by side
_GUTTER = 2
_HANG = 4
_LINES_KEPT = 4000  # painted, since a gold is shown beside each model and again with each diagnosis


def side_by_side(diff: SqlDiff, width: int, dark: bool) -> tuple[list[Text], list[Text]]:
    """Two lists of lines, each at most `width` cells wide. Paired lines stay level."""
    if diff.apart:
        return _left_alone(diff, width, dark), highlighted(diff, width, dark)
    left: list[Text] = []
    right: list[Text] = []
    for row in diff.rows:
        for old, new in zip_longest(_paint(row.left, "-", width, dark), _paint(row.right, "+", width, dark)):
            left.append(Text() if old is None else old)
            right.append(Text() if new is None else new)
    return left, right


def unified(diff: SqlDiff, width: int, dark: bool, left_title: str = "") -> list[Text]:
    """The two queries in one column. If they have little in common, the left follows the right under its title."""
    if diff.apart:
        left = _left_alone(diff, width, dark)
        return [*highlighted(diff, width, dark), rule(plain(left_title, "bold"), width), *left]
    lines: list[Text] = []
    for row in diff.rows:
        differs = bool(_marks(row.left) or _marks(row.right))
        if differs or row.right is None:
            lines += _paint(row.left, "-", width, dark, differs=differs)
        lines += _paint(row.right, "+", width, dark, differs=differs)
    return lines


def painted(diff: SqlDiff, width: int, dark: bool, is_unified: bool, left_title: str = "") -> list[Text]:
    half = half_of(width)
    return unified(diff, width, dark, left_title) if is_unified else beside(list(side_by_side(diff, half, dark)), half)


def highlighted(diff: SqlDiff, width: int, dark: bool) -> list[Text]:
    """Returns the highlighted lines of the right query alone."""
    return [line for row in diff.rows for line in _paint(row.right, "+", width, dark)]


def _left_alone(diff: SqlDiff, width: int, dark: bool) -> list[Text]:
    return [line for row in diff.rows for line in _paint(row.left, "-", width, dark)]


def _marks(line: Line | None) -> set[Mark]:
    return {token.mark for token in line or ()} - {Mark.SAME}


@lru_cache(_LINES_KEPT)
def _paint(line: Line | None, side: str, width: int, dark: bool, *, differs: bool = False) -> list[Text]:
    if line is None:
        return []
    marks = _marks(line)
    sign = _CULPRIT[side] if Mark.CULPRIT in marks else side if marks or differs else " "
    sign = "!" if Mark.ERROR in marks else sign
    background = Style(bgcolor=_LINE[sign][dark]) if sign in _LINE else Style()
    gutter = Style(color=colour(_TONE[sign], dark), bold=True) if sign in _TONE else Style()
    painted = []
    for tokens in _wrap(line, max(width - _GUTTER, 2)):
        text = Text(no_wrap=True)
        text.append(f"{sign} ", background + gutter)
        for token in tokens:
            text.append(token.text, background + _style(token.kind, token.mark, side, dark))
        if background:
            text.append(" " * (width - text.cell_len), background)
        painted.append(text)
    return painted


def word_style(kind: WordKind, dark: bool, *, is_error: bool = False) -> Style:
    """Returns the style of a word in a query that is compared with no other."""
    return _style(kind, Mark.ERROR if is_error else Mark.SAME, "+", dark)


@cache
def _style(kind: WordKind, mark: Mark, side: str, dark: bool) -> Style:
    syntax = Style(color=_SYNTAX[kind][dark]) if kind in _SYNTAX else Style()
    match mark:
        case Mark.CHANGED:
            return syntax + Style(bgcolor=_WORD[side][dark], bold=True)
        case Mark.CULPRIT:
            return syntax + Style(bgcolor=_WORD[_CULPRIT[side]][dark], bold=True, underline=True)
        case Mark.ERROR:
            return _ERROR
    return syntax


def _wrap(line: Line, width: int) -> list[list[DiffToken]]:
    """Breaks at spaces, and inside a word only when it is wider than a line."""
    indent = len(line[0].text) if line and line[0].kind is WordKind.SPACE else 0
    hang = min(indent + _HANG, width // 4)
    rows: list[list[DiffToken]] = [[]]
    used = 0

    def start_row() -> None:
        nonlocal used
        if rows[-1] and rows[-1][-1].kind is WordKind.SPACE:
            rows[-1].pop()
        rows.append([DiffToken(" " * hang, WordKind.SPACE)])
        used = hang

    # A run is a space, or the tokens between two spaces.
    for _, tokens in groupby(line, lambda token: object() if token.kind is WordKind.SPACE else None):
        run = [DiffToken(printable(token.text), token.kind, token.mark) for token in tokens]
        size = sum(cell_len(token.text) for token in run)
        if run[0].kind is WordKind.SPACE:
            run = [DiffToken(" " * min(size, width - used if used else width // 2), WordKind.SPACE, run[0].mark)]
        elif used + size > width and used > hang:
            start_row()
        for token in run:
            fits = used + cell_len(token.text) <= width
            for piece in [token.text] if fits else chop_cells(token.text, width - hang):
                if used + cell_len(piece) > width:
                    start_row()
                rows[-1].append(DiffToken(piece, token.kind, token.mark))
                used += cell_len(piece)
    return rows
