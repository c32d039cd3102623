"""A smoke task's pane: where to look first, the raw reply, and what was asked."""

import json

from rich.console import RenderableType

from sqljury.core.domain.suite import SmokeCheck
from sqljury.core.tasks.smoke.scoring import failure_of, raw_reply
from sqljury.sessions.session import Session
from sqljury.sessions.state import GridRow
from sqljury.tui.render.details import block, pane_of, section
from sqljury.tui.render.marks import colour

PASSING_MEANS = "Passing means only that a deeper run is worth its cost."


def detail(session: Session, row: GridRow, model: str, dark: bool) -> RenderableType:
    check, answer, faint = row.case.smoke, row.answers.get(model), colour("faint", dark)
    parts: list[RenderableType] = []
    if answer and check:
        if failure := failure_of(check, answer):
            suspect = failure.suspect
            parts += section(f"Look first at {suspect.place}", block(suspect.advice, colour("warning", dark)))
        else:
            parts += section("Passed", block(PASSING_MEANS, faint))
    if answer:
        raw = raw_reply(answer) or (str(answer.fault.message) if answer.fault else "")
        parts += section("What came back", block(raw) if raw.strip() else block("(nothing)", faint))
    if check:
        parts += section(f"What {check.scorer} expects", block(_expected(check)))
    parts += section("What was sent", *(block(text) for text in (check and check.system, row.case.question) if text))
    if check and check.tools:
        tools = (block(json.dumps(tool["function"], ensure_ascii=False), faint) for tool in check.tools)
        parts += section(f"Tools, with tool_choice {check.tool_choice}", *tools)
    return pane_of(parts)


def _expected(check: SmokeCheck) -> str:
    required = ", ".join(check.required)
    if check.scorer == "json_schema":
        return "One JSON object and nothing else" + (f", with the keys {required}." if required else ".")
    if check.scorer == "tool_call":
        return f"A call of {check.name}" + (f" with {required}." if required else ".")
    lines = [f"A Python function {check.name} that parses. It is never run."]
    lines += [f"with     {fragment}" for fragment in check.required]
    return "\n".join(lines + [f"without  {fragment}" for fragment in check.forbidden])
