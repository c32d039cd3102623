"""Each model's scores, outcomes, cost and latency."""

import math
import statistics
from collections.abc import Iterator

from sqljury.core.domain.events import Part
from sqljury.core.domain.model import Usage
from sqljury.core.domain.outcome import Outcome
from sqljury.core.messages import COMMA, Words, joined, listed, msg, plural
from sqljury.sessions.doubts import dissenters, gold_doubt
from sqljury.sessions.scores.blocks import Bars, Block, Figure, Heading, Note, Table, Terms, count, model_name
from sqljury.sessions.scores.breakdowns import awaiting_review, bar
from sqljury.sessions.scores.chance import Share, method
from sqljury.sessions.scores.differences import headlines, pairs
from sqljury.sessions.scores.plots import cost_plot
from sqljury.sessions.scores.remarks import remarks_on
from sqljury.sessions.scores.samples import sample_blocks
from sqljury.sessions.scores.tally import Measure, Scores, Tally, metric_mean, ranks
from sqljury.sessions.scores.variants import contrasts, variant_headlines
from sqljury.sessions.wording import ENDINGS, HELD_BACK, judge_warning


def models_page(scores: Scores) -> Iterator[Block]:
    yield from unfinished(scores)
    yield score_chart(scores) if scores.has.ranks else score_table(scores)
    yield from remarks(scores)
    if scores.has.ranks:
        yield Heading(msg("In detail"))
        yield score_table(scores)
        yield from leads(scores)
    yield from sample_blocks(scores)
    yield Heading(msg("Outcomes"))
    yield _outcome_table(scores)
    if scores.state.plan.metrics:
        yield Heading(msg("Other metrics"))
        yield metric_table(scores)


def cost_page(scores: Scores) -> Iterator[Block]:
    if scores.has.ranks:
        yield from cost_plot(scores)
    yield Heading(msg("Cost and latency"))
    yield cost_table(scores)


def score_chart(scores: Scores) -> Bars:
    rows = set(scores.rows)
    title = plural(len(rows), "{count} question", "{count} questions")
    return Bars([(Figure(title), [bar(scores, model, rows) for model in scores.models])])


def leads(scores: Scores) -> Iterator[Note]:
    """Says whether the leader's lead is real, or what each variant changed, and by which test."""
    if scores.state.plan.is_varied:
        yield from variant_headlines(contrasts(scores))
        if len(scores.state.plan.profiles) > 1:
            yield Note(msg("Models are ranked within each variant."), "faint")
    elif found := pairs(scores):
        yield from map(Note, headlines(scores.state, found))
        if found[0].wins:
            yield Note(method(found[0].p, len(found)), "faint")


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
    tallies, columns = scores.tallies, list[tuple[Words, list[Figure]]]()
    columns.append((msg("model"), [model_name(found.model) for found in tallies]))
    is_varied = scores.state.plan.is_varied
    if scores.has.ranks and (places or not is_varied):
        columns.append((msg("rank"), [Figure(str(places.get(found.model, "–")), tone="faint") for found in tallies]))
    for measure in (first, *others):
        columns.append((scores.name_of(measure), [_score(found, measure) for found in tallies]))
        if measure is first:
            columns.append((msg("passed"), [Figure(found.share(scores.measure).as_count) for found in tallies]))
        if scores.has.ranks:
            columns.append(
                (msg("95% interval"), [Figure(found.share(measure).as_interval, tone="faint") for found in tallies])
            )
    if any(found.undecided for found in tallies):
        cells = [count(len(t.undecided), ("model", t.model), ("is", "undecided"), tone="review") for t in tallies]
        columns.append((msg("to review"), cells))
    if any(found.unjudged for found in tallies):
        cells = [count(found.unjudged, ("model", found.model), ("is", "unjudged"), tone="warning") for found in tallies]
        columns.append((msg("not judged"), cells))
    return Table([name for name, _ in columns], [[cells[n] for _, cells in columns] for n in range(len(tallies))])


def unfinished(scores: Scores) -> Iterator[Note]:
    """Warns of answers with no verdict yet. It stands above the scores, since those need not be like the others."""
    if waiting := sum(found.waiting for found in scores.tallies):
        text = plural(
            waiting,
            "The run is not finished: no verdict yet for {count} answer.",
            "The run is not finished: no verdict yet for {count} answers.",
        )
        yield Note(text, "warning")


def remarks(scores: Scores, session: str = "SESSION") -> Iterator[Note]:
    if warning := judge_warning(scores.state, session):
        yield Note(warning, "warning")
    for remark in remarks_on(scores.state):
        yield from (Note(sentence, "warning") for sentence in remark.sentences)
    yield from awaiting_review(scores)
    if part := scores.state.plan.part:
        yield Note(_part_note(part, len(scores.state.plan.suite.cases)), "warning")
    if reused := sum(bool(answer.reused) for row in scores.rows for answer in row.answers.values()):
        said = plural(
            reused,
            "{count} reply was reused, and judged afresh. Its cost and latency are those of the run that asked.",
            "{count} replies were reused, and judged afresh. Their cost and latency are those of the run that asked.",
        )
        yield Note(said, cases=(("is", "reused"),))
    reached = [found for found in scores.tallies if found.judged and scores.has.ranks]
    if len(reached) > 1 and not scores.ranked:
        yield Note(msg("No question was judged for every model, so they are not ranked."), "warning")
    elif len(reached) > 1 and (common := scores.ranked[0].judged) < len(scores.rows):
        strict = scores.measure is Measure.EX
        ranked = plural(
            common,
            "Ranked on the {count} question judged for every model: {order}.",
            "Ranked on the {count} questions judged for every model: {order}.",
            order=joined(COMMA, [f"{t.model} {t.ex if strict else t.custom_ex}" for t in scores.ranked]),
        )
        yield Note(ranked)
    if overrides := sum(found.overrides for found in scores.tallies):
        text = plural(
            overrides,
            "The reviewed score counts {count} override by a person. The ranks do not.",
            "The reviewed score counts {count} overrides by a person. The ranks do not.",
        )
        if kept := sum(row.reviews[model].passed is not None for row in scores.rows for model in row.from_suite):
            text = msg("{overrides} The suite kept {kept} of them from earlier runs.", overrides=text, kept=f"{kept:,}")
        yield Note(text, cases=(("is", "overridden"),))
    yield from _doubted_golds(scores)


def _doubted_golds(scores: Scores) -> Iterator[Note]:
    broken, outvoted, cases = list[str](), list[str](), (("is", "doubted"),)
    for row in scores.rows:
        if gold_doubt(scores.state, row):
            (outvoted if dissenters(scores.state, row) else broken).append(row.case.id)
    if broken:
        yield Note(msg("Check the gold of {ids}: it does not run.", ids=listed(broken, 8)), "warning", cases)
    if outvoted:
        text = msg("Check the gold of {ids}: most models agree with each other against it.", ids=listed(outvoted, 8))
        yield Note(text, "warning", cases)


def _part_note(part: Part, taken: int) -> Words:
    sizes = {"taken": f"{taken:,}", "all": f"{taken + len(part.left_out):,}"}
    flags = " ".join([*(f"--tag {tag}" for tag in part.tags), *([f"--limit {part.limit}"] if part.limit else [])])
    if flags:
        return msg(
            "These scores are of a part of the suite: {taken} of {all} questions ({flags}).", flags=flags, **sizes
        )
    return msg("These scores are of a part of the suite: {taken} of {all} questions.", **sizes)


def metric_table(scores: Scores) -> Table:
    names = scores.state.plan.metrics
    rows = []
    for model in scores.models:
        means = (metric_mean(scores.rows, model, name) for name in names)
        rows.append([model_name(model), *(Figure("–" if mean is None else f"{mean:.1f}") for mean in means)])
    return Table([msg("model"), *names], rows)


def _outcome_table(scores: Scores) -> Table:
    outcomes = {outcome.value: outcome.value for outcome in Outcome} | {HELD_BACK: Outcome.UNREACHABLE.value}
    seen = [ending for ending in ENDINGS if any(found.endings[ending] for found in scores.tallies)]
    rows = [
        [model_name(t.model), *(count(t.endings[e], ("model", t.model), ("outcome", outcomes[e])) for e in seen)]
        for t in scores.tallies
    ]
    return Table([msg("model"), *(ENDINGS[ending] for ending in seen)], rows)


def cost_table(scores: Scores) -> Table:
    """What the answers took, whenever they were asked. With reused ones, it adds what this run paid."""
    answers = {m: [a for row in scores.rows if (a := row.answers.get(m)) and not a.fault] for m in scores.models}
    head: list[Words] = [
        msg("model"),
        msg("cost"),
        msg("latency"),
        msg("slowest 5%"),
        msg("tokens in"),
        msg("tokens out"),
    ]
    rows = [[model_name(m), *map(Figure, _spending([a.usage for a in own]))] for m, own in answers.items()]
    if any(answer.usage.cached_tokens for own in answers.values() for answer in own):
        head.append(msg("cached"))
        for row, own in zip(rows, answers.values(), strict=True):
            cached = Share(sum(a.usage.cached_tokens or 0 for a in own), sum(a.usage.input_tokens or 0 for a in own))
            row.append(Figure(cached.as_whole_percent))
    if any(answer.reused for own in answers.values() for answer in own):
        head.insert(2, msg("paid now"))
        for row, own in zip(rows, answers.values(), strict=True):
            paid = [answer.usage.cost for answer in own if not answer.reused]
            row.insert(2, Figure(_total(paid or [0.0], "${:,.4f}")))
    return Table(head, rows)


def _spending(used: list[Usage]) -> Iterator[Words]:
    yield _total([usage.cost for usage in used], "${:,.4f}")
    if seconds := sorted([usage.seconds for usage in used if usage.seconds is not None]):
        yield msg("{seconds} s", seconds=f"{statistics.median(seconds):.2f}")
        yield msg("{seconds} s", seconds=f"{seconds[math.ceil(0.95 * len(seconds)) - 1]:.2f}")
    else:
        yield from [msg("unknown") if used else "–"] * 2
    yield _total([usage.input_tokens for usage in used], "{:,}")
    yield _total([usage.output_tokens for usage in used], "{:,}")


def _total(values: list[float | None], form: str) -> Words:
    known = [value for value in values if value is not None]
    if not known:
        return msg("unknown") if values else "–"
    return ("" if len(known) == len(values) else "≥ ") + form.format(sum(known))
