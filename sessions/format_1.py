"""Reads sessions of format 1, which kept some facts only inside English sentences. The sentences stay as they are."""

from msgspec.structs import replace

from sqljury.core.domain.events import Answered, Event, Judged, Ruling
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.verdict import Verdict
from sqljury.core.messages import Words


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
    return verdict


def _says_held_back(words: Words) -> bool:
    return isinstance(words, str) and words.startswith("held back: ")
