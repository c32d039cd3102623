"""Scores a model's attempt at a smoke task: code, JSON or a tool call. A scorer says why a reply fails, or None."""

import ast
import io
import re
import textwrap
import tokenize
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from sqljury.core.domain.answer import Answer, Attempt
from sqljury.core.domain.model import Reply, ToolCall
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.suite import SmokeCheck
from sqljury.core.domain.verdict import Verdict
from sqljury.core.messages import listed, msg
from sqljury.core.models.replies.reasoning import without_reasoning
from sqljury.core.tasks.smoke.failure import Failure, Suspect, of_fault

_LONGEST = 50_000
_FENCED = re.compile(r"^[ \t]*```[^\n`]*\n(.*?)(?:^[ \t]*```|\Z)", re.S | re.M)
# Among prose, code is a run of lines that are indented, empty, or begin as top-level Python does.
_START = r"(?:def |async def |class |import |from \S+ import |@)"
_UNFENCED = re.compile(rf"^{_START}.*(?:\n(?:(?:{_START}|[ \t#)]|\w+ *=|\w[\w.]*\().*|$))*", re.M)
# How the model families write a call for their server to parse.
_CALL_MARKS = r"<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>|<function[= _]|<\|?tool_call|tool▁call|to=functions\."
_IMPORT = re.compile(r"import +([\w.]+)")


def score_coding(check: SmokeCheck, attempt: Attempt) -> Failure | None:
    """Fails unless the reply holds the Python function that was asked for. The code is parsed and never run."""
    text = without_reasoning(attempt.reply.text).replace("\r\n", "\n")
    if len(text) > _LONGEST:
        return Failure(msg("the reply is longer than {most} characters", most=f"{_LONGEST:,}"))
    undefined = Failure(msg("the reply defines no function {name}", name=check.name))
    definition = re.compile(rf"\bdef +{re.escape(check.name)}\b")
    blocks = [block for block in _FENCED.findall(text) or _UNFENCED.findall(text) if definition.search(block)]
    if not blocks:
        return undefined
    code = textwrap.dedent(blocks[-1])
    try:
        with warnings.catch_warnings(action="ignore"):  # an odd escape would be printed over the screen
            tree = ast.parse(code)
    except SyntaxError as error:
        return Failure(msg("the code does not parse ({error}, line {line})", error=error.msg, line=error.lineno))
    except (ValueError, RecursionError, MemoryError):
        return Failure(msg("the code does not parse"))
    if not any(isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef) and n.name == check.name for n in tree.body):
        return undefined
    if missing := [fragment for fragment in check.required if not _holds(code, tree, fragment)]:
        return Failure(msg("the code lacks `{code}`", code=missing[0]))
    if present := [fragment for fragment in check.forbidden if _holds(code, tree, fragment)]:
        return Failure(msg("the code holds `{code}`, which is forbidden", code=present[0]))
    return None


def _holds(code: str, tree: ast.AST, fragment: str) -> bool:
    if wanted := _IMPORT.fullmatch(fragment.strip()):
        return any(f"{name}.".startswith(f"{wanted[1]}.") for name in _imported(tree))
    # Before Python 3.12, the code within an f-string is part of one token.
    inner = [ast.unparse(node.value) for node in ast.walk(tree) if isinstance(node, ast.FormattedValue)]
    needle, *parts = ("\0".join(["", *tokens(text), ""]) for text in (fragment, code, *inner))
    return any(needle in part for part in parts)


def tokens(code: str) -> list[str]:
    """The code's tokens without its comments. A string is one token, whichever its quotes."""
    found = []
    with suppress(tokenize.TokenError, SyntaxError):  # a fragment may leave a bracket open
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            if token.string.strip() and token.type != tokenize.COMMENT:
                mark = '"' if tokenize.tok_name[token.type] == "FSTRING_MIDDLE" else ""
                found.append(mark + token.string.replace("'", '"'))
    return found


def _imported(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Import():
                yield from (alias.name for alias in node.names)
            case ast.ImportFrom():
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
            case ast.Call(
                func=ast.Name(id=called) | ast.Attribute(attr=called), args=[ast.Constant(value=str(name)), *_]
            ) if called in ("__import__", "import_module"):
                yield name


def score_json(check: SmokeCheck, attempt: Attempt) -> Failure | None:
    """Fails unless a program could take the reply as JSON just as it is."""
    text = attempt.reply.text
    found = json_object(text)
    if attempt.reply.reasoned_inline or (found is None and without_reasoning(text).strip() != text.strip()):
        return Failure(msg("reasoning stands in the reply as a preamble to the JSON"), Suspect.REASONING_PARSER)
    if found is None:
        return _why_not_json(text.strip())
    missing = [key for key in check.required if key not in found]
    return Failure(msg("the JSON lacks {keys}", keys=listed(missing))) if missing else None


def json_object(text: str) -> dict[str, Any] | None:
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return None


def _why_not_json(text: str) -> Failure:
    if text.startswith("```"):
        return Failure(msg("the reply is wrapped in a code fence"))
    if text.startswith("["):
        return Failure(msg("the reply is a list, not a JSON object"))
    if "{" not in text:
        return Failure(msg("the reply holds no JSON object"))
    if not text.startswith("{"):
        if "```" in text:
            return Failure(msg("a preamble comes before the JSON, which is in a code fence"))
        return Failure(msg("a preamble comes before the JSON"))
    if re.search(r"\}[^}]+\Z", text[-2000:]) and json_object(text[: text.rindex("}") + 1]) is not None:
        return Failure(msg("text follows the JSON"))
    return Failure(msg("the JSON does not parse"))


def score_tool_call(check: SmokeCheck, attempt: Attempt) -> Failure | None:
    """Fails unless the expected tool was called with its arguments."""
    calls = attempt.reply.tool_calls
    if not calls:
        return _no_call(check, attempt)
    failures = [_arguments(check, call) for call in calls if call.name == check.name]
    if not failures:
        called = listed([call.name[:60] for call in calls])
        return Failure(msg("{called} was called instead of {tool}", called=called, tool=check.name))
    return failures[0] if all(failures) else None


def is_call_as_text(text: str, tools: Iterable[str]) -> bool:
    names = "|".join(map(re.escape, tools))
    pattern = rf"""{_CALL_MARKS}|["'](?:{names})["']\s*[,:}}]|\b(?:{names})(?:\(\s*[\w{{"']|\s*\{{)"""
    return bool(re.search(pattern, text))


def _arguments(check: SmokeCheck, call: ToolCall) -> Failure | None:
    arguments = json_object(call.arguments or "{}")
    if arguments is None:
        return Failure(msg("the arguments of {tool} are not a JSON object", tool=call.name), Suspect.TOOL_PARSER)
    missing = listed([name for name in check.required if arguments.get(name) in (None, "")])
    return Failure(msg("{tool} was called without {names}", tool=call.name, names=missing)) if missing else None


def _no_call(check: SmokeCheck, attempt: Attempt) -> Failure:
    reply = attempt.reply
    if is_call_as_text(without_reasoning(reply.text), [tool["function"]["name"] for tool in check.tools]):
        return Failure(msg("the call arrived as text, not as a tool call"), Suspect.TOOL_PARSER)
    if "model" in reply.sent and "tools" not in reply.sent:
        return Failure(msg("no tool was called, because litellm sends this provider no tools"), Suspect.PROVIDER)
    if attempt.saw_tools:
        return Failure(msg("no tool was called, though the tools reached the model"))
    if attempt.saw_tools is None:
        return Failure(msg("no tool was called, so the tools may have been silently ignored"), Suspect.TEMPLATE)
    what = msg("the tools were silently ignored (the prompt is {n} tokens with or without)", n=reply.usage.input_tokens)
    return Failure(what, Suspect.TEMPLATE)


_SCORERS = {"coding": score_coding, "json_schema": score_json, "tool_call": score_tool_call}


def verdict_of(check: SmokeCheck | None, answer: Answer) -> Verdict:
    if answer.fault:
        return Verdict(Outcome.UNREACHABLE, of_fault(answer.fault).sentence)
    if check is None:
        return Verdict(Outcome.NO_GOLD, msg("this question has no scorer"))
    if failure := failure_of(check, answer):
        return Verdict(Outcome.BAD_REPLY, failure.sentence)
    reasons = {
        "coding": msg("the reply holds the function {name}, and it parses", name=check.name),
        "json_schema": msg("the reply is JSON as it stands, with the required keys"),
        "tool_call": msg("{tool} was called with its required arguments", tool=check.name),
    }
    return Verdict(Outcome.PASS, reasons[check.scorer], ex=True)


def failure_of(check: SmokeCheck, answer: Answer) -> Failure | None:
    """Why the answer fails the check, or None if it passes."""
    if answer.fault:
        return of_fault(answer.fault)
    if answer.attempt is None:
        return Failure(msg("no answer was given"))
    reply = answer.attempt.reply
    if reply.fault:
        refusal = msg("the server refused the tools: {why}", why=reply.fault.message)
        return Failure(refusal, Suspect.TOOL_CHOICE, quotes_a_fault=True)
    return _unfinished(reply, check) or _SCORERS[check.scorer](check, answer.attempt)


def raw_reply(answer: Answer) -> str:
    """What came back, for a person to read."""
    reply = answer.attempt.reply if answer.attempt else Reply(fault=answer.fault)
    if reply.fault:
        return reply.fault.body
    parts = [f"(reasoning) {reply.reasoning}" if reply.reasoning else "", reply.text]
    return "\n".join(filter(None, [*parts, *(f"(call) {call.name} {call.arguments}" for call in reply.tool_calls)]))


def _unfinished(reply: Reply, check: SmokeCheck) -> Failure | None:
    said = without_reasoning(reply.text).strip() or reply.tool_calls
    reasoned = reply.reasoning or reply.text.strip() or reply.usage.output_tokens  # some providers hide it
    if reply.truncated:
        cut = msg("reasoning used up the output tokens") if reasoned and not said else msg("the reply was cut off")
        return Failure(cut, Suspect.LENGTH)
    if said:
        return None
    if reply.reasoning or reply.text.strip():
        return Failure(msg("the reply holds only reasoning"), Suspect.REASONING_PARSER)
    return Failure(msg("the reply is empty"), Suspect.TOOL_PARSER if check.tools else Suspect.SAMPLING)
