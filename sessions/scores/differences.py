"""Whether scores really differ: between two models, and between the repeats of one."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from sqljury.core.messages import Words, joined, msg, plural
from sqljury.sessions.scores.blocks import Bars, Block, Figure, Heading, Note, Table, count, model_name
from sqljury.sessions.scores.breakdowns import awaiting_review, bar
from sqljury.sessions.scores.chance import LEVEL, Share, holm, p_text, paired_p
from sqljury.sessions.scores.remarks import remarks_on
from sqljury.sessions.scores.tally import Scores, rivals
from sqljury.sessions.state import State


class Pair(NamedTuple):
    ahead: str
    behind: str
    wins: int  # questions that only the one ahead passes
    losses: int
    common: int
    p: float  # allowing for the other pairs
    before_edits: Words = ""  # if it is a real lead only since golds or rules were edited: how it stood before

    @property
    def differs(self) -> bool:
        return self.p < LEVEL


def pairs(scores: Scores) -> list[Pair]:
    found = _tested(scores)
    if not any(pair.differs for pair in found) or not (state := scores.state.before_edits()):
        return found
    before = {frozenset(pair[:2]): pair for pair in _tested(Scores(state, scores.measure))}
    return [pair._replace(before_edits=_before(pair, before.get(frozenset(pair[:2])))) for pair in found]


def _before(pair: Pair, then: Pair | None) -> Words:
    if not pair.differs or (then and then.differs and then.ahead == pair.ahead):
        return ""
    if then is None:
        return msg("no question was judged for both")
    wins, losses = (then.wins, then.losses) if then.ahead == pair.ahead else (then.losses, then.wins)
    return plural(
        wins,
        "it won on {count} question and lost on {losses}",
        "it won on {count} questions and lost on {losses}",
        losses=f"{losses:,}",
    )


def _tested(scores: Scores) -> list[Pair]:
    found = []
    # A model's repeats would only multiply the comparisons.
    models = [model for model in scores.models if model in scores.state.runs]
    groups = ([model for model in models if model in group] for group in rivals(scores.state))
    for one, other in (pair for group in groups for pair in combinations(group, 2)):
        first, second = scores.results(one), scores.results(other)
        if common := len(first.judged & second.judged):
            wins = len((first.passed - second.passed) & second.judged)
            losses = len((second.passed - first.passed) & first.judged)
            names = (one, other) if wins >= losses else (other, one)
            found.append(Pair(*names, max(wins, losses), min(wins, losses), common, paired_p(wins, losses)))
    return [pair._replace(p=p) for pair, p in zip(found, holm([pair.p for pair in found]), strict=True)]


def headlines(state: State, found: list[Pair]) -> list[Words]:
    """Says whether the two leading models of each variant really differ."""
    leading = (next((pair for pair in found if pair.ahead in group), None) for group in rivals(state))
    return [_headline(pair) for pair in leading if pair]


def _headline(pair: Pair) -> Words:
    names = {"ahead": pair.ahead, "behind": pair.behind}
    if not pair.wins:
        return msg("{ahead} and {behind} pass the same questions.", **names)
    counts = plural(
        pair.wins,
        "it wins on {count} question and loses on {losses}",
        "it wins on {count} questions and loses on {losses}",
        losses=f"{pair.losses:,}",
    )
    if pair.before_edits:
        return msg(
            "{ahead} is better than {behind} only after the edits: {counts}. Before them, {before}.",
            counts=counts,
            before=pair.before_edits,
            **names,
        )
    if pair.differs:
        return msg("{ahead} is better than {behind}: {counts}.", counts=counts, **names)
    return msg("{ahead}'s lead over {behind} could be chance: {counts}.", counts=counts, **names)


def pairs_page(scores: Scores) -> Iterator[Block]:
    if not (found := pairs(scores)):
        yield Note(msg("It takes two models that were judged on the same questions."))
        return
    yield from (Note(text, "strong") for text in headlines(scores.state, found))
    yield from (Note(said, "warning") for remark in remarks_on(scores.state) for said in remark.sentences)
    yield from awaiting_review(scores)
    head = msg("model"), msg("lead in points"), msg("wins"), msg("losses"), msg("p-value"), msg("conclusion")
    for model in scores.models:
        if rows := [_row(scores, pair) for pair in found if pair.ahead == model]:
            yield Heading(msg("{model} against", model=model))
            yield Table(list(head), rows, ends_in_words=True)
    yield Heading(msg("How it is tested"))
    yield Note(msg("“Could be chance” does not mean that they are equal."), "faint")
    yield Note(msg("The test is McNemar's exact test, on the questions that only one of the two passes."), "faint")
    if len(found) > 1:
        holm_note = msg(
            "Among {among} comparisons some would differ by luck, so each p-value is raised for that (Holm).",
            among=len(found),
        )
        yield Note(holm_note, "faint")


def _row(scores: Scores, pair: Pair) -> list[Figure]:
    def alone(number: int, passing: str, failing: str) -> Figure:
        exact = [(f"passes{scores.measure.value}", passing), (f"fails{scores.measure.value}", failing)]
        return count(number, ("model", passing), ("model", failing), *exact)

    real = (
        Figure(msg("only after edits"), tone="warning")
        if pair.before_edits
        else Figure(msg("a real lead"), tone="good")
    )
    return [
        model_name(pair.behind),
        Figure(f"+{100 * (pair.wins - pair.losses) / pair.common:.1f}"),
        alone(pair.wins, pair.ahead, pair.behind),
        alone(pair.losses, pair.behind, pair.ahead),
        Figure(p_text(pair.p), tone="faint"),
        real if pair.differs else Figure(msg("could be chance")),
    ]


def repeats(state: State) -> dict[str, list[str]]:
    """The runs of each model that was run more than once."""
    return {model: names for model, names in state.runs.items() if len(names) > 1}


def stability_table(scores: Scores) -> Table:
    rows = []
    for model, runs in repeats(scores.state).items():
        results = [scores.results(run) for run in runs]
        common = set.intersection(*(found.judged for found in results))
        passed = [found.passed & common for found in results]
        always, ever = len(set.intersection(*passed)), len(set.union(*passed))
        sizes, shown = sorted(map(len, passed)), [("model", run) for run in runs]
        stable = Figure(Share(len(common) - ever + always, len(common)).as_percent, tone="strong")
        passing = count(always, *shown, *(("passes", run) for run in runs))
        varying = count(ever - always, *shown, ("varies", runs[0]), tone="warning")
        failing = count(len(common) - ever, *shown, *(("fails", run) for run in runs))
        worst, best = (Figure(Share(size, len(common)).as_percent) for size in (sizes[0], sizes[-1]))
        rows.append([Figure(model, tuple(shown)), stable, passing, varying, failing, worst, best])
    counts = msg("always pass"), msg("vary"), msg("never pass")
    return Table([msg("model"), msg("stable"), *counts, msg("worst run"), msg("best run")], rows)


def repeats_page(scores: Scores) -> Iterator[Block]:
    yield stability_table(scores)
    yield Note(msg("Of the questions judged in every run, the stable ones get the same verdict each time."), "faint")
    yield Heading(msg("Each run"))
    rows = set(scores.rows)
    runs = repeats(scores.state)
    sizes = {model: plural(len(runs[model]), "{count} run", "{count} runs") for model in runs}
    titles = {model: Figure(joined(" · ", [model, size])) for model, size in sizes.items()}
    yield Bars([(titles[model], [bar(scores, run, rows) for run in runs[model]]) for model in runs])
