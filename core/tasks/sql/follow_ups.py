"""Splits a case with follow-ups into one case for each turn, and makes one ruling of theirs."""

from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from sqljury.core.domain.events import Ruling
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.verdict import Verdict
from sqljury.core.messages import Words, listed, msg
from sqljury.core.tasks.task import CaseAnswers


def split(waiting: CaseAnswers) -> Iterator[CaseAnswers]:
    if not waiting.case.then:
        yield waiting
        return
    for turn, case in enumerate(waiting.case.each_turn):
        answers = {model: answer.at(turn) for model, answer in waiting.answers.items()}
        failed = {model: sql for model, sql in waiting.failed.items() if waiting.failed_at.get(model, 0) == turn}
        yield CaseAnswers(case, waiting.rules, answers, failed)


def combined(turns: Sequence[Ruling]) -> Ruling:
    if len(turns) == 1:
        return turns[0]
    verdicts = {model: _verdict([one.verdicts[model] for one in turns]) for model in turns[0].verdicts}
    kept = []
    for turn, one in enumerate(turns):
        # A model that went wrong earlier was not on the way to this turn's gold, so its agreement shows nothing.
        groups = (tuple(m for m in group if m not in verdicts or verdicts[m].turn == turn) for group in one.groups)
        kept.append(replace(one, verdicts={}, groups=tuple(group for group in groups if len(group) > 1)))
    return Ruling(
        turns[0].case,
        verdicts,
        golds=tuple(chain.from_iterable(one.golds for one in turns)),
        gold_failure=next((one.gold_failure for one in turns if one.gold_failure), None),
        groups=tuple(chain.from_iterable(one.groups for one in kept)),
        turns=tuple(kept),
    )


def _verdict(turns: list[Verdict]) -> Verdict:
    """The verdict of the first of the worst turns, with what holds only if it holds of every turn."""
    turn = min(range(len(turns)), key=lambda number: _rank(turns[number]))
    decisive = turns[turn]
    scores = {name: [one.metrics.get(name) for one in turns] for name in decisive.metrics}
    return replace(
        decisive,
        reason=_reason(turns, turn),
        ex=all(one.ex for one in turns),
        rules=tuple(dict.fromkeys(rule for one in turns for rule in one.rules)),
        flags=tuple(_of_turn(n, flag) for n, one in enumerate(turns) for flag in one.flags),
        metrics={name: None if None in each else min(value or 0 for value in each) for name, each in scores.items()},
        metric_notes=tuple(_of_turn(n, note) for n, one in enumerate(turns) for note in one.metric_notes),
        turns=tuple(turns),
        turn=turn,
    )


def _rank(verdict: Verdict) -> tuple[bool, ...]:
    """Sorts the worst first. A failure comes before a need of review, so that accepting never passes a wrong turn."""
    is_open = verdict.outcome in (Outcome.NEEDS_REVIEW, Outcome.PASS)
    if not verdict.custom_ex:
        return verdict.outcome.judged, is_open, False
    return True, True, True, verdict.ex, not verdict.flags, verdict.result is None


def _reason(turns: list[Verdict], turn: int) -> Words:
    if all(one.ex for one in turns):
        return msg("each of the {count} turns is right", count=len(turns))
    reason = _of_turn(turn, turns[turn].reason)
    undecided = [str(n) for n, one in enumerate(turns, 1) if one.outcome is Outcome.NEEDS_REVIEW]
    if turns[turn].outcome is Outcome.NEEDS_REVIEW and len(undecided) > 1:
        return msg("turns {turns} need review; {reason}", turns=listed(undecided, 12), reason=reason)
    return reason


def _of_turn(turn: int, words: Words) -> Words:
    return msg("turn {turn}: {reason}", turn=turn + 1, reason=words)
