"""Puts the forms together, and has the matcher judge what they propose.

They apply in this order: a pivot is undone, columns are read as the gold's, and added rows are set aside.
Each looks at counts and types first, so that it costs next to nothing where it cannot apply.
"""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from sqljury.core.compare.forms import (
    empty_rows,
    for_review,
    labels,
    name_for_id,
    pivot,
    respelling,
    split_columns,
    total_rows,
)
from sqljury.core.compare.forms.keys import closest_pair, figures_of, key_pairs
from sqljury.core.compare.forms.reading import Reading, with_readings
from sqljury.core.compare.forms.reshaped import Proposal, doubted, with_rows_aside
from sqljury.core.compare.label_words import likeness, names_a_total
from sqljury.core.compare.matcher import Matcher
from sqljury.core.compare.question import asks_for_order
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.rule import Match
from sqljury.core.compare.settings import Settings
from sqljury.core.messages import msg

# Forms are for tables that a person reads, and a verdict keeps a position for each cell that was read.
MOST_ROWS = 5000
_READERS_OF_TEXT = (respelling.readings, split_columns.readings, name_for_id.readings)


class Attempt(NamedTuple):
    proposal: Proposal
    matcher: Matcher
    match: Match | None  # with the uses of the forms

    @property
    def passes(self) -> bool:
        return self.match is not None and not self.match.refused

    @property
    def needs_review(self) -> bool:
        return self.match is not None and self.match.needs_review


def passes_in_a_form(gold: Result, answer: Result, settings: Settings) -> bool:
    proposals = (one for one in _proposals(gold, answer, settings) if one.answer is not answer)
    return any(_attempt(one, settings).passes for one in proposals if not any(use.refusal for use in one.uses))


def best_attempt(gold: Result, answer: Result, settings: Settings) -> Attempt | None:
    """A pass, or else one for review, or else a near miss, or else the plainest view of a wrong answer."""
    attempts = []
    for proposal in _proposals(gold, answer, settings, for_a_person=True):
        is_as_written = proposal.answer is answer and proposal.gold is gold
        attempt = None if is_as_written else _attempt(proposal, settings, unguarded=True)
        if attempt and attempt.passes:
            return attempt
        if not (attempt and attempt.match):
            attempt = _in_any_order(proposal, settings) or attempt
        if attempt and (attempt.needs_review or attempt.match or not proposal.is_guess):
            attempts.append(attempt)
    return min(
        attempts, key=lambda one: (not one.needs_review, not one.match, not one.proposal.is_pivoted), default=None
    )


def _attempt(proposal: Proposal, settings: Settings, *, unguarded: bool = False) -> Attempt:
    if proposal.is_pivoted and settings.ordered is None and not asks_for_order(settings.question):
        settings = settings._replace(ordered=False)  # its rows are not the gold's, so they have no order in common
    matcher = Matcher(proposal.gold, proposal.answer, settings)
    # How a pivot's columns come out is the form's doing.
    rules = settings.rules | {"column_order", "extra_columns"} if proposal.is_pivoted else settings.rules
    match = matcher.match(rules)
    if match and unguarded and not proposal.is_pivoted:
        match = matcher.smallest(match)
    elif unguarded and not match:
        match = matcher.match(rules, unguarded=True)
    if match:
        own = [
            use
            for use in match.uses
            if use.refusal or not (proposal.is_pivoted and use.rule in ("column_order", "extra_columns"))
        ]
        proven = [use for proof in proposal.proofs if (use := proof(match)) not in proposal.uses]
        match = match._replace(uses=[*proposal.uses, *proven, *own])
    return Attempt(proposal, matcher, match)


def _in_any_order(proposal: Proposal, settings: Settings) -> Attempt | None:
    gold, answer = proposal.gold, proposal.answer
    if (
        "row_order" not in settings.rules
        or settings.ordered
        or len(answer) < len(gold)
        or not settings.order_counts(gold)
    ):
        return None
    if asks_for_order(settings.question):
        return None
    use = doubted("row_order", msg("the same rows in another order, and the question asks for none"))
    attempt = _attempt(proposal.then(answer, use), settings._replace(ordered=False), unguarded=True)
    return attempt if attempt.needs_review else None


def _proposals(gold: Result, answer: Result, settings: Settings, *, for_a_person: bool = False) -> Iterator[Proposal]:
    if not gold or not answer:
        return
    if max(len(gold), len(answer)) > MOST_ROWS:
        yield Proposal(gold, answer)
        return
    rules = settings.rules
    # Only a pivot can make up for too few rows, though a reason is better for labels that are read.
    as_written = [Proposal(gold, answer)] if for_a_person or len(answer) >= len(gold) else []
    for shaped in chain(as_written, pivot.proposals(gold, answer, settings) if "pivot" in rules else ()):
        read = _read(shaped, settings)
        trimmed = _without_added_rows(read, settings)
        yield trimmed
        if for_a_person:
            ranked = list(for_review.ranking(read, settings)) if "ranking" in rules else []
            yield from ranked
            for one in (trimmed, *ranked):
                yield from for_review.own_words(one, settings) if "own_words" in rules else ()
            yield from for_review.missing_figure(trimmed, settings) if "missing_figure" in rules else ()


def _read(proposal: Proposal, settings: Settings) -> Proposal:
    """The answer with a reading for each column of the gold's that it does not have as it is."""
    gold, answer = proposal.gold, proposal.answer
    readings: list[Reading] = []
    kept: dict[int, int] = {}
    for column in gold.columns:
        if column.floating:
            continue
        same = next((one for one in answer.columns if column.bag.keys() <= one.bag.keys()), None)
        if same:
            kept[same.position] = column.position
        elif reading := _best_reading(column, answer, readings, settings):
            readings.append(reading)
    return with_readings(proposal, readings, kept) if readings else proposal


def _best_reading(gold: Column, answer: Result, earlier: list[Reading], settings: Settings) -> Reading | None:
    # A column that bears the gold's name is the one that the answer means.
    meant = {one for one in answer.columns if one.name.lower() == gold.name.lower()} or set(answer.columns)
    readers = [labels.readings, *(_READERS_OF_TEXT if any(str in one.types for one in meant) else ())]
    found = [one for reader in readers for one in reader(gold, answer, settings)]
    found = [one for one in found if one.use.rule in settings.rules and not meant.isdisjoint(one.sources)]
    if not found:
        return None
    taken = {source for one in earlier if one.use.rule != "split_columns" for source in one.sources}
    best = max(
        found,
        key=lambda one: (
            taken.isdisjoint(one.sources),
            one.shared,
            not one.use.refusal,
            len(one.sources),
            likeness(one.sources[-1].name, gold.name),
        ),
    )
    unread = max(one.derived(closest_pair, gold, settings)[1] for one in meant)
    return best if best.shared > unread else None


def _without_added_rows(proposal: Proposal, settings: Settings) -> Proposal:
    gold, answer = proposal.gold, proposal.answer
    if (
        len(answer) <= len(gold)
        or len(gold.columns) < 2
        or not (any(map(_may_mark_a_row, answer.columns)) or "grouping" in answer.sql.lower())
        or not figures_of(gold)
    ):
        return proposal
    keys = key_pairs(gold, answer, settings)
    totals = total_rows.candidates(gold, answer, keys) if total_rows.RULE in settings.rules else []
    empty = empty_rows.candidates(gold, answer, keys) if empty_rows.RULE in settings.rules else []
    empty = sorted(set(empty).difference(totals))
    if not 0 < len(totals) + len(empty) < len(answer):
        return proposal
    rest = with_rows_aside(answer, totals + empty)
    proofs = [
        partial(form.proof, gold, rest, rows, settings)
        for form, rows in ((total_rows, totals), (empty_rows, empty))
        if rows
    ]
    return proposal._replace(answer=rest, proofs=(*proposal.proofs, *proofs))


def _may_mark_a_row(column: Column) -> bool:
    texts = (value for value in column.bag if isinstance(value, str))
    return (
        None in column.bag
        or 0 in column.bag
        or any(not text or names_a_total(text) or empty_rows.is_empty(text) for text in texts)
    )
