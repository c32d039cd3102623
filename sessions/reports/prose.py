"""What a report says to a person about an answer's record: its verdict, remarks and transcript."""

from collections.abc import Iterator
from typing import Any

from sqljury.core.domain.names import rule_label
from sqljury.core.domain.outcome import Outcome
from sqljury.core.messages import COMMA, SEMICOLON, Words, joined, msg, plural, tr
from sqljury.sessions.reports.lines import Line
from sqljury.sessions.state import State
from sqljury.sessions.wording import BY_LUCK, ENDINGS, PROVES_LITTLE, review_label, verdict_label


def notice(state: State, rows: bool) -> str:
    """What a report tells its reader about the data in it."""
    if not state.has.database:
        return tr("This report holds the models' raw replies and the servers' error messages.")
    if rows:
        return tr("This report holds result rows and values from the database. Share it as you would the data.")
    return tr("This report was made without result rows, so it also leaves out reasons, error messages and notes.")


def remarks(line: Line) -> list[str]:
    """All that a line says of its answer, for a person."""
    repair = line["repair"]
    diagnosis = line["diagnosis"] or (
        tr("It would pass with: {edits}", edits=joined(SEMICOLON, repair["edits"])) if repair else ""
    )
    is_decided = line["reviewed"] != line["custom_ex"] or (
        line["outcome"] == Outcome.NEEDS_REVIEW and not line["undecided"]
    )
    found = [
        "" if line["ex"] else line["reason"],
        _labelled(BY_LUCK, diagnosis or msg("On other rows, this answer would fail."))
        if line["refuted"]
        else diagnosis,
        tr("Rules: {rules}", rules=joined(COMMA, map(rule_label, line["rules"]))) if line["rules"] else "",
        *(_labelled(PROVES_LITTLE, flag) for flag in line["flags"]),
        review_label(line["reviewed"], line["outcome"]) if is_decided else "",
        tr("Note: {note}", note=line["note"]) if line["note"] else "",
    ]
    return list(dict.fromkeys(filter(None, found)))


def _labelled(label: Words, text: Words) -> str:
    return tr("{label}: {text}", label=label, text=text)


def needs_a_look(line: Line) -> bool:
    """Whether there is more to say than that it passed."""
    remarked = line["rules"] or line["refuted"] or line["note"] or (line["flags"] and "reply" in line)
    return not (line["custom_ex"] and line["reviewed"]) or bool(remarked)


def verdict_in_words(line: Line) -> str:
    return verdict_label(line["outcome"], lenient=bool(line["rules"]), lucky=line["refuted"])


_ROWS_SHOWN = 10
_LINES_SHOWN = 30


def lists_golds(line: Line) -> bool:
    """Whether its transcript gives each turn's gold, so that the first must not stand above it as the only one."""
    return "deciding_turn" in line and len(line["turns"]) > 1


def transcript(line: dict[str, Any]) -> str:
    """Words a line's turns and reply for a person. Empty where a line has only one query."""
    turns = line.get("turns", ())
    parts = []
    for number, turn in enumerate(turns, 1):
        if len(turns) > 1:
            parts.append(tr("Turn {number}: {question}", number=number, question=turn["question"]))
        if turn.get("unanswerable"):
            parts.append(tr("The right answer is to decline."))
        elif turn.get("gold") and len(turns) > 1:
            parts.append(tr("Gold: {sql}", sql=turn["gold"]))
        for position, step in enumerate(turn["steps"], 1):
            parts.append(f"{position}. " + "\n".join(filter(None, _said(step))).replace("\n", "\n   "))
        if said := turn["answer"] or turn.get("sql"):
            parts.append(tr("Answer: {answer}", answer=said))
        if "outcome" in turn and len(turns) > 1:
            parts.append("→ " + ": ".join(filter(None, [str(ENDINGS[turn["outcome"]]), turn["reason"]])) + "\n")
    if not turns or turns[-1]["answer"] != line.get("reply"):
        parts.append(line.get("reply", ""))
    return "\n".join(parts).strip()


def _said(step: dict[str, Any]) -> Iterator[str]:
    yield step["tool"] + (f": {step['input']}" if step.get("input") else "")
    if "sql" not in step:
        return
    yield step["sql"]
    if step["error"]:
        yield f"✗ {step['error']}"
    elif step["row_count"] is None:
        return
    elif step["sql"] or step["columns"]:
        more = msg("→ more than {rows} rows", rows=f"{step['row_count'] or 0:,}")
        yield str(more) if "has_more" in step else "→ " + str(plural(step["row_count"], "{count} row", "{count} rows"))
        for row in (step["columns"], *step["rows"][:_ROWS_SHOWN]):
            yield " | ".join("NULL" if cell is None else cell for cell in row)
    elif "output" in step:
        said = step["output"].splitlines()
        yield from said[:_LINES_SHOWN]
        if len(said) > _LINES_SHOWN:
            yield "…"
    else:
        yield "→ " + (", ".join(step["documents"]) or tr("nothing found"))
