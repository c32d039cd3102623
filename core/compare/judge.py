"""Gives the verdict on an answer that ran, against the golds of its case."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from sqljury.core.compare.align import align
from sqljury.core.compare.asked_columns import AskedColumns
from sqljury.core.compare.column_pair import named
from sqljury.core.compare.explain_failure import difference
from sqljury.core.compare.explain_pass import pairings_of, sentence, steps
from sqljury.core.compare.forms.reshaped import Reshaped, view_of
from sqljury.core.compare.forms.search import Attempt, best_attempt, passes_in_a_form
from sqljury.core.compare.matcher import Matcher
from sqljury.core.compare.result import Result
from sqljury.core.compare.rows.ties import cut_tie
from sqljury.core.compare.rule import Match
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.names import FORM_NAMES, RULE_NAMES
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.verdict import Pairing, Verdict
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
    if gold and asked and any(asked.misnamed(n, n) is not None for n in range(width)):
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
        passes_ex(gold, answer, settings)
        or Matcher(gold, answer, settings).match(settings.rules)
        or passes_in_a_form(gold, answer, settings)
        for gold in golds
    )


@gc_paused()
def judge(golds: Sequence[Result], answer: Result, settings: Settings) -> Verdict:
    golds = [gold.read_beside(answer) for gold in golds]
    for index, gold in enumerate(golds):
        if passes_ex(gold, answer, settings):
            doubts = tuple(flags(gold, AskedColumns(gold, answer, settings) if len(gold.columns) > 1 else None))
            return Verdict(Outcome.PASS, _EQUAL, ex=True, flags=doubts, gold=index)
    verdicts = [_with_rules(Matcher(gold, answer, settings), index) for index, gold in enumerate(golds)]
    best = min(
        verdicts,
        key=lambda verdict: (
            not verdict.custom_ex,
            verdict.outcome is Outcome.WRONG_RESULT,
            len(verdict.rules),
            not verdict.refusals,
        ),
    )
    return replace(best, beyond_rules=all(verdict.beyond_rules for verdict in verdicts))


def _with_rules(matcher: Matcher, index: int) -> Verdict:
    gold, answer, settings = matcher.gold, matcher.answer, matcher.settings
    rules = settings.rules
    # Most wrong answers fail even with every rule on and every guard off, so one search settles them.
    near = matcher.match(_EVERY_RULE, unguarded=True)
    match = near if near is None or (near.rules <= rules and not near.refused) else matcher.match(rules)
    if match:
        return _pass(matcher, matcher.smallest(match), index)
    attempt = best_attempt(gold, answer, settings)
    if attempt and (attempt.passes or not near or (attempt.match and not near.needs_review)):
        verdict = _in_a_form(attempt, index)
    else:
        verdict = _failure(matcher, near, index)
    if verdict.outcome is Outcome.WRONG_RESULT and not rules >= FORM_NAMES:
        verdict = _with_forms_off(verdict, best_attempt(gold, answer, settings._replace(rules=_EVERY_RULE)), rules)
    return verdict


def _pass(matcher: Matcher, match: Match, index: int) -> Verdict:
    pairings = pairings_of(match, matcher.asked)
    return Verdict(
        Outcome.PASS,
        sentence(match.uses, matcher.answer),
        rules=_in_order(match.rules),
        steps=steps(match, pairings),
        pairings=pairings,
        flags=(*flags(matcher.gold, None), *matcher.flags(match)),
        gold=index,
    )


def _in_order(rules: frozenset[str]) -> tuple[str, ...]:
    return tuple(name for name in RULE_NAMES if name in rules)


def _in_a_form(attempt: Attempt, index: int) -> Verdict:
    """The verdict on a plainer view of the answer, with its columns numbered as the two queries gave them."""
    matcher, match = attempt.matcher, attempt.match
    verdict = _pass(matcher, match, index) if match and attempt.passes else _failure(matcher, match, index)
    golds, view = view_of(matcher.gold).columns, view_of(matcher.answer)

    def as_given(pairing: Pairing) -> Pairing:
        return Pairing(golds[pairing.gold].sources[0], view.columns[pairing.answer].sources[0], pairing.by)

    pairings = tuple(map(as_given, verdict.pairings))
    view = replace(
        view, paired=tuple((new.gold, old.answer) for new, old in zip(pairings, verdict.pairings, strict=True))
    )
    if match and verdict.outcome is Outcome.WRONG_RESULT:
        view = replace(view, set_aside=())  # rows that were refused are extra
    return replace(
        verdict,
        pairings=pairings,
        steps=tuple(replace(step, pairing=step.pairing and as_given(step.pairing)) for step in verdict.steps),
        view=view if isinstance(matcher.answer, Reshaped) else None,
        order_only=match is not None and {use.rule for use in match.refused} == {"row_order"},
    )


def _with_forms_off(verdict: Verdict, attempt: Attempt | None, rules: frozenset[str]) -> Verdict:
    """The wrong result, with a word on the forms that are off and would change it."""
    if not attempt or not attempt.match or not (attempt.passes or attempt.needs_review):
        return verdict
    off = _in_order(attempt.match.rules & (FORM_NAMES - rules)) if attempt.passes else ()
    return replace(
        verdict, reason=joined(SEMICOLON, [verdict.reason, _would_forgive(off) if off else ""]), beyond_rules=False
    )


def _would_forgive(off: Sequence[str]) -> Words:
    return plural(
        len(off), "{rules} would forgive this, but is off", "{rules} would forgive this, but are off", rules=listed(off)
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
        if near.needs_review:
            reason = joined(SEMICOLON, dict.fromkeys(use.refusal for use in refused))
        return Verdict(
            Outcome.NEEDS_REVIEW if near.needs_review else Outcome.WRONG_RESULT,
            reason,
            rules=_in_order(near.rules) if near.needs_review else (),
            pairings=pairings,
            refusals=tuple(joined(": ", [use.rule, use.refusal]) for use in refused),
            refused_by=tuple(use.rule for use in refused),
            gold=index,
        )
    alignment = align(gold, answer, settings._replace(rules=settings.rules - {use.rule for use in refused}))
    reason = difference(alignment, settings.order_counts(gold))
    if near and off and not refused:
        reason = reason or sentence([use for use in near.uses if use.rule in off], answer)
        reason = joined(SEMICOLON, [reason, _would_forgive(off)])
    reason = reason or msg("the values agree column by column, but not as whole rows")
    return Verdict(
        Outcome.WRONG_RESULT, reason, pairings=tuple(alignment.pairings), gold=index, beyond_rules=near is None
    )
