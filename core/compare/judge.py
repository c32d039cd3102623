"""Gives the verdict on an answer that ran, against the golds of its case."""

from collections.abc import Sequence

from msgspec.structs import replace

from sqljury.core.collector import collector_paused
from sqljury.core.compare.align import align, pair_columns
from sqljury.core.compare.difference import difference
from sqljury.core.compare.flags import flags
from sqljury.core.compare.links import Links
from sqljury.core.compare.result import Result
from sqljury.core.compare.rule import Match
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.steps import pairings_of, sentence, steps
from sqljury.core.compare.trial import Trial
from sqljury.core.domain.cells import listed
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.rule_names import RULE_NAMES
from sqljury.core.domain.verdict import Verdict

_EVERY_RULE = frozenset(RULE_NAMES)


def passes_ex(gold: Result, answer: Result, settings: Settings) -> bool:
    if len(gold) != len(answer) or len(gold.table.columns) != len(answer.table.columns):
        return False
    return gold.has_rows_in_order_of(answer) or (gold.has_rows_of(answer) and not settings.order_counts(gold))


def passes(golds: Sequence[Result], answer: Result, settings: Settings) -> bool:
    """Custom EX alone, for searches that need no explanation."""
    return any(
        passes_ex(gold, answer, settings) or Trial(gold, answer, settings).match(settings.rules) for gold in golds
    )


@collector_paused()
def judge(golds: Sequence[Result], answer: Result, settings: Settings) -> Verdict:
    for index, gold in enumerate(golds):
        if passes_ex(gold, answer, settings):
            doubts = tuple(flags(gold, Links(gold, answer, settings.synonyms)))
            return Verdict(Outcome.PASS, "the results are equal", ex=True, flags=doubts, gold=index)
    trials = [Trial(gold, answer, settings) for gold in golds]
    verdicts = [_lenient(trial, index) for index, trial in enumerate(trials)]
    best = min(verdicts, key=lambda verdict: (not verdict.custom_ex, len(verdict.rules), not verdict.refusals))
    return replace(best, beyond_rules=all(verdict.beyond_rules for verdict in verdicts))


def _lenient(trial: Trial, index: int) -> Verdict:
    rules = trial.settings.rules
    # Most wrong answers fail even with every rule on and every guard off, so one search settles them.
    near = trial.match(_EVERY_RULE, unguarded=True)
    match = near if near is None or (near.rules <= rules and not near.refused) else trial.match(rules)
    if match is None:
        return _failure(trial, near, index)
    match = trial.smallest(match)
    pairings = pairings_of(match, trial.links)
    return Verdict(
        Outcome.PASS,
        sentence(match.uses),
        rules=tuple(name for name in RULE_NAMES if name in match.rules),
        steps=steps(match, pairings),
        pairings=pairings,
        flags=(*flags(trial.gold, None), *trial.doubts(match)),
        gold=index,
    )


def _failure(trial: Trial, near: Match | None, index: int) -> Verdict:
    gold, answer, settings = trial.gold, trial.answer, trial.settings
    refused = near.refused if near else []
    off = [name for name in RULE_NAMES if name in near.rules - settings.rules] if near else []
    # With a rule off as well, no one guard is what stopped it.
    if near and refused and not off:
        misnamed = refused[0].rule == "column_order"
        return Verdict(
            Outcome.WRONG_RESULT,
            refused[0].refusal,
            pairings=tuple(pair_columns(gold, answer, settings)) if misnamed else pairings_of(near, trial.links),
            refusals=tuple(f"{use.rule}: {use.refusal}" for use in refused),
            gold=index,
        )
    alignment = align(gold, answer, settings._replace(rules=settings.rules - {use.rule for use in refused}))
    reason = difference(alignment, settings.order_counts(gold))
    if near and off and not refused:
        reason = reason or sentence([use for use in near.uses if use.rule in off])
        reason += f"; {listed(off)} would forgive this, but {'is' if len(off) == 1 else 'are'} off"
    reason = reason or "the values agree column by column, but not as whole rows"
    return Verdict(
        Outcome.WRONG_RESULT, reason, pairings=tuple(alignment.pairings), gold=index, beyond_rules=near is None
    )
