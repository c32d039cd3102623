"""Gives the verdict on an answer that ran, against the golds of its case."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from sqljury.core.compare.align import align
from sqljury.core.compare.asked_columns import AskedColumns
from sqljury.core.compare.column_pair import named
from sqljury.core.compare.explain_failure import difference
from sqljury.core.compare.explain_pass import pairings_of, sentence, steps
from sqljury.core.compare.matcher import Matcher
from sqljury.core.compare.result import Result
from sqljury.core.compare.rows.ties import cut_tie
from sqljury.core.compare.rule import Match
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.names import RULE_NAMES
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.verdict import Verdict
from sqljury.core.messages import SEMICOLON, Words, joined, listed, msg, plural
from sqljury.core.pause_gc import gc_paused

_EVERY_RULE = frozenset(RULE_NAMES)
_EQUAL = msg("the results are equal")


def flags(gold: Result, asked: AskedColumns | None) -> Iterator[Words]:
    """Why a pass against this gold proves little. `asked` is given when columns were paired by position alone."""
    width = len(gold.table.columns)
    if not gold:
        yield msg("both results are empty")
    elif gold.table.rows in ([(None,)], [(0,)]) and not isinstance(gold.table.rows[0][0], bool):
        yield msg("the result is a single {value}", value="NULL" if gold.table.rows[0][0] is None else 0)
    if gold and asked and width > 1 and any(asked.misnamed(n, n) is not None for n in range(width)):
        yield msg("the columns agree by position, but their names are swapped")
    if (ties := cut_tie(gold)) and ties.all_tie:
        yield msg("every row that the gold's LIMIT chose from ties")


def passes_ex(gold: Result, answer: Result, settings: Settings) -> bool:
    if len(gold) != len(answer) or len(gold.table.columns) != len(answer.table.columns):
        return False
    return gold.has_rows_in_order_of(answer) or (gold.has_rows_of(answer) and not settings.order_counts(gold))


def passes(golds: Sequence[Result], answer: Result, settings: Settings) -> bool:
    """Whether the answer passes custom EX, for searches that need no explanation."""
    golds = [gold.read_beside(answer) for gold in golds]
    return any(
        passes_ex(gold, answer, settings) or Matcher(gold, answer, settings).match(settings.rules) for gold in golds
    )


@gc_paused()
def judge(golds: Sequence[Result], answer: Result, settings: Settings) -> Verdict:
    golds = [gold.read_beside(answer) for gold in golds]
    for index, gold in enumerate(golds):
        if passes_ex(gold, answer, settings):
            doubts = tuple(flags(gold, AskedColumns(gold, answer, settings)))
            return Verdict(Outcome.PASS, _EQUAL, ex=True, flags=doubts, gold=index)
    verdicts = [_with_rules(Matcher(gold, answer, settings), index) for index, gold in enumerate(golds)]
    best = min(
        verdicts,
        key=lambda verdict: (
            not verdict.custom_ex,
            len(verdict.rules),
            verdict.outcome is Outcome.WRONG_RESULT,
            not verdict.refusals,
        ),
    )
    return replace(best, beyond_rules=all(verdict.beyond_rules for verdict in verdicts))


def _with_rules(matcher: Matcher, index: int) -> Verdict:
    rules = matcher.settings.rules
    # Most wrong answers fail even with every rule on and every guard off, so one search settles them.
    near = matcher.match(_EVERY_RULE, unguarded=True)
    match = near if near is None or (near.rules <= rules and not near.refused) else matcher.match(rules)
    if match is None:
        return _failure(matcher, near, index)
    match = matcher.smallest(match)
    pairings = pairings_of(match, matcher.asked)
    return Verdict(
        Outcome.PASS,
        sentence(match.uses, matcher.answer),
        rules=tuple(name for name in RULE_NAMES if name in match.rules),
        steps=steps(match, pairings),
        pairings=pairings,
        flags=(*flags(matcher.gold, None), *matcher.flags(match)),
        gold=index,
    )


def _failure(matcher: Matcher, near: Match | None, index: int) -> Verdict:
    gold, answer, settings = matcher.gold, matcher.answer, matcher.settings
    refused = near.refused if near else []
    off = [name for name in RULE_NAMES if name in near.rules - settings.rules] if near else []
    # With a rule off as well, no one guard is what stopped it.
    if near and refused and not off:
        refused.sort(key=lambda use: use.needs_review)
        reason, pairings = refused[0].refusal, pairings_of(near, matcher.asked)
        if unasked := [one.answer for one in pairings if matcher.asked.objection(one.gold, one.answer)]:
            alignment = align(gold, answer, settings)
            pairings = tuple(alignment.pairings)
            if wrong := difference(alignment, ordered=False):
                beside = msg("the gold's values stand under {column}", column=named(answer.columns[unasked[0]]))
                reason = joined(SEMICOLON, [wrong, beside])
        return Verdict(
            Outcome.NEEDS_REVIEW if refused[0].needs_review else Outcome.WRONG_RESULT,
            reason,
            pairings=pairings,
            refusals=tuple(joined(": ", [use.rule, use.refusal]) for use in refused),
            refused_by=tuple(use.rule for use in refused),
            gold=index,
        )
    alignment = align(gold, answer, settings._replace(rules=settings.rules - {use.rule for use in refused}))
    reason = difference(alignment, settings.order_counts(gold))
    if near and off and not refused:
        reason = reason or sentence([use for use in near.uses if use.rule in off], answer)
        forgiving = plural(
            len(off),
            "{rules} would forgive this, but is off",
            "{rules} would forgive this, but are off",
            rules=listed(off),
        )
        reason = joined(SEMICOLON, [reason, forgiving])
    reason = reason or msg("the values agree column by column, but not as whole rows")
    return Verdict(
        Outcome.WRONG_RESULT, reason, pairings=tuple(alignment.pairings), gold=index, beyond_rules=near is None
    )
