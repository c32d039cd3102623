"""Works out what the review shows of a draft: its candidates' results, and how they differ."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from sqljury.core.domain.inspection import Comparison, Layout, ShownQuery
from sqljury.core.sqldiff.records import SqlDiff
from sqljury.core.tasks import jobs
from sqljury.suites.building.assessment import Assessment, CheckedQuery, DraftChecker
from sqljury.suites.building.drafts import Candidate, Draft
from sqljury.tui.render.drafts import writers
from sqljury.tui.screens.open_session import look


class DraftView(NamedTuple):
    assessment: Assessment
    picked: CheckedQuery | None = None
    rival: CheckedQuery | None = None  # the likeliest candidate with another result
    diff: SqlDiff = SqlDiff()
    layout: Layout = Layout()
    others: tuple[tuple[CheckedQuery, SqlDiff], ...] = ()  # the remaining candidates, each with its SQL

    def title_of(self, checked: CheckedQuery | None) -> str:
        return f"{self.assessment.checked.index(checked) + 1} {writers(checked)}" if checked else ""


class DraftLoader:
    """Runs the candidates of the next drafts ahead of time, and works out what to show of each."""

    def __init__(self, checker: DraftChecker) -> None:
        self._checker = checker
        self._assessments: dict[tuple[Candidate, ...], asyncio.Task[Assessment]] = {}

    def prepare(self, drafts: Sequence[Draft]) -> None:
        """Starts on these drafts, and forgets the others with their rows."""
        kept: dict[tuple[Candidate, ...], asyncio.Task[Assessment]] = {}
        for draft in drafts:
            key = tuple(draft.candidates)
            task = kept.get(key) or self._assessments.pop(key, None)
            if task is None or (task.done() and task.exception()):
                task = asyncio.create_task(self._checker.assess(draft))
                task.add_done_callback(lambda done: done.cancelled() or done.exception())  # it may never be awaited
            kept[key] = task
        for task in self._assessments.values():
            task.cancel()
        self._assessments = kept

    async def view(self, draft: Draft, position: int) -> DraftView:
        """Returns what to show of a draft that is prepared, with the candidate at `position` picked."""
        assessment = await asyncio.shield(self._assessments[tuple(draft.candidates)])
        if not assessment.checked:
            return DraftView(assessment)
        picked = assessment.checked[position]
        others = (checked for checked in assessment.checked if picked.group is not None and checked.group is not None)
        rival = next((checked for checked in others if checked.group != picked.group), None)
        left, right = rival.shown if rival else ShownQuery(), picked.shown
        checker, database = self._checker, self._checker.database(draft)
        both = Comparison(
            left, right, database, checker.rules, checker.suite.synonyms, may_connect=True, question=draft.question
        )
        pool = checker.pool
        diff, layout = await asyncio.gather(look(pool, jobs.diff, both, False), look(pool, jobs.layout, both))
        rest = [checked for checked in assessment.checked if checked is not picked and checked is not rival]
        alone = (replace(both, left=ShownQuery(), right=checked.shown) for checked in rest)
        texts = await asyncio.gather(*(look(pool, jobs.diff, one, False) for one in alone))
        return DraftView(assessment, picked, rival, diff, layout, tuple(zip(rest, texts, strict=True)))
