"""Whether the expected tool was called with its arguments, and if none was, who lost the call."""

import re
from collections.abc import Iterable

from sqljury.core.domain.model import ToolCall
from sqljury.core.domain.smoke import Attempt, SmokeCheck
from sqljury.core.messages import listed, msg
from sqljury.core.models.replies.reasoning import without_reasoning
from sqljury.core.tasks.smoke.finding import Finding, Suspect
from sqljury.core.tasks.smoke.json_reply import json_object

# How the model families write a call for their server to parse.
_CALL_MARKS = r"<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>|<function[= _]|<\|?tool_call|tool▁call|to=functions\."


def score(check: SmokeCheck, attempt: Attempt) -> Finding | None:
    calls = attempt.reply.tool_calls
    if not calls:
        return _no_call(check, attempt)
    findings = [_arguments(check, call) for call in calls if call.name == check.name]
    if not findings:
        called = listed([call.name[:60] for call in calls])
        return Finding(msg("{called} was called instead of {tool}", called=called, tool=check.name))
    return findings[0] if all(findings) else None


def is_call_as_text(text: str, tools: Iterable[str]) -> bool:
    names = "|".join(map(re.escape, tools))
    return bool(
        re.search(rf"""{_CALL_MARKS}|["'](?:{names})["']\s*[,:}}]|\b(?:{names})(?:\(\s*[\w{{"']|\s*\{{)""", text)
    )


def _arguments(check: SmokeCheck, call: ToolCall) -> Finding | None:
    arguments = json_object(call.arguments or "{}")
    if arguments is None:
        return Finding(msg("the arguments of {tool} are not a JSON object", tool=call.name), Suspect.TOOL_PARSER)
    missing = listed([name for name in check.required if arguments.get(name) in (None, "")])
    return Finding(msg("{tool} was called without {names}", tool=call.name, names=missing)) if missing else None


def _no_call(check: SmokeCheck, attempt: Attempt) -> Finding:
    reply = attempt.reply
    if is_call_as_text(without_reasoning(reply.text), [tool["function"]["name"] for tool in check.tools]):
        return Finding(msg("the call arrived as text, not as a tool call"), Suspect.TOOL_PARSER)
    if "model" in reply.sent and "tools" not in reply.sent:
        return Finding(msg("no tool was called, because litellm sends this provider no tools"), Suspect.PROVIDER)
    if attempt.saw_tools:
        return Finding(msg("no tool was called, though the tools reached the model"))
    if attempt.saw_tools is None:
        return Finding(msg("no tool was called, so the tools may have been silently ignored"), Suspect.TEMPLATE)
    what = msg("the tools were silently ignored (the prompt is {n} tokens with or without)", n=reply.usage.input_tokens)
    return Finding(what, Suspect.TEMPLATE)
