"""What the figures rest on: the real models, what they were told, whose golds these are, and what weakens a score."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import PurePath
from urllib.parse import urlsplit

from sqljury.core.domain.context import Context
from sqljury.core.domain.events import JUDGE_VERSION
from sqljury.core.domain.model import Column, ModelKind
from sqljury.core.messages import COMMA, SEMICOLON, Words, joined, listed, msg, plural
from sqljury.sessions.doubts import gold_doubt
from sqljury.sessions.scores.remarks import flattery, tallies_before_edits
from sqljury.sessions.scores.tally import Measure, Scores
from sqljury.sessions.state import GridRow, State
from sqljury.suites.judgements import is_confirmed

_FEW_QUESTIONS = 30


def real_model(column: Column) -> Words:
    """What answered under this name. Of a path or a URL, only the file or the host is given."""
    profile = column.profile
    match profile.kind:
        case ModelKind.SCRIPTED:
            return msg("a script, not a real model")
        case ModelKind.PREDICTIONS:
            return msg("answers from the file {file}", file=PurePath(profile.model).name)
        case ModelKind.PYTHON:
            return msg("the function {function}", function=PurePath(profile.model).name)
        case _ if "://" in profile.model:
            return msg("the service at {host}", host=urlsplit(profile.model).hostname)
        case _:
            return "" if profile.model == column.name else profile.model


def setting(state: State) -> Iterator[tuple[Words, Words]]:
    """Yields each condition of the test under its label."""
    if not state.has.database:
        return
    plan = state.plan
    asked = [column for column in plan.columns if column.profile.kind is not ModelKind.PREDICTIONS]
    contexts = {column.context: _told(plan.contexts.get(column.context, plan.suite.context)) for column in asked}
    told = [msg("{name} ({parts})", name=name, parts=parts) if name else parts for name, parts in contexts.items()]
    yield msg("Context given to the models"), joined(SEMICOLON, told) or msg("unknown for answers made elsewhere")
    if prompts := list(dict.fromkeys(column.prompt for column in asked if column.prompt)):
        yield msg("Prompt"), listed(prompts)
    if exploring := list(dict.fromkeys(column.profile.name for column in asked if column.explores)):
        yield msg("Allowed to look at the data first"), listed(exploring)
    sources = [database.source for database in plan.databases.values()]
    yield msg("Time zone"), listed(list(dict.fromkeys(source.timezone for source in sources)))
    if days := list(dict.fromkeys(source.clock[:10] for source in sources if source.clock)):
        yield msg("Date taken as today"), listed(days)


def _told(context: Context) -> Words:
    parts = {
        msg("table layout"): True,
        msg("business notes"): context.notes,
        msg("descriptions"): context.descriptions or context.descriptions_by_database or context.dbt,
        msg("links between tables"): context.relationships,
        msg("metric definitions"): context.semantic,
        msg("sample values"): context.samples,
        msg("worked examples"): context.examples,
    }
    return joined(COMMA, [part for part, has in parts.items() if has])


def gold_origins(scores: Scores) -> Iterator[Words]:
    """Says who wrote the golds. A question with several counts under the one that a model had most to do with."""
    if not scores.has.golds or not scores.rows:
        return
    state, counts, authors = scores.state, Counter[str](), defaultdict[str, dict[str, None]](dict)
    for row in scores.rows:
        origin, models = _origin(state, row)
        counts[origin] += 1
        authors[origin] |= dict.fromkeys(models)
    drafters, adopted = (listed(list(authors[origin])) for origin in ("drafted", "adopted"))
    sentences = {
        "written": msg("Written in the suite: {number}", number=f"{counts['written']:,}"),
        "drafted": msg("Drafted by {models}: {number}", models=drafters, number=f"{counts['drafted']:,}"),
        "adopted": msg("Adopted from an answer of {models}: {number}", models=adopted, number=f"{counts['adopted']:,}"),
        "edited": msg("Edited by a person after the run: {number}", number=f"{counts['edited']:,}"),
    }
    yield from (sentence for origin, sentence in sentences.items() if counts[origin])
    if confirmed := sum(is_confirmed(row.case) for row in scores.rows):
        yield msg("Marked as confirmed by a person: {number}", number=f"{confirmed:,}")
    if doubted := sum(bool(gold_doubt(state, row)) for row in scores.rows):
        yield msg("In doubt, and still to be checked: {number}", number=f"{doubted:,}")


def _origin(state: State, row: GridRow) -> tuple[str, list[str]]:
    adopted, drafted, is_edited = list[str](), list[str](), False
    for turn in map(row.at, range(1 + len(row.case.then))):
        is_edited |= turn.case.golds != turn.original.golds
        for position, author in enumerate(state.gold_authors(turn)):
            # The first gold's author is its drafter, unless an answer has taken its place since the run.
            is_draft = position == 0 and turn.case.drafted_by and turn.case.drafted_by == turn.original.drafted_by
            (drafted if is_draft else adopted).extend(filter(None, [author]))
    if adopted or drafted:
        return ("adopted", adopted) if adopted else ("drafted", drafted)
    return "edited" if is_edited else "written", []


def cautions(scores: Scores, model: str) -> Iterator[Words]:
    """Yields all that could make the page mislead, the gravest first. `model` is the one that it tells of."""
    state, plan, own = scores.state, scores.state.plan, scores.tally(model)
    if scripted := [profile.name for profile in plan.profiles if profile.kind is ModelKind.SCRIPTED]:
        names = msg("all models") if len(scripted) == len(plan.profiles) else listed(scripted)
        yield msg("The answers of {models} are scripted. They say nothing about any real model.", models=names)
    if plan.part:
        sizes = {"taken": f"{len(plan.suite.cases):,}", "all": f"{len(plan.suite.cases) + len(plan.part.left_out):,}"}
        yield msg("Only {taken} of the suite's {all} questions were asked.", **sizes)
    if unjudged := {found.model: number for found in scores.tallies if (number := found.unjudged + found.waiting)}:
        yield plural(
            sum(unjudged.values()),
            "{count} answer has not been judged, and is left out of the figures ({models}).",
            "{count} answers have not been judged, and are left out of the figures ({models}).",
            models=listed(list(unjudged)),
        )
    if undecided := sum(len(found.undecided) for found in scores.tallies):
        yield plural(
            undecided,
            "{count} answer waits for a person's review, and does not yet count as right ({model}: {own}).",
            "{count} answers wait for a person's review, and do not yet count as right ({model}: {own}).",
            model=model,
            own=f"{len(own.undecided):,}",
        )
    if flattered := [name for name in flattery(state) if name in state.runs]:
        yield msg(
            "Flattered, for having written or been taught some of the correct answers: {models}.",
            models=listed(flattered),
        )
    if before := tallies_before_edits(state):
        yield msg(
            "Correct answers or rules were edited after the run. Before that, {model} scored {share}.",
            model=model,
            share=before[model].share(Measure.CUSTOM_EX).as_percent,
        )
    if overrides := sum(found.overrides for found in scores.tallies):
        yield plural(
            overrides,
            "A person decided {count} verdict. Without that, {model} scores {share}.",
            "A person decided {count} verdicts. Without those, {model} scores {share}.",
            model=model,
            share=own.share(Measure.CUSTOM_EX).as_percent,
        )
    if lucky := sum(bool(row.diagnoses[model].witness) for row in scores.rows if model in row.diagnoses):
        yield plural(
            lucky,
            "{count} right answer of {model} would be wrong on other data.",
            "{count} right answers of {model} would be wrong on other data.",
            model=model,
        )
    if len(runs := state.runs[model]) > 1:
        shares = sorted((scores.tally(run).share(Measure.REVIEWED) for run in runs), key=lambda one: one.percent or 0)
        yield msg(
            "The figures are of each model's first try. Over {tries} tries, {model} ranged from {low} to {high}.",
            tries=len(runs),
            model=model,
            low=shares[0].as_percent,
            high=shares[-1].as_percent,
        )
    if any(database.source.transpile_from for database in plan.databases.values()):
        yield msg("The answers were checked on a local copy, and not on the real database.")
    if state.judges() not in ([], [JUDGE_VERSION]):
        yield msg("Some verdicts come from another version of sqljury, and may differ if they are judged again.")
    if scores.has.ranks and len(scores.rows) < _FEW_QUESTIONS:
        yield msg("With so few questions, the figures are only a rough guide.")
