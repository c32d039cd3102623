"""Each model's scores, outcomes, cost and latency."""

import math
import statistics
from collections.abc import Iterator

from sqljury.core.domain.cells import counted
from sqljury.core.domain.model import Usage
from sqljury.core.domain.outcome import Outcome
from sqljury.core.messages import listed
from sqljury.sessions.doubts import dissenters, gold_doubt
from sqljury.sessions.scores.blocks import Bars, Block, Figure, Heading, Note, Table, Terms, count, model_name
from sqljury.sessions.scores.breakdowns import awaiting_review, bar
from sqljury.sessions.scores.differences import headline, pairs
from sqljury.sessions.scores.tally import Measure, Scores, Tally, metric_mean, ranks
from sqljury.sessions.wording import ENDINGS, HELD_BACK, judge_warning


def models_page(scores: Scores) -> Iterator[Block]:
    yield from unfinished(scores)
    yield score_table(scores)
    yield from remarks(scores)
    yield Heading("Outcomes")
    yield _outcome_table(scores)
    if scores.state.calls_models:
        yield Heading("Cost and latency")
        yield cost_table(scores)
    if scores.state.plan.metrics:
        yield Heading("Other metrics")
        yield metric_table(scores)
    if scores.has.ranks:
        rows = set(scores.rows)
        bars = [bar(scores, model, rows) for model in scores.models]
        yield Heading("Overall")
        yield Bars([(Figure(f"All {counted(len(rows), 'question')}"), bars)])


def _score(found: Tally, measure: Measure) -> Figure:
    share, model = found.share(measure), ("model", found.model)
    cases: Terms = (model, ("is", "pass")) if share.passes else ()
    if measure is Measure.REVIEWED:
        cases = (model, ("passes_reviewed", found.model)) if found.overrides else ()
    elif measure is Measure.EX and cases:
        cases += (("-is", "lenient"),)
    return Figure(share.as_percent, cases, "strong")


def score_table(scores: Scores) -> Table:
    places = ranks(scores.state, scores.tallies, strict=scores.measure is Measure.EX)
    first, *others = sorted(scores.measures, key=lambda measure: measure is not scores.measure)
    tallies, columns = scores.tallies, list[tuple[str, list[Figure]]]()
    columns.append(("model", [model_name(found.model) for found in tallies]))
    if scores.has.ranks:
        columns.append(("rank", [Figure(str(places.get(found.model, "–")), tone="faint") for found in tallies]))
    for measure in (first, *others):
        name = "reviewed" if measure is Measure.REVIEWED else scores.name_of(measure)
        columns.append((name, [_score(found, measure) for found in tallies]))
        if measure is first:
            columns.append(("passed", [Figure(found.share(scores.measure).as_count) for found in tallies]))
        if scores.has.ranks:
            columns.append(("95% CI", [Figure(found.share(measure).as_interval, tone="faint") for found in tallies]))
    if any(found.undecided for found in tallies):
        cells = [count(len(t.undecided), ("model", t.model), ("is", "undecided"), tone="review") for t in tallies]
        columns.append(("to review", cells))
    if any(found.unjudged for found in tallies):
        cells = [count(found.unjudged, ("model", found.model), ("is", "unjudged"), tone="warning") for found in tallies]
        columns.append(("not judged", cells))
    return Table([name for name, _ in columns], [[cells[n] for _, cells in columns] for n in range(len(tallies))])


def unfinished(scores: Scores) -> Iterator[Note]:
    """Warns of answers with no verdict yet. It stands above the scores, since those need not be like the others."""
    if waiting := sum(found.waiting for found in scores.tallies):
        yield Note(f"The run is not finished: no verdict yet for {counted(waiting, 'answer')}.", "warning")


def remarks(scores: Scores, session: str = "SESSION") -> Iterator[Note]:
    if warning := judge_warning(scores.state, session):
        yield Note(warning, "warning")
    yield from awaiting_review(scores)
    if scores.has.ranks and (compared := pairs(scores)):
        yield Note(headline(compared))
    reached = [found for found in scores.tallies if found.judged and scores.has.ranks]
    if len(reached) > 1 and not scores.ranked:
        yield Note("No question was judged for every model, so they are not ranked.", "warning")
    elif len(reached) > 1 and (common := scores.ranked[0].judged) < len(scores.rows):
        strict = scores.measure is Measure.EX
        order = ", ".join(f"{found.model} {found.ex if strict else found.custom_ex}" for found in scores.ranked)
        yield Note(f"Ranked on the {counted(common, 'question')} judged for every model: {order}.")
    if overrides := sum(found.overrides for found in scores.tallies):
        text = f"The reviewed score counts {counted(overrides, 'override')} by a person. The ranks do not."
        yield Note(text, cases=(("is", "overridden"),))
    broken, outvoted = list[str](), list[str]()
    for row in scores.rows:
        if gold_doubt(scores.state, row):
            (outvoted if dissenters(scores.state, row) else broken).append(row.case.id)
    for ids, why in ((broken, "it does not run"), (outvoted, "most models agree with each other against it")):
        if ids:
            yield Note(f"Check the gold of {listed(ids, 8)}: {why}.", "warning", (("is", "doubted"),))


def metric_table(scores: Scores) -> Table:
    names = scores.state.plan.metrics
    rows = []
    for model in scores.models:
        means = (metric_mean(scores.rows, model, name) for name in names)
        rows.append([model_name(model), *(Figure("–" if mean is None else f"{mean:.1f}") for mean in means)])
    return Table(["model", *names], rows)


def _outcome_table(scores: Scores) -> Table:
    outcomes = {outcome.value: outcome.value for outcome in Outcome} | {HELD_BACK: Outcome.UNREACHABLE.value}
    seen = [ending for ending in ENDINGS if any(found.endings[ending] for found in scores.tallies)]
    rows = [
        [model_name(t.model), *(count(t.endings[e], ("model", t.model), ("outcome", outcomes[e])) for e in seen)]
        for t in scores.tallies
    ]
    return Table(["model", *(ENDINGS[ending] for ending in seen)], rows)


def cost_table(scores: Scores) -> Table:
    rows = []
    for model in scores.models:
        used = [answer.usage for row in scores.rows if (answer := row.answers.get(model)) and not answer.fault]
        rows.append([model_name(model), *map(Figure, _spending(used))])
    return Table(["model", "cost", "latency", "slowest 5%", "tokens in", "tokens out"], rows)


def _spending(used: list[Usage]) -> Iterator[str]:
    yield _total([usage.cost for usage in used], "${:,.4f}")
    if seconds := sorted([usage.seconds for usage in used if usage.seconds is not None]):
        yield f"{statistics.median(seconds):.2f} s"
        yield f"{seconds[math.ceil(0.95 * len(seconds)) - 1]:.2f} s"
    else:
        yield from ["unknown" if used else "–"] * 2
    yield _total([usage.input_tokens for usage in used], "{:,}")
    yield _total([usage.output_tokens for usage in used], "{:,}")


def _total(values: list[float | None], form: str) -> str:
    known = [value for value in values if value is not None]
    if not known:
        return "unknown" if values else "–"
    return ("" if len(known) == len(values) else "≥ ") + form.format(sum(known))
