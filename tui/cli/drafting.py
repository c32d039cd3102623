"""What `sqljury draft` prints: its progress and its summary, or what it would send."""

import asyncio
import shlex
from collections import Counter
from collections.abc import Iterator

from rich.cells import set_cell_size

from sqljury.core.messages import COMMA, Words, joined, msg, plural, tr
from sqljury.core.models.caller import Caller
from sqljury.core.tasks.answering import total_usage
from sqljury.suites.building.drafting import NOT_YET_PROPOSED, Drafter
from sqljury.suites.building.drafts import Agreement, Draft
from sqljury.tui.cli.dry_run import estimate, print_messages
from sqljury.tui.cli.options import echo

_LABEL_CELLS = 14


def run_drafting(drafter: Drafter, caller: Caller, count: int, suite: str) -> None:
    file, totals = drafter.file, drafter.totals

    def report(draft: Draft) -> None:
        echo(f"{set_cell_size(str(draft.agreement.label), _LABEL_CELLS)}  {draft.question}")

    try:
        asyncio.run(drafter.run(caller, count, report))
    except KeyboardInterrupt:
        echo(tr("Stopped. Every reply so far is saved, and the same command goes on from there."))
        raise SystemExit(130) from None
    echo(*map(str, _summary(drafter, suite)))
    if totals.faults or (totals.ran_dry and not file.waiting):
        raise SystemExit(1)


def _summary(drafter: Drafter, suite: str) -> Iterator[Words]:
    file, totals = drafter.file, drafter.totals
    agreements = Counter(draft.agreement for draft in file.waiting)
    kinds = [
        msg("{drafts} {standing}", drafts=agreements[one], standing=one.label) for one in Agreement if agreements[one]
    ]
    drafts, name = plural(len(file.waiting), "{count} draft", "{count} drafts"), file.path.name
    if kinds:
        yield msg("{drafts} to review in {file}: {kinds}.", drafts=drafts, file=name, kinds=joined(COMMA, kinds))
    else:
        yield msg("{drafts} to review in {file}.", drafts=drafts, file=name)
    cost = total_usage(totals.usages).cost
    spent = msg("cost unknown") if cost is None else f"${cost:.4f}"
    yield plural(len(totals.usages), "{count} call, {cost}.", "{count} calls, {cost}.", cost=spent)
    if dropped := totals.duplicates:
        yield plural(dropped, "Dropped {count} near-duplicate question.", "Dropped {count} near-duplicate questions.")
    if cut := sum(attempt.cut_at is not None for draft in file.waiting for attempt in draft.latest.values()):
        answers = plural(cut, "{count} answer", "{count} answers")
        yield msg("Cut off: {answers}. A run with a higher --max-tokens asks again.", answers=answers)
    if totals.ran_dry:
        first = drafter.profiles[0].name
        yield msg("{model} gave no more new questions. Name another model first, or use --questions.", model=first)
    for model, fault in totals.faults.items():
        yield msg(
            "{model} did not answer every call: {fault} The same command asks for what is missing.",
            model=model,
            fault=fault,
        )
    if file.waiting:
        yield msg("Next: sqljury review {suite}", suite=shlex.quote(suite))


def print_drafting_plan(drafter: Drafter, caller: Caller, waiting: list[Draft], count: int) -> None:
    missing = max(0, count - len(waiting))
    shown = [draft for draft in waiting if any(drafter.needs_sql(draft, profile) for profile in drafter.profiles)]
    if missing:
        print_messages(tr("questions"), drafter.question_request(missing))
        shown.append(NOT_YET_PROPOSED)
    for draft in shown:
        print_messages("SQL", drafter.sql_request(draft))
    for profile in drafter.profiles:
        echo(estimate(profile, drafter.expected_requests(profile, waiting, missing), caller))
    echo(tr("Each query that fails adds a call, and so may near-duplicate questions. Nothing was sent."))
