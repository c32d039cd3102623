"""Scores by difficulty, question type, tag and SQL clause."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from sqljury.core.domain.cells import counted
from sqljury.sessions.filter import NONE
from sqljury.sessions.labels import scale
from sqljury.sessions.scores.blocks import Bar, Bars, Block, Figure, Note
from sqljury.sessions.scores.sheet import Measure, Sheet
from sqljury.sessions.state import GridRow

_MOST_GROUPS = 60
_FEW = 10


def relabelled(sheet: Sheet) -> int:
    return sum(row.is_relabelled for row in sheet.rows)


def difficulty_page(sheet: Sheet) -> Iterator[Block]:
    if changed := relabelled(sheet):
        labels = counted(changed, "label")
        if sheet.original_labels:
            yield Note(f"By the original labels, as they were before {labels} changed.")
        else:
            text = f"{labels} changed after this run. A label chosen from these results makes these scores circular."
            yield Note(text, "warning")
    key = "original" if sheet.original_labels else "difficulty"
    groups = _grouped(sheet, lambda row: [(row.original if sheet.original_labels else row.case).difficulty])
    known = {label: place for place, label in enumerate(scale(sheet.state))}
    order = sorted(groups, key=lambda label: (known.get(label, len(known)), label))
    yield from _bars(sheet, key, {label: groups[label] for label in order}, "a difficulty")


def type_page(sheet: Sheet) -> Iterator[Block]:
    return _bars(sheet, "type", _grouped(sheet, lambda row: [row.case.type]), "a type")


def tag_page(sheet: Sheet) -> Iterator[Block]:
    return _bars(sheet, "tag", _grouped(sheet, lambda row: row.case.tags), "a tag")


def clause_page(sheet: Sheet) -> Iterator[Block]:
    if (clauses := sheet.clauses) is None:
        yield Note("Reading the golds…", "faint")
    else:
        yield Note("A question counts under every clause that its gold uses.", "faint")
        yield from _bars(sheet, "clause", _grouped(sheet, lambda row: clauses.get(row.case.id, ())), "these clauses")


def _grouped(sheet: Sheet, labels_of: Callable[[GridRow], Iterable[str | None]]) -> dict[str, set[GridRow]]:
    """The largest first."""
    groups = defaultdict(set)
    for row in sheet.rows:
        for label in labels_of(row):
            if label:
                groups[label].add(row)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _bars(sheet: Sheet, key: str, groups: dict[str, set[GridRow]], noun: str) -> Iterator[Block]:
    if not groups:
        yield Note(f"No question has {noun}.")
        return
    drawn = []
    for label, rows in list(groups.items())[:_MOST_GROUPS]:
        size = counted(len(rows), "question") + (", too few to tell much" if len(rows) < _FEW else "")
        bars = [bar(sheet, model, rows, (key, label)) for model in sheet.models]
        drawn.append((Figure(f"{label} · {size}", ((key, label),)), bars))
    yield Bars(drawn)
    if len(groups) > _MOST_GROUPS:
        yield Note(f"{len(groups) - _MOST_GROUPS:,} more are not drawn.", "faint")
    if rest := len(sheet.rows) - len(set[GridRow]().union(*groups.values())):
        yield Note(f"Not shown: {counted(rest, 'question')} without {noun}.", "faint", ((key, NONE),))


def bar(sheet: Sheet, model: str, rows: set[GridRow], *group: tuple[str, str]) -> Bar:
    is_split = sheet.has.golds and sheet.measure is Measure.CUSTOM_EX
    strict = len(rows & sheet.results(model, Measure.EX).passed) if is_split else None
    return Bar(model, sheet.results(model).within(rows), (("model", model), *group), strict)
