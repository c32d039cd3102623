"""Whether the expected tool was called with its arguments, and if none was, who lost the call."""

import re
from collections.abc import Iterable

from sqljury.core.domain.model import ToolCall
from sqljury.core.domain.smoke import Attempt, SmokeCheck
from sqljury.core.messages import listed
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
        return Finding(f"{listed([call.name[:60] for call in calls])} was called instead of {check.name}")
    return findings[0] if all(findings) else None


def is_call_as_text(text: str, tools: Iterable[str]) -> bool:
    names = "|".join(map(re.escape, tools))
    return bool(
        re.search(rf"""{_CALL_MARKS}|["'](?:{names})["']\s*[,:}}]|\b(?:{names})(?:\(\s*[\w{{"']|\s*\{{)""", text)
    )


def _arguments(check: SmokeCheck, call: ToolCall) -> Finding | None:
    arguments = json_object(call.arguments or "{}")
    if arguments is None:
        return Finding(f"the arguments of {call.name} are not a JSON object", Suspect.TOOL_PARSER)
    missing = [name for name in check.required if arguments.get(name) in (None, "")]
    return Finding(f"{call.name} was called without {listed(missing)}") if missing else None


def _no_call(check: SmokeCheck, attempt: Attempt) -> Finding:
    reply = attempt.reply
    if is_call_as_text(without_reasoning(reply.text), [tool["function"]["name"] for tool in check.tools]):
        return Finding("the call arrived as text, not as a tool call", Suspect.TOOL_PARSER)
    if "model" in reply.sent and "tools" not in reply.sent:
        return Finding("no tool was called, because litellm sends this provider no tools", Suspect.PROVIDER)
    if attempt.saw_tools:
        return Finding("no tool was called, though the tools reached the model")
    if attempt.saw_tools is None:
        return Finding("no tool was called, so the tools may have been silently ignored", Suspect.TEMPLATE)
    tokens = reply.usage.input_tokens
    return Finding(f"the tools were silently ignored (the prompt is {tokens} tokens with or without)", Suspect.TEMPLATE)
