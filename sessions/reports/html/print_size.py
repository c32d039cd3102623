"""The font size at which the decision page fills one sheet of paper and no more. A report runs no script to measure."""

import math
from collections.abc import Iterable
from unicodedata import east_asian_width

from sqljury.core.messages import Words
from sqljury.sessions.decision.page import DecisionPage

# In CSS pixels within the margins: the width of A4 and the height of Letter, so that both hold it.
_WIDTH, _HEIGHT = 695, 965
_SIZES = [quarter / 4 for quarter in range(52, 23, -1)]
_LETTER = 0.56  # em, of a wide font
_LINE = 1.42  # em; it and the heights below follow decision.css


def printed_size(page: DecisionPage) -> float:
    return next((size for size in _SIZES if size * _height(page, _WIDTH / size) <= _HEIGHT), _SIZES[-1])


def _height(page: DecisionPage, width: float) -> float:
    """Estimates the page's height at this width, both in em."""
    half = width / 2 - 2.2
    top = 6.2 + _text([page.suite], width, 1.5) - 2
    verdict = 3 + _text([page.verdict.headline], width, 1.85) + _text([" ".join(map(str, page.verdict.reasons))], width)
    highlights = max((5.7 + _text([one.label], width / 3 - 2.4, 0.9) for one in page.highlights), default=0)
    conclusion = 3 + _text([page.conclusion], width - 1.2) if page.conclusion else 0
    failing = 0.0
    if page.failures:
        kinds, causes = [kind for kind, _ in page.failures.kinds], [cause for cause, _ in page.failures.causes]
        tables = max(_text(kinds, half * 0.78 - 4) + 0.32 * len(kinds), _text(causes, half - 7) + 0.32 * len(causes))
        failing = 5.1 + _text([page.failures.summary], width) + tables
    history = 3.2 + max(_text(page.changes, half), _text(page.golds, half))
    cautions = 4 + _text(page.cautions, width - 3, 0.93) if page.cautions else 0
    setting = "    ".join(f"{label} {value}" for label, value in page.setting)
    footer = 1.7 + _text([setting, page.method], width, 0.85)
    return top + verdict + highlights + conclusion + _options(page, width) + failing + history + cautions + footer


def _options(page: DecisionPage, width: float) -> float:
    room = (0.535 * (width - 2.2) if page.plot else 0.64 * width) - 16
    chart = 0.465 * width * (0.9 if len(page.options) > 12 else 0.59) + 1.5 if page.plot else 0
    if len(page.options) > 6:
        table = sum(0.3 + 0.85 * _text([f"{one.name} {one.model}"], room + 2, 0.85) for one in page.options)
    else:
        table = sum(0.4 + _text([one.name], room) + 0.85 * _text([one.model], room, 0.85) for one in page.options)
    return 3.2 + max(table + (1.6 if page.plot else 3), chart)


def _text(paragraphs: Iterable[Words], width: float, size: float = 1) -> float:
    return sum(math.ceil(em_width(text) * size / width) for text in paragraphs) * size * _LINE


def em_width(text: Words) -> float:
    return sum(1 if east_asian_width(letter) in "WF" else _LETTER for letter in str(text))
