"""Reads sessions of format 1, which kept some facts only inside sentences and names. Those stay as they are."""

import re
from collections import Counter

import msgspec
from msgspec.structs import astuple, replace

from sqljury.core.domain.events import Answered, Event, Judged, Ruling
from sqljury.core.domain.model import Column, Profile
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.record import Record
from sqljury.core.domain.verdict import Place, Verdict
from sqljury.core.messages import Words


class _Started(Record, frozen=True):
    plan: dict[str, msgspec.Raw] = {}


class _Profile(Profile, frozen=True):
    repeat_of: str | None = None


class _Suite(Record, frozen=True):
    semantic_models: str = "merged"
    split_for: tuple[str, ...] = ()


def with_columns(first_event: bytes) -> bytes:
    """The first event as JSON, with columns in its plan. Format 1 had a renamed profile for each."""
    plan = msgspec.json.decode(first_event, type=_Started).plan
    if not {"models", "suite"} <= plan.keys():
        return first_event
    suite, runs, columns = msgspec.json.decode(plan["suite"], type=_Suite), Counter[str](), []
    for old in msgspec.json.decode(plan["models"], type=list[_Profile]):
        first, is_second_column = old.repeat_of or old.name, old.name in suite.split_for
        runs[first] += 1
        profile = Profile(*astuple(old)[:-1])  # without repeat_of
        profile = replace(profile, name=first.removesuffix(" split") if is_second_column else first)
        split = is_second_column or suite.semantic_models == "split"
        columns.append(Column(old.name, profile, split=split, repeat=runs[first]))
    return msgspec.json.encode({"type": "started", "plan": {**plan, "columns": columns}})


def upgraded(event: Event) -> Event:
    """The event with those facts as fields. One that a later release added comes back as it is."""
    if isinstance(event, Judged):
        return replace(event, rulings=tuple(map(_ruling, event.rulings)))
    if isinstance(event, Answered):
        held_back = {
            case: replace(answer, fault=replace(answer.fault, held_back=True))
            for case, answer in event.answers.items()
            if answer.fault and _says_held_back(answer.fault.message)
        }
        return replace(event, answers=event.answers | held_back)
    return event


def _ruling(ruling: Ruling) -> Ruling:
    return replace(ruling, verdicts={model: _verdict(verdict) for model, verdict in ruling.verdicts.items()})


def _verdict(verdict: Verdict) -> Verdict:
    if verdict.refusals and not verdict.refused_by:
        return replace(verdict, refused_by=tuple(str(refusal).partition(":")[0] for refusal in verdict.refusals))
    if verdict.outcome is Outcome.UNREACHABLE and _says_held_back(verdict.reason):
        return replace(verdict, held_back=True)
    if verdict.outcome is Outcome.BAD_REPLY and "tools" in verdict.metrics and not verdict.wrong_at:  # an agent's
        return replace(verdict, wrong_at=_place(verdict.reason))
    return verdict


def _place(reason: Words) -> Place:
    """Reads "turn 2, step 1: " from the start of a reason. Either part may be left out."""
    found = re.match(r"(?:turn (\d{1,9}))?(?:, )?(?:step (\d{1,9}))?: ", str(reason))
    turn, step = found.groups() if found else (None, None)
    return Place(int(turn or 1) - 1, int(step) - 1 if step else None)


def _says_held_back(words: Words) -> bool:
    return isinstance(words, str) and words.startswith("held back: ")
