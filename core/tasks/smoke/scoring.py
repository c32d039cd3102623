"""From a model's attempt at a smoke task to its verdict."""

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.model import Reply
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.suite import SmokeCheck
from sqljury.core.domain.verdict import Verdict
from sqljury.core.messages import msg
from sqljury.core.models.replies.reasoning import without_reasoning
from sqljury.core.tasks.smoke.failure import Failure, Suspect, of_fault
from sqljury.core.tasks.smoke.scorers import score_coding, score_json, score_tool_call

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
