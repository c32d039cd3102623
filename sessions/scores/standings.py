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
from sqljury.sessions.scores.breakdowns import bar
from sqljury.sessions.scores.chance import Share
from sqljury.sessions.scores.differences import headline, pairs
from sqljury.sessions.scores.tally import Measure, Scores, Tally, metric_mean, ranks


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
    if not scores.has.ranks:
        return
    rows = set(scores.rows)
    yield Heading("Overall")
    yield Bars(
        [(Figure(f"All {counted(len(rows), 'question')}"), [bar(scores, model, rows) for model in scores.models])]
    )


def share_of(found: Tally, measure: Measure) -> Share:
    if measure is Measure.REVIEWED:
        return Share(found.reviewed, found.reviewed_of)
    return Share(found.ex if measure is Measure.EX else found.custom_ex, found.judged)


def _behind(model: str, measure: Measure) -> Terms:
    if measure is Measure.REVIEWED:
        return ("model", model), ("passes_reviewed", model)
    return ("model", model), ("is", "pass"), *[("-is", "lenient")] * (measure is Measure.EX)


def score_table(scores: Scores) -> Table:
    places = ranks(scores.state, scores.tallies, strict=scores.measure is Measure.EX)
    any_unjudged = any(found.unjudged for found in scores.tallies)
    head = ["model", "rank"]
    measures = sorted(scores.measures, key=lambda measure: measure is not scores.measure)
    for measure in measures:
        head += [scores.name_of(measure).removesuffix(" score"), "95% CI"]
    head.insert(3, "passed")
    rows = []
    for found in scores.tallies:
        model = found.model
        row = [model_name(model), Figure(str(places.get(model, "–")), tone="faint")]
        for measure in measures:
            share = share_of(found, measure)
            has_cases = found.overrides if measure is Measure.REVIEWED else share.passes
            cases = _behind(model, measure) if has_cases else ()
            row += [Figure(share.as_percent, cases, "strong"), Figure(share.as_interval, tone="faint")]
        row.insert(3, Figure(share_of(found, scores.measure).as_count))
        row += [count(found.unjudged, ("model", model), ("is", "unjudged"), tone="warning")] * any_unjudged
        rows.append(row)
    head += ["not judged"] * any_unjudged
    kept = [n for n, name in enumerate(head) if scores.has.ranks or name not in ("rank", "95% CI")]
    return Table([head[n] for n in kept], [[row[n] for n in kept] for row in rows])


def unfinished(scores: Scores) -> Iterator[Note]:
    """It stands above the scores, since the answers still waiting need not be like the others."""
    if waiting := sum(found.waiting for found in scores.tallies):
        yield Note(f"The run is not finished: no verdict yet for {counted(waiting, 'answer')}.", "warning")


def remarks(scores: Scores) -> Iterator[Note]:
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
    endings = {found.model: scores.endings(found) for found in scores.tallies}
    seen = sorted(set().union(*endings.values()), key=lambda ending: (list(Outcome).index(ending[0]), ending[1]))
    rows = [
        [model_name(model), *(count(own.get(e, 0), ("model", model), ("outcome", e[0].value)) for e in seen)]
        for model, own in endings.items()
    ]
    return Table(["model", *(label for _, label in seen)], rows)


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
