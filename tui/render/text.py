"""Rich text that stays text, fitted into cells, where a Japanese character takes two."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size
from rich.console import Console, RenderableType
from rich.text import Text

from sqljury.core.messages import Words
from sqljury.core.printable import printable

_WIDTH_IN_A_FILE = 120
# A line may break around a wide character, but not after an opening bracket or before closing punctuation.
_WIDE = "\u2e80-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff01-\uff60"
_CLOSING = "、。，．・：；？！」』）】ー…ぁぃぅぇぉっゃゅょァィゥェォッャュョ"
_WORD = re.compile(rf"\s*[「『（【]*(?:[^\s{_WIDE}]+|\S)[{_CLOSING}]*\s*")


def console() -> Console:
    made = Console(markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = max(made.width, _WIDTH_IN_A_FILE)
    return made


def plain(text: Words, style: str = "", *, lines: bool = False) -> Text:
    """Returns text from a user, a model or a database with nothing in it that a terminal would obey."""
    return Text(printable(str(text), lines=lines), style)


_DIVIDER = " │ "


def fitted(text: Text, width: int, *, right: bool = False) -> Text:
    """Pads or cuts text to exactly `width` cells, with an ellipsis if need be."""
    text = Text.assemble(text)
    text.truncate(max(0, width), overflow="ellipsis" if width > 0 else "crop")
    gap = " " * (width - text.cell_len)
    return Text.assemble(gap, text) if right else Text.assemble(text, gap)


def shortened(text: str, width: int, *, pad: bool = False) -> str:
    """Cuts a name to `width` cells. The middle gives way, since models' names differ at their ends."""
    text = printable(text)
    if cell_len(text) > width:
        start = set_cell_size(text, max(width - 1, 0) // 2).rstrip()
        text = start + "…" + set_cell_size(text[::-1], max(width - 1 - cell_len(start), 0)).rstrip()[::-1]
    text = set_cell_size(text, width)
    return text if pad else text.rstrip()


def lettered(position: int) -> str:
    """A, B and so on, then AA, as in a spreadsheet."""
    return (lettered(position // 26 - 1) if position >= 26 else "") + chr(ord("A") + position % 26)


def wrapped(texts: Iterable[Text], width: int, indent: int = 0) -> list[Text]:
    """Lines after the first of each text hang by `indent`."""
    lines = []
    for text in texts:
        for paragraph in Text.assemble(text).split("\n", allow_blank=True):
            paragraph.expand_tabs()
            first, *rest = paragraph.divide(list(_breaks(paragraph.plain, max(4, width), max(4, width - indent))))
            lines += [first, *(Text.assemble(" " * indent, line) for line in rest)]
    for line in lines:
        line.rstrip()
    return lines


def _breaks(line: str, width: int, later_width: int) -> Iterator[int]:
    """Where each line after the first begins. Rich breaks only at spaces, which Japanese lacks."""
    used = 0
    for word in _WORD.finditer(line):
        cells, start = cell_len(word[0].rstrip()), word.start()
        if used and used + cells > width:
            yield start
            used, width = 0, later_width
        if cells > width:
            for letter in word[0].rstrip():
                if used and used + cell_len(letter) > width:
                    yield start
                    used, width = 0, later_width
                used, start = used + cell_len(letter), start + 1
        used += cell_len(line[start : word.end()])


def key_hints(*hints: tuple[str, Words]) -> Text:
    """Keys and what each does, on one line."""
    return Text("   ").join(Text.assemble((key, "bold"), " ", plain(action)) for key, action in hints)


def inset(texts: Iterable[Text], width: int, indent: int = 0) -> list[Text]:
    """Wraps lines behind a margin of one cell."""
    return [Text.assemble(" ", line) for line in wrapped(texts, width - 1, indent)]


def progress_bar(done: int, total: int, cells: int) -> Text:
    filled = cells * done // max(1, total)
    return Text.assemble("━" * filled, ("─" * (cells - filled), "dim"))


def half_of(width: int) -> int:
    """The width of each of two blocks that `beside` joins."""
    return (width - len(_DIVIDER)) // 2


def rule(title: Text, width: int) -> Text:
    label = Text.assemble(("─ ", "dim"), title, " ") if title else Text()
    if label.cell_len > width:
        return fitted(label, width)
    return Text.assemble(label, ("─" * (width - label.cell_len), "dim"))


def beside(blocks: list[list[Text]], width: int | Sequence[int]) -> list[Text]:
    """Blocks of lines side by side, each as wide as given."""
    widths = [width] * len(blocks) if isinstance(width, int) else width
    # Joining takes the separator's own style for the whole line, so its style has to be a span.
    separator = Text.assemble((_DIVIDER, "dim"))
    return [separator.join(map(fitted, row, widths)) for row in zip_longest(*blocks, fillvalue=Text())]


def as_lines(renderable: RenderableType, width: int) -> list[Text]:
    lines = _console().render_lines(renderable, _console().options.update_width(width), pad=False)
    return [Text.assemble(*((segment.text, segment.style or "") for segment in line)) for line in lines]


@cache
def _console() -> Console:
    return Console(markup=False, emoji=False, highlight=False, color_system="truecolor")
