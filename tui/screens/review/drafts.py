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
from sqljury.suites.building.assessment import Assessment, CheckedQuery, DraftChecker
from sqljury.suites.building.drafts import Agreement, Candidate, Draft, Status
from sqljury.tui.render.findings import finding_text
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, inset, plain, progress_bar
from sqljury.tui.screens.open_session import look


class View(NamedTuple):
    assessment: Assessment
    picked: CheckedQuery | None = None
    rival: CheckedQuery | None = None  # the likeliest candidate with another result
    diff: SqlDiff = SqlDiff()
    layout: Layout = Layout()

    def title_of(self, checked: CheckedQuery | None) -> str:
        return f"{self.assessment.checked.index(checked) + 1} {_writers(checked)}" if checked else ""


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

    async def view(self, draft: Draft, position: int) -> View:
        """Returns what to show of a draft that is prepared, with the candidate at `position` picked."""
        assessment = await asyncio.shield(self._assessments[tuple(draft.candidates)])
        if not assessment.checked:
            return View(assessment)
        picked = assessment.checked[position]
        others = (checked for checked in assessment.checked if picked.group is not None and checked.group is not None)
        rival = next((checked for checked in others if checked.group != picked.group), None)
        left, right = rival.shown if rival else ShownQuery(), picked.shown
        checker, database = self._checker, self._checker.database(draft)
        both = Comparison(left, right, database, checker.rules, checker.suite.synonyms, may_connect=True)
        pool = checker.pool
        diff, layout = await asyncio.gather(look(pool, jobs.diff, both, False), look(pool, jobs.layout, both))
        return View(assessment, picked, rival, diff, layout)


_BAR = 16
_AGREEMENTS = {
    Agreement.DISPUTED: ("bad", "the results differ"),
    Agreement.WARNED: ("warning", "a query has a warning"),
    Agreement.BROKEN: ("warning", "write it, or reject the question"),
    Agreement.ALONE: ("lenient", "no other model confirms it"),
    Agreement.AGREED: ("good", "the results agree"),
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
    agreement = Text("running…", "dim")
    if assessment:
        tone, meaning = _AGREEMENTS[assessment.agreement]
        agreement = Text.assemble((str(assessment.agreement.label), f"bold {colour(tone, dark)}"), f": {meaning}")
    facts = Text.assemble(agreement, plain("".join(f" · {label}" for label in labels if label), "dim"))
    return inset([plain(draft.question, "bold", lines=True), facts], width)


def candidate_lines(assessment: Assessment, picked: int, width: int, dark: bool) -> list[Text]:
    groups = list(dict.fromkeys(checked.group for checked in assessment.checked if checked.group is not None))
    names = min(width // 3, max((plain(_writers(checked)).cell_len for checked in assessment.checked), default=0))
    lines = []
    for position, checked in enumerate(assessment.checked):
        line = Text.assemble("▌" if position == picked else " ", (f"{position + 1} ", "bold"))
        line += fitted(plain(_writers(checked)), names)
        if (result := checked.shown.result) and checked.group is not None:
            size = f"{counted(result.row_count, 'row')} × {counted(len(result.columns), 'column')}"
            letter = chr(ord("A") + groups.index(checked.group))
            line.append(f"  result {letter} · {size}{', in order' if checked.ordered else ''}")
        if kinds := dict.fromkeys(finding.kind for finding in checked.findings):
            line.append(f"  ! {', '.join(kinds)}", colour("warning", dark))
        lines.append(fitted(line, width))
    return lines


def warning_lines(checked: CheckedQuery, width: int, dark: bool) -> list[Text]:
    return inset([Text.assemble(finding_text(f, dark), " ", plain(f.fix, "dim")) for f in checked.findings], width)


def _writers(checked: CheckedQuery) -> str:
    return "your edit" if checked.candidate.edited else ", ".join(checked.candidate.models)
