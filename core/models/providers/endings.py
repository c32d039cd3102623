"""Why a reply ended, read from the provider's own JSON. litellm turns the reasons that it does not know into `stop`."""

import re
from enum import Enum, auto

from sqljury.core.models.transport.http_faults import found_at

# Where each protocol gives the reason.
_PLACES = (
    ("choices", 0, "finish_reason"),
    ("promptFeedback", "blockReason"),
    ("candidates", 0, "finishReason"),
    ("incomplete_details", "reason"),
    ("stop_reason",),
    ("stopReason",),
    ("done_reason",),
    ("finish_reason",),
)
_LIMIT_WORDS = {"length", "tokens", "limit", "repetition"}
# A malformed tool call is the model's own doing, so it counts as finished.
_FINISHED_WORDS = {
    *("stop", "stopped", "end", "eos", "eot", "complete", "completed", "finished", "done", "normal", "null", "none"),
    *("tool", "function", "malformed"),
}


class Ending(Enum):
    FINISHED = auto()
    AT_LIMIT = auto()
    FILTERED = auto()
    BROKEN_OFF = auto()  # by the provider


def ending_of(body: object, litellm_reason: str) -> tuple[Ending, str]:
    """How the reply ended, and the provider's word for it. An unknown reason is never taken for a whole answer."""
    reason = reason_in(body) or litellm_reason
    words = set(re.findall("[a-z]+", reason.lower()))
    if litellm_reason == "content_filter":
        return Ending.FILTERED, reason
    if found_at(body, "done") is False:
        return Ending.BROKEN_OFF, "done: false"
    if litellm_reason == "length" or words & _LIMIT_WORDS:
        return Ending.AT_LIMIT, reason
    return Ending.FINISHED if words & _FINISHED_WORDS else Ending.BROKEN_OFF, reason


def reason_in(body: object) -> str | None:
    given = (found_at(body, *place) for place in _PLACES)
    return next((reason for reason in given if reason and isinstance(reason, str)), None)
