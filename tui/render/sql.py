"""Paints a diff of two queries. Syntax sets the foreground, and change the background."""

from functools import cache
from itertools import groupby, zip_longest

from rich.cells import cell_len, chop_cells
from rich.style import Style
from rich.text import Text

from sqljury.core.printable import printable
from sqljury.core.sql.lexer import WordKind
from sqljury.core.sqldiff.records import DiffToken, Line, Mark, SqlDiff
from sqljury.tui.render.text import beside, half_of, plain, wrapped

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
_SIGN = {"-": ("#b3202c", "#ff8a80"), "+": ("#116329", "#56d364"), "!": ("#b3202c", "#ff8a80")}
_LINE = {"-": ("#ffebe9", "#3a1d20"), "+": ("#e2fbe8", "#12261a")}
_WORD = {"-": ("#ffc4c2", "#78262b"), "+": ("#a6edb8", "#196c2e")}
_ERROR = Style(color="#ffffff", bgcolor="#c4202e", bold=True, underline=True)
WIDE = 100  # columns from which two queries fit side by side
_GUTTER = 2
_HANG = 4


def side_by_side(diff: SqlDiff, width: int, dark: bool) -> tuple[list[Text], list[Text]]:
    """Two equally long lists of lines, each at most `width` cells wide."""
    left: list[Text] = []
    right: list[Text] = []
    for row in diff.rows:
        for old, new in zip_longest(_paint(row.left, "-", width, dark), _paint(row.right, "+", width, dark)):
            left.append(Text() if old is None else old)
            right.append(Text() if new is None else new)
    return left, right


def unified(diff: SqlDiff, width: int, dark: bool) -> list[Text]:
    lines: list[Text] = []
    for row in diff.rows:
        marks = _marks(row.left) | _marks(row.right)
        if marks or row.right is None:
            lines += _paint(row.left, "-", width, dark, marks)
        lines += _paint(row.right, "+", width, dark, marks)
    return lines


def painted(diff: SqlDiff, width: int, dark: bool, is_unified: bool) -> list[Text]:
    half = half_of(width)
    return unified(diff, width, dark) if is_unified else beside(list(side_by_side(diff, half, dark)), half)


def highlighted(diff: SqlDiff, width: int, dark: bool) -> list[Text]:
    """Returns the highlighted lines of the right query alone."""
    return [line for row in diff.rows for line in _paint(row.right, "+", width, dark)]


def _marks(line: Line | None) -> set[Mark]:
    return {token.mark for token in line or ()} - {Mark.SAME}


def _paint(line: Line | None, side: str, width: int, dark: bool, marks: set[Mark] | None = None) -> list[Text]:
    if line is None:
        return []
    marks = _marks(line) if marks is None else marks
    sign = "!" if Mark.ERROR in _marks(line) else side if marks else " "
    matters = bool(marks - {Mark.HARMLESS})
    background = Style(bgcolor=_LINE[side][dark]) if matters and marks != {Mark.ERROR} else Style()
    gutter = Style(color=_SIGN[sign][dark], bold=True) if matters else Style(dim=True)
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


@cache
def _style(kind: WordKind, mark: Mark, side: str, dark: bool) -> Style:
    syntax = Style(color=_SYNTAX[kind][dark]) if kind in _SYNTAX else Style()
    match mark:
        case Mark.CHANGED:
            return syntax + Style(bgcolor=_WORD[side][dark], bold=True)
        case Mark.CULPRIT:
            return syntax + Style(bgcolor=_WORD[side][dark], bold=True, underline=True)
        case Mark.HARMLESS:
            return syntax + Style(dim=True, italic=True)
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


def diff_lines(diff: SqlDiff, width: int, dark: bool, *, unified: bool) -> list[Text]:
    lines = wrapped([plain(f"  • {diff.note}", "dim")] if diff.note else [], width, 4)
    lines += painted(diff, width, dark, unified)
    has_both = any(row.left for row in diff.rows) and any(row.right for row in diff.rows)
    words = (diff.changes or ("the same query",)) if has_both else ()
    return lines + wrapped((plain(f"  • {change}", "dim") for change in words), width, 4)
