"""Scores by difficulty, question type, tag and SQL clause."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from sqljury.core.messages import Words, joined, listed, msg, plural
from sqljury.sessions.difficulty import scale
from sqljury.sessions.filter import NONE
from sqljury.sessions.scores.blocks import Bar, Bars, Block, Figure, Note
from sqljury.sessions.scores.tally import Measure, Scores
from sqljury.sessions.state import GridRow, State
from sqljury.sessions.wording import label_text

_MOST_GROUPS = 60
_FEW = 10


def relabelled(scores: Scores) -> int:
    return sum(row.is_relabelled for row in scores.rows)


def difficulty_page(scores: Scores) -> Iterator[Block]:
    if changed := relabelled(scores):
        if scores.original_labels:
            yield Note(
                plural(
                    changed,
                    "By the original labels, as they were before {count} label changed.",
                    "By the original labels, as they were before {count} labels changed.",
                )
            )
        else:
            text = plural(
                changed,
                "{count} label changed after this run. A label chosen from these results makes these scores circular.",
                "{count} labels changed after this run. A label chosen from these results makes these scores circular.",
            )
            yield Note(text, "warning")
    key = "original" if scores.original_labels else "difficulty"
    groups = _grouped(scores, lambda row: [(row.original if scores.original_labels else row.case).difficulty])
    known = {label: place for place, label in enumerate(scale(scores.state))}
    order = sorted(groups, key=lambda label: (known.get(label, len(known)), label))
    yield from _bars(scores, key, {label: groups[label] for label in order}, msg("a difficulty"))


def type_page(scores: Scores) -> Iterator[Block]:
    return _bars(scores, "type", _grouped(scores, lambda row: [row.case.type]), msg("a type"))


def tag_page(scores: Scores) -> Iterator[Block]:
    return _bars(scores, "tag", _grouped(scores, lambda row: row.case.tags), msg("a tag"))


def clause_page(scores: Scores) -> Iterator[Block]:
    if (clauses := scores.clauses) is None:
        yield Note(msg("Reading the golds…"), "faint")
    else:
        yield Note(msg("A question counts under every clause that its gold uses."), "faint")
        groups = _grouped(scores, lambda row: clauses.get(row.case.id, ()))
        yield from _bars(scores, "clause", groups, msg("these clauses"))


def _grouped(scores: Scores, labels_of: Callable[[GridRow], Iterable[str | None]]) -> dict[str, set[GridRow]]:
    """Returns the rows under each label, the largest group first."""
    groups = defaultdict(set)
    for row in scores.rows:
        for label in labels_of(row):
            if label:
                groups[label].add(row)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _bars(scores: Scores, key: str, groups: dict[str, set[GridRow]], label_kind: Words) -> Iterator[Block]:
    if not groups:
        yield Note(msg("No question has {label}.", label=label_kind))
        return
    drawn = []
    for label, rows in list(groups.items())[:_MOST_GROUPS]:
        size = plural(len(rows), "{count} question", "{count} questions")
        if len(rows) < _FEW:
            size = msg("{questions}, too few to tell much", questions=size)
        bars = [bar(scores, model, rows, (key, label)) for model in scores.models]
        shown = label if key in ("tag", "clause") else label_text(label)
        drawn.append((Figure(joined(" · ", [shown, size]), ((key, label),)), bars))
    yield Bars(drawn)
    if len(groups) > _MOST_GROUPS:
        yield Note(msg("{more} more are not drawn.", more=f"{len(groups) - _MOST_GROUPS:,}"), "faint")
    if rest := len(scores.rows) - len(set[GridRow]().union(*groups.values())):
        text = plural(
            rest,
            "Not shown: {count} question without {label}.",
            "Not shown: {count} questions without {label}.",
            label=label_kind,
        )
        yield Note(text, "faint", ((key, NONE),))


def awaiting_review(scores: Scores) -> Iterator[Note]:
    """Says how many answers a person has yet to accept or reject, if there are any."""
    if counts := {found.model: len(found.undecided) for found in scores.tallies if found.undecided}:
        text = plural(
            sum(counts.values()),
            "{count} answer waits for review, and does not count as a pass: {models}.",
            "{count} answers wait for review, and do not count as passes: {models}.",
            models=listed([f"{model} {number:,}" for model, number in counts.items()], 8),
        )
        yield Note(text, "review", (("is", "undecided"),))


def bar(scores: Scores, model: str, rows: set[GridRow], *group: tuple[str, str]) -> Bar:
    is_split = scores.has.golds and scores.measure is Measure.CUSTOM_EX
    strict = len(rows & scores.results(model, Measure.EX).passed) if is_split else None
    undecided = len(rows & scores.tally(model).undecided)
    return Bar(model, scores.results(model).within(rows), (("model", model), *group), strict, undecided)


Golds = dict[str, tuple[str, str]]  # by case: the first gold and its dialect


def golds_of(state: State) -> Golds:
    if not state.has.golds:
        return {}
    cases = (row.case for row in state.rows.values() if row.case.queries)
    return {case.id: (case.queries[0], state.plan.databases[case.database].schema.dialect) for case in cases}


def clauses_by_case(golds: Golds) -> dict[str, tuple[str, ...]]:
    """Finds the clauses that each gold uses. Parsing is slow, so the screen has a worker do it."""
    from sqljury.core.sql.features import clauses_of  # slow to import

    distinct = {gold: clauses_of(*gold) for gold in set(golds.values())}
    return {case: distinct[gold] for case, gold in golds.items()}
