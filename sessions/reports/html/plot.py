"""Where a plot's dots and labels go in its SVG."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sqljury.sessions.reports.html.print_size import em_width
from sqljury.sessions.scores.blocks import Dot, Plot

_MOST_NAMED = 6  # with more dots, or longer names, each is labelled by its number in the table beside it
_LONGEST_NAME = 12  # em
_FONT, _LINE, _RADIUS = 11, 11, 5
_DISTANCES = (8, 20, 32, 44, 60)

_Box = tuple[float, float, float, float]  # left, top, right, bottom


class Spot(NamedTuple):
    dot: Dot
    x: float
    y: float
    label: str
    label_x: float  # its centre
    label_y: float
    tether: tuple[float, float] | None  # where a line from the dot ends, if the label had to stand apart


def spots(plot: Plot, width: int, height: int, numbers: Mapping[str, int]) -> list[Spot]:
    """Gives each label the nearest place that covers no dot and no other label."""
    is_named = len(plot.dots) <= _MOST_NAMED and all(em_width(dot.label) <= _LONGEST_NAME for dot in plot.dots)
    centres = [(width * plot.x.place(dot.x), height * (1 - plot.y.place(dot.y))) for dot in plot.dots]
    taken = [(x - _RADIUS, y - _RADIUS, x + _RADIUS, y + _RADIUS) for x, y in centres]
    found = []
    for dot, (x, y) in zip(plot.dots, centres, strict=True):
        label = dot.label if is_named else str(numbers[dot.label])
        inside = [
            (distance, box)
            for distance, box in _places(x, y, _FONT * em_width(label))
            if box[0] >= 0 and box[2] <= width + 14 and box[1] >= -20 and box[3] <= height
        ]
        distance, box = min(inside, key=lambda place: sum(_overlap(place[1], other) for other in taken))
        taken.append(box)
        left, top, right, bottom = box
        tether = (min(max(x, left), right), min(max(y, top), bottom)) if distance > _DISTANCES[0] else None
        found.append(Spot(dot, x, y, label, (left + right) / 2, (top + bottom) / 2, tether))
    return found


def _places(x: float, y: float, length: float) -> Iterator[tuple[int, _Box]]:
    for distance in _DISTANCES:
        for across, down in ((1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (1, 1), (-1, -1), (-1, 1)):
            gap = distance / math.hypot(across, down)
            left = x + across * (gap + length / 2) - length / 2
            top = y + down * (gap + _LINE / 2) - _LINE / 2
            yield distance, (left, top, left + length, top + _LINE)


def _overlap(one: _Box, other: _Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
