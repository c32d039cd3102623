"""Prints what a run would send, with the number of calls and an estimate of the cost."""

import asyncio
import json
from collections.abc import Sequence

import click

from sqljury.core.domain.model import Column, ModelKind, Profile, Request, Variant
from sqljury.core.domain.record import digest_of
from sqljury.core.messages import listed, msg, plural, tr
from sqljury.core.models.caller import Caller
from sqljury.core.printable import printable
from sqljury.core.tasks.agent.task import AgentTask
from sqljury.sessions.run.estimate import (
    REPLY_TOKENS,
    RESULT_TOKENS,
    USUAL_ROUNDS,
    Estimate,
    estimate_calls,
    estimate_run,
)
from sqljury.sessions.run.start import PreparedRun
from sqljury.sessions.wording import part_label


def print_dry_run(prepared: PreparedRun) -> None:
    plan, task = prepared.plan, prepared.task
    _print_requests(prepared)
    total, by_column = asyncio.run(estimate_run(prepared))
    if isinstance(task, AgentTask) and total.calls:
        for name, request in {digest_of(named): named for named in task.analyst_requests()}.values():
            print_messages(name, request)
        _echo(tr("An agent's tools send data to the model: the rows of its queries, and the documents that it finds."))
        _echo(tr("An analyst can read every column in its prompt above, and no other."))
    if plan.explores:
        models = listed(list(dict.fromkeys(column.profile.name for column in plan.columns if column.explores)), 20)
        _echo(tr("Exploring sends rows of the database, from the queries that they run, to {models}.", models=models))
    for line in filter(None, [prepared.warning, part_label(plan)]):
        _echo(line)
    for column in plan.columns:
        if column.name in by_column:
            _echo(_line(column.name, column.profile, by_column[column.name]))
    if plan.gated and plan.suite.requires and total.calls:
        _echo(
            tr(
                "First, each litellm model must pass: {requires}.",
                requires=", ".join(case.id for case in plan.suite.requires),
            )
        )
    calls = plural(total.calls, "{count} call", "{count} calls")
    if plan.explores or plan.suite.has.tools:
        calls = msg("About {calls}", calls=calls) if plan.explores else msg("{calls} at least", calls=calls)
    if total.reused:
        reused = plural(total.reused, "{count} answer", "{count} answers")
        _echo(tr("{calls} in all, and {answers} reused; nothing was sent.", calls=calls, answers=reused))
    else:
        _echo(tr("{calls} in all; nothing was sent.", calls=calls))
    _echo(
        tr(
            "The estimate takes 4 ASCII characters or 1 other for a token, and {reply_tokens} tokens for a reply.",
            reply_tokens=REPLY_TOKENS,
        )
    )
    if plan.explores:
        assumed = tr(
            "For exploring it assumes {rounds} of at most {most} rounds, with {tokens} tokens of results in each."
            " Set a limit with --max-cost.",
            rounds=min(USUAL_ROUNDS, plan.suite.max_rounds),
            most=plan.suite.max_rounds,
            tokens=f"{RESULT_TOKENS:,}",
        )
        _echo(assumed)


def _print_requests(prepared: PreparedRun) -> None:
    """Prints each distinct request that would be sent, with its variants if the run has several."""
    plan = prepared.plan
    # With predictions alone, the prompts are printed for a pipeline elsewhere to use.
    wanted = prepared.to_ask() or [(plan.columns[0], list(plan.suite.cases))]
    by_case: dict[str, dict[Variant, Column]] = {}
    for column, cases in wanted:
        for case in cases:
            by_case.setdefault(case.id, {}).setdefault(column.variant, column)
    labels, tools_shown = plan.variant_labels(), False
    for case in plan.suite.cases:
        distinct: dict[str, tuple[Request, list[str]]] = {}
        for variant, column in by_case.get(case.id, {}).items():
            request = prepared.task.request(case, column)
            label = "" if column.profile.kind is ModelKind.PREDICTIONS else labels[variant]
            distinct.setdefault(digest_of(request), (request, []))[1].append(label)
        for request, variants in distinct.values():
            name = " · ".join(filter(None, [case.id, ", ".join(variants)]))
            print_messages(name, request)
            if request.tools and not tools_shown:
                tools_shown = plan.explores  # those for exploring are the same in every request
                tools = json.dumps(request.tools, ensure_ascii=False, indent=2)
                _echo(f"── {name} · tools (tool_choice: {request.tool_choice or 'auto'}) ──\n{tools}\n")


def estimate(profile: Profile, requests: Sequence[Request], caller: Caller | None) -> str:
    """One line on what these calls would take."""
    return _line(profile.name, profile, asyncio.run(estimate_calls(profile, requests, caller)))


def _line(name: str, profile: Profile, found: Estimate) -> str:
    parts = [profile.model, profile.api_base, profile.key_env and tr("key from {key_env}", key_env=profile.key_env)]
    settings = ", ".join(filter(None, parts + [f"{name} {value}" for name, value in profile.sampling.items()]))
    reused = tr(", {reused} reused", reused=f"{found.reused:,}") if found.reused else ""
    return tr(
        "{name} ({settings}): {calls}, about {tokens} tokens in, {cost}{reused}",
        name=name,
        settings=settings,
        calls=plural(found.calls, "{count} call", "{count} calls"),
        tokens=f"{found.tokens:,}",
        cost=found.cost_in_words,
        reused=reused,
    )


def print_messages(name: str, request: Request) -> None:
    for message in request.messages:
        _echo(f"── {name} · {message['role']} ──\n{message['content']}\n")


def _echo(text: str) -> None:
    click.echo(printable(text, lines=True))
