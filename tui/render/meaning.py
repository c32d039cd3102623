"""Paints a diff by meaning: what each query reads, joins, keeps, groups by, measures and sorts by."""

from itertools import groupby

from rich.cells import cell_len
from rich.text import Text

from sqljury.core.messages import Words, msg
from sqljury.core.sqldiff.records import Aspect, Likeness, MeaningRow, SqlDiff
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import beside, fitted, half_of, plain, wrapped

_LONGEST = 600  # characters of one fact
_MOST_CHANGES = 6
# The sign and the tone of the left side, and of the right.
_LOOKS = {
    Likeness.SAME: ((" ", ""), (" ", "")),
    Likeness.FORM: (("≈", ""), ("≈", "")),
    Likeness.DIFFERS: (("-", "lenient"), ("+", "warning")),
    Likeness.FAULT: (("✓", "good"), ("✗", "bad")),
}


def meaning_lines(diff: SqlDiff, width: int, dark: bool, *, unified: bool) -> list[Text]:
    lines = _bullets([diff.summary] if diff.summary else [], width)
    margin = max(cell_len(str(aspect.heading)) for aspect in Aspect) + 2
    for aspect, rows in groupby(diff.meaning, lambda row: row.aspect):
        heading = fitted(plain(f" {aspect.heading}", "bold"), margin)
        for row in _merged(aspect, list(rows)):
            for line in _unified(row, width - margin, dark) if unified else _beside(row, width, margin, dark):
                lines.append(Text.assemble(heading, line))
                heading = Text(" " * margin)
    return lines


def change_lines(diff: SqlDiff, width: int) -> list[Text]:
    """The first differences in meaning as a list, to stand under the text diff."""
    changes = [row.change for row in diff.differences[:_MOST_CHANGES]]
    if rest := len(diff.differences) - len(changes):
        changes.append(msg("and {count} more under Meaning", count=rest))
    return _bullets([diff.summary] if diff.summary else changes, width)


def _bullets(items: list[Words], width: int) -> list[Text]:
    return wrapped((plain(f"  • {_cut(item)}") for item in items), width, 4)


def _merged(aspect: Aspect, rows: list[MeaningRow]) -> list[MeaningRow]:
    """Puts the tables that both queries read on one line."""
    same = [row for row in rows if row.likeness is Likeness.SAME]
    if aspect is not Aspect.READS or not same:
        return rows
    left, right = (
        ", ".join(str(side) for side in sides if side) for sides in zip(*((r.left, r.right) for r in same), strict=True)
    )
    return [MeaningRow(aspect, left, right, Likeness.SAME), *(row for row in rows if row not in same)]


def _unified(row: MeaningRow, width: int, dark: bool) -> list[Text]:
    left, right = _LOOKS[row.likeness]
    if row.likeness is Likeness.SAME:
        return _cell(row.right or row.left, right, width, dark)
    if row.likeness is Likeness.FORM:
        left = ("-", "")
    return _cell(row.left, left, width, dark) + _cell(_right_of(row), right, width, dark)


def _beside(row: MeaningRow, width: int, margin: int, dark: bool) -> list[Text]:
    (left, right), half = _LOOKS[row.likeness], half_of(width)
    cells = [_cell(row.left, left, half - margin, dark), _cell(_right_of(row), right, half, dark)]
    return beside(cells, [half - margin, half])


def _right_of(row: MeaningRow) -> Words:
    return row.right or (msg("(missing)") if row.likeness is Likeness.FAULT else "")


def _cell(fact: Words, look: tuple[str, str], width: int, dark: bool) -> list[Text]:
    sign, tone = look
    style = f"{'bold ' * (tone in ('good', 'bad'))}{colour(tone, dark)}" if tone else ""
    return wrapped([plain(f"{sign} {_cut(fact)}", style)] if fact else [], width, 4)


def _cut(words: Words) -> str:
    text = str(words)
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"
