"""Learns from a session: diagnoses its wrong answers, sets questions aside to try on, and ranks the lessons."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from sqljury.core.domain.context import Context
from sqljury.core.domain.learnt import is_learnt_from, mark_of
from sqljury.core.domain.model import OWN, Column, ModelKind
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.record import digest_of
from sqljury.core.domain.verdict import Diagnosis
from sqljury.core.errors import SqlJuryError, suggestion
from sqljury.core.messages import Words, msg, plural
from sqljury.core.tasks import jobs
from sqljury.core.workers.pool import Pool
from sqljury.sessions.improve.lessons import Attempt, Lesson, Question, find_lessons
from sqljury.sessions.improve.query_facts import Facts, facts_of
from sqljury.sessions.run.asking import together
from sqljury.sessions.run.diagnosing import billed_by, diagnose, undiagnosed
from sqljury.sessions.run.runner import Runner
from sqljury.sessions.state import GridRow, State

FEWEST_TO_SPLIT = 12  # it takes six questions fixed, and none broken, to rule out chance
_QUERIES_IN_A_JOB = 200


class Material(NamedTuple):
    """What is learnt from: the answers that were given with one context, to some of the questions."""

    context: Context
    columns: tuple[Column, ...]
    rows: tuple[GridRow, ...]
    held_out: tuple[GridRow, ...]  # the questions that neither this nor the context itself was learnt from


def material_of(state: State, context: str | None = None, *, hold_out: bool = False) -> Material:
    """`context` names one of the run's contexts; by default it is the first."""
    if not state.has.diagnoses:
        cause = msg("Lessons come only from SQL suites, and {suite} is not one.", suite=state.plan.suite.id)
        raise SqlJuryError(cause)
    asked = [column for column in state.plan.columns if column.profile.kind is not ModelKind.PREDICTIONS]
    names = dict.fromkeys(column.context or OWN for column in asked or state.plan.columns)
    if (name := context or next(iter(names))) not in names:
        raise SqlJuryError(msg("This run has no context named {name}.", name=name), suggestion(name, names))
    columns = [one for one in state.plan.columns if one not in asked or (one.context or OWN) == name]
    told = state.plan.suite_for(next((one for one in columns if one in asked), columns[0])).context
    rows = [row for row in state.rows.values() if any(row.passed(one.name) is not None for one in columns)]
    held_out = _held_out(rows, told) if hold_out else set()
    kept, aside = ([row for row in rows if (row in held_out) == side] for side in (False, True))
    return Material(told, tuple(columns), tuple(kept), tuple(aside))


def _held_out(rows: list[GridRow], context: Context) -> set[GridRow]:
    """Up to half of the questions, the same each time, whatever their verdicts. Those with one gold stay together."""
    unseen: dict[str, list[GridRow]] = defaultdict(list)
    for row in rows:
        if not is_learnt_from(context, row.case):
            unseen[digest_of(row.case.golds)].append(row)
    chosen: set[GridRow] = set()
    for _, alike in sorted(unseen.items()):
        if len(chosen) + len(alike) <= len(rows) // 2:
            chosen.update(alike)
    return chosen if len(chosen) >= FEWEST_TO_SPLIT // 2 else set()


def split_note(material: Material, *, wanted: bool) -> Words:
    """Says which questions are learnt from. `wanted` is whether some were to be set aside."""
    count = len(material.rows)
    if material.held_out:
        return msg(
            "Learnt from {count} questions. The other {rest} are set aside to try the lessons on.",
            count=f"{count:,}",
            rest=f"{len(material.held_out):,}",
        )
    if wanted:
        return plural(
            count,
            "Learnt from the only question: too few to set any aside, so a score on it flatters the lessons.",
            "Learnt from all {count} questions: too few to set any aside, so a score on them flatters the lessons.",
        )
    return plural(
        count,
        "Learnt from the only question, so a score on it flatters the lessons.",
        "Learnt from all {count} questions, so a score on them flatters the lessons.",
    )


def billed_diagnoses(state: State, material: Material) -> list[str]:
    """For each diagnosis still to be made that a warehouse would bill, the warehouse's name."""
    due = [(row, model) for row in material.rows for model in _undiagnosed(state, material, row)]
    return list(filter(None, (billed_by(state, row, model) for row, model in due)))


async def learn(
    runner: Runner, material: Material, pool: Pool, progress: Callable[[int, int], object] = lambda *_: None
) -> list[Lesson]:
    """The lessons that the context lacks, best first. `progress` is told the questions diagnosed, and in all."""
    state = runner.session.state
    await _diagnose(runner, material, pool, progress)
    by_database: dict[str, list[GridRow]] = defaultdict(list)
    for row in material.rows:
        if any(turn.queries for turn in row.case.each_turn):
            by_database[row.case.database].append(row)
    found: list[Lesson] = []
    for name, rows in by_database.items():
        models = [column.name for column in material.columns]
        judged = [(row.decisive(model), model) for row in rows for model in models if row.passed(model) is not None]
        turns = [turn for row in rows for turn in row.case.each_turn if turn.queries]
        queries = {sql for turn in turns for sql in turn.queries} | {row.answers[m].sql or "" for row, m in judged}
        facts = await _facts(state, name, queries, pool)
        attempts = [
            Attempt(row.case, model, facts[gold], facts[row.answers[model].sql or ""], _diagnosis(row, model))
            for row, model in judged
            if isinstance(gold := row.gold_for(model), str)
        ]
        found += find_lessons([Question(turn, facts[turn.queries[0]]) for turn in turns], attempts)
    found.sort(key=lambda one: (bool(one.doubt), -one.fixes, -len(one.answers), one.text))
    news: dict[str, Lesson] = {}
    for lesson in found:
        if lesson.text not in material.context.notes:
            news.setdefault(lesson.text, lesson)
    return list(news.values())


def taught(material: Material, texts: Sequence[str]) -> Context:
    """The context with these lessons among its notes, and a record of the questions that they were learnt from."""
    context = material.context
    if not texts:
        return context
    marks = [mark_of(row.case) for row in material.rows if not is_learnt_from(context, row.case)]
    notes = "\n".join(filter(None, [context.notes, *texts]))
    return replace(context, notes=notes, learnt_from=(*context.learnt_from, *marks))


def _is_wrong(row: GridRow, model: str) -> bool:
    verdict = row.verdicts.get(model)
    return bool(verdict and verdict.outcome is Outcome.WRONG_RESULT and not row.reviewed_pass(model))


def _diagnosis(row: GridRow, model: str) -> Diagnosis | None:
    return row.diagnoses.get(model, Diagnosis()) if _is_wrong(row, model) else None


def _undiagnosed(state: State, material: Material, row: GridRow) -> list[str]:
    models = (column.name for column in material.columns)
    return [model for model in models if _is_wrong(row, model) and undiagnosed(state, row, model, lucky=False)]


async def _diagnose(runner: Runner, material: Material, pool: Pool, progress: Callable[[int, int], object]) -> None:
    state = runner.session.state
    rows = [row for row in material.rows if _undiagnosed(state, material, row)]
    if not rows:
        return
    progress(0, len(rows))
    await runner.verify((row.case.database for row in rows), pool)
    queue, done = iter(rows), 0

    async def work() -> None:
        nonlocal done
        for row in queue:
            for model in _undiagnosed(state, material, row):
                if model in _undiagnosed(state, material, row):  # one diagnosis serves all who gave that SQL
                    await diagnose(runner, row, model, pool)
            done += 1
            progress(done, len(rows))

    with runner.session.store.appending_many():
        await together(*(work() for _ in range(jobs.WORKERS + 1)))


async def _facts(state: State, database: str, queries: Collection[str], pool: Pool) -> dict[str, Facts]:
    schema, texts, found = state.plan.databases[database].schema, list(queries), dict[str, Facts]()

    async def read(some: list[str]) -> None:
        found.update(zip(some, await jobs.in_worker(pool, facts_of, some, schema), strict=True))

    await together(*(read(texts[at : at + _QUERIES_IN_A_JOB]) for at in range(0, len(texts), _QUERIES_IN_A_JOB)))
    return found
