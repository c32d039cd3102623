"""Prints what a run would send, with the number of calls and an estimate of the cost."""

import asyncio
import json
from collections.abc import Sequence

import click
from msgspec.structs import replace

from sqljury.core.domain.cells import counted
from sqljury.core.domain.model import ModelKind, Profile, Request
from sqljury.core.models.caller import Caller
from sqljury.core.printable import printable
from sqljury.core.tasks.agent.task import AgentTask
from sqljury.core.tasks.task import task_for
from sqljury.sessions.run.start import PreparedRun

_REPLY_TOKENS = 200


def print_dry_run(prepared: PreparedRun) -> None:
    plan = prepared.plan
    task = task_for(plan, prepared.pool)
    variants = {column.variant: column for column in plan.columns}
    sent = {variant: [task.request(case, column) for case in plan.suite.cases] for variant, column in variants.items()}
    requests = sent[plan.columns[0].variant]
    for case, request in zip(plan.suite.cases, requests, strict=True):
        print_messages(case.id, request)
        if request.tools:
            tools = json.dumps(request.tools, ensure_ascii=False, indent=2)
            _echo(f"── {case.id} · tools (tool_choice: {request.tool_choice or 'auto'}) ──\n{tools}\n")
    if isinstance(task, AgentTask):
        for name, request in task.analyst_requests():
            print_messages(name, request)
        _echo("An agent's tools send data to the model: the rows of its queries, and the documents that it finds.")
        _echo("An analyst can read every column in its prompt above, and no other.")
    columns = [column for column in plan.columns if column.profile.kind is not ModelKind.PREDICTIONS]
    for column in columns:
        _echo(estimate(replace(column.profile, name=column.name), sent[column.variant], prepared.caller))
    if plan.gated and plan.suite.requires:
        _echo(f"First, each litellm model must pass: {', '.join(case.id for case in plan.suite.requires)}.")
    more = " at least" if plan.suite.has.tools else ""
    _echo(f"{counted(len(requests) * len(columns), 'call')}{more} in all; nothing was sent.")
    _echo(f"The estimate takes 4 ASCII characters or 1 other for a token, and {_REPLY_TOKENS} tokens for a reply.")


def estimate(profile: Profile, requests: Sequence[Request], caller: Caller | None) -> str:
    """One line on what these calls would take."""
    tokens, calls = sum(map(_estimated_tokens, requests)), len(requests)
    prices = asyncio.run(caller.prices(profile)) if caller else None
    cost = f"about ${(tokens * prices[0] + calls * _REPLY_TOKENS * prices[1]) / 1e6:.4f}" if prices else "cost unknown"
    parts = [profile.model, profile.api_base, profile.key_env and f"key from {profile.key_env}"]
    settings = ", ".join(filter(None, parts + [f"{name} {value}" for name, value in profile.sampling.items()]))
    return f"{profile.name} ({settings}): {counted(calls, 'call')}, about {tokens:,} tokens in, {cost}"


def _estimated_tokens(request: Request) -> int:
    text = "".join(str(message["content"]) for message in request.messages) + "".join(map(str, request.tools))
    narrow = len(text.encode("ascii", "ignore"))
    return narrow // 4 + len(text) - narrow


def print_messages(name: str, request: Request) -> None:
    for message in request.messages:
        _echo(f"── {name} · {message['role']} ──\n{message['content']}\n")


def _echo(text: str) -> None:
    click.echo(printable(text, lines=True))
