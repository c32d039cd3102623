"""The seam between the runner and a kind of suite."""

from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import NamedTuple, Protocol

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.database import Database
from sqljury.core.domain.events import Plan, Ruling
from sqljury.core.domain.model import Column, Reply, Request
from sqljury.core.domain.record import Record
from sqljury.core.domain.suite import KINDS, Case
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg
from sqljury.core.workers.pool import Pool

Ask = Callable[[Request], Awaitable[Reply]]


class CaseAnswers(Record, frozen=True):
    """One case's answers that wait for a verdict."""

    case: Case
    rules: frozenset[str]
    answers: dict[str, Answer]  # by model
    failed: dict[str, str] = {}  # the SQL of models judged wrong before, to group with these
    failed_at: dict[str, int] = {}  # the turn that each of those is from, if it is not the first


class Batch(Record, frozen=True):
    """Several cases' answers, with all that a worker needs to judge them."""

    case_answers: tuple[CaseAnswers, ...]
    databases: dict[str, Database]
    synonyms: dict[str, tuple[str, ...]] = {}
    metrics: tuple[str, ...] = ()
    own_synonyms: dict[str, dict[str, tuple[str, ...]]] = {}  # by model, where its context has others
    has_repeats: bool = False  # so that answers need ballots

    def synonyms_for(self, model: str) -> dict[str, tuple[str, ...]]:
        return self.own_synonyms.get(model, self.synonyms)


class JudgedBatch(NamedTuple):
    rulings: list[Ruling]  # of the first cases only: a worker stops early when they are slow
    blobs: dict[str, bytes]  # packed results, by digest


class Task(Protocol):
    def request(self, case: Case, column: Column) -> Request:
        """The first request for the case."""

    async def answer(self, case: Case, column: Column, ask: Ask) -> Answer:
        """The runner adds the usage and the transcript of whatever goes through `ask`."""

    async def judge(self, batch: Batch) -> JudgedBatch:
        """Never calls a model, so it can be repeated for nothing."""


def task_for(plan: Plan, pool: Pool) -> Task:
    """Each kind is a package whose `task` module has a class `TASK(plan, pool)`."""
    if plan.suite.kind not in KINDS:
        raise SqlJuryError(
            msg("This release does not know suites of the kind {kind}.", kind=repr(plan.suite.kind)),
            msg("Upgrade sqljury."),
        )
    task: Task = import_module(f"sqljury.core.tasks.{plan.suite.kind}.task").TASK(plan, pool)
    return task
