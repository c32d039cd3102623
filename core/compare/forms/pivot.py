"""A column for each of the gold's rows, or a row for each of its columns."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

from sqlglot import exp

from sqljury.core.compare.column_pair import RuleUse, named
from sqljury.core.compare.forms import pivot_extras
from sqljury.core.compare.forms.empty_rows import is_empty
from sqljury.core.compare.forms.filters import allows
from sqljury.core.compare.forms.keys import figure, figures_of, holds_figures, is_own_wording, key_pairs, keys_of
from sqljury.core.compare.forms.labels import unlisted
from sqljury.core.compare.forms.periods import Period, period_named, periods_of
from sqljury.core.compare.forms.reading import Reading, with_readings
from sqljury.core.compare.forms.reshaped import Proposal, Reshaped, doubted, view_of
from sqljury.core.compare.label_words import bounds, contains, crosses, likeness, likest, names_a_total, tokens
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.rule import Match
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.cells import normal, quoted, shown
from sqljury.core.domain.view import NO_ROW, View, ViewColumn
from sqljury.core.messages import listed, msg
from sqljury.core.sql.origin import ValueKind

_RULE = "pivot"
_MOST_HEADINGS = 60
_NO_SUM = re.compile("(?<![a-z])(count|cnt|avg|average)(?![a-z])|件数|平均")
_Cell = tuple[Column, Any]  # one of the gold's figures, and a value of its key


def proposals(gold: Result, answer: Result, settings: Settings) -> Iterator[Proposal]:
    if len(answer) < len(gold) and len(answer.columns) > 1:
        yield from _stacked(gold, answer, settings)
    elif len(answer) >= 2 * len(gold) and len(answer.columns) > 1 and any(one.numbers for one in gold.columns):
        yield from _spread(gold, answer, settings)


def _period_in(heading: str) -> Period | None:
    """The period in a heading that may also say what is measured: q1_sales, y2024 or 4月売上."""
    words = re.sub(
        r"(?<![a-z])(y(?=\d{4})|m(\d\d?)(?!\d))", lambda found: f"{found[2]}月" if found[2] else "", normal(heading)
    )
    cuts = [
        0,
        *(
            found.end()
            for found in re.finditer(r"[_\s]+|(?<=[年度月期日曜])(?![度曜日])|(?<=[^\x00-\x7f第和成])(?=[\dq])", words)
        ),
        len(words),
    ]
    spans = sorted(((start, end) for start in cuts for end in cuts if start < end), key=lambda span: span[0] - span[1])
    return next(filter(None, (period_named(words[start:end]) for start, end in spans)), None)


def _same_period(one: Period | None, other: Period | None) -> bool:
    """Whether they agree in all that both say, and one adds at most a year."""
    if not one or not other:
        return False
    one, other = ({"year" if field == "fiscal" else field: n for field, n in period.items()} for period in (one, other))
    common = one.keys() & other.keys()
    return (
        bool(common) and all(one[field] == other[field] for field in common) and one.keys() ^ other.keys() <= {"year"}
    )


def _stacked(gold: Result, answer: Result, settings: Settings) -> Iterator[Proposal]:
    """The answer with the columns for one of the gold's keys stacked into rows."""
    numeric = [column for column in answer.columns if holds_figures(column)]
    if len(numeric) < 2 or not (measures := [gold.columns[position] for position in figures_of(gold)]):
        return
    for key in (gold.columns[position] for position in gold.derived(keys_of)):
        size = len(key.bag)
        if not 1 < size <= min(len(numeric) // len(measures), _MOST_HEADINGS) or len(answer) * size < len(gold):
            continue
        headed = {value: _headed(value, key, numeric, settings) for value in key.bag}
        chosen, guessed = _chosen(key, measures, headed, numeric)
        values = sorted(key.bag, key=lambda value: chosen[measures[0], value].position)
        sources = [tuple(chosen[measure, value].position for value in values) for measure in measures]
        others = [one for one in view_of(answer).columns if answer.columns[one.sources[0]] not in chosen.values()]
        at = sum(column.sources[0] < sources[0][0] for column in others)
        stacked = (ViewColumn(measure.name, own, "stacked") for measure, own in zip(measures, sources, strict=True))
        columns = (*others[:at], ViewColumn(key.name, sources[0], "headings"), *stacked, *others[at:])
        reshaped = Reshaped(answer, View(columns, tuple(row for row in range(len(answer)) for _ in values)))
        use = RuleUse(_RULE, msg("the answer has a column for each {key}", key=named(key)))
        if guessed:
            use = _unproven([chosen[cell].name for cell in guessed], [shown(value) for _, value in guessed])
        uses = [
            _empty_column(key, one, settings)
            for one in numeric
            if one not in chosen.values() and all(map(is_empty, one.bag))
        ]
        use = use if use.refusal else next(filter(None, uses), use)
        reading = Reading(key, (reshaped.columns[at],), values * len(answer), use)
        is_guess = len(chosen) - len(guessed) < 2
        groups = {measure: [chosen[measure, value] for value in values] for measure in measures}
        extras = [one for one in numeric if one not in chosen.values()]
        proofs = (partial(_extras_proof, extras, key, groups, reshaped, use, settings),) if extras else ()
        yield with_readings(Proposal(gold, reshaped, (), proofs, is_guess, is_pivoted=True), [reading], {})


def _extras_proof(
    extras: list[Column],
    key: Column,
    groups: dict[Column, list[Column]],
    stacked: Reshaped,
    use: RuleUse,
    settings: Settings,
    match: Match,
) -> RuleUse:
    """The refusal for false totals and for figures of groups that the gold lacks, or else the pivot's own use."""
    found: list[RuleUse] = []
    judged = view_of(match.column_pairs[0].answer.result).columns
    paired = {source for position in match.positions for source in judged[position].sources}
    for column in (one for one in extras if one.position not in paired):
        totalled = [one for one, own in groups.items() if pivot_extras.is_total_of(column, key, one, own)]
        is_group = not totalled and not names_a_total(column.name) and _is_a_group(column, key, groups, settings)
        if not totalled and (not is_group or all(map(is_empty, column.bag))):
            continue
        faults = [pivot_extras.false_total(column, key, one, stacked, match) for one in totalled or groups]
        # The true total is no group, whatever its heading.
        if all(faults) and faults[0]:
            found.append(faults[0] if totalled else pivot_extras.extra_group(column))
    if wrong := [one.refusal for one in found if not one.needs_review]:
        return RuleUse(_RULE, refusal=listed(wrong))
    return found[0] if found else use


def _is_a_group(column: Column, key: Column, groups: dict[Column, list[Column]], settings: Settings) -> bool:
    """Whether its heading stands for a value of the key that the gold lacks."""
    if periods := [one for found in key.derived(periods_of, settings.timezone) for one in found.values()]:
        period = _period_in(column.name)
        grains = [set(_period_in(one.name) or ()) for own in groups.values() for one in own]
        if not period or set(period) not in grains or any(_same_period(period, one) for one in periods):
            return False
    return any(pivot_extras.is_made_like_a_group(column, key, own) for own in groups.values())


def _empty_column(key: Column, column: Column, settings: Settings) -> RuleUse | None:
    """The refusal for a column of zeros that is headed by a value which the gold's filters leave out."""
    periods, period = key.derived(periods_of, settings.timezone), _period_in(column.name)
    value = unlisted(period, key, periods[0], column.name) if periods and period else column.name
    if allows(key.result, {key.position: [value]}, settings) != [False]:
        return None
    refusal = msg("the answer shows {label} as empty, but the gold's filters leave it out", label=quoted(column.name))
    return RuleUse(_RULE, refusal=refusal)


def _names_another_figure(heading: str, measure: Column) -> bool:
    """Whether the heading says count or average, and the gold's figure is a sum."""
    aggregates = {node.key for node in measure.nodes if isinstance(node, exp.AggFunc)}
    is_a_sum = (
        aggregates == {"sum"}
        and measure.origin.kind is ValueKind.TOTAL
        and not any(isinstance(node, exp.Case | exp.If) for node in measure.nodes)
    )
    return is_a_sum and bool(_NO_SUM.search(normal(heading))) and not _NO_SUM.search(normal(measure.name))


def _headed(value: Any, key: Column, columns: list[Column], settings: Settings) -> list[Column]:
    """The columns whose headings name this value of the key."""
    if periods := [found[value] for found in key.derived(periods_of, settings.timezone) if value in found]:
        return [one for one in columns if any(_same_period(_period_in(one.name), period) for period in periods)]
    texts = [shown(other) for other in key.bag]
    position = texts.index(shown(value))
    return [one for one in columns if contains(one.name, shown(value)) and likest(one.name, texts) == position]


def _chosen(
    key: Column, measures: list[Column], headed: dict[Any, list[Column]], numeric: list[Column]
) -> tuple[dict[_Cell, Column], list[_Cell]]:
    """The answer's column for each figure and value of the key, and those of them that only their values chose."""
    chosen: dict[_Cell, Column] = {}
    for measure, (value, fitting) in product(measures, headed.items()):
        best = 0 if len(fitting) == len(measures) == 1 else likest(measure.name, [one.name for one in fitting])
        if (
            best is not None
            and fitting[best] not in chosen.values()
            and not _names_another_figure(fitting[best].name, measure)
        ):
            chosen[measure, value] = fitting[best]
    guessed = [cell for cell in product(measures, headed) if cell not in chosen]
    for measure, value in guessed:
        free = [column for column in numeric if column not in chosen.values()]
        fitting = [column for column in headed[value] if column in free]
        chosen[measure, value] = min(fitting or free, key=partial(_distance, _sum_for(value, key, measure)))
    return chosen, guessed


def _sum_for(value: Any, key: Column, measure: Column) -> float:
    return math.fsum(figure(one) or 0 for one, its in zip(measure.values, key.values, strict=True) if its == value)


def _distance(total: float, column: Column) -> float:
    own = math.fsum(figure(value) or 0 for value in column.values)
    # With a row of totals, a column adds up to twice as much.
    return min(abs(own * factor - total) / factor**0.5 for factor in (1, 0.5, 0.01, 100))


def _unproven(headings: Sequence[str], meant: Sequence[str]) -> RuleUse:
    for position, heading in enumerate(headings):
        if (other := likest(heading, meant)) not in (None, position):
            return _misplaced(heading, meant[position], meant[other or 0])
    doubt = msg(
        "the figures are laid out in another way, and only they show that {heading} means the gold's {gold}",
        heading=quoted(headings[0]),
        gold=quoted(meant[0]),
    )
    return doubted(_RULE, doubt)


def _misplaced(heading: str, held: str, named_for: str) -> RuleUse:
    refusal = msg(
        "the gold's figures for {gold} stand under {heading}, which names its {other}",
        gold=quoted(held),
        heading=quoted(heading),
        other=quoted(named_for),
    )
    return RuleUse(_RULE, refusal=refusal)


def _spread(gold: Result, answer: Result, settings: Settings) -> Iterator[Proposal]:
    """The answer with a column for each value of one of its columns."""
    headings = [
        one for one in answer.columns if 1 < len(one.bag) <= _MOST_HEADINGS and None not in one.bag and not one.floating
    ]
    headings = [one for one in headings if len(one.bag) * len(gold) >= len(answer) or len(gold) > 1]
    if not headings or not (figures := [gold.columns[position] for position in figures_of(gold)]):
        return
    for heading in headings:
        names = [shown(value) for value in heading.bag]
        is_worded = is_own_wording(heading) or (
            len(gold) == 1 and any(map(names_a_total, names)) and not heading.is_as_stored
        )
        if len(names) < len(figures) or (len(figures) == 1 and not (len(gold) == 1 and is_worded)):
            continue
        meant = [_heading_for(one, figures, heading, settings) for one in figures]
        if not is_worded and meant.count(None) == len(meant):
            continue
        paired = {pair.answer.position for pair in key_pairs(gold, answer, settings).values()}
        rest = [one for one in answer.columns if one is not heading]
        keys = [one for one in rest if one.position in paired or (gold.derived(keys_of) and not holds_figures(one))]
        cells: dict[tuple[Any, ...], dict[Any, int]] = {}
        for row, value in enumerate(heading.values):
            cells.setdefault(tuple(one.values[row] for one in keys), {})[value] = row
        if sum(map(len, cells.values())) < len(answer):
            continue
        measures = [one for one in rest if one not in keys and holds_figures(one)]
        total = sum(sum(one.numbers) for one in figures)
        measures.sort(key=lambda one: (-max(likeness(one.name, its.name) for its in figures), _distance(total, one)))
        for measure in measures:
            spread = [
                ViewColumn(
                    name,
                    (measure.position,),
                    rows=tuple(row.get(value, NO_ROW) for row in cells.values()),
                    branch=_branch(heading, measure, value),
                )
                for name, value in zip(names, heading.bag, strict=True)
            ]
            firsts = tuple(min(row.values()) for row in cells.values())
            view = View((*(ViewColumn(one.name, (one.position,)) for one in keys), *spread), firsts)
            proof = partial(_proof, figures, meant, heading)
            yield Proposal(gold, Reshaped(answer, view), (), (proof,), is_guess=None in meant, is_pivoted=True)


def _heading_for(gold: Column, figures: list[Column], heading: Column, settings: Settings) -> str | None:
    """The value of the heading column that names this column of the gold's, and no other of them."""
    periods = next(iter(heading.derived(periods_of, settings.timezone)), {})

    def names(value: Any, column: Column) -> bool:
        text, name = shown(value), column.given_name
        if value in periods and _period_in(name):
            return _same_period(periods[value], _period_in(name))
        tested = (
            node.expression.name
            for node in column.nodes
            if isinstance(node, exp.EQ) and node.expression.key == "literal"
        )
        is_whole = contains(text, name) and (len(figures) > 1 or len(tokens(text) - tokens(name)) < 2)
        return is_whole or (len(figures) > 1 and (contains(name, text) or (heading.is_as_stored and text in tested)))

    fitting = [shown(value) for value in heading.bag if [one for one in figures if names(value, one)] == [gold]]
    best = 0 if len(fitting) == 1 else likest(gold.given_name, fitting)
    return None if best is None else fitting[best]


def _branch(heading: Column, measure: Column, value: Any) -> int | None:
    if len(heading.definitions) != len(measure.definitions):
        return None
    labels = [one.unalias().name if isinstance(one, exp.Expr) else None for one in heading.definitions]
    return labels.index(value) if len(labels) > 1 and labels.count(value) == 1 else None


def _bounds_kept(gold: Column) -> set[tuple[float, bool]]:
    """The numbers that bound the rows of this figure, each with whether the rows lie above it."""
    lineage = gold.result.lineage
    filters = [node for where in lineage.tree.find_all(exp.Where) for node in where.walk()] if lineage else []
    return {
        (float(node.expression.name), isinstance(node, exp.GT | exp.GTE))
        for node in (*filters, *gold.nodes)
        if isinstance(node, exp.GT | exp.GTE | exp.LT | exp.LTE)
        and isinstance(node.expression, exp.Literal)
        and node.expression.is_number
        and not node.find_ancestor(exp.Not, exp.Case, exp.If)
    }


def _proof(figures: list[Column], meant: list[str | None], heading: Column, match: Match) -> RuleUse:
    found = [match.column_pairs[one.position].answer.name for one in figures]
    for gold, wanted, name in zip(figures, meant, found, strict=True):
        if name in meant and name != wanted:
            return _misplaced(name, gold.name, figures[meant.index(name)].name)
        if wanted not in (None, name):
            refusal = msg(
                "the gold's {gold} stands under {found}, not under {heading}",
                gold=named(gold),
                found=quoted(name),
                heading=quoted(wanted),
            )
            return RuleUse(_RULE, refusal=refusal)
    for gold, wanted, name in zip(figures, meant, found, strict=True):
        if wanted is None and crosses(bounds(name), _bounds_kept(gold)):
            refusal = msg(
                "the gold's {gold} stands under {found}, which says the opposite of the gold's condition",
                gold=named(gold),
                found=quoted(name),
            )
            return RuleUse(_RULE, refusal=refusal)
    if guessed := [n for n, wanted in enumerate(meant) if wanted is None]:
        return _unproven([found[n] for n in guessed], [figures[n].name for n in guessed])
    further = [value for value in heading.bag if shown(value) not in found and not names_a_total(shown(value))]
    # Further groups of the data may be a forgotten filter. Further figures that the query names itself are not.
    if further and (heading.stored or not is_own_wording(heading)):
        return doubted(
            _RULE,
            msg("the answer has a row for each of the gold's figures, and also for {value}", value=quoted(further[0])),
        )
    return RuleUse(
        _RULE, msg("the answer has a row for each of the gold's figures, named in {column}", column=named(heading))
    )
