"""The evidence of a smoke or agent answer: the raw reply, or each turn's steps and answer."""

from collections.abc import Iterator
from typing import Any

from sqljury.core.domain.agent import Call
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.cells import counted
from sqljury.core.domain.suite import Case

_ROWS_SHOWN = 10


def replies(case: Case, answer: Answer, rows: bool) -> dict[str, Any]:
    """Whatever an agent writes after seeing rows may quote them."""
    from sqljury.core.tasks.smoke.scoring import raw_reply

    responses = answer.conversation.responses if answer.conversation else ()
    turns = [
        {
            "question": turn.question,
            "steps": [_step(call, rows) for call in said.calls],
            "answer": said.text if rows else "",
        }
        for turn, said in zip(case.conversation, responses, strict=False)
    ]
    reply = responses[-1].text if responses and not answer.fault else raw_reply(answer)
    return {"reply": reply if rows else "", "turns": turns}


def _step(call: Call, rows: bool) -> dict[str, Any]:
    if not rows:
        return {"tool": call.tool}
    fields = ("tool", "input", "sql", "error", "columns", "rows", "row_count")
    return {name: getattr(call, name) for name in fields} | {"documents": [found.id for found in call.documents]}


def transcript(line: dict[str, Any]) -> str:
    """For a person. Empty for the line of an SQL suite."""
    turns = line.get("turns", ())
    parts = []
    for number, turn in enumerate(turns, 1):
        parts += [f"Turn {number}: {turn['question']}"] * (len(turns) > 1)
        for position, step in enumerate(turn["steps"], 1):
            parts.append(f"{position}. " + "\n".join(filter(None, _said(step))).replace("\n", "\n   "))
        parts += [f"Answer: {turn['answer']}"] * bool(turn["answer"])
    if not turns or turns[-1]["answer"] != line["reply"]:
        parts.append(line.get("reply", ""))
    return "\n".join(parts).strip()


def _said(step: dict[str, Any]) -> Iterator[str]:
    yield step["tool"] + (f": {step['input']}" if step.get("input") else "")
    if "sql" not in step:
        return
    yield step["sql"]
    if step["error"]:
        yield f"✗ {step['error']}"
    elif step["sql"]:
        yield f"→ {counted(step['row_count'], 'row')}"
        for row in (step["columns"], *step["rows"][:_ROWS_SHOWN]):
            yield " | ".join("NULL" if cell is None else cell for cell in row)
    else:
        yield f"→ {', '.join(step['documents']) or 'nothing'}"
