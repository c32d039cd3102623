"""One plain record for each case and model, which the exports share."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from sqljury.core.domain.agent import Call
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.events import Review
from sqljury.core.domain.gold import text_of
from sqljury.core.domain.model import Column, ModelKind
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.suite import Case
from sqljury.core.domain.verdict import Diagnosis, Verdict, Witness
from sqljury.core.messages import Words
from sqljury.core.tasks.smoke.scoring import raw_reply
from sqljury.sessions.doubts import gold_doubt
from sqljury.sessions.state import GridRow, State
from sqljury.sessions.wording import ending_of

Line = dict[str, Any]

_NO_ANSWER = Answer()
_FREE_OF_ROWS = ("outcome", "ex", "rules", "gold", "metrics", "held_back")  # the fields of a verdict


def lines(state: State, rows: bool) -> Iterator[Line]:
    for row in state.rows.values():
        yield from lines_of(state, row, rows)


def lines_of(state: State, row: GridRow, rows: bool) -> Iterator[Line]:
    doubt, database = gold_doubt(state, row), state.plan.databases.get(row.case.database)
    rows, part = rows or not state.has.database, state.plan.part is not None
    for model, column in state.columns.items():
        found = row.verdicts.get(model), row.reviews.get(model), row.diagnoses.get(model)
        line = _line(row, model, *(found if rows else _without_rows(*found)), rows=rows)
        answer = row.answers.get(model, _NO_ANSWER)
        has_steps = column.explores or answer.has_steps
        if not state.has.golds:
            line |= replies(row.case, answer, rows)
            line["sql"] = line["sql"] if rows else None  # an agent writes its queries after seeing rows
        elif state.has_turns or state.plan.explores or state.has_steps:
            line |= _sql_turns(row, model, rows, has_steps)
        if state.has.golds and has_steps and not rows:  # so does any model that took steps
            line |= {"sql": None, "repair": None, "turns": [turn | {"sql": None} for turn in line["turns"]]}
        if state.has_samples:
            line["samples"] = _samples(answer.samples, row.verdicts.get(model), with_sql=rows or not has_steps)
        line["gold_doubt"] = doubt
        line["judge_version"] = row.judged_by[model] if model in row.verdicts else None
        line["scripted"] = column.profile.kind is ModelKind.SCRIPTED
        line["transpiled_from"] = database and database.source.transpile_from
        line |= _how_asked(column) | {"reused": bool(answer.reused), "part": part}
        yield line


def _sql_turns(row: GridRow, model: str, rows: bool, has_steps: bool) -> Line:
    """Each turn of a question with follow-ups or steps, or whose answer was, or should have been, to decline."""
    verdict, turns = row.verdicts.get(model), []
    if has_steps or row.case.then or row.case.unanswerable or (verdict and verdict.outcome is Outcome.DECLINED):
        turns = [_sql_turn(row.at(turn), model, rows) for turn in range(1 + len(row.case.then))]
    return {"turns": turns, "deciding_turn": row.turn_of(model) + 1}


def _sql_turn(row: GridRow, model: str, rows: bool) -> Line:
    case, answer, verdict = row.case, row.answers.get(model, _NO_ANSWER), row.verdicts.get(model)
    declined = Outcome.PASS if case.unanswerable else Outcome.DECLINED
    return {
        "question": case.question,
        "unanswerable": case.unanswerable,
        "gold": text_of(gold, rows=rows) if (gold := row.gold_for(model)) else None,
        "steps": [_step(call, rows) for response in answer.responses for call in response.calls],
        "sql": answer.sql,
        "answer": answer.text if rows and not answer.sql else "",
        "declined": bool(verdict and verdict.outcome is declined),
        "outcome": ending_of(verdict),
        "reason": str(verdict.reason) if verdict and rows else "",
    }


def _samples(samples: tuple[Answer, ...], verdict: Verdict | None, *, with_sql: bool) -> list[Line]:
    """The answers after the first, where one reply held several."""
    return [
        {
            "sql": sample.sql if with_sql else None,
            "outcome": ending_of(one),
            "ex": one and one.ex,
            "custom_ex": one and one.custom_ex,
        }
        for sample, one in zip_longest(samples, verdict.samples if verdict else ())
    ]


def _how_asked(column: Column) -> Line:
    """The parts of a column's name. A context or a prompt is None where it is the suite's own."""
    told = {"context": column.context or None, "prompt": column.prompt or None}
    return {"base_model": column.profile.name, **told, "explore": column.explores, "repeat": column.repeat}


def _without_rows(
    verdict: Verdict | None, review: Review | None, diagnosis: Diagnosis | None
) -> tuple[Verdict | None, Review | None, Diagnosis | None]:
    """Keeps only named fields, since any sentence may quote a cell. So may a repair, which then says so."""
    repair = diagnosis.repair if diagnosis and diagnosis.repair and not diagnosis.repair.quotes_rows else None
    return (
        verdict and Verdict(reason="", **{name: getattr(verdict, name) for name in _FREE_OF_ROWS}),
        review and Review(review.passed),
        diagnosis
        and Diagnosis(
            repair=repair,
            witness=diagnosis.witness and Witness("", ""),
            **{name: getattr(diagnosis, name) for name in ("causes", "failed", "impossible")},
        ),
    )


def _line(
    row: GridRow, model: str, verdict: Verdict | None, review: Review | None, diagnosis: Diagnosis | None, *, rows: bool
) -> Line:
    case, answer = row.case, row.answers.get(model) or Answer()
    judged = verdict if verdict and verdict.outcome.judged else None
    repair, witness = (diagnosis.repair, diagnosis.witness) if diagnosis else (None, None)
    return {
        "case": case.id,
        "model": model,
        "question": case.question,
        "difficulty": case.difficulty,
        "original_difficulty": row.original.difficulty,
        "type": case.type,
        "tags": case.tags,
        "outcome": ending_of(verdict),
        "ex": judged and judged.ex,
        "custom_ex": judged and judged.custom_ex,
        "reviewed": row.reviewed_pass(model),
        "undecided": row.is_undecided(model),
        "note": review.note if review else "",
        "rules": verdict.rules if verdict else (),
        "reason": str(verdict.reason) if verdict else "",
        "refusals": _worded(verdict.refusals) if verdict else (),
        "flags": _worded(verdict.flags) if verdict else (),
        "metrics": verdict.metrics if verdict else {},
        "metric_notes": _worded(verdict.metric_notes) if verdict else (),
        "diagnosis": str(diagnosis.sentence) if diagnosis else "",
        "causes": diagnosis.causes if diagnosis else (),
        "repair": repair and {"edits": _worded(repair.edits), "sql": repair.sql},
        "refuted": witness is not None,
        "witness": {"sentence": str(witness.sentence), "sql": witness.sql} if witness and witness.sql else None,
        "witness_search": _witness_search(diagnosis) if diagnosis and verdict and verdict.custom_ex else None,
        "gold": text_of(gold, rows=rows) if (gold := row.at(0).gold_for(model)) else None,
        "sql": answer.sql,
        "input_tokens": answer.usage.input_tokens,
        "output_tokens": answer.usage.output_tokens,
        "cost": answer.usage.cost,
        "seconds": answer.usage.seconds,
    }


def _witness_search(diagnosis: Diagnosis) -> str:
    if diagnosis.failed:
        return "failed"
    if diagnosis.impossible:
        return "impossible"
    return "found" if diagnosis.witness else "none_found"


def _worded(sentences: tuple[Words, ...]) -> tuple[str, ...]:
    return tuple(map(str, sentences))


def replies(case: Case, answer: Answer, rows: bool) -> dict[str, Any]:
    """Returns a smoke or agent answer's reply and turns. Without `rows`, it leaves out what may quote them."""
    responses = answer.responses
    turns = []
    for turn, said in zip(case.conversation, responses, strict=False):
        steps = [_step(call, rows) for call in said.calls]
        turns.append({"question": turn.question, "steps": steps, "answer": said.text if rows else ""})
    reply = responses[-1].text if responses and not answer.fault else raw_reply(answer)
    return {"reply": reply if rows else "", "turns": turns}


def _step(call: Call, rows: bool) -> dict[str, Any]:
    if not rows:
        return {"tool": call.tool}
    fields = ("tool", "input", "sql", "error", "columns", "rows", "row_count")
    step = {name: getattr(call, name) for name in fields}
    step |= {name: value for name in ("has_more", "output") if (value := getattr(call, name))}
    step["row_count"] = None if call.rows_unknown else call.row_count
    return step | {"error": str(call.error), "documents": [found.id for found in call.documents]}
