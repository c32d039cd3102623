"""What several answers to each question come to: pass@k, and the majority vote by result."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import comb
from statistics import fmean
from typing import NamedTuple

from sqljury.core.domain.verdict import Verdict
from sqljury.core.messages import Words, msg, plural
from sqljury.sessions.scores.blocks import Block, Figure, Heading, Note, Table, count
from sqljury.sessions.scores.chance import Share, percent_text
from sqljury.sessions.scores.tally import Measure, Scores
from sqljury.sessions.state import GridRow

_USUAL_KS = (1, 2, 5, 10)


class Sample(NamedTuple):
    passed: bool
    ballot: tuple[tuple[str, ...], ...]  # for each turn; empty if it has no vote
    lacks_ballot: bool = False  # it has a result, but was judged by a release that took no votes


class Vote(NamedTuple):
    passed: bool
    is_tied: bool = False  # between a result that passes and one that does not


class Sampled(NamedTuple):
    """One model's figures, over its repeats and their samples."""

    runs: Sequence[str]
    fewest: int  # judged answers to one question
    pass_at: dict[int, float]  # in percent, for k up to the most answers to one question
    vote: Share | None  # None where there are no results to vote on
    ties: int


def pass_at(k: int, samples: int, passes: int) -> float:
    """The chance that any of k answers drawn from these passes (Chen et al., 2021), or any at all if they are fewer."""
    k = min(k, samples)
    return 1 - comb(samples - passes, k) / comb(samples, k)


def vote(samples: Sequence[Sample]) -> Vote:
    """The commonest result wins, and then its commonest order of rows. Every answer that is left must pass."""
    if len(samples) == 1:
        return Vote(samples[0].passed)
    leading = _commonest([one for one in samples if one.ballot], 0)
    passes = {one.passed for group in leading for alike in _commonest(group, 1) for one in alike}
    return Vote(passes == {True}, len(passes) > 1)


def _commonest(samples: Sequence[Sample], part: int) -> list[list[Sample]]:
    groups: dict[tuple[str, ...], list[Sample]] = defaultdict(list)
    for one in samples:
        groups[tuple(turn[part] for turn in one.ballot)].append(one)
    most = max(map(len, groups.values()), default=0)
    return [group for group in groups.values() if len(group) == most]


def sampled(scores: Scores) -> dict[str, Sampled]:
    """The figures of each model that has several judged answers to some question."""
    found = {}
    for model, runs in scores.state.runs.items() if scores.has.ranks else ():
        if len(runs) == 1 and not any(model in row.answers and row.answers[model].samples for row in scores.rows):
            continue
        each = ([one for run in runs for one in _samples(row, run, scores.measure)] for row in scores.rows)
        questions = list(filter(None, each))
        counts = [(len(samples), sum(one.passed for one in samples)) for samples in questions]
        if not counts or (most := max(counts)[0]) < 2:
            continue
        chances = {k: 100 * fmean(pass_at(k, *pair) for pair in counts) for k in range(1, most + 1)}
        is_unknown = any(one.lacks_ballot for samples in questions if len(samples) > 1 for one in samples)
        votes = list(map(vote, questions)) if scores.has.golds and not is_unknown else []
        won = Share(sum(one.passed for one in votes), len(votes)) if votes else None
        found[model] = Sampled(runs, min(counts)[0], chances, won, sum(one.is_tied for one in votes))
    return found


def _samples(row: GridRow, run: str, measure: Measure) -> Iterator[Sample]:
    if (verdict := row.verdicts.get(run)) is None:
        return
    strict = measure is Measure.EX
    passed = row.reviewed_pass(run) if measure is Measure.REVIEWED else row.passed(run, strict=strict)
    if passed is not None:
        yield _sample(verdict, passed)
    yield from (_sample(one, one.ex if strict else one.custom_ex) for one in verdict.samples if one.outcome.judged)


def _sample(verdict: Verdict, passed: bool) -> Sample:
    turns = verdict.turns or (verdict,)
    ballot = tuple(turn.ballot for turn in turns)
    return Sample(passed, ballot if all(ballot) else (), any(turn.result and not turn.ballot for turn in turns))


def sample_blocks(scores: Scores) -> Iterator[Block]:
    if not (found := sampled(scores)):
        return
    mosts = {max(one.pass_at) for one in found.values()}
    ks = sorted(mosts.union(k for k in _USUAL_KS if k < max(mosts)))
    head: list[Words] = [msg("model"), msg("answers"), *(f"pass@{k}" for k in ks)]
    head += [msg("majority vote"), msg("ties")] if scores.has.golds else []
    yield Heading(msg("Several answers to each question: {score}", score=scores.name_of(scores.measure)))
    yield Table(head, [_row(model, one, ks)[: len(head)] for model, one in found.items()])
    yield Note(msg("pass@k is the chance that any of k answers passes, so it takes the gold to choose one."), "faint")
    if scores.has.golds:
        rule = msg("The vote takes the commonest result. Errors do not vote, and a tie with a wrong result fails.")
        yield Note(rule, "faint")
        if unknown := sum(one.vote is None for one in found.values()):
            said = plural(
                unknown,
                "{count} model was judged by a release that took no votes. Rescore the run to see its vote.",
                "{count} models were judged by a release that took no votes. Rescore the run to see their votes.",
            )
            yield Note(said, "warning")


def _row(model: str, one: Sampled, ks: Sequence[int]) -> list[Figure]:
    most = max(one.pass_at)
    return [
        Figure(model, tuple(("model", run) for run in one.runs)),
        Figure(str(most) if one.fewest == most else f"{one.fewest}–{most}"),
        *(Figure(percent_text(one.pass_at.get(k))) for k in ks),
        Figure(f"{one.vote.as_percent} ({one.vote.as_count})" if one.vote else "–", tone="strong"),
        count(one.ties),
    ]
