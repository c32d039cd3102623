"""What the review screen shows of a draft, as the workers work it out, and as lines."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text

from sqljury.core.domain.cells import counted
from sqljury.core.domain.inspection import Comparison, Layout, ShownQuery
from sqljury.core.sqldiff.records import SqlDiff
from sqljury.core.workers import jobs
from sqljury.suites.building.assessment import Assessment, Assessor, Tried
from sqljury.suites.building.drafts import Candidate, Draft, Standing, Status
from sqljury.tui.render.console import plain
from sqljury.tui.render.findings import finding_text
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, inset, progress_bar
from sqljury.tui.screens.open_session import look


class View(NamedTuple):
    assessment: Assessment
    picked: Tried | None = None
    rival: Tried | None = None  # the likeliest candidate with another result
    diff: SqlDiff = SqlDiff()
    layout: Layout = Layout()


class DraftLoader:
    """Runs the candidates of the next drafts ahead of time, and works out what to show of each."""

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
        left, right = rival.exhibit if rival else ShownQuery(), picked.exhibit
        assessor = self._assessor
        comparison = Comparison(
            left, right, assessor.database(draft), assessor.rules, assessor.suite.synonyms, may_connect=True
        )
        diff, layout = await asyncio.gather(
            look(assessor.pool, jobs.diff, comparison, False),
            look(assessor.pool, jobs.layout, comparison),
        )
        return View(assessment, picked, rival, diff, layout)


_BAR = 16
_STANDINGS = {
    Standing.DISPUTED: ("bad", "the results differ"),
    Standing.WARNED: ("warning", "a query has a warning"),
    Standing.BROKEN: ("warning", "write it, or reject the question"),
    Standing.ALONE: ("lenient", "no other model confirms it"),
    Standing.AGREED: ("good", "the results agree"),
}


def progress_line(suite: str, counts: Counter[Status], width: int) -> Text:
    accepted = counts[Status.ACCEPTED] + counts[Status.WRITTEN]
    done, total = accepted + counts[Status.REJECTED], counts.total()
    tail = f"  {accepted} accepted · {counts[Status.REJECTED]} rejected · {counts[Status.DEFERRED]} deferred"
    rest = Text.assemble(f" · {done}/{total} ", progress_bar(done, total, _BAR), tail)
    name = plain(f" {suite}", "bold")
    return Text.assemble(fitted(name, max(8, min(name.cell_len, width - rest.cell_len))), rest)


def question_lines(draft: Draft, assessment: Assessment | None, width: int, dark: bool) -> list[Text]:
    labels = [draft.difficulty or "no difficulty", draft.type, draft.status is Status.DEFERRED and "deferred"]
    standing = Text("running…", "dim")
    if assessment:
        tone, meaning = _STANDINGS[assessment.standing]
        standing = Text.assemble((assessment.standing, f"bold {colour(tone, dark)}"), f": {meaning}")
    facts = Text.assemble(standing, plain("".join(f" · {label}" for label in labels if label), "dim"))
    return inset([plain(draft.question, "bold", lines=True), facts], width)


def title_of(tried: Tried, assessment: Assessment) -> str:
    return f"{assessment.tried.index(tried) + 1} {_writers(tried)}"


def candidate_lines(assessment: Assessment, picked: int, width: int, dark: bool) -> list[Text]:
    groups = list(dict.fromkeys(tried.group for tried in assessment.tried if tried.group is not None))
    names = min(width // 3, max((plain(_writers(tried)).cell_len for tried in assessment.tried), default=0))
    lines = []
    for position, tried in enumerate(assessment.tried):
        line = Text.assemble("▌" if position == picked else " ", (f"{position + 1} ", "bold"))
        line += fitted(plain(_writers(tried)), names)
        if (result := tried.exhibit.result) and tried.group is not None:
            size = f"{counted(result.row_count, 'row')} × {counted(len(result.columns), 'column')}"
            line.append(f"  result {chr(ord('A') + groups.index(tried.group))} · {size}{', in order' * tried.ordered}")
        if kinds := dict.fromkeys(finding.kind for finding in tried.findings):
            line.append(f"  ! {', '.join(kinds)}", colour("warning", dark))
        lines.append(fitted(line, width))
    return lines


def warning_lines(tried: Tried, width: int, dark: bool) -> list[Text]:
    return inset([Text.assemble(finding_text(f, dark), " ", plain(f.fix, "dim")) for f in tried.findings], width)


def _writers(tried: Tried) -> str:
    return "your edit" if tried.candidate.edited else ", ".join(tried.candidate.models)
