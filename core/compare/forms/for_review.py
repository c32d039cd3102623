"""The forms that no query can prove: own words for categories, a whole ranking, and a key without its figure."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sqlglot import exp

from sqljury.core.compare.column_pair import RuleUse, named
from sqljury.core.compare.forms.keys import figures_of, holds_figures, is_own_wording, key_pairs, keys_of
from sqljury.core.compare.forms.periods import grain, periods_of
from sqljury.core.compare.forms.reading import translated, with_readings
from sqljury.core.compare.forms.reshaped import Proposal, base_of, doubted, with_columns, with_rows_aside
from sqljury.core.compare.label_words import bounds, crosses, likeness, likest, names_a_total, negates, unspelt
from sqljury.core.compare.matcher import Matcher
from sqljury.core.compare.question import asks_which, names_count
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.cells import quoted, shown
from sqljury.core.messages import listed, msg, plural
from sqljury.core.sql.ties import outermost, row_limit

_MOST_CATEGORIES = 400


def own_words(proposal: Proposal, settings: Settings) -> Iterator[Proposal]:
    """The answer's categories, each read as the one of the gold's that has the same figures."""
    gold, answer = proposal.gold, proposal.answer
    if len(gold) != len(answer) or not 1 < len(gold.columns) <= len(answer.columns):
        return
    for key in gold.columns:
        if key.floating or len(key.bag) > _MOST_CATEGORIES or any(one.bag == key.bag for one in answer.columns):
            continue
        sizes = sorted(key.bag.values())
        for source in (one for one in answer.columns if str in one.types and sorted(one.bag.values()) == sizes):
            is_worded = is_own_wording(source) or (
                not source.is_as_stored and (is_own_wording(key) or bool(source.stored & key.stored))
            )
            if (
                not is_worded
                or key.position not in gold.derived(keys_of)
                or not figures_of(gold)
                or _are_periods(key, source, settings)
            ):
                continue
            if read := _by_figures(key, source, settings):
                # The reading has a value for each row of the view, also for those that are set aside.
                whole = with_rows_aside(answer, ()).columns[source.position]
                reading = translated(key, whole, read, _own_words_use(source, read))
                yield with_readings(proposal, [reading], {})._replace(is_guess=True)


def _are_periods(key: Column, source: Column, settings: Settings) -> bool:
    """Whether the calendar has settled it. A fiscal quarter's number depends on when the year begins."""
    theirs, own = (
        [next(iter(found.values())) for found in one.derived(periods_of, settings.timezone)] for one in (key, source)
    )
    return any(
        grain(one) == grain(other) and ("fiscal" in one) == ("fiscal" in other) for one in theirs for other in own
    )


def _by_figures(key: Column, source: Column, settings: Settings) -> dict[Any, Any]:
    gold = key.result
    rest = with_columns(gold, (n for n in range(len(gold.columns)) if n != key.position))
    match = Matcher(rest, source.result, settings._replace(ordered=False)).match(settings.rules | {"extra_columns"})
    if not match or source.position in match.positions:
        return {}
    theirs: dict[Any, Counter[Any]] = {value: Counter() for value in key.bag}
    own: dict[Any, Counter[Any]] = {value: Counter() for value in source.bag}
    for row, partner in match.rows:
        theirs[key.values[partner]][rest.rows[partner]] += 1
        own[source.values[row]][rest.rows[partner]] += 1
    pairs = [(old, new) for old in own for new in theirs if own[old] == theirs[new]]
    read: dict[Any, Any] = {}
    for old, new in sorted(pairs, key=lambda pair: -likeness(*map(shown, pair))):
        if old not in read and new not in read.values():
            read[old] = new
    return read if len(read) == len(own) else {}


def _own_words_use(source: Column, read: dict[Any, Any]) -> RuleUse:
    golds = [shown(value) for value in read.values()]
    for position, (old, new) in enumerate(read.items()):
        same = [n for n, text in enumerate(golds) if unspelt(text) == unspelt(shown(old))]
        other = same[0] if same else likest(shown(old), golds)
        # Ranges share their bounds, so one word in common is too little to go by.
        is_negated = unspelt(shown(new)) in unspelt(shown(old)) and negates(shown(old)) and not negates(shown(new))
        is_called_a_total = new is None and names_a_total(shown(old))
        if (
            is_negated
            or is_called_a_total
            or crosses(bounds(shown(old)), bounds(shown(new)))
            or (
                other not in (None, position)
                and (same or not likeness(shown(old), shown(new)))
                and likeness(shown(old), golds[other or 0]) >= 0.5 * (not same)
            )
        ):
            refusal = msg(
                "{column} says {text} for the gold's {value}", column=named(source), text=quoted(old), value=quoted(new)
            )
            return RuleUse("own_words", refusal=refusal)
    examples = [
        msg("{text} for {value}", text=quoted(old), value=quoted(new)) for old, new in read.items() if old != new
    ]
    return doubted(
        "own_words",
        msg(
            "{column} has its own words for the same groups: {examples}",
            column=named(source),
            examples=listed(examples, 2),
        ),
    )


def _picks_rows(gold: Result) -> bool:
    """Whether the gold answers "which one": it keeps the first rows of a ranking, or those at an extreme."""
    if not gold.lineage:
        return len(gold) == 1
    tree = gold.lineage.tree
    if row_limit(outermost(tree)) == len(gold):
        return gold.is_ordered
    filters = tree.find_all(exp.Where, exp.Having, exp.Qualify)
    return len(gold) == 1 and (
        bool(tree.find(exp.Window)) or any(one.find(exp.Max, exp.Min, exp.Limit) for one in filters)
    )


def ranking(proposal: Proposal, settings: Settings) -> Iterator[Proposal]:
    gold, answer = proposal.gold, proposal.answer
    if len(answer) <= len(gold) or proposal.is_pivoted or (len(gold) > 1 and names_count(settings.question, len(gold))):
        return
    if base_of(answer).is_ordered and _picks_rows(gold) and gold.derived(keys_of):
        doubt = plural(
            len(answer) - len(gold),
            "what the gold has comes first, but the ranking goes on for {count} more row",
            "what the gold has comes first, but the ranking goes on for {count} more rows",
        )
        first = with_rows_aside(answer, range(len(gold), len(answer)))
        yield proposal.then(first, doubted("ranking", doubt))._replace(is_guess=True)


def missing_figure(proposal: Proposal, settings: Settings) -> Iterator[Proposal]:
    gold, answer = proposal.gold, proposal.answer
    if (
        len(answer) != len(gold)
        or proposal.is_pivoted
        or sum(bool(one.numbers) for one in answer.columns) >= sum(bool(one.numbers) for one in gold.columns)
    ):
        return
    keys, figures = gold.derived(keys_of), figures_of(gold)
    picks_groups = gold.lineage and gold.lineage.tree.args.get("having") and asks_which(settings.question)
    if not keys or not figures or not (_picks_rows(gold) or picks_groups):
        return
    # A bare list of every key picks nothing, even if the gold's choice happens to keep them all.
    if answer.lineage and not answer.lineage.tree.find(
        exp.Where, exp.Having, exp.Qualify, exp.Limit, exp.Fetch, exp.Join, exp.AggFunc
    ):
        return
    paired = {pair.answer.position for pair in key_pairs(gold, answer, settings).values()}
    # Any other number may be meant as the figure, and then it is a wrong one.
    if not any(holds_figures(column) for column in answer.columns if column.position not in paired):
        doubt = msg(
            "the answer has the gold's rows, but not their {columns}",
            columns=listed([named(gold.columns[n]) for n in figures]),
        )
        yield proposal.then(answer, doubted("missing_figure", doubt))._replace(
            gold=with_columns(gold, keys), is_guess=True
        )
