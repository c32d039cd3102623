"""Takes replies from earlier sessions, wherever the request, the model and its settings are the same.

Only replies are taken. The task is run on them as on new ones, so SQL is found and judged afresh, an agent's tools
run again, and nothing that the earlier session names is called.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.events import Plan
from sqljury.core.domain.model import Column, Exchange, ModelKind, Profile, Reply, Request
from sqljury.core.domain.record import digest_of
from sqljury.core.domain.suite import Case
from sqljury.core.messages import Words, msg
from sqljury.core.models.caller import Caller
from sqljury.core.printable import printable
from sqljury.core.tasks.answering import answer_with
from sqljury.core.tasks.task import Task
from sqljury.sessions.session import Session, pack_transcript, unpack_transcript


@dataclass
class Reused:
    answers: dict[str, dict[str, Answer]] = field(default_factory=dict)  # by column, then by case
    blobs: dict[str, bytes] = field(default_factory=dict)  # their transcripts
    warnings: list[Words] = field(default_factory=list)


class _Stored(NamedTuple):
    session: str
    column: str
    case: str
    exchanges: list[Exchange]


_Index = dict[tuple[str, str], dict[str, _Stored]]  # by the model and the first request, then by the transcript


class _DivergedError(Exception):
    """A conversation has come to a request that the stored one does not have."""


async def reuse(plan: Plan, task: Task, caller: Caller, paths: Sequence[Path]) -> Reused:
    """Answers what the sessions can. A stored reply goes to one answer only, so that two never pass for independent."""
    index: _Index = defaultdict(dict)
    models = {column.name: key for column in plan.columns if (key := _model_key(plan, column))}
    found = Reused()
    for path in paths:
        with Session.open(path) as session:
            if warning := await _add_to_index(index, session, set(models.values()), caller):
                found.warnings.append(warning)
    waiting = [
        (column, case, candidates)
        for column in plan.columns
        if column.name in models
        for case in plan.suite.cases
        if (candidates := index.get((models[column.name], _request_key(column.profile, task.request(case, column)))))
    ]
    # Where several answers have the same request, each takes back its own reply before any takes another's.
    for only_own in (True, False):
        for column, case, candidates in waiting:
            for name, stored in list(candidates.items()):
                if case.id in found.answers.get(column.name, ()):
                    break
                is_own = (stored.column, stored.case) == (column.name, case.id)
                if is_own == only_own and await _replay(task, case, column, stored, found):
                    del candidates[name]
    if index and not found.answers:
        found.warnings.append(_why_requests_differ(plan))
    return found


def _model_key(plan: Plan, column: Column) -> str | None:
    """What must be the same of a model. None if its replies are never reused."""
    profile, files = column.profile, plan.model_files.get(column.profile.name)
    # A Cortex agent's reply holds rows as they were then. Of code without files, nothing shows that it is the same.
    if profile.kind in (ModelKind.PREDICTIONS, ModelKind.CORTEX):
        return None
    if profile.kind in (ModelKind.PYTHON, ModelKind.SCRIPTED) and not files:
        return None
    return digest_of([profile.kind, profile.model, profile.api_base, profile.sampling, files, column.repeat])


def _request_key(profile: Profile, request: Request) -> str:
    """A digest of what the model gets. Functions, endpoints and scripts also get the case's id and its database."""
    if profile.kind is ModelKind.LITELLM:
        request = Request(request.messages, request.tools, request.tool_choice)
    return digest_of(request)


async def _add_to_index(index: _Index, session: Session, wanted: set[str], caller: Caller) -> Words:
    """Adds the session's replies from the wanted models. Returns a warning if it has none."""
    state, name, added = session.state, printable(session.path.stem), 0
    for column in state.plan.columns:
        if (model := _model_key(state.plan, column)) is None or model not in wanted:
            continue
        is_old = session.format == 1 and column.profile.kind is ModelKind.LITELLM
        defaults = await caller.defaults(column.profile) if is_old else None
        for case, transcript, exchanges in _transcripts(session, column):
            if not is_old or _had_defaults(column.profile, exchanges[0].reply, defaults):
                first = _request_key(column.profile, exchanges[0].request)
                index[model, first].setdefault(transcript, _Stored(name, column.name, case, exchanges))
                added += 1
    if added:
        return ""
    return msg(
        "Nothing is reused from {session}: it has no reply from these models with the same settings and files.",
        session=name,
    )


def _transcripts(session: Session, column: Column) -> Iterator[tuple[str, str, list[Exchange]]]:
    """Each case that was answered without a fault, with its transcript's digest and its exchanges."""
    blob = cache(session.store.blob)
    for case, row in session.state.rows.items():
        if (answer := row.answers.get(column.name)) and answer.transcript and not answer.fault:
            try:
                exchanges = unpack_transcript(answer.transcript, blob)
            except msgspec.DecodeError:
                raise session.store.damaged(msg("the reply to {case} cannot be read", case=case)) from None
            if exchanges and not any(exchange.reply.fault for exchange in exchanges):
                yield case, answer.transcript, exchanges


def _had_defaults(profile: Profile, reply: Reply, defaults: object) -> bool:
    """Whether a reply of format 1 was asked with today's defaults. Its only one was temperature 0, where accepted."""
    then = {} if "temperature" in profile.sampling else {"temperature": 0}
    # Some providers take their settings one level down.
    names = {*reply.sent, *(name for inner in reply.sent.values() if isinstance(inner, dict) for name in inner)}
    return defaults == then or (defaults == {} and "temperature" not in names)


async def _replay(task: Task, case: Case, column: Column, stored: _Stored, found: Reused) -> bool:
    """Answers the case from the stored replies, if every request is as it was. Half a conversation is not taken."""
    profile, remaining = column.profile, iter(stored.exchanges)

    async def ask(request: Request) -> Reply:
        exchange = next(remaining, None)
        if exchange is None or _request_key(profile, exchange.request) != _request_key(profile, request):
            raise _DivergedError
        return replace(exchange.reply, usage=profile.priced(exchange.reply.usage))

    try:
        answer, exchanges = await answer_with(task, case, column, ask)
    except _DivergedError:
        return False
    if answer.fault:
        return False
    transcript, blobs = pack_transcript(exchanges)
    found.answers.setdefault(column.name, {})[case.id] = replace(answer, transcript=transcript, reused=stored.session)
    found.blobs |= blobs
    return True


def _why_requests_differ(plan: Plan) -> Words:
    from sqljury.core.prompt.templates import placeholders_in

    prompts = {plan.suite_for(column).prompt for column in plan.columns}
    is_dated = any("today" in placeholders_in(f"{prompt.system}\n{prompt.user}") for prompt in prompts)
    if is_dated and not all(database.source.clock for database in plan.databases.values()):
        return msg(
            "Nothing is reused: every request differs. The prompt holds today's date, unless the suite pins its clock."
        )
    return msg("Nothing is reused: every request differs, in its prompt, context, schema or question.")
