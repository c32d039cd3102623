"""What the review screen shows of a draft, worked out by the workers, and a draft ahead."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from sqljury.core import jobs
from sqljury.core.domain.inspection import Comparison, Exhibit
from sqljury.core.domain.layout import Layout
from sqljury.core.sqldiff.records import SqlDiff
from sqljury.suites.building.assessment import Assessment, Assessor, Tried
from sqljury.suites.building.drafts import Candidate, Draft


class View(NamedTuple):
    assessment: Assessment
    picked: Tried | None = None
    rival: Tried | None = None  # the likeliest candidate with another result
    diff: SqlDiff = SqlDiff()
    layout: Layout = Layout()


class Desk:
    def __init__(self, assessor: Assessor) -> None:
        self._assessor = assessor
        self._assessments: dict[tuple[Candidate, ...], asyncio.Task[Assessment]] = {}

    def prepare(self, drafts: Sequence[Draft]) -> None:
        """Starts on these drafts, and forgets the others with their rows."""
        kept: dict[tuple[Candidate, ...], asyncio.Task[Assessment]] = {}
        for draft in drafts:
            key = tuple(draft.candidates)
            task = kept.get(key) or self._assessments.pop(key, None)
            if task is None or (task.done() and task.exception()):
                task = asyncio.create_task(self._assessor.assess(draft))
                task.add_done_callback(lambda done: done.cancelled() or done.exception())  # it may never be awaited
            kept[key] = task
        for task in self._assessments.values():
            task.cancel()
        self._assessments = kept

    async def view(self, draft: Draft, position: int) -> View:
        """Of a draft that is prepared, with the candidate at `position` picked."""
        assessment = await asyncio.shield(self._assessments[tuple(draft.candidates)])
        if not assessment.tried:
            return View(assessment)
        picked = assessment.tried[position]
        others = (tried for tried in assessment.tried if picked.group is not None and tried.group is not None)
        rival = next((tried for tried in others if tried.group != picked.group), None)
        left, right = rival.exhibit if rival else Exhibit(), picked.exhibit
        assessor = self._assessor
        comparison = Comparison(
            left, right, assessor.database(draft), assessor.rules, assessor.suite.synonyms, may_connect=True
        )
        diff, layout = await asyncio.gather(
            jobs.in_worker(assessor.pool, jobs.diff, comparison, False),
            jobs.in_worker(assessor.pool, jobs.layout, comparison),
        )
        return View(assessment, picked, rival, diff, layout)
