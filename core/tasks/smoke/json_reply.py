"""Whether a program could take a reply as JSON just as it is."""

import re
from typing import Any

import msgspec

from sqljury.core.domain.smoke import Attempt, SmokeCheck
from sqljury.core.messages import listed, msg
from sqljury.core.models.replies.reasoning import without_reasoning
from sqljury.core.tasks.smoke.finding import Finding, Suspect


def score(check: SmokeCheck, attempt: Attempt) -> Finding | None:
    text = attempt.reply.text
    found = json_object(text)
    if attempt.reply.reasoned_inline or (found is None and without_reasoning(text).strip() != text.strip()):
        return Finding(msg("reasoning stands in the reply as a preamble to the JSON"), Suspect.REASONING_PARSER)
    if found is None:
        return _obstacle(text.strip())
    missing = [key for key in check.required if key not in found]
    return Finding(msg("the JSON lacks {keys}", keys=listed(missing))) if missing else None


def json_object(text: str) -> dict[str, Any] | None:
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return None


def _obstacle(text: str) -> Finding:
    if text.startswith("```"):
        return Finding(msg("the reply is wrapped in a code fence"))
    if text.startswith("["):
        return Finding(msg("the reply is a list, not a JSON object"))
    if "{" not in text:
        return Finding(msg("the reply holds no JSON object"))
    if not text.startswith("{"):
        if "```" in text:
            return Finding(msg("a preamble comes before the JSON, which is in a code fence"))
        return Finding(msg("a preamble comes before the JSON"))
    if re.search(r"\}[^}]+\Z", text[-2000:]) and json_object(text[: text.rindex("}") + 1]) is not None:
        return Finding(msg("text follows the JSON"))
    return Finding(msg("the JSON does not parse"))
