"""Paints the steps of two queries with their row counts."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text

from sqljury.core.domain.table import QueryFailure
from sqljury.core.messages import Words, msg, plural
from sqljury.core.sqldiff.records import ShownStep
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, plain, wrapped

_WIDEST_OWNER = 14
_WIDEST_NAME = 30
_NARROWEST_REMARK = 40  # with less room than this, it goes under its step


class CountedStep(NamedTuple):
    owner: str  # the gold, or a model
    step: ShownStep
    rows: int | QueryFailure | None  # None until it is known


def step_lines(steps: Sequence[CountedStep], width: int, dark: bool, *, counting: bool) -> list[tuple[int, Text]]:
    """Returns each line with the number of the step that it belongs to."""
    names = [plain("  " * one.step.depth + str(one.step.name), "bold") for one in steps]
    sizes = [plain(_size(one) or ("…" if counting and one.step.count_sql else "–")) for one in steps]
    owner_width = min(_WIDEST_OWNER, max((plain(one.owner).cell_len for one in steps), default=0))
    name_width = min(_WIDEST_NAME, max((name.cell_len for name in names), default=0))
    size_width = max(12, *(size.cell_len for size in sizes), 0)
    lines: list[tuple[int, Text]] = []
    for n, (one, name, size) in enumerate(zip(steps, names, sizes, strict=True)):
        is_failed = isinstance(one.rows, QueryFailure)
        sign, tone = ("✗", "bad") if one.step.is_at_fault else ("!", "warning") if is_failed else (" ", "")
        style = colour(tone, dark) if tone else ""
        owner = plain(one.owner if n == 0 or not steps[n - 1].step.count_sql else "")
        place = fitted(plain(msg("line {number}", number=one.step.line), "dim"), 9)
        cells: list[Text | str] = [fitted(name, name_width), " ", fitted(size, size_width, right=True), "  ", place]
        head = Text.assemble(" ", fitted(owner, owner_width), " ", Text.assemble(sign, " ", *cells, style=style))
        remarks = [one.step.reason, one.rows.first_line if isinstance(one.rows, QueryFailure) else ""]
        texts = [plain(remark, style) for remark in remarks if remark]
        is_beside = width - head.cell_len >= _NARROWEST_REMARK
        indent = head.cell_len if is_beside else owner_width + 6
        rest = wrapped(texts, width - indent)
        lines.append((n, Text.assemble(head, rest.pop(0) if rest and is_beside else "")))
        lines += [(n, Text.assemble(" " * indent, line)) for line in rest]
    return lines


def _size(one: CountedStep) -> Words:
    if one.rows is None:
        return ""
    if isinstance(one.rows, QueryFailure):
        return msg("fails")
    if one.step.counts_to is not None and one.rows > one.step.counts_to:
        return msg("over {most} rows", most=f"{one.step.counts_to:,}")
    return plural(one.rows, "{count} row", "{count} rows")
