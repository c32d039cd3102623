"""What `sqljury draft` prints: its progress and its summary, or what it would send."""

import asyncio
import math
import shlex
from collections import Counter

from sqljury.core.domain.cells import counted
from sqljury.core.domain.model import Request
from sqljury.core.models.caller import Caller
from sqljury.core.tasks.answering import total_usage
from sqljury.suites.building.drafting import QUESTIONS_IN_A_CALL, Drafter
from sqljury.suites.building.drafts import Agreement, Draft
from sqljury.tui.cli.dry_run import estimate, print_messages
from sqljury.tui.cli.options import echo


def run_drafting(drafter: Drafter, caller: Caller, count: int, suite: str) -> None:
    file, totals = drafter.file, drafter.totals
    try:
        asyncio.run(drafter.run(caller, count, lambda draft: echo(f"{draft.agreement.label!s:<14}  {draft.question}")))
    except KeyboardInterrupt:
        echo("Stopped. Every reply so far is saved, and the same command goes on from there.")
        raise SystemExit(130) from None
    agreements = Counter(draft.agreement for draft in file.waiting)
    kinds = ", ".join(f"{agreements[one]} {one.label}" for one in Agreement if agreements[one])
    cost = total_usage(totals.usages).cost
    echo(f"{counted(len(file.waiting), 'draft')} to review in {file.path.name}" + (f": {kinds}." if kinds else "."))
    echo(f"{counted(len(totals.usages), 'call')}, {'cost unknown' if cost is None else f'${cost:.4f}'}.")
    if totals.duplicates:
        echo(f"Dropped {counted(totals.duplicates, 'near-duplicate question')}.")
    if cut := sum(attempt.cut_at is not None for draft in file.waiting for attempt in draft.latest.values()):
        echo(f"Cut off: {counted(cut, 'answer')}. A run with a higher --max-tokens asks again.")
    if totals.ran_dry:
        echo(f"{drafter.profiles[0].name} gave no more new questions. Name another model first, or use --questions.")
    for model, message in totals.faults.items():
        echo(f"{model} did not answer every call: {message} The same command asks for what is missing.")
    if file.waiting:
        echo(f"Next: sqljury review {shlex.quote(suite)}")
    if totals.faults or (totals.ran_dry and not file.waiting):
        raise SystemExit(1)


def print_drafting_plan(drafter: Drafter, caller: Caller, waiting: list[Draft], count: int) -> None:
    missing = max(0, count - len(waiting))
    for_questions = [drafter.question_request(missing)] * math.ceil(missing / QUESTIONS_IN_A_CALL)
    for_new = [drafter.sql_request(Draft("", "(each proposed question)", ""))] * missing
    needed = [draft for draft in waiting if any(drafter.needs_sql(draft, profile) for profile in drafter.profiles)]
    for_sql = {draft.key: drafter.sql_request(draft) for draft in needed}
    for title, requests in (("questions", for_questions[:1]), ("SQL", [*for_sql.values(), *for_new[:1]])):
        for request in requests:
            print_messages(title, request)
    for profile in drafter.profiles:
        calls: list[Request] = [for_sql[draft.key] for draft in needed if drafter.needs_sql(draft, profile)]
        calls += for_new + for_questions * (profile is drafter.profiles[0])
        echo(estimate(profile, calls, caller))
    echo("Each query that fails adds a call, and so may near-duplicate questions. Nothing was sent.")
