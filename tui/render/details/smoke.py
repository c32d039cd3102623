"""A smoke task's pane: where to look first, the raw reply, and what was asked."""

import json

from rich.console import RenderableType

from sqljury.core.domain.suite import SmokeCheck
from sqljury.core.messages import COMMA, Words, joined, msg
from sqljury.core.tasks.smoke.scoring import failure_of, raw_reply
from sqljury.sessions.session import Session
from sqljury.sessions.state import GridRow
from sqljury.tui.render.details import block, pane_of, section
from sqljury.tui.render.marks import colour

PASSING_MEANS = msg("Passing means only that a deeper run is worth its cost.")


def detail(session: Session, row: GridRow, model: str, dark: bool) -> RenderableType:
    check, answer, faint = row.case.smoke, row.answers.get(model), colour("faint", dark)
    parts: list[RenderableType] = []
    if answer and check:
        if failure := failure_of(check, answer):
            suspect = failure.suspect
            parts += section(
                msg("Look first at {place}", place=suspect.place), block(suspect.advice, colour("warning", dark))
            )
        else:
            parts += section(msg("Passed"), block(PASSING_MEANS, faint))
    if answer:
        raw = raw_reply(answer) or (str(answer.fault.message) if answer.fault else "")
        parts += section(msg("What came back"), block(raw) if raw.strip() else block(msg("(nothing)"), faint))
    if check:
        parts += section(msg("What is expected"), block(_expected(check)))
    parts += section(
        msg("What was sent"), *(block(text) for text in (check and check.system, row.case.question) if text)
    )
    if check and check.tools:
        tools = (block(json.dumps(tool["function"], ensure_ascii=False), faint) for tool in check.tools)
        parts += section(msg("Tools, with tool_choice {choice}", choice=check.tool_choice), *tools)
    return pane_of(parts)


def _expected(check: SmokeCheck) -> Words:
    required = joined(COMMA, check.required)
    if check.scorer == "json_schema" and required:
        return msg("One JSON object and nothing else, with the keys {keys}.", keys=required)
    if check.scorer == "json_schema":
        return msg("One JSON object and nothing else.")
    if check.scorer == "tool_call" and required:
        return msg("A call of {tool} with {arguments}.", tool=check.name, arguments=required)
    if check.scorer == "tool_call":
        return msg("A call of {tool}.", tool=check.name)
    lines = [msg("A Python function {name} that parses. It is never run.", name=check.name)]
    lines += [msg("with     {code}", code=fragment) for fragment in check.required]
    return joined("\n", lines + [msg("without  {code}", code=fragment) for fragment in check.forbidden])
